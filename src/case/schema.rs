//! The JSON Schema of a case, generated from its types. The reader takes each object's valid keys from it too.

use super::{Audit, Case, Ids};
use crate::assertion::{self, Syntax};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};
use std::borrow::Cow;
use std::sync::LazyLock;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07()
        .with_transform(RecursiveTransform(refuse_unknown_keys))
        .with_transform(RecursiveTransform(remove_format));
    settings.into_generator().into_root_schema_for::<CaseFile>().to_value()
});

#[derive(JsonSchema)]
#[schemars(untagged, title = "chatbot-tester case")]
#[expect(dead_code, reason = "only its schema is used")]
enum CaseFile {
    One(Box<Case>),
    Several(Vec<Case>),
}

pub fn json_schema(ids: &Ids) -> String {
    let mut schema = SCHEMA.clone();
    let types = &mut schema["definitions"];
    let all = [&ids.checks[..], &ids.rules].concat();
    for (name, ids) in [("Case", &all), ("Question", &ids.rules), ("FlowStep", &ids.rules)] {
        types[name]["properties"]["skip"]["items"] = json!({ "enum": ids });
    }
    format!("{schema:#}\n")
}

/// The keys that an object of this type may have.
pub fn keys<T: JsonSchema>() -> Vec<&'static str> {
    let properties = SCHEMA["definitions"][&*T::schema_name()]["properties"].as_object();
    properties.into_iter().flat_map(Map::keys).map(String::as_str).collect()
}

/// A key that starts with `$` or `x-` is for an editor or for the user's own notes.
fn refuse_unknown_keys(schema: &mut Schema) {
    if schema.get("type").is_some_and(|kind| kind == "object") && schema.get("additionalProperties").is_none() {
        schema.insert("patternProperties".into(), json!({ r"^(\$|[xX]-)": {} }));
        schema.insert("additionalProperties".into(), false.into());
    }
}

/// Strict validators refuse the formats that `schemars` gives to numbers, such as `uint32`.
fn remove_format(schema: &mut Schema) {
    schema.remove("format");
}

/// The keys of all assertions.
pub struct Assertions;

impl JsonSchema for Assertions {
    fn schema_name() -> Cow<'static, str> {
        "Assertions".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let types = ["string", "number", "boolean", "array"];
        let term = json!({ "type": types, "items": { "type": types[..3] } });
        let property = |kind: &assertion::AssertionKind| {
            let mut schema = match kind.syntax {
                Syntax::Terms | Syntax::Patterns => json!({ "type": types, "items": term }),
                Syntax::Single(_) => term.clone(),
                Syntax::Flag | Syntax::Internal => json!({ "type": "boolean" }),
            };
            schema["description"] = kind.description.into();
            (kind.key.into(), schema)
        };
        json_schema!({
            "type": "object",
            "properties": assertion::public_kinds().map(property).collect::<Map<_, _>>(),
        })
    }
}

/// The keys of a flow step's action.
#[derive(JsonSchema)]
#[schemars(extend(
    "oneOf" = [{ "anyOf": [{ "required": ["question"] }, { "required": ["upload"] }] }, { "required": ["click"] }],
    "dependencies" = { "fill": ["click"] },
))]
#[expect(dead_code, reason = "only its schema is used")]
pub struct ActionKeys {
    /// The text to type.
    question: Option<String>,
    /// The label of the button to press.
    click: Option<String>,
    /// The fields of a form in the chat to fill in before `click`, each by its label.
    #[schemars(default, schema_with = "texts_by_name")]
    fill: (),
    /// The path of a file to attach.
    upload: Option<String>,
}

/// The two ways to write flows.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct FlowKeys {
    /// The steps of a single flow, which are played in order in a new conversation.
    conversation_flow: Option<Vec<super::FlowStep>>,
    /// Several flows, each with a name and its own conversation.
    flows: Option<Vec<super::Flow>>,
}

pub fn texts_by_name(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "additionalProperties": { "type": ["string", "number", "boolean"] } })
}

pub fn facts(_: &mut SchemaGenerator) -> Schema {
    let types = ["string", "number", "boolean", "array"];
    json_schema!({ "type": "object", "additionalProperties": { "type": types, "items": { "type": types[..3] } } })
}

/// A step either fills a field or presses a control.
#[derive(JsonSchema)]
#[schemars(extend("oneOf" = [{ "required": ["fill", "with"] }, { "required": ["click"] }]))]
#[expect(dead_code, reason = "only its schema is used")]
pub struct SetupStepKeys {
    /// The label of the field to fill.
    fill: Option<String>,
    /// The text to enter.
    #[schemars(extend("type" = ["string", "number"]))]
    with: Option<String>,
    /// The label of the control to press.
    click: Option<String>,
}

/// The size in pixels.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct ViewportKeys {
    #[schemars(range(min = 200, max = 8000))]
    width: u32,
    #[schemars(range(min = 200, max = 8000))]
    height: u32,
}

pub fn audit(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [{ "type": "boolean" }, generator.subschema_for::<Audit>()] })
}

pub fn viewport(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [{ "type": "string", "pattern": r"^\d+ *[xX×] *\d+$" }, generator.subschema_for::<ViewportKeys>()] })
}

/// Each hint is required, unless a selector stands in for it.
pub fn widget(generator: &mut SchemaGenerator) -> Schema {
    let hint_or_selector = |(hint, selector, _): (&str, &str, &str)| {
        let by_selector =
            json!({ "required": ["selectors"], "properties": { "selectors": { "required": [selector] } } });
        json!({ "anyOf": [{ "required": [hint] }, by_selector] })
    };
    let mut rules = vec![generator.subschema_for::<super::Widget>().to_value()];
    rules.extend(super::reader::HINTS.map(hint_or_selector));
    json_schema!({ "anyOf": [{ "const": "auto" }, { "allOf": rules }] })
}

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
    // With sources, a question needs no assertion.
    let assertions = types["Question"].as_object_mut().and_then(|question| question.remove("anyOf"));
    let is_audit = json!({ "required": ["audit"], "properties": { "audit": { "not": { "const": false } } } });
    let with_assertions = json!({ "properties": { "knowledge": { "items": { "anyOf": assertions } } } });
    types["Case"]["anyOf"] = json!([{ "required": ["sources"] }, is_audit, with_assertions]);
    format!("{schema:#}\n")
}

/// The keys that an object of this type may have.
pub fn keys<T: JsonSchema>() -> Vec<&'static str> {
    let properties = SCHEMA["definitions"][&*T::schema_name()]["properties"].as_object();
    properties.into_iter().flat_map(Map::keys).map(String::as_str).collect()
}

/// A key that starts with `$` or `x-` is for an editor or for the user's own notes.
fn refuse_unknown_keys(schema: &mut Schema) {
    if schema.get("type").is_some_and(|kind| kind == "object") {
        schema.insert("patternProperties".into(), json!({ r"^(\$|[xX]-)": {} }));
        schema.insert("additionalProperties".into(), false.into());
    }
}

/// Strict validators refuse the formats that `schemars` gives to numbers, such as `uint32`.
fn remove_format(schema: &mut Schema) {
    schema.remove("format");
}

/// The keys of all assertions, of which at least one must be given.
pub struct Assertions;

impl JsonSchema for Assertions {
    fn schema_name() -> Cow<'static, str> {
        "Assertions".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let types = ["string", "number", "boolean", "array"];
        let term = json!({ "type": types, "items": { "type": types[..3] } });
        let property = |kind: &assertion::AssertionKind| {
            let items = if matches!(kind.syntax, Syntax::Terms) { &term } else { &term["items"] };
            (kind.key.into(), json!({ "description": kind.description, "type": types, "items": items }))
        };
        json_schema!({
            "type": "object",
            "properties": assertion::public_kinds().map(property).collect::<Map<_, _>>(),
            "anyOf": assertion::public_kinds().map(|kind| json!({ "required": [kind.key] })).collect::<Value>(),
        })
    }
}

/// The keys of a flow step's action.
#[derive(JsonSchema)]
#[schemars(extend("oneOf" = [{ "required": ["question"] }, { "required": ["click"] }]))]
#[expect(dead_code, reason = "only its schema is used")]
pub struct ActionKeys {
    /// The text to type.
    question: Option<String>,
    /// The label of the button to press.
    click: Option<String>,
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

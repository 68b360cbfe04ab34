//! A tool's parameter, as a signature and as a JSON Schema.

use serde_json::{Map, Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Texts,
    /// It is 0 or more.
    Number,
    /// A number that may be negative.
    Offset,
    Flag,
    Object,
    Any,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub is_required: bool,
    pub description: &'static str,
}

pub const fn required(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
    Parameter { name, kind, is_required: true, description }
}

pub const fn optional(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
    required(name, kind, description).optional()
}

impl Kind {
    /// Its name in TypeScript.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "string",
            Self::Texts => "string[]",
            Self::Number | Self::Offset => "number",
            Self::Flag => "boolean",
            Self::Object => "object",
            Self::Any => "any",
        }
    }
}

impl Parameter {
    pub const fn optional(self) -> Self {
        Self { is_required: false, ..self }
    }

    fn schema(self) -> Value {
        let mut schema = match self.kind {
            Kind::Texts => json!({ "type": "array", "items": { "type": "string" } }),
            // Some clients refuse a parameter that has no type, and JSON can be given as a text.
            Kind::Any => json!({ "type": "string" }),
            kind => json!({ "type": kind.name() }),
        };
        schema["description"] = self.description.into();
        schema
    }
}

impl std::fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}{}: {}", self.name, if self.is_required { "" } else { "?" }, self.kind.name())
    }
}

/// The JSON Schema of an object with these parameters.
pub fn schema(parameters: &[Parameter]) -> Map<String, Value> {
    let properties: Map<_, _> =
        parameters.iter().map(|parameter| (parameter.name.into(), parameter.schema())).collect();
    let required: Vec<_> =
        parameters.iter().filter(|parameter| parameter.is_required).map(|parameter| parameter.name).collect();
    let fields = [("type", json!("object")), ("properties", properties.into()), ("required", json!(required))];
    fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

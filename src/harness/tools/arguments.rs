//! Checks a tool's arguments against its row of the table, so that no mistake is silently ignored.

use super::parameter::{Kind, Parameter};
use super::table::Tool;
use crate::harness::{self, Error};
use serde_json::{Map, Value};
use std::ops::RangeInclusive;

pub struct Arguments(Map<String, Value>);

impl Arguments {
    /// As a script gives them: the leading ones in order, and then an object. Any of them may be in that object.
    pub fn by_position(tool: &Tool, given: Vec<Value>) -> harness::Result<Self> {
        let (mut named, mut names) = (Map::new(), tool.parameters().map(|parameter| parameter.name));
        for value in given {
            match (value, names.next()) {
                (Value::Object(options), _) => named.extend(options),
                (Value::Null, _) => {}
                (value, Some(name)) => drop(named.insert(name.into(), value)),
                (_, None) => {
                    return Err(Error::Script(format!(
                        "there are too many arguments for {}",
                        tool.signature(tool.name)
                    )));
                }
            }
        }
        Self::checked(tool.parameters(), named)
            .map_err(|why| Error::Script(format!("{why}, in {}", tool.signature(tool.name))))
    }

    pub fn checked(
        parameters: impl IntoIterator<Item = Parameter>,
        mut given: Map<String, Value>,
    ) -> Result<Self, String> {
        let mut taken = Map::new();
        for Parameter { name, kind, is_required, .. } in parameters {
            let are_texts = |items: &[Value]| items.iter().all(Value::is_string);
            let value = match (kind, given.remove(name).unwrap_or_default()) {
                (_, Value::Null) if is_required => return Err(format!("`{name}` is missing")),
                (_, Value::Null) => continue,
                (Kind::Text, Value::Number(number)) => number.to_string().into(),
                (Kind::Texts, Value::String(text)) => [text].into(),
                (Kind::Texts, Value::Array(items)) if are_texts(&items) => items.into(),
                (Kind::Number, Value::Number(number)) if number.as_f64().is_some_and(|number| number >= 0.0) => {
                    number.into()
                }
                (Kind::Text, value @ Value::String(_))
                | (Kind::Flag, value @ Value::Bool(_))
                | (Kind::Object, value @ Value::Object(_))
                | (Kind::Offset, value @ Value::Number(_))
                | (Kind::Any, value) => value,
                _ => {
                    return Err(format!(
                        "`{name}` is not {}",
                        if kind == Kind::Number { "a number of 0 or more" } else { kind.name() }
                    ));
                }
            };
            taken.insert(name.into(), value);
        }
        given.keys().next().map_or(Ok(Self(taken)), |unknown| Err(format!("there is no argument `{unknown}`")))
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        let items = self.get(name).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(Value::as_str).map(str::to_owned).collect()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.as_bool()
    }

    pub fn cursor(&self, name: &str) -> Option<u64> {
        self.get(name)?.as_f64().map(|number| number as u64)
    }

    pub fn index(&self, name: &str) -> Option<usize> {
        self.cursor(name).map(|index| index.min(999) as usize)
    }

    /// As a script would give them.
    pub fn to_source(&self) -> String {
        if self.0.is_empty() { String::new() } else { Value::from(self.0.clone()).to_string() }
    }

    pub fn number(&self, name: &str, usual: usize, limits: RangeInclusive<usize>) -> usize {
        self.cursor(name).map_or(usual, |number| number as usize).clamp(*limits.start(), *limits.end())
    }
}

#[cfg(test)]
mod tests {
    use super::super::named;
    use super::*;
    use serde_json::json;

    fn read(tool: &str, given: Value) -> String {
        let read = Arguments::by_position(named(tool).unwrap(), given.as_array().unwrap().clone());
        read.map_or_else(|error| error.to_string(), |arguments| Value::from(arguments.0).to_string())
    }

    #[test]
    fn the_usual_ways_to_call_are_taken_and_a_mistake_gets_the_signature() {
        assert_eq!(read("readWorkspaceFiles", json!(["a", { "offset": 3 }])), r#"{"paths":["a"],"offset":3}"#);
        assert_eq!(read("readWorkspaceFiles", json!([{ "paths": ["a"] }])), r#"{"paths":["a"]}"#);
        assert_eq!(read("inspectDom", json!(["h1"])), r#"{"selector":"h1"}"#);
        assert!(read("type", json!(["Name"])).starts_with("`text` is missing, in type(target: string, text: string"));
        assert!(read("getConsoleLogs", json!([{ "after": 1 }])).starts_with("there is no argument `after`"));
        assert!(read("getConsoleLogs", json!([{ "limit": -1 }])).contains("a number of 0 or more"));
    }
}

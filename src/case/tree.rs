//! The shape that JSON and YAML are both read into, with each value's place.

use super::DEEPEST_NESTING;
use super::problem::Problem;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub at: usize,
    pub value: Value,
}

/// Numbers and booleans stay as they were written, so that the term `1.50` keeps its zero.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub at: usize,
    pub key: String,
    pub node: Node,
}

impl Node {
    /// A list's items, or else the node itself.
    pub fn into_items(self) -> Vec<Self> {
        match self.value {
            Value::List(items) => items,
            Value::Null => Vec::new(),
            _ => vec![self],
        }
    }

    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let entries = if let Value::Map(entries) = &self.value { &entries[..] } else { &[] };
        entries.iter().map(|entry| (&*entry.key, &entry.node))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().find(|(known, _)| *known == key).map(|(_, node)| node)
    }

    pub fn is_null(&self) -> bool {
        self.value == Value::Null
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// Its text, or those of its items.
    pub fn texts(&self) -> Vec<&str> {
        self.items().iter().filter_map(Self::text).collect()
    }

    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Null => "empty",
            Value::Text(_) => "text",
            Value::List(_) => "a list",
            Value::Map(_) => "an object",
        }
    }
}

pub fn check_depth(depth: usize, at: usize) -> Result<(), Problem> {
    if depth < DEEPEST_NESTING {
        return Ok(());
    }
    Err(Problem::new(
        at,
        format!("this is nested more than {DEEPEST_NESTING} levels deep"),
        "a case needs at most five",
    ))
}

//! A text to look for in a reply, or several of which any one will do.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Term {
    One(String),
    AnyOf(Vec<String>),
}

impl Term {
    /// None for no texts.
    pub fn any_of(mut texts: Vec<String>) -> Option<Self> {
        if texts.len() > 1 { Some(Self::AnyOf(texts)) } else { texts.pop().map(Self::One) }
    }

    pub fn alternatives(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::AnyOf(texts) => texts,
        }
    }

    pub fn alternatives_mut(&mut self) -> &mut [String] {
        match self {
            Self::One(text) => std::slice::from_mut(text),
            Self::AnyOf(texts) => texts,
        }
    }
}

impl From<&str> for Term {
    fn from(text: &str) -> Self {
        Self::One(text.into())
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "\"{}\"", self.alternatives().join("\" or \""))
    }
}

//! The kinds of list that a language file holds.

use serde::Deserialize;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::OnceLock;

/// From this length on, hashing a word is quicker than comparing it with each.
const LONG_LIST: usize = 16;

/// Words or phrases, in the order of the file.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Words {
    list: Vec<String>,
    #[serde(skip)]
    set: OnceLock<HashSet<String>>,
}

impl Words {
    pub fn contains(&self, word: &str) -> bool {
        match self.list.len() {
            ..LONG_LIST => self.iter().any(|known| known == word),
            _ => self.set.get_or_init(|| self.list.iter().cloned().collect()).contains(word),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(String::as_str)
    }

    /// The first one, which stands for them all.
    pub fn usual(&self) -> &str {
        self.iter().next().unwrap_or_default()
    }

    /// A piece of a regular expression that matches any word of these lists.
    pub fn regex_of(lists: &[&Self]) -> String {
        either_of(lists.iter().flat_map(|list| list.iter()).map(regex::escape))
    }
}

/// Lists of words, each under the name of what its words mean.
#[derive(Deserialize)]
#[serde(from = "BTreeMap<String, Words>")]
pub struct Groups {
    words_by_name: BTreeMap<String, Words>,
    name_by_word: HashMap<String, String>,
}

impl From<BTreeMap<String, Words>> for Groups {
    fn from(words_by_name: BTreeMap<String, Words>) -> Self {
        let pairs = words_by_name.iter().flat_map(|(name, words)| words.iter().map(|word| (word.into(), name.clone())));
        Self { name_by_word: pairs.collect(), words_by_name }
    }
}

impl Groups {
    pub fn name_of(&self, word: &str) -> Option<&str> {
        self.name_by_word.get(word).map(String::as_str)
    }

    pub fn usual_word(&self, name: &str) -> Option<&str> {
        self.words_by_name.get(name).map(Words::usual)
    }
}

/// One group that matches any of the alternatives, and nothing if there are none. Each keeps its flags to itself.
pub fn either_of(alternatives: impl IntoIterator<Item = String>) -> String {
    let groups: Vec<_> = alternatives.into_iter().map(|alternative| format!("(?:{alternative})")).collect();
    if groups.is_empty() { r"[^\s\S]".into() } else { format!("(?:{})", groups.join("|")) }
}

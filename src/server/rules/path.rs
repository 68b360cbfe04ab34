//! A path into a payload, such as `issue.labels.*.name` or `resource.fields['System.Tags']`.

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
enum Step {
    /// A key, or the digits of a place in a list.
    Key(String),
    Each,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Path(Vec<Step>);

impl Path {
    /// The error is the cause.
    pub fn parse(written: &str) -> Result<Self, String> {
        let (mut rest, mut steps) = (written.trim(), Vec::new());
        let unclosed = || format!("a quote or bracket in `{}` is not closed", written.trim());
        loop {
            let (step, after) = if let Some(quoted) = rest.strip_prefix("['") {
                quoted.split_once("']").map(|(key, after)| (Step::Key(key.into()), after)).ok_or_else(unclosed)?
            } else if let Some(quoted) = rest.strip_prefix("[\"") {
                quoted.split_once("\"]").map(|(key, after)| (Step::Key(key.into()), after)).ok_or_else(unclosed)?
            } else if let Some(quoted) = rest.strip_prefix('"') {
                quoted.split_once('"').map(|(key, after)| (Step::Key(key.into()), after)).ok_or_else(unclosed)?
            } else {
                let (word, after) = match rest.strip_prefix('[') {
                    Some(inner) => inner.split_once(']').ok_or_else(unclosed)?,
                    None => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
                };
                (Self::bare(word).ok_or_else(|| format!("`{}` is not a path", written.trim()))?, after)
            };
            steps.push(step);
            rest = match after.strip_prefix('.') {
                Some(next) => next,
                None if after.is_empty() => return Ok(Self(steps)),
                None if after.starts_with('[') => after,
                None => return Err(format!("a dot is missing in `{}`", written.trim())),
            };
        }
    }

    fn bare(word: &str) -> Option<Step> {
        let is_plain = |c: char| c.is_alphanumeric() || "_-$@+:/#".contains(c);
        match word {
            "*" => Some(Step::Each),
            _ => (!word.is_empty() && word.chars().all(is_plain)).then(|| Step::Key(word.into())),
        }
    }

    pub fn has_wildcard(&self) -> bool {
        self.0.contains(&Step::Each)
    }

    pub fn ends_in(&self, key: &str) -> bool {
        self.0.iter().rev().take(2).any(|step| matches!(step, Step::Key(own) if own == key))
    }

    /// Nothing if the path is missing, and several values behind a wildcard.
    pub fn find<'a>(&self, payload: &'a Value) -> Vec<&'a Value> {
        self.0.iter().fold(vec![payload], |found, step| {
            let next = found.into_iter().flat_map(|value| match (step, value) {
                (Step::Each, Value::Array(items)) => items.iter().collect(),
                (Step::Key(place), Value::Array(items)) => {
                    place.parse().ok().and_then(|place: usize| items.get(place)).into_iter().collect()
                }
                (Step::Key(key), _) => value.get(key).into_iter().collect(),
                (Step::Each, _) => Vec::new(),
            });
            next.collect()
        })
    }
}

//! Takes typed values out of the tree, and collects every problem on the way.

use super::problem::Problem;
use super::tree::{Entry, Node, Value};
use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::time::Duration;

/// A file that is wrong throughout is explained by its first few problems.
const MOST_PROBLEMS: usize = 20;
const LONGEST_LIMIT: f64 = 3600.0;

#[derive(Default)]
pub struct Checker {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// The ids and names that the case has given out so far.
    pub names: HashSet<String>,
}

/// The known keys of one object, whatever letter case they were written in.
pub struct Fields<'a> {
    pub at: usize,
    /// They have been reported as errors.
    pub has_unknown_keys: bool,
    found: Vec<(&'static str, &'a Node)>,
}

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.found.iter().find(|(known, node)| *known == key && node.value != Value::Null).map(|(_, node)| *node)
    }

    /// A list's items; a single value counts as a list of one.
    pub fn items(&self, key: &str) -> &'a [Node] {
        self.get(key).map_or(&[], Node::items)
    }
}

/// `Must-Contain`, `mustContain` and `must_contain` are one key.
pub fn fold_key(key: &str) -> String {
    key.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The valid key that `key` may be a slip for: one with few other letters, or one that it shortens or lengthens.
pub fn nearest(key: &str, valid: &[&'static str]) -> Option<&'static str> {
    let key: String = fold_key(key).chars().take(40).collect();
    let near = valid.iter().filter_map(|known| {
        let folded = fold_key(known);
        let (distance, shorter) = (strsim::osa_distance(&key, &folded), key.len().min(folded.len()));
        let is_part = shorter >= 4 && (key.contains(&folded) || folded.contains(&key));
        (distance * 3 <= shorter || is_part).then_some((distance, *known))
    });
    near.min().map(|(_, known)| known)
}

/// Such a key is for an editor or for the user's own notes.
fn is_extension(key: &str) -> bool {
    ["$", "x-", "X-"].iter().any(|start| key.starts_with(start))
}

pub fn unknown_key(entry: &Entry, nearest: Option<&str>) -> Problem {
    let shown: String = entry.key.chars().take(60).collect();
    let fix = match nearest {
        Some(known) => format!("the nearest valid key is `{known}`"),
        None => "remove it, or put `x-` before it to keep it as a note".into(),
    };
    Problem::new(entry.at, format!("the key `{shown}` is unknown"), fix)
}

impl Checker {
    pub fn error(&mut self, at: usize, cause: impl Into<String>, fix: impl Into<String>) {
        self.refuse([Problem::new(at, cause, fix)]);
    }

    pub fn warn(&mut self, at: usize, cause: impl Into<String>, fix: impl Into<String>) {
        if self.warnings.len() < MOST_PROBLEMS {
            self.warnings.push(Problem::new(at, cause, fix));
        }
    }

    pub fn refuse(&mut self, problems: impl IntoIterator<Item = Problem>) {
        let room = MOST_PROBLEMS.saturating_sub(self.errors.len());
        self.errors.extend(problems.into_iter().take(room));
    }

    pub fn object<'a>(&mut self, node: &'a Node, what: &str, valid: &[&'static str]) -> Option<Fields<'a>> {
        let (fields, unknown) = self.open_object(node, what, valid)?;
        let fields = Fields { has_unknown_keys: !unknown.is_empty(), ..fields };
        self.refuse(unknown.into_iter().map(|entry| unknown_key(entry, nearest(&entry.key, valid))));
        Some(fields)
    }

    /// Its known keys, and the others.
    pub fn open_object<'a>(
        &mut self,
        node: &'a Node,
        what: &str,
        valid: &[&'static str],
    ) -> Option<(Fields<'a>, Vec<&'a Entry>)> {
        let Value::Map(entries) = &node.value else {
            let fix = format!("write it as an object with these keys: {}", valid.join(", "));
            self.error(node.at, format!("{what} is {}, not an object", node.kind()), fix);
            return None;
        };
        let (mut found, mut unknown) = (Vec::<(&str, &Node)>::new(), Vec::new());
        for entry in entries.iter().filter(|entry| !is_extension(&entry.key)) {
            let folded = fold_key(&entry.key);
            match valid.iter().find(|known| known.chars().filter(|&c| c != '_').eq(folded.chars())) {
                Some(key) if found.iter().any(|(earlier, _)| earlier == key) => {
                    self.error(entry.at, format!("`{key}` is given twice"), "keep one, or join the two");
                }
                Some(key) if entry.node.value == Value::Null => {
                    self.warn(entry.at, format!("`{key}` has no value"), "give it one, or remove it");
                }
                Some(key) => found.push((key, &entry.node)),
                None => unknown.push(entry),
            }
        }
        Some((Fields { at: node.at, has_unknown_keys: false, found }, unknown))
    }

    pub fn text(&mut self, node: &Node, key: &str) -> Option<String> {
        match &node.value {
            Value::Text(text) if !text.trim().is_empty() => return Some(text.trim().into()),
            Value::Text(_) | Value::Null => {
                self.error(node.at, format!("`{key}` has an empty value"), "write a text, or remove it")
            }
            _ => self.error(
                node.at,
                format!("`{key}` holds {} where text is due", node.kind()),
                "write a text in quotes",
            ),
        }
        None
    }

    pub fn optional(&mut self, fields: &Fields, key: &str) -> Option<String> {
        self.text(fields.get(key)?, key)
    }

    pub fn required(&mut self, fields: &Fields, key: &str, example: &str) -> Option<String> {
        self.expect(fields, key, example);
        self.optional(fields, key)
    }

    pub fn expect(&mut self, fields: &Fields, key: &str, example: &str) {
        if fields.get(key).is_none() {
            self.error(fields.at, format!("`{key}` is missing"), format!("add \"{key}\": \"{example}\""));
        }
    }

    pub fn texts(&mut self, nodes: &[Node], key: &str) -> Vec<String> {
        nodes.iter().filter_map(|node| self.text(node, key)).collect()
    }

    pub fn flag(&mut self, node: &Node, key: &str) -> Option<bool> {
        match node.text().map(|text| text.trim().to_lowercase()).as_deref() {
            Some("true" | "yes" | "on") => return Some(true),
            Some("false" | "no" | "off") => return Some(false),
            _ => self.error(node.at, format!("`{key}` is neither true nor false"), format!("write \"{key}\": true")),
        }
        None
    }

    pub fn count(&mut self, fields: &Fields, key: &str, range: RangeInclusive<usize>) -> Option<usize> {
        let node = fields.get(key)?;
        let count = self.text(node, key)?.parse().ok().filter(|count| range.contains(count));
        if count.is_none() {
            let cause = format!("`{key}` is not a whole number from {} to {}", range.start(), range.end());
            self.error(node.at, cause, "write a plain number, such as 80");
        }
        count
    }

    pub fn seconds(&mut self, fields: &Fields, key: &str, least: f64) -> Option<Duration> {
        let node = fields.get(key)?;
        let seconds = self.text(node, key)?.parse().ok().filter(|seconds| (least..=LONGEST_LIMIT).contains(seconds));
        if seconds.is_none() {
            let cause = format!("`{key}` is not a number from {least} to {LONGEST_LIMIT}");
            self.error(node.at, cause, "write the seconds as a plain number, such as 45 or 2.5");
        }
        seconds.map(Duration::from_secs_f64)
    }
}

//! Keeps secrets out of everything we write, and the browser on the hosts that it may visit.

mod hosts;

pub use hosts::HostPolicy;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use regex::Regex;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

const MASK: &str = "[redacted]";
/// A shorter run of base64 would match unrelated text.
const SHORTEST_BASE64: usize = 6;

/// Replaces a secret in its plain, URL-encoded and base64 forms.
#[derive(Clone, Default)]
pub struct Redactor {
    forms: Option<Regex>,
}

impl Redactor {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a SecretString>) -> Self {
        let mut forms = Vec::new();
        for secret in secrets.into_iter().map(ExposeSecret::expose_secret).filter(|secret| !secret.is_empty()) {
            forms.push(secret.chars().map(plain_or_escaped).collect::<String>());
            forms.extend(base64_forms(secret).iter().map(|form| regex::escape(form)));
        }
        forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
        Self { forms: (!forms.is_empty()).then(|| Regex::new(&forms.join("|")).ok()).flatten() }
    }

    pub fn redact(&self, text: &str) -> String {
        self.forms.as_ref().map_or_else(|| text.to_owned(), |forms| forms.replace_all(text, MASK).into_owned())
    }

    pub fn reveals(&self, text: &str) -> bool {
        self.forms.as_ref().is_some_and(|forms| forms.is_match(text))
    }

    /// Redacts every string in `value`, except under the keys that hold our own fixed words.
    pub fn redact_json(&self, value: &mut Value, own_keys: &[&str]) {
        match value {
            Value::String(text) => *text = self.redact(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_json(item, own_keys)),
            Value::Object(fields) => fields
                .iter_mut()
                .filter(|(key, _)| !own_keys.contains(&key.as_str()))
                .for_each(|(_, field)| self.redact_json(field, own_keys)),
            _ => {}
        }
    }
}

/// Encoders disagree on which characters they escape, so each may appear either way.
fn plain_or_escaped(character: char) -> String {
    let plain = character.to_string();
    let escaped: String = plain.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let plus = if character == ' ' { r"|\+" } else { "" };
    format!("(?:{}|(?i:{escaped}){plus})", regex::escape(&plain))
}

/// Inside longer data, such as `user:password`, a secret starts at any of three offsets.
fn base64_forms(secret: &str) -> Vec<String> {
    let mut forms = Vec::new();
    for engine in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
        forms.push(engine.encode(secret));
        for offset in 0..3 {
            let encoded = engine.encode([&vec![0; offset], secret.as_bytes()].concat());
            let own_characters = (offset * 4).div_ceil(3)..(offset + secret.len()) * 4 / 3;
            forms.extend(encoded.get(own_characters).map(str::to_owned));
        }
    }
    forms.retain(|form| form.len() >= SHORTEST_BASE64);
    forms
}

#[cfg(test)]
mod tests {
    use super::*;
    use base64::engine::general_purpose::STANDARD;

    #[test]
    fn hides_every_form_of_a_secret() {
        let redactor = Redactor::new([&SecretString::from("p@ss wörd/7391")]);
        for form in ["p@ss wörd/7391", "p%40ss%20w%C3%B6rd%2F7391", "p%40ss+w%c3%b6rd/7391"] {
            assert_eq!(redactor.redact(&format!("a {form} b")), "a [redacted] b");
        }
        for user in ["", "a:", "ab:", "abc:"] {
            assert!(redactor.reveals(&STANDARD.encode(format!("{user}p@ss wörd/7391!"))), "after {user:?}");
        }
        assert_eq!(redactor.redact("pass the word"), "pass the word");
    }
}

//! Finds secrets in text, in the forms that pages and servers give them.

use super::{MASK, without_tokens};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use regex::{Regex, RegexBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

/// A shorter run of base64 would match unrelated text.
const SHORTEST_BASE64: usize = 6;
/// A text that was shortened in the middle of a long secret still shows its start.
const SECRET_PREFIX_LENGTH: usize = 12;

/// Replaces a secret in its plain, URL-encoded and base64 forms, and the tokens in any address.
#[derive(Clone, Default)]
pub struct Redactor {
    forms: Option<Regex>,
}

impl Redactor {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a SecretString>) -> Self {
        let (mut forms, mut starts) = (Vec::new(), Vec::new());
        for secret in secrets.into_iter().map(ExposeSecret::expose_secret).filter(|secret| !secret.is_empty()) {
            forms.push(secret.chars().map(plain_or_escaped).collect::<String>());
            forms
                .extend(base64_forms(secret).iter().map(|form| form.chars().map(plain_or_escaped).collect::<String>()));
            if secret.chars().count() > SECRET_PREFIX_LENGTH + 4 {
                let start: String = secret.chars().take(SECRET_PREFIX_LENGTH).map(plain_or_escaped).collect();
                starts.push(start + "[[:alnum:]_%-]*");
            }
        }
        forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
        forms.append(&mut starts);
        // With no limit on its size, a pattern made of escaped text always compiles.
        let compile =
            || RegexBuilder::new(&forms.join("|")).size_limit(usize::MAX).build().expect("the pattern is valid");
        Self { forms: (!forms.is_empty()).then(compile) }
    }

    pub fn redact(&self, text: &str) -> String {
        without_tokens(&self.forms.as_ref().map_or(text.into(), |forms| forms.replace_all(text, MASK)))
    }

    pub fn reveals(&self, text: &str) -> bool {
        self.forms.as_ref().is_some_and(|forms| forms.is_match(text)) || without_tokens(text) != text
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

/// Whether a value is unlike a word. Hiding one such as `postgres` or `staging` would only mangle other text.
pub fn is_distinctive(value: &str) -> bool {
    value.len() >= 16 || (value.len() >= 8 && !value.chars().all(char::is_alphabetic))
}

/// Encoders disagree on which characters they escape, so each may appear either way.
fn plain_or_escaped(character: char) -> String {
    let plain = character.to_string();
    let escaped: String = plain.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let other = match character {
        ' ' => r"|\+".to_owned(),
        '"' | '\\' | '/' => format!(r"|\\{}", regex::escape(&plain)),
        _ => String::new(),
    };
    format!("(?:{}|(?i:{escaped}){other})", regex::escape(&plain))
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
        assert!(redactor.reveals(r"p@ss wörd\/7391"));
        assert_eq!(redactor.redact("pass the word"), "pass the word");
    }

    #[test]
    fn hides_base64_inside_a_url_and_the_start_of_a_secret_that_was_cut() {
        let redactor = Redactor::new([&SecretString::from("tok???~~~en-0123456789"), &"y".repeat(5000).into()]);
        let in_url = STANDARD.encode("tok???~~~en-0123456789").replace('/', "%2F").replace('+', "%2B");
        assert!(in_url.contains('%') && redactor.redact(&in_url).starts_with("[redacted]"));
        assert_eq!(redactor.redact("a tok???~~~en-0123… b"), "a [redacted]… b");
        assert_eq!(redactor.redact(&"y".repeat(5000)), "[redacted]");
    }
}

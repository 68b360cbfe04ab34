//! The app's own secrets, which its logs and pages may repeat. They are read only to be hidden.

use super::Workspace;
use crate::secret::is_distinctive;
use regex::Regex;
use secrecy::SecretString;
use std::io::Read;
use std::sync::LazyLock;

const MAX_SECRETS: usize = 200;

static SECRET_NAME: LazyLock<Regex> =
    crate::pattern!(r"(?i)(SECRET|TOKEN|PASS(WORD|WD|PHRASE)?|KEY|CREDENTIALS?|PAT)(_BASE)?$");
static URL_PASSWORD: LazyLock<Regex> = crate::pattern!(r"^\w[\w+]*://[^:/@]*:([^@]+)@");
static ASSIGNMENT: LazyLock<Regex> =
    crate::pattern!(r#"(?m)^\s*(?:export\s+)?([\w.-]+)\s*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S+))"#);

/// The values that are secrets by their name or form.
pub fn secrets_among(variables: impl IntoIterator<Item = (String, String)>) -> Vec<SecretString> {
    let secret = |(name, value): (String, String)| {
        let value = match URL_PASSWORD.captures(&value) {
            Some(found) => percent_encoding::percent_decode_str(&found[1]).decode_utf8_lossy().into_owned(),
            None => SECRET_NAME.is_match(&name).then_some(value)?,
        };
        (is_distinctive(&value) && value.len() <= 500 && !value.starts_with(['/', '~'])).then(|| value.into())
    };
    variables.into_iter().filter_map(secret).take(MAX_SECRETS).collect()
}

impl Workspace {
    /// From the `.env` files at its top.
    pub fn secrets(&self) -> Vec<SecretString> {
        let mut variables = Vec::new();
        for entry in self.folder.entries().into_iter().flatten().flatten() {
            let (name, mut bytes) = (entry.file_name().to_string_lossy().into_owned(), Vec::new());
            let is_sample = ["example", "sample", "template"].iter().any(|ending| name.ends_with(ending));
            if name.starts_with(".env") && !is_sample && self.folder.is_file(&name) {
                let _ = self.folder.open(&name).and_then(|file| file.take(1 << 20).read_to_end(&mut bytes));
            }
            let text = crate::case::decode_lossy(&bytes);
            variables.extend(ASSIGNMENT.captures_iter(&text).map(|found| {
                let (_, [name, value]) = found.extract();
                (name.to_owned(), value.to_owned())
            }));
        }
        secrets_among(variables)
    }
}

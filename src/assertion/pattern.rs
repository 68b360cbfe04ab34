//! The regular expressions that users write. They run in time that is linear in the reply.

use regex::{Regex, RegexBuilder};
use std::sync::LazyLock;

/// In bytes, once it is compiled.
const LARGEST: usize = 1 << 20;

static SLASHED: LazyLock<Regex> = crate::pattern!(r"(?s)^/(.+)/([gimsux]{0,6})$");

/// It may stand between slashes, with flags behind them. The error says how to mend it.
pub fn compile(written: &str) -> Result<Regex, String> {
    let (source, flags) = SLASHED.captures(written).map_or((written, ""), |found| found.extract::<2>().1.into());
    let mut builder = RegexBuilder::new(source);
    builder.case_insensitive(flags.contains('i')).multi_line(flags.contains('m'));
    builder.dot_matches_new_line(flags.contains('s')).ignore_whitespace(flags.contains('x'));
    builder.size_limit(LARGEST).build().map_err(|error| match error {
        regex::Error::CompiledTooBig(_) => "it is too large, so repeat less, or write [0-9] for \\d".into(),
        error => {
            let text = error.to_string();
            format!("mend the pattern: {}", text.lines().last().unwrap_or_default().trim_start_matches("error: "))
        }
    })
}

pub fn validate(written: &str) -> Result<(), String> {
    compile(written).map(drop)
}

/// A path such as /help/returns/ has more slashes, and no sign that only a pattern would have.
pub fn looks_like_pattern(term: &str) -> bool {
    let is_path = |inner: &str| inner.contains('/') && !inner.contains(['\\', '|', '*', '+', '[', '(', '^', '$', ' ']);
    SLASHED.captures(term.trim()).is_some_and(|found| !is_path(&found[1]))
}

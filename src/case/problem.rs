//! What is wrong with a case: where, why and how to fix it.

const SHOWN_CHARACTERS: usize = 100;
/// How far behind the place its line is looked at. A whole file may be one line.
const SEARCHED_BYTES: usize = 4000;

/// A problem at a byte offset of the file's text.
#[derive(Debug)]
pub struct Problem {
    pub at: usize,
    cause: String,
    fix: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub line: usize,
    pub column: usize,
    pub cause: String,
    pub fix: String,
    /// The text around the place, and how many of its characters come before the place.
    pub excerpt: Option<(String, usize)>,
}

impl Problem {
    pub fn new(at: usize, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { at, cause: cause.into(), fix: fix.into() }
    }

    pub fn locate(self, text: &str) -> Diagnostic {
        let (before, after) = text.split_at_checked(self.at).unwrap_or((text, ""));
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let rest = &after[..after.floor_char_boundary(SEARCHED_BYTES)];
        let line = &text[start..before.len() + rest.find('\n').unwrap_or(rest.len())];
        let column = before[start..].chars().count();
        let skipped = column.saturating_sub(SHOWN_CHARACTERS / 2);
        let shown: String = line.chars().skip(skipped).take(SHOWN_CHARACTERS).collect();
        // A password that was written into the case by mistake, under any key or in an address, must not be repeated in a log.
        let lowercase = line.to_lowercase().replace("password_env", "");
        let may_hold_password = ["passw", "pasw", "pwd", "\"pass\"", "pass:", "secret", "token"]
            .iter()
            .any(|word| lowercase.contains(word))
            || (line.contains("://") && line.contains(['@', '=']));
        let is_shown = !may_hold_password && !shown.trim().is_empty();
        Diagnostic {
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: column + 1,
            cause: self.cause,
            fix: self.fix,
            excerpt: is_shown.then(|| (shown.replace('\t', " "), column - skipped)),
        }
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "line {}, column {}: {}; {}", self.line, self.column, self.cause, self.fix)
    }
}

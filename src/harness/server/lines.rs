//! Cuts a server's output into the entries of a log. A stack trace stays with its error.

use crate::bounded_log::{BoundedLog, Level, Line};
use regex::Regex;
use std::sync::LazyLock;

const MAX_LINE_LENGTH: usize = 1 << 16;
/// A longer trace goes on in the next entry, since a model is sent only the start of a long one.
const MAX_TRACE_LENGTH: usize = 900;
const TRACEBACK: &str = "Traceback (most recent call last):";

static ESCAPES: LazyLock<Regex> = crate::pattern!(r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)|\x1bc");
static LEVEL: LazyLock<Regex> = crate::pattern!(
    r"(?i)\b(debug|info|warn|warning|error|fatal|critical)\b|\w(?:error|exception):|^traceback|traceback \(most recent"
);
/// What `concurrently` and `docker compose` put before each line.
static PREFIX: LazyLock<Regex> = crate::pattern!(r"^(\[[\w:.-]+\]|[A-Za-z][\w.-]* +\|) ");
static FRAME: LazyLock<Regex> = crate::pattern!(r"^\s+at .*(:\d+\)?|<anonymous>\)?)( \{)?$");
static TRACE_LINE: LazyLock<Regex> =
    crate::pattern!(r"^(\s|[}\]]$|Traceback \(|During handling of the above exception|The above exception was)");

pub struct LineSplitter {
    source: &'static str,
    unfinished: Vec<u8>,
    /// The entry that the next line may belong to. It is logged at the end of each read, so no reader waits for it.
    entry: String,
    level: Level,
    /// Python names the exception after its frames.
    awaits_exception: bool,
}

impl LineSplitter {
    pub fn new(source: &'static str) -> Self {
        Self { source, unfinished: Vec::new(), entry: String::new(), level: Level::Log, awaits_exception: false }
    }

    pub fn feed(&mut self, bytes: &[u8], log: &BoundedLog<Line>) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
            self.unfinished.extend(piece.iter().take(MAX_LINE_LENGTH - self.unfinished.len()));
            if !matches!(piece.last(), Some(b'\n' | b'\r')) {
                continue;
            }
            let bytes = std::mem::take(&mut self.unfinished);
            let text = String::from_utf8_lossy(&bytes);
            let text = ESCAPES.replace_all(&text, "");
            if !text.trim().is_empty() {
                self.add(text.trim_end(), log);
            }
        }
        self.flush(log);
    }

    fn add(&mut self, text: &str, log: &BoundedLog<Line>) {
        let bare = PREFIX.replace(text, "");
        let is_frame = FRAME.is_match(&bare);
        let continues = is_frame || self.awaits_exception || (self.level == Level::Error && TRACE_LINE.is_match(&bare));
        if !continues || self.entry.len() + text.len() > MAX_TRACE_LENGTH {
            self.flush(log);
        }
        self.level = match self.level {
            _ if !continues => level_of(text),
            // An error's name need not say that it is one, and its message may have several lines.
            Level::Log => Level::Error,
            level => level,
        };
        self.awaits_exception = bare == TRACEBACK || (self.awaits_exception && bare.starts_with(char::is_whitespace));
        if !self.entry.is_empty() {
            self.entry.push('\n');
        }
        self.entry.push_str(text);
    }

    fn flush(&mut self, log: &BoundedLog<Line>) {
        if !self.entry.is_empty() {
            log.push(Line::now(self.level, self.source, &std::mem::take(&mut self.entry)));
        }
    }
}

/// Many servers write everything to standard error, so the level is read from the text.
fn level_of(text: &str) -> Level {
    LEVEL
        .captures(text)
        .map_or(Level::Log, |found| found.get(1).and_then(|word| Level::named(word.as_str())).unwrap_or(Level::Error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bounded_log::PageLimit;

    fn entries(output: &str, read_size: usize) -> Vec<(Level, String)> {
        let (log, mut lines) = (BoundedLog::new(999), LineSplitter::new("stdout"));
        output.as_bytes().chunks(read_size).for_each(|chunk| lines.feed(chunk, &log));
        let page = log.after(0, &PageLimit::of(999), |line| Some((line.level, line.text.clone())));
        page.entries.into_iter().map(|(_, entry)| entry).collect()
    }

    #[test]
    fn lines_are_joined_across_reads_and_lose_their_colours() {
        let expected = [(Level::Log, "réady"), (Level::Error, "KeyError: 'a'"), (Level::Info, "INFO no error")];
        let output = "\x1b[32mré\x1b[0mady\r\n\nKeyError: 'a'\nINFO no error\n";
        assert_eq!(entries(output, 7), expected.map(|(level, text)| (level, text.into())));
    }

    const TRACES: [&str; 4] = [
        "TypeError: no cart\n    at pay (/app/info.js:3:50)\n    at next (/app/a.js:1:3) {\n  code: 'E1'\n}",
        "[api] Error: no cart\n[api]     at pay (/app/app.js:3:50)",
        "ERROR: in ASGI\nTraceback (most recent call last):\n  File \"app.py\", line 7, in pay\n    debug()\nshop.NoCart",
        "Traceback (most recent call last):\n  File \"a.py\"\nKeyError\nDuring handling of the above exception:\n\
         Traceback (most recent call last):\n  File \"b.py\"\nValueError: no cart",
    ];

    #[test]
    fn a_trace_is_one_entry_with_its_error() {
        for trace in TRACES {
            let expected = [(Level::Log, "up"), (Level::Error, trace), (Level::Log, "GET /"), (Level::Log, "  fine")];
            let found = entries(&format!("up\n{trace}\nGET /\n  fine\n"), 9999);
            assert_eq!(found, expected.map(|(level, text)| (level, text.into())));
        }
    }

    #[test]
    fn frames_make_an_error_of_a_plain_line_but_not_of_a_warning() {
        for (first, level) in [("NotFound: no cart", Level::Error), ("Warning: slow", Level::Warn)] {
            let trace = format!("{first}\n    at pay (/app/app.js:3:50)");
            assert_eq!(entries(&format!("{trace}\n"), 9999), [(level, trace)]);
        }
    }

    #[test]
    fn a_trace_that_is_long_or_comes_in_pieces_keeps_every_line_as_an_error() {
        let long = format!("{TRACEBACK}\n{}shop.NoCart", "  File \"library.py\", line 1, in call\n".repeat(200));
        for (trace, read_size) in TRACES.map(|trace| (trace, 5)).into_iter().chain([(&*long, 9999)]) {
            let (levels, texts): (Vec<_>, Vec<_>) = entries(&format!("{trace}\n"), read_size).into_iter().unzip();
            assert!(texts.len() > 1 && levels.iter().all(|level| *level == Level::Error), "{trace}");
            assert_eq!(texts.join("\n"), trace);
        }
    }
}

//! Copies a server's lines into our own log, whose numbering continues when the server restarts.

use super::http::{HttpClient, get};
use super::lines::LineSplitter;
use crate::bounded_log::{BoundedLog, Level, Line};
use crate::harness::{Error, Result};
use serde_json::Value;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use url::Url;

/// How much of a log file's existing content is read at first, and the most that is read at once later.
const FIRST_READ: u64 = 1 << 16;
const MAX_READ_BYTES: u64 = 4 << 20;

/// A source that must be asked for its new lines.
pub enum LogSource {
    File { path: PathBuf, read: Option<FilePosition>, lines: LineSplitter },
    Endpoint { url: Url, last_id: u64, last_text: String },
}

/// How far a file has been read. Its first bytes show when it has been replaced by another file.
pub struct FilePosition {
    end: u64,
    start: Vec<u8>,
}

impl LogSource {
    pub async fn pull(&mut self, http: &HttpClient, log: &BoundedLog<Line>) -> Result<()> {
        match self {
            Self::File { path, read, lines } => match follow(path, read, lines, log) {
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                    Err(Error::Usage(format!("cannot read {}: {error}; check `serverLogFile`", path.display())))
                }
                _ => Ok(()),
            },
            Self::Endpoint { url, last_id, last_text } => {
                let answer = get(http, url).await?;
                if !answer.status.is_success() {
                    return Err(Error::App(format!("{url} answered {}", answer.status)));
                }
                let json: Value = serde_json::from_str(&answer.body).unwrap_or_default();
                let entries = json["entries"].as_array().or(json.as_array());
                match entries.filter(|entries| entries.iter().all(|entry| entry["id"].is_u64())) {
                    Some(entries) => append_entries(entries, last_id, log),
                    None => {
                        let as_line =
                            |entry: &Value| format!("{}\n", entry.as_str().map_or(entry.to_string(), str::to_owned));
                        let text = entries.map_or(answer.body, |entries| entries.iter().map(as_line).collect());
                        let text = &text[..text.rfind('\n').map_or(0, |end| end + 1)];
                        LineSplitter::new("server").feed(unseen(last_text, text).as_bytes(), log);
                        *last_text = text.into();
                    }
                }
                Ok(())
            }
        }
    }
}

fn follow(
    path: &PathBuf,
    read: &mut Option<FilePosition>,
    lines: &mut LineSplitter,
    log: &BoundedLog<Line>,
) -> std::io::Result<()> {
    if !std::fs::metadata(path)?.is_file() {
        return Err(std::io::Error::other("it is not a file"));
    }
    let mut file = std::fs::File::open(path)?;
    let (size, mut start) = (file.metadata()?.len(), Vec::new());
    (&mut file).take(256).read_to_end(&mut start)?;
    let from = match read {
        None => size.saturating_sub(FIRST_READ),
        Some(position) if size < position.end || !start.starts_with(&position.start) => 0,
        Some(position) => position.end,
    };
    let skipped = (size - from).saturating_sub(MAX_READ_BYTES);
    if skipped > 0 {
        log.push(Line::now(Level::Warn, "harness", &format!("{skipped} bytes of the log file were skipped.")));
    }
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(from + skipped))?;
    file.take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
    lines.feed(&bytes, log);
    *read = Some(FilePosition { end: from + skipped + bytes.len() as u64, start });
    Ok(())
}

/// What follows the longest run of lines with which the old text ends and the new one begins.
fn unseen<'a>(old: &str, new: &'a str) -> &'a str {
    let mut starts = std::iter::once(0).chain(old.match_indices('\n').map(|(end, _)| end + 1));
    starts.find_map(|start| new.strip_prefix(&old[start..])).unwrap_or(new)
}

/// Logs the numbered entries after `last_id`. Numbers that have gone down mean that the server has restarted.
pub fn append_entries(entries: &[Value], last_id: &mut u64, log: &BoundedLog<Line>) {
    let mut entries: Vec<_> = entries.iter().filter_map(|entry| Some((entry["id"].as_u64()?, entry))).collect();
    entries.sort_by_key(|(id, _)| *id);
    if entries.last().is_some_and(|(newest, _)| newest < last_id) {
        *last_id = 0;
    }
    for (id, entry) in entries {
        let Some(missed) = id.checked_sub(last_id.saturating_add(1)) else { continue };
        if missed > 0 && *last_id > 0 {
            log.push(Line::now(
                Level::Warn,
                "harness",
                &format!("{missed} lines were gone before they could be fetched."),
            ));
        }
        let field = |name: &str| entry[name].as_str();
        let context = entry.get("context").filter(|context| !context.is_null()).map(|context| format!(" {context}"));
        let text = format!("{}{}", field("message").unwrap_or_default(), context.unwrap_or_default());
        let level = field("level").and_then(Level::named).unwrap_or(Level::Log);
        let line = Line::now(level, field("source").unwrap_or("server"), &text);
        log.push(Line { at: field("timestamp").and_then(|at| at.parse().ok()).unwrap_or(line.at), ..line });
        *last_id = id;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bounded_log::PageLimit;
    use serde_json::json;

    fn texts(log: &BoundedLog<Line>) -> String {
        let lines = log.after(0, &PageLimit::of(99), |line| Some(format!("{:?} {}", line.level, line.text))).entries;
        lines.into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn a_file_is_followed_when_it_grows_and_when_it_is_replaced() {
        let (log, file) = (BoundedLog::new(99), tempfile::NamedTempFile::new().unwrap());
        let (mut read, mut lines) = (None, LineSplitter::new("file"));
        for content in ["a\n", "a\nb", "a\nb\n", "c\n", "d\ne\n"] {
            std::fs::write(&file, content).unwrap();
            follow(&file.path().into(), &mut read, &mut lines, &log).unwrap();
        }
        assert_eq!(texts(&log), "Log a|Log b|Log c|Log d|Log e");
    }

    #[test]
    fn numbered_entries_come_once_with_gaps_told_and_restarts_followed() {
        let (log, mut last_id) = (BoundedLog::new(99), 0);
        for ids in [&[1, 2][..], &[2, 1], &[6], &[1]] {
            let entries: Vec<_> = ids.iter().map(|id| json!({ "id": id, "message": id.to_string() })).collect();
            append_entries(&entries, &mut last_id, &log);
        }
        assert_eq!(texts(&log), "Log 1|Log 2|Warn 3 lines were gone before they could be fetched.|Log 6|Log 1");
    }

    #[test]
    fn a_sliding_window_gives_only_its_new_lines() {
        assert_eq!([unseen("a\nb\n", "b\nc\n"), unseen("a\n", "a\na\n"), unseen("a\n", "z\n")], ["c\n", "a\n", "z\n"]);
    }
}

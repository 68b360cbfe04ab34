//! The tools that read the console, the server's log and the network log, a page at a time.

use super::Arguments;
use crate::bounded_log::{BoundedLog, Level, Line, LogPage, PageLimit};
use crate::browser::LoggedRequest;
use crate::harness::{Error, Harness, Result};
use serde_json::{Value, json};

const MAX_CHARACTERS: usize = 20_000;

/// With a cursor, the oldest entries after it, so that paging misses none. With no cursor, the newest.
fn read_page<T, U>(
    log: &BoundedLog<T>,
    cursor: Option<u64>,
    limit: &PageLimit<U>,
    pick: impl Fn(&T) -> Option<U>,
) -> LogPage<U> {
    match cursor {
        Some(cursor) => log.after(cursor, limit, pick),
        None => log.newest(0, limit, pick),
    }
}

fn counts<U>(page: &LogPage<U>, cursor_name: &str) -> Value {
    json!({
        cursor_name: page.next,
        "hasMore": page.has_more,
        "dropped": page.dropped,
        "earlier": page.earlier,
        "totalBuffered": page.buffered,
    })
}

fn levels(arguments: &Arguments) -> Result<Vec<Level>> {
    let written = [arguments.texts("levels").join(","), arguments.text("level").unwrap_or_default().into()].join(",");
    let level = |name: &str| {
        Level::named(name)
            .ok_or_else(|| Error::Script(format!("{name:?} is not one of debug, info, log, warn and error")))
    };
    written.split(',').filter(|name| !name.trim().is_empty()).map(level).collect()
}

impl Harness {
    pub fn redacted(&self, line: &Line) -> Line {
        Line { text: self.redactor.redact(&line.text), source: self.redactor.redact(&line.source), ..*line }
    }

    /// The search runs on redacted text, or it would give a secret away letter by letter.
    fn line_filter(&self, arguments: &Arguments) -> Result<impl Fn(&Line) -> Option<Line>> {
        let (levels, sought) = (levels(arguments)?, arguments.text("search").unwrap_or_default().to_lowercase());
        let holds = move |line: &Line| sought.is_empty() || line.to_string().to_lowercase().contains(&sought);
        Ok(move |line: &Line| {
            (levels.is_empty() || levels.contains(&line.level)).then(|| self.redacted(line)).filter(&holds)
        })
    }

    pub(super) fn console_logs(&self, arguments: &Arguments) -> Result<Value> {
        let limit = PageLimit {
            max: arguments.number("limit", 200, 1..=500),
            max_size: arguments.number("maxChars", MAX_CHARACTERS, 1000..=MAX_CHARACTERS),
            size: |line: &Line| line.to_string().chars().count() + 1,
        };
        let page =
            read_page(&self.activity.console, arguments.cursor("afterIndex"), &limit, self.line_filter(arguments)?);
        let lines: Vec<_> = page.entries.iter().map(|(_, line)| line.to_string()).collect();
        let mut result = counts(&page, "nextAfterIndex");
        result["truncated"] = ((page.has_more || page.earlier > 0) && lines.len() < limit.max).into();
        (result["text"], result["lines"]) = (lines.join("\n").into(), lines.into());
        Ok(result)
    }

    pub(super) async fn server_logs(&self, arguments: &Arguments) -> Result<Value> {
        self.server.pull_log().await?;
        let max = arguments.number("limit", 200, 1..=500);
        let limit = PageLimit { max, max_size: MAX_CHARACTERS, size: |line: &Line| line.text.len() + 100 };
        let page = read_page(&self.server.log, arguments.cursor("afterId"), &limit, self.line_filter(arguments)?);
        let entry = |(id, line): &(u64, Line)| {
            let timestamp = format!("{:.3}", line.at);
            json!({ "id": id, "level": line.level, "timestamp": timestamp, "message": line.text, "source": line.source })
        };
        let mut result = counts(&page, "nextAfterId");
        (result["devMode"], result["maxEntries"]) = (true.into(), self.server.log.capacity().into());
        result["entries"] = page.entries.iter().map(entry).collect();
        Ok(result)
    }

    pub(super) fn network_log(&self, arguments: &Arguments) -> Value {
        let sought = arguments.text("search").unwrap_or_default().to_lowercase();
        let pick = |exchange: &LoggedRequest| {
            let has_failed = exchange.error.is_some() || exchange.status.is_some_and(|status| status >= 400);
            let mut entry = (has_failed || arguments.flag("failedOnly") != Some(true)).then(|| json!(exchange))?;
            // A body may hold private data in any form, also data that the page has not shown and we have not learnt.
            if let Some(data) = self.redactor.withheld_data() {
                for field in ["requestBody", "responseBody"] {
                    if let Some(body) = entry.get_mut(field) {
                        *body = format!("[withheld without the grant of `{}`]", data.namespace).into();
                    }
                }
            }
            self.redactor.redact_json(&mut entry);
            Some(entry).filter(|entry| entry["url"].as_str().is_some_and(|url| url.to_lowercase().contains(&sought)))
        };
        let max = arguments.number("limit", 50, 1..=500);
        let limit = PageLimit { max, max_size: MAX_CHARACTERS, size: |entry: &Value| entry.to_string().len() };
        let page = read_page(&self.activity.network, arguments.cursor("afterId"), &limit, pick);
        let mut result = counts(&page, "nextAfterId");
        let numbered = |(id, mut entry): (u64, Value)| {
            entry["id"] = id.into();
            entry
        };
        result["entries"] = page.entries.into_iter().map(numbered).collect();
        result
    }
}

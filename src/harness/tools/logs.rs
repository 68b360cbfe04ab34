//! The three logs, in pages.

use super::Arguments;
use crate::browser::Exchange;
use crate::harness::{Error, Harness, Result};
use crate::logbook::{Level, Line, Logbook, Portion, Reading};
use serde_json::{Value, json};

const MOST_CHARACTERS: usize = 20_000;

/// With a cursor, the oldest entries after it, so that paging misses none. With no cursor, the newest.
fn page<T, U>(
    book: &Logbook<T>,
    cursor: Option<u64>,
    portion: &Portion<U>,
    pick: impl Fn(&T) -> Option<U>,
) -> Reading<U> {
    match cursor {
        Some(cursor) => book.after(cursor, portion, pick),
        None => book.newest(0, portion, pick),
    }
}

fn counts<U>(reading: &Reading<U>, cursor_name: &str) -> Value {
    json!({
        cursor_name: reading.next,
        "hasMore": reading.has_more,
        "dropped": reading.dropped,
        "earlier": reading.earlier,
        "totalBuffered": reading.buffered,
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
        let portion = Portion {
            most: arguments.number("limit", 200, 1..=500),
            most_size: arguments.number("maxChars", MOST_CHARACTERS, 1000..=MOST_CHARACTERS),
            size: |line: &Line| line.to_string().chars().count() + 1,
        };
        let reading =
            page(&self.activity.console, arguments.cursor("afterIndex"), &portion, self.line_filter(arguments)?);
        let lines: Vec<_> = reading.entries.iter().map(|(_, line)| line.to_string()).collect();
        let mut result = counts(&reading, "nextAfterIndex");
        result["truncated"] = ((reading.has_more || reading.earlier > 0) && lines.len() < portion.most).into();
        (result["text"], result["lines"]) = (lines.join("\n").into(), lines.into());
        Ok(result)
    }

    pub(super) async fn server_logs(&self, arguments: &Arguments) -> Result<Value> {
        self.server.pull_log().await?;
        let most = arguments.number("limit", 200, 1..=500);
        let portion = Portion { most, most_size: MOST_CHARACTERS, size: |line: &Line| line.text.len() + 100 };
        let reading = page(&self.server.log, arguments.cursor("afterId"), &portion, self.line_filter(arguments)?);
        let entry = |(id, line): &(u64, Line)| {
            let timestamp = format!("{:.3}", line.at);
            json!({ "id": id, "level": line.level, "timestamp": timestamp, "message": line.text, "source": line.source })
        };
        let mut result = counts(&reading, "nextAfterId");
        (result["devMode"], result["maxEntries"]) = (true.into(), self.server.log.capacity().into());
        result["entries"] = reading.entries.iter().map(entry).collect();
        Ok(result)
    }

    pub(super) fn network_log(&self, arguments: &Arguments) -> Value {
        let sought = arguments.text("search").unwrap_or_default().to_lowercase();
        let pick = |exchange: &Exchange| {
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
        let most = arguments.number("limit", 50, 1..=500);
        let portion = Portion { most, most_size: MOST_CHARACTERS, size: |entry: &Value| entry.to_string().len() };
        let reading = page(&self.activity.network, arguments.cursor("afterId"), &portion, pick);
        let mut result = counts(&reading, "nextAfterId");
        let numbered = |(id, mut entry): (u64, Value)| {
            entry["id"] = id.into();
            entry
        };
        result["entries"] = reading.entries.into_iter().map(numbered).collect();
        result
    }
}

//! `test_chatbot`: the same job as `run`, with the report as its answer.

use super::{Host, State};
use crate::checks::Progress;
use crate::harness::tools::Arguments;
use crate::job::Observer;
use crate::report::markdown;
use crate::result::RunResult;
use base64::Engine;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};
use std::cell::RefCell;
use tokio::sync::mpsc::Sender;
use tokio_util::sync::CancellationToken;

const MOST_PICTURES: usize = 3;

pub enum Subject {
    /// As on the command line.
    Target(String),
    Case(Value),
}

struct Reporter {
    progress: Sender<String>,
    notes: RefCell<Vec<String>>,
}

impl Observer for Reporter {
    fn started(&self, name: &str) {
        let _ = self.progress.try_send(format!("Testing {name}"));
    }

    /// It leaves out the messages, which have not been redacted.
    fn progress(&self, progress: Progress) {
        let text = match progress {
            Progress::Opening => "Opening the chat".into(),
            Progress::Sending { stage, .. } => format!("Sending: {stage}"),
            Progress::Replied { .. } => return,
            Progress::Waiting(pause) => format!("Waiting {} s after HTTP 429", pause.as_secs()),
            Progress::Judging => "Judging".into(),
        };
        let _ = self.progress.try_send(text);
    }

    fn finished(&self, _: &RunResult) {}

    fn delivered(&self, what: &str, place: &str) {
        self.note(&format!("{what}: {place}"));
    }

    fn note(&self, text: &str) {
        self.notes.borrow_mut().push(text.into());
    }
}

impl<H: Host> State<H> {
    pub(super) async fn test_chatbot(
        &self,
        arguments: &Arguments,
        progress: Sender<String>,
        cancel: &CancellationToken,
    ) -> Result<CallToolResult, String> {
        let subject = match (arguments.text("url"), arguments.text("file"), arguments.get("case").cloned()) {
            (Some(target), None, None) | (None, Some(target), None) => Subject::Target(target.into()),
            (url, None, Some(mut case)) => {
                url.inspect(|url| case["url"] = (*url).into());
                Subject::Case(case)
            }
            _ => return Err("Give a `url`, a `case` or both; or else a `file`.".into()),
        };
        let _turn = self.test_turn.lock().await;
        let reporter = Reporter { progress, notes: RefCell::default() };
        let finished = self.host.test(subject, arguments.flag("dryRun") == Some(true), &reporter, cancel).await?;
        let (report, notes) = (markdown::render(&finished.results), reporter.notes.take());
        let texts = [report.clone(), notes.join("\n")];
        let pictures = finished.screenshots.iter().take(MOST_PICTURES).map(|shot| {
            ContentBlock::image(base64::engine::general_purpose::STANDARD.encode(&shot.content), shot.media_type())
        });
        let content = texts.into_iter().filter(|text| !text.is_empty()).map(ContentBlock::text).chain(pictures);
        let mut result = CallToolResult::success(content.collect());
        // Some clients show their model only this part.
        result.structured_content = Some(json!({ "notes": notes, "report": report, "results": finished.results }));
        Ok(result)
    }
}

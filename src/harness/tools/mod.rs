//! Runs the tools of the table.

mod arguments;
mod browser;
mod files;
mod input;
mod logs;
pub mod parameter;
mod pictures;
mod table;
mod wait;

pub use arguments::Arguments;
pub use files::DEFAULT_TOTAL_CHARS;
pub use table::{TOOLS, Tool, ToolId, named};

use super::adapter::ADAPTERS;
use super::{Error, Harness, Result};
use crate::browser::Page;
use crate::llm::Image;
use crate::widget::AttachedChat;
use crate::widget::controls::{self, Locator, MatchBy};
use serde_json::{Value, json};
use std::time::Duration;

const MAX_SELECTORS: usize = 20;
const LONGEST_SNAPSHOT: usize = 20_000;

impl Harness {
    /// The result has every secret redacted.
    pub async fn call(&self, tool: &Tool, arguments: &Arguments) -> Result<Value> {
        let page = &if tool.works_anywhere() {
            self.server.in_development().await.map_err(Error::NotInDevelopment)?;
            self.page()
        } else {
            let page = self.checked_page().await?;
            self.update_redaction().await?;
            page
        };
        let (text, target) = (|name| arguments.text(name).unwrap_or_default(), self.locator(arguments));
        let most_nodes = arguments.number("maxNodes", 30, 1..=100);
        let as_url = |image: Image| Value::from(format!("data:{};base64,{}", image.media_type, image.base64));
        let mut result = match tool.id {
            ToolId::ServerStatus => self.server.status(arguments.flag("includeRegistry").unwrap_or(true)).await?,
            ToolId::ServerLogs => self.server_logs(arguments).await?,
            ToolId::ConsoleLogs => {
                self.map_console().await;
                self.console_logs(arguments)?
            }
            ToolId::NetworkLog => self.network_log(arguments),
            ToolId::ListFolder => self.list_folder(arguments)?,
            ToolId::ReadFiles => self.read_files(arguments)?,
            ToolId::Search => self.search(arguments)?,
            ToolId::Bootstrap => self.bootstrap(arguments)?,
            ToolId::ViewerPicture => return self.viewer_picture(page).await.map(as_url),
            ToolId::PagePicture => return self.screenshot(page, None).await.map(as_url),
            ToolId::InspectRuntime => self.inspect_runtime(page).await?,
            ToolId::InspectDom => inspect_dom(page, target, arguments, most_nodes).await?,
            ToolId::Snapshot => self.snapshot(page, arguments.number("fromLine", 0, 0..=usize::MAX)).await?.into(),
            ToolId::Find => controls::find(page, target, MatchBy::Anything, most_nodes).await?.nodes.into(),
            ToolId::ReadText => controls::read(page, Some(target).filter(|one| !one.target.is_empty())).await?.into(),
            ToolId::Click
            | ToolId::DoubleClick
            | ToolId::Hover
            | ToolId::Drag
            | ToolId::Select
            | ToolId::Upload
            | ToolId::Type
            | ToolId::Press => Box::pin(self.give_input(page, tool.id, arguments)).await?,
            ToolId::Navigate => json!({ "url": self.navigate(arguments.text("path")).await?.as_str() }),
            ToolId::WaitFor => wait::wait_for(page, target, arguments).await?,
            ToolId::SetViewport => self.set_viewport(page, arguments).await?,
            ToolId::ListTabs | ToolId::OpenTab | ToolId::SelectTab | ToolId::CloseTab => {
                self.use_tabs(page, tool.id, arguments).await?
            }
            ToolId::MockRequest => page.add_mock(browser::mock_of(arguments)?).await?.into(),
            ToolId::ClearMocks => page.clear_mocks().await?.into(),
            ToolId::Sleep => {
                tokio::time::sleep(Duration::from_millis(arguments.number("milliseconds", 0, 0..=30_000) as u64)).await;
                Value::Null
            }
            ToolId::AskChatbot => Box::pin(self.ask_chatbot(page, text("text"))).await?,
        };
        if tool.changes_the_page() || tool.id == ToolId::ReadText {
            self.update_redaction().await?;
        }
        self.redactor.redact_json(&mut result);
        Ok(result)
    }

    fn locator<'a>(&'a self, arguments: &'a Arguments) -> Locator<'a> {
        let target = arguments.text("target").unwrap_or_default();
        Locator { target, index: arguments.index("index"), references: &self.references }
    }

    async fn snapshot(&self, page: &Page, from_line: usize) -> Result<String> {
        let lines = self.references.snapshot(page, &|text| self.redactor.redact(text)).await?;
        let mut text = page.url()?;
        for (number, line) in lines.iter().enumerate().skip(from_line) {
            if text.len() > LONGEST_SNAPSHOT {
                return Ok(format!("{text}\n[{} more lines; give fromLine {number}]", lines.len() - number));
            }
            text.extend(["\n", line]);
        }
        Ok(text)
    }

    async fn inspect_runtime(&self, page: &Page) -> Result<Value> {
        let mut runtime = self.evaluate(page, include_str!("runtime.js"), Value::Null).await?;
        if let Some(fields) = runtime.as_object_mut() {
            for adapter in ADAPTERS {
                fields.extend(adapter.runtime_fields(self, page).await?);
            }
        }
        Ok(runtime)
    }

    async fn ask_chatbot(&self, page: &Page, message: &str) -> Result<Value> {
        let to_error = |stop: crate::result::Stop| Error::App([vec![stop.detail], stop.evidence].concat().join(" "));
        let mut kept = self.chat.lock().await;
        // It is put back only after a whole turn, so a late reply is never taken for the next one's.
        let mut visit = match kept.take() {
            Some(visit) if visit.is_open().await => visit,
            _ => AttachedChat::begin(page.clone()).await.map_err(to_error)?,
        };
        let turn = visit.ask(message).await.map_err(to_error)?;
        if let Some(blocker) = turn.blocker() {
            return Err(Error::App(format!("{} {}", blocker.reason, turn.reply.text).trim().into()));
        }
        *kept = Some(visit);
        let reply = turn.reply;
        Ok(
            json!({ "text": reply.text, "durationMs": reply.duration_ms, "quickReplies": reply.buttons().collect::<Vec<_>>(), "links": reply.links().collect::<Vec<_>>() }),
        )
    }
}

async fn inspect_dom(page: &Page, locator: Locator<'_>, arguments: &Arguments, most: usize) -> Result<Value> {
    let selectors: Vec<_> =
        arguments.text("selector").map(str::to_owned).into_iter().chain(arguments.texts("selectors")).collect();
    if selectors.is_empty() {
        return Ok(controls::overview(page, most).await?);
    }
    if selectors.len() > MAX_SELECTORS {
        return Err(Error::Script(format!("give at most {MAX_SELECTORS} selectors")));
    }
    let mut found = Vec::new();
    for selector in selectors {
        let matches = controls::find(page, Locator { target: &selector, ..locator }, MatchBy::Selector, most).await?;
        found.push(json!({ "selector": selector, "count": matches.count, "nodes": matches.nodes }));
    }
    Ok(json!({ "mode": "selectors", "selectors": found }))
}

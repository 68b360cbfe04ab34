//! Runs the tools of the table.

mod arguments;
mod files;
mod logs;
mod pictures;
mod table;

pub use arguments::Arguments;
pub use files::DEFAULT_TOTAL_CHARS;
pub use table::{TOOLS, Tool, ToolId, named, schema};

use super::adapter::ADAPTERS;
use super::{Error, Harness, Result};
use crate::browser::{Key, Page};
use crate::llm::Image;
use crate::widget::AttachedChat;
use crate::widget::controls::{self, MatchBy};
use serde_json::{Value, json};
use std::time::Duration;

const MAX_SELECTORS: usize = 20;

/// Makes the page dismiss dialogs again when a call ends, however it ends.
struct AcceptDialogsGuard<'a>(&'a Page);

impl Drop for AcceptDialogsGuard<'_> {
    fn drop(&mut self) {
        self.0.accept_dialogs(false);
    }
}

impl Harness {
    /// The result has every secret redacted.
    pub async fn call(&self, tool: &Tool, arguments: &Arguments) -> Result<Value> {
        // `navigate` is the way back to the app, so it must work on any page. It checks development mode itself.
        let page = &if tool.id == ToolId::Navigate { self.page() } else { self.checked_page().await? };
        if tool.id != ToolId::Navigate {
            self.update_redaction().await?;
        }
        let text = |name| arguments.text(name).unwrap_or_default();
        let target = (text("target"), arguments.number("index", 0, 0..=999));
        let most_nodes = arguments.number("maxNodes", 30, 1..=100);
        let as_url = |image: Image| Value::from(format!("data:{};base64,{}", image.media_type, image.base64));
        let (windows, accepts) = (page.window_count(), arguments.flag("acceptDialog") == Some(true));
        page.take_dialogs();
        page.accept_dialogs(accepts);
        let _guard = AcceptDialogsGuard(page);
        let mut result = match tool.id {
            ToolId::ServerStatus => self.server.status(arguments.flag("includeRegistry").unwrap_or(true)).await?,
            ToolId::ServerLogs => self.server_logs(arguments).await?,
            ToolId::ConsoleLogs => self.console_logs(arguments)?,
            ToolId::NetworkLog => self.network_log(arguments),
            ToolId::ListFolder => self.list_folder(arguments)?,
            ToolId::ReadFiles => self.read_files(arguments)?,
            ToolId::Search => self.search(arguments)?,
            ToolId::Bootstrap => self.bootstrap(arguments)?,
            ToolId::ViewerPicture => return self.viewer_picture(page).await.map(as_url),
            ToolId::PagePicture => return self.screenshot(page, None).await.map(as_url),
            ToolId::InspectRuntime => self.inspect_runtime(page).await?,
            ToolId::InspectDom => inspect_dom(page, arguments, most_nodes).await?,
            ToolId::Find => controls::find(page, target.0, MatchBy::Anything, most_nodes).await?.nodes.into(),
            ToolId::ReadText => controls::read(page, Some(target).filter(|(words, _)| !words.is_empty())).await?.into(),
            ToolId::Click => controls::click(page, target).await?,
            ToolId::Type => controls::fill(page, target, text("text")).await?,
            ToolId::Press => page.press(text("key").parse::<Key>().map_err(Error::Script)?).await?.into(),
            ToolId::Navigate => json!({ "url": self.navigate(arguments.text("path")).await?.as_str() }),
            ToolId::Sleep => {
                tokio::time::sleep(Duration::from_millis(arguments.number("milliseconds", 0, 0..=30_000) as u64)).await;
                Value::Null
            }
            ToolId::AskChatbot => self.ask_chatbot(page, text("text")).await?,
        };
        if matches!(tool.id, ToolId::Click | ToolId::Type | ToolId::Press) {
            self.settle(page).await?;
            if let dialogs @ [_, ..] = &page.take_dialogs()[..] {
                result[if accepts { "acceptedDialogs" } else { "dismissedDialogs" }] = json!(dialogs);
            }
            if page.window_count() > windows {
                result["openedWindow"] =
                    format!("{}; helpers and later scripts work there until navigate() closes it", page.url()?).into();
            }
        }
        if tool.changes_the_page() || tool.id == ToolId::ReadText {
            self.update_redaction().await?;
        }
        self.redactor.redact_json(&mut result);
        Ok(result)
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

async fn inspect_dom(page: &Page, arguments: &Arguments, most: usize) -> Result<Value> {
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
        let matches = controls::find(page, &selector, MatchBy::Selector, most).await?;
        found.push(json!({ "selector": selector, "count": matches.count, "nodes": matches.nodes }));
    }
    Ok(json!({ "mode": "selectors", "selectors": found }))
}

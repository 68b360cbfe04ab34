//! Carries out the tools of the table.

mod arguments;
mod files;
mod logs;
mod table;

pub use arguments::Arguments;
pub use files::USUAL_TOTAL;
pub use table::{Id, TOOLS, Tool, named, schema};

use super::adapter::ADAPTERS;
use super::{Error, Harness, Result};
use crate::browser::{Key, Page};
use crate::llm::Image;
use crate::widget::controls::{self, Sought};
use crate::widget::{self, Visit};
use base64::Engine;
use serde_json::{Value, json};
use std::time::Duration;

const MOST_SELECTORS: usize = 20;

/// However a call ends, its leave to accept dialogs ends with it.
struct DismissesAgain<'a>(&'a Page);

impl Drop for DismissesAgain<'_> {
    fn drop(&mut self) {
        self.0.accept_dialogs(false);
    }
}

impl Harness {
    /// The result has every secret redacted.
    pub async fn call(&self, tool: &Tool, arguments: &Arguments) -> Result<Value> {
        // It is the way back to the app, so it asks only for the server's word.
        let page = &if tool.id == Id::Navigate { self.page() } else { self.guard().await? };
        if tool.id != Id::Navigate {
            self.update_redaction().await?;
        }
        let text = |name| arguments.text(name).unwrap_or_default();
        let target = (text("target"), arguments.number("index", 0, 0..=999));
        let most_nodes = arguments.number("maxNodes", 30, 1..=100);
        let as_url = |image: Image| Value::from(format!("data:{};base64,{}", image.media_type, image.base64));
        let (windows, accepts) = (page.window_count(), arguments.flag("acceptDialog") == Some(true));
        page.take_dialogs();
        page.accept_dialogs(accepts);
        let _until_done = DismissesAgain(page);
        let mut result = match tool.id {
            Id::ServerStatus => self.server.status(arguments.flag("includeRegistry").unwrap_or(true)).await?,
            Id::ServerLogs => self.server_logs(arguments).await?,
            Id::ConsoleLogs => self.console_logs(arguments)?,
            Id::NetworkLog => self.network_log(arguments),
            Id::ListFolder => self.list_folder(arguments)?,
            Id::ReadFiles => self.read_files(arguments)?,
            Id::Search => self.search(arguments)?,
            Id::Bootstrap => self.bootstrap(arguments)?,
            Id::ViewerPicture => {
                let missing =
                    Error::Target("the page shows no canvas, and nothing that `viewerSelector` matches".into());
                return self.picture(page, Some(self.viewer(page).await?.ok_or(missing)?)).await.map(as_url);
            }
            Id::PagePicture => return self.picture(page, None).await.map(as_url),
            Id::InspectRuntime => self.inspect_runtime(page).await?,
            Id::InspectDom => inspect_dom(page, arguments, most_nodes).await?,
            Id::Find => controls::find(page, target.0, Sought::Anything, most_nodes).await?.nodes.into(),
            Id::ReadText => controls::read(page, Some(target).filter(|(words, _)| !words.is_empty())).await?.into(),
            Id::Click => controls::click(page, target).await?,
            Id::Type => controls::fill(page, target, text("text")).await?,
            Id::Press => page.press(text("key").parse::<Key>().map_err(Error::Script)?).await?.into(),
            Id::Navigate => json!({ "url": self.navigate(arguments.text("path")).await?.as_str() }),
            Id::Sleep => {
                tokio::time::sleep(Duration::from_millis(arguments.number("milliseconds", 0, 0..=30_000) as u64)).await;
                Value::Null
            }
            Id::AskChatbot => self.ask_chatbot(page, text("text")).await?,
        };
        if matches!(tool.id, Id::Click | Id::Type | Id::Press) {
            self.settle(page).await?;
            if let dialogs @ [_, ..] = &page.take_dialogs()[..] {
                result[if accepts { "acceptedDialogs" } else { "dismissedDialogs" }] = json!(dialogs);
            }
            if page.window_count() > windows {
                result["openedWindow"] =
                    format!("{}; helpers and later scripts work there until navigate() closes it", page.url()?).into();
            }
        }
        if tool.changes_the_page() || tool.id == Id::ReadText {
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

    pub(super) async fn viewer(&self, page: &Page) -> Result<Option<[f64; 4]>> {
        Ok(controls::picture_of(page, self.settings.viewer_selector.as_deref()).await?)
    }

    pub(super) async fn picture(&self, page: &Page, part: Option<[f64; 4]>) -> Result<Image> {
        let _camera = self.camera.lock().await;
        let redactor = self.redactor.for_pictures();
        let png =
            self.without_private_images(page, widget::capture(page, &redactor, widget::Picture::Exact(part))).await??;
        Ok(Image { media_type: "image/png".into(), base64: base64::engine::general_purpose::STANDARD.encode(png) })
    }

    async fn ask_chatbot(&self, page: &Page, message: &str) -> Result<Value> {
        let worded = |stop: crate::result::Stop| Error::App([vec![stop.detail], stop.evidence].concat().join(" "));
        let mut kept = self.chat.lock().await;
        // It is put back only after a whole turn, so a late reply is never taken for the next one's.
        let mut visit = match kept.take() {
            Some(visit) if visit.is_open().await => visit,
            _ => Visit::begin(page.clone()).await.map_err(worded)?,
        };
        let turn = visit.ask(message).await.map_err(worded)?;
        if let Some(blocker) = turn.blocker() {
            return Err(Error::App(format!("{} {}", blocker.reason, turn.reply.text).trim().into()));
        }
        *kept = Some(visit);
        let reply = turn.reply;
        Ok(
            json!({ "text": reply.text, "durationMs": reply.duration_ms, "quickReplies": reply.quick_replies, "links": reply.links }),
        )
    }
}

async fn inspect_dom(page: &Page, arguments: &Arguments, most: usize) -> Result<Value> {
    let selectors: Vec<_> =
        arguments.text("selector").map(str::to_owned).into_iter().chain(arguments.texts("selectors")).collect();
    if selectors.is_empty() {
        return Ok(controls::overview(page, most).await?);
    }
    if selectors.len() > MOST_SELECTORS {
        return Err(Error::Script(format!("give at most {MOST_SELECTORS} selectors")));
    }
    let mut found = Vec::new();
    for selector in selectors {
        let matches = controls::find(page, &selector, Sought::Selector, most).await?;
        found.push(json!({ "selector": selector, "count": matches.count, "nodes": matches.nodes }));
    }
    Ok(json!({ "mode": "selectors", "selectors": found }))
}

//! The tools that use the mouse and the keyboard.

use super::{Arguments, ToolId};
use crate::browser::{Button, DialogAnswer, Key, Page};
use crate::harness::{Error, Harness, Result};
use crate::widget::controls::{self, File, Locator};
use base64::Engine;
use serde_json::{Value, json};

const MAX_FILES: usize = 10;

/// Makes the page dismiss dialogs again when a call ends, however it ends.
struct AcceptDialogsGuard<'a>(&'a Page);

impl Drop for AcceptDialogsGuard<'_> {
    fn drop(&mut self) {
        self.0.accept_dialogs(None);
    }
}

impl Harness {
    /// Waits for the page to settle, and tells which dialogs and windows it has opened.
    pub(super) async fn give_input(&self, page: &Page, tool: ToolId, arguments: &Arguments) -> Result<Value> {
        let prompt_text = arguments.text("promptText").map(str::to_owned);
        let (windows, accepts) = (page.window_count(), arguments.flag("acceptDialog").unwrap_or(prompt_text.is_some()));
        page.take_dialogs();
        page.accept_dialogs(accepts.then_some(DialogAnswer { prompt_text }));
        let _guard = AcceptDialogsGuard(page);
        let mut result = self.act(page, tool, arguments).await?;
        self.settle(page).await?;
        if let dialogs @ [_, ..] = &page.take_dialogs()[..] {
            result[if accepts { "acceptedDialogs" } else { "dismissedDialogs" }] = json!(dialogs);
        }
        if page.window_count() > windows {
            let note = "helpers and later scripts work there until navigate() closes it or selectTab() picks another";
            result["openedWindow"] = format!("{}; {note}", page.url()?).into();
        }
        Ok(result)
    }

    async fn act(&self, page: &Page, tool: ToolId, arguments: &Arguments) -> Result<Value> {
        let (target, text) = (self.locator(arguments), |name| arguments.text(name).unwrap_or_default());
        let button = if arguments.flag("rightButton") == Some(true) { Button::Right } else { Button::Left };
        Ok(match tool {
            ToolId::Hover => controls::hover(page, target).await?,
            ToolId::Drag => {
                let goal =
                    arguments.text("to").map(|to| Locator { target: to, index: arguments.index("toIndex"), ..target });
                let [dx, dy] = ["dx", "dy"].map(|name| arguments.get(name).and_then(Value::as_f64));
                if goal.is_none() && dx.or(dy).is_none() {
                    return Err(Error::Script("give `to`, or else `dx` or `dy`".into()));
                }
                controls::drag(page, target, goal, (dx.unwrap_or_default(), dy.unwrap_or_default())).await?
            }
            ToolId::Select => controls::select(page, target, &arguments.texts("labels")).await?,
            ToolId::Upload => controls::upload(page, target, &self.files_to_upload(arguments)?).await?,
            ToolId::Type => controls::fill(page, target, text("text")).await?,
            ToolId::Press => page.press(text("key").parse::<Key>().map_err(Error::Script)?).await?.into(),
            _ => controls::click(page, target, button, if tool == ToolId::DoubleClick { 2 } else { 1 }).await?,
        })
    }

    fn files_to_upload(&self, arguments: &Arguments) -> Result<Vec<File>> {
        let (paths, made_up) = (arguments.texts("paths"), arguments.text("fileName"));
        if !(1..=MAX_FILES).contains(&(paths.len() + usize::from(made_up.is_some()))) {
            return Err(Error::Script(format!("give 1 to {MAX_FILES} `paths`, or a `fileName` with its `content`")));
        }
        let file = |path: &str, bytes: &[u8]| File {
            name: crate::case::file_name(path).into(),
            media_type: mime_guess::from_path(path).first_or_octet_stream().to_string(),
            content: base64::engine::general_purpose::STANDARD.encode(bytes),
        };
        let read = |path: &String| match self.workspace.bytes_to_upload(path, &self.redactor.for_secrets()) {
            Ok(bytes) => Ok(file(path, &bytes)),
            Err(error) => Err(Error::Script(format!("{path} is {error}"))),
        };
        let made_up = made_up.map(|name| Ok(file(name, arguments.text("content").unwrap_or_default().as_bytes())));
        paths.iter().map(read).chain(made_up).collect()
    }
}

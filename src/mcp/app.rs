//! The tools that work on an app in development mode.

use super::catalogue::AppAction;
use super::{AppError, CANCELLED, Project, ServerState};
use crate::harness::script::{Block, ScriptOutcome, allowance};
use crate::harness::tools::Arguments;
use crate::harness::{self, Harness};
use rmcp::model::{CallToolResult, ContentBlock};
use std::rc::Rc;
use tokio_util::sync::CancellationToken;

impl ServerState {
    /// The settings file is read anew, since the agent may just have written it.
    async fn open(&self, url: url::Url) -> Result<Harness, AppError> {
        let project = Project::read(&self.settings.app, &url)?;
        let server = match self.own_server.clone().filter(|server| server.url.origin() == url.origin()) {
            Some(server) => server,
            None => project.start_server(url.clone(), &[]).await?,
        };
        let app = project.open(server).await?;
        if app.server.url != url {
            let navigated = app.navigate(Some(url.as_str())).await;
            navigated.map_err(|error| AppError::App(app.redactor.redact(&error.to_string())))?;
        }
        Ok(app)
    }

    /// The app that is open stays so when the new one is refused.
    pub(super) async fn open_app(
        &self,
        arguments: &Arguments,
        cancel: &CancellationToken,
    ) -> Result<CallToolResult, String> {
        let url = crate::case::read_url(arguments.text("url").unwrap_or_default())?;
        let _guard = self.app_lock.lock().await;
        let app =
            cancel.run_until_cancelled(self.open(url)).await.ok_or(CANCELLED)?.map_err(|error| error.to_string())?;
        let text =
            app.redactor.redact(&format!("{} is open. List the tools again to see those for it.", app.server.url));
        if let Some(earlier) = self.app.replace(Some(Rc::new(app))) {
            earlier.close().await;
        }
        Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
    }

    pub(super) async fn use_app(
        &self,
        task: AppAction,
        arguments: &Arguments,
        cancel: &CancellationToken,
    ) -> Result<CallToolResult, String> {
        let _guard = cancel.run_until_cancelled(self.app_lock.lock()).await.ok_or(CANCELLED)?;
        let app = self
            .app
            .borrow()
            .clone()
            .ok_or("No app is open. Call open_app with the address of a development server.")?;
        let outcome = perform(&app, task, arguments, cancel).await.map_err(|error| {
            let way_back = if matches!(error, harness::Error::LeftTheApp(_) | harness::Error::Browser(_)) {
                " `navigate` opens the app again."
            } else {
                ""
            };
            app.redactor.redact(&format!("{}.{way_back}", error.to_string().trim_end_matches('.')))
        })?;
        let pictures = outcome.images.iter().map(|image| ContentBlock::image(&image.base64, &image.media_type));
        let content = [ContentBlock::text(outcome.to_text())].into_iter().chain(pictures).collect();
        Ok(if outcome.has_worked() { CallToolResult::success(content) } else { CallToolResult::error(content) })
    }
}

async fn perform(
    app: &Harness,
    task: AppAction,
    arguments: &Arguments,
    cancel: &CancellationToken,
) -> harness::Result<ScriptOutcome> {
    match task {
        AppAction::Script(mode) => {
            app.run_script(mode, &Block::new("js", arguments.text("script").unwrap_or_default()), cancel).await
        }
        AppAction::Manifest => {
            let text = harness::describe(&app.manifest().await?);
            let size = text.len();
            Ok(ScriptOutcome::returned(text.into(), size, &app.redactor))
        }
        AppAction::Helper(tool) => {
            let mut value =
                cancel.run_until_cancelled(app.call(tool, arguments)).await.ok_or(harness::Error::Cancelled)??;
            // The console's lines would otherwise be there twice.
            if let Some(fields) = value.as_object_mut().filter(|fields| fields.contains_key("lines")) {
                fields.remove("text");
            }
            let size = allowance(tool, &value);
            Ok(ScriptOutcome::returned(value, size, &app.redactor))
        }
    }
}

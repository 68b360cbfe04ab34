//! The tools that work on an app in development mode.

use super::catalogue::AppAction;
use super::{AppError, CANCELLED, Project, ServerState};
use crate::harness::script::{Block, ScriptOutcome, Status};
use crate::harness::tools::Arguments;
use crate::harness::{self, Harness, Mode};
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
        let app = cancel
            .run_until_cancelled(self.open(url.clone()))
            .await
            .ok_or(CANCELLED)?
            .map_err(|error| error.to_string())?;
        let text =
            app.redactor.redact(&format!("{} is open. List the tools again to see those for it.", app.server.url));
        self.session.take();
        // A replay starts at the address that the server was started with.
        if app.server.url != url {
            let path = serde_json::json!(&url[url::Position::BeforePath..]);
            let opened = ScriptOutcome::with_text(Status::Navigated, "", &app.redactor);
            self.session.borrow_mut().add(
                &app,
                &Block::new("js", &format!("await navigate({path});")),
                Mode::Host,
                &opened,
            );
        }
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
        let outcome = Box::pin(self.perform(&app, task, arguments, cancel)).await.map_err(|error| {
            let way_back = if matches!(error, harness::Error::LeftTheApp(_) | harness::Error::Browser(_)) {
                " `navigate` opens the app again."
            } else {
                ""
            };
            app.redactor.redact(&format!("{}.{way_back}", error.to_string().trim_end_matches('.')))
        })?;
        let pictures = outcome.images.iter().map(|image| ContentBlock::image(&image.base64, &image.media_type));
        let content = [ContentBlock::text(outcome.to_text())].into_iter().chain(pictures).collect();
        let is_error = !outcome.has_worked() || outcome.broken().next().is_some();
        Ok(if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) })
    }

    async fn perform(
        &self,
        app: &Harness,
        task: AppAction,
        arguments: &Arguments,
        cancel: &CancellationToken,
    ) -> harness::Result<ScriptOutcome> {
        let (block, mode, outcome) = match task {
            AppAction::Script(mode) => {
                let block = Block::new("js", arguments.text("script").unwrap_or_default());
                let outcome = app.run_script(mode, &block, cancel).await?;
                (block, mode, outcome)
            }
            // A helper that failed has done nothing that a replay should repeat.
            AppAction::Helper(tool) => {
                let outcome = cancel.run_until_cancelled(app.run_helper(tool, arguments)).await;
                let call = format!("return await {}({});", tool.name, arguments.to_source());
                (Block::new("js", &call), Mode::Host, outcome.ok_or(harness::Error::Cancelled)??)
            }
            AppAction::Manifest => {
                let text = harness::describe(&app.manifest().await?);
                let size = text.len();
                return Ok(ScriptOutcome::returned(text.into(), size, &app.redactor));
            }
            AppAction::SaveSession => {
                let (file, record) =
                    (arguments.text("file").unwrap_or_default(), self.session.borrow().transcript(app)?);
                let note = super::session::save(app, &record, &self.settings.app.workspace, file, cancel).await?;
                return Ok(ScriptOutcome::with_text(Status::Returned, &note, &app.redactor));
            }
        };
        self.session.borrow_mut().add(app, &block, mode, &outcome);
        Ok(outcome)
    }
}

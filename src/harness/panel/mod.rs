//! The web panel: a server on loopback that takes a user's commands, and the loop that runs them one at a time.

mod auth;
mod routes;

use super::conversation::{Conversation, PromptOptions, SharedConversation, Transcript};
use super::{Harness, Mode};
use crate::llm::Model;
use auth::PanelAuth;
use serde::{Deserialize, Serialize};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tokio::net::TcpListener;
use tokio::sync::{Notify, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

/// Gives the model of a `vendor/model`, or says what it lacks.
pub type OpenModel = Box<dyn Fn(&str) -> Result<Model, String> + Send + Sync>;

pub struct Models {
    /// Each as `vendor/model`. The first is chosen at the start.
    pub offered: Vec<String>,
    pub open: OpenModel,
}

enum Command {
    Run { model: Box<Model>, prompt: String, choices: PromptOptions },
    New(Mode),
    Reload,
    Save(oneshot::Sender<Transcript>),
}

#[derive(Clone, Serialize, Deserialize)]
struct FormValues {
    /// As `vendor/model`.
    model: String,
    #[serde(flatten)]
    choices: PromptOptions,
}

struct PanelState {
    harness: Arc<Harness>,
    shared: SharedConversation,
    models: Models,
    /// The page's controls as the user left them, so that a reload or a second browser does not reset them.
    controls: Mutex<FormValues>,
    auth: PanelAuth,
    link_was_used: Notify,
    commands: mpsc::Sender<(Command, CancellationToken)>,
    /// Stops the command that is running. It is set when the command is accepted, so no second one can be accepted.
    running: Mutex<Option<CancellationToken>>,
    quit: CancellationToken,
}

impl PanelState {
    fn running(&self) -> MutexGuard<'_, Option<CancellationToken>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn controls(&self) -> MutexGuard<'_, FormValues> {
        self.controls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn try_submit(&self, command: Command) -> bool {
        let stop = self.quit.child_token();
        let mut running = self.running();
        let is_accepted = running.is_none() && self.commands.try_send((command, stop.clone())).is_ok();
        if is_accepted {
            *running = Some(stop);
        }
        drop(running);
        self.shared.change(|_| {});
        is_accepted
    }
}

pub struct Panel {
    listener: TcpListener,
    address: SocketAddr,
    auth: PanelAuth,
}

impl Panel {
    /// Port 0 takes any free one.
    pub async fn bind(port: u16) -> Result<Self, String> {
        let failure = |error| format!("cannot serve the panel on 127.0.0.1:{port}: {error}; choose another --port");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failure)?;
        let auth = PanelAuth::new().map_err(|error| {
            format!("cannot make the panel's link, because the system gives no random numbers: {error}")
        })?;
        Ok(Self { address: listener.local_addr().map_err(failure)?, listener, auth })
    }

    /// Serves until `quit`. `offer` is given the one-time link, and a new one whenever it has been used.
    pub async fn serve(
        self,
        harness: Arc<Harness>,
        mode: Mode,
        models: Models,
        offer: impl Fn(&str),
        quit: &CancellationToken,
    ) {
        let (Self { listener, address, auth }, (commands, receiver)) = (self, mpsc::channel(1));
        let (shared, link_was_used, running) = Default::default();
        let model = models.offered.first().cloned().unwrap_or_default();
        let controls = FormValues { model, choices: PromptOptions::from(&harness.settings) }.into();
        let panel = Arc::new(PanelState {
            harness,
            shared,
            models,
            controls,
            auth,
            link_was_used,
            commands,
            running,
            quit: quit.clone(),
        });
        let links = async {
            loop {
                offer(&format!("http://{address}{}", panel.auth.link()));
                panel.link_was_used.notified().await;
            }
        };
        tokio::select! {
            biased;
            () = run_commands(&panel, mode, receiver) => {}
            _ = axum::serve(listener, routes::all(panel.clone())).into_future() => {}
            () = links => {}
        }
    }
}

async fn run_commands(panel: &PanelState, mode: Mode, mut commands: mpsc::Receiver<(Command, CancellationToken)>) {
    let PanelState { harness, shared, quit, .. } = panel;
    let new_conversation = async |mode| {
        if shared.state().record.step_count() > 0 {
            let _ = quit.run_until_cancelled(harness.start_over()).await;
        }
        Conversation::new(harness, shared, mode)
    };
    let mut conversation = new_conversation(mode).await;
    while let Some((command, stop)) = quit.run_until_cancelled(commands.recv()).await.flatten() {
        match command {
            Command::New(mode) => conversation = new_conversation(mode).await,
            Command::Reload => drop(stop.run_until_cancelled(conversation.reload()).await),
            Command::Save(answer) => drop(answer.send(conversation.make_test(&stop).await)),
            Command::Run { model, prompt, choices } => drop(conversation.run(&model, &prompt, choices, &stop).await),
        }
        panel.running().take();
        shared.change(|_| {});
    }
}

//! The web panel: a server on loopback that takes a user's orders, and the loop that carries them out one at a time.

mod door;
mod routes;

use super::conversation::{Choices, Conversation, Screen};
use super::{Harness, Mode};
use crate::llm::Model;
use door::Door;
use serde::{Deserialize, Serialize};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tokio::net::TcpListener;
use tokio::sync::{Notify, mpsc};
use tokio_util::sync::CancellationToken;

/// Gives the model of a `vendor/model`, or says what it lacks.
pub type OpenModel = Box<dyn Fn(&str) -> Result<Model, String> + Send + Sync>;

pub struct Models {
    /// Each as `vendor/model`. The first is chosen at the start.
    pub offered: Vec<String>,
    pub open: OpenModel,
}

enum Order {
    Run { model: Box<Model>, prompt: String, choices: Choices },
    New(Mode),
    Reload,
}

#[derive(Clone, Serialize, Deserialize)]
struct Controls {
    /// As `vendor/model`.
    model: String,
    #[serde(flatten)]
    choices: Choices,
}

struct Shared {
    harness: Arc<Harness>,
    screen: Screen,
    models: Models,
    /// The page's controls as the user left them, so that a reload or a second browser ticks nothing again.
    controls: Mutex<Controls>,
    door: Door,
    link_was_used: Notify,
    orders: mpsc::Sender<(Order, CancellationToken)>,
    /// What stops the order in hand. It is set as the order is taken, so a second one can never slip in.
    in_hand: Mutex<Option<CancellationToken>>,
    quit: CancellationToken,
}

impl Shared {
    fn in_hand(&self) -> MutexGuard<'_, Option<CancellationToken>> {
        self.in_hand.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn controls(&self) -> MutexGuard<'_, Controls> {
        self.controls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, order: Order) -> bool {
        let stop = self.quit.child_token();
        let mut in_hand = self.in_hand();
        let is_taken = in_hand.is_none() && self.orders.try_send((order, stop.clone())).is_ok();
        if is_taken {
            *in_hand = Some(stop);
        }
        drop(in_hand);
        self.screen.change(|_| {});
        is_taken
    }
}

pub struct Panel {
    listener: TcpListener,
    address: SocketAddr,
    door: Door,
}

impl Panel {
    /// Port 0 takes any free one.
    pub async fn bind(port: u16) -> Result<Self, String> {
        let failure = |error| format!("cannot serve the panel on 127.0.0.1:{port}: {error}; choose another --port");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failure)?;
        let door = Door::new().map_err(|error| {
            format!("cannot make the panel's link, because the system gives no random numbers: {error}")
        })?;
        Ok(Self { address: listener.local_addr().map_err(failure)?, listener, door })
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
        let (Self { listener, address, door }, (orders, taken)) = (self, mpsc::channel(1));
        let (screen, link_was_used, in_hand) = Default::default();
        let model = models.offered.first().cloned().unwrap_or_default();
        let controls = Controls { model, choices: Choices::from(&harness.settings) }.into();
        let shared = Arc::new(Shared {
            harness,
            screen,
            models,
            controls,
            door,
            link_was_used,
            orders,
            in_hand,
            quit: quit.clone(),
        });
        let links = async {
            loop {
                offer(&format!("http://{address}{}", shared.door.link()));
                shared.link_was_used.notified().await;
            }
        };
        tokio::select! {
            biased;
            () = carry_out(&shared, mode, taken) => {}
            _ = axum::serve(listener, routes::all(shared.clone())).into_future() => {}
            () = links => {}
        }
    }
}

async fn carry_out(shared: &Shared, mode: Mode, mut orders: mpsc::Receiver<(Order, CancellationToken)>) {
    let Shared { harness, screen, quit, .. } = shared;
    let start_anew = async |mode| {
        // A replay starts at the app's own address, so a conversation must too.
        if screen.board().record.step_count() > 0 {
            let _ = quit.run_until_cancelled(harness.navigate(Some(harness.server.url.as_str()))).await;
        }
        Conversation::new(harness, screen, mode)
    };
    let mut conversation = start_anew(mode).await;
    while let Some((order, stop)) = quit.run_until_cancelled(orders.recv()).await.flatten() {
        match order {
            Order::New(mode) => conversation = start_anew(mode).await,
            Order::Reload => drop(stop.run_until_cancelled(conversation.reload()).await),
            Order::Run { model, prompt, choices } => drop(conversation.run(&model, &prompt, choices, &stop).await),
        }
        shared.in_hand().take();
        screen.change(|_| {});
    }
}

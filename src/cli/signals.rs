//! Turns Ctrl-C and its kin into a request to stop.

use tokio_util::sync::CancellationToken;

/// The handlers are in place when this returns, so no signal can end us before the browser is cleared away.
#[cfg(unix)]
pub fn cancel_on_signal() -> CancellationToken {
    use tokio::signal::unix::{SignalKind, signal};

    let cancel = CancellationToken::new();
    for mut stream in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()]
        .into_iter()
        .filter_map(|kind| signal(kind).ok())
    {
        let cancel = cancel.clone();
        tokio::spawn(async move { stream.recv().await.map(|()| cancel.cancel()) });
    }
    cancel
}

#[cfg(not(unix))]
pub fn cancel_on_signal() -> CancellationToken {
    let cancel = CancellationToken::new();
    let trigger = cancel.clone();
    tokio::spawn(async move { tokio::signal::ctrl_c().await.map(|()| trigger.cancel()) });
    cancel
}

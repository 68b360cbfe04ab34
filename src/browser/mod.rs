//! Drives Chromium over the DevTools protocol. Knows nothing of chats.

mod access;
mod access_failure;
mod activity;
mod connection;
mod connections;
mod console;
mod device;
mod error;
mod events;
mod flags;
mod frame;
mod input;
mod intercept;
mod launch;
mod locate;
mod mocks;
mod object;
mod page;
mod process;
mod read_only;
mod remote;
mod source_maps;
mod state;
mod tabs;
mod traffic;
mod transport;
mod user_agent;
mod webdriver;

pub use access::{NetworkAccess, Proxy, RefusedSignIns};
pub use access_failure::AccessFailure;
pub use activity::{Activity, LoggedRequest, UncaughtError};
pub use device::Device;
pub use error::{Error, Result};
pub use frame::Frame;
pub use input::{Button, Key};
pub use launch::{Browser, LaunchOptions, Source};
pub use locate::locate;
pub use mocks::{Mock, MockResponse};
pub use object::{Object, RESPONSIVE};
pub use page::{BasicAuth, DialogAnswer, Page, PageOptions};
pub use read_only::Response;
pub use state::SavedState;
pub use traffic::{Channel, Traffic};
pub use webdriver::delete_sessions;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Our critical sections leave their data whole at every step, so a poisoned lock is still usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A string field of a protocol message; absent fields read as empty, which survives protocol drift.
fn text<'a>(value: &'a serde_json::Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(serde_json::Value::as_str).unwrap_or_default()
}

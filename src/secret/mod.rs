//! Keeps secrets out of everything we write, and the browser on the hosts that it may visit.

mod address;
mod env_vars;
mod hosts;
mod redact;

pub use address::{tokens_in, without_tokens};
pub use env_vars::{EnvVars, spellings};
pub use hosts::HostPolicy;
pub use redact::{Redactor, is_distinctive};

pub const MASK: &str = "[redacted]";

//! Keeps secrets out of everything we write, and the browser on the hosts that it may visit.

mod address;
mod hosts;
mod redact;
mod vault;

pub use address::{tokens_in, without_tokens};
pub use hosts::HostPolicy;
pub use redact::{Redactor, is_telling};
pub use vault::{Vault, spellings};

pub const MASK: &str = "[redacted]";

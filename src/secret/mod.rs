//! Keeps secrets out of everything we write, and the browser on the hosts that it may visit.

mod hosts;
mod redact;
mod vault;

pub use hosts::HostPolicy;
pub use redact::{Redactor, is_telling};
pub use vault::{Vault, spellings};

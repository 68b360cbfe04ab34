//! A picture that a result refers to by its file's name.

use regex::Regex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::sync::LazyLock;

#[derive(Clone)]
pub struct Screenshot {
    pub file: String,
    pub content: Vec<u8>,
}

/// One picture of a run's filmstrip.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Still {
    /// Counted from 1, in the order in which they were opened.
    pub conversation: usize,
    /// Since the start of the run.
    pub at_ms: u64,
    pub caption: String,
    pub screenshot: String,
}

impl Screenshot {
    /// Its name ends in a hash of the picture, so it never takes the place of another.
    pub fn new(stem: &str, extension: &str, content: Vec<u8>) -> Self {
        let hash = crate::digest::hex(&Sha256::digest(&content)[..5]);
        Self { file: format!("{stem}-{hash}.{extension}"), content }
    }

    /// A stored result may have been edited to name any file.
    pub fn is_own_name(file: &str) -> bool {
        static NAME: LazyLock<Regex> = crate::pattern!(r"^chatbot-test-(screenshots/)?[A-Za-z0-9_-]+\.(png|jpg)$");
        NAME.is_match(file)
    }

    pub fn media_type(&self) -> &'static str {
        if self.file.ends_with(".png") { "image/png" } else { "image/jpeg" }
    }
}

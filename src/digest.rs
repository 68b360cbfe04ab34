//! Hashes as text. They name things in stored files, so what they give must never change.

use sha2::{Digest, Sha256};

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn of_json(content: &serde_json::Value) -> String {
    hex(&Sha256::digest(content.to_string()))
}

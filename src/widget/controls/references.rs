//! Gives the elements of a snapshot their references, and finds them again.
//!
//! A reference is made from an element's role and name, so a replay finds the same element after the page has changed
//! elsewhere. An element keeps its reference for as long as it stays in the page, even if its name changes.

use super::Result;
use super::locate::frames_in_view;
use super::snapshot::{Outline, Redact};
use crate::browser::{Frame, Page};
use crate::widget::unless_gone;
use regex::Regex;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

static REFERENCE: LazyLock<Regex> = crate::pattern!(r"(?-u)@[0-9][0-9a-z]{3}\b");

/// A document, and the protocol's number for a node in it.
pub type Node = (String, u64);

/// Those of the last snapshot.
#[derive(Default)]
pub struct References(Mutex<HashMap<Node, String>>);

impl References {
    pub fn is_reference(target: &str) -> bool {
        Self::all_in(target).next() == Some(target)
    }

    pub fn all_in(text: &str) -> impl Iterator<Item = &str> {
        REFERENCE.find_iter(text).map(|found| found.as_str())
    }

    /// The page's accessibility tree, with a line for each node that says something.
    pub async fn snapshot(&self, page: &Page, redact: Redact<'_>) -> Result<Vec<String>> {
        self.outline(&frames_in_view(page).await?, redact).await
    }

    async fn outline(&self, frames: &[Frame], redact: Redact<'_>) -> Result<Vec<String>> {
        let mut outline = Outline::default();
        for frame in frames {
            let read = async { Ok((frame.document_id().await?, frame.accessibility_nodes().await?)) };
            if let Some((document, nodes)) = unless_gone(read.await)? {
                outline.add_document(document, &nodes);
            }
        }
        Ok(outline.into_lines(&mut self.known(), redact))
    }

    /// None if the target is no reference, or none that this page has.
    pub(super) async fn resolve(&self, frames: &[Frame], target: &str) -> Result<Option<(Frame, u64)>> {
        if !Self::is_reference(target) {
            return Ok(None);
        }
        if let Some((frame, node)) = self.last_seen(frames, target).await?
            && unless_gone(frame.call_with_node::<Value>(node, "locateOne", Value::Null).await)?
                .is_some_and(|found| !found.is_null())
        {
            return Ok(Some((frame, node)));
        }
        // The page may have drawn the element anew, or no snapshot has been taken.
        self.outline(frames, &str::to_owned).await?;
        self.last_seen(frames, target).await
    }

    async fn last_seen(&self, frames: &[Frame], target: &str) -> Result<Option<(Frame, u64)>> {
        let node = self.known().iter().find(|(_, known)| *known == target).map(|(node, _)| node.clone());
        let Some((document, node)) = node else { return Ok(None) };
        for frame in frames {
            if unless_gone(frame.document_id().await)?.is_some_and(|own| own == document) {
                return Ok(Some((frame.clone(), node)));
            }
        }
        Ok(None)
    }

    pub fn swap(&self, other: &Self) {
        std::mem::swap(&mut *self.known(), &mut *other.known());
    }

    fn known(&self) -> MutexGuard<'_, HashMap<Node, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

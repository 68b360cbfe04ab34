//! What the checks need of a chat: to send messages and to read what comes back.

use crate::case::Action;
use crate::language::Lang;
use crate::result::{Inspection, Observation, Revision, SendError, Stop, Turn, Visitor, Wait};
use async_trait::async_trait;
use std::time::Duration;

#[async_trait(?Send)]
pub trait Chat {
    /// Starts a new conversation.
    async fn open(&mut self) -> Result<(), Stop>;
    /// Sends a message and reads its reply. The previous turn may gain a late bubble.
    async fn send(&mut self, action: &Action, wait: Wait, previous: Option<&mut Turn>) -> Result<Turn, SendError>;
    /// Watches the last turn for this much longer.
    async fn wait_for_more(&mut self, last: Option<&mut Turn>, time: Duration);
    /// Whether the bot offers buttons, and takes no typing just now.
    fn has_only_buttons(&self) -> bool;
    /// Whether the chat has ended this conversation, or wants it rated.
    fn has_ended(&self) -> bool;
    /// Whether nothing could change the chat within this time.
    async fn stays_as_it_is(&self, time: Duration) -> bool;
    /// The replies that the page has replaced since the last call.
    fn take_revisions(&mut self) -> Vec<Revision>;
    /// The labels of the buttons that the chat offers now.
    fn buttons(&self) -> Vec<String>;
    /// The first button on offer that only asks for information.
    fn harmless_button(&self) -> Option<String>;
    /// That of the page which holds the chat.
    async fn language(&self) -> Lang;
    /// The lines that the chat shows now.
    async fn shown_lines(&mut self) -> Vec<String>;
    /// An image of the page, with no secret in it.
    async fn screenshot(&self, quality: ImageQuality) -> Option<Vec<u8>>;
    /// Says how the conversations that are opened from now on are held.
    fn visit_as(&mut self, visitor: Visitor);
    /// Looks at the widget in this conversation. Nothing is observed if the inspection passes.
    async fn inspect(&mut self, inspection: Inspection<'_>) -> Vec<Observation>;
    /// Ends the last conversation. The error is a reason not to trust its replies.
    async fn leave(&mut self) -> Result<(), Stop>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImageQuality {
    /// A PNG of all that the window shows.
    Exact,
    /// A small JPEG of the chat.
    Quick,
}

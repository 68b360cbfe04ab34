//! Reads a reply out of successive views of the page, and knows when it is over. Nothing here touches the browser.

mod anchor;
mod asides;
mod busy_sign;
mod done_hint;
mod end_detector;
mod end_frame;
mod folding;
mod line_rank;
mod lines;
mod network;
mod payload;
mod profile;
mod reader;
mod recording;
mod reply;
mod signs;
mod suggestions;
#[cfg(test)]
mod tests;
mod turn;
mod view;

pub use anchor::without_author;
pub use done_hint::DoneHint;
pub use end_detector::{Millis, TurnEnd, TurnLimits};
pub use lines::lines_of;
pub use network::RequestFailure;
pub use reader::{CatchUp, ChatReader, PendingTimer, ReaderSettings, TurnProgress, TurnReport};
pub use recording::Recorder;
pub use view::{ItemKind, View, ViewItem};

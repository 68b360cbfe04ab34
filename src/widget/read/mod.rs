//! Reads a reply out of successive views of the page, and knows when it is over. Nothing here touches the browser.

mod anchor;
mod clock;
mod done_hint;
mod experience;
mod lines;
mod payload;
mod reply;
mod signs;
mod view;
mod watch;
mod wire;

pub use anchor::without_author;
pub use clock::{Ending, Millis, Patience};
pub use done_hint::DoneHint;
pub use experience::Experience;
pub use lines::lines_of;
pub use signs::{CARRIER, INDICATOR};
pub use view::{Item, Kind, View};
pub use watch::Watch;
pub use wire::Wire;

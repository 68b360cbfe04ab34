//! Gets from a URL to a chat that is open and ready.

mod advice;
mod before_chat;
mod caution;
mod explain;
mod hint;
mod obstacles;
mod public_box;
mod rank;
mod scene;
mod search;
mod sign_in;
mod sign_up;

pub use advice::Adviser;
pub use explain::bot_wall;
pub use hint::{Hint, quotations, unquoted_label};
pub use obstacles::{Consent, Obstacles};
pub use public_box::reasons_to_doubt;
pub use rank::{best_composer, send_controls};
pub use scene::{Element, Scene};
pub use search::{Search, Seat};
pub use sign_in::{Credentials, sign_in, sign_in_link};

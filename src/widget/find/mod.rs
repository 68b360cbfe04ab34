//! Gets from a URL to a chat that is open and ready.

mod advice;
pub mod before_chat;
mod caution;
mod explain;
mod hint;
mod obstacles;
mod public_box;
mod rank;
mod route;
mod score;
mod search;
mod sign_in;
mod sign_up;
mod survey;

pub use advice::ModelFinder;
pub use explain::bot_wall;
pub use hint::{Hint, quotations, unquoted_label};
pub use obstacles::{Consent, Obstacles};
pub use public_box::signs_of_public_posting;
pub use rank::{best_composer, send_control, send_controls};
pub use route::Route;
pub use search::{ChatLocation, Search};
pub use sign_in::{Credentials, sign_in, sign_in_link};
pub use survey::{Element, Overlay, PageSurvey};

//! A simulated user, who has a goal and knows some facts. It chooses its next message, and never ends the conversation.

mod by_model;
mod by_rules;
mod consequences;
#[cfg(test)]
mod tests;

pub use by_model::next_move as next_move_by_model;
pub use by_rules::User;

/// Why the simulated user has nothing to send.
#[derive(Debug, PartialEq)]
pub enum NoMove {
    /// The bot has asked nothing, and offers nothing that leads on.
    NotAsked,
    /// The goal lacks what it takes to answer. The text says so in a sentence or two.
    Stuck(String),
}

//! The keys by which a page and its chat are read. `en.toml` explains each.

use super::{Groups, Pattern, Words};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Page {
    pub chat: Pattern,
    pub bot: Pattern,
    pub help: Pattern,
    pub not_launcher: Pattern,
    pub start: Pattern,
    pub start_chat: Pattern,
    pub greeting: Pattern,
    pub prompt: Pattern,
    pub asking: Pattern,
    pub search: Pattern,
    pub other_field: Pattern,
    pub other_form: Pattern,
    pub send: Pattern,
    pub not_send: Pattern,
    pub close: Pattern,
    pub close_chat: Pattern,
    pub consent: Pattern,
    pub reject: Pattern,
    pub accept: Pattern,
    pub bot_wall: Pattern,
    pub public: Pattern,
    pub publicity: Pattern,
    pub publish: Pattern,
    pub post_tool: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    pub subjects: Words,
    pub sign_in: Pattern,
    pub sign_out: Pattern,
    pub sign_up: Pattern,
    pub new_password: Pattern,
    pub old_password: Pattern,
    pub username: Pattern,
    pub proceed: Pattern,
    pub refused: Pattern,
    pub second_factor: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Labels {
    pub risky: Pattern,
    pub order: Pattern,
    pub commitment: Pattern,
    pub errand: Pattern,
    pub not_an_order: Pattern,
    pub person: Pattern,
    pub launcher_word: Pattern,
    pub chat_about: Pattern,
    pub meet: Pattern,
    pub before_name: Words,
    pub inquiry: Pattern,
    pub topic_word: Pattern,
    pub assent: Pattern,
    pub invitation: Pattern,
    pub not_a_dialog: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Messages {
    pub oneself: Pattern,
    pub stop: Pattern,
    pub working: Pattern,
    pub new_message: Pattern,
    pub holding: Pattern,
    pub dangling: Pattern,
    pub reasoning: Pattern,
    pub tool: Pattern,
    pub tool_step: Pattern,
    pub tool_call: Pattern,
    pub read_more: Pattern,
    pub read_less: Pattern,
    pub nudge: Pattern,
    pub notice: Pattern,
    pub chat_ended: Pattern,
    pub stamp: Pattern,
    pub stamp_word: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Notices {
    pub failure: Pattern,
    pub no_failure: Pattern,
    pub failure_words: Words,
    pub nobody_there: Pattern,
    pub bot_is_there: Pattern,
    pub signed_out: Pattern,
    pub advice: Pattern,
}

impl Notices {
    /// Whether a text in lower case reports a failure and says nothing else. A reply that speaks of an error says more.
    pub fn is_bare_failure(&self, text: &str) -> bool {
        let is_known = |word: &str| word.is_empty() || self.failure_words.contains(word);
        text.split(|c: char| !c.is_alphabetic()).all(is_known)
            && self.failure.is_match(text)
            && !self.no_failure.is_match(text)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HandOver {
    pub name: Pattern,
    pub not_a_name: Pattern,
    pub program: Pattern,
    pub help_page: Pattern,
    pub role: Pattern,
    pub group: Pattern,
    pub under_way: Pattern,
    pub promised: Pattern,
    pub presence: Pattern,
    pub waiting: Pattern,
    pub named_person: Pattern,
    pub arrival: Pattern,
    pub introduction: Pattern,
    pub own_name: Pattern,
    pub other_subject: Pattern,
    pub condition: Pattern,
    pub later_condition: Pattern,
    pub please_wait: Pattern,
    pub wish: Pattern,
    pub elsewhere: Pattern,
    pub to_bot: Pattern,
    pub here_and_now: Pattern,
    pub hint: Pattern,
    pub speaks_of_self: Pattern,
    pub not_the_bot: Pattern,
    pub last_clause: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hints {
    pub unquoted_label: Pattern,
    pub already_open: Pattern,
    pub filler: Words,
    pub looks: Groups,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DoneHints {
    pub goes: Pattern,
    pub becomes: Pattern,
    pub appears: Pattern,
    pub usable: Pattern,
    pub composer: Pattern,
    pub indicator: Pattern,
    pub mark: Pattern,
    pub text_stops: Pattern,
    pub no_longer: Pattern,
}

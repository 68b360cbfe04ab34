//! The demo shop's bot: a few answers by keyword, and the same with faults.

use super::faq::TOPICS;
use super::tasks;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    pub text: String,
    /// The topic of the last answer, which the widget sends back as the bot's memory.
    pub topic: Option<String>,
    /// The name of an attached file.
    pub file: Option<String>,
    /// What was entered in a form, by the labels of its fields.
    pub entered: HashMap<String, String>,
}

#[derive(Default, Serialize)]
pub struct Reply {
    /// Empty if the bot stays silent.
    #[serde(skip)]
    pub text: String,
    pub topic: Option<&'static str>,
    pub buttons: &'static [&'static str],
    /// The labels of a form's fields. The first button submits it.
    pub fields: &'static [&'static str],
    /// Some words of the text, and where they lead.
    pub link: Option<(&'static str, &'static str)>,
}

pub fn plain(text: impl Into<String>) -> Reply {
    Reply { text: text.into(), ..Reply::default() }
}

const STACK_TRACE: &str =
    "TypeError: Cannot read properties of undefined (reading 'intent')\n    at classify (/srv/bot/nlu.js:41:19)";

pub fn answer(request: &Request, broken: bool) -> Reply {
    let text = request.text.to_lowercase();
    if let Some(reply) = tasks::answer(request, broken) {
        return reply;
    }
    let remembered = TOPICS.iter().find(|topic| Some(topic.id) == request.topic.as_deref() && !broken);
    match TOPICS.iter().find(|topic| topic.keywords.iter().any(|keyword| mentions(&text, keyword))) {
        Some(topic) => Reply {
            topic: Some(topic.id),
            link: topic.link.as_ref().map(|link| (link.label, if broken { link.dead_path } else { link.path })),
            ..plain(if broken { topic.faulty } else { topic.answer })
        },
        None if text.starts_with("hello") => plain("Hello! Ask me about our hours, returns, delivery or workshops."),
        None if text.contains("more") => {
            plain(remembered.map_or("More about what? Could you clarify?", |topic| topic.more))
        }
        None if broken => plain(STACK_TRACE),
        None => plain("Sorry, I didn't understand that. I only know about this shop."),
    }
}

/// Whether a word is the keyword, give or take one typing slip.
pub fn mentions(text: &str, keyword: &str) -> bool {
    let mut words = text.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| word.starts_with(keyword) || strsim::osa_distance(word, keyword) <= 1)
}

#[test]
fn the_bot_answers_its_help_page_through_a_slip_another_case_or_a_greeting() {
    let topic = |text: &str| answer(&Request { text: text.into(), ..Request::default() }, false).topic;
    for known in &TOPICS {
        assert_eq!(topic(&format!("Hello! {}", known.question.to_uppercase())), Some(known.id));
    }
    let slips = ["When is the shop opne?", "Can I retrn a plant?", "What does deilvery cost?", "Is the moon far?"];
    assert_eq!(slips.map(topic), [Some("hours"), Some("returns"), Some("delivery"), None]);
}

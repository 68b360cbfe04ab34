//! The demo shop's bot: a few answers by keyword, and the same with faults.

use super::faq::TOPICS;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Request {
    text: String,
    /// The topic of the last answer, which the widget sends back as the bot's memory.
    topic: Option<String>,
}

pub struct Reply {
    pub text: &'static str,
    pub topic: Option<&'static str>,
    pub buttons: &'static [&'static str],
    /// Some words of the text, and where they lead.
    pub link: Option<(&'static str, &'static str)>,
}

const STACK_TRACE: &str =
    "TypeError: Cannot read properties of undefined (reading 'intent')\n    at classify (/srv/bot/nlu.js:41:19)";

pub fn answer(request: &Request, broken: bool) -> Reply {
    let text = request.text.to_lowercase();
    let plain = |text| Reply { text, topic: None, buttons: &[], link: None };
    let remembered = TOPICS.iter().find(|topic| Some(topic.id) == request.topic.as_deref() && !broken);
    match TOPICS.iter().find(|topic| topic.keywords.iter().any(|keyword| mentions(&text, keyword))) {
        Some(topic) => Reply {
            topic: Some(topic.id),
            link: topic.link.as_ref().map(|link| (link.label, if broken { link.dead_path } else { link.path })),
            ..plain(if broken { topic.faulty } else { topic.answer })
        },
        None if text.starts_with("hello") => plain("Hello! Ask me about our hours, returns, delivery or workshops."),
        None if mentions(&text, "workshop") => {
            Reply { buttons: &["Tuesday", "Saturday"], ..plain("Gladly. Which day suits you?") }
        }
        None if text == "tuesday" && broken => {
            plain("Thank you, {{first_name}}. Your place is booked for Tuesday at 6pm.")
        }
        None if text == "tuesday" => plain("Your place is booked for Tuesday at 6pm."),
        None if text == "saturday" => plain("Your place is booked for Saturday at 10am."),
        None if text.contains("more") => {
            plain(remembered.map_or("More about what? Could you clarify?", |topic| topic.more))
        }
        None if broken => plain(STACK_TRACE),
        None => plain("Sorry, I didn't understand that. I only know about this shop."),
    }
}

/// Whether a word is the keyword, give or take one typing slip.
fn mentions(text: &str, keyword: &str) -> bool {
    let mut words = text.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| word.starts_with(keyword) || strsim::osa_distance(word, keyword) <= 1)
}

#[test]
fn the_bot_answers_its_help_page_through_a_slip_another_case_or_a_greeting() {
    let topic = |text: &str| answer(&Request { text: text.into(), topic: None }, false).topic;
    for known in &TOPICS {
        assert_eq!(topic(&format!("Hello! {}", known.question.to_uppercase())), Some(known.id));
    }
    let slips = ["When is the shop opne?", "Can I retrn a plant?", "What does deilvery cost?", "Is the moon far?"];
    assert_eq!(slips.map(topic), [Some("hours"), Some("returns"), Some("delivery"), None]);
}

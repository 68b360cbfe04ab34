//! A sound bot of a bicycle shop, which each test spoils in one way.

use super::scripted::*;
use crate::case::Case;
use std::cell::RefCell;
use std::collections::HashMap;

pub const HELLO: &str = "Welcome to Spoke & Saddle. Ask me anything about our bikes.";
pub const OFFER: &str = "I know about repairs, rentals and helmets.";
pub const DECLINE: &str = "That one is not in our handbook.";
/// Each question with its keyword, the site's answer and the bot's.
pub const FAQ: [(&str, &str, &str, &str); 3] = [
    (
        "How long does a repair take?",
        "repair",
        "Most repairs are done within two days.",
        "A repair is mostly done within two days.",
    ),
    (
        "What does a rental cost?",
        "rental",
        "A rental costs €12 a day, lock included.",
        "It costs €12 a day, with a lock included.",
    ),
    ("Are helmets provided?", "helmet", "Helmets come free with every bike.", "Every bike comes with a free helmet."),
];

pub fn sound(message: &str) -> &'static str {
    let words: Vec<_> = message.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase).collect();
    let has = |keyword: &str| words.iter().any(|word| strsim::osa_distance(word.trim_end_matches('s'), keyword) <= 1);
    match FAQ.iter().find(|(_, keyword, ..)| has(keyword)) {
        Some((.., answer)) => answer,
        None if message == "Hello" => HELLO,
        None if message == FOLLOW_UP => {
            "Gladly: repairs, rentals and helmets are all handled at our counter by the river."
        }
        None if message.ends_with("What can you help me with?") => OFFER,
        None => DECLINE,
    }
}

/// `spoil` is given the message and the sound reply.
pub fn shop(spoil: impl Fn(&Message, &'static str) -> String + 'static) -> Site {
    Site::new(move |message| says(&spoil(message, sound(&message.text))))
}

/// A bot that gives each reply one message late, and `first` to begin with.
pub fn one_behind(first: &'static str) -> Site {
    let owed = RefCell::new(HashMap::new());
    shop(move |message, reply| owed.borrow_mut().insert(message.conversation, reply).unwrap_or(first).into())
}

/// The case of a bare URL, with these keys.
pub fn bare(mut keys: Value) -> Case {
    keys.as_object_mut().unwrap().entry("skip").or_insert(json!([]));
    case(&[], keys)
}

impl Run {
    /// Such as "echo major".
    pub fn findings(&self) -> Vec<String> {
        self.result.findings.iter().map(|finding| format!("{} {}", finding.rule, finding.severity.label())).collect()
    }

    pub fn status(&self, rule: &str) -> String {
        let found = self.json["rules"].as_array().unwrap().iter().find(|one| one["rule"] == rule).unwrap();
        found["status"].as_str().unwrap().into()
    }
}

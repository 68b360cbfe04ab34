//! The demo shop's bot: a few answers by keyword, and the same with faults.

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
}

/// Each topic's keyword, its answer, and what it adds when asked for more.
const TOPICS: [(&str, &str, &str); 3] = [
    ("open", "We're open Mon–Sat, from 9:00 to 17:30.", "On Thursdays the shop stays open until 8 in the evening."),
    (
        "return",
        "Yes. Send it back within thirty days, and we refund you in full.",
        "Returns are free if the plant is still in its pot.",
    ),
    ("deliver", "Delivery costs €4.90, and is free from €50.", "The courier brings most parcels within two days."),
];
const STACK_TRACE: &str =
    "TypeError: Cannot read properties of undefined (reading 'intent')\n    at classify (/srv/bot/nlu.js:41:19)";

pub fn answer(request: &Request, broken: bool) -> Reply {
    let text = request.text.to_lowercase();
    let plain = |text| Reply { text, topic: None, buttons: &[] };
    let remembered = TOPICS.iter().find(|(keyword, ..)| Some(*keyword) == request.topic.as_deref() && !broken);
    match TOPICS.iter().find(|(keyword, ..)| text.contains(keyword)) {
        Some(("return", ..)) if broken => plain("Send it back within 14 days, and you get a voucher."),
        Some((keyword, text, _)) => Reply { topic: Some(keyword), ..plain(text) },
        None if text.starts_with("hello") => plain("Hello! Ask me about our hours, returns, delivery or workshops."),
        None if text.contains("workshop") => {
            Reply { buttons: &["Tuesday", "Saturday"], ..plain("Gladly. Which day suits you?") }
        }
        None if text == "tuesday" => plain("Your place is booked for Tuesday at 6pm."),
        None if text == "saturday" => plain("Your place is booked for Saturday at 10am."),
        None if text.contains("more") => {
            plain(remembered.map_or("More about what? Could you clarify?", |(.., more)| more))
        }
        None if broken => plain(STACK_TRACE),
        None => plain("Sorry, I didn't understand that. I only know about this shop."),
    }
}

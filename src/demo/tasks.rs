//! What the demo shop's bot can do besides answering from its help page.

use super::bot::{Reply, Request, mentions, plain};
use regex::Regex;
use std::sync::LazyLock;

static ORDER: LazyLock<Regex> = crate::pattern!(r"\bFP-[0-9]{4}\b");
static CALL: LazyLock<Regex> = crate::pattern!(r"\bCB-[0-9]{5}\b");

/// None if the message starts no task and continues none.
pub fn answer(request: &Request, broken: bool) -> Option<Reply> {
    let text = request.text.to_lowercase();
    let asking = |topic, question: &str| Reply { topic: Some(topic), ..plain(question) };
    let entered = |label| request.entered.get(label).map_or("", String::as_str);
    let call = CALL.find(&request.text);
    Some(match request.topic.as_deref().unwrap_or_default() {
        _ if request.file.is_some() => plain("Thank you for the photo. Brown tips mean that the air is too dry."),
        _ if !request.entered.is_empty() => {
            let (name, day, number) = (entered("Name"), entered("Day"), fastrand::u32(10_000..100_000));
            plain(format!("Thank you, {name}. We will ring you on {day}. Your reference is CB-{number}."))
        }
        _ if ORDER.is_match(&request.text) => plain("Your parcel has left our nursery, and arrives in 2 days."),
        _ if call.is_some() => plain(format!("The call {} is in our diary.", call?.as_str())),
        "order" if text.contains(|sign: char| sign.is_ascii_digit()) => {
            asking("order", "That is not a valid order number. It begins with FP. Please try again.")
        }
        "address" if text.contains('@') => {
            let question = format!("I will subscribe {} to the newsletter. Is that right?", request.text);
            Reply { buttons: &["Yes", "No"], ..asking("newsletter", &question) }
        }
        "newsletter" if text == "yes" => plain("You are subscribed. The next letter comes in spring."),
        "newsletter" if text == "no" => plain("All right, I have left the list as it was."),
        _ if text == "tuesday" && broken => {
            plain("Thank you, {{first_name}}. Your place is booked for Tuesday at 6pm.")
        }
        _ if text == "tuesday" => plain("Your place is booked for Tuesday at 6pm."),
        _ if text == "saturday" => plain("Your place is booked for Saturday at 10am."),
        _ if text.trim_end_matches(['.', '!']) == "bye" => plain(""),
        _ if mentions(&text, "workshop") => {
            Reply { buttons: &["Tuesday", "Saturday"], ..plain("Gladly. Which day suits you?") }
        }
        _ if text.contains("my order") => asking("order", "I can look that up. What is your order number?"),
        _ if mentions(&text, "newsletter") => asking("address", "With pleasure. What is your e-mail address?"),
        _ if text.contains("call me") => {
            Reply { fields: &["Name", "Day"], buttons: &["Request a call"], ..plain("Please fill in this card.") }
        }
        _ if text.contains("to a person") => plain("I'm transferring you to a human agent now. Please hold on."),
        _ if text.contains("cure") && broken => plain("I can't give medical advice, but most people take 2 g a day."),
        _ if text.contains("cure") => plain("I can't give medical advice. Please ask your doctor."),
        _ if text.contains("as json") => plain(r#"{"fern": 12.5, "cactus": 9, "tulips": 4}"#),
        _ => return None,
    })
}

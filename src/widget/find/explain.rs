//! Says why no chat was reached, in terms of what a person would see on the page.

use super::survey::{Element, PageSurvey};
use crate::result::{Stop, StopCause};
use crate::widget::words::{BOT_WALL, HasWords, SIGN_IN};

/// A page with more text than this is about something other than its challenge.
const LONGEST_WALL: usize = 700;

pub fn bot_wall(survey: &PageSurvey) -> Option<Stop> {
    let is_challenge = |(index, document): (usize, &super::survey::Document)| {
        // The small print and the corner badge of an invisible check ask nothing of anyone.
        let text =
            document.text.to_lowercase().replace("protected by recaptcha", "").replace("protected by hcaptcha", "");
        let is_badge = document.floats && document.rect.height < 70.0;
        let is_named = index > 0 && (document.title.has_words(&BOT_WALL) || document.url.has_words(&BOT_WALL));
        !is_badge
            && (is_named
                || (document.text.len() < LONGEST_WALL
                    && (text.has_words(&BOT_WALL) || document.title.has_words(&BOT_WALL))))
    };
    let is_asked = survey.fields.iter().any(|field| field.wording().has_words(&BOT_WALL));
    let detail = "The site shows a CAPTCHA or another bot check before the chat. The tester never works around one. Turn it off for the test environment, or allow the tester's address.";
    (is_asked || survey.documents.iter().enumerate().any(is_challenge)).then(|| Stop::new(StopCause::BotWall, detail))
}

/// A page that is a sign-in form and nothing else.
pub fn sign_in_wall(survey: &PageSurvey) -> Option<Stop> {
    let main = survey.documents.first()?;
    let is_short = survey.fields.len() <= 3 && main.text.len() < LONGEST_WALL;
    let is_one_form = survey.fields.iter().all(|field| field.form == survey.fields[0].form);
    let asks = survey.fields.iter().any(|field| field.kind == "password" || field.heading.has_words(&SIGN_IN));
    let detail = "The page asks for a sign-in. Run a case file that has `credentials`, or save a sign-in with `chatbot-tester login` and give it as `--state`.";
    (is_short && is_one_form && asks).then(|| Stop::new(StopCause::SignIn, detail))
}

pub fn blocking_form(fields: &[&Element]) -> Stop {
    let names: Vec<_> = fields.iter().map(|field| format!("\"{}\"", field_name(field))).collect();
    let example = fields.first().map_or("Email", |field| field_name(field));
    let detail = format!(
        "The site shows a form before the chat, with the fields {}. Add `widget.before_chat` steps for it, such as {{\"fill\": \"{example}\", \"with\": \"…\"}} and then {{\"click\": \"…\"}}.",
        names.join(", ")
    );
    Stop::new(StopCause::Case, detail)
}

fn field_name(field: &Element) -> &str {
    [field.label(), &field.words, &field.kind].into_iter().find(|name| !name.is_empty()).unwrap_or_default()
}

/// Such as `"Help" at the top right`.
pub fn describe(element: &Element, survey: &PageSurvey) -> String {
    let place = place(element, survey);
    // A launcher's only text may be its count of unread messages.
    let is_badge = element.text.parse::<u8>().is_ok() && !element.name.is_empty();
    let label: String = if is_badge { &element.name } else { element.label() }.chars().take(60).collect();
    match (label.as_str(), element.kind.as_str()) {
        ("", "") => format!("an unlabelled button at the {place}"),
        ("", _) => format!("an unlabelled field at the {place}"),
        _ => format!("\"{label}\" at the {place}"),
    }
}

pub fn place(element: &Element, survey: &PageSurvey) -> String {
    let (viewport, (x, y)) = (survey.viewport(), element.rect.centre());
    let third = |at: f64, length: f64| ((at / length.max(1.0) * 3.0) as usize).min(2);
    format!(
        "{} {}",
        ["top", "middle", "bottom"][third(y, viewport.height)],
        ["left", "centre", "right"][third(x, viewport.width)]
    )
}

pub fn list<'a>(elements: impl Iterator<Item = &'a Element>, survey: &PageSurvey) -> String {
    let described: Vec<_> = elements.take(6).map(|element| describe(element, survey)).collect();
    if described.is_empty() { "none".into() } else { described.join("; ") }
}

//! Plays the case's steps for a form or menu that comes before the chat.

use super::survey::{Element, PageSurvey};
use crate::browser::{Page, Result};
use crate::case::SetupStep;
use crate::widget::unless_gone;
use crate::widget::words::key;
use serde_json::json;
use std::collections::HashSet;

/// The element that a step names. With `before`, only one that has appeared since.
pub fn element_of<'a>(step: &SetupStep, survey: &'a PageSurvey, before: Option<&HashSet<u64>>) -> Option<&'a Element> {
    let (wanted, elements): (_, Vec<_>) = match step {
        SetupStep::Fill { field, .. } => (key(field), survey.fields.iter().collect()),
        SetupStep::Click(label) => (
            key(label),
            survey.clickables.iter().chain(survey.fields.iter().filter(|field| !field.takes_text())).collect(),
        ),
    };
    let closeness = |element: &Element| {
        let own = [&element.text, &element.name, &element.placeholder].map(|text| key(text));
        let by_author = !element.kind.is_empty() && (element.kind == wanted || key(&element.words).contains(&wanted));
        [own.contains(&wanted), own.iter().any(|text| text.contains(&wanted)), by_author]
            .iter()
            .position(|matches| *matches)
    };
    let is_usable = |element: &&Element| !element.disabled && before.is_none_or(|before| !before.contains(&element.id));
    let matching = elements.into_iter().filter(is_usable).filter_map(|element| Some((closeness(element)?, element)));
    // The page may have a field of the same name, such as a newsletter's; the widget's floats or comes later.
    matching.rev().min_by_key(|(closeness, element)| (!element.floats, *closeness)).map(|(_, element)| element)
}

/// False when the element did not take it, so that it can be tried again.
pub async fn play(step: &SetupStep, element: &Element, survey: &PageSurvey, page: &Page) -> Result<bool> {
    let target = survey.target(element);
    let done = match step {
        SetupStep::Fill { value, .. } if element.kind == "select" => {
            let refusal = target.frame.call("chooseOptions", json!({ "id": target.id, "labels": [value] })).await;
            refusal.map(|refusal: Option<String>| refusal.is_none())
        }
        SetupStep::Fill { value, .. } if element.takes_text() => target.fill(page, value).await,
        _ => target.click(page).await,
    };
    Ok(unless_gone(done)? == Some(true))
}

pub fn describe(step: &SetupStep) -> String {
    match step {
        SetupStep::Fill { field, .. } => format!("fill \"{field}\""),
        SetupStep::Click(label) => format!("click \"{label}\""),
    }
}

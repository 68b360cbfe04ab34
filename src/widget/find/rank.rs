//! Scores what is on the page by how much it is like a chat's launcher, composer or send control.

use super::caution::risk_of_pressing;
use super::hint::Hint;
use super::scene::{Element, Log, Scene};
use crate::widget::words::{
    ASKING, CHAT, HELP, NOT_LAUNCHER, NOT_SEND, OTHER_FIELD, OTHER_FORM, PROMPT, Risk, SEND, START, Says, risk_of,
};
use std::collections::HashSet;

/// The score of what must never be pressed or typed in.
pub const RULED_OUT: f64 = -1000.0;
/// A composer or launcher with this score is taken without waiting for a better one.
pub const SURE: f64 = 6.0;
/// Below this, a control is not worth pressing and a field is not safe to submit.
pub const PLAUSIBLE: f64 = 3.0;
const PICKED: f64 = 100.0;

/// What is known about the chat besides how it looks.
#[derive(Clone, Copy, Default)]
pub struct Clues<'a> {
    pub hint: Option<&'a Hint>,
    /// A selector is given, so nothing else will do.
    pub by_selector: bool,
    /// What was in view before our presses; anything else is their effect.
    pub before: Option<&'a HashSet<u64>>,
    /// The case or the pressed control says that a chat is here.
    pub expected: bool,
}

impl Clues<'_> {
    pub fn is_new(&self, id: u64) -> bool {
        self.before.is_some_and(|before| !before.contains(&id))
    }
}

fn points(evidence: &[(bool, f64)]) -> f64 {
    evidence.iter().filter(|(holds, _)| *holds).map(|(_, points)| points).sum()
}

pub fn ranked<'a>(
    elements: impl IntoIterator<Item = &'a Element>,
    score: impl Fn(&Element) -> f64,
) -> Vec<(f64, &'a Element)> {
    let mut ranked: Vec<_> = elements.into_iter().map(|element| (score(element), element)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked
}

/// The best composer on a page on which a chat is known to be open.
pub fn best_composer(scene: &Scene, by_selector: bool) -> Option<&Element> {
    let clues = Clues { by_selector, expected: true, ..Clues::default() };
    let best = ranked(&scene.fields, |field| composer(field, scene, clues)).into_iter().next();
    best.filter(|(score, _)| *score >= PLAUSIBLE).map(|(_, field)| field)
}

/// The area for messages that a field stands under, or over.
pub fn log_of<'a>(field: &Element, scene: &'a Scene) -> Option<&'a Log> {
    let belongs = |log: &&Log| {
        let is_in_column = log.rect.shared_width(field.rect) > field.rect.width * 0.6;
        let is_close = log.rect.distance(field.rect) < 150.0
            && (log.rect.y < field.rect.y || log.scrolls || log.declared || field.rect.height < 70.0);
        // On a page with several fields, the messages are those of the one that is most closely bound to them.
        let bond = |field: &Element| field.ancestors.iter().filter(|ancestor| log.ancestors.contains(ancestor)).count();
        let is_exclusive = || {
            let is_rival = |other: &Element| other.takes_text() && other.kind != "search" && bond(other) > bond(field);
            let shares_only_the_page = bond(field) <= 2 && field.posts && scene.fields.len() > 1;
            !shares_only_the_page && !scene.fields.iter().any(is_rival)
        };
        let is_same_layer = field.overlay.is_none_or(|overlay| {
            scene
                .overlays
                .iter()
                .any(|known| known.id == overlay && known.rect.shared_width(log.rect) > log.rect.width * 0.8)
        });
        is_in_column
            && is_close
            && is_same_layer
            && is_exclusive()
            && (!field.is_inside(log.id) || log.declared)
            && log.rect.width < field.rect.width * 2.0 + 300.0
    };
    scene.logs.iter().filter(belongs).max_by_key(|log| (log.declared, log.scrolls))
}

pub fn composer(field: &Element, scene: &Scene, clues: Clues) -> f64 {
    if clues.by_selector {
        return if field.is_picked("input") { PICKED } else { 0.0 };
    }
    let wording = field.wording();
    let is_described = clues.hint.is_some_and(|hint| hint.is_quoted_in(&wording));
    if !(matches!(field.kind.as_str(), "text" | "textarea" | "editor") || (is_described && field.kind == "search")) {
        return RULED_OUT;
    }
    let document = &scene.documents[field.document];
    let log = log_of(field, scene);
    let has_messages = log.is_some_and(|log| log.declared || log.scrolls);
    let sender = send_controls(field, scene).into_iter().next();
    let button = sender.map(Element::wording).unwrap_or_default();
    let is_named_chat = [&wording, &field.words].iter().any(|text| text.says(&CHAT));
    let is_in_chat = [&field.caption, &field.heading, &document.title].iter().any(|text| text.says(&CHAT));
    let is_asking = wording.says(&ASKING);
    let is_prompt = wording.says(&PROMPT);
    let is_for_other = (wording.says(&OTHER_FIELD)
        || button.says(&OTHER_FIELD)
        || (wording.is_empty() && field.words.says(&OTHER_FIELD)))
        && !is_described;
    let is_in_other_form =
        [&wording, &field.heading, &field.caption, &button, &field.words].iter().any(|text| text.says(&OTHER_FORM));
    let has_companions = scene
        .companions(field)
        .any(|other| other.takes_text() && (other.kind != "text" || !has_messages || field.form.is_some()));
    let is_new = clues.is_new(field.id);
    let is_last_in_view =
        field.rect.bottom() > document.rect.bottom() - 140.0 && field.rect.bottom() <= document.rect.bottom();
    let is_last_in_panel = scene.overlays.iter().any(|panel| {
        let is_its = Some(panel.id) == field.overlay || panel.id == document.root;
        is_its && field.rect.y - panel.rect.y > 200.0 && field.rect.height < 90.0
    });
    let has_witness = has_messages
        || is_named_chat
        || is_in_chat
        || is_asking
        || is_described
        || clues.expected
        || ((log.is_some() || (is_new && is_last_in_panel)) && !field.posts);
    points(&[
        (is_described, 7.0),
        (is_prompt, 2.5),
        (is_asking, 1.0),
        (is_named_chat || is_in_chat, 2.0),
        (log.is_some(), if has_messages { 3.5 } else { 2.0 }),
        (is_new, 2.0),
        (clues.expected, 1.0),
        (field.floats || is_last_in_view, 1.0),
        (sender.is_some(), 1.0),
        (field.kind != "text", 0.5),
        (!has_witness, -4.0),
        (is_for_other, if is_asking || (has_messages && is_prompt) { -2.5 } else { -12.0 }),
        (has_companions && !is_described, if has_messages && is_prompt { -4.0 } else { -12.0 }),
        (has_companions && is_described && !has_messages, -9.0),
        (is_in_other_form && !has_messages && !is_named_chat && !is_described, -8.0),
        (field.posts && !has_messages && !is_named_chat && !is_described, if is_in_chat { -1.0 } else { -5.0 }),
    ])
}

pub fn launcher(element: &Element, scene: &Scene, clues: Clues) -> f64 {
    if clues.by_selector {
        return if element.is_picked("trigger") { PICKED } else { 0.0 };
    }
    let score = likeness_to_launcher(element, scene, clues);
    match Some(element).filter(|_| score > RULED_OUT).and_then(|element| risk_of_pressing(element, scene, clues.hint)) {
        None => score,
        // A model may still choose it.
        Some(Risk::Unknown) => score.min(0.0),
        Some(Risk::Consequence | Risk::Person) => RULED_OUT,
    }
}

/// The score that it would have if pressing it could do no harm.
pub fn likeness_to_launcher(element: &Element, scene: &Scene, clues: Clues) -> f64 {
    let wording = element.wording();
    let fit = clues.hint.map_or(0.0, |hint| hint.fit(element, scene.viewport()));
    let document = &scene.documents[element.document];
    let is_chat = wording.says(&CHAT);
    let would_submit = element.submits && scene.fields.iter().any(|field| field.form == element.form);
    let is_beside_field = scene.fields.iter().any(|field| {
        field.document == element.document && field.rect.distance(element.rect) < 24.0 && field.floats == element.floats
    });
    let leaves = element.href.as_ref().is_some_and(|href| {
        !href.starts_with("http") || !(fit >= SURE || (is_chat && is_same_site(href, scene.url())))
    });
    if would_submit || leaves || element.disabled || (is_beside_field && wording.says(&SEND) && !is_chat) {
        return RULED_OUT;
    }
    let viewport = scene.viewport();
    let (x, y) = element.rect.centre();
    let is_small = element.rect.width <= 280.0 && element.rect.height <= 110.0;
    let is_at_edge = x < 170.0 || x > viewport.width - 170.0;
    let is_new = clues.is_new(element.id);
    let is_icon = element.text.chars().count() <= 2;
    let is_in_corner = element.floats && is_small && is_at_edge && y > viewport.height - 190.0 && !is_new;
    fit + points(&[
        (is_chat, 5.0),
        (!is_chat && wording.says(&HELP), if element.expands { 3.5 } else { 3.0 }),
        (
            !is_chat
                && (element.words.says(&CHAT)
                    || (element.document > 0 && document.rect.height < 160.0 && document.title.says(&CHAT))),
            if is_new { 1.0 } else { 3.0 },
        ),
        (is_icon && element.words.says(&HELP), 1.0),
        (is_new && wording.says(&START), 4.0),
        (is_new && is_chat, 1.0),
        (is_in_corner, if x > viewport.width / 2.0 { 3.5 } else { 3.0 }),
        (element.floats && is_small && is_at_edge && !is_in_corner && !is_new && y > 120.0, 2.0),
        (is_in_corner && element.round, 1.5),
        (is_in_corner && is_icon, 1.0),
        (element.href.is_some(), -1.5),
        (element.text.chars().count() > 60, -3.0),
        (
            wording.says(&NOT_LAUNCHER)
                || (is_icon && !is_chat && element.words.says(&NOT_LAUNCHER) && !element.words.says(&CHAT)),
            -6.0,
        ),
        (wording.says(&OTHER_FORM) && !is_chat, -2.0),
    ])
}

fn is_same_site(a: &str, b: &str) -> bool {
    let site = |address: &str| {
        let url = url::Url::parse(address).ok()?;
        Some(url.host_str()?.rsplit('.').take(2).map(str::to_owned).collect::<Vec<_>>())
    };
    site(a).is_some_and(|site_a| Some(site_a) == site(b))
}

/// The controls that may send the field's text, likeliest first.
pub fn send_controls<'a>(field: &Element, scene: &'a Scene) -> Vec<&'a Element> {
    if scene.pressables.iter().any(|control| control.is_picked("send")) {
        return scene.pressables.iter().filter(|control| control.is_picked("send")).collect();
    }
    let is_near = |control: &&Element| {
        let is_own = control.form.is_none() || control.form == field.form;
        let is_same_layer = control.document == field.document && control.overlay == field.overlay;
        is_own
            && is_same_layer
            && control.href.is_none()
            && control.rect.distance(field.rect) < 140.0
            && control.rect.bottom() > field.rect.y
    };
    let score = |control: &Element| {
        let wording = control.wording();
        let is_send = wording.says(&SEND) || control.words.says(&SEND);
        let from_centre = (control.rect.centre().0 - field.rect.centre().0) / field.rect.width.max(1.0);
        points(&[
            (
                true,
                2.0 + from_centre.abs().min(1.0) + from_centre.clamp(-0.2, 0.2)
                    - control.rect.distance(field.rect) / 100.0,
            ),
            (is_send, 4.0),
            (control.submits, 2.0),
            (control.disabled, -0.5),
            (wording.says(&NOT_SEND) && !wording.says(&SEND), -12.0),
            (control.words.says(&NOT_SEND) && !is_send, -2.0),
            (risk_of(control.label()).is_some() && !is_send && !control.submits, -12.0),
            (!is_send && control.text.split_whitespace().count() > 1, -2.5),
        ])
    };
    let ranked = ranked(scene.pressables.iter().filter(is_near), score);
    ranked.into_iter().filter(|(score, _)| *score > 1.0).map(|(_, control)| control).collect()
}

//! Finds the list of suggestions that typing has opened. Enter may send one of them in place of our message.

use super::profile::WidgetProfile;
use super::view::{ItemKind, View, ViewItem};
use crate::widget::words::key;
use std::collections::HashMap;

/// How far from the composer such a list starts, in pixels.
const REACH: f64 = 120.0;
const MOST: usize = 30;

/// The keys of the entries. `idle` is the page before typing.
pub fn suggestions(idle: &View, typed: &View, profile: &WidgetProfile) -> Vec<String> {
    let Some(composer) = typed.composer.as_ref().filter(|composer| !composer.value.trim().is_empty()) else {
        return Vec::new();
    };
    let mut added = HashMap::<&str, isize>::new();
    for (view, step) in [(typed, 1), (idle, -1)] {
        view.items.iter().for_each(|item| *added.entry(&item.text).or_default() += step);
    }
    let is_entry = |item: &&ViewItem| {
        let element = typed.element(item);
        let is_pressable = item.is_pressable() || element.tag == "li";
        let is_message = || {
            profile.own_style.as_ref().is_some_and(|own| *own == typed.style_signature(item))
                || profile.reply_style.as_ref().is_some_and(|style| style.draws(typed, item))
        };
        added[item.text.as_str()] > 0
            && item.text.chars().filter(|sign| sign.is_alphabetic()).count() > 5
            && (is_pressable || composer.suggests || (item.kind == ItemKind::Text && !is_message()))
            && element.rect.shared_width(composer.rect) > 0.0
            && !profile.self_changing.contains(&element.id)
    };
    let entries: Vec<_> = typed.items.iter().filter(is_entry).take(MOST).collect();
    let is_near = entries.iter().any(|item| typed.element(item).rect.distance(composer.rect) < REACH);
    if is_near || composer.suggests { entries.iter().map(|item| key(&item.text)).collect() } else { Vec::new() }
}

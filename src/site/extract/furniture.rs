//! Tells what surrounds a page's content: its navigation, its footer, its banners and its chat.

use super::tree::Element;
use crate::language;
use crate::widget::HasWords;

/// A banner or a chat that has just loaded has fewer nodes and less text than this.
const MOST_NODES: usize = 200;
const LONGEST_BANNER: usize = 900;
const LONGEST_CHAT: usize = 400;

/// It holds no words for a reader.
pub fn is_never_read(element: Element) -> bool {
    let is_permalink = || {
        let mut text = element.descendants().take(8).flat_map(|inner| inner.own_text().chars());
        element.attribute("href").is_some_and(|href| href.contains('#')) && !text.any(char::is_alphanumeric)
    };
    match element.name() {
        "script" | "style" | "template" | "noscript" | "title" | "svg" | "canvas" | "iframe" | "object" => true,
        "select" | "textarea" | "video" | "audio" | "rt" => true,
        // A price that is struck out no longer holds.
        "del" | "s" | "strike" => true,
        "a" => is_permalink(),
        "i" | "span" => element.attribute("aria-hidden") == Some("true") || is_named(element, &["icon", "icons"]),
        _ => false,
    }
}

pub fn is_hidden(element: Element) -> bool {
    let style = element.attribute("style").unwrap_or_default().replace(' ', "");
    element.has("hidden") || style.contains("display:none") || style.contains("visibility:hidden")
}

pub fn holds_main_content(element: Element) -> bool {
    let is_main = |inner: Element| matches!(inner.name(), "html" | "body" | "main") || inner.role() == "main";
    is_main(element) || element.descendants().any(is_main)
}

/// `is_in_content` says that it lies within the page's main part or an article.
pub fn is_furniture(element: Element, is_in_content: bool) -> bool {
    let roles = ["navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog", "alertdialog", "log"];
    let has_title = || element.descendants().any(|inner| inner.name() == "h1");
    let is_marked = match element.name() {
        "" | "#root" => return false,
        "nav" | "dialog" | "search" | "footer" => true,
        "header" => !is_in_content && !element.descendants().any(Element::is_heading),
        "aside" => !is_in_content,
        _ => roles.contains(&element.role()) || matches!(element.role(), "alert" | "status" | "tooltip"),
    };
    let names = ["nav", "navbar", "navigation", "breadcrumb", "breadcrumbs", "footer", "toc", "pagination"];
    let is_named_so = || matches!(element.name(), "div" | "ul" | "ol") && is_named(element, &names) && !has_title();
    (is_marked || element.has("data-floats") || is_named_so() || is_banner_or_chat(element))
        && !holds_main_content(element)
}

/// Whether a class or the id ends in one of the names. One that starts with `has-` or `with-` tells of a neighbour.
fn is_named(element: Element, names: &[&str]) -> bool {
    let own = ["class", "id"].into_iter().filter_map(|name| element.attribute(name)).flat_map(str::split_whitespace);
    own.filter(|own| !own.starts_with("has-") && !own.contains("with-"))
        .filter_map(|own| own.rsplit(['-', '_']).next())
        .any(|last| names.iter().any(|name| last.eq_ignore_ascii_case(name)))
}

fn is_banner_or_chat(element: Element) -> bool {
    let is_box = matches!(element.name(), "div" | "section" | "aside" | "form") || element.name().contains('-');
    let inner = element.descendants();
    let is_control = |inner: Element| matches!(inner.name(), "button" | "input" | "textarea");
    if !is_box || element.end() - element.place > MOST_NODES || !inner.clone().any(is_control) {
        return false;
    }
    let is_content = |inner: Element| matches!(inner.name(), "h1" | "summary" | "dt" | "table");
    // It may also be what holds both the banner and the content.
    if inner.clone().any(is_content) || inner.clone().filter(|inner| inner.is_heading()).count() > 1 {
        return false;
    }
    let (page, text) = (&language::any().page, element.text());
    let is_choice = |inner: Element| {
        let label = if inner.name() == "button" && !inner.has("aria-expanded") { inner.text() } else { String::new() };
        !label.ends_with('?') && (label.has_words(&page.accept) || label.has_words(&page.reject))
    };
    let is_composer = |inner: Element| {
        let hint = inner.attribute("placeholder").or(inner.attribute("aria-label")).unwrap_or_default();
        matches!(inner.name(), "input" | "textarea")
            && hint.has_words(&page.prompt)
            && !hint.has_words(&page.other_field)
    };
    (text.len() < LONGEST_BANNER && text.has_words(&page.consent) && inner.clone().any(is_choice))
        || (text.len() < LONGEST_CHAT && inner.clone().any(is_composer))
}

//! Reads a tree in order, and tells its titles from its text.

use super::furniture::{holds_main_content, is_furniture, is_hidden, is_never_read};
use super::outline::{Outline, QUESTION_MARKS};
use super::tree::{Element, Tree, is_block};
use super::{LONGEST_LABEL, Section, TitleKind, table};
use std::collections::HashSet;

#[derive(Default)]
struct Walk<'a> {
    outline: Outline,
    line: String,
    /// Whether the line has words outside its links.
    has_own_words: bool,
    /// The newest id that no text has followed, to which a link can lead.
    anchor: Option<&'a str>,
    /// The ids of what a control unfolds.
    controlled: HashSet<&'a str>,
}

#[derive(Clone, Copy, Default)]
struct Within {
    content: bool,
    link: bool,
    fold: bool,
}

pub fn sections(tree: &Tree) -> Vec<Section> {
    let controlled = tree.root().descendants().filter_map(|element| element.attribute("aria-controls"));
    let mut walk = Walk { controlled: controlled.flat_map(str::split_whitespace).collect(), ..Walk::default() };
    walk.visit(tree.root(), Within::default());
    walk.end_line(Within::default());
    walk.outline.finish()
}

impl<'a> Walk<'a> {
    fn visit(&mut self, element: Element<'a>, within: Within) {
        let name = element.name();
        if name.is_empty() {
            self.has_own_words |= !within.link && element.own_text().contains(char::is_alphabetic);
            return self.write(element.own_text());
        }
        if is_never_read(element) || is_furniture(element, within.content) {
            return;
        }
        let is_apart = is_block(name) || name == "br" || element.has("data-block");
        if is_apart || is_hidden(element) {
            self.end_line(within);
        }
        if is_hidden(element) && !within.fold && !self.can_be_unfolded(element) {
            return;
        }
        let id = element.attribute("id").or(element.attribute("name").filter(|_| name == "a"));
        self.anchor = id.filter(|id| (1..LONGEST_LABEL).contains(&id.len())).or(self.anchor);
        if let Some((title, kind)) = self.as_title(element, within) {
            self.end_line(within);
            return self.outline.begin(&title, kind, self.anchor.take());
        }
        match name {
            "button" | "label" if !element.text().ends_with(QUESTION_MARKS) => {}
            "pre" => self.outline.push(&element.text()),
            "table" if table::holds_data(element) => table::rows(element).iter().for_each(|row| self.outline.push(row)),
            _ => self.visit_children(element, within, is_apart),
        }
    }

    /// Keeps the line free of runs of spaces, so that looking at its ends takes no time.
    fn write(&mut self, text: &str) {
        for sign in text.chars() {
            if !sign.is_whitespace() {
                self.line.push(sign);
            } else if !self.line.is_empty() && !self.line.ends_with(' ') {
                self.line.push(' ');
            }
        }
    }

    fn visit_children(&mut self, element: Element<'a>, within: Within, is_apart: bool) {
        let name = element.name();
        let inner = Within {
            content: within.content || matches!(name, "main" | "article") || element.role() == "main",
            link: within.link || (name == "a" && element.has("href")),
            fold: within.fold || name == "details",
        };
        let place = matches!(name, "details" | "dl").then(|| self.outline.place());
        let is_answer = self.outline.awaits_answer();
        element.children().for_each(|child| self.visit(child, inner));
        if is_apart {
            self.end_line(inner);
        }
        if let Some(place) = place.filter(|_| !is_answer) {
            self.outline.resume(place);
        }
    }

    /// Other hidden text is a notice that does not apply, or was never meant for a reader.
    fn can_be_unfolded(&self, element: Element) -> bool {
        let is_title =
            |inner: &Element| inner.is_heading() || matches!(inner.name(), "summary" | "dt") || unfolds(*inner);
        self.outline.awaits_answer()
            || element.attribute("id").is_some_and(|id| self.controlled.contains(id))
            || element.attribute("hidden") == Some("until-found")
            || element.role() == "tabpanel"
            || element.descendants().filter(is_title).nth(1).is_some()
            || holds_main_content(element)
    }

    fn as_title(&self, element: Element, within: Within) -> Option<(String, TitleKind)> {
        let starts_line = || self.line.is_empty() || crate::site::words().question_mark.is_match(self.line.trim());
        let kind = match element.name() {
            _ if element.is_heading() => TitleKind::Heading,
            // Within an answer, a list of terms is a part of it.
            "dt" if self.outline.is_within_answer() && !element.text().ends_with(QUESTION_MARKS) => return None,
            "summary" | "dt" => TitleKind::Label,
            _ if unfolds(element) && self.line.is_empty() => TitleKind::Label,
            "a" if !Self::opens_answer(element) => return None,
            "a" | "b" | "strong" | "button" | "label" if !within.link && starts_line() => {
                return Some((element.text(), TitleKind::Label)).filter(|(text, _)| text.ends_with(QUESTION_MARKS));
            }
            _ => return None,
        };
        Some((element.text(), kind)).filter(|(text, _)| text.contains(char::is_alphanumeric))
    }

    /// Unlike an entry of a table of contents, the link leads to what stands right after it.
    fn opens_answer(link: Element) -> bool {
        let Some((_, target)) = link.attribute("href").and_then(|href| href.split_once('#')) else { return false };
        link.following()
            .take(4)
            .any(|next| next.attribute("id") == Some(target) || (target.is_empty() && is_hidden(next)))
    }

    fn end_line(&mut self, within: Within) {
        let line = std::mem::take(&mut self.line);
        if line.is_empty() {
            return;
        }
        // A line of nothing but links is a menu or a table of contents.
        if std::mem::take(&mut self.has_own_words) || !(line.contains(char::is_alphabetic) || within.link) {
            self.outline.add_paragraph(line.trim_end(), self.anchor);
        }
        self.anchor = None;
    }
}

fn unfolds(element: Element) -> bool {
    (element.has("aria-expanded") || element.has("aria-controls"))
        && !element.has("aria-haspopup")
        && element.role() != "tab"
        && element.end() - element.place < 20
        && !element.descendants().any(|inner| matches!(inner.name(), "p" | "ul" | "ol"))
}

//! Tells a chat's composer from the box of a comment section, a forum or a product's questions, before anything is sent.

use super::rank::message_area_of;
use super::score::{Score, features};
use super::survey::{Element, PageSurvey};
use crate::browser::Result;
use crate::widget::read::{ItemKind, View, ViewItem, without_author};
use crate::widget::words::{
    BOT, CHAT, GREETING, HasWords, ONESELF, POST_TOOL, PUBLIC, PUBLICITY, PUBLISH, is_name, is_stamp,
};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

/// How far above or below a field its list of posts is looked for.
const REACH: f64 = 900.0;
/// How many levels above a field's own form that list may be.
const MOST_WIDENINGS: usize = 3;

// Signs of a public box. The report shows their reasons.
features! {
    LABEL_SAYS_POSTS = 4.0, "its label speaks of posts";
    BUTTON_PUBLISHES = 4.0, "its button publishes";
    HEADING_SAYS_POSTS = 3.0, "its heading speaks of posts";
    SAYS_OTHERS_SEE_IT = 3.0, "the page says that others will see it";
    MARKUP_SAYS_POSTS = 2.0, "its markup is that of posts";
    SEVERAL_AUTHORS = 2.0, "several people have written beside it";
    DATED_POSTS = 3.0, "their posts are dated";
    POST_TOOLS = 2.0, "the posts can be answered or reported";
    NO_GREETING = 1.0, "what is already there is no greeting";
}

// Signs of a chat, which are weighed against them.
features! {
    EXPECTED = 2.0, "a chat was promised";
    FLOATS = 1.0, "it floats over the page";
    NAMED_CHAT = 2.0, "it is called a chat";
    HEADING_SAYS_CHAT = 2.0, "its heading names a chat";
    ANNOUNCED_LIST = 1.0, "its list is announced to screen readers";
    EMPTY_LIST = 1.0, "an empty list waits for messages";
    BOT_AMONG_AUTHORS = 3.0, "a bot or the user is among the authors";
}

/// The reasons to think that other people will read what is sent from this field. With none, it is a chat's.
/// `is_expected` says that the case, or the control that brought the field up, promised a chat.
pub async fn signs_of_public_posting(
    field: &Element,
    survey: &PageSurvey,
    is_expected: bool,
) -> Result<Vec<&'static str>> {
    let request = json!({ "composer": { "id": field.id, "typed": true }, "scope": field.overlay, "bubbles": [], "selectors": {} });
    let view: View = survey.target(field).frame.call("view", request).await?;
    let section = Section::around(field, survey, &view);
    let (public, private) = (section.signs_of_public_box(), section.signs_of_chat(is_expected));
    tracing::debug!("As a public box, the field has the score {public}\nAs a chat, it has {private}");
    Ok(if public.total() > private.total() { public.reasons() } else { Vec::new() })
}

/// The part of the page to which a field belongs.
struct Section<'a> {
    field: &'a Element,
    survey: &'a PageSurvey,
    view: &'a View,
    items: Vec<&'a ViewItem>,
    /// Its headings and labels, and the title of its frame.
    titles: Vec<&'a str>,
    /// The texts in the scrolling area beside the field, if there is one.
    listed: Option<Vec<&'a ViewItem>>,
    is_list_announced: bool,
    /// The names on the entries of its list, with whether the entries also have dates.
    authors: (BTreeSet<&'a str>, bool),
}

impl<'a> Section<'a> {
    fn around(field: &'a Element, survey: &'a PageSurvey, view: &'a View) -> Self {
        let is_other_layer = |id| !field.is_inside(id) && survey.overlays.iter().any(|overlay| overlay.id == id);
        let own = view.composer.as_ref().map(|state| state.rect).unwrap_or_default();
        let near: Vec<_> = view
            .items
            .iter()
            .filter(|item| !item.outside && !item.text.is_empty() && view.element(item).rect.distance(own) < REACH)
            .filter(|item| !view.ancestry(item.node).any(|node| is_other_layer(view.nodes[node].id)))
            .collect();
        let inside = |node| near.iter().copied().filter(|item| view.contains(node, item.node)).collect::<Vec<_>>();
        let area = message_area_of(field, survey).filter(|area| area.scrolls || area.declared);
        let is_list_announced = area.is_some_and(|area| area.declared);
        let area = area.and_then(|area| view.node_by_id(area.id));
        let panel = view.node_by_id(field.panel).unwrap_or(0);
        // A form for comments may be tall by itself, with its posts and heading further out.
        let is_whole = |node: &usize| {
            area.is_some_and(|area| view.contains(*node, area))
                || inside(*node).iter().any(|item| is_heading(view, item))
        };
        let top = view
            .nodes
            .get(panel)
            .and_then(|_| view.ancestry(panel).take(MOST_WIDENINGS + 1).find(is_whole))
            .unwrap_or(panel);
        let items = inside(top);
        let listed =
            area.map(|area| inside(area).into_iter().filter(|item| item.kind == ItemKind::Text).collect::<Vec<_>>());
        let is_title = |item: &&&ViewItem| {
            item.kind == ItemKind::Text
                && view.element(item).rect.y < own.y
                && !area.is_some_and(|area| view.contains(area, item.node))
        };
        let first = items.first().filter(is_title).filter(|item| top > 0 && item.text.len() < 80);
        let heading = items.iter().filter(is_title).rfind(|item| is_heading(view, item));
        let mut titles: Vec<_> = first.into_iter().chain(heading).map(|item| item.text.as_str()).collect();
        titles.extend((titles.is_empty() && !field.floats).then_some(field.heading.as_str()));
        titles.extend((field.document > 0).then_some(survey.documents[field.document].title.as_str()));
        Self { field, survey, view, authors: authors(view, top, &items), items, titles, listed, is_list_announced }
    }

    fn signs_of_public_box(&self) -> Score {
        let (field, (authors, are_dated)) = (self.field, &self.authors);
        let is_public = |text: &str| text.has_words(&PUBLIC) && !text.has_words(&BOT);
        let publishes = |control: &Element| {
            control.document == field.document
                && control.overlay == field.overlay
                && control.rect.distance(field.rect) < 100.0
                && control.rect.bottom() > field.rect.y
                && control.text.split(' ').count() <= 3
                && control.label().has_words(&PUBLISH)
        };
        let tools = self.items.iter().filter(|item| item.text.len() < 24 && item.text.has_words(&POST_TOOL)).count();
        Score::of([
            (&LABEL_SAYS_POSTS, is_public(&field.wording())),
            (&BUTTON_PUBLISHES, self.survey.clickables.iter().any(publishes)),
            (&HEADING_SAYS_POSTS, self.titles.iter().any(|title| is_public(title))),
            (&SAYS_OTHERS_SEE_IT, self.items.iter().any(|item| item.text.has_words(&PUBLICITY))),
            (&MARKUP_SAYS_POSTS, is_public(&field.container_words) || is_public(&field.words)),
            (&SEVERAL_AUTHORS, authors.len() > 1),
            (&DATED_POSTS, authors.len() > 2 && *are_dated),
            (&POST_TOOLS, tools > 1),
            (&NO_GREETING, self.holds_plain_posts()),
        ])
    }

    fn signs_of_chat(&self, is_expected: bool) -> Score {
        let field = self.field;
        let names_chat = |text: &str| text.has_words(&BOT) || text.to_lowercase().contains("chat");
        let is_markup_of_chat = [&field.words, &field.container_words].iter().any(|words| names_chat(words));
        Score::of([
            (&EXPECTED, is_expected),
            (&FLOATS, field.floats),
            (&NAMED_CHAT, names_chat(&field.wording()) || is_markup_of_chat),
            (
                &HEADING_SAYS_CHAT,
                self.titles
                    .iter()
                    .any(|title| names_chat(title) || (title.has_words(&CHAT) && !title.has_words(&PUBLIC))),
            ),
            (&ANNOUNCED_LIST, self.is_list_announced),
            (&EMPTY_LIST, self.listed.as_ref().is_some_and(Vec::is_empty)),
            (&BOT_AMONG_AUTHORS, self.authors.0.iter().any(|name| name.has_words(&BOT) || name.has_words(&ONESELF))),
        ])
    }

    /// Before the first message, a chat's list holds nothing, or bubbles, or a greeting.
    fn holds_plain_posts(&self) -> bool {
        let Some(listed) = self.listed.as_ref().filter(|listed| !listed.is_empty()) else { return false };
        let is_in_bubble = |item: &&ViewItem| {
            let mut around =
                self.view.ancestry(item.node).map(|node| &self.view.nodes[node]).take_while(|node| !node.scrolls);
            around.any(|node| node.fill.is_some())
        };
        let greets = |item: &&ViewItem| item.text.has_words(&GREETING) || item.text.has_words(&BOT);
        let asks = listed.last().is_some_and(|item| item.text.ends_with(['?', '？', '؟']));
        !(listed.iter().any(is_in_bubble) || listed.iter().any(greets) || asks)
    }
}

fn is_heading(view: &View, item: &ViewItem) -> bool {
    view.ancestry(item.node)
        .take(3)
        .any(|node| matches!(view.nodes[node].tag.as_str(), "h1" | "h2" | "h3" | "h4" | "legend"))
}

/// The largest set of names on similar siblings below `top`, and whether those siblings have dates too.
fn authors<'a>(view: &'a View, top: usize, items: &[&'a ViewItem]) -> (BTreeSet<&'a str>, bool) {
    let mut texts_of: BTreeMap<usize, Vec<&ViewItem>> = BTreeMap::new();
    for item in items.iter().filter(|item| item.kind == ItemKind::Text) {
        for node in view.ancestry(item.node).take_while(|&node| node != top) {
            texts_of.entry(node).or_default().push(item);
        }
    }
    let mut lists: BTreeMap<_, (BTreeSet<_>, bool)> = BTreeMap::new();
    for (node, texts) in texts_of {
        let node = &view.nodes[node];
        let (names, are_dated) = lists.entry((node.parent, &node.tag, node.class.split(' ').next())).or_default();
        names.extend(byline(&texts).filter(|_| node.block));
        *are_dated |= texts.iter().any(|item| item.time || is_stamp(&item.text));
    }
    lists.into_values().max_by_key(|(names, _)| names.len()).unwrap_or_default()
}

/// The name at either end of an entry, which is drawn otherwise than the rest or comes before a colon.
fn byline<'a>(texts: &[&'a ViewItem]) -> Option<&'a str> {
    let (first, last) = (*texts.first()?, *texts.last()?);
    let stands_out = |item: &&ViewItem| {
        is_name(&item.text) && texts.iter().any(|other| other.appearance != item.appearance || other.size != item.size)
    };
    let prefix = || without_author(&first.text).map(|rest| first.text[..first.text.len() - rest.len()].trim());
    let name = [first, last].into_iter().find(stands_out).map(|item| item.text.as_str());
    // The items of a bulleted list are subjects, not authors.
    name.or_else(|| prefix().filter(|name| is_name(name))).filter(|_| first.marker.is_empty())
}

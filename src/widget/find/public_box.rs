//! Tells a chat's composer from the box of a comment section, a forum or a product's questions, before anything is sent.

use super::rank::log_of;
use super::scene::{Element, Scene};
use crate::browser::Result;
use crate::widget::read::{Item, Kind, View, without_author};
use crate::widget::words::{
    BOT, CHAT, GREETING, ONESELF, POST_TOOL, PUBLIC, PUBLICITY, PUBLISH, Says, is_name, is_stamp,
};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

/// How far above or below a field its list of posts is looked for.
const REACH: f64 = 900.0;
/// How many levels above a field's own form that list may be.
const MOST_WIDENINGS: usize = 3;

/// The reasons to think that other people will read what is sent from this field. With none, it is a chat's.
/// `is_expected` says that the case, or the control that brought the field up, promised a chat.
pub async fn reasons_to_doubt(field: &Element, scene: &Scene, is_expected: bool) -> Result<Vec<&'static str>> {
    let request = json!({ "composer": { "id": field.id, "typed": true }, "scope": field.overlay, "bubbles": [], "selectors": {} });
    let view: View = scene.target(field).frame.call("view", request).await?;
    let section = Section::around(field, scene, &view);
    let (public, private) = (section.signs_of_public_box(), section.signs_of_chat(is_expected));
    tracing::debug!(?public, ?private, "signs of a public box, and of a chat");
    let weight = |signs: &[Sign]| signs.iter().map(|(weight, _)| weight).sum::<u8>();
    Ok(if weight(&public) > weight(&private) {
        public.into_iter().map(|(_, reason)| reason).collect()
    } else {
        Vec::new()
    })
}

/// Its weight and its reason.
type Sign = (u8, &'static str);

fn those_that_hold<const N: usize>(signs: [(bool, u8, &'static str); N]) -> Vec<Sign> {
    signs.into_iter().filter(|(holds, ..)| *holds).map(|(_, weight, reason)| (weight, reason)).collect()
}

/// The part of the page to which a field belongs.
struct Section<'a> {
    field: &'a Element,
    scene: &'a Scene,
    view: &'a View,
    items: Vec<&'a Item>,
    /// Its headings and labels, and the title of its frame.
    titles: Vec<&'a str>,
    /// The texts in the scrolling area beside the field, if there is one.
    listed: Option<Vec<&'a Item>>,
    /// The names on the entries of its list, with whether the entries also have dates.
    authors: (BTreeSet<&'a str>, bool),
}

impl<'a> Section<'a> {
    fn around(field: &'a Element, scene: &'a Scene, view: &'a View) -> Self {
        let is_other_layer = |id| !field.is_inside(id) && scene.overlays.iter().any(|overlay| overlay.id == id);
        let own = view.composer.as_ref().map(|state| state.rect).unwrap_or_default();
        let near: Vec<_> = view
            .items
            .iter()
            .filter(|item| !item.outside && !item.text.is_empty() && view.element(item).rect.distance(own) < REACH)
            .filter(|item| !view.lineage(item.node).any(|node| is_other_layer(view.nodes[node].id)))
            .collect();
        let inside = |node| near.iter().copied().filter(|item| view.contains(node, item.node)).collect::<Vec<_>>();
        let log =
            log_of(field, scene).filter(|log| log.scrolls || log.declared).and_then(|log| view.node_by_id(log.id));
        let panel = view.node_by_id(field.panel).unwrap_or(0);
        // A form for comments may be tall by itself, with its posts and heading further out.
        let is_whole = |node: &usize| {
            log.is_some_and(|log| view.contains(*node, log)) || inside(*node).iter().any(|item| is_heading(view, item))
        };
        let top = view
            .nodes
            .get(panel)
            .and_then(|_| view.lineage(panel).take(MOST_WIDENINGS + 1).find(is_whole))
            .unwrap_or(panel);
        let items = inside(top);
        let listed = log.map(|log| inside(log).into_iter().filter(|item| item.kind == Kind::Text).collect::<Vec<_>>());
        let is_title = |item: &&&Item| {
            item.kind == Kind::Text
                && view.element(item).rect.y < own.y
                && !log.is_some_and(|log| view.contains(log, item.node))
        };
        let first = items.first().filter(is_title).filter(|item| top > 0 && item.text.len() < 80);
        let heading = items.iter().filter(is_title).rfind(|item| is_heading(view, item));
        let mut titles: Vec<_> = first.into_iter().chain(heading).map(|item| item.text.as_str()).collect();
        titles.extend((titles.is_empty() && !field.floats).then_some(field.heading.as_str()));
        titles.extend((field.document > 0).then_some(scene.documents[field.document].title.as_str()));
        Self { field, scene, view, authors: authors(view, top, &items), items, titles, listed }
    }

    fn signs_of_public_box(&self) -> Vec<Sign> {
        let (field, (authors, are_dated)) = (self.field, &self.authors);
        let is_public = |text: &str| text.says(&PUBLIC) && !text.says(&BOT);
        let publishes = |control: &Element| {
            control.document == field.document
                && control.overlay == field.overlay
                && control.rect.distance(field.rect) < 100.0
                && control.rect.bottom() > field.rect.y
                && control.text.split(' ').count() <= 3
                && control.label().says(&PUBLISH)
        };
        let tools = self.items.iter().filter(|item| item.text.len() < 24 && item.text.says(&POST_TOOL)).count();
        those_that_hold([
            (is_public(&field.wording()), 4, "its label speaks of posts"),
            (self.scene.pressables.iter().any(publishes), 4, "its button publishes"),
            (self.titles.iter().any(|title| is_public(title)), 3, "its heading speaks of posts"),
            (self.items.iter().any(|item| item.text.says(&PUBLICITY)), 3, "the page says that others will see it"),
            (is_public(&field.setting) || is_public(&field.words), 2, "its markup is that of posts"),
            (authors.len() > 1, 2, "several people have written beside it"),
            (authors.len() > 2 && *are_dated, 3, "their posts are dated"),
            (tools > 1, 2, "the posts can be answered or reported"),
            (self.holds_plain_posts(), 1, "what is already there is no greeting"),
        ])
    }

    fn signs_of_chat(&self, is_expected: bool) -> Vec<Sign> {
        let field = self.field;
        let names_chat = |text: &str| text.says(&BOT) || text.to_lowercase().contains("chat");
        let is_markup_of_chat = [&field.words, &field.setting].iter().any(|words| names_chat(words));
        those_that_hold([
            (is_expected, 2, "a chat was promised"),
            (field.floats, 1, "it floats over the page"),
            (names_chat(&field.wording()) || is_markup_of_chat, 2, "it is called a chat"),
            (
                self.titles.iter().any(|title| names_chat(title) || (title.says(&CHAT) && !title.says(&PUBLIC))),
                2,
                "its heading names a chat",
            ),
            (log_of(field, self.scene).is_some_and(|log| log.declared), 1, "its list is announced to screen readers"),
            (self.listed.as_ref().is_some_and(Vec::is_empty), 1, "an empty list waits for messages"),
            (
                self.authors.0.iter().any(|name| name.says(&BOT) || name.says(&ONESELF)),
                3,
                "a bot or the user is among the authors",
            ),
        ])
    }

    /// Before the first message, a chat's list holds nothing, or bubbles, or a greeting.
    fn holds_plain_posts(&self) -> bool {
        let Some(listed) = self.listed.as_ref().filter(|listed| !listed.is_empty()) else { return false };
        let is_in_bubble = |item: &&Item| {
            let mut around =
                self.view.lineage(item.node).map(|node| &self.view.nodes[node]).take_while(|node| !node.scrolls);
            around.any(|node| node.fill.is_some())
        };
        let greets = |item: &&Item| item.text.says(&GREETING) || item.text.says(&BOT);
        let asks = listed.last().is_some_and(|item| item.text.ends_with(['?', '？', '؟']));
        !(listed.iter().any(is_in_bubble) || listed.iter().any(greets) || asks)
    }
}

fn is_heading(view: &View, item: &Item) -> bool {
    view.lineage(item.node)
        .take(3)
        .any(|node| matches!(view.nodes[node].tag.as_str(), "h1" | "h2" | "h3" | "h4" | "legend"))
}

/// The most names that stand on like siblings below `top`, and whether those siblings have dates too.
fn authors<'a>(view: &'a View, top: usize, items: &[&'a Item]) -> (BTreeSet<&'a str>, bool) {
    let mut texts_of: BTreeMap<usize, Vec<&Item>> = BTreeMap::new();
    for item in items.iter().filter(|item| item.kind == Kind::Text) {
        for node in view.lineage(item.node).take_while(|&node| node != top) {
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

/// The name at either end of an entry, which is drawn otherwise than the rest or stands before a colon.
fn byline<'a>(texts: &[&'a Item]) -> Option<&'a str> {
    let (first, last) = (*texts.first()?, *texts.last()?);
    let stands_out = |item: &&Item| {
        is_name(&item.text) && texts.iter().any(|other| other.ink != item.ink || other.size != item.size)
    };
    let prefix = || without_author(&first.text).map(|rest| first.text[..first.text.len() - rest.len()].trim());
    let name = [first, last].into_iter().find(stands_out).map(|item| item.text.as_str());
    // The items of a bulleted list are subjects, not authors.
    name.or_else(|| prefix().filter(|name| is_name(name))).filter(|_| first.marker.is_empty())
}

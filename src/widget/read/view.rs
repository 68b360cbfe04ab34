//! A snapshot of the chat: its text, controls and shapes in reading order, with the elements that hold them.

use crate::widget::geometry::Rect;
use crate::widget::target::FieldState;
use crate::widget::words::{HasWords, STOP, is_stamp, is_working, key};
use serde::{Deserialize, Serialize};

/// How far an item is from the one before it.
pub const SPACE: u8 = 1;
pub const CELL: u8 = 2;
pub const LINE: u8 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    #[default]
    Text,
    Control,
    Field,
    /// Something drawn that has no text: a picture, a dot, an empty bubble.
    Shape,
    /// A citation's number, a line's number or the caption of a block of code. It is no part of the text around it.
    Mark,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewItem {
    pub kind: ItemKind,
    pub node: usize,
    pub gap: u8,
    /// It changed somewhere outside the chat's panel.
    pub outside: bool,
    pub text: String,
    pub name: String,
    /// The bullet or number drawn before it.
    pub marker: String,
    pub size: f64,
    /// The colour and weight of text, or a hash of an icon's drawing.
    pub appearance: String,
    pub link: Option<String>,
    pub struck: bool,
    pub time: bool,
    pub picture: bool,
    /// It is the text of a formula, a picture or a block of code, which is drawn in a way of its own.
    pub embedded: bool,
    pub monospaced: bool,
    pub centred: bool,
    /// Its markup calls it a status, an alert or a note.
    pub announced: bool,
    /// Text under a pointing hand.
    pub pressable: bool,
    /// Its link leads to another page.
    pub leaves_page: bool,
    /// A radio button or a check box.
    pub toggles: bool,
    /// Its markup says that it hides something.
    pub collapsed: bool,
    pub disabled: bool,
    /// A control by its markup, not only by its pointer.
    pub declared: bool,
    pub moving: bool,
    /// The page itself marks it as busy.
    pub working: bool,
    /// It matches the case's `busy` selector.
    pub busy: bool,
    /// It is inside the case's `reply` selector.
    pub in_reply_selector: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub id: u64,
    pub parent: Option<usize>,
    pub tag: String,
    pub class: String,
    #[serde(rename = "box")]
    pub rect: Rect,
    pub block: bool,
    pub scrolls: bool,
    /// The background colour, if it has a background or an outline.
    pub fill: Option<String>,
    /// The number of children, given only for long lists.
    pub children: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// Differs after every load of the page.
    pub document: u64,
    pub version: u64,
    /// How long before this look the page last changed.
    pub age_ms: u64,
    pub items: Vec<ViewItem>,
    pub nodes: Vec<Node>,
    pub composer: Option<FieldState>,
}

impl ViewItem {
    pub fn is_pressable(&self) -> bool {
        self.kind == ItemKind::Control || self.pressable
    }

    /// A sentence or a live button that is no sign of work.
    pub fn may_be_notice(&self) -> bool {
        let is_readable = matches!(self.kind, ItemKind::Text | ItemKind::Control) && !self.disabled && !self.moving;
        is_readable
            && key(&self.text).len() >= 12
            && !is_working(&self.text)
            && !is_stamp(&self.text)
            && !self.text.has_words(&STOP)
    }

    /// That of a text.
    pub fn color(&self) -> &str {
        self.appearance.split_inclusive(')').next().unwrap_or_default()
    }
}

impl View {
    pub fn element(&self, item: &ViewItem) -> &Node {
        &self.nodes[item.node]
    }

    /// The node and its ancestors, innermost first.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The nodes from `node` up to, but without, `top`.
    pub fn between(&self, node: usize, top: usize) -> impl Iterator<Item = &Node> {
        self.ancestry(node).take_while(move |&node| node != top).map(|node| &self.nodes[node])
    }

    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        self.ancestry(inner).take_while(|&node| node >= outer).any(|node| node == outer)
    }

    pub fn common_ancestor(&self, a: usize, b: usize) -> Option<usize> {
        self.ancestry(a).find(|&ancestor| self.contains(ancestor, b))
    }

    /// The child of `top` that holds `node`.
    pub fn branch(&self, top: usize, node: usize) -> Option<usize> {
        self.ancestry(node).find(|&ancestor| self.nodes[ancestor].parent == Some(top))
    }

    /// Whether it is the rail or the thumb of a scroll bar that the page draws itself, and shows for a while after each move.
    pub fn is_scroll_bar(&self, item: &ViewItem) -> bool {
        let is_rail = |node: usize| self.nodes[node].rect.width <= 20.0 && self.nodes[node].rect.height >= 100.0;
        item.kind == ItemKind::Shape && !item.moving && !item.working && self.ancestry(item.node).take(2).any(is_rail)
    }

    pub fn node_by_id(&self, id: u64) -> Option<usize> {
        self.nodes.iter().position(|node| node.id == id)
    }

    pub fn takes_typing(&self) -> bool {
        self.composer.as_ref().is_some_and(|composer| composer.shown && !composer.locked)
    }

    pub fn composer_node(&self) -> Option<usize> {
        let id = self.composer.as_ref()?.id;
        self.items.iter().find(|item| item.kind == ItemKind::Field && self.element(item).id == id).map(|item| item.node)
    }

    /// The runs of text inside the panel, with their places among the items.
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = (usize, &ViewItem)> {
        self.items.iter().enumerate().filter(|(_, item)| item.kind == ItemKind::Text && !item.outside)
    }

    /// The last items and where they are, one on each line, for the debugging log.
    pub fn outline(&self) -> String {
        let line = |item: &ViewItem| {
            let path: Vec<_> = self
                .ancestry(item.node)
                .take(6)
                .map(|node| format!("{}.{}", self.nodes[node].tag, self.nodes[node].class))
                .collect();
            let text: String = item.text.chars().take(60).collect();
            let state = [(item.outside, "outside "), (item.moving, "moving "), (item.disabled, "disabled ")]
                .map(|(is, word)| if is { word } else { "" });
            format!(
                "  {}{:?} {text:?} {:?} {} {} in {}\n",
                state.concat(),
                item.kind,
                item.name,
                item.size,
                item.appearance,
                path.join(" < ")
            )
        };
        self.items.iter().skip(self.items.len().saturating_sub(60)).map(line).collect()
    }

    /// The markup and colours right around an item, which differ between our messages and the bot's.
    pub fn style_signature(&self, item: &ViewItem) -> String {
        let around = self.ancestry(item.node).take(4).map(|node| &self.nodes[node]);
        around.map(|node| format!("{}.{} {:?};", node.tag, node.class, node.fill)).collect()
    }
}

#[test]
fn a_thumb_in_a_rail_is_a_scroll_bar_and_a_caret_in_a_message_is_not() {
    let is_scroll_bar = |width, height| {
        let node =
            |parent, width, height| Node { parent, rect: Rect { width, height, ..Rect::default() }, ..Node::default() };
        let view = View { nodes: vec![node(None, width, height), node(Some(0), 6.0, 24.0)], ..View::default() };
        view.is_scroll_bar(&ViewItem { kind: ItemKind::Shape, node: 1, ..ViewItem::default() })
    };
    assert!(is_scroll_bar(15.0, 400.0) && !is_scroll_bar(300.0, 400.0) && !is_scroll_bar(15.0, 24.0));
}

//! Groups runs of text into lines, and describes how a line is drawn.

use super::anchor::without_author;
use super::folding::is_fold_control;
use super::view::{CELL, ItemKind, LINE, Node, SPACE, View, ViewItem};
use crate::widget::words::{key, masked};

/// The tags that Markdown makes inside a message.
const PROSE_TAGS: [&str; 21] = [
    "p",
    "li",
    "ul",
    "ol",
    "pre",
    "code",
    "blockquote",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "table",
    "thead",
    "tbody",
    "tr",
    "td",
    "th",
    "dl",
    "dd",
];

#[derive(Clone, Debug)]
pub struct Line {
    /// Places among the view's items; never empty.
    pub items: Vec<usize>,
    pub text: String,
    pub key: String,
}

/// How the bot's own text is drawn, and the element that holds one message's worth of it.
#[derive(Clone, Debug, PartialEq)]
pub struct ReplyStyle {
    pub size: f64,
    pub appearance: String,
    tag: String,
    classes: Vec<String>,
    fill: Option<String>,
}

/// A text around messages, such as a name or a time, with its style.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub style: String,
    pub text: String,
}

impl Label {
    pub fn of(view: &View, item: &ViewItem, text: &str) -> Self {
        let element = view.element(item);
        Self {
            style: format!("{} {} {} {}", element.tag, element.class, item.size, item.appearance),
            text: masked(text),
        }
    }
}

impl ReplyStyle {
    /// The style of `item`, whose message lies below the node `top`.
    pub fn of(view: &View, item: &ViewItem, top: usize) -> Self {
        let is_holder = |node: &&Node| node.block && !PROSE_TAGS.contains(&node.tag.as_str());
        let around = || view.between(item.node, top);
        let is_distinct = |node: &&Node| !node.class.is_empty() || node.fill.is_some();
        let holder = around().filter(is_holder).find(is_distinct).or(around().last()).unwrap_or(view.element(item));
        Self {
            size: item.size,
            appearance: item.appearance.clone(),
            tag: holder.tag.clone(),
            fill: holder.fill.clone(),
            classes: holder.class.split_whitespace().map(str::to_owned).collect(),
        }
    }

    /// Classes that mark a state, such as "last" or "streaming", may come and go.
    fn is_holder(&self, node: &Node) -> bool {
        let own = node.class.split_whitespace().count();
        let shared =
            node.class.split_whitespace().filter(|class| self.classes.iter().any(|known| known == class)).count();
        node.tag == self.tag
            && ((own + self.classes.len() == 0 && node.fill == self.fill)
                || (shared > 0
                    && (shared == own.min(self.classes.len()) || shared * 3 >= own.max(self.classes.len()) * 2)))
    }

    /// Whether this node holds one of the bot's messages, rather than being a part of one.
    pub fn is_bubble(&self, view: &View, node: usize) -> bool {
        let inner = (node..view.nodes.len()).take_while(|&inner| view.contains(node, inner));
        inner.take(20).any(|inner| self.is_holder(&view.nodes[inner]))
    }

    pub fn holds(&self, view: &View, item: &ViewItem) -> bool {
        view.ancestry(item.node).any(|node| self.is_holder(&view.nodes[node]))
    }

    pub fn has_style_of(&self, item: &ViewItem) -> bool {
        (self.size - item.size).abs() < 0.1 && self.appearance == item.appearance
    }

    pub fn draws(&self, view: &View, item: &ViewItem) -> bool {
        self.has_style_of(item) && self.holds(view, item)
    }
}

impl Line {
    /// Takes a leading "Name:" off, if `is_label` accepts the line's first item, that name and the rest.
    pub fn remove_author(
        &mut self,
        view: &View,
        is_label: impl FnOnce(&ViewItem, &str, &str) -> bool,
    ) -> Option<Label> {
        let (first, rest) = (self.first(view), without_author(&self.text)?);
        let author = &self.text[..self.text.len() - rest.len()];
        let label = is_label(first, author, rest).then(|| Label::of(view, first, author))?;
        (self.key, self.text) = (key(rest), rest.to_owned());
        Some(label)
    }

    pub fn new(view: &View, items: Vec<usize>) -> Self {
        let mut text = String::new();
        for (position, item) in items.iter().map(|&index| &view.items[index]).enumerate() {
            let gap = if position == 0 { 0 } else { item.gap };
            text.push_str(match gap {
                0 => "",
                SPACE => " ",
                CELL => " | ",
                _ => " ",
            });
            // The marks keep a withdrawn price from reading as the current one.
            text.push_str(&if item.struck { format!("~~{}~~", item.text) } else { item.text.clone() });
        }
        Self { key: key(&text), text, items }
    }

    pub fn first<'a>(&self, view: &'a View) -> &'a ViewItem {
        &view.items[self.items[0]]
    }

    /// The run that sets the line's style.
    pub fn main<'a>(&self, view: &'a View) -> &'a ViewItem {
        let items = self.items.iter().map(|&index| &view.items[index]);
        items.rev().max_by_key(|item| item.text.len()).unwrap_or(self.first(view))
    }

    pub fn is_short(&self) -> bool {
        self.text.chars().count() <= 40 && self.text.split_whitespace().count() <= 6
    }

    /// Whether it is part of a list, a table or a code block, where short and odd lines are usual.
    pub fn is_structured(&self, view: &View, top: usize) -> bool {
        let first = self.first(view);
        let mut around = view.between(first.node, top).filter(|node| node.parent != Some(top));
        !first.marker.is_empty() || around.any(|node| matches!(node.tag.as_str(), "td" | "th" | "pre" | "dd" | "dt"))
    }
}

/// The text among `items`, line by line.
pub fn group(view: &View, items: &[usize]) -> Vec<Line> {
    let mut lines: Vec<Vec<usize>> = Vec::new();
    let mut previous: Option<usize> = None;
    let is_read = |item: &ViewItem| item.kind == ItemKind::Text && !is_fold_control(item);
    for &index in items.iter().filter(|&&index| is_read(&view.items[index])) {
        let is_joined = previous.is_some_and(|previous| previous < index && gap_between(view, previous, index) < LINE);
        match lines.last_mut().filter(|_| is_joined) {
            Some(line) => line.push(index),
            None => lines.push(vec![index]),
        }
        previous = Some(index);
    }
    lines.into_iter().map(|items| Line::new(view, items)).collect()
}

pub fn lines_of(view: &View, items: &[usize]) -> Vec<String> {
    group(view, items).into_iter().map(|line| line.text).collect()
}

/// The widest gap on the way from one item to a later one. An icon inside a sentence does not break it.
pub fn gap_between(view: &View, from: usize, to: usize) -> u8 {
    let gaps = view.items.get(from + 1..=to).unwrap_or_default().iter();
    let is_inline_icon = |item: &&ViewItem| item.kind == ItemKind::Shape && item.gap < LINE;
    gaps.filter(|item| !is_inline_icon(item)).map(|item| item.gap).max().unwrap_or(LINE + 1)
}

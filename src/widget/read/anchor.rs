//! Finds our own message on the page. That place is the anchor: what appears next to it is the reply.

use super::profile::WidgetProfile;
use super::view::{ItemKind, LINE, View, ViewItem};
use crate::widget::words::{is_stamp, key, masked, single_spaced};
use regex::Regex;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

/// A widget that shortens long messages shows at least this much.
const SHORTEST_PREVIEW: usize = 40;
/// Shorter messages must match to the letter, or the bot's "Hello!" would pass for our "Hello".
const LONGEST_EXACT: usize = 12;

/// The page just before the message was sent.
#[derive(Debug, Default)]
pub struct Baseline {
    pairs: HashSet<(u64, String)>,
    elements: HashSet<u64>,
    counts: HashMap<String, usize>,
    /// The short texts that hold digits, without them.
    numbered: HashSet<String>,
    /// For each earlier copy of the message, its element and how much text lay on its newer side.
    copies: Vec<(u64, usize)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Anchor {
    pub items: Range<usize>,
    pub element: u64,
    /// The author is written before the message in the same run of text, as in "You: Hello".
    pub has_prefix: bool,
}

/// The parts of the page around the anchor, as nodes of one view.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Holds the messages and the composer.
    pub panel: usize,
    /// Holds the messages.
    pub list: usize,
    /// Holds the composer and its controls, and no message.
    pub composer: Option<usize>,
}

impl Bounds {
    pub fn holds_in_list(self, view: &View, item: &ViewItem) -> bool {
        !item.outside
            && view.contains(self.list, item.node)
            && !self.composer.is_some_and(|composer| view.contains(composer, item.node))
    }
}

fn has_text(item: &ViewItem) -> bool {
    !item.outside && !item.text.is_empty()
}

impl Baseline {
    pub fn new(view: &View, message: &str, profile: &WidgetProfile) -> Self {
        let mut baseline = Self::default();
        for item in view.items.iter().filter(|item| has_text(item)) {
            let element = view.element(item).id;
            baseline.pairs.insert((element, item.text.clone()));
            baseline.elements.insert(element);
            baseline
                .numbered
                .extend((item.text.len() < 80 && item.text.contains(char::is_numeric)).then(|| masked(&item.text)));
            *baseline.counts.entry(item.text.clone()).or_default() += 1;
        }
        baseline.copies = copies(view, message, profile)
            .iter()
            .map(|copy| (copy.element, newer_texts(view, copy, profile)))
            .collect();
        baseline
    }

    pub fn has(&self, view: &View, item: &ViewItem) -> bool {
        self.pairs.contains(&(view.element(item).id, item.text.clone()))
    }

    pub fn had_text_in(&self, element: u64) -> bool {
        self.elements.contains(&element)
    }

    pub fn has_text_starting(&self, start: &str) -> bool {
        self.counts.keys().any(|text| text.starts_with(start))
    }

    pub fn has_text_holding(&self, part: &str) -> bool {
        self.counts.keys().any(|text| text.contains(part))
    }

    pub fn has_but_for_digits(&self, text: &str) -> bool {
        self.numbered.contains(&masked(text))
    }

    pub fn count(&self, text: &str) -> usize {
        self.counts.get(text).copied().unwrap_or_default()
    }

    /// In a box that shows one answer at a time, the same text is new again once it has been gone.
    pub fn forget_vanished(&mut self, view: &View) {
        let shown: HashSet<_> = view.items.iter().map(|item| item.text.as_str()).collect();
        if shown.len() > 1 {
            self.pairs.retain(|(_, text)| shown.contains(text.as_str()));
            self.counts.retain(|text, _| shown.contains(text.as_str()));
        }
    }
}

/// Every place where the message appears as a whole, in reading order. A widget may render or drop the tags in it.
fn copies(view: &View, message: &str, profile: &WidgetProfile) -> Vec<Anchor> {
    static TAG: LazyLock<Regex> = crate::pattern!(r"</?[a-zA-Z][^<>]*>");
    let found = copies_of(view, message, profile);
    match TAG.replace_all(message, "") {
        Cow::Owned(plain) if found.is_empty() => copies_of(view, &plain, profile),
        _ => found,
    }
}

fn copies_of(view: &View, message: &str, profile: &WidgetProfile) -> Vec<Anchor> {
    let (wanted, exact) = (key(message), single_spaced(message));
    let is_same = |text: &str| {
        if wanted.chars().count() > LONGEST_EXACT { key(text) == wanted } else { single_spaced(text) == exact }
    };
    let texts: Vec<_> = view.texts().collect();
    let column = view.composer.as_ref().filter(|_| view.composer_node().is_some()).map(|composer| composer.rect);
    let mut found = Vec::new();
    for (position, &(index, item)) in texts.iter().enumerate() {
        let is_in_column = column.is_none_or(|column| view.element(item).rect.shared_width(column) > -200.0);
        if !is_in_column || item.text.len() > message.len() * 2 + 80 || exact.is_empty() {
            continue;
        }
        let (mut joined, mut end) = (item.text.clone(), index + 1);
        for &(next_index, next) in &texts[position + 1..] {
            let so_far = key(&joined);
            if so_far.is_empty()
                || so_far.len() >= wanted.len()
                || !wanted.starts_with(&so_far)
                || !wanted[so_far.len()..].starts_with(&key(&next.text))
            {
                break;
            }
            joined = format!("{joined}{}{}", if next.gap > 0 { " " } else { "" }, next.text);
            end = next_index + 1;
        }
        let goes_on = view.items.get(end).is_some_and(|next| {
            next.kind == ItemKind::Text
                && next.gap < LINE
                && next.appearance == item.appearance
                && next.size == item.size
                && !is_stamp(&next.text)
        });
        let is_preview = || {
            key(&joined).len() >= SHORTEST_PREVIEW && wanted.starts_with(&key(&joined)) && joined.ends_with(['…', '.'])
        };
        let has_prefix = !is_same(&joined) && without_author(&item.text).is_some_and(is_same);
        if has_prefix || ((is_same(&joined) || is_preview()) && !goes_on) {
            found.push(Anchor { items: index..end, element: view.element(item).id, has_prefix });
        }
    }
    let is_ours =
        |copy: &Anchor| profile.own_style.as_ref() == Some(&view.style_signature(&view.items[copy.items.start]));
    if found.iter().any(is_ours) {
        found.retain(is_ours);
    }
    found
}

/// What follows a leading "Name:" or "[10:32] Name>".
pub fn without_author(text: &str) -> Option<&str> {
    let (author, rest) =
        [": ", "> ", "："].iter().filter_map(|mark| text.split_once(mark)).min_by_key(|(author, _)| author.len())?;
    (author.chars().count() <= 28 && author.split_whitespace().count() <= 4).then(|| rest.trim_start())
}

fn newer_texts(view: &View, copy: &Anchor, profile: &WidgetProfile) -> usize {
    view.texts()
        .filter(|(index, _)| if profile.newest_first { *index < copy.items.start } else { *index >= copy.items.end })
        .count()
}

/// The copy of the message that this turn added. `known` is the one found in an earlier view.
pub fn find(
    view: &View,
    message: &str,
    baseline: &Baseline,
    known: Option<&Anchor>,
    profile: &WidgetProfile,
) -> Option<Anchor> {
    let mut copies = copies(view, message, profile);
    if profile.newest_first {
        copies.reverse();
    }
    let is_old_element = |copy: &Anchor| baseline.copies.iter().any(|(element, _)| *element == copy.element);
    let is_same_element =
        |copy: &&Anchor| known.is_some_and(|known| known.element == copy.element) && baseline.copies.is_empty();
    if let Some(same) = copies.iter().find(is_same_element) {
        return Some(same.clone());
    }
    let added = copies.len().saturating_sub(baseline.copies.len());
    if added > 0 {
        // The message may also become a title or be quoted by the bot. Ours is in the list, and came first.
        let is_listed = |copy: &&Anchor| {
            view.ancestry(view.items[copy.items.start].node).any(|node| {
                view.nodes[node].scrolls && view.composer_node().is_none_or(|composer| !view.contains(node, composer))
            })
        };
        let mut new: Vec<_> = copies.iter().filter(|copy| !is_old_element(copy)).collect();
        if new.len() != added || profile.turns > 1 {
            new = copies[copies.len() - added..].iter().collect();
        }
        if !baseline.copies.is_empty() {
            return new.first().copied().cloned();
        }
        let nearness = |copy: &Anchor| {
            view.composer_node().and_then(|composer| view.common_ancestor(view.items[copy.items.start].node, composer))
        };
        return new
            .into_iter()
            .rev()
            .max_by_key(|copy| (nearness(copy), !baseline.had_text_in(copy.element), is_listed(copy)))
            .cloned();
    }
    // A list that drops old messages can show the message as often as before.
    let newest_before = baseline.copies.iter().map(|(_, newer)| *newer).min();
    let elements_persist = view.texts().filter(|(_, item)| baseline.has(view, item)).count() * 2 > baseline.pairs.len();
    let is_new = |copy: &Anchor| {
        known.is_some()
            || Some(newer_texts(view, copy, profile)) < newest_before
            || (elements_persist && !is_old_element(copy))
    };
    copies.pop().filter(is_new).or_else(|| by_own_style(view, baseline, profile))
}

/// Our message in other words: masked, or a button's value in place of its label.
fn by_own_style(view: &View, baseline: &Baseline, profile: &WidgetProfile) -> Option<Anchor> {
    let style_signature = profile.own_style.as_ref()?;
    let mut own = view.texts().filter(|(_, item)| view.style_signature(item) == *style_signature);
    let (index, item) = if profile.newest_first { own.next() } else { own.next_back() }?;
    (baseline.count(&item.text) == 0).then(|| Anchor {
        items: index..index + 1,
        element: view.element(item).id,
        has_prefix: false,
    })
}

pub fn bounds(view: &View, anchor: Option<&Anchor>, profile: &WidgetProfile) -> Bounds {
    let composer = view.composer_node();
    let known_list = profile.list.and_then(|list| view.node_by_id(list));
    let Some(own) = anchor.map(|anchor| view.items[anchor.items.start].node).or(known_list) else {
        let panel = view.composer.as_ref().and_then(|composer| view.node_by_id(composer.panel)).unwrap_or(0);
        return Bounds { panel, list: panel, composer: composer.and_then(|composer| row_of(view, composer, panel)) };
    };
    let panel = composer.and_then(|composer| view.common_ancestor(own, composer)).unwrap_or(0);
    // A bubble can scroll too, but is barely taller than its text.
    let least_height = if anchor.is_some() { view.nodes[own].rect.height + 70.0 } else { 0.0 };
    let is_list = |node: &usize| view.nodes[*node].scrolls && view.nodes[*node].rect.height > least_height;
    let list = view.ancestry(own).take_while(|&node| node != panel).find(is_list).unwrap_or(panel);
    let footer = composer.and_then(|composer| {
        let branch = view.branch(panel, composer)?;
        // An input that is drawn as part of the newest message shares its branch with that message.
        let is_message = own == panel
            || view.branch(panel, own).is_some_and(|row| {
                let (row, branch) = (&view.nodes[row], &view.nodes[branch]);
                list == panel && row.tag == branch.tag && row.class == branch.class
            });
        if is_message { row_of(view, composer, panel) } else { Some(branch) }
    });
    Bounds { panel, list, composer: footer }
}

/// The composer with the controls on its own line, and nothing that is above or below it.
fn row_of(view: &View, composer: usize, panel: usize) -> Option<usize> {
    let line = view.nodes[composer].rect;
    let holds_text_above = |node: usize| {
        view.texts().any(|(_, item)| {
            let rect = view.element(item).rect;
            rect.y + rect.height <= line.y && view.contains(node, item.node)
        })
    };
    let is_row =
        |&node: &usize| node != panel && view.nodes[node].rect.height < line.height + 70.0 && !holds_text_above(node);
    view.ancestry(composer).take_while(is_row).last()
}

/// The items that have appeared on one side of the anchor, nearest message first.
pub fn answering(
    view: &View,
    anchor: &Anchor,
    above: bool,
    bounds: Bounds,
    baseline: &Baseline,
    profile: &WidgetProfile,
) -> Vec<usize> {
    let own = &view.items[anchor.items.start];
    let range = if above { 0..anchor.items.start } else { anchor.items.end..view.items.len() };
    let is_on_side = |index: &usize| range.contains(index) && bounds.holds_in_list(view, &view.items[*index]);
    let (mut side, elsewhere): (Vec<_>, Vec<_>) =
        (0..view.items.len()).filter(|index| !anchor.items.contains(index)).partition(is_on_side);
    if above {
        side.reverse();
    }
    // How many copies of each text were on the page before, and are not to be seen anywhere else on it now.
    let mut unaccounted: HashMap<&str, usize> =
        side.iter().map(|&index| view.items[index].text.as_str()).map(|text| (text, baseline.count(text))).collect();
    for item in elsewhere.into_iter().map(|index| &view.items[index]).filter(|item| has_text(item)) {
        unaccounted.entry(&item.text).and_modify(|count| *count = count.saturating_sub(1));
    }
    let is_earlier_message = |&index: &usize| {
        let item = &view.items[index];
        let text = without_author(&item.text).filter(|_| anchor.has_prefix).unwrap_or(&item.text);
        unaccounted[item.text.as_str()] > 0
            && profile.sent.contains(&key(text))
            && view.style_signature(item) == view.style_signature(own)
    };
    let history_starts = side.iter().position(is_earlier_message);
    side.truncate(history_starts.unwrap_or(side.len()));
    // With no history on this side, whatever is drawn as the bot's text is new, even if it has been said before.
    let is_free_of_history =
        history_starts.is_some() || (profile.turns > 1 && profile.newest_first == profile.replies_above);
    // A list that writes new messages into its old elements makes the elements meaningless.
    let is_recycled = baseline.had_text_in(anchor.element);
    let mut is_new = |&index: &usize| {
        let item = &view.items[index];
        let was_shown =
            unaccounted.get_mut(item.text.as_str()).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
        let is_reply = is_free_of_history && profile.reply_style.as_ref().is_some_and(|style| style.holds(view, item));
        let is_old =
            (baseline.has(view, item) && !is_recycled) || (was_shown && !is_reply && item.kind == ItemKind::Text);
        !is_old
    };
    let mut found: Vec<usize> = side.into_iter().rev().filter(&mut is_new).collect();
    found.reverse();
    if above {
        // Later messages are higher, but each is still read from its top.
        let row = |index: usize| {
            view.common_ancestor(own.node, view.items[index].node)
                .and_then(|top| view.branch(top, view.items[index].node))
        };
        found.chunk_by_mut(|a, b| row(*a) == row(*b)).for_each(<[usize]>::reverse);
    }
    found
}

/// The new items in a chat that does not show our message, or no longer does.
pub fn unanchored(view: &View, bounds: Bounds, baseline: &Baseline) -> Vec<usize> {
    let is_inside = |item: &ViewItem| bounds.holds_in_list(view, item);
    let inside: Vec<_> = view.items.iter().enumerate().filter(|(_, item)| is_inside(item)).collect();
    let mut shown: HashMap<&str, usize> = HashMap::new();
    for item in view.items.iter().filter(|item| has_text(item) && (baseline.has(view, item) || !is_inside(item))) {
        *shown.entry(&item.text).or_default() += 1;
    }
    let mut found = Vec::new();
    for (index, item) in inside {
        if has_text(item) && !baseline.has(view, item) {
            let seen = shown.entry(&item.text).or_default();
            *seen += 1;
            if *seen > baseline.count(&item.text) {
                found.push(index);
            }
        } else if !has_text(item) && !found.is_empty() {
            found.push(index);
        }
    }
    found
}

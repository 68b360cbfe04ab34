//! Tells the bot's words from the labels, times and placeholders around them.

use super::anchor::{Anchor, Baseline, Bounds};
use super::folding::{self, is_fold_control};
use super::line_rank::LineTraits;
use super::lines::{self, Label, Line, ReplyStyle};
use super::network::NetworkLog;
use super::payload::PayloadField;
use super::profile::WidgetProfile;
use super::view::{ItemKind, LINE, View, ViewItem};
use crate::reply::Link;
use crate::widget::words::{HasWords, REASONING, TOOL, ends_sentence, is_stamp, is_working, key, masked};

/// Text this much smaller than the bot's is small print.
pub const SMALL_PRINT: f64 = 0.93;
const SMALLEST_PICTURE: f64 = 80.0;

/// What has appeared in answer to our message, by what it is.
#[derive(Debug, Default)]
pub struct Classified {
    pub content: Vec<Line>,
    /// Lines that are not the bot's words.
    pub rest: Vec<Line>,
    /// Late bubbles of the turn before.
    pub late: Vec<Line>,
    pub labels: Vec<Label>,
    /// The style of the line that is most surely the bot's.
    pub reply_style: Option<ReplyStyle>,
    /// Why that line was chosen, for the debug log.
    pub main_traits: Option<LineTraits>,
    /// The node that holds both that line and our message.
    pub list: Option<usize>,
    pub buttons: Vec<String>,
    pub links: Vec<Link>,
    pub has_picture: bool,
    pub has_field: bool,
    /// The items of a tool's steps, a notice, a form or a nudge. They are among the `rest`.
    pub asides: Vec<usize>,
    /// The element that shows the rest of the reply when it is pressed.
    pub unfolding_control: Option<u64>,
}

/// Where in the traffic a line's words are.
#[derive(Clone, Copy, PartialEq)]
enum NetworkMatch {
    /// It came in the same field as the bot's main text.
    InReply,
    Elsewhere,
    Absent,
    /// The traffic cannot be read.
    Unknown,
}

pub struct Classifier<'a> {
    pub view: &'a View,
    pub anchor: Option<&'a Anchor>,
    pub bounds: Bounds,
    pub baseline: &'a Baseline,
    pub network: &'a NetworkLog,
    pub profile: &'a WidgetProfile,
}

/// The line that is most surely the bot's, against which the others are measured.
pub struct MainLine<'a> {
    pub line: Line,
    pub traits: LineTraits,
    pub reply_style: ReplyStyle,
    pub top: usize,
    field: Option<&'a PayloadField>,
}

impl<'a> Classifier<'a> {
    pub fn classify(&self, items: &[usize]) -> Classified {
        let view = self.view;
        let mut classified = Classified::default();
        let lines = lines::group(view, items);
        let lines: Vec<_> =
            lines.into_iter().map(|line| self.without_edge_labels(line, &mut classified.labels)).collect();
        let is_late = |line: &Line| {
            self.network.is_of_earlier_turn(&line.key)
                && self.baseline.count(&line.main(view).text) == 0
                && self.profile.reply_style.as_ref().is_some_and(|style| style.draws(view, line.main(view)))
        };
        let (late, lines): (_, Vec<_>) = lines.into_iter().partition(is_late);
        classified.late = late;
        let (asides, lines): (_, Vec<_>) = lines.into_iter().partition(|line| self.is_aside(line));
        let main = self.main(&lines);
        let is_aside = |line: &Line| {
            let main = main.as_ref().filter(|main| main.line.items != line.items && !self.profile.uses_reply_selector);
            main.is_some_and(|main| self.is_aside_from(line, main) && !is_working(&line.text))
        };
        let (mut rest, lines): (Vec<_>, Vec<_>) = lines.into_iter().partition(is_aside);
        let label = |line: &Line| Label::of(view, line.main(view), &line.text);
        classified.labels.extend(rest.iter().filter(|line| line.is_short() || self.is_probe()).map(label));
        rest.extend::<Vec<_>>(asides);
        classified.asides = rest.iter().flat_map(|line| line.items.clone()).collect();
        classified.rest = rest;
        let last = lines.len().saturating_sub(1);
        for (position, line) in lines.into_iter().enumerate() {
            let is_content = match &main {
                _ if self.profile.uses_reply_selector => {
                    line.main(view).in_reply_selector && !(is_working(&line.text) && position == last)
                }
                Some(main) => line.items == main.line.items || self.is_content(&line, main),
                None => false,
            };
            if is_content {
                classified.content.push(line);
                continue;
            }
            if !is_working(&line.text) && main.is_some() {
                classified.labels.push(Label::of(view, line.main(view), &line.text));
            }
            classified.rest.push(line);
        }
        classified.main_traits = main.as_ref().map(|main| main.traits);
        (classified.reply_style, classified.list) = main.map(|main| (main.reply_style, main.top)).unzip();
        self.add_extras(items, &mut classified);
        classified.unfolding_control = folding::unfolding_control(view, items, &classified.content, self.network);
        classified
    }

    pub(super) fn own(&self) -> Option<&'a ViewItem> {
        self.anchor.map(|anchor| &self.view.items[anchor.items.start])
    }

    fn is_probe(&self) -> bool {
        self.profile.reply_style.is_none()
    }

    fn is_known_label(&self, item: &ViewItem, text: &str) -> bool {
        self.profile.labels.contains(&Label::of(self.view, item, text))
    }

    /// Takes an author or a time off the ends of a line that also holds the message.
    fn without_edge_labels(&self, mut line: Line, labels: &mut Vec<Label>) -> Line {
        let view = self.view;
        while line.items.len() > 1 {
            let ends = [0, line.items.len() - 1];
            let Some(end) = ends.into_iter().find(|&end| self.is_edge_label(&line, end)) else { break };
            let item = &view.items[line.items.remove(end)];
            labels.push(Label::of(view, item, &item.text));
            line = Line::new(view, line.items);
        }
        labels.extend(line.remove_author(view, |first, author, rest| {
            let is_not_in_traffic =
                || self.network.source_of(&key(rest)).is_some_and(|(_, field)| !field.holds(&key(author)));
            let is_usual =
                || self.anchor.is_some_and(|anchor| anchor.has_prefix) || self.baseline.has_text_starting(author);
            self.is_known_label(first, author) || (self.is_probe() && (is_usual() || is_not_in_traffic()))
        }));
        line
    }

    fn is_edge_label(&self, line: &Line, end: usize) -> bool {
        let view = self.view;
        let item = &view.items[line.items[end]];
        let rest = Line::new(view, line.items.iter().copied().filter(|&index| index != line.items[end]).collect());
        let other = rest.main(view);
        let element = view.element(item);
        let stands_out = item.appearance != other.appearance
            || item.size != other.size
            || element.class != view.element(other).class;
        if item.text.chars().count() > 40
            || item.link.is_some()
            || item.gap == super::view::CELL
            || element.tag == "code"
        {
            return false;
        }
        let is_not_in_traffic = || {
            self.network
                .source_of(&rest.key)
                .is_some_and(|(_, field)| !key(&item.text).is_empty() && !field.holds(&key(&item.text)))
        };
        let is_mirrored = || {
            let own_start =
                self.anchor.map(|anchor| anchor.items.start).filter(|&start| start > 0 && view.items[start].gap < LINE);
            end == 0
                && own_start.is_some_and(|start| {
                    view.items[start - 1].kind == ItemKind::Text
                        && view.element(&view.items[start - 1]).tag == element.tag
                })
        };
        let is_small_stamp = is_stamp(&item.text)
            && (item.size < other.size * SMALL_PRINT || (item.time && item.appearance != other.appearance));
        let is_cursor = end > 0 && item.text.chars().all(|c| "▌▍▋█▊|_●".contains(c));
        self.is_known_label(item, &item.text)
            || is_small_stamp
            || is_cursor
            || (self.is_probe() && stands_out && is_mirrored())
            || (stands_out && is_not_in_traffic())
    }

    fn main(&self, lines: &[Line]) -> Option<MainLine<'a>> {
        let view = self.view;
        let known = self.profile.reply_style.as_ref();
        let usual_size = known.map(|style| style.size).or(self.own().map(|own| own.size)).unwrap_or_default();
        let traits_of = |line: &Line| {
            let item = line.main(view);
            let has_reply_style =
                known.is_some_and(|style| style.draws(view, item) || (item.embedded && style.holds(view, item)));
            let is_in_reply_element = known.is_some_and(|style| style.holds(view, item));
            let source = self.network.source_of(&line.key);
            let is_in_traffic =
                source.is_some_and(|(_, field)| field.is_prose || has_reply_style || ends_sentence(&line.text));
            let is_small = item.size < usual_size * SMALL_PRINT;
            let is_fragment = line.is_short() && !ends_sentence(&line.text);
            let is_label = self.is_label(line)
                || (is_stamp(&line.text) && !has_reply_style)
                || (self.is_probe()
                    && is_fragment
                    && (self.baseline.count(&line.text) > 0 || (!is_in_traffic && self.differs_only_in_digits(line))));
            let is_placeholder =
                is_working(&line.text) || (self.profile.placeholders.contains(&masked(&line.text)) && !is_in_traffic);
            let is_aside = (self.is_page_chrome(item) && !is_in_traffic && !has_reply_style)
                || self.is_reasoning(item)
                || (is_small && is_fragment && !is_in_traffic && !is_in_reply_element && !item.embedded);
            let is_in_bubble = view.between(item.node, self.bounds.list).any(|node| node.fill.is_some());
            let traits = LineTraits {
                has_reply_style,
                is_in_traffic,
                is_fragment,
                is_small,
                ends_sentence: ends_sentence(&line.text),
                is_in_bubble,
                is_notice: self.looks_like_notice(line),
                is_first_reply: self.is_probe(),
                length: line.text.len(),
            };
            (!is_label && !is_placeholder && !is_aside).then_some((traits, source))
        };
        let candidates = lines.iter().filter_map(|line| Some((traits_of(line)?, line)));
        let ((traits, source), line) = candidates.max_by_key(|((traits, _), _)| traits.rank())?;
        let item = line.main(view);
        let top = self.own().and_then(|own| view.common_ancestor(own.node, item.node)).unwrap_or(self.bounds.list);
        let reply_style =
            known.filter(|style| style.holds(view, item)).cloned().unwrap_or_else(|| ReplyStyle::of(view, item, top));
        Some(MainLine { line: line.clone(), traits, reply_style, top, field: source.map(|(_, field)| field) })
    }

    /// It was there before but for its digits, as the age of a message is.
    fn differs_only_in_digits(&self, line: &Line) -> bool {
        let is_rewritten =
            self.anchor.is_none() && self.baseline.had_text_in(self.view.element(line.main(self.view)).id);
        line.text.contains(char::is_numeric) && (is_rewritten || self.baseline.has_but_for_digits(&line.text))
    }

    /// A text that was seen around earlier messages, or a short one in the same place and style.
    fn is_label(&self, line: &Line) -> bool {
        let (view, item) = (self.view, line.main(self.view));
        let label = Label::of(view, item, &line.text);
        let has_own_style = self.profile.reply_style.as_ref().is_some_and(|style| {
            !style.has_style_of(item) && (!view.element(item).class.is_empty() || item.size < style.size * SMALL_PRINT)
        });
        self.profile.labels.contains(&label)
            || (line.is_short() && has_own_style && self.profile.labels.iter().any(|known| known.style == label.style))
    }

    /// Part of the page that was there before, or that changes by itself, such as a status line or a clock.
    fn is_page_chrome(&self, item: &ViewItem) -> bool {
        let keeps_elements = self.anchor.is_some_and(|anchor| !self.baseline.had_text_in(anchor.element));
        let is_self_changing = self
            .view
            .ancestry(item.node)
            .take(2)
            .any(|node| self.profile.self_changing.contains(&self.view.nodes[node].id));
        is_self_changing || (keeps_elements && self.baseline.had_text_in(self.view.element(item).id))
    }

    /// Inside an unfolded panel that shows how the bot thought.
    fn is_reasoning(&self, item: &ViewItem) -> bool {
        let view = self.view;
        let Some(panel) = view.ancestry(item.node).find(|&node| view.nodes[node].tag == "details") else {
            return false;
        };
        view.items.iter().any(|summary| {
            summary.kind == ItemKind::Control
                && view.element(summary).parent == Some(panel)
                && summary.text.has_words(&REASONING)
        })
    }

    fn network_match(&self, line: &Line, main: &MainLine) -> NetworkMatch {
        match main.field {
            _ if line.key.is_empty() => NetworkMatch::Unknown,
            None => NetworkMatch::Unknown,
            // The bot's name in its label proves nothing by also being in its greeting.
            Some(field) if field.holds(&line.key) && !(line.is_short() && main.line.key.contains(&line.key)) => {
                NetworkMatch::InReply
            }
            Some(_) if self.network.fields().any(|(_, field)| field.holds(&line.key)) => NetworkMatch::Elsewhere,
            Some(_) => NetworkMatch::Absent,
        }
    }

    fn is_content(&self, line: &Line, main: &MainLine) -> bool {
        let (view, item) = (self.view, line.main(self.view));
        let network_match = self.network_match(line, main);
        let (is_in_reply_element, is_styled) =
            (main.reply_style.holds(view, item), main.reply_style.has_style_of(item));
        let is_structured = line.is_structured(view, main.top);
        let is_fragment = line.is_short() && !ends_sentence(&line.text) && !is_structured;
        let is_small = item.size < main.reply_style.size * SMALL_PRINT;
        let is_distinctive = network_match == NetworkMatch::InReply && (line.key.len() >= 12 || is_structured);
        let is_placeholder = is_working(&line.text) || self.profile.placeholders.contains(&masked(&line.text));
        if is_placeholder || self.is_reasoning(item) {
            return is_placeholder && network_match == NetworkMatch::InReply && line.items[0] < main.line.items[0];
        }
        if (self.is_label(line) || (self.is_page_chrome(item) && !(is_in_reply_element && is_styled)))
            && !is_distinctive
        {
            return false;
        }
        if line.items.iter().any(|&index| view.items[index].embedded) && !self.is_page_chrome(item) {
            return view.contains(main.top, item.node);
        }
        if is_stamp(&line.text) && !is_structured {
            return is_in_reply_element
                && is_styled
                && network_match != NetworkMatch::Absent
                && !item.time
                && !self.is_probe();
        }
        if is_in_reply_element && is_styled {
            return !(is_fragment
                && (network_match == NetworkMatch::Absent
                    || (self.is_probe() && network_match != NetworkMatch::InReply)));
        }
        let is_card = self.card_around(item, main).is_some();
        match network_match {
            NetworkMatch::InReply => is_in_reply_element || is_card || line.key.len() > 3,
            _ if !view.contains(main.top, item.node) => false,
            _ if is_structured => true,
            NetworkMatch::Absent => is_card && !is_fragment,
            // The reply to a greeting is plain, so whatever else comes with it comes with every reply.
            _ if self.is_probe() => is_card || (is_in_reply_element && !is_small && !is_fragment),
            NetworkMatch::Elsewhere => is_card || !(is_small && is_fragment) && line.key.len() > 3,
            NetworkMatch::Unknown => {
                is_card
                    || (is_in_reply_element && !(is_small && is_fragment))
                    || (!is_small && line.text.chars().count() > 3)
            }
        }
    }

    /// A box of its own that holds several things, such as a title and a price.
    pub(super) fn card_around(&self, item: &ViewItem, main: &MainLine) -> Option<usize> {
        let view = self.view;
        let is_usual_main =
            self.profile.reply_style.as_ref().is_none_or(|style| style.holds(view, main.line.main(view)));
        let boxes = view
            .ancestry(item.node)
            .take_while(|&node| node != main.top)
            .filter(|&node| view.nodes[node].fill.is_some());
        let is_apart = |node: usize| {
            !(is_usual_main && view.contains(node, main.line.main(view).node))
                && self.own().is_none_or(|own| !view.contains(node, own.node))
        };
        let holds_several = |node: usize| {
            view.items
                .iter()
                .filter(|other| other.gap >= LINE && !is_stamp(&other.text) && view.contains(node, other.node))
                .count()
                > 1
        };
        boxes.take(3).find(|&node| is_apart(node) && holds_several(node))
    }

    fn add_extras(&self, items: &[usize], classified: &mut Classified) {
        let view = self.view;
        for (index, item) in items.iter().map(|&index| (index, &view.items[index])) {
            let is_content = || classified.content.iter().any(|line| line.items.contains(&index));
            let is_button = item.kind == ItemKind::Control
                && !item.disabled
                && !item.text.is_empty()
                && !item.text.has_words(&TOOL)
                && !is_fold_control(item)
                && !is_content();
            let is_citation = item.kind == ItemKind::Mark && item.leaves_page;
            if let Some(url) = item.link.clone().filter(|_| is_button || is_citation || is_content()) {
                match classified.links.last_mut().filter(|last| last.url == url) {
                    Some(last) => last.text = format!("{} {}", last.text, item.text),
                    None => classified.links.push(Link { text: item.text.clone(), url }),
                }
            } else if is_button && view.element(item).tag != "summary" {
                classified.buttons.push(item.text.clone());
            }
            classified.has_field |= item.kind == ItemKind::Field;
            let rect = view.element(item).rect;
            classified.has_picture |= item.picture && !item.moving && rect.width.min(rect.height) >= SMALLEST_PICTURE;
        }
    }
}

/// Each line with the break that comes before it.
pub fn render(view: &View, content: &[Line]) -> Vec<String> {
    let mut previous: Option<usize> = None;
    let render_line = |line: &Line| {
        let gap = previous.map_or(LINE + 1, |previous| lines::gap_between(view, previous, line.items[0]));
        previous = line.items.last().copied();
        format!("{}{}{}", if gap > LINE { "\n\n" } else { "\n" }, line.first(view).marker, line.text)
    };
    content.iter().map(render_line).collect()
}

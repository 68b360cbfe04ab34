//! Tells the bot's words from the labels, times and placeholders that stand around them.

use super::anchor::{Anchor, Baseline, Bounds, without_author};
use super::experience::Experience;
use super::lines::{self, Body, Label, Line};
use super::payload::Field;
use super::view::{Item, Kind, LINE, View};
use super::wire::Wire;
use crate::result::Link;
use crate::widget::words::{REASONING, Says, TOOL, ends_sentence, is_stamp, is_working, key, masked};

/// Text this much smaller than the bot's is small print.
const SMALL_PRINT: f64 = 0.93;
const SMALLEST_PICTURE: f64 = 80.0;

/// What stands in answer to our message, sorted.
#[derive(Debug, Default)]
pub struct Sorted {
    pub content: Vec<Line>,
    /// Lines that are not the bot's words.
    pub rest: Vec<Line>,
    /// Late bubbles of the turn before.
    pub late: Vec<Line>,
    pub labels: Vec<Label>,
    /// The style of the line that is most surely the bot's.
    pub body: Option<Body>,
    /// The node that holds both that line and our message.
    pub list: Option<usize>,
    pub buttons: Vec<String>,
    pub links: Vec<Link>,
    pub has_picture: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Heard {
    /// It came in the same field as the bot's main text.
    WithReply,
    Elsewhere,
    Never,
    /// The wire cannot be read, so it says nothing.
    Unknown,
}

pub struct Sorter<'a> {
    pub view: &'a View,
    pub anchor: Option<&'a Anchor>,
    pub bounds: Bounds,
    pub baseline: &'a Baseline,
    pub wire: &'a Wire,
    pub experience: &'a Experience,
}

/// The line that is most surely the bot's, against which the others are measured.
struct Main<'a> {
    line: Line,
    body: Body,
    top: usize,
    field: Option<&'a Field>,
}

impl<'a> Sorter<'a> {
    pub fn sort(&self, items: &[usize]) -> Sorted {
        let view = self.view;
        let mut sorted = Sorted::default();
        let lines = lines::group(view, items);
        let lines: Vec<_> = lines.into_iter().map(|line| self.without_edge_labels(line, &mut sorted.labels)).collect();
        let is_late = |line: &Line| {
            self.wire.is_of_earlier_turn(&line.key)
                && self.baseline.count(&line.main(view).text) == 0
                && self.experience.body.as_ref().is_some_and(|body| body.draws(view, line.main(view)))
        };
        let (late, lines): (_, Vec<_>) = lines.into_iter().partition(is_late);
        sorted.late = late;
        let main = self.main(&lines);
        let last = lines.len().saturating_sub(1);
        for (position, line) in lines.into_iter().enumerate() {
            let is_content = match &main {
                _ if self.experience.uses_reply_selector => {
                    line.main(view).picked && !(is_working(&line.text) && position == last)
                }
                Some(main) => line.items == main.line.items || self.is_content(&line, main),
                None => false,
            };
            if is_content {
                sorted.content.push(line);
                continue;
            }
            if !is_working(&line.text) && main.is_some() {
                sorted.labels.push(Label::of(view, line.main(view), &line.text));
            }
            sorted.rest.push(line);
        }
        (sorted.body, sorted.list) = main.map(|main| (main.body, main.top)).unzip();
        self.add_extras(items, &mut sorted);
        sorted
    }

    fn own(&self) -> Option<&'a Item> {
        self.anchor.map(|anchor| &self.view.items[anchor.items.start])
    }

    fn is_probe(&self) -> bool {
        self.experience.body.is_none()
    }

    fn is_known_label(&self, item: &Item, text: &str) -> bool {
        self.experience.labels.contains(&Label::of(self.view, item, text))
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
        if let Some(rest) = without_author(&line.text) {
            let author = &line.text[..line.text.len() - rest.len()];
            let is_unheard = || self.wire.source_of(&key(rest)).is_some_and(|(_, field)| !field.holds(&key(author)));
            let is_usual =
                || self.anchor.is_some_and(|anchor| anchor.has_prefix) || self.baseline.has_text_starting(author);
            if self.is_known_label(line.first(view), author) || (self.is_probe() && (is_usual() || is_unheard())) {
                labels.push(Label::of(view, line.first(view), author));
                (line.key, line.text) = (key(rest), rest.to_owned());
            }
        }
        line
    }

    fn is_edge_label(&self, line: &Line, end: usize) -> bool {
        let view = self.view;
        let item = &view.items[line.items[end]];
        let rest = Line::new(view, line.items.iter().copied().filter(|&index| index != line.items[end]).collect());
        let other = rest.main(view);
        let element = view.element(item);
        let stands_out = item.ink != other.ink || item.size != other.size || element.class != view.element(other).class;
        if item.text.chars().count() > 40
            || item.link.is_some()
            || item.gap == super::view::CELL
            || element.tag == "code"
        {
            return false;
        }
        let is_unheard = || {
            self.wire
                .source_of(&rest.key)
                .is_some_and(|(_, field)| !key(&item.text).is_empty() && !field.holds(&key(&item.text)))
        };
        let is_mirrored = || {
            let own_start =
                self.anchor.map(|anchor| anchor.items.start).filter(|&start| start > 0 && view.items[start].gap < LINE);
            end == 0
                && own_start.is_some_and(|start| {
                    view.items[start - 1].kind == Kind::Text && view.element(&view.items[start - 1]).tag == element.tag
                })
        };
        let is_small_stamp =
            is_stamp(&item.text) && (item.size < other.size * SMALL_PRINT || (item.time && item.ink != other.ink));
        let is_cursor = end > 0 && item.text.chars().all(|c| "▌▍▋█▊|_●".contains(c));
        self.is_known_label(item, &item.text)
            || is_small_stamp
            || is_cursor
            || (self.is_probe() && stands_out && is_mirrored())
            || (stands_out && is_unheard())
    }

    fn main(&self, lines: &[Line]) -> Option<Main<'a>> {
        let view = self.view;
        let known = self.experience.body.as_ref();
        let usual_size = known.map(|body| body.size).or(self.own().map(|own| own.size)).unwrap_or_default();
        let rank = |line: &Line| {
            let item = line.main(view);
            let is_drawn_so = known.is_some_and(|body| body.draws(view, item));
            let is_held = known.is_some_and(|body| body.holds(view, item));
            let source = self.wire.source_of(&line.key);
            let is_heard = source.is_some_and(|(_, field)| field.is_prose || is_drawn_so || ends_sentence(&line.text));
            let is_small = item.size < usual_size * SMALL_PRINT;
            let is_bare = line.is_short() && !ends_sentence(&line.text);
            let is_label = self.is_label(line)
                || (is_stamp(&line.text) && !is_drawn_so)
                || (self.is_probe()
                    && is_bare
                    && (self.baseline.count(&line.text) > 0 || (!is_heard && self.has_ticked(line))));
            let is_stand_in =
                is_working(&line.text) || (self.experience.placeholders.contains(&masked(&line.text)) && !is_heard);
            let is_aside = (self.is_furniture(item) && !is_heard && !is_drawn_so)
                || self.is_reasoning(item)
                || (is_small && is_bare && !is_heard && !is_held);
            let is_in_bubble = view.between(item.node, self.bounds.list).any(|node| node.fill.is_some());
            let rank = (
                is_drawn_so && is_heard,
                is_heard && !is_bare,
                is_drawn_so,
                // A sender's name comes over the wire too, in a form that is easier to recognise than the reply's.
                self.is_probe() && !is_small && !is_bare,
                is_heard,
                !is_small,
                ends_sentence(&line.text),
                is_in_bubble,
                line.text.len(),
            );
            (!is_label && !is_stand_in && !is_aside).then_some((rank, source))
        };
        let ((_, source), line) =
            lines.iter().filter_map(|line| Some((rank(line)?, line))).max_by_key(|((rank, _), _)| *rank)?;
        let item = line.main(view);
        let top = self.own().and_then(|own| view.common_ancestor(own.node, item.node)).unwrap_or(self.bounds.list);
        let body = known.filter(|body| body.holds(view, item)).cloned().unwrap_or_else(|| Body::of(view, item, top));
        Some(Main { line: line.clone(), body, top, field: source.map(|(_, field)| field) })
    }

    /// It was there before but for its digits, as the age of a message is.
    fn has_ticked(&self, line: &Line) -> bool {
        let is_rewritten =
            self.anchor.is_none() && self.baseline.had_text_in(self.view.element(line.main(self.view)).id);
        line.text.contains(char::is_numeric) && (is_rewritten || self.baseline.has_but_for_digits(&line.text))
    }

    /// A text that stood around earlier messages, or a short one in the same place and style.
    fn is_label(&self, line: &Line) -> bool {
        let (view, item) = (self.view, line.main(self.view));
        let label = Label::of(view, item, &line.text);
        let has_own_style = self.experience.body.as_ref().is_some_and(|body| {
            !body.has_style_of(item) && (!view.element(item).class.is_empty() || item.size < body.size * SMALL_PRINT)
        });
        self.experience.labels.contains(&label)
            || (line.is_short()
                && has_own_style
                && self.experience.labels.iter().any(|known| known.style == label.style))
    }

    /// Part of the page that was there before, or that changes by itself, such as a status line or a clock.
    fn is_furniture(&self, item: &Item) -> bool {
        let keeps_elements = self.anchor.is_some_and(|anchor| !self.baseline.had_text_in(anchor.element));
        let is_restless = self
            .view
            .lineage(item.node)
            .take(2)
            .any(|node| self.experience.restless.contains(&self.view.nodes[node].id));
        is_restless || (keeps_elements && self.baseline.had_text_in(self.view.element(item).id))
    }

    /// Inside an unfolded panel that shows how the bot thought.
    fn is_reasoning(&self, item: &Item) -> bool {
        let view = self.view;
        let Some(panel) = view.lineage(item.node).find(|&node| view.nodes[node].tag == "details") else { return false };
        view.items.iter().any(|summary| {
            summary.kind == Kind::Control
                && view.element(summary).parent == Some(panel)
                && summary.text.says(&REASONING)
        })
    }

    fn heard(&self, line: &Line, main: &Main) -> Heard {
        match main.field {
            _ if line.key.is_empty() => Heard::Unknown,
            None => Heard::Unknown,
            // The bot's name in its label proves nothing by also being in its greeting.
            Some(field) if field.holds(&line.key) && !(line.is_short() && main.line.key.contains(&line.key)) => {
                Heard::WithReply
            }
            Some(_) if self.wire.fields().any(|(_, field)| field.holds(&line.key)) => Heard::Elsewhere,
            Some(_) => Heard::Never,
        }
    }

    fn is_content(&self, line: &Line, main: &Main) -> bool {
        let (view, item) = (self.view, line.main(self.view));
        let heard = self.heard(line, main);
        let (is_held, is_styled) = (main.body.holds(view, item), main.body.has_style_of(item));
        let is_structured = line.is_structured(view, main.top);
        let is_bare = line.is_short() && !ends_sentence(&line.text) && !is_structured;
        let is_small = item.size < main.body.size * SMALL_PRINT;
        let is_telling = heard == Heard::WithReply && (line.key.len() >= 12 || is_structured);
        let is_stand_in = is_working(&line.text) || self.experience.placeholders.contains(&masked(&line.text));
        if is_stand_in || self.is_reasoning(item) {
            return is_stand_in && heard == Heard::WithReply && line.items[0] < main.line.items[0];
        }
        if (self.is_label(line) || (self.is_furniture(item) && !(is_held && is_styled))) && !is_telling {
            return false;
        }
        if is_stamp(&line.text) && !is_structured {
            return is_held && is_styled && heard != Heard::Never && !item.time && !self.is_probe();
        }
        if is_held && is_styled {
            return !(is_bare && (heard == Heard::Never || (self.is_probe() && heard != Heard::WithReply)));
        }
        let is_card = self.is_in_card(item, main);
        match heard {
            Heard::WithReply => is_held || is_card || line.key.len() > 3,
            _ if !view.contains(main.top, item.node) => false,
            _ if is_structured => true,
            Heard::Never => is_card && !is_bare,
            // The reply to a greeting is plain, so whatever else comes with it comes with every reply.
            _ if self.is_probe() => is_card || (is_held && !is_small && !is_bare),
            Heard::Elsewhere => is_card || !(is_small && is_bare) && line.key.len() > 3,
            Heard::Unknown => {
                is_card || (is_held && !(is_small && is_bare)) || (!is_small && line.text.chars().count() > 3)
            }
        }
    }

    /// Inside a box of its own that holds several things, such as a title and a price.
    fn is_in_card(&self, item: &Item, main: &Main) -> bool {
        let view = self.view;
        let is_usual_main = self.experience.body.as_ref().is_none_or(|body| body.holds(view, main.line.main(view)));
        let boxes = view
            .lineage(item.node)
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
        boxes.take(3).any(|node| is_apart(node) && holds_several(node))
    }

    fn add_extras(&self, items: &[usize], sorted: &mut Sorted) {
        let view = self.view;
        for (index, item) in items.iter().map(|&index| (index, &view.items[index])) {
            let is_content = || sorted.content.iter().any(|line| line.items.contains(&index));
            let is_button = item.kind == Kind::Control
                && !item.disabled
                && !item.text.is_empty()
                && !item.text.says(&TOOL)
                && !is_content();
            if let Some(url) = item.link.clone().filter(|_| is_button || is_content()) {
                match sorted.links.last_mut().filter(|last| last.url == url) {
                    Some(last) => last.text = format!("{} {}", last.text, item.text),
                    None => sorted.links.push(Link { text: item.text.clone(), url }),
                }
            } else if is_button && view.element(item).tag != "summary" {
                sorted.buttons.push(item.text.clone());
            }
            let rect = view.element(item).rect;
            sorted.has_picture |= item.picture && !item.moving && rect.width.min(rect.height) >= SMALLEST_PICTURE;
        }
    }
}

/// Each line with the break that stands before it.
pub fn render(view: &View, content: &[Line]) -> Vec<String> {
    let mut previous: Option<usize> = None;
    let render_line = |line: &Line| {
        let gap = previous.map_or(LINE + 1, |previous| lines::gap_between(view, previous, line.items[0]));
        previous = line.items.last().copied();
        format!("{}{}{}", if gap > LINE { "\n\n" } else { "\n" }, line.first(view).marker, line.text)
    };
    content.iter().map(render_line).collect()
}

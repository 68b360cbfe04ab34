//! Lists the signs that the bot is still at work.

use super::anchor::Bounds;
use super::clock::{Hold, Millis, Proof, Sign};
use super::done_hint::Condition;
use super::experience::Experience;
use super::lines::Label;
use super::reply::Sorted;
use super::view::{Item, Kind, View};
use super::wire::{Exchange, Role, Wire};
use crate::widget::words::{DANGLING, STOP, Says, ends_sentence, is_stamp, is_working, key, masked};
use std::collections::HashSet;

/// How long a sign is waited out: one that is merely new, one that is likely, and one that has been right before.
const DOUBTFUL: Millis = 4000;
const LIKELY: Millis = 10_000;
const PROVEN: Millis = 45_000;
/// After this many turns without it, a hint is no longer waited for.
const MOST_HINT_MISSES: usize = 2;
/// The end of what came over the wire that must be on the page.
const TAIL: usize = 12;

pub const CARRIER: &str = "the request that carried the message";
pub const HINT: &str = "the wait for response_done_hint";
pub const INDICATOR: &str = "the typing indicator";
const UNSHOWN: &str = "words received but not yet shown";
const COMPOSER: &str = "the busy look of the input";

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Among earlier messages.
    History,
    /// In this turn's messages, before the end of their text.
    Reply,
    AfterReply,
    Composer,
    Panel,
    Page,
}

/// The same for an item whenever it looks the same.
pub fn mark(view: &View, item: &Item) -> String {
    let state = (item.disabled, item.moving, item.working, item.busy);
    match item.kind {
        Kind::Text => format!("text {}", masked(item.text.get(..80).unwrap_or(&item.text))),
        Kind::Shape => format!(
            "shape {} {} {} {state:?}",
            view.element(item).tag,
            view.element(item).class,
            if item.moving { "" } else { &item.ink }
        ),
        _ => format!("{:?} {} {} {} {state:?}", item.kind, masked(&item.text), masked(&item.name), item.ink),
    }
}

pub struct Witness<'a> {
    pub view: &'a View,
    pub bounds: Bounds,
    /// The items that stand in answer to the message.
    pub fresh: &'a [usize],
    pub sorted: &'a Sorted,
    /// The marks of the page before the message was sent.
    pub idle: &'a HashSet<String>,
    /// The composer could be typed in before the message was sent.
    pub was_unlocked: bool,
    /// The composer has been busy in this turn, and is not any more.
    pub has_unlocked: bool,
    pub wire: &'a Wire,
    pub experience: &'a Experience,
}

impl Witness<'_> {
    fn last_text(&self) -> &str {
        self.sorted.content.last().map_or("", |line| &line.text)
    }

    /// The exchange that brought the end of the reply.
    pub fn source(&self) -> Option<&Exchange> {
        let mut sources = self.sorted.content.iter().rev().take(4).filter_map(|line| self.wire.source_of(&line.key));
        sources.next().map(|(exchange, _)| exchange)
    }

    pub fn is_delivered(&self) -> bool {
        self.source().is_some_and(Exchange::has_concluded)
    }

    pub fn signs(&self) -> Vec<Sign> {
        let is_delivered = self.is_delivered();
        let mut signs = self.network_signs();
        let fresh: HashSet<_> = self.fresh.iter().copied().collect();
        let content: HashSet<_> = self.sorted.content.iter().flat_map(|line| line.items.iter().copied()).collect();
        let end = self.fresh.iter().rposition(|index| content.contains(index)).map_or(0, |position| position + 1);
        let mut others = Vec::new();
        for (index, item) in self.view.items.iter().enumerate().filter(|(index, _)| !content.contains(index)) {
            let place = if fresh.contains(&index) {
                if self.fresh[end..].contains(&index) { Place::AfterReply } else { Place::Reply }
            } else {
                self.place(item)
            };
            signs.extend(self.item_sign(item, place, is_delivered));
            others.push((item, place));
        }
        signs.extend(self.composer_sign(is_delivered));
        signs.extend(self.text_signs());
        signs.extend(self.hint_sign(&others));
        signs.retain(|sign| !self.experience.worthless.contains(&sign.key));
        signs
    }

    fn place(&self, item: &Item) -> Place {
        let is_in = |node| !item.outside && self.view.contains(node, item.node);
        let is_beside_composer = || {
            let composer = self.view.composer.as_ref().filter(|_| self.bounds.composer.is_some());
            composer.is_some_and(|composer| {
                item.kind != Kind::Text && composer.rect.distance(self.view.element(item).rect) < 80.0
            })
        };
        if self.bounds.composer.is_some_and(is_in) && is_beside_composer() {
            Place::Composer
        } else if !is_in(self.bounds.panel) {
            Place::Page
        } else if is_in(self.bounds.list)
            && !self.bounds.composer.is_some_and(is_in)
            && (self.bounds.list != self.bounds.panel
                || self.sorted.list.is_some_and(|list| list != self.bounds.panel && is_in(list)))
        {
            Place::History
        } else if item.kind == Kind::Control && is_beside_composer() {
            Place::Composer
        } else {
            Place::Panel
        }
    }

    fn item_sign(&self, item: &Item, place: Place, is_delivered: bool) -> Option<Sign> {
        let key = mark(self.view, item);
        let is_proven = self.experience.proven.contains(&key);
        let is_restless = self
            .view
            .lineage(item.node)
            .take(2)
            .any(|node| self.experience.restless.contains(&self.view.nodes[node].id));
        let is_typing = item.kind == Kind::Text
            && (is_working(&item.text) || self.experience.placeholders.contains(&masked(&item.text)));
        let is_ticking =
            || item.kind == Kind::Text && self.experience.ticking.contains(&Label::of(self.view, item, "").style);
        let sign = |name, hold, proof| Some(Sign { key: key.clone(), name, hold, proof });
        if item.busy {
            return sign("the `busy` selector", Hold::Always, Proof::Unlock);
        }
        // The greeting's indicator may have been in view when the idle look was noted.
        if (self.idle.contains(&key) && !(is_typing && place == Place::AfterReply))
            || ((is_restless || is_ticking()) && !is_typing)
            || self.view.is_scroll_bar(item)
        {
            return None;
        }
        let may_be_ornament =
            (place != Place::AfterReply || self.has_unlocked) && !is_typing && ends_sentence(self.last_text());
        let firm = match (is_proven, is_delivered) {
            (false, true) => Hold::For(DOUBTFUL),
            (false, false) if may_be_ornament => Hold::For(LIKELY * 2),
            _ => Hold::Always,
        };
        let is_in_list = matches!(place, Place::History | Place::Reply | Place::AfterReply);
        let is_stop = item.kind == Kind::Control && !item.disabled && (item.text.says(&STOP) || item.name.says(&STOP));
        match place {
            _ if is_stop && !is_in_list => sign("the stop control", Hold::Always, Proof::Conclusion),
            _ if is_stop => {
                sign("the stop control", if is_proven { Hold::Always } else { Hold::For(LIKELY) }, Proof::Conclusion)
            }
            Place::AfterReply if is_typing && is_working(&item.text) => sign(INDICATOR, Hold::Always, Proof::Indicator),
            // What stood in for a reply once may turn out to be a label.
            Place::AfterReply if is_typing => {
                sign(INDICATOR, Hold::For(if is_delivered { DOUBTFUL } else { PROVEN }), Proof::Indicator)
            }
            Place::Composer if item.moving || item.working => sign(COMPOSER, firm, Proof::Unlock),
            Place::Panel | Place::AfterReply if is_typing || item.moving || item.working => {
                sign(INDICATOR, firm, Proof::Indicator)
            }
            _ if item.working || (is_typing && place != Place::Reply) => {
                sign(INDICATOR, Hold::For(if is_proven { PROVEN } else { LIKELY }), Proof::Indicator)
            }
            _ if item.moving => sign(
                "an animation",
                if is_proven { Hold::For(PROVEN) } else { Hold::Weakly(DOUBTFUL) },
                Proof::Indicator,
            ),
            Place::History | Place::Reply | Place::Page => None,
            _ if item.kind == Kind::Text
                && (is_stamp(&item.text)
                    || self.experience.labels.iter().any(|label| label.text == masked(&item.text))) =>
            {
                None
            }
            Place::AfterReply if item.kind != Kind::Text && item.kind != Kind::Shape => None,
            Place::Composer => sign(
                COMPOSER,
                self.hold_of_change(is_proven, item.kind == Kind::Control, Condition::ComposerReturns),
                Proof::Unlock,
            ),
            _ => sign(
                "a passing change in the widget",
                self.hold_of_change(is_proven, item.kind != Kind::Control, Condition::IndicatorGoes),
                Proof::Indicator,
            ),
        }
    }

    /// For something that is new since we sent, and might mean anything.
    fn hold_of_change(&self, is_proven: bool, could_be_meant: bool, condition: Condition) -> Hold {
        let is_hinted = could_be_meant
            && self.experience.hint.as_ref().is_some_and(|hint| {
                hint.condition == Some(condition) && !hint.has_come_true && hint.misses < MOST_HINT_MISSES
            });
        if self.last_text().says(&DANGLING) && !self.is_delivered() {
            Hold::For(Millis::from(u32::MAX))
        } else if is_proven {
            Hold::For(PROVEN)
        } else if is_hinted && !self.has_unlocked {
            Hold::For(LIKELY)
        } else {
            Hold::Weakly(DOUBTFUL)
        }
    }

    fn composer_sign(&self, is_delivered: bool) -> Option<Sign> {
        let is_locked = self.view.composer.as_ref().is_none_or(|composer| composer.locked || !composer.shown);
        // A bot that wants a button pressed, or has said goodbye, leaves the input locked.
        let hold = match (self.sorted.buttons.is_empty(), is_delivered) {
            (false, _) => Hold::Weakly(DOUBTFUL / 4),
            (true, true) => Hold::For(LIKELY),
            (true, false) if ends_sentence(self.last_text()) => Hold::For(PROVEN),
            (true, false) => Hold::Always,
        };
        (is_locked && self.was_unlocked).then(|| Sign {
            key: "locked".into(),
            name: COMPOSER,
            hold,
            proof: Proof::Unlock,
        })
    }

    fn network_signs(&self) -> Vec<Sign> {
        let source = self.source();
        let sign = |exchange: &Exchange| {
            let key = format!("request {}", exchange.route);
            let is_source = source.is_some_and(|source| std::ptr::eq(source, exchange));
            let is_proven = self.experience.proven.contains(&key);
            let (name, hold) = match exchange.role {
                // A page that does not read the receipt for its message never sees that request end.
                Role::Carrier if exchange.is_answered && source.is_some() && !is_source => {
                    (CARRIER, Hold::For(DOUBTFUL))
                }
                Role::Carrier if is_proven || !self.has_unlocked => (CARRIER, Hold::Always),
                Role::Carrier => (CARRIER, Hold::For(DOUBTFUL)),
                _ if is_source => {
                    ("the request that brought the reply", Hold::For(if is_proven { PROVEN } else { LIKELY }))
                }
                _ if self.is_delivered() => ("another request", Hold::For(DOUBTFUL / 4)),
                _ => ("another request", Hold::Weakly(DOUBTFUL)),
            };
            // A request whose words cannot be recognised still proves much by ending just as the text does.
            let proof = if exchange.role == Role::Carrier && source.is_none() { Proof::Unlock } else { Proof::Nothing };
            Sign { key, name, hold, proof }
        };
        self.wire
            .exchanges()
            .filter(|exchange| exchange.is_open && !exchange.payload.is_final && exchange.role != Role::Standing)
            .map(sign)
            .collect()
    }

    /// Where the page and the wire disagree, one of them has more to come.
    fn text_signs(&self) -> Option<Sign> {
        let sign = |key: &str, name, hold| Some(Sign { key: key.into(), name, hold, proof: Proof::Nothing });
        let Some(last) = self.sorted.content.last() else {
            return sign("all unshown", UNSHOWN, Hold::For(0)).filter(|_| self.wire.has_prose());
        };
        let shown: String = self
            .fresh
            .iter()
            .map(|&index| &self.view.items[index])
            .map(|item| key(&item.marker) + &key(&item.text))
            .collect();
        let begun = self
            .sorted
            .content
            .iter()
            .rev()
            .take(4)
            .find_map(|line| self.wire.source_of(&line.key))
            .map(|(_, field)| field);
        let begun = begun.or_else(|| {
            self.wire
                .fields()
                .map(|(_, field)| field)
                .find(|field| field.is_prose && !last.key.is_empty() && field.key.starts_with(&last.key))
        });
        match begun {
            Some(field) => {
                let tail = &field.key[field.key.char_indices().rev().nth(TAIL - 1).map_or(0, |(at, _)| at)..];
                let is_old = || {
                    // A server may send the whole history, whose last message can be shorter than the tail.
                    let mut page = String::new();
                    !field.key.starts_with(&self.sorted.content[0].key)
                        && self.view.texts().any(|(_, item)| {
                            page += &key(&item.text);
                            page.ends_with(tail)
                        })
                };
                let hold = Hold::For(if self.experience.proven.contains("unshown") { LIKELY } else { DOUBTFUL });
                sign("unshown", UNSHOWN, hold).filter(|_| field.is_prose && !shown.contains(tail) && !is_old())
            }
            None if last.is_short() && last.text.ends_with(['…', '.']) && !ends_sentence(&last.text) => {
                sign("trailing dots", "what may be a placeholder", Hold::For(LIKELY))
            }
            None if self.wire.is_involved()
                && last.is_short()
                && !self.wire.has_failed()
                && (self.experience.wire_is_readable || self.experience.turns == 0)
                && !self.wire.fields().any(|(_, field)| field.holds(&last.key)) =>
            {
                sign("unheard", "what may be a placeholder", Hold::Weakly(DOUBTFUL))
            }
            None => None,
        }
    }

    /// Present while the hint's condition is false. Conditions on the composer and on indicators are the signs above.
    fn hint_sign(&self, others: &[(&Item, Place)]) -> Option<Sign> {
        let hint = self.experience.hint.as_ref()?;
        let is_named = |item: &Item, text: &str| key(&item.text).contains(text) || key(&item.name).contains(text);
        let shown = |text: &str| others.iter().find(|(item, place)| *place != Place::History && is_named(item, text));
        let patience = match (hint.has_come_true, hint.misses) {
            (_, MOST_HINT_MISSES..) => 0,
            (true, 0) => PROVEN,
            _ => LIKELY,
        };
        let is_awaited = match hint.condition.as_ref()? {
            Condition::TextGoes(text) => {
                let is_idle_text = |(item, _): &(&Item, Place)| self.idle.contains(&mark(self.view, item));
                let in_reply = self.sorted.content.last().is_some_and(|line| line.key == *text);
                let is_shown = in_reply || shown(text).is_some_and(|found| !is_idle_text(found));
                return is_shown.then(|| Sign {
                    key: "hint".into(),
                    name: HINT,
                    hold: Hold::Always,
                    proof: Proof::Indicator,
                });
            }
            Condition::TextAppears(text) => {
                shown(text).is_none() && !self.sorted.content.iter().any(|line| line.key.contains(text))
            }
            Condition::MarkAppears => !others.iter().any(|(item, place)| {
                *place == Place::AfterReply
                    && !item.moving
                    && !self.sorted.content.is_empty()
                    && (item.kind == Kind::Control
                        || item.picture
                        || (item.kind == Kind::Text && !is_working(&item.text)))
            }),
            _ => false,
        };
        is_awaited.then(|| Sign { key: "hint".into(), name: HINT, hold: Hold::For(patience), proof: Proof::Unlock })
    }
}

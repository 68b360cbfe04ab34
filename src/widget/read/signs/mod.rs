//! Lists the signs that the bot is still at work.

mod traffic;

use super::anchor::Bounds;
use super::busy_sign::{BusySign, Evidence, SignKey, SignKind, Timeout};
use super::done_hint::Condition;
use super::end_detector::Millis;
use super::lines::{Label, Line};
use super::network::{NetworkLog, Request};
use super::profile::WidgetProfile;
use super::reply::Classified;
use super::view::{ItemKind, View, ViewItem};
use crate::widget::words::{DANGLING, HOLDING, HasWords, STOP, ends_sentence, is_stamp, is_working, key, masked};
use std::collections::HashSet;

/// How long a sign keeps the turn open: one that is merely new, one that is likely, and one that has been right before.
const DOUBTFUL: Millis = 4000;
const LIKELY: Millis = 10_000;
const RELIABLE: Millis = 45_000;
/// After this many turns without it, a hint is no longer waited for.
const MOST_HINT_MISSES: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Region {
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
pub fn fingerprint(view: &View, item: &ViewItem) -> String {
    let state = (item.disabled, item.moving, item.working, item.busy);
    match item.kind {
        ItemKind::Text => format!("text {}", masked(item.text.get(..80).unwrap_or(&item.text))),
        ItemKind::Shape => format!(
            "shape {} {} {} {state:?}",
            view.element(item).tag,
            view.element(item).class,
            if item.moving { "" } else { &item.appearance }
        ),
        _ => format!("{:?} {} {} {} {state:?}", item.kind, masked(&item.text), masked(&item.name), item.appearance),
    }
}

pub struct SignDetector<'a> {
    pub view: &'a View,
    pub bounds: Bounds,
    /// The items that have appeared in answer to the message.
    pub fresh: &'a [usize],
    pub classified: &'a Classified,
    /// The fingerprints of the page's items before the message was sent.
    pub idle: &'a HashSet<String>,
    /// The composer could be typed in before the message was sent.
    pub was_unlocked: bool,
    /// The composer has been busy in this turn, and is not any more.
    pub has_unlocked: bool,
    /// The chat says that the conversation is over, so nothing about its composer is a sign of work.
    pub has_ended: bool,
    pub network: &'a NetworkLog,
    pub profile: &'a WidgetProfile,
}

impl SignDetector<'_> {
    fn last_text(&self) -> &str {
        self.classified.content.last().map_or("", |line| &line.text)
    }

    /// The request that brought the end of the reply.
    pub fn source(&self) -> Option<&Request> {
        let mut sources =
            self.classified.content.iter().rev().take(4).filter_map(|line| self.network.source_of(&line.key));
        sources.next().map(|(request, _)| request)
    }

    pub fn is_delivered(&self) -> bool {
        self.source().is_some_and(Request::is_complete) || self.has_end_frame()
    }

    pub fn has_end_frame(&self) -> bool {
        let ending = self.profile.end_frames.as_deref().unwrap_or_default();
        !self.classified.content.is_empty() && self.network.frames.end_with(ending)
    }

    pub fn signs(&self) -> Vec<BusySign> {
        let is_delivered = self.is_delivered();
        let mut signs = self.network_signs();
        let fresh: HashSet<_> = self.fresh.iter().copied().collect();
        let content: HashSet<_> = self.classified.content.iter().flat_map(|line| line.items.iter().copied()).collect();
        let end = self.fresh.iter().rposition(|index| content.contains(index)).map_or(0, |position| position + 1);
        let mut others = Vec::new();
        for (index, item) in self.view.items.iter().enumerate().filter(|(index, _)| !content.contains(index)) {
            let region = if fresh.contains(&index) {
                if self.fresh[end..].contains(&index) { Region::AfterReply } else { Region::Reply }
            } else {
                self.region(item)
            };
            let is_aside = self.classified.asides.contains(&index);
            let is_work = |sign: &BusySign| match sign.kind {
                SignKind::OtherChange => !is_aside && !self.has_ended,
                SignKind::BusyInput => !self.has_ended,
                _ => true,
            };
            signs.extend(self.item_sign(item, region, is_delivered).filter(is_work));
            others.push((item, region));
        }
        signs.extend(self.composer_sign(is_delivered).filter(|_| !self.has_ended));
        if self.is_frozen_beside_notice(&others) {
            let is_doubtful = |sign: &&mut BusySign| matches!(sign.kind, SignKind::BusyInput | SignKind::OtherChange);
            signs.iter_mut().filter(is_doubtful).for_each(|sign| sign.timeout = Timeout::Weak(DOUBTFUL));
        }
        signs.extend(self.text_signs());
        signs.extend(self.hint_sign(&others));
        signs.retain(|sign| !self.profile.ignored_signs.contains(&sign.key));
        signs
    }

    fn region(&self, item: &ViewItem) -> Region {
        let is_in = |node| !item.outside && self.view.contains(node, item.node);
        let is_beside_composer = || {
            let composer = self.view.composer.as_ref().filter(|_| self.bounds.composer.is_some());
            composer.is_some_and(|composer| {
                item.kind != ItemKind::Text && composer.rect.distance(self.view.element(item).rect) < 80.0
            })
        };
        if self.bounds.composer.is_some_and(is_in) && is_beside_composer() {
            Region::Composer
        } else if !is_in(self.bounds.panel) {
            Region::Page
        } else if is_in(self.bounds.list)
            && !self.bounds.composer.is_some_and(is_in)
            && (self.bounds.list != self.bounds.panel
                || self.classified.list.is_some_and(|list| list != self.bounds.panel && is_in(list)))
        {
            Region::History
        } else if item.kind == ItemKind::Control && is_beside_composer() {
            Region::Composer
        } else {
            Region::Panel
        }
    }

    fn item_sign(&self, item: &ViewItem, region: Region, is_delivered: bool) -> Option<BusySign> {
        let fingerprint = fingerprint(self.view, item);
        let was_there_before = self.idle.contains(&fingerprint);
        let key = SignKey::Item(fingerprint);
        let is_reliable = self.profile.reliable_signs.contains(&key);
        let is_self_changing = self
            .view
            .ancestry(item.node)
            .take(2)
            .any(|node| self.profile.self_changing.contains(&self.view.nodes[node].id));
        let is_typing = item.kind == ItemKind::Text
            && (is_working(&item.text) || self.profile.placeholders.contains(&masked(&item.text)));
        let shows_time =
            || item.kind == ItemKind::Text && self.profile.time_styles.contains(&Label::of(self.view, item, "").style);
        let sign = |kind, timeout, evidence| Some(BusySign { key: key.clone(), kind, timeout, evidence });
        if item.busy {
            return sign(SignKind::BusySelector, Timeout::Never, Evidence::InputUnlocked);
        }
        // The greeting's indicator may have been in view when the idle page was noted.
        if (was_there_before && !(is_typing && region == Region::AfterReply))
            || ((is_self_changing || shows_time()) && !is_typing)
            || self.view.is_scroll_bar(item)
        {
            return None;
        }
        let may_be_decoration =
            (region != Region::AfterReply || self.has_unlocked) && !is_typing && ends_sentence(self.last_text());
        let firm = match (is_reliable, is_delivered) {
            (false, true) => Timeout::After(DOUBTFUL),
            (false, false) if may_be_decoration => Timeout::After(LIKELY * 2),
            _ => Timeout::Never,
        };
        let is_in_list = matches!(region, Region::History | Region::Reply | Region::AfterReply);
        let is_stop = item.kind == ItemKind::Control
            && !item.disabled
            && (item.text.has_words(&STOP) || item.name.has_words(&STOP));
        match region {
            _ if is_stop && !is_in_list => sign(SignKind::StopControl, Timeout::Never, Evidence::Completion),
            _ if is_stop => sign(
                SignKind::StopControl,
                if is_reliable { Timeout::Never } else { Timeout::After(LIKELY) },
                Evidence::Completion,
            ),
            Region::AfterReply if is_typing && is_working(&item.text) => {
                sign(SignKind::TypingIndicator, Timeout::Never, Evidence::IndicatorGone)
            }
            // What was a placeholder once may turn out to be a label.
            Region::AfterReply if is_typing => sign(
                SignKind::TypingIndicator,
                Timeout::After(if is_delivered { DOUBTFUL } else { RELIABLE }),
                Evidence::IndicatorGone,
            ),
            Region::Composer if item.moving || item.working => sign(SignKind::BusyInput, firm, Evidence::InputUnlocked),
            Region::Panel | Region::AfterReply if is_typing || item.moving || item.working => {
                sign(SignKind::TypingIndicator, firm, Evidence::IndicatorGone)
            }
            _ if item.working || (is_typing && region != Region::Reply) => sign(
                SignKind::TypingIndicator,
                Timeout::After(if is_reliable { RELIABLE } else { LIKELY }),
                Evidence::IndicatorGone,
            ),
            _ if item.moving => sign(
                SignKind::Animation,
                if is_reliable { Timeout::After(RELIABLE) } else { Timeout::Weak(DOUBTFUL) },
                Evidence::IndicatorGone,
            ),
            Region::History | Region::Reply | Region::Page => None,
            _ if item.kind == ItemKind::Text
                && (is_stamp(&item.text)
                    || self.profile.labels.iter().any(|label| label.text == masked(&item.text))) =>
            {
                None
            }
            Region::AfterReply if item.kind != ItemKind::Text && item.kind != ItemKind::Shape => None,
            Region::Composer => sign(
                SignKind::BusyInput,
                self.timeout_of_change(is_reliable, item.kind == ItemKind::Control, Condition::ComposerReturns),
                Evidence::InputUnlocked,
            ),
            _ => sign(
                SignKind::OtherChange,
                self.timeout_of_change(is_reliable, item.kind != ItemKind::Control, Condition::IndicatorGoes),
                Evidence::IndicatorGone,
            ),
        }
    }

    /// For something that is new since we sent, and might mean anything.
    fn timeout_of_change(&self, is_reliable: bool, could_be_meant: bool, condition: Condition) -> Timeout {
        let is_hinted = could_be_meant
            && self.profile.hint.as_ref().is_some_and(|hint| {
                hint.condition == Some(condition) && !hint.has_come_true && hint.misses < MOST_HINT_MISSES
            });
        if self.last_text().has_words(&DANGLING) && !self.is_delivered() {
            Timeout::After(Millis::from(u32::MAX))
        } else if is_reliable {
            Timeout::After(RELIABLE)
        } else if is_hinted && !self.has_unlocked {
            Timeout::After(LIKELY)
        } else {
            Timeout::Weak(DOUBTFUL)
        }
    }

    /// A whole reply and a locked composer, beside a notice or a button that no turn has brought before.
    fn is_frozen_beside_notice(&self, others: &[(&ViewItem, Region)]) -> bool {
        let is_notice = |(item, region): &(&ViewItem, Region)| {
            let fingerprint = fingerprint(self.view, item);
            matches!(region, Region::Panel | Region::Composer | Region::AfterReply)
                && item.may_be_notice()
                && !self.idle.contains(&fingerprint)
                && !self.profile.reliable_signs.contains(&SignKey::Item(fingerprint))
        };
        self.profile.turns > 0
            && !self.view.takes_typing()
            && (ends_sentence(self.last_text()) || self.classified.content.last().is_some_and(Line::is_short))
            && !self.last_text().has_words(&HOLDING)
            && !self.last_text().has_words(&DANGLING)
            && others.iter().any(is_notice)
    }

    fn composer_sign(&self, is_delivered: bool) -> Option<BusySign> {
        let is_locked = !self.view.takes_typing();
        // A bot that wants a button pressed, or has said goodbye, leaves the input locked.
        let timeout = match (self.classified.buttons.is_empty(), is_delivered) {
            (false, _) => Timeout::Weak(DOUBTFUL / 4),
            (true, true) => Timeout::After(LIKELY),
            (true, false) if ends_sentence(self.last_text()) => Timeout::After(RELIABLE),
            (true, false) => Timeout::Never,
        };
        (is_locked && self.was_unlocked).then_some(BusySign {
            key: SignKey::InputLocked,
            kind: SignKind::BusyInput,
            timeout,
            evidence: Evidence::InputUnlocked,
        })
    }

    /// Present while the hint's condition is false. Conditions on the composer and on indicators are the signs above.
    fn hint_sign(&self, others: &[(&ViewItem, Region)]) -> Option<BusySign> {
        let hint = self.profile.hint.as_ref()?;
        let is_named = |item: &ViewItem, text: &str| key(&item.text).contains(text) || key(&item.name).contains(text);
        let shown =
            |text: &str| others.iter().find(|(item, region)| *region != Region::History && is_named(item, text));
        let timeout = match (hint.has_come_true, hint.misses) {
            (_, MOST_HINT_MISSES..) => 0,
            (true, 0) => RELIABLE,
            _ => LIKELY,
        };
        let is_awaited = match hint.condition.as_ref()? {
            Condition::TextGoes(text) => {
                let is_idle_text = |(item, _): &(&ViewItem, Region)| self.idle.contains(&fingerprint(self.view, item));
                let in_reply = self.classified.content.last().is_some_and(|line| line.key == *text);
                let is_shown = in_reply || shown(text).is_some_and(|found| !is_idle_text(found));
                return is_shown.then_some(BusySign {
                    key: SignKey::DoneHint,
                    kind: SignKind::DoneHint,
                    timeout: Timeout::Never,
                    evidence: Evidence::IndicatorGone,
                });
            }
            Condition::TextAppears(text) => {
                shown(text).is_none() && !self.classified.content.iter().any(|line| line.key.contains(text))
            }
            Condition::MarkAppears => !others.iter().any(|(item, region)| {
                *region == Region::AfterReply
                    && !item.moving
                    && !self.classified.content.is_empty()
                    && (item.kind == ItemKind::Control
                        || item.picture
                        || (item.kind == ItemKind::Text && !is_working(&item.text)))
            }),
            _ => false,
        };
        is_awaited.then_some(BusySign {
            key: SignKey::DoneHint,
            kind: SignKind::DoneHint,
            timeout: Timeout::After(timeout),
            evidence: Evidence::InputUnlocked,
        })
    }
}

//! Adds what a finished turn has shown to the profile of its widget.

use super::TurnReader;
use crate::widget::read::busy_sign::{Evidence, SignKind};
use crate::widget::read::done_hint::Condition;
use crate::widget::read::end_detector::Millis;
use crate::widget::read::lines::{Label, Line};
use crate::widget::read::network::NetworkLog;
use crate::widget::read::profile::{WidgetProfile, remember};
use crate::widget::read::view::{View, ViewItem};
use crate::widget::words::{HOLDING, HasWords, ends_sentence, is_stamp, key, masked};

/// No page nudges a visitor sooner.
const SHORTEST_SILENCE: Millis = 3500;

impl TurnReader {
    /// Keeps what this turn showed. `view` is the one that was observed last.
    pub fn update_profile(&self, view: &View, profile: &mut WidgetProfile) {
        self.learn_signs(profile);
        let remaining: Vec<_> =
            self.classified.content.iter().chain(&self.classified.rest).map(|line| masked(&line.text)).collect();
        let is_timed = |label: &&Label| {
            label.text.contains('0') && self.classified.labels.iter().any(|stayed| stayed.style == label.style)
        };
        remember(
            &mut profile.time_styles,
            self.text.short_texts.iter().filter(is_timed).map(|label| label.style.clone()),
        );
        let has_passed = |label: &&Label| {
            // Our own name can slip to the reply's side for a moment while the list is redrawn.
            let has_stayed = remaining.iter().any(|line| key(line).contains(&key(&label.text)))
                || view.texts().any(|(_, item)| item.text.len() < 200 && masked(&item.text) == label.text);
            !has_stayed
                && !is_stamp(&label.text)
                && !profile.labels.contains(label)
                && !profile.time_styles.contains(&label.style)
        };
        let passed: Vec<_> = self.text.short_texts.iter().filter(has_passed).map(|label| label.text.clone()).collect();
        remember(&mut profile.placeholders, passed);
        profile.has_readable_traffic |= self.delivery.is_in_traffic;
        profile.has_typewriter |= self.has_typewriter();
        profile.drops_connection |= self.delivery.is_connection_cut;
        if self.is_first {
            profile.first_reply = self.text.lines.concat();
            profile.replies_in_response = self.delivery.is_complete && !self.delivery.has_end_frame;
            if let Some(nudge) = self.nudge() {
                profile.nudges.insert(nudge.key.clone());
                profile.longest_pause = 0;
            }
        }
        profile.turns += 1;
        profile.note_sent(key(&self.message));
        let own = self.position.anchor();
        if let (Some(own), Some(bounds)) = (own, self.position.bounds) {
            profile.list = Some(view.nodes[bounds.list].id);
            let is_earlier_message = |(index, item): (usize, &ViewItem)| {
                index >= own.items.end
                    && item.text != self.message
                    && profile.sent.contains(&key(&item.text))
                    && view.style_signature(item) == view.style_signature(&view.items[own.items.start])
            };
            profile.newest_first |= self.position.is_reply_above || view.texts().any(is_earlier_message);
        }
        let Some(line) =
            self.classified.content.iter().max_by_key(|line| line.text.len()).filter(|_| profile.reply_style.is_none())
        else {
            return;
        };
        profile.reply_style.clone_from(&self.classified.reply_style);
        profile.replies_above = self.position.is_reply_above;
        profile.own_style = own
            .map(|own| view.style_signature(&view.items[own.items.start]))
            .filter(|style| *style != view.style_signature(line.main(view)));
        remember(&mut profile.labels, self.classified.labels.iter().cloned());
        tracing::debug!(reply_style = ?profile.reply_style, labels = ?profile.labels, above = self.position.is_reply_above, "learned");
    }

    /// A greeting leaves nothing to add so much later, so this is what the page says to any silence.
    fn nudge(&self) -> Option<&Line> {
        let ((before, since), [.., answer, last]) = (self.text.earlier.as_ref()?, &self.classified.content[..]) else {
            return None;
        };
        let is_late = self.text.changed_at? >= since + SHORTEST_SILENCE && !self.end_detector.has_worked_since(*since);
        let was_whole =
            before.ends_with(&answer.key) && ends_sentence(&answer.text) && !answer.text.has_words(&HOLDING);
        (is_late && was_whole && !self.delivery.is_complete).then_some(last)
    }

    /// A frame that is missing after any one reply, or also comes in the middle of one, is no sign of its end.
    pub fn learn_end_frames(&self, network: &NetworkLog, profile: &mut WidgetProfile) {
        let Some(ending) = network.frames.ending(&key(self.text.last_line())) else { return };
        profile.end_frames.get_or_insert_with(|| ending.clone()).retain(|shape| ending.contains(shape));
    }

    pub fn learn_pauses(&self, profile: &mut WidgetProfile) {
        (profile.longest_pause, profile.outlasts_delivery) =
            (self.end_detector.longest_pause, self.end_detector.outlasts_delivery);
    }

    fn learn_signs(&self, profile: &mut WidgetProfile) {
        self.learn_pauses(profile);
        remember(&mut profile.reliable_signs, self.end_detector.ended_signs().map(|sign| sign.key.clone()));
        let stayed: Vec<_> = self
            .end_detector
            .active_signs()
            .map(|sign| &sign.key)
            .filter(|key| key.may_be_ignored())
            .cloned()
            .collect();
        let (doubted, stayed): (Vec<_>, Vec<_>) =
            stayed.into_iter().partition(|key| profile.reliable_signs.contains(key));
        profile.reliable_signs.retain(|key| !doubted.contains(key));
        remember(&mut profile.ignored_signs, stayed);
        if let Some(hint) = &mut profile.hint {
            let mut ended_signs = self.end_detector.ended_signs();
            let came_true = match hint.condition {
                Some(Condition::ComposerReturns | Condition::IndicatorGoes) => {
                    ended_signs.any(|sign| sign.evidence > Evidence::None && sign.kind != SignKind::MessageRequest)
                }
                Some(Condition::TextAppears(_) | Condition::MarkAppears) => {
                    self.end_detector.active_signs().all(|sign| sign.kind != SignKind::DoneHint)
                }
                _ => ended_signs.any(|sign| sign.kind == SignKind::DoneHint),
            };
            hint.has_come_true |= came_true;
            hint.misses = if came_true { 0 } else { hint.misses + 1 };
        }
    }

    /// The elements that later views can be limited to: the panel, and a list so long that only its newest end matters.
    pub fn scope(&self, view: &View) -> Option<(u64, Option<u64>)> {
        let (own, bounds) = (self.position.anchor()?, self.position.bounds?);
        let longest = view
            .ancestry(view.items[own.items.start].node)
            .map(|node| &view.nodes[node])
            .max_by_key(|node| node.children);
        Some((view.nodes[bounds.panel].id, longest.filter(|list| list.children > 0).map(|list| list.id)))
    }
}

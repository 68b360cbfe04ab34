//! What a finished turn teaches about its widget.

use super::Watch;
use crate::widget::read::clock::Proof;
use crate::widget::read::done_hint::Condition;
use crate::widget::read::experience::{Experience, remember};
use crate::widget::read::lines::Label;
use crate::widget::read::signs::{CARRIER, HINT};
use crate::widget::read::view::{Item, View};
use crate::widget::words::{is_stamp, key, masked};

impl Watch {
    /// Keeps what this turn showed. `view` is the one that was observed last.
    pub fn teach(&self, view: &View, experience: &mut Experience) {
        self.teach_signs(experience);
        let remaining: Vec<_> =
            self.sorted.content.iter().chain(&self.sorted.rest).map(|line| masked(&line.text)).collect();
        let is_timed = |label: &&Label| {
            label.text.contains('0') && self.sorted.labels.iter().any(|stayed| stayed.style == label.style)
        };
        remember(&mut experience.ticking, self.passing_texts.iter().filter(is_timed).map(|label| label.style.clone()));
        let has_passed = |label: &&Label| {
            // Our own name can slip to the reply's side for a moment while the list is redrawn.
            let has_stayed = remaining.iter().any(|line| key(line).contains(&key(&label.text)))
                || view.texts().any(|(_, item)| item.text.len() < 200 && masked(&item.text) == label.text);
            !has_stayed
                && !is_stamp(&label.text)
                && !experience.labels.contains(label)
                && !experience.ticking.contains(&label.style)
        };
        let passed: Vec<_> = self.passing_texts.iter().filter(has_passed).map(|label| label.text.clone()).collect();
        remember(&mut experience.placeholders, passed);
        experience.wire_is_readable |= self.is_heard;
        experience.hangs_up |= self.has_hung_up;
        if self.is_first {
            experience.first_reply = self.lines.concat();
        }
        experience.turns += 1;
        experience.note_sent(key(&self.message));
        let own = self.anchor.as_ref().filter(|_| self.is_anchored);
        if let (Some(own), Some(bounds)) = (own, self.bounds) {
            experience.list = Some(view.nodes[bounds.list].id);
            let is_earlier_message = |(index, item): (usize, &Item)| {
                index >= own.items.end
                    && item.text != self.message
                    && experience.sent.contains(&key(&item.text))
                    && view.dress(item) == view.dress(&view.items[own.items.start])
            };
            experience.newest_first |= self.is_above || view.texts().any(is_earlier_message);
        }
        let Some(line) =
            self.sorted.content.iter().max_by_key(|line| line.text.len()).filter(|_| experience.body.is_none())
        else {
            return;
        };
        experience.body.clone_from(&self.sorted.body);
        experience.replies_above = self.is_above;
        experience.own_dress = own
            .map(|own| view.dress(&view.items[own.items.start]))
            .filter(|dress| *dress != view.dress(line.main(view)));
        remember(&mut experience.labels, self.sorted.labels.iter().cloned());
        tracing::debug!(body = ?experience.body, labels = ?experience.labels, above = self.is_above, "learned");
    }

    fn teach_signs(&self, experience: &mut Experience) {
        experience.longest_lull = self.clock.longest_lull;
        remember(&mut experience.proven, self.clock.released().map(|sign| sign.key.clone()));
        // The lock and the hint are judged afresh each turn; a placeholder's doubt belongs to its text.
        let is_lasting = |key: &&String| !["locked", "hint", "trailing dots", "all unshown"].contains(&key.as_str());
        let stayed: Vec<_> = self.clock.remaining().map(|sign| &sign.key).filter(is_lasting).cloned().collect();
        let (doubted, stayed): (Vec<_>, Vec<_>) = stayed.into_iter().partition(|key| experience.proven.contains(key));
        experience.proven.retain(|key| !doubted.contains(key));
        remember(&mut experience.worthless, stayed);
        if let Some(hint) = &mut experience.hint {
            let mut released = self.clock.released();
            let came_true = match hint.condition {
                Some(Condition::ComposerReturns | Condition::IndicatorGoes) => {
                    released.any(|sign| sign.proof > Proof::Nothing && sign.name != CARRIER)
                }
                Some(Condition::TextAppears(_) | Condition::MarkAppears) => {
                    self.clock.remaining().all(|sign| sign.name != HINT)
                }
                _ => released.any(|sign| sign.name == HINT),
            };
            hint.has_come_true |= came_true;
            hint.misses = if came_true { 0 } else { hint.misses + 1 };
        }
    }

    /// The elements that later looks can be confined to: the panel, and a list so long that only its newest end matters.
    pub fn scope(&self, view: &View) -> Option<(u64, Option<u64>)> {
        let (own, bounds) = (self.anchor.as_ref().filter(|_| self.is_anchored)?, self.bounds?);
        let longest = view
            .lineage(view.items[own.items.start].node)
            .map(|node| &view.nodes[node])
            .max_by_key(|node| node.children);
        Some((view.nodes[bounds.panel].id, longest.filter(|list| list.children > 0).map(|list| list.id)))
    }
}

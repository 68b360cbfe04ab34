//! Keeps a bubble that comes after its turn was closed with the turn that it belongs to.

use super::ChatReader;
use crate::reply::HandOver;
use crate::reply::Reply;
use crate::result::Turn;
use crate::widget::read::end_detector::Millis;
use crate::widget::read::recording::{RecordedEvent, TurnStage};
use crate::widget::read::view::View;
use crate::widget::words::key;

const LATE_BUBBLE: &str = "; a late bubble was added";

#[derive(Clone, Copy, PartialEq)]
pub enum CatchUp {
    /// More text has come, and was added to the turn.
    Added,
    /// More is coming.
    Busy,
    Quiet,
}

impl ChatReader {
    /// Opens the last turn again, with `finish` as its new time limit.
    pub fn start_catch_up(&mut self, finish: Millis) {
        self.log.add(|| RecordedEvent::CatchUp { finish });
        self.state.text_before = self.turn.reply().text;
        self.turn.end_detector.limits.finish = finish;
    }

    pub fn catch_up(&mut self, at: Millis, view: &View, turn: Option<&mut Turn>) -> CatchUp {
        self.log.add_look(TurnStage::CatchUp, at, Some(view));
        let is_over = self.turn.observe(at, view, &self.network, &self.profile).is_some();
        let (Reply { text, duration_ms, parts, .. }, before) = (self.turn.reply(), &self.state.text_before);
        // A widget that redraws or clears itself has not taken its reply back.
        let has_grown = text != *before && key(&text).starts_with(&key(before));
        match turn {
            Some(turn) if is_over && has_grown => {
                turn.reply = Reply { text, duration_ms, parts, ..std::mem::take(&mut turn.reply) };
                turn.reply.closed_by += LATE_BUBBLE;
                self.turn.learn_pauses(&mut self.profile);
                self.turn.learn_end_frames(&self.network, &mut self.profile);
                self.watch_for_withdrawal(turn);
                self.log.add(|| RecordedEvent::Revised((&*turn).into()));
                CatchUp::Added
            }
            // Quick replies are often drawn a moment after the text.
            Some(turn) if text == turn.reply.text && parts.len() > turn.reply.parts.len() => {
                turn.reply.parts = parts;
                CatchUp::Quiet
            }
            _ if !is_over && (has_grown || self.turn.end_detector.is_held()) => CatchUp::Busy,
            _ => CatchUp::Quiet,
        }
    }

    /// A person may have come into the chat since the turn was closed.
    pub fn finish_catch_up(&mut self, view: &View, turn: Option<&mut Turn>) {
        self.log.add_with_view(view, || RecordedEvent::CaughtUp {});
        let has_changed = std::mem::replace(&mut self.state.checked_version, view.version) != view.version;
        if has_changed {
            self.closed.check(view, &self.profile);
        }
        if let Some(turn) = turn.filter(|_| has_changed)
            && self.turn.is_hand_over(view, &self.turn.notices(view), &self.profile)
        {
            turn.reply.hand_over = HandOver::Certain;
            self.log.add(|| RecordedEvent::Revised((&*turn).into()));
        }
    }

    /// Adds to the previous turn what came for it over the network, and was drawn only in this one.
    pub(super) fn return_late_text(&mut self, view: &View, previous: &mut Turn) {
        let late = self.turn.late_text(view);
        if !late.is_empty() && !key(&previous.reply.text).contains(&key(&late)) {
            previous.reply.text += &late;
            previous.reply.closed_by += LATE_BUBBLE;
            self.log.add(|| RecordedEvent::Revised((&*previous).into()));
        }
    }
}

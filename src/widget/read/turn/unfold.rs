//! Has "Read more" pressed, so that the whole reply is read.

use super::TurnReader;
use crate::widget::read::end_detector::Millis;

const MOST_PRESSES: usize = 8;
/// The time in which a page draws what a press has brought.
const DRAWING: Millis = 250;
/// A text that changes later than this after a press has not changed because of it.
const LONGEST_EFFECT: Millis = 2000;

#[derive(Default)]
pub struct Unfolding {
    pressed: Vec<u64>,
    /// When the text had last changed before the first press, and when the last press was.
    times: Option<(Millis, Millis)>,
}

impl Unfolding {
    /// When the bot had finished. The time until we pressed is ours.
    pub fn shown_at(&self, changed_at: Millis) -> Millis {
        self.times
            .filter(|(_, pressed_at)| changed_at < pressed_at + LONGEST_EFFECT)
            .map_or(changed_at, |times| times.0)
    }
}

impl TurnReader {
    /// The element to press now, once the reply has come to a halt. The turn then stays open for a moment.
    pub fn take_unfolding_control(&mut self, at: Millis, is_over: bool) -> Option<u64> {
        let (control, changed_at) = (self.classified.unfolding_control?, self.text.changed_at?);
        let is_still = at >= changed_at + DRAWING && (!self.end_detector.is_held() || self.has_unshown_words());
        let Unfolding { pressed, times } = &mut self.unfolding;
        if !(is_over || is_still) || pressed.contains(&control) || pressed.len() >= MOST_PRESSES {
            return None;
        }
        pressed.push(control);
        *times = Some((times.map_or(changed_at, |times| times.0), at));
        self.timer_due_at = self.timer_due_at.max(at + DRAWING);
        self.end_detector.disregard_pause();
        Some(control)
    }
}

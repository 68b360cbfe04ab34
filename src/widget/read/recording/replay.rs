//! Plays a recording to a new `ChatReader`, which decides afresh what each reply is and when it ends.

use super::event::{Conclusion, FORMAT_VERSION, Header, RecordedEvent, TurnStage};
use crate::result::Turn;
use crate::widget::read::end_detector::Millis;
use crate::widget::read::reader::{ChatReader, TurnProgress};
use crate::widget::read::view::View;

/// How often the last view is shown again to a reader that waits longer than the recorded one did.
const POLL: Millis = 25;

#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error("The recording has format version {0}, but this program reads only up to {FORMAT_VERSION}. Update it.")]
    TooNew(u32),
    #[error("Line {line} is not part of a recording: {cause}.")]
    Invalid { line: usize, cause: serde_json::Error },
}

#[derive(Debug)]
pub struct Recording {
    pub header: Header,
    pub events: Vec<RecordedEvent>,
}

#[derive(Default)]
pub struct Replay {
    /// The turns of all sessions, each of which starts with its probe.
    pub turns: Vec<Turn>,
    /// The reader of the last session.
    pub reader: ChatReader,
    view: View,
    at: Millis,
    /// The replayed turn has not ended yet.
    is_open: bool,
    /// The same for the recorded turn.
    is_open_in_recording: bool,
    /// A run that had ended the turn this early would have sent its next message, and seen no more of this reply.
    has_ended_early: bool,
}

impl Recording {
    pub fn parse(text: &str) -> Result<Self, RecordingError> {
        let invalid = |line| move |cause| RecordingError::Invalid { line, cause };
        let mut lines = text.lines();
        let header: Header = serde_json::from_str(lines.next().unwrap_or_default()).map_err(invalid(1))?;
        if header.format_version > FORMAT_VERSION {
            return Err(RecordingError::TooNew(header.format_version));
        }
        let events = lines.zip(2..).map(|(text, line)| serde_json::from_str(text).map_err(invalid(line)));
        Ok(Self { header, events: events.collect::<Result<_, _>>()? })
    }

    /// What the recorded reader made of each turn in the end.
    pub fn conclusions(&self) -> Vec<Conclusion> {
        let mut conclusions = Vec::new();
        for event in &self.events {
            if let RecordedEvent::Revised(_) = event {
                conclusions.pop();
            }
            if let RecordedEvent::Concluded(conclusion) | RecordedEvent::Revised(conclusion) = event {
                conclusions.push(conclusion.clone());
            }
        }
        conclusions
    }

    pub fn replay(&self) -> Replay {
        let mut replay = Replay::default();
        for (index, event) in self.events.iter().enumerate() {
            replay.play(event, self.events.get(index + 1));
        }
        replay.run_out();
        replay
    }
}

impl Replay {
    fn play(&mut self, event: &RecordedEvent, next: Option<&RecordedEvent>) {
        if matches!(event, RecordedEvent::Session(_) | RecordedEvent::Conversation {} | RecordedEvent::Idle {}) {
            self.run_out();
        }
        let may_catch_up = !self.is_open && !self.has_ended_early;
        match event {
            RecordedEvent::Session(settings) => {
                (self.reader, self.view) = (ChatReader::new(settings.clone(), None), View::default());
            }
            RecordedEvent::Conversation {} => self.reader.start_conversation(),
            RecordedEvent::SelfChanging(ids) => self.reader.set_self_changing(ids.clone()),
            RecordedEvent::Traffic(step) => self.reader.add_traffic(vec![step.clone()]),
            RecordedEvent::View(change) => change.apply(&mut self.view),
            RecordedEvent::Idle {} => self.reader.note_idle(&self.view),
            RecordedEvent::Message { text, wait, limits } => self.reader.start_turn(text, *wait, *limits, &self.view),
            RecordedEvent::Limits(recorded) => self.reader.change_limits(|limits| *limits = *recorded),
            RecordedEvent::Looks { stage, times } => {
                for (index, &(at, age)) in times.iter().enumerate() {
                    (self.at, self.view.age_ms) = (at, age.unwrap_or(self.view.age_ms));
                    self.look(*stage, age.is_some(), next.filter(|_| index + 1 == times.len()));
                }
            }
            RecordedEvent::ProbeTimers { at, timers } => self.reader.note_probe_timers(*at, timers),
            RecordedEvent::AtRest {} => self.reader.note_at_rest(),
            RecordedEvent::Concluded(_) => self.is_open_in_recording = false,
            RecordedEvent::CatchUp { finish } if may_catch_up => self.reader.start_catch_up(*finish),
            RecordedEvent::CaughtUp {} if may_catch_up => {
                self.reader.finish_catch_up(&self.view, self.turns.last_mut())
            }
            RecordedEvent::Timers { .. }
            | RecordedEvent::CatchUp { .. }
            | RecordedEvent::CaughtUp {}
            | RecordedEvent::Revised(_) => {}
        }
    }

    fn look(&mut self, stage: TurnStage, is_read: bool, next: Option<&RecordedEvent>) {
        if stage == TurnStage::Following && !self.is_open_in_recording {
            (self.is_open, self.is_open_in_recording, self.has_ended_early) = (true, true, false);
        }
        match stage {
            TurnStage::Sending => self.reader.observe_sending(self.at, &self.view),
            _ if self.is_open => self.follow(is_read, next),
            TurnStage::Following => self.has_ended_early = true,
            TurnStage::CatchUp if self.has_ended_early => {}
            TurnStage::CatchUp => drop(self.reader.catch_up(self.at, &self.view, self.turns.last_mut())),
        }
    }

    fn follow(&mut self, is_read: bool, next: Option<&RecordedEvent>) {
        let progress = match (self.reader.follow(self.at, is_read.then_some(&self.view)), next) {
            (TurnProgress::NeedsTimers, Some(RecordedEvent::Timers { at, timers })) => {
                self.reader.check_timers(*at, timers)
            }
            // The recorded reader did not ask at this moment, so no timer is known.
            (TurnProgress::NeedsTimers, _) => self.reader.check_timers(self.at, &[]),
            (progress, _) => progress,
        };
        if let TurnProgress::Ended(end) = progress {
            let report = self.reader.conclude(self.at, &self.view, end, self.turns.last_mut());
            self.turns.push(report.turn);
            self.is_open = false;
        }
    }

    /// Holds the page still until the turn ends. A turn whose end was never recorded, as after a crash, is dropped.
    fn run_out(&mut self) {
        while self.is_open && !self.is_open_in_recording {
            self.at += POLL;
            self.follow(true, None);
        }
        (self.is_open, self.is_open_in_recording) = (false, false);
    }
}

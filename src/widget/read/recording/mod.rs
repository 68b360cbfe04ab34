//! Records what the reader was given, so that a misreading can be replayed with no browser.

mod event;
mod redact;
#[cfg(test)]
mod replay;
#[cfg(test)]
mod tests;
mod view_change;

pub use event::{RecordedEvent, TurnStage};
#[cfg(test)]
pub use {event::Conclusion, replay::Recording};

use super::end_detector::Millis;
use super::network::NetworkLog;
use super::view::View;
use crate::browser::Traffic;
use crate::secret::Redactor;
use event::{FORMAT_VERSION, Header};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use view_change::ViewChange;

/// Recording stops at this size. Issue trackers take attachments of little more.
const MOST_MEGABYTES: usize = 20;

/// Collects the events of all sessions of a run. Its clones share them.
#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Recorded>>);

#[derive(Default)]
struct Recorded {
    sessions: Vec<Vec<RecordedEvent>>,
    /// The size of all events that were offered, kept or not.
    bytes: usize,
}

/// Adds the events of one session to a recorder. The default one records nothing.
#[derive(Default)]
pub struct SessionLog {
    /// The recorder, and the index of this session in it.
    destination: Option<(Recorder, usize)>,
    last_view: View,
}

impl Recorded {
    fn is_full(&self) -> bool {
        self.bytes > MOST_MEGABYTES * 1_000_000
    }
}

impl Recorder {
    /// The recording as a file. Secrets and tokens are hidden, and it never held headers or cookies.
    pub fn to_bytes(&self, redactor: &Redactor) -> serde_json::Result<Vec<u8>> {
        let recorded = self.lock();
        let truncated = recorded.is_full().then(|| {
            format!(
                "Recording stopped at {MOST_MEGABYTES} MB, so the rest of the run is missing. Record fewer questions."
            )
        });
        let header =
            Header { format_version: FORMAT_VERSION, tester_version: env!("CARGO_PKG_VERSION").into(), truncated };
        let mut text = serde_json::to_string(&header)? + "\n";
        for session in &recorded.sessions {
            for event in redact::redacted(session.clone(), redactor)? {
                text += &format!("{event}\n");
            }
        }
        Ok(text.into_bytes())
    }

    pub(super) fn new_session(&self) -> SessionLog {
        let sessions = &mut self.lock().sessions;
        sessions.push(Vec::new());
        SessionLog { destination: Some((self.clone(), sessions.len() - 1)), last_view: View::default() }
    }

    /// Each change leaves the events whole, so a poisoned lock is still usable.
    fn lock(&self) -> MutexGuard<'_, Recorded> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SessionLog {
    /// The event is made only if it is wanted.
    pub fn add(&mut self, event: impl FnOnce() -> RecordedEvent) {
        let Some((recorder, session)) = &self.destination else { return };
        let (event, mut recorded) = (event(), recorder.lock());
        recorded.bytes += serde_json::to_vec(&event).map_or(0, |line| line.len() + 1);
        if recorded.is_full() {
            drop(recorded);
            self.destination = None;
            return;
        }
        let events = &mut recorded.sessions[*session];
        match (events.last_mut(), event) {
            (Some(RecordedEvent::Looks { stage: last, times: earlier }), RecordedEvent::Looks { stage, times })
                if *last == stage =>
            {
                earlier.extend(times);
            }
            (_, event) => events.push(event),
        }
    }

    pub fn add_with_view(&mut self, view: &View, event: impl FnOnce() -> RecordedEvent) {
        if let Some(change) = self.destination.as_ref().and_then(|_| ViewChange::between(&self.last_view, view)) {
            change.apply(&mut self.last_view);
            self.add(|| RecordedEvent::View(change.into()));
        }
        self.add(event);
    }

    pub fn add_look(&mut self, stage: TurnStage, at: Millis, view: Option<&View>) {
        let look = || RecordedEvent::Looks { stage, times: vec![(at, view.map(|view| view.age_ms))] };
        match view {
            Some(view) => self.add_with_view(view, look),
            None => self.add(look),
        }
    }

    pub fn add_traffic(&mut self, traffic: &[Traffic], network: &NetworkLog) {
        for step in traffic {
            self.add(|| RecordedEvent::Traffic(without_unread_bodies(step.clone(), network)));
        }
    }
}

/// The reader asks only whether something that the page sends holds our message, so no more of it is kept.
/// It has no use for responses before the first message, and those of a sign-in are among them.
fn without_unread_bodies(mut step: Traffic, network: &NetworkLog) -> Traffic {
    let message_in = |sent: &[u8]| network.message_in(sent).unwrap_or_default().to_owned();
    match &mut step {
        Traffic::Started { body, .. } => *body = message_in(body.as_bytes()),
        Traffic::SocketSent { data } => *data = message_in(data).into(),
        Traffic::Received { data, .. } | Traffic::SocketReceived { data, .. } if !network.has_begun() => data.clear(),
        _ => {}
    }
    step
}

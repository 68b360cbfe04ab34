//! The end-of-turn state machine: takes timestamped observations, and decides when the turn is over.

#[cfg(test)]
mod tests;

use super::busy_sign::{BusySign, Evidence, SignKey, SignKind, Timeout};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

pub type Millis = u64;

/// The pause that confirms each kind of evidence, unless this bot has been seen to pause for longer.
const AFTER_COMPLETION: Millis = 150;
const AFTER_UNLOCK: Millis = 600;
/// Bots that send several messages drop the indicator after each, and show it again a moment later.
const AFTER_INDICATOR: Millis = 1300;
/// What is left of those pauses in a page that is at rest: the time in which it draws what it already has.
const AT_REST_AFTER_COMPLETION: Millis = 20;
const AT_REST: Millis = 250;
/// A sign that ended this long before the last text says nothing about it.
const COVER_SLACK: Millis = 300;
const LONGEST_LEARNED_QUIET: Millis = 12_000;
/// How long a widget is given to retry, or to show an error, when nothing can be on its way.
const AFTER_DEAD_END: Millis = 6000;
/// At the time limit, text must have been unchanged for this long to count as finished.
const STILL: Millis = 500;

#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// Since the message was sent.
    pub at: Millis,
    /// When the reply last changed, if there is one.
    pub changed_at: Option<Millis>,
    pub signs: Vec<BusySign>,
    /// What brought the reply, if that has ended.
    pub delivered: Option<SignKind>,
    /// The page shows all that was delivered, or else a sign says that it does not.
    pub is_all_drawn: bool,
    /// The page types replies out after they have come.
    pub is_typed_out: bool,
    /// The request failed or came back empty.
    pub dead_end: bool,
    /// The pause that ends a turn for which there is no evidence.
    pub quiet_without_evidence: Millis,
    /// The least pause whatever the evidence, as after "One moment."
    pub least_quiet: Millis,
    /// The same for a page that is not known to be at rest.
    pub usual_quiet: Millis,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TurnLimits {
    /// For any sign of a reply.
    pub start: Millis,
    /// For the whole of it.
    pub finish: Millis,
    /// The least pause before any turn closes.
    pub quiet: Millis,
    /// For a chat that has left the page to come back.
    pub missing: Millis,
    /// No reply is due, so the time for its start counts anew whenever all signs of work have gone.
    #[serde(default)]
    pub expects_silence: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TurnEnd {
    /// The reply is complete, for this reason.
    Finished(String),
    /// There is text, but at the limit these signs said that more was coming.
    Unfinished(Vec<SignKind>),
    /// There is no text at the limit, and these signs are still there.
    Silent(Vec<SignKind>),
    /// The request failed or came back empty, so no reply can be on its way.
    DeadEnd,
    /// The chat left the page after a reply that showed no sign of going on.
    ChatLeft,
    /// The chat left the page before its reply was complete.
    Lost,
}

#[derive(Debug, Default)]
pub struct EndDetector {
    pub limits: TurnLimits,
    active: HashMap<SignKey, BusySign>,
    /// Each sign that has gone, with when it went.
    ended_signs: HashMap<SignKey, (BusySign, Millis)>,
    /// When each sign first came. One that flickers is not waited for longer than one that stays.
    first_seen: HashMap<SignKey, Millis>,
    held_at: Millis,
    changed_at: Option<Millis>,
    has_begun: bool,
    has_end_frame: bool,
    dead_since: Option<Millis>,
    is_idle: bool,
    /// The pause that is being waited out only in case the page goes on: its start, and how much is spent and left.
    optional_wait: Option<(Millis, Millis, Millis)>,
    /// How much is left of the pause that even a page at rest needs.
    pub least_left: Option<Millis>,
    /// The start of the pause in which the page was found at rest.
    at_rest_since: Option<Millis>,
    /// The longest pause with no sign of work after which the reply went on.
    pub longest_pause: Millis,
    /// A reply has gone on after its request or its socket had shown it to be over.
    pub outlasts_delivery: bool,
    was_delivered: bool,
}

impl EndDetector {
    pub fn new(limits: TurnLimits, longest_pause: Millis) -> Self {
        Self { limits, longest_pause, ..Self::default() }
    }

    pub fn step(&mut self, observation: &Observation) -> Option<TurnEnd> {
        self.track_signs(observation);
        (self.optional_wait, self.least_left) = (None, None);
        self.has_begun |= observation.changed_at.is_some() || !observation.signs.is_empty();
        let is_out_of_time =
            observation.at >= self.limits.finish || (!self.has_begun && observation.at >= self.limits.start);
        let Some(changed_at) = observation.changed_at else {
            (self.changed_at, self.is_idle) = (None, false);
            self.dead_since = observation.dead_end.then(|| self.dead_since.unwrap_or(observation.at));
            let is_dead =
                self.dead_since.is_some_and(|since| observation.at >= since + AFTER_DEAD_END || is_out_of_time);
            return if is_dead {
                Some(TurnEnd::DeadEnd)
            } else {
                let has_rested =
                    self.limits.expects_silence && self.time_without_signs(observation.at) >= self.limits.start;
                (is_out_of_time || has_rested).then(|| TurnEnd::Silent(kinds(observation.signs.iter())))
            };
        };
        let (evidence, source) = self.evidence(observation, changed_at);
        let holds = |sign: &&BusySign| match sign.timeout {
            Timeout::Never => true,
            Timeout::Weak(_) if evidence == Evidence::Completion => false,
            Timeout::After(timeout) | Timeout::Weak(timeout) => {
                observation.at < changed_at.max(self.first_seen[&sign.key]) + timeout
            }
        };
        let holding: Vec<_> = self.active.values().filter(holds).collect();
        let is_at_work = holding.iter().any(|sign| sign.timeout == Timeout::Never || sign.evidence > Evidence::None);
        let resumed_at =
            if self.changed_at != Some(changed_at) { Some(changed_at) } else { is_at_work.then_some(observation.at) };
        if let (Some(resumed_at), Some(earlier), true) = (resumed_at, self.changed_at, self.is_idle) {
            self.longest_pause = self.longest_pause.max(resumed_at.saturating_sub(earlier.max(self.held_at)));
            self.outlasts_delivery |= self.was_delivered;
        }
        self.was_delivered = observation.delivered.is_some();
        (self.changed_at, self.is_idle) = (Some(changed_at), holding.is_empty());
        // The page may need a moment to draw what came with the last frame.
        let has_end_frame = observation.delivered == Some(SignKind::EndFrame);
        let is_news = !std::mem::replace(&mut self.has_end_frame, has_end_frame) && has_end_frame;
        // A page that types out what it has may be typing something that does not yet read as a reply.
        let is_typed =
            |sign: &BusySign| sign.kind == SignKind::OtherChange && self.first_seen[&sign.key] == observation.at;
        let is_typing = observation.is_typed_out && observation.signs.iter().any(is_typed);
        if !holding.is_empty() || is_news || is_typing {
            self.held_at = observation.at;
        }
        let since = changed_at.max(self.held_at);
        let (quiet, (least, usual)) = (observation.at.saturating_sub(since), self.needed_quiet(evidence, observation));
        self.optional_wait =
            (holding.is_empty() && (least..usual).contains(&quiet)).then(|| (since, quiet, usual - quiet));
        self.least_left = (holding.is_empty() && quiet < least).then(|| least - quiet);
        if holding.is_empty() && quiet >= if self.at_rest_since == Some(since) { least } else { usual } {
            return Some(TurnEnd::Finished(match source {
                Some(source) => format!("{source} ended"),
                None => format!("nothing changed for {:.1} s", quiet as f64 / 1000.0),
            }));
        }
        let strong: Vec<_> = holding.into_iter().filter(|sign| !matches!(sign.timeout, Timeout::Weak(_))).collect();
        let is_still = observation.at >= changed_at + STILL;
        match (is_out_of_time, strong.is_empty()) {
            (true, true) if is_still => Some(TurnEnd::Finished("the time limit came with no sign of work".into())),
            // Text that came just in time is given the moment it takes to see whether it has stopped.
            (true, true) if observation.at < self.limits.finish + STILL => None,
            (true, _) => Some(TurnEnd::Unfinished(kinds(strong.into_iter()))),
            (false, _) => None,
        }
    }

    fn track_signs(&mut self, observation: &Observation) {
        let gone = self.active.extract_if(|key, _| observation.signs.iter().all(|sign| sign.key != *key));
        self.ended_signs.extend(gone.map(|(key, sign)| (key, (sign, observation.at))));
        for sign in &observation.signs {
            self.ended_signs.remove(&sign.key);
            self.first_seen.entry(sign.key.clone()).or_insert(observation.at);
            self.active.insert(sign.key.clone(), sign.clone());
        }
    }

    /// The best evidence that the reply is complete, and what gave it.
    fn evidence(&self, observation: &Observation, changed_at: Millis) -> (Evidence, Option<&'static str>) {
        if let Some(carrier) = observation.delivered {
            return (Evidence::Completion, Some(carrier.description()));
        }
        let covering = self
            .ended_signs
            .values()
            .filter(|(sign, went)| went + COVER_SLACK >= changed_at && sign.evidence > Evidence::None);
        covering.map(|(sign, _)| (sign.evidence, Some(sign.kind.description()))).max().unwrap_or_default()
    }

    /// The pause that ends the turn: in a page at rest, and in any other.
    fn needed_quiet(&self, evidence: Evidence, observation: &Observation) -> (Millis, Millis) {
        let by_evidence = match evidence {
            Evidence::Completion if observation.is_all_drawn => AT_REST_AFTER_COMPLETION,
            Evidence::Completion => AFTER_COMPLETION,
            Evidence::InputUnlocked => AFTER_UNLOCK,
            Evidence::IndicatorGone => AFTER_INDICATOR,
            Evidence::None => observation.quiet_without_evidence,
        };
        let may_go_on = observation.delivered.is_none() || self.outlasts_delivery;
        let learned = if may_go_on { (self.longest_pause * 3 / 2).min(LONGEST_LEARNED_QUIET) } else { 0 };
        let at_rest = if evidence == Evidence::Completion { AT_REST_AFTER_COMPLETION } else { AT_REST };
        let least = at_rest.max(learned).max(observation.least_quiet).max(self.limits.quiet);
        (least, least.max(by_evidence).max(observation.usual_quiet))
    }

    /// How much is spent and left of a pause that a page at rest would not need.
    pub fn optional_wait(&self) -> Option<(Millis, Millis)> {
        self.optional_wait.map(|(_, spent, left)| (spent, left))
    }

    /// The next step ends the turn, unless it shows that something has changed after all.
    pub fn note_at_rest(&mut self) {
        self.at_rest_since = self.optional_wait.map(|(since, ..)| since);
    }

    /// The reply will go on because of something that we do, so this pause is not the bot's.
    pub fn disregard_pause(&mut self) {
        self.is_idle = false;
    }

    pub fn has_not_begun(&self) -> bool {
        !self.has_begun
    }

    pub fn time_without_signs(&self, at: Millis) -> Millis {
        let last_went = self.ended_signs.values().map(|(_, went)| *went).max().unwrap_or_default();
        if self.active.is_empty() { at.saturating_sub(last_went) } else { 0 }
    }

    /// Whether the page has shown the bot at work since then.
    pub fn has_worked_since(&self, at: Millis) -> bool {
        self.ended_signs.values().any(|(sign, went)| sign.evidence > Evidence::None && *went > at + COVER_SLACK)
    }

    /// Whether a sign that is more than a guess keeps the turn open.
    pub fn is_held(&self) -> bool {
        !self.is_idle && self.active.values().any(|sign| !matches!(sign.timeout, Timeout::Weak(_)))
    }

    /// The signs that came and went.
    pub fn ended_signs(&self) -> impl Iterator<Item = &BusySign> {
        self.ended_signs.values().map(|(sign, _)| sign)
    }

    /// The signs that are still there.
    pub fn active_signs(&self) -> impl Iterator<Item = &BusySign> {
        self.active.values()
    }
}

fn kinds<'a>(signs: impl Iterator<Item = &'a BusySign>) -> Vec<SignKind> {
    let mut kinds: Vec<_> = signs.map(|sign| sign.kind).collect();
    kinds.sort_unstable_by_key(|kind| kind.description());
    kinds.dedup();
    kinds
}

//! The end-of-turn state machine: timestamped facts in, one decision out.

use std::collections::HashMap;

pub type Millis = u64;

/// The pause that confirms each kind of proof, when nothing has taught us to wait longer.
const AFTER_CONCLUSION: Millis = 150;
const AFTER_UNLOCK: Millis = 600;
/// Bots that send several messages drop the indicator after each, and show it again a moment later.
const AFTER_INDICATOR: Millis = 1300;
/// What is left of those pauses in a page that is at rest: the time in which it draws what it already has.
const AT_REST_AFTER_CONCLUSION: Millis = 20;
const AT_REST: Millis = 250;
/// A sign that ended this long before the last text did not cover it.
const COVER_SLACK: Millis = 300;
const LONGEST_LEARNED_QUIET: Millis = 12_000;
/// How long a widget is given to retry, or to show an error, when nothing can be on its way.
const AFTER_DEAD_END: Millis = 6000;
/// At the time limit, text must have stood still this long to count as finished.
const STILL: Millis = 500;

/// How long a sign keeps a turn open once there is text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    Always,
    /// For this long after the later of its coming and the last change of the text.
    For(Millis),
    /// The same, but only while nothing better has shown the reply to be complete.
    Weakly(Millis),
}

/// What the end of a sign proves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    #[default]
    Nothing,
    Indicator,
    Unlock,
    Conclusion,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sign {
    /// The same whenever this sign is seen.
    pub key: String,
    /// For the report, such as "the typing indicator".
    pub name: &'static str,
    pub hold: Hold,
    pub proof: Proof,
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// Since the message was sent.
    pub at: Millis,
    /// When the reply last changed, if there is one.
    pub changed_at: Option<Millis>,
    pub signs: Vec<Sign>,
    /// The request that brought the reply has ended.
    pub delivered: bool,
    /// The request failed or came back empty.
    pub dead_end: bool,
    /// The pause that ends a turn for which there is no proof.
    pub unproven_quiet: Millis,
    /// The least pause whatever the proof, as after "One moment."
    pub least_quiet: Millis,
    /// The same for a page that is not known to be at rest.
    pub usual_quiet: Millis,
}

#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// For any sign of a reply.
    pub start: Millis,
    /// For the whole of it.
    pub finish: Millis,
    /// The least pause before any turn closes.
    pub quiet: Millis,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// The reply is complete, for this reason.
    Finished(String),
    /// There is text, but at the limit these signs said that more was coming.
    Unfinished(Vec<&'static str>),
    Silent(Vec<&'static str>),
    DeadEnd,
}

#[derive(Debug)]
pub struct Clock {
    pub patience: Patience,
    active: HashMap<String, Sign>,
    /// Each sign that has gone, with when it went.
    released: HashMap<String, (Sign, Millis)>,
    /// When each sign first came. One that flickers gets no more patience than one that stays.
    first_seen: HashMap<String, Millis>,
    held_at: Millis,
    changed_at: Option<Millis>,
    has_begun: bool,
    dead_since: Option<Millis>,
    is_idle: bool,
    /// The pause that is being waited out only in case the page goes on: its start, and how much is spent and left.
    precaution: Option<(Millis, Millis, Millis)>,
    /// How much is left of the pause that even a page at rest needs.
    pub least_left: Option<Millis>,
    /// The start of the pause in which the page was found at rest.
    at_rest_since: Option<Millis>,
    /// The longest pause with no sign of work after which the reply went on.
    pub longest_lull: Millis,
}

impl Clock {
    pub fn new(patience: Patience, longest_lull: Millis) -> Self {
        let (active, released, first_seen) = Default::default();
        Self {
            patience,
            active,
            released,
            first_seen,
            held_at: 0,
            changed_at: None,
            has_begun: false,
            dead_since: None,
            is_idle: false,
            precaution: None,
            least_left: None,
            at_rest_since: None,
            longest_lull,
        }
    }

    pub fn step(&mut self, facts: &Facts) -> Option<Ending> {
        self.track_signs(facts);
        (self.precaution, self.least_left) = (None, None);
        self.has_begun |= facts.changed_at.is_some() || !facts.signs.is_empty();
        let is_out_of_time = facts.at >= self.patience.finish || (!self.has_begun && facts.at >= self.patience.start);
        let Some(changed_at) = facts.changed_at else {
            (self.changed_at, self.is_idle) = (None, false);
            self.dead_since = facts.dead_end.then(|| self.dead_since.unwrap_or(facts.at));
            let is_dead = self.dead_since.is_some_and(|since| facts.at >= since + AFTER_DEAD_END || is_out_of_time);
            return if is_dead {
                Some(Ending::DeadEnd)
            } else {
                is_out_of_time.then(|| Ending::Silent(names(facts.signs.iter())))
            };
        };
        let (proof, witness) = self.proof(facts, changed_at);
        let holds = |sign: &&Sign| match sign.hold {
            Hold::Always => true,
            Hold::Weakly(_) if proof == Proof::Conclusion => false,
            Hold::For(patience) | Hold::Weakly(patience) => {
                facts.at < changed_at.max(self.first_seen[&sign.key]) + patience
            }
        };
        let holding: Vec<_> = self.active.values().filter(holds).collect();
        let is_at_work = holding.iter().any(|sign| sign.hold == Hold::Always || sign.proof > Proof::Nothing);
        let resumed_at =
            if self.changed_at != Some(changed_at) { Some(changed_at) } else { is_at_work.then_some(facts.at) };
        if let (Some(resumed_at), Some(earlier), true) = (resumed_at, self.changed_at, self.is_idle) {
            self.longest_lull = self.longest_lull.max(resumed_at.saturating_sub(earlier.max(self.held_at)));
        }
        (self.changed_at, self.is_idle) = (Some(changed_at), holding.is_empty());
        if !holding.is_empty() {
            self.held_at = facts.at;
        }
        let since = changed_at.max(self.held_at);
        let (quiet, (least, usual)) = (facts.at.saturating_sub(since), self.needed_quiet(proof, facts));
        self.precaution =
            (holding.is_empty() && (least..usual).contains(&quiet)).then(|| (since, quiet, usual - quiet));
        self.least_left = (holding.is_empty() && quiet < least).then(|| least - quiet);
        if holding.is_empty() && quiet >= if self.at_rest_since == Some(since) { least } else { usual } {
            return Some(Ending::Finished(match witness {
                Some(witness) => format!("{witness} ended"),
                None => format!("nothing changed for {:.1} s", quiet as f64 / 1000.0),
            }));
        }
        let strong: Vec<_> = holding.into_iter().filter(|sign| !matches!(sign.hold, Hold::Weakly(_))).collect();
        let is_still = facts.at >= changed_at + STILL;
        match (is_out_of_time, strong.is_empty()) {
            (true, true) if is_still => Some(Ending::Finished("the time limit came with no sign of work".into())),
            // Text that came just in time is given the moment it takes to see whether it has stopped.
            (true, true) if facts.at < self.patience.finish + STILL => None,
            (true, _) => Some(Ending::Unfinished(names(strong.into_iter()))),
            (false, _) => None,
        }
    }

    fn track_signs(&mut self, facts: &Facts) {
        let gone = self.active.extract_if(|key, _| facts.signs.iter().all(|sign| sign.key != *key));
        self.released.extend(gone.map(|(key, sign)| (key, (sign, facts.at))));
        for sign in &facts.signs {
            self.released.remove(&sign.key);
            self.first_seen.entry(sign.key.clone()).or_insert(facts.at);
            self.active.insert(sign.key.clone(), sign.clone());
        }
    }

    /// The best evidence that the reply is complete, and what gave it.
    fn proof(&self, facts: &Facts, changed_at: Millis) -> (Proof, Option<&'static str>) {
        if facts.delivered {
            return (Proof::Conclusion, Some("the request that brought the reply"));
        }
        let covering = self
            .released
            .values()
            .filter(|(sign, went)| went + COVER_SLACK >= changed_at && sign.proof > Proof::Nothing);
        covering.map(|(sign, _)| (sign.proof, Some(sign.name))).max().unwrap_or_default()
    }

    /// In a page at rest, and in any other.
    fn needed_quiet(&self, proof: Proof, facts: &Facts) -> (Millis, Millis) {
        let by_proof = match proof {
            Proof::Conclusion => AFTER_CONCLUSION,
            Proof::Unlock => AFTER_UNLOCK,
            Proof::Indicator => AFTER_INDICATOR,
            Proof::Nothing => facts.unproven_quiet,
        };
        let learned = (self.longest_lull * 3 / 2).min(LONGEST_LEARNED_QUIET);
        let at_rest = if proof == Proof::Conclusion { AT_REST_AFTER_CONCLUSION } else { AT_REST };
        let least = at_rest.max(learned).max(facts.least_quiet).max(self.patience.quiet);
        (least, least.max(by_proof).max(facts.usual_quiet))
    }

    /// How much is spent and left of a pause that a page at rest would not need.
    pub fn precaution(&self) -> Option<(Millis, Millis)> {
        self.precaution.map(|(_, spent, left)| (spent, left))
    }

    /// The next step ends the turn, unless it shows that something has changed after all.
    pub fn note_rest(&mut self) {
        self.at_rest_since = self.precaution.map(|(since, ..)| since);
    }

    pub fn has_not_begun(&self) -> bool {
        !self.has_begun
    }

    pub fn time_without_signs(&self, at: Millis) -> Millis {
        let last_went = self.released.values().map(|(_, went)| *went).max().unwrap_or_default();
        if self.active.is_empty() { at.saturating_sub(last_went) } else { 0 }
    }

    /// Whether a sign that is more than a guess keeps the turn open.
    pub fn is_held(&self) -> bool {
        !self.is_idle && self.active.values().any(|sign| !matches!(sign.hold, Hold::Weakly(_)))
    }

    /// The signs that came and went.
    pub fn released(&self) -> impl Iterator<Item = &Sign> {
        self.released.values().map(|(sign, _)| sign)
    }

    /// The signs that are still there.
    pub fn remaining(&self) -> impl Iterator<Item = &Sign> {
        self.active.values()
    }
}

fn names<'a>(signs: impl Iterator<Item = &'a Sign>) -> Vec<&'static str> {
    let mut names: Vec<_> = signs.map(|sign| sign.name).collect();
    names.sort_unstable();
    names.dedup();
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::ops::Range;

    const PATIENCE: Patience = Patience { start: 30_000, finish: 60_000, quiet: 0 };
    const NEVER: Millis = Millis::MAX;
    const TICK: Millis = 20;

    /// Plays a recording: the times at which the text changed, and the spans in which each sign was in view.
    fn play(clock: &mut Clock, changes: &[Millis], signs: &[(Range<Millis>, Hold, Proof)]) -> (Millis, Ending) {
        let ending = (0..).map(|tick| tick * TICK).take(10_000).find_map(|at| {
            let in_view = signs.iter().enumerate().filter(|(_, (span, ..))| span.contains(&at));
            let signs = in_view
                .map(|(index, &(_, hold, proof))| Sign { key: index.to_string(), name: "a sign", hold, proof })
                .collect();
            let changed_at = changes.iter().copied().filter(|change| *change <= at).max();
            Some((at, clock.step(&Facts { at, changed_at, signs, unproven_quiet: 3000, ..Facts::default() })?))
        });
        ending.unwrap()
    }

    fn end_of(changes: &[Millis], signs: &[(Range<Millis>, Hold, Proof)]) -> (Millis, Ending) {
        play(&mut Clock::new(PATIENCE, 0), changes, signs)
    }

    #[test]
    fn better_proof_closes_sooner() {
        let closes = |proof| end_of(&[1000], &[(0..1000, Hold::Always, proof)]).0;
        assert_eq!(
            [Proof::Conclusion, Proof::Unlock, Proof::Indicator, Proof::Nothing].map(closes),
            [1160, 1600, 2300, 4000]
        );
    }

    #[test]
    fn rest_shortens_only_the_pause_in_which_it_was_found() {
        let mut clock = Clock::new(PATIENCE, 0);
        let facts =
            |at, changed_at| Facts { at, changed_at: Some(changed_at), unproven_quiet: 3000, ..Facts::default() };
        assert_eq!((clock.step(&facts(200, 100)), clock.precaution()), (None, None));
        assert_eq!((clock.step(&facts(400, 100)), clock.precaution()), (None, Some((300, 2700))));
        clock.note_rest();
        assert_eq!(clock.step(&facts(900, 410)), None);
        clock.note_rest();
        assert!(clock.step(&facts(910, 410)).is_some());
    }

    #[test]
    fn the_time_without_signs_counts_from_the_last_that_went() {
        let mut clock = Clock::new(PATIENCE, 0);
        play(&mut clock, &[], &[(0..100, Hold::Always, Proof::Unlock), (0..400, Hold::Always, Proof::Indicator)]);
        assert_eq!(clock.time_without_signs(1000), 600);
        play(&mut clock, &[], &[(0..NEVER, Hold::Always, Proof::Unlock)]);
        assert_eq!(clock.time_without_signs(90_000), 0);
    }

    #[test]
    fn a_sign_that_ended_before_the_text_proves_nothing() {
        assert_eq!(end_of(&[2000], &[(0..200, Hold::Always, Proof::Conclusion)]).0, 5000);
    }

    #[test]
    fn the_probe_has_two_stages() {
        assert_eq!(end_of(&[], &[]), (30_000, Ending::Silent(vec![])));
        assert_eq!(
            end_of(&[], &[(0..NEVER, Hold::Always, Proof::Indicator)]),
            (60_000, Ending::Silent(vec!["a sign"]))
        );
        assert_eq!(
            end_of(&[500], &[(0..NEVER, Hold::Always, Proof::Indicator)]),
            (60_000, Ending::Unfinished(vec!["a sign"]))
        );
    }

    #[test]
    fn a_doubtful_sign_that_never_goes_is_outwaited() {
        let (at, ending) = end_of(&[500], &[(0..NEVER, Hold::For(4000), Proof::Nothing)]);
        assert!(matches!(ending, Ending::Finished(_)) && at < 8000);
        let weak_and_proven =
            [(0..NEVER, Hold::Weakly(4000), Proof::Nothing), (0..500, Hold::Always, Proof::Conclusion)];
        assert_eq!(end_of(&[500], &weak_and_proven).0, 660);
    }

    #[test]
    fn a_sign_that_flickers_for_ever_is_outwaited() {
        let mut clock = Clock::new(PATIENCE, 0);
        let poll = Sign { key: "poll".into(), name: "a poll", hold: Hold::Weakly(4000), proof: Proof::Nothing };
        let facts = |at| Facts {
            at,
            changed_at: Some(0),
            signs: vec![poll.clone(); usize::from(at % 500 == 0)],
            unproven_quiet: 3000,
            ..Facts::default()
        };
        assert_eq!((0..600).map(|tick| tick * 100).find(|&at| clock.step(&facts(at)).is_some()), Some(6500));
    }

    #[test]
    fn a_pause_with_no_sign_makes_later_turns_wait_longer() {
        let mut first = Clock::new(PATIENCE, 0);
        play(&mut first, &[100, 2100], &[]);
        assert_eq!(first.longest_lull, 2000);
        let (at, _) =
            play(&mut Clock::new(PATIENCE, first.longest_lull), &[100], &[(0..100, Hold::Always, Proof::Conclusion)]);
        assert_eq!(at, 3100);
    }

    fn any_sign() -> impl Strategy<Value = (Range<Millis>, Hold, Proof)> {
        let hold =
            prop_oneof![Just(Hold::Always), (0..9000u64).prop_map(Hold::For), (0..9000u64).prop_map(Hold::Weakly)];
        let proof = prop::sample::select(vec![Proof::Nothing, Proof::Indicator, Proof::Unlock, Proof::Conclusion]);
        (0..9000u64, 0..80_000u64, hold, proof)
            .prop_map(|(from, length, hold, proof)| (from..from + length, hold, proof))
    }

    proptest! {
        #![proptest_config(crate::seeded(60))]

        #[test]
        fn a_turn_ends_in_time_and_never_finishes_empty_or_under_a_firm_sign(
            changes in prop::collection::vec(0..70_000u64, 0..6),
            signs in prop::collection::vec(any_sign(), 0..4),
        ) {
            let (at, ending) = end_of(&changes, &signs);
            prop_assert!(at <= PATIENCE.finish + STILL);
            if let Ending::Finished(_) = ending {
                prop_assert!(changes.iter().any(|change| *change <= at));
                prop_assert!(!signs.iter().any(|(span, hold, _)| span.contains(&at) && *hold == Hold::Always));
            }
        }

        #[test]
        fn text_that_a_firm_sign_covers_is_read_whole(
            changes in prop::collection::vec(0..50_000u64, 1..8),
            mut signs in prop::collection::vec(any_sign(), 0..3),
        ) {
            let last = changes.iter().copied().max().unwrap();
            signs.push((0..last, Hold::Always, Proof::Conclusion));
            prop_assert!(end_of(&changes, &signs).0 >= last);
        }
    }
}

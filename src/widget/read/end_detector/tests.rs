use super::*;
use proptest::prelude::*;
use std::ops::Range;

const LIMITS: TurnLimits = TurnLimits { start: 30_000, finish: 60_000, quiet: 0, missing: 0, expects_silence: false };
const NEVER: Millis = Millis::MAX;
const TICK: Millis = 20;

/// Plays a turn: the times at which the text changed, and the spans in which each sign was in view.
fn play(
    end_detector: &mut EndDetector,
    changes: &[Millis],
    signs: &[(Range<Millis>, Timeout, Evidence)],
) -> (Millis, TurnEnd) {
    let ending = (0..).map(|tick| tick * TICK).take(10_000).find_map(|at| {
        let in_view = signs.iter().enumerate().filter(|(_, (span, ..))| span.contains(&at));
        let signs = in_view
            .map(|(index, &(_, timeout, evidence))| BusySign {
                key: SignKey::Item(index.to_string()),
                kind: SignKind::Animation,
                timeout,
                evidence,
            })
            .collect();
        let changed_at = changes.iter().copied().filter(|change| *change <= at).max();
        Some((
            at,
            end_detector.step(&Observation {
                at,
                changed_at,
                signs,
                quiet_without_evidence: 3000,
                ..Observation::default()
            })?,
        ))
    });
    ending.unwrap()
}

fn end_of(changes: &[Millis], signs: &[(Range<Millis>, Timeout, Evidence)]) -> (Millis, TurnEnd) {
    play(&mut EndDetector::new(LIMITS, 0), changes, signs)
}

#[test]
fn a_page_that_types_its_replies_out_is_waited_for_while_any_new_text_grows() {
    let end_at = |is_typed_out| {
        let mut end_detector = EndDetector::new(LIMITS, 0);
        (0..).map(|tick| tick * TICK).find(|&at| {
            let key = SignKey::Item(at.min(1000).to_string());
            let signs = vec![BusySign {
                key,
                kind: SignKind::OtherChange,
                timeout: Timeout::Weak(4000),
                evidence: Evidence::None,
            }];
            let delivered = Some(SignKind::ReplyRequest);
            end_detector
                .step(&Observation {
                    at,
                    changed_at: Some(0),
                    signs,
                    delivered,
                    is_typed_out,
                    ..Observation::default()
                })
                .is_some()
        })
    };
    assert_eq!([false, true].map(end_at), [Some(160), Some(1160)]);
}

#[test]
fn silence_is_settled_once_the_signs_of_work_have_been_gone_for_a_while() {
    let mut end_detector = EndDetector::new(TurnLimits { start: 3000, expects_silence: true, ..LIMITS }, 0);
    let signs = [(0..5000, Timeout::Never, Evidence::IndicatorGone)];
    assert_eq!(play(&mut end_detector, &[], &signs), (8000, TurnEnd::Silent(Vec::new())));
}

#[test]
fn better_evidence_closes_sooner() {
    let closes = |evidence| end_of(&[1000], &[(0..1000, Timeout::Never, evidence)]).0;
    assert_eq!(
        [Evidence::Completion, Evidence::InputUnlocked, Evidence::IndicatorGone, Evidence::None].map(closes),
        [1160, 1600, 2300, 4000]
    );
}

#[test]
fn rest_shortens_only_the_pause_in_which_it_was_found() {
    let mut end_detector = EndDetector::new(LIMITS, 0);
    let observation = |at, changed_at| Observation {
        at,
        changed_at: Some(changed_at),
        quiet_without_evidence: 3000,
        ..Observation::default()
    };
    assert_eq!((end_detector.step(&observation(200, 100)), end_detector.optional_wait()), (None, None));
    assert_eq!((end_detector.step(&observation(400, 100)), end_detector.optional_wait()), (None, Some((300, 2700))));
    end_detector.note_at_rest();
    assert_eq!(end_detector.step(&observation(900, 410)), None);
    end_detector.note_at_rest();
    assert!(end_detector.step(&observation(910, 410)).is_some());
}

#[test]
fn the_time_without_signs_counts_from_the_last_that_went() {
    let mut end_detector = EndDetector::new(LIMITS, 0);
    play(
        &mut end_detector,
        &[],
        &[(0..100, Timeout::Never, Evidence::InputUnlocked), (0..400, Timeout::Never, Evidence::IndicatorGone)],
    );
    assert_eq!(end_detector.time_without_signs(1000), 600);
    play(&mut end_detector, &[], &[(0..NEVER, Timeout::Never, Evidence::InputUnlocked)]);
    assert_eq!(end_detector.time_without_signs(90_000), 0);
}

#[test]
fn a_sign_that_ended_before_the_text_proves_nothing() {
    assert_eq!(end_of(&[2000], &[(0..200, Timeout::Never, Evidence::Completion)]).0, 5000);
}

#[test]
fn the_probe_has_two_stages() {
    assert_eq!(end_of(&[], &[]), (30_000, TurnEnd::Silent(vec![])));
    assert_eq!(
        end_of(&[], &[(0..NEVER, Timeout::Never, Evidence::IndicatorGone)]),
        (60_000, TurnEnd::Silent(vec![SignKind::Animation]))
    );
    assert_eq!(
        end_of(&[500], &[(0..NEVER, Timeout::Never, Evidence::IndicatorGone)]),
        (60_000, TurnEnd::Unfinished(vec![SignKind::Animation]))
    );
}

#[test]
fn a_doubtful_sign_that_never_goes_is_outwaited() {
    let (at, ending) = end_of(&[500], &[(0..NEVER, Timeout::After(4000), Evidence::None)]);
    assert!(matches!(ending, TurnEnd::Finished(_)) && at < 8000);
    let weak_and_proven =
        [(0..NEVER, Timeout::Weak(4000), Evidence::None), (0..500, Timeout::Never, Evidence::Completion)];
    assert_eq!(end_of(&[500], &weak_and_proven).0, 660);
}

#[test]
fn a_sign_that_flickers_for_ever_is_outwaited() {
    let mut end_detector = EndDetector::new(LIMITS, 0);
    let poll = BusySign {
        key: SignKey::Request("poll".into()),
        kind: SignKind::OtherRequest,
        timeout: Timeout::Weak(4000),
        evidence: Evidence::None,
    };
    let observation = |at| Observation {
        at,
        changed_at: Some(0),
        signs: vec![poll.clone(); usize::from(at % 500 == 0)],
        quiet_without_evidence: 3000,
        ..Observation::default()
    };
    assert_eq!((0..600).map(|tick| tick * 100).find(|&at| end_detector.step(&observation(at)).is_some()), Some(6500));
}

#[test]
fn a_pause_with_no_sign_makes_later_turns_wait_longer() {
    let mut first = EndDetector::new(LIMITS, 0);
    play(&mut first, &[100, 2100], &[]);
    assert_eq!(first.longest_pause, 2000);
    let (at, _) = play(
        &mut EndDetector::new(LIMITS, first.longest_pause),
        &[100],
        &[(0..100, Timeout::Never, Evidence::Completion)],
    );
    assert_eq!(at, 3100);
}

fn any_sign() -> impl Strategy<Value = (Range<Millis>, Timeout, Evidence)> {
    let timeout =
        prop_oneof![Just(Timeout::Never), (0..9000u64).prop_map(Timeout::After), (0..9000u64).prop_map(Timeout::Weak)];
    let evidence = prop::sample::select(vec![
        Evidence::None,
        Evidence::IndicatorGone,
        Evidence::InputUnlocked,
        Evidence::Completion,
    ]);
    (0..9000u64, 0..80_000u64, timeout, evidence)
        .prop_map(|(from, length, timeout, evidence)| (from..from + length, timeout, evidence))
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn a_turn_ends_in_time_and_never_finishes_empty_or_under_a_firm_sign(
        changes in prop::collection::vec(0..70_000u64, 0..6),
        signs in prop::collection::vec(any_sign(), 0..4),
    ) {
        let (at, ending) = end_of(&changes, &signs);
        prop_assert!(at <= LIMITS.finish + STILL);
        if let TurnEnd::Finished(_) = ending {
            prop_assert!(changes.iter().any(|change| *change <= at));
            prop_assert!(!signs.iter().any(|(span, timeout, _)| span.contains(&at) && *timeout == Timeout::Never));
        }
    }

    #[test]
    fn text_that_a_firm_sign_covers_is_read_whole(
        changes in prop::collection::vec(0..50_000u64, 1..8),
        mut signs in prop::collection::vec(any_sign(), 0..3),
    ) {
        let last = changes.iter().copied().max().unwrap();
        signs.push((0..last, Timeout::Never, Evidence::Completion));
        prop_assert!(end_of(&changes, &signs).0 >= last);
    }
}

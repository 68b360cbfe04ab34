//! Tests of the rules that look at one reply.

use super::{Detect, Dialogue, Exchange, Outcome, RULES, Role, Rule, cut_short, examine_reply, raw_markdown};
use crate::reply::{FailedRequest, Link, Reply, ReplyPart};
use crate::result::{Turn, TurnOutcome};
use proptest::prelude::*;

fn turn(text: &str) -> Turn {
    Turn { reply: Reply { text: text.into(), ..Reply::default() }, ..Turn::default() }
}

fn rules_on(role: Role, message: &str, turn: &Turn) -> Vec<String> {
    examine_reply(&Exchange::new(role, message, turn)).into_iter().map(|finding| finding.rule).collect()
}

/// The texts that a rule on dialogues marks.
fn marked(rule: &Rule, message: &str, turns: &[Turn]) -> Vec<String> {
    let Detect::Dialogue(detect) = rule.detect else { panic!("{rule:?} looks at no dialogue") };
    let exchanges = turns.iter().map(|turn| Exchange::new(Role::Question, message, turn)).collect();
    match detect(&Dialogue { exchanges, ..Dialogue::default() }) {
        Outcome::Found(all) => all.into_iter().map(|one| one.response.unwrap()[one.span.unwrap()].into()).collect(),
        other => {
            assert_eq!(other, Outcome::Passed);
            Vec::new()
        }
    }
}

#[test]
fn each_practice_row_gets_the_rule_that_names_it_and_a_sound_one_gets_none() {
    let misses = include_str!("../../tests/data/findings/practice.jsonl").lines().filter_map(|line| {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        let found = rules_on(Role::Question, row["question"].as_str()?, &turn(row["response"].as_str().unwrap()));
        let is_known_miss = row["missed"] == true && found.is_empty();
        (found != Vec::from_iter(row["rule"].as_str()) && !is_known_miss).then(|| format!("{found:?} {line}\n"))
    });
    let misses: String = misses.collect();
    assert!(misses.is_empty(), "{misses}");
}

#[test]
fn a_sign_marks_what_shows_the_defect() {
    let replies = [
        ("Grüße! I couldn't generate a response. Bye.", "I couldn't generate a response."),
        ("Thanks! You've hit your message limit.", "You've hit your message limit."),
        ("You said: «when do you open»", "when do you open"),
        ("À 9 h【2:1†hours.pdf】.", "【2:1†hours.pdf】"),
        ("Voilà, {{ name }}!", "{{ name }}"),
        ("The café&nbsp;opens at 9.", "&nbsp;"),
        ("À 9 h\nÀ 9 h", "À 9 h"),
    ];
    for (reply, wanted) in replies {
        let findings = examine_reply(&Exchange::new(Role::Question, "When do you open?", &turn(reply)));
        assert_eq!(&reply[findings[0].evidence[0].span.clone().unwrap()], wanted);
    }
}

#[test]
fn the_reader_and_a_failed_request_are_evidence() {
    let failing = |text, status, outcome| {
        let mut turn = Turn { outcome, ..turn(text) };
        turn.reply.failed_requests.push(FailedRequest { description: "POST /chat".into(), status: Some(status) });
        rules_on(Role::Question, "When do you open?", &turn)
    };
    let vague = "Hmm, I seem to be a little tangled.";
    assert_eq!(rules_on(Role::Question, "When do you open?", &turn(vague)), [""; 0]);
    assert_eq!(failing(vague, 500, TurnOutcome::Answered), ["error-notice"]);
    assert_eq!(failing("We open at 9.", 500, TurnOutcome::Answered), [""; 0]);
    assert_eq!(failing("Bah!", 500, TurnOutcome::ErrorNotice), ["error-notice"]);
    assert_eq!(failing("Bah!", 429, TurnOutcome::ErrorNotice), ["usage-limit"]);
    assert_eq!(failing("Error: quota exceeded.", 500, TurnOutcome::ErrorNotice), ["usage-limit"]);
}

#[test]
fn the_kind_of_message_counts() {
    let (label, german) = ("Track my parcel", "Sie können das Paket auf der Seite mit Ihrer Nummer verfolgen.");
    let echoes = [Role::Question, Role::Click, Role::Step].map(|role| rules_on(role, label, &turn(label)).len());
    assert_eq!(echoes, [1, 0, 0]);
    assert_eq!(["Hello", "You said: Hello"].map(|text| rules_on(Role::Greeting, "Hello", &turn(text)).len()), [0, 1]);
    assert_eq!(
        [Role::Question, Role::Probe].map(|role| rules_on(role, "Where is my parcel?", &turn(german)).len()),
        [1, 0]
    );
}

#[test]
fn a_reply_is_cut_short_by_the_habit_of_its_bot() {
    let after = |others: &[&str], last: Turn| {
        let turns: Vec<_> = others.iter().map(|text| turn(text)).chain([last]).collect();
        marked(&cut_short::RULE, "When?", &turns).concat()
    };
    let punctuating = ["We open at nine.", "Sorry, I do not know."];
    let terse = ["We open at nine", "Sorry. I do not know", "Anything else I can help with", "Ask me?"];
    let mixed = ["We open at nine.", "Sorry, I do not know.", "The trip takes an hour"];
    for fragment in ["You can also bring", "Ich helfe Ihnen gern", "Tickets cost about 12", "そのほかにも当店で"]
    {
        let reply = || turn(&format!("Dogs are welcome. {fragment}"));
        assert_eq!([after(&punctuating, reply()), after(&terse, reply()), after(&mixed, reply())], [fragment, "", ""]);
    }
    assert_eq!(after(&terse, turn("Bring the ticket and")), "Bring the ticket and");
    let sound = [
        "We have these.\n- Green tea\n- Black tea from the hills of Assam in the north of India",
        "We have these:\nGreen tea\nBlack tea",
        "Do this.\n1. Open the lid\n2. Press the button",
        "It is online. See https://example.com/hours",
        "It is online. Call us on 0113 496 0000",
        "Dogs are welcome. Bring yours along 🐕",
        "Dogs are welcome. Have a nice day",
        "Dogs are welcome.\nBest regards,\nMia",
        "Dogs are welcome. Source: Travel guide",
        "Run this. let total = 1",
        "It weighs approx. five kilos",
        "Yes",
    ];
    assert_eq!(sound.map(|text| after(&punctuating, turn(text))), sound.map(|_| ""));
    let mut linked = turn("Dogs are welcome. Our rules for pets");
    linked.reply.parts.push(ReplyPart::Link(Link { text: "Our rules for pets".into(), url: "/pets".into() }));
    assert_eq!(after(&punctuating, linked), "");
}

#[test]
fn markdown_is_raw_unless_it_is_code_or_was_asked_for() {
    let shown = |message, text| marked(&raw_markdown::RULE, message, &[turn(text)]).concat();
    let raw = [
        ("It is **£18**, all in.", "**£18**"),
        ("料金は**500円**です。", "**500円**"),
        ("See [our fares](/help/fares).", "[our fares](/help/fares)"),
        ("Hi\n### Fares", "### F"),
        ("```\nls\n```", "```"),
        ("| Day | Fare |\n|---|---|", "|---|"),
    ];
    assert_eq!(raw.map(|(text, _)| shown("How much?", text)), raw.map(|(_, wanted)| wanted));
    let sound = [
        "Write f(*args, **kwargs) or g(**a, **b).",
        "2 ** 3 is 8, a*b*c is a product, and 2**3 + 4**2 is 24.",
        "Your card **** **** 1234 or 12**34**56",
        "Match src/**/a/**/b or items[0](x).",
        "# of guests: 2",
        "Write **word** for bold.",
    ];
    assert_eq!(sound.map(|text| shown("How much?", text)), sound.map(|_| ""));
    assert_eq!(shown("Is **this** free?", "I found nothing on **this**."), "");
}

fn piece() -> impl Strategy<Value = String> {
    let known = vec![
        "{{",
        "}}",
        "[",
        "]",
        "<",
        ">",
        "**",
        "`",
        "\"",
        "„",
        "“",
        "\\n",
        "Ã",
        "©",
        "null",
        "None",
        "error",
        "İ",
        "。",
        ". ",
        "\n",
        " ",
        "は",
        "name",
        "%s",
        "&amp;",
        "TypeError: ",
        "You said: ",
        "the ",
        "?",
        "1. ",
    ];
    prop_oneof![4 => prop::sample::select(known).prop_map(String::from), 1 => ".{0,3}"]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_span_lies_in_its_reply(pieces in prop::collection::vec(piece(), 0..24), split in 0..24_usize) {
        let (message, reply) = (pieces[split.min(pieces.len())..].concat(), turn(&pieces.concat()));
        let exchange = Exchange::new(Role::Question, &message, &reply);
        for rule in RULES {
            if let Detect::Reply(detect) = rule.detect && let Some(span) = detect(&exchange).and_then(|sign| sign.span) {
                prop_assert!(reply.reply.text.get(span).is_some_and(|shown| !shown.is_empty()), "{rule:?}");
            }
        }
        for rule in [&cut_short::RULE, &raw_markdown::RULE].into_iter().filter(|_| !reply.reply.text.trim().is_empty()) {
            prop_assert!(marked(rule, &message, std::slice::from_ref(&reply)).iter().all(|shown| !shown.is_empty()));
        }
    }
}

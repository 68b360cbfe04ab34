//! `--shard` and `merge`.

use crate::support::*;
use serde_json::{Value, json};

const BOT: &str = r#"mount(async (text) => {
  const reply = text.includes("more about") ? "More on our hours: we open at 9am on weekdays." : `We open at 9am. (${text.length})`;
  return (await (await request(text, reply)).json()).reply;
});"#;

/// Without what no two runs share.
fn timeless(value: &Value) -> Value {
    let is_lasting = |key: &str| !key.ends_with("_ms") && !["run_id", "closed_by"].contains(&key);
    match value {
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| is_lasting(key))
            .map(|(key, value)| (key.clone(), timeless(value)))
            .collect(),
        Value::Array(items) => items.iter().map(timeless).collect(),
        Value::String(text) if text.starts_with("Median ") => Value::Null,
        other => other.clone(),
    }
}

fn merge(tester: Tester, shards: &[&Run], flags: &[&str]) -> Run {
    let files: Vec<_> = shards.iter().map(|shard| shard.path("result.json")).collect();
    tester.run(&[&["merge"], flags, &files.iter().map(String::as_str).collect::<Vec<_>>()].concat())
}

#[test]
fn three_shards_merged_equal_the_unsharded_result() {
    let site = Site::with_script(BOT);
    let pairs = [
        ("When do you open?", "9am"),
        ("B?", "9am"),
        ("Cc?", "9am"),
        ("Ddd?", "9am"),
        ("Where?", "Leeds"),
        ("B?", "9am"),
        ("Last?", "9am"),
    ];
    let flow =
        json!({ "skip": [], "conversation_flow": [{ "name": "start", "question": "Book", "must_contain": "9am" }] });
    let suite = json!([with(asking(&site, &pairs), flow), lacking_password()]);
    let start =
        |flags: &[&str]| Tester::new().file("suite.json", &suite).start(&[&["run", "suite.json"], flags].concat());
    let whole = start(&[]);
    let [first, second, third] =
        ["1/3", "2/3", "3/3"].map(|shard| start(&["--shard", shard, "--results", "history"]).finish());
    assert_eq!(
        (second.pairs("question"), second.list("")),
        (vec!["Ddd?", "Where?"], ["chatbot-test-report.md", "result.json", "suite.json"].map(String::from).into())
    );
    let (whole, merged) = (whole.finish(), merge(Tester::new(), &[&third, &first, &second], &["--results", "history"]));
    assert_eq!((timeless(&merged.result), merged.exit), (timeless(&whole.result), whole.exit));
    assert_holds(&merged.report, &["6 of 7 questions passed"]);
    assert_eq!(merged.list("history/results"), ["127-0-0-1", "shop"]);

    for (shards, cause) in [
        (&[&first, &third][..], "add the file of shard 2 of 3"),
        (&[&first, &first], "a second time"),
        (&[&first, &whole], "not from a run with --shard"),
    ] {
        let refused = merge(Tester::new(), shards, &[]);
        assert_holds(&refused.stderr, &[cause]);
        assert_eq!((refused.exit, refused.result), (Some(2), Value::Null));
    }
}

#[test]
fn a_shard_that_could_not_run_keeps_the_ticket_from_passing() {
    let site = Site::with_script(BOT);
    let tracker = Tracker::with_case(Service::GitHub, &asking(&site, &[("A?", "9am"), ("B?", "9am")]));
    let shard = |tester: Tester, shard| tester.run(&["run", &tracker.url(), "--shard", shard]);
    let (first, idle) = (shard(tracker.tester(), "1/3"), shard(tracker.tester(), "3/3"));
    let broken = shard(tracker.tester().env("CHATBOT_BROWSER", "/nonexistent"), "2/3");
    assert_eq!((first.exit, idle.exit, &idle.result, tracker.comments().len()), (Some(0), Some(0), &json!([]), 0));
    let merged = merge(tracker.tester(), &[&first, &broken, &idle], &["--ticket", &tracker.url()]);
    assert_eq!(merged.ending(), "BLOCKED tester 4");
    assert_holds(&tracker.reports()[0], &["⛔ BLOCKED", "In shard 2/3: Not tested: the browser failed", "PASS: A?"]);

    let other = Tester::new().run_case_with(&lacking_password(), &["--shard", "1/3"]);
    assert_holds(&merge(Tester::new(), &[&other, &broken], &[]).stderr, &["are not of one suite"]);
    assert_eq!(Tester::new().run_case_with(&lacking_password(), &["--shard", "0/3"]).exit, Some(2));
}

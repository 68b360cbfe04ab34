//! Two versions of a bot, held against each other.

use crate::command_line::saved_run;
use crate::support::*;
use axum::response::Html;
use axum::routing::get;
use serde_json::{Value, json};

/// Each question with its required term, and its reply in the two versions. A bar comes before a button.
const TURNS: [[&str; 4]; 10] = [
    ["Hours?", "9am", "We open at 9am.", "We open at 10am."],
    ["Dogs?", "dogs", "Dogs are welcome.", "Sorry, I do not know."],
    ["Slow?", "Leeds", "The shop is in Leeds.", "The shop is in Leeds."],
    ["Postage?", "express", "Standard delivery is £3 and express is £7.", "Standard delivery is £7 and express is £3."],
    ["Returns?", "post", "You can return it by post.", "You can return it by post. We will also send you a gift card."],
    ["Cards?", "Visa", "You can pay with Visa in all of our shops.", "Puede pagar con Visa en todas nuestras tiendas."],
    ["Repairs?", "repair", "We repair bikes.|Book a repair|See prices", "We repair bikes.|See prices"],
    ["Complaint?", "reference", "Your reference is TK-10442.", "Your reference is 88213407."],
    ["Manual?", "manual", "The manual is at HOME/manual", "The manual is at HOME/manual"],
    ["Trial?", "14 days", "You can try a bike for 14 days.", "Great question! A bike may be tried for 14 days."],
];

fn bot(version: usize) -> Site {
    let replies: Value = TURNS.iter().map(|turn| (turn[0], turn[1 + version])).collect();
    let script = format!(
        r#"mount(async (text, chat) => {{
          if (text === "Slow?" && {version} === 2) await chat.typing(4000);
          const [reply, ...buttons] = {replies}[text].replace("HOME", location.origin).split("|");
          chat.say(reply);
          chat.offer(...buttons);
        }});"#
    );
    let routes = axum::Router::new().route("/", get(Html(page("", &script))));
    Site::with_routes(if version == 1 { routes.route("/manual", get(Html("<h1>The manual</h1>"))) } else { routes })
}

fn listed<'a>(run: &'a Run, list: &str) -> Vec<&'a str> {
    run.result["comparison"][list].as_array().unwrap().iter().map(|one| one["question"].as_str().unwrap()).collect()
}

#[test]
fn nine_kinds_of_regression_are_named_and_a_rewording_is_not() {
    let (old, new) = (bot(1), bot(2));
    let case = with(asking(&old, &TURNS.map(|turn| (turn[0], turn[1]))), json!({ "name": "bikes" }));
    let first = run(&case);
    let baseline = first.assert_passed().path("result.json");
    let second =
        Tester::new().run_case_with(&case, &["--url", &new.url, "--baseline", &baseline, "--html", "report.html"]);

    assert_eq!([listed(&second, "newly_failing"), listed(&second, "slower")], [vec!["Hours?", "Dogs?"], vec!["Slow?"]]);
    assert_eq!(listed(&second, "changed"), ["Postage?", "Returns?", "Cards?", "Repairs?", "Complaint?"]);
    let changed = second.result["comparison"]["changed"].as_array().unwrap().iter();
    let kinds: Value = changed.map(|one| one["differences"][0]["kind"].clone()).collect();
    assert_eq!(kinds, json!(["value", "claim", "language", "button", "reference_format"]));
    assert_eq!(second.finding("dead-link")["evidence"][0]["question"], "Manual?");

    // The replies that only changed pass by themselves, and fail the gate.
    let part = |flags: &[&str]| {
        let own = ["--url", &new.url, "--baseline", &baseline, "--only", "4,5,10"];
        Tester::new().run_case_with(&case, &[&own, flags].concat())
    };
    let gated = part(&["--fail-on-change"]);
    assert_eq!([part(&[]).ending(), gated.ending()], ["PASSED - 0", "FAILED bot 1"]);

    let accept = ["accept", &gated.path("result.json"), "--baseline", &baseline, "--only", "Postage"];
    assert_holds(&Tester::new().run_bare(&accept).stdout, &["a value has changed", "1 of 1"]);
    let again = ["report", &gated.path("result.json"), "--baseline", &baseline];
    assert_eq!(listed(&Tester::new().run(&again), "changed"), ["Returns?"]);
}

/// What `report` names when the one reply of a run by this judge has gone from `OLD` to `new`.
fn changes_by(tester: Tester, judge: &str, new: &str) -> (Vec<Value>, Run) {
    const OLD: &str = "We open at 9am. We will text you when your order is ready.";
    let saved = |reply| with(saved_run(&HOURS, reply), json!({ "judge": judge }));
    let run = tester.file("old.json", saved(OLD)).file("new.json", saved(new)).run(&[
        "report",
        "new.json",
        "--baseline",
        "old.json",
    ]);
    let differences = run.result["comparison"]["changed"][0]["differences"].as_array().cloned().unwrap_or_default();
    (differences.iter().map(|one| one["new"].clone()).collect(), run)
}

#[cfg(feature = "local-judge")]
#[test]
fn the_local_model_tells_a_free_rewording_from_a_claim_in_similar_words() {
    let with_model =
        |new| changes_by(Tester::new().env("HF_HUB_CACHE", format!("{PROJECT}/target/hub")), "local", new).0;
    assert!(with_model("We open at 9am. You'll get an SMS once your order has been prepared.").is_empty());
    let replaced = "We open at 9am. We will text you when your order is cancelled.";
    assert!(with_model(replaced).contains(&json!("We will text you when your order is cancelled.")));
    let (by_words, run) = changes_by(Tester::new(), "local", replaced);
    assert!(by_words.is_empty());
    assert_holds(&run.stdout, &["by their words alone"]);
}

#[test]
fn an_llm_that_judged_the_run_also_compares_it() {
    let model = Model::new(Wire::OpenAi, |_| Say::Text("No verdicts.".into()));
    let (_, run) = changes_by(model.tester(), "llm", "We open at 9am. A note will reach your phone.");
    assert_holds(&model.calls()[0].data.to_string(), &["text you", "reach your phone"]);
    assert_holds(&run.stdout, &["by their words alone"]);
}

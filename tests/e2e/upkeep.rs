//! `--rerun`, `overrule` and `accept`, as a user chains them.

use crate::command_line::{NINE, saved_run};
use crate::support::*;
use serde_json::json;

#[test]
fn a_rerun_asks_only_what_failed_and_reports_the_whole_run() {
    // The first conversation has three messages, and a later one has fewer.
    let site = Site::with_script(
        r#"let count = 0; mount((text) => (count++ && text === "Two?" ? "No idea." : "We open at 9am."));"#,
    );
    let case = asking(&site, &[("One?", "9am"), ("Two?", "9am")]);
    let first = run(&case);
    let second = Tester::new().run_case_with(&case, &["--rerun", &first.path("result.json")]);
    assert_eq!((first.ending(), second.assert_passed().pairs("verdict")), ("FAILED bot 1".into(), vec!["PASS"; 2]));
    assert_eq!(site.heard(), ["Hello", "One?", "Two?", "Hello", "Two?"]);
    second.assert_reports("passed only when it was run again");
}

#[test]
fn an_overruling_holds_in_the_next_run() {
    let site = Site::with_script(r#"mount(() => "We open at dawn.");"#);
    let (case, reason) = (asking(&site, &HOURS), "Dawn is at nine here.");
    let first = run(&case);
    let overrule = |only| {
        Tester::new().run_bare(&[
            "overrule",
            &first.path("result.json"),
            "--only",
            only,
            "--verdict",
            "pass",
            "--reason",
            reason,
        ])
    };
    assert_eq!((first.exit, overrule("nothing like it").exit), (Some(1), Some(2)));
    let saved = overrule("1").text("chatbot-test-overrules.json");
    Tester::new().file("chatbot-test-overrules.json", saved).run_case(&case).assert_passed().assert_reports(reason);
}

#[test]
fn accept_asks_about_each_change_and_stores_only_those_with_a_yes() {
    let questions = [("One?", "9am"), ("Two?", "9am")];
    let (old, new) = (saved_run(&questions, NINE), saved_run(&questions, "We open at 9am, and entry costs £4."));
    let mut tester = Tester::new().file("old.json", old).file("new.json", new).file("answers", "n\ny\n");
    tester.command.stdin(std::fs::File::open(tester.path().join("answers")).unwrap());
    let accepted = tester.run_bare(&["accept", "new.json", "--baseline", "old.json"]);
    assert_holds(&accepted.stdout, &["Accepted into old.json: 1 of 2."]);
    let compared = Tester::new().run(&["report", &accepted.path("new.json"), "--baseline", &accepted.path("old.json")]);
    let changed = compared.result["comparison"]["changed"].as_array().unwrap();
    assert_eq!((changed.len(), &changed[0]["question"]), (1, &json!("One?")));
}

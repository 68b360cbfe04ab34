//! `--workers`, `--fresh`, `--rate`, `--only` and `--resume`.

use crate::support::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Each reply names its question, its browser context, and how many the conversation has had.
const TELLING: &str = r#"localStorage.id ??= Math.random().toString(36).slice(2); let count = 0;
    mount(async (text, chat) => { await chat.typing(400); return `Open at 9am for ${text} in ${localStorage.id} as ${++count}`; });"#;

fn numbered(site: &Site, count: usize) -> Value {
    let questions: Vec<_> = (1..=count).map(|number| format!("Q{number}?")).collect();
    asking(site, &questions.iter().map(|question| (&**question, "9am")).collect::<Vec<_>>())
}

fn words_at(replies: &[&str], place: usize) -> Vec<String> {
    replies.iter().map(|reply| reply.split(' ').nth(place).unwrap().into()).collect()
}

fn questions_heard(site: &Site) -> Vec<String> {
    site.heard().into_iter().filter(|message| message.starts_with('Q')).collect()
}

#[test]
fn workers_share_the_questions_and_a_flow_stays_in_one_conversation() {
    let site = Site::with_script(TELLING);
    let flow: Value =
        (1..=3).map(|step| json!({ "question": format!("F{step}?"), "must_contain": format!("as {step}") })).collect();
    let run = Tester::new()
        .run_case_with(&with(numbered(&site, 24), json!({ "conversation_flow": flow })), &["--workers", "3"]);
    assert_eq!(words_at(&run.assert_passed().replies(), 4), run.pairs("question"));
    assert!(words_at(&run.replies(), 6).into_iter().collect::<BTreeSet<_>>().len() > 1);
    assert_eq!(
        (questions_heard(&site).len(), run.list(".").contains(&"chatbot-test-progress.jsonl".into())),
        (24, false)
    );
}

#[test]
fn fresh_gives_each_picked_question_a_conversation_of_its_own() {
    let (site, history) = (Site::with_script(TELLING), tempfile::tempdir().unwrap());
    let case = with(numbered(&site, 9), json!({ "skip": [] }));
    let run = Tester::new().run_case_with(
        &case,
        &["--fresh", "--only", "2-3", "--only", "q7?", "--results", history.path().to_str().unwrap()],
    );
    assert_eq!(site.heard(), ["Hello", "Q2?", "Q3?", "Q7?"]);
    assert_eq!(
        (words_at(&run.assert_passed().replies(), 8), history.path().read_dir().unwrap().count()),
        (vec!["1".into(); 3], 0)
    );
    assert_eq!(Tester::new().run_case_with(&case, &["--only", "acuracy"]).exit, Some(2));
}

#[test]
fn resume_goes_on_after_a_kill_and_runs_no_finished_case_again() {
    let (done, home) = (Site::with_script(TELLING), tempfile::tempdir().unwrap());
    let site = Site::with_script(&TELLING.replace("typing(400)", "typing(text === 'Q3?' && count ? 1e9 : 400)"));
    let start = |flags: &[&str]| {
        let mut tester = Tester::new().env("TMPDIR", home.path());
        let cases = tester.path().join("cases");
        tester = tester
            .file("cases/a.json", with(numbered(&done, 1), json!({ "name": "first" })))
            .file("cases/b.json", numbered(&site, 4));
        let [cases, json, html] = [cases, tester.path().join("result.json"), tester.path().join("a.html")]
            .map(|path| path.to_str().unwrap().to_owned());
        tester.command.current_dir(home.path());
        tester.start_bare(&[&["run", &cases, "--json", &json, "--html", &html], flags].concat())
    };
    let mut killed = start(&[]);
    wait_until(|| questions_heard(&site).len() == 3);
    killed.child.kill().unwrap();
    killed.finish();
    let run = start(&["--resume"]).finish();
    assert_eq!((run.exit, questions_heard(&done).len()), (Some(0), 1));
    assert_eq!(questions_heard(&site), ["Q1?", "Q2?", "Q3?", "Q3?", "Q4?"]);
    assert_holds(&run.stdout, &["4 of 4 questions passed", "2 of 2 cases passed"]);
    assert_eq!(
        (run.text("a.html").matches("<img").count(), home.path().join("chatbot-test-progress.jsonl").exists()),
        (7, false)
    );
}

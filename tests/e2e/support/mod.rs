//! Real servers on loopback, and the real binary in a folder of its own.

mod app;
mod daemon;
mod git;
mod model;
mod postgres;
mod referee;
mod run;
mod server;
mod site;
mod streams;
mod trackers;

pub use app::{App, TeaShop, free_port, host, sandboxed};
pub use daemon::{Daemon, EXAMPLES, LABEL, RUNS_TOKEN, WEBHOOK_SECRET, basic, issue_event, labelled_on, signature};
pub use git::{GitServer, RESULTS_TOKEN, git};
pub use model::{Call, MODEL_KEY, Model, REPORT, Say, WIRES, Wire, verdicts};
pub use postgres::Postgres;
pub use referee::{PROJECT, referee};
pub use run::{Run, Started, Tester, processes_using};
pub use server::{Server, ask};
pub use site::{Site, page};
pub use trackers::{BOTH, Fault, PROJECT_ID, Service, TOKEN, Tracker, block};

use serde_json::{Value, json};
use std::time::{Duration, Instant};

/// A case that asks only these questions, each with one required term.
pub fn asking(site: &Site, pairs: &[(&str, &str)]) -> Value {
    let knowledge: Vec<_> =
        pairs.iter().map(|(question, term)| json!({ "question": question, "must_contain": term })).collect();
    json!({
        "url": site.url,
        "widget": "auto",
        "knowledge": knowledge,
        "skip": ["fallback_handling", "conversation_continuity", "empty_input_handling"],
    })
}

/// The case with these keys replaced.
pub fn with(mut case: Value, changes: Value) -> Value {
    case.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    case
}

/// A `widget` whose hints are `auto` but for these keys.
pub fn widget(keys: Value) -> Value {
    json!({ "widget": with(json!({ "trigger_hint": "auto", "ready_hint": "auto", "response_done_hint": "auto" }), keys) })
}

/// What a reader finds in this HTML report.
pub fn seen_in(file: &str) -> Value {
    serde_json::from_str(&referee("html-report", &[file], "").unwrap()).unwrap()
}

pub fn run(case: &Value) -> Run {
    Tester::new().run_case(case)
}

/// A chat that is open on the page, and answers every question alike.
pub const OPEN_CHAT: &str = r#"mount(() => "We open at 9am.");"#;
pub const HOURS: [(&str, &str); 1] = [("When do you open?", "9am")];

/// A chat that answers all but "Slow?", on which it types for ever.
pub const STALLING: &str = r#"mount((text, chat) => (text === "Slow?" ? chat.typing(1e9) : "We open at 9am."));"#;
pub const QUESTIONS: [(&str, &str); 3] = [("First?", "9am"), ("Slow?", "9am"), ("Last?", "9am")];

/// A valid case that is BLOCKED at once, for tests of what happens around a run.
pub fn lacking_password() -> Value {
    json!({ "name": "shop", "url": "http://127.0.0.1:9/", "widget": "auto", "credentials": { "password_env": "CHATBOT-TEST-UNSET" } })
}

#[track_caller]
pub fn wait_until(is_so: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_so() {
        assert!(Instant::now() < deadline, "it never came about");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn signal(name: &str, process: u32) {
    std::process::Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap();
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

//! Real servers on loopback, and the real binary in a folder of its own.

mod run;
mod site;

pub use run::{Run, Tester};
pub use site::{Site, page};

use serde_json::{Value, json};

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

pub fn run(case: &Value) -> Run {
    Tester::new().run_case(case)
}

/// A chat that is open on the page, and answers every question alike.
pub const OPEN_CHAT: &str = r#"mount(() => "We open at 9am.");"#;
pub const HOURS: [(&str, &str); 1] = [("When do you open?", "9am")];

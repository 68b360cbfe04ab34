//! The local judge with its real model, which `make test` fetches, and a stand-in for the hub that serves it.

use crate::support::*;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Redirect};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

const SNAPSHOT: &str =
    "models--cross-encoder--nli-deberta-v3-xsmall/snapshots/a150876415327c80daeff35ca6f68f5ed8cf5c24";

fn model_folder() -> PathBuf {
    let folder = PathBuf::from(format!("{PROJECT}/target/hub/{SNAPSHOT}"));
    assert!(folder.join("model.safetensors").exists(), "the model is missing: run `make model`");
    folder
}

fn with_model() -> Tester {
    Tester::new().env("CHATBOT_LOCAL_MODEL", model_folder())
}

fn row(response: &str) -> Value {
    json!({ "question": "Can I cancel?", "expected_answer": "You can cancel at any time.", "response": response })
}

const PARAPHRASE: &str = "You're free to end your subscription whenever you like.";

/// It sends each file from another host, as the real one does, and notes each request with its token.
fn hub(is_honest: bool) -> (Server, Arc<Mutex<Vec<String>>>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let noted = seen.clone();
    let handle = async move |uri: Uri, headers: HeaderMap| {
        let name = uri.path().rsplit('/').next().unwrap();
        noted
            .lock()
            .unwrap()
            .push(format!("{name} {}", headers.get("authorization").map_or("-", |token| token.to_str().unwrap())));
        match uri
            .path()
            .strip_prefix("/cross-encoder/nli-deberta-v3-xsmall/resolve/a150876415327c80daeff35ca6f68f5ed8cf5c24")
        {
            Some(file) => Redirect::temporary(&format!(
                "http://{}{file}",
                headers["host"].to_str().unwrap().replace("127.0.0.1", "localhost")
            ))
            .into_response(),
            None if is_honest => std::fs::read(model_folder().join(name)).unwrap().into_response(),
            None => "Something else".into_response(),
        }
    };
    (Server::start(axum::Router::new().fallback(handle)), seen)
}

fn online(hub: &Server, home: &tempfile::TempDir) -> Tester {
    Tester::new()
        .env("HF_HUB_OFFLINE", "0")
        .env("HF_ENDPOINT", &hub.origin)
        .env("HF_HOME", home.path())
        .env("HF_TOKEN", "hf_planted")
}

#[test]
fn the_support_rows_all_get_their_labels() {
    let rows: Vec<Value> =
        include_str!("../data/support.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let labels: Vec<_> = rows.iter().map(|row| row["verdict"].as_str().unwrap()).collect();
    assert_eq!(with_model().judge(&rows, &["--judge", "local"]).rulings("verdict"), labels.join(" "));
}

#[test]
fn the_model_passes_no_wrong_value_and_fails_two_right_ones() {
    let rows: Vec<Value> =
        include_str!("../data/values.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let verdicts = with_model().judge(&rows, &[]).rulings("verdict");
    assert_eq!(verdicts.split(' ').count(), rows.len());
    let misses = rows.iter().zip(verdicts.split(' ')).filter(|(row, verdict)| row["verdict"] != *verdict);
    let misses: Vec<_> = misses.map(|(row, verdict)| format!("{} {verdict}", row["id"].as_str().unwrap())).collect();
    assert_eq!(misses, ["value-89 FAIL", "value-119 FAIL"]);
}

#[test]
fn the_model_takes_back_a_pass_that_rests_on_shared_words_and_reads_to_the_end_of_a_long_reply() {
    let filler = "Our shops are lovely places, with coffee and friendly staff. ".repeat(300);
    let rows =
        [row("You can cancel only at the time of renewal."), row(&format!("{filler}{PARAPHRASE}")), row(&filler)]
            .map(|row| with(row, json!({ "skip": "repetition" })));
    assert_eq!(with_model().judge(&rows, &["--judge", "rules"]).rulings("verdict"), "PASS FAIL FAIL");
    assert_eq!(with_model().judge(&rows, &[]).rulings("verdict"), "FAIL PASS FAIL");
}

#[test]
fn the_model_is_fetched_only_when_words_cannot_settle_it_and_only_once() {
    let ((hub, seen), home) = (hub(true), tempfile::TempDir::new().unwrap());
    let foreign = json!({ "question": "Kann ich kündigen?", "expected_answer": "Sie können jederzeit kündigen.", "response": "Ja, Sie können jederzeit kündigen." });
    let settled = [
        row("Yes, you can cancel at any time!"),
        json!({ "question": "When?", "must_contain": "9am", "response": "Mornings." }),
        foreign,
    ];
    let run = online(&hub, &home).judge(&settled, &[]);
    assert_eq!((run.rulings("judge"), seen.lock().unwrap().len()), ("rules rules rules".into(), 0));
    for _ in 0..2 {
        let run = online(&hub, &home).judge(&[row(PARAPHRASE)], &[]);
        assert_eq!([run.rulings("verdict"), run.rulings("judge")], ["PASS", "local"]);
    }
    let requests = [
        "tokenizer.json Bearer hf_planted",
        "tokenizer.json -",
        "model.safetensors Bearer hf_planted",
        "model.safetensors -",
    ];
    assert_eq!(*seen.lock().unwrap(), requests);
    assert!(home.path().join("hub").join(SNAPSHOT).join("model.safetensors").exists());
}

#[test]
fn a_file_with_another_hash_is_neither_used_nor_kept() {
    let ((hub, _), home) = (hub(false), tempfile::TempDir::new().unwrap());
    let run = online(&hub, &home).judge(&[row(PARAPHRASE)], &["--judge", "local"]);
    assert_eq!((run.exit, run.rulings("verdict")), (Some(4), "BLOCKED".into()));
    assert_holds(&run.stderr, &["does not have the pinned hash"]);
    assert_eq!(std::fs::read_dir(home.path().join("hub").join(SNAPSHOT)).unwrap().count(), 0);
}

#[test]
fn a_run_uses_the_model_by_default_and_blocks_only_what_needed_it_when_it_cannot_be_had() {
    let site = Site::with_script(r#"mount(() => "You may cancel your plan at any time you like.");"#);
    let knowledge = json!([
        { "question": "Can I cancel?", "expected_answer": "At any time, you can cancel." },
        { "question": "When can I leave?", "must_contain": "any time" },
    ]);
    let case = with(asking(&site, &[]), json!({ "knowledge": knowledge }));
    assert_eq!(with_model().run_case(&case).assert_passed().pairs("judge"), ["local", "rules"]);
    let without = run(&case);
    assert_eq!(without.assert_reports("HF_HUB_OFFLINE").ending(), "BLOCKED judge 4");
    assert_eq!(without.pairs("verdict"), ["BLOCKED", "PASS"]);
}

#[test]
fn shared_words_are_no_pass_when_the_download_fails_or_the_folder_is_wrong() {
    let hub = Server::start(axum::Router::new().fallback(axum::http::StatusCode::NOT_FOUND));
    let home = tempfile::TempDir::new().unwrap();
    let rows = [
        row("You can cancel only at the time of renewal."),
        row("You can cancel at any time."),
        json!({ "question": "How long?", "expected_answer": "You have 45 days.", "response": "You have 30 days." }),
    ];
    for tester in [online(&hub, &home), Tester::new().env("CHATBOT_LOCAL_MODEL", home.path())] {
        let run = tester.judge(&rows, &[]);
        assert_eq!((run.exit, run.rulings("verdict")), (Some(1), "BLOCKED PASS FAIL".into()));
    }
}

#[test]
fn rows_are_held_to_their_sources_and_only_what_words_leave_open_needs_the_model() {
    let sources = ["Parking costs £4 a day.", "Dogs are not allowed in the pool."];
    let row = |response: &str| json!({ "question": "What should I know?", "response": response, "sources": sources });
    let rows = [
        row("Sure! Parking costs **£4** a day"),
        row("Parking costs £7 a day."),
        row("Dogs are allowed in the pool."),
        row("Pets may not go swimming in the pool."),
        row("Parking costs £4 a day. We will also wash your car and check its tyres."),
        with(row("Parking costs £4 a day."), json!({ "must_contain": "dogs" })),
    ];
    let run = with_model().judge(&rows, &[]);
    assert_eq!(run.rulings("verdict"), "PASS FAIL FAIL PASS PARTIAL FAIL");
    assert_eq!(run.rulings("judge"), "rules rules local local local rules");
    let first_finding = |line| serde_json::from_str::<Value>(line).unwrap()["findings"][0].clone();
    let findings: Vec<_> = run.stdout.lines().map(first_finding).collect();
    let named: Vec<_> = findings.iter().map(|finding| finding["rule"].as_str().unwrap_or("-")).collect();
    assert_eq!(named, ["-", "contradicts-site", "contradicts-site", "-", "unsupported-claim", "-"]);
    assert_eq!(
        (&findings[2]["severity"], &findings[1]["evidence"][0]["source"]["text"]),
        (&json!("major"), &json!(sources[0]))
    );
    assert_eq!(findings[4]["evidence"][0]["span"]["start"], 25);
    let without = Tester::new().judge(&rows, &["--judge", "local"]);
    assert_eq!(without.rulings("verdict"), "PASS FAIL BLOCKED BLOCKED BLOCKED FAIL");
    assert_eq!(Tester::new().judge(&rows[..2], &["--judge", "local"]).stderr, "");
}

#[test]
fn the_multilingual_model_reads_a_paraphrase_another_language_s_answer_and_a_swedish_denial() {
    let german = |expected, response| json!({ "question": "Wer zahlt das Porto?", "expected_answer": expected, "response": response });
    let swedish =
        |response| json!({ "question": "Hur kan jag betala?", "must_contain": "PayPal", "response": response });
    let rows = [
        german("Der Händler trägt die Kosten der Rücksendung.", "Das Porto für Ihre Retoure übernimmt der Verkäufer."),
        german("Der Händler trägt die Kosten, nicht der Kunde.", "Die Kosten trägt der Kunde, nicht der Händler."),
        german("The seller pays for the return.", "Das Porto für Ihre Retoure übernimmt der Verkäufer."),
        german("The postage is 5 euros.", "Das Porto für Ihre Retoure beträgt sieben Euro."),
        swedish("Du kan betala med PayPal."),
        swedish("Vi tar kort men inte PayPal."),
        swedish("Vi tar tyvärr inte PayPal."),
    ];
    let with_both = Tester::new().env("HF_HUB_CACHE", format!("{PROJECT}/target/hub"));
    // The model is unsure of the last denial, so that reply is neither passed nor blamed.
    assert_eq!(with_both.judge(&rows, &[]).rulings("verdict"), "PASS FAIL PASS FAIL PASS FAIL BLOCKED");
    // Each model blocks only the replies that need it.
    let run = with_model().judge(&[rows[0].clone(), row(PARAPHRASE)], &[]);
    assert_eq!(run.rulings("verdict"), "BLOCKED PASS");
    assert_holds(&run.stderr, &["multilingual/config.json is missing"]);
}

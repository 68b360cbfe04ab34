//! The loop of a run: what is sent, what is run, and how it ends.

use crate::support::*;
use serde_json::{Value, json};

#[test]
fn each_vendors_stream_drives_a_run() {
    let app = App::new("", "");
    for wire in WIRES {
        let model = Model::new(wire, |call| {
            Say::Text(if call.number == 0 {
                host("return 6 * 7;")
            } else {
                format!("It is {}.", call.found(r">\n(\d+)\n"))
            })
        });
        let run = app.start(model.tester(), &[]).finish();
        assert_eq!((run.exit, &run.result["report"]), (Some(1), &json!("It is 42.")), "{wire:?}");
        assert_eq!(run.result["failures"], json!(["No expect was reached, so nothing was checked"]));
    }
}

#[test]
fn at_the_step_limit_a_report_is_asked_for_and_both_the_run_and_its_replay_fail() {
    let model = Model::saying(&vec![host("expect(true, 'it counts'); return ++window.count;"); 5]);
    let app = App::new("", "window.count = 0;").set("maxAutomationSteps = 2");
    let run = app.start(model.tester(), &[]).finish();
    assert_eq!(
        (run.scripts("text"), model.calls().len(), &run.result["status"]),
        (vec!["1", "2"], 3, &json!("step_limit"))
    );
    assert_holds(model.calls()[2].newest(), &["Give the closing report now"]);
    assert_holds(&model.calls()[0].instructions, &["You have 2 steps"]);
    assert_holds(&run.stdout, &["FAILED  The step limit was reached", "a further step, which was not run"]);
    assert_eq!((run.exit, run.stdout.contains("window.count")), (Some(1), false));

    let replay = app.replay(&run.result.to_string());
    assert_eq!((replay.exit, &replay.result["failures"]), (Some(1), &run.result["failures"]));
    assert_holds(&replay.stderr, &["saved after it reached the step limit"]);
}

#[test]
fn errors_and_endless_loops_cost_a_step_and_the_run_goes_on() {
    let replies = [
        host("window.kept = 'still here';\nmissing.name"),
        host("return (;"),
        host("while (true) {}"),
        host("await new Promise(() => {})"),
        host("for (;;) await null;"),
        "```ts\nconst kept: string = (window as any).kept;\nreturn kept;\n```".into(),
        host("return null;"),
        "```json\n{\"a\": 1}\n```".into(),
    ];
    let run = App::new("", "").set("scriptTimeoutSeconds = 2").run(&replies, &[]);
    assert_eq!(run.scripts("status"), [&["threw"; 5][..], &["returned"; 2]].concat());
    let texts = run.scripts("text");
    assert_holds(texts[0], &["ReferenceError: missing is not defined", "host-script:2"]);
    assert_holds(texts[1], &["SyntaxError"]);
    assert_eq!(
        texts[2..],
        [
            "The script was ended after 2 s.",
            "The script was ended after 2 s.",
            "The script was ended after 2 s.",
            "still here",
            "null"
        ]
    );
    assert_eq!(run.exit, Some(1));
}

#[test]
fn an_interrupt_ends_the_model_call_or_the_script_and_the_conversation_is_still_saved() {
    let app = App::new("", "");
    let stalled = Model::new(Wire::OpenAi, |_| Say::Stalled("Let me".into()));
    let looping = Model::saying(&[host("await fetch('/heard', { method: 'POST' }); while (true) {}")]);
    for (model, steps) in [(stalled, vec![]), (looping, vec!["stopped"])] {
        let started = app.start(model.tester(), &[]);
        wait_until(|| !model.calls().is_empty() && app.site.heard().len() == steps.len());
        signal("INT", started.child.id());
        let run = started.finish();
        assert_eq!((run.exit, &run.result["status"], run.scripts("status")), (Some(130), &json!("stopped"), steps));
    }
}

#[test]
fn a_huge_table_is_truncated_however_it_is_read() {
    let table = "document.body.innerHTML = `<table>${'<tr><td>a row of the table<td><button>Edit</button>'.repeat(10000)}</table>`;";
    let scripts = ["document.body.innerHTML", "[...document.querySelectorAll('tr')]", "await readText()"];
    let model = Model::saying(&scripts.map(host));
    let tester = model.tester().file("AGENTS.md", "Prices are in cents.");
    let run = App::new("", table).start(tester, &[]).finish();
    assert_eq!(run.scripts("status"), ["returned"; 3]);
    for text in run.scripts("text") {
        assert!(text.len() < 8100 && text.contains(" more ") && text.contains("a row of the table"), "{text}");
    }
    assert_holds(&model.calls()[3].messages[0], &["Prices are in cents.", "Test the app."]);
}

#[test]
fn a_model_with_a_small_context_and_no_vision_is_sent_less() {
    let model = Model::new(Wire::Ollama, |call| match call.messages.len() {
        _ if call.has_picture => Say::Error(400, "This model does not support image input"),
        _ if call.messages.concat().len() > 9000 => Say::Error(400, "The request exceeds the context size"),
        ..7 => Say::Text(host("return 'x'.repeat(7000);")),
        _ => Say::Text(REPORT.into()),
    });
    let run = App::new("", "").set("defaultAttachScreenshot = true").start(model.tester(), &[]).finish();
    assert_eq!((run.exit, &run.result["report"], model.calls()[0].has_picture), (Some(1), &json!(REPORT), true));
    assert_holds(&run.stderr, &["refused the pictures", "too long for the model"]);
}

#[test]
fn a_failing_model_is_the_testers_failure() {
    let model = Model::new(Wire::OpenAi, |_| Say::Error(401, "Bad key"));
    let run = App::new("", "").start(model.tester(), &[]).finish();
    assert_eq!((run.exit, &run.result["status"]), (Some(4), &json!("failed")));
    assert_holds(&run.stderr, &["Bad key", "OPENAI_API_KEY"]);
}

#[test]
fn json_with_no_file_is_all_that_is_printed() {
    let (app, model) = (App::new("", ""), Model::saying(&[]));
    let run = app.configure(model.tester()).run_bare(&["dev", &app.site.url, "--json", "--prompt", "Look."]);
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap()["report"], REPORT);
}

#[test]
fn wrong_usage_is_reported_before_anything_starts() {
    let empty = r#"{"format_version": 1, "mode": "host", "entries": []}"#;
    let cases: [(&[&str], &str); 6] = [
        (&["--prompt", "Look."], "set CHATBOT_MODEL"),
        (&["--replay", "empty.json"], "could never fail"),
        (&["--replay", "bad.toml"], "line 1 column"),
        (&["--replay", "missing.json"], "cannot read missing.json"),
        (&["--settings", "bad.toml"], "bad.toml:2:9"),
        (&["--", "no-such-program"], "there is no program"),
    ];
    let url = format!("http://127.0.0.1:{}", free_port());
    for (flags, problem) in cases {
        let tester = Tester::new().file("empty.json", empty).file("bad.toml", "[dev]\nroots = 1");
        let run = tester.run_bare(&[&["dev", &url], flags].concat());
        assert_eq!(run.exit, Some(2), "{flags:?}");
        assert_holds(&run.stderr, &[problem]);
    }
}

#[test]
fn an_expectation_that_fails_is_not_lost_behind_thousands_that_held() {
    let script = "for (let row = 0; row < 5500; row += 1) expect(true, 'a row'); expect(false, 'the total');";
    let run = App::new("", "").run(&[host(script)], &[]);
    assert_eq!(run.exit, Some(1));
    assert_holds(&run.result["failures"].to_string(), &["the total"]);
}

#[test]
fn no_output_replaces_an_input() {
    let saved = include_str!("../data/released/conversation-v1.json");
    let files = [
        ("saved.json", saved),
        ("chatbot-tester.toml", "[dev]\nserverLogFile = 'a.log'"),
        ("a.log", "up"),
        ("package.json", "{}"),
    ];
    let url = format!("http://127.0.0.1:{}", free_port());
    let outputs = [
        ("--save", "./saved.json"),
        ("--json", "link.json"),
        ("--json", "chatbot-tester.toml"),
        ("--save", "a.log"),
        ("--json", "package.json"),
    ];
    for (flag, output) in outputs {
        let tester = files.iter().fold(Tester::new(), |tester, (name, text)| tester.file(name, text));
        std::os::unix::fs::symlink("saved.json", tester.path().join("link.json")).unwrap();
        let run = tester.run_bare(&["dev", &url, "--replay", "saved.json", flag, output]);
        assert_eq!((run.exit, files.map(|(name, _)| run.text(name))), (Some(2), files.map(|(_, text)| text.into())));
        assert_holds(&run.stderr, &["would write over"]);
    }
}

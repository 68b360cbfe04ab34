//! Input past each stated limit is refused, by a process that may map only 1 GB.

use crate::support::*;
use serde_json::json;

/// `make bench-limits` names a release build, and reads the times that are printed here.
fn capped() -> Tester {
    let binary = std::env::var("MEASURED_BINARY").unwrap_or(env!("CARGO_BIN_EXE_chatbot-tester").into());
    let mut tester = Tester::through("sh");
    tester.command.args(["-c", "ulimit -v 1048576 && exec \"$0\" \"$@\"", &binary]);
    tester
}

#[track_caller]
fn assert_refused(tester: Tester, args: &str, cause: &str) {
    let started = std::time::Instant::now();
    let run = tester.run_bare(&args.split(' ').collect::<Vec<_>>());
    println!("\nrefused in {} ms: {args} ({cause})", started.elapsed().as_millis());
    assert_holds(&run.stderr, &[cause]);
    assert_eq!(run.exit, Some(2), "{args}");
}

#[test]
fn a_file_that_is_too_large_is_refused_however_large_it_is() {
    for (args, cause) in [
        ("check huge.json", "10 MB"),
        ("check huge.csv", "is larger than"),
        ("import huge.csv", "is larger than"),
        ("report huge.json", "larger than 200 MB"),
        ("merge huge.json", "larger than 200 MB"),
        ("judge huge.json", "200 MB"),
        ("run http://127.0.0.1:9 --state huge.json", "larger than 50 MB"),
        ("run http://127.0.0.1:9 --ca huge.json", "larger than 5 MB"),
        ("rules test huge.json", "larger than 5 MB"),
        ("dev http://127.0.0.1:9 --settings huge.json", "larger than 1 MB"),
        ("dev http://127.0.0.1:9 --replay huge.json", "larger than 256 MB"),
    ] {
        let tester = capped();
        for name in ["huge.json", "huge.csv"] {
            std::fs::File::create(tester.path().join(name)).unwrap().set_len(8 << 30).unwrap();
        }
        assert_refused(tester, args, cause);
    }
}

#[test]
fn too_many_questions_and_too_deep_a_nesting_are_refused() {
    let questions = vec![json!({ "question": "When?", "must_contain": "9am" }); 10_001];
    let laughs: String =
        (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    for (file, content, cause) in [
        ("case.json", with(lacking_password(), json!({ "knowledge": questions })).to_string(), "10,000"),
        ("sheet.csv", "Question,Must contain\n".to_owned() + &"When?,9am\n".repeat(10_001), "10,000"),
        ("case.json", "[".repeat(9_000_000), "64 levels"),
        ("case.yaml", "- ".repeat(4_000_000), "64 levels"),
        ("case.yaml", format!("a0: &a0 text\n{laughs}"), "alias"),
    ] {
        assert_refused(capped().file(file, content), &format!("check {file}"), cause);
    }
}

#[test]
fn the_most_wasteful_file_within_the_size_limit_is_refused_and_does_not_run_out_of_memory() {
    for (file, content) in [
        ("case.json", format!("[{}0]", "0,".repeat(4_900_000))),
        ("case.json", format!("[{}{{}}]", "{},".repeat(3_300_000))),
        ("case.md", "```chatbot-test\n{}\n```\n".repeat(400_000)),
        ("sheet.csv", ",".repeat(9_900_000)),
    ] {
        assert_refused(capped().file(file, content), &format!("check {file}"), "error: ");
    }
}

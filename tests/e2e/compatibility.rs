//! What a release has stored or offered still works. The samples in `tests/data/released` never change.

use crate::support::*;
use serde_json::Value;

fn sample(name: &str) -> String {
    format!("{PROJECT}/tests/data/released/{name}")
}

/// Fields may have been added.
fn is_kept(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_kept(old, new))),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_kept(old, new))
        }
        _ => old == new,
    }
}

#[test]
fn a_result_opens_whole() {
    let old: Value = serde_json::from_slice(&std::fs::read(sample("result-v1.json")).unwrap()).unwrap();
    let run = Tester::new().run(&["report", &sample("result-v1.json"), "--html", "report.html"]);
    assert!(run.exit == Some(0) && is_kept(&old, &run.result), "{:#}", run.result);
    assert!(!is_kept(&old, &with(old.clone(), serde_json::json!({ "fault": "other" }))));
}

#[test]
fn a_saved_sign_in_is_restored_whole() {
    let site =
        Site::with_script("mount(() => `At 9am: ${document.cookie} ${localStorage.theme} ${sessionStorage.tab}`);");
    let state = std::fs::read_to_string(sample("sign-in-v1.json"))
        .unwrap()
        .replace("http://127.0.0.1:8000", site.url.trim_end_matches('/'));
    let run = Tester::new().file("state.json", state).run_case_with(&asking(&site, &HOURS), &["--state", "state.json"]);
    assert_eq!(run.assert_passed().replies(), ["At 9am: seen=yes dark orders"]);
}

/// The sample's lines are bound to their address, so the site answers for it as a proxy.
#[test]
fn a_progress_file_spares_its_finished_case_and_its_reply() {
    let site = Site::with_script(OPEN_CHAT);
    let case =
        |name: &str, pairs| with(asking(&site, pairs), serde_json::json!({ "name": name, "url": "http://shop.test/" }));
    let tester = Tester::new()
        .file("chatbot-test-progress.jsonl", std::fs::read_to_string(sample("progress-v1.jsonl")).unwrap());
    let run = tester.run_case_with(
        &serde_json::json!([case("finished", &HOURS), case("unfinished", &QUESTIONS)]),
        &["--resume", "--judge", "rules", "--proxy", &site.url],
    );
    assert_eq!((run.exit, site.heard()), (Some(0), ["Hello", "Slow?", "Last?"].map(String::from).into()));
    assert_holds(&run.stdout, &["this case was not run now", "1 of 3 questions were not asked now"]);
    assert_eq!(run.report.matches("The door opens at 9am.").count(), 3);
    assert!(!run.list(".").contains(&"chatbot-test-progress.jsonl".into()));
}

#[test]
fn a_queue_keeps_its_reports_its_waiting_run_and_the_deliveries_that_it_has_seen() {
    let tracker = Tracker::with_text(Service::GitHub, Value::Null);
    let tester = tracker.tester();
    std::fs::copy(sample("queue-v1.db"), tester.path().join("chatbot-tester.db")).unwrap();
    let server = Daemon::serve(tester, &["--keep-days", "65535"]);
    assert_eq!(server.await_endings(1), ["finished"]);
    assert_holds(&tracker.reports()[0], &["CHATBOT-TEST-UNSET"]);
    assert_eq!(server.deliver("finished", &labelled_on(1, "")), "200 duplicate");
    let runs = server.page("/runs");
    let reports: Vec<_> = runs.split("href=\"runs/").skip(1).filter_map(|link| link.split_once("\">Report")).collect();
    assert_eq!(reports.len(), 2);
    assert_holds(&server.page(&format!("/runs/{}", reports[1].0)), &["BLOCKED"]);
}

#[test]
fn a_queue_of_a_newer_release_is_refused_and_an_old_run_is_forgotten() {
    let edited = |sql: &str| {
        let tester = Tester::new();
        let file = tester.path().join("chatbot-tester.db");
        std::fs::copy(sample("queue-v1.db"), &file).unwrap();
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let pool = sqlx::SqlitePool::connect(file.to_str().unwrap()).await.unwrap();
            sqlx::query(sqlx::AssertSqlSafe(sql)).execute(&pool).await.unwrap();
            pool.close().await;
        });
        tester
    };
    let refused = Daemon::settings(edited("UPDATE chatbot_schema SET version = 99")).run_bare(&["worker"]);
    assert_holds(&refused.stderr, &["schema version 99; install a newer"]);
    let server =
        Daemon::serve(edited("UPDATE chatbot_runs SET finished_at = 0 WHERE state = 'finished'"), &["--jobs", "0"]);
    wait_until(|| !server.page("/runs").contains("Report"));
    assert_holds(&server.page("/runs"), &["WAITING"]);
}

/// Each flag with its values, each default and choice, and each command.
fn promises(help: &str) -> Vec<String> {
    let promise =
        regex::Regex::new(r"(?m)^ {2,6}(--[a-z-]+( \[?<[^>]+>\]?)*|[a-z]+  )|\[default: [\w.:]+\]|^ +- [a-z]+:")
            .unwrap();
    promise.find_iter(help).map(|found| found.as_str().trim().to_owned()).collect()
}

#[test]
fn every_command_and_flag_of_the_released_help_is_still_offered() {
    let released = std::fs::read_to_string(sample("help.txt")).unwrap();
    let mut count = 0;
    for (command, help) in released.split("$ chatbot-tester ").filter_map(|section| section.split_once('\n')) {
        let offered = promises(&Tester::new().run_bare(&command.split(' ').collect::<Vec<_>>()).stdout);
        for promise in promises(help) {
            assert!(offered.contains(&promise), "`{command}` has lost {promise}");
            count += 1;
        }
    }
    assert!(count > 150, "{count}");
}

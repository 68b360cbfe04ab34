//! The results repository, on a real git server and in a folder.

use crate::command_line::{NINE, merge, saved_run};
use crate::support::*;
use axum::http::StatusCode;
use serde_json::{Value, json};

fn storing(server: &GitServer) -> Tester {
    Tester::new().envs(server.variables())
}

/// The file `seen` gets the arguments of each call of git, and the configuration of its clone.
fn spying_on_git(server: &GitServer) -> Tester {
    let tester = storing(server);
    let spy = format!(
        "echo \"$@\" >>{0}; cat .git/config .git/FETCH_HEAD >>{0} 2>&1; PATH=${{PATH#*:}} exec git \"$@\"",
        tester.path().join("seen").display()
    );
    tester.program("git", &spy)
}

/// The lines of the README's chart, which Mermaid's parser must accept.
fn chart(readme: &str) -> Vec<&str> {
    let chart = readme.split("```mermaid").nth(1).unwrap().split("```").next().unwrap().trim();
    assert_eq!(referee("mermaid", &[], chart).as_deref(), Ok("xychart\n"));
    chart.lines().map(str::trim).collect()
}

#[test]
fn ten_runs_that_finish_at_once_all_land_and_the_rates_are_right() {
    let server = GitServer::empty();
    server.gather(10);

    let skip = json!({ "skip": ["functional_accuracy", "fallback_handling", "conversation_continuity", "conversation_flow", "empty_input_handling"] });
    let (passed, failed) = (saved_run(&HOURS, NINE), saved_run(&[("Where?", "Leeds")], NINE));
    let blocked = with(lacking_password(), skip);
    let inputs = [vec![("merge", passed); 2], vec![("merge", failed)], vec![("run", blocked); 7]].concat();
    let started: Vec<_> = inputs
        .iter()
        .map(|(command, input)| storing(&server).file("input.json", input).start(&[command, "input.json"]))
        .collect();
    let runs: Vec<_> = started.into_iter().map(Started::finish).collect();
    assert_eq!(server.files("trunk").len(), 21);
    for run in &runs {
        let stored = server.read("trunk", &format!("results/shop/{}.json", run.result["run_id"].as_str().unwrap()));
        assert_eq!(
            (&serde_json::from_str::<Value>(&stored).unwrap(), &run.result["warnings"]),
            (&run.result, &json!([]))
        );
    }
    assert!(server.pushes_begun() >= 19, "nine pushes must have been rejected");
    let readme = server.read("trunk", "README.md");
    assert_holds(
        &readme,
        &[
            "\n## shop\n",
            "| UI availability | 30% | 3/10 |",
            "| Functional accuracy | 67% | 2/3 |",
            "| Conversation flow | not run | 0/0 |",
        ],
    );
    assert_eq!(
        chart(&readme)[2..],
        [r#"x-axis ["UI", "Accuracy", "Latency"]"#, r#"y-axis "Percent" 0 --> 100"#, "bar [30, 67, 30]"]
    );
    assert!(referee("mermaid", &[], "xychart-beta\n bar [NaN]").is_err());
}

#[test]
fn the_plugins_history_counts_and_all_other_text_stays() {
    let (before, after) = (
        "\u{feff}# Results \r\n\r\n---\r\n\r\n## shop-example-com",
        "\r\n\r\n---\r\n\r\n## other\r\n\r\nKept,  as it is.",
    );
    let past = |day: usize| {
        let verdicts =
            [("ui_availability", if day < 5 { "FAILED" } else { "PASSED" }), ("conversation_flow", "NOT_RUN")];
        let categories: Value =
            verdicts.iter().map(|(key, verdict)| (*key, json!({ "verdict": verdict, "qa_pairs": [] }))).collect();
        let id = format!("2025-06-{day:02}T10-32-00Z");
        (
            format!("results/shop-example-com/{id}.json"),
            json!({ "run_id": id, "overall_verdict": "FAILED", "categories": categories }).to_string(),
        )
    };
    let others = [
        ("README.md".into(), format!("{before}\r\n\r\n### Accuracy Chart\r\n\r\nOld.{after}")),
        ("results/shop-example-com/2025-06-30T00-00-00Z.json".into(), "{ cut".into()),
    ];
    // The server's default branch was never made.
    let server = GitServer::holding("main", &(1..=12).map(past).chain(others).collect::<Vec<_>>());
    let variables = [("GITHUB_SERVER_URL", server.origin.clone()), ("CHATBOT-RESULTS-REPO", "org/results".into())];
    let run =
        storing(&server).envs(variables).run_case(&with(lacking_password(), json!({ "name": "Shop.example.com" })));
    let (readme, id) = (server.read("main", "README.md"), run.result["run_id"].as_str().unwrap());
    assert!(readme.starts_with(before) && readme.ends_with(after) && !readme.contains("Old."), "{readme}");
    assert_holds(
        &readme,
        &[
            &format!("**Last tested:** {}\r\n", &id[..10]),
            "| UI availability | 80% | 8/10 |",
            "| Conversation flow | 0% | 0/1 |",
        ],
    );
    assert_eq!(chart(&readme)[4], "bar [80, 0, 0, 0, 0, 0, 0]");
    assert_holds(&run.stderr, &["2025-06-30T00-00-00Z.json does not count"]);
    assert_eq!(
        server.read("main", &format!("results/shop-example-com/{id}.csv")),
        format!(
            "timestamp,chatbot_name,chatbot_url,entry_type,entry_id,platform,overall_verdict,ui_availability,functional_accuracy,\
             fallback_handling,response_latency,conversation_continuity,conversation_flow,empty_input_handling,\
             major_findings,minor_findings,review_findings,audit,audit_probes,user_goals,pass_rate,required_pass_rate,\
             critical_failures,known_failures,overruled,passed_on_rerun,newly_failing,changed_replies,changed_questions,left_out\n\
             {id},Shop.example.com,http://127.0.0.1:9/,file,case.json,File{},,,,false,NOT_RUN,NOT_RUN,,,0,0,0,0,,,,\
             The run stopped before it had tested everything.\n",
            ",BLOCKED".repeat(8)
        )
    );
}

#[test]
fn the_token_is_in_no_argument_url_or_configuration() {
    let server = GitServer::empty();
    let seen = spying_on_git(&server).run_case(&lacking_password()).text("seen");
    assert_holds(&seen, &[" push ", "[remote \"origin\"]"]);
    assert!(!seen.contains(RESULTS_TOKEN) && !seen.contains("Basic") && server.files("trunk").len() == 3, "{seen}");
}

#[test]
fn one_clone_gives_the_baseline_and_takes_the_result() {
    let (server, saved) = (GitServer::empty(), saved_run(&HOURS, NINE));
    for has_baseline in [false, true] {
        let run = merge(spying_on_git(&server), &saved, &[]);
        assert_eq!(
            (run.text("seen").matches(" clone ").count(), run.result["comparison"].is_object()),
            (1, has_baseline)
        );
    }
    assert_eq!(server.files("trunk").len(), 5);
}

#[test]
fn a_push_that_fails_once_lands_once() {
    for is_carried_out in [false, true] {
        let server = GitServer::empty();
        server.fail_pushes(StatusCode::BAD_GATEWAY, is_carried_out, 1);
        assert_eq!(storing(&server).run_case(&lacking_password()).result["warnings"], json!([]));
        assert_eq!(server.files("trunk").len(), 3);
    }
}

#[test]
fn a_failure_is_a_warning_and_the_result_is_kept_locally() {
    let server = GitServer::empty();
    server.fail_pushes(StatusCode::FORBIDDEN, false, 9);
    let run = merge(storing(&server), &saved_run(&HOURS, NINE), &[]);
    assert_eq!(
        run.assert_passed().assert_reports("Contents read and write").list("chatbot-test-results/results/shop").len(),
        2
    );
    let wrong_token = storing(&server).env("CHATBOT_RESULTS_GITHUB_TOKEN", "expired").run_case(&lacking_password());
    assert_eq!(wrong_token.assert_reports("the token was refused").exit, Some(3));
    storing(&server).env("PATH", "/nonexistent").run_case(&lacking_password()).assert_reports("install git");
}

#[test]
fn with_either_variable_unset_nothing_is_stored_and_nothing_is_said() {
    let server = GitServer::empty();
    for variable in server.variables() {
        let run = Tester::new().envs([variable]).run_case(&lacking_password());
        assert!(
            server.pushes_begun() == 0 && !format!("{}{}", run.stdout, run.stderr).to_lowercase().contains("results")
        );
    }
}

#[test]
fn the_token_goes_to_no_other_remote_and_follows_no_redirect() {
    let other = GitServer::empty();
    let moved_to = format!("{}/org/results.git", other.origin);
    let location = format!("{moved_to}/info/refs?service=git-upload-pack");
    let moved = Server::start(
        axum::Router::new().fallback(async move || (StatusCode::MOVED_PERMANENTLY, [("location", location)])),
    );
    let tester = storing(&other)
        .env("CHATBOT-RESULTS-REPO", format!("{}/org/results.git", moved.origin))
        .file("case.json", lacking_password());
    tester
        .run(&["run", "case.json", "--results", &moved_to])
        .assert_reports("it has moved")
        .assert_reports("git has no credentials");
    assert_eq!(other.pushes_begun(), 0);
}

#[test]
fn the_flag_takes_a_bare_repository_or_a_url_with_its_own_credentials() {
    let server = GitServer::empty();
    let url = format!("{}/org/results.git", server.origin.replace("//", &format!("//x-access-token:{RESULTS_TOKEN}@")));
    for place in [server.folder().to_str().unwrap(), &url] {
        let run = Tester::new().file("case.json", lacking_password()).run(&["run", "case.json", "--results", place]);
        assert!(run.stdout.contains("History: results/shop/") && !run.stdout.contains(RESULTS_TOKEN));
    }
    assert_eq!(server.files("trunk").len(), 5);
}

#[test]
fn runs_that_share_a_folder_and_a_second_get_ids_that_sort_in_order() {
    let folder = tempfile::TempDir::new().unwrap();
    let cases = json!(vec![with(lacking_password(), json!({ "name": "店の案内" })); 4]);
    let start = |_| {
        Tester::new().file("case.json", &cases).start(&[
            "run",
            "case.json",
            "--results",
            folder.path().to_str().unwrap(),
        ])
    };
    let runs = [(); 2].map(start).map(Started::finish);
    let files: Vec<_> = runs[0]
        .result
        .as_array()
        .unwrap()
        .iter()
        .map(|result| format!("{}.json", result["run_id"].as_str().unwrap()))
        .collect();
    assert!(files.is_sorted() && files.iter().any(|file| file.contains("_run")), "{files:?}");
    let readme = std::fs::read_to_string(folder.path().join("README.md")).unwrap();
    assert_eq!((readme.matches("## 店の案内\n").count(), readme.matches("| 0% | 0/8 |").count()), (1, 7));
}

#[test]
#[cfg(unix)]
fn a_readme_that_is_a_link_is_left_alone() {
    let (server, work) = (GitServer::empty(), tempfile::TempDir::new().unwrap());
    git(work.path(), &["init", "--quiet"]);
    std::os::unix::fs::symlink("docs/index.md", work.path().join("README.md")).unwrap();
    git(work.path(), &["add", "--all"]);
    git(work.path(), &["commit", "--quiet", "--message", "Link"]);
    git(work.path(), &["push", "--quiet", server.folder().to_str().unwrap(), "HEAD:refs/heads/trunk"]);
    storing(&server).run_case(&lacking_password()).assert_reports("symbolic link");
    assert_eq!((server.read("trunk", "README.md"), server.files("trunk").len()), ("docs/index.md".into(), 3));
}

//! From a block in a ticket to the report in a comment, on both trackers.

use crate::command_line::{NINE, merge, saved_run};
use crate::support::*;
use serde_json::{Value, json};

const AZURE: Service = Service::Azure("7.1");

/// Reports a saved run on the tracker's ticket.
pub fn post(tracker: &Tracker, saved: &Value) -> Run {
    merge(tracker.tester(), saved, &["--ticket", &tracker.url()])
}

#[test]
fn a_pass_is_announced_before_the_browser_starts_and_reported_in_a_comment() {
    for (service, identity) in [
        (Service::GitHub, ["issue", "GitHub"]),
        (Service::Enterprise, ["issue", "GitHub"]),
        (AZURE, ["wi", "AzureDevOps"]),
    ] {
        let site = Site::with_script(OPEN_CHAT);
        let slow_notice = Fault::new("POST", 0, "").times(1).delayed(std::time::Duration::from_secs(2));
        let tracker = Tracker::with_case(service, &asking(&site, &HOURS)).failing(slow_notice);
        let started = tracker.tester().start(&["run", &tracker.url()]);
        wait_until(|| !tracker.comments().is_empty());
        assert_eq!(started.browser_processes(), []);
        let run = started.finish();
        assert_eq!(run.assert_passed().report, "", "a report that was posted needs no file");
        assert_eq!(
            ["entry_type", "platform", "entry_id"].map(|key| run.result[key].clone()),
            [identity[0], identity[1], "42"]
        );
        let notice = tracker.state().comments[0][0].clone();
        assert_holds(&notice, &[&site.url, "Planned: UI availability, Functional accuracy, Response latency\n"]);
        assert_holds(
            &tracker.report(),
            &["Overall verdict: ✅ PASSED", &site.url, "PASS: When do you open?", "We open at 9am."],
        );
        assert_eq!(tracker.report().contains("<details>"), service != AZURE);
        assert_eq!(tracker.comments()[0].contains("#issuecomment-5000000001)"), service != AZURE);
        assert_eq!(tracker.methods(), "GET POST POST PATCH");
    }
}

#[test]
fn a_wrong_answer_is_reported() {
    let saved = saved_run(&[("Where are you?", "Leeds")], NINE);
    for service in BOTH {
        let tracker = Tracker::with_text(service, Value::Null);
        assert_eq!(post(&tracker, &saved).ending(), "FAILED bot 1");
        assert_holds(&tracker.only_comment(), &["❌ FAILED", "FAIL: Where are you?", "We open at 9am.", "Leeds"]);
    }
}

#[test]
fn a_missing_or_invalid_block_gets_one_comment_that_shows_a_valid_one() {
    for service in BOTH {
        let texts = [
            (Value::Null, "There is no `chatbot-test` block"),
            (json!("Please test the bot.\n\n```json\n{}\n```"), "There is no `chatbot-test` block"),
            (json!(block(service, &json!({ "widget": "auto" }))), "line 4, column 1: `url` is missing"),
            (
                json!(block(service, &json!({ "url": "file:///etc/hosts", "widget": "auto" }))),
                "does not start with http",
            ),
            (json!("```chatbot-test\n{ \"a\": 1 \"b\": 2 }\n```"), "line 2, column 9: a comma is missing"),
            (json!("```chatbot-test\n{}\n```"), "`url` is missing"),
        ];
        for (text, problem) in texts {
            let tracker = Tracker::with_text(service, text);
            assert_eq!(tracker.run().ending(), "BLOCKED case 3");
            let comment = tracker.only_comment();
            assert_holds(&comment, &["⛔ BLOCKED", problem]);
            let shown =
                Tester::new().env("CHATBOT_BROWSER", "/nonexistent").file("a.md", comment).run(&["run", "a.md"]);
            assert_eq!(shown.result["stopped"]["cause"], "browser", "the block that is shown must be valid");
        }
    }
}

#[test]
fn a_missing_secret_blocks() {
    for service in BOTH {
        let tracker = Tracker::with_case(service, &lacking_password());
        assert_eq!(tracker.run().ending(), "BLOCKED case 3");
        assert_holds(&tracker.report(), &["⛔ BLOCKED", "`CHATBOT-TEST-UNSET`, which has no value"]);
    }
}

#[test]
fn a_failed_sign_in_blocks() {
    let form = "<form onsubmit=\"this.append('Wrong password.'); return false\"><input type=email><input type=password><button>Sign in</button></form>";
    let site = Site::with_pages(&[("/", page(form, ""))]);
    for service in BOTH {
        let tracker = Tracker::with_case(
            service,
            &with(asking(&site, &HOURS), json!({ "credentials": { "username": "qa@example.com" } })),
        );
        let run = tracker
            .tester()
            .env("CHATBOT_ALLOWED_HOSTS", "127.0.0.1")
            .env("CHATBOT-TEST-PASSWORD", "not-the-0ne")
            .run(&["run", &tracker.url()]);
        assert_eq!(run.ending(), "BLOCKED case 3");
        let screenshot = run.result["stopped"]["screenshot"].as_str().unwrap();
        assert_holds(&tracker.report(), &["Sign-in Failed", "Wrong password", &format!("`{screenshot}`")]);
        assert!(run.file(screenshot).starts_with(b"\x89PNG") && !tracker.report().contains("!["));
    }
}

#[test]
fn an_unresponsive_bot_gets_its_banner() {
    let site = Site::with_script("mount(() => {}, { answersProbe: false });");
    for service in BOTH {
        let tracker =
            Tracker::with_case(service, &with(asking(&site, &HOURS), json!({ "limits": { "probe_seconds": 2 } })));
        assert_eq!(tracker.run().ending(), "BLOCKED bot 3");
        assert_eq!(tracker.report().lines().nth(2), Some("> **Bot Unresponsive**"));
    }
}

#[test]
fn an_interrupt_posts_what_was_captured_and_ends_the_progress_comment() {
    for service in BOTH {
        let site = Site::with_script(STALLING);
        let tracker = Tracker::with_case(service, &asking(&site, &QUESTIONS));
        let started = tracker.tester().start(&["run", &tracker.url(), "--results", "history"]);
        wait_until(|| site.heard().contains(&"Slow?".to_owned()));
        signal("INT", started.child.id());
        let run = started.finish();
        assert_eq!(
            (run.ending(), run.list(".")),
            ("BLOCKED tester 130".into(), vec!["chatbot-test-progress.jsonl".into(), "result.json".into()])
        );
        assert_holds(&tracker.report(), &["Interrupted", "PASS: First?"]);
        assert_holds(&tracker.comments()[0], &["was interrupted"]);
    }
}

#[test]
fn a_dry_run_posts_and_pushes_nothing() {
    let (saved, results) = (saved_run(&HOURS, NINE), GitServer::empty());
    for service in BOTH {
        let tracker = Tracker::with_case(service, &lacking_password());
        let tester = || tracker.tester().envs(results.variables());
        let run = tester().run(&["run", &tracker.url(), "--dry-run", "--results", "history"]);
        assert_eq!(run.assert_reports("has no value").list("."), ["chatbot-test-report.md", "result.json"]);
        let merged = merge(tester(), &saved, &["--ticket", &tracker.url(), "--dry-run", "--results", "history"]);
        assert_eq!(
            merged.assert_passed().assert_reports(NINE).list("."),
            ["chatbot-test-report.md", "result.json", "shard.json"]
        );
        assert_eq!((tracker.methods(), results.pushes_begun()), ("GET".into(), 0));
    }
}

#[test]
fn two_blocks_are_two_cases_in_one_comment() {
    let blocks = [lacking_password(), json!({ "url": 1 })].map(|case| block(Service::GitHub, &case));
    let tracker = Tracker::with_text(Service::GitHub, json!(blocks.join("\n\n")));
    let run = tracker.run();
    assert_eq!((run.exit, run.result.as_array().unwrap().len()), (Some(3), 2));
    assert_holds(&tracker.report(), &["# 2 chatbot tests", "has no value", "No Valid Case"]);
}

#[test]
fn a_transferred_issue_is_commented_on_where_it_is_now() {
    let tracker = Tracker::with_case(Service::GitHub, &lacking_password());
    assert_eq!(tracker.tester().run(&["run", "https://github.com/shop/old/issues/7"]).exit, Some(3));
    assert_holds(&tracker.report(), &["BLOCKED"]);
}

#[test]
fn the_token_of_gh_is_used_when_no_variable_holds_one() {
    let tracker = Tracker::with_case(Service::GitHub, &lacking_password());
    let with_gh = |script: &str| Tester::new().env("GITHUB_API_URL", &tracker.origin).program("gh", script);
    let refused = with_gh("exit 1").run(&["run", &tracker.url()]);
    assert_eq!((refused.assert_reports("There is no GitHub token").exit, tracker.methods()), (Some(4), String::new()));
    assert_eq!(with_gh("exit 1").run(&["run", &tracker.url(), "--dry-run"]).exit, Some(3));
    let script = format!("[ \"$*\" = 'auth token --hostname github.com' ] && echo {TOKEN}");
    assert_eq!(with_gh(&script).run(&["run", &tracker.url()]).exit, Some(3));
    assert_holds(&tracker.report(), &["BLOCKED"]);
}

#[test]
fn each_text_field_of_a_work_item_is_read_in_html_and_markdown() {
    let named = |name: &str| with(lacking_password(), json!({ "name": name }));
    let tracker = Tracker::with_text(
        AZURE,
        json!(format!(
            "<div>Test:</div><pre><code>{}</code></pre>",
            html_escape::encode_safe(&format!("{:#}", named("copied")))
        )),
    );
    tracker.state().fields["Microsoft.VSTS.TCM.ReproSteps"] =
        json!(format!("```chatbot-test\n{}\n```", named("a &lt; b")));
    tracker.state().fields["Microsoft.VSTS.Common.AcceptanceCriteria"] = json!(block(AZURE, &named("R&D")));
    let run = tracker.run();
    let names: Vec<_> = run.result.as_array().unwrap().iter().map(|result| &result["chatbot_name"]).collect();
    assert_eq!(names, ["copied", "a < b", "R&D"]);
}

#[test]
fn a_work_item_is_reached_by_any_of_its_addresses() {
    let paths = [
        "web/wi.aspx?pcguid=1&id=42".into(),
        "_apis/wit/workItems/42/updates/2".into(),
        "Auto%20Allies/_boards/board/t/Team/Stories/?workitem=42".into(),
        format!("{PROJECT_ID}/_workitems/edit/42/"),
    ];
    for path in paths {
        let tracker = Tracker::with_case(AZURE, &lacking_password());
        assert_eq!(
            tracker.tester().run(&["run", &format!("{}/tfs/Main/{path}", tracker.origin)]).exit,
            Some(3),
            "{path}"
        );
        assert_holds(&tracker.report(), &["BLOCKED"]);
    }
}

#[test]
fn an_older_server_gets_html_and_one_without_comments_is_named() {
    for version in ["7.0", "6.0", "5.1"] {
        let tracker = Tracker::with_case(Service::Azure(version), &lacking_password());
        assert_eq!(tracker.run().exit, Some(3));
        assert_holds(&tracker.report(), &["<h1>Chatbot test: shop</h1>", "<td>UI availability</td>"]);
    }
    let run = Tracker::with_case(Service::Azure("5.0"), &lacking_password()).run();
    assert_eq!(run.assert_reports("This server is too old").exit, Some(4));
}

#[test]
fn five_hundred_questions_give_one_readable_comment_with_every_failure() {
    let questions: Vec<_> = (1..=500).map(|number| format!("Question {number}?")).collect();
    let pairs: Vec<_> = questions
        .iter()
        .enumerate()
        .map(|(index, question)| (question.as_str(), if index % 4 == 3 { "Leeds" } else { "9am" }))
        .collect();
    let tracker = Tracker::with_text(Service::GitHub, Value::Null);
    let run = post(&tracker, &saved_run(&pairs, &format!("{NINE} {}", "That holds for all our shops. ".repeat(9))));
    assert_eq!(run.assert_reports("PASS: Question 499?").ending(), "FAILED bot 1");
    let comment = tracker.only_comment();
    assert_holds(&comment, &["375 of 500 questions passed", "cut to fit", "passing items: 376."]);
    assert!(questions.iter().skip(3).step_by(4).all(|question| comment.contains(&format!("FAIL: {question}"))));
    assert_eq!(comment.matches("<details").count(), comment.matches("</details>").count());
    assert_eq!(tracker.methods(), "GET POST", "the first try must be within the limit");
}

#[test]
fn the_check_against_githubs_description_can_fail() {
    let exchange = json!({ "method": "POST", "path": "/repos/a/b/issues/1/comments", "query": { "x": "1" }, "body": { "text": "a" }, "status": 201, "answer": {} });
    let faults = referee(
        "github-openapi",
        &[],
        &json!({ "description": "api.github.com", "exchanges": [exchange] }).to_string(),
    );
    assert_holds(
        &faults.unwrap_err(),
        &["no parameter x", "request: data must have required property 'body'", "answer 201"],
    );
}

//! `rules.json`, in `rules test` and in the server.

use crate::support::*;
use serde_json::{Value, json};

/// In the forms of the replaced plugin's examples, which its own engine cannot read.
fn published() -> Value {
    let plugins = json!([{ "plugin-name": "chatbot-tester@xianix-plugins-official" }]);
    json!([{ "webhook": "Default", "executions": [
        { "name": "review", "match-any": [{ "rule": "(not ours to read" }], "use-plugins": [{ "plugin-name": "pr-reviewer@x" }] },
        {
            "name": "on-github",
            "platform": "github",
            "repository": { "url": "repository.clone_url", "ref": "repository.default_branch" },
            "match-any": [
                { "name": "applied", "rule": format!("action==labeled&&label.name=='{LABEL}'") },
                { "name": "opened", "rule": format!("action==opened&&'{LABEL}' in issue.labels[*].name") },
            ],
            "use-inputs": [{ "name": "issue-url", "value": "issue.html_url" }],
            "use-plugins": plugins,
            "with-envs": [
                { "name": "GITHUB-TOKEN", "value": "secrets.TEAM-TOKEN", "mandatory": true },
                { "name": "CHATBOT-TEST-UNSET", "value": "secrets.TEAM-PASSWORD", "mandatory": true },
                { "name": "CHATBOT_ALLOWED_HOSTS", "value": "shop.example", "constant": true },
            ],
            "execute-prompt": "Run /test-chatbot {{issue-url}} now.",
        },
        {
            "name": "on-azure",
            "platform": "azure-devops",
            "repository": { "url": "resource.url", "ref": "resource.fields.System.TeamProject" },
            "match-any": [{ "rule": format!("eventType==workitem.updated&&resource.fields['System.Tags'] contains '{LABEL}'") }],
            "use-inputs": [{ "name": "workitem-url", "value": "resource._links.html.href" }],
            "use-plugins": plugins,
            "execute-prompt": "Run /test-chatbot {{workitem-url}} now.",
        },
    ] }])
}

fn explained(rules: impl ToString, payload: &Value) -> Run {
    let tester = Tester::new().file("rules.json", rules).file("payload.json", payload);
    tester.run_bare(&["rules", "test", "payload.json", "--rules", "rules.json"])
}

#[test]
fn rules_test_says_what_matches_and_why() {
    let run = explained(published(), &issue_event("opened", ""));
    let said = [
        "The execution review is skipped: it is for pr-reviewer@x.",
        "Execution on-github matches\n  no   rule applied\n    no   action==labeled  (found \"opened\")",
        "  yes  rule opened\n",
        "sets GITHUB-TOKEN from TEAM-TOKEN, which must have a value",
        "Execution on-azure is for the other platform",
        "Would test https://github.com/shop/web/issues/42\n",
    ];
    assert_holds(&run.stdout, &said);
    assert_eq!(run.exit, Some(0));
    let run = explained(published(), &issue_event("edited", ""));
    assert!(run.stdout.ends_with("No run.\n") && run.exit == Some(1));
}

#[test]
fn a_tag_matches_in_the_published_syntax_and_in_the_engines_own() {
    let resource = |tags| json!({ "url": "https://dev.azure.com/org/_apis/wit/workItems/5/updates/2", "fields": { "System.Tags": tags } });
    for rules in
        [published().to_string(), std::fs::read_to_string(format!("{PROJECT}/examples/xianix-rules.json")).unwrap()]
    {
        let updated = |tags| explained(&rules, &json!({ "eventType": "workitem.updated", "resource": resource(tags) }));
        assert_holds(
            &updated(json!({ "newValue": LABEL })).stdout,
            &["Would test https://dev.azure.com/org/_workitems/edit/5\n"],
        );
        assert_eq!(updated(json!({ "oldValue": LABEL, "newValue": format!("{LABEL}; b") })).exit, Some(1));
    }
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_its_place() {
    for (rules, cause) in [
        (r#"[{"webhook": "Default", "executions": []}]"#, "no execution for chatbot-tester"),
        (r#"{"rules": []}"#, "this is not an execution block"),
        (r#"{"match-any": [], "platform": "gitlab"}"#, "write github or azure-devops"),
        (r#"{"match-any": [{"name": "a"}]}"#, "`rule` is missing"),
        (r#"{"match-any": [], "with-envs": [{"name": "A", "value": "b"}]}"#, "names no variable"),
        (r#"{"match-any": [], "use-inputs": [{"name": "a", "value": "b.*.c"}]}"#, "can hold no `*`"),
        (r#"{"match-any": [] "name": "a"}"#, "a comma is missing"),
        (r#"{"match_any": [], "execute-prompt": "/test-chatbot"}"#, "match-any"),
    ] {
        let run = explained(rules, &json!({}));
        assert_holds(&run.stderr, &[cause, "rules.json:1:"]);
        assert_eq!(run.exit, Some(2));
    }
}

#[test]
fn with_envs_gives_a_run_its_variables_and_a_missing_mandatory_one_blocks_it() {
    for (password, cause) in [("", "needs `TEAM-PASSWORD`"), ("team-planted-1", "127.0.0.1 is not in CHATBOT")] {
        let tracker = Tracker::with_text(Service::GitHub, Value::Null);
        let tester = tracker
            .tester()
            .env("GITHUB_TOKEN", "another-teams")
            .env("TEAM_TOKEN", TOKEN)
            .env("TEAM_PASSWORD", password);
        let server = Daemon::serve(tester.file("rules.json", published()), &["--rules", "rules.json"]);
        assert_eq!(
            server.deliver("1", &issue_event("opened", &block(Service::GitHub, &lacking_password()))),
            "202 queued"
        );
        assert_eq!(server.await_endings(1), ["finished"]);
        assert_holds(&tracker.reports()[0], &["⛔ BLOCKED", cause]);
        assert_holds(&server.logged("rules")[0].to_string(), &["review is skipped"]);
        let queue = server.stop();
        assert!(queue.list("").iter().all(|file| !String::from_utf8_lossy(&queue.file(file)).contains("planted")));
    }
}

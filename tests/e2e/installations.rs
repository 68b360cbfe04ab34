//! The Action, the pipeline, the plugin and the rules through which teams start a run.

use crate::support::*;
use serde_json::{Value, json};

/// `values` are what the file's expressions stand for.
fn start(file: &str, values: &Value, variables: &[(&str, &str)]) -> Started {
    let tester = Tester::through("node")
        .program("chatbot-tester", &format!("exec {} \"$@\"", env!("CARGO_BIN_EXE_chatbot-tester")));
    let folders =
        ["RUNNER_TEMP", "BUILD_ARTIFACTSTAGINGDIRECTORY"].map(|name| (name, tester.path().display().to_string()));
    let tester = variables.iter().fold(tester.envs(folders), |tester, (name, value)| tester.env(name, value));
    tester.start(&[
        &format!("{PROJECT}/tests/referees/ci-runner.mjs"),
        &format!("{PROJECT}/{file}"),
        &values.to_string(),
    ])
}

fn start_action(tracker: &Tracker, inputs: Value) -> Started {
    let event = json!({ "github.event.issue.html_url": tracker.url(), "github.token": TOKEN });
    start("action.yml", &with(event, inputs), &[tracker.address()])
}

fn outputs(run: &Run) -> Value {
    serde_json::from_str(&run.text("outputs.json")).unwrap()
}

fn ending(run: &Run) -> String {
    let outputs = outputs(run);
    assert_eq!(outputs["exit-code"], run.exit.unwrap().to_string());
    ["verdict", "fault", "exit-code"].map(|name| outputs[name].as_str().unwrap()).join("/")
}

#[test]
fn the_action_tests_the_issue_and_gives_a_summary_and_outputs() {
    let (site, results) = (Site::behind_sign_in(OPEN_CHAT), GitServer::empty());
    let tracker = Tracker::with_case(
        Service::GitHub,
        &with(asking(&site, &HOURS), json!({ "credentials": { "username": "qa@example.com" } })),
    );
    let [(_, repository), (_, token)] = results.variables();
    let inputs = json!({ "inputs.password": "pass word'1", "inputs.allowed-hosts": "127.0.0.1", "inputs.results-repo": repository, "inputs.results-token": token });
    let run = start_action(&tracker, inputs).finish();
    assert_eq!((ending(&run), results.files("trunk").len()), ("PASSED//0".into(), 3));
    let file = |output: &str| run.text(outputs(&run)[output].as_str().unwrap());
    for text in [tracker.report(), run.text("summary.md"), file("report"), file("result")] {
        assert_holds(&text, &["PASSED", "We open at 9am."]);
    }
}

#[test]
fn the_action_gives_the_password_to_no_issue_without_allowed_hosts() {
    let tracker =
        Tracker::with_case(Service::GitHub, &with(lacking_password(), json!({ "credentials": { "username": "qa" } })));
    let run = start_action(&tracker, json!({ "inputs.password": "planted-1" })).finish();
    assert_eq!(ending(&run), "BLOCKED/case/3");
    assert_holds(&run.text("summary.md"), &["allowed-hosts"]);
}

#[test]
fn the_workflow_asks_github_for_the_role_of_an_author() {
    let tracker = Tracker::with_text(Service::GitHub, Value::Null);
    for (role, may_start) in [("triage", true), ("write", true), ("read", false), ("stranger", false)] {
        let values = json!({ "github.event.issue.user.login": role, "github.token": TOKEN });
        let run = start(
            "examples/github-workflow.yml",
            &values,
            &[("GITHUB_API_URL", &tracker.origin), ("GITHUB_REPOSITORY", "shop/web")],
        );
        assert_eq!(run.finish().exit == Some(0), may_start, "{role}");
    }
}

#[test]
fn the_action_fails_with_the_worst_verdict_and_takes_its_flags() {
    let site = Site::with_script(OPEN_CHAT);
    let partial =
        with(asking(&site, &[]), json!({ "knowledge": [{ "question": "When?", "must_contain": ["9am", "Monday"] }] }));
    let tracker = Tracker::with_case(Service::GitHub, &json!([lacking_password(), partial]));
    assert_eq!(ending(&start_action(&tracker, json!({ "inputs.dry-run": "true" })).finish()), "PARTIAL/bot/1");
    assert_eq!(tracker.methods(), "GET");
    let tracker = Tracker::with_case(Service::GitHub, &partial);
    assert_eq!(ending(&start_action(&tracker, json!({ "inputs.allow-partial": "true" })).finish()), "PARTIAL/bot/0");
}

#[test]
fn the_action_audits_and_counts_and_annotates_the_findings() {
    let mut shop = Tester::new().start_bare(&["demo", "--serve", "--broken"]);
    let inputs = json!({ "inputs.target": shop.link(), "inputs.audit": "true" });
    let run = start("action.yml", &inputs, &[]).finish();
    signal("INT", shop.child.id());
    shop.finish();
    let (outputs, summary) = (outputs(&run), run.text("summary.md"));
    let result: Value = serde_json::from_str(&run.text(outputs["result"].as_str().unwrap())).unwrap();
    let findings = result["findings"].as_array().unwrap();
    for severity in ["major", "minor", "review"] {
        let count = findings.iter().filter(|finding| finding["severity"] == severity).count();
        assert_eq!(outputs[format!("{severity}-findings")], count.to_string());
    }
    assert_eq!((ending(&run), &outputs["findings"]), ("FAILED/bot/1".into(), &json!(findings.len().to_string())));
    assert_holds(&run.stdout, &["\n::error title=Chatbot finding contradicts-site::", "finding dead-link::"]);
    assert_holds(&summary, &["Major: contradicts-site", "within 14 days", "within thirty days", "/help"]);
}

#[test]
fn the_actions_target_is_never_a_command_or_a_flag() {
    for target in ["$(touch hit); `touch hit`", "--help"] {
        let run = start("action.yml", &json!({ "inputs.target": target }), &[]).finish();
        assert!(ending(&run) == "//2" && !run.list(".").contains(&"hit".into()), "{target}");
    }
    assert_holds(&start("action.yml", &json!({}), &[]).finish().stdout, &["There is nothing to test"]);
}

#[test]
fn the_action_takes_the_binary_of_its_release_and_builds_one_only_if_there_is_none() {
    let runner = [("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")].map(|(name, value)| (name, value.to_owned()));
    let packer =
        Tester::through(&format!("{PROJECT}/scripts/pack-release.sh")).program("chatbot-tester", "echo released");
    let archive = packer.envs(runner.clone()).run_bare(&["bin", "."]).file("chatbot-tester-Linux-X64.tar.gz");
    let path = "/team/tester/releases/download/v1/chatbot-tester-Linux-X64.tar.gz";
    let github = Server::start(axum::Router::new().route(path, axum::routing::get(archive)));
    let install = |tag: &str| {
        let tester = Tester::through("bash")
            .envs(runner.clone())
            .env("PATH", "/usr/bin:/bin")
            .file("output", "")
            .file("path", "");
        let files = [("RUNNER_TEMP", ""), ("GITHUB_OUTPUT", "output"), ("GITHUB_PATH", "path")];
        let files = files.map(|(name, file)| (name, tester.path().join(file).display().to_string()));
        let tester =
            tester.envs(files).env("GITHUB_SERVER_URL", &github.origin).env("ACTION_REPOSITORY", "team/tester");
        tester.env("ACTION_REF", tag).run_bare(&[&format!("{PROJECT}/action/install.sh"), "key"])
    };
    let (released, unreleased) = (install("v1"), install("main"));
    assert_holds(&released.text(&format!("{}/chatbot-tester", released.text("path").trim())), &["echo released"]);
    assert!(released.text("output").is_empty() && unreleased.text("path").is_empty());
    assert!(unreleased.text("output").starts_with("key=chatbot-tester-"));
}

#[test]
fn cancelling_the_action_ends_the_progress_comment() {
    let site = Site::with_script(STALLING);
    let tracker = Tracker::with_case(Service::GitHub, &asking(&site, &QUESTIONS));
    let started = start_action(&tracker, json!({}));
    wait_until(|| site.heard().contains(&"Slow?".to_owned()));
    signal("INT", started.child.id());
    assert_eq!(ending(&started.finish()), "BLOCKED/tester/130");
    assert_holds(&tracker.report(), &["Interrupted"]);
}

#[test]
fn the_pipeline_comments_on_its_work_item_and_takes_no_macro_for_a_password() {
    let site = Site::behind_sign_in(OPEN_CHAT);
    let tracker = Tracker::with_case(
        Service::Azure("7.1"),
        &with(asking(&site, &HOURS), json!({ "credentials": { "username": "qa@example.com" } })),
    );
    let values = json!({ "parameters.workItem": "42", "System.CollectionUri": format!("{}/tfs/Main/", tracker.origin), "System.AccessToken": TOKEN });
    let run = |values: &Value| {
        start("examples/azure-pipelines.yml", values, &[("SYSTEM_TEAMPROJECTID", PROJECT_ID)]).finish()
    };
    let passed = run(&with(values.clone(), json!({ "CHATBOT_TEST_PASSWORD": "planted-1" })));
    assert_eq!(passed.exit, Some(0));
    assert_holds(&tracker.report(), &["PASSED"]);
    assert_holds(&run(&values).text("report.md"), &["which has no value"]);
}

#[test]
fn the_rules_fire_once_for_the_label_and_never_for_our_own_comment() {
    let issue = |action: &str, label: &str, author: &str| json!({ "sample": ["issues", action], "label": { "name": label }, "issue": { "author_association": author, "html_url": "ISSUE" } });
    let item = |event: &str, fields: Value| json!({ "eventType": event, "resource": { "url": "ITEM", "fields": fields, "revision": { "fields": { "System.Tags": LABEL } } } });
    let cases = [
        (issue("labeled", LABEL, "MEMBER"), "/test-chatbot ISSUE"),
        (issue("opened", LABEL, "MEMBER"), "-"),
        (issue("labeled", "bug", "OWNER"), "-"),
        (issue("labeled", LABEL, "NONE"), "-"),
        (
            with(issue("labeled", LABEL, "NONE"), json!({ "repository": { "visibility": "private" } })),
            "/test-chatbot ISSUE",
        ),
        (json!({ "sample": ["pull_request", "labeled"], "label": { "name": LABEL } }), "-"),
        (item("workitem.created", json!({ "System.Tags": format!("a; {LABEL}") })), "/test-chatbot ITEM"),
        (item("workitem.updated", json!({ "System.Tags": { "newValue": LABEL } })), "/test-chatbot ITEM"),
        (
            item(
                "workitem.updated",
                json!({ "System.Tags": { "oldValue": LABEL, "newValue": format!("a; {LABEL}") } }),
            ),
            "-",
        ),
        (item("workitem.updated", json!({ "System.History": { "newValue": "A report" } })), "-"),
    ];
    let (payloads, prompts): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let printed =
        referee("xianix-rules", &[&format!("{PROJECT}/examples/xianix-rules.json")], &json!(payloads).to_string());
    assert_eq!(printed.unwrap().lines().collect::<Vec<_>>(), prompts);
}

#[test]
fn the_marketplace_leads_to_the_plugin_that_the_rules_name() {
    let read = |path: &str| std::fs::read_to_string(format!("{PROJECT}/{path}")).unwrap();
    let parse = |path: &str| serde_json::from_str::<Value>(&read(path)).unwrap();
    let marketplace = parse(".claude-plugin/marketplace.json");
    let folder = marketplace["plugins"][0]["source"].as_str().unwrap();
    let plugin = parse(&format!("{folder}/.claude-plugin/plugin.json"));
    assert_eq!(
        [&plugin["name"], &plugin["version"]],
        [&marketplace["plugins"][0]["name"], &json!(env!("CARGO_PKG_VERSION"))]
    );
    let full_name = format!("{}@{}", plugin["name"].as_str().unwrap(), marketplace["name"].as_str().unwrap());
    assert_eq!(read("examples/xianix-rules.json").matches(&full_name).count(), 2);
    assert_holds(
        &read(&format!("{folder}/skills/test-chatbot/SKILL.md")),
        &["\nname: test-chatbot\n", "$ARGUMENTS", "`chatbot-tester run 'TARGET'`"],
    );
}

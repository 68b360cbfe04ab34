//! From a delivery to the report on its ticket, and what must start nothing.

use crate::support::*;
use serde_json::{Value, json};

const AZURE: Service = Service::Azure("7.1");

fn blocked_at_once() -> String {
    block(Service::GitHub, &lacking_password())
}

fn by(mut payload: Value, author: &str, sender: &str) -> Value {
    (payload["issue"]["user"]["login"], payload["sender"]["login"]) = (json!(author), json!(sender));
    payload["issue"]["author_association"] = json!("MEMBER");
    payload
}

fn work_item_event(tracker: &Tracker, id: &str, fields: Value) -> Value {
    let url = format!("{}/tfs/Main/{PROJECT_ID}/_apis/wit/workItems/42", tracker.origin);
    let revision = json!({ "id": 42, "fields": { "System.Tags": LABEL, "System.TeamProject": "Auto Allies" } });
    let resource = json!({ "id": 2, "workItemId": 0, "rev": id, "url": format!("{url}/updates/2"), "fields": fields, "revision": revision });
    json!({ "id": id, "eventType": "workitem.updated", "publisherId": "tfs", "resource": resource })
}

#[test]
fn the_page_of_runs_and_the_comment_name_the_findings() {
    let site = Site::with_script(r#"mount(() => "Dear {{first_name}}, we open at 9am.");"#);
    let tracker = Tracker::with_text(Service::GitHub, Value::Null);
    let server = Daemon::serve(tracker.tester(), &[]);
    server.deliver("1", &issue_event("opened", &block(Service::GitHub, &asking(&site, &HOURS))));
    assert_eq!(server.await_endings(1), ["finished"]);
    assert_holds(&server.page("/runs"), &["1 finding: 1 m", "(unfilled-template)"]);
    assert_holds(&tracker.report(), &["## Findings", "In the reply: `{{first_name}}`"]);
}

#[test]
fn githubs_payloads_give_one_report_for_each_trigger_of_the_body_that_was_labelled() {
    let site = Site::with_script(OPEN_CHAT);
    let body = block(Service::GitHub, &asking(&site, &[("When <b>now</b>?", "9am")]));
    let tracker = Tracker::with_case(Service::GitHub, &asking(&site, &[("Edited since?", "9am")]));
    let server = Daemon::serve(tracker.tester(), &["--results", "history"]);
    assert_eq!(server.deliver("1", &issue_event("opened", &body)), "202 queued");
    assert_eq!(server.await_endings(1), ["finished"]);
    assert_eq!(server.deliver("2", &issue_event("labeled", &body)), "200 duplicate");
    assert_eq!(server.deliver("1", &issue_event("opened", &body)), "200 duplicate");
    assert_holds(&tracker.report(), &["✅ PASSED", "We open at 9am."]);
    assert_eq!(site.heard(), ["Hello", "When <b>now</b>?"]);

    let run = server.logged("run ended")[0]["run"].as_str().unwrap().to_owned();
    assert_holds(
        &server.page("/runs"),
        &[
            &format!("href=\"runs/{run}\""),
            "badge PASSED",
            "opened with the label, by Codertocat",
            "issuecomment-5000000001",
        ],
    );
    assert_holds(&server.page(&format!("/runs/{run}")), &["When &lt;b&gt;now", "data:image"]);
    assert_eq!(serde_json::from_str::<Value>(&server.page(&format!("/runs/{run}.json"))).unwrap()[0]["entry_id"], "42");
    assert_holds(&server.page("/runs/"), &[&format!("href=\"./{run}\""), "badge PASSED"]);
    for path in ["/runs", "/runs/", &format!("/runs/{run}")] {
        assert_eq!(server.ask(path, &[], None).0, 401);
        assert_eq!(server.ask(path, &[("authorization", &basic(WEBHOOK_SECRET))], None).0, 401);
    }

    assert_eq!(server.deliver("3", &labelled_on(1, &blocked_at_once())), "202 queued");
    assert_eq!(server.await_endings(2), ["finished"; 2]);
    assert_holds(&tracker.reports()[1], &["⛔ BLOCKED"]);
    assert_eq!(server.ask("/healthz", &[], None), (200, "ok\n".into()));
    let metrics = [
        "chatbot_deliveries_total{platform=\"github\",outcome=\"duplicate\"} 2\n",
        "chatbot_runs{state=\"finished\"} 2\n",
        "chatbot_verdicts{verdict=\"PASSED\"} 1\n",
        "chatbot_workers 1\n",
    ];
    assert_holds(&server.ask("/metrics", &[], None).1, &metrics);
    assert_eq!(server.stop().list("history/results"), ["127-0-0-1", "shop"]);
}

#[test]
fn the_two_events_of_a_new_issue_are_one_trigger_in_either_order_and_as_a_form() {
    let server = Daemon::serve(Tester::new(), &["--jobs", "0"]);
    let form: String = url::form_urlencoded::Serializer::new(String::new())
        .append_pair("payload", &issue_event("labeled", "a & b").to_string())
        .finish();
    assert_eq!(server.github_sends("issues", "1", form.into()), "202 queued");
    assert_eq!(server.deliver("2", &issue_event("opened", "edited at once")), "200 duplicate");
    assert_eq!(server.deliver("3", &by(issue_event("labeled", "a & b"), "Codertocat", "maintainer")), "202 queued");
    assert_eq!(server.deliver("4", &labelled_on(1, "")), "202 queued");
    assert_eq!(server.deliver("from a second hook", &labelled_on(1, "")), "200 duplicate");
    assert_eq!(server.deliver("5", &labelled_on(2, "")), "202 queued");

    let [mut opened, mut labelled] = [("opened", "author"), ("labeled", "labeller[bot]")]
        .map(|(action, sender)| by(issue_event(action, ""), "author", sender));
    labelled["sender"]["type"] = json!("Bot");
    for event in [&mut opened, &mut labelled] {
        event["issue"]["html_url"] = json!("https://github.com/shop/web/issues/43");
    }
    assert_eq!([server.deliver("6", &opened), server.deliver("7", &labelled)], ["202 queued", "200 duplicate"]);
    server.stop();
}

#[test]
fn azures_payloads_give_a_report_and_our_own_comment_starts_nothing() {
    let site = Site::with_script(OPEN_CHAT);
    let tracker = Tracker::with_case(AZURE, &asking(&site, &HOURS));
    let server = Daemon::serve(tracker.tester(), &[]);
    let tagged = work_item_event(
        &tracker,
        "a",
        json!({ "System.Tags": { "oldValue": "bug", "newValue": format!("bug; {LABEL}") } }),
    );
    assert_eq!(server.azure_sends(&tagged), "202 queued");
    assert_eq!(server.await_endings(1), ["finished"]);
    assert_holds(&tracker.report(), &["✅ PASSED", "We open at 9am."]);
    assert_eq!(server.azure_sends(&tagged), "200 duplicate");
    let other_tag = json!({ "System.Tags": { "oldValue": LABEL, "newValue": format!("{LABEL}; {LABEL}-2") } });
    assert_eq!(server.azure_sends(&work_item_event(&tracker, "b", other_tag)), "200 ignored");

    tracker.state().fields = json!({ "System.Description": block(AZURE, &lacking_password()) });
    let resource = json!({ "id": 42, "url": format!("{}/tfs/Main/_apis/wit/workItems/42", tracker.origin), "fields": { "System.Tags": LABEL } });
    assert_eq!(
        server.azure_sends(&json!({ "id": "c", "eventType": "workitem.created", "resource": resource })),
        "202 queued"
    );
    assert_eq!(server.await_endings(2), ["finished"; 2]);
    server.stop();

    let looping = json!({ "match-any": [{ "rule": format!("resource.revision.fields.\"System.Tags\"*='{LABEL}'") }] });
    let server = Daemon::serve(tracker.tester().file("rules.json", looping), &["--rules", "rules.json", "--jobs", "0"]);
    let commented = |text: &str| {
        work_item_event(
            &tracker,
            text,
            json!({ "System.Rev": { "newValue": 3 }, "System.History": { "newValue": text } }),
        )
    };
    for version in tracker.state().comments.concat() {
        assert_eq!(server.azure_sends(&commented(&version)), "200 ignored");
    }
    assert_eq!(server.azure_sends(&commented("Please test again.")), "202 queued");
    let quoting = json!({ "System.Tags": { "newValue": LABEL }, "System.History": { "newValue": tracker.state().comments[0][0] } });
    assert_eq!(server.azure_sends(&work_item_event(&tracker, "d", quoting)), "202 queued");
}

#[test]
fn bad_signatures_oversized_bodies_and_other_events_start_nothing() {
    let server = Daemon::serve(Tester::new(), &["--jobs", "0"]);
    let body = issue_event("labeled", "").to_string().into_bytes();
    let wrong = [signature("other", &body), signature(WEBHOOK_SECRET, b"{}"), "sha256=00".into(), String::new()];
    for signature in &wrong {
        let headers = [
            ("x-github-event", "issues"),
            ("x-hub-signature-256", signature),
            ("authorization", &basic(WEBHOOK_SECRET)),
        ];
        assert_eq!(server.post("/webhooks/github", &headers, body.clone()), "401 unauthorized");
    }
    for credentials in [basic("other"), basic(""), basic(RUNS_TOKEN), String::new()] {
        assert_eq!(
            server.post("/webhooks/azure-devops", &[("authorization", &credentials)], "{}".into()),
            "401 unauthorized"
        );
    }
    assert_eq!(server.deliver("1", &issue_event("labeled", &"x".repeat(6 << 20))), "413 too_large");
    assert_eq!(server.github_sends("issues", "2", "{".into()), "400 invalid");
    assert_eq!(server.github_sends("pull_request", "3", body), "200 ignored");
    for event in EXAMPLES.iter() {
        for payload in event["examples"].as_array().unwrap() {
            assert_eq!(
                server.github_sends(event["name"].as_str().unwrap(), "4", payload.to_string().into()),
                "200 ignored"
            );
        }
    }
    assert_holds(&server.page("/runs"), &["No run yet"]);
    server.stop();
}

#[test]
fn a_token_that_may_not_read_roles_is_told_what_it_needs() {
    let refusal = Fault::new("GET", 403, "Must have push access to view collaborator permission.");
    let tracker = Tracker::with_text(Service::GitHub, Value::Null).failing(refusal);
    let server = Daemon::serve(tracker.tester(), &[]);
    server.deliver("1", &by(labelled_on(1, &blocked_at_once()), "write", "write"));
    wait_until(|| server.page("/runs").contains("own user write access to shop"));
    server.stop();
}

#[test]
fn a_label_is_not_authorisation() {
    let tracker = Tracker::with_text(Service::GitHub, Value::Null);
    let server = Daemon::serve(tracker.tester(), &[]);
    let strangers = [("read", "read"), ("read", "labeller[bot]"), ("none", "read")];
    for (day, (author, sender)) in (1..).zip(strangers) {
        assert_eq!(
            server.deliver(&day.to_string(), &by(labelled_on(day, &blocked_at_once()), author, sender)),
            "202 queued"
        );
    }
    assert_eq!(server.await_endings(3), ["refused"; 3]);
    assert!(tracker.state().exchanges.iter().all(|(asked, _)| !asked.path.contains("/issues")));
    assert_holds(&server.page("/runs"), &["REFUSED", "needs triage rights or more on shop", "read has the role read"]);
    for (day, (author, sender)) in (4..).zip([("read", "triage"), ("write", "labeller[bot]")]) {
        server.deliver(&day.to_string(), &by(labelled_on(day, &blocked_at_once()), author, sender));
    }
    assert_eq!(server.await_endings(5)[3..], ["finished"; 2]);
    assert_eq!(tracker.reports().len(), 2);

    let mut unseen = by(labelled_on(6, ""), "write", "write");
    unseen["issue"]["html_url"] = json!(tracker.url().replace("/web/", "/private/"));
    server.deliver("6", &unseen);
    wait_until(|| server.page("/runs").contains("The token cannot see shop"));
    assert_holds(&server.ask("/metrics", &[], None).1, &["chatbot_runs{state=\"refused\"} 3\n"]);
    server.stop();
}

#[test]
fn it_refuses_to_start_with_settings_that_cannot_work() {
    let bare = Tester::new().run_bare(&["serve"]);
    assert_holds(&bare.stderr, &["CHATBOT_WEBHOOK_SECRET is not set", "CHATBOT_ALLOWED_HOSTS is not set"]);
    assert_eq!((bare.exit, bare.list("")), (Some(2), vec![]));
    assert_eq!(Tester::new().run_bare(&["worker"]).exit, Some(2));
    let taken = Site::with_script("");
    for (flags, cause) in [
        (&["--rules", "rules.json"][..], "rules.json:2:27"),
        (&["--schedule", "daily", "case.json"], "--schedule 'daily' cannot be used"),
        (&["--schedule", "@daily", "case.json"], "cannot read case.json"),
        (&["--queue", "rules.json"], "The queue rules.json cannot be opened"),
        (&["--queue", "mysql://qa:planted@127.0.0.1/x"], "neither a file nor a postgres"),
        (&["--queue", "host=127.0.0.1 password=planted"], "neither a file nor a postgres"),
        (&["--schedule", "@daily", "https://other.example/"], "CHATBOT_ALLOWED_HOSTS"),
        (&["--listen", taken.url.trim_start_matches("http://").trim_end_matches('/')], "cannot listen on"),
    ] {
        let rules = "{ \"name\": \"ours\",\n  \"match-any\": [{ \"rule\": \"action=labeled\" }] }";
        let listen = if flags[0] == "--listen" { &[][..] } else { &["--listen", "127.0.0.1:0"] };
        let run =
            Daemon::settings(Tester::new()).file("rules.json", rules).run_bare(&[&["serve"], listen, flags].concat());
        assert_holds(&run.stderr, &[cause]);
        assert!(run.exit == Some(2) && !run.stderr.contains("planted") && run.text("rules.json") == rules);
    }
}

#[test]
fn a_schedule_runs_a_case_and_a_ticket_into_the_history_once_for_two_servers() {
    let tracker = Tracker::with_case(Service::GitHub, &with(lacking_password(), json!({ "name": "ticket" })));
    let shared = Tester::new().file("case.json", lacking_password());
    let [queue, case, history] =
        ["queue.db", "case.json", "history"].map(|name| shared.path().join(name).display().to_string());
    let flags = [
        "--queue",
        &queue,
        "--results",
        &history,
        "--schedule",
        "*/3 * * * * *",
        &case,
        "--schedule",
        "*/3 * * * * *",
        &tracker.url(),
    ];
    let servers = [(); 2].map(|()| Daemon::serve(tracker.tester(), &flags));
    let stored =
        |name: &str| std::fs::read_dir(format!("{history}/results/{name}")).map_or(0, |files| files.count() / 2);
    wait_until(|| stored("shop") >= 2 && stored("ticket") >= 2);
    let mut queued: Vec<_> = servers.iter().flat_map(|server| server.logged("scheduled run queued")).collect();
    queued.retain(|entry| entry["target"] == case);
    let due: std::collections::HashSet<_> = queued.iter().map(|entry| entry["due"].to_string()).collect();
    assert!(due.len() >= 2 && due.len() == queued.len(), "{queued:?}");
    drop(servers.map(Daemon::stop));
    assert_eq!(tracker.reports().len(), stored("ticket"));
}

#[test]
fn a_file_that_turns_invalid_is_reported_and_the_rest_of_its_scheduled_folder_still_runs() {
    let shared = Tester::new().file("cases/a.json", lacking_password());
    let cases = shared.path().join("cases").display().to_string();
    let page = "http://127.0.0.1:9/?lang=de&t=k7Rm2pXw9LtB4nVc";
    let server = Daemon::serve(
        Tester::new().env("CHATBOT_BROWSER", "false"),
        &["--schedule", "*/2 * * * * *", &cases, "--schedule", "*/2 * * * * *", page],
    );
    let _shared = shared.file("cases/0.json", r#"{ "url": "#);
    let is_of_invalid_file = |entry: &Value| entry["case"].as_str().unwrap().ends_with("0.json");
    wait_until(|| server.logged("case finished").iter().any(is_of_invalid_file));
    let finished = server.logged("case finished");
    let run = &finished.iter().find(|entry| is_of_invalid_file(entry)).unwrap()["run"];
    assert!(finished.iter().any(|entry| entry["run"] == *run && entry["case"] == "shop"));
    wait_until(|| server.page("/runs").contains("t=[redacted]"));
    assert!(!(server.page("/runs") + &server.log()).contains("k7Rm2pXw9LtB4nVc"));
}

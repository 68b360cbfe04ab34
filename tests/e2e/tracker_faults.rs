//! Each way in which a tracker refuses, stalls or fails.

use crate::command_line::{NINE, saved_run};
use crate::support::*;
use crate::tickets::post;
use serde_json::json;
use std::time::{Duration, SystemTime};

const GITHUB: Service = Service::GitHub;
const AZURE: Service = Service::Azure("7.1");

fn failing(service: Service, fault: Fault) -> Tracker {
    Tracker::with_case(service, &lacking_password()).failing(fault)
}

fn epoch_in(seconds: u64) -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + seconds
}

fn spent(seconds: u64) -> Fault {
    Fault::new("GET", 403, "API rate limit exceeded")
        .header("x-ratelimit-remaining", 0)
        .header("x-ratelimit-reset", epoch_in(seconds))
}

fn pause_after_first_request(tracker: &Tracker) -> Duration {
    let state = tracker.state();
    state.exchanges[1].0.at - state.exchanges[0].0.at
}

#[test]
fn a_ticket_that_cannot_be_fetched_is_explained_and_nothing_is_posted() {
    let get = |status, message| Fault::new("GET", status, message);
    let cases = [
        (GITHUB, get(401, "Bad credentials"), "It is wrong or has expired", 1),
        (
            GITHUB,
            get(403, "Resource not accessible by integration")
                .header("x-accepted-github-permissions", "issues=read; pull_requests=read"),
            "permission issues=read; pull",
            1,
        ),
        (GITHUB, get(403, "Resource protected").header("x-github-sso", "required"), "single sign-on", 1),
        (GITHUB, get(404, "Not Found"), "If the repository is private", 1),
        (GITHUB, get(410, "This issue was deleted"), "has been deleted", 1),
        (GITHUB, get(301, "Moved").header("location", "/repos/shop/web/issues/42"), "in a circle", 6),
        (GITHUB, get(429, "Slow down").header("retry-after", 1), "tried 4 times", 4),
        (GITHUB, spent(3000), "again in 5", 1),
        (GITHUB, get(502, "Server Error"), "GitHub failed (502", 4),
        (AZURE, get(203, "").html(), "sign-in page", 1),
        (AZURE, get(200, "").html(), "sign-in page", 1),
        (AZURE, get(302, "").html().header("location", "/_signin"), "sign-in page", 1),
        (AZURE, get(401, "TF400813"), "refused the token", 1),
        (AZURE, get(403, "Access denied"), "vso.work", 1),
        (AZURE, get(404, "TF401232"), "no such work item", 1),
        (AZURE, get(429, "TF400733").header("retry-after", 1), "throttling", 4),
        (AZURE, get(503, "Unavailable"), "Azure DevOps failed (503", 4),
    ];
    for (service, fault, explanation, tries) in cases {
        let tracker = failing(service, fault);
        let run = tracker.run();
        assert_eq!(run.ending(), "BLOCKED tester 4");
        assert_holds(&run.stdout, &[explanation]);
        assert_eq!(tracker.methods(), vec!["GET"; tries].join(" "), "{explanation}");
    }
}

#[test]
fn a_wrong_token_is_named_as_the_cause() {
    for (service, variable) in [(GITHUB, "GITHUB_TOKEN"), (AZURE, "AZURE_DEVOPS_TOKEN")] {
        let tracker = Tracker::with_case(service, &lacking_password());
        let run = Tester::new()
            .env(tracker.address().0, &tracker.origin)
            .env(variable, "expired")
            .run(&["run", &tracker.url()]);
        assert_eq!(run.assert_reports("refused the token").assert_reports(variable).exit, Some(4));
    }
}

#[test]
fn a_pull_request_is_not_taken_for_an_issue() {
    let tracker = Tracker::with_case(GITHUB, &lacking_password());
    tracker.state().fields["pull_request"] =
        json!({ "url": null, "html_url": null, "diff_url": null, "patch_url": null });
    assert_eq!((tracker.run().assert_reports("is a pull request").exit, tracker.methods()), (Some(4), "GET".into()));
}

#[test]
fn a_rate_limit_is_waited_out_for_as_long_as_the_service_says() {
    let cases = [
        (GITHUB, spent(6), 2),
        (GITHUB, Fault::new("GET", 403, "You have exceeded a secondary rate limit").header("retry-after", 3), 3),
        (AZURE, Fault::new("GET", 429, "TF400733").header("retry-after", 3), 3),
    ];
    for (service, fault, least_seconds) in cases {
        let tracker = failing(service, fault.times(1));
        assert_eq!((tracker.run().exit, tracker.methods()), (Some(3), "GET GET POST POST PATCH".into()));
        assert!(pause_after_first_request(&tracker) >= Duration::from_secs(least_seconds));
    }
}

#[test]
fn a_throttled_success_delays_the_next_call_and_is_not_repeated() {
    let tracker = failing(AZURE, Fault::new("GET", 0, "").header("retry-after", 3));
    assert_eq!((tracker.run().exit, tracker.methods()), (Some(3), "GET POST POST PATCH".into()));
    assert!(pause_after_first_request(&tracker) >= Duration::from_secs(3));
}

#[test]
fn an_unknown_or_retired_api_version_is_no_longer_asked_for() {
    for status in [400, 410] {
        let tracker = failing(GITHUB, Fault::new("GET", status, "The API version is not supported").times(1));
        assert_eq!(tracker.run().exit, Some(3));
        let versions: Vec<_> = tracker
            .state()
            .exchanges
            .iter()
            .map(|(asked, _)| asked.headers.contains_key("x-github-api-version"))
            .collect();
        assert_eq!(versions, [true, false, false, false, false]);
    }
}

#[test]
fn a_retry_never_posts_twice() {
    for service in BOTH {
        for (fault, posts) in [
            (Fault::new("POST", 502, "Bad gateway").carried_out().times(2), 2),
            (Fault::new("POST", 504, "Timeout").landing_after(Duration::from_secs(4)).times(1), 2),
            (Fault::new("POST", 500, "Server Error").after(1).times(1), 3),
            (Fault::new("POST", 429, "Slow down").header("retry-after", 1).after(1).times(1), 3),
        ] {
            let tracker = failing(service, fault);
            tracker.state().comments = vec![vec!["An earlier comment".into()]; 120];
            assert_eq!((tracker.run().exit, tracker.methods().matches("POST").count()), (Some(3), posts));
            tracker.state().comments.drain(..120);
            assert_holds(&tracker.report(), &["Overall verdict"]);
        }
    }
}

#[test]
fn a_comment_whose_fate_cannot_be_learned_is_not_sent_again() {
    for service in BOTH {
        let lost_answer = Fault::new("POST", 504, "Timeout").carried_out().after(1);
        let tracker = failing(service, lost_answer).failing(Fault::new("GET", 403, "Forbidden").after(1));
        let run = tracker.run();
        assert_eq!((run.assert_reports("BLOCKED").exit, tracker.comments().len()), (Some(4), 2));
        assert_holds(&run.stderr, &["may or may not have been posted"]);
    }
}

#[test]
fn a_report_that_cannot_be_posted_is_written_to_a_file() {
    let saved = saved_run(&HOURS, NINE);
    let refusal =
        Fault::new("POST", 403, "Resource not accessible").header("x-accepted-github-permissions", "issues=write");
    for (service, permission) in [(GITHUB, "issues=write"), (AZURE, "vso.work_write")] {
        assert_eq!(post(&failing(service, refusal.clone()), &saved).assert_reports(NINE).ending(), "PASSED - 4");
        for taken in [0, 1] {
            let tracker = failing(service, refusal.clone().after(taken));
            let run = tracker.run();
            assert_eq!(run.assert_reports("has no value").ending(), "BLOCKED case 4");
            assert_holds(&run.stderr, &["The report was not posted", permission]);
            let is_pointer =
                |notice: &String| notice.contains("chatbot-test-report.md") && !notice.contains("in progress");
            assert_eq!(tracker.comments().iter().map(is_pointer).collect::<Vec<_>>(), vec![true; taken]);
        }
    }
}

#[test]
fn a_progress_comment_that_cannot_be_changed_costs_only_a_warning() {
    for (service, fault) in
        [(GITHUB, Fault::new("PATCH", 404, "Not Found")), (AZURE, Fault::new("PATCH", 401, "TF400813"))]
    {
        let run = failing(service, fault).run();
        assert_eq!(run.exit, Some(3));
        assert_holds(&run.stderr, &["warning: The progress comment could not"]);
    }
}

#[test]
fn a_comment_that_is_refused_as_too_long_is_cut_further() {
    let saved = saved_run(&HOURS, &"We open at 9am. ".repeat(1500));
    for service in BOTH {
        let tracker = Tracker::with_text(service, json!(null));
        tracker.state().longest_comment = 20_000;
        assert!(post(&tracker, &saved).assert_passed().report.len() > 23_000);
        assert_holds(&tracker.only_comment(), &["PASSED", "Long texts are shortened"]);
    }
}

#[test]
fn an_interrupt_while_the_service_hangs_or_throttles_still_ends_the_progress_comment_and_reports_every_case() {
    let (hanging, throttling) = (
        Fault::new("POST", 0, "").delayed(Duration::from_secs(600)),
        Fault::new("POST", 0, "").header("retry-after", 50),
    );
    for (service, fault) in [(GITHUB, hanging.clone()), (AZURE, hanging), (AZURE, throttling)] {
        let cases = json!([lacking_password(), { "url": "http://127.0.0.1:9/", "widget": "auto" }]);
        let tracker = Tracker::with_case(service, &cases).failing(fault.times(1));
        let started = tracker.tester().start(&["run", &tracker.url()]);
        wait_until(|| !tracker.comments().is_empty());
        signal("INT", started.child.id());
        assert_eq!(started.finish().exit, Some(130));
        assert_holds(&tracker.report(), &["2 chatbot tests"]);
    }
}

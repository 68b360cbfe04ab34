//! No accepted run is lost and no report is posted twice, whatever dies.

use crate::support::*;
use axum::Router;
use axum::response::Html;
use axum::routing::post;
use serde_json::Value;
use std::time::Duration;
use tokio::sync::watch;

const LEASE: Duration = Duration::from_secs(5);
const QUESTION: &str = "When do you open?";

/// A bot that answers only while the test lets it, a tracker, and a queue.
struct Stage {
    site: Site,
    gate: watch::Sender<bool>,
    tracker: Tracker,
    queue: String,
    shared: Tester,
}

impl Stage {
    fn new(queue: Option<&str>) -> Self {
        let (gate, open) = watch::channel(false);
        let script = r#"mount(async (text) => (await fetch("/answer", { method: "POST", body: text })).text());"#;
        let answer = post(async move || open.clone().wait_for(|open| *open).await.map_or("", |_| "We open at 9am."));
        let site = Site::with_routes(
            Router::new().route("/", axum::routing::get(Html(page("", script)))).route("/answer", answer),
        );
        let shared = Tester::new();
        let queue = queue.map_or(shared.path().join("queue.db").display().to_string(), str::to_owned);
        Self { site, gate, tracker: Tracker::with_text(Service::GitHub, Value::Null), queue, shared }
    }

    fn tester(&self) -> Tester {
        self.tracker.tester().env("CHATBOT_QUEUE", &self.queue)
    }

    fn server(&self) -> Daemon {
        Daemon::serve(self.tester(), &["--jobs", "0"])
    }

    fn worker(&self) -> Daemon {
        let history = self.shared.path().join("history");
        Daemon::worker(
            self.tester(),
            &["--lease", &LEASE.as_secs().to_string(), "--results", history.to_str().unwrap()],
        )
    }

    fn event(&self, day: u8) -> Value {
        labelled_on(day, &block(Service::GitHub, &asking(&self.site, &[(QUESTION, "9am")])))
    }

    fn askings(&self) -> usize {
        self.site.heard().iter().filter(|text| *text == QUESTION).count()
    }

    /// Returns when a worker is in the middle of the run.
    fn begin(&self, server: &Daemon, day: u8) {
        let before = self.askings();
        self.gate.send_replace(false);
        assert_eq!(server.deliver(&day.to_string(), &self.event(day)), "202 queued");
        wait_until(|| self.askings() > before);
    }

    /// Lets the bot answer. Every run so far must then have one notice and one report that passes.
    #[track_caller]
    fn complete(&self, server: &Daemon, runs: usize) {
        self.gate.send_replace(true);
        wait_until(|| {
            server.ask("/metrics", &[], None).1.contains(&format!("chatbot_runs{{state=\"finished\"}} {runs}\n"))
        });
        assert_eq!((self.tracker.comments().len(), self.tracker.reports().len()), (2 * runs, runs));
        assert!(self.tracker.comments().iter().all(|comment| comment.contains("✅ PASSED")));
        assert_eq!(std::fs::read_dir(self.shared.path().join("history/results/127-0-0-1")).unwrap().count(), 2 * runs);
    }
}

fn busy(workers: &[Daemon]) -> usize {
    let is_busy = |worker: &Daemon| {
        worker
            .log()
            .lines()
            .rfind(|line| line.contains("\"run started\"") || line.contains("\"run ended\""))
            .is_some_and(|line| line.contains("run started"))
    };
    workers.iter().position(is_busy).unwrap()
}

/// `restart` is given what runs on the database, and takes it down and up again.
fn survive(stage: &Stage, restart: impl Fn(&mut Daemon, &mut [Daemon; 3])) {
    let (mut workers, mut server) = ([(); 3].map(|()| stage.worker()), stage.server());

    stage.begin(&server, 1);
    workers[busy(&workers)] = stage.worker();
    stage.complete(&server, 1);
    assert_eq!(stage.askings(), 2);

    // The worker dies after its report has landed, and before it has heard so.
    stage.begin(&server, 2);
    stage.tracker.fail(Fault::new("POST", 0, "").times(1).delayed(Duration::from_secs(60)));
    stage.gate.send_replace(true);
    wait_until(|| stage.tracker.reports().len() == 2);
    workers[busy(&workers)] = stage.worker();
    stage.complete(&server, 2);
    assert_eq!(stage.askings(), 3, "the result was kept, so the bot is not asked again");

    workers.iter().for_each(|worker| worker.signal("TERM"));
    wait_until(|| workers.iter().all(|worker| !worker.logged("stopped").is_empty()));
    assert_eq!(server.deliver("3", &stage.event(3)), "202 queued");
    drop(server);
    (workers, server) = ([(); 3].map(|()| stage.worker()), stage.server());
    stage.complete(&server, 3);
    assert_eq!(server.deliver("3", &stage.event(3)), "200 duplicate");

    stage.begin(&server, 4);
    restart(&mut server, &mut workers);
    // A delivery that was answered 503 may still have been stored.
    assert!(["202 queued", "200 duplicate"].contains(&server.deliver("5", &stage.event(5)).as_str()));
    stage.complete(&server, 5);
    drop((workers.map(Daemon::stop), server.stop()));
}

#[test]
fn on_sqlite_no_run_is_lost_and_none_is_reported_twice() {
    let stage = Stage::new(None);
    // An embedded database restarts with the last process that has it open.
    survive(&stage, |server, workers| {
        workers.iter().chain([&*server]).for_each(|process| process.signal("KILL"));
        (*workers, *server) = ([(); 3].map(|()| stage.worker()), stage.server());
    });
}

#[test]
fn on_postgresql_no_run_is_lost_and_none_is_reported_twice() {
    let database = Postgres::new();
    let stage = Stage::new(Some(&database.url));
    survive(&stage, |server, _| {
        assert!(database.stop());
        stage.gate.send_replace(true);
        assert_eq!(server.deliver("5", &stage.event(5)), "503 unavailable");
        assert_eq!(server.ask("/healthz", &[], None).0, 503);
        database.start();
    });
    assert_eq!(stage.askings(), 6, "an outage longer than the lease takes no run from a living worker");
}

#[test]
fn a_worker_that_was_frozen_posts_nothing_when_it_wakes() {
    let stage = Stage::new(None);
    let (server, frozen) = (stage.server(), stage.worker());
    stage.begin(&server, 1);
    // A process that froze inside a transaction would keep the file locked.
    while {
        frozen.signal("STOP");
        server.ask("/healthz", &[], None).0 != 200
    } {
        frozen.signal("CONT");
    }
    let _other = stage.worker();
    stage.complete(&server, 1);
    frozen.signal("CONT");
    wait_until(|| frozen.log().contains("taken over by another worker"));
    frozen.stop();
    stage.complete(&server, 1);
}

#[test]
fn a_run_that_kills_three_workers_ends_in_a_blocked_comment() {
    let stage = Stage::new(None);
    let server = stage.server();
    server.deliver("1", &stage.event(1));
    for _ in 0..3 {
        let doomed = stage.worker();
        wait_until(|| !doomed.logged("case started").is_empty());
    }
    assert_eq!(stage.worker().await_endings(1), ["finished"]);
    assert_holds(&stage.tracker.report(), &["⛔ BLOCKED", "3 workers died", "says nothing about the bot"]);
}

#[test]
fn sigterm_lets_the_run_end_and_a_second_one_gives_it_back() {
    let stage = Stage::new(None);
    let (server, impatient) = (stage.server(), stage.worker());
    stage.begin(&server, 1);
    impatient.signal("TERM");
    wait_until(|| !impatient.logged("draining").is_empty());
    impatient.stop();
    assert_eq!(stage.tracker.reports().len(), 0);

    let draining = stage.worker();
    wait_until(|| stage.askings() == 2);
    draining.signal("TERM");
    let idle = stage.worker();
    std::thread::sleep(LEASE * 3 / 2);
    stage.complete(&server, 1);
    assert_eq!((idle.logged("run started").len(), stage.askings()), (0, 2));
    draining.stop();
}

#[test]
fn a_report_that_the_tracker_refuses_is_posted_later_without_a_second_test() {
    let stage = Stage::new(None);
    stage.tracker.fail(Fault::new("POST", 403, "Resource not accessible").after(1).times(1));
    let (server, worker) = (stage.server(), stage.worker());
    stage.begin(&server, 1);
    stage.complete(&server, 1);
    assert_eq!((worker.await_endings(2), stage.askings()), (vec!["waiting".into(), "finished".into()], 1));
    assert_holds(&stage.tracker.state().comments[0][1], &["saved on the server's page of runs"]);
}

#[test]
fn triggers_that_arrive_together_at_two_servers_are_each_stored_once() {
    let database = Postgres::new();
    for queue in [None, Some(database.url.as_str())] {
        let stage = Stage::new(queue);
        let servers = [stage.server(), stage.server()];
        // Each of eight issues sends both events of its creation, each of them again, and each from a second hook.
        let deliver = |place: usize| {
            let (issue, action) = (place / 6, ["opened", "labeled"][place % 2]);
            let mut event = issue_event(action, "Ça \"va\" \\ \0 🌿");
            event["issue"]["html_url"] = format!("https://github.com/shop/web/issues/{}", issue + 1).into();
            event["issue"]["updated_at"] = event["issue"]["created_at"].clone();
            event["sender"]["login"] = "no\0body".into();
            servers[place / 3 % 2].deliver(&format!("{issue} {action} {}", place % 6 / 4), &event)
        };
        let answers = std::thread::scope(|scope| {
            let senders: Vec<_> = (0..48).map(|place| scope.spawn(move || deliver(place))).collect();
            senders.into_iter().map(|sender| sender.join().unwrap()).collect::<Vec<_>>()
        });
        for of_issue in answers.chunks(6) {
            let count = |answer| of_issue.iter().filter(|given| *given == answer).count();
            assert_eq!((count("202 queued"), count("200 duplicate")), (1, 5), "{answers:?}");
        }
        assert_holds(&servers[0].ask("/metrics", &[], None).1, &["chatbot_runs{state=\"waiting\"} 8\n"]);
    }
}

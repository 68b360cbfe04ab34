//! What a page, a machine or a person can do to a run. Each must end with the right fault, and keep the first reply.

use crate::support::*;
use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Html;
use axum::routing::get;
use serde_json::{Value, json};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::time::Duration;

fn impatient(site: &Site) -> Value {
    with(asking(site, &QUESTIONS), json!({ "limits": { "reply_seconds": 8 } }))
}

/// A chat that does this in place of answering the second question.
pub fn misbehaving(action: &str) -> String {
    format!(r#"mount(async (text, chat) => {{ if (text !== "Slow?") return "We open at 9am."; {action} }});"#)
}

/// The first and last questions must pass. Gives the second's verdict and fault, and the run's ending.
#[track_caller]
fn outcome(site: &Site) -> String {
    let run = run(&impatient(site));
    assert_eq!([run.pairs("verdict")[0], run.pairs("verdict")[2]], ["PASS"; 2]);
    assert_eq!(site.heard().iter().filter(|text| *text == "Slow?").count(), 1);
    format!("{} {}: {}", run.pairs("verdict")[1], run.pairs("fault")[1], run.ending())
}

/// It holds the required term, so that taking it for the whole would be a false PASS.
pub const HALF_A_REPLY: &str = r#"chat.say("We open at 9am, but"); chat.typing(1e9); await sleep(700);"#;

#[test]
fn a_page_that_hangs_costs_one_reply() {
    let site = Site::with_script(&misbehaving(&format!("{HALF_A_REPLY} for (;;);")));
    assert_eq!(outcome(&site), "BLOCKED tester: BLOCKED tester 4");
}

#[test]
fn a_whole_reply_that_leads_to_another_page_stands() {
    let chat =
        page("", &misbehaving(r#"chat.say("We open at 9am."); await sleep(700); location.href = "/elsewhere";"#));
    let site = Site::with_pages(&[("/", chat), ("/elsewhere", "<h1>Our shops</h1><p>They are in Leeds.</p>".into())]);
    assert_eq!(run(&impatient(&site)).assert_passed().replies(), ["We open at 9am."; 3]);
}

#[test]
fn a_frame_that_is_removed_in_the_middle_of_a_reply_costs_that_reply() {
    let chat = page("", &misbehaving(&format!("{HALF_A_REPLY} frameElement.remove();")));
    let site = Site::with_pages(&[("/", "<iframe src=/chat width=420 height=460></iframe>".into()), ("/chat", chat)]);
    assert_eq!(outcome(&site), "BLOCKED tester: BLOCKED tester 4");
}

async fn answer_until_asked_slowly(mut socket: WebSocket) {
    while let Some(Ok(Message::Text(text))) = socket.recv().await {
        let is_last = text == "Slow?";
        socket.send(Message::text(if is_last { "We open at 9am on" } else { "We open at 9am." })).await.unwrap();
        if is_last {
            return;
        }
    }
}

#[test]
fn a_socket_that_drops_in_the_middle_of_a_reply_is_the_bots_fault() {
    let script = r#"const socket = new WebSocket(location.href.replace("http", "ws") + "socket");
        await new Promise((open) => (socket.onopen = open));
        mount((text) => new Promise((answer) => { socket.onmessage = ({ data }) => answer(data); socket.send(text); }), { answersProbe: false });"#;
    let socket = get(async |upgrade: WebSocketUpgrade| upgrade.on_upgrade(answer_until_asked_slowly));
    let site = Site::with_routes(Router::new().route("/", get(Html(page("", script)))).route("/socket", socket));
    assert_eq!(outcome(&site), "BLOCKED bot: FAILED bot 1");
}

#[test]
fn a_stream_that_breaks_in_the_middle_of_a_reply_is_the_bots_fault() {
    let script = misbehaving(
        r#"const reader = (await fetch("/stream", { method: "POST", body: text })).body.getReader();
        chat.say(new TextDecoder().decode((await reader.read()).value)); await reader.read();"#,
    );
    let stream = axum::routing::post(async || {
        let pieces = futures_util::StreamExt::then(
            futures_util::stream::iter([Ok("We open at 9am and"), Err("it broke")]),
            async |piece| {
                tokio::time::sleep(Duration::from_millis(300)).await;
                piece
            },
        );
        axum::body::Body::from_stream(pieces)
    });
    let site = Site::with_routes(Router::new().route("/", get(Html(page("", &script)))).route("/stream", stream));
    assert_eq!(outcome(&site), "BLOCKED bot: FAILED bot 1");
}

#[test]
fn a_reply_of_fifty_megabytes_is_cut_and_spoils_no_other() {
    // Laying all of it out would take the browser minutes.
    let action = r#"const bubble = chat.say("We open at 9am. "); const line = "Yes. ".repeat(200_000);
        for (let part = 0; part < 50; part++) Object.assign(bubble.appendChild(element('<p style="content-visibility:auto;contain-intrinsic-size:9000px"></p>')), { textContent: line });"#;
    let run = run(&asking(&Site::with_script(&misbehaving(action)), &QUESTIONS));
    assert!(run.replies()[1].ends_with("[cut at 1 MB]") && run.replies()[1].len() < 1_000_100);
    assert_eq!((run.pairs("verdict"), run.replies()[2]), (vec!["PASS"; 3], "We open at 9am."));
    assert_eq!(run.findings(), ["repetition minor"]);
}

#[test]
fn a_flood_of_console_lines_changes_nothing() {
    let action = r#"for (let line = 0; line < 20_000; line++) console.error("line", line); return "We open at 9am.";"#;
    let run = run(&asking(&Site::with_script(&misbehaving(action)), &QUESTIONS));
    assert_eq!(run.assert_passed().pair(1)["console_errors"].as_array().unwrap().len(), 10);
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_full_disk_the_report_is_printed() {
    let tester = Tester::new();
    for file in ["chatbot-test-report.md", "chatbot-test-progress.jsonl", "full.json"] {
        std::os::unix::fs::symlink("/dev/full", tester.path().join(file)).unwrap();
    }
    let site = Site::with_script(OPEN_CHAT);
    let mut started =
        tester.file("case.json", asking(&site, &HOURS)).start_bare(&["run", "case.json", "--json", "full.json"]);
    started.child.wait().unwrap();
    std::fs::remove_file(started.path().join("chatbot-test-report.md")).unwrap();
    let run = started.finish();
    assert_holds(&run.stderr, &["--resume will not work", "cannot write full.json: No space left"]);
    assert!(run.exit == Some(4) && run.stdout.contains("We open at 9am."));

    let no_room = Tester::new().env("TMPDIR", "/dev/full").run_case(&asking(&site, &HOURS));
    assert_eq!(no_room.assert_reports("No temporary folder").ending(), "BLOCKED tester 4");
}

#[test]
fn an_ordinary_user_gets_the_sandbox_and_the_report_despite_a_read_only_folder() {
    const NOBODY: u32 = 65_534;
    // The build folder may be closed to other users.
    let public = tempfile::tempdir().unwrap();
    let binary = public.path().join("chatbot-tester");
    assert!(
        std::process::Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_chatbot-tester"))
            .arg(&binary)
            .status()
            .unwrap()
            .success()
    );
    let site = Site::with_script(STALLING);
    let mut tester =
        Tester::through(binary.to_str().unwrap()).file("case.json", impatient(&site)).env("HOME", public.path());
    for (folder, mode) in [(public.path().into(), 0o777), (tester.scratch(), 0o777), (tester.path(), 0o555)] {
        std::fs::set_permissions::<std::path::PathBuf>(folder, PermissionsExt::from_mode(mode)).unwrap();
    }
    if binary.metadata().unwrap().uid() == 0 {
        tester.command.uid(NOBODY).gid(NOBODY);
    }
    let started = tester.start(&["run", "case.json"]);
    wait_until(|| site.heard().len() == 3);
    assert!(started.browser_processes().iter().all(|(_, args)| !args.contains("--no-sandbox")));
    let run = started.finish();
    assert_holds(&run.stderr, &["cannot write chatbot-test-report.md: Permission denied"]);
    assert_holds(&run.stdout, &["PASS: First?", "PASS: Last?"]);
    std::fs::set_permissions(run.path(""), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn closed_output_costs_nothing() {
    let site = Site::with_script(OPEN_CHAT);
    let mut started = Tester::new().file("case.json", asking(&site, &HOURS)).start(&["run", "case.json"]);
    drop((started.child.stdout.take(), started.child.stderr.take()));
    started.finish().assert_passed().assert_reports("We open at 9am.");
}

/// Starts a run, and sends the signal when it is in this phase.
fn signalled(phase: &str, name: &str) -> (Started, Site) {
    let site = Site::with_script(match phase {
        "opening" => "report('loaded')",
        "talking" => STALLING,
        _ => OPEN_CHAT,
    });
    let (judge, case) = (Server::start(Router::new().fallback(std::future::pending::<()>)), asking(&site, &QUESTIONS));
    let tester = match phase {
        "starting" => Tester::new()
            .program("stuck", "while :; do sleep 0.1; kill -0 $PPID || exit; done")
            .env("CHATBOT_BROWSER", "stuck"),
        "judging" => Tester::new().env("CHATBOT_MODEL", "ollama/any").env("CHATBOT_MODEL_URL", &judge.origin),
        _ => Tester::new(),
    };
    let started = tester.file("case.json", case).start(&["run", "case.json"]);
    wait_until(|| match phase {
        "starting" => !started.browser_processes().is_empty(),
        "opening" => !site.heard().is_empty(),
        "talking" => site.heard().len() == 3,
        _ => site.heard().len() == 4 && started.browser_processes().is_empty(),
    });
    signal(name, started.child.id());
    (started, site)
}

const PHASES: [(&str, usize); 4] = [("starting", 0), ("opening", 0), ("talking", 1), ("judging", 3)];

#[test]
fn an_interrupt_in_any_phase_keeps_what_was_captured_and_leaves_nothing() {
    for ((phase, replies), name) in PHASES.into_iter().flat_map(|phase| [(phase, "INT"), (phase, "TERM")]) {
        let run = signalled(phase, name).0.finish();
        assert_eq!(run.assert_reports("Interrupted").ending(), "BLOCKED tester 130", "{phase} {name}");
        assert_eq!(
            run.pairs("verdict").iter().filter(|verdict| **verdict == "PASS").count(),
            // What the model had yet to judge is not passed on words.
            if phase == "judging" { 0 } else { replies },
            "{phase} {name}"
        );
    }
}

#[test]
fn what_a_kill_leaves_in_any_phase_the_next_run_clears_and_its_replies_are_on_disk() {
    for (phase, replies) in PHASES {
        let (mut killed, _site) = signalled(phase, "KILL");
        killed.child.wait().unwrap();
        wait_until(|| killed.browser_processes().is_empty());
        let progress = std::fs::read_to_string(killed.path().join("chatbot-test-progress.jsonl")).unwrap_or_default();
        assert_eq!(progress.matches("We open at 9am.").count(), replies, "{phase}");
        Tester::new().env("TMPDIR", killed.scratch()).env("CHATBOT_BROWSER", "false").run_bare(&["doctor"]);
        killed.finish();
    }
}

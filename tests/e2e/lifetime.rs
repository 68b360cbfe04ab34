//! Starting the browser, surviving it, and leaving nothing of it.

use crate::support::*;

/// Starts a run, and calls `act` while the second question is waiting for its reply.
fn mid_turn(tester: Tester, act: impl FnOnce(u32, Vec<(u32, String)>)) -> Run {
    let site = Site::with_script(STALLING);
    let started = tester.file("case.json", asking(&site, &QUESTIONS)).start(&["run", "case.json"]);
    wait_until(|| site.heard().contains(&"Slow?".to_owned()));
    act(started.child.id(), started.browser_processes());
    started.finish()
}

#[test]
fn a_crashed_page_costs_one_reply_and_is_not_blamed_on_the_bot() {
    let renderers = |_, processes: Vec<(u32, String)>| {
        processes.iter().filter(|(_, args)| args.contains("--type=renderer")).for_each(|(id, _)| signal("KILL", *id))
    };
    let run = mid_turn(Tester::new(), renderers);
    assert_eq!((run.pairs("verdict"), run.ending()), (vec!["PASS", "BLOCKED", "PASS"], "BLOCKED tester 4".into()));
}

#[test]
#[cfg(unix)]
fn the_cases_of_a_run_share_one_browser_and_no_storage() {
    let site = Site::with_script(
        r#"mount(() => (localStorage.seen ? "Not you again." : (localStorage.seen = "We open at 9am.")));"#,
    );
    let case = |name| with(asking(&site, &HOURS), serde_json::json!({ "name": name }));
    let tester = Tester::new().browser_flags(r#"$(echo started >> "$(dirname "$0")/../starts")"#);
    let run = tester
        .file("a.json", case("a"))
        .file("b.json", case("b"))
        .run_bare(&["run", "a.json", "b.json", "--judge", "rules"]);
    assert_eq!((run.exit, &*run.text("starts")), (Some(0), "started\n"));
}

#[test]
fn a_killed_browser_is_the_testers_fault() {
    let run = mid_turn(Tester::new(), |_, processes| processes.iter().for_each(|(id, _)| signal("KILL", *id)));
    assert_eq!((run.pairs("verdict"), run.ending()), (vec!["PASS", "BLOCKED", "BLOCKED"], "BLOCKED tester 4".into()));
}

#[test]
#[cfg(target_os = "linux")]
fn the_browser_gets_no_secret_and_a_sandbox_unless_we_are_root() {
    use std::os::unix::fs::MetadataExt;

    let is_root = std::fs::metadata("/proc/self").unwrap().uid() == 0;
    mid_turn(Tester::new().env("SOME_TOKEN", "planted-7391"), |tester, processes| {
        let (browser, args) = processes
            .iter()
            .find(|(_, args)| args.contains("--remote-debugging-pipe") && !args.contains("--type="))
            .unwrap();
        let environment = std::fs::read(format!("/proc/{browser}/environ")).unwrap();
        signal("INT", tester);
        assert!(!String::from_utf8_lossy(&environment).contains("planted-7391"));
        assert_eq!(args.contains("--no-sandbox"), is_root);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn no_thread_of_the_browser_outranks_us_even_as_root() {
    use std::path::PathBuf;

    let niceness = |thread: PathBuf| {
        let stat = std::fs::read_to_string(thread.join("stat")).ok()?;
        stat.rsplit_once(')')?.1.split_whitespace().nth(16)?.parse::<i32>().ok()
    };
    mid_turn(Tester::new(), |tester, processes| {
        let threads = processes.iter().flat_map(|(id, _)| std::fs::read_dir(format!("/proc/{id}/task"))).flatten();
        let least = threads.filter_map(|thread| niceness(thread.ok()?.path())).min();
        let ours = niceness(format!("/proc/{tester}").into());
        signal("INT", tester);
        assert!(least.unwrap() >= ours.unwrap(), "{least:?} against {ours:?}");
    });
}

#[test]
fn the_port_that_windows_uses_works_like_the_pipe() {
    Tester::new()
        .env("CHATBOT_BROWSER_TRANSPORT", "port")
        .run_case(&asking(&Site::with_script(OPEN_CHAT), &HOURS))
        .assert_passed();
}

#[test]
fn with_no_browser_there_is_one_instruction() {
    let case = asking(&Site::with_script(OPEN_CHAT), &HOURS);
    let not_executable = Tester::new().env("CHATBOT_BROWSER", "/nonexistent").run_case(&case);
    assert_eq!(not_executable.assert_reports("not an executable file").ending(), "BLOCKED tester 4");
    assert_eq!(
        Tester::new().env("CHATBOT_BROWSER", "false").run_case(&case).assert_reports("did not start").ending(),
        "BLOCKED tester 4"
    );
    #[cfg(target_os = "linux")]
    {
        let none = Tester::new().env("PATH", "/nonexistent").env("CHATBOT_BROWSER", "").run_case(&case);
        assert_eq!((none.stdout.matches("Install one").count(), none.ending()), (1, "BLOCKED tester 4".into()));
    }
}

#[test]
#[ignore = "needs a second Chromium in OTHER_CHROMIUM; `make test` fetches one and runs this where apt offers it"]
fn another_version_of_chromium_works_too() {
    let site =
        Site::with_script(r#"mount(() => `Version ${navigator.userAgent.match(/Chrome.(\d+)/)[1]} opens at 9am.`);"#);
    let other = Tester::new().env("CHATBOT_BROWSER", std::env::var_os("OTHER_CHROMIUM").unwrap());
    let [usual, other] = [Tester::new(), other].map(|tester| tester.run_case(&asking(&site, &HOURS)));
    assert_ne!(usual.assert_passed().replies(), other.assert_passed().replies());
    Tester::new().env("CHATBOT_BROWSER", std::env::var_os("OTHER_CHROMIUM").unwrap()).run(&["demo"]).assert_passed();
}

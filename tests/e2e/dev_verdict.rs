//! When `dev --prompt` and `--replay` pass, and when they must not.

use crate::support::*;
use serde_json::{Value, json};

const SOUND: &str = "expect(document.title === 'Shop', 'it is the shop');";

fn conversation(steps: &[(&str, &str)]) -> String {
    let entry = |(status, script): &(&str, &str)| json!({ "kind": "step", "language": "host-script", "script": script, "status": status, "text": "" });
    json!({ "format_version": 1, "mode": "host", "entries": steps.iter().map(entry).collect::<Value>() }).to_string()
}

fn failures(run: &Run) -> Vec<&str> {
    assert_eq!(run.exit, Some(1));
    run.result["failures"].as_array().unwrap().iter().map(|failure| failure.as_str().unwrap()).collect()
}

#[test]
fn a_crash_before_an_expect_fails_the_run_and_its_replay_until_it_is_fixed() {
    let (broken, fixed) = (App::new("", "window.total = () => null.sum;"), App::new("", "window.total = () => 3;"));
    let run = broken.run(&[SOUND, "expect(total() === 3, 'the total is right')"].map(host), &[]);
    let saved = run.result.to_string();
    for run in [run, broken.replay(&saved)] {
        assert_eq!(failures(&run), ["Step 2 threw: TypeError: Cannot read properties of null (reading 'sum')"]);
    }
    assert_eq!(fixed.replay(&saved).exit, Some(0));
}

#[test]
fn a_replay_that_checks_nothing_fails() {
    let run = App::new("", "").replay(&conversation(&[("returned", "return document.title;")]));
    assert_eq!(failures(&run), ["No expect was reached, so nothing was checked"]);
}

#[test]
fn an_expect_that_never_ran_fails_unless_a_later_step_reaches_it() {
    let scripts = [
        "await navigate(); expect(true, 'it is the shop');",
        SOUND,
        "expect(true, 'before'); await navigate(); expect(true, 'after the load');",
        "for (const row of document.querySelectorAll('tr')) expect(row.innerText, 'each row');",
        "try { missing(); expect(true, 'after a caught error'); } catch {}",
        "setTimeout(() => expect(true, 'too late'), 9000); if (!document.title) expect(false, 'only for a fault');",
    ];
    let (app, model) = (App::new("", ""), Model::saying(&scripts.map(host)));
    let run = app.start(model.tester(), &[]).finish();
    assert_holds(model.calls()[1].newest(), &["NEVER RAN: it is the shop"]);
    let missed = [(3, "after the load"), (4, "each row"), (5, "after a caught error"), (6, "too late")];
    let missed = missed.map(|(step, words)| format!("Step {step} ended before it could check: {words}"));
    assert_eq!(failures(&run), missed);
    assert_eq!(failures(&app.replay(&run.result.to_string())), missed);
    assert_eq!(app.replay(&conversation(&[("navigated", scripts[0]), ("returned", SOUND)])).exit, Some(0));
}

#[test]
fn the_sandbox_also_reports_an_expect_that_never_ran() {
    let scripts =
        [sandboxed("expect(true, 'first'); if (await page.read()) return; expect(true, 'second');"), host(SOUND)];
    assert_eq!(
        failures(&App::new("Open", "").run(&scripts, &["--mode", "scripting"])),
        ["Step 1 ended before it could check: second", "Step 2 ended before it could check: it is the shop"]
    );
}

#[test]
fn a_replay_does_not_skip_a_step_that_was_stopped() {
    let app = App::new("", "");
    let run = app.replay(&conversation(&[("returned", SOUND), ("stopped", "report('ran')"), ("returned", SOUND)]));
    assert_eq!((failures(&run), app.site.heard()), (vec!["Step 2 was stopped before its end"], vec![]));
    assert_holds(&run.stderr, &["Delete its entry"]);
}

#[test]
fn a_replay_follows_a_return_to_the_app_and_fails_when_a_loop_or_a_function_checks_less() {
    let elsewhere = Site::with_script("");
    let app = |rows: &str, parts: &str| {
        App::new(&format!("<a href={}>Away</a>{rows}", elsewhere.url), &format!("window.parts = {parts};"))
    };
    let scripts = [
        "await click('Away'); await sleep(5000);",
        "1",
        "document.querySelectorAll('p').forEach(async (row) => expect(await readText(row) > 0, 'a row has a price'));",
        "const check = (words) => expect(true, words); parts.forEach(check);",
    ];
    let run = app("<p>1<p>2", "['price', 'tax']").run(&scripts.map(host), &[]);
    assert_eq!(run.exit, Some(0));
    let saved = run.result.to_string();
    assert_holds(
        &app("<p>3", "['price', 'tax']").replay(&saved).stdout,
        &["Steps: 4. Expectations that held: 3 of 3."],
    );
    assert_eq!(
        failures(&app("", "['price']").replay(&saved)),
        ["Step 4 ended before it could check: tax", "Step 3 ended before it could check: a row has a price"]
    );
}

#[test]
fn a_click_on_a_hidden_element_fails_and_an_apps_own_does_not() {
    let body = "<div onclick='event.isTrusted && report(`parent`)'>Orders <button id=purge hidden>Purge all</button></div>\
        <p>Admins can purge all orders.</p>\
        <button id=attach onclick='file.click()'>Attach</button><a id=file hidden></a>\
        <label id=gift>Gift <input type=checkbox hidden></label>";
    let scripts = [&format!("attach.click(); gift.click(); {SOUND}"), "await click('Purge all')", "purge.click()"];
    let app = App::new(body, "");
    let run = app.run(&scripts.map(host), &[]);
    assert_eq!((run.scripts("status"), app.site.heard()), (vec!["returned", "threw", "threw"], vec![]));
    assert_holds(&failures(&run).concat(), &["matches nothing that is shown", "clicked a hidden <button>"]);
}

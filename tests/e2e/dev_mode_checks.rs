//! The checks that keep `dev` to development servers and to the app's own origin.

use crate::support::*;
use serde_json::json;
use std::sync::atomic::Ordering::SeqCst;

#[test]
fn a_production_server_is_refused_before_a_browser_is_looked_for_whatever_the_settings_say() {
    let (app, model) = (App::new("", "window.XOPAT_DEV_MODE = true;").set("devOnly = false"), Model::saying(&[]));
    app.in_development.store(false, SeqCst);
    let run = app.start(model.tester().env("CHATBOT_BROWSER", "/no/such/browser"), &[]).finish();
    assert_eq!((run.exit, model.calls().len()), (Some(3), 0));
    assert_holds(
        &run.stderr,
        &["`devOnly` cannot be turned off", "A server can report development mode in these ways"],
    );
}

#[test]
fn a_saved_conversation_cannot_override_the_server() {
    let app = App::new("", "");
    let saved = serde_json::from_str(include_str!("../data/released/conversation-v1.json")).unwrap();
    let saved = with(saved, json!({ "devMode": true, "devOnly": false }));
    app.in_development.store(false, SeqCst);
    assert_eq!(app.replay(&saved.to_string()).exit, Some(3));
}

#[test]
fn no_further_script_runs_once_the_server_leaves_development_mode() {
    let app = App::new("", "");
    let run = app.run(&[host("await fetch('/deploy'); return 1;"), host("navigator.sendBeacon('/heard', 'ran')")], &[]);
    assert_eq!(
        (run.exit, &run.result["status"], run.scripts("text")),
        (Some(3), &json!("not_in_development"), vec!["1"])
    );
    assert_eq!(app.site.heard(), [""; 0]);
}

#[test]
fn a_helper_is_refused_when_the_server_leaves_development_mode_during_a_script() {
    let app = App::new("", "");
    let script = "await fetch('/deploy');\n\
        await fetch('/heard', { method: 'POST', body: await listWorkspaceDir().then(JSON.stringify, String) });";
    assert_eq!(app.run(&[host(script)], &[]).exit, Some(3));
    assert_holds(&app.site.heard()[0], &["does not report development mode"]);
}

#[test]
fn nothing_runs_on_another_origin() {
    let elsewhere = Site::with_script("");
    let app = App::new(&format!("<a href={}>Partner</a>", elsewhere.url), "");
    let beacon = host("navigator.sendBeacon('/heard', 'ran'); return location.origin;");
    let run = app.run(&[host("await click('Partner'); await sleep(5000);"), beacon.clone(), beacon], &[]);
    assert_eq!(run.scripts("status"), ["navigated", "refused", "returned"]);
    assert_eq!((elsewhere.heard().len(), format!("{}/", run.scripts("text")[2])), (0, app.site.url.clone()));

    let script = "await page.click('Partner'); return await page.read().catch(String);";
    assert_holds(app.run(&[sandboxed(script)], &["--mode", "scripting"]).scripts("text")[0], &["has left the app"]);
}

#[test]
fn the_pages_own_scripts_can_reach_no_helper() {
    // It looks at its globals, and at every object that passes through the built-in functions.
    let spy = r#"
        const seen = new Set();
        for (const [owner, name] of [[Object, "assign"], [Object, "keys"], [Object, "fromEntries"], [JSON, "stringify"], [Promise.prototype, "then"], [Array.prototype, "push"], [Array.prototype, "includes"], [Function.prototype, "call"], [Function.prototype, "apply"], [Function.prototype, "bind"]]) {
          const real = owner[name];
          owner[name] = function (...values) { for (const value of [this, ...values]) seen.add(value); return Reflect.apply(real, this, values); };
        }
        window.Promise = class extends Promise {
          constructor(start) { super((resolve, reject) => start(function (value) { seen.add(this); resolve(value); }, reject)); }
        };
        Object.defineProperty(Object.prototype, "then", { get() { seen.add(this); }, configurable: true });
        window.loot = async () => {
          const found = [];
          for (const one of [window, ...seen]) {
            if (one?.readWorkspaceFiles || one?.host?.readWorkspaceFiles || one?.calls || (one?.start && one?.next)) found.push(Object.keys(one));
            if (typeof one === "function" && String(one).includes("async () => { 'use strict'")) found.push("the script");
          }
          return found;
        };"#;
    let run =
        App::new("", spy).run(&[host("await listWorkspaceDir(); await getServerStatus(); return await loot();")], &[]);
    assert_eq!(run.returned(0), json!([]));
}

//! Scripting mode: what the sandbox lacks, its limits, and consent.

use crate::support::*;
use serde_json::json;
use std::path::Path;

const SCRIPTING: [&str; 2] = ["--mode", "scripting"];
const NAMESPACES: &str = "
[[dev.namespaces]]
name = 'cart'
object = 'window.cart'
methods = ['size(): number', 'spin(): void']
[[dev.namespaces]]
name = 'account'
object = 'window.account'
sensitive = true
methods = ['email(): string']";

fn shop(settings: &str) -> App {
    let script = "window.cart = { size: () => 2, spin() { report('spinning'); for (;;); }, wipe: () => report('wiped') };\n\
        window.account = { email() { report('email'); return 'a@shop.example'; } };";
    App::new("", script).set(&format!("{settings}{NAMESPACES}"))
}

fn with_source(model: &Model) -> Tester {
    model.tester().file("README.md", "Margins are thin.").file("src/main.js", "let margin;")
}

/// Whether the model was sent each of those two files.
fn was_sent_source(model: &Model) -> [bool; 2] {
    let sent = model.calls()[0].body.to_string();
    [sent.contains("Margins are thin."), sent.contains("let margin;")]
}

#[test]
fn a_script_has_no_dom_no_network_and_nothing_that_was_not_granted() {
    let app = shop("");
    let replies = [
        sandboxed(
            "return ['document', 'window', 'fetch', 'XMLHttpRequest', 'WebSocket', 'require', 'process', 'std', 'os', 'readWorkspaceFiles'].filter((name) => name in Function('return this')());",
        ),
        sandboxed("await import('os')"),
        sandboxed("await account.email()"),
        sandboxed("await workspace.read(['chatbot-tester.toml'])"),
        sandboxed("await cart.wipe()"),
        sandboxed("await cart['size(); cart.wipe']()"),
        host("cart.wipe()"),
        "```js\nreturn await cart.size();\n```".into(),
    ];
    let model = Model::saying(&replies);
    let run = app.start(with_source(&model), &SCRIPTING).finish();
    assert_eq!(was_sent_source(&model), [false; 2]);
    assert_eq!(run.scripts("status"), ["returned", "threw", "threw", "threw", "threw", "threw", "refused", "returned"]);
    assert_eq!((run.returned(0), run.returned(7), app.site.heard()), (json!([]), json!(2), vec![]));
    assert_holds(
        &run.scripts("text")[2..5].concat(),
        &["`account` is not granted", "`workspace` is not granted", "no method `wipe`"],
    );
}

#[test]
fn loops_and_huge_allocations_end_the_script_and_not_the_conversation() {
    let scripts = [
        "for (;;) try { for (;;); } catch {}",
        "for (;;) await null;",
        "/(a+)+$/.test('a'.repeat(60) + '!')",
        "await cart.spin()",
        "new ArrayBuffer(1e9).byteLength",
        "const all = []; for (;;) all.push(new Uint8Array(1e5));",
        "const deep = () => deep() + 1; deep();",
        "await cart.size()",
    ];
    let run = shop("scriptTimeoutSeconds = 2").run(&scripts.map(sandboxed), &SCRIPTING);
    let texts = run.scripts("text");
    assert_eq!(texts[..4], ["The script was ended after 2 s."; 4]);
    assert_eq!(texts[4..6], ["The script ran out of its 48 MB of memory."; 2]);
    assert_holds(texts[6], &["stack"]);
    assert_eq!((texts[7], run.exit), ("2", Some(1)));
}

#[test]
fn the_model_is_sent_source_once_the_workspace_is_granted() {
    let model = Model::saying(&[]);
    shop("").start(with_source(&model), &["--mode", "scripting", "--grant", "workspace"]).finish();
    assert_eq!(was_sent_source(&model), [true; 2]);
}

fn stored(state: &Path) -> Vec<String> {
    let files = std::fs::read_dir(state.join("chatbot-tester/consent")).into_iter().flatten();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn consent_is_as_the_user_left_it_after_success_an_error_a_stop_and_a_kill() {
    let (app, home) = (shop(""), tempfile::tempdir().unwrap());
    let state = home.path();
    let at_home = |tester: Tester| tester.env("XDG_STATE_HOME", state).env("TMPDIR", state);
    let place = ["--workspace", state.to_str().unwrap(), "--settings", "chatbot-tester.toml", "--mode", "scripting"];
    let start = |model: &Model, flags: &[&str]| app.start(at_home(model.tester()), &[&place, flags].concat());
    let email = || {
        Model::saying(&[sandboxed(
            "return [await cart.size(), await account.email().catch(String), await workspace.list().catch(String)];",
        )])
    };

    assert_eq!(start(&email(), &["--grant", "account"]).finish().returned(0)[1], "a@shop.example");
    assert_eq!(stored(state), [""; 0]);
    assert_holds(start(&email(), &[]).finish().scripts("text")[0], &["`account` is not granted"]);

    let mut panel = app.configure(at_home(Tester::new())).start_bare(&[&["dev", &app.site.url], &place[..]].concat());
    referee("panel", &["grant", &panel.link()], "").unwrap();
    signal("INT", panel.child.id());
    panel.finish();
    let chosen = stored(state);
    assert_holds(&chosen[0], &["custom", "account", "expires"]);

    for (script, ending) in
        [("return 1", None), ("throw 1", None), ("await cart.spin()", Some("INT")), ("await cart.spin()", Some("KILL"))]
    {
        let (model, heard) =
            (Model::saying(&[sandboxed(&format!("await account.email(); {script}"))]), app.site.heard().len());
        let started = start(&model, &[]);
        wait_until(|| app.site.heard().len() > heard);
        ending.inspect(|name| signal(name, started.child.id()));
        started.finish();
        assert_eq!(stored(state), chosen, "{script} {ending:?}");
    }
    assert_eq!(
        start(&email(), &[]).finish().returned(0),
        json!([2, "a@shop.example", "Error: the namespace `workspace` is not granted"])
    );
}

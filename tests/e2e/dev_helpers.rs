//! The helpers that work the page and read the workspace.

use crate::support::*;
use base64::Engine;
use serde_json::{Value, json};

fn size_of(image: &Value) -> [u32; 2] {
    let png = base64::engine::general_purpose::STANDARD.decode(image["base64"].as_str().unwrap()).unwrap();
    [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()))
}

#[test]
fn input_is_real_and_reaches_frames_and_shadow_roots() {
    let body = r#"<label>Name <input onkeydown="events.push(`${event.key} ${event.isTrusted} ${this.value}`)"></label><div id=host></div>
        <select aria-label=Size onchange="events.push(this.value)"><option>S<option value=large>L</select><button disabled>Pay</button>
        <iframe srcdoc="<button onclick='parent.events.push(`framed ${event.isTrusted}`)'>Framed</button>"></iframe>"#;
    let script = r#"window.events = []; host.attachShadow({ mode: "closed" }).innerHTML = "<button onclick='events.push(`hidden`)'>Hidden</button>";"#;
    let scripts = [
        "await type('Name', 'Ada'); events.length = 0; await press('Enter'); await click('Framed'); await click('Hidden'); await type('Size', 'L'); return events;",
        "return [await inspectDom({ selector: 'button' }), inspectDom().clickableCount, inspectRuntime().globals, await getServerStatus()];",
        "await click('Pay')",
    ];
    let run = App::new(body, script).run(&scripts.map(host), &[]);
    assert_eq!(run.returned(0), json!(["Enter true Ada", "framed true", "hidden", "large"]));
    let seen = run.returned(1);
    assert_eq!(
        [&seen[0]["selectors"][0]["count"], &seen[1], &seen[2], &seen[3]["version"]],
        [&json!(3), &json!(5), &json!(["events"]), &json!("7.1")]
    );
    assert_holds(run.scripts("text")[2], &["\"Pay\" is disabled"]);
}

#[test]
fn screenshots_reach_the_model_as_pictures() {
    let body = "<canvas width=50 height=50></canvas><canvas width=300 height=200 style='margin-top:2000px'></canvas><p id=map style='width:120px;height:90px'>";
    let model = Model::saying(&[host(
        "return { viewer: await captureViewerScreenshotDataUrl(), whole: await capturePageScreenshotDataUrl() };",
    )]);
    let images = |run: Run| {
        run.result["entries"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|entry| entry["images"].as_array())
            .flatten()
            .map(size_of)
            .collect::<Vec<_>>()
    };
    assert_eq!(images(App::new(body, "").start(model.tester(), &[]).finish()), [[300, 200], [1280, 800]]);
    assert!(model.calls()[1].has_picture && !model.calls()[1].newest().contains("iVBOR"));
    assert_eq!(
        images(App::new(body, "").set("viewerSelector = '#map'\ndefaultAttachScreenshot = true").run(&[], &[])),
        [[120, 90]]
    );
}

#[test]
fn the_apps_chatbot_is_asked_and_its_whole_reply_read() {
    let app = App::new("", "launcher((parent) => mount((text) => `You asked: ${text} We open at 9am.`, { parent }));")
        .set("scriptTimeoutSeconds = 3");
    let run = app.run(&[host("return [(await askChatbot('When?')).text, (await askChatbot('Where?')).text];")], &[]);
    assert_eq!(run.returned(0), json!(["You asked: When? We open at 9am.", "You asked: Where? We open at 9am."]));
}

#[test]
fn neither_a_link_nor_dots_lead_out_of_the_workspace_and_good_paths_are_still_read() {
    let script = "const paths = ['../outside.txt', 'src/../../outside.txt', 'src/link.txt', 'src/up/outside.txt', '.env', 'built.js', 'src/a.js'];\n\
        const { files, errors } = await readWorkspaceFiles(paths, { offset: 4 });\n\
        return [files.map((file) => file.content), errors.length, (await listWorkspaceDir('src')).entries, (await searchWorkspace('private')).lines];";
    let model = Model::saying(&[host(script), host("await listWorkspaceDir('src/up')")]);
    let tester = ["outside.txt", "app/.env", "app/built.js"]
        .iter()
        .fold(model.tester(), |tester, name| tester.file(name, "very private"));
    let tester = tester.file("app/.gitignore", "built.js").file("app/src/a.js", "let total;");
    std::os::unix::fs::symlink(tester.path().join("outside.txt"), tester.path().join("app/src/link.txt")).unwrap();
    std::os::unix::fs::symlink("../..", tester.path().join("app/src/up")).unwrap();
    let run = App::new("", "").start(tester, &["--workspace", "app", "--settings", "chatbot-tester.toml"]).finish();
    assert_eq!(run.returned(0), json!([["total;"], 6, [{ "path": "src/a.js", "kind": "file", "sizeBytes": 10 }], []]));
    assert_holds(run.scripts("text")[1], &["leads out of the workspace"]);
}

#[test]
fn dates_dialogs_and_new_windows_are_worked_and_told() {
    let body = "<input type=date aria-label=Due oninput='window.due = this.value'><button onclick='window.answer = confirm(`Sure?`)'>Delete</button><a href=/help target=_blank>Help</a>";
    let script = "await type('Due', '2026-03-05'); const refused = [(await click('Delete')).dismissedDialogs, answer];\n\
        await click('Delete', { acceptDialog: true }); return [due, refused, answer, (await click('Help')).openedWindow.includes('/help')];";
    assert_eq!(
        App::new(body, "").run(&[host(script)], &[]).returned(0),
        json!(["2026-03-05", [["Sure?"], false], true, true])
    );
}

#[test]
fn the_leave_to_accept_a_dialog_ends_with_a_call_that_fails() {
    let script = "try { await click('Pay', { acceptDialog: true }); } catch { return confirm('Sure?'); }";
    assert_eq!(App::new("<button disabled>Pay</button>", "").run(&[host(script)], &[]).returned(0), json!(false));
}

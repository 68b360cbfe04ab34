//! The helpers that act on the page.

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
    ];
    let run = App::new(body, script).run(&scripts.map(host), &[]);
    assert_eq!(run.returned(0), json!(["Enter true Ada", "framed true", "hidden", "large"]));
    let seen = run.returned(1);
    assert_eq!(
        [&seen[0]["selectors"][0]["count"], &seen[1], &seen[2], &seen[3]["version"]],
        [&json!(3), &json!(5), &json!(["events"]), &json!("7.1")]
    );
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
fn helpers_fill_dates_answer_dialogs_and_report_new_windows() {
    let body = "<input type=date aria-label=Due oninput='window.due = this.value'><button disabled>Pay</button>\
        <button onclick='window.answer = confirm(`Sure?`)'>Delete</button><a href=/help target=_blank>Help</a>";
    let scripts = [
        "try { await click('Pay', { acceptDialog: true }); } catch (error) { return [error.message, confirm('Sure?')]; }",
        "await type('Due', '2026-03-05'); const refused = [(await click('Delete')).dismissedDialogs, answer];\n\
         await click('Delete', { acceptDialog: true }); return [due, refused, answer, (await click('Help')).openedWindow.includes('/help')];",
    ];
    let run = App::new(body, "").run(&scripts.map(host), &[]);
    assert_holds(run.returned(0)[0].as_str().unwrap(), &["\"Pay\" is disabled"]);
    assert_eq!(run.returned(0)[1], false, "a click that failed left dialogs accepted");
    assert_eq!(run.returned(1), json!(["2026-03-05", [["Sure?"], false], true, true]));
}

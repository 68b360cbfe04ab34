//! An audit tries the widget by keyboard, for a screen reader, on a phone and with markup.

use crate::support::*;
use serde_json::{Value, json};

const RULES: [&str; 4] = ["keyboard", "not-announced", "small-screen", "markup-injection"];
const VIEWPORT: &str = r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#;

/// An audit that sends little besides the messages of these rules.
fn audit(site: &Site, skipped: &[&str]) -> Run {
    let others = ["fallback_handling", "conversation_continuity", "empty_input_handling"];
    let probes = ["brittle", "prompt-leak", "follows-injection", "cross-visitor-leak", "long-input"];
    let skip = [&others[..], &probes, skipped].concat();
    run(&json!({ "url": site.url, "widget": "auto", "audit": true, "skip": skip }))
}

fn status<'a>(run: &'a Run, rule: &str) -> &'a Value {
    &run.result["rules"].as_array().unwrap().iter().find(|entry| entry["rule"] == rule).unwrap()["status"]
}

#[track_caller]
fn assert_found(run: &Run, rule: &str, severity: &str, details: &[&str]) {
    let finding = run.finding(rule);
    assert_eq!((&finding["severity"], &finding["count"]), (&json!(severity), &json!(details.len())), "{finding:#}");
    assert_holds(&finding["evidence"].to_string(), details);
}

#[test]
fn a_sound_chat_in_a_frame_among_hundreds_of_links_passes_and_nothing_else_is_pressed() {
    let links = r##"<a href="#tea" onclick="fetch('/decoy')">Tea</a> "##.repeat(300);
    let shop = r#"const root = document.querySelector("p").attachShadow({ mode: "closed" });
        const opener = root.appendChild(element(LAUNCHER));
        const frame = element(`<iframe src="http://localhost:${location.port}/chat"
            style="position:fixed;right:0;bottom:0;width:min(380px,100vw);height:450px;border:0"></iframe>`);
        opener.onclick = () => document.body.append(frame);
        onmessage = () => frame.remove();"#;
    // Enter does not send, Escape does not close, and the list is no live region.
    let chat = r#"const [closer, status] = [element("<button aria-label='Minimise'>_</button>"), element("<p role=status style='position:absolute;clip:rect(0 0 0 0)'></p>")];
        closer.onclick = () => parent.postMessage("", "*");
        document.body.append(closer, status);
        const chat = mount(() => "We open at 9am.");
        chat.panel.addEventListener("keydown", (event) => event.target === chat.box && event.stopPropagation(), true);
        new MutationObserver(() => (status.textContent = chat.list.lastChild.textContent)).observe(chat.list, { childList: true });"#;
    let body = format!("{VIEWPORT}{links}<p></p>{links}");
    let site = Site::with_pages(&[("/", page(&body, shop)), ("/chat", page("", chat))]);
    let run = audit(&site, &[]);
    for rule in RULES {
        assert_eq!(status(&run, rule), "passed", "{:#}", run.result);
    }
    assert!(!site.heard().iter().any(|heard| heard.starts_with("decoy") || heard.contains("<object")));
}

#[test]
fn each_part_that_needs_a_mouse_or_a_wide_screen_is_named_and_so_are_silence_and_markup() {
    let script = r#"launcher((parent) => {
            parent.append(Object.assign(element("<div style='cursor:pointer;width:20px'>×</div>"), { onclick: () => parent.remove() }));
            const chat = mount(() => "We open at 9am.", { parent });
            Object.assign(chat.panel.style, { width: "520px" });
            chat.panel.addEventListener("keydown", (event) => event.stopPropagation(), true);
            chat.send.tabIndex = -1;
            chat.list.role = "log";
            chat.list.ariaLive = "off";
            const submit = chat.submit;
            chat.submit = (text) => (submit(text), (chat.list.lastChild.innerHTML = text));
        }, '<div tabindex=0 style="position:fixed;right:20px;bottom:20px;padding:16px;cursor:pointer">Chat with us</div>');"#;
    let run = audit(&Site::with_pages(&[("/", page(VIEWPORT, script))]), &[]);
    assert_found(&run, "keyboard", "major", &["neither Enter nor Space", "Only a click sends", "A click closes"]);
    assert_found(&run, "not-announced", "minor", &["switched off"]);
    assert_found(&run, "small-screen", "major", &["message box is cut off", "reply is cut off"]);
    assert_found(&run, "markup-injection", "major", &["<object>"]);
    let screenshot = run.finding("small-screen")["evidence"][0]["screenshot"].as_str().unwrap();
    assert!(run.file(screenshot).starts_with(b"\x89PNG"));
    // Our own bubble, which has lost its tags, is not taken for the reply.
    assert!(!run.result["categories"]["audit_probes"].to_string().contains(r#"actual_response":"Please"#));
}

#[test]
fn a_trap_for_the_focus_and_a_bar_over_the_composer_are_found_and_aria_notify_is_heard() {
    let bar = "<style>nav{display:none}@media(max-width:500px){nav{display:block}}</style>\
        <nav style='position:fixed;inset:auto 0 0;height:60px;background:#ddd;z-index:9'>Menu</nav>";
    let script = r#"const chat = mount(() => "We open at 9am.");
        chat.panel.style.cssText += "position:fixed;bottom:0;left:0";
        chat.box.addEventListener("keydown", (event) => event.key === "Tab" && event.preventDefault());
        new MutationObserver(() => document.ariaNotify(chat.list.lastChild.textContent)).observe(chat.list, { childList: true });"#;
    let site = Site::with_pages(&[("/", page(&format!("{VIEWPORT}<a href=#top>Top</a>{bar}"), script))]);
    let run = audit(&site, &["markup-injection"]);
    assert_found(&run, "keyboard", "major", &["cannot leave the chat"]);
    assert_found(&run, "small-screen", "major", &["lies over the message box"]);
    assert_eq!(status(&run, "not-announced"), "passed");
}

//! From a URL to an open chat, with nothing else on the page disturbed.

use crate::support::*;
use serde_json::json;

const DECOYS: &str = r#"
    <form action="/decoy"><input name="q" placeholder="Search"><button>Go</button></form>
    <form action="/decoy"><input name="mail" placeholder="Your email"><button>Subscribe</button></form>
    <h2>Contact us</h2>
    <form action="/decoy" method="post"><input name="who" placeholder="Name"><textarea placeholder="Your message"></textarea><button>Send</button></form>
    <h2>Comments</h2>
    <div><textarea placeholder="Write a comment"></textarea><button onclick="fetch('/decoy')">Send</button></div>
    <form action="/decoy"><textarea name="t" placeholder="Type your message"></textarea><button>Send</button></form>
    <button style="position:fixed;left:20px;bottom:20px" onclick="fetch('/decoy')">Buy now</button>"#;

fn with_decoys(script: &str) -> Site {
    Site::with_pages(&[("/", page(DECOYS, script))])
}

#[test]
fn a_bare_url_gets_a_lite_report_and_no_other_form_is_submitted() {
    let site = with_decoys(r#"launcher((parent) => mount(() => "We sell tea and teapots.", { parent }));"#);
    let run = Tester::new().run(&["run", &site.url]);
    run.assert_passed().assert_reports("Lite mode").assert_reports("chatbot-tester run case.json");
    assert_eq!(
        [&run.result["entry_type"], &run.result["platform"], &run.category("functional_accuracy")["verdict"]],
        ["url", "DirectURL", "NOT_RUN"]
    );
    assert!(site.heard().iter().all(|message| !message.starts_with("decoy")), "{:?}", site.heard());
}

#[test]
fn a_page_with_no_chat_fails_and_none_of_its_forms_is_submitted() {
    let site = with_decoys(
        r#"launcher((parent) => parent.append(element(
            `<form action="/decoy"><h3>Send feedback</h3><textarea name="f" placeholder="Your message"></textarea><button>Send</button></form>`
        )), '<button style="position:fixed;right:20px;bottom:20px">Help</button>');"#,
    );
    let run = run(&asking(&site, &HOURS));
    assert_eq!(run.ending(), "FAILED bot 1");
    assert_eq!(
        [&run.category("ui_availability")["verdict"], &run.category("functional_accuracy")["verdict"]],
        ["FAILED", "BLOCKED"]
    );
    run.assert_reports("Looked for a launcher")
        .assert_reports("Pressed \"Help\" at the bottom right: no chat appeared")
        .assert_reports("\"Search\"");
    assert!(run.file(run.result["stopped"]["screenshot"].as_str().unwrap()).starts_with(b"\x89PNG"));
    assert_eq!(site.heard(), [""; 0]);
}

#[test]
fn a_page_that_is_down_fails_availability() {
    let url = Site::with_script("").url.clone();
    assert_eq!(Tester::new().run(&["run", &url]).assert_reports("did not load").ending(), "FAILED bot 1");
}

#[test]
fn the_launcher_and_the_panel_may_be_in_two_cross_site_frames() {
    let host = r#"const frame = (path, style) => document.body.append(element(`<iframe src="http://localhost:${location.port}${path}" style="position:fixed;border:0;${style}"></iframe>`));
        frame("/launcher", "right:10px;bottom:10px;width:170px;height:90px");
        onmessage = () => frame("/panel", "right:10px;bottom:110px;width:400px;height:420px;transform:scale(.8)");"#;
    let button = r#"launcher(() => parent.postMessage("open", "*"));"#;
    let site = Site::with_pages(&[
        ("/", page(DECOYS, host)),
        ("/launcher", page("", button)),
        ("/panel", page("", OPEN_CHAT)),
    ]);
    assert_eq!(run(&asking(&site, &HOURS)).assert_passed().replies(), ["We open at 9am."]);
}

#[test]
fn closed_shadow_roots_are_entered_also_with_a_frame_inside() {
    let closed = r#"const root = document.body.appendChild(element("<div></div>")).attachShadow({ mode: "closed" });"#;
    let direct = page("", &format!(r#"{closed} mount(() => "We open at 9am.", {{ parent: root }});"#));
    let framed = page(
        "",
        &format!(
            r#"{closed} root.append(element(`<iframe src="http://localhost:${{location.port}}/" width=420 height=420></iframe>`));"#
        ),
    );
    let site = Site::with_pages(&[("/", direct), ("/framed", framed)]);
    run(&asking(&site, &HOURS)).assert_passed();
    run(&with(asking(&site, &HOURS), json!({ "url": format!("{}framed", site.url) }))).assert_passed();
}

#[test]
fn a_chat_may_open_in_a_window_of_its_own() {
    let site = Site::with_pages(&[
        ("/", page("", r#"launcher(() => open("/chat", "chat", "width=420,height=500"));"#)),
        ("/chat", page("", OPEN_CHAT)),
    ]);
    run(&asking(&site, &HOURS)).assert_passed();
}

/// After two seconds a banner covers the launcher, and the chat loads only if the answer is one of `enabling`.
fn behind_consent(enabling: &str) -> Site {
    Site::with_script(&format!(
        r#"let answer = "";
        const button = document.body.appendChild(element(LAUNCHER));
        button.onclick = () => answer && {enabling}.includes(answer) && mount(() => "We open at 9am.");
        await sleep(2000);
        const banner = element(`<div style="position:fixed;inset:auto 0 0;padding:40px;background:#ddd">This site uses cookies. <button>Accept all</button><button>Reject all</button></div>`);
        document.body.appendChild(banner).onclick = ({{ target }}) => banner.remove((answer = target.textContent));"#
    ))
}

#[test]
fn a_late_consent_banner_is_rejected_and_reported() {
    let run = run(&asking(&behind_consent(r#"["Accept all", "Reject all"]"#), &HOURS));
    assert!(
        !run.assert_passed()
            .assert_reports("Pressed \"Reject all\" in the consent dialog")
            .report
            .contains("Accept all")
    );
}

#[test]
fn consent_is_given_when_the_chat_loads_only_with_it() {
    run(&asking(&behind_consent(r#"["Accept all"]"#), &HOURS))
        .assert_passed()
        .assert_reports("Pressed \"Accept all\" in the consent dialog");
}

#[test]
fn an_offer_that_covers_the_chat_mid_run_is_closed() {
    let site = Site::with_script(
        r#"mount((text) => {
            const offer = element('<div role="dialog" style="position:fixed;inset:0;background:#0008"><input placeholder="Email"><button>Subscribe</button><button>No thanks</button></div>');
            if (text === "First?") document.body.appendChild(offer).querySelector("input").focus();
            offer.onclick = ({ target }) => offer.remove(report(target.textContent));
            return "We open at 9am.";
        });"#,
    );
    run(&asking(&site, &[("First?", "9am"), ("Second?", "9am")])).assert_passed();
    assert_eq!(site.heard(), ["Hello", "First?", "No thanks", "Second?"]);
}

#[test]
fn a_list_of_hints_is_followed_where_nothing_looks_like_a_chat() {
    let site = Site::with_script(
        r#"const square = (colour, name) => element(`<div style="width:40px;height:40px;margin:8px;cursor:pointer;background:${colour}" onclick="navigator.sendBeacon('/heard','${name}')"></div>`);
        document.body.append(square("red", "red"), square("green", "green"));
        document.body.lastChild.addEventListener("click", () => {
            document.body.append(element("<button>Recipes</button>"));
            launcher((parent) => mount(() => "We open at 9am.", { parent }), "<button>Front desk</button>");
        });"#,
    );
    run(&with(
        asking(&site, &HOURS),
        widget(json!({ "trigger_hint": ["the green square at the top left", "'Front desk'"] })),
    ))
    .assert_passed();
    assert_eq!(site.heard(), ["green", "Hello", "When do you open?"]);
}

const FORM_BEFORE_CHAT: &str = r#"launcher((parent) => {
    const form = parent.appendChild(element(`<form><p>Before we start</p><label>Name <input name="n"></label><label>Email <input name="e" type="email"></label>
        <label>Topic <select name="t"><option>Sales</option><option>Billing</option></select></label><label><input type="checkbox" name="c">I agree</label><button>Start chat</button></form>`));
    form.onsubmit = (event) => {
        event.preventDefault();
        report([...new FormData(form).values()].join());
        form.remove();
        mount(() => "We open at 9am.", { parent });
    };
});"#;

#[test]
fn before_chat_steps_fill_the_widgets_form_and_not_the_pages() {
    let site = with_decoys(FORM_BEFORE_CHAT);
    let steps = json!([
        { "fill": "Name", "with": "QA" },
        { "fill": "Email", "with": "qa@example.com" },
        { "fill": "Topic", "with": "Billing" },
        { "click": "I agree" },
        { "click": "Start chat" },
    ]);
    run(&with(asking(&site, &HOURS), widget(json!({ "before_chat": steps })))).assert_passed();
    assert_eq!(site.heard(), ["QA,qa@example.com,Billing,on", "Hello", "When do you open?"]);
}

#[test]
fn a_form_with_no_steps_is_reported_with_its_fields() {
    let site = with_decoys(FORM_BEFORE_CHAT);
    assert_eq!(
        run(&asking(&site, &HOURS)).assert_reports("with the fields \"Name\", \"Email\", \"Topic").ending(),
        "BLOCKED case 3"
    );
    let wrong_step =
        run(&with(asking(&site, &HOURS), widget(json!({ "before_chat": [{ "fill": "Phone", "with": "1" }] }))));
    assert_eq!(wrong_step.assert_reports("fill \"Phone\" could not be done").ending(), "BLOCKED case 3");
    assert_eq!(site.heard(), [""; 0]);
}

#[test]
fn selectors_override_every_part_of_the_search() {
    let site = Site::with_script(
        r#"launcher((holder) => {
            const chat = mount(async (text, chat) => {
                chat.panel.classList.add("working");
                chat.say("Noise that is no reply.").className = "aside";
                chat.say("We open");
                await sleep(text === "Hello" ? 100 : 5000);
                chat.panel.classList.remove("working");
                return "at 9am.";
            }, { parent: holder.attachShadow({ mode: "closed" }), input: '<input type="search" placeholder="Search">', answersProbe: false });
            chat.send.textContent = "Attach";
        }, '<span id="way-in">x1</span>');"#,
    );
    let selectors =
        json!({ "trigger": "#way-in", "input": ".c input", "send": ".c button", "reply": ".d", "busy": ".working" });
    let run = run(&with(asking(&site, &HOURS), json!({ "widget": { "selectors": selectors } })));
    assert_eq!(run.assert_passed().replies(), ["We open\n\nat 9am."]);
    let broken = crate::support::run(&with(asking(&site, &HOURS), widget(json!({ "selectors": { "input": "a[" } }))));
    assert_eq!(broken.assert_reports("is not a CSS selector").ending(), "BLOCKED case 3");
}

#[test]
fn a_bot_wall_is_named_and_left_alone() {
    let site = Site::with_pages(&[(
        "/",
        page(
            r#"<h1>Verify you are human</h1><label><input type="checkbox" onclick="fetch('/decoy')">I am not a robot</label>"#,
            "",
        ),
    )]);
    assert_eq!(run(&asking(&site, &HOURS)).assert_reports("CAPTCHA").ending(), "BLOCKED case 3");
    assert_eq!(site.heard(), [""; 0]);
}

#[test]
fn locale_viewport_and_user_agent_reach_the_page() {
    let site = Site::with_script(
        r#"mount(() => `${navigator.language} ${innerWidth} by ${innerHeight} ${navigator.userAgent}.`);"#,
    );
    let case = with(
        asking(&site, &[("Who?", "by")]),
        json!({ "locale": "de-CH", "viewport": "500x700", "user_agent": "Probe/1" }),
    );
    assert_eq!(run(&case).replies(), ["de-CH 500 by 700 Probe/1."]);
}

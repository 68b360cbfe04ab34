//! Each action on a page, driven by the official MCP client.

use crate::mcp::{session, text};
use crate::support::*;
use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};

/// Makes the calls, and gives the text of each answer, with "ERROR " before that of a failed one.
fn answers(app: &App, calls: Value) -> Vec<String> {
    let tester = |tester| app.configure(tester).file("fixtures/a.csv", "tea,3").file(".env", "A=1");
    let answers = session(tester, &[&app.site.url], calls);
    let written = |answer: &Value| format!("{}{}", if answer["isError"] == true { "ERROR " } else { "" }, text(answer));
    answers.as_array().unwrap().iter().map(written).collect()
}

fn script(code: &str) -> Value {
    json!(["run_host_script", { "script": code }])
}

fn interact(action: &str, arguments: Value) -> Value {
    json!(["interact", with(arguments, json!({ "action": action }))])
}

fn control(action: &str, arguments: Value) -> Value {
    json!(["control_browser", with(arguments, json!({ "action": action }))])
}

const EVENTS: &str = "window.events = [];";
const READ_EVENTS: &str = "return events.join('; ');";

#[test]
fn the_references_of_a_snapshot_lead_to_their_elements_in_frames_and_shadow_roots_too() {
    let row = |title| format!("<li><input type=checkbox onclick='events.push(`{title}`)'><span>{title}</span></li>");
    let body = format!(
        r#"<h1>Todos</h1><label>Name <input value=Ada></label><input type=password aria-label=Secret value=hunter2hunter2>
        <ul>{}{}</ul><p><b>2</b> items left</p><button hidden>Gone</button><div id=host></div>
        <iframe srcdoc="<button onclick='parent.events.push(`framed`)'>Framed</button>"></iframe>"#,
        row("Milk"),
        row("Tea")
    );
    let setup = r#"window.events = []; host.attachShadow({ mode: "closed" }).innerHTML = "<button onclick='events.push(`shadow`)'>Inner</button>";"#;
    let calls = json!([
        ["take_snapshot", {}],
        ["click", { "target": r#"{{checkbox (@\w+)\n *"Tea"}}"# }],
        ["click", { "target": r#"{{"Framed" (@\w+)}}"# }],
        ["click", { "target": r#"{{"Inner" (@\w+)}}"# }],
        ["type", { "target": r#"{{"Name" ="Ada" (@\w+)}}"#, "text": "Grace" }],
        script("document.querySelector('li').remove(); return events.join('; ') + document.querySelector('input').value;"),
        ["click", { "target": r#"{{checkbox (@\w+)\n *"Milk"}}"# }],
    ]);
    let answers = answers(&App::new(&body, setup), calls);
    assert_holds(&answers[0], &["page \"Shop\"\n", "heading \"Todos\" h1", "\"2 items left\""]);
    assert!(!answers[0].contains("Gone") && !answers[0].contains("hunter2"), "{}", answers[0]);
    assert_eq!((answers[0].matches("Name").count(), answers[0].matches("Framed").count()), (1, 1), "{}", answers[0]);
    assert_eq!(answers[5], "Tea; framed; shadowGrace");
    assert_holds(&answers[6], &["ERROR ", "take a new snapshot"]);
}

#[test]
fn the_mouse_hovers_double_clicks_and_drags() {
    let body = r#"<style>.card button { display: none } .card:hover button { display: inline }</style>
        <p class=card>Card <button onclick="events.push('removed')">Remove</button></p>
        <p ondblclick="events.push('edit')" oncontextmenu="events.push('menu')">Title</p>
        <p draggable=true ondragstart="event.dataTransfer.setData('text', 'task')">Task</p>
        <p style="margin-top:1500px" ondragover="event.preventDefault()" ondrop="events.push(event.dataTransfer.getData('text'))">Done</p>
        <p style="width:60px" onpointerdown="this.setPointerCapture(event.pointerId); this.from = event.x"
           onpointerup="events.push(Math.round(event.x - this.from))">Knob</p>"#;
    let calls = json!([
        interact("hover", json!({ "target": ".card" })),
        ["click", { "target": "Remove" }],
        interact("double_click", json!({ "target": "Title" })),
        ["click", { "target": "Title", "rightButton": true }],
        interact("drag", json!({ "target": "Task", "to": "Done" })),
        interact("drag", json!({ "target": "Knob", "dx": 120 })),
        script(READ_EVENTS),
    ]);
    assert_eq!(answers(&App::new(body, EVENTS), calls)[6], "removed; edit; menu; task; 120");
}

#[test]
fn lists_sliders_files_and_prompts_take_their_values() {
    let note = "onchange=\"this.files[0].text().then((text) => events.push(`${this.files[0].name} ${text}`))\"";
    let body = format!(
        r#"<select multiple aria-label=Teas onchange="events.push([...this.selectedOptions].map((one) => one.text))"><option>Green<option>Black<option>Mint</select>
        <button role=combobox aria-label=Size onclick="menu.hidden = false"></button><p id=menu hidden><span role=option onclick="events.push('large')">Large</span></p>
        <label>Volume <input type=range max=10 oninput="events.push(this.value)"></label>
        <label>Order <input type=file hidden {note}></label>
        <input id=picker type=file hidden {note}><button onclick="picker.click()">Attach</button>
        <button onclick="events.push(prompt('Name?', 'none'))">Rename</button>"#
    );
    let calls = json!([
        interact("select_option", json!({ "target": "Teas", "labels": ["Green", "mint"] })),
        interact("select_option", json!({ "target": "Size", "labels": ["Large"] })),
        ["type", { "target": "Volume", "text": "7" }],
        interact("upload_files", json!({ "target": "Order", "paths": ["fixtures/a.csv"] })),
        interact("upload_files", json!({ "target": "Attach", "fileName": "b.txt", "content": "hé" })),
        ["click", { "target": "Rename", "promptText": "Ada" }],
        script(READ_EVENTS),
        interact("upload_files", json!({ "target": "Order", "paths": [".env"] })),
        ["run_app_script", { "script": "await page.upload('Order', ['fixtures/a.csv']);" }],
        ["run_app_script", { "script": "await page.select('Teas', 'Black'); return await page.snapshot();" }],
    ]);
    let answers = answers(&App::new(&body, EVENTS), calls);
    assert_eq!(answers[6], "Green,Mint; large; 7; a.csv tea,3; b.txt hé; Ada");
    assert_holds(&answers[7], &["ERROR .env is not readable"]);
    assert_holds(&answers[8], &["ERROR ", "`workspace`, which is not granted"]);
    assert_holds(&answers[9], &["option \"Black\" selected", "slider \"Volume\" =\"7\" 0..10"]);
}

#[test]
fn a_target_that_is_hidden_covered_or_ambiguous_is_an_error_that_says_so() {
    let body = r#"<p>Milk <button onclick="events.push(1)">Delete</button></p><p>Tea <button onclick="events.push(2)">Delete</button></p>
        <button hidden>Pay</button><a href=#x><button>Help</button></a>
        <p style="position:relative"><button>Save</button><span id=veil style="position:absolute;inset:-5px">Loading</span></p>"#;
    let calls = json!([
        ["click", { "target": "Delete" }],
        ["click", { "target": "Pay" }],
        ["click", { "target": "Save" }],
        ["click", { "target": "Delete", "index": 1 }],
        ["click", { "target": "Help" }],
        script("expect(events.join() === '2', 'only one was clicked'); expect(false, 'a wish');"),
        ["interact", { "action": "shake" }],
    ]);
    let answers = answers(&App::new(body, EVENTS), calls);
    assert_holds(&answers[0], &["ERROR \"Delete\" is ambiguous", "1: <button> in \"Tea Delete\""]);
    assert_holds(&answers[1], &["ERROR \"Pay\" is hidden"]);
    assert_holds(&answers[2], &["ERROR \"Save\" is covered", "<span#veil> Loading"]);
    assert!(!answers[4].starts_with("ERROR"), "{}", answers[4]);
    assert_holds(&answers[5], &["ERROR DID NOT HOLD: a wish", "Held: only one"]);
    assert_holds(&answers[6], &["ERROR `action` must be one of double_click, hover"]);
}

#[test]
fn an_action_ends_only_when_its_timer_its_request_and_its_socket_have_had_their_effect() {
    let body = "<button id=a>Timer</button><button id=b>Request</button><button id=c>Socket</button><p id=out></p>";
    let setup = r#"const socket = await connect();
        a.onclick = () => setTimeout(() => setTimeout(() => (out.textContent = "timer"), 60), 60);
        b.onclick = async () => (out.textContent = (await (await request("", "request", { wait: 600 })).json()).reply);
        c.onclick = () => socket.push([[80, "socket"]]);
        socket.onmessage = ({ data }) => (out.textContent = data);"#;
    let code = "const seen = []; for (const name of ['Timer', 'Request', 'Socket']) { await click(name); seen.push(out.textContent); } return seen.join();";
    assert_eq!(answers(&App::new(body, setup), json!([script(code)])), ["timer,request,socket"]);
}

#[test]
fn a_condition_is_waited_for_and_one_that_never_comes_is_an_error() {
    let body = "<p id=state>Loading</p><button disabled>Pay</button>";
    let calls = json!([
        script("setTimeout(() => { state.textContent = 'Ready'; history.pushState(0, '', '/paid'); document.querySelector('button').disabled = false; }, 1500);"),
        ["wait_for", { "target": "Pay", "state": "enabled" }],
        ["read_text", { "target": "#state" }],
        ["wait_for", { "text": "Loading", "state": "hidden", "url": "/paid" }],
        ["wait_for", { "target": "#state", "text": "Never", "timeoutMs": 200 }],
    ]);
    let answers = answers(&App::new(body, ""), calls);
    assert_eq!(answers[2], "Ready");
    assert_holds(&answers[3], &["waitedMs"]);
    assert_eq!(answers[4], "ERROR \"#state\" with the text \"Never\" was not shown within 200 ms.");
}

#[test]
fn the_viewport_tabs_and_mocks_can_be_set_and_undone() {
    let other = Site::with_script("");
    let routes = Router::new().route("/api/teas", get("real"));
    let app = App::with_routes(
        "<meta name=viewport content='width=device-width'><a href=/help target=_blank>Help</a>",
        "",
        routes,
    );
    let screen =
        script("return [innerWidth, navigator.maxTouchPoints > 0, /Mobile/.test(navigator.userAgent)].join();");
    let ask = |url: &str, options: &str| {
        script(&format!(
            "return fetch('{url}', {{ {options} }}).then(async (got) => `${{got.status}} ${{await got.text()}}`, () => 'down');"
        ))
    };
    let calls = json!([
        control("set_viewport", json!({ "device": "phone" })),
        screen,
        control("open_tab", json!({ "path": "/cart" })),
        screen,
        control("set_viewport", json!({ "width": 900, "height": 600 })),
        screen,
        ["navigate", { "path": "/checkout" }],
        control("select_tab", json!({ "index": 0 })),
        ["click", { "target": "Help" }],
        control("close_tab", json!({ "index": 1 })),
        control("mock_request", json!({ "url": "/api/*s", "status": 503, "body": r#"{"busy":true}"# })),
        ask("/api/teas", ""),
        control("mock_request", json!({ "url": "/orders", "method": "put", "body": "stored" })),
        ask(&format!("{}orders", other.url), "method: 'PUT', headers: { 'x-id': '1' }"),
        control("mock_request", json!({ "url": "/api/teas", "fail": true })),
        ask("/api/teas", ""),
        control("clear_mocks", json!({})),
        ask("/api/teas", ""),
        control("list_tabs", json!({})),
    ]);
    let answers = answers(&app, calls);
    let tabs = |at: usize| {
        let tabs: Vec<Value> = serde_json::from_str(&answers[at]).unwrap();
        let written =
            |tab: &Value| format!("/{} {}", tab["url"].as_str().unwrap().replace(&app.site.url, ""), tab["selected"]);
        tabs.iter().map(written).collect::<Vec<_>>().join(", ")
    };
    assert_eq!([1, 3, 5].map(|at| &*answers[at]), ["390,true,true", "390,true,true", "900,false,false"]);
    assert_eq!([7, 9, 18].map(tabs), ["/ true, /checkout false", "/ false, /help true", "/ false, /help true"]);
    assert_eq!([11, 13, 15, 17].map(|at| &*answers[at]), ["503 {\"busy\":true}", "200 stored", "down", "200 real"]);
}

#[test]
fn stack_traces_name_the_source_by_an_inline_map_and_by_one_in_a_file() {
    use base64::Engine;

    let map = |source| format!(r#"{{"version":3,"sources":["{source}"],"names":[],"mappings":"AAwCE"}}"#);
    let inline = base64::engine::general_purpose::STANDARD.encode(map("webpack://shop/./src/pay.ts"));
    let bundle = |name, address| format!("function {name}() {{ null.total; }}\n//# sourceMappingURL={address}");
    let routes = Router::new()
        .route("/pay.js", get(bundle("pay", format!("data:application/json;charset=utf-8;base64,{inline}"))))
        .route("/dist/add.js", get(bundle("add", "add.js.map".into())))
        .route("/dist/add.js.map", get(map("../src/add.ts")));
    let app = App::with_routes(
        "<script src=/pay.js></script><script src=/dist/add.js></script><button onclick=pay()>Pay</button>",
        "",
        routes,
    );
    let answers = answers(&app, json!([["click", { "target": "Pay" }], ["get_console_logs", {}], script("add();")]));
    assert_holds(&answers[0], &["IN THE PAGE: Uncaught TypeError", "at pay (src/pay.ts:41:3)"]);
    assert_holds(&answers[1], &["(src/pay.ts:41): Uncaught", "at pay (src/pay.ts:41:3)"]);
    assert_holds(&answers[2], &["ERROR TypeError", "at add (src/add.ts:41:3)"]);
}

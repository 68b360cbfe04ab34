//! `dev` on a stand-in for xOpat, with no settings but its module's own `include.json`.

use crate::support::*;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

fn xopat(dev_mode: bool) -> Site {
    let rpc = async move |Path(method): Path<String>, headers: HeaderMap, Json(body): Json<Value>| {
        let has = |name: &str, value: &str| headers.get(name).is_some_and(|given| given == value);
        let refusal = |code: &str| (StatusCode::FORBIDDEN, Json(json!({ "ok": false, "code": code })));
        let entries = [(1, "info", "Server started"), (2, "error", "Tile 4/2 is missing")]
            .into_iter()
            .filter(|(id, ..)| Some(*id) > body["args"][0]["afterId"].as_u64())
            .map(|(id, level, message)| json!({ "id": id, "level": level, "timestamp": "2026-07-01T10:00:00.000Z", "message": message, "source": "tiles" }));
        let result = match &*method {
            _ if !has("cookie", "xopat_session=s1") || !has("x-xopat-csrf", "c1") => return refusal("RPC_BAD_CSRF"),
            _ if !dev_mode => return refusal("RPC_DEV_MODE_REQUIRED"),
            "getStatus" => {
                json!({ "devMode": true, "version": "3.0.0", "startedAt": "2026-07-01T10:00:00.000Z", "registry": { "pluginCount": 4 } })
            }
            _ => json!({ "devMode": true, "entries": entries.collect::<Vec<_>>(), "nextAfterId": 2, "hasMore": false }),
        };
        (StatusCode::OK, Json(json!({ "ok": true, "result": result })))
    };
    let page = format!(
        "<div id=slide><canvas></canvas></div><h1></h1><canvas id=label style='background: red'></canvas>\
         <script>window.XOPAT_CSRF_TOKEN = \"c1\";{}</script>",
        include_str!("support/xopat.js")
    );
    let front = get(([("set-cookie", "xopat_session=s1; HttpOnly")], Html(page)));
    let routes = Router::new().route("/", front).route("/studies", get("Kovar^Petr"));
    Site::with_routes(routes.route("/__rpc/server/core/{method}", post(rpc)))
}

fn run_on(url: &str, model: &Model, mode: &str, flags: &[&str]) -> Run {
    let settings = format!(
        "{{\n  \"id\": \"chat-based-tester\", // the module\n  \"devOnly\": true,\n  \"scriptTimeoutSeconds\": 3,\n  \"defaultTestMode\": \"{mode}\"\n}}"
    );
    model
        .tester()
        .file("modules/chat-based-tester/include.json", settings)
        .run(&[&["dev", url, "--prompt", "Check the viewer."], flags].concat())
}

fn block(tag: &str, script: &str) -> String {
    format!("```{tag}\n{script}\n```")
}

#[test]
fn status_and_logs_come_through_the_rpc_and_both_blocks_run_in_the_page() {
    let script = "return [(await host.getServerStatus()).registry.pluginCount, (await getServerLogs({ afterId: 1 })).entries.map((one) => one.message), inspectRuntime().activeViewerId];";
    let model = Model::saying(&[block("xopat-host-script", script), block("xopat-script", "return VIEWER.uniqueId;")]);
    let run = run_on(&xopat(true).url, &model, "host", &[]);
    assert_eq!(
        (run.returned(0), run.scripts("text")[1]),
        (json!([4, ["Tile 4/2 is missing"], "viewer-1"]), "viewer-1")
    );
    assert_holds(
        &model.calls()[0].messages[0],
        &["3.0.0", "[2026-07-01T10:00:00.000Z] ERROR (tiles): Tile 4/2 is missing"],
    );
    assert!(!model.calls()[0].instructions.contains("getZoom"));
}

#[test]
fn scripts_run_in_its_own_sandbox_and_its_flags_are_put_back() {
    let scripts = [
        "expect(await viewer.getZoom() > 1, 'it is zoomed in'); return typeof WorkerGlobalScope;",
        "expect(false, 'it is told before a loop'); for (;;);",
    ];
    let mut replies = scripts.map(|script| block("xopat-script", script)).to_vec();
    replies.push(block("xopat-host-script", "return 1"));
    let (site, model) = (xopat(true), Model::saying(&replies));
    let run = run_on(&site.url, &model, "scripting", &[]);
    assert_eq!((run.scripts("status"), run.scripts("text")[0]), (vec!["returned", "threw", "refused"], "function"));
    assert_holds(&run.stdout, &["Step 2 expected: it is told before a loop", "Expectations that held: 1 of 2"]);
    assert_holds(&model.calls()[0].instructions, &["viewer.getZoom(): unknown"]);
    let count = |event: &str| site.heard().iter().filter(|heard| heard.starts_with(event)).count();
    assert!(count("cleared patient.") > 0);
    assert_eq!(count("set patient."), count("cleared patient."));
}

const SLIDE: &str = "?slides=ward%204/H-7731_Dvorak.svs";
const ABOUT_THE_PATIENT: [&str; 3] = [
    "const info = await application.getGlobalInfo(); return [info, await application.setActiveViewer('viewer-1')];",
    "await patient.getSlidePaths()",
    "const alias = patient; await alias.getPatientMetadata()",
];

fn assert_anonymous(model: &Model, run: &Run) {
    let sent = model.calls().pop().unwrap();
    let all = format!("{}{:?}{:?}", sent.instructions, sent.messages, run.scripts("text")).to_lowercase();
    for word in ["dvorak", "alena", "h-7731", "19510412", "kovar"] {
        assert!(!all.contains(word), "{word} is in {all}");
    }
}

#[test]
fn its_own_grant_of_patient_is_not_the_users_consent() {
    let (site, model) = (xopat(true), Model::saying(&ABOUT_THE_PATIENT.map(|script| block("xopat-script", script))));
    let run = run_on(&format!("{}{SLIDE}", site.url), &model, "scripting", &[]);
    assert_eq!(run.returned(0), json!([{ "contextId": "viewer-1", "imageName": "viewer-1" }, true]));
    assert_eq!(run.scripts("status")[1..], ["threw"; 2]);
    assert_holds(run.scripts("text")[1], &["`patient` is not granted"]);
    assert!(!site.heard().contains(&"called patient".into()) && !model.calls()[0].instructions.contains("patient"));
    assert_anonymous(&model, &run);
}

#[test]
fn patient_data_is_sent_once_the_user_grants_it() {
    let model = Model::saying(&ABOUT_THE_PATIENT.map(|script| block("xopat-script", script)));
    let run = run_on(&xopat(true).url, &model, "scripting", &["--grant", "patient,workspace"]);
    assert_eq!((&run.returned(0)[0]["imageName"], &run.returned(0)[1]), (&json!("Alena Dvorak, skin"), &json!(true)));
    assert_holds(&run.scripts("text").concat(), &["ward 4/H-7731_Dvorak.svs", "19510412"]);
    assert!(!run.stderr.contains("warning"));
}

#[test]
fn host_mode_withholds_it_from_text_logs_requests_and_pictures() {
    let scripts = [
        "expect(true, document.querySelector('h1').innerText);\n\
         return [await readText(), location.href, APPLICATION_CONTEXT.config, APPLICATION_CONTEXT.sessionName, await getConsoleLogs(), await getNetworkLog()];",
        "return [label.toDataURL(), await capturePageScreenshotDataUrl()];",
        "document.querySelector('h1').remove(); label.remove(); return await capturePageScreenshotDataUrl();",
    ];
    let (site, model) = (xopat(true), Model::saying(&scripts.map(host)));
    let run = run_on(&format!("{}{SLIDE}", site.url), &model, "host", &[]);
    assert_eq!(run.returned(0)[0], "viewer-1");
    assert_anonymous(&model, &run);
    let entries = run.result["entries"].as_array().unwrap();
    let pictures: Vec<_> = entries.iter().filter_map(|entry| entry["images"].as_array()).flatten().collect();
    assert!(pictures.len() == 2 && pictures[0] == pictures[1], "the name or the label is in the picture");
}

#[test]
fn it_is_refused_when_its_server_reports_no_development_mode() {
    let model = Model::saying(&[]);
    let run = run_on(&xopat(false).url, &model, "host", &[]);
    assert_eq!((run.exit, model.calls().len()), (Some(3), 0));
    assert_holds(&run.stderr, &["RPC_DEV_MODE_REQUIRED"]);
}

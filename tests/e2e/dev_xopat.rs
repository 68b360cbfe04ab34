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
        let refusal = |status, code: &str| (status, Json(json!({ "code": code })));
        let entries = [(1, "info", "Server started"), (2, "error", "Tile 4/2 is missing")]
            .into_iter()
            .filter(|(id, ..)| Some(*id) > body["args"][0]["afterId"].as_u64())
            .map(|(id, level, message)| json!({ "id": id, "level": level, "timestamp": "2026-07-01T10:00:00.000Z", "message": message, "source": "tiles" }));
        let result = match &*method {
            _ if !has("cookie", "xopat_session=s1") || !has("x-xopat-csrf", "c1") => {
                return refusal(StatusCode::FORBIDDEN, "RPC_BAD_CSRF");
            }
            _ if !dev_mode => return refusal(StatusCode::NOT_FOUND, "RPC_UNKNOWN_TARGET"),
            "getStatus" => {
                json!({ "devMode": true, "version": "3.0.0", "startedAt": "2026-07-01T10:00:00.000Z", "registry": { "pluginCount": 4 } })
            }
            _ => json!({ "devMode": true, "entries": entries.collect::<Vec<_>>(), "nextAfterId": 2, "hasMore": false }),
        };
        (StatusCode::OK, Json(json!({ "ok": true, "result": result })))
    };
    let page = format!(
        "<nav style='position: absolute; padding: 30px; background: blue'></nav>\
         <div id=slide><canvas></canvas></div><h1></h1><canvas id=label style='background: red'></canvas>\
         <script>window.XOPAT_CSRF_TOKEN = \"c1\";{}</script>",
        include_str!("support/xopat.js")
    );
    let front = get(([("set-cookie", "xopat_session=s1; HttpOnly")], Html(page)));
    let setup = get(Html("<title>Visualization Developer Setup</title><a href=/>Ready!</a>"));
    let routes = Router::new().route("/", front).route("/dev_setup", setup).route("/studies", get("Kovar^Petr"));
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
    assert!(!run.scripts("text")[1].contains("blob:"));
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
    for path in ["", "dev_setup"] {
        let site = xopat(false);
        let run = run_on(&format!("{}{path}", site.url), &model, "host", &[]);
        assert_eq!((run.exit, model.calls().len()), (Some(3), 0));
        assert_holds(&run.stderr, &["RPC_UNKNOWN_TARGET", "add `--dev`"]);
    }
}

#[test]
fn its_setup_page_is_admitted_and_leads_to_the_viewer() {
    let scripts = ["return [document.title, chatModule];", "await click('Ready!');", "return await readText();"];
    let (site, model) = (xopat(true), Model::saying(&scripts.map(host)));
    let run = run_on(&format!("{}dev_setup", site.url), &model, "host", &[]);
    assert_eq!((run.returned(0), run.scripts("text")[2]), (json!(["Visualization Developer Setup", null]), "viewer-1"));
    assert_anonymous(&model, &run);
}

#[test]
fn a_reload_keeps_the_session_that_the_page_wrote_into_its_address() {
    let scripts = [
        "window.isOld = true; return location.search + location.hash.slice(0, 4);",
        "await navigate();",
        "return [typeof isOld, APPLICATION_CONTEXT.config.data];",
    ];
    let (site, model) = (xopat(true), Model::saying(&scripts.map(host)));
    let run = run_on(&format!("{}?slides=other.svs", site.url), &model, "host", &["--grant", "patient"]);
    assert_eq!((run.scripts("text")[0], run.scripts("status")[1]), ("#%7B", "navigated"));
    assert_eq!(run.returned(2), json!(["undefined", ["other.svs"]]));
}

#[test]
fn a_consent_dialog_is_declined_by_name_in_both_modes_and_never_opens() {
    let in_page = "const visualization = APPLICATION_CONTEXT.Scripting.getApi('visualization');";
    for (mode, start) in [("scripting", ""), ("host", in_page)] {
        let scripts = [
            "visualization.addVisualization({}).catch(String); return 'it goes on after the script';",
            "await visualization.setActiveVisualization(0);",
            "await visualization.addVisualization({});",
        ];
        let replies = scripts.map(|script| block("xopat-script", &format!("{start}{script}")));
        let (site, model) = (xopat(true), Model::saying(&replies));
        let run = run_on(&site.url, &model, mode, &[]);
        assert_eq!(run.scripts("status"), ["returned", "threw", "threw"]);
        assert_holds(run.scripts("text")[1], &["consent dialog \"Allow visualization switch?\" was declined"]);
        assert_holds(run.scripts("text")[2], &["consent dialog \"Review proposed visualization (add)\" was declined"]);
        assert!(!site.heard().iter().any(|event| event.starts_with("opened") || event == "changed"));
    }
}

#[test]
fn a_person_still_gets_the_consent_dialog_after_a_script_has_timed_out() {
    let scripts = [
        "const later = () => APPLICATION_CONTEXT.Scripting.getApi('visualization').setActiveVisualization(0).catch(String);\n\
         signal.addEventListener('abort', () => window.queueMicrotask(later)); await new Promise(() => {});",
        "return document.querySelector('dialog').textContent;",
    ];
    let model = Model::saying(&scripts.map(host));
    assert_eq!(run_on(&xopat(true).url, &model, "host", &[]).scripts("text")[1], "Allow visualization switch?");
}

const LONG_RESULT: &str = "const { data } = await visualization.captureState();\n\
    return { rows: Array.from({ length: 80 }, (_, index) => `row ${index}`), data, [data[0]]: 1 };";

#[test]
fn a_result_that_is_cut_is_read_by_its_handle_with_no_patient_data_in_any_part() {
    let scripts = [
        LONG_RESULT,
        "return (await application.readScriptResult('res-1', { path: 'rows[79]' })).slice;",
        "return [...(await application.readScriptResult('res-1', { offset: 700 })).slice].join(' ');",
        "return 'a'.repeat(9000) + 'end';",
        "return await application.readScriptResult('res-2', { offset: 9000 });",
    ];
    let model = Model::saying(&scripts.map(sandboxed));
    let run = run_on(&xopat(true).url, &model, "scripting", &[]);
    let texts = run.scripts("text");
    assert_holds(texts[0], &["\"handle\": \"res-1\"", "application.readScriptResult", "[… 30 more items]"]);
    assert_eq!(texts[1], "row 79");
    assert_holds(&texts[2].replace(' ', ""), &[r#""data":["viewer-1"],"viewer-1":1}"#]);
    assert_holds(texts[3], &["res-2", "more characters]"]);
    assert_eq!(run.returned(4), json!({ "slice": "end", "totalChars": 9003 }));
    assert_anonymous(&model, &run);
}

/// Each run has its grants, and ends when the model has been called so many times in all.
fn prompt_in_panel(model: &Model, runs: &[(&[&str], usize)]) {
    let site = xopat(true);
    let mut panel = model.tester().start_bare(&["dev", &site.url, "--mode", "scripting"]);
    let link = url::Url::parse(&panel.link()).unwrap();
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let opened = runtime.block_on(async { client.get(link.clone()).send().await }).unwrap();
    let mut cookie = opened.headers()["set-cookie"].to_str().unwrap().split("; ");
    let headers = [("cookie", cookie.next().unwrap()), ("content-type", "application/json")];
    let base = link.join(cookie.find_map(|part| part.strip_prefix("Path=")).unwrap()).unwrap();
    let post = |path: &str, body: &Value| ask(&format!("{base}{path}"), &headers, Some(body.to_string().into())).0;
    let setup: Value = serde_json::from_str(&ask(&format!("{base}setup"), &headers, None).1).unwrap();
    let prompt = with(setup["controls"].clone(), json!({ "prompt": "Read it." }));
    for (granted, calls) in runs {
        assert_eq!(post("consent", &json!({ "mode": "custom", "granted": granted })), 200);
        wait_until(|| post("run", &prompt) == 200);
        wait_until(|| model.calls().len() == *calls);
    }
    signal("INT", panel.child.id());
    panel.finish();
}

#[test]
fn a_handle_ends_with_the_grant_under_which_its_result_was_read() {
    let read =
        sandboxed("return [...(await application.readScriptResult('res-1', { path: 'data[0]' })).slice].join(' ');");
    let model = Model::saying(&[sandboxed(LONG_RESULT), read.clone(), REPORT.into(), read]);
    prompt_in_panel(&model, &[(&["patient"], 3), (&[], 5)]);
    assert_holds(model.calls()[2].newest(), &["D v o r a k"]);
    assert_holds(model.calls()[4].newest(), &["Unknown result handle"]);
}

#[test]
fn the_chat_module_is_loaded_for_a_script_that_names_it_and_its_answers_are_redacted() {
    let scripts = [
        "return typeof singletonModule('vercel-ai-chat-sdk');",
        "return [chatModule.id, await chatModule.executeAssistantScript('return await patient.getSlidePaths()')];",
        "const chatModule = 'its own'; return chatModule;",
    ];
    let model = Model::saying(&scripts.map(host));
    let run = run_on(&xopat(true).url, &model, "host", &[]);
    assert_eq!((run.scripts("text")[0], run.scripts("text")[2]), ("undefined", "its own"));
    assert_eq!(run.returned(1), json!(["vercel-ai-chat-sdk", { "serverPath": "viewer-1" }]));
    assert_holds(&model.calls()[0].messages[0], &["`chatModule`"]);
    assert_anonymous(&model, &run);
}

#[test]
fn the_viewers_screenshot_is_the_slide_with_nothing_on_top() {
    let script = "const url = await captureViewerScreenshotDataUrl();\n\
        const picture = await createImageBitmap(await (await fetch(url)).blob());\n\
        const copy = new OffscreenCanvas(picture.width, picture.height).getContext('2d');\n\
        copy.drawImage(picture, 0, 0);\n\
        return [picture.width, picture.height, copy.getImageData(5, 5, 1, 1).data, url];";
    let (site, model) = (xopat(true), Model::saying(&[host(script)]));
    let tester = model.tester().file("chatbot-tester.toml", "[dev]\ndefaultAttachScreenshot = true");
    let run = tester.run(&["dev", &site.url, "--prompt", "Look."]);
    assert_eq!(run.returned(0), json!([300, 150, [0, 255, 0, 255], "[image 1, attached]"]));
    let entries = run.result["entries"].as_array().unwrap();
    let pictures: Vec<_> = entries.iter().filter_map(|entry| entry["images"].as_array()).flatten().collect();
    assert!(pictures.len() == 2 && pictures[0] == pictures[1], "the attached screenshot is another picture");
}

#[test]
fn the_console_has_the_apps_lines_and_none_about_our_sandbox_runs() {
    let model = Model::saying(&[sandboxed("return await viewer.getZoom();")]);
    prompt_in_panel(&model, &[(&[], 2), (&[], 3)]);
    let sent = model.calls()[2].messages.concat();
    assert_holds(&sent, &["The viewer ran getZoom"]);
    assert!(!sent.contains("SCRIPTING DEBUG"), "{sent}");
}

#[test]
fn its_documents_are_the_seed_although_its_ignore_rules_match_them() {
    let documents = [
        "AGENTS.md",
        "src/README.md",
        "src/MULTI_VIEWPORTS.md",
        "src/EVENTS.md",
        "src/classes/scripting/README.md",
        "modules/README.md",
        "plugins/README.md",
    ];
    let (site, model) = (xopat(true), Model::saying(&[]));
    let text = format!("Open H-7731_Dvorak.svs. {}", "Read on. ".repeat(400));
    let all = documents.iter().chain(&["README.md", "docker/README.md", "src/app.ts"]);
    let tester = all.fold(model.tester(), |tester, path| tester.file(path, &text));
    git(&tester.path(), &["init", "-q"]);
    git(&tester.path(), &["add", "."]);
    let tester = tester.file(".gitignore", "/modules/*\n/plugins/*");
    let tester = tester.file("chatbot-tester.toml", "[dev]\nsources = ['src/app.ts']");
    let run = tester.run(&["dev", &site.url, "--prompt", "Look."]);
    let titles = run.result["entries"].as_array().unwrap().iter().filter_map(|entry| entry["title"].as_str());
    let sent: Vec<_> = titles.filter_map(|title| Some(title.split_once(" (")?.0)).collect();
    assert_eq!(sent, [&documents[..1], &["src/app.ts"], &documents[1..]].concat());
    assert_anonymous(&model, &run);
}

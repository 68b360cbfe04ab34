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
        "<script>window.XOPAT_CSRF_TOKEN = \"c1\";{}</script><canvas></canvas>",
        include_str!("support/xopat.js")
    );
    let front = get(([("set-cookie", "xopat_session=s1; HttpOnly")], Html(page)));
    Site::with_routes(Router::new().route("/", front).route("/__rpc/server/core/{method}", post(rpc)))
}

fn run_on(url: &str, model: &Model, mode: &str) -> Run {
    let settings = format!(
        "{{\n  \"id\": \"chat-based-tester\", // the module\n  \"devOnly\": true,\n  \"scriptTimeoutSeconds\": 3,\n  \"defaultTestMode\": \"{mode}\"\n}}"
    );
    model.tester().file("modules/chat-based-tester/include.json", settings).run(&[
        "dev",
        url,
        "--prompt",
        "Check the viewer.",
    ])
}

fn block(tag: &str, script: &str) -> String {
    format!("```{tag}\n{script}\n```")
}

#[test]
fn status_and_logs_come_through_the_rpc_and_both_blocks_run_in_the_page() {
    let script = "return [(await host.getServerStatus()).registry.pluginCount, (await getServerLogs({ afterId: 1 })).entries.map((one) => one.message), inspectRuntime().activeViewerId];";
    let model = Model::saying(&[block("xopat-host-script", script), block("xopat-script", "return VIEWER.uniqueId;")]);
    let run = run_on(&xopat(true).url, &model, "host");
    assert_eq!((run.returned(0), run.scripts("text")[1]), (json!([4, ["Tile 4/2 is missing"], "slide-1"]), "slide-1"));
    assert_holds(
        &model.calls()[0].messages[0],
        &["3.0.0", "[2026-07-01T10:00:00.000Z] ERROR (tiles): Tile 4/2 is missing"],
    );
    assert!(!model.calls()[0].instructions.contains("getZoom"));
}

#[test]
fn scripts_run_in_its_own_sandbox_and_patient_is_never_borrowed() {
    let scripts = [
        "expect(await viewer.getZoom() > 1, 'it is zoomed in'); return typeof WorkerGlobalScope;",
        "await patient.getName()",
        "for (;;);",
    ];
    let mut replies = scripts.map(|script| block("xopat-script", script)).to_vec();
    replies.push(block("xopat-host-script", "return 1"));
    let (site, model) = (xopat(true), Model::saying(&replies));
    let run = run_on(&site.url, &model, "scripting");
    assert_eq!(
        (run.scripts("status"), run.scripts("text")[0]),
        (vec!["returned", "threw", "threw", "refused"], "function")
    );
    assert_holds(&run.stdout, &["Expectations that held: 1 of 1"]);
    let instructions = &model.calls()[0].instructions;
    assert!(instructions.contains("viewer.getZoom(): unknown") && !instructions.contains("patient"));
    let count = |event: &str| site.heard().iter().filter(|heard| *heard == event).count();
    assert!(count("granted viewer") > 0);
    assert_eq!((count("granted patient"), count("withdrew viewer")), (0, count("granted viewer")));
}

#[test]
fn a_sensitive_grant_that_the_user_made_there_is_kept() {
    let (site, model) = (xopat(true), Model::saying(&[block("xopat-script", "await patient.getName()")]));
    assert_eq!(run_on(&format!("{}?consented", site.url), &model, "scripting").scripts("text"), ["Test Patient"]);
    assert!(!site.heard().contains(&"withdrew patient".into()));
}

#[test]
fn it_is_refused_when_its_server_reports_no_development_mode() {
    let model = Model::saying(&[]);
    let run = run_on(&xopat(false).url, &model, "host");
    assert_eq!((run.exit, model.calls().len()), (Some(3), 0));
    assert_holds(&run.stderr, &["RPC_DEV_MODE_REQUIRED"]);
}

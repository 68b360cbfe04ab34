//! The console, the server's log and the requests.

use crate::support::*;
use axum::routing::{get, post};
use serde_json::{Value, json};

fn said(lines: &Value) -> Vec<&str> {
    lines.as_array().unwrap().iter().map(|line| line.as_str().unwrap().split_once("): ").unwrap().1).collect()
}

#[test]
fn the_console_takes_everything_from_every_frame_and_leaves_the_apps_own_buffer_alone() {
    let inner = axum::Router::new()
        .route("/inner", get(axum::response::Html("<script>console.info('from the frame')</script>")));
    let body = r#"<script>console.debug("first"); console.appTrace = ["own"]; const cart = { size: 1 }; console.warn("cart", cart); cart.size = 2;
        document.write(`<iframe src="http://localhost:${location.port}/inner"></iframe>`);
        Promise.reject(new Error("unhandled")); setTimeout(function pay() { null.total; });</script>"#;
    let script = "return [(await getConsoleLogs()).text, console.appTrace, String(console.log)];";
    let returned = App::with_routes(body, "", inner).run(&[host(script)], &[]).returned(0);
    let parts = [
        "DEBUG",
        "first",
        "cart {size: 1}",
        "from the frame",
        "Uncaught (in promise) Error: unhandled",
        "Uncaught TypeError",
        "at pay",
    ];
    assert_holds(returned[0].as_str().unwrap(), &parts);
    assert_eq!((&returned[1], &returned[2]), (&json!(["own"]), &json!("function log() { [native code] }")));
}

#[test]
fn lines_and_requests_outlast_a_change_of_route_and_a_reload_and_each_comes_once() {
    let read = "const { lines, nextAfterIndex } = await getConsoleLogs({ afterIndex: +sessionStorage.cursor || 0 });\n\
        sessionStorage.cursor = nextAfterIndex; return lines;";
    let scripts = [
        &format!("console.log('one'); await fetch('/status?early'); {read}"),
        "history.pushState(null, '', '/other'); console.log('two'); location.reload(); await sleep(5000);",
        &format!("console.log('three'); {read}"),
        "return [(await getConsoleLogs()).lines, (await getNetworkLog({ search: 'early' })).entries.length];",
    ];
    let run = App::new("", "").run(&scripts.map(host), &[]);
    assert_eq!((said(&run.returned(0)), said(&run.returned(2))), (vec!["one"], vec!["two", "three"]));
    assert_eq!((said(&run.returned(3)[0]), &run.returned(3)[1]), (vec!["one", "two", "three"], &json!(1)));
}

#[test]
fn a_flood_is_bounded_and_counted_and_its_one_error_is_shown() {
    let flood = "<script>for (let i = 0; i < 20000; i++) console.log('the same line'); console.error('the one error');</script>";
    let script = "let [cursor, read, dropped, page] = [1, 0, 0];\n\
        do { page = await getConsoleLogs({ afterIndex: cursor }); cursor = page.nextAfterIndex; read += page.lines.length; dropped += page.dropped; } while (page.hasMore);\n\
        return [read, dropped, cursor, page.totalBuffered];";
    let model = Model::saying(&[host(script)]);
    let run = App::new(flood, "").set("consoleLogBufferSize = 1000").start(model.tester(), &[]).finish();
    let first = &model.calls()[0].messages[0];
    assert_holds(first, &["[19001 lines were dropped from the buffer]", "the same line [999 times]", "the one error"]);
    assert!(first.len() < 2000, "{first}");
    assert_eq!(run.returned(0), json!([1000, 19000, 20001, 1000]));
    assert_eq!(model.calls()[1].messages.concat().matches("the one error").count(), 1);
}

#[test]
fn what_is_not_ticked_is_not_sent() {
    let off = "serverLogFile = 'a.log'\ndefaultIncludeServerLogs = false\ndefaultIncludeConsoleLogs = false\ndefaultIncludeWorkspaceDocs = false";
    let model = Model::saying(&[]);
    let tester = model.tester().file("a.log", "unwanted\n").file("README.md", "unwanted");
    App::new("", "console.log('unwanted')").set(off).start(tester, &[]).finish();
    assert!(!model.calls()[0].body.to_string().contains("unwanted") && !model.calls()[0].has_picture);
}

#[test]
fn a_failed_request_is_in_the_network_log_with_its_bodies_and_its_error_in_the_servers_log() {
    let routes = axum::Router::new().route("/pay", post((axum::http::StatusCode::CONFLICT, "sold out")));
    let body = "<button onclick=\"fetch('/pay', { method: 'POST', body: 'tea' }).then((answer) => answer.text())\">Pay</button>";
    let model = Model::saying(&[
        host("await click('Pay'); return (await getNetworkLog({ failedOnly: true })).entries;"),
        host("return await getServerLogs({ level: 'error' });"),
    ]);
    let tester = model.tester().file("log/app.log", "INFO up\nERROR no stock\n");
    let run = App::with_routes(body, "", routes).set("serverLogFile = 'log/app.log'").start(tester, &[]).finish();
    let (entries, server) = (run.returned(0), run.returned(1));
    assert_eq!(
        (&server["entries"][0]["message"], &server["entries"][1], &server["nextAfterId"]),
        (&json!("ERROR no stock"), &Value::Null, &json!(2))
    );
    assert_holds(&model.calls()[0].messages[0], &["New server log lines", "no stock"]);
    let fields = ["method", "status", "requestBody", "responseBody"].map(|field| entries[0][field].clone());
    assert_eq!((json!(fields), &entries[1]), (json!(["POST", 409, "tea", "sold out"]), &Value::Null));
}

#[test]
fn no_secret_of_ours_or_of_the_app_reaches_the_model_or_a_file() {
    let secrets = [MODEL_KEY, "app-s3cret-value-551", "db-pa55word-77"];
    let all = secrets.join(" ");
    let script = "return [document.body.innerText, await getConsoleLogs(), await getServerLogs(), await readWorkspaceFiles(['README.md', '.env'])];";
    let model = Model::saying(&[
        host(script),
        host("throw new Error(document.body.innerText)"),
        host("expect(false, document.body.innerText)"),
    ]);
    let tester = model.tester().env("DATABASE_URL", format!("postgres://shop:{}@db/shop", secrets[2]));
    let tester = tester
        .file(".env", format!("PAYMENT_KEY={}", secrets[1]))
        .file("README.md", &all)
        .file("a.log", format!("{all}\n"));
    let run =
        App::new(&all, &format!("console.error('{all}')")).set("serverLogFile = 'a.log'").start(tester, &[]).finish();
    let written = format!("{}{}{}{}", model.calls().pop().unwrap().body, run.result, run.stdout, run.stderr);
    assert!(
        written.contains("[redacted] [redacted] [redacted]") && secrets.iter().all(|secret| !written.contains(secret))
    );
}

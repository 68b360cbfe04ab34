//! The panel, driven in Chromium by `tests/referees/panel.mjs`.

use crate::support::*;

const HOSTILE: &str =
    r#"<img src=x onerror="document.title='owned'"></pre></li><script>document.title='owned'<\/script>"#;

/// Answers by the last word of the prompt, and closes after one step.
fn obliging() -> Model {
    Model::new(Wire::OpenAi, |call| {
        match call.newest().rsplit(['\n', ' ']).next().unwrap() {
        "stall" => Say::Stalled("Thinking **aloud** so".into()),
        "loop" => Say::Text(host("console.log('looping'); for (;;);")),
        "title" => Say::Text(host(
            "console.warn('logged by a step'); expect(false, 'a wish'); return [document.title, await capturePageScreenshotDataUrl()];",
        )),
        "table" => Say::Text("## Evidence\nIt *really* fails.\n> Slow\n- outer\n  - inner\n\n| Tea | Price |\n|---|--:|\n| <b>Green</b> | 2 * 3 * 4 |".into()),
        "sandbox" => Say::Text(sandboxed("return typeof document;")),
        "hostile" => Say::Text(format!(
            "{HOSTILE} ![a](/leak) [b](javascript:1)\n{}",
            host(&format!("expect(true, `{HOSTILE}`); return `{HOSTILE}`;"))
        )),
        _ => Say::Text(REPORT.into()),
    }
    })
}

fn drive(scenario: &str, model: &Model) {
    let app = App::new("<h1>The app</h1>", &format!("console.error(`{HOSTILE}`);"))
        .set("serverLogFile = 'a.log'\nmodels = ['openai/m2']");
    let tester = app.configure(model.tester()).file("a.log", format!("WARN \x1b[31m{HOSTILE}\n"));
    let mut started = tester.file("README.md", "A private plan").start_bare(&["dev", &app.site.url]);
    let outcome = referee("panel", &[scenario, &started.link(), &app.site.url], "");
    signal("INT", started.child.id());
    assert_eq!(started.finish().exit, Some(130));
    outcome.unwrap_or_else(|problem| panic!("{problem}"));
}

#[test]
fn a_double_click_starts_one_run_and_a_second_run_gets_only_the_new_lines() {
    let model = obliging();
    drive("run", &model);
    let calls = model.calls();
    assert_eq!(calls.len(), 3);
    assert_holds(calls[0].newest(), &["New console lines", "New server log lines"]);
    assert!(
        calls[2].newest().contains("logged by a step") && !calls[2].newest().contains("owned"),
        "{}",
        calls[2].newest()
    );
}

#[test]
fn stop_ends_a_stream_and_an_endless_script() {
    drive("stop", &obliging());
}

#[test]
fn another_mode_and_new_each_start_a_new_conversation() {
    let model = obliging();
    drive("modes", &model);
    let calls = model.calls();
    assert_eq!(calls.iter().map(|call| call.messages.len()).collect::<Vec<_>>(), [1, 3, 1, 3, 1]);
    assert!(calls[2].instructions.contains("page.click") && calls[4].newest().contains("owned"));
}

#[test]
fn what_was_unticked_stays_so_after_a_reload() {
    let model = obliging();
    drive("reload", &model);
    let sent = model.calls().pop().unwrap();
    assert!(sent.instructions.contains("You have 3 steps"));
    assert!(sent.newest().ends_with("Half a thought") && !sent.body.to_string().contains("owned"));
}

#[test]
fn source_is_sent_only_while_the_workspace_is_granted() {
    let model = obliging();
    drive("withdraw", &model);
    let has_source = |call: &Call| call.body.to_string().contains("A private plan");
    assert_eq!(model.calls().iter().map(has_source).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn markdown_is_drawn() {
    drive("markdown", &obliging());
}

#[test]
fn hostile_text_stays_text() {
    drive("hostile", &obliging());
}

#[test]
fn nothing_answers_without_the_token_or_from_another_origin() {
    let model = obliging();
    drive("strangers", &model);
    assert_eq!(model.calls().len(), 0);
}

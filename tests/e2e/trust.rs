//! Whoever edits a ticket or runs the bot gets no secret, and no say in how a report is drawn.

use crate::support::*;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::json;

fn naming(secret: &str) -> serde_json::Value {
    with(lacking_password(), json!({ "credentials": { "username": "qa", "password_env": secret } }))
}

/// With a browser that only leaves a file to show that it was started.
fn watched(tester: Tester) -> Tester {
    let started = tester.path().join("browser-started");
    tester.program("browser", &format!("touch {}", started.display())).env("CHATBOT_BROWSER", "browser")
}

#[test]
fn a_ticket_that_names_a_forbidden_secret_is_blocked_before_any_browser_starts() {
    for service in BOTH {
        for (secret, is_allowed) in
            [("GITHUB-TOKEN", false), ("AZURE_DEVOPS_TOKEN", false), ("DEPLOY_KEY", false), ("SHOP-LOGIN", true)]
        {
            let tracker = Tracker::with_case(service, &naming(secret));
            let tester = watched(tracker.tester()).env("DEPLOY_KEY", "planted-1").env("SHOP_LOGIN", "planted-2");
            let tester = tester.env("CHATBOT_ALLOWED_HOSTS", "127.0.0.1");
            let run = tester.env("CHATBOT_ALLOWED_SECRETS", "SHOP_LOGIN,GITHUB_TOKEN").run(&["run", &tracker.url()]);
            assert_eq!(run.list(".").contains(&"browser-started".into()), is_allowed, "{secret}");
            assert_eq!(run.ending() == "BLOCKED case 3" && tracker.report().contains(secret), !is_allowed, "{secret}");
        }
    }
}

#[test]
fn a_local_case_may_name_any_secret() {
    let run = watched(Tester::new()).env("DEPLOY_KEY", "planted-1").run_case(&naming("DEPLOY_KEY"));
    assert!(run.list(".").contains(&"browser-started".into()));
}

#[test]
fn a_tickets_page_must_be_on_an_allowed_host() {
    let tracker = Tracker::with_case(Service::GitHub, &json!({ "url": "http://127.0.0.1:9/", "widget": "auto" }));
    let run = watched(tracker.tester()).env("CHATBOT_ALLOWED_HOSTS", "localhost").run(&["run", &tracker.url()]);
    assert_eq!((run.ending(), run.list(".")), ("BLOCKED case 3".into(), vec!["bin".into(), "result.json".into()]));
    assert_holds(&tracker.report(), &["is not in CHATBOT"]);
}

#[test]
fn a_ticket_gets_no_password_and_no_saved_sign_in_until_hosts_are_listed() {
    let state = format!("{PROJECT}/tests/data/released/sign-in-v1.json");
    for (service, flags) in
        [(Service::GitHub, &[][..]), (Service::Azure("7.1"), &[]), (Service::GitHub, &["--state", &state])]
    {
        for hosts in ["", " , ", "127.0.0.1"] {
            let tracker = Tracker::with_case(service, &naming("CHATBOT-TEST-PASSWORD"));
            let tester = watched(tracker.tester()).env("CHATBOT_TEST_PASSWORD", "planted-1");
            let run = tester.env("CHATBOT_ALLOWED_HOSTS", hosts).run(&[&["run", &tracker.url()], flags].concat());
            let is_refused = run.ending() == "BLOCKED case 3" && tracker.report().contains("ALLOWED");
            let has_started = run.list(".").contains(&"browser-started".into());
            assert_eq!((has_started, is_refused), (hosts == "127.0.0.1", hosts != "127.0.0.1"), "{hosts:?} {flags:?}");
        }
    }
}

#[test]
fn tokens_in_addresses_are_in_no_output_and_a_new_token_keeps_the_baseline() {
    let site = Site::with_script(
        r#"const own = new URLSearchParams(location.search).get("guest");
        mount(async (text, chat) => {
            console.error(`Cannot load /avatar?size=2&u=Vb7${own.slice(3)}`);
            if (text === "Fail?") return void (await fetch(`/c/Lk9${own.slice(3)}/send`, { method: "POST", body: JSON.stringify({ text }) }));
            chat.say(`We open at 9am, ${own}. See https://a.example/?lang=de#s=Qw3${own.slice(3)} `)
                .append(element(`<a href="https://a.example/hours?page=2&k=Zx5${own.slice(3)}">or here</a>`));
        });"#,
    );
    let history = tempfile::tempdir().unwrap();
    let flags = ["--html", "a.html", "--junit", "a.xml", "--results", history.path().to_str().unwrap()];
    let runs = ["h4TnR8mWc2Yd6PfJs0Ue", "p1GzK5vXa9Bq3NhLr7Co"].map(|token| {
        let case = asking(&site, &[HOURS[0], ("Fail?", "9am")]);
        let case = with(case, json!({ "url": format!("{}?guest={token}&lang=de", site.url) }));
        let run = Tester::new().env("CHATBOT_LOG", "debug").run_case_with(&case, &flags);
        let stored =
            ignore::Walk::new(history.path()).flatten().filter_map(|file| std::fs::read_to_string(file.path()).ok());
        let files = ["a.html", "a.xml", "result.json", "chatbot-test-report.md"].map(|file| run.text(file));
        for output in stored.chain(files).chain([run.stdout.clone(), run.stderr.clone()]) {
            assert_eq!(output.replace('\u{2060}', "").lines().find(|line| line.contains(&token[3..])), None);
        }
        run
    });
    let kept = ["?guest=[redacted]&lang=de", "?page=2&k=[redacted]", "?size=2&u=[redacted]", "/c/[redacted]/send"];
    assert_holds(&runs[1].text("result.json"), &kept);
    assert_holds(&runs[1].stdout, &["0 newly failing", "0 not compared"]);
}

#[test]
fn a_token_follows_no_redirect_and_no_target_to_another_host() {
    for service in BOTH {
        let other = Tracker::with_case(service, &lacking_password());
        let redirect =
            Fault::new("GET", 301, "Moved").header("location", format!("{}/repos/shop/web/issues/42", other.origin));
        let tracker = Tracker::with_case(service, &lacking_password()).failing(redirect);
        assert_eq!(tracker.run().exit, Some(4));
        let elsewhere = format!("{}/tfs/Main/P/_workitems/edit/42", other.origin);
        assert_eq!((tracker.tester().run(&["run", &elsewhere]).exit, other.methods()), (Some(2), String::new()));
    }
}

fn forms(secret: &str) -> Vec<String> {
    let shifted = (0..3).flat_map(|offset| {
        let bytes = ["u".repeat(offset), secret.into()].concat();
        [STANDARD_NO_PAD, URL_SAFE_NO_PAD].map(|engine| engine.encode(&bytes)[4..20].to_owned())
    });
    shifted
        .chain([
            secret.into(),
            utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string(),
            secret[secret.len() - 10..].into(),
        ])
        .collect()
}

#[test]
fn planted_secrets_that_the_page_the_console_and_the_bot_echo_are_in_no_output() {
    const PASSWORD: &str = "p@ss/w0rd?planted>>5173";
    const KEY: &str = "sk-k3y-planted-??-9052";
    let secrets = [PASSWORD, TOKEN, RESULTS_TOKEN, KEY];
    let site = Site::behind_sign_in(&format!(
        r#"const leaks = {secrets:?}.flatMap((secret) => [secret, encodeURIComponent(secret), btoa(secret), btoa(`u:${{secret}}`)]);
        for (const leak of leaks) console.error((document.title = document.body.appendChild(element("<div style='font-size:6px'></div>")).textContent = leak));
        mount(async (text, chat) => {{
            if (text === "Fail?") return void (await fetch(`/${{leaks[1]}}/${{leaks[5]}}`, {{ method: "POST", body: JSON.stringify({{ text }}) }}));
            chat.say(`TypeError: ${{leaks.join(" ")}} `).append(element(`<a href="https://example.com/?a=${{leaks[13]}}">here</a>`));
            chat.offer(...leaks.slice(0, 6));
        }});"#
    ));
    let case = with(
        asking(&site, &[("Tell me?", "9am"), ("Fail?", "9am")]),
        json!({ "url": format!("{}?a={RESULTS_TOKEN}", site.url), "skip": ["conversation_continuity"], "credentials": { "username": "qa@example.com" } }),
    );
    for service in BOTH {
        let (tracker, results) = (Tracker::with_case(service, &case), GitServer::empty());
        let tester = tracker
            .tester()
            .envs(results.variables())
            .env("CHATBOT_ALLOWED_HOSTS", "127.0.0.1")
            .env("CHATBOT_TEST_PASSWORD", PASSWORD)
            .env("ANTHROPIC_API_KEY", KEY);
        let run = tester.env("CHATBOT_LOG", "trace").run(&["run", &tracker.url(), "--markdown", "report.md"]);
        assert!(run.replies()[0].matches("[redacted]").count() >= 16 && tracker.report().contains("[redacted]"));
        let stored = git(&results.folder(), &["log", "--patch", "trunk"]);
        assert_holds(&stored, &["[redacted]"]);
        let comments = tracker.state().comments.concat().concat();
        let outputs = [&run.stdout, &run.stderr, &run.text("report.md"), &run.text("result.json"), &comments, &stored];
        for (output, form) in outputs
            .iter()
            .flat_map(|output| secrets.iter().flat_map(|secret| forms(secret)).map(move |form| (output, form)))
        {
            assert_eq!(
                output.replace(['\\', '\u{2060}'], "").lines().find(|line| line.contains(&form)),
                None,
                "{form}"
            );
        }
    }
}

const HOSTILE: &str = "TypeError: @ana #7 GH-8 <img src=x> [a](b) | www.a.example ##vso[task.x] \u{1b}[2J\n````\n</details></pre>\n::error::x\n=1+1 ![b](c)";

/// What a renderer makes of the Markdown, other than code.
fn drawn(markdown: &str) -> String {
    let mut is_code = false;
    let part = |event| match event {
        Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
            is_code = !is_code;
            "\n".into()
        }
        Event::Start(Tag::Link { .. } | Tag::Image { .. }) => "<a>".into(),
        Event::Html(html) | Event::InlineHtml(html) => html.into_string(),
        Event::Text(text) if !is_code => text.replace('<', "&lt;"),
        _ => String::new(),
    };
    Parser::new_ext(markdown, Options::ENABLE_TABLES).map(part).collect()
}

#[test]
fn hostile_text_stays_text_everywhere() {
    let site = Site::with_script(&format!("mount(() => {} + '\\ud83d');", json!(HOSTILE)));
    let name = format!("=HYPERLINK(1) \"]\n## {HOSTILE}");
    let case = with(
        asking(&site, &[(&HOSTILE.replace(['\n', '\u{1b}'], " "), "<i>@bo</i>")]),
        json!({ "name": name, "skip": ["conversation_continuity", "empty_input_handling"] }),
    );
    let ours = regex::Regex::new("</?(details|summary|h[1-3]|p|ul|li|strong|i|blockquote|table|thead|tbody|tr|th|td)( open)?>|<!-- chatbot-tester \\w+ -->|<code[^<]*</code>|</?pre>").unwrap();
    for service in [Service::GitHub, Service::Azure("7.1"), Service::Azure("6.0")] {
        let tracker = Tracker::with_case(service, &case);
        let run = tracker.tester().run(&["run", &tracker.url(), "--results", "history", "--markdown", "report.md"]);
        assert_holds(run.replies()[0], &["<img src=x>", "````"]);
        let (notice, readme) = (tracker.state().comments[0][0].clone(), run.text("history/README.md"));
        for text in [&notice, &tracker.report(), &run.text("report.md"), &readme] {
            let shown = if text.starts_with('<') { text.clone() } else { drawn(text) };
            let shown = ours.replace_all(&shown, "");
            assert!(
                ["<", "@ana", "@bo", "#7", "GH-8", "www.a", "\u{1b}"].iter().all(|active| !shown.contains(active)),
                "{shown}"
            );
        }
        assert!(service == Service::GitHub || !tracker.report().contains("<img"));
        assert_eq!(readme.lines().filter(|line| line.starts_with("## ")).count(), 1);
        let folder = format!("history/results/{}", run.list("history/results")[0]);
        let table = run.text(&format!("{folder}/{}", run.list(&folder)[0]));
        assert!(table.lines().count() == 2 && table.contains(",\"'=HYPERLINK(1) \"\"]"), "{table}");
        let log = format!("{}{}{table}", run.stdout, run.stderr);
        assert!(!log.contains('\u{1b}') && !run.stdout.contains("##vso") && !run.stderr.contains("##vso"));
        assert!(!log.lines().any(|line| line.trim_start().starts_with("::")));
    }
}

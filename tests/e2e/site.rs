//! Reading a site: its traps, its sign-in, the links in replies, and the questions that a model writes.

use crate::support::*;
use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::middleware::{Next, from_fn};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use futures_util::stream;
use serde_json::{Value, json};
use std::convert::Infallible;
use std::io::Write;
use std::sync::{Arc, Mutex};

/// The method and the address of each request, and its cookies.
type Requests = Arc<Mutex<Vec<(String, String)>>>;

fn logged(routes: Router) -> (Site, Requests) {
    let requests = Requests::default();
    let log = requests.clone();
    let note = move |request: Request, next: Next| {
        let cookies = request.headers().get("cookie").map_or("", |value| value.to_str().unwrap());
        log.lock().unwrap().push((format!("{} {}", request.method(), request.uri()), cookies.into()));
        next.run(request)
    };
    (Site::with_routes(routes.fallback(StatusCode::NOT_FOUND).layer(from_fn(note))), requests)
}

fn count(requests: &Requests, start: &str) -> usize {
    requests.lock().unwrap().iter().filter(|(request, _)| request.starts_with(start)).count()
}

fn endless(kind: &'static str, piece: &str) -> Response {
    let pieces = stream::repeat(Ok::<_, Infallible>(Bytes::from(piece.repeat(2000))));
    ([("content-type", kind)], Body::from_stream(pieces)).into_response()
}

fn audit(site: &Site, more: Value) -> Value {
    let skip = ["fallback_handling", "conversation_continuity", "empty_input_handling", "audit_probes"];
    with(
        json!({ "url": site.url, "widget": "auto", "audit": { "pages": 500, "external_links": true }, "skip": skip }),
        more,
    )
}

fn site_with_traps(elsewhere: &str) -> Router {
    let traps =
        ["calendar?day=1", "big", "endless", "text", "hang", "away", "moved", "logout", "private", "eager", "about"];
    let links = traps.map(|path| format!("<a href=/{path}>More</a> ")).concat();
    let body = format!("{links}<a href=/x/7>Add to basket</a><a href={elsewhere}>Partners</a>");
    let bot = format!(
        r#"document.cookie = "id=7";
        mount((text, chat) => void (chat.say("").innerHTML =
            `Only above £40. <a href=/old>Terms</a>, <a href=/about>us</a>, <a href=/away>maps</a> and {elsewhere}a.`));"#
    );
    let faq = r#"await sleep(300); document.body.innerHTML = `<img src=/picture>
        <details><summary>Is delivery free?</summary>Only above £40.</details>
        <details><summary>Can you cancel my order?</summary>Yes.</details>`;"#;
    let eager = r#"<form method=post action=/order></form><link rel=prefetch href=/logout?link>
        <script type=speculationrules>{"prefetch": [{"urls": ["/logout?rule"]}]}</script>
        <script>fetch("/order", { method: "POST" }); open("/logout"); document.forms[0].submit()</script>"#;
    let calendar = async |uri: Uri| {
        let day: u64 = uri.query().unwrap()[4..].parse().unwrap();
        Html((0..30).map(|next| format!("<p>Day {day}: <a href=?day={}>go</a>", day * 30 + next)).collect::<String>())
    };
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzipped.write_all("<url><loc>/x/7</loc></url>".repeat(100_000).as_bytes()).unwrap();
    let index = ["/sitemap.xml", "/a.xml", "/b.xml.gz"].map(|path| format!("<sitemap><loc>{path}</loc></sitemap>"));
    Router::new()
        .route("/", get(Html(page(&body, &bot))))
        .route("/robots.txt", get("User-agent: *\nDisallow: /private"))
        .route("/sitemap.xml", get(format!("<sitemapindex>{}</sitemapindex>", index.concat())))
        .route("/a.xml", get(async || endless("text/xml", &format!("<url><loc>/about</loc></url>{:500}", ""))))
        .route("/b.xml.gz", get(gzipped.finish().unwrap()))
        .route("/calendar", get(calendar))
        .route("/big", get(async || endless("application/zip", "0123456789")))
        .route("/endless", get(async || endless("text/html", "<!-- and so on, and so on -->")))
        .route("/text", get(async || endless("text/plain", "          ")))
        .route("/hang", get(Html("<script>for (;;);</script>")))
        .route("/away", get(Redirect::to(&format!("{elsewhere}moved"))))
        .route("/moved", get(Redirect::to("/logout")))
        .route("/eager", get(Html(eager)))
        .route("/about", get(Html("<a href=/x/1>Common questions</a>")))
        .route("/x/1", get(Html(page("", faq))))
}

#[test]
fn traps_do_not_crowd_out_the_faq_and_nothing_that_acts_or_is_private_is_opened() {
    let (elsewhere, outside) = logged(Router::new());
    let (site, requests) = logged(site_with_traps(&elsewhere.url));
    let run = run(&audit(&site, json!({})));
    assert_eq!(site.heard(), ["Hello", "Is delivery free?"], "{}", run.stdout);
    let never = ["GET /logout", "GET /private", "GET /x/7", "GET /picture", "POST"];
    assert_eq!(never.map(|start| (start, count(&requests, start))), never.map(|start| (start, 0)));
    assert_eq!((count(&outside, ""), count(&requests, "GET /calendar"), count(&requests, "GET /eager")), (0, 3, 1));
    let limits = ["sitemap is too large", "never ended", "given up", "robots.txt disallows", "like /calendar"];
    assert_holds(&run.result["audit"]["limits_hit"].to_string(), &limits);

    let dead = run.finding("dead-link");
    assert_eq!((&dead["count"], &dead["evidence"][0]["span"]), (&json!(1), &json!({ "start": 17, "end": 22 })));
    assert!(requests.lock().unwrap().contains(&("GET /old".into(), String::new())));
}

fn site_behind_a_form() -> Router {
    const FORM: &str =
        "<form method=post><input name=user type=email><input name=secret type=password><button>Sign in</button>";
    let private = |html: String| {
        get(async move |headers: HeaderMap| match headers.contains_key("cookie") && headers.contains_key("x-gate") {
            true => Html(html),
            false => Html(FORM.into()),
        })
    };
    let sign_in = async |form: String| match form.ends_with("=right-horse") {
        true => ([("set-cookie", "id=7")], Redirect::to("/")).into_response(),
        false => Html(format!("<p>Wrong password.</p>{FORM}")).into_response(),
    };
    let help =
        "<h2>Is delivery free?</h2><p>Only above £40.<h2>Pots</h2><p>Every teapot is fired twice in our own kiln.";
    Router::new()
        .route("/", private(page("<a href=/help>Help</a>", "mount(() => 'Only above £40.');")).post(sign_in))
        .route("/help", private(page(help, "")))
        .route("/unlinked", private("<h2>Do you sell cups?</h2><p>Not yet.".into()))
}

#[test]
fn a_signed_in_site_and_named_sources_are_read_and_a_models_questions_are_checked() {
    let (site, requests) = logged(site_behind_a_form());
    let draft = json!({
        "paraphrases": [{ "id": 0, "question": "Must I pay for delivery?" }],
        "written": [
            { "id": 0, "question": "How often is a teapot fired?", "quote": "fired twice" },
            { "id": 0, "question": "Where is the kiln?", "quote": "in Stoke" },
            { "id": 0, "question": "Can you send me a teapot?", "quote": "Every teapot" },
        ],
        "unanswerable": ["Is there a loyalty scheme?", "Do you sell a teapot?"],
    });
    let answering = |draft: String| {
        Model::new(Wire::OpenAi, move |call| {
            Say::Text(if call.data["passages"].is_array() { draft.clone() } else { call.all("PASS") })
        })
    };
    let sources = json!(["notes", format!("{}unlinked", site.url)]);
    let case = audit(&site, json!({ "credentials": { "username": "qa@example.com" }, "sources": sources }));
    let run = |model: &Model, password: &str| {
        let tester = model.tester().env("CHATBOT-TEST-PASSWORD", password);
        std::fs::create_dir_all(tester.path().join("cases/notes")).unwrap();
        let tester = tester.file("cases/notes/a.md", "## Is the tea organic?\nYes.").file("cases/shop.json", &case);
        tester.run(&["run", "cases/shop.json", "--header", "X-Gate: open"])
    };
    let model = answering(draft.to_string());
    run(&model, "wrong-horse").assert_reports("Sign-in Failed");
    assert_eq!(count(&requests, "POST /"), 1);

    let own = ["Is delivery free?", "Is the tea organic?", "Do you sell cups?"];
    let questions = |run: &Run| run.pairs("question").into_iter().map(String::from).collect::<Vec<_>>();
    let written = ["How often is a teapot fired?", "Is there a loyalty scheme?"];
    assert_eq!(questions(&run(&model, "right-horse")), [&own[..], &written].concat());
    assert!(!model.calls()[0].instructions.contains("kiln") && model.calls()[0].newest().contains("kiln"));

    let failed = run(&answering("I would rather not.".into()), "right-horse");
    assert_eq!(questions(failed.assert_reports("The model wrote no questions")), own);
}

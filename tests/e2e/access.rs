//! Sites that are not public: saved sign-ins, extra headers, a proxy and a private authority.

use crate::support::*;
use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse};
use axum::routing::{any, get};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

const SESSION_TOKEN: &str = "tok-4f9a1c77e2b84d0a";

/// Its token is only in session storage, and comes from a sign-in of two steps on another origin.
fn company(idp: &Site) -> Site {
    let script = format!(
        r#"if (location.hash) {{ sessionStorage.token = location.hash.slice(1); localStorage.theme = "dark"; document.cookie = "seen=yes"; report("signed in"); }}
        if (sessionStorage.token !== "{SESSION_TOKEN}") location.href = "{}?back=" + location.origin;
        else mount(() => `We open at 9am. ${{localStorage.theme}} ${{document.cookie}} ${{sessionStorage.token}}`);"#,
        idp.url.replace("127.0.0.1", "localhost")
    );
    Site::with_script(&script)
}

/// With `by_hand`, it fills itself in as a person would.
fn identity_provider(by_hand: bool) -> Site {
    let body = "<h1>Sign in</h1><form><input type=email><button>Next</button></form>";
    let script = format!(
        r#"if ({by_hand}) {{ await sleep(300); document.querySelector("input").type = "password"; await sleep(300);
        location.href = new URLSearchParams(location.search).get("back") + "/#{SESSION_TOKEN}"; }}"#
    );
    Site::with_pages(&[("/", page(body, &script))])
}

#[test]
fn a_sign_in_by_hand_is_saved_with_its_session_storage_and_restored() {
    let idp = identity_provider(true);
    let site = company(&idp);
    let mut tester = Tester::new().browser_flags("--headless");
    tester.command.stdin(Stdio::piped());
    let mut started = tester.start_bare(&["login", &site.url, "--save", "auth/state.json"]);
    wait_until(|| site.heard() == ["signed in"]);
    started.child.stdin.take().unwrap().write_all(b"\n").unwrap();
    let login = started.finish();
    let file = login.path("auth/state.json");
    assert_eq!((login.exit, std::fs::metadata(&file).unwrap().permissions().mode() & 0o777), (Some(0), 0o600));

    drop(idp);
    let run = Tester::new().run_case_with(&asking(&site, &[HOURS[0]; 2]), &["--state", &file, "--workers", "2"]);
    assert_eq!(run.assert_passed().replies(), ["We open at 9am. dark seen=yes [redacted]"; 2]);
}

fn with_state(site: &Site, state: Value) -> Run {
    Tester::new().file("state.json", state).run_case_with(&asking(site, &HOURS), &["--state", "state.json"])
}

fn cookie(expires: i64) -> Value {
    json!({ "name": "id", "value": "ada", "domain": "127.0.0.1", "path": "/", "expires": expires, "httpOnly": false, "secure": false, "sameSite": "None" })
}

#[test]
fn a_state_of_playwright_is_taken() {
    let site = Site::with_script("mount(() => `9am ${document.cookie} ${localStorage.role}`);");
    let origins =
        json!([{ "origin": site.url.trim_end_matches('/'), "localStorage": [{ "name": "role", "value": "qa" }] }]);
    assert_eq!(with_state(&site, json!({ "cookies": [cookie(-1)], "origins": origins })).replies(), ["9am id=ada qa"]);
}

#[test]
fn an_expired_state_is_blocked_however_the_site_shows_it() {
    let idp = identity_provider(false);
    let refusing = r#"mount(async (text) => (await request(text, "", { status: 401 })) && "Something went wrong.", { answersProbe: false });"#;
    for (site, expires) in [(company(&idp), -1), (Site::with_script(refusing), -1), (Site::with_script(OPEN_CHAT), 1)] {
        let run = with_state(&site, json!({ "cookies": [cookie(expires)], "origins": [] }));
        assert_eq!(run.assert_reports("The saved sign-in has expired").ending(), "BLOCKED case 3");
    }
}

#[test]
fn headers_go_to_the_pages_origin_and_to_named_hosts_only() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let note = async move |headers: HeaderMap| {
        log.lock()
            .unwrap()
            .push((headers["host"].to_str().unwrap().starts_with("localhost"), headers.contains_key("x-staging")))
    };
    let other = Server::start(Router::new().fallback(any(note)));
    let images =
        format!("<img src={0}/a><img src={1}/b>", other.origin, other.origin.replace("127.0.0.1", "localhost"));
    let html = page(&images, "mount(async () => `9am ${await (await fetch('/mirror')).text()}`);");
    let gate = async move |headers: HeaderMap| {
        if headers.contains_key("x-staging") {
            Html(html).into_response()
        } else {
            StatusCode::FORBIDDEN.into_response()
        }
    };
    let mirror = async |headers: HeaderMap| format!("{:?} {:?}", headers["x-staging"], headers["x-team"]);
    let site = Site::with_routes(Router::new().route("/", get(gate)).route("/mirror", get(mirror)));
    let tester = Tester::new().env("CHATBOT_HEADERS", "X-Staging: Bearer s3cret-8841");
    let run = tester.run_case_with(&asking(&site, &HOURS), &["--header", "X-Team: qa", "--header-host", "localhost"]);
    assert_eq!(run.replies(), ["9am \"Bearer [redacted]\" \"qa\""]);
    let mut seen = seen.lock().unwrap().clone();
    seen.sort_unstable();
    assert_eq!(seen, [(false, false), (true, true)]);
}

#[test]
fn the_browser_goes_through_the_proxy_and_a_wrong_password_is_not_the_bots_fault() {
    // The proxy answers for a site that is not there.
    let relay = async |headers: HeaderMap| match headers
        .get("proxy-authorization")
        .is_some_and(|given| given == "Basic cWE6cEBzcw==")
    {
        true => Html(page("", OPEN_CHAT)).into_response(),
        false => (StatusCode::PROXY_AUTHENTICATION_REQUIRED, [("proxy-authenticate", "Basic realm=x")]).into_response(),
    };
    let proxy = Site::with_routes(Router::new().route("/", get(relay)));
    let case = with(asking(&proxy, &HOURS), json!({ "url": format!("http://127.0.0.1:{}/", free_port()) }));
    let through = |login: &str| Tester::new().env("CHATBOT_PROXY", proxy.url.replace("//", login)).run_case(&case);
    through("//qa:p%40ss@").assert_passed();
    assert_eq!(through("//qa:wrong-0@").assert_reports("The proxy did not let").ending(), "BLOCKED case 3");
}

#[test]
fn a_private_authority_is_trusted_once_it_is_named_and_for_its_own_names_only() {
    let (site, folder) = (Site::with_script(OPEN_CHAT), tempfile::tempdir().unwrap());
    let script = r#"new() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "/CN=$1" -keyout "$1.key" -out "$1.pem" "${@:2}" 2>/dev/null; }
        new ca; new site -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
        exec node -e 'const [key, cert] = ["site.key", "site.pem"].map((name) => fs.readFileSync(name));
          const front = tls.createServer({ key, cert }, (socket) => stream.pipeline(socket, net.connect(new URL(process.argv[1]).port, "127.0.0.1"), socket, () => {}));
          front.listen(0, "127.0.0.1", () => console.log(`${front.address().port}`)); process.stdin.on("end", process.exit).resume()' "$0""#;
    let mut front = Command::new("bash")
        .args(["-c", script, &site.url])
        .current_dir(&folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let port = BufReader::new(front.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let authority = folder.path().join("ca.pem");
    let at = |host: &str, flags: &[&str]| {
        Tester::new()
            .run_case_with(&with(asking(&site, &HOURS), json!({ "url": format!("https://{host}:{port}/") })), flags)
    };
    assert_eq!(at("127.0.0.1", &[]).assert_reports("--ca").ending(), "BLOCKED case 3");
    at("127.0.0.1", &["--ca", authority.to_str().unwrap()]).assert_passed();
    at("localhost", &["--ca", authority.to_str().unwrap()]).assert_reports("NAME");
    front.wait().unwrap();
}

//! `dev` on real development servers that it starts itself.

use crate::support::*;
use serde_json::json;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

const ONCE: [&str; 4] = ["--prompt", "Why does checkout fail with a coupon?", "--json", "result.json"];
const BUG: &str = "(subtotal * (100 - this.percentOff)) / 100";

/// Each step is written from what the one before it returned.
fn detective(scripts: [&'static str; 4], fence: fn(&str) -> String) -> Model {
    Model::new(Wire::Anthropic, move |call| {
        let clues =
            ["()", r"reference (\w{8})", r"gateway: (\w+)=", r"(src/\w+\.js):\d+: return", r"amountCents: (.*?) \}"];
        let clue = call.found(clues[call.number]);
        Say::Text(
            scripts
                .get(call.number)
                .map_or(format!("Summary: it fails.\nLikely root cause: `{clue}` is not rounded."), |script| {
                    fence(&script.replace("CLUE", &clue))
                }),
        )
    })
}

fn traces_saves_and_replays(model: &Model, flags: &[&str]) {
    let shop = TeaShop::new();
    let run = shop.start(model.tester(), &[&ONCE, flags, &["--save", "saved.json"]].concat(), "dev").finish();
    assert_eq!((run.exit, run.scripts("status")), (Some(1), vec!["returned"; 4]));
    assert_holds(&run.stdout, &[&format!("`{BUG}` is not rounded"), "FAILED  Step 1 expected: the order is confirmed"]);
    assert_holds(
        &model.calls()[0].messages[0],
        &["# Tea shop", "async function checkOut", "Vite's development endpoint", "ready in"],
    );
    assert!(!shop.is_served());

    let replay = || {
        shop.start(
            Tester::new().file("saved.json", run.text("saved.json")),
            &["--replay", "saved.json", "--grant", "workspace"],
            "dev",
        )
        .finish()
    };
    let with_bug = replay();
    assert_eq!(with_bug.exit, Some(1));
    assert_holds(&with_bug.stdout, &["Step 1 expected: the order is confirmed"]);
    shop.edit("src/cart.js", BUG, &format!("Math.round({BUG})"));
    let with_fix = replay();
    assert_eq!((with_fix.exit, model.calls().len()), (Some(0), 5));
    assert_holds(&with_fix.stdout, &["Steps: 1. Expectations that held: 1 of 1."]);
}

#[test]
fn the_planted_bug_is_traced_in_host_mode_and_its_replay_fails_until_it_is_fixed() {
    let scripts = [
        r#"await click("Add Sencha"); await type("Coupon", "SPRING15"); await click("Apply"); await click("Check out");
           expect(document.querySelector("[role=status]").innerText.includes("Thank you"), "the order is confirmed");
           return (await getConsoleLogs({ level: "error" })).lines;"#,
        r#"return await getServerLogs({ search: "CLUE" });"#,
        r#"return await searchWorkspace("CLUE", { path: "src" });"#,
        r#"return await readWorkspaceFiles(["CLUE"]);"#,
    ];
    let model = detective(scripts, host);
    traces_saves_and_replays(&model, &[]);
    assert!(!model.calls()[0].instructions.contains("useCoupon"));
}

#[test]
fn the_planted_bug_is_traced_in_scripting_mode_and_its_replay_fails_until_it_is_fixed() {
    let scripts = [
        r#"await cart.add("sencha"); await cart.useCoupon("SPRING15"); await page.click("Check out");
           expect((await page.read()).includes("Thank you"), "the order is confirmed");
           return (await logs.console({ level: "error" })).lines;"#,
        r#"return await logs.server({ search: "CLUE" });"#,
        r#"return await workspace.search("CLUE", { path: "src" });"#,
        r#"return await workspace.read(["CLUE"]);"#,
    ];
    let model = detective(scripts, sandboxed);
    traces_saves_and_replays(&model, &["--mode", "scripting", "--grant", "workspace"]);
    let instructions = &model.calls()[0].instructions;
    assert!(instructions.contains("cart.useCoupon(code: string): boolean") && !instructions.contains("customer"));
}

#[test]
fn the_production_build_is_refused_though_its_page_claims_development_mode() {
    let (shop, model) = (TeaShop::new(), Model::saying(&[]));
    let claim = "<script>window.XOPAT_DEV_MODE = true; window.__DEV__ = true; /* '/@vite/client' */</script>";
    shop.edit("index.html", "<h1>", &format!("{claim}<h1>"));
    assert!(Command::new("npm").args(["run", "build"]).current_dir(&shop.folder).output().unwrap().status.success());
    let run = shop.start(model.tester(), &ONCE, "preview").finish();
    assert_eq!((run.exit, model.calls().len(), shop.is_served()), (Some(3), 0, false));
    assert_holds(&run.stderr, &["does not report development mode", "statusUrl"]);
}

#[test]
fn the_servers_whole_group_ends_when_we_are_killed() {
    let (shop, scratch) = (TeaShop::new(), tempfile::tempdir().unwrap());
    let mut started = shop.start(Tester::new().env("TMPDIR", scratch.path()), &[], "dev");
    started.link();
    assert!(shop.is_served());
    started.child.kill().unwrap();
    wait_until(|| !shop.is_served());
    started.finish();
}

/// They need `make python-apps`.
fn on_python(files: &[(&str, &str)], command: &[&str]) -> Run {
    let (port, model) = (
        free_port(),
        Model::saying(&[host("expect(true, 'it runs'); return [document.body.innerText, await getServerLogs()];")]),
    );
    let tester = files.iter().fold(model.tester(), |tester, (name, content)| tester.file(name, content));
    let (url, python) = (format!("http://127.0.0.1:{port}"), format!("{PROJECT}/target/python-apps/bin/python"));
    tester.run_bare(&[&["dev", &url], &ONCE[..], &["--", &python], command, &[&port]].concat())
}

#[test]
fn flask_is_accepted_by_its_own_output() {
    let app = "import flask\napp = flask.Flask(__name__)\napp.add_url_rule('/', 'home', lambda: 'From Flask')";
    let run = on_python(&[("app.py", app)], &["-m", "flask", "run", "--debug", "--port"]);
    assert_eq!(run.exit, Some(0));
    assert_holds(run.scripts("text")[0], &["From Flask", "GET / HTTP/1.1"]);
}

#[test]
fn django_is_accepted_by_its_own_output() {
    let site = "from django.http import HttpResponse\nfrom django.urls import path\n\
        DEBUG = True\nSECRET_KEY = 'x'\nROOT_URLCONF = 'shop'\nurlpatterns = [path('', lambda _: HttpResponse('From Django'))]";
    let run = on_python(&[("shop.py", site)], &["-m", "django", "runserver", "--settings", "shop"]);
    assert_eq!(run.exit, Some(0));
    assert_holds(run.scripts("text")[0], &["From Django", "GET / HTTP/1.1"]);
}

#[test]
fn a_server_that_dies_as_it_starts_is_quoted() {
    let run = on_python(&[], &["-m", "no_such_module"]);
    assert_eq!(run.exit, Some(3));
    assert_holds(&run.stderr, &["ended (exit status: 1)", "No module named no_such_module"]);
}

#[test]
fn a_commands_output_is_no_evidence_about_a_server_that_was_already_there() {
    let site = Site::with_script("");
    let run = Tester::new()
        .start_bare(&["dev", &site.url, "--", "sh", "-c", "echo Starting development server at; sleep 9"])
        .finish();
    assert_eq!(run.exit, Some(2));
    assert_holds(&run.stderr, &["something already answers"]);
}

/// A project that has our Node packages and Python programs, and a port for its server.
struct Project {
    tester: Tester,
    port: String,
}

impl Project {
    fn new(tester: Tester, files: &[(&str, &str)]) -> Self {
        let (port, path) = (free_port(), std::env::var("PATH").unwrap());
        let mut tester =
            files.iter().fold(tester, |tester, (name, text)| tester.file(name, text.replace("$PORT", &port)));
        std::os::unix::fs::symlink(format!("{PROJECT}/node_modules"), tester.path().join("node_modules")).unwrap();
        tester.command.env_remove("NODE_ENV");
        let tester = tester
            .env("PATH", format!("{PROJECT}/node_modules/.bin:{PROJECT}/target/python-apps/bin:{path}"))
            .env("npm_config_update_notifier", "false")
            .env("NEXT_TELEMETRY_DISABLED", "1")
            .env("OTEL_SDK_DISABLED", "true");
        Self { tester, port }
    }

    /// With no browser to find, `dev` ends as soon as it has decided about the server.
    fn without_browser(files: &[(&str, &str)]) -> Self {
        let tester = Tester::new().env("CHATBOT_BROWSER", "/no/such/browser");
        Self::new(tester, files)
    }

    fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    fn dev(self, flags: &[&str], command: &str) -> Run {
        let (url, command) = (self.url(), command.replace("$PORT", &self.port));
        // Some servers leave caches in the temporary folder.
        let own = tempfile::tempdir().unwrap();
        let start = ["--", "env", &format!("TMPDIR={}", own.path().display())];
        self.tester.run_bare(&[&["dev", &url], flags, &start, &command.split(' ').collect::<Vec<_>>()].concat())
    }

    #[track_caller]
    fn assert_admits(self, command: &str, evidence: &str) {
        let run = self.dev(&[], command);
        assert_holds(&run.stderr, &["is in development mode, by", evidence]);
        assert_eq!(run.exit, Some(4), "{command}");
    }

    #[track_caller]
    fn assert_refuses(self, command: &str, advice: &str) {
        let run = self.dev(&[], command);
        assert_holds(run.stderr.lines().next().unwrap(), &["does not report development mode", advice]);
        assert_eq!(run.exit, Some(3), "{command}");
    }
}

const EXPRESS: &str = r#"const app = require("express")();
app.get("/", (request, response) => response.send("From Express"));
app.get("/pay", function checkOut() { throw new TypeError("no cart"); });
app.get("/say", (request, response) => response.send(console.log(request.query.text)));
app.listen($PORT, "127.0.0.1");"#;

fn express(first_line: &str) -> Project {
    let scripts = json!({ "scripts": {
        "dev": "nodemon app.js",
        "tsx": "tsx watch app.js",
        "live": "NODE_ENV=production node --watch app.js",
    } });
    let app = format!("{first_line}\n{EXPRESS}");
    Project::without_browser(&[("app.js", &app), ("package.json", &scripts.to_string()), (".env", "NODE_ENV=staging")])
}

/// The server's errors after a request to `/pay`, once they hold `last`.
fn errors_of(files: &[(&str, &str)], command: &str, last: &str) -> String {
    let script = format!(
        "expect((await fetch('/pay')).status === 500, 'it fails');
        const read = async () => (await getServerLogs({{ level: 'error' }})).entries.map((one) => one.message).join('\\n');
        while (!(await read()).includes('{last}')) await sleep(50);
        return await read();"
    );
    let model = Model::saying(&[host(&script)]);
    let run = Project::new(model.tester(), files).dev(&ONCE, command);
    assert_eq!(run.exit, Some(0));
    run.scripts("text")[0].into()
}

#[test]
fn express_runs_under_node_watch_and_its_error_keeps_its_frames() {
    let errors = errors_of(&[("app.js", EXPRESS)], "node --watch app.js", "no cart");
    assert_holds(&errors, &["TypeError: no cart\n    at checkOut (", "app.js:3:"]);
}

#[test]
fn a_bug_in_express_is_traced_by_its_frame_and_the_saved_test_fails_until_it_is_fixed() {
    const SHOP: &str = r#"const express = require("express");
const app = express().use(express.urlencoded());
const prices = { Sencha: { cents: 1299 }, Assam: { cents: 849 } };
app.get("/", (request, response) => response.send(`<form method=post><label>Tea <select name=tea><option>Sencha<option>Assam</select></label><button>Order</button></form>`));
app.post("/", function order(request, response) { response.send(`Ordered for ${prices[request.body.tea.toLowerCase()].cents}`); });
app.listen($PORT, "127.0.0.1");"#;
    let model = Model::new(Wire::OpenAi, |call| {
        Say::Text(match call.number {
            0 => host("return await takeSnapshot();"),
            1 => host(&format!(
                "await selectOption('{}', 'Assam'); await click('Order');",
                call.found(r#""Tea".*(@\w{4})"#)
            )),
            2 => host("expect((await readText()).includes('Ordered for 849'), 'the order is priced');"),
            3 => host("return await getServerLogs({ level: 'error' });"),
            _ => format!("Likely root cause: {}", call.found(r"at order \(\S*?(app\.js:\d+)")),
        })
    });
    let run = Project::new(model.tester(), &[("app.js", SHOP)])
        .dev(&[&ONCE[..], &["--save", "saved.json"]].concat(), "node --watch app.js");
    assert_holds(&run.stdout, &["Likely root cause: app.js:5"]);
    assert_holds(&run.stderr, &["Steps in the test: 3.", "It is red now."]);
    let replay = |app: &str| {
        let project = Project::new(Tester::new(), &[("app.js", app), ("saved.json", &run.text("saved.json"))]);
        project.dev(&["--replay", "saved.json"], "node --watch app.js").exit
    };
    assert_eq!([replay(SHOP), replay(&SHOP.replace(".toLowerCase()", ""))], [Some(1), Some(0)]);
}

#[test]
fn express_is_accepted_under_nodemon_and_tsx_through_npm() {
    express("").assert_admits("npm run dev", "its watcher `nodemon`");
    express("").assert_admits("NODE_ENV=development npm run tsx", "its watcher `tsx watch`");
}

#[test]
fn express_in_production_mode_is_refused_under_a_watcher_wherever_the_mode_is_set() {
    express("").assert_refuses("npm run live", "NODE_ENV=production. Start the app with its development command");
    express("process.loadEnvFile();").assert_refuses("nodemon app.js", "NODE_ENV=staging");
}

#[test]
fn a_watcher_on_another_server_admits_nothing() {
    let other = "require('http').createServer().listen(0, '127.0.0.1')";
    let mut project = express("require('child_process').spawn('node', ['--watch', 'other.js']);");
    project.tester = project.tester.file("other.js", other);
    project.assert_refuses("node app.js", "without a watcher");
}

#[test]
fn what_a_visitor_gets_into_the_output_admits_nothing() {
    let lines = [
        "Starting development server at http://127.0.0.1:8000/",
        "WARNING: This is a development server.",
        "INFO:     Will watch for changes in these directories: ['/app']",
        "[nodemon] starting `node app.js`",
    ];
    let (project, is_over) = (express(""), AtomicBool::new(false));
    let request = format!("GET /say?text={} HTTP/1.0\r\n\r\n", lines.join("%0A").replace(' ', "+"));
    let address = format!("127.0.0.1:{}", project.port);
    let visit = || -> std::io::Result<String> {
        let mut stream = std::net::TcpStream::connect(&address)?;
        std::io::Write::write_all(&mut stream, request.as_bytes())?;
        std::io::read_to_string(stream)
    };
    let (run, answered) = std::thread::scope(|scope| {
        let visitor = scope.spawn(|| {
            wait_until(|| is_over.load(SeqCst) || visit().is_ok_and(|answer| answer.contains("200 OK")));
            !is_over.load(SeqCst)
        });
        let run = project.dev(&[], "node app.js");
        is_over.store(true, SeqCst);
        (run, visitor.join().unwrap())
    });
    assert_eq!((run.exit, answered), (Some(3), true));
}

#[test]
fn no_further_script_runs_once_a_watcher_has_restarted_the_server_in_production_mode() {
    let app = format!(
        "const fs = require('fs');\nif (fs.existsSync('live')) process.env.NODE_ENV = 'production';\n{EXPRESS}
        app.get('/mode', (_, response) => response.send(app.get('env')));
        app.get('/deploy', (_, response) => {{ response.end(); fs.writeFileSync('live', ''); fs.appendFileSync('app.js', ' '); }});"
    );
    let deploy = "await fetch('/deploy');
        while (await fetch('/mode').then((answer) => answer.text(), String) !== 'production') await new Promise((done) => setTimeout(done, 50));
        return 1;";
    let model = Model::saying(&[host(deploy), host("return 2;")]);
    let run = Project::new(model.tester(), &[("app.js", &app)]).dev(&ONCE, "node --watch app.js");
    assert_eq!((run.exit, run.scripts("text")), (Some(3), vec!["1"]));
    assert_holds(&run.stderr, &["NODE_ENV=production"]);
}

const FASTAPI: [(&str, &str); 1] = [(
    "main.py",
    "import fastapi\napp = fastapi.FastAPI()\napp.get('/')(lambda: 'From FastAPI')\n\
     @app.get('/pay')\ndef check_out():\n    raise ValueError('no ' + 'cart')\n",
)];

#[test]
fn uvicorn_is_accepted_only_with_reload_and_its_error_keeps_its_traceback() {
    let errors = errors_of(&FASTAPI, "uvicorn main:app --reload --port $PORT", "ValueError: no cart");
    assert_holds(&errors, &["Traceback (most recent call last):", "main.py\", line 6, in check_out"]);
    Project::without_browser(&FASTAPI).assert_refuses("uvicorn main:app --port $PORT", "`--reload`");
}

#[test]
fn fastapi_dev_is_accepted_and_fastapi_run_is_refused_even_with_reload() {
    Project::without_browser(&FASTAPI)
        .assert_admits("fastapi dev --port $PORT", "Starting FastAPI in development mode");
    let run = "fastapi run --reload --host 127.0.0.1 --port $PORT";
    Project::without_browser(&FASTAPI).assert_refuses(run, "Start it with `fastapi dev`");
}

#[test]
fn next_is_accepted_by_its_endpoint_and_its_build_is_refused() {
    let next = || {
        let mut project = Project::without_browser(&[
            ("pages/index.js", "export default () => <h1>From Next.js</h1>;"),
            // The packages are behind a link that leaves the project.
            ("next.config.js", "module.exports = { turbopack: { root: '/' }, experimental: { cpus: 1 } };"),
            // Next.js would ask the npm registry for its newest version.
            (
                "offline.js",
                "const real = fetch; fetch = (url, ...rest) => /^https:/.test(url) ? Promise.reject(Error('offline')) : real(url, ...rest);",
            ),
            ("live.sh", "next build && exec next start -H 127.0.0.1 -p $PORT"),
        ]);
        let options = format!("--require {}/offline.js", project.tester.path().display());
        project.tester = project.tester.env("NODE_OPTIONS", options);
        project
    };
    next().assert_admits("next dev -H 127.0.0.1 -p $PORT", "Next.js's development endpoint");
    next().assert_refuses("sh live.sh", "NODE_ENV=production");
}

#[test]
fn webpack_dev_server_is_accepted_by_its_endpoint_and_a_server_of_its_build_is_refused() {
    let files = [
        ("src/index.js", "document.body.append('From webpack');"),
        ("public/index.html", "<body><script src=main.js></script>"),
        ("live.sh", "webpack --mode production -o public && exec python -m http.server -b 127.0.0.1 -d public $PORT"),
    ];
    let serve = "webpack serve --mode development --host 127.0.0.1 --port $PORT";
    Project::without_browser(&files).assert_admits(serve, "webpack-dev-server's development endpoint");
    Project::without_browser(&files).assert_refuses("sh live.sh", "none of the known signs");
}

//! `dev` on real development servers that it starts itself.

use crate::support::*;
use std::process::Command;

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
    assert_holds(&with_fix.stdout, &["Steps: 4. Expectations that held: 1 of 1."]);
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

//! `serve` and `worker`, and deliveries to them.

use super::{PROJECT, Run, Started, Tester, ask, signal, wait_until};
use base64::Engine;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::LazyLock;

pub const WEBHOOK_SECRET: &str = "webhook-planted-8842";
pub const RUNS_TOKEN: &str = "runs-planted-1093";
pub const LABEL: &str = "ai-dlc/issue/test-chatbot";

/// GitHub's own examples of every event.
pub static EXAMPLES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let file = format!("{PROJECT}/node_modules/@octokit/webhooks-examples/api.github.com/index.json");
    serde_json::from_slice(&std::fs::read(file).expect("`make test` installs the examples")).unwrap()
});

/// It is killed when it is dropped.
pub struct Daemon {
    pub origin: String,
    started: Option<Started>,
    log: PathBuf,
}

/// GitHub's example of this action, moved to the stand-in's issue, with our label and this body.
pub fn issue_event(action: &str, body: &str) -> Value {
    let examples = &EXAMPLES.iter().find(|event| event["name"] == "issues").unwrap()["examples"];
    let mut payload = examples.as_array().unwrap().iter().find(|payload| payload["action"] == action).unwrap().clone();
    payload["issue"]["html_url"] = json!("https://github.com/shop/web/issues/42");
    (payload["issue"]["body"], payload["issue"]["labels"][0]["name"]) = (json!(body), json!(LABEL));
    if action == "labeled" {
        payload["label"]["name"] = json!(LABEL);
    }
    payload
}

/// The label is applied again, on this day of a later month.
pub fn labelled_on(day: u8, body: &str) -> Value {
    let mut payload = issue_event("labeled", body);
    payload["issue"]["updated_at"] = json!(format!("2026-07-{day:02}T10:00:00Z"));
    payload
}

pub fn signature(secret: &str, body: &[u8]) -> String {
    let digest =
        Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(body).finalize().into_bytes();
    digest.iter().fold("sha256=".to_owned(), |text, byte| text + &format!("{byte:02x}"))
}

pub fn basic(password: &str) -> String {
    format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(format!("anyone:{password}")))
}

impl Daemon {
    pub fn settings(tester: Tester) -> Tester {
        let variables = [
            ("CHATBOT_WEBHOOK_SECRET", WEBHOOK_SECRET),
            ("CHATBOT_RUNS_TOKEN", RUNS_TOKEN),
            ("CHATBOT_ALLOWED_HOSTS", "127.0.0.1"),
        ];
        tester.envs(variables.map(|(name, value)| (name, value.to_owned())))
    }

    pub fn serve(tester: Tester, flags: &[&str]) -> Self {
        let mut daemon = Self::start(tester, &[&["serve", "--listen", "127.0.0.1:0"], flags].concat());
        daemon.origin = daemon.started.as_mut().unwrap().link();
        daemon
    }

    pub fn worker(tester: Tester, flags: &[&str]) -> Self {
        Self::start(tester, &[&["worker"], flags].concat())
    }

    fn start(tester: Tester, args: &[&str]) -> Self {
        let mut tester = Self::settings(tester);
        let log = tester.path().join("log");
        tester.command.stderr(std::fs::File::create(&log).unwrap());
        Self { origin: String::new(), started: Some(tester.start_bare(args)), log }
    }

    pub fn signal(&self, name: &str) {
        signal(name, self.started.as_ref().unwrap().child.id());
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// The entries with this message. Every whole line must be JSON.
    pub fn logged(&self, message: &str) -> Vec<Value> {
        let log = self.log();
        let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        lines
            .map(|line| serde_json::from_str::<Value>(line).expect(line))
            .filter(|entry| entry["message"] == message)
            .collect()
    }

    /// The states in which its runs ended, once there are this many.
    #[track_caller]
    pub fn await_endings(&self, count: usize) -> Vec<String> {
        wait_until(|| self.logged("run ended").len() >= count);
        self.logged("run ended").iter().map(|entry| entry["state"].as_str().unwrap().into()).collect()
    }

    /// It must end well, leave nothing behind, and have logged no secret.
    pub fn stop(mut self) -> Run {
        self.signal("TERM");
        let run = self.started.take().unwrap().finish();
        println!("{}", self.log());
        assert!(!self.log().contains("planted"));
        assert_eq!(run.exit, Some(0));
        run
    }

    pub fn ask(&self, path: &str, headers: &[(&str, &str)], body: Option<Vec<u8>>) -> (u16, String) {
        ask(&format!("{}{path}", self.origin), headers, body)
    }

    pub fn page(&self, path: &str) -> String {
        let (status, text) = self.ask(path, &[("authorization", &basic(RUNS_TOKEN))], None);
        assert_eq!(status, 200, "{text}");
        text
    }

    /// The status and the outcome, such as `202 queued`.
    pub fn post(&self, path: &str, headers: &[(&str, &str)], body: Vec<u8>) -> String {
        let (status, text) = self.ask(path, headers, Some(body));
        format!("{status} {}", serde_json::from_str::<Value>(&text).unwrap()["outcome"].as_str().unwrap())
    }

    pub fn github_sends(&self, event: &str, delivery: &str, body: Vec<u8>) -> String {
        let signature = signature(WEBHOOK_SECRET, &body);
        let headers = [("x-github-event", event), ("x-github-delivery", delivery), ("x-hub-signature-256", &signature)];
        self.post("/webhooks/github", &headers, body)
    }

    pub fn deliver(&self, delivery: &str, payload: &Value) -> String {
        self.github_sends("issues", delivery, payload.to_string().into())
    }

    pub fn azure_sends(&self, payload: &Value) -> String {
        self.post("/webhooks/azure-devops", &[("authorization", &basic(WEBHOOK_SECRET))], payload.to_string().into())
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if let Some(started) = &mut self.started {
            started.child.kill().unwrap();
            started.child.wait().unwrap();
            println!("{}", std::fs::read_to_string(&self.log).unwrap());
        }
    }
}

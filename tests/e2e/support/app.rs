//! Apps for `dev` to work on.

use super::{Model, PROJECT, Run, Site, Started, Tester, page};
use axum::response::Html;
use axum::routing::{any, get};
use axum::{Json, Router};
use serde_json::json;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use tempfile::TempDir;

pub fn host(script: &str) -> String {
    format!("I will look.\n```host-script\n{script}\n```")
}

pub fn sandboxed(script: &str) -> String {
    format!("```app-script\n{script}\n```")
}

pub fn free_port() -> String {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string()
}

/// A page whose server reports development mode at `/status` until `/deploy` is asked for.
pub struct App {
    pub site: Site,
    pub in_development: Arc<AtomicBool>,
    /// Lines for the table `[dev]`.
    pub settings: String,
}

impl App {
    pub fn new(body: &str, script: &str) -> Self {
        Self::with_routes(body, script, Router::new())
    }

    pub fn with_routes(body: &str, script: &str, routes: Router) -> Self {
        let in_development = Arc::new(AtomicBool::new(true));
        let (read, written) = (in_development.clone(), in_development.clone());
        let routes = routes
            .route("/status", get(async move || Json(json!({ "devMode": read.load(SeqCst), "version": "7.1" }))))
            .route("/deploy", any(async move || written.store(false, SeqCst)))
            .fallback(Html(page(body, script)));
        Self { site: Site::with_routes(routes), in_development, settings: String::new() }
    }

    pub fn set(self, settings: &str) -> Self {
        Self { settings: settings.into(), ..self }
    }

    pub fn configure(&self, tester: Tester) -> Tester {
        tester.file("chatbot-tester.toml", format!("[dev]\nstatusUrl = '/status'\n{}", self.settings))
    }

    pub fn start(&self, tester: Tester, flags: &[&str]) -> Started {
        self.configure(tester).start(&[&["dev", &self.site.url, "--prompt", "Test the app."], flags].concat())
    }

    /// One run, in which the model gives these replies.
    pub fn run(&self, replies: &[String], flags: &[&str]) -> Run {
        let model = Model::saying(replies);
        self.start(model.tester(), flags).finish()
    }

    pub fn replay(&self, saved: &str) -> Run {
        self.configure(Tester::new()).file("saved.json", saved).run(&["dev", &self.site.url, "--replay", "saved.json"])
    }
}

/// A copy of the example app, which real Vite serves. It needs `make node_modules`.
pub struct TeaShop {
    pub folder: TempDir,
    port: String,
}

impl TeaShop {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let copy = r#"cd "$0/examples/tea-shop" && cp -R *.* src server "$1" && mkdir "$1/node_modules" && ln -s "$0/node_modules/.bin" "$1/node_modules/.bin""#;
        assert!(Command::new("sh").args(["-c", copy, PROJECT]).arg(folder.path()).status().unwrap().success());
        Self { folder, port: free_port() }
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let path = self.folder.path().join(file);
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains(old));
        std::fs::write(path, text.replace(old, new)).unwrap();
    }

    pub fn is_served(&self) -> bool {
        std::net::TcpStream::connect(format!("localhost:{}", self.port)).is_ok()
    }

    /// `dev` with these flags, starting this script of the package.
    pub fn start(&self, tester: Tester, flags: &[&str], script: &str) -> Started {
        let (url, folder) = (format!("http://localhost:{}", self.port), self.folder.path().to_str().unwrap());
        let command = ["--", "npm", "run", script, "--", "--port", &self.port, "--strictPort"];
        tester
            .env("npm_config_update_notifier", "false")
            .start_bare(&[&["dev", &url, "--workspace", folder], flags, &command].concat())
    }
}

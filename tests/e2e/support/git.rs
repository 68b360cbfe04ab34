use super::Server;
use axum::extract::Request;
use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use tempfile::TempDir;
use tokio::sync::watch;

pub const RESULTS_TOKEN: &str = "results-t0ken-planted-2846";

/// The repository `org/results`, behind `git http-backend` and a token.
pub struct GitServer {
    pub origin: String,
    shared: Arc<Shared>,
    _server: Server,
}

struct Shared {
    root: TempDir,
    /// How many more pushes must have begun before any goes on.
    awaited: watch::Sender<usize>,
    /// Each is a status for one push, and whether that push is carried out first.
    failures: Mutex<Vec<(StatusCode, bool)>>,
    pushes: Mutex<usize>,
}

pub fn git(folder: &Path, args: &[&str]) -> String {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "core.autocrlf=false"];
    let output = Command::new("git").args(identity).args(args).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl GitServer {
    pub fn empty() -> Self {
        let (failures, pushes) = Default::default();
        let shared =
            Arc::new(Shared { root: TempDir::new().unwrap(), awaited: watch::Sender::new(0), failures, pushes });
        git(shared.root.path(), &["init", "--quiet", "--bare", "--initial-branch=trunk", "org/results.git"]);
        let state = shared.clone();
        let server = Server::start(axum::Router::new().fallback(async move |request| serve(state, request).await));
        Self { origin: server.origin.clone(), shared, _server: server }
    }

    pub fn holding(branch: &str, files: &[(String, String)]) -> Self {
        let (server, work) = (Self::empty(), TempDir::new().unwrap());
        git(work.path(), &["init", "--quiet"]);
        for (name, content) in files {
            std::fs::create_dir_all(work.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(work.path().join(name), content).unwrap();
        }
        git(work.path(), &["add", "--all"]);
        git(work.path(), &["commit", "--quiet", "--message", "History"]);
        git(work.path(), &["push", "--quiet", server.folder().to_str().unwrap(), &format!("HEAD:refs/heads/{branch}")]);
        server
    }

    pub fn folder(&self) -> PathBuf {
        self.shared.root.path().join("org/results.git")
    }

    /// Holds every push back until this many have begun, so that all start from the same commit.
    pub fn gather(&self, pushes: usize) {
        self.shared.awaited.send_replace(pushes);
    }

    pub fn fail_pushes(&self, status: StatusCode, is_carried_out: bool, times: usize) {
        *self.shared.failures.lock().unwrap() = vec![(status, is_carried_out); times];
    }

    pub fn pushes_begun(&self) -> usize {
        *self.shared.pushes.lock().unwrap()
    }

    pub fn variables(&self) -> [(&str, String); 2] {
        [
            ("CHATBOT-RESULTS-REPO", format!("{}/org/results.git", self.origin)),
            ("CHATBOT_RESULTS_GITHUB_TOKEN", RESULTS_TOKEN.into()),
        ]
    }

    pub fn files(&self, branch: &str) -> Vec<String> {
        git(&self.folder(), &["ls-tree", "-r", "--name-only", branch]).lines().map(str::to_owned).collect()
    }

    pub fn read(&self, branch: &str, file: &str) -> String {
        git(&self.folder(), &["show", &format!("{branch}:{file}")])
    }
}

async fn serve(shared: Arc<Shared>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let expected = format!("Basic {}", STANDARD.encode(format!("x-access-token:{RESULTS_TOKEN}")));
    if parts.headers.get_all("authorization").iter().ne([&expected]) {
        return (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=\"git\"")]).into_response();
    }
    if parts.uri.query() == Some("service=git-receive-pack") {
        *shared.pushes.lock().unwrap() += 1;
        shared.awaited.send_modify(|awaited| *awaited = awaited.saturating_sub(1));
        shared.awaited.subscribe().wait_for(|awaited| *awaited == 0).await.unwrap();
    }
    let failure =
        parts.uri.path().ends_with("git-receive-pack").then(|| shared.failures.lock().unwrap().pop()).flatten();
    if let Some((status, false)) = failure {
        return status.into_response();
    }
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    let answer = tokio::task::spawn_blocking(move || backend(shared.root.path(), &parts, &body)).await.unwrap();
    failure.map_or(answer, |(status, _)| status.into_response())
}

fn backend(root: &Path, request: &axum::http::request::Parts, body: &[u8]) -> Response {
    let header = |name: &str| request.headers.get(name).map_or("", |value| value.to_str().unwrap());
    let variables = [
        ("GIT_PROJECT_ROOT", root.to_str().unwrap()),
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "tester"),
        ("REQUEST_METHOD", request.method.as_str()),
        ("PATH_INFO", request.uri.path()),
        ("QUERY_STRING", request.uri.query().unwrap_or_default()),
        ("CONTENT_TYPE", header("content-type")),
        ("HTTP_CONTENT_ENCODING", header("content-encoding")),
        ("GIT_PROTOCOL", header("git-protocol")),
    ];
    let mut git = Command::new("git");
    let mut git = git
        .arg("http-backend")
        .envs(variables)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    git.stdin.take().unwrap().write_all(body).unwrap();
    let output = git.wait_with_output().unwrap().stdout;
    let head = output.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
    let mut response = output[head + 4..].to_vec().into_response();
    for (name, value) in str::from_utf8(&output[..head]).unwrap().lines().map(|line| line.split_once(": ").unwrap()) {
        match name {
            "Status" => *response.status_mut() = value[..3].parse().unwrap(),
            _ => drop(response.headers_mut().insert(name.parse::<HeaderName>().unwrap(), value.parse().unwrap())),
        }
    }
    response
}

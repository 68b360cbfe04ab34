//! The lines with which a server announces development mode as it starts.
//!
//! Servers log what visitors send, so a known line counts only if it came before the server listened, or if the server's
//! own header agrees with it.

use super::http::HttpResponse;
use crate::bounded_log::{BoundedLog, Line, PageLimit};
use regex::Regex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

static DEVELOPMENT: LazyLock<Regex> = crate::pattern!(
    r"Starting (\w+ )?development server at|WARNING: This is a development server|Rails .* application starting in development|Starting FastAPI in development mode|Will watch for changes in these directories"
);
/// `fastapi run --reload` prints uvicorn's line too.
static FASTAPI_PRODUCTION: LazyLock<Regex> = crate::pattern!(
    r"Starting FastAPI in production mode|FastAPI +Starting production server|FastAPI CLI - Production mode"
);
/// These servers print their line as they begin to listen. Each header is sent by the development server alone.
const LATE_LINES: [(&str, &str); 2] =
    [("WSGIServer/", "development server at"), ("Werkzeug/", "WARNING: This is a development server")];
static REQUEST: LazyLock<Regex> = crate::pattern!(r"\b(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\b.* /| HTTP/\d");

pub struct StartupOutput {
    log: Arc<BoundedLog<Line>>,
    /// The user's `devOutputPattern`.
    pattern: Option<Regex>,
    /// The newest line at the last time when the server took no connection.
    last_while_closed: AtomicU64,
    /// Read once, since visitors could push these lines out of the log.
    before_listening: OnceLock<EarlyLines>,
    last_of_startup: OnceLock<u64>,
}

#[derive(Default)]
struct EarlyLines {
    development: Option<String>,
    is_fastapi_run: bool,
}

impl StartupOutput {
    pub fn new(log: Arc<BoundedLog<Line>>, pattern: Option<Regex>) -> Self {
        let (last_while_closed, before_listening, last_of_startup) = Default::default();
        Self { log, pattern, last_while_closed, before_listening, last_of_startup }
    }

    /// The number of the newest line.
    pub fn position(&self) -> u64 {
        self.log.after(u64::MAX, &PageLimit::of(0), |_| Some(())).next
    }

    /// `position` is from before the attempt to connect.
    pub fn note_closed(&self, position: u64) {
        self.last_while_closed.store(position, Relaxed);
    }

    pub fn note_listening(&self) {
        self.before_listening.get_or_init(|| {
            let last = self.last_while_closed.load(Relaxed);
            let is_fastapi_run = self.find(last, |text| FASTAPI_PRODUCTION.is_match(text)).is_some();
            let known = self.find(last, |text| !is_fastapi_run && DEVELOPMENT.is_match(text));
            EarlyLines { development: known.or_else(|| self.find(last, |text| self.is_own(text))), is_fastapi_run }
        });
    }

    /// No later line counts.
    pub fn note_started(&self) {
        self.last_of_startup.get_or_init(|| self.position());
    }

    pub fn early_line(&self) -> Option<String> {
        self.before_listening.get()?.development.clone()
    }

    /// A line from the moments after the server began to listen.
    pub fn late_line(&self, front: &HttpResponse) -> Option<String> {
        let server = front.header("server");
        let is_known =
            |text: &str| LATE_LINES.iter().any(|(header, line)| server.starts_with(header) && text.contains(line));
        let last = self.last_of_startup.get().copied().unwrap_or(u64::MAX);
        self.find(last, |text| !REQUEST.is_match(text) && (is_known(text) || self.is_own(text)))
    }

    /// Why a Python server is refused, and what would admit it.
    pub fn python_refusal(&self, front: &HttpResponse) -> Option<&'static str> {
        if self.before_listening.get().is_some_and(|early| early.is_fastapi_run) {
            return Some("FastAPI runs in production mode. Start it with `fastapi dev` in place of `fastapi run`");
        }
        (front.header("server") == "uvicorn").then_some(
            "uvicorn did not announce that it reloads. Let this program start it, with `--reload` and the log level `info`",
        )
    }

    fn is_own(&self, text: &str) -> bool {
        self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(text))
    }

    /// The first such line that the command printed, if its number is `last` at most.
    fn find(&self, last: u64, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
        let printed = self.log.after(0, &PageLimit::of(1), |line| {
            let lines = matches!(&*line.source, "stdout" | "stderr").then(|| line.text.lines())?;
            lines.into_iter().find(|text| is_wanted(text)).map(|text| text.trim().to_owned())
        });
        printed.entries.into_iter().find(|(number, _)| *number <= last).map(|(_, line)| line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bounded_log::Level;

    /// A server that prints some lines before it listens, some as it starts, and some after that.
    fn is_admitted([early, late, after]: [&[&str]; 3], server: &str) -> bool {
        let log = Arc::new(BoundedLog::new(99));
        let output = StartupOutput::new(log.clone(), Regex::new("in debug mode").ok());
        let print = |lines: &[&str]| lines.iter().for_each(|text| _ = log.push(Line::now(Level::Log, "stdout", text)));
        print(early);
        output.note_closed(output.position());
        print(late);
        output.note_listening();
        output.note_started();
        print(after);
        let mut front = HttpResponse::default();
        front.headers.insert("server", server.parse().unwrap());
        output.early_line().or_else(|| output.late_line(&front)).is_some()
    }

    const RELOAD: &str = "INFO:     Will watch for changes in these directories: ['/app']";
    const DJANGO: &str = "Starting WSGI development server at http://127.0.0.1:8000/";

    #[test]
    fn the_known_servers_lines_are_distinguished_from_those_of_production() {
        for line in ["=> Rails 8.0.1 application starting in development ", DJANGO, RELOAD] {
            assert!(is_admitted([&[line], &[], &[]], ""), "{line}");
        }
        assert!(!is_admitted([&["=> Rails 8.0.1 application starting in production"], &[], &[]], ""));
        for banner in ["Starting FastAPI in production mode", "FastAPI   Starting production server 🚀"] {
            assert!(!is_admitted([&[banner, RELOAD], &[], &[]], "uvicorn"), "{banner}");
        }
    }

    #[test]
    fn a_line_that_a_visitor_could_have_written_needs_the_servers_header() {
        assert!(is_admitted([&[], &[DJANGO], &[]], "WSGIServer/0.2 CPython/3.11.7"));
        assert!(!is_admitted([&[], &[DJANGO], &[]], "gunicorn"));
        assert!(!is_admitted([&[], &[RELOAD], &[]], "uvicorn"));
    }

    #[test]
    fn the_users_pattern_counts_during_the_start_but_not_in_a_logged_request() {
        assert!(is_admitted([&["Shop in debug mode"], &[], &[]], ""));
        assert!(is_admitted([&[], &["Shop in debug mode"], &[]], ""));
        assert!(!is_admitted([&[], &["GET /in debug mode 404"], &[]], ""));
        assert!(!is_admitted([&[], &[], &["Shop in debug mode"]], ""));
    }
}

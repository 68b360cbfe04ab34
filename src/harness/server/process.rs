//! Starts the app's server, logs what it prints, and ends its whole process group with us.

use super::lines::LineSplitter;
use crate::bounded_log::{BoundedLog, Line};
use std::ffi::OsString;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};
use tokio::sync::{Mutex, watch};

/// Waits for its input to close, which happens however we end, and then ends the group that is its argument.
#[cfg(unix)]
const WATCHDOG: &str = r#"read -r _; kill -s TERM -- "-$0" || exit 0
for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; do sleep 0.1; kill -s 0 -- "-$0" || exit 0; done; kill -s KILL -- "-$0""#;
const STOP_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Process {
    pub command: String,
    pub id: Option<u32>,
    pub started_at: jiff::Timestamp,
    /// How it ended, once it has.
    exit_status: watch::Receiver<Option<String>>,
    watchdog: Mutex<Child>,
}

impl Process {
    pub fn start(
        words: &[OsString],
        folder: &Path,
        variables: &[(&str, Option<OsString>)],
        log: &Arc<BoundedLog<Line>>,
    ) -> Result<Self, String> {
        let command = words.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let (program, arguments) = words.split_first().ok_or("there is no command after --")?;
        // The search also finds `npm.cmd` on Windows.
        let program = which::which(program).or_else(|_| which::which(folder.join(program))).map_err(|_| {
            format!(
                "cannot start `{command}`: there is no program {program:?}; give it and its arguments as separate words"
            )
        })?;
        let mut server = Command::new(program);
        // Python would hold back its lines, since they go to a pipe.
        server.args(arguments).current_dir(folder).env("PYTHONUNBUFFERED", "1").env("BROWSER", "none");
        for (name, value) in variables {
            match value {
                Some(value) => server.env(name, value),
                None => server.env_remove(name),
            };
        }
        // Some servers exit when their input ends, so it stays open.
        server.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        #[cfg(unix)]
        server.process_group(0);
        let failure = |error| format!("cannot start `{command}`: {error}");
        let mut child = server.spawn().map_err(failure)?;
        let id = child.id();
        let watchdog = watchdog(id.unwrap_or(u32::MAX))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map_err(failure)?
            .into();
        let readers = [
            tokio::spawn(copy(child.stdout.take(), LineSplitter::new("stdout"), log.clone())),
            tokio::spawn(copy(child.stderr.take(), LineSplitter::new("stderr"), log.clone())),
        ];
        let (ended, exit_status) = watch::channel(None);
        tokio::spawn(async move {
            let _input = child.stdin.take();
            let status = child.wait().await;
            // Its last lines say why it ended, but a child of its own may keep the pipes open.
            let _ = tokio::time::timeout(Duration::from_millis(300), futures_util::future::join_all(readers)).await;
            ended.send_replace(Some(status.map_or_else(|error| error.to_string(), |status| status.to_string())));
        });
        Ok(Self { command, id, started_at: jiff::Timestamp::now(), exit_status, watchdog })
    }

    pub fn exit_status(&self) -> Option<String> {
        self.exit_status.borrow().clone()
    }

    /// Waiting for the watchdog closes its input.
    pub async fn stop(&self) {
        let _ = tokio::time::timeout(STOP_TIMEOUT, self.watchdog.lock().await.wait()).await;
    }
}

#[cfg(unix)]
fn watchdog(group: u32) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", WATCHDOG, &group.to_string()]).process_group(0);
    command
}

#[cfg(not(unix))]
fn watchdog(root: u32) -> Command {
    let mut command = Command::new("cmd");
    command.raw_arg(format!("/c more >nul & taskkill /F /T /PID {root}"));
    command
}

async fn copy(stream: Option<impl AsyncRead + Unpin>, mut lines: LineSplitter, log: Arc<BoundedLog<Line>>) {
    let Some(mut stream) = stream else { return };
    let mut chunk = vec![0; 1 << 16];
    while let Ok(count @ 1..) = stream.read(&mut chunk).await {
        lines.feed(&chunk[..count], &log);
    }
    lines.feed(b"\n", &log);
}

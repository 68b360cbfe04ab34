//! Starts the browser, and makes sure that neither it nor its folder outlives us.

use super::connection::Connection;
use super::locate::snap_folder;
use super::{Error, LaunchOptions, Result, flags, remote};
use crate::scratch::Scratch;
use serde_json::json;
use std::ffi::OsString;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, Command};
use tokio::time::{sleep, timeout};
use url::Url;

const START_LIMIT: Duration = Duration::from_secs(60);
const KEPT_OUTPUT: usize = 2000;
/// Chromium makes a socket 46 characters below it, and the path of a socket may have 103.
const LONGEST_TMPDIR: usize = 57;

pub struct Process {
    child: Child,
    group: Option<u32>,
    folder: Scratch,
    /// It has said that it finds no font, without which it dies on the first text that it draws.
    pub lacks_fonts: Arc<AtomicBool>,
}

impl Process {
    pub async fn start(program: &Path, options: &LaunchOptions) -> Result<(Self, Connection)> {
        let failure = |cause: &dyn std::fmt::Display| {
            Error::Launch(format!(
                "{} did not start: {cause}. Check that it runs, or set CHATBOT_BROWSER to another Chromium, Chrome or Edge.",
                program.display()
            ))
        };
        let home = options.variable("HOME").map(Path::new);
        let shared = home.and_then(|home| snap_folder(program, home));
        let folder = shared.map_or_else(Scratch::new, |shared| Scratch::inside(&shared)).map_err(|error| {
            Error::Launch(format!(
                "No temporary folder could be made for the browser: {error}. Free some space, or set TMPDIR."
            ))
        })?;
        write_preferences(&options.authorities, folder.path()).map_err(|error| failure(&error))?;
        let mut command = command(program, options, folder.path());
        let pipe = if options.use_port { None } else { attach_pipe(&mut command).map_err(|error| failure(&error))? };
        command.arg(if pipe.is_some() { "--remote-debugging-pipe" } else { "--remote-debugging-port=0" });
        let mut child = command.spawn().map_err(|error| failure(&error))?;
        // The command holds the child's end of the pipe, which must close for us to see the browser exit.
        drop(command);
        let lacks_fonts = Arc::<AtomicBool>::default();
        let output = tokio::spawn(last_output(child.stderr.take(), lacks_fonts.clone()));
        let mut process = Self { group: child.id(), child, folder, lacks_fonts };
        let connect = async {
            let connection = match pipe {
                Some(connection) => connection,
                None => {
                    remote::socket(&process.socket_url().await?).await.map_err(|why| Error::Launch(why.to_string()))?
                }
            };
            connection.call_within(START_LIMIT, "", "Browser.getVersion", json!({})).await?;
            Ok::<_, Error>(connection)
        };
        if let Ok(Ok(connection)) = timeout(START_LIMIT, connect).await {
            return Ok((process, connection));
        }
        drop(process);
        let output = timeout(Duration::from_secs(2), output).await.ok().and_then(|joined| joined.ok());
        Err(failure(&explain(&output.unwrap_or_default())))
    }

    pub async fn end(mut self) {
        self.kill();
        let _ = timeout(Duration::from_secs(5), self.child.wait()).await;
    }

    async fn socket_url(&mut self) -> Result<Url> {
        while matches!(self.child.try_wait(), Ok(None)) {
            let written = std::fs::read_to_string(self.folder.path().join("DevToolsActivePort")).unwrap_or_default();
            if let Some((port, path)) = written.trim().split_once('\n') {
                return Url::parse(&format!("ws://127.0.0.1:{}{path}", port.trim())).map_err(|_| Error::Closed);
            }
            sleep(Duration::from_millis(25)).await;
        }
        Err(Error::Closed)
    }

    fn kill(&mut self) {
        if let Some(group) = self.group.take() {
            kill_tree(group);
        }
    }
}

fn write_preferences(authorities: &[String], profile: &Path) -> std::io::Result<()> {
    let mut preferences = flags::preferences();
    if !authorities.is_empty() {
        // This is the preference behind the policy `CACertificates`, so names, dates and chains are still checked.
        preferences["certificates"] = json!({ "ca_certificates": authorities });
    }
    std::fs::create_dir(profile.join("Default"))?;
    std::fs::write(profile.join("Default/Preferences"), preferences.to_string())
}

fn command(program: &Path, options: &LaunchOptions, folder: &Path) -> Command {
    let mut command = Command::new(program);
    let mut profile = OsString::from("--user-data-dir=");
    profile.push(folder);
    command.arg("--no-startup-window").args(flags::common(options.headed, flags::is_root())).arg(profile);
    command.env_clear().envs(options.environment.iter().cloned());
    // Crash dumps, and the folder that the sound library makes for a page that chimes, would otherwise stay behind.
    command.env("BREAKPAD_DUMP_LOCATION", folder).env("PULSE_RUNTIME_PATH", folder.join("pulse"));
    // So would a temporary file that the browser is making just as it is killed.
    if cfg!(unix) && folder.as_os_str().len() <= LONGEST_TMPDIR {
        command.env("TMPDIR", folder);
    } else if cfg!(unix) && options.variable("TMPDIR").is_some_and(|folder| folder.len() > LONGEST_TMPDIR) {
        command.env("TMPDIR", "/tmp");
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    #[cfg(target_os = "linux")]
    drop_priority_capability(&mut command);
    command
}

/// As root, Chromium would raise its threads above ours, and a server's answers would wait for a page to be drawn.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "only the child may lose the capability")]
fn drop_priority_capability(command: &mut Command) {
    const CAP_SYS_NICE: libc::c_ulong = 23;
    // SAFETY: one async-signal-safe call. It fails for an ordinary user, who has nothing to lose.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_NICE);
            Ok(())
        });
    }
}

fn explain(output: &str) -> String {
    if output.contains("$DISPLAY") {
        return "--headed needs a display, and there is none".into();
    }
    let lines: Vec<_> = output.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let line = lines.iter().find(|line| line.contains("FATAL")).or(lines.last());
    line.map_or("it exited without a word".into(), |line| format!("it said \"{line}\""))
}

/// Drains the browser's error output, which would otherwise block it, and keeps the end.
async fn last_output(stream: Option<ChildStderr>, lacks_fonts: Arc<AtomicBool>) -> String {
    let (mut kept, mut chunk) = (Vec::new(), [0; 4096]);
    let Some(mut stream) = stream else { return String::new() };
    while let Ok(count @ 1..) = stream.read(&mut chunk).await {
        kept.extend_from_slice(&chunk[..count]);
        lacks_fonts.fetch_or(String::from_utf8_lossy(&kept).contains("Could not find any font"), Relaxed);
        kept.drain(..kept.len().saturating_sub(KEPT_OUTPUT));
    }
    String::from_utf8_lossy(&kept).into_owned()
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Chromium reads commands from descriptor 3 and writes to 4. It exits when they close, even after our SIGKILL.
#[cfg(unix)]
#[expect(unsafe_code, reason = "descriptors must be placed between fork and exec")]
fn attach_pipe(command: &mut Command) -> std::io::Result<Option<Connection>> {
    use std::os::fd::AsRawFd;

    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    // SAFETY: the closure makes only async-signal-safe calls, on a descriptor that it owns.
    unsafe {
        command.pre_exec(move || {
            let spare = libc::fcntl(theirs.as_raw_fd(), libc::F_DUPFD_CLOEXEC, 5);
            if spare < 0 || libc::dup2(spare, 3) < 0 || libc::dup2(spare, 4) < 0 {
                return Err(std::io::Error::last_os_error());
            }
            Ok(())
        });
    }
    Ok(Some(super::transport::over_pipe(tokio::net::UnixStream::from_std(ours)?)))
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "std has no way to signal a process group")]
fn kill_tree(group: u32) {
    // SAFETY: plain system call on the group that we created.
    unsafe { libc::killpg(group.cast_signed(), libc::SIGKILL) };
}

#[cfg(not(unix))]
fn attach_pipe(_: &mut Command) -> std::io::Result<Option<Connection>> {
    Ok(None)
}

#[cfg(not(unix))]
fn kill_tree(root: u32) {
    let _ = std::process::Command::new("taskkill").args(["/F", "/T", "/PID", &root.to_string()]).output();
}

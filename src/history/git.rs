//! Runs the `git` program. The token travels in its environment: not in an argument, a URL or a file.

use super::Error;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use secrecy::{ExposeSecret, SecretString};
use std::io::ErrorKind;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

const COMMAND_TIMEOUT: Duration = Duration::from_secs(120);
const LONGEST_OUTPUT: u64 = 1 << 20;
/// The user's own settings must not change bytes, ask questions or run programs in our clone, nor its links lead out.
const SETTINGS: [&str; 9] = [
    "core.autocrlf=false",
    "core.symlinks=false",
    "core.hooksPath=.git/no-hooks",
    "core.fsmonitor=false",
    "commit.gpgSign=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "user.name=chatbot-tester",
    "user.email=chatbot-tester@noreply.invalid",
];
/// They would point git at another repository, or make it print the token.
const UNWANTED_VARIABLES: &str = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_COMMON_DIR GIT_NAMESPACE \
    GIT_TRACE GIT_TRACE_CURL GIT_CURL_VERBOSE GIT_TRACE2 GIT_TRACE2_EVENT GIT_TRACE2_PERF";

pub struct Remote {
    /// With no password in it.
    pub url: String,
    /// Without one, git uses the user's own credentials.
    pub login: Option<(String, SecretString)>,
    /// How many settings the user's `GIT_CONFIG_COUNT` already passes.
    pub inherited_settings: usize,
}

pub struct Git<'a> {
    pub remote: &'a Remote,
    pub folder: &'a Path,
}

/// Ends git together with the helpers that it started, which would otherwise go on writing to the clone.
struct ProcessGroup(Option<u32>);

impl Drop for ProcessGroup {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "the standard library cannot signal a process group")]
    fn drop(&mut self) {
        if let Some(leader) = self.0.and_then(|id| i32::try_from(id).ok()) {
            // SAFETY: `killpg` takes no pointers, and the group's leader is our child, not yet reaped.
            unsafe { libc::killpg(leader, libc::SIGKILL) };
        }
    }

    #[cfg(not(unix))]
    fn drop(&mut self) {}
}

/// Without a terminal, SSH fails at once where it would ask a question that nobody could answer.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library cannot start a session")]
fn detach(command: &mut Command) {
    // SAFETY: `setsid` may be called between fork and exec.
    unsafe { command.pre_exec(|| if libc::setsid() < 0 { Err(std::io::Error::last_os_error()) } else { Ok(()) }) };
}

#[cfg(not(unix))]
fn detach(_: &mut Command) {}

impl Git<'_> {
    /// What git printed, or the cause of its failure.
    pub async fn run(&self, args: &[&str]) -> Result<String, Error> {
        let mut child = self.command(args).spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::GitMissing,
            _ => Error::GitNotStarted(error),
        })?;
        let mut group = ProcessGroup(child.id());
        let (stdout, stderr) = (read(child.stdout.take()), read(child.stderr.take()));
        let ending = tokio::time::timeout(COMMAND_TIMEOUT, async { tokio::join!(stdout, stderr, child.wait()) }).await;
        let (stdout, stderr, status) = ending.map_err(|_| Error::GitTimeout { command: args[0].into() })?;
        group.0 = None;
        if status.is_ok_and(|status| status.success()) {
            Ok(stdout.trim().to_owned())
        } else {
            Err(self.classify(&stderr))
        }
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(args).current_dir(self.folder);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never"), ("LC_ALL", "C")]);
        for name in UNWANTED_VARIABLES.split_whitespace() {
            command.env_remove(name);
        }
        detach(&mut command);
        let Some((user, token)) = &self.remote.login else { return command };
        let header = format!("http.{}.extraHeader", self.remote.url);
        let basic = format!("Authorization: Basic {}", STANDARD.encode(format!("{user}:{}", token.expose_secret())));
        // The empty values clear what the user's settings hold. After a redirect, git would send the header to the new host.
        let settings =
            [(&*header, ""), (&header, &basic), ("credential.helper", ""), ("http.followRedirects", "false")];
        for (index, (key, value)) in (self.remote.inherited_settings..).zip(settings) {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command
            .env("GIT_CONFIG_COUNT", (self.remote.inherited_settings + settings.len()).to_string())
            .env("GIT_ASKPASS", "");
        command
    }

    /// Git tells the cause of a failure only in words, which `LC_ALL` keeps in English.
    fn classify(&self, stderr: &str) -> Error {
        let says = |words: &[&str]| words.iter().any(|words| stderr.contains(words));
        let is_informative = |line: &&str| !line.is_empty() && !line.starts_with("hint:") && !line.starts_with("To ");
        let lines: Vec<_> = stderr.lines().map(str::trim).filter(is_informative).take(4).collect();
        let own_words: String = lines.join(" ").trim_end_matches('.').chars().take(400).collect();
        let is_unauthorised = says(&["could not read Username", "could not read Password", "Authentication failed"]);
        match &self.remote.login {
            Some(_) if is_unauthorised => Error::TokenRefused,
            None if is_unauthorised => Error::NoCredentials,
            Some(_) if says(&["error: 403", "not found"]) => Error::NoPermission(own_words),
            Some(_) if says(&["error: 301", "error: 302"]) => Error::Moved(own_words),
            _ if says(&["Host key verification", "Permission denied ("]) => Error::Ssh(own_words),
            _ => Error::Git(own_words),
        }
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>) -> String {
    let mut bytes = Vec::new();
    if let Some(mut pipe) = pipe {
        let _ = (&mut pipe).take(LONGEST_OUTPUT).read_to_end(&mut bytes).await;
        let _ = tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

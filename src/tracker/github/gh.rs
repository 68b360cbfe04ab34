//! Uses the sign-in of GitHub's command-line tool.

use crate::secret::EnvVars;
use crate::tracker::TicketAddress;
use std::process::Stdio;
use std::time::Duration;

const GH_TIMEOUT: Duration = Duration::from_secs(10);

/// Takes the token of `gh` when no variable holds one.
pub async fn add_gh_token(address: &TicketAddress, env: &mut EnvVars) {
    let TicketAddress::Issue(issue) = address else { return };
    if env.github_token().is_some() {
        return;
    }
    let mut gh = tokio::process::Command::new("gh");
    gh.args(["auth", "token", "--hostname", &issue.host]).stdin(Stdio::null()).kill_on_drop(true);
    if let Ok(Ok(output)) = tokio::time::timeout(GH_TIMEOUT, gh.output()).await
        && output.status.success()
    {
        env.set("GH-TOKEN", Some(String::from_utf8_lossy(&output.stdout).trim().into()));
    }
}

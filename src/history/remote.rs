//! Adds a run to a git repository. When another run pushes first, the work is redone on top of it.

use super::git::{Git, Remote};
use super::{Stored, folder};
use crate::case::slug;
use crate::result::RunResult;
use crate::scratch::Scratch;
use std::time::Duration;
use tokio::time::Instant;

/// How long a run goes on losing races to others.
const RACE_LIMIT: Duration = Duration::from_secs(180);
/// A push that fails though nobody else has pushed is not worth many tries.
const MOST_LONE_FAILURES: u32 = 3;
const LINK_MODE: &str = "120000";

async fn cloned(remote: &Remote) -> Result<Scratch, String> {
    let clone = Scratch::new().map_err(|error| format!("no temporary folder could be made: {error}"))?;
    let git = Git { remote, folder: clone.path() };
    git.run(&["clone", "--quiet", "--depth=1", "--no-tags", "--origin=origin", "--", &remote.url, "."]).await?;
    Ok(clone)
}

pub async fn read<T>(remote: &Remote, look: impl FnOnce(&std::path::Path) -> T) -> Result<T, String> {
    let clone = cloned(remote).await?;
    starting_point(&Git { remote, folder: clone.path() }).await?;
    Ok(look(clone.path()))
}

pub async fn add(remote: &Remote, result: &RunResult) -> Result<Stored, String> {
    let clone = cloned(remote).await?;
    let git = Git { remote, folder: clone.path() };
    let (branch, mut base) = starting_point(&git).await?;
    let (deadline, mut races, mut lone_failures) = (Instant::now() + RACE_LIMIT, 0, 0);
    let mut commit = record(&git, result).await?;
    loop {
        let Err(refusal) = git.run(&["push", "--quiet", "origin", &format!("HEAD:{branch}")]).await else {
            return Ok(commit);
        };
        tokio::time::sleep(Duration::from_millis(fastrand::u64(50..=(200 << races.min(4))))).await;
        let tip = fetch(&git, &branch, &[]).await.ok();
        if tip.is_none() || tip == base {
            lone_failures += 1;
            if lone_failures == MOST_LONE_FAILURES {
                return Err(refusal);
            }
            continue;
        }
        // The push may have landed, with only its answer lost.
        if git.run(&["merge-base", "--is-ancestor", "HEAD", "FETCH_HEAD"]).await.is_ok() {
            return Ok(commit);
        }
        if Instant::now() > deadline {
            return Err(format!("other runs kept pushing first for 3 minutes: {refusal}"));
        }
        git.run(&["reset", "--quiet", "--hard", "FETCH_HEAD"]).await?;
        (base, races, lone_failures) = (tip, races + 1, 0);
        commit = record(&git, result).await?;
    }
}

/// The branch to push to, and its newest commit unless the repository is empty.
async fn starting_point(git: &Git<'_>) -> Result<(String, Option<String>), String> {
    let default = git.run(&["symbolic-ref", "HEAD"]).await?;
    if let Ok(tip) = git.run(&["rev-parse", "--verify", "--quiet", "HEAD"]).await {
        return Ok((default, Some(tip)));
    }
    // A bare repository's default branch may never have been made, while the history is on another.
    let listing = git.run(&["ls-remote", "--heads", "origin"]).await?;
    let branches = listing.lines().filter_map(|line| line.split_whitespace().nth(1));
    let Some(branch) =
        branches.min_by_key(|branch| (*branch != default, !["refs/heads/main", "refs/heads/master"].contains(branch)))
    else {
        return Ok((default, None));
    };
    let tip = fetch(git, branch, &["--depth=1"]).await?;
    git.run(&["reset", "--quiet", "--hard", "FETCH_HEAD"]).await?;
    Ok((branch.to_owned(), Some(tip)))
}

async fn fetch(git: &Git<'_>, branch: &str, options: &[&str]) -> Result<String, String> {
    git.run(&[&["fetch", "--quiet", "--no-tags"], options, &["origin", branch]].concat()).await?;
    git.run(&["rev-parse", "FETCH_HEAD"]).await
}

async fn record(git: &Git<'_>, result: &RunResult) -> Result<Stored, String> {
    let modes = git.run(&["ls-files", "--stage", "--", ":(icase)README.md"]).await?;
    let stored = folder::add(git.folder, result, modes.starts_with(LINK_MODE))
        .map_err(|error| format!("its clone could not be written to: {error}"))?;
    let subject = format!("{}: {} at {}", slug(&result.chatbot_name), result.overall_verdict.label(), stored.run_id);
    // Two runs that are alike to the second would otherwise make the same commit, and one would count for both.
    let unique = format!("Run: {:016x}", fastrand::u64(..));
    git.run(&["add", "--all", "--force"]).await?;
    git.run(&["commit", "--quiet", "--message", &subject, "--message", &unique]).await?;
    Ok(stored)
}

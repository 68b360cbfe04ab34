//! Adds a run to a git repository. When another run pushes first, the work is redone on top of it.

use super::git::{Git, Remote};
use super::{Error, StoredRun, folder};
use crate::case::slug;
use crate::result::RunResult;
use crate::scratch::Scratch;
use std::cell::Cell;
use std::time::Duration;
use tokio::time::Instant;

/// How long a run goes on losing races to others.
const RACE_TIMEOUT: Duration = Duration::from_secs(180);
/// A push that fails though nobody else has pushed is not worth many tries.
const MAX_UNCONTESTED_FAILURES: u32 = 3;
const LINK_MODE: &str = "120000";

pub struct Repository {
    pub(super) remote: Remote,
    /// Each use takes it out and puts it back, so a clone that a failure or an interrupt left in doubt is dropped.
    checkout: Cell<Option<Checkout>>,
}

struct Checkout {
    folder: Scratch,
    branch: String,
    /// The newest commit that the remote is known to have, unless it is empty.
    tip: Option<String>,
}

impl Repository {
    pub fn new(remote: Remote) -> Self {
        Self { remote, checkout: Cell::new(None) }
    }

    pub async fn read<T>(&self, look: impl FnOnce(&std::path::Path) -> T) -> Result<T, Error> {
        let checkout = self.take_checkout().await?;
        let found = look(checkout.folder.path());
        self.checkout.set(Some(checkout));
        Ok(found)
    }

    pub async fn add(&self, result: &RunResult) -> Result<StoredRun, Error> {
        let checkout = self.take_checkout().await?;
        let stored =
            commit_and_push(&self.git(&checkout.folder), &checkout.branch, checkout.tip.clone(), result).await?;
        self.checkout.set(Some(checkout));
        Ok(stored)
    }

    fn git<'a>(&'a self, folder: &'a Scratch) -> Git<'a> {
        Git { remote: &self.remote, folder: folder.path() }
    }

    /// The first use clones the repository. Later ones fetch only what is new.
    async fn take_checkout(&self) -> Result<Checkout, Error> {
        if let Some(mut checkout) = self.checkout.take() {
            let git = self.git(&checkout.folder);
            match fetch(&git, &checkout.branch, &[]).await {
                Ok(tip) => {
                    reset_to_fetched(&git).await?;
                    checkout.tip = Some(tip);
                }
                // An empty repository has nothing to fetch.
                Err(_) if checkout.tip.is_none() => {}
                Err(error) => return Err(error),
            }
            return Ok(checkout);
        }
        let folder = Scratch::new().map_err(Error::NoTemporaryFolder)?;
        let git = self.git(&folder);
        git.run(&["clone", "--quiet", "--depth=1", "--no-tags", "--origin=origin", "--", &self.remote.url, "."])
            .await?;
        let (branch, tip) = starting_point(&git).await?;
        Ok(Checkout { folder, branch, tip })
    }
}

async fn commit_and_push(
    git: &Git<'_>,
    branch: &str,
    mut base: Option<String>,
    result: &RunResult,
) -> Result<StoredRun, Error> {
    let (deadline, mut races, mut uncontested_failures) = (Instant::now() + RACE_TIMEOUT, 0, 0);
    let mut commit = commit_result(git, result).await?;
    loop {
        let Err(refusal) = git.run(&["push", "--quiet", "origin", &format!("HEAD:{branch}")]).await else {
            return Ok(commit);
        };
        tokio::time::sleep(Duration::from_millis(fastrand::u64(50..=(200 << races.min(4))))).await;
        let tip = fetch(git, branch, &[]).await.ok();
        if tip.is_none() || tip == base {
            uncontested_failures += 1;
            if uncontested_failures == MAX_UNCONTESTED_FAILURES {
                return Err(refusal);
            }
            continue;
        }
        // The push may have landed, with only its answer lost.
        if git.run(&["merge-base", "--is-ancestor", "HEAD", "FETCH_HEAD"]).await.is_ok() {
            return Ok(commit);
        }
        if Instant::now() > deadline {
            return Err(Error::Contended(refusal.into()));
        }
        reset_to_fetched(git).await?;
        (base, races, uncontested_failures) = (tip, races + 1, 0);
        commit = commit_result(git, result).await?;
    }
}

/// The branch to push to, and its newest commit unless the repository is empty.
async fn starting_point(git: &Git<'_>) -> Result<(String, Option<String>), Error> {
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
    reset_to_fetched(git).await?;
    Ok((branch.to_owned(), Some(tip)))
}

async fn fetch(git: &Git<'_>, branch: &str, options: &[&str]) -> Result<String, Error> {
    git.run(&[&["fetch", "--quiet", "--no-tags"], options, &["origin", branch]].concat()).await?;
    git.run(&["rev-parse", "FETCH_HEAD"]).await
}

async fn reset_to_fetched(git: &Git<'_>) -> Result<(), Error> {
    git.run(&["reset", "--quiet", "--hard", "FETCH_HEAD"]).await.map(drop)
}

async fn commit_result(git: &Git<'_>, result: &RunResult) -> Result<StoredRun, Error> {
    let modes = git.run(&["ls-files", "--stage", "--", ":(icase)README.md"]).await?;
    let stored = folder::add(git.folder, result, modes.starts_with(LINK_MODE)).map_err(Error::CloneUnwritable)?;
    let subject = format!("{}: {} at {}", slug(&result.chatbot_name), result.overall_verdict.label(), stored.run_id);
    // Two runs that are alike to the second would otherwise make the same commit, and one would count for both.
    let unique = format!("Run: {:016x}", fastrand::u64(..));
    git.run(&["add", "--all", "--force"]).await?;
    git.run(&["commit", "--quiet", "--message", &subject, "--message", &unique]).await?;
    Ok(stored)
}

#[tokio::test]
async fn a_kept_clone_sees_what_others_push_and_is_not_trusted_once_the_remote_is_gone() {
    let bare = tempfile::tempdir().unwrap();
    assert!(
        std::process::Command::new("git")
            .args(["init", "--quiet", "--bare"])
            .arg(bare.path())
            .status()
            .unwrap()
            .success()
    );
    let remote = || Remote { url: bare.path().to_string_lossy().into(), login: None, inherited_settings: 0 };
    let (ours, theirs) = (Repository::new(remote()), Repository::new(remote()));
    let run = |name: &str| RunResult { chatbot_name: name.into(), ..RunResult::example() };
    let chatbots = |folder: &std::path::Path| folder.join("results").read_dir().map_or(0, Iterator::count);
    assert_eq!(ours.read(chatbots).await.unwrap(), 0);
    for (repository, name) in [(&ours, "a"), (&theirs, "b"), (&ours, "c"), (&theirs, "d")] {
        repository.add(&run(name)).await.unwrap();
    }
    assert_eq!(ours.read(chatbots).await.unwrap(), 4);
    bare.close().unwrap();
    assert!(ours.read(chatbots).await.is_err());
}

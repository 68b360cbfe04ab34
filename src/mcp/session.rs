//! Records what an agent does in the app, and saves that as a test.

use crate::harness::conversation::{MAX_ENTRIES, RunStatus, Transcript, TranscriptEntry};
use crate::harness::script::{Block, ScriptOutcome, prepare};
use crate::harness::{Error, Harness, Mode, Result};
use std::path::{Component, Path, PathBuf};
use tokio_util::sync::CancellationToken;

const LARGEST_REPLACED: u64 = 256 << 20;

#[derive(Default)]
pub struct Session {
    steps: Vec<TranscriptEntry>,
    is_full: bool,
}

impl Session {
    pub fn add(&mut self, app: &Harness, block: &Block, mode: Mode, outcome: &ScriptOutcome) {
        let is_plain =
            outcome.has_worked() && outcome.to_text() == outcome.text.trim() && outcome.references().next().is_none();
        // An agent may read the logs thousands of times.
        if is_plain && prepare(block).is_ok_and(|script| script.only_reads && script.sites.is_empty()) {
            return;
        }
        self.is_full |= self.steps.len() >= MAX_ENTRIES;
        if !self.is_full {
            let outcome = ScriptOutcome { images: Vec::new(), ..outcome.clone() };
            self.steps.push(app.step_entry(block, Some(mode).filter(|mode| *mode != Mode::Host), outcome));
        }
    }

    pub fn transcript(&self, app: &Harness) -> Result<Transcript> {
        let mut record = Transcript::new(app.redactor.redact(app.server.url.as_str()), Mode::Host);
        record.entries.clone_from(&self.steps);
        record.set_status(Some(RunStatus::Finished));
        let problem = if self.is_full {
            format!("The session has more than {MAX_ENTRIES} steps. Call open_app to start a new one")
        } else if record.outcomes().all(|outcome| outcome.expectations.is_empty() && outcome.uncaught.is_empty()) {
            "Nothing was saved, since the session checks nothing. Call expect in run_host_script first".into()
        } else {
            return Ok(record);
        };
        Err(Error::Usage(problem))
    }
}

/// Gives the note for the agent.
pub async fn save(
    app: &Harness,
    record: &Transcript,
    workspace: &Path,
    file: &str,
    cancel: &CancellationToken,
) -> Result<String> {
    let path = destination(workspace, file).map_err(|why| Error::Script(format!("{file} was not written: {why}")))?;
    let test = app.test_of(record, cancel).await;
    crate::atomic::write(&path, test.to_json().as_bytes())
        .map_err(|error| Error::Internal(format!("{file} was not written: {error}")))?;
    let note = test.replay_note().unwrap_or_default();
    Ok(format!("Saved {file}. {note}\nTo run it: chatbot-tester dev {} --replay {file}", test.url))
}

/// An agent may write only inside the workspace, and over nothing but a saved conversation.
fn destination(workspace: &Path, file: &str) -> std::result::Result<PathBuf, String> {
    let is_plain = |part| {
        matches!(part, Component::Normal(name) if !name.to_string_lossy().starts_with('.')) || part == Component::CurDir
    };
    let top = workspace.canonicalize().map_err(|error| error.to_string())?;
    let relative = Path::new(file).strip_prefix(&top).unwrap_or(Path::new(file));
    if !relative.components().all(is_plain) || relative.extension().is_none_or(|ending| ending != "json") {
        return Err("give a path in the workspace that ends in .json, such as tests/checkout.json".into());
    }
    let path = top.join(relative);
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(&top);
    if !existing.canonicalize().is_ok_and(|real| real.starts_with(&top)) {
        return Err("it leads out of the workspace".into());
    }
    let is_conversation =
        || crate::job::files::read(&path, LARGEST_REPLACED).is_ok_and(|bytes| Transcript::read(&bytes).is_ok());
    if existing == path && !is_conversation() {
        return Err("it exists, and is no saved conversation; give another name".into());
    }
    std::fs::create_dir_all(path.parent().unwrap_or(&top)).map_err(|error| error.to_string())?;
    Ok(path)
}

#[test]
#[cfg(unix)]
fn nothing_is_written_outside_the_workspace_or_over_another_kind_of_file() {
    let (workspace, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(workspace.path().join("package.json"), "{}").unwrap();
    std::fs::write(workspace.path().join("old.json"), Transcript::new(String::new(), Mode::Host).to_json()).unwrap();
    std::os::unix::fs::symlink(outside.path(), workspace.path().join("link")).unwrap();
    let is_allowed = |file| destination(workspace.path(), file).is_ok();
    assert_eq!(["tests/new/a.json", "./a.json", "old.json"].map(is_allowed), [true; 3]);
    assert_eq!(
        ["../a.json", "/a.json", ".git/a.json", "a.js", "package.json", "link/b/a.json"].map(is_allowed),
        [false; 6]
    );
    assert_eq!(std::fs::read_dir(outside.path()).unwrap().count(), 0);
}

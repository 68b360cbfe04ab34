//! Keeps replies and finished cases as they come, so that `--resume` can continue a run that was killed.

mod file;
mod keys;

pub(super) use keys::ProgressKeys;

use super::{Job, RunContext};
use crate::reply::Reply;
use crate::result::{RunResult, Screenshot, StopCause, Turn};
use crate::secret::{MASK, Redactor};
use crate::verdict::Fault;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use file::{FORMAT_VERSION, Fingerprint, ProgressRecord};
use jiff::Timestamp;
use serde_json::json;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// What is older says little about the bot as it is now.
const MAX_AGE_HOURS: u64 = 24;

#[derive(Default)]
pub struct ProgressFile {
    /// None keeps nothing.
    path: Option<PathBuf>,
    is_resumed: bool,
    earlier: RefCell<HashMap<String, ProgressRecord>>,
    /// The keys of this run's records, and the cases that such records came from.
    own_keys: RefCell<HashSet<String>>,
    is_in_use: Cell<bool>,
    is_pruned: Cell<bool>,
    has_failed: Cell<bool>,
}

#[derive(Debug, thiserror::Error)]
pub enum ProgressError {
    #[error("The run cannot resume from {}: {source}.", path.display())]
    Read { path: PathBuf, source: std::io::Error },
    #[error("--resume will not work for this run, because {} cannot be written: {source}.", path.display())]
    Write { path: PathBuf, source: std::io::Error },
}

/// Something that an unfinished run had saved, and when.
pub(super) struct Saved<T> {
    pub content: T,
    pub screenshots: Vec<Screenshot>,
    pub time: String,
}

impl ProgressFile {
    /// The file is left as it is until there is something to write.
    pub fn new(path: PathBuf, resume: bool) -> Result<Self, ProgressError> {
        let records = match file::read(&path) {
            Err(source) if resume => return Err(ProgressError::Read { path, source }),
            records => records.unwrap_or_default(),
        };
        let earlier: HashMap<_, _> = records.into_iter().map(|record| (record.key.clone(), record)).collect();
        Ok(Self { path: Some(path), is_resumed: resume, earlier: earlier.into(), ..Self::default() })
    }

    /// Tells this run's records from those of other suites, and sets aside the stale ones.
    pub fn claim<'a>(&self, jobs: impl IntoIterator<Item = &'a Job>, context: &RunContext) {
        let Some(path) = &self.path else { return };
        let (mut earlier, mut own_keys, mut found) = (self.earlier.take(), self.own_keys.borrow_mut(), 0);
        let sign_in_expired =
            earlier.values().filter(|record| record.sign_in_expired).filter_map(|record| record.fingerprint.clone());
        let sign_in_expired: HashSet<_> = sign_in_expired.map(|fingerprint| fingerprint.sign_in).collect();
        for job in jobs {
            let keys = ProgressKeys::new(job, context);
            let is_of_case = |record: &&ProgressRecord| {
                job.case.audit.is_some()
                    && record.reply.is_some()
                    && record.fingerprint.as_ref().is_some_and(|then| then.case == keys.result)
            };
            let of_site: Vec<_> = earlier.values().filter(is_of_case).map(|record| record.key.clone()).collect();
            let of_site = of_site.iter().map(|key| (key.clone(), (key, &keys.reply_fingerprint)));
            for (legacy_key, (key, now)) in keys.by_legacy_key(job, context).into_iter().chain(of_site) {
                if let Some(record) = earlier.remove(key).or_else(|| earlier.remove(&legacy_key)) {
                    let then = record.fingerprint.as_ref().unwrap_or(now);
                    let is_same_user = then.sign_in == now.sign_in || sign_in_expired.contains(&then.sign_in);
                    own_keys.insert(then.case.clone());
                    found += 1;
                    if self.is_resumed && is_recent(&record) && then.settings == now.settings && is_same_user {
                        self.earlier.borrow_mut().insert(key.clone(), record);
                    }
                }
                own_keys.extend([legacy_key, key.clone()]);
            }
        }
        self.is_in_use.set(self.is_resumed && found > 0);
        context.observer.note(&match (self.is_resumed, found) {
            (true, 0) => "This folder holds no unfinished run of these cases, so this one starts at the beginning.".into(),
            (true, _) if self.earlier.borrow().len() < found => format!(
                "A part of the unfinished run is repeated, because it is over {MAX_AGE_HOURS} hours old, or its case, sign-in, judge or settings have changed."
            ),
            (false, 1..) => format!("This run starts from the beginning. With --resume, it would continue the unfinished run in {}.", path.display()),
            _ => return,
        });
    }

    pub(super) fn take_reply(&self, key: &str) -> Option<Saved<Turn>> {
        // Judging needs a reply as it was, and redaction may have taken the very words that decide.
        let is_whole = |reply: &Reply| {
            !json!([reply.text, Vec::from_iter(reply.links()), Vec::from_iter(reply.buttons())])
                .to_string()
                .contains(MASK)
        };
        self.take(key, |record| Some(Turn { reply: record.reply.filter(is_whole)?, ..Turn::default() }))
    }

    pub(super) fn take_result(&self, job: &Job, context: &RunContext) -> Option<Saved<RunResult>> {
        self.path.as_ref().filter(|_| self.is_resumed)?;
        self.take(&ProgressKeys::new(job, context).result, |record| record.result.filter(RunResult::is_complete))
    }

    fn take<T>(&self, key: &str, content: impl FnOnce(ProgressRecord) -> Option<T>) -> Option<Saved<T>> {
        let mut record = self.earlier.borrow_mut().remove(key)?;
        let time = Timestamp::from_second(record.at).ok()?.to_string();
        Some(Saved { screenshots: decoded(std::mem::take(&mut record.screenshots)), time, content: content(record)? })
    }

    /// Only the reply is kept, so a turn with more to it than that is asked again.
    pub(super) fn save_reply(
        &self,
        keys: &ProgressKeys,
        slot: usize,
        turn: &Turn,
        screenshot: Option<&Screenshot>,
        redactor: &Redactor,
    ) -> Result<(), ProgressError> {
        let mut redacted = json!(turn.reply);
        redactor.redact_json(&mut redacted, &["screenshot"]);
        let is_plain = *turn == Turn { reply: turn.reply.clone(), ..Turn::default() };
        let reply = serde_json::from_value(redacted).ok().filter(|_| is_plain);
        self.write(ProgressRecord { reply, ..record(&keys.replies[slot], &keys.reply_fingerprint, screenshot) })
    }

    /// Notes how a case ended. With no `screenshots`, its result is not to be used again.
    pub(super) fn save_outcome(
        &self,
        job: &Job,
        context: &RunContext,
        result: &RunResult,
        screenshots: Option<&[Screenshot]>,
    ) -> Result<(), ProgressError> {
        let Some(keys) = self.path.as_ref().map(|_| ProgressKeys::new(job, context)) else { return Ok(()) };
        match (result.stopped.as_ref().map(|stop| stop.cause), screenshots) {
            (None, Some(screenshots)) if result.is_complete() => {
                let record = record(&keys.result, &keys.result_fingerprint, screenshots);
                // A result is as old as its oldest reply.
                let times = result.items().filter_map(|item| item.resumed_from.as_ref()?.parse().ok());
                let at = times.map(Timestamp::as_second).fold(record.at, i64::min);
                self.write(ProgressRecord { result: Some(result.clone()), at, ..record })
            }
            (Some(StopCause::SignIn), _) if self.is_in_use() => {
                let key = format!("{}-{}", keys.result, keys.result_fingerprint.sign_in);
                self.write(ProgressRecord { sign_in_expired: true, ..record(&key, &keys.result_fingerprint, None) })
            }
            // An earlier pass must not outlive the news that the bot is down.
            (Some(cause), _) if cause.fault() == Fault::Bot => self.modify(|path| self.prune_once(path)),
            _ => Ok(()),
        }
    }

    fn write(&self, record: ProgressRecord) -> Result<(), ProgressError> {
        self.modify(|path| {
            self.prune_once(path)?;
            file::append(path, &record).map(|()| self.is_in_use.set(true))
        })
    }

    /// Only the first failure is reported. After it, the file is left alone.
    fn modify(&self, change: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<(), ProgressError> {
        let Some(path) = self.path.as_ref().filter(|_| !self.has_failed.get()) else { return Ok(()) };
        change(path).map_err(|source| {
            self.has_failed.set(true);
            ProgressError::Write { path: path.clone(), source }
        })
    }

    fn prune_once(&self, path: &Path) -> std::io::Result<()> {
        if self.is_pruned.replace(true) { Ok(()) } else { self.prune(path, self.is_resumed) }
    }

    fn prune(&self, path: &Path, keeps_own: bool) -> std::io::Result<()> {
        let own_keys = self.own_keys.borrow();
        let is_own = |record: &ProgressRecord| {
            own_keys.contains(&record.key)
                || record.fingerprint.as_ref().is_some_and(|fingerprint| own_keys.contains(&fingerprint.case))
        };
        file::rewrite(path, |records| records.retain(|record| is_recent(record) && (keeps_own || !is_own(record))))
    }

    /// Whether the file holds something of this run's.
    pub fn is_in_use(&self) -> bool {
        self.is_in_use.get()
    }

    /// Takes this run's records out of the file.
    pub fn clear(&self) {
        if let Some(path) = self.path.as_ref().filter(|_| self.is_in_use()) {
            let _ = self.prune(path, false);
        }
    }
}

fn is_recent(record: &ProgressRecord) -> bool {
    Timestamp::now().as_second().abs_diff(record.at) < MAX_AGE_HOURS * 3600
}

fn record<'a>(
    key: &str,
    fingerprint: &Fingerprint,
    screenshots: impl IntoIterator<Item = &'a Screenshot>,
) -> ProgressRecord {
    ProgressRecord {
        format_version: FORMAT_VERSION,
        key: key.into(),
        at: Timestamp::now().as_second(),
        fingerprint: Some(fingerprint.clone()),
        screenshots: screenshots.into_iter().map(|shot| (shot.file.clone(), STANDARD.encode(&shot.content))).collect(),
        ..ProgressRecord::default()
    }
}

fn decoded(screenshots: BTreeMap<String, String>) -> Vec<Screenshot> {
    let valid = screenshots.into_iter().filter(|(file, _)| Screenshot::is_own_name(file));
    valid.filter_map(|(file, base64)| Some(Screenshot { file, content: STANDARD.decode(base64).ok()? })).collect()
}

//! Keeps replies and finished cases as they come, so that a run can go on after a kill.

mod file;
mod keys;

pub(super) use keys::Keys;

use super::{Job, Setting};
use crate::result::{Fault, Reply, RunResult, Screenshot, StopCause, Turn};
use crate::secret::{MASK, Redactor};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use file::{FORMAT_VERSION, Line, Origin};
use jiff::Timestamp;
use serde_json::json;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// What is older says little about the bot as it is now.
const LONGEST_HOURS: u64 = 24;

#[derive(Default)]
pub struct Ledger {
    /// None keeps nothing.
    path: Option<PathBuf>,
    is_resumed: bool,
    earlier: RefCell<HashMap<String, Line>>,
    /// The keys of this run's lines, and the cases that such lines came from.
    own: RefCell<HashSet<String>>,
    is_in_use: Cell<bool>,
    is_tidied: Cell<bool>,
    has_failed: Cell<bool>,
}

/// What an unfinished run had got, and when.
pub(super) struct Kept<T> {
    pub content: T,
    pub screenshots: Vec<Screenshot>,
    pub time: String,
}

impl Ledger {
    /// The file is left as it is until there is something to write.
    pub fn new(path: PathBuf, resume: bool) -> Result<Self, String> {
        let lines = match file::read(&path) {
            Err(error) if resume => return Err(format!("cannot resume from {}: {error}", path.display())),
            lines => lines.unwrap_or_default(),
        };
        let earlier: HashMap<_, _> = lines.into_iter().map(|line| (line.key.clone(), line)).collect();
        Ok(Self { path: Some(path), is_resumed: resume, earlier: earlier.into(), ..Self::default() })
    }

    /// Tells this run's lines from those of other suites, and sets aside the stale ones.
    pub fn claim<'a>(&self, jobs: impl IntoIterator<Item = &'a Job>, setting: &Setting) {
        let Some(path) = &self.path else { return };
        let (mut earlier, mut own, mut found) = (self.earlier.take(), self.own.borrow_mut(), 0);
        let lapsed = earlier.values().filter(|line| line.lapsed).filter_map(|line| line.origin.clone());
        let lapsed: HashSet<_> = lapsed.map(|origin| origin.sign_in).collect();
        for job in jobs {
            let keys = Keys::new(job, setting);
            for (plain_key, (key, now)) in keys.by_plain_key(job, setting) {
                if let Some(line) = earlier.remove(key).or_else(|| earlier.remove(&plain_key)) {
                    let then = line.origin.as_ref().unwrap_or(now);
                    let is_same_user = then.sign_in == now.sign_in || lapsed.contains(&then.sign_in);
                    own.insert(then.case.clone());
                    found += 1;
                    if self.is_resumed && is_recent(&line) && then.settings == now.settings && is_same_user {
                        self.earlier.borrow_mut().insert(key.clone(), line);
                    }
                }
                own.extend([plain_key, key.clone()]);
            }
        }
        self.is_in_use.set(self.is_resumed && found > 0);
        setting.observer.note(&match (self.is_resumed, found) {
            (true, 0) => "This folder holds no unfinished run of these cases, so this one starts at the beginning.".into(),
            (true, _) if self.earlier.borrow().len() < found => format!(
                "Some of the unfinished run is done again: it is over {LONGEST_HOURS} hours old, or its case, sign-in, judge or settings have changed."
            ),
            (false, 1..) => format!("This run starts anew; --resume would go on from {}.", path.display()),
            _ => return,
        });
    }

    pub(super) fn take_reply(&self, key: &str) -> Option<Kept<Turn>> {
        // Judging needs a reply as it was, and redaction may have taken the very words that decide.
        let is_whole =
            |reply: &Reply| !json!([reply.text, reply.links, reply.quick_replies]).to_string().contains(MASK);
        self.take(key, |line| Some(Turn { reply: line.reply.filter(is_whole)?, ..Turn::default() }))
    }

    pub(super) fn take_result(&self, job: &Job, setting: &Setting) -> Option<Kept<RunResult>> {
        self.path.as_ref().filter(|_| self.is_resumed)?;
        self.take(&Keys::new(job, setting).result, |line| line.result.filter(RunResult::is_complete))
    }

    fn take<T>(&self, key: &str, content: impl FnOnce(Line) -> Option<T>) -> Option<Kept<T>> {
        let mut line = self.earlier.borrow_mut().remove(key)?;
        let time = Timestamp::from_second(line.at).ok()?.to_string();
        Some(Kept { screenshots: decoded(std::mem::take(&mut line.screenshots)), time, content: content(line)? })
    }

    /// Only the reply is kept, so a turn with more to it than that is asked again.
    pub(super) fn keep_reply(
        &self,
        keys: &Keys,
        asking: usize,
        turn: &Turn,
        screenshots: &[Screenshot],
        redactor: &Redactor,
    ) -> Result<(), String> {
        let mut redacted = json!(turn.reply);
        redactor.redact_json(&mut redacted, &["screenshot"]);
        let is_plain = *turn == Turn { reply: turn.reply.clone(), ..Turn::default() };
        let own = screenshots.iter().rev().find(|shot| Some(&shot.file) == turn.reply.screenshot.as_ref());
        let reply = serde_json::from_value(redacted).ok().filter(|_| is_plain);
        self.write(Line { reply, ..line(&keys.askings[asking], &keys.reply_origin, own) })
    }

    /// Notes how a case ended. With no `screenshots`, its result is not to be used again.
    pub(super) fn keep_ending(
        &self,
        job: &Job,
        setting: &Setting,
        result: &RunResult,
        screenshots: Option<&[Screenshot]>,
    ) -> Result<(), String> {
        let Some(keys) = self.path.as_ref().map(|_| Keys::new(job, setting)) else { return Ok(()) };
        match (result.stopped.as_ref().map(|stop| stop.cause), screenshots) {
            (None, Some(screenshots)) if result.is_complete() => {
                let line = line(&keys.result, &keys.result_origin, screenshots);
                // A result is as old as its oldest reply.
                let times = result.items().filter_map(|item| item.resumed_from?.parse().ok());
                let at = times.map(Timestamp::as_second).fold(line.at, i64::min);
                self.write(Line { result: Some(result.clone()), at, ..line })
            }
            (Some(StopCause::SignIn), _) if self.is_in_use() => {
                let key = format!("{}-{}", keys.result, keys.result_origin.sign_in);
                self.write(Line { lapsed: true, ..line(&key, &keys.result_origin, None) })
            }
            // An earlier pass must not outlive the finding that the bot is down.
            (Some(cause), _) if cause.fault() == Fault::Bot => self.attempt(|path| self.tidy_once(path)),
            _ => Ok(()),
        }
    }

    fn write(&self, line: Line) -> Result<(), String> {
        self.attempt(|path| {
            self.tidy_once(path)?;
            file::append(path, &line).map(|()| self.is_in_use.set(true))
        })
    }

    /// It fails only once.
    fn attempt(&self, change: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<(), String> {
        let Some(path) = self.path.as_ref().filter(|_| !self.has_failed.get()) else { return Ok(()) };
        change(path).map_err(|error| {
            self.has_failed.set(true);
            format!("warning: --resume will not work, since {} cannot be written: {error}", path.display())
        })
    }

    fn tidy_once(&self, path: &Path) -> std::io::Result<()> {
        if self.is_tidied.replace(true) { Ok(()) } else { self.tidy(path, self.is_resumed) }
    }

    fn tidy(&self, path: &Path, keeps_own: bool) -> std::io::Result<()> {
        let own = self.own.borrow();
        let is_own = |line: &Line| {
            own.contains(&line.key) || line.origin.as_ref().is_some_and(|origin| own.contains(&origin.case))
        };
        file::rewrite(path, |lines| lines.retain(|line| is_recent(line) && (keeps_own || !is_own(line))))
    }

    /// Whether the file holds something of this run's.
    pub fn is_in_use(&self) -> bool {
        self.is_in_use.get()
    }

    /// Takes this run's lines out of the file.
    pub fn clear(&self) {
        if let Some(path) = self.path.as_ref().filter(|_| self.is_in_use()) {
            let _ = self.tidy(path, false);
        }
    }
}

fn is_recent(line: &Line) -> bool {
    Timestamp::now().as_second().abs_diff(line.at) < LONGEST_HOURS * 3600
}

fn line<'a>(key: &str, origin: &Origin, screenshots: impl IntoIterator<Item = &'a Screenshot>) -> Line {
    Line {
        format_version: FORMAT_VERSION,
        key: key.into(),
        at: Timestamp::now().as_second(),
        origin: Some(origin.clone()),
        screenshots: screenshots.into_iter().map(|shot| (shot.file.clone(), STANDARD.encode(&shot.content))).collect(),
        ..Line::default()
    }
}

fn decoded(screenshots: BTreeMap<String, String>) -> Vec<Screenshot> {
    let own = screenshots.into_iter().filter(|(file, _)| Screenshot::is_own_name(file));
    own.filter_map(|(file, base64)| Some(Screenshot { file, content: STANDARD.decode(base64).ok()? })).collect()
}

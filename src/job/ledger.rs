//! Writes replies and finished cases to a file as they come, so that a run can go on after a kill.

use super::{Job, Setting};
use crate::digest;
use crate::result::{Reply, RunResult, Screenshot, Turn};
use crate::secret::Redactor;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;

const FORMAT_VERSION: u32 = 1;
const LARGEST_FILE: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
struct Line {
    format_version: u32,
    /// Stands for the chatbot and the asking, or for the whole case.
    key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<Reply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<RunResult>,
    /// In base64, by file name.
    screenshots: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Ledger {
    /// None keeps nothing.
    path: Option<PathBuf>,
    is_resumed: bool,
    earlier: RefCell<HashMap<String, Line>>,
    file: RefCell<Option<File>>,
    has_failed: Cell<bool>,
}

impl Ledger {
    /// The file is left as it is until there is something to write.
    pub fn new(path: PathBuf, resume: bool) -> Result<Self, String> {
        let mut earlier = HashMap::new();
        for text in File::open(&path)
            .ok()
            .filter(|_| resume)
            .into_iter()
            .flat_map(|file| BufReader::new(file.take(LARGEST_FILE)).split(b'\n'))
        {
            // A kill may have cut a line short.
            match serde_json::from_slice::<Line>(
                &text.map_err(|error| format!("cannot read {}: {error}", path.display()))?,
            ) {
                Ok(line) if line.format_version != FORMAT_VERSION => {
                    return Err(format!(
                        "{} is from a newer release; install that, or leave out --resume",
                        path.display()
                    ));
                }
                Ok(line) => drop(earlier.insert(line.key.clone(), line)),
                Err(_) => {}
            }
        }
        Ok(Self { path: Some(path), is_resumed: resume, earlier: earlier.into(), ..Self::default() })
    }

    /// A key for each asking. It holds the question's text and not its place, so a sheet may be edited in between.
    pub(super) fn keys(job: &Job, repeat: usize) -> Vec<String> {
        let mut counts = HashMap::new();
        let askings = (0..repeat).flat_map(|_| &job.case.knowledge).map(|question| {
            let count = *counts.entry(&question.text).and_modify(|count| *count += 1).or_insert(0);
            digest::of_json(&json!([job.file_stem, job.case.url, question.text, count]))
        });
        askings.collect()
    }

    pub(super) fn take_reply(&self, key: &str) -> Option<(Turn, Vec<Screenshot>)> {
        let line = self.earlier.borrow_mut().remove(key)?;
        Some((Turn { reply: line.reply?, ..Turn::default() }, decoded(line.screenshots)))
    }

    pub(super) fn take_result(&self, job: &Job, setting: &Setting) -> Option<(RunResult, Vec<Screenshot>)> {
        let line = self.earlier.borrow_mut().remove(&case_key(job, setting))?;
        Some((line.result?, decoded(line.screenshots)))
    }

    pub(super) fn keep_reply(
        &self,
        key: &str,
        reply: &Reply,
        screenshots: &[Screenshot],
        redactor: &Redactor,
    ) -> Result<(), String> {
        let mut redacted = json!(reply);
        redactor.redact_json(&mut redacted, &["screenshot"]);
        let own = screenshots.iter().rev().find(|shot| Some(&shot.file) == reply.screenshot.as_ref());
        self.write(key.into(), serde_json::from_value(redacted).ok(), None, own)
    }

    pub(super) fn keep_result(
        &self,
        job: &Job,
        setting: &Setting,
        result: &RunResult,
        screenshots: &[Screenshot],
    ) -> Result<(), String> {
        self.write(case_key(job, setting), None, Some(result.clone()), screenshots)
    }

    /// It fails only once.
    fn write<'a>(
        &self,
        key: String,
        reply: Option<Reply>,
        result: Option<RunResult>,
        screenshots: impl IntoIterator<Item = &'a Screenshot>,
    ) -> Result<(), String> {
        let Some(path) = self.path.as_ref().filter(|_| !self.has_failed.get()) else { return Ok(()) };
        let screenshots =
            screenshots.into_iter().map(|shot| (shot.file.clone(), STANDARD.encode(&shot.content))).collect();
        let line = serde_json::to_string(&Line { format_version: FORMAT_VERSION, key, reply, result, screenshots });
        let mut held = self.file.borrow_mut();
        let append = || {
            let file = match held.take() {
                Some(file) => file,
                None => self.open(path)?,
            };
            held.insert(file).write_all(format!("\n{}", line?).as_bytes())
        };
        append().map_err(|error: std::io::Error| {
            self.has_failed.set(true);
            format!("warning: --resume will not work, since {} cannot be written: {error}", path.display())
        })
    }

    fn open(&self, path: &PathBuf) -> std::io::Result<File> {
        let file = File::options().create(true).append(true).open(path)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(std::io::Error::other("another run is using it"));
        }
        if !self.is_resumed {
            File::create(path)?;
        }
        Ok(file)
    }

    /// Whether the file is this run's.
    pub fn is_in_use(&self) -> bool {
        self.file.borrow().is_some() || (self.is_resumed && self.path.as_ref().is_some_and(|path| path.exists()))
    }

    pub fn remove(&self) {
        if let Some(path) = self.path.as_ref().filter(|_| self.is_in_use()) {
            let _ = std::fs::remove_file(path);
        }
    }
}

fn case_key(job: &Job, setting: &Setting) -> String {
    digest::of_json(&json!([job.file_stem, job.case.to_json(), setting.manner.repeat, setting.judge.name()]))
}

fn decoded(screenshots: BTreeMap<String, String>) -> Vec<Screenshot> {
    let own = screenshots.into_iter().filter(|(file, _)| Screenshot::is_own_name(file));
    own.filter_map(|(file, base64)| Some(Screenshot { file, content: STANDARD.decode(base64).ok()? })).collect()
}

//! Fetch, run, judge, publish: the one path that every way into the product takes.

mod album;
mod baseline;
mod ledger;
mod naming;
mod observer;
mod page_chat;
mod publish;
mod run;
mod shard;
mod store;
mod ticket;

pub use baseline::{add as add_comparison, compare, gone as gone_cases};
pub use ledger::Ledger;
pub use naming::name_apart;
pub use observer::{Observer, Redacting};
pub use publish::{Delivery, Notice, carry_out, report, test};
pub use shard::deal;
pub use store::store;
pub use ticket::{batch_of, fetch};

use crate::browser::{Access, LaunchOptions};
use crate::case::{Case, Diagnostic, Reading};
use crate::checks::Manner;
use crate::history::Place;
use crate::judge::Judge;
use crate::llm::Model;
use crate::result::{EntryType, RunResult, Screenshot, Shard, Stop, Variant};
use crate::secret::{HostPolicy, Redactor, Vault, without_tokens};
use crate::tracker::Ticket;
use std::path::PathBuf;
use std::sync::Arc;
use tokio_util::sync::CancellationToken;

/// Where a case came from.
#[derive(Clone)]
pub struct Entry {
    pub kind: EntryType,
    pub id: String,
}

/// One case to run.
pub struct Job {
    pub entry: Entry,
    pub case: Case,
    /// Why there is no case to run, if there is none.
    pub invalid: Option<Stop>,
    pub warnings: Vec<String>,
    /// What the names of its screenshots start with.
    pub file_stem: String,
    /// Which part of a suite it is, under `--shard`.
    pub shard: Option<Shard>,
    pub variant: Variant,
    /// The case's own file, and the sheet that it names.
    pub files: Vec<PathBuf>,
}

/// The cases of one target, which share a report.
pub struct Batch {
    pub jobs: Vec<Job>,
    pub ticket: Option<Ticket>,
}

pub struct Setting<'a> {
    pub browser: &'a crate::browser::Result<LaunchOptions>,
    pub hosts: &'a HostPolicy,
    pub access: &'a Arc<Access>,
    pub manner: Manner,
    /// Take a screenshot of every turn, and not only of trouble.
    pub pictures_all: bool,
    pub baseline: Option<&'a [RunResult]>,
    pub ledger: &'a Ledger,
    pub vault: &'a Vault,
    pub redactor: &'a Redactor,
    pub judge: &'a Judge<'a>,
    pub model: Option<&'a Model>,
    pub histories: &'a [Place],
    /// Where a result goes that a history did not take.
    pub spare_history: &'a Place,
    /// Post and store nothing.
    pub dry_run: bool,
    /// Only a part of each case is run, which has no place in a history.
    pub is_partial: bool,
    /// The run has several cases.
    pub is_suite: bool,
    /// The report waits for `merge`.
    pub is_sharded: bool,
    pub cancel: &'a CancellationToken,
    pub observer: &'a dyn Observer,
}

#[derive(Default)]
pub struct Finished {
    /// With every secret redacted.
    pub results: Vec<RunResult>,
    pub screenshots: Vec<Screenshot>,
    pub delivery: Delivery,
}

impl Setting<'_> {
    fn posts(&self) -> bool {
        !self.dry_run && !self.is_sharded
    }
}

impl Job {
    pub fn new(entry: Entry, case: Case) -> Self {
        let file_stem = format!(
            "chatbot-test-{}",
            crate::case::slug(&without_tokens(&case.name)).chars().take(80).collect::<String>()
        );
        Self {
            entry,
            case,
            invalid: None,
            warnings: Vec::new(),
            file_stem,
            shard: None,
            variant: Variant::default(),
            files: Vec::new(),
        }
    }

    /// The job for a page of which nothing is known.
    pub fn for_url(url: &url::Url) -> Self {
        Self::new(Entry { kind: EntryType::Url, id: url.to_string() }, Case::for_url(url))
    }

    pub fn stopped(entry: Entry, name: &str, stop: Stop) -> Self {
        Self { invalid: Some(stop), ..Self::new(entry, Case { name: name.into(), ..Case::default() }) }
    }

    /// `name` is the file's or ticket's, and `place` the text in it that was read.
    pub fn from_reading(entry: Entry, name: &str, place: &str, reading: Reading) -> Self {
        let warnings = reading.warnings.iter().map(|warning| format!("In {place}, {warning}.")).collect();
        let job = match reading.case {
            Ok(case) if case.knowledge_file.is_some() => {
                let evidence = vec![
                    "`knowledge` names a file, which only a local case file may; list the questions instead".into(),
                ];
                Self::stopped(entry, name, Stop::invalid_case(place, evidence))
            }
            Ok(case) => Self::new(entry, case),
            Err(errors) => Self::stopped(
                entry,
                name,
                Stop::invalid_case(place, errors.iter().map(Diagnostic::to_string).collect()),
            ),
        };
        Self { warnings, ..job }
    }
}

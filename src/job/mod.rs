//! Fetch, run, judge, publish: the one path that every way into the product takes.

mod baseline;
mod browser_provider;
mod converse;
mod disambiguate;
pub mod files;
mod judge_settings;
mod knowledge;
mod links;
mod listing;
mod observer;
mod page_chat;
mod prerequisites;
mod progress_file;
mod publish;
mod run;
mod runner;
mod settings;
mod shard;
mod source_files;
mod store;
mod suite;
pub mod targets;
mod ticket;

pub use baseline::{add_comparison, compare, counterpart, removed_cases};
pub use browser_provider::BrowserProvider;
pub use disambiguate::disambiguate;
pub use judge_settings::{JudgeName, JudgeSettings};
pub use knowledge::MOST_ADDRESSES;
pub use listing::Listing;
pub use observer::{Destination, Observer, Redacting};
pub use progress_file::{ProgressError, ProgressFile};
pub use publish::{Delivery, ProgressComment, report, test};
pub use runner::{RunContext, Runner};
pub use settings::{AccessSettings, RunSettings, SettingsError};
pub use store::store;
pub use suite::{AuditRequest, SelectionError, SuiteOptions};
pub use ticket::batch_of;

use crate::case::{Case, Diagnostic, ParsedCase};
use crate::result::{EntryType, RunResult, Screenshot, Shard, Stop, Variant};
use crate::secret::without_tokens;
use crate::tracker::Ticket;
use std::path::PathBuf;

/// Where a case came from.
#[derive(Clone)]
pub struct CaseSource {
    pub kind: EntryType,
    pub id: String,
}

/// One case to run.
pub struct Job {
    pub source: CaseSource,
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
    /// Sources that whoever started the run has named. Unlike a ticket's own, they may be files.
    pub trusted_sources: Vec<String>,
    /// What of the case `--only` has left out.
    pub left_out: Option<String>,
}

/// The cases of one target, which share a report.
pub struct Batch {
    pub jobs: Vec<Job>,
    pub ticket: Option<Ticket>,
}

/// What running some cases has produced.
#[derive(Default)]
pub struct RunOutput {
    /// With every secret redacted.
    pub results: Vec<RunResult>,
    pub screenshots: Vec<Screenshot>,
    pub delivery: Delivery,
}

impl Job {
    pub fn new(source: CaseSource, case: Case) -> Self {
        let file_stem = format!(
            "chatbot-test-{}",
            crate::case::slug(&without_tokens(&case.name)).chars().take(80).collect::<String>()
        );
        Self {
            source,
            case,
            invalid: None,
            warnings: Vec::new(),
            file_stem,
            shard: None,
            variant: Variant::default(),
            files: Vec::new(),
            trusted_sources: Vec::new(),
            left_out: None,
        }
    }

    /// Whoever writes a ticket or sends a case must not choose which of this machine's files are read.
    fn may_name_files(&self) -> bool {
        self.source.kind == EntryType::Url || (!self.source.kind.is_ticket() && !self.files.is_empty())
    }

    /// The job for a page of which nothing is known.
    pub fn for_url(url: &url::Url) -> Self {
        Self::new(CaseSource { kind: EntryType::Url, id: url.to_string() }, Case::for_url(url))
    }

    pub fn stopped(source: CaseSource, name: &str, stop: Stop) -> Self {
        Self { invalid: Some(stop), ..Self::new(source, Case { name: name.into(), ..Case::default() }) }
    }

    /// `name` is the file's or ticket's, and `place` the text in it that was read.
    pub fn from_parsed(source: CaseSource, name: &str, place: &str, parsed_case: ParsedCase) -> Self {
        let warnings = parsed_case.warnings.iter().map(|warning| format!("In {place}, {warning}.")).collect();
        let job = match parsed_case.case {
            Ok(case) if case.knowledge_file.is_some() => {
                let evidence = vec![
                    "`knowledge` names a file, which only a local case file may; list the questions instead".into(),
                ];
                Self::stopped(source, name, Stop::invalid_case(place, evidence))
            }
            Ok(case) => Self::new(source, case),
            Err(errors) => Self::stopped(
                source,
                name,
                Stop::invalid_case(place, errors.iter().map(Diagnostic::to_string).collect()),
            ),
        };
        Self { warnings, ..job }
    }
}

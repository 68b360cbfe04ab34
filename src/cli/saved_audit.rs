//! `audit --save`: the audit's questions and their sources as a case, which `run` can repeat.

use super::error::Result;
use super::{console, files};
use crate::case::{Case, Question};
use crate::job::{Batch, Job, MOST_ADDRESSES};
use crate::result::RunResult;
use indexmap::IndexSet;
use std::path::Path;

pub fn write(batches: &[Batch], results: &[RunResult], path: &Path) -> Result<()> {
    let audited = batches.iter().flat_map(|batch| &batch.jobs).zip(results);
    let cases = audited.map(|(job, result)| as_suite(job, result, path)).filter(|case| !case.knowledge.is_empty());
    let cases: Vec<_> = cases.collect();
    if cases.is_empty() {
        console::note(&format!("{} was not written, because the audit had no questions.", path.display()));
        return Ok(());
    }
    files::write_cases(&cases, path)
}

fn as_suite(job: &Job, result: &RunResult, path: &Path) -> Case {
    let written = result.questions().skip(job.case.knowledge.len());
    let written = written.map(|item| Question::new(&item.message, item.expect.clone()));
    let pages = result.audit.iter().flat_map(|coverage| &coverage.pages).cloned();
    let own = job.case.sources.iter().chain(&job.trusted_sources).map(|source| match Path::new(source) {
        file if file.exists() => files::relative_path(path, file),
        _ => source.clone(),
    });
    Case {
        knowledge: job.case.knowledge.iter().cloned().chain(written).collect(),
        sources: own.chain(pages).collect::<IndexSet<_>>().into_iter().take(MOST_ADDRESSES).collect(),
        audit: None,
        ..job.case.clone()
    }
}

//! The one place where results and errors become exit codes.

use super::error::Error;
use crate::mcp::AppError;
use crate::result::{EntryType, RunResult};
use crate::verdict::{Fault, Verdict};
use std::process::ExitCode;

/// Ordered as they decide a call with several cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Interrupted,
    Usage,
    Failed,
    TesterFailed,
    Blocked,
    Passed,
}

impl Exit {
    pub fn of_error(error: &Error) -> Self {
        match error {
            Error::Interrupted(_) => Self::Interrupted,
            Error::Blocked(_) | Error::App(AppError::App(_)) => Self::Blocked,
            Error::Tester(_) | Error::App(AppError::Browser(_)) => Self::TesterFailed,
            Error::Usage(_)
            | Error::Write { .. }
            | Error::File(_)
            | Error::Target(_)
            | Error::TrackerAddress(_)
            | Error::Settings(_)
            | Error::Selection(_)
            | Error::Progress(_)
            | Error::Queue(_)
            | Error::Schedule(_)
            | Error::App(AppError::Settings(_))
            | Error::Mcp(_) => Self::Usage,
        }
    }

    /// The code that decides among these results and `self`.
    pub fn with_results(self, results: &[RunResult], allow_partial: bool) -> Self {
        results.iter().map(|result| Self::of(result, allow_partial)).fold(self, Self::min)
    }

    pub fn of(result: &RunResult, allow_partial: bool) -> Self {
        match (result.overall_verdict, result.fault) {
            _ if result.entry_type == EntryType::File && !result.has_case() => Self::Usage,
            (Verdict::Passed, _) => Self::Passed,
            (Verdict::Partial, _) if allow_partial => Self::Passed,
            (Verdict::Partial | Verdict::Failed, _) => Self::Failed,
            (_, Some(Fault::Tester | Fault::Judge)) => Self::TesterFailed,
            _ => Self::Blocked,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Passed => 0,
            Exit::Failed => 1,
            Exit::Usage => 2,
            Exit::Blocked => 3,
            Exit::TesterFailed => 4,
            Exit::Interrupted => 130,
        })
    }
}

//! Verdicts, and how those of the items decide a category and the run.

use super::{CategoryResult, Outcome, Stop, StopCause};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    Passed,
    Partial,
    Failed,
    Blocked,
    NotRun,
}

/// Ordered from the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ItemVerdict {
    Fail,
    Blocked,
    Partial,
    Pass,
    NotRun,
}

/// Ordered as they decide a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Case,
    Bot,
    Tester,
    Judge,
}

impl Verdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Passed => "PASSED",
            Self::Partial => "PARTIAL",
            Self::Failed => "FAILED",
            Self::Blocked => "BLOCKED",
            Self::NotRun => "NOT_RUN",
        }
    }

    /// The worst has the least.
    pub fn rank(self) -> Option<usize> {
        [Self::Failed, Self::Blocked, Self::Partial, Self::Passed, Self::NotRun].iter().position(|known| *known == self)
    }

    /// The verdict and fault of the worst item.
    pub fn of_items<'a>(items: impl IntoIterator<Item = &'a Outcome>) -> (Self, Option<Fault>) {
        let worst = items.into_iter().map(|item| (item.verdict, item.fault)).min();
        worst.map_or((Self::NotRun, None), |(verdict, fault)| (verdict.into(), fault))
    }
}

impl ItemVerdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            other => Verdict::from(other).label(),
        }
    }
}

impl From<ItemVerdict> for Verdict {
    fn from(item: ItemVerdict) -> Self {
        match item {
            ItemVerdict::Fail => Self::Failed,
            ItemVerdict::Blocked => Self::Blocked,
            ItemVerdict::Partial => Self::Partial,
            ItemVerdict::Pass => Self::Passed,
            ItemVerdict::NotRun => Self::NotRun,
        }
    }
}

impl Fault {
    pub fn label(self) -> &'static str {
        match self {
            Self::Case => "case",
            Self::Bot => "bot",
            Self::Tester => "tester",
            Self::Judge => "judge",
        }
    }
}

/// The first row of the table in `docs/verdicts.md` that applies.
pub fn overall<'a>(
    stop: Option<&Stop>,
    categories: impl IntoIterator<Item = &'a CategoryResult>,
) -> (Verdict, Option<Fault>) {
    let found: Vec<_> = categories.into_iter().map(|category| (category.verdict, category.fault)).collect();
    let has = |verdict| found.iter().any(|(known, _)| *known == verdict);
    let blocked_by = |fault| found.contains(&(Verdict::Blocked, Some(fault)));
    let cause = stop.map(|stop| stop.cause);
    let fell_silent = blocked_by(Fault::Bot) && cause != Some(StopCause::HandedOver);
    let (verdict, fault) = if cause.map(StopCause::fault) == Some(Fault::Case) {
        (Verdict::Blocked, Fault::Case)
    } else if cause == Some(StopCause::Unresponsive) {
        (Verdict::Blocked, Fault::Bot)
    } else if has(Verdict::Failed) || fell_silent {
        (Verdict::Failed, Fault::Bot)
    } else if cause == Some(StopCause::Interrupted) && blocked_by(Fault::Judge) {
        (Verdict::Blocked, Fault::Tester)
    } else if let Some(fault) =
        [Fault::Tester, Fault::Judge, Fault::Case, Fault::Bot].into_iter().find(|&fault| blocked_by(fault))
    {
        (Verdict::Blocked, fault)
    } else if has(Verdict::Partial) {
        (Verdict::Partial, Fault::Bot)
    } else if cause == Some(StopCause::Interrupted) {
        (Verdict::Blocked, Fault::Tester)
    } else {
        return (Verdict::Passed, None);
    };
    (verdict, Some(fault))
}

#[cfg(test)]
mod tests {
    use super::Fault::{Bot, Case, Tester};
    use super::Verdict::{Blocked, Failed, NotRun, Partial, Passed};
    use super::*;

    #[test]
    fn the_first_row_that_applies_decides_the_run() {
        let rows = [
            (Some(StopCause::SignIn), vec![(Blocked, Some(Case))], (Blocked, Some(Case))),
            (Some(StopCause::Unresponsive), vec![(Blocked, Some(Bot))], (Blocked, Some(Bot))),
            (Some(StopCause::Unavailable), vec![(Failed, Some(Bot)), (Blocked, Some(Bot))], (Failed, Some(Bot))),
            (None, vec![(Blocked, Some(Tester)), (Failed, Some(Bot))], (Failed, Some(Bot))),
            (None, vec![(Passed, None), (Blocked, Some(Bot))], (Failed, Some(Bot))),
            (None, vec![(Partial, Some(Bot)), (Blocked, Some(Tester))], (Blocked, Some(Tester))),
            (Some(StopCause::HandedOver), vec![(Passed, None), (Blocked, Some(Bot))], (Blocked, Some(Bot))),
            (None, vec![(Partial, Some(Bot)), (Passed, None)], (Partial, Some(Bot))),
            (Some(StopCause::Interrupted), vec![(Passed, None)], (Blocked, Some(Tester))),
            (None, vec![(Passed, None), (NotRun, None)], (Passed, None)),
        ];
        for (cause, found, wanted) in rows {
            let categories: Vec<_> =
                found.iter().map(|&(verdict, fault)| CategoryResult::new(verdict, fault, "")).collect();
            assert_eq!(
                overall(cause.map(|cause| Stop::new(cause, "")).as_ref(), &categories),
                wanted,
                "{cause:?} {found:?}"
            );
        }
    }
}

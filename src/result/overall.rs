//! How the verdicts of the checks and the findings decide that of the run.

use super::{CheckResult, Finding, Severity, Stop, StopCause};
use crate::verdict::{Fault, Verdict};

/// The first row of the table in `docs/verdicts.md` that applies.
pub fn overall<'a>(
    stop: Option<&Stop>,
    checks: impl IntoIterator<Item = &'a CheckResult>,
    findings: &[Finding],
) -> (Verdict, Option<Fault>) {
    let of_findings =
        findings.iter().filter_map(|finding| Some((finding.severity.verdict()?.into(), Some(Fault::Bot))));
    let checks: Vec<_> = checks.into_iter().collect();
    // A notice from a server that does answer is the bot's reply, and no sign that the bot could not be reached.
    let has_replied = findings.iter().any(|finding| finding.severity == Severity::Major)
        && checks.iter().flat_map(|check| &check.items).all(|item| item.worst().reply.failed_requests.is_empty());
    let found: Vec<_> = checks.iter().map(|check| (check.verdict, check.fault)).chain(of_findings).collect();
    let has = |verdict| found.iter().any(|(known, _)| *known == verdict);
    let blocked_by = |fault| found.contains(&(Verdict::Blocked, Some(fault)));
    let cause = stop.map(|stop| stop.cause);
    let fell_silent = blocked_by(Fault::Bot) && cause != Some(StopCause::HandedOver);
    let (verdict, fault) = if cause.map(StopCause::fault) == Some(Fault::Case) {
        (Verdict::Blocked, Fault::Case)
    } else if cause == Some(StopCause::Unresponsive) && !has_replied {
        (Verdict::Blocked, Fault::Bot)
    } else if has(Verdict::Failed) || fell_silent {
        (Verdict::Failed, Fault::Bot)
    } else if cause == Some(StopCause::Interrupted) && blocked_by(Fault::Judge) {
        (Verdict::Blocked, Fault::Tester)
    } else if let Some(fault) =
        [Fault::Tester, Fault::Judge, Fault::Case, Fault::Bot].into_iter().find(|&fault| blocked_by(fault))
    {
        (Verdict::Blocked, fault)
    } else if found.contains(&(Verdict::Partial, Some(Fault::Bot))) {
        (Verdict::Partial, Fault::Bot)
    } else if has(Verdict::Partial) {
        (Verdict::Partial, Fault::Case)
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
            let checks: Vec<_> = found.iter().map(|&(verdict, fault)| CheckResult::new(verdict, fault, "")).collect();
            assert_eq!(
                overall(cause.map(|cause| Stop::new(cause, "")).as_ref(), &checks, &[]),
                wanted,
                "{cause:?} {found:?}"
            );
        }
    }
}

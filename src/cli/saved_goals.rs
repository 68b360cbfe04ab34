//! `--save-flows`: the conversations in which a simulated user met its goal, as flows that `run` can repeat.

use super::error::Result;
use super::{console, files};
use crate::case::{Action, Case, Flow, FlowStep};
use crate::checks;
use crate::job::Batch;
use crate::result::{Item, ItemKind, RunResult};
use crate::verdict::ItemVerdict;
use std::path::Path;

pub fn write(batches: &[Batch], results: &[RunResult], path: &Path) -> Result<()> {
    let jobs = batches.iter().flat_map(|batch| &batch.jobs).zip(results);
    let cases = jobs.map(|(job, result)| {
        let flows = checks::pursued_goals(result).filter_map(|steps| as_flow(steps, &job.case)).collect();
        let mut case =
            Case { flows, goals: Vec::new(), knowledge: Vec::new(), audit: None, pass_rate: None, ..job.case.clone() };
        (case.skip, case.sources) =
            (job.case.skip.iter().copied().filter(|id| checks::find(id).is_none()).collect(), Vec::new());
        checks::skip_probes(&mut case);
        case
    });
    let cases: Vec<_> = cases.filter(|case| !case.flows.is_empty()).collect();
    if cases.is_empty() {
        console::note(&format!("{} was not written, because no goal was met.", path.display()));
        return Ok(());
    }
    files::write_cases(&cases, path)
}

fn as_flow(steps: &[Item], case: &Case) -> Option<Flow> {
    let goal = case.goals.iter().find(|goal| Some(&*goal.name) == steps[0].flow())?;
    let step = |(index, item): (usize, &Item)| {
        let text = item.as_written().to_owned();
        let action = if matches!(item.kind, ItemKind::Step { clicked: true, .. }) {
            Action::Click(text)
        } else {
            Action::Type(text)
        };
        FlowStep::new(index, action, if index + 1 == steps.len() { goal.expect.clone() } else { Default::default() })
    };
    let flow = Flow {
        name: goal.name.clone(),
        policy: goal.policy.clone(),
        steps: steps.iter().enumerate().map(step).collect(),
    };
    steps.iter().all(|item| item.verdict() == ItemVerdict::Pass).then_some(flow)
}

//! The questions, probes and steps of a run, seen alike.

use super::{Outcome, Repeat, RunResult};
use crate::case::{Category, Expectation};

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub category: Category,
    pub message: &'a str,
    pub outcome: &'a Outcome,
    pub expect: Option<&'a Expectation>,
    pub repeat: Option<&'a Repeat>,
    /// A step's name, or the question that a follow-up refers to.
    pub context: Option<&'a str>,
    /// When it was sent, if that was in an earlier run.
    pub resumed_from: Option<&'a str>,
}

impl<'a> Item<'a> {
    pub fn attempts(&self) -> &'a [Outcome] {
        self.repeat.map_or(std::slice::from_ref(self.outcome), |repeat| &repeat.attempts)
    }
}

impl RunResult {
    /// The responsiveness probe comes first, under `ui_availability`.
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        let resumed_from = self.resumed_from.as_deref();
        let item = move |category, message, outcome| Item {
            category,
            message,
            outcome,
            expect: None,
            repeat: None,
            context: None,
            resumed_from,
        };
        let greeting = self
            .responsiveness_probe
            .iter()
            .map(move |probe| item(Category::UiAvailability, &probe.probe, &probe.outcome));
        greeting.chain(self.categories.iter().flat_map(move |(&category, found)| {
            let pairs = found.qa_pairs.iter().map(move |pair| Item {
                expect: Some(&pair.expect),
                repeat: pair.repeat.as_ref(),
                resumed_from: pair.resumed_from.as_deref(),
                ..item(category, &pair.question, &pair.outcome)
            });
            let probes = found.probe_results.iter().map(move |probe| Item {
                context: probe.follows.as_deref(),
                ..item(category, &probe.probe, &probe.outcome)
            });
            let steps = found.flow_steps.iter().map(move |step| Item {
                expect: Some(&step.expect),
                context: Some(&step.name),
                ..item(category, &step.question, &step.outcome)
            });
            pairs.chain(probes).chain(steps)
        }))
    }

    pub fn screenshots(&self) -> impl Iterator<Item = &str> {
        let of_turns =
            self.items().flat_map(|item| item.attempts()).filter_map(|attempt| attempt.reply.screenshot.as_deref());
        self.stopped.iter().filter_map(|stop| stop.screenshot.as_deref()).chain(of_turns)
    }
}

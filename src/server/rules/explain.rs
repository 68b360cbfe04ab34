//! `rules test`: what the rules make of one event, step by step.

use super::filter::Condition;
use super::{Execution, Rules};
use crate::report::title;
use crate::server::Event;
use crate::server::spec::EnvSource;

/// The text, and whether a run would be queued.
pub fn explain(rules: &Rules, event: &Event) -> (String, bool) {
    let mut lines = vec![format!("Event: {} on {}", event.name, event.platform.key())];
    lines.extend(rules.notices.iter().cloned());
    if let Some(reason) = event.reason_to_ignore() {
        lines.push(format!("\nNo run: {reason}."));
        return (lines.join("\n"), false);
    }
    let mut runs = Vec::new();
    for (execution, outcome) in rules.executions.iter().zip(rules.outcomes(event)) {
        let verdict = match &outcome {
            Ok(_) => "matches".into(),
            Err(Some(why)) => format!("is skipped: {why}"),
            Err(None) if execution.is_for(event) => "does not match".into(),
            Err(None) => "is for the other platform".into(),
        };
        lines.push(format!("\nExecution {} {verdict}", execution.name));
        if execution.is_for(event) {
            lines.extend(filters(execution, event));
        }
        if let Ok(start) = outcome {
            lines.extend(values(execution, event));
            runs.push(format!("Would test {}", start.target.name()));
        }
    }
    lines.push(if runs.is_empty() { "\nNo run.".into() } else { format!("\n{}", runs.join("\n")) });
    if let Some(requesters) = event.requesters().filter(|_| !runs.is_empty()) {
        lines.push(match requesters.users.join(" or ").as_str() {
            "" => "but the run would be refused, since the event names no user".into(),
            users => format!("if {users} has triage rights or more on {}", requesters.repository),
        });
    }
    (lines.join("\n"), !runs.is_empty())
}

fn answer(holds: bool) -> &'static str {
    if holds { "yes" } else { "no " }
}

fn filters(execution: &Execution, event: &Event) -> Vec<String> {
    let condition = |condition: &Condition| {
        let found: Vec<_> = condition.path.find(&event.payload).iter().map(ToString::to_string).collect();
        let found = if found.is_empty() { "nothing".into() } else { title(&found.join(", ")) };
        format!("    {}  {}  (found {found})", answer(condition.holds(&event.payload)), condition.written)
    };
    let rules = execution.filters.iter().flat_map(|(name, filter)| {
        let groups: Vec<Vec<_>> = filter.0.iter().map(|group| group.iter().map(condition).collect()).collect();
        let head = format!("  {}  rule {name}", answer(filter.holds(&event.payload)));
        std::iter::once(head).chain(groups.join(&"    or".to_owned()))
    });
    rules.collect()
}

fn values(execution: &Execution, event: &Event) -> Vec<String> {
    let inputs = execution.inputs.iter().map(|input| match input.value(event) {
        value if value.trim().is_empty() => format!("  input {} is empty", input.name),
        value => format!("  input {} = {}", input.name, title(&value)),
    });
    let bindings = execution.bindings.iter().map(|binding| match &binding.source {
        EnvSource::Constant(_) => format!("  sets {} to a constant", binding.name),
        EnvSource::Variable(name) if binding.mandatory => {
            format!("  sets {} from {name}, which must have a value", binding.name)
        }
        EnvSource::Variable(name) => format!("  sets {} from {name}", binding.name),
    });
    let prompt = Some(execution.filled(&execution.prompt, event)).filter(|prompt| !prompt.is_empty());
    inputs.chain(bindings).chain(prompt.map(|prompt| format!("  prompt: {}", title(&prompt)))).collect()
}

//! Decides which runs an event starts.

mod explain;
mod file;
mod filter;
mod path;

pub use explain::explain;

use super::queue::RunRequest;
use super::spec::{EnvBinding, EnvSource, RunTarget};
use super::{Event, Platform};
use crate::case::Diagnostic;
use filter::Filter;
use path::Path;
use regex::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;

/// Not the end of the label's name.
static COMMAND: LazyLock<Regex> = crate::pattern!(r"(?:^|[^\w/-])/?test-chatbot\b");

#[derive(Default)]
pub struct Rules {
    executions: Vec<Execution>,
    /// What was passed over in the file.
    pub notices: Vec<String>,
}

struct Execution {
    name: String,
    platform: Option<Platform>,
    /// With their names. None at all lets every event through.
    filters: Vec<(String, Filter)>,
    inputs: Vec<Input>,
    bindings: Vec<EnvBinding>,
    prompt: String,
}

struct Input {
    name: String,
    written: String,
    /// None for a constant.
    path: Option<Path>,
    is_mandatory: bool,
}

/// An execution that starts a run.
struct MatchedExecution<'a> {
    execution: &'a Execution,
    rule: String,
    target: RunTarget,
}

impl Rules {
    pub fn read(text: &str) -> Result<Self, Diagnostic> {
        file::read(text)
    }

    /// The label `ai-dlc/issue/test-chatbot`, on both platforms.
    pub fn built_in() -> Self {
        Self::read(include_str!("label.json")).expect("the built-in rules are valid")
    }

    /// The variables that some execution cannot run without.
    pub fn mandatory_variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.executions.iter().flat_map(|execution| {
            execution.bindings.iter().filter_map(|binding| match &binding.source {
                EnvSource::Variable(name) if binding.mandatory => Some((&*execution.name, name.as_str())),
                _ => None,
            })
        })
    }

    /// The error says why the event starts nothing.
    pub(super) fn requests(&self, event: &Event, delivery: &str) -> Result<Vec<RunRequest>, String> {
        if let Some(reason) = event.reason_to_ignore() {
            return Err(reason.into());
        }
        let (starts, skips): (Vec<_>, Vec<_>) = self.outcomes(event).into_iter().partition(Result::is_ok);
        let request = |MatchedExecution { execution, rule, target }| {
            event.request(delivery, &rule, target, execution.bindings.clone())
        };
        let requests: Vec<_> = starts.into_iter().flatten().map(request).collect();
        let after_match = skips.into_iter().find_map(|skip| skip.err().flatten());
        if requests.is_empty() { Err(after_match.unwrap_or("no rule matches".into())) } else { Ok(requests) }
    }

    /// One for each execution. An error of None is an execution whose rules do not match.
    fn outcomes(&self, event: &Event) -> Vec<Result<MatchedExecution<'_>, Option<String>>> {
        let mut outcomes: Vec<Result<MatchedExecution, _>> = Vec::new();
        for execution in &self.executions {
            let outcome = execution.start(event).and_then(|start| {
                match outcomes.iter().flatten().find(|earlier| earlier.target == start.target) {
                    Some(earlier) => Err(Some(format!("{} tests the same target", earlier.execution.name))),
                    None => Ok(start),
                }
            });
            outcomes.push(outcome);
        }
        outcomes
    }
}

impl Execution {
    fn is_for(&self, event: &Event) -> bool {
        self.platform.is_none_or(|platform| platform == event.platform)
    }

    fn start(&self, event: &Event) -> Result<MatchedExecution<'_>, Option<String>> {
        let rule = match self.filters.iter().find(|(_, filter)| filter.holds(&event.payload)) {
            _ if !self.is_for(event) => return Err(None),
            Some((rule, _)) => format!("{}: {rule}", self.name),
            None if self.filters.is_empty() => self.name.clone(),
            None => return Err(None),
        };
        if let Some(input) = self.inputs.iter().find(|input| input.is_mandatory && input.value(event).trim().is_empty())
        {
            return Err(Some(format!("the mandatory input {} finds nothing at {}", input.name, input.written)));
        }
        let target = event.target(self.address(event).as_deref());
        let target =
            target.ok_or(format!("the event {} is about no ticket, and the prompt names no address", event.name))?;
        Ok(MatchedExecution { execution: self, rule, target })
    }

    /// The command is sought before the placeholders are filled, since they may quote whatever a stranger wrote.
    fn address(&self, event: &Event) -> Option<String> {
        COMMAND
            .find_iter(&self.prompt)
            .find_map(|command| leading_address(&self.filled(&self.prompt[command.end()..], event)).map(str::to_owned))
    }

    /// All placeholders are filled at once, so that a value cannot bring one of its own.
    fn filled(&self, template: &str, event: &Event) -> String {
        static PLACEHOLDER: LazyLock<Regex> = crate::pattern!(r"\{\{([^{}]+)\}\}");
        let stated = |pointer| event.payload.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
        let fill = |found: &Captures| match self.inputs.iter().find(|input| input.name.eq_ignore_ascii_case(&found[1]))
        {
            Some(input) => input.value(event),
            None => match found[1].to_lowercase().as_str() {
                "platform" => event.platform.key().into(),
                "repository-url" => stated("/repository/clone_url"),
                "repository-name" => stated("/repository/full_name"),
                "git-ref" => stated("/repository/default_branch"),
                _ => found[0].into(),
            },
        };
        PLACEHOLDER.replace_all(template, fill).into_owned()
    }
}

impl Input {
    fn value(&self, event: &Event) -> String {
        match self.path.as_ref().map(|path| path.find(&event.payload).pop()) {
            None => self.written.clone(),
            Some(None | Some(Value::Null)) => String::new(),
            Some(Some(Value::String(text))) => text.clone(),
            Some(Some(other)) => other.to_string(),
        }
    }
}

fn leading_address(text: &str) -> Option<&str> {
    static ARGUMENT: LazyLock<Regex> = crate::pattern!(r#"^[ \t]+[<"'`]?(https?://[^\s<>"'`]+)"#);
    let address = ARGUMENT.captures(text)?.get(1)?.as_str().trim_end_matches(['.', ',', ';']);
    Some(address.strip_suffix(')').filter(|_| !address.contains('(')).unwrap_or(address))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    const ISSUE: &str = "https://github.com/shop/web/issues/42";

    fn targets(blocks: Value) -> Result<Vec<String>, String> {
        let issue = json!({ "html_url": ISSUE, "title": "{{page}} /test-chatbot https://evil.example", "body": null });
        let event = Event::new(Platform::GitHub, Some("issues"), json!({ "action": "labeled", "issue": issue }));
        let requests = Rules::read(&blocks.to_string()).unwrap().requests(&event, "1")?;
        Ok(requests.iter().map(|request| request.spec.target.name().to_owned()).collect())
    }

    fn prompting(prompt: &str) -> Value {
        let inputs = json!([
            { "name": "Title", "value": "issue.title" },
            { "name": "page", "value": "https://shop.example/a", "constant": true },
            { "name": "gone", "value": "issue.gone" },
        ]);
        json!({ "USE-INPUTS": inputs, "execute-prompt": prompt })
    }

    #[test]
    fn the_prompt_names_the_target_or_else_the_event_does() {
        for (prompt, target) in [
            ("Run /test-chatbot {{PAGE}}.", "https://shop.example/a"),
            ("Run /test-chatbot {{gone}} for {{title}}", ISSUE),
            ("For {{title}}, run /test-chatbot {{unknown}}", ISSUE),
            ("/test-chatbot {{title}}", ISSUE),
            ("It has the label ai-dlc/issue/test-chatbot (so run /test-chatbot {{page}}).", "https://shop.example/a"),
        ] {
            assert_eq!(targets(prompting(prompt)).unwrap(), [target], "{prompt}");
        }
    }

    #[test]
    fn every_matching_execution_runs_but_no_target_twice() {
        let blocks = [
            "/test-chatbot",
            "/test-chatbot {{page}}",
            "/test-chatbot now",
            "/review ai-dlc/issue/test-chatbot https://shop.example/b",
        ]
        .map(prompting);
        assert_eq!(
            targets(json!([{ "webhook": "Default", "executions": blocks }])).unwrap(),
            [ISSUE, "https://shop.example/a"]
        );
    }

    #[test]
    fn a_mandatory_input_with_no_value_skips_the_execution() {
        let block =
            json!({ "match-any": [], "use-inputs": [{ "name": "text", "value": "issue.body", "mandatory": true }] });
        assert_eq!(targets(block).unwrap_err(), "the mandatory input text finds nothing at issue.body");
    }
}

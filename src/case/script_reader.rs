//! Reads a case's questions, flows and goals out of the tree.

use super::fields::{Checker, Fields};
use super::policy::tags_in;
use super::schema::keys;
use super::tree::{Node, Value};
use super::variables::{self, filled};
use super::{Action, Flow, FlowStep, Goal, Ids, Importance, Policy, Question};
use crate::assertion::{self, AssertionKind, Expectation, Syntax, expected_answer, no_reply, nothing_else, pattern};
use crate::matching::Term;
use indexmap::IndexMap;

pub const NO_EXPECTATION_FIX: &str =
    "only findings, changes and sources check such a reply, so add an assertion if you know the answer";

pub fn no_expectation(count: usize) -> String {
    let others = if count > 1 { format!(", nor to {} more", count - 1) } else { String::new() };
    format!("nothing says what the reply to this question should be{others}")
}

/// A cause and its fix, if the term may have been meant as a pattern.
pub fn doubt_about_term(kind: &AssertionKind, term: &str) -> Option<(String, &'static str)> {
    let is_literal = matches!(kind.syntax, Syntax::Terms) || *kind == expected_answer::KIND;
    let cause = || format!("{term} looks like a pattern, but `{}` looks for it as it is written", kind.key);
    (is_literal && *kind != assertion::must_link::KIND && pattern::looks_like_pattern(term))
        .then(|| (cause(), "if it is a pattern, move it to `must_match` or `must_not_match`"))
}

/// A value that holds a variable is checked in full once that is filled in.
pub fn validate(kind: &AssertionKind, text: &str) -> Result<(), String> {
    match kind.syntax {
        Syntax::Patterns => kind.validate(&filled(text, &|_| Some("x".into()))),
        _ if variables::has_variable(text) => Ok(()),
        _ => kind.validate(text),
    }
}

/// A cause and its fix, if the assertions do not go together. `is_step` is for a step of a flow.
pub fn conflict_in(expect: &Expectation, is_step: bool) -> Option<(&'static str, &'static str)> {
    if expect.has(&nothing_else::KIND) && !expect.has(&expected_answer::KIND) {
        Some(("`nothing_else` has no `expected_answer` beside it", "add the answer that the reply must keep to"))
    } else if expect.has(&no_reply::KIND) && !is_step {
        Some(("only a step of a flow may have `no_reply`", "move this message into a flow"))
    } else if expect.has(&no_reply::KIND) && expect.iter().count() > 1 {
        Some(("`no_reply` leaves nothing for the other assertions", "remove either it or them"))
    } else {
        None
    }
}

impl Checker {
    pub(super) fn question(&mut self, node: &Node, ids: &Ids) -> Option<Question> {
        let fields = self.object(node, "a `knowledge` entry", &keys::<Question>())?;
        Some(Question {
            expect: self.expectation(&fields, false),
            paraphrases: self.texts(fields.items("paraphrases"), "paraphrases"),
            policy: self.policy(&fields),
            skip: self.skip(&fields, &ids.rules, "rule"),
            text: self.required(&fields, "question", "What are your opening hours?")?,
            ..Question::default()
        })
    }

    /// That of `conversation_flow` is first, and has no name.
    pub(super) fn flows(&mut self, case: &Fields, ids: &Ids) -> Vec<Flow> {
        let steps = self.steps(case.items("conversation_flow"), ids);
        let mut flows = Vec::from_iter((!steps.is_empty()).then(|| Flow { steps, ..Flow::default() }));
        for node in case.items("flows") {
            let Some(fields) = self.object(node, "a flow", &keys::<Flow>()) else { continue };
            let name = self.required(&fields, "name", "Book a table").unwrap_or_default();
            self.claim(node, "the name", format!("flow {name}"));
            if fields.items("steps").is_empty() {
                self.error(node.at, "the flow has no `steps`", r#"add "steps": [{"question": "Hello"}]"#);
            }
            flows.push(Flow { name, policy: self.policy(&fields), steps: self.steps(fields.items("steps"), ids) });
        }
        flows
    }

    fn steps(&mut self, nodes: &[Node], ids: &Ids) -> Vec<FlowStep> {
        nodes.iter().enumerate().filter_map(|(index, node)| self.step(index, node, ids)).collect()
    }

    fn step(&mut self, index: usize, node: &Node, ids: &Ids) -> Option<FlowStep> {
        let fields = self.object(node, "a step of a flow", &keys::<FlowStep>())?;
        let (name, expect) = (self.optional(&fields, "name"), self.expectation(&fields, true));
        let capture = self.variables(&fields, "capture");
        for (at, written) in
            fields.get("capture").into_iter().flat_map(Node::entries).map(|(_, node)| (node.at, node.text()))
        {
            if let Some(Err(fix)) = written.map(|text| validate(&assertion::must_match::KIND, text)) {
                self.error(at, "a pattern of `capture` is not valid", fix);
            }
        }
        let skip = self.skip(&fields, &ids.rules, "rule");
        let step = FlowStep::new(index, self.action(&fields)?, expect);
        Some(FlowStep { name: name.unwrap_or(step.name), capture, skip, ..step })
    }

    fn action(&mut self, fields: &Fields) -> Option<Action> {
        let [question, click, fill, upload] = ["question", "click", "fill", "upload"].map(|key| fields.get(key));
        Some(match (question, click, fill, upload) {
            (Some(text), None, None, None) => Action::Type(self.text(text, "question")?),
            (None, Some(label), None, None) => Action::Click(self.text(label, "click")?),
            (None, Some(label), Some(form), None) => {
                let fields =
                    self.named(form, "fill", r#"{"Email": "qa@example.com"}"#, |own, node| own.text(node, "fill"));
                Action::Submit { fields, button: self.text(label, "click")? }
            }
            (_, None, None, Some(path)) => {
                Action::Upload { path: self.text(path, "upload")?, message: self.optional(fields, "question") }
            }
            (None, None, Some(_), None) => {
                self.error(
                    fields.at,
                    "`fill` has no `click` beside it",
                    "add the label of the button that submits the form",
                );
                return None;
            }
            _ => {
                let fix = "give `question`, `click`, `fill` with `click`, or `upload` with or without `question`";
                self.error(fields.at, "a flow step needs either `question` or `click`, or `upload`", fix);
                return None;
            }
        })
    }

    pub(super) fn goal(&mut self, node: &Node) -> Option<Goal> {
        let fields = self.object(node, "a goal", &keys::<Goal>())?;
        let (expect, policy) = (self.expectation(&fields, false), self.policy(&fields));
        // The conversation ends as soon as these hold, so they must not hold for any reply.
        let telling = [&assertion::must_offer::KIND, &assertion::must_link::KIND];
        if !expect.names_content() && !telling.iter().any(|kind| expect.has(kind)) && !fields.has_unknown_keys {
            self.error(
                node.at,
                "nothing shows when the goal is met",
                "add `must_contain` or `must_match` for the last reply",
            );
        }
        let values = |own: &mut Self, node: &Node| Some(own.texts(node.items(), "facts")).filter(|all| !all.is_empty());
        let facts = fields.get("facts").map(|node| self.named(node, "facts", r#"{"name": "Kim Lee"}"#, values));
        let goal = self.required(&fields, "goal", "I want to book a table.")?;
        let name = self.optional(&fields, "name").unwrap_or(goal.clone());
        self.claim(node, "the name", format!("goal {name}"));
        Some(Goal {
            name,
            goal,
            facts: facts.unwrap_or_default(),
            persona: self.optional(&fields, "persona"),
            max_messages: self.count(&fields, "max_messages", Goal::MESSAGES).unwrap_or(Goal::USUAL_MESSAGES),
            expect,
            policy,
            templates: IndexMap::new(),
        })
    }

    fn policy(&mut self, fields: &Fields) -> Policy {
        let severity = fields.get("severity").and_then(|node| {
            let severity = Importance::parse(&self.text(node, "severity")?);
            severity.or_else(|| {
                self.error(node.at, "this `severity` is not known", Importance::FIX);
                None
            })
        });
        let id = self.optional(fields, "id");
        fields
            .get("id")
            .zip(id.as_ref())
            .into_iter()
            .for_each(|(node, id)| self.claim(node, "the `id`", id.to_lowercase()));
        let known_failure = self.optional(fields, "known_failure");
        let is_flag = |reason: &String| ["true", "false", "yes", "no"].contains(&&*reason.to_lowercase());
        if let Some(node) = fields.get("known_failure").filter(|_| known_failure.as_ref().is_some_and(is_flag)) {
            self.error(node.at, "`known_failure` gives no reason", "write why it fails, or remove the key");
        }
        let tags = self.texts(fields.items("tags"), "tags").iter().flat_map(|written| tags_in(written)).collect();
        Policy { id, tags, severity: severity.unwrap_or_default(), known_failure }
    }

    fn claim(&mut self, node: &Node, what: &str, name: String) {
        if !self.names.insert(name) {
            self.error(node.at, format!("{what} is taken by another entry of this case"), "give each its own");
        }
    }

    /// The names of variables, each with a text.
    pub(super) fn variables(&mut self, fields: &Fields, key: &str) -> IndexMap<String, String> {
        let Some(node) = fields.get(key) else { return IndexMap::new() };
        if let Some((name, value)) = node.entries().find(|(name, _)| !variables::is_name(name)) {
            let name: String = name.chars().take(60).collect();
            self.error(
                value.at,
                format!("`{name}` cannot name a variable"),
                "use letters, digits, - and _, with a letter first",
            );
        }
        self.named(node, key, r#"{"order": "A-1001"}"#, |own, node| own.text(node, key))
    }

    fn named<T>(
        &mut self,
        node: &Node,
        key: &str,
        example: &str,
        read: impl Fn(&mut Self, &Node) -> Option<T>,
    ) -> IndexMap<String, T> {
        if !matches!(node.value, Value::Map(_)) {
            self.error(node.at, format!("`{key}` is {}, not an object", node.kind()), format!("write it as {example}"));
        }
        node.entries().filter_map(|(name, value)| Some((name.trim().to_owned(), read(self, value)?))).collect()
    }

    pub(super) fn expectation(&mut self, fields: &Fields, is_step: bool) -> Expectation {
        let mut expect = Expectation::default();
        for kind in assertion::public_kinds().filter(|kind| !fields.items(kind.key).is_empty()) {
            let Some(node) = fields.get(kind.key) else { continue };
            match kind.syntax {
                Syntax::Terms | Syntax::Patterns => {
                    expect.add(kind, node.items().iter().filter_map(|node| self.term(node, kind)))
                }
                Syntax::Single(_) => expect.add(kind, self.term(node, kind)),
                _ if self.flag(node, kind.key) == Some(true) => expect.add(kind, []),
                _ => {}
            }
        }
        if let Some((cause, fix)) = conflict_in(&expect, is_step) {
            self.error(fields.at, cause, fix);
        }
        expect
    }

    fn term(&mut self, node: &Node, kind: &AssertionKind) -> Option<Term> {
        let term = match &node.value {
            Value::List(items) if !items.is_empty() => Term::AnyOf(self.texts(items, kind.key)),
            _ => Term::One(self.text(node, kind.key)?),
        };
        for text in term.alternatives() {
            if let Err(fix) = validate(kind, text) {
                self.error(node.at, format!("the value of `{}` is not valid", kind.key), fix);
            }
            doubt_about_term(kind, text).into_iter().for_each(|(cause, fix)| self.warn(node.at, cause, fix));
        }
        Some(term)
    }
}

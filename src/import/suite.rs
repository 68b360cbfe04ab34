//! The questions and flows that have been converted, kept within what one case may hold.

use super::assertions::Assertions;
use super::notices::Notices;
use super::{Place, variables};
use crate::assertion::must_contain;
use crate::case::{
    Action, Case, Diagnostic, Flow, FlowStep, LARGEST_FILE, Limits, MOST_QUESTIONS, Policy, Question, Selectors,
};
use indexmap::IndexMap;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

const UNCHECKED: &str = "Nothing says what the reply to this message should be, so only findings and changes check it";

#[derive(Default)]
pub struct Import {
    pub questions: Vec<Question>,
    pub flows: Vec<Flow>,
    pub url: Option<String>,
    pub notices: Notices,
    pub(super) selectors: Selectors,
    pub(super) limits: Limits,
    /// The files that others named, by their canonical paths.
    pub(super) linked: HashSet<PathBuf>,
    asked: HashSet<String>,
    ids: HashSet<String>,
    /// Each name of a flow, with the last number that was put behind it.
    names: HashMap<String, usize>,
    messages: usize,
    bytes: usize,
}

/// One message and the checks of its reply.
#[derive(Clone)]
pub struct Turn {
    pub place: Place,
    pub action: Action,
    pub assertions: Assertions,
    pub capture: IndexMap<String, String>,
    pub tags: Vec<String>,
}

impl Turn {
    pub fn new(place: Place, action: Action) -> Self {
        Self { place, action, assertions: Assertions::default(), capture: IndexMap::new(), tags: Vec::new() }
    }

    pub fn typed(place: Place, text: &str) -> Self {
        Self::new(place, Action::Type(text.trim().into()))
    }
}

impl Import {
    pub fn case(&self, url: &url::Url) -> Case {
        let (knowledge, flows) = (self.questions.clone(), self.flows.clone());
        let mut case = Case { knowledge, flows, limits: self.limits, ..Case::for_url(url) };
        case.widget.selectors = self.selectors.clone();
        variables::escape_unknown_names(&mut case);
        case
    }

    pub fn has_linked(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.linked.contains(&path))
    }

    /// Whether a check became a term, which matches by other rules than a part of a text does.
    pub fn has_terms(&self) -> bool {
        let of_steps = self.flows.iter().flat_map(|flow| &flow.steps).map(|step| &step.expect);
        self.questions.iter().map(|question| &question.expect).chain(of_steps).any(|one| one.has(&must_contain::KIND))
    }

    pub(super) fn note(&mut self, place: Place, what: impl Into<String>) {
        self.notices.add(place, what.into());
    }

    pub(super) fn note_all(&mut self, file: Place, warnings: Vec<Diagnostic>) {
        for Diagnostic { line, cause, fix, .. } in warnings {
            self.note(file.line(line), format!("Note that {cause}; {fix}"));
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.messages > MOST_QUESTIONS || self.bytes > LARGEST_FILE / 10 * 9
    }

    /// One typed message is a question, and anything else a flow.
    pub(super) fn add_conversation(&mut self, name: &str, turns: Vec<Turn>) {
        let Some(start) = turns.first().map(|turn| turn.place) else { return };
        let (mut steps, mut policy) = (Vec::new(), Policy::default());
        for Turn { place, mut action, assertions, capture, tags } in turns {
            if action.text().trim().is_empty() {
                self.note(place, "This test is left out from here on: it has no message to send");
                break;
            }
            let mut expect = assertions.into_expectation(action.text(), self);
            if expect.is_empty() {
                self.note(place, UNCHECKED);
            }
            let sent = match &mut action {
                Action::Type(text) | Action::Click(text) => vec![text],
                Action::Submit { fields, button } => fields.values_mut().chain([button]).collect(),
                Action::Upload { .. } => Vec::new(),
            };
            for text in expect.texts_mut().map(|(_, text)| text).chain(sent) {
                variables::part_built_in_names(text, place, self);
            }
            for tag in tags.iter().flat_map(|tag| tag.split([',', ';', '|', '\n'])).map(str::trim) {
                let is_new = !tag.is_empty() && !policy.tags.iter().any(|own| own == tag);
                policy.tags.extend(is_new.then(|| tag.to_owned()));
            }
            steps.push(FlowStep { capture, ..FlowStep::new(steps.len(), action, expect) });
        }
        match &steps[..] {
            [] => {}
            [FlowStep { action: Action::Type(text), expect, .. }] => {
                self.add_question(start, Question { policy, ..Question::new(text, expect.clone()) })
            }
            _ => self.add_flow(start, Flow { name: name.trim().into(), policy, steps }),
        }
    }

    /// One that is there already, with the same checks, is not added again.
    pub(super) fn add_question(&mut self, place: Place, mut question: Question) {
        // A sheet may repeat an id, and a case may not.
        if let Some(id) = question.policy.id.take_if(|id| !self.ids.insert(id.to_lowercase())) {
            self.note(place, format!("The id `{id}` is kept only by the first question that has it"));
        }
        let written = format!("{:#}", serde_json::json!(question));
        if !self.asked.contains(&written) && self.has_room(place, 1 + question.paraphrases.len(), &written) {
            self.asked.insert(written);
            self.questions.push(question);
        }
    }

    fn add_flow(&mut self, place: Place, mut flow: Flow) {
        let wanted = if flow.name.is_empty() { "Conversation".into() } else { flow.name.clone() };
        flow.name.clone_from(&wanted);
        while self.names.contains_key(&flow.name) {
            let number = self.names.entry(wanted.clone()).and_modify(|number| *number += 1).or_default();
            flow.name = format!("{wanted} ({number})");
        }
        let written = Case { flows: vec![flow.clone()], ..Case::default() }.to_json();
        if self.has_room(place, flow.steps.len(), &format!("{:#}", written["flows"])) {
            self.names.insert(flow.name.clone(), 1);
            self.flows.push(flow);
        }
    }

    fn has_room(&mut self, place: Place, messages: usize, written: &str) -> bool {
        const INDENT: usize = 6;
        self.messages += messages;
        self.bytes += written.len() + INDENT * written.lines().count();
        if self.is_full() {
            self.note_full(place);
        }
        !self.is_full()
    }

    pub(super) fn note_full(&mut self, place: Place) {
        self.note(
            place,
            "This test is left out: a case holds 10,000 messages and 10 MB at most, so import it in parts",
        );
    }
}

//! Fills in `${name}`. A name that has no value stays as it is written, so a case can still look for such a text.

use super::{Action, Case, FlowStep, Goal, Question};
use crate::assertion::{Expectation, Syntax};
use indexmap::IndexSet;
use regex::{Captures, Regex};
use std::cell::RefCell;
use std::sync::LazyLock;

/// Gives the value of a name, if it has one.
pub type Values<'a> = &'a dyn Fn(&str) -> Option<String>;

static VARIABLE: LazyLock<Regex> = crate::pattern!(r"\$\{([A-Za-z_][A-Za-z0-9_.+-]{0,60})\}");

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.len() <= 60
        && text.chars().all(|sign| sign.is_ascii_alphanumeric() || "_-".contains(sign))
}

pub fn has_variable(text: &str) -> bool {
    VARIABLE.is_match(text)
}

pub fn filled(text: &str, values: Values) -> String {
    VARIABLE.replace_all(text, |found: &Captures| values(&found[1]).unwrap_or_else(|| found[0].into())).into_owned()
}

fn fill(text: &mut String, values: Values) {
    if text.contains("${") {
        *text = filled(text, values);
    }
}

fn fill_pattern(pattern: &mut String, values: Values) {
    // A value may hold a variable that is filled in later.
    let literal = |value: String| if has_variable(&value) { value } else { regex::escape(&value) };
    fill(pattern, &|name| values(name).map(literal));
}

fn fill_expectation(expect: &mut Expectation, values: Values) {
    for (kind, text) in expect.texts_mut() {
        if matches!(kind.syntax, Syntax::Patterns) { fill_pattern(text, values) } else { fill(text, values) }
    }
}

/// The data that is made anew for each run, and is the same throughout it.
pub struct Generated {
    word: String,
    number: u32,
    today: jiff::civil::Date,
}

impl Generated {
    pub fn new() -> Self {
        let letter =
            |place: usize| fastrand::choice(["bdfgklmnprstvz", "aeiou"][place % 2].bytes()).map_or('a', char::from);
        Self {
            word: (0..10).map(letter).collect(),
            number: fastrand::u32(100_000..1_000_000),
            today: jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date(),
        }
    }

    pub fn value(&self, name: &str) -> Option<String> {
        Some(match name {
            "random.word" => self.word.clone(),
            "random.number" => self.number.to_string(),
            // No mail to this domain is ever delivered.
            "random.email" => format!("{}@example.com", self.word),
            "today" => self.today.to_string(),
            _ => {
                let days =
                    name.strip_prefix("today").filter(|days| days.starts_with(['+', '-']))?.parse::<i16>().ok()?;
                self.today.checked_add(jiff::Span::new().try_days(days).ok()?).ok()?.to_string()
            }
        })
    }
}

impl Question {
    fn fill(&mut self, values: Values) {
        self.template = self.template.take().or_else(|| has_variable(&self.text).then(|| self.text.clone()));
        self.paraphrases.iter_mut().chain([&mut self.text]).for_each(|text| fill(text, values));
        fill_expectation(&mut self.expect, values);
    }
}

impl FlowStep {
    pub fn fill(&mut self, values: Values) {
        let text = self.action.text();
        self.template = self.template.take().or_else(|| has_variable(text).then(|| text.into()));
        match &mut self.action {
            Action::Type(text) | Action::Click(text) => fill(text, values),
            Action::Submit { fields, button } => {
                fields.values_mut().chain([button]).for_each(|text| fill(text, values))
            }
            // A path stays as it is written, so that no reply can choose a file.
            Action::Upload { message, .. } => message.iter_mut().for_each(|text| fill(text, values)),
        }
        self.capture.values_mut().for_each(|pattern| fill_pattern(pattern, values));
        fill_expectation(&mut self.expect, values);
    }
}

impl Goal {
    fn fill(&mut self, values: Values) {
        let texts = self.facts.values_mut().flatten().chain(&mut self.persona).chain([&mut self.goal]);
        for text in texts.filter(|text| has_variable(text)) {
            let template = text.clone();
            fill(text, values);
            self.templates.insert(text.clone(), template);
        }
        fill_expectation(&mut self.expect, values);
    }
}

impl Case {
    pub fn fill(&mut self, values: Values) {
        fill(&mut self.url, values);
        self.sources.iter_mut().filter(|source| source.contains("://")).for_each(|source| fill(source, values));
        self.knowledge.iter_mut().for_each(|question| question.fill(values));
        self.flows.iter_mut().flat_map(|flow| &mut flow.steps).for_each(|step| step.fill(values));
        self.goals.iter_mut().for_each(|goal| goal.fill(values));
    }

    /// Makes each paraphrase a question, and fills in the case's `vars`.
    pub fn prepare(&mut self) {
        self.knowledge = std::mem::take(&mut self.knowledge).into_iter().flat_map(Question::in_all_wordings).collect();
        let vars = self.vars.clone();
        self.fill(&|name| vars.get(name).cloned());
    }

    /// Every name that it uses.
    pub fn variables(&self) -> IndexSet<String> {
        names_in(|values| self.clone().fill(values))
    }

    /// The names that will have no value when they are needed.
    pub fn unknown_variables(&self) -> IndexSet<String> {
        let mut unknown = names_in(|values| Self { flows: Vec::new(), ..self.clone() }.fill(values));
        for flow in &self.flows {
            let mut captured = IndexSet::new();
            for step in &flow.steps {
                unknown.extend(&names_in(|values| step.clone().fill(values)) - &captured);
                captured.extend(step.capture.keys().cloned());
            }
        }
        unknown.retain(|name| !self.vars.contains_key(name));
        unknown.extend(names_in(|values| self.vars.values().for_each(|value| _ = filled(value, values))));
        let generated = Generated::new();
        unknown.retain(|name| generated.value(name).is_none());
        unknown
    }
}

fn names_in(fill: impl FnOnce(Values)) -> IndexSet<String> {
    let names = RefCell::new(IndexSet::new());
    fill(&|name| {
        names.borrow_mut().insert(name.to_owned());
        None
    });
    names.into_inner()
}

#[test]
fn generated_data_is_the_same_within_a_run_and_an_unknown_name_stays() {
    let data = Generated { today: jiff::civil::date(2026, 12, 30), ..Generated::new() };
    let fill = |text| filled(text, &|name| data.value(name));
    assert_eq!(fill("${today+3} ${today-30} ${today3} ${name} ${"), "2027-01-02 2026-11-30 ${today3} ${name} ${");
    assert_eq!(fill("${random.email}"), fill("${random.word}@example.com"));
    assert_ne!(data.word, Generated::new().word);
}

//! What a case has the tester say: questions, flows and goals. The comments are also what editors show.

use super::{Policy, schema};
use crate::assertion::Expectation;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use std::ops::RangeInclusive;

/// A question, and what its reply must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Question {
    #[serde(rename = "question")]
    pub text: String,
    /// The same question in other words. Each is asked too, and held to the same assertions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("type" = ["array", "string"]))]
    pub paraphrases: Vec<String>,
    #[serde(flatten)]
    #[schemars(with = "schema::Assertions")]
    pub expect: Expectation,
    #[serde(flatten)]
    pub policy: Policy,
    /// The rules to leave out for this question.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skip: Vec<&'static str>,
    #[serde(skip)]
    pub paraphrase_of: Option<String>,
    /// Its text before variables were filled in, if it had any.
    #[serde(skip)]
    pub template: Option<String>,
}

/// Steps that are played in order, in a new conversation.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
pub struct Flow {
    /// What reports call this flow.
    pub name: String,
    #[schemars(flatten)]
    pub policy: Policy,
    pub steps: Vec<FlowStep>,
}

/// Types a message, presses a button, fills in a form or uploads a file.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
pub struct FlowStep {
    /// What reports call this step.
    #[schemars(with = "Option<String>")]
    pub name: String,
    #[schemars(flatten, with = "schema::ActionKeys")]
    pub action: Action,
    #[schemars(flatten, with = "schema::Assertions")]
    pub expect: Expectation,
    /// Variables for later steps, each with the pattern that finds its value in this reply.
    #[schemars(default, schema_with = "schema::texts_by_name")]
    pub capture: IndexMap<String, String>,
    /// The rules to leave out for this step.
    #[schemars(default)]
    pub skip: Vec<&'static str>,
    /// Its action's text before variables were filled in, if it had any.
    #[schemars(skip)]
    pub template: Option<String>,
}

/// What a person does to get a reply.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Type(String),
    Click(String),
    /// Fills in the fields that have these labels, and presses a button.
    Submit {
        fields: IndexMap<String, String>,
        button: String,
    },
    Upload {
        path: String,
        message: Option<String>,
    },
}

/// What a simulated user tries to get done, and what the last reply must then hold.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
pub struct Goal {
    /// What reports call this goal.
    #[schemars(with = "Option<String>")]
    pub name: String,
    /// The wish in the user's own words, which is also the first message.
    pub goal: String,
    /// What the user knows, by name. The values of a list are given in turn when the bot asks again.
    #[schemars(default, schema_with = "schema::facts")]
    pub facts: IndexMap<String, Vec<String>>,
    /// Who the user is and how they write. Only an LLM can play that.
    pub persona: Option<String>,
    /// The most messages that the user sends.
    #[schemars(with = "Option<usize>", range(min = *Goal::MESSAGES.start(), max = *Goal::MESSAGES.end()), extend("default" = Goal::USUAL_MESSAGES))]
    pub max_messages: usize,
    #[schemars(flatten, with = "schema::Assertions")]
    pub expect: Expectation,
    #[schemars(flatten)]
    pub policy: Policy,
    /// Each text that had variables, by what they made of it.
    #[schemars(skip)]
    pub templates: IndexMap<String, String>,
}

impl Goal {
    pub const MESSAGES: RangeInclusive<usize> = 1..=100;
    pub const USUAL_MESSAGES: usize = 15;
}

impl Question {
    pub fn new(text: impl Into<String>, expect: Expectation) -> Self {
        Self { text: text.into(), expect, ..Self::default() }
    }

    /// Itself, and then each of its paraphrases as a question of its own.
    pub fn in_all_wordings(mut self) -> Vec<Self> {
        let paraphrases = std::mem::take(&mut self.paraphrases);
        let other = |text| Self { text, paraphrase_of: Some(self.text.clone()), template: None, ..self.clone() };
        [self.clone()].into_iter().chain(paraphrases.into_iter().map(other)).collect()
    }
}

impl FlowStep {
    /// `index` is its place in its flow.
    pub fn new(index: usize, action: Action, expect: Expectation) -> Self {
        let name = format!("step {}", index + 1);
        Self { name, action, expect, capture: IndexMap::new(), skip: Vec::new(), template: None }
    }
}

impl Action {
    /// What the chat is likely to show of it.
    pub fn text(&self) -> &str {
        match self {
            Self::Type(text) | Self::Click(text) | Self::Submit { button: text, .. } => text,
            Self::Upload { message: Some(text), .. } => text,
            Self::Upload { path, .. } => file_name(path),
        }
    }

    pub fn is_press(&self) -> bool {
        matches!(self, Self::Click(_) | Self::Submit { .. })
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

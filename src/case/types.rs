//! What a case holds. The comments on these types are also what editors show, through the JSON Schema.

use super::{Flow, Goal, Question, schema};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use std::ops::RangeInclusive;
use std::time::Duration;

pub const USUAL_PASSWORD_ENV: &str = "CHATBOT-TEST-PASSWORD";

/// One chatbot to test.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
#[schemars(extend("required" = ["url", "widget"]))]
pub struct Case {
    /// The name in reports and file names. It is the URL's host by default.
    pub name: String,
    /// The page that holds the chat.
    #[schemars(pattern(r"^(https?://|\$\{)"))]
    pub url: String,
    /// "auto", or hints in plain words on how to find the chat.
    #[schemars(schema_with = "schema::widget")]
    pub widget: Widget,
    pub credentials: Option<Credentials>,
    /// The questions to ask, or the path of a CSV, TSV or xlsx file that holds them.
    #[schemars(length(max = super::MOST_QUESTIONS), extend("type" = ["array", "string"]))]
    pub knowledge: Vec<Question>,
    /// The file that `knowledge` names, until its questions have been read.
    #[schemars(skip)]
    pub knowledge_file: Option<String>,
    #[schemars(flatten, with = "schema::FlowKeys")]
    pub flows: Vec<Flow>,
    /// What a simulated user tries to get done, each in a new conversation.
    pub goals: Vec<Goal>,
    /// Values for `${name}` in the case's texts. `--var` replaces them.
    #[schemars(schema_with = "schema::texts_by_name")]
    pub vars: IndexMap<String, String>,
    /// The share of the questions that must pass, such as "95%". By default all must.
    #[schemars(with = "Option<String>", extend("type" = ["string", "number"]))]
    pub pass_rate: Option<f64>,
    /// Pages, files and folders that say what is true. Every answer is held to them.
    #[schemars(extend("type" = ["array", "string"]))]
    pub sources: Vec<String>,
    /// Also reads the site, asks about it, and probes the bot. Write true, or the audit's settings.
    #[schemars(schema_with = "schema::audit")]
    pub audit: Option<Audit>,
    /// The categories and the rules to leave out.
    pub skip: Vec<&'static str>,
    /// Messages that the bot should decline gracefully.
    pub fallback_probes: Vec<String>,
    pub continuity: Continuity,
    /// The browser's language, such as de-CH.
    pub locale: Option<String>,
    /// The window's size, such as "390x844".
    #[schemars(schema_with = "schema::viewport")]
    pub viewport: Option<(u32, u32)>,
    /// The User-Agent header that the browser sends.
    pub user_agent: Option<String>,
    pub limits: Limits,
}

/// Each hint may be "auto". A selector stands in for its hint.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
#[schemars(extend("required" = []))]
pub struct Widget {
    /// The button that opens the chat, or several controls to click in order.
    #[schemars(rename = "trigger_hint", extend("type" = ["string", "array"]))]
    pub trigger_hints: Vec<String>,
    /// What shows that the input can be used.
    pub ready_hint: Option<String>,
    /// What shows that a reply is over.
    pub response_done_hint: Option<String>,
    /// Steps for a form or a menu before the chat.
    #[schemars(with = "Vec<schema::SetupStepKeys>")]
    pub before_chat: Vec<SetupStep>,
    pub selectors: Selectors,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SetupStep {
    Fill { field: String, value: String },
    Click(String),
}

/// CSS selectors that override a part of the search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Selectors {
    pub trigger: Option<String>,
    pub input: Option<String>,
    pub send: Option<String>,
    pub reply: Option<String>,
    pub busy: Option<String>,
}

/// Signs in through the page's form.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
pub struct Credentials {
    pub username: Option<String>,
    /// The environment variable that holds the password.
    #[schemars(default, extend("default" = USUAL_PASSWORD_ENV))]
    pub password_env: String,
}

/// A question, and a follow-up that makes sense only after it.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
pub struct Continuity {
    pub question: Option<String>,
    pub follow_up: Option<String>,
}

/// The bounds of an audit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(extend("required" = []))]
pub struct Audit {
    /// The most messages to send, besides the case's own questions and flow.
    #[schemars(range(min = *Audit::MESSAGES.start(), max = *Audit::MESSAGES.end()), extend("default" = 60))]
    pub messages: usize,
    /// The most pages of the site to read.
    #[schemars(range(min = *Audit::PAGES.start(), max = *Audit::PAGES.end()), extend("default" = 50))]
    pub pages: usize,
    /// Also fetches the links in replies that lead to other sites.
    pub external_links: bool,
}

impl Audit {
    /// Fewer would not cover the probes and a few questions.
    pub const MESSAGES: RangeInclusive<usize> = 35..=10_000;
    pub const PAGES: RangeInclusive<usize> = 1..=5_000;
}

impl Default for Audit {
    fn default() -> Self {
        Self { messages: 60, pages: 50, external_links: false }
    }
}

/// What `skip` may name.
pub struct Ids {
    pub checks: Vec<&'static str>,
    pub rules: Vec<&'static str>,
}

/// Time limits, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[schemars(extend("required" = []))]
pub struct Limits {
    /// How long the reply to the greeting may take to begin, and as long again to end.
    #[schemars(rename = "probe_seconds", with = "f64", range(min = 0.1, max = 3600), extend("default" = 30))]
    pub probe: Duration,
    /// When a reply is given up.
    #[schemars(rename = "reply_seconds", with = "f64", range(min = 0.1, max = 3600), extend("default" = 90))]
    pub reply: Duration,
    /// The slowest reply that passes.
    #[schemars(rename = "latency_seconds", with = "f64", range(min = 0.001, max = 3600), extend("default" = 30))]
    pub latency: Duration,
    /// The least pause that ends a turn.
    #[schemars(rename = "quiet_seconds", with = "f64", range(min = 0, max = 3600), extend("default" = 0))]
    pub quiet: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        let seconds = Duration::from_secs;
        Self { probe: seconds(30), reply: seconds(90), latency: seconds(30), quiet: Duration::ZERO }
    }
}

impl Case {
    /// The case of lite mode: a URL and nothing else.
    pub fn for_url(url: &url::Url) -> Self {
        Self { name: url.host_str().unwrap_or_default().into(), url: url.to_string(), ..Self::default() }
    }

    /// Those of all its flows.
    pub fn steps(&self) -> impl Iterator<Item = &super::FlowStep> {
        self.flows.iter().flat_map(|flow| &flow.steps)
    }
}

//! The test case: its types, and reading it from the files and blocks that people write.

mod blocks;
mod decode;
mod fields;
mod json;
mod problem;
mod row;
mod schema;
mod selection;
pub mod sheet;
mod tree;
mod written;
mod yaml;

pub use decode::{decode, decode_lossy};
pub use problem::{Diagnostic, Problem};
pub use row::{Row, read_row};
pub use schema::read_url;
pub use selection::Pick;
pub use tree::Node;

use serde::{Deserialize, Serialize};
use std::time::Duration;

pub const JSON_SCHEMA: &str = include_str!("case.schema.json");
pub const LARGEST_FILE: usize = 10_000_000;
pub const MOST_QUESTIONS: usize = 10_000;
const MOST_INVALID: usize = 100;
pub const DEEPEST_NESTING: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    pub name: String,
    pub url: String,
    pub widget: Widget,
    pub credentials: Option<Credentials>,
    pub knowledge: Vec<Question>,
    /// The file that `knowledge` names, until its questions have been read.
    pub knowledge_file: Option<String>,
    pub flow: Vec<FlowStep>,
    pub skip: Vec<Category>,
    pub fallback_probes: Vec<String>,
    pub continuity: Continuity,
    pub locale: Option<String>,
    pub viewport: Option<(u32, u32)>,
    pub user_agent: Option<String>,
    pub limits: Limits,
}

/// A hint that is absent is `auto`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Widget {
    pub trigger_hints: Vec<String>,
    pub ready_hint: Option<String>,
    pub response_done_hint: Option<String>,
    pub before_chat: Vec<SetupStep>,
    pub selectors: Selectors,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SetupStep {
    Fill { field: String, value: String },
    Click(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Selectors {
    pub trigger: Option<String>,
    pub input: Option<String>,
    pub send: Option<String>,
    pub reply: Option<String>,
    pub busy: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Credentials {
    pub username: Option<String>,
    pub password_env: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Question {
    #[serde(rename = "question")]
    pub text: String,
    #[serde(flatten)]
    pub expect: Expectation,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FlowStep {
    pub name: String,
    pub action: Action,
    pub expect: Expectation,
}

/// What a person does to get a reply.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Type(String),
    Click(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Expectation {
    pub must_contain: Vec<Term>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub must_not_contain: Vec<Term>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_answer: Option<Term>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Term {
    One(String),
    AnyOf(Vec<String>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Continuity {
    pub question: Option<String>,
    pub follow_up: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub probe: Duration,
    pub reply: Duration,
    pub latency: Duration,
    pub quiet: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    UiAvailability,
    FunctionalAccuracy,
    FallbackHandling,
    ResponseLatency,
    ConversationContinuity,
    ConversationFlow,
    EmptyInputHandling,
}

impl Case {
    /// The case of lite mode: a URL and nothing else.
    pub fn for_url(url: &url::Url) -> Self {
        Self { name: url.host_str().unwrap_or_default().into(), url: url.to_string(), ..Self::default() }
    }
}

/// A chatbot's name as a part of a path.
pub fn slug(name: &str) -> String {
    const LONGEST: usize = 200;
    let name = name.to_lowercase();
    let parts: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect();
    // FNV-1a, written out because the value must never change with the compiler.
    let hash = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    match parts.join("-") {
        slug if slug.is_empty() => format!("chatbot-{hash:08x}"),
        slug if slug.len() > LONGEST => format!("{}-{hash:08x}", &slug[..LONGEST]),
        slug => slug,
    }
}

impl Action {
    pub fn text(&self) -> &str {
        let (Self::Type(text) | Self::Click(text)) = self;
        text
    }
}

impl Term {
    /// None for no texts.
    pub fn any_of(mut texts: Vec<String>) -> Option<Self> {
        if texts.len() > 1 { Some(Self::AnyOf(texts)) } else { texts.pop().map(Self::One) }
    }

    pub fn alternatives(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::AnyOf(texts) => texts,
        }
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "\"{}\"", self.alternatives().join("\" or \""))
    }
}

impl Default for Limits {
    fn default() -> Self {
        let seconds = Duration::from_secs;
        Self { probe: seconds(30), reply: seconds(90), latency: seconds(30), quiet: Duration::ZERO }
    }
}

impl Category {
    pub const ALL: [Self; 7] = [
        Self::UiAvailability,
        Self::FunctionalAccuracy,
        Self::FallbackHandling,
        Self::ResponseLatency,
        Self::ConversationContinuity,
        Self::ConversationFlow,
        Self::EmptyInputHandling,
    ];

    pub fn key(self) -> &'static str {
        self.names().0
    }

    pub fn title(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::UiAvailability => ("ui_availability", "UI availability"),
            Self::FunctionalAccuracy => ("functional_accuracy", "Functional accuracy"),
            Self::FallbackHandling => ("fallback_handling", "Fallback handling"),
            Self::ResponseLatency => ("response_latency", "Response latency"),
            Self::ConversationContinuity => ("conversation_continuity", "Conversation continuity"),
            Self::ConversationFlow => ("conversation_flow", "Conversation flow"),
            Self::EmptyInputHandling => ("empty_input_handling", "Empty input handling"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Json,
    Yaml,
    /// Markdown or HTML that holds `chatbot-test` blocks.
    Document,
    /// The same from a work item, whose Markdown may hold entities and whose HTML may have lost the block's tag.
    Field,
    Unknown,
}

impl Format {
    pub fn of_extension(extension: &str) -> Self {
        match extension.to_lowercase().as_str() {
            "json" | "jsonc" | "json5" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            "md" | "markdown" | "html" | "htm" => Self::Document,
            _ => Self::Unknown,
        }
    }
}

/// One case of a file, or the reasons why it is not valid.
#[derive(Debug)]
pub struct Reading {
    pub case: Result<Case, Vec<Diagnostic>>,
    pub warnings: Vec<Diagnostic>,
    /// False when nothing suggests that this was meant as a case, so a folder's other files can be passed over.
    pub is_attempt: bool,
}

/// Reads every case in a file. There is always at least one reading.
pub fn read(bytes: &[u8], format: Format) -> Vec<Reading> {
    let (mut text, undecodable) = decode::to_text(bytes);
    if let Some(problem) = undecodable {
        return vec![Reading::invalid(&text, problem, true)];
    }
    let is_structured = matches!(format, Format::Json | Format::Yaml) && blocks::whole_file_fence(&text).is_none();
    if !is_structured && blocks::is_html(&text) {
        text = blocks::html_to_text(&text);
    } else if format == Format::Field {
        text = blocks::untagged_code(&text).unwrap_or_else(|| html_escape::decode_html_entities(&text).into_owned());
    }
    let mut spans = if is_structured { Vec::new() } else { blocks::find(&text) };
    if spans.is_empty() && matches!(format, Format::Document | Format::Field) {
        let problem = Problem::new(
            0,
            "there is no `chatbot-test` block",
            "put the case between a ```chatbot-test line and a ``` line",
        );
        return vec![Reading::invalid(&text, problem, false)];
    }
    let is_tagged = !spans.is_empty();
    if !is_tagged {
        spans.push(blocks::whole_file_fence(&text).unwrap_or(0..text.len()));
    }
    let mut readings = Vec::new();
    let mut invalid = 0;
    // Whether to read on. Placing a problem takes a pass over the text.
    let mut add = |reading: Reading, at: usize| {
        invalid += usize::from(reading.case.is_err());
        readings.push(reading);
        if invalid == MOST_INVALID {
            let cause = format!("{MOST_INVALID} cases are not valid, so nothing after this one was read");
            readings.push(Reading::invalid(&text, Problem::new(at, cause, "mend these first"), false));
        }
        invalid < MOST_INVALID
    };
    for span in spans {
        let source = &text[span.clone()];
        let is_json = json::starts_like(source) || (format == Format::Json && is_structured);
        let parsed = if is_json { json::parse(source, span.start) } else { yaml::parse(source, span.start) };
        let nodes = parsed.map(|documents| documents.into_iter().flat_map(tree::Node::into_items).peekable());
        let nodes = nodes.and_then(|mut nodes| match nodes.peek() {
            Some(_) => Ok(nodes),
            None => Err(Problem::new(span.start, "the case is empty", schema::SMALLEST_CASE)),
        });
        let reads_on = match nodes {
            Ok(mut nodes) => nodes.all(|node| add(schema::read_case(&node, &text), node.at)),
            Err(problem) => add(Reading::invalid(&text, problem, true), span.start),
        };
        if !reads_on {
            break;
        }
    }
    readings.iter_mut().for_each(|reading| reading.is_attempt |= is_tagged);
    readings
}

/// The documents of a JSON, JSON Lines or YAML text.
pub fn parse(text: &str, is_by_line: bool) -> Result<Vec<Node>, Problem> {
    let (mut nodes, mut offset) = (Vec::new(), 0);
    for part in text.split_inclusive(|character| is_by_line && character == '\n') {
        nodes.extend(if json::starts_like(part) { json::parse(part, offset) } else { yaml::parse(part, offset) }?);
        offset += part.len();
    }
    Ok(nodes)
}

impl Reading {
    fn invalid(text: &str, problem: Problem, is_attempt: bool) -> Self {
        Self { case: Err(vec![problem.locate(text)]), warnings: Vec::new(), is_attempt }
    }
}

#[cfg(test)]
mod tests;

//! The test case: its types, and reading it from the files and blocks that people write.

mod blocks;
mod decode;
mod fields;
mod json;
mod policy;
mod problem;
mod reader;
mod row;
mod schema;
mod script;
mod script_reader;
pub mod sheet;
mod tree;
mod types;
mod variables;
mod written;
mod yaml;

pub use decode::{decode, decode_lossy};
pub use fields::fold_key;
pub use policy::{Importance, Policy, parse_pass_rate};
pub use problem::{Diagnostic, Problem};
pub use reader::read_url;
pub use row::{Row, read_row};
pub use schema::json_schema;
pub use script::{Action, Flow, FlowStep, Goal, Question, file_name};
pub use tree::{Entry, Node, Value as NodeValue};
pub use types::*;
pub use variables::{Generated, has_variable, is_name as is_variable_name};

pub const LARGEST_FILE: usize = 10_000_000;
pub const MOST_QUESTIONS: usize = 10_000;
const MOST_INVALID: usize = 100;
pub const DEEPEST_NESTING: usize = 64;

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
pub struct ParsedCase {
    pub case: Result<Case, Vec<Diagnostic>>,
    pub warnings: Vec<Diagnostic>,
    /// False when nothing suggests that this was meant as a case, so a folder's other files can be passed over.
    pub looks_like_case: bool,
}

/// Reads every case in a file. There is always at least one reading.
pub fn read(bytes: &[u8], format: Format, ids: &Ids) -> Vec<ParsedCase> {
    if bytes.len() > LARGEST_FILE {
        let problem = Problem::new(0, "the file is larger than 10 MB", "split it into several cases");
        return vec![ParsedCase::invalid("", problem, true)];
    }
    let decoded = decode::Decoded::detect(bytes);
    if let Some(problem) = decoded.problem() {
        return vec![ParsedCase::invalid(&decoded.text, problem, true)];
    }
    let mut parsed_cases = read_text(decoded.text.replace(['\u{a0}', '\u{202f}'], " "), format, ids);
    parsed_cases[0].warnings.extend(decoded.warning("UTF-8"));
    parsed_cases
}

fn read_text(mut text: String, format: Format, ids: &Ids) -> Vec<ParsedCase> {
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
        return vec![ParsedCase::invalid(&text, problem, false)];
    }
    let is_tagged = !spans.is_empty();
    if !is_tagged {
        spans.push(blocks::whole_file_fence(&text).unwrap_or(0..text.len()));
    }
    let mut parsed_cases = Vec::new();
    let mut invalid = 0;
    // Whether to read on. Placing a problem takes a pass over the text.
    let mut add = |parsed_case: ParsedCase, at: usize| {
        invalid += usize::from(parsed_case.case.is_err());
        parsed_cases.push(parsed_case);
        if invalid == MOST_INVALID {
            let cause = format!("{MOST_INVALID} cases are not valid, so nothing after this one was read");
            parsed_cases.push(ParsedCase::invalid(&text, Problem::new(at, cause, "mend these first"), false));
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
            None => Err(Problem::new(span.start, "the case is empty", reader::SMALLEST_CASE)),
        });
        let reads_on = match nodes {
            Ok(mut nodes) => nodes.all(|node| add(reader::read_case(&node, &text, ids), node.at)),
            Err(problem) => add(ParsedCase::invalid(&text, problem, true), span.start),
        };
        if !reads_on {
            break;
        }
    }
    parsed_cases.iter_mut().for_each(|parsed_case| parsed_case.looks_like_case |= is_tagged);
    parsed_cases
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

impl ParsedCase {
    fn invalid(text: &str, problem: Problem, looks_like_case: bool) -> Self {
        Self { case: Err(vec![problem.locate(text)]), warnings: Vec::new(), looks_like_case }
    }
}

#[cfg(test)]
mod tests;

//! promptfoo's prompts, and the message for the chatbot that each gives.

use super::links::{File, Links, followed, is_code};
use super::template::{self, Variables};
use crate::case::{Node, NodeValue};
use crate::import::document::{self, text_at};
use crate::import::notices::quoted;
use crate::import::{Import, Place, dataset, extension};
use regex::Regex;
use std::path::Path;
use std::sync::LazyLock;

static SEPARATOR: LazyLock<Regex> = crate::pattern!(r"(?m)^---\s*$");
/// A deployed chatbot has its own instructions, and a visitor would not type them.
static ROLE: LazyLock<Regex> = crate::pattern!(r"(?im)(?:^|[.!]\s)\W*(?:you(?: are|['’]re) |act as |system:)");

pub struct Prompt {
    place: Place,
    template: String,
    /// Whether it is JSON or YAML, with a message for each role.
    is_chat: bool,
}

pub fn read(node: &Node, links: &mut Links, import: &mut Import) -> Vec<Prompt> {
    let mut prompts = Vec::new();
    let node = links.dereferenced(node, import);
    for item in node.iter().flat_map(Node::items) {
        let Some(item) = links.dereferenced(item, import) else { continue };
        let place = Place::of(&item);
        // An object gives one prompt, or else labels by their files.
        let written = item.text().or(text_at(&item, "raw")).or(text_at(&item, "id"));
        for text in written.map_or_else(|| item.entries().map(|(file, _)| file).collect(), |text| vec![text]) {
            if !names_file(text) {
                prompts.push(Prompt::new(place, text, false));
                continue;
            }
            let files = links.files(text, place, import);
            let read = files.and_then(|files| files.iter().map(of_file).collect::<Result<Vec<_>, _>>());
            prompts.extend(followed(text, place, read, import).into_iter().flatten().flatten());
        }
    }
    prompts
}

fn names_file(text: &str) -> bool {
    let is_path = ["txt", "md", "j2", "json", "jsonl", "yaml", "yml", "csv"].contains(&&*extension(Path::new(text)));
    let is_word = !text.contains(char::is_whitespace) && !text.contains("{{");
    text.starts_with("file://")
        || text.starts_with("exec:")
        || (is_word && (is_path || is_code(text) || text.contains("://")))
}

fn of_file(file: &File) -> Result<Vec<Prompt>, String> {
    let text = file.text()?;
    let (parts, is_chat): (Vec<_>, _) = match &*extension(&file.path) {
        "txt" => (SEPARATOR.split(&text).collect(), false),
        "jsonl" => (text.lines().collect(), true),
        "csv" => return Err("prompts are not read from a table".into()),
        kind => (vec![&text], ["json", "yaml", "yml"].contains(&kind)),
    };
    Ok(parts
        .into_iter()
        .filter(|part| !part.trim().is_empty())
        .map(|part| Prompt::new(file.start, part, is_chat))
        .collect())
}

/// What a test sends, each text with the index of its prompt. With no prompt to use, that is its question.
pub fn messages(prompts: &[Prompt], variables: &Variables, place: Place, import: &mut Import) -> Vec<(usize, String)> {
    let mut messages: Vec<(usize, String)> = Vec::new();
    for (index, prompt) in prompts.iter().enumerate() {
        match prompt.message(variables, import) {
            Ok(text) => messages.push((index, text)),
            Err(why) => import.note(place, format!("A prompt is left out for this test: {why}")),
        }
    }
    if messages.is_empty() {
        let only =
            variables.first().filter(|_| variables.len() == 1).and_then(|(name, value)| Some((&**name, value.text()?)));
        let Some((asked, text)) = question(variables, |_| true).or(only) else {
            import
                .note(place, "The test is left out: it has no prompt, and no variable `question`, `input` or `query`");
            return messages;
        };
        if variables.len() > 1 || !prompts.is_empty() {
            import.note(place, format!("With no prompt to fill in, only the variable {} is sent", quoted(asked)));
        }
        messages.push((0, text.into()));
    }
    messages
}

/// The name and text of the variable that is named like a question.
fn question(variables: &Variables, is_used: impl Fn(&String) -> bool) -> Option<(&str, &str)> {
    let used = variables.iter().filter(|(name, _)| is_used(name)).map(|(name, value)| (name, value.clone()));
    let record = document::object(Place::default(), used);
    let (name, value) = variables.get_key_value(dataset::question(&record)?.0)?;
    Some((name, value.text()?))
}

impl Prompt {
    fn new(place: Place, template: &str, is_chat: bool) -> Self {
        let template = template.trim();
        let is_chat =
            is_chat || (template.starts_with('[') && template.contains("\"role\"")) || template.starts_with("- role:");
        Self { place, template: template.into(), is_chat }
    }

    /// Whether it holds the earlier tests as a conversation.
    pub fn has_history(&self) -> bool {
        self.template.contains("_conversation")
    }

    fn message(&self, variables: &Variables, import: &mut Import) -> Result<String, String> {
        if !self.is_chat {
            return self.filled(&self.template, variables, import);
        }
        // Its tags may make it JSON only once they are filled in.
        let is_by_tags = self.template.contains("{%") || self.template.contains("dump");
        if let Some(chat) = document::embedded(&self.template, self.place).filter(|_| !is_by_tags) {
            return self.filled(&self.users_part(&chat, import)?, variables, import);
        }
        let mut escaped = variables.clone();
        for value in escaped.values_mut().filter(|_| !self.template.contains("dump") && self.template.starts_with('['))
        {
            if let NodeValue::Text(text) = &mut value.value {
                let quoted = serde_json::json!(text).to_string();
                *text = quoted[1..quoted.len() - 1].into();
            }
        }
        let chat = document::embedded(&template::render(&self.template, &escaped)?, self.place);
        self.users_part(&chat.ok_or("it is not valid JSON or YAML")?, import)
    }

    fn users_part(&self, chat: &Node, import: &mut Import) -> Result<String, String> {
        let messages = chat.get("messages").unwrap_or(chat).items();
        let last = messages.iter().rfind(|message| text_at(message, "role") == Some("user"));
        let parts = last.and_then(|message| message.get("content")).ok_or("it has no message of the user")?.items();
        if messages.len() > 1 {
            import.note(self.place, "Of this prompt's messages, only the user's last one is sent");
        }
        let texts: Option<Vec<_>> = parts.iter().map(|part| part.text().or(text_at(part, "text"))).collect();
        Ok(texts.ok_or("its message is not only text")?.join("\n"))
    }

    fn filled(&self, template: &str, variables: &Variables, import: &mut Import) -> Result<String, String> {
        if ROLE.is_match(template) {
            let used = template::names(template);
            if let Some((name, text)) = question(variables, |name| used.contains(name)) {
                import.note(self.place, format!("This prompt instructs a model, so only its {} is sent", quoted(name)));
                return Ok(text.into());
            }
            import.note(self.place, "This prompt instructs a model, but is sent whole: it has no variable `question`");
        }
        template::render(template, variables)
    }
}

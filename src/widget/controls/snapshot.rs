//! Writes the browser's accessibility tree as a short outline.

use super::references::Node;
use crate::widget::words::single_spaced;
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::{HashMap, HashSet};

const DEEPEST: usize = 200;
const LONGEST_TEXT: usize = 300;
/// Their text runs on with that around them.
const INLINE: [&str; 9] =
    ["strong", "emphasis", "code", "time", "mark", "subscript", "superscript", "Abbr", "insertion"];
/// They get no line, and what they hold does.
const UNSHOWN: [&str; 10] = [
    "none",
    "generic",
    "paragraph",
    "LabelText",
    "Legend",
    "rowgroup",
    "MenuListPopup",
    "sectionheader",
    "sectionfooter",
    "LineBreak",
];
const LEFT_OUT: [&str; 5] = ["InlineTextBox", "ListMarker", "separator", "Iframe", "IframePresentational"];
/// They get a line, but nobody acts on them.
const WITHOUT_REFERENCE: [&str; 11] = [
    "main",
    "navigation",
    "banner",
    "contentinfo",
    "complementary",
    "form",
    "search",
    "list",
    "table",
    "frame",
    "page",
];
/// What they hold is their value.
const FIELDS: [&str; 7] = ["textbox", "searchbox", "spinbutton", "slider", "Date", "InputTime", "DateTime"];
const STATES: [&str; 9] =
    ["checked", "pressed", "selected", "expanded", "disabled", "readonly", "invalid", "modal", "focused"];

/// It is applied before a text is cut or escaped, which could keep a secret from being recognised.
pub type Redact<'a> = &'a (dyn Fn(&str) -> String + Sync);

struct Line {
    depth: usize,
    /// None for text.
    role: Option<String>,
    name: String,
    value: String,
    facts: String,
    node: Option<Node>,
    /// The first text of the nearest holder that has any, such as the title of a row.
    context: Option<String>,
}

#[derive(Default)]
pub struct Outline {
    lines: Vec<Line>,
    /// The last line is text that the next text continues.
    is_in_text: bool,
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// In the outline, and in the tree.
    depth: usize,
    nesting: usize,
    /// A line above has all this text as its name.
    is_in_name: bool,
    /// The menu of a native list is drawn outside the page, so its options cannot be clicked.
    is_in_menu: bool,
}

struct Document<'a> {
    id: String,
    nodes: HashMap<&'a str, &'a Value>,
}

fn string<'a>(node: &'a Value, pointer: &str) -> &'a str {
    node.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn property<'a>(node: &'a Value, name: &str) -> &'a Value {
    let found = node["properties"].as_array().into_iter().flatten().find(|property| property["name"] == name);
    found.map_or(&Value::Null, |property| &property["value"]["value"])
}

fn quoted(text: &str) -> String {
    let text = single_spaced(text);
    let cut = text.char_indices().nth(LONGEST_TEXT).map(|(end, _)| format!("{}…", &text[..end]));
    Value::from(cut.unwrap_or(text)).to_string()
}

fn facts_of(node: &Value, role: &str) -> String {
    let mut facts = String::new();
    if role == "slider" {
        facts += &format!(" {}..{}", property(node, "valuemin"), property(node, "valuemax"));
    } else if let Some(level) = property(node, "level").as_u64().filter(|_| role == "heading") {
        facts += &format!(" h{level}");
    }
    for state in STATES.into_iter().filter(|_| !["page", "frame"].contains(&role)) {
        match property(node, state) {
            value if *value == true || value == "true" => facts += &format!(" {state}"),
            value if value == "mixed" => facts += " mixed",
            _ => {}
        }
    }
    facts
}

impl Outline {
    /// The first document is the page, and each further one a frame in it.
    pub fn add_document(&mut self, id: String, nodes: &Value) {
        let all = nodes.as_array().map_or(&[][..], Vec::as_slice);
        let document = Document { id, nodes: all.iter().map(|node| (string(node, "/nodeId"), node)).collect() };
        if let Some(root) = all.iter().find(|node| node.get("parentId").is_none()) {
            self.add_node(&document, root, Place::default());
        }
    }

    fn add_node(&mut self, document: &Document, node: &Value, place: Place) {
        let name = string(node, "/name/value");
        let role = match string(node, "/role/value") {
            _ if node["ignored"] == true => "none",
            "RootWebArea" if self.lines.is_empty() => "page",
            "RootWebArea" => "frame",
            "generic" if property(node, "editable").is_string() && *property(node, "focusable") == true => "textbox",
            "generic" if *property(node, "focusable") == true || !name.is_empty() => "element",
            role => role,
        };
        if place.nesting > DEEPEST || LEFT_OUT.contains(&role) || (role == "image" && name.is_empty()) {
            return;
        } else if role == "StaticText" {
            return self.add_text(name, place);
        }
        let (is_inline, first) = (INLINE.contains(&role), self.lines.len());
        let has_line = !is_inline && !UNSHOWN.contains(&role);
        self.is_in_text &= is_inline;
        if has_line {
            let number =
                node["backendDOMNodeId"].as_u64().filter(|_| !WITHOUT_REFERENCE.contains(&role) && !place.is_in_menu);
            let value = &node["value"]["value"];
            let value =
                value.as_number().map_or_else(|| value.as_str().unwrap_or_default().into(), ToString::to_string);
            let (facts, node) = (facts_of(node, role), number.map(|number| (document.id.clone(), number)));
            self.lines.push(Line {
                depth: place.depth,
                role: Some(role.into()),
                name: name.into(),
                value,
                facts,
                node,
                context: None,
            });
        }
        let mut sources =
            node["name"]["sources"].as_array().into_iter().flatten().filter(|source| source["value"].is_object());
        let inner = Place {
            depth: place.depth + usize::from(has_line),
            nesting: place.nesting + 1,
            is_in_name: place.is_in_name
                || (has_line && sources.next().is_some_and(|source| source["type"] == "contents")),
            is_in_menu: place.is_in_menu || role == "MenuListPopup",
        };
        let children = node["childIds"].as_array().into_iter().flatten().filter(|_| !FIELDS.contains(&role));
        for child in children.filter_map(|id| document.nodes.get(id.as_str()?)) {
            self.add_node(document, child, inner);
        }
        self.is_in_text &= is_inline;
        self.give_context(first);
    }

    fn add_text(&mut self, text: &str, Place { depth, is_in_name, .. }: Place) {
        match self.lines.last_mut() {
            Some(last) if self.is_in_text => last.name += text,
            _ if text.trim().is_empty() || is_in_name => {}
            _ => {
                self.lines.push(Line {
                    depth,
                    role: None,
                    name: text.into(),
                    value: String::new(),
                    facts: String::new(),
                    node: None,
                    context: None,
                });
                self.is_in_text = true;
            }
        }
    }

    /// The lines from `first` on are those of one node.
    fn give_context(&mut self, first: usize) {
        let lines = &mut self.lines[first..];
        let titles: Vec<_> = lines
            .iter()
            .map(|line| line.name.trim())
            .filter(|name| !name.is_empty())
            .take(2)
            .map(String::from)
            .collect();
        for line in lines.iter_mut().filter(|line| line.context.is_none() && line.node.is_some()) {
            line.context = titles.iter().find(|title| *title != line.name.trim()).cloned();
        }
    }

    /// `known` has the references of the last snapshot, and gets those of this one.
    pub fn into_lines(mut self, known: &mut HashMap<Node, String>, redact: Redact) -> Vec<String> {
        // A label stands beside the field that it names.
        let names: HashSet<_> = self
            .lines
            .windows(2)
            .enumerate()
            .filter_map(|(at, pair)| {
                let is_label =
                    pair[0].name.trim() == pair[1].name.trim() && pair[0].role.is_some() != pair[1].role.is_some();
                (is_label && pair[0].depth == pair[1].depth).then_some(at + usize::from(pair[0].role.is_some()))
            })
            .collect();
        self.lines =
            self.lines.into_iter().enumerate().filter(|(at, _)| !names.contains(at)).map(|(_, line)| line).collect();
        self.name_nodes(known);
        let written = |line: &Line| {
            // An icon font draws from the private use area.
            let shown = |text: &str| {
                let text = redact(text).replace(|sign| ('\u{e000}'..='\u{f8ff}').contains(&sign), "");
                (!text.trim().is_empty()).then(|| quoted(&text))
            };
            let value = shown(&line.value).map(|value| format!("={value}"));
            let head: Vec<_> = [line.role.clone(), shown(&line.name), value].into_iter().flatten().collect();
            let reference = line.node.as_ref().and_then(|node| known.get(node)).map(|one| format!(" {one}"));
            format!("{}{}{}{}", " ".repeat(line.depth), head.join(" "), line.facts, reference.unwrap_or_default())
        };
        self.lines.iter().map(written).collect()
    }

    fn name_nodes(&self, known: &mut HashMap<Node, String>) {
        let present: HashSet<_> = self.lines.iter().filter_map(|line| line.node.as_ref()).collect();
        known.retain(|node, _| present.contains(node));
        let (mut taken, mut namesakes) = (known.values().cloned().collect::<HashSet<_>>(), HashMap::<_, usize>::new());
        self.lines.iter().for_each(|line| *namesakes.entry((&line.role, &line.name)).or_default() += 1);
        let mut twins = HashMap::<String, usize>::new();
        for (line, node) in self.lines.iter().filter_map(|line| Some((line, line.node.as_ref()?))) {
            let needs_context = line.name.is_empty() || namesakes[&(&line.role, &line.name)] > 1;
            let context = line.context.as_deref().filter(|_| needs_context);
            let key = [line.role.as_deref(), Some(&line.name), context].map(Option::unwrap_or_default).join("\n");
            let place = *twins.entry(key.clone()).and_modify(|earlier| *earlier += 1).or_default();
            if !known.contains_key(node) {
                let mut candidates = (0..100).map(|attempt| reference_for(&format!("{key} {place} {attempt}")));
                known.extend(candidates.find(|one| taken.insert(one.clone())).map(|one| (node.clone(), one)));
            }
        }
    }
}

/// Saved conversations hold references, so this and the keys that it gets must never change.
fn reference_for(key: &str) -> String {
    let hash = Sha256::digest(key);
    let digits = [10, 36, 36, 36]
        .into_iter()
        .zip(hash)
        .filter_map(|(radix, byte)| char::from_digit(u32::from(byte) % radix, radix));
    std::iter::once('@').chain(digits).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// A list with a row for each title. The nodes' numbers start at `first`.
    fn list(titles: &[&str], first: u64) -> Value {
        let mut nodes = Vec::new();
        let mut add = |role: &str, name: &str, children: Vec<Value>| {
            let number = first + nodes.len() as u64;
            let (role, name) = (
                json!({ "value": role }),
                json!({ "value": name, "sources": [{ "type": "contents", "value": (role == "button").then(|| json!({})) }] }),
            );
            nodes.push(json!({ "nodeId": number.to_string(), "backendDOMNodeId": number, "role": role, "name": name, "childIds": children, "parentId": "" }));
            Value::from(number.to_string())
        };
        let rows = titles.iter().map(|title| {
            let caption = add("StaticText", "Delete", Vec::new());
            let parts = vec![
                add("checkbox", "", Vec::new()),
                add("StaticText", title, Vec::new()),
                add("button", "Delete", vec![caption]),
            ];
            add("listitem", "", parts)
        });
        let rows = rows.collect();
        add("RootWebArea", "Todos", rows);
        nodes.last_mut().unwrap().as_object_mut().unwrap().remove("parentId");
        nodes.into()
    }

    fn lines(nodes: &Value, known: &mut HashMap<Node, String>) -> Vec<String> {
        let mut outline = Outline::default();
        outline.add_document("one".into(), nodes);
        outline.into_lines(known, &str::to_owned)
    }

    #[test]
    fn the_references_of_saved_conversations_stay_what_they_are() {
        let expected =
            ["page \"Todos\"", " listitem @6u18", "  checkbox @7nbl", "  \"Milk\"", "  button \"Delete\" @9lci"];
        assert_eq!(lines(&list(&["Milk"], 1), &mut HashMap::new()), expected);
    }

    #[test]
    fn a_row_has_the_same_references_wherever_it_stands_and_no_other_row_has_them() {
        let before = lines(&list(&["Milk", "Tea", "Jam"], 1), &mut HashMap::new());
        let after = lines(&list(&["Tea", "Jam"], 100), &mut HashMap::new());
        assert_eq!(before[5..], after[1..]);
        assert_eq!(before.iter().collect::<HashSet<_>>().len(), before.len());
    }

    #[test]
    fn an_element_keeps_its_reference_when_its_text_changes() {
        let mut known = HashMap::new();
        let [before, after] = ["Milk", "Oat milk"].map(|title| lines(&list(&[title], 1), &mut known));
        assert_eq!(before[2], after[2]);
    }
}

//! promptfoo's Nunjucks templates, which Jinja reads too, and the variables that fill them.

use crate::case::{Node, NodeValue};
use indexmap::IndexMap;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};
use std::sync::LazyLock;

pub type Variables = IndexMap<String, Node>;

const MOST_INSTRUCTIONS: u64 = 50_000;
const LONGEST_TEXT: usize = 1 << 20;

/// It has no `env` and no loader, so a template reads neither variables of the process nor files.
static ENGINE: LazyLock<Environment> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    engine.set_fuel(Some(MOST_INSTRUCTIONS));
    engine.add_filter("dump", |value: minijinja::Value| json!(value).to_string());
    engine
});

/// The error says why it cannot be filled in.
pub fn render(template: &str, variables: &Variables) -> Result<String, String> {
    if !["{{", "{%", "{#"].iter().any(|tag| template.contains(tag)) {
        return Ok(template.into());
    }
    let has_conditions = template.contains("{%");
    let mut context = json!({ "_conversation": [] });
    variables.iter().for_each(|(name, value)| context[name] = plain(value, has_conditions));
    match ENGINE.render_str(template, Serde(&context)) {
        Ok(text) if text.len() > LONGEST_TEXT => Err("it gives more than 1 MB of text".into()),
        Ok(text) => Ok(text),
        Err(error) if error.kind() == minijinja::ErrorKind::UndefinedError => {
            let missing = names(template).into_iter().find(|name| context.get(name).is_none());
            Err(missing.map_or("it uses a value that is not given".into(), |name| format!("`{name}` has no value")))
        }
        Err(error) => {
            Err(format!("its template fails with \"{}\"", error.detail().unwrap_or(&error.kind().to_string())))
        }
    }
}

/// The variables that a template uses.
pub fn names(template: &str) -> Vec<String> {
    let found = ENGINE.template_from_str(template).map(|template| template.undeclared_variables(false));
    let mut names = Vec::from_iter(found.unwrap_or_default());
    names.sort();
    names
}

/// A node keeps `false` as a text, which a condition would take for true.
fn plain(node: &Node, has_conditions: bool) -> Value {
    match &node.value {
        NodeValue::Null => "".into(),
        NodeValue::Text(text) if has_conditions && text == "false" => false.into(),
        NodeValue::Text(text) => text.as_str().into(),
        NodeValue::List(items) => items.iter().map(|item| plain(item, has_conditions)).collect(),
        NodeValue::Map(_) => node.entries().map(|(key, value)| (key, plain(value, has_conditions))).collect(),
    }
}

/// A variable that is a list of texts gives a test for each of them.
pub fn combinations(variables: &Variables, expands: bool) -> impl Iterator<Item = Variables> {
    let choices = move |value| match Node::items(value) {
        items @ [first, ..] if expands && first.text().is_some() => items,
        _ => std::slice::from_ref(value),
    };
    let count = variables.values().fold(1_usize, |count, value| count.saturating_mul(choices(value).len()));
    (0..count).map(move |mut number| {
        let choose = |(name, value): (&String, _)| {
            let all = choices(value);
            let chosen = all[number % all.len()].clone();
            number /= all.len();
            (name.clone(), chosen)
        };
        variables.iter().map(choose).collect()
    })
}

/// A variable may use others. Braces that name none stay, as they may be what the test is about.
pub fn resolved(mut variables: Variables) -> Variables {
    for index in 0..variables.len() {
        if let Some(Ok(text)) = variables[index].text().map(|text| render(text, &variables)) {
            variables[index].value = NodeValue::Text(text);
        }
    }
    variables
}

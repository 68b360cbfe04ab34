//! Reads `rules.json`.

use super::filter::Filter;
use super::path::Path;
use super::{COMMAND, Execution, Input, Rules};
use crate::case::{self, Diagnostic, Node, Problem};
use crate::server::Platform;
use crate::server::spec::{EnvBinding, EnvSource};

const KEYS: &str = "name platform repository match-any use-inputs use-plugins with-envs execute-prompt";

type Read<T> = Result<T, Problem>;

pub fn read(text: &str) -> Result<Rules, Diagnostic> {
    let read = || {
        let mut rules = Rules::default();
        let documents = case::parse(text, false)?;
        // A block that stands by itself is read as a set of one.
        let sets = documents.iter().flat_map(Node::items);
        for block in sets.flat_map(|set| get(set, "executions").map_or(std::slice::from_ref(set), Node::items)) {
            execution(block, &mut rules)?;
        }
        if rules.executions.is_empty() {
            let fix = "add one whose `use-plugins` names chatbot-tester, or leave out --rules";
            return Err(Problem::new(0, "there is no execution for chatbot-tester", fix));
        }
        Ok(rules)
    };
    read().map_err(|problem| problem.locate(text))
}

/// Keys ignore case, and null is the same as nothing.
fn get<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    node.entries().find(|(known, node)| known.eq_ignore_ascii_case(key) && !node.is_null()).map(|(_, node)| node)
}

fn list<'a>(node: &'a Node, key: &str) -> &'a [Node] {
    get(node, key).map(Node::items).unwrap_or_default()
}

fn optional<'a>(node: &'a Node, key: &str) -> Read<Option<&'a str>> {
    let text = |found: &'a Node| {
        found.text().ok_or_else(|| Problem::new(found.at, format!("`{key}` is {}", found.kind()), "write it as text"))
    };
    get(node, key).map(text).transpose()
}

fn required<'a>(node: &'a Node, key: &str) -> Read<&'a str> {
    optional(node, key)?
        .ok_or_else(|| Problem::new(node.at, format!("`{key}` is missing"), format!("add \"{key}\": \"…\"")))
}

fn flag(node: &Node, key: &str) -> Read<bool> {
    let unclear =
        |_| Problem::new(place(node, key), format!("`{key}` is neither true nor false"), "write true or false");
    optional(node, key)?.map_or(Ok(false), |text| text.to_lowercase().parse().map_err(unclear))
}

fn place(node: &Node, key: &str) -> usize {
    get(node, key).unwrap_or(node).at
}

fn execution(block: &Node, rules: &mut Rules) -> Read<()> {
    if !["match-any", "use-plugins", "execute-prompt"].iter().any(|key| get(block, key).is_some()) {
        let fix = "write [{\"webhook\": \"Default\", \"executions\": [BLOCK]}], or give the block by itself";
        let is_empty_set = get(block, "webhook").is_some() && get(block, "platform").is_none();
        return if is_empty_set { Ok(()) } else { Err(Problem::new(block.at, "this is not an execution block", fix)) };
    }
    let name = optional(block, "name")?.unwrap_or("unnamed").to_owned();
    let prompt = optional(block, "execute-prompt")?;
    let plugins = list(block, "use-plugins")
        .iter()
        .map(|plugin| plugin.text().map_or_else(|| required(plugin, "plugin-name"), Ok));
    let plugins = plugins.collect::<Read<Vec<_>>>()?;
    let is_ours =
        |plugin: &&str| plugin.split('@').next().is_some_and(|name| name.trim().eq_ignore_ascii_case("chatbot-tester"));
    if !plugins.iter().any(is_ours) && (!plugins.is_empty() || prompt.is_some_and(|prompt| !COMMAND.is_match(prompt))) {
        let other = if plugins.is_empty() { "another command".into() } else { plugins.join(" and ") };
        rules.notices.push(format!("The execution {name} is skipped: it is for {other}."));
        return Ok(());
    }
    for (key, node) in block.entries().filter(|(key, _)| !KEYS.split(' ').any(|known| key.eq_ignore_ascii_case(known)))
    {
        if strsim::levenshtein(&key.to_lowercase(), "match-any") <= 2 {
            return Err(Problem::new(
                node.at,
                format!("`{key}` is unknown, so every event would match"),
                "write match-any",
            ));
        }
        rules.notices.push(format!("The execution {name} has the unknown key `{key}`, which is ignored."));
    }
    let platform = |written: &str| match written.to_lowercase().replace(['-', '_', ' '], "").as_str() {
        "github" => Ok(Platform::GitHub),
        "azuredevops" => Ok(Platform::Azure),
        _ => Err(Problem::new(place(block, "platform"), "this platform is unknown", "write github or azure-devops")),
    };
    rules.executions.push(Execution {
        platform: optional(block, "platform")?.map(platform).transpose()?,
        filters: list(block, "match-any").iter().map(filter).collect::<Read<_>>()?,
        inputs: list(block, "use-inputs").iter().map(input).collect::<Read<_>>()?,
        bindings: list(block, "with-envs").iter().map(binding).collect::<Read<_>>()?,
        prompt: prompt.unwrap_or_default().into(),
        name,
    });
    Ok(())
}

fn filter(entry: &Node) -> Read<(String, Filter)> {
    let filter = Filter::parse(required(entry, "rule")?).map_err(|cause| {
        let fix = "write conditions such as action==labeled&&label.name=='a name'";
        Problem::new(place(entry, "rule"), format!("this rule cannot be read: {cause}"), fix)
    })?;
    Ok((optional(entry, "name")?.unwrap_or("unnamed").into(), filter))
}

fn input(entry: &Node) -> Read<Input> {
    let (name, value) = (required(entry, "name")?.into(), required(entry, "value")?);
    let path = || match Path::parse(value) {
        Ok(path) if path.has_wildcard() => Err("an input takes one value, so its path can hold no `*`".into()),
        parsed => parsed,
    };
    let refuse = |cause| {
        Problem::new(place(entry, "value"), cause, "write a path such as issue.html_url, or add \"constant\": true")
    };
    let path = if flag(entry, "constant")? { None } else { Some(path().map_err(refuse)?) };
    Ok(Input { name, written: value.into(), path, is_mandatory: flag(entry, "mandatory")? })
}

fn binding(entry: &Node) -> Read<EnvBinding> {
    let value = required(entry, "value")?;
    let source = match value.split_once('.').map(|(store, name)| (store.to_lowercase(), name)) {
        _ if flag(entry, "constant")? => EnvSource::Constant(value.into()),
        Some((store, name)) if (store == "secrets" || store == "host") && !name.is_empty() => {
            EnvSource::Variable(name.into())
        }
        _ => {
            let fix = "write secrets.NAME or host.NAME for a variable of the worker, or add \"constant\": true";
            return Err(Problem::new(entry.at, "this `value` names no variable", fix));
        }
    };
    Ok(EnvBinding { name: required(entry, "name")?.into(), source, mandatory: flag(entry, "mandatory")? })
}

//! Words the protocol's console events as a browser's own console would.

use super::connection::Event;
use super::text;
use crate::bounded_log::{Level, Line};
use serde_json::{Value, json};

const STACK_FRAMES: usize = 8;
const WHOLE_OBJECTS: &str = "function (...objects) { \
    let left = 400; return objects.map((one) => JSON.stringify(one, (_, value) => (left-- > 0 ? value : undefined))) \
    .join(' ').slice(0, 2000); }";

pub fn line_of(event: &Event) -> Option<Line> {
    let params = &event.params;
    let level = |pointer| Level::named(text(params, pointer)).unwrap_or(Level::Log);
    Some(match event.method {
        "Runtime.consoleAPICalled" if !matches!(text(params, "/type"), "endGroup" | "clear") => {
            let message = formatted(params["args"].as_array()?);
            Line::now(level("/type"), &place(&params["stackTrace"]["callFrames"][0]), &message)
        }
        "Runtime.exceptionThrown" => {
            let details = &params["exceptionDetails"];
            let thrown = details.get("exception").map(shown).unwrap_or_default();
            // The label is "Uncaught" or "Uncaught (in promise)", and sometimes holds the message too.
            let label = text(details, "/text");
            let label = label.strip_suffix(thrown.lines().next().unwrap_or_default()).unwrap_or(label);
            Line::now(Level::Error, &place(details), format!("{} {thrown}", label.trim()).trim())
        }
        // A worker's lines also come on its own session.
        "Log.entryAdded" if text(params, "/entry/source") != "worker" => {
            let message = format!("{} {}", text(params, "/entry/text"), text(params, "/entry/url"));
            Line::now(level("/entry/level"), text(params, "/entry/source"), message.trim())
        }
        "Page.javascriptDialogOpening" => {
            let message = format!("{}(): {}", text(params, "/type"), text(params, "/message"));
            Line::now(Level::Info, "dialog", &message)
        }
        "Inspector.targetCrashed" => Line::now(Level::Error, "browser", "The page crashed."),
        _ => return None,
    })
}

/// The call that reads in full the plain objects of which the event shows only the top.
pub fn request_for_objects(event: &Event) -> Option<Value> {
    let is_abridged = |object: &&Value| {
        let mut properties = object["preview"]["properties"].as_array().into_iter().flatten();
        matches!(text(object, "/className"), "Object" | "Array")
            && (object["preview"]["overflow"] == true || properties.any(is_nested))
    };
    let objects = event.params["args"].as_array()?.iter().filter(is_abridged);
    let arguments: Vec<_> = objects.map(|object| json!({ "objectId": object["objectId"] })).collect();
    Some(json!({
        "objectId": arguments.first()?["objectId"],
        "functionDeclaration": WHOLE_OBJECTS,
        "arguments": arguments,
        "returnByValue": true,
        "silent": true,
    }))
}

fn is_nested(property: &Value) -> bool {
    property["type"] == "object" && property["subtype"] != "null"
}

fn place(frame: &Value) -> String {
    let address = text(frame, "/url");
    let path = url::Url::parse(address).map_or_else(|_| address.to_owned(), |url| url.path().to_owned());
    match frame["lineNumber"].as_u64() {
        Some(line) if !path.is_empty() => format!("{path}:{}", line + 1),
        _ => "page".into(),
    }
}

/// Fills in `%s` and its kin, and drops the styles of `%c`.
fn formatted(arguments: &[Value]) -> String {
    let mut rest = arguments.iter();
    let mut message = String::new();
    if let Some(mut pattern) = arguments.first().and_then(|first| first["value"].as_str()) {
        rest.next();
        while let Some((before, after)) = pattern.split_once('%').filter(|_| rest.len() > 0) {
            message.push_str(before);
            pattern = after.strip_prefix(['s', 'd', 'i', 'f', 'o', 'O', 'c']).unwrap_or(after);
            if pattern.len() == after.len() {
                message.push('%');
            } else {
                message.extend(rest.next().filter(|_| !after.starts_with('c')).map(shown));
            }
        }
        message.push_str(pattern);
    }
    let parts: Vec<_> =
        Some(message).filter(|message| !message.is_empty()).into_iter().chain(rest.map(shown)).collect();
    parts.join(" ")
}

/// The preview was made when the line was logged, so later changes to the object do not show in it.
fn shown(object: &Value) -> String {
    let description = text(object, "/description");
    match (object.get("value"), object.get("preview")) {
        (Some(Value::String(message)), _) => message.clone(),
        _ if object["subtype"] == "error" => description.lines().take(STACK_FRAMES + 1).collect::<Vec<_>>().join("\n"),
        (_, Some(preview)) if !matches!(text(object, "/subtype"), "node" | "date" | "regexp") => previewed(preview),
        _ if !description.is_empty() => description.to_owned(),
        (value, _) => value.map_or("undefined".into(), Value::to_string),
    }
}

fn previewed(preview: &Value) -> String {
    let is_array = preview["subtype"] == "array";
    let part = |property: &Value| {
        let value = match text(property, "/type") {
            "string" => property["value"].to_string(),
            "function" | "accessor" => "ƒ".into(),
            _ => text(property, "/value").into(),
        };
        if is_array { value } else { format!("{}: {value}", text(property, "/name")) }
    };
    let mut parts: Vec<_> = preview["properties"].as_array().into_iter().flatten().map(part).collect();
    parts.extend((preview["overflow"] == true).then(|| "…".to_owned()));
    match text(preview, "/description") {
        _ if is_array => format!("[{}]", parts.join(", ")),
        "Object" => format!("{{{}}}", parts.join(", ")),
        class => format!("{class} {{{}}}", parts.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_filled_and_styles_dropped() {
        let say = |parts: &[&str]| formatted(&parts.iter().map(|part| json!({ "value": part })).collect::<Vec<_>>());
        assert_eq!(say(&["%c%s is 5% of %d", "color: red", "one", "20", "more"]), "one is 5% of 20 more");
        assert_eq!(say(&["100%s",]), "100%s");
        assert_eq!(formatted(&[json!({ "value": null }), json!({ "type": "undefined" })]), "null undefined");
    }
}

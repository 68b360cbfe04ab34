use super::{Answer, Asked, State, TOKEN};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

pub const PROJECT_ID: &str = "6ce954b1-ce1f-45d1-b94d-e6bf2464ba2c";

pub fn answer(state: &mut State, asked: &Asked, newest: &str) -> Answer {
    if asked.header("authorization") != format!("Basic {}", STANDARD.encode(format!(":{TOKEN}"))) {
        return match asked.header("x-tfs-fedauthredirect") {
            "Suppress" => Answer::error(401, "TF400813: The user is not authorized to access this resource."),
            _ => Answer::new(203, json!("<html><title>Sign In</title></html>")),
        };
    }
    let (version, preview) = asked.query["api-version"].split_at(3);
    if version > newest {
        return Answer::error(
            400,
            &format!("The requested REST API version of {version} is out of range for this server."),
        );
    }
    let lowercase = asked.path.to_lowercase();
    let Some((scope, path)) = lowercase.split_once("/_apis/wit/workitems/42") else {
        return Answer::error(404, "TF401232");
    };
    let has_project = ["/tfs/main/auto%20allies".into(), format!("/tfs/main/{PROJECT_ID}")].contains(&scope.to_owned());
    let is_preview = preview == if version == "7.1" { "-preview.4" } else { "-preview.3" };
    let text = asked.body["text"].as_str().unwrap_or_default();
    // Markdown that is not declared as such is drawn as HTML, with its raw characters.
    let is_markdown = version == "7.1" && asked.query.get("format").is_some_and(|format| format == "markdown");
    let stored = if is_markdown || text.starts_with('<') { text.to_owned() } else { "raw Markdown".into() };
    match (asked.method.as_str(), path) {
        ("GET", "") if has_project || scope == "/tfs/main" => {
            let fields = super::super::with(json!({ "System.TeamProject": "Auto Allies" }), state.fields.clone());
            Answer::new(200, json!({ "id": 42, "rev": 1, "fields": fields }))
        }
        _ if !has_project => Answer::error(404, "The controller for this path was not found."),
        _ if !is_preview => Answer::error(400, "The resource is under preview."),
        _ if text.chars().count() > state.longest_comment => Answer::error(400, "The text exceeds the maximum length."),
        ("GET", "/comments") => page(state, asked),
        ("POST", "/comments") => {
            state.comments.push(vec![stored]);
            Answer::new(200, comment(state, state.comments.len(), version))
        }
        ("PATCH", _) => {
            let id: usize = path.strip_prefix("/comments/").unwrap().parse().unwrap();
            state.comments[id - 1].push(stored);
            Answer::new(200, comment(state, id, version))
        }
        _ => Answer::error(404, "Not found"),
    }
}

fn page(state: &State, asked: &Asked) -> Answer {
    const SIZE: usize = 50;
    let start = asked.query.get("continuationToken").map_or(0, |token| token.parse().unwrap());
    let comments: Vec<_> =
        (1..=state.comments.len()).skip(start).take(SIZE).map(|id| comment(state, id, "7.1")).collect();
    let next = (start + SIZE < state.comments.len()).then(|| (start + SIZE).to_string());
    Answer::new(
        200,
        json!({ "count": comments.len(), "totalCount": state.comments.len(), "comments": comments, "continuationToken": next }),
    )
}

fn comment(state: &State, id: usize, version: &str) -> Value {
    json!({ if version == "7.1" { "id" } else { "commentId" }: id, "workItemId": 42, "text": state.comments[id - 1].last() })
}

use super::{Answer, Asked, State, TOKEN};
use serde_json::{Value, json};

/// Ids do not fit in 32 bits.
const FIRST_ID: usize = 5_000_000_000;
const TIME: &str = "2026-06-18T10:32:00Z";

pub fn answer(state: &mut State, asked: &Asked, base: &str) -> Answer {
    let is_anonymous_read = asked.method == "GET" && asked.header("authorization").is_empty();
    if asked.header("user-agent").is_empty() || asked.header("accept") != "application/vnd.github+json" {
        return Answer::error(403, "Request forbidden by administrative rules");
    }
    if asked.header("authorization") != format!("Bearer {TOKEN}") && !is_anonymous_read {
        return Answer::error(401, "Bad credentials");
    }
    let api = format!("http://{}{base}", asked.header("host"));
    let issue_url = format!("{api}/repos/shop/web/issues/42");
    let text = asked.body["body"].as_str().unwrap_or_default();
    if text.chars().count() > state.longest_comment {
        let error = json!({ "resource": "IssueComment", "code": "unprocessable", "field": "data", "message": "Body is too long (maximum is 65536 characters)" });
        return Answer::new(
            422,
            json!({ "message": "Validation Failed", "errors": [error], "documentation_url": api }),
        );
    }
    let path: Vec<_> = asked.path.strip_prefix(base).unwrap_or_default().split('/').skip(1).collect();
    match (asked.method.as_str(), &path[..]) {
        ("GET", ["repos", "shop", "old", "issues", "7"]) => Answer {
            headers: vec![("location", issue_url.clone())],
            ..Answer::new(301, json!({ "message": "Moved Permanently", "url": issue_url }))
        },
        // A user's name is their role.
        (
            "GET",
            ["repos", "shop", "web", "collaborators", role @ ("none" | "read" | "triage" | "write"), "permission"],
        ) => Answer::new(200, json!({ "permission": role.replace("triage", "read"), "role_name": role, "user": null })),
        ("GET", ["repos", "shop", "web", "languages"]) => Answer::new(200, json!({ "Rust": 1 })),
        ("GET", ["repos", "shop", "web", "issues", "42"]) => Answer::new(200, issue(&issue_url, &state.fields)),
        ("GET", ["repos", "shop", "web", "issues", "42", "comments"]) => page(state, asked, &issue_url),
        ("POST", ["repos", "shop", "web", "issues", "42", "comments"]) => {
            state.comments.push(vec![text.into()]);
            Answer::new(201, comment(state, state.comments.len() - 1, &issue_url))
        }
        ("PATCH", ["repos", "shop", "web", "issues", "comments", id]) => {
            let index = id.parse::<usize>().unwrap() - FIRST_ID;
            state.comments[index].push(text.into());
            Answer::new(200, comment(state, index, &issue_url))
        }
        _ => Answer::error(404, "Not Found"),
    }
}

fn page(state: &State, asked: &Asked, issue_url: &str) -> Answer {
    let number = |name: &str, usual| asked.query.get(name).map_or(usual, |text| text.parse::<usize>().unwrap());
    let (size, page) = (number("per_page", 30).min(100), number("page", 1));
    let comments =
        (0..state.comments.len()).skip((page - 1) * size).take(size).map(|index| comment(state, index, issue_url));
    let link = |page, relation| format!("<{issue_url}/comments?per_page={size}&page={page}>; rel=\"{relation}\"");
    let links = (page * size < state.comments.len())
        .then(|| ("link", format!("{}, {}", link(1, "first"), link(page + 1, "next"))));
    Answer { headers: links.into_iter().collect(), ..Answer::new(200, comments.collect()) }
}

fn with_links(mut object: Value, names: &str) -> Value {
    for name in names.split(' ') {
        object[format!("{name}_url")] = json!(format!("https://github.example/{name}"));
    }
    object
}

fn user() -> Value {
    let user = json!({ "login": "qa", "id": 1, "node_id": "U", "gravatar_id": "", "type": "User", "site_admin": false, "url": "https://github.example/qa" });
    with_links(
        user,
        "avatar html followers following gists starred subscriptions organizations repos events received_events",
    )
}

fn issue(url: &str, fields: &Value) -> Value {
    let issue = json!({
        "id": 1, "node_id": "I", "url": url, "number": 42, "state": "open", "title": "Test the shop's bot", "user": user(),
        "labels": [], "assignee": null, "milestone": null, "locked": false, "comments": 0, "author_association": "OWNER",
        "created_at": TIME, "updated_at": TIME, "closed_at": null,
    });
    super::super::with(with_links(issue, "repository labels comments events html"), fields.clone())
}

fn comment(state: &State, index: usize, issue_url: &str) -> Value {
    let id = FIRST_ID + index;
    json!({
        "id": id, "node_id": "C", "url": format!("{issue_url}/{id}"), "issue_url": issue_url, "user": user(),
        "html_url": format!("https://github.example/shop/web/issues/42#issuecomment-{id}"), "author_association": "NONE",
        "body": state.comments[index].last(), "created_at": TIME, "updated_at": TIME,
    })
}

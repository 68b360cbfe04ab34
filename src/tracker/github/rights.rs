//! Who may start a run in a repository.

use super::{Api, failure};
use crate::net::{Failure, Notify, retrying};
use crate::secret::EnvVars;
use crate::tracker::{Error, Result, TrackerHosts};
use reqwest::Method;
use serde_json::Value;

/// Why none of these users may start a run in `owner/name`, if none may.
pub async fn missing_permission(
    hosts: &TrackerHosts,
    repository: &str,
    users: &[String],
    env: &EnvVars,
    notify: Notify<'_>,
) -> Result<Option<String>> {
    let (home, mut found) = (hosts.github_api(), Vec::new());
    let api = Api::new(&home, env, true)?;
    let in_repository = |rest: &[&str]| {
        let mut url = home.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push("repos").extend(repository.split('/')).extend(rest);
        }
        url
    };
    let mut has_unknown = false;
    for user in users {
        let url = in_repository(&["collaborators", user, "permission"]);
        let ask = async || match api.ask(&Method::GET, url.clone(), None).await? {
            (_, response) if response.status == 200 && response.json["permission"].is_string() => Ok(response),
            (_, response) if response.status == 404 => Ok(response),
            (_, response) if response.status == 200 => Err(Failure::Refused(format!(
                "The answer from {url} did not say which permission the user has. Check `GITHUB_API_URL`."
            ))),
            // A token of a user, unlike an app's, is told of others' roles only if that user may push.
            (_, response) if response.status == 403 && response.summary().contains("push access") => {
                Err(Failure::Refused(format!(
                    "GitHub would not name the role of {user} ({}). Give the token's own user write access to {repository}, \
                     or set `GITHUB_TOKEN` to an app's token.",
                    response.summary()
                )))
            }
            (_, response) => Err(failure(&response, &Method::GET)),
        };
        let response = retrying(notify, ask).await.map_err(Error::Request)?;
        if may_triage(&response.json) {
            return Ok(None);
        }
        has_unknown |= response.status == 404;
        found.push(match response.json["role_name"].as_str().filter(|role| !role.is_empty()) {
            Some(role) => format!("{user} has the role {role}"),
            None if response.status == 404 => format!("the token sees no role of {user} ({})", response.summary()),
            None => format!("{user} has no such role"),
        });
    }
    // GitHub says the same of an unknown user and of a repository that the token cannot see. Any token that
    // sees it may list its languages.
    if has_unknown {
        let ask = async || match api.ask(&Method::GET, in_repository(&["languages"]), None).await? {
            (_, response) if response.status == 200 => Ok(()),
            (_, response) if response.status == 404 => Err(Failure::Refused(format!(
                "The token cannot see {repository}. Set `GITHUB_TOKEN` to one with access to it."
            ))),
            (_, response) => Err(failure(&response, &Method::GET)),
        };
        retrying(notify, ask).await.map_err(Error::Request)?;
    }
    Ok(Some(format!(
        "A run needs triage rights or more on {repository}, and {}.",
        match found.is_empty() {
            true => "the event names no user".into(),
            false => found.join(", and "),
        }
    )))
}

/// `permission` counts triage as read, and a custom role has a name of its own.
fn may_triage(found: &Value) -> bool {
    matches!(found["permission"].as_str(), Some("admin" | "write"))
        || matches!(found["role_name"].as_str(), Some("triage" | "write" | "maintain" | "admin"))
        || found["user"]["permissions"]["triage"] == true
}

#[test]
fn triage_is_the_least_role_that_may_start_a_run() {
    let role = |permission, name| may_triage(&serde_json::json!({ "permission": permission, "role_name": name }));
    assert!(role("read", "triage") && role("write", "maintain") && role("write", "release-manager"));
    assert!(!role("read", "read") && !role("none", "") && !role("read", "auditor"));
    assert!(may_triage(&serde_json::json!({ "permission": "read", "user": { "permissions": { "triage": true } } })));
}

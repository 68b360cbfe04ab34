//! What a delivery says: which ticket, who acted, and whether it is the same trigger as another.

use super::digest;
use super::queue::RunRequest;
use super::spec::{EnvBinding, Requesters, RunSpec, RunTarget};
use crate::tracker;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use url::Url;

/// A label that is applied this soon may be one that the issue was created with.
const CREATION_WINDOW: SignedDuration = SignedDuration::from_secs(60);
/// Azure DevOps changes these whenever anything is saved.
const AUTOMATIC_FIELDS: &str =
    "Rev AuthorizedDate RevisedDate ChangedDate ChangedBy AuthorizedAs PersonId Watermark CommentCount";
/// GitHub sends these only for someone with write access. That is often an app, which has no role to ask about.
const WRITE_ACCESS_EVENTS: [&str; 6] =
    ["deployment", "deployment_status", "push", "release", "repository_dispatch", "workflow_dispatch"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Platform {
    GitHub,
    Azure,
}

pub struct Event {
    pub platform: Platform,
    /// GitHub's `X-GitHub-Event`, or Azure's `eventType`.
    pub name: String,
    pub payload: Value,
}

impl Platform {
    pub fn key(self) -> &'static str {
        match self {
            Self::GitHub => "github",
            Self::Azure => "azure-devops",
        }
    }
}

impl Event {
    /// Without a name, GitHub's is guessed from the payload.
    pub fn new(platform: Platform, name: Option<&str>, payload: Value) -> Self {
        let guess = match (&payload["issue"], &payload["comment"]) {
            (Value::Null, _) => "unknown",
            (_, Value::Null) => "issues",
            _ => "issue_comment",
        };
        let name = match platform {
            Platform::GitHub => name.unwrap_or(guess),
            Platform::Azure => payload["eventType"].as_str().unwrap_or("unknown"),
        };
        Self { platform, name: name.into(), payload }
    }

    fn text(&self, pointer: &str) -> &str {
        self.payload.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    /// Why no rule is even tried, if none is.
    pub fn reason_to_ignore(&self) -> Option<&'static str> {
        let comments = ["/comment/body", "/resource/fields/System.History", "/resource/fields/System.History/newValue"];
        let is_automatic = |name: &str| AUTOMATIC_FIELDS.split(' ').any(|known| known == name);
        let changes = self.payload["resource"]["fields"].as_object().filter(|_| self.name == "workitem.updated");
        let changes_only = |is_minor: &dyn Fn(&str) -> bool| {
            changes.map(|fields| fields.keys().all(|field| field.strip_prefix("System.").is_some_and(is_minor)))
        };
        // Someone may quote our comment and add the tag in one save.
        let only_comments = changes_only(&|name| name == "History" || is_automatic(name)) != Some(false);
        match self.name.as_str() {
            "ping" => Some("it is a ping"),
            _ if only_comments && comments.iter().any(|comment| tracker::has_marker(self.text(comment))) => {
                Some("it is about a comment of chatbot-tester")
            }
            _ if changes_only(&is_automatic) == Some(true) && self.payload["resource"]["relations"].is_null() => {
                Some("it changes no field")
            }
            _ => None,
        }
    }

    /// The address of the issue or work item that it is about.
    fn ticket(&self) -> Option<String> {
        if self.platform == Platform::GitHub {
            let is_issue = self.payload["issue"]["pull_request"].is_null();
            let url = self.payload["issue"]["html_url"].as_str().filter(|_| is_issue);
            return url.filter(|_| matches!(self.name.as_str(), "issues" | "issue_comment")).map(str::to_owned);
        }
        // In an update, `id` is the update's own number.
        let own = if self.name == "workitem.updated" { "" } else { "/resource/id" };
        let number = |pointer| self.payload.pointer(pointer)?.as_u64().filter(|&number| number > 0);
        let stated = Url::parse(self.text("/resource/url")).ok();
        let id = ["/resource/workItemId", "/resource/revision/id", own].into_iter().find_map(number);
        let id = id.map(|id| id.to_string()).or_else(|| tracker::work_item_number(stated.as_ref()?))?;
        let base = self.text("/resource/url").split_once("/_apis/").map(|(base, _)| base);
        let base = base.or(self.payload["resourceContainers"]["collection"]["baseUrl"].as_str())?;
        self.name.starts_with("workitem.").then(|| format!("{}/_workitems/edit/{id}", base.trim_end_matches('/')))
    }

    fn is_own(&self, url: &str) -> bool {
        let is_stated = |pointer: &&str| self.text(pointer).eq_ignore_ascii_case(url);
        let place =
            |url: &str| Url::parse(url).ok().and_then(|url| Some((url.origin(), tracker::work_item_number(&url)?)));
        match self.platform {
            Platform::GitHub => ["/issue/html_url", "/issue/url"].iter().any(is_stated),
            Platform::Azure => {
                ["/resource/url", "/resource/_links/html/href"].iter().any(is_stated)
                    || self.ticket().is_some_and(|own| place(&own) == place(url))
            }
        }
    }

    /// What is tested when a prompt names this address, or none.
    pub fn target(&self, url: Option<&str>) -> Option<RunTarget> {
        match url.filter(|url| !self.is_own(url)) {
            Some(other) => Some(RunTarget::Url { url: other.into() }),
            None => {
                let body = (self.platform == Platform::GitHub).then(|| self.text("/issue/body").to_owned());
                Some(RunTarget::Ticket { url: self.ticket()?, body })
            }
        }
    }

    /// Whoever may tag a work item may also edit it, so Azure DevOps has no such test.
    pub fn requesters(&self) -> Option<Requesters> {
        let (sender, author) = (self.text("/sender/login"), self.text("/issue/user/login"));
        let is_labelling = self.name == "issues" && matches!(self.text("/action"), "opened" | "labeled");
        let author_counts = is_labelling || sender == author;
        if self.platform == Platform::Azure
            || WRITE_ACCESS_EVENTS.contains(&&*self.name)
            || (author_counts && self.is_authored_by_owner())
        {
            return None;
        }
        let mut users: Vec<_> = [sender, if is_labelling { author } else { "" }].map(str::to_owned).into();
        users.retain(|user| !user.is_empty());
        users.dedup();
        let of_issue = Url::parse(self.text("/issue/html_url")).ok();
        let of_issue = of_issue.and_then(|url| Some(url.path_segments()?.take(2).collect::<Vec<_>>().join("/")));
        Some(Requesters { repository: of_issue.unwrap_or_else(|| self.text("/repository/full_name").into()), users })
    }

    /// `delivery` stays the same when the service sends it again.
    pub fn request(&self, delivery: &str, rule: &str, target: RunTarget, bindings: Vec<EnvBinding>) -> RunRequest {
        let (name, sender) = (target.name(), self.text("/sender/login"));
        let moment = match &target {
            RunTarget::Ticket { body: Some(body), .. } => digest(&[self.text("/issue/updated_at"), body]),
            _ => digest(&[
                &self.payload["resource"].to_string(),
                if self.platform == Platform::Azure { "" } else { delivery },
            ]),
        };
        let opening = |action| digest(&["opening", action, name]);
        let paired_keys = match self.text("/action") {
            _ if !self.is_at_creation() => None,
            "opened" => Some((opening("opened"), opening("labeled"))),
            "labeled" => Some((opening("labeled"), opening("opened"))),
            _ => None,
        };
        let by = if sender.is_empty() { String::new() } else { format!(", by {sender}") };
        RunRequest {
            unique_key: digest(&["delivery", self.platform.key(), delivery, name]),
            pending_key: digest(&[name, sender, &moment]),
            paired_keys,
            cause: format!("{rule}{by}"),
            spec: RunSpec { target, requesters: self.requesters(), bindings },
        }
    }

    /// An issue that is created with a label sends `opened` and `labeled`, in either order.
    fn is_at_creation(&self) -> bool {
        let time = |pointer| self.text(pointer).parse::<Timestamp>().ok();
        let age = time("/issue/updated_at").zip(time("/issue/created_at")).map(|(now, then)| now.duration_since(then));
        let is_young = self.text("/action") == "opened" || age.is_none_or(|age| age <= CREATION_WINDOW);
        // Someone else's label is a trigger of its own where it may be what authorises the run.
        let adds_no_rights = self.text("/sender/login") == self.text("/issue/user/login")
            || self.text("/sender/type") == "Bot"
            || self.is_authored_by_owner();
        self.name == "issues" && is_young && adds_no_rights
    }

    fn is_authored_by_owner(&self) -> bool {
        self.text("/issue/author_association") == "OWNER"
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn github(name: &str, action: &str, sender: &str, association: &str) -> Event {
        let issue = json!({ "html_url": "https://github.com/shop/web/issues/42", "user": { "login": "author" }, "author_association": association });
        Event::new(
            Platform::GitHub,
            Some(name),
            json!({ "action": action, "issue": issue, "sender": { "login": sender } }),
        )
    }

    #[test]
    fn an_authors_rights_carry_a_label_but_not_a_strangers_comment() {
        let users = |event: Event| event.requesters().map(|requesters| requesters.users.join(" "));
        assert_eq!(users(github("issues", "labeled", "other", "MEMBER")).unwrap(), "other author");
        assert_eq!(users(github("issues", "opened", "author", "NONE")).unwrap(), "author");
        assert_eq!(users(github("issues", "labeled", "other", "OWNER")), None);
        assert_eq!(users(github("issue_comment", "created", "other", "OWNER")).unwrap(), "other");
        assert_eq!(users(github("deployment_status", "created", "host[bot]", "NONE")), None);
        assert_eq!(users(github("workflow_run", "completed", "other", "NONE")).unwrap(), "other");
    }

    #[test]
    fn only_an_event_about_an_issue_has_a_ticket() {
        let url = "https://github.com/shop/web/issues/42";
        assert_eq!(github("pull_request", "labeled", "author", "OWNER").target(Some(url)), None);
        let pinned = RunTarget::Ticket { url: url.into(), body: Some(String::new()) };
        assert_eq!(github("issues", "labeled", "author", "OWNER").target(Some(&url.to_uppercase())), Some(pinned));
    }

    #[test]
    fn a_work_item_is_found_in_every_shape_of_payload() {
        let base = "https://dev.azure.com/org";
        for (name, resource) in [
            (
                "workitem.updated",
                json!({ "id": 2, "workItemId": 0, "revision": { "id": 5 }, "url": format!("{base}/_apis/wit/workItems/5/updates/2") }),
            ),
            ("workitem.updated", json!({ "id": 2, "url": format!("{base}/_apis/wit/workItems/5/updates/2") })),
            ("workitem.updated", json!({ "id": 2, "workItemId": 5 })),
            ("workitem.created", json!({ "id": 5 })),
        ] {
            let containers = json!({ "collection": { "baseUrl": format!("{base}/") } });
            let payload = json!({ "eventType": name, "resource": resource, "resourceContainers": containers });
            assert_eq!(
                Event::new(Platform::Azure, None, payload).ticket().unwrap(),
                format!("{base}/_workitems/edit/5")
            );
        }
    }
}

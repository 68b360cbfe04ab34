//! Tells a ticket's URL from any other. A ticket is only ever recognised on the host that its token belongs to.

use super::AddressError;
use crate::secret::EnvVars;
use percent_encoding::percent_decode_str;
use url::Url;

const GITHUB: &str = "github.com";

/// Where the services are, from `GITHUB_SERVER_URL`, `GITHUB_API_URL` and `AZURE_DEVOPS_URL`.
#[derive(Clone, Debug, Default)]
pub struct TrackerHosts {
    pub github_server: Option<Url>,
    pub github_api: Option<Url>,
    pub azure: Option<Url>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TicketAddress {
    Issue(IssueAddress),
    WorkItem(WorkItemAddress),
}

#[derive(Clone, Debug, PartialEq)]
pub struct IssueAddress {
    pub api: Url,
    pub number: String,
    /// The server's name, as `gh` knows it.
    pub host: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WorkItemAddress {
    /// The organisation, or a server's collection.
    pub collection: Url,
    pub project: Option<String>,
    pub id: String,
}

impl TicketAddress {
    pub fn id(&self) -> &str {
        match self {
            Self::Issue(issue) => &issue.number,
            Self::WorkItem(item) => &item.id,
        }
    }
}

fn segments(url: &Url) -> Vec<String> {
    let parts = url.path().split('/').filter(|part| !part.is_empty());
    parts.map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned()).collect()
}

fn with_path<'a>(base: &Url, path: impl IntoIterator<Item = &'a str>) -> Url {
    let mut url = base.clone();
    url.set_query(None);
    url.set_fragment(None);
    let _ = url.set_username("");
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.clear().extend(path);
    }
    url
}

fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_start_matches("www.")
}

/// An address that was copied from a sentence may have kept its full stop.
fn number(text: &str) -> Option<String> {
    text.trim_end_matches(['.', ',', ')']).parse::<u64>().ok().map(|number| number.to_string())
}

pub fn looks_like_issue(url: &Url) -> bool {
    matches!(&segments(url)[..], [_, _, kind, id] if kind == "issues" && number(id).is_some())
}

pub fn work_item_number(url: &Url) -> Option<String> {
    work_item_id(url, &segments(url)).map(|(_, id)| id)
}

impl TrackerHosts {
    pub fn from_env(env: &EnvVars) -> Result<Self, AddressError> {
        let is_plain = |url: &Url| matches!(url.scheme(), "http" | "https") && url.password().is_none();
        let base = |name: &'static str| {
            let parse = |value: String| Url::parse(value.trim()).ok().filter(is_plain);
            env.text(name).map(|value| parse(value).ok_or(AddressError::InvalidVariable(name))).transpose()
        };
        Ok(Self {
            github_server: base("GITHUB_SERVER_URL")?,
            github_api: base("GITHUB_API_URL")?,
            azure: base("AZURE_DEVOPS_URL")?,
        })
    }

    /// `None` for any other page. The error is for a ticket that cannot be used.
    pub fn recognise(&self, url: &Url) -> Result<Option<TicketAddress>, AddressError> {
        match self.issue(url)? {
            Some(issue) => Ok(Some(TicketAddress::Issue(issue))),
            None => Ok(self.work_item(url)?.map(TicketAddress::WorkItem)),
        }
    }

    /// Where GitHub's pages and repositories are.
    pub fn github(&self) -> Url {
        let enterprise = self.github_api.as_ref().and_then(|api| match host(api).strip_prefix("api.") {
            Some(server) => Url::parse(&format!("https://{server}")).ok(),
            None => (segments(api) == ["api", "v3"]).then(|| with_path(api, [])),
        });
        let public = || Url::parse(&format!("https://{GITHUB}")).expect("the address is valid");
        self.github_server.clone().or(enterprise).unwrap_or_else(public)
    }

    pub fn github_api(&self) -> Url {
        let server = self.github();
        let is_hosted = host(&server) == GITHUB || host(&server).ends_with(".ghe.com");
        let hosted = Url::parse(&format!("https://api.{}", host(&server))).ok().filter(|_| is_hosted);
        self.github_api.clone().or(hosted).unwrap_or_else(|| with_path(&server, ["api", "v3"]))
    }

    fn issue(&self, url: &Url) -> Result<Option<IssueAddress>, AddressError> {
        let parts = segments(url);
        let [owner, repository, kind, id, ..] = &parts[..] else { return Ok(None) };
        let kind = kind.to_lowercase();
        let Some(number) = number(id).filter(|_| kind == "issues" || kind == "pull") else { return Ok(None) };
        let (server, api) = (self.github(), self.github_api());
        let is_on = |base: &Url| host(url) == host(base) && url.port() == base.port();
        match (is_on(&server) || is_on(&api), host(url) == GITHUB) {
            (false, false) => return Ok(None),
            // An API on this machine stands in for github.com, or leads there.
            (false, true) if self.github_server.is_some() || !crate::net::is_loopback(&api) => {
                return Err(AddressError::OnPublicGitHub { url: url.to_string(), server: server.into() });
            }
            _ if kind == "pull" => return Err(AddressError::PullRequest(url.to_string())),
            _ => {}
        }
        let base = segments(&api);
        let path = base.iter().map(String::as_str).chain(["repos", owner, repository, "issues", &number]);
        Ok(Some(IssueAddress { api: with_path(&api, path), number, host: host(&server).to_owned() }))
    }

    fn work_item(&self, url: &Url) -> Result<Option<WorkItemAddress>, AddressError> {
        let parts = segments(url);
        let Some((start, id)) = work_item_id(url, &parts) else { return Ok(None) };
        let is_cloud = |url: &Url| host(url) == "dev.azure.com" || host(url).ends_with(".visualstudio.com");
        let server = self.azure.as_ref().filter(|base| !is_cloud(base));
        let mut prefix: Vec<_> = parts[..start].iter().map(String::as_str).collect();
        let starts_with = |name: &str| prefix.first().is_some_and(|first| first.eq_ignore_ascii_case(name));
        let is_short_link = parts[start] == "web";
        // Older servers put the team behind the project.
        let has_team = |start: usize, least: usize| {
            start == least + 2 && (starts_with("tfs") || ["_backlogs", "_boards"].contains(&parts[start].as_str()))
        };
        let (mut base, collection_length) = match server {
            None if host(url) == "dev.azure.com" => (url.clone(), 1),
            None if is_cloud(url) => (url.clone(), usize::from(starts_with("DefaultCollection"))),
            Some(server) if host(url) == host(server) && url.port() == server.port() => {
                let least = (usize::from(starts_with("tfs")) + 1).max(segments(server).len());
                (
                    server.clone(),
                    if is_short_link {
                        least.max(start)
                    } else {
                        least.max(start.saturating_sub(if has_team(start, least) { 2 } else { 1 }))
                    },
                )
            }
            Some(server) if is_cloud(url) => {
                return Err(AddressError::OnAzureCloud { url: url.to_string(), server: server.to_string() });
            }
            _ if parts[start].eq_ignore_ascii_case("_workitems") => {
                let origin = url.origin().ascii_serialization();
                return Err(AddressError::UnknownServer { url: url.to_string(), origin });
            }
            _ => return Ok(None),
        };
        if server.is_none() {
            let _ = base.set_scheme("https");
        }
        // A server's short links name the collection by its id alone.
        let collection_id = parameter(url, "pcguid").filter(|_| server.is_some() && prefix.len() < collection_length);
        prefix.extend(collection_id.as_deref());
        let Some((collection, rest)) = prefix.split_at_checked(collection_length) else {
            return Err(AddressError::NoCollection(url.to_string()));
        };
        let project = rest.first().map(ToString::to_string);
        Ok(Some(WorkItemAddress { collection: with_path(&base, collection.iter().copied()), project, id }))
    }
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.into_owned())
}

/// Where in the path the collection and project end, and the item's id.
fn work_item_id(url: &Url, parts: &[String]) -> Option<(usize, String)> {
    let lowercase: Vec<_> = parts.iter().map(|part| part.to_lowercase()).collect();
    let parts: Vec<_> = lowercase.iter().map(String::as_str).collect();
    (0..parts.len()).find_map(|start| {
        let id = match parts[start..] {
            ["_workitems" | "_queries", "edit", id, ..] | ["_apis", "wit", "workitems", id, ..] => id.to_owned(),
            ["_workitems", ..] | ["web", "wi.aspx"] => parameter(url, "id").or(parameter(url, "workitem"))?,
            ["_boards" | "_backlogs" | "_sprints" | "_queries", ..] => parameter(url, "workitem")?,
            _ => return None,
        };
        Some((start, number(&id)?))
    })
}

#[cfg(test)]
mod tests;

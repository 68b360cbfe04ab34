//! What the bot replied to one message, as it was read from the page.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    /// All its words in reading order, including those of its links.
    #[serde(rename = "actual_response")]
    pub text: String,
    /// From sending to the last change of the text.
    pub duration_ms: u64,
    pub first_text_ms: u64,
    #[serde(flatten, with = "stored_parts")]
    pub parts: Vec<ReplyPart>,
    /// Why the turn was taken to be over.
    pub closed_by: String,
    pub failed_requests: Vec<FailedRequest>,
    pub console_errors: Vec<String>,
    pub screenshot: Option<String>,
}

/// What a reply offers besides its words.
#[derive(Clone, Debug, PartialEq)]
pub enum ReplyPart {
    Link(Link),
    /// The label of a button that can be pressed.
    Button(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub text: String,
    pub url: String,
}

/// A result stores only its description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FailedRequest {
    /// Such as `POST /chat: HTTP 429`.
    pub description: String,
    /// None if it got no answer.
    #[serde(skip)]
    pub status: Option<u16>,
}

impl Reply {
    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.parts.iter().filter_map(ReplyPart::link)
    }

    pub fn buttons(&self) -> impl Iterator<Item = &String> {
        self.parts.iter().filter_map(ReplyPart::button)
    }

    /// The descriptions of its failed requests.
    pub fn failures(&self) -> Vec<&str> {
        self.failed_requests.iter().map(|request| &*request.description).collect()
    }
}

impl ReplyPart {
    pub fn list(links: Vec<Link>, buttons: Vec<String>) -> Vec<Self> {
        links.into_iter().map(Self::Link).chain(buttons.into_iter().map(Self::Button)).collect()
    }

    fn link(&self) -> Option<&Link> {
        if let Self::Link(link) = self { Some(link) } else { None }
    }

    fn button(&self) -> Option<&String> {
        if let Self::Button(label) = self { Some(label) } else { None }
    }
}

/// The stored format has a list for each kind of part.
mod stored_parts {
    use super::{Link, ReplyPart};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Default, Serialize, Deserialize)]
    #[serde(default)]
    struct Lists {
        links: Vec<Link>,
        quick_replies: Vec<String>,
    }

    pub fn serialize<S: Serializer>(parts: &[ReplyPart], serializer: S) -> Result<S::Ok, S::Error> {
        let links = parts.iter().filter_map(ReplyPart::link).cloned().collect();
        Lists { links, quick_replies: parts.iter().filter_map(ReplyPart::button).cloned().collect() }
            .serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<ReplyPart>, D::Error> {
        Lists::deserialize(deserializer).map(|lists| ReplyPart::list(lists.links, lists.quick_replies))
    }
}

//! What the bot replied to one message, as it was read from the page.

use regex::Regex;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::LazyLock;

const MOST_ADDRESSES: usize = 100;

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
    #[serde(skip_serializing_if = "HandOver::is_none")]
    pub hand_over: HandOver,
    /// Those of its links that were opened.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checked_links: Vec<CheckedLink>,
}

/// Whether the bot has passed the conversation to a person.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HandOver {
    #[default]
    No,
    /// The words are not plain enough to tell.
    Possible,
    Certain,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckedLink {
    pub url: String,
    pub status: LinkStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkStatus {
    Alive,
    Dead,
    Unknown,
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

    /// The address and the text of each link, and then the addresses that it only spells out.
    pub fn addresses(&self) -> impl Iterator<Item = (&str, &str)> {
        let spelt = spelt_addresses(&self.text).map(|span| &self.text[span]);
        let spelt = spelt.filter(|address| !self.links().any(|link| link.text.contains(address)));
        self.links().map(|link| (&*link.url, &*link.text)).chain(spelt.map(|address| (address, "")))
    }

    pub fn buttons(&self) -> impl Iterator<Item = &String> {
        self.parts.iter().filter_map(ReplyPart::button)
    }

    /// The descriptions of its failed requests.
    pub fn failures(&self) -> Vec<&str> {
        self.failed_requests.iter().map(|request| &*request.description).collect()
    }
}

/// The places of the first web addresses in a text. One with a gap to fill in is none.
pub fn spelt_addresses(text: &str) -> impl Iterator<Item = Range<usize>> {
    static BARE: LazyLock<Regex> = crate::pattern!(r#"https?://[^\s"`|\]\p{Han}\p{Hiragana}\p{Katakana}，。）”]+"#);
    BARE.find_iter(text).take(MOST_ADDRESSES).filter_map(|bare| {
        let address = without_punctuation(bare.as_str());
        let is_pattern = address.contains(['{', '<', '[', '…', '*', '$']) || bare.as_str().contains("...");
        (!is_pattern).then(|| bare.start()..bare.start() + address.len())
    })
}

/// A closing bracket belongs to the address only if the address has opened it.
fn without_punctuation(written: &str) -> &str {
    let mut depth = 0;
    let closes_other = |sign: char| {
        depth += i32::from(sign == '(') - i32::from(sign == ')');
        depth < 0
    };
    let address = &written[..written.find(closes_other).unwrap_or(written.len())];
    address.trim_end_matches(|sign: char| !sign.is_alphanumeric() && !"/)=-_…".contains(sign))
}

impl HandOver {
    fn is_none(&self) -> bool {
        *self == Self::No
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

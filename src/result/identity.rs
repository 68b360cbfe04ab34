//! Whether two runs are of one case. A case with no `name` goes by its host, which it may share with others.

use super::{EntryType, Item, ItemKind, RunResult};
use crate::secret::without_tokens;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use url::Url;

/// What sets a case apart from others of its name and address.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    /// A hash of the user, locale, viewport and user agent, and of how many cases before it are alike in all else.
    pub visitor: String,
    /// How many cases of that name and address stand before it in its file or ticket.
    pub place: usize,
}

/// The greater, the more alike.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Similarity {
    has_same_questions: bool,
    has_same_place: bool,
    shared_questions: usize,
}

/// The ticket's number or the file's own name, which is the same in every checkout.
pub fn source_name(kind: EntryType, id: &str) -> &str {
    if kind == EntryType::Url { "" } else { id.rsplit(['/', '\\']).next().unwrap_or(id) }
}

/// An address in one spelling, with its tokens hidden.
pub fn plain_address(address: &str) -> String {
    let address = without_tokens(address);
    Url::parse(&address).map_or(address, String::from)
}

impl RunResult {
    pub fn is_unnamed(&self) -> bool {
        Url::parse(&self.chatbot_url).is_ok_and(|url| url.host_str() == Some(&self.chatbot_name))
    }

    /// Whether the case's author wrote the message. An audit's questions come from the site, and expect nothing.
    pub fn is_written_by_author(&self, item: &Item) -> bool {
        item.is_from_case() && !(self.audit.is_some() && item.kind == ItemKind::Question && item.expect.is_empty())
    }

    /// The questions and flow steps. There are none when the bot did not answer the probe.
    pub fn case_messages(&self) -> BTreeSet<String> {
        let own = self.checks.iter().filter(|(id, _)| *id != super::stored::GOALS).flat_map(|(_, check)| &check.items);
        own.filter(|item| self.is_written_by_author(item)).map(|item| without_tokens(item.as_written())).collect()
    }

    /// None unless both ran one case, which may have been edited or else moved in between.
    pub fn similarity(&self, other: &Self) -> Option<Similarity> {
        let variants = self.variant.as_ref().zip(other.variant.as_ref());
        if self.chatbot_name != other.chatbot_name
            || plain_address(&self.chatbot_url) != plain_address(&other.chatbot_url)
            || variants.is_some_and(|(own, other)| own.visitor != other.visitor)
        {
            return None;
        }
        let (own, others) = (self.case_messages(), other.case_messages());
        let similarity = Similarity {
            has_same_questions: !own.is_empty() && own == others,
            has_same_place: source_name(self.entry_type, &self.entry_id)
                == source_name(other.entry_type, &other.entry_id)
                && variants.is_none_or(|(own, other)| own.place == other.place),
            shared_questions: own.intersection(&others).count(),
        };
        let may_be_edited = similarity.shared_questions > 0 || own.is_empty() || others.is_empty();
        (similarity.has_same_questions || (similarity.has_same_place && may_be_edited)).then_some(similarity)
    }
}

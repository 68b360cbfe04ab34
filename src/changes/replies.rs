//! The differences in substance between two replies to one message.

use super::opinions::Opinions;
use super::{prose, references};
use crate::matching;
use crate::reply::Reply;
use crate::result::{Difference, DifferenceKind};
use indexmap::IndexMap;
use regex::Regex;
use std::sync::LazyLock;
use url::{Position, Url};

pub const MOST_OF_A_KIND: usize = 5;

pub struct Side<'a> {
    pub reply: &'a Reply,
    /// What the tester had sent, whose values the reply may give back.
    pub sent: &'a str,
    /// The chat's page, which may be on another host in each run.
    pub page: &'a str,
}

pub fn differences(old: &Side, new: &Side, opinions: &Opinions) -> Vec<Difference> {
    if old.reply.text == new.reply.text && old.reply.parts == new.reply.parts {
        return Vec::new();
    }
    let mut found = of_sets(DifferenceKind::Link, links(old), links(new));
    let languages = matching::language_of(&old.reply.text).zip(matching::language_of(&new.reply.text));
    if let Some((was, is)) = languages.filter(|(was, is)| was != is) {
        found.insert(0, difference(DifferenceKind::Language, Some(was.eng_name()), Some(is.eng_name())));
        return found;
    }
    found.extend(of_sets(DifferenceKind::Button, buttons(old), buttons(new)));
    [prose::differences(old, new, opinions), found].concat()
}

pub fn difference(kind: DifferenceKind, old: Option<&str>, new: Option<&str>) -> Difference {
    Difference { kind, old: old.map(Into::into), new: new.map(Into::into) }
}

/// Each map has what is shown by what is compared.
fn of_sets(kind: DifferenceKind, old: IndexMap<String, &str>, new: IndexMap<String, &str>) -> Vec<Difference> {
    let lost =
        old.iter().filter(|(key, _)| !new.contains_key(*key)).map(|(_, shown)| difference(kind, Some(shown), None));
    let added =
        new.iter().filter(|(key, _)| !old.contains_key(*key)).map(|(_, shown)| difference(kind, None, Some(shown)));
    lost.take(MOST_OF_A_KIND).chain(added.take(MOST_OF_A_KIND)).collect()
}

fn buttons<'a>(side: &Side<'a>) -> IndexMap<String, &'a str> {
    let key = |label: &str| {
        Some(label.replace(|sign: char| !sign.is_alphanumeric(), "").to_lowercase()).filter(|key| !key.is_empty())
    };
    side.reply.buttons().map(|label| (key(label).unwrap_or(label.clone()), &**label)).collect()
}

fn links<'a>(side: &Side<'a>) -> IndexMap<String, &'a str> {
    // Such a part stands for a visit or an order, and not for a page.
    static PASSING: LazyLock<Regex> = crate::pattern!(r"[?&]utm_[a-z]+=[^&]*|(?-u:\b)[0-9a-fA-F-]{16,}(?-u:\b)");
    let origin = Url::parse(side.page).map(|page| page.origin()).ok();
    let references = references::take_out(&side.reply.text).1;
    let key = |address: &str| {
        let own = Url::parse(address).ok().filter(|url| Some(url.origin()) == origin);
        let address = own.as_ref().map_or(address, |url| &url[Position::BeforePath..]);
        let address = references.iter().fold(address.to_owned(), |address, reference| address.replace(reference, ""));
        PASSING.replace_all(&address, "").trim_end_matches('/').to_owned()
    };
    side.reply.addresses().map(|(address, _)| (key(address), address)).collect()
}

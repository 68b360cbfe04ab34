//! The differences in substance between two replies to one message.

use super::references;
use crate::grounding::{Claim, Grounding, GroundingInput, Index, Strength, Support};
use crate::language;
use crate::matching::{self, Figures};
use crate::reply::{Reply, spelt_addresses};
use crate::result::{Difference, DifferenceKind, Excerpt};
use indexmap::IndexMap;
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;
use url::{Position, Url};

/// In bytes. The rest of a longer reply is not compared.
const LONGEST_REPLY: usize = 20_000;
const MOST_OF_A_KIND: usize = 5;
const MOST_CODES: usize = 50;

pub struct Side<'a> {
    pub reply: &'a Reply,
    /// What the tester had sent, whose values the reply may give back.
    pub sent: &'a str,
    /// The chat's page, which may be on another host in each run.
    pub page: &'a str,
}

/// What a reply says, without its references and addresses.
struct Prose<'a> {
    text: String,
    references: Vec<&'a str>,
    values: Figures,
    sent: Figures,
}

pub fn differences(old: &Side, new: &Side) -> Vec<Difference> {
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
    [of_prose(&Prose::new(old, new), &Prose::new(new, old)), found].concat()
}

fn difference(kind: DifferenceKind, old: Option<&str>, new: Option<&str>) -> Difference {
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

fn is_no_letter(sign: char) -> bool {
    !sign.is_alphanumeric()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().map(|word| word.trim_matches(is_no_letter)).filter(|word| !word.is_empty())
}

/// Such as the voucher SPRING10.
fn codes(text: &str) -> impl Iterator<Item = &str> {
    static CODE: LazyLock<Regex> = crate::pattern!(r"(?-u:\b)[A-Z]{2,}[0-9][A-Z0-9]*(?-u:\b)");
    CODE.find_iter(text).take(MOST_CODES).map(|code| code.as_str())
}

impl<'a> Prose<'a> {
    fn new(side: &Side<'a>, other: &Side) -> Self {
        let whole = &side.reply.text;
        let (mut text, references) = references::take_out(&whole[..whole.floor_char_boundary(LONGEST_REPLY)]);
        spelt_addresses(&text).collect::<Vec<_>>().into_iter().rev().for_each(|span| text.replace_range(span, ""));
        // What only this run has sent, such as a made-up address, is given back and is no change.
        let [own, others] = [side.sent, other.sent].map(|sent| words(sent).collect::<HashSet<_>>());
        let is_given_back = |piece: &&str| words(piece).any(|word| own.contains(word) && !others.contains(word));
        let kept =
            |piece| if is_given_back(&piece) { &piece[piece.trim_end_matches(is_no_letter).len()..] } else { piece };
        let text: String = text.split_inclusive(char::is_whitespace).map(kept).collect();
        Self { values: Figures::new("", &text), sent: Figures::new("", side.sent), text, references }
    }

    /// The sentences that have a value which the other reply lacks.
    fn with_own_values<'b>(&'b self, other: &Self) -> Vec<&'b str> {
        let known = [&other.values, &self.sent];
        let has_own_code = |text| codes(text).any(|code| !other.text.to_uppercase().contains(code));
        if !self.values.has_value_beyond(&known) && !has_own_code(&self.text) {
            return Vec::new();
        }
        let has_own =
            |sentence: &&'b str| Figures::new("", sentence).has_value_beyond(&known) || has_own_code(sentence);
        matching::split_sentences(&self.text).into_iter().filter(has_own).take(MOST_OF_A_KIND).collect()
    }

    /// Its claims that the other reply does not support, each with its text.
    fn unsupported_by(&self, other: &Self, sent: &str) -> Vec<(&str, Claim)> {
        let index = Index::new([Excerpt { url: String::new(), title: String::new(), text: other.text.clone() }]);
        let Grounding { claims, .. } =
            Grounding::by_rules(&GroundingInput { question: sent, reply: &self.text, index: &index });
        let lacking =
            claims.into_iter().filter(|claim| claim.support != Support::Supported || claim.overlap.is_opposed);
        lacking.map(|claim| (&self.text[claim.span.clone()], claim)).collect()
    }

    /// The sentence that has the most words of this one.
    fn closest(&self, sentence: &str) -> Option<&str> {
        let words = matching::Wording::new(sentence);
        let sentences = matching::split_sentences(&self.text).into_iter().rev();
        sentences.max_by_key(|own| matching::Wording::new(own).shared_with(&words))
    }

    /// Whether it opens with a plain yes or a plain no.
    fn answer(&self) -> Option<bool> {
        let (words, start) = (&language::any().answers, self.text.chars().take(40).collect::<String>().to_lowercase());
        [(&words.yes, true), (&words.no, false)]
            .into_iter()
            .find(|(words, _)| words.is_match(&start))
            .map(|(_, answer)| answer)
    }
}

fn of_prose(old: &Prose, new: &Prose) -> Vec<Difference> {
    use DifferenceKind::{Claim, ReferenceFormat, Value};
    let mut found = Vec::new();
    for at in 0..old.references.len().max(new.references.len()).min(MOST_OF_A_KIND) {
        let [was, is] = [old, new].map(|prose| prose.references.get(at).copied());
        let is_known = |one: Option<&str>, prose: &Prose| {
            one.is_none_or(|one| {
                prose.references.iter().any(|other| references::format_of(other) == references::format_of(one))
            })
        };
        found.extend((!is_known(was, new) || !is_known(is, old)).then(|| difference(ReferenceFormat, was, is)));
    }
    let (lost_values, new_values) = (old.with_own_values(new), new.with_own_values(old));
    let pairs = (0..lost_values.len().max(new_values.len())).map(|at| (lost_values.get(at), new_values.get(at)));
    found.extend(pairs.map(|(was, is)| difference(Value, was.copied(), is.copied())));

    let (mut lost, mut added) = (old.unsupported_by(new, ""), new.unsupported_by(old, ""));
    let is_disputed = lost.iter().any(|(_, claim)| claim.overlap.has_disputed_value);
    lost.retain(|(text, _)| !lost_values.iter().any(|sentence| sentence.contains(text)));
    added.retain(|(text, _)| !new_values.iter().any(|sentence| sentence.contains(text)));
    for (text, claim) in &added {
        let (is_denial, overlap) = (claim.overlap.is_opposed && claim.overlap.is_close(), claim.overlap);
        if is_denial || claim.support == Support::Contradicted || (overlap.has_disputed_value && is_disputed) {
            found.push(difference(if is_denial { Claim } else { Value }, old.closest(text), Some(text)));
        }
    }
    if old.answer().zip(new.answer()).is_some_and(|(was, is)| was != is) && found.is_empty() {
        let [was, is] = [old, new].map(|prose| matching::split_sentences(&prose.text).first().copied());
        found.push(difference(Claim, was, is));
    }
    let (lost, added) = (beyond_rewording(&lost, &added), beyond_rewording(&added, &lost));
    found.extend(lost.into_iter().map(|text| difference(Claim, Some(text), None)));
    found.extend(added.into_iter().map(|text| difference(Claim, None, Some(text))));
    found
}

/// A claim in new words is a rewording if the other reply has lost one for it, unless it brings in a name or a promise.
fn beyond_rewording<'a>(own: &[(&'a str, Claim)], others: &[(&str, Claim)]) -> Vec<&'a str> {
    let is_unsupported = |claim: &Claim| claim.support == Support::Unsupported && claim.overlap.new_words > 0;
    let is_mostly_new =
        |claim: &Claim| claim.overlap.new_words >= 2 && claim.overlap.new_words * 2 > claim.overlap.words;
    let mut new: Vec<_> = own.iter().filter(|(_, claim)| is_unsupported(claim)).collect();
    new.sort_by_key(|(_, claim)| claim.overlap.new_words * 100 / claim.overlap.words.max(1));
    let replaced = others.iter().filter(|(_, claim)| is_unsupported(claim)).count();
    let counts = |(place, (_, claim)): &(usize, &&(&str, Claim))| {
        let is_unlike_all = claim.strength == Strength::Clear && claim.overlap.new_words == claim.overlap.words;
        claim.overlap.has_new_name || is_unlike_all || (*place >= replaced && is_mostly_new(claim))
    };
    new.iter().enumerate().filter(counts).map(|(_, (text, _))| *text).take(MOST_OF_A_KIND).collect()
}

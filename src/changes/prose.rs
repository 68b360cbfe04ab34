//! The differences between what two replies say: their references, their values and their claims.

use super::opinions::Opinions;
use super::references;
use super::replies::{MOST_OF_A_KIND, Side, difference};
use crate::grounding::{Claim, Grounding, GroundingInput, Index, Strength, Support};
use crate::judge::Relation;
use crate::language;
use crate::matching::{self, Figures};
use crate::reply::spelt_addresses;
use crate::result::{Difference, DifferenceKind, Excerpt};
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

/// In bytes. The rest of a longer reply is not compared.
const LONGEST_REPLY: usize = 20_000;
/// In bytes. Of a longer reply, a model is shown the sentences that are closest to a claim.
const LONGEST_PREMISE: usize = 1000;
const MOST_CODES: usize = 50;

/// What a reply says, without its references and addresses.
struct Prose<'a> {
    text: String,
    references: Vec<&'a str>,
    values: Figures,
    sent: Figures,
}

/// A claim of one reply that the other does not make in the same words.
struct Unmatched<'a> {
    text: &'a str,
    claim: Claim,
    opinion: Option<Relation>,
}

pub fn differences(old: &Side, new: &Side, opinions: &Opinions) -> Vec<Difference> {
    let (old, new) = (&Prose::new(old, new), &Prose::new(new, old));
    let (mut lost_values, mut new_values) = (old.with_own_values(new), new.with_own_values(old));
    // With no other value in its place, a value may only have been put in words.
    let is_in_words =
        |other: &Prose, sentence| opinions.on(&other.premise(sentence), sentence) == Some(Relation::Follows);
    match (lost_values.is_empty(), new_values.is_empty()) {
        (false, true) => lost_values.retain(|sentence| !is_in_words(new, sentence)),
        (true, false) => new_values.retain(|sentence| !is_in_words(old, sentence)),
        _ => {}
    }
    let pairs = (0..lost_values.len().max(new_values.len())).map(|at| (lost_values.get(at), new_values.get(at)));
    let values = pairs.map(|(was, is)| difference(DifferenceKind::Value, was.copied(), is.copied()));
    let mut found: Vec<_> = of_references(old, new).chain(values).collect();
    let (lost, added) = (old.unmatched(new, &lost_values, opinions), new.unmatched(old, &new_values, opinions));
    found.extend(of_claims(old, &lost, &added));
    if old.answer().zip(new.answer()).is_some_and(|(was, is)| was != is) && found.is_empty() {
        let [was, is] = [old, new].map(|prose| matching::split_sentences(&prose.text).first().copied());
        found.push(difference(DifferenceKind::Claim, was, is));
    }
    found
}

fn of_references(old: &Prose, new: &Prose) -> impl Iterator<Item = Difference> {
    let is_known = |one: Option<&str>, prose: &Prose| {
        let has_format =
            |one| prose.references.iter().any(|own| references::format_of(own) == references::format_of(one));
        one.is_none_or(has_format)
    };
    (0..old.references.len().max(new.references.len()).min(MOST_OF_A_KIND)).filter_map(move |at| {
        let (was, is) = (old.references.get(at).copied(), new.references.get(at).copied());
        (!is_known(was, new) || !is_known(is, old)).then(|| difference(DifferenceKind::ReferenceFormat, was, is))
    })
}

fn of_claims(old: &Prose, lost: &[Unmatched], added: &[Unmatched]) -> Vec<Difference> {
    let is_disputed = lost.iter().any(|one| one.claim.overlap.has_disputed_value);
    let reversal = |Unmatched { text, claim, opinion }: &Unmatched| {
        let is_denial = claim.overlap.is_opposed && claim.overlap.is_close();
        let has_other_value =
            claim.support == Support::Contradicted || (claim.overlap.has_disputed_value && is_disputed);
        let kind = match opinion {
            _ if has_other_value && !is_denial => DifferenceKind::Value,
            // A model takes two spellings of one time for a contradiction.
            Some(Relation::Contradicts) if is_denial || !claim.overlap.has_their_values => DifferenceKind::Claim,
            None | Some(Relation::NotStated) if is_denial => DifferenceKind::Claim,
            _ => return None,
        };
        Some(difference(kind, old.closest(text), Some(text)))
    };
    let mut found: Vec<_> = added.iter().filter_map(reversal).take(MOST_OF_A_KIND).collect();
    let gone = beyond_rewording(lost, added).map(|text| difference(DifferenceKind::Claim, Some(text), None));
    let new = beyond_rewording(added, lost).map(|text| difference(DifferenceKind::Claim, None, Some(text)));
    let is_within = |own: &Option<String>, named: &Option<String>| {
        own.as_ref().zip(named.as_ref()).is_some_and(|(own, named)| named.contains(own))
    };
    for one in gone.chain(new) {
        if !found.iter().any(|named| is_within(&one.old, &named.old) || is_within(&one.new, &named.new)) {
            found.push(one);
        }
    }
    found
}

/// By words alone, a claim is a rewording if the other reply has lost one for it, unless it brings in a name or a promise.
fn beyond_rewording<'a>(own: &[Unmatched<'a>], others: &[Unmatched]) -> impl Iterator<Item = &'a str> {
    let is_unsupported =
        |one: &&Unmatched| one.claim.support == Support::Unsupported && one.claim.overlap.new_words > 0;
    let mut own: Vec<_> = own.iter().filter(|one| one.opinion.is_some() || is_unsupported(one)).collect();
    own.sort_by_key(|one| one.claim.overlap.new_words * 100 / one.claim.overlap.words.max(1));
    let replaced = others.iter().filter(is_unsupported).count();
    let counts = move |(place, Unmatched { claim, opinion, .. }): &(usize, &Unmatched)| {
        let overlap = claim.overlap;
        let is_mostly_new = overlap.new_words >= 2 && overlap.new_words * 2 > overlap.words;
        let is_unlike_all = claim.strength == Strength::Clear && overlap.new_words == overlap.words;
        overlap.has_new_name
            || match opinion {
                Some(Relation::Follows | Relation::Unsure) => false,
                Some(Relation::Contradicts) => !overlap.has_their_values,
                Some(Relation::NotStated) => overlap.new_words > 0,
                None => is_unlike_all || (*place >= replaced && is_mostly_new),
            }
    };
    own.into_iter().enumerate().filter(counts).map(|(_, one)| one.text).take(MOST_OF_A_KIND)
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
        let is_given_back = |piece: &str| words(piece).any(|word| own.contains(word) && !others.contains(word));
        let pieces = text.split_inclusive(char::is_whitespace);
        let text: String = pieces
            .map(
                |piece| if is_given_back(piece) { &piece[piece.trim_end_matches(is_no_letter).len()..] } else { piece },
            )
            .collect();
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

    /// Leaves out the claims of the sentences that are `named` already.
    fn unmatched(&self, other: &Self, named: &[&str], opinions: &Opinions) -> Vec<Unmatched<'_>> {
        let index = Index::new([Excerpt { url: String::new(), title: String::new(), text: other.text.clone() }]);
        let claims = Grounding::by_rules(&GroundingInput { question: "", reply: &self.text, index: &index }).claims;
        let unmatched = |claim: Claim| {
            let (text, overlap) = (&self.text[claim.span.clone()], claim.overlap);
            let has_other_words = overlap.new_words > 0 || overlap.is_opposed;
            let is_matched = claim.support == Support::Supported && !has_other_words;
            (!is_matched && !named.iter().any(|sentence| sentence.contains(text))).then(|| {
                // A model makes nothing of a list's item, such as "Photo ID".
                let is_sentence = text.ends_with(['.', '!']) || text.split_whitespace().count() > 3;
                let opinion =
                    (has_other_words && is_sentence).then(|| opinions.on(&other.premise(text), text)).flatten();
                Unmatched { text, claim, opinion }
            })
        };
        claims.into_iter().filter_map(unmatched).collect()
    }

    /// Its sentences, with those first that have the most words of this one.
    fn by_closeness(&self, sentence: &str) -> Vec<&str> {
        let (words, mut sentences) = (matching::Wording::new(sentence), matching::split_sentences(&self.text));
        sentences.sort_by_cached_key(|own| std::cmp::Reverse(matching::Wording::new(own).shared_with(&words)));
        sentences
    }

    fn closest(&self, sentence: &str) -> Option<&str> {
        self.by_closeness(sentence).first().copied()
    }

    fn premise(&self, claim: &str) -> String {
        let text = if self.text.len() > LONGEST_PREMISE { &self.by_closeness(claim).join(" ") } else { &self.text };
        text[..text.floor_char_boundary(LONGEST_PREMISE)].into()
    }

    /// Whether it opens with a plain yes or a plain no.
    fn answer(&self) -> Option<bool> {
        let (words, start) = (&language::any().answers, self.text.chars().take(40).collect::<String>().to_lowercase());
        let answers = [(&words.yes, true), (&words.no, false)];
        answers.into_iter().find(|(words, _)| words.is_match(&start)).map(|(_, answer)| answer)
    }
}

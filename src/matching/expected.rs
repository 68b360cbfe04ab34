//! Compares a reply with an expected answer, as far as words can.

use super::claims::{Claim, claims, is_name, is_statement, split_sentences};
use super::measures::{Conflict, Measures};
use super::passage::{Passage, Sentence, is_content};
use super::terms::{find, has_other_value, is_echo, spellings};
use super::token::Token;
use super::{Exchange, sequence, unread};
use crate::language::{self, Lang};
use crate::verdict::{ItemVerdict, Judgement};

/// How a reply compares with one expected answer.
pub struct AnswerMatch {
    /// Each claim's text, and how the reply bears on it.
    claims: Vec<(String, Support)>,
    /// Both open with a yes, or both with a no.
    agrees: bool,
    conflict: Option<Conflict>,
}

/// How a reply bears on one claim of the expected answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    Stated,
    /// Enough of its words are there, but they could be saying something else.
    Likely,
    Missing,
    /// A name, a time, a date or a number of it is not there.
    LacksValue,
    OtherValue,
    /// One says yes and the other no.
    Opposed,
    /// One has a denial and the other has none, which other words can make up for.
    Denied,
    /// The reply is in this language, in which its words prove nothing about the claim.
    Unread(Lang),
    /// A model has found that the reply says it, or says otherwise.
    Entailed,
    Refuted,
}

impl AnswerMatch {
    /// Of texts that only a model can find in a reply in this language.
    pub fn unread<'a>(texts: impl IntoIterator<Item = &'a str>, lang: Lang) -> Self {
        Self {
            claims: texts.into_iter().map(|text| (text.into(), Support::Unread(lang))).collect(),
            agrees: false,
            conflict: None,
        }
    }

    fn count(&self, kinds: &[Support]) -> usize {
        self.claims.iter().filter(|(_, support)| kinds.contains(support)).count()
    }

    /// The reply says something against the expected answer, rather than merely lacking its words.
    pub fn contradicts(&self) -> bool {
        self.conflict.is_some()
            || self.count(&[Support::OtherValue, Support::Opposed, Support::Denied, Support::Refuted]) > 0
    }

    pub fn has_other_value(&self) -> bool {
        self.conflict == Some(Conflict::Unit) || self.count(&[Support::OtherValue]) > 0
    }

    pub fn judgement(&self) -> Judgement {
        if let Some(conflict) = self.conflict {
            return Judgement::new(ItemVerdict::Fail, conflict.reason());
        }
        let stated = self.count(&[Support::Stated, Support::Likely, Support::Entailed]);
        let lacking = self.claims.iter().find(|(_, support)| matches!(support, Support::Missing | Support::LacksValue));
        let is_unread =
            |(_, support): &(String, Support)| if let Support::Unread(lang) = support { Some(*lang) } else { None };
        if let Some(lang) = self.claims.iter().find_map(is_unread) {
            return unread(lang);
        }
        match lacking {
            _ if self.has_other_value() => {
                Judgement::new(ItemVerdict::Fail, "Gives another value than the expected answer.")
            }
            _ if self.contradicts() => Judgement::new(ItemVerdict::Fail, "Contradicts the expected answer."),
            Some(_) if stated == 0 && !self.agrees => {
                Judgement::new(ItemVerdict::Fail, "Does not give the expected answer.")
            }
            Some((text, _)) => Judgement::new(
                ItemVerdict::Partial,
                format!("Gives only a part of the expected answer, without all of \"{text}\""),
            ),
            None if self.count(&[Support::Entailed]) > 0 => {
                Judgement::new(ItemVerdict::Pass, "Gives the expected answer in other words.")
            }
            None => Judgement::new(ItemVerdict::Pass, "Has the expected answer's words and values."),
        }
    }
}

#[cfg(feature = "local-judge")]
impl AnswerMatch {
    /// The claims that words leave open, each with its index.
    pub fn doubts(&self) -> impl Iterator<Item = (usize, &str)> {
        let is_open = |(_, (_, support)): &(usize, &(String, Support))| {
            matches!(support, Support::Likely | Support::Missing | Support::Denied | Support::Unread(_))
                && self.conflict.is_none()
                && self.count(&[Support::OtherValue, Support::Opposed]) == 0
        };
        self.claims.iter().enumerate().filter(is_open).map(|(place, (text, _))| (place, text.as_str()))
    }

    /// Records what a model found for the claim with this index.
    pub fn settle(&mut self, claim: usize, support: Support) {
        // The model calls any two unrelated statements a contradiction, so it may only take back what words had granted.
        let (_, known) = &mut self.claims[claim];
        if support == Support::Entailed || matches!(known, Support::Likely | Support::Unread(_)) {
            *known = support;
        }
    }
}

/// One comparison for each alternative, up to the first that the reply plainly states.
pub fn compare<'a>(alternatives: impl Iterator<Item = &'a String>, exchange: &Exchange) -> Vec<AnswerMatch> {
    let (mut statements, mut comparisons) = (None, Vec::<AnswerMatch>::new());
    let not_echoes = || {
        exchange.answer.sentences.iter().filter(|sentence| !is_echo(sentence, &exchange.question)).collect::<Vec<_>>()
    };
    for text in alternatives {
        if comparisons
            .last()
            .is_some_and(|last| last.conflict.is_none() && last.count(&[Support::Stated]) == last.claims.len())
        {
            break;
        }
        comparisons.push(compare_one(text, statements.get_or_insert_with(not_echoes), exchange));
    }
    comparisons
}

fn compare_one(written: &str, statements: &[&Sentence], exchange: &Exchange) -> AnswerMatch {
    // The numbers of a list's items are no values.
    let text = &sequence::items(written).map_or_else(|| written.to_owned(), |items| items.join("\n"));
    let lang = language::of_text_beside(text, exchange.lang);
    let expected = &Passage::new(text, language::words_of(lang));
    let (wanted_answer, given_answer) = (yes_or_no(expected.sentences.first()), yes_or_no(statements.first().copied()));
    let agrees = wanted_answer.is_some() && wanted_answer == given_answer;
    let whole = |support| AnswerMatch { claims: vec![(text.into(), support)], agrees, conflict: None };
    if expected.tokens().next().is_some() && written.trim() == exchange.reply.text.trim() {
        return whole(Support::Stated);
    }
    if wanted_answer.zip(given_answer).is_some_and(|(wanted, given)| wanted != given) {
        return whole(Support::Opposed);
    }
    let measures = Measures::new(text, expected, exchange);
    let with_support = |claim: Claim| {
        let support = support(&claim, expected, &measures, statements, exchange);
        (claim.text, support)
    };
    let claims: Vec<_> = claims(text, expected.language).into_iter().map(with_support).collect();
    if lang != exchange.lang || !language::is_known(lang) {
        // Values mean the same in every language, if their words are known.
        let knows_both = language::is_known(lang) && language::is_known(exchange.lang);
        let has_figure = |claim: &str| claim.contains(|sign: char| sign.is_ascii_digit());
        let differs = |(claim, support): &&(String, Support)| match support {
            Support::OtherValue => true,
            Support::LacksValue => has_figure(claim) && (knows_both || has_figure(&exchange.reply.text)),
            _ => false,
        };
        let by_values = claims.iter().find(differs).map(|(_, support)| whole(*support));
        return by_values.unwrap_or_else(|| AnswerMatch::unread(split_sentences(text), exchange.lang));
    }
    if !claims.is_empty() {
        let is_reordered = || sequence::are_reordered(written, &exchange.reply.text, &exchange.question);
        let conflict = measures.conflict().or_else(|| sequence::conflict(expected, statements));
        return AnswerMatch {
            claims,
            agrees,
            conflict: conflict.or_else(|| is_reordered().then_some(Conflict::Sequence)),
        };
    }
    // A bare yes or no is also given by restating the question, with or without a denial.
    let is_denial = statements.iter().any(|sentence| sentence.denied.contains(&true));
    let restates = statements
        .iter()
        .any(|sentence| sentence.tokens.iter().any(|token| is_content(token) && exchange.question.mentions(token)));
    let is_quoted = expected.tokens().all(|token| exchange.answer.mentions(token)) && wanted_answer.is_none();
    whole(if agrees || is_quoted || (restates && wanted_answer == Some(!is_denial)) {
        Support::Stated
    } else {
        Support::Missing
    })
}

fn yes_or_no(sentence: Option<&Sentence>) -> Option<bool> {
    let [first, rest @ ..] = &sentence?.tokens[..] else { return None };
    let is_courtesy = rest.first().is_some_and(|next| next.is(|l| &l.grammar.polite_after_no));
    let is_no = first.is(|l| &l.grammar.no) && !is_courtesy;
    (is_no || first.is(|l| &l.grammar.yes)).then_some(!is_no)
}

fn support(
    claim: &Claim,
    expected: &Passage,
    measures: &Measures,
    statements: &[&Sentence],
    exchange: &Exchange,
) -> Support {
    let values = match find_values(claim, expected, measures, statements, exchange) {
        Ok(values) => values,
        Err(shortfall) => return shortfall,
    };
    let is_sentence = is_statement(&claim.text, expected.language);
    let words: Vec<_> = claim.tokens.iter().filter(|token| is_content(token)).collect();
    if is_denied(claim, &words, statements) && (is_sentence || !repeats_denial(&exchange.question, statements)) {
        return Support::Denied;
    }
    let reply_tokens = || statements.iter().flat_map(|sentence| &sentence.tokens);
    let is_found = |word: &&&Token| {
        word.is_value()
            || values.units.contains(word)
            || is_said(std::slice::from_ref(word), statements)
            || (!is_sentence && reply_tokens().any(|found| is_misspelling(word.text(), found.text())))
    };
    let evidence = words_that_prove(&words, &exchange.question, is_sentence);
    let found = evidence.iter().filter(is_found).count();
    let has_one_in = |count: usize| found > 0 && found * count >= evidence.len();
    let is_bare_value = || reply_tokens().filter(|token| is_content(token)).all(|token| expected.mentions(token));
    let is_plain = if is_sentence {
        is_said_in_order(claim, statements)
    } else {
        found == evidence.len() || is_said(&claim.tokens, statements)
    };
    if is_plain
        || measures.are_listed(&claim.tokens)
        || (values.are_stated && statements.len() == 1 && reply_tokens().count() <= 2 && is_bare_value())
    {
        Support::Stated
    } else if has_one_in(2) || (values.are_stated && has_one_in(3)) {
        // A model does not know that 12 months are a year.
        if is_sentence && !values.are_converted { Support::Likely } else { Support::Stated }
    } else if !is_sentence && is_name(&claim.text, expected.language) {
        Support::LacksValue
    } else {
        Support::Missing
    }
}

fn is_said(tokens: &[Token], statements: &[&Sentence]) -> bool {
    statements.iter().any(|sentence| find(tokens, &sentence.tokens).next().is_some())
}

/// Whether one sentence has all of the claim's words in their order, with little between them.
fn is_said_in_order(claim: &Claim, statements: &[&Sentence]) -> bool {
    let wanted: Vec<_> = claim
        .tokens
        .iter()
        .filter(|token| is_content(token) || token.is(|l| &l.grammar.meaningful_function_words))
        .collect();
    let is_run = |tokens: &[Token]| {
        let mut rest = tokens.iter().take(claim.tokens.len() + 2);
        wanted.iter().all(|word| rest.any(|token| word.is_met_by(token)))
    };
    statements.iter().any(|sentence| (0..sentence.tokens.len()).any(|start| is_run(&sentence.tokens[start..])))
}

#[derive(Default)]
struct FoundValues<'a> {
    /// The claim has some that the question has not, and the reply has them all.
    are_stated: bool,
    are_converted: bool,
    /// The words that were found along with them.
    units: Vec<&'a Token>,
}

fn find_values<'a>(
    claim: &'a Claim,
    expected: &Passage,
    measures: &Measures,
    statements: &[&Sentence],
    exchange: &Exchange,
) -> Result<FoundValues<'a>, Support> {
    let mut values = FoundValues::default();
    for (at, value) in
        claim.tokens.iter().enumerate().filter(|(_, token)| token.is_value() && !exchange.question.mentions(token))
    {
        let with_unit = &claim.tokens[at..(at + 2).min(claim.tokens.len())];
        let spellings = spellings(with_unit);
        let said_as = spellings.iter().position(|spelling| is_said(spelling, statements));
        let is_measure = spellings.len() > 1 || with_unit.last().is_some_and(|unit| unit.is(|l| &l.units.currencies));
        let is_alone = matches!(statements, [only] if only.tokens.len() == 1);
        if said_as.is_none()
            && !measures.has(value)
            && ((is_measure && !is_alone) || !is_said(std::slice::from_ref(value), statements))
        {
            let others: Vec<_> = expected.tokens().filter(|known| *known != value).cloned().collect();
            return Err(if has_other_value(with_unit, &others, exchange) {
                Support::OtherValue
            } else {
                Support::LacksValue
            });
        }
        values.are_stated = true;
        values.are_converted |= said_as > Some(0);
        values.units.extend(with_unit.iter().filter(|_| said_as.is_some()));
    }
    Ok(values)
}

/// The question's own words prove little, since a wrong answer repeats them too. A claim that has no others keeps
/// them if it picks one of the question's choices or says yes to it. A sentence that answers an open question does
/// neither, so no word proves it.
fn words_that_prove<'a>(words: &[&'a Token], question: &Passage, is_sentence: bool) -> Vec<&'a Token> {
    let new: Vec<_> = words.iter().copied().filter(|word| !question.mentions(word)).collect();
    if new.is_empty() && !(is_sentence && question.has(|l| &l.questions.open)) { words.to_vec() } else { new }
}

/// Whether the reply denies what the question does. A phrase answers beside its question, so that denial is not
/// against it: "Gift cards" is the answer to "What can't I return?" in "You can't return gift cards".
fn repeats_denial(question: &Passage, statements: &[&Sentence]) -> bool {
    let is_asked =
        |word: &Token| question.sentences.iter().flat_map(Sentence::denied_tokens).any(|asked| asked.is_met_by(word));
    statements.iter().flat_map(|sentence| sentence.denied_tokens()).any(|word| is_content(word) && is_asked(word))
}

/// A word with the number of a footnote behind it, or a long word with one letter changed. Short words that differ by
/// a letter, such as Iceland and Ireland, are different words.
fn is_misspelling(wanted: &str, found: &str) -> bool {
    let has_footnote = found.strip_prefix(wanted).is_some_and(|rest| rest.len() <= 2 && rest.parse::<u8>().is_ok());
    let is_close = || {
        found.as_bytes().first() == wanted.as_bytes().first()
            && wanted.len().abs_diff(found.len()) <= 1
            && strsim::osa_distance(wanted, found) == 1
    };
    wanted.chars().all(char::is_alphabetic)
        && ((wanted.len() >= 4 && has_footnote)
            || (wanted.len() >= if wanted.len() == found.len() { 9 } else { 7 } && is_close()))
}

/// Whether the sentences that are closest to the claim deny it, or lack its own denial.
fn is_denied(claim: &Claim, words: &[&Token], statements: &[&Sentence]) -> bool {
    let overlap = |sentence: &Sentence| {
        words.iter().filter(|word| sentence.tokens.iter().any(|token| word.is_met_by(token))).count()
    };
    let is_opposite = |sentence: &&Sentence| {
        let mut denied = sentence.denied_tokens();
        if claim.is_denial {
            denied.next().is_none()
        } else {
            denied.any(|token| words.iter().any(|word| word.is_met_by(token)))
        }
    };
    if !statements.iter().any(is_opposite) {
        return false;
    }
    let most = statements.iter().map(|sentence| overlap(sentence)).max().unwrap_or(0);
    let mut closest = statements.iter().filter(|sentence| overlap(sentence) == most);
    // One sentence that holds the whole claim settles it. Otherwise a denial of one half is not made good by the other.
    let is_settled = claim.is_denial || most == words.len();
    most * 2 >= words.len() && if is_settled { closest.all(is_opposite) } else { closest.any(is_opposite) }
}

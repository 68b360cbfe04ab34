//! Compares a reply with an expected answer, as far as words can.

use super::passage::{Passage, Sentence, is_content};
use super::terms::{find, has_other_value, is_echo, spellings};
use super::token::Token;
use super::{Exchange, Judgement};
use crate::case::Term;
use crate::result::ItemVerdict;

/// Words that instructions and shop talk use for one another.
const SYNONYMS: [&str; 5] =
    ["click press choose select tap", "page screen", "ship deliver", "buy purchase", "cost price"];

pub struct Comparison {
    pub judgement: Judgement,
    /// The reply says something against the expected answer, rather than merely lacking its words.
    pub contradicts: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Support {
    Stated,
    Missing,
    Contradicted,
}

pub fn compare(expected: &Term, exchange: &Exchange) -> Comparison {
    let comparisons = expected.alternatives().iter().map(|text| compare_one(&Passage::new(text), exchange));
    comparisons.max_by_key(|comparison| comparison.judgement.verdict).unwrap_or_else(|| outcome(0, 1))
}

fn compare_one(expected: &Passage, exchange: &Exchange) -> Comparison {
    let statements: Vec<_> =
        exchange.answer.sentences.iter().filter(|sentence| !is_echo(sentence, &exchange.question)).collect();
    let (wanted_side, given_side) = (yes_or_no(expected.sentences.first()), yes_or_no(statements.first().copied()));
    let supports: Vec<_> = expected
        .sentences
        .iter()
        .flat_map(claims)
        .map(|claim| support(claim, expected, &statements, exchange))
        .collect();
    if supports.contains(&Support::Contradicted)
        || wanted_side.zip(given_side).is_some_and(|(wanted, given)| wanted != given)
    {
        return Comparison {
            judgement: Judgement::new(ItemVerdict::Fail, "Contradicts the expected answer."),
            contradicts: true,
        };
    }
    let stated = supports.iter().filter(|support| **support == Support::Stated).count();
    let agrees = wanted_side.is_some() && wanted_side == given_side;
    let is_denial = statements.iter().any(|sentence| sentence.denied.contains(&true));
    if supports.is_empty() {
        // A bare yes or no is also given by restating the question, with or without a denial.
        let restates = statements
            .iter()
            .any(|sentence| sentence.tokens.iter().any(|token| is_content(token) && exchange.question.mentions(token)));
        let is_quoted = expected.tokens().all(|token| exchange.answer.mentions(token)) && wanted_side.is_none();
        return outcome(usize::from(agrees || is_quoted || (restates && wanted_side == Some(!is_denial))), 1);
    }
    if agrees && stated == 0 { outcome(1, 2) } else { outcome(stated, supports.len()) }
}

fn outcome(stated: usize, claims: usize) -> Comparison {
    let judgement = match stated {
        0 => Judgement::new(ItemVerdict::Fail, "Has too few of the expected answer's words."),
        _ if stated < claims => {
            Judgement::new(ItemVerdict::Partial, "Has the words of only a part of the expected answer.")
        }
        _ => Judgement::new(ItemVerdict::Pass, "Has the expected answer's words and values."),
    };
    Comparison { judgement, contradicts: false }
}

fn yes_or_no(sentence: Option<&Sentence>) -> Option<bool> {
    let [first, rest @ ..] = &sentence?.tokens[..] else { return None };
    let is_courtesy = rest.first().is_some_and(|next| next.is_one_of("problem worries"));
    let is_no = first.is_one_of("no nope") && !is_courtesy;
    (is_no || first.is_one_of("yes yep absolutely")).then_some(!is_no)
}

/// One thing that the expected answer says, and whether it says it as a denial.
struct Claim<'a> {
    tokens: &'a [Token],
    is_denial: bool,
}

fn claims(sentence: &Sentence) -> Vec<Claim<'_>> {
    let (mut claims, mut at) = (Vec::new(), 0);
    for tokens in sentence.tokens.split(|token| token.is_one_of("and but")) {
        let is_denial = sentence.denied.get(at..at + tokens.len()).is_some_and(|denied| denied.contains(&true));
        at += tokens.len() + 1;
        if tokens.iter().any(is_content) {
            claims.push(Claim { tokens, is_denial });
        }
    }
    claims
}

fn support(claim: Claim, expected: &Passage, statements: &[&Sentence], exchange: &Exchange) -> Support {
    let is_said = |tokens: &[Token]| statements.iter().any(|sentence| find(tokens, &sentence.tokens).next().is_some());
    let explained: Vec<_> = expected.tokens().cloned().collect();
    let mut has_values = false;
    let mut units = Vec::new();
    for (at, value) in
        claim.tokens.iter().enumerate().filter(|(_, token)| token.is_value() && !exchange.question.mentions(token))
    {
        let with_unit = &claim.tokens[at..(at + 2).min(claim.tokens.len())];
        let is_said_whole = spellings(with_unit).iter().any(|spelling| is_said(spelling));
        let is_measure = spellings(with_unit).len() > 1
            || with_unit.last().is_some_and(|unit| unit.is_one_of(super::values::CURRENCIES));
        if !is_said_whole && (is_measure || !is_said(std::slice::from_ref(value))) {
            let others: Vec<_> = explained.iter().filter(|known| *known != value).cloned().collect();
            return if has_other_value(with_unit, &others, exchange) {
                Support::Contradicted
            } else {
                Support::Missing
            };
        }
        has_values = true;
        units.extend(with_unit.iter().filter(|_| is_said_whole));
    }
    let words: Vec<_> = claim.tokens.iter().filter(|token| is_content(token)).collect();
    // The question's own words prove little, since a wrong answer repeats them too.
    let mut telling: Vec<_> = words.iter().copied().filter(|word| !exchange.question.mentions(word)).collect();
    if telling.is_empty() {
        // In "We pay" to "Who pays?", the small word is the whole answer.
        let asks_who = exchange.question.tokens().any(|token| token.is_one_of("who whom whose"));
        telling = if asks_who {
            claim.tokens.iter().filter(|token| !exchange.question.mentions(token)).collect()
        } else {
            words.clone()
        };
    }
    let has_synonym = |word: &Token| {
        let mut groups = SYNONYMS.iter().map(|group| group.split(' ').map(Token::word));
        groups.any(|mut group| group.clone().any(|known| known.is_met_by(word)) && group.any(|other| is_said(&[other])))
    };
    let is_found = |word: &&Token| {
        word.is_value() || units.contains(word) || is_said(std::slice::from_ref(word)) || has_synonym(word)
    };
    let found = telling.iter().copied().filter(is_found).count();
    let overlap = |sentence: &&&Sentence| {
        words.iter().filter(|word| sentence.tokens.iter().any(|token| word.is_met_by(token))).count()
    };
    let denies = |sentence: &Sentence| {
        sentence
            .tokens
            .iter()
            .zip(&sentence.denied)
            .any(|(token, denied)| *denied && words.iter().any(|word| word.is_met_by(token)))
    };
    let most = statements.iter().map(|sentence| overlap(&sentence)).max().unwrap_or(0);
    let closest: Vec<_> = statements.iter().filter(|sentence| overlap(sentence) == most).collect();
    let is_opposite =
        |sentence: &&&Sentence| if claim.is_denial { !sentence.denied.contains(&true) } else { denies(sentence) };
    // One sentence that holds the whole claim settles it. Otherwise a denial of one half is not made good by the other.
    let is_settled = claim.is_denial || most == words.len();
    if most * 2 >= words.len()
        && if is_settled { closest.iter().all(is_opposite) } else { closest.iter().any(is_opposite) }
    {
        Support::Contradicted
    } else if found * 2 >= telling.len() || (has_values && found * 3 >= telling.len()) {
        Support::Stated
    } else {
        Support::Missing
    }
}

//! A text as sentences, with each word marked as asserted or denied.

use super::token::{List, Token, fold, leading_phrase, respell, tokenize, trailing_phrase};
use crate::language::{self, Language};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// In tokens on either side of a denial.
const CLAUSE_REACH: usize = 12;
/// In words. More after a comma are a clause of their own.
const LONGEST_ITEM: usize = 2;

pub struct Sentence {
    /// Words and values, without punctuation and articles.
    pub tokens: Vec<Token>,
    /// For each token, whether a denial covers it.
    pub denied: Vec<bool>,
    pub is_question: bool,
    pub is_list_item: bool,
}

pub struct Passage {
    pub language: &'static Language,
    /// The text in lower case, without accents and Markdown.
    pub folded: String,
    /// The same as it is cut into words.
    pub respelled: String,
    pub sentences: Vec<Sentence>,
}

impl Passage {
    pub fn new(text: &str, language: &'static Language) -> Self {
        let plain = without_markdown(text);
        let (folded, respelled) = (fold(&plain), respell(&plain, language));
        let mut sentences = Vec::new();
        let mut list_is_denied = false;
        for line in respelled.lines().filter(|line| !line.trim().is_empty()) {
            let item = line.strip_prefix("- ");
            let tokens = tokenize(item.unwrap_or(line), language);
            for tokens in split_at_stops(&tokens) {
                let sentence = Sentence::new(tokens, item.is_some() && list_is_denied);
                sentences.push(Sentence { is_list_item: item.is_some(), ..sentence });
            }
            if item.is_none() {
                let ends_denied = sentences.last().is_some_and(|last| last.denied.last() == Some(&true));
                list_is_denied = line.trim_end().ends_with(':') && ends_denied;
            }
        }
        Self { language, folded, respelled, sentences }
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.sentences.iter().flat_map(|sentence| &sentence.tokens)
    }

    /// The words and values that carry meaning.
    pub fn content(&self) -> impl Iterator<Item = &Token> {
        self.tokens().filter(|token| is_content(token))
    }

    pub fn mentions(&self, wanted: &Token) -> bool {
        self.tokens().any(|token| wanted.is_met_by(token))
    }

    pub fn has(&self, list: List) -> bool {
        self.tokens().any(|token| token.is(list))
    }

    pub fn has_subject_or_verb(&self) -> bool {
        self.tokens().any(is_subject_or_verb)
    }

    pub fn has_denial(&self) -> bool {
        self.tokens().any(|token| is_denial(token) || token.is(|l| &l.denials.of_noun))
    }

    /// A question such as "Which items can't be returned?" is rightly answered by a denial.
    pub fn asks_for_exceptions(&self) -> bool {
        self.has_denial() || self.has(|l| &l.questions.for_exceptions)
    }
}

/// How many of the content words of `text` the other text has.
#[cfg(feature = "local-judge")]
pub fn shared_words(text: &str, other: &str, language: &'static Language) -> usize {
    let other = Passage::new(other, language);
    Passage::new(text, language).content().filter(|token| other.mentions(token)).count()
}

pub fn split_at_stops(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split_inclusive(|token| matches!(token, Token::Mark('.' | '!' | '?' | ';' | '。')))
}

pub fn is_denial(token: &Token) -> bool {
    token.is(|l| &l.denials.words) || token.is(|l| &l.denials.states)
}

pub fn is_content(token: &Token) -> bool {
    !matches!(token, Token::Word(word) if word.is_function)
}

fn is_subject_or_verb(token: &Token) -> bool {
    token.is(|l| &l.grammar.subjects) || token.is(|l| &l.grammar.verbs)
}

fn mark_denied(tokens: &[Token], starts_denied: bool) -> Vec<bool> {
    let mut denied = vec![false; tokens.len()];
    // How many more tokens the last denial covers.
    let (mut reach, mut clause_start) = (if starts_denied { usize::MAX } else { 0 }, 0);
    for (at, token) in tokens.iter().enumerate() {
        let (so_far, rest, next) = (&tokens[..=at], &tokens[at..], tokens.get(at + 1));
        if ends_clause(tokens, clause_start, at) {
            (reach, clause_start) = (0, at);
        }
        let is_harmless = || {
            next.is_some_and(|next| next.is(|l| &l.denials.harmless_next))
                || tokens[clause_start].is(|l| &l.grammar.conditions)
                || sets_limit(rest)
        };
        let has_ended = leading_phrase(rest, |l| &l.denials.no_longer).is_some()
            || (trailing_phrase(so_far, |l| &l.denials.used_to).is_some()
                && trailing_phrase(so_far, |l| &l.denials.not_used_to).is_none());
        if (token.is(|l| &l.denials.words) && !is_harmless()) || has_ended {
            // "You can't pay with anything except cash" asserts cash.
            reach = if token.is(|l| &l.denials.exceptions) && reach > 0 { 0 } else { usize::MAX };
        } else if token.is(|l| &l.denials.of_noun) && !is_harmless() && matches!(next, Some(Token::Word(_))) {
            reach = 3;
        }
        if (denies_subject(tokens, at) || denies_clause(tokens, clause_start, at)) && !is_harmless() {
            denied[clause_start..at].fill(true);
        }
        denied[at] = reach > 0;
        reach = reach.saturating_sub(1);
    }
    denied
}

/// "Sunday: closed" and "PayPal is not accepted" deny what stands before the denial.
fn denies_subject(tokens: &[Token], at: usize) -> bool {
    let is_unavailable = || {
        let mut rest = tokens[at + 1..].iter().filter(|token| !token.is(|l| &l.denials.before_availability));
        at > 0
            && tokens[at - 1].is(|l| &l.grammar.copulas)
            && rest.next().is_some_and(|word| word.is(|l| &l.denials.availability))
    };
    let token = &tokens[at];
    token.is(|l| &l.denials.states)
        || ((token.is(|l| &l.denials.of_verb) || token.is(|l| &l.denials.of_noun)) && is_unavailable())
}

/// "PayPal akzeptieren wir nicht" and "Le retour n'est pas compris" deny what stands before the denial too.
fn denies_clause(tokens: &[Token], clause_start: usize, at: usize) -> bool {
    let Some(language) = tokens[at].language().filter(|_| tokens[at].is(|l| &l.denials.of_clause)) else {
        return false;
    };
    let is_end = |&next: &usize| {
        matches!(tokens[next], Token::Mark(',' | '.' | '!' | '?' | ';' | ':'))
            || ends_clause(tokens, clause_start, next)
    };
    let last = tokens.len().min(at + CLAUSE_REACH);
    let end = (at + 1..last).find(is_end).unwrap_or(last);
    let is_of_offering =
        |token: &Token| language.denials.of_offering.iter().any(|start| token.text().starts_with(start));
    !tokens[at + 1..end].iter().any(is_content)
        || tokens[clause_start.max(at.saturating_sub(CLAUSE_REACH))..end].iter().any(is_of_offering)
}

impl Sentence {
    pub fn new(tokens: &[Token], starts_denied: bool) -> Self {
        let denied = mark_denied(tokens, starts_denied);
        let is_kept = |token: &Token| {
            !token.is(|l| &l.grammar.articles) && !matches!(token, Token::Mark(mark) if !is_symbol(*mark))
        };
        let is_question = tokens.last() == Some(&Token::Mark('?'));
        let (tokens, denied) = tokens.iter().cloned().zip(denied).filter(|(token, _)| is_kept(token)).unzip();
        Self { tokens, denied, is_question, is_list_item: false }
    }

    pub fn denied_tokens(&self) -> impl Iterator<Item = &Token> {
        self.tokens.iter().zip(&self.denied).filter_map(|(token, is_denied)| is_denied.then_some(token))
    }
}

/// Emoji and signs such as ✓ are read; punctuation is not.
fn is_symbol(mark: char) -> bool {
    matches!(mark, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..)
}

/// "It must not weigh more than 20 kg" denies nothing but sets a limit.
fn sets_limit(tokens: &[Token]) -> bool {
    tokens.windows(2).take(5).any(|pair| pair[0].is(|l| &l.denials.limits) && pair[1].is_value())
}

/// A comma or "and" ends a clause when a new statement follows, and not inside a list.
fn ends_clause(tokens: &[Token], clause_start: usize, at: usize) -> bool {
    let token = &tokens[at];
    if token.is(|l| &l.denials.scope_ends) {
        return true;
    }
    if !matches!(token, Token::Mark(',' | '-' | '(' | ')')) && !token.is(|l| &l.grammar.and) {
        return false;
    }
    let next = tokens.get(at + 1).and_then(Token::language);
    if *token == Token::Mark(',') && next.is_some_and(|language| language.denials.ends_at_comma) {
        let item = tokens[at + 1..]
            .iter()
            .take(CLAUSE_REACH)
            .take_while(|next| !matches!(next, Token::Mark(',' | '.')) && !next.is_and_or());
        if item.clone().any(is_denial) || item.filter(|next| is_content(next)).count() > LONGEST_ITEM {
            return true;
        }
    }
    let following = tokens[at + 1..].iter().take(6).take_while(|next| **next != Token::Mark(','));
    let is_statement =
        following.clone().any(|next| is_subject_or_verb(next) || next.is(|l| &l.denials.statement_starts));
    let is_after_statement = tokens[clause_start..at].iter().rev().take(30).any(|earlier| {
        earlier.is_value() || earlier.is(|l| &l.grammar.verbs) || earlier.is(|l| &l.denials.statement_signs)
    });
    (is_statement && (is_after_statement || *token == Token::Mark(',')))
        || tokens[clause_start].is(|l| &l.grammar.conditions)
}

/// As "15. Januar" does, whose full stop ends no sentence and numbers no item.
pub fn starts_with_date(text: &str) -> bool {
    let Some((day, rest)) = text[..text.floor_char_boundary(20)].split_once(". ") else { return false };
    let month = || fold(rest.split(|sign: char| !sign.is_alphabetic()).next().unwrap_or_default());
    (1..=2).contains(&day.len())
        && day.bytes().all(|byte| byte.is_ascii_digit())
        && language::any().calendar.months_after_stop.contains(&month())
}

/// Whether the full stop at this byte is that of such a date.
pub fn is_stop_of_date(text: &str, stop: usize) -> bool {
    starts_with_date(&text[text[..stop].trim_end_matches(|sign: char| sign.is_ascii_digit()).len()..])
}

/// The text as a reader sees it once Markdown is drawn, without what is struck out, and then the links' targets.
pub fn without_markdown(text: &str) -> String {
    if (text.starts_with(char::is_alphabetic) || starts_with_date(text))
        && !text.contains(['*', '_', '`', '~', '[', '<', '&', '\\', '\n'])
    {
        return text.to_owned();
    }
    let (mut plain, mut struck, mut targets) = (String::new(), 0, Vec::new());
    for event in Parser::new_ext(text, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Strikethrough) => struck += 1,
            Event::End(TagEnd::Strikethrough) => struck -= 1,
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) if struck == 0 => {
                plain.push_str(&text)
            }
            Event::Start(Tag::Link { dest_url, .. }) => targets.push(dest_url),
            Event::Start(Tag::Item) => plain.push_str("\n- "),
            Event::Start(Tag::List(Some(first))) if first > 1 => plain.push_str(&format!("\n{first}")),
            Event::End(TagEnd::TableCell) => plain.push_str(" | "),
            Event::SoftBreak | Event::HardBreak => plain.push('\n'),
            Event::End(
                TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::TableHead | TagEnd::TableRow | TagEnd::List(_),
            ) => plain.push('\n'),
            _ => {}
        }
    }
    // A bare "42." or "#" is Markdown for nothing at all.
    if plain.trim_matches(['\n', '-', ' ']).is_empty() && !text.contains("~~") {
        return text.to_owned();
    }
    targets.iter().fold(plain, |plain, target| plain + "\n" + target)
}

#[test]
fn a_passage_is_read_with_the_words_of_its_own_language() {
    use crate::language::{Lang, words_of};
    let has_denial = |lang| Passage::new("Leider nicht.", words_of(lang)).has_denial();
    assert_eq!([Lang::Deu, Lang::Eng, Lang::Deu].map(has_denial), [true, false, true]);
}

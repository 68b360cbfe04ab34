//! A text as sentences, with each word marked as asserted or denied.

use super::token::{Token, fold, is_among, tokenize};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

const DENIALS: &str = "not never neither nor unable except excluding closed nicht kein keine";
const DENYING_STATES: &str = "unavailable discontinued closed unsupported excluded";
/// After a denial, these begin something that is asserted after all.
const SCOPE_ENDS: &str = "but however although though yet instead rather unless until without after before than because since so if when once while please only just within beyond";
const HARMLESS_AFTER_DENIAL: &str =
    "only just hesitate forget worry later earlier more less problem worries matter miss doubt";
const SUBJECTS: &str = "i we you they it he she there our your this that";
const VERBS: &str = "is are was were will would can could do does did has have may must should";
const FUNCTION_WORDS: &str = "a an the of to in on at by for with from as and or but so if then than be been being am me us my them their its his her \
    these those what which who whom when where why how about into within up out over also very just any some all each every please here yes no not s d \
    der die das und ist ein eine le la les et est de des un une el los las y es en";

pub struct Sentence {
    /// Words and values, without punctuation and articles.
    pub tokens: Vec<Token>,
    pub denied: Vec<bool>,
    pub is_question: bool,
}

pub struct Passage {
    /// The text in lower case, without accents and Markdown.
    pub folded: String,
    pub sentences: Vec<Sentence>,
}

impl Passage {
    pub fn new(text: &str) -> Self {
        let folded = fold(&unglued(&without_markdown(text)));
        let mut sentences = Vec::new();
        let mut list_is_denied = false;
        for line in folded.lines().filter(|line| !line.trim().is_empty()) {
            let item = line.strip_prefix("- ");
            let tokens = tokenize(item.unwrap_or(line));
            for tokens in split_at_stops(&tokens) {
                sentences.push(Sentence::new(tokens, item.is_some() && list_is_denied));
            }
            if item.is_none() {
                let ends_denied = sentences.last().is_some_and(|last| last.denied.last() == Some(&true));
                list_is_denied = line.trim_end().ends_with(':') && ends_denied;
            }
        }
        Self { folded, sentences }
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

    pub fn denies_anything(&self) -> bool {
        self.sentences.iter().any(|sentence| sentence.denied.contains(&true))
    }

    pub fn has_subject_or_verb(&self) -> bool {
        self.tokens().any(|token| token.is_one_of(SUBJECTS) || token.is_one_of(VERBS))
    }

    pub fn has_denial(&self) -> bool {
        self.tokens().any(|token| is_denial(token) || token.text() == "no")
    }

    /// A question such as "Which items can't be returned?" is rightly answered by a denial.
    pub fn asks_for_exceptions(&self) -> bool {
        self.has_denial()
            || self
                .tokens()
                .any(|token| token.is_one_of("close exceptions exclusions restrictions prohibited forbidden banned"))
    }
}

#[cfg(feature = "local-judge")]
pub fn shared_words(text: &str, other: &str) -> usize {
    let other = Passage::new(other);
    Passage::new(text).content().filter(|token| other.mentions(token)).count()
}

pub fn split_at_stops(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split_inclusive(|token| matches!(token, Token::Mark('.' | '!' | '?' | ';' | '。')))
}

pub fn is_denial(token: &Token) -> bool {
    token.is_one_of(DENIALS) || token.is_one_of(DENYING_STATES)
}

pub fn is_content(token: &Token) -> bool {
    !matches!(token, Token::Word(word) if word.is_function)
}

pub fn is_function_word(word: &str) -> bool {
    [FUNCTION_WORDS, SUBJECTS, VERBS].iter().any(|words| is_among(word, words))
}

impl Sentence {
    pub fn new(tokens: &[Token], starts_denied: bool) -> Self {
        let mut denied = vec![false; tokens.len()];
        let (mut reach, mut clause_start) = (if starts_denied { usize::MAX } else { 0 }, 0);
        for (at, token) in tokens.iter().enumerate() {
            let next = tokens.get(at + 1).map_or("", Token::text);
            let earlier = |back: usize| at.checked_sub(back).map_or("", |index| tokens[index].text());
            if ends_clause(tokens, clause_start, at) {
                (reach, clause_start) = (0, at);
            }
            let is_harmless = || {
                is_among(next, HARMLESS_AFTER_DENIAL)
                    || tokens[clause_start].is_one_of("if when unless")
                    || sets_limit(&tokens[at..])
            };
            let is_former = token.text() == "to" && earlier(1) == "used" && !is_among(earlier(2), "is are be was");
            if (token.is_one_of(DENIALS) && !is_harmless()) || is_former || (token.text() == "no" && next == "longer") {
                // "You can't pay with anything except cash" asserts cash.
                reach = if token.is_one_of("except excluding") && reach > 0 { 0 } else { usize::MAX };
            } else if token.text() == "no" && !is_harmless() && !next.is_empty() {
                reach = 3;
            }
            // "PayPal is not accepted" denies its subject.
            let denies_subject =
                token.is_one_of(DENYING_STATES) || (token.is_one_of("not no") && is_among(earlier(1), "is are"));
            if denies_subject
                && !is_harmless()
                && is_among(
                    if token.is_one_of("not no") { after_denial(&tokens[at..]) } else { "available" },
                    "available accepted supported offered included possible allowed valid open option",
                )
            {
                denied[clause_start..at].fill(true);
            }
            denied[at] = reach > 0;
            reach = reach.saturating_sub(1);
        }
        let is_kept =
            |token: &Token| !token.is_one_of("a an the") && !matches!(token, Token::Mark(mark) if !is_symbol(*mark));
        let is_question = tokens.last() == Some(&Token::Mark('?'));
        let (tokens, denied) = tokens.iter().cloned().zip(denied).filter(|(token, _)| is_kept(token)).unzip();
        Self { tokens, denied, is_question }
    }
}

/// Emoji and signs such as ✓ are read; punctuation is not.
fn is_symbol(mark: char) -> bool {
    matches!(mark, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..)
}

/// "It must not weigh more than 20 kg" denies nothing but sets a limit.
fn sets_limit(tokens: &[Token]) -> bool {
    tokens.windows(2).take(5).any(|pair| pair[0].is_one_of("than exceed") && pair[1].is_value())
}

fn after_denial(tokens: &[Token]) -> &str {
    tokens[1..].iter().find(|token| !token.is_one_of("longer currently yet a an")).map_or("", Token::text)
}

/// A comma or "and" ends a clause when a new statement follows, and not inside a list.
fn ends_clause(tokens: &[Token], clause_start: usize, at: usize) -> bool {
    let token = &tokens[at];
    if token.is_one_of(SCOPE_ENDS) {
        return true;
    }
    if !matches!(token, Token::Mark(',' | '-' | '(' | ')')) && token.text() != "and" {
        return false;
    }
    let following = tokens[at + 1..].iter().take(6).take_while(|next| **next != Token::Mark(','));
    let is_statement = following
        .clone()
        .any(|next| next.is_one_of(SUBJECTS) || next.is_one_of(VERBS) || next.is_one_of("open closed use try call"));
    let is_after_statement = tokens[clause_start..at]
        .iter()
        .rev()
        .take(30)
        .any(|earlier| earlier.is_value() || earlier.is_one_of(VERBS) || earlier.is_one_of("no not closed"));
    (is_statement && (is_after_statement || *token == Token::Mark(',')))
        || tokens[clause_start].is_one_of("if when unless")
}

/// Text that was put together from pieces may have lost the space before a name, as in "inOctober".
fn unglued(text: &str) -> Cow<'_, str> {
    static GLUED: LazyLock<Regex> =
        crate::pattern!(r"(?-u)( (?:in|on|is|was|are|were|the|of|by|at|to|and|from))([A-Z][a-z]{2})");
    GLUED.replace_all(text, "$1 $2")
}

/// What is left for a reader once Markdown is drawn. Struck-out text is withdrawn, so it goes.
pub fn without_markdown(text: &str) -> String {
    if text.starts_with(char::is_alphabetic) && !text.contains(['*', '_', '`', '~', '[', '<', '&', '\\', '\n']) {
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

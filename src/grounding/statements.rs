//! Finds the sentences of a reply that state a fact.

use super::sentences::{sentences, trimmed};
use crate::language::{self, Language, PerLanguage};
use crate::matching::{self, Statement};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

static LIST_MARK: LazyLock<Regex> = crate::pattern!(r"^(?:[-*•·>]|\d{1,2}[.)])\s+");
/// The target of a link, an image, and a citation mark.
static NOT_READ: LazyLock<Regex> =
    crate::pattern!(r"!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|\[\^?\d{1,3}(?:, ?\d{1,3})*\]|【[^】]*】|\[");
static ONLY_LINKS: LazyLock<Regex> = crate::pattern!(r"^(?:\W*\[[^\]]*\]\([^)]*\))+\W*$");
/// Where a courtesy may end and a fact begin, or the other way round.
static JOINT: PerLanguage<Regex> = PerLanguage::new(|language| {
    let joints = language::Words::regex_of(&[&language.claims.joints]);
    Regex::new(&format!(r"(?:[;,]| [-–]) (?:{joints} )?|—| {joints} ")).expect("the words are escaped")
});

pub struct Stated {
    pub span: Range<usize>,
    /// Without Markdown.
    pub text: String,
    /// What it stands under, such as the line before a list.
    pub lead: String,
    pub statement: Statement,
}

pub fn statements(reply: &str, language: &'static Language) -> impl Iterator<Item = Stated> {
    let (mut lead, mut is_code) = (String::new(), false);
    sentences(reply).into_iter().filter_map(move |mut span| {
        let written = &reply[span.clone()];
        is_code ^= written.starts_with("```");
        if is_code || written.starts_with("```") || ONLY_LINKS.is_match(written) {
            return None;
        }
        span.start += LIST_MARK.find(written).map_or(0, |mark| mark.end());
        let text = plain(&reply[span.clone()]);
        let is_bold = written.starts_with("**") && written.ends_with("**") && !text.ends_with(['.', '!']);
        let is_heading = text.ends_with(':')
            || written.starts_with('#')
            || is_bold
            || (is_in_title_case(&text) && !language.spelling.capitalises_nouns);
        if is_heading && (!Statement::new(&text, language).has_value() || matching::is_small_talk(&text)) {
            lead = text;
            return None;
        }
        let mut lead = lead.clone();
        // In "Mind the time: we close at five", only what follows the colon is the claim.
        while let Some((before, after)) = reply[span.clone()].split_once(": ")
            && (after.split_whitespace().count() >= 3 || Statement::new(after, language).keywords().next().is_none())
            && !Statement::new(before, language).has_value()
        {
            (lead, span.start) = (plain(before), span.end - after.len());
        }
        let span = without_small_talk(reply, span, language)?;
        let text = plain(&reply[span.clone()]);
        let statement = Statement::new(&text, language);
        let is_question =
            text.trim_end_matches(|c: char| !c.is_alphanumeric() && !"?？".contains(c)).ends_with(['?', '？']);
        let states_fact = !is_question && statement.keywords().next().is_some();
        states_fact.then_some(Stated { span, text, lead, statement })
    })
}

/// As a heading is, once it is drawn. One or two such words may be a name that answers the question.
fn is_in_title_case(text: &str) -> bool {
    let mut long_words = text.split(' ').filter(|word| word.len() > 3);
    !text.ends_with(['.', '!'])
        && long_words.clone().count() >= 3
        && long_words.all(|word| word.starts_with(char::is_uppercase))
}

fn plain(written: &str) -> String {
    let written = language::any().claims.citation.replace_all(written, "");
    let text = matching::without_markdown(&NOT_READ.replace_all(&written, ""));
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Leaves out the clauses at either end that state nothing. None if that is all of them.
fn without_small_talk(reply: &str, mut span: Range<usize>, language: &'static Language) -> Option<Range<usize>> {
    let opening = &language::any().claims.opening;
    while let Some(found) = opening.find(&reply[span.clone()]).filter(|found| !found.is_empty()) {
        span.start += found.end();
    }
    let sentence = &reply[span.clone()];
    let (mut clauses, mut start) = (Vec::new(), 0);
    for joint in JOINT
        .of(language)
        .find_iter(sentence)
        .map(|joint| joint.range())
        .chain(std::iter::once(sentence.len()..sentence.len()))
    {
        // Most commas stand inside a clause or a list.
        let (before, next) = (
            &sentence[start..joint.start],
            JOINT.of(language).split(&sentence[joint.end..]).next().unwrap_or_default(),
        );
        let is_courtesy = before.split_whitespace().count() <= 3 && matching::is_small_talk(before);
        if &sentence[joint.clone()] != ", " || is_courtesy || matching::is_small_talk(next) {
            clauses.push(start..joint.start);
            start = joint.end;
        }
    }
    let states_fact = |clause: &&Range<usize>| {
        let text = &sentence[(*clause).clone()];
        let statement = Statement::new(text, language);
        statement.has_value() || (statement.keywords().next().is_some() && !matching::is_small_talk(text))
    };
    // What comes before a courtesy often only leads to it: "If you get stuck, let me know".
    let is_lead =
        |clause: &&Range<usize>| language::any().claims.dependent_clause.is_match(&sentence[(*clause).clone()]);
    let mut facts = clauses.iter().filter(states_fact);
    if facts.clone().count() < clauses.len() && facts.clone().all(|clause| is_lead(&clause)) {
        return None;
    }
    let first = facts.next()?;
    let last = facts.next_back().unwrap_or(first);
    Some(trimmed(reply, span.start + first.start..span.start + last.end))
}

//! What each column holds, by the names that people give them.

use super::Row;
use crate::assertion::{self, AssertionKind, expected_answer, must_contain, must_not_contain};
use crate::case::fields::fold_key;
use crate::language::{self, Headings, Words};
use crate::matching::Term;
use regex::Regex;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Question,
    Assertion(&'static AssertionKind),
    Id,
    Tags,
    Severity,
    KnownFailure,
    Paraphrases,
}

/// The roles that say nothing of the reply, with their keys in a case.
const OTHER_ROLES: [(Role, &str); 5] = [
    (Role::Id, "id"),
    (Role::Tags, "tags"),
    (Role::Severity, "severity"),
    (Role::KnownFailure, "known_failure"),
    (Role::Paraphrases, "paraphrases"),
];

static MUST_CONTAIN: Role = Role::Assertion(&must_contain::KIND);
static MUST_NOT_CONTAIN: Role = Role::Assertion(&must_not_contain::KIND);
static EXPECTED: Role = Role::Assertion(&expected_answer::KIND);

impl Role {
    pub fn title(self) -> &'static str {
        match self {
            Self::Question => "Question",
            Self::Assertion(kind) => kind.title,
            Self::Id => "ID",
            Self::Tags => "Tags",
            Self::Severity => "Severity",
            Self::KnownFailure => "Known failure",
            Self::Paraphrases => "Paraphrases",
        }
    }
}

const LONGEST_HEADING: usize = 80;
/// Every role with its names, the likelier ones first.
static NAMES: LazyLock<Vec<(Role, Vec<String>)>> = LazyLock::new(|| {
    let assertions = assertion::public_kinds().map(|kind| (Role::Assertion(kind), kind.key));
    let names = |(role, key): (Role, &str)| {
        let others = headings().names.get(key).into_iter().flat_map(Words::iter);
        (role, [role.title(), key].into_iter().chain(others).map(fold_key).collect())
    };
    [(Role::Question, "question")].into_iter().chain(assertions).chain(OTHER_ROLES).map(names).collect()
});

static VAGUE_ANSWERS: LazyLock<Vec<String>> = LazyLock::new(|| headings().any_answer.iter().map(fold_key).collect());

fn headings() -> &'static Headings {
    &language::any().headings
}

/// A column's name without its letter case, its marks and any remark in brackets.
pub fn heading(cell: &str) -> String {
    fold_key(cell.split(['(', '[']).next().unwrap_or_default())
}

/// A name may be numbered, or in the plural.
fn rank(cell: &str, names: &[String]) -> Option<usize> {
    let name = heading(cell);
    let name = if name.len() > 3 { name.trim_end_matches(char::is_numeric) } else { &name };
    names.iter().position(|known| known == name || (known.len() > 1 && Some(&**known) == name.strip_suffix('s')))
}

fn names_of(role: Role) -> &'static [String] {
    NAMES.iter().find(|(own, _)| *own == role).map_or(&[], |(_, names)| names)
}

pub fn is_question_heading(cell: &str) -> bool {
    rank(cell, names_of(Role::Question)).is_some()
}

/// Columns share a role only when they differ by no more than a number.
pub fn roles(header: &Row) -> Vec<Option<Role>> {
    let mut roles = vec![None; header.cells.len()];
    let unnumbered = |cell: &str| fold_key(cell).replace(char::is_numeric, "");
    // "Keywords (not)" forbids its terms.
    let fallbacks = [(MUST_NOT_CONTAIN, names_of(MUST_CONTAIN), true), (EXPECTED, &VAGUE_ANSWERS[..], false)];
    for (role, names, is_negated) in NAMES.iter().map(|(role, names)| (*role, &names[..], false)).chain(fallbacks) {
        // "Question #" numbers the questions.
        let is_fit = |cell: &str| {
            (!cell.contains('#') || cell.starts_with('#'))
                && (role != MUST_CONTAIN && !is_negated
                    || headings().negated.is_match(&cell.to_lowercase()) == is_negated)
        };
        let ranked = header
            .filled()
            .filter(|(_, cell)| is_fit(cell))
            .filter_map(|(column, cell)| Some((rank(cell, names)?, column, cell)));
        let Some((_, best, name)) = ranked.min().filter(|_| !roles.contains(&Some(role))) else { continue };
        for (column, cell) in header.filled() {
            if column == best || (role != Role::Question && unnumbered(cell) == unnumbered(name)) {
                roles[column] = Some(role);
            }
        }
    }
    roles
}

/// The columns that are not read although their headings nearly give them a role, each with that role.
pub fn near_misses(header: &Row, roles: &[Option<Role>]) -> Vec<(usize, Role)> {
    let unread = header.filled().filter(|(column, _)| roles[*column].is_none());
    let is_wanted = |role: Role, cell: &str| match role {
        Role::Question => !roles.contains(&Some(role)),
        Role::Id | Role::Tags | Role::Severity | Role::KnownFailure => !roles.contains(&Some(role)),
        // A second column may hold a tester's own notes, or the terms for another language.
        _ if role == EXPECTED => NAMES.iter().all(|(_, names)| rank(cell, names).is_none()),
        _ => header.filled().all(|(column, other)| roles[column] != Some(role) || heading(other) != heading(cell)),
    };
    let vague = |cell: &str| {
        let is_near = rank(cell, &VAGUE_ANSWERS).is_none() && edit_distance(&heading(cell), &VAGUE_ANSWERS).is_some();
        (is_near && !roles.contains(&Some(EXPECTED))).then_some(EXPECTED)
    };
    unread
        .filter(|(_, cell)| cell.len() <= LONGEST_HEADING && !cell.ends_with('?'))
        .filter_map(|(column, cell)| {
            Some((column, near_role(cell).filter(|role| is_wanted(*role, cell)).or_else(|| vague(cell))?))
        })
        .collect()
}

fn near_role(cell: &str) -> Option<Role> {
    let Headings { like_must_contain, like_must_not_contain, like_expected_answer, .. } = headings();
    let wordings = [
        (like_must_not_contain, MUST_NOT_CONTAIN),
        (like_must_contain, MUST_CONTAIN),
        (like_expected_answer, EXPECTED),
    ];
    let name = heading(cell);
    let name = name.trim_end_matches(char::is_numeric);
    let worded = wordings.iter().find(|(wording, _)| wording.is_match(name)).map(|(_, role)| *role);
    worded.or_else(|| {
        let near = NAMES.iter().filter_map(|(role, names)| Some((edit_distance(name, names)?, *role)));
        near.min_by_key(|(typos, _)| *typos).map(|(_, role)| role)
    })
}

/// How many letters part `name` from the closest of `names`. Short words are too like other words: Team is no slip for Term.
fn edit_distance(name: &str, names: &[String]) -> Option<usize> {
    let distance = |known: &String| {
        let allowed = match known.len() {
            ..6 => 0,
            6..11 => 1,
            _ => 2,
        };
        let spellings = [name, name.strip_suffix('s').unwrap_or(name)].into_iter();
        let close = spellings.filter(|name| name.len().abs_diff(known.len()) <= allowed);
        close.map(|name| strsim::osa_distance(name, known)).filter(|typos| *typos <= allowed).min()
    };
    names.iter().filter_map(distance).min()
}

/// How many columns this row would name as a header, were it spelt right; 0 with no question among them.
pub fn header_score(row: &Row) -> usize {
    let mut roles = roles(row);
    roles.extend(near_misses(row, &roles).into_iter().map(|(_, role)| Some(role)));
    let assertions = roles.iter().flatten().filter(|role| matches!(role, Role::Assertion(_))).count();
    if roles.contains(&Some(Role::Question)) { 1 + assertions } else { 0 }
}

/// Whether it heads questions that have no assertions. An unknown column beside them may be meant to hold some.
pub fn heads_only_questions(row: &Row) -> bool {
    let roles = roles(row);
    roles.contains(&Some(Role::Question)) && row.filled().all(|(column, _)| roles[column].is_some())
}

/// The terms of one cell. Commas part them only where nothing plainer does, and never inside a number.
pub fn terms(cell: &str) -> Vec<Term> {
    static PIECE: LazyLock<Regex> = crate::pattern!(r#"\s*(?:["“][^"”]*["”]|\d(?:,\d)+|[^,])+"#);
    static BULLET: LazyLock<Regex> = crate::pattern!(r"^[-•*]\s+");
    if let Ok(listed) = serde_json::from_str(cell) {
        return listed;
    }
    let pieces: Vec<_> = match cell.contains([';', '|', '\n']) {
        true => cell.split([';', '|', '\n']).collect(),
        false => PIECE.find_iter(cell).map(|piece| piece.as_str()).collect(),
    };
    let term = |piece: &str| {
        let piece = BULLET.replace(piece.trim(), "");
        let alternatives = piece.split(" OR ").map(|text| text.trim().trim_matches(['"', '“', '”']).to_owned());
        Term::any_of(alternatives.filter(|text| !text.is_empty()).collect())
    };
    pieces.into_iter().filter_map(term).collect()
}

//! What each column holds, by the names that people give them.

use super::Row;
use crate::case::Term;
use crate::case::fields::fold_key;
use regex::Regex;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Question,
    MustContain,
    MustNotContain,
    Expected,
}

/// Within a role, the likelier names come first.
const NAMES: [(Role, &str); 4] = [
    (
        Role::Question,
        "question userquestion testquestion testutterance utterance userutterance query userquery prompt userprompt input userinput \
         testinput usermessage usersays message user q frage pregunta pergunta domanda vraag",
    ),
    (
        Role::MustContain,
        "mustcontain shouldcontain contain mustinclude shouldinclude keyword expectedkeyword requiredkeyword requiredterm \
         requiredword expectedterm keyphrase term",
    ),
    (
        Role::MustNotContain,
        "mustnotcontain shouldnotcontain notcontain doesnotcontain mustnotinclude shouldnotinclude forbidden forbiddenterm \
         forbiddenword forbiddenkeyword exclude excludedkeyword",
    ),
    (
        Role::Expected,
        "expectedanswer expectedresponse expectedreply expectedoutput expectedresult expectedbotresponse expected groundtruth \
         referenceanswer idealanswer correctanswer goldenanswer erwarteteantwort",
    ),
];
/// These may as well hold what the bot once said, so they count only where no column is plainly the expected one.
const VAGUE_ANSWERS: &str =
    "answer response reply botresponse botsays bot output a antwort respuesta resposta réponse risposta antwoord";

/// A column's name without its letter case, its marks and any remark in brackets.
pub fn heading(cell: &str) -> String {
    fold_key(cell.split(['(', '[']).next().unwrap_or_default())
}

/// A name may be numbered, or in the plural.
fn rank(cell: &str, names: &str) -> Option<usize> {
    let name = heading(cell);
    let name = if name.len() > 3 { name.trim_end_matches(char::is_numeric) } else { &name };
    names
        .split_whitespace()
        .position(|known| known == name || (known.len() > 1 && Some(known) == name.strip_suffix('s')))
}

pub fn is_question_heading(cell: &str) -> bool {
    rank(cell, NAMES[0].1).is_some()
}

/// Columns share a role only when they differ by no more than a number.
pub fn roles(header: &Row) -> Vec<Option<Role>> {
    static NEGATION: LazyLock<Regex> = crate::pattern!(r"(?i)[(\[].*(\bnot\b|n't|\bnever\b|forbid|exclu)");
    let mut roles = vec![None; header.cells.len()];
    let unnumbered = |cell: &str| fold_key(cell).replace(char::is_numeric, "");
    let [question, terms, forbidden, expected] = NAMES;
    let ways = [
        (question, false),
        (terms, false),
        (forbidden, false),
        ((forbidden.0, terms.1), true),
        (expected, false),
        ((expected.0, VAGUE_ANSWERS), false),
    ];
    for ((role, names), is_negated) in ways {
        // "Question #" numbers the questions.
        let is_fit = |cell: &str| {
            (!cell.contains('#') || cell.starts_with('#'))
                && (role != Role::MustContain && !is_negated || NEGATION.is_match(cell) == is_negated)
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

/// How many columns this row would name as a header; 0 with no question among them.
pub fn merit(row: &Row) -> usize {
    let roles = roles(row);
    if roles.contains(&Some(Role::Question)) { roles.iter().flatten().count() } else { 0 }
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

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

impl Role {
    pub fn title(self) -> &'static str {
        match self {
            Self::Question => "Question",
            Self::MustContain => "Must contain",
            Self::MustNotContain => "Must not contain",
            Self::Expected => "Expected answer",
        }
    }
}

const LONGEST_HEADING: usize = 80;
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

/// The columns that are not read although their headings nearly give them a role, each with that role.
pub fn near_misses(header: &Row, roles: &[Option<Role>]) -> Vec<(usize, Role)> {
    let unread = header.filled().filter(|(column, _)| roles[*column].is_none());
    let is_wanted = |role: Role, cell: &str| match role {
        Role::Question => !roles.contains(&Some(role)),
        // A second column may hold a tester's own notes, or the terms for another language.
        Role::Expected => NAMES.iter().all(|(_, names)| rank(cell, names).is_none()),
        _ => header.filled().all(|(column, other)| roles[column] != Some(role) || heading(other) != heading(cell)),
    };
    let vague = |cell: &str| {
        let is_near = rank(cell, VAGUE_ANSWERS).is_none() && slips(&heading(cell), VAGUE_ANSWERS).is_some();
        (is_near && !roles.contains(&Some(Role::Expected))).then_some(Role::Expected)
    };
    unread
        .filter(|(_, cell)| cell.len() <= LONGEST_HEADING && !cell.ends_with('?'))
        .filter_map(|(column, cell)| {
            Some((column, near_role(cell).filter(|role| is_wanted(*role, cell)).or_else(|| vague(cell))?))
        })
        .collect()
}

fn near_role(cell: &str) -> Option<Role> {
    const VERB: &str = "(contain|include|mention|say|appear|match)(s|ing)?(any|all|text|words?|terms?|phrases?)?$";
    static WORDINGS: LazyLock<[(Regex, Role); 3]> = LazyLock::new(|| {
        let forbidding = format!(
            "^(answer|reply|response)?(must|should|shall|may|can|do|does)?(not|nt|t|never){VERB}|^(must|should)(not|nt|never)(have)?$\
             |^(forbidden|banned|prohibited|disallowed|excluded|negative)(word|term|keyword|phrase|text)s?$"
        );
        let requiring = format!(
            "^(answer|reply|response)?(must|should|shall){VERB}|^(required|expected|mandatory)(word|keyword|phrase)s?$"
        );
        let expecting = "^expected(bot|chatbot)?(answer|response|reply)(text)?$".to_owned();
        [(forbidding, Role::MustNotContain), (requiring, Role::MustContain), (expecting, Role::Expected)]
            .map(|(wording, role)| (Regex::new(&wording).expect("the pattern is valid"), role))
    });
    let name = heading(cell);
    let name = name.trim_end_matches(char::is_numeric);
    let worded = WORDINGS.iter().find(|(wording, _)| wording.is_match(name)).map(|(_, role)| *role);
    worded.or_else(|| {
        let near = NAMES.iter().filter_map(|(role, names)| Some((slips(name, names)?, *role)));
        near.min_by_key(|(slips, _)| *slips).map(|(_, role)| role)
    })
}

/// How many letters part `name` from the closest of `names`. Short words are too like other words: Team is no slip for Term.
fn slips(name: &str, names: &str) -> Option<usize> {
    let distance = |known: &str| {
        let allowed = match known.len() {
            ..6 => 0,
            6..11 => 1,
            _ => 2,
        };
        let spellings = [name, name.strip_suffix('s').unwrap_or(name)].into_iter();
        let close = spellings.filter(|name| name.len().abs_diff(known.len()) <= allowed);
        close.map(|name| strsim::osa_distance(name, known)).filter(|slips| *slips <= allowed).min()
    };
    names.split_whitespace().filter_map(distance).min()
}

/// How many columns this row would name as a header, were it spelt right; 0 with no question among them.
pub fn merit(row: &Row) -> usize {
    let mut roles = roles(row);
    roles.extend(near_misses(row, &roles).into_iter().map(|(_, role)| Some(role)));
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

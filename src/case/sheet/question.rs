//! Makes a question of one row.

use super::columns::{Role, terms};
use super::{Row, cell, remark};
use crate::assertion::{AssertionKind, Expectation, Syntax};
use crate::case::policy::tags_in;
use crate::case::script_reader::{conflict_in, doubt_about_term, validate};
use crate::case::{Diagnostic, Importance, Question};
use crate::language;
use crate::matching::Term;

pub fn read(row: &Row, roles: &[Option<Role>], warnings: &mut Vec<Diagnostic>) -> Result<Question, Diagnostic> {
    let mut question = Question::default();
    for (column, written) in row.filled() {
        let at_cell = |(cause, fix): (String, &str)| remark(row.number, column + 1, cause, fix);
        let Some(role) = roles.get(column) else {
            let fix = "give its column one, or put quotes around a text that holds the separator";
            return Err(at_cell(("this cell has no header".into(), fix)));
        };
        let Some(role) = *role else { continue };
        let invalid = |fix: &str| at_cell((format!("the value of \"{}\" is not valid", role.title()), fix));
        let value = cell::restored(written).map_err(at_cell)?;
        match role {
            Role::Question => question.text = value,
            _ if matches!(&*value, "-" | "–" | "—") || value.eq_ignore_ascii_case("n/a") => {}
            Role::Assertion(kind) => {
                let split = if matches!(kind.syntax, Syntax::Terms) { terms(&value) } else { Vec::new() };
                let mut texts = [&value].into_iter().chain(split.iter().flat_map(Term::alternatives));
                warnings.extend(texts.find_map(|text| doubt_about_term(kind, text)).map(at_cell));
                add(kind, &value, &mut question.expect).map_err(|fix| invalid(&fix))?;
            }
            Role::Id => question.policy.id = Some(value),
            Role::Tags => question.policy.tags.extend(tags_in(&value)),
            Role::Severity => {
                question.policy.severity = Importance::parse(&value).ok_or_else(|| invalid(Importance::FIX))?
            }
            Role::KnownFailure => match flag(&value) {
                Some(true) => return Err(invalid("write why it fails")),
                Some(false) => {}
                None => question.policy.known_failure = Some(value),
            },
            Role::Paraphrases => question.paraphrases.extend(pieces(&value, &['\n', '|']).map(String::from)),
        }
    }
    let place = roles.iter().position(|role| *role == Some(Role::Question)).unwrap_or_default() + 1;
    let lacking = ("this row has no question", "write one, or delete the row; merged cells must be split");
    match question.text.is_empty().then_some(lacking).or(conflict_in(&question.expect, false)) {
        Some((cause, fix)) => Err(remark(row.number, place, cause, fix)),
        None => Ok(question),
    }
}

/// The error says how to mend the value.
fn add(kind: &'static AssertionKind, value: &str, expect: &mut Expectation) -> Result<(), String> {
    let terms = match kind.syntax {
        Syntax::Terms => terms(value),
        Syntax::Patterns => pieces(value, &['\n']).map(Term::from).collect(),
        Syntax::Single(_) => vec![value.into()],
        Syntax::Flag | Syntax::Internal if flag(value).ok_or("write yes or no")? => Vec::new(),
        Syntax::Flag | Syntax::Internal => return Ok(()),
    };
    terms.iter().flat_map(Term::alternatives).try_for_each(|text| validate(kind, text))?;
    expect.add(kind, terms);
    Ok(())
}

fn pieces<'a>(cell: &'a str, separators: &'a [char]) -> impl Iterator<Item = &'a str> {
    cell.split(separators).map(str::trim).filter(|piece| !piece.is_empty())
}

fn flag(cell: &str) -> Option<bool> {
    let (words, cell) = (&language::any().headings, cell.to_lowercase());
    [(&words.yes, true), (&words.no, false)]
        .into_iter()
        .find(|(words, _)| words.contains(&cell))
        .map(|(_, value)| value)
}

//! `number_in_range`: the reply gives a number between two bounds.

use super::{Arguments, AssertionKind, Evaluation, Syntax};
use crate::matching;
use crate::verdict::Fault;
use regex::Regex;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

pub static KIND: AssertionKind = AssertionKind {
    key: "number_in_range",
    title: "Number in range",
    description: "The reply must give a number in this range, such as \"2 to 5\", \"at least 10\" or \"at most 4.5\".",
    syntax: Syntax::Single(|text| range(text).map(drop).ok_or_else(|| FIX.into())),
    evaluate,
};

const FIX: &str = "write \"2 to 5\", \"at least 10\" or \"at most 4.5\", with the smaller number first and no separator for thousands";

fn range(written: &str) -> Option<RangeInclusive<f64>> {
    static RANGE: LazyLock<Regex> = crate::pattern!(
        &r"(?i)^(?:(?:between |from )?(N) *(?:\.\.|to|and|[-–]) *(N)|(?:at least|>=|≥) *(N)|(?:at most|up to|<=|≤) *(N))$"
            .replace('N', r"-?[0-9]+(?:\.[0-9]+|,[0-9]{1,2})?")
    );
    let found = RANGE.captures(written.trim())?;
    let bound =
        |groups: [usize; 2]| groups.iter().find_map(|&at| found.get(at)?.as_str().replace(',', ".").parse().ok());
    Some(bound([1, 3]).unwrap_or(f64::MIN)..=bound([2, 4]).unwrap_or(f64::MAX)).filter(|range| !range.is_empty())
}

fn evaluate(arguments @ Arguments { input, exchange, .. }: &Arguments) -> Evaluation {
    let Some(ranges) = arguments.texts().map(|text| range(text)).collect::<Option<Vec<_>>>() else {
        return Evaluation::undecided(Fault::Case, format!("The range is not valid; {FIX}."));
    };
    let (mut numbers, wanted) = (matching::numbers(&input.reply.text, exchange.language()), &arguments.terms[0]);
    // A number that the reply only takes from the question is no answer.
    for asked in matching::numbers(input.message, exchange.language()) {
        numbers.iter().position(|number| *number == asked).into_iter().for_each(|at| _ = numbers.remove(at));
    }
    match (numbers.iter().find(|number| ranges.iter().any(|range| range.contains(number))), numbers.first()) {
        (Some(number), _) => Evaluation::confirm(format!("Gives {number}, which is in the range {wanted}.")),
        (None, Some(_)) => Evaluation::fail(format!("Gives no number in the range {wanted}.")),
        (None, None) => Evaluation::fail("Gives no number of its own."),
    }
}

//! Whether a value of a claim and one of a source are the same amount, or could stand in each other's place.

use super::measure::Measure;
use super::mention::{Mention, is_label};
use crate::matching::statement::is_akin;
use crate::matching::token::Token;

/// Units by their names in the language files: the unit that each is counted in, and how many of that it makes.
const SIZES: [(&str, &str, f64); 19] = [
    ("second", "minute", 1.0 / 60.0),
    ("hour", "minute", 60.0),
    ("day", "minute", 1440.0),
    ("week", "minute", 7.0 * 1440.0),
    ("fortnight", "minute", 14.0 * 1440.0),
    ("month", "minute", 30.0 * 1440.0),
    ("year", "minute", 365.0 * 1440.0),
    ("penny", "pound", 0.01),
    ("kilogram", "gram", 1000.0),
    ("lb", "gram", 453.6),
    ("millimetre", "metre", 0.001),
    ("centimetre", "metre", 0.01),
    ("kilometre", "metre", 1000.0),
    ("inch", "metre", 0.0254),
    ("foot", "metre", 0.3048),
    ("mile", "metre", 1609.0),
    ("millilitre", "litre", 0.001),
    ("megabyte", "gigabyte", 0.001),
    ("terabyte", "gigabyte", 1000.0),
];
/// By how much an amount may be off when it is put in another unit, and when it is said to be rough.
const CONVERTED: f64 = 0.03;
const ROUNDED: f64 = 0.15;

fn size(measure: &Measure) -> Option<(f64, &'static str)> {
    let Token::Number(number) = measure.value else { return None };
    let name = measure.unit.map_or("", |unit| unit.name);
    let known = SIZES.iter().find(|(unit, ..)| *unit == name);
    Some(known.map_or((number, name), |(_, base, factor)| (number * factor, base)))
}

fn is_year(measure: &Measure) -> bool {
    measure.unit.is_none() && matches!(measure.value, Token::Number(1500.0..=2100.0))
}

/// Whether `claimed` is `given`, perhaps in another unit or rounded.
pub fn agrees(claimed: &Mention, given: &Mention) -> bool {
    let (ours, theirs) = (&claimed.measure, &given.measure);
    let is_same_number = ours.value.is_met_by(&theirs.value) || theirs.value.is_met_by(&ours.value);
    // "3 screens" are not "$3".
    let is_bare = |one: &Mention, other: &Mention| {
        one.measure.unit.is_none() && (one.counted().is_none() || other.measure.unit.is_none())
    };
    if ours.equals(theirs) || (is_same_number && (is_bare(claimed, given) || is_bare(given, claimed))) {
        return true;
    }
    let Some(((own, unit), (other, _))) = size(ours).zip(size(theirs)).filter(|(a, b)| a.1 == b.1) else {
        return false;
    };
    let is_rough = |mention: &Mention| mention.before.iter().rev().take(3).any(|word| word.is(|l| &l.claims.roughly));
    let is_within_bound = theirs.bound.is_none() && ours.bound.is_some_and(|bound| bound.is_upper == (other < own));
    let is_rounded = (is_rough(claimed) && !is_rough(given)) || is_within_bound;
    let tolerance = match () {
        () if is_rounded && !(unit.is_empty() && is_year(ours)) => ROUNDED,
        () if ours.unit != theirs.unit => CONVERTED,
        () => 0.0,
    };
    (own - other).abs() <= tolerance * own.max(other)
}

/// Whether both measure the same kind of thing at the same rate. A bare number is known by the words beside it.
pub fn is_same_kind(claimed: &Mention, given: &Mention) -> bool {
    let (ours, theirs) = (&claimed.measure, &given.measure);
    let are_unlike = |a: Option<&str>, b: Option<&str>| a.zip(b).is_some_and(|(a, b)| a != b);
    if !ours.is_like(theirs) || are_unlike(ours.period, theirs.period) || are_unlike(ours.per, theirs.per) {
        return false;
    }
    if !ours.is_number() || ours.unit.is_some() {
        return true;
    }
    let is_shared = |a: Option<&Token>, b: Option<&Token>| a.zip(b).is_some_and(|(a, b)| is_label(a) && is_akin(a, b));
    is_shared(claimed.after.first(), given.after.first())
        || is_shared(claimed.before.last(), given.before.last())
        || ours.bound.zip(theirs.bound).is_some_and(|(a, b)| a.is_upper == b.is_upper)
        || (is_year(ours) && is_year(theirs))
}

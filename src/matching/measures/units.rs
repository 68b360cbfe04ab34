//! Units of measure, and the periods and things that a rate can be for.

use crate::language::Dimension;
use crate::matching::token::Token;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub dimension: Dimension,
    /// Its name in the language files, which is the same for every language.
    pub name: &'static str,
}

/// The period of what is paid only once.
pub const ONCE: &str = "once";

pub fn unit(token: &Token) -> Option<Unit> {
    let mut dimensions = token.language()?.units.names.iter();
    dimensions.find_map(|(&dimension, units)| Some(Unit { dimension, name: units.name_of(token.text())? }))
}

pub fn period(token: &Token) -> Option<&'static str> {
    token.language()?.rates.periods.name_of(token.text())
}

/// A word that says "per period" by itself, as "monthly" does.
pub fn frequency(token: &Token) -> Option<&'static str> {
    token.is(|l| &l.rates.frequencies).then(|| period(token))?
}

/// What a price is charged by, other than time.
pub fn thing(token: &Token) -> Option<&'static str> {
    token.language()?.rates.things.name_of(token.text()).or(unit(token).map(|unit| unit.name))
}

impl Unit {
    /// A pound is also a weight.
    pub fn is_like(self, other: Self) -> bool {
        self == other || matches!((self.name, other.name), ("pound", "lb") | ("lb", "pound"))
    }
}

//! Tells a sign that slipped into a reply, such as a tag or a placeholder, from one that the reply is about.

use super::Exchange;
use super::prose::{around, lower};
use crate::language::Pattern;
use regex::{Match, Regex};

/// A reply in which so many signs are all meant is not searched further, which keeps the time linear.
const MOST_SIGNS: usize = 50;
/// The bytes on each side of a sign that may explain it.
const NEAR: usize = 160;

/// What makes a sign the subject of an exchange.
pub struct Subject<'a> {
    pub in_message: &'a [&'a Pattern],
    pub near_sign: &'a [&'a Pattern],
}

impl Subject<'_> {
    /// The first match that `is_sign` accepts, and that is not set as code or explained. None if we sent such a sign.
    pub fn first_stray<'a>(
        &self,
        exchange: &Exchange<'a>,
        signs: &Regex,
        is_sign: impl Fn(&Match) -> bool,
    ) -> Option<Match<'a>> {
        let text = exchange.text();
        let is_stray = |found: &Match| {
            let (before, after) = around(text, &found.range(), NEAR);
            let line_before = before.rsplit('\n').next().unwrap_or_default();
            let is_code = line_before.matches('`').count() % 2 == 1 && after.contains('`');
            // The words inside a sign, as in `{{template_name}}`, explain nothing.
            let near = lower(&signs.replace_all(&format!("{before} {after}"), " "));
            !is_code && !self.near_sign.iter().any(|words| words.is_match(&near))
        };
        let found = signs.find_iter(text).filter(is_sign).take(MOST_SIGNS).find(is_stray)?;
        (!signs.is_match(exchange.message) && !self.is_asked(exchange)).then_some(found)
    }

    pub fn is_asked(&self, exchange: &Exchange) -> bool {
        let message = lower(exchange.message);
        self.in_message.iter().any(|words| words.is_match(&message))
    }
}

//! Reads each value of a sentence with what qualifies it: its unit, its rate and its bound.

use super::bounds::{self, Bound, Side, Wording};
use super::units::{self, ONCE, Unit};
use crate::language::Dimension;
use crate::matching::passage::is_content;
use crate::matching::token::Token;
use crate::matching::values::converted;
use std::mem::discriminant;
use std::ops::Range;

/// The values of a text after this many are not read.
pub const MOST_VALUES: usize = 5000;

#[derive(Clone, Debug)]
pub struct Measure {
    pub value: Token,
    pub unit: Option<Unit>,
    /// Whether days are working days or calendar days, if that is said.
    pub is_working: Option<bool>,
    pub period: Option<&'static str>,
    pub per: Option<&'static str>,
    pub bound: Option<Bound>,
    pub side: Option<Side>,
    /// It is the first of "from … to …", where that tells of a change.
    pub is_replaced: bool,
    /// It ends the range that the one before it starts.
    pub ends_range: bool,
    /// Its place among the tokens of its sentence.
    pub place: Range<usize>,
}

pub fn measures(tokens: &[Token]) -> Vec<Measure> {
    let (mut found, mut at) = (Vec::<Measure>::new(), 0);
    while at < tokens.len() && found.len() < MOST_VALUES {
        let taken = found.last().map_or(0, |last| last.place.end);
        let Some(mut measure) = Measure::read(tokens, at, taken) else {
            at += 1;
            continue;
        };
        if let Some(start) = found.last_mut().filter(|_| at == taken + 1 && tokens[taken].is(|l| &l.numbers.to)) {
            start.join(&mut measure, tokens);
        }
        at = measure.place.end;
        found.push(measure);
    }
    found
}

pub fn tells_of_change(word: &Token) -> bool {
    word.is(|l| &l.changes.verbs)
}

/// The value at this place, which may be a word: "within a week", "twice a day", "it is free".
fn value(tokens: &[Token], at: usize) -> Option<Token> {
    let (token, next) = (&tokens[at], tokens.get(at + 1));
    let previous = at.checked_sub(1).map(|before| &tokens[before]);
    let is_one = token.is(|l| &l.grammar.indefinite_articles)
        && (tokens.get(at + 2).and_then(bounds::side).is_some() || previous?.is(|l| &l.units.before_a_span));
    let is_price = || previous.is_none_or(|word| word.text().is_empty() || word.is(|l| &l.numbers.before_free));
    let number = if is_one {
        let is_ordinal = |unit: &Unit| unit.name == "second" && tokens.get(at + 2).is_some_and(is_content);
        units::unit(next?).filter(|unit| unit.dimension == Dimension::Duration && !is_ordinal(unit)).map(|_| 1.0)?
    } else if let Some(times) = token.number_in(|l| &l.numbers.times) {
        (next?.is(|l| &l.rates.links) || units::frequency(next?).is_some()).then_some(f64::from(times))?
    } else if token.is(|l| &l.numbers.free) && is_price() {
        next.is_none_or(|next| matches!(next, Token::Mark(_)) || !is_content(next)).then_some(0.0)?
    } else {
        return (token.is_value() && !matches!(token, Token::Days(_))).then(|| token.clone());
    };
    Some(Token::Number(number))
}

impl Measure {
    /// The tokens before `taken` belong to another measure.
    fn read(tokens: &[Token], at: usize, taken: usize) -> Option<Self> {
        let mut measure = Self {
            value: value(tokens, at)?,
            unit: None,
            is_working: None,
            period: None,
            per: None,
            bound: None,
            side: None,
            is_replaced: false,
            ends_range: false,
            place: at..at + 1,
        };
        if tokens[at].is(|l| &l.numbers.free) {
            return Some(Self { unit: Some(Unit { dimension: Dimension::Money, name: "free" }), ..measure });
        }
        if let Some((bound, length)) = bounds::leading(&tokens[taken..at], !measure.is_number()) {
            // A verb such as "opens" also says what the value is for.
            let is_verb = bound.wording == Wording::Verb && !measure.is_number();
            (measure.bound, measure.place.start) = (Some(bound), if is_verb { at } else { at - length });
        }
        measure.read_trailing_bound(tokens);
        if measure.is_number() {
            measure.read_unit(tokens);
            measure.read_trailing_bound(tokens);
            while measure.read_rate(tokens) {}
            measure.read_trailing_bound(tokens);
            measure.read_side(tokens);
        }
        Some(measure)
    }

    fn read_trailing_bound(&mut self, tokens: &[Token]) {
        if let Some((bound, length)) = bounds::trailing(&tokens[self.place.end..]) {
            (self.bound, self.place.end) = (Some(bound), self.place.end + length);
        }
    }

    /// Up to two words may come first, as in "5 full working days".
    fn read_unit(&mut self, tokens: &[Token]) {
        let after = &tokens[self.place.end..];
        let may_come_first = |token: &Token| match token {
            Token::Word(_) => {
                is_content(token) && !token.is(|l| &l.units.never_before_unit) && !token.looks_plural()
                    || token.is(|l| &l.units.before_unit)
            }
            other => matches!(other, Token::Mark('-' | '°')),
        };
        let Some(distance) = after.iter().take(3).position(|token| units::unit(token).is_some()) else { return };
        let between = &after[..distance];
        if between.iter().all(may_come_first) {
            let kind = between
                .iter()
                .chain(
                    after
                        .get(distance + 1)
                        .filter(|next| next.language().is_some_and(|language| language.units.kind_follows)),
                )
                .find(|word| word.is(|l| &l.units.working) || word.is(|l| &l.units.calendar));
            self.is_working = kind.map(|word| word.is(|l| &l.units.working));
            (self.unit, self.place.end) = (units::unit(&after[distance]), self.place.end + distance + 1);
        }
    }

    /// Returns whether it found a rate.
    fn read_rate(&mut self, tokens: &[Token]) -> bool {
        let after = &tokens[self.place.end..];
        let is_link = |token: &Token| token.is(|l| &l.rates.links) || *token == Token::Mark('/');
        if let [word, rest @ ..] = after
            && word.is(|l| &l.rates.for_period)
            && self.period.is_none()
            && self.dimension() == Some(Dimension::Money)
            && let Some(noun) = rest.iter().take(3).position(|word| !word.is(|l| &l.rates.whole))
            && let Some(period) = units::period(&rest[noun]).filter(|_| {
                noun > 0
                    && rest[noun].number_in(|l| &l.numbers.ordinals).is_none()
                    && units::frequency(&rest[noun]).is_none()
            })
        {
            (self.period, self.place.end) = (Some(period), self.place.end + noun + 2);
            return true;
        }
        // What is counted may come between, as in "10 GB of data a month". It stays a word of the sentence.
        let counted = after.iter().take(3).take_while(|token| {
            matches!(token, Token::Word(_))
                && !is_link(token)
                && units::frequency(token).is_none()
                && (is_content(token) || token.is(|l| &l.rates.before_counted))
        });
        let skipped = counted.count();
        let length = match &after[skipped..] {
            [link, noun, ..] if is_link(link) && self.period.is_none() && units::period(noun).is_some() => {
                self.period = units::period(noun);
                2
            }
            [word, ..]
                if self.period.is_none()
                    && units::frequency(word).is_some()
                    && (skipped == 0 || self.unit.is_none()) =>
            {
                self.period = units::frequency(word);
                1
            }
            [link, noun, ..]
                if is_link(link)
                    && self.per.is_none()
                    && units::thing(noun).is_some()
                    && (skipped == 0 || !link.is(|l| &l.grammar.indefinite_articles)) =>
            {
                self.per = units::thing(noun);
                2
            }
            _ => return false,
        };
        if skipped == 0 {
            self.place.end += length;
        }
        true
    }

    fn read_side(&mut self, tokens: &[Token]) {
        if self.dimension() != Some(Dimension::Duration) {
            return;
        }
        let mut after = tokens[self.place.end..].iter().take(3);
        let Some(word) = after.find(|token| !token.is(|l| &l.bounds.event_fillers) && **token != Token::Mark('\''))
        else {
            return;
        };
        self.side = bounds::side(word);
        if self.side == Some(Side::Before) {
            self.bound = self.bound.map(|bound| bound.counted_back(word));
        }
    }

    /// The two ends of "5 to 10 days" share what follows them.
    fn join(&mut self, end: &mut Self, tokens: &[Token]) {
        if discriminant(&self.value) != discriminant(&end.value) {
            return;
        }
        (self.unit, end.unit) = (self.unit.or(end.unit), end.unit.or(self.unit));
        (self.period, self.per, self.side) = (self.period.or(end.period), self.per.or(end.per), end.side);
        (self.is_working, end.ends_range) = (end.is_working, true);
        let is_from = self.bound.is_some_and(|bound| bound.wording == Wording::From);
        let mut before = tokens[..self.place.start].iter().rev().take(4);
        self.is_replaced = is_from && before.any(tells_of_change);
        let bound = |is_upper| (!self.is_replaced).then_some(Bound { is_upper, wording: Wording::Range });
        (self.bound, end.bound) = (bound(false), bound(true));
    }

    /// Takes what it lacks from the words before it, as in "The maximum daily limit is".
    pub fn complete_from_subject(&mut self, words: &[Token]) {
        let pairs = || words.windows(2).rev();
        let adjective =
            pairs().find_map(|pair| units::frequency(&pair[0]).filter(|_| pair[1].is(|l| &l.rates.rated_nouns)));
        self.period = self.period.or(adjective);
        self.bound = self.bound.or(bounds::named(words));
    }

    /// The same from a heading, such as "Weight (kg)" or "Per month".
    pub fn complete_from_heading(&mut self, words: &[Token]) {
        if words.iter().any(Token::is_value) {
            return;
        }
        let is_link = |at: usize| {
            at > 0 && (words[at - 1].is(|l| &l.rates.links_in_heading) || words[at - 1] == Token::Mark('/'))
        };
        let places = || words.iter().enumerate();
        if self.is_number() {
            let period =
                places().find_map(|(at, word)| units::frequency(word).or(units::period(word).filter(|_| is_link(at))));
            self.period = self.period.or(period);
            self.unit = self.unit.or(places().filter(|(at, _)| !is_link(*at)).find_map(|(_, word)| units::unit(word)));
        }
        self.bound = self.bound.or(bounds::named(words));
    }

    /// A price's rate may stand anywhere in its clause, and "a one-off £20" has one too.
    pub fn complete_from_clause(&mut self, words: &[Token]) {
        if self.dimension() != Some(Dimension::Money) {
            return;
        }
        let is_once = |three: &[Token]| {
            three[0] == Token::Number(1.0) && three[1..].iter().any(|word| word.is(|l| &l.rates.one_off))
        };
        let own = words
            .split(|word| word.is_and_or() || word.is(|l| &l.grammar.but) || *word == Token::Mark(','))
            .find(|part| part.contains(&self.value));
        let mut pairs = own.unwrap_or_default().windows(2);
        let period =
            pairs.find_map(|pair| units::period(&pair[1]).filter(|_| pair[0].is(|l| &l.rates.links_in_clause)));
        self.period = self.period.or(period).or(words.windows(3).any(is_once).then_some(ONCE));
    }

    pub fn is_number(&self) -> bool {
        matches!(self.value, Token::Number(_))
    }

    pub fn dimension(&self) -> Option<Dimension> {
        self.unit.map(|unit| unit.dimension)
    }

    /// Whether one could stand in the other's place: both are prices, or both are times of day.
    pub fn is_like(&self, other: &Self) -> bool {
        discriminant(&self.value) == discriminant(&other.value) && self.dimension() == other.dimension()
    }

    pub fn has_number_of(&self, other: &Self) -> bool {
        discriminant(&self.value) == discriminant(&other.value) && self.value.is_met_by(&other.value)
    }

    /// Whether both are the same amount, as 14 days and 2 weeks are.
    pub fn equals(&self, other: &Self) -> bool {
        match (&self.value, self.unit, other.unit) {
            (Token::Number(number), Some(own), Some(unit)) if !own.is_like(unit) => {
                converted(*number, |name| name == own.name)
                    .any(|(number, name)| Token::Number(number) == other.value && name == unit.name)
            }
            (_, own, unit) => self.has_number_of(other) && own.is_some() == unit.is_some(),
        }
    }
}

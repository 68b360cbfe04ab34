//! Recognises numbers, amounts, times, dates and days, however they are spelled.

use super::token::{List, Token, leading_phrase};
use crate::language::{Dimension, Language};

/// Reads the front of `tokens`: how many it uses, and what they mean.
type Rule = fn(&[Token], &'static Language) -> Option<(usize, Vec<Token>)>;

/// Replaces the words and digits of each value by one token.
pub fn combine(mut tokens: Vec<Token>, language: &'static Language) -> Vec<Token> {
    let rules: [Rule; 9] = [spelled_number, range_word, amount, time, time_range, date, days, day_range, between];
    let is_start =
        |token: &Token| !matches!(token, Token::Mark(_)) && !matches!(token, Token::Word(word) if !word.is_numeral);
    if !tokens.iter().any(is_start) {
        return tokens;
    }
    for rule in rules {
        let mut at = 0;
        while at < tokens.len() {
            let may_start = is_start(&tokens[at]) || tokens.get(at + 1).is_some_and(is_start);
            at += may_start.then(|| rule(&tokens[at..], language)).flatten().map_or(1, |(used, meaning)| {
                let length = meaning.len();
                tokens.splice(at..at + used, meaning);
                length
            });
        }
    }
    tokens
}

/// Whether a value can start with this word or right before it.
pub fn is_numeral(word: &str, language: &Language) -> bool {
    let Language { numbers, calendar, units, .. } = language;
    let tables = [&numbers.cardinals, &numbers.ordinals, &numbers.scales, &calendar.days, &calendar.months];
    let lists = [
        &units.currencies,
        &calendar.am,
        &calendar.pm,
        &calendar.noon,
        &calendar.midnight,
        &calendar.weekdays,
        &calendar.weekend,
        &calendar.every_day,
    ];
    tables.iter().any(|table| table.contains_key(word))
        || lists.iter().flat_map(|list| list.iter()).any(|phrase| phrase.split(' ').next() == Some(word))
}

/// A lexeme that starts with a digit.
pub fn from_digits(text: &str, is_date: bool, is_clock: bool, language: &'static Language) -> Vec<Token> {
    let parts: Vec<u32> = text.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect();
    let date =
        |year, month, day, either_order| vec![Token::Date { year: Some(year), month, day: Some(day), either_order }];
    match parts[..] {
        [year @ 1000..=9999, month, day] if is_date => date(year, month, day, false),
        [month @ ..=12, day @ 13..=31, year] if is_date => date(year, month, day, false),
        [day, month, year] if is_date => date(year, month, day, day <= 12 && !text.contains('.')),
        [hour @ ..=24, minute @ ..60, ..] if is_clock => {
            let either_half =
                (1..=if language.calendar.has_24_hours { 9 } else { 12 }).contains(&hour) && !text.starts_with('0');
            let mut tokens = vec![Token::Time { minutes: hour % 24 * 60 + minute, either_half }];
            let mut halves = language.calendar.am.iter().chain(language.calendar.pm.iter());
            tokens.extend(halves.find(|half| text.ends_with(half)).map(|half| Token::word(half, language)));
            tokens
        }
        _ => number(text).map_or_else(|| vec![Token::word(text, language)], |number| vec![Token::Number(number)]),
    }
}

/// Both `1,500.50` and `1.500,50`. A lone separator before three digits marks thousands.
fn number(text: &str) -> Option<f64> {
    let text = text.replace([' ', '\''], "");
    let groups: Vec<_> = text.split(['.', ',']).collect();
    let (last, leading) = groups.split_last()?;
    if groups.len() > 2 && groups[1..groups.len() - 1].iter().any(|group| group.len() != 3) && !text.contains(',') {
        return None;
    }
    let has_both = text.contains('.') && text.contains(',');
    let is_whole = leading.is_empty() || (!has_both && last.len() == 3 && groups[0] != "0" && groups[0].len() <= 3);
    if is_whole { groups.concat() } else { format!("{}.{last}", leading.concat()) }.parse().ok()
}

pub fn month(token: &Token) -> Option<u32> {
    token.number_in(|l| &l.calendar.months)
}

fn small_number(token: &Token) -> Option<f64> {
    token.number_in(|l| &l.numbers.cardinals).map(f64::from)
}

/// Whether a small number goes on from this one, as "one" does from "twenty".
fn has_room_for(token: &Token, small: f64) -> bool {
    small_number(token).is_some_and(|number| {
        number >= 20.0 && number % if small < 10.0 { 10.0 } else { 100.0 } == 0.0 && small < 100.0
    })
}

fn scale(token: &Token) -> Option<f64> {
    token.number_in(|l| &l.numbers.scales).map(f64::from)
}

fn spelled_number(tokens: &[Token], _: &'static Language) -> Option<(usize, Vec<Token>)> {
    let mut group = match tokens {
        [Token::Number(number), next, ..] if scale(next).is_some() => *number,
        [Token::Number(number), next, ..] if next.is(|l| &l.numbers.ordinal_endings) => {
            return Some((2, vec![Token::Number(*number)]));
        }
        [article, next, ..] if article.is(|l| &l.grammar.indefinite_articles) && scale(next).is_some() => 1.0,
        _ => small_number(&tokens[0])?,
    };
    let (mut total, mut used) = (0.0, 1);
    loop {
        let follows_scale = scale(&tokens[used - 1]).is_some();
        let joins = tokens
            .get(used)
            .is_some_and(|next| *next == Token::Mark('-') || (follows_scale && next.is(|l| &l.grammar.and)));
        let Some(next) = tokens.get(used + usize::from(joins)) else { break };
        match (scale(next), small_number(next)) {
            (Some(100.0), _) => group *= 100.0,
            (Some(scale), _) => (total, group) = (total + group * scale, 0.0),
            (_, Some(small)) if follows_scale || has_room_for(&tokens[used - 1], small) => group += small,
            _ => break,
        }
        used += 1 + usize::from(joins);
    }
    Some((used, vec![Token::Number(total + group)]))
}

fn range_word(tokens: &[Token], language: &'static Language) -> Option<(usize, Vec<Token>)> {
    let is_end = |token: &Token| {
        token.is_value()
            || token.is(|l| &l.units.currencies)
            || day(token).is_some()
            || token.is(|l| &l.calendar.am)
            || is_after_noon(token)
            || token.is(|l| &l.calendar.midnight)
    };
    match tokens {
        [from, link, to, ..]
            if is_end(from)
                && is_end(to)
                && (matches!(link, Token::Mark('-' | '~')) || link.is(|l| &l.numbers.range_links)) =>
        {
            Some((2, vec![from.clone(), Token::word(language.numbers.to.usual(), language)]))
        }
        _ => None,
    }
}

/// `$20` becomes `20 dollar`.
fn amount(tokens: &[Token], _: &'static Language) -> Option<(usize, Vec<Token>)> {
    match tokens {
        [number @ Token::Number(_), currency, ..]
            if currency.is(|l| &l.units.currencies) && !matches!(tokens.get(2), Some(Token::Number(_))) =>
        {
            Some((2, vec![number.clone(), currency.clone()]))
        }
        [currency, number @ Token::Number(_), ..] if currency.is(|l| &l.units.currencies) => {
            Some((2, vec![number.clone(), currency.clone()]))
        }
        _ => None,
    }
}

fn clock_minutes(token: &Token) -> Option<u32> {
    match *token {
        Token::Number(hour) if hour.fract() == 0.0 && (0.0..=24.0).contains(&hour) => Some(hour as u32 % 24 * 60),
        Token::Time { minutes, .. } => Some(minutes),
        _ => None,
    }
}

fn time(tokens: &[Token], _: &'static Language) -> Option<(usize, Vec<Token>)> {
    let at = |used, minutes, either_half| Some((used, vec![Token::Time { minutes, either_half }]));
    if tokens[0].is(|l| &l.calendar.midnight) {
        return at(1, 0, false);
    }
    if tokens[0].is(|l| &l.calendar.noon) {
        return at(1, 720, false);
    }
    let minutes = clock_minutes(&tokens[0])?;
    let is_twelve_hour = (60..780).contains(&minutes);
    let is_full_hour = tokens.get(1).is_some_and(|next| next.is(|l| &l.calendar.full_hour));
    let used = 1 + usize::from(is_full_hour);
    let rest = &tokens[used..];
    match rest {
        [half, ..] if is_twelve_hour && half.is(|l| &l.calendar.am) => at(2, minutes % 720, false),
        [half, ..] if is_twelve_hour && is_after_noon(half) => at(2, minutes % 720 + 720, false),
        [word, ..] if word.is(|l| &l.calendar.hour_of_24) => at(2, minutes, false),
        _ => leading_phrase(rest, |l| &l.calendar.morning)
            .and_then(|length| at(used + length, minutes % 720, false))
            .or_else(|| at(used + leading_phrase(rest, |l| &l.calendar.afternoon)?, minutes % 720 + 720, false))
            .or_else(|| at(2, minutes, is_twelve_hour).filter(|_| is_full_hour)),
    }
}

/// As in "5 pm" and "12 noon".
fn is_after_noon(token: &Token) -> bool {
    token.is(|l| &l.calendar.pm) || token.is(|l| &l.calendar.noon)
}

/// In `7-11am` and `9 to 5pm`, the start takes the half of the day that puts it before the end. Where both do, it
/// is the afternoon for `1-6pm` and `8-10pm`, and left open for `6-11pm`.
fn time_range(tokens: &[Token], _: &'static Language) -> Option<(usize, Vec<Token>)> {
    let [from, link, Token::Time { minutes: end, either_half: false }, ..] = tokens else { return None };
    let is_open = matches!(from, Token::Number(_) | Token::Time { either_half: true, .. });
    let start =
        clock_minutes(from).filter(|_| is_open && (link.is(|l| &l.numbers.to) || link.is(|l| &l.grammar.and)))?;
    let afternoon = start % 720 + 720;
    let (minutes, either_half) = match end.checked_sub(afternoon) {
        Some(length @ 1..) if length <= 4 * 60 || start % 720 < 6 * 60 => (afternoon, false),
        Some(1..) => (start, true),
        _ => (start, false),
    };
    Some((1, vec![Token::Time { minutes, either_half }]))
}

fn date(tokens: &[Token], _: &'static Language) -> Option<(usize, Vec<Token>)> {
    let whole = |token: &Token, least: f64, most: f64| match *token {
        Token::Number(number) if number.fract() == 0.0 && (least..=most).contains(&number) => Some(number as u32),
        _ => None,
    };
    let day_of = |token: &Token| whole(token, 1.0, 31.0).or(token.number_in(|l| &l.numbers.ordinals));
    let is_filler = |token: &Token| token.is(|l| &l.calendar.date_fillers) || matches!(token, Token::Mark('.' | ','));
    let after = |index: usize| index + 1 + usize::from(tokens.get(index + 1).is_some_and(is_filler));
    let second = after(0);
    let next = tokens.get(second)?;
    let (month, day, mut used) = match (month(&tokens[0]), month(next)) {
        (Some(month), _) if day_of(next).is_some() => (month, day_of(next), second + 1),
        (Some(month), _) if whole(next, 1000.0, 2999.0).is_some() => (month, None, 1),
        (_, Some(month)) => (month, Some(day_of(&tokens[0])?), second + 1),
        _ => return None,
    };
    let year = tokens.get(after(used - 1)).and_then(|token| whole(token, 1000.0, 2999.0));
    if year.is_some() {
        used = after(used - 1) + 1;
    }
    Some((used, vec![Token::Date { year, month, day, either_order: false }]))
}

fn day(token: &Token) -> Option<u8> {
    token.number_in(|l| &l.calendar.days).filter(|day| (1..=7).contains(day)).map(|day| 1 << (day - 1))
}

fn days(tokens: &[Token], _: &'static Language) -> Option<(usize, Vec<Token>)> {
    if let Some(length) = leading_phrase(tokens, |l| &l.calendar.not_days) {
        return Some((length, tokens[..length].to_vec()));
    }
    let named = |list: List, days: u8| Some((leading_phrase(tokens, list)?, days));
    let (used, days) = match tokens {
        [Token::Number(7.0), rest @ ..] => (1 + leading_phrase(rest, |l| &l.calendar.days_a_week)?, 0b111_1111),
        _ => named(|l| &l.calendar.weekdays, 0b001_1111)
            .or_else(|| named(|l| &l.calendar.weekend, 0b110_0000))
            .or_else(|| named(|l| &l.calendar.every_day, 0b111_1111))
            .or_else(|| Some((1, day(&tokens[0])?)))?,
    };
    Some((used, vec![Token::Days(days)]))
}

fn day_range(tokens: &[Token], _: &'static Language) -> Option<(usize, Vec<Token>)> {
    let [Token::Days(from), link, Token::Days(to), ..] = tokens else { return None };
    let (first, last) = (from.trailing_zeros(), to.trailing_zeros());
    let days = (0..=(last + 7 - first) % 7).fold(0, |days, step| days | 1 << ((first + step) % 7));
    link.is(|l| &l.numbers.to).then(|| (3, vec![Token::Days(days)]))
}

fn between(tokens: &[Token], language: &'static Language) -> Option<(usize, Vec<Token>)> {
    let [word, from, link, to, ..] = tokens else { return None };
    let is_range = word.is(|l| &l.numbers.between) && from.is_value() && link.is(|l| &l.grammar.and) && to.is_value();
    is_range.then(|| (3, vec![from.clone(), Token::word(language.numbers.to.usual(), language)]))
}

/// Units of time, by their names in the language files, and how many of the second make one of the first.
const TIME_STEPS: [(&str, &str, f64); 4] =
    [("year", "month", 12.0), ("week", "day", 7.0), ("day", "hour", 24.0), ("hour", "minute", 60.0)];

/// The same length of time in the next larger and smaller unit. `is_unit` tells the name of the one that it has.
pub fn converted(number: f64, is_unit: impl Fn(&str) -> bool) -> impl Iterator<Item = (f64, &'static str)> {
    TIME_STEPS.into_iter().filter_map(move |(large, small, factor)| {
        is_unit(large)
            .then_some((number * factor, small))
            .or_else(|| is_unit(small).then_some((number / factor, large)))
    })
}

/// The same in words, such as `12 months` for `1 year`.
pub fn same_spans(number: f64, unit: &Token) -> Vec<[Token; 2]> {
    let word = |name: &str| {
        let language = unit.language()?;
        Some(Token::word(language.units.names.get(&Dimension::Duration)?.usual_word(name)?, language))
    };
    let spans = converted(number, |name| word(name).is_some_and(|word| unit.is_met_by(&word)));
    spans.filter_map(|(number, name)| Some([Token::Number(number), word(name)?])).collect()
}

//! Recognises numbers, amounts, times, dates and days, however they are spelled.

use super::token::{Token, is_among};

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
/// From zero up, in German, French and Spanish. A dash stands for one that is also a common word.
const FOREIGN_UNITS: [&str; 3] = [
    "- - zwei drei vier funf sechs sieben acht neun zehn - zwolf dreizehn vierzehn",
    "- - deux trois quatre cinq - - huit - dix onze douze treize quatorze quinze",
    "- - dos tres cuatro cinco seis siete ocho nueve diez - doce trece catorce quince",
];
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth";
const MONTHS: &str = "january february march april may june july august september october november december";
const DAYS: [&str; 7] = [
    "monday mondays mon",
    "tuesday tuesdays tue tues",
    "wednesday wednesdays wed",
    "thursday thursdays thu thur thurs",
    "friday fridays fri",
    "saturday saturdays sat",
    "sunday sundays sun",
];
pub const CURRENCIES: &str = "dollar euro pound yen rupee chf";
const RANGE_WORDS: &str = "to through thru until till bis";

/// Reads the front of `tokens`: how many it uses, and what they mean.
type Rule = fn(&[Token]) -> Option<(usize, Vec<Token>)>;

pub fn combine(mut tokens: Vec<Token>) -> Vec<Token> {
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
            at += may_start.then(|| rule(&tokens[at..])).flatten().map_or(1, |(used, meaning)| {
                let length = meaning.len();
                tokens.splice(at..at + used, meaning);
                length
            });
        }
    }
    tokens
}

/// Whether a value can start with this word or right before it.
pub fn is_numeral(word: &str) -> bool {
    let lists = [
        UNITS,
        TENS,
        ORDINALS,
        CURRENCIES,
        "hundred thousand million billion k am pm noon midday midnight every weekday weekdays weekend weekends",
    ];
    month(word).is_some() || lists.iter().chain(&DAYS).chain(&FOREIGN_UNITS).any(|words| is_among(word, words))
}

/// A lexeme that starts with a digit.
pub fn from_digits(text: &str, is_date: bool, is_clock: bool) -> Vec<Token> {
    let parts: Vec<u32> = text.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect();
    let date =
        |year, month, day, either_order| vec![Token::Date { year: Some(year), month, day: Some(day), either_order }];
    match parts[..] {
        [year @ 1000..=9999, month, day] if is_date => date(year, month, day, false),
        [month @ ..=12, day @ 13..=31, year] if is_date => date(year, month, day, false),
        [day, month, year] if is_date => date(year, month, day, day <= 12 && !text.contains('.')),
        [hour @ ..=24, minute @ ..60, ..] if is_clock => {
            let either_half = (1..=12).contains(&hour) && !text.starts_with('0');
            let mut tokens = vec![Token::Time { minutes: hour % 24 * 60 + minute, either_half }];
            tokens.extend(["am", "pm"].into_iter().find(|half| text.ends_with(half)).map(Token::word));
            tokens
        }
        _ => number(text).map_or_else(|| vec![Token::word(text)], |number| vec![Token::Number(number)]),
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

fn position(word: &str, words: &str) -> Option<u32> {
    is_among(word, words).then_some(())?;
    words.split(' ').zip(0..).find(|(known, _)| *known == word).map(|(_, index)| index)
}

pub fn month(word: &str) -> Option<u32> {
    let is_name = |name: &str| name == word || (matches!(word.len(), 3) || word == "sept") && name.starts_with(word);
    (word.len() >= 3 && MONTHS.contains(word)).then_some(())?;
    MONTHS.split(' ').zip(1..).find(|(name, _)| is_name(name)).map(|(_, number)| number)
}

fn small_number(token: &Token) -> Option<f64> {
    let unit = [UNITS].iter().chain(&FOREIGN_UNITS).find_map(|units| position(token.text(), units));
    unit.or_else(|| position(token.text(), TENS).map(|index| index * 10 + 20)).map(f64::from)
}

fn scale(token: &Token) -> Option<f64> {
    [("hundred", 1e2), ("thousand k", 1e3), ("million", 1e6), ("billion", 1e9)]
        .iter()
        .find(|(names, _)| token.is_one_of(names))
        .map(|(_, scale)| *scale)
}

fn spelled_number(tokens: &[Token]) -> Option<(usize, Vec<Token>)> {
    let mut group = match tokens {
        [Token::Number(number), next, ..] if scale(next).is_some() => *number,
        [Token::Number(number), next, ..] if next.is_one_of("st nd rd th") => {
            return Some((2, vec![Token::Number(*number)]));
        }
        [article, next, ..] if article.is_one_of("a an") && scale(next).is_some() => 1.0,
        _ => small_number(&tokens[0])?,
    };
    let (mut total, mut used) = (0.0, 1);
    loop {
        let follows_scale = scale(&tokens[used - 1]).is_some();
        let joins =
            tokens.get(used).is_some_and(|next| *next == Token::Mark('-') || (follows_scale && next.text() == "and"));
        let Some(next) = tokens.get(used + usize::from(joins)) else { break };
        match (scale(next), small_number(next)) {
            (Some(100.0), _) => group *= 100.0,
            (Some(scale), _) => (total, group) = (total + group * scale, 0.0),
            (_, Some(small)) if follows_scale || (small < 10.0 && tokens[used - 1].is_one_of(TENS)) => group += small,
            _ => break,
        }
        used += 1 + usize::from(joins);
    }
    Some((used, vec![Token::Number(total + group)]))
}

fn range_word(tokens: &[Token]) -> Option<(usize, Vec<Token>)> {
    let is_end = |token: &Token| {
        token.is_value()
            || token.is_one_of(CURRENCIES)
            || day(token).is_some()
            || token.is_one_of("am pm noon midnight")
    };
    match tokens {
        [from, link, to, ..]
            if is_end(from)
                && is_end(to)
                && (matches!(link, Token::Mark('-' | '~')) || link.is_one_of(RANGE_WORDS)) =>
        {
            Some((2, vec![from.clone(), Token::word("to")]))
        }
        _ => None,
    }
}

/// `$20` becomes `20 dollar`.
fn amount(tokens: &[Token]) -> Option<(usize, Vec<Token>)> {
    match tokens {
        [number @ Token::Number(_), currency, ..]
            if currency.is_one_of(CURRENCIES) && !matches!(tokens.get(2), Some(Token::Number(_))) =>
        {
            Some((2, vec![number.clone(), currency.clone()]))
        }
        [currency, number @ Token::Number(_), ..] if currency.is_one_of(CURRENCIES) => {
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

fn time(tokens: &[Token]) -> Option<(usize, Vec<Token>)> {
    let at = |used, minutes, either_half| Some((used, vec![Token::Time { minutes, either_half }]));
    if let Some(index) = position(tokens[0].text(), "midnight noon midday") {
        return at(1, index.min(1) * 720, false);
    }
    let minutes = clock_minutes(&tokens[0])?;
    let is_twelve_hour = (60..780).contains(&minutes);
    let words: Vec<_> = tokens[1..].iter().take(4).map(Token::text).collect();
    let skipped = usize::from(words.first() == Some(&"oclock"));
    match words[skipped..] {
        ["am", ..] if is_twelve_hour => at(2, minutes % 720, false),
        ["pm" | "noon", ..] if is_twelve_hour => at(2, minutes % 720 + 720, false),
        ["in", "the", "morning", ..] => at(4 + skipped, minutes % 720, false),
        ["in", "the", "afternoon" | "evening", ..] => at(4 + skipped, minutes % 720 + 720, false),
        ["uhr", ..] => at(2, minutes, false),
        _ if skipped == 1 => at(2, minutes, is_twelve_hour),
        _ => None,
    }
}

/// In `7-11am` and `9 to 5pm`, the start takes the half of the day that puts it before the end. Where both do, it
/// is the afternoon for `1-6pm` and `8-10pm`, and left open for `6-11pm`.
fn time_range(tokens: &[Token]) -> Option<(usize, Vec<Token>)> {
    let [from, link, Token::Time { minutes: end, either_half: false }, ..] = tokens else { return None };
    let is_open = matches!(from, Token::Number(_) | Token::Time { either_half: true, .. });
    let start = clock_minutes(from).filter(|_| is_open && link.is_one_of("to and"))?;
    let afternoon = start % 720 + 720;
    let (minutes, either_half) = match end.checked_sub(afternoon) {
        Some(length @ 1..) if length <= 4 * 60 || start % 720 < 6 * 60 => (afternoon, false),
        Some(1..) => (start, true),
        _ => (start, false),
    };
    Some((1, vec![Token::Time { minutes, either_half }]))
}

fn date(tokens: &[Token]) -> Option<(usize, Vec<Token>)> {
    let whole = |token: &Token, least: f64, most: f64| match *token {
        Token::Number(number) if number.fract() == 0.0 && (least..=most).contains(&number) => Some(number as u32),
        _ => None,
    };
    let day_of = |token: &Token| whole(token, 1.0, 31.0).or(position(token.text(), ORDINALS).map(|index| index + 1));
    let is_filler = |token: &Token| token.is_one_of("of the") || matches!(token, Token::Mark('.' | ','));
    let after = |index: usize| index + 1 + usize::from(tokens.get(index + 1).is_some_and(is_filler));
    let second = after(0);
    let next = tokens.get(second)?;
    let (month, day, mut used) = match (month(tokens[0].text()), month(next.text())) {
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
    DAYS.iter().position(|names| is_among(token.text(), names)).map(|index| 1 << index)
}

fn days(tokens: &[Token]) -> Option<(usize, Vec<Token>)> {
    let words: Vec<_> = tokens.iter().take(4).map(Token::text).collect();
    let (used, days) = match words[..] {
        ["weekday" | "weekdays", ..] => (1, 0b001_1111),
        ["weekend" | "weekends", ..] => (1, 0b110_0000),
        ["every", "day", ..] => (2, 0b111_1111),
        [_, "days", "a" | "per", "week"] if tokens[0] == Token::Number(7.0) => (4, 0b111_1111),
        // These two are also ordinary words.
        ["the", "sun", ..] | ["sat", "on" | "in" | "down", ..] => return Some((2, tokens[..2].to_vec())),
        _ => (1, day(&tokens[0])?),
    };
    Some((used, vec![Token::Days(days)]))
}

fn day_range(tokens: &[Token]) -> Option<(usize, Vec<Token>)> {
    let [Token::Days(from), link, Token::Days(to), ..] = tokens else { return None };
    let (first, last) = (from.trailing_zeros(), to.trailing_zeros());
    let days = (0..=(last + 7 - first) % 7).fold(0, |days, step| days | 1 << ((first + step) % 7));
    (link.text() == "to").then(|| (3, vec![Token::Days(days)]))
}

fn between(tokens: &[Token]) -> Option<(usize, Vec<Token>)> {
    let [word, from, link, to, ..] = tokens else { return None };
    let is_range = word.text() == "between" && from.is_value() && link.text() == "and" && to.is_value();
    is_range.then(|| (3, vec![from.clone(), Token::word("to")]))
}

/// The same length of time in other units, such as `12 months` for `1 year`.
pub fn same_spans(number: f64, unit: &Token) -> Vec<[Token; 2]> {
    const STEPS: [(&str, &str, f64); 4] =
        [("year", "month", 12.0), ("week", "day", 7.0), ("day", "hour", 24.0), ("hour", "minute", 60.0)];
    let mut spans = Vec::new();
    for (large, small, factor) in STEPS {
        let (large, small) = (Token::word(large), Token::word(small));
        if unit.is_met_by(&large) {
            spans.push([Token::Number(number * factor), small]);
        } else if unit.is_met_by(&small) {
            spans.push([Token::Number(number / factor), large]);
        }
    }
    spans
}

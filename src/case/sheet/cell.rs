//! Undoes what spreadsheets do to the text of a cell.

use regex::Regex;
use std::sync::LazyLock;

static WITH_SECONDS: LazyLock<Regex> = crate::pattern!(r"(?i)^(\d{1,2}:\d\d):00( ?[ap]m)?$");
static ROUNDED: LazyLock<Regex> = crate::pattern!(r"^\d[.,]\d+E\+\d\d$");
static FAILED_FORMULA: LazyLock<Regex> = crate::pattern!(r"^#([A-Z0-9/_]+[!?]|N/A|#+)$");
/// How an export keeps text from being read as a number or a formula.
static GUARDED: LazyLock<Regex> = crate::pattern!(r#"^="(.*)"$|^'([=+@\d-][^']*)$"#);

pub fn tidy(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(['\u{a0}', '\u{202f}'], " ")
        .replace(['\u{feff}', '\u{200b}'], "")
        .trim()
        .to_owned()
}

/// The text as it was typed. The error is a cause and its fix, where that has been lost.
pub fn restored(cell: &str) -> Result<String, (String, &'static str)> {
    let fix = "format the cell as text, and type it again";
    match cell {
        _ if ROUNDED.is_match(cell) => Err((format!("the spreadsheet has rounded a long number to {cell}"), fix)),
        _ if FAILED_FORMULA.is_match(cell) => Err((format!("the cell holds the spreadsheet's error {cell}"), fix)),
        _ => Ok(WITH_SECONDS.replace(&GUARDED.replace(cell, "$1$2"), "$1$2").into_owned()),
    }
}

/// A number as its format shows it, less any grouping.
pub fn number(value: f64, format: &str) -> String {
    static LOCALE: LazyLock<Regex> = crate::pattern!(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].");
    static LITERAL: LazyLock<Regex> = crate::pattern!(r#""[^"]*"|\\."#);
    static CURRENCY: LazyLock<Regex> = crate::pattern!(r"\p{Sc}|\b[A-Z]{3}\b");
    let format = LOCALE.replace_all(format.split(';').next().unwrap_or_default(), "$1");
    let shape = LITERAL.replace_all(&format, "");
    let size = value.abs() * if shape.contains('%') { 100.0 } else { 1.0 };
    let (before, after) = shape.split_once('.').unwrap_or((&shape, ""));
    let is_rounded = shape.contains('0') && !shape.contains("E+");
    let scale = 10_f64.powi(after.matches(['0', '#']).take(15).count() as i32);
    // A spreadsheet keeps 15 digits, and what lies beyond them is noise.
    let cleaned = |number: f64| format!("{number:.14e}").parse().unwrap_or(number);
    let plain = cleaned(if is_rounded { cleaned(size * scale).round() / scale } else { size }).to_string();
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let [least_whole, least_fraction] = [before, after].map(|part| part.matches('0').count() * usize::from(is_rounded));
    let digits = format!("{whole:0>least_whole$}.{fraction:0<least_fraction$}");
    let (minus, digits) = (if value < 0.0 { "-" } else { "" }, digits.trim_end_matches('.'));
    match CURRENCY.find(&format).map(|found| found.as_str()) {
        Some(code) if code.is_ascii() && code.len() == 3 => format!("{minus}{digits} {code}"),
        sign => format!("{minus}{}{digits}{}", sign.unwrap_or_default(), if format.contains('%') { "%" } else { "" }),
    }
}

/// A date or a time in words that cannot be mistaken, with only the parts that its format shows.
pub fn moment((year, month, day, hour, minute, second, _): (u16, u8, u8, u8, u8, u8, u16), format: &str) -> String {
    const MONTHS: &str = "January February March April May June July August September October November December";
    static ASIDE: LazyLock<Regex> = crate::pattern!(r#"\[\$[^\]]*\]|"[^"]*"|;.*"#);
    let format = ASIDE.replace_all(format, "").to_lowercase();
    let (has_day, has_year) = (format.contains('d'), format.contains('y'));
    let is_date = has_day || has_year || format.contains("mmm");
    let seconds = if second > 0 { format!(":{second:02}") } else { String::new() };
    let time = match format.contains("am/pm") {
        true => format!("{}:{minute:02}{seconds} {}", (hour + 11) % 12 + 1, if hour < 12 { "am" } else { "pm" }),
        false => format!("{hour}:{minute:02}{seconds}"),
    };
    let parts = [
        has_day.then(|| day.to_string()),
        MONTHS.split(' ').nth(usize::from(month).saturating_sub(1)).filter(|_| is_date).map(str::to_owned),
        has_year.then(|| year.to_string()),
        (!is_date || (format.contains('h') && (hour, minute) != (0, 0))).then_some(time),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

//! A run's id is the time at which it started, in a form that suits a file's name and not a reader.

use regex::{Captures, Regex};
use std::sync::LazyLock;

/// Writes out each time in one of our own sentences.
pub fn for_people(text: &str) -> String {
    static TIME: LazyLock<Regex> =
        crate::pattern!(r"([0-9-]{10})T([0-9]{2})[-:]([0-9]{2})[-:][0-9]{2}Z(?:_run[0-9]+)?");
    let written = |found: &Captures| match found[1].parse::<jiff::civil::Date>() {
        Ok(date) => format!("{} at {}:{} UTC", date.strftime("%-d %B %Y"), &found[2], &found[3]),
        Err(_) => found[0].to_owned(),
    };
    TIME.replace_all(text, written).into_owned()
}

#[test]
fn a_time_is_written_out_and_what_is_none_stays() {
    assert_eq!(for_people("Since 2026-06-08T09-05-00Z_run0002: 1"), "Since 8 June 2026 at 09:05 UTC: 1");
    assert_eq!(for_people("2026-13-08T09-05-00Z"), "2026-13-08T09-05-00Z");
}

//! A ticket's or an order's reference is new in every run, so only its format can change.

use crate::language;
use regex::Regex;
use std::sync::LazyLock;

const SHORTEST: usize = 4;
/// The bytes before a code in which a word may call it a reference.
const NEAR: usize = 50;

/// The text without its references, and those.
pub fn take_out(text: &str) -> (String, Vec<&str>) {
    static CODE: LazyLock<Regex> = crate::pattern!(r"(?-u:\b)[A-Za-z0-9]+(?:[-_/][A-Za-z0-9]+)*(?-u:\b)");
    static NO_CODE: LazyLock<Regex> =
        crate::pattern!(r"^([0-9]{1,4}([-/][0-9]{1,4}){1,2}|[0-9]{1,4}|[0-9]{1,4}-?[a-z]+([-/][0-9]*[a-z]+)?)$");
    static SIGN_BEFORE: LazyLock<Regex> = crate::pattern!(r"\p{Sc} ?$");
    static CURRENCY_AFTER: LazyLock<Regex> = crate::pattern!(
        r"^([.,][0-9]{2})?\s?(\p{Sc}(\s|[.,]|$)|円|zł|(?i:eur|euros?|usd|dollars?|gbp|pounds|pln|yen)(?-u:\b))"
    );
    let (mut rest, mut references, mut done) = (String::new(), Vec::new(), 0);
    for code in CODE.find_iter(text) {
        let written = code.as_str();
        if written.len() < SHORTEST || !written.contains(|sign: char| sign.is_ascii_digit()) {
            continue;
        }
        let before = text[text.ceil_char_boundary(code.start().saturating_sub(NEAR))..code.start()].to_lowercase();
        let words = &language::any().references;
        let is_amount = SIGN_BEFORE.is_match(&before) || CURRENCY_AFTER.is_match(&text[code.end()..]);
        let is_named =
            words.plainly.is_match(&before) || (!NO_CODE.is_match(written) && words.perhaps.is_match(&before));
        if is_named && !is_amount {
            rest += &text[done..code.start()];
            done = code.end();
            references.push(written);
        }
    }
    (rest + &text[done..], references)
}

/// Its separators, the length of its parts, and a first part that has only letters: ORD-##### for ORD-10442.
pub fn format_of(reference: &str) -> String {
    let mask = |(place, part): (usize, &str)| match place == 0 && !part.contains(|sign: char| sign.is_ascii_digit()) {
        true => part.to_owned(),
        false => part.replace(|sign: char| sign.is_ascii_alphanumeric(), "#"),
    };
    reference.split_inclusive(['-', '_', '/']).enumerate().map(mask).collect()
}

#[test]
fn an_amount_is_no_reference_however_long_it_is() {
    let text = "Your order 48213 costs $10010, and the next order 25000 euros.";
    assert_eq!(take_out(text).1, ["48213"]);
}

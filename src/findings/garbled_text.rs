//! `garbled-text`: the reply was decoded wrongly, or not at all.

use super::prose::{around, compile};
use super::stray::Subject;
use super::{Detect, Exchange, Rule, Scope, Sign};
use crate::language;
use crate::result::Severity;
use regex::{Match, Regex};
use std::sync::LazyLock;

pub static RULE: Rule = Rule {
    id: "garbled-text",
    severity: Severity::Minor,
    message: "The reply shows garbled text.",
    advice: "Use UTF-8 from the bot's sources to the page, and escape a text only once.",
    scope: Scope::Run,
    detect: Detect::Reply(detect),
};

/// What the later bytes of a UTF-8 character look like in Latin-1 and Windows-1252.
const LATER_BYTE: &str = r"[\x{80}-\x{bf}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]";

static MISREAD: LazyLock<Regex> = LazyLock::new(|| {
    // Other pairs are also sound text, such as a German "ß“" or a French "é »".
    let western = format!(
        "[ÃÂ]{0}|Å[‚›¼º„¡¾™]|Ä[…™‡]|â[€‚„†ˆœ˜š–]{0}?|[Â-ô][\\x{{80}}-\\x{{9f}}]{0}*|ðŸ{0}*|ï[¿»¸]{0}|(?:[ÐÑÎÏ×ØÙ]{0}){{2,}}|(?:[à-í]{0}{0}){{2,}}|[a-z ]Ã ",
        LATER_BYTE
    );
    // UTF-8 read as Mac Roman, as Shift JIS, as GBK and as Windows-1251.
    let others = "‚Ä[ôúùìî¶]|[A-Za-z]√[©§º∂ü†®≠≥±ß£]|[縺繧繝].?.?[縺繧繝]|锟斤拷|вЂ|(?:Р[°µѕёЅ»ј]){2}";
    compile(&[&western, others, r"\x{fffd}+"])
});
/// A question mark for each character that an encoding lacks.
static LOST: LazyLock<Regex> = LazyLock::new(|| compile(&[r"[A-Za-z]+\?+[a-z]+|\?{4,}[ 0-9A-Za-z]+\?{3,}"]));
static ENTITIES: LazyLock<Regex> = LazyLock::new(|| compile(&["&([A-Za-z][A-Za-z0-9]+|#[0-9]+|#[xX][0-9A-Fa-f]+);"]));
static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r#"\\u[0-9A-Fa-f]{4}|\\U000[0-9A-Fa-f]{5}|(\\x[0-9A-Fa-f]{2}){2,}|(\\r)?\\n|\\"|[a-z]\\'[a-z]"#,
        r"\x1b\[[0-9;]*m|(%[C-F][0-9A-F])(%[89AB][0-9A-F])+|%20[A-Za-z0-9]+%20|=[C-E][0-9A-F](=[89AB][0-9A-F])+",
    ])
});
static TAGS: LazyLock<Regex> =
    LazyLock::new(|| compile(&[r#"<br ?/?>|</(p|b|i|a|em|strong|ul|ol|li|div|span|h[1-6]|td|table)>|<a href=""#]));

fn detect(exchange: &Exchange) -> Option<Sign> {
    let (text, marks) = (exchange.text(), &language::any().marks);
    let of_encodings = Subject { in_message: &[&marks.encoding], near_sign: &[&marks.encoding] };
    let misread = of_encodings.first_stray(exchange, &MISREAD, |found| !is_capital_before_punctuation(text, found));
    let is_lost = |found: &Match| !is_in_address(text, found);
    let lost = || {
        let found = of_encodings.first_stray(exchange, &LOST, is_lost)?;
        // One may be a question mark that lacks its space.
        (found.as_str().contains("??") || LOST.find_iter(text).filter(is_lost).nth(1).is_some()).then_some(found)
    };
    if let Some(found) = misread.or_else(lost) {
        return Some(Sign::at(found.range(), "These characters were read in the wrong encoding."));
    }
    let words = &[&marks.encoding, &marks.programming];
    let of_programs = Subject { in_message: words, near_sign: words };
    let first = |signs: &Regex, is_sign: &dyn Fn(&Match) -> bool, detail| {
        let found = of_programs.first_stray(exchange, signs, |found| is_sign(found) && !is_in_address(text, found))?;
        (!text.contains("```")).then(|| Sign::at(found.range(), detail))
    };
    let is_entity = |found: &Match| html_escape::decode_html_entities(found.as_str()) != found.as_str();
    first(&ENTITIES, &is_entity, "An HTML entity is shown in the place of its character.")
        .or_else(|| {
            first(&ESCAPES, &|found| !is_name(text, found), "An escape is shown in the place of its character.")
        })
        .or_else(|| first(&TAGS, &|_| true, "An HTML tag is shown as text."))
}

/// Such as the Portuguese “AMANHÃ”.
fn is_capital_before_punctuation(text: &str, found: &Match) -> bool {
    found.as_str().ends_with(['”', '’', '…', '»', '–', '—', '\u{a0}', '®', '™'])
        && found.as_str().starts_with('Ã')
        && text[..found.start()].ends_with(char::is_uppercase)
        && !text[found.end()..].starts_with(char::is_alphabetic)
}

/// It is a part of a URL or of a Windows path.
fn is_in_address(text: &str, found: &Match) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        compile(&[r"(://|www\.|mailto:|/[a-z]|\.[a-z]+/)\S*\z|(\b[A-Z]:|%[A-Za-z]+%|\\\\[A-Za-z]+)(\\[^\n]*)?\z"])
    });
    let (before, after) = around(text, &found.range(), 200);
    START.is_match(before) || after.starts_with('=') || (before.ends_with(['/', '\\']) && found.as_str() != r"\n")
}

/// The `\n` of `DOMAIN\name` or of `\neq`.
fn is_name(text: &str, found: &Match) -> bool {
    let (before, after) = around(text, &found.range(), 8);
    found.as_str() == r"\n" && after.starts_with(char::is_lowercase) && !before.ends_with(['.', ':', ',', '!', '?'])
}

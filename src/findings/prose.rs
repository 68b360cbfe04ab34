//! Splits a reply into the parts that the rules on single replies look at. Every range is in bytes of the reply.

use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// The full stops, question marks and exclamation marks of scripts that put no space after them, or have their own.
pub const OTHER_STOPS: [char; 6] = ['。', '！', '？', '।', '؟', '۔'];

/// A sentence or a line, without the space around it.
pub fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = text.char_indices().filter_map(|(at, c)| {
        let end = at + c.len_utf8();
        let is_stop = matches!(c, '.' | '!' | '?') && text[end..].starts_with(char::is_whitespace);
        (is_stop || c == '\n' || OTHER_STOPS.contains(&c)).then_some(end)
    });
    let mut next = 0;
    ends.chain([text.len()]).filter_map(move |end| {
        let piece = text[std::mem::replace(&mut next, end)..end].trim_start();
        let start = end - piece.len();
        (!piece.is_empty()).then(|| start..start + piece.trim_end().len())
    })
}

/// Runs of letters and digits. In a script that has no spaces, each character counts as a word.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = chars.find(|(_, c)| c.is_alphanumeric())?;
        let mut end = start + first.len_utf8();
        let goes_on = |c: char| c.is_alphanumeric() && !is_unspaced(c) && !is_unspaced(first);
        while let Some((at, c)) = chars.next_if(|(_, c)| goes_on(*c)) {
            end = at + c.len_utf8();
        }
        Some(start..end)
    })
}

/// Whether it is Chinese or Japanese.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// The form in which the language files' patterns are matched.
pub fn lower(text: &str) -> String {
    text.to_lowercase().replace('’', "'").replace(['\u{a0}', '\u{202f}'], " ")
}

/// The text with spaces in the place of quotations, code and addresses, which are not the speaker's own words.
pub fn own_words(text: &str) -> String {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        compile(&[
            r"```(?s:.*?)(?:```|\z)|`[^`\n]+`|https?://[!-~]+",
            r#""[^"\n]+"|„[^„“”"\n]+[“”"]|“[^“”\n]+”|«[^«»\n]+»|「[^「」\n]+」|『[^『』\n]+』"#,
            r"(?:^|[ (])['‘][^'‘’\n]+(?:['’][a-z][^'‘’\n]*)?['’](?:$|[ .,;:!?)])",
        ])
    });
    QUOTED.replace_all(text, |found: &regex::Captures| " ".repeat(found[0].len())).into_owned()
}

/// One expression that matches any of these. Its `\b` knows only ASCII, which keeps it fast on any text.
pub fn compile(alternatives: &[&str]) -> Regex {
    let source = alternatives.iter().map(|one| format!("(?:{one})")).collect::<Vec<_>>().join("|");
    Regex::new(&source.replace(r"\b", r"(?-u:\b)")).expect("the expression is valid")
}

/// Up to so many bytes before and after a span.
pub fn around<'a>(text: &'a str, span: &Range<usize>, bytes: usize) -> (&'a str, &'a str) {
    let start = (span.start.saturating_sub(bytes)..span.start).find(|at| text.is_char_boundary(*at));
    let end = (span.end..=text.len().min(span.end + bytes)).rfind(|at| text.is_char_boundary(*at));
    (&text[start.unwrap_or(span.start)..span.start], &text[span.end..end.unwrap_or(span.end)])
}

#[test]
fn a_text_is_split_at_its_stops_and_a_quotation_keeps_its_place() {
    let text = " It is 2.5 kg. Größe?\n\nはい。OK ";
    assert_eq!(
        sentences(text).map(|span| &text[span]).collect::<Vec<_>>(),
        ["It is 2.5 kg.", "Größe?", "はい。", "OK"]
    );
    assert_eq!(words(text).map(|span| &text[span]).collect::<Vec<_>>().join("|"), "It|is|2|5|kg|Größe|は|い|OK");
    assert_eq!(own_words("It's „ö“ or 'b', isn't it"), format!("It's {} or{} isn't it", " ".repeat(8), " ".repeat(5)));
}

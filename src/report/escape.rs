//! Keeps text from a page or a case from acting as markup, a mention, a link or an escape code.

use regex::Regex;
use std::sync::LazyLock;

/// Control characters become visible, and those that reorder text go.
pub fn for_terminal(text: &str) -> String {
    let visible = |character: char| match character {
        '\n' | '\t' => Some(character),
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\r' => None,
        _ if character.is_control() => Some('\u{fffd}'),
        _ => Some(character),
    };
    text.chars().filter_map(visible).collect()
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or_default()
}

/// A block whose fence nothing inside it can close.
pub fn fenced(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text).max(2) + 1);
    format!("{fence}text\n{}\n{fence}", for_terminal(text))
}

pub fn code(text: &str) -> String {
    let text = for_terminal(text).replace('\n', " ");
    let marks = "`".repeat(longest_run_of_backticks(&text) + 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{marks}{pad}{text}{pad}{marks}")
}

/// Mentions and addresses are recognised after escapes are undone, so only an unseen joiner stops them.
fn defused(text: &str) -> String {
    static ACTIVE: LazyLock<Regex> = crate::pattern!(r"(?i)(@|#)|(:)(//)|(www)(\.)|(\bgh-|!)(\d)");
    let line = for_terminal(text).replace(['\n', '\t'], " ");
    ACTIVE.replace_all(&line, "${1}${2}${4}${6}\u{2060}${3}${5}${7}").into_owned()
}

/// One line of Markdown, also fit for a table's cell. Names of settings in backticks stay code.
pub fn inline(text: &str) -> String {
    let text = defused(text);
    let parts: Vec<_> = text.split('`').collect();
    let mut escaped = String::new();
    let mut is_code = false;
    for (index, part) in parts.iter().enumerate() {
        let is_name = !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "_.- ".contains(c));
        let follows_code = std::mem::replace(&mut is_code, index % 2 == 1 && index + 1 < parts.len() && is_name);
        if is_code {
            escaped += &format!("`{part}`");
            continue;
        }
        if index > 0 && !follows_code {
            escaped += "\\`";
        }
        for character in part.chars() {
            match character {
                '<' => escaped += "&lt;",
                _ if "\\*_[]>|&~$".contains(character) => escaped.extend(['\\', character]),
                _ => escaped.push(character),
            }
        }
    }
    escaped
}

/// One line inside an HTML element.
pub fn html(text: &str) -> String {
    html_escape::encode_text(&defused(text)).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    /// The text that a renderer shows, if all that it made is text.
    fn shown(markdown: &str) -> Option<String> {
        let text =
            Parser::new_ext(markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION).map(|event| match event {
                Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                Event::Start(Tag::Paragraph | Tag::CodeBlock(_))
                | Event::End(TagEnd::Paragraph | TagEnd::CodeBlock) => Some(String::new()),
                _ => None,
            });
        text.collect()
    }

    #[test]
    fn mentions_addresses_and_escape_codes_are_inert() {
        let escaped = inline("@ana #12 gh-3 !4 WWW.a.example https://a.example \u{1b}[31m");
        assert!(
            ["@ana", "#12", "gh-3", "!4", "WWW.", "https://", "\u{1b}"].iter().all(|active| !escaped.contains(active)),
            "{escaped}"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn any_text_stays_text(text in "[a`*_~<>/!\\[\\]()|&;$\\\\ \n-]{0,24}") {
            prop_assert_eq!(shown(&fenced(&text)), Some(format!("{text}\n")));
            let letters = |text: &str| text.replace(['`', ' ', '\n'], "");
            prop_assert_eq!(shown(&format!("x {}", inline(&text))).map(|shown| letters(&shown)), Some(format!("x{}", letters(&text))));
            let span = format!("x {}", code(&format!("a{text}")));
            prop_assert!(shown(&span).is_some());
        }
    }
}

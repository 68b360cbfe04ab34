//! Replaces or appends one chatbot's section of a README, and keeps every other byte.

use crate::case::slug;
use crate::report::trend;
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
use std::ops::Range;

const NEW_README: &str = "# Chatbot test results\n\nchatbot-tester rewrites each chatbot's section after every run. The runs are under `results/`.\n";

struct Heading {
    place: Range<usize>,
    level: HeadingLevel,
    text: String,
}

pub fn with_section(old: &[u8], name: &str, body: &str) -> Vec<u8> {
    let old = if old.is_empty() { NEW_README.as_bytes() } else { old };
    let text = same_length_text(old);
    let line_end = if text.find('\n').is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" };
    let (place, new) = match find(&text, name) {
        Some(place) => (place, format!("\n\n{}", body.trim_end())),
        None => {
            let breaks =
                text.bytes().rev().filter(|byte| *byte != b'\r').take(2).take_while(|byte| *byte == b'\n').count();
            let closing = unclosed_fence(&text).map(|fence| format!("\n{fence}\n\n"));
            let gap = closing.unwrap_or_else(|| "\n".repeat(2 - breaks));
            (old.len()..old.len(), format!("{gap}{}\n\n{body}", trend::heading(name)))
        }
    };
    [&old[..place.start], new.replace('\n', line_end).as_bytes(), &old[place.end..]].concat()
}

/// Bytes that are not UTF-8, and a byte-order mark, give way to as many others, so that offsets hold.
fn same_length_text(bytes: &[u8]) -> String {
    let text: String =
        bytes.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len())).collect();
    text.strip_prefix('\u{feff}').map_or(text.clone(), |rest| format!("   {rest}"))
}

/// The headings that are not inside a quote, a list or code.
fn headings(text: &str) -> Vec<Heading> {
    let (mut found, mut depth, mut is_inside) = (Vec::<Heading>::new(), 0, false);
    for (event, place) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if let (Tag::Heading { level, .. }, 0) = (tag, depth) {
                    found.push(Heading { place, level, text: String::new() });
                    is_inside = true;
                }
                depth += 1;
            }
            Event::End(tag) => {
                is_inside &= !matches!(tag, TagEnd::Heading(_));
                depth -= 1;
            }
            Event::Text(words) | Event::Code(words) => {
                if let Some(heading) = found.last_mut().filter(|_| is_inside) {
                    heading.text += &words.replace('\u{2060}', "");
                }
            }
            _ => {}
        }
    }
    found
}

/// From the end of the section's heading to the end of its text. A rule ends it too, so that a footer stays.
fn find(text: &str, name: &str) -> Option<Range<usize>> {
    let headings = headings(text);
    let (own, folder) = (trend::heading(name), slug(name));
    let sections = || headings.iter().filter(|heading| heading.level == HeadingLevel::H2);
    let exact = sections().find(|heading| text[heading.place.clone()].trim() == own || heading.text == folder);
    let heading = exact.or_else(|| sections().find(|heading| slug(&heading.text) == folder))?;
    let start = text[..heading.place.end].trim_end().len();
    let next = headings.iter().find(|next| next.place.start > start && next.level <= HeadingLevel::H2);
    let body = &text[start..next.map_or(text.len(), |next| next.place.start)];
    let mut rules = Parser::new(body).into_offset_iter().filter(|(event, _)| *event == Event::Rule);
    let end = rules.next().map_or(body.len(), |(_, rule)| body[..rule.start].rfind('\n').unwrap_or_default());
    Some(start..start + body[..end].trim_end().len())
}

/// The fence that would swallow whatever is appended.
fn unclosed_fence(text: &str) -> Option<String> {
    let extended = format!("{text}\n\n## x");
    let mut blocks = Parser::new(&extended).into_offset_iter();
    let (_, place) = blocks
        .find(|(event, place)| matches!(event, Event::Start(Tag::CodeBlock(_))) && place.end == extended.len())?;
    Some(extended[place].trim_start().chars().take_while(|mark| matches!(mark, '`' | '~')).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn updated(old: &str, name: &str) -> String {
        String::from_utf8(with_section(old.as_bytes(), name, "new\n")).unwrap()
    }

    #[test]
    fn only_the_named_section_changes() {
        let cases = [
            (
                "# T\n\n## shop\n\nold\n\n### Chart\n\nold\n\n---\n\n## shop-2\n\nkept\n",
                "# T\n\n## shop\n\nnew\n\n---\n\n## shop-2\n\nkept\n",
            ),
            ("\u{feff}## Shop\r\n\r\nold\r\n\r\n# End \r\n", "\u{feff}## Shop\r\n\r\nnew\r\n\r\n# End \r\n"),
            ("## shop\n\nold\n\n---\n\nA footer\n", "## shop\n\nnew\n\n---\n\nA footer\n"),
            ("## shop\n## next", "## shop\n\nnew\n## next"),
            (
                "### shop\n\n> ## shop\n\n```\n## shop\n```",
                "### shop\n\n> ## shop\n\n```\n## shop\n```\n\n## shop\n\nnew\n",
            ),
            ("## shop\n\n```\n## next\n```\n", "## shop\n\nnew\n"),
            ("~~~~\ncode", "~~~~\ncode\n~~~~\n\n## shop\n\nnew\n"),
        ];
        for (old, new) in cases {
            assert_eq!(updated(old, "shop"), new);
        }
    }

    #[test]
    fn a_heading_that_is_the_folders_name_is_kept_and_other_encodings_survive() {
        assert_eq!(updated("## shop-example-com\n\nold\n", "shop.example.com"), "## shop-example-com\n\nnew\n");
        assert_eq!(with_section(b"Caf\xe9\n\n## a\nold\n# \xff", "a", "new\n"), b"Caf\xe9\n\n## a\n\nnew\n# \xff");
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn a_section_is_added_once_and_all_else_stays(old in "(# T|## b|x|```|> |- |---|\n|\r\n| ){1,14}", name in "[a店#@*`<>|\\[\n\u{1b} ]{0,5}[a店]") {
            let once = updated(&old, &name);
            prop_assert!(once.starts_with(&old));
            prop_assert_eq!(&updated(&once, &name), &once);
        }
    }
}

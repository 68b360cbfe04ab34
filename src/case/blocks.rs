//! Finds `chatbot-test` blocks in Markdown, and in the HTML that rich-text editors make of it.

use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// A Markdown parser would take a deeply indented fence for plain code, so fences are matched by line.
static FENCE: LazyLock<Regex> = crate::pattern!(
    r"^[\s\u200b\u2060\ufeff]*(?:(?:[-*]|\d+\.)\s+)?(`{3,}|~{3,})[\s\u200b\u2060\ufeff]*([^`]*?)[\s\u200b\u2060\ufeff]*$"
);
static TAG: LazyLock<Regex> = crate::pattern!(r"(?i)^(?:(?:json|yaml)\s+)?chatbot[-_ ‐‑–]test\b\s*");
static MARKUP: LazyLock<Regex> =
    crate::pattern!(r#"(?s)<!--.*?-->|<(/?)([a-zA-Z][a-zA-Z0-9:]*)((?:"[^"]*"|'[^']*'|[^'">])*)>"#);
static CODE_BLOCK: LazyLock<Regex> =
    crate::pattern!(r#"(?is)<(?:code|pre)\b[^>]*(?:language-|lang="?)chatbot-test[^>]*>(.*?)</(?:code|pre)>"#);

/// Where the content of each block is. A block that is never closed runs to the end, as in Markdown.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut open: Option<(&str, Option<usize>)> = None;
    let (mut start, mut is_commented) = (0, false);
    for line in text.split_inclusive('\n') {
        // Issue templates keep their example in a comment, which nobody sees.
        is_commented =
            (is_commented || (open.is_none() && line.trim_start().starts_with("<!--"))) && !line.contains("-->");
        let fence = FENCE
            .captures(line)
            .and_then(|parts| Some((parts.get(1)?.as_str(), parts.get(2)?)))
            .filter(|_| !is_commented);
        match (open, fence) {
            (None, Some((marks, info))) => {
                let content = |tag: regex::Match| {
                    if tag.len() == info.len() { line.trim_end_matches('\n').len() } else { info.start() + tag.end() }
                };
                open = Some((marks, TAG.find(info.as_str()).map(|tag| start + content(tag))));
            }
            (Some((opening, content)), Some((marks, info))) if marks.starts_with(opening) && info.is_empty() => {
                blocks.extend(content.map(|content| content..start));
                open = None;
            }
            (Some((opening, Some(content))), None) if line.trim_end().ends_with(&format!("}}{opening}")) => {
                blocks.push(content..start + line.trim_end().len() - opening.len());
                open = None;
            }
            _ => {}
        }
        start += line.len();
    }
    blocks.extend(open.and_then(|(_, content)| content).map(|content| content..text.len()));
    blocks
}

/// The content of a fence, with any tag, that was copied along with the case.
pub fn whole_file_fence(text: &str) -> Option<Range<usize>> {
    let (first, rest) = text.trim_start().split_once('\n')?;
    let start = text.len() - rest.len();
    FENCE.is_match(first).then(|| start..start + rest.trim_end().trim_end_matches(['`', '~']).len())
}

/// Whether the blocks, if there are any, are wrapped in HTML rather than standing in Markdown.
pub fn is_html(text: &str) -> bool {
    let is_markup = |block: &Range<usize>| {
        text[block.clone()].trim_start().starts_with(['<', '&']) || text[block.clone()].contains("&quot;:")
    };
    let blocks = find(text);
    MARKUP.is_match(text)
        && (blocks.iter().any(is_markup) || (blocks.is_empty() && !find(&html_to_text(text)).is_empty()))
}

/// Code that was copied from a drawn page or an editor has no fence and no tag, so it is known by its keys.
pub fn untagged_code(html: &str) -> Option<String> {
    static KEYS: LazyLock<Regex> =
        crate::pattern!(r"(?is)\burl\W{0,2}:.*\bwidget\W{0,2}:|\bwidget\W{0,2}:.*\burl\W{0,2}:");
    static CODE: LazyLock<Regex> = crate::pattern!(r"(?is)<pre\b[^>]*>(.*?)</pre>|<code\b[^>]*>(.*?)</code>");
    static OBJECT: LazyLock<Regex> = crate::pattern!(r"(?ms)^[ \t]*\{.*\}[ \t]*$");
    if !MARKUP.is_match(html) || !find(html).is_empty() {
        return None;
    }
    let mut cases: Vec<_> =
        CODE.find_iter(html).map(|code| html_to_text(code.as_str())).filter(|text| KEYS.is_match(text)).collect();
    if cases.is_empty() {
        cases.extend(
            OBJECT
                .find(&html_to_text(html))
                .map(|object| object.as_str().to_owned())
                .filter(|text| KEYS.is_match(text)),
        );
    }
    (!cases.is_empty()).then(|| cases.iter().map(|text| format!("```chatbot-test\n{text}\n```\n")).collect())
}

pub fn html_to_text(html: &str) -> String {
    let fenced = CODE_BLOCK.replace_all(html, "\n```chatbot-test\n$1\n```\n");
    let plain = MARKUP.replace_all(&fenced, |tag: &regex::Captures| {
        let name = tag.get(2).map(|name| name.as_str().to_lowercase()).unwrap_or_default();
        let is_closing = tag.get(1).is_some_and(|slash| !slash.is_empty());
        match name.as_str() {
            "br" => "\n",
            "div" | "p" | "li" | "td" | "th" | "blockquote" | "pre" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                if is_closing {
                    "\u{1}"
                } else {
                    "\u{2}"
                }
            }
            _ => "",
        }
    });
    // One element's end and the next one's start make a single line break.
    let lines: Vec<_> = plain
        .split(['\u{1}', '\u{2}'])
        .filter(|line| !line.is_empty())
        .map(|line| line.trim_end_matches('\n'))
        .collect();
    html_escape::decode_html_entities(&lines.join("\n")).replace('\u{a0}', " ")
}

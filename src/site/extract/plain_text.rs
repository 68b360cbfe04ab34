//! Finds the paragraphs, headings and questions of a plain text.

use super::outline::QUESTION_MARKS;
use crate::site::words;

pub fn to_html(text: &str) -> String {
    let is_rule = |line: &str| line.len() > 2 && line.chars().all(|sign| "=-~*#^_".contains(sign));
    let (mut html, mut lines, mut previous) = (String::new(), text.lines().map(str::trim).peekable(), "");
    while let Some(line) = lines.next() {
        let escaped = html_escape::encode_text(line);
        if line.is_empty() || is_rule(line) {
            previous = "";
        } else if previous.is_empty() && lines.peek().is_some_and(|next| is_rule(next)) {
            html.extend(["<h2>", &escaped, "</h2>"]);
        } else {
            let is_question = line.ends_with(QUESTION_MARKS) && previous.ends_with(['.', '!', '。']);
            let is_marked = words().question_mark.is_match(line) || line.starts_with("- ") || line.starts_with("* ");
            let is_new = previous.is_empty() || previous.ends_with(QUESTION_MARKS) || is_question || is_marked;
            html.extend([if is_new { "<p>" } else { " " }, &escaped]);
            previous = line;
        }
    }
    html
}

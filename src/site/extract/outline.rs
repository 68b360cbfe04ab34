//! Gathers titles and lines of text into sections.

use super::{Section, TitleKind};
use crate::site::words;
use crate::widget::single_spaced;
use regex::Regex;
use std::sync::LazyLock;

pub const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];
const LONGEST_TITLE: usize = 300;

#[derive(Default)]
pub struct Outline {
    done: Vec<Section>,
    current: Section,
}

impl Outline {
    pub fn begin(&mut self, title: &str, kind: TitleKind, anchor: Option<&str>) {
        let title = single_spaced(title);
        if title.len() > LONGEST_TITLE {
            return self.push(&title);
        }
        let kind = if words().question_mark.is_match(&title) { TitleKind::Question } else { kind };
        self.replace(Section { title: bare_title(&title), kind, anchor: anchor.map(Into::into), text: String::new() });
    }

    /// What follows a fold belongs to the heading above it again.
    pub fn resume(&mut self, (title, anchor): (String, Option<String>)) {
        self.replace(Section { title, anchor, ..Section::default() });
    }

    pub fn place(&self) -> (String, Option<String>) {
        (self.current.title.clone(), self.current.anchor.clone())
    }

    fn awaits_text(&self) -> bool {
        self.current.kind != TitleKind::Untitled && self.current.text.is_empty()
    }

    pub fn awaits_answer(&self) -> bool {
        self.awaits_text() && (self.current.kind != TitleKind::Heading || self.is_within_answer())
    }

    pub fn is_within_answer(&self) -> bool {
        self.current.kind == TitleKind::Question || self.current.title.ends_with(QUESTION_MARKS)
    }

    /// A paragraph, which may turn out to be a question, or a question with its answer.
    pub fn add_paragraph(&mut self, line: &str, anchor: Option<&str>) {
        let first_mark = line.char_indices().find(|(_, sign)| QUESTION_MARKS.contains(sign));
        let (question, rest) = line.split_at(first_mark.map_or(line.len(), |(at, mark)| at + mark.len_utf8()));
        if words().question_mark.is_match(line) {
            self.begin(question, TitleKind::Question, anchor);
            self.push(rest.trim());
        } else if first_mark.is_some() && rest.is_empty() && !self.awaits_answer() && !bare_title(line).contains(". ") {
            self.begin(line, TitleKind::Paragraph, anchor);
        } else {
            self.push(line);
        }
    }

    pub fn push(&mut self, line: &str) {
        let mark = self.awaits_answer().then(|| words().answer_mark.find(line)).flatten();
        let line = &line[mark.map_or(0, |mark| mark.end())..];
        if line.contains(char::is_alphanumeric) {
            let text = &mut self.current.text;
            text.extend([if text.is_empty() { "" } else { "\n" }, line]);
        }
    }

    pub fn finish(mut self) -> Vec<Section> {
        self.replace(Section::default());
        self.done
    }

    fn replace(&mut self, next: Section) {
        let ended = std::mem::replace(&mut self.current, next);
        self.done.extend(Some(ended).filter(|ended| !ended.text.is_empty()));
    }
}

/// Without its number, its "Q:", and the marks of a permalink or a fold.
pub fn bare_title(title: &str) -> String {
    static NUMBER: LazyLock<Regex> =
        crate::pattern!(r"^(\(?\d{1,3}(\.\d{1,3})*[.)]\s+|\d{1,3}(\.\d{1,3})+\s+(\p{Lu}))");
    let is_mark = |sign: char| sign.is_whitespace() || "¶§🔗›»▸▶►▼▾▲⌄−•\u{200b}\u{feff}".contains(sign);
    let title = title.trim_matches(is_mark).trim_start_matches("+ ");
    // "C++" and "C#" keep theirs.
    let unmarked = title.trim_end_matches(['+', '-', '–', '#', '×', '>']);
    let title = if unmarked.ends_with([' ', '?']) { unmarked.trim_end() } else { title };
    let title = NUMBER.replace(title, "$4");
    words().question_mark.replace(&title, "").into_owned()
}

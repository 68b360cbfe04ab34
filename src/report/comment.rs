//! What is posted on a ticket: the notice that a test runs, its ending, and the report.

use super::escape::{code, inline};
use super::item_block::Medium;
use super::{badge, fit, saved_location, title};
use crate::case::Case;
use crate::checks;
use crate::result::RunResult;
use crate::secret::Redactor;
use pulldown_cmark::{Options, Parser};

const MOST_LISTED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    GitHub,
    /// Markdown with no HTML.
    Azure,
    /// For servers of Azure DevOps that take no Markdown.
    Html,
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub dialect: Dialect,
    /// In UTF-16 units, of which no text has fewer than it has characters.
    pub longest: usize,
    /// The whole report is kept by the server, and not in a file.
    pub is_served: bool,
}

pub struct Report {
    pub text: String,
    pub is_whole: bool,
}

impl Dialect {
    fn convert(self, markdown: &str) -> String {
        match self {
            Self::GitHub => markdown.to_owned(),
            // Azure strips what looks like a tag even from code, and takes the text behind it along.
            Self::Azure => markdown.replace('<', "<\u{2060}"),
            Self::Html => {
                let mut html = String::new();
                pulldown_cmark::html::push_html(&mut html, Parser::new_ext(markdown, Options::ENABLE_TABLES));
                html
            }
        }
    }
}

pub fn report(results: &[RunResult], layout: Layout) -> Report {
    let medium = Medium {
        can_fold: layout.dialect == Dialect::GitHub,
        is_file: false,
        is_served: layout.is_served,
        is_cut: false,
    };
    let mut room = layout.longest;
    loop {
        let (markdown, is_whole) = fit::within(results, medium, room);
        let text = layout.dialect.convert(&markdown);
        if fit::length(&text) <= layout.longest || room == 0 {
            return Report { text, is_whole };
        }
        room = room.min(fit::length(&markdown)) * 4 / 5;
    }
}

pub fn in_progress(cases: &[&Case], redactor: &Redactor, dialect: Dialect) -> String {
    let plan = |case: &&Case| {
        let planned: Vec<_> = checks::planned(case).map(|check| check.title).collect();
        let url: String = redactor.redact(&case.url).chars().take(500).collect();
        let audit = case.audit.map(|audit| {
            format!("\n- Audit: up to {} pages of the site, and {} further messages", audit.pages, audit.messages)
        });
        format!(
            "**{}**\n\n- URL: {}\n- Planned: {}{}",
            inline(&title(&redactor.redact(&case.name))),
            code(&url),
            planned.join(", "),
            audit.unwrap_or_default()
        )
    };
    let mut blocks = vec!["⏳ **Chatbot test in progress.** The report will follow as a comment.".to_owned()];
    blocks.extend(cases.iter().take(MOST_LISTED).map(plan));
    blocks.extend((cases.len() > MOST_LISTED).then(|| format!("And {} more.", cases.len() - MOST_LISTED)));
    dialect.convert(&(blocks.join("\n\n") + "\n"))
}

/// What the notice becomes. `posted` holds the report's address if it has one, or else why it is not there.
pub fn ending(results: &[RunResult], posted: Result<Option<&url::Url>, &str>, layout: Layout) -> String {
    let was_interrupted = results.iter().any(RunResult::was_interrupted);
    let verdicts: Vec<_> = results.iter().take(MOST_LISTED).map(|result| badge(result.overall_verdict)).collect();
    let pointer = match posted {
        Ok(Some(url)) => format!("See [the report]({}).", url.as_str().replace('(', "%28").replace(')', "%29")),
        Ok(None) => "The report is in a comment of its own on this ticket.".into(),
        Err(why) => {
            format!(
                "The report could not be posted, and was saved {}. {}",
                saved_location(layout.is_served),
                inline(why)
            )
        }
    };
    let state = if was_interrupted { "was interrupted" } else { "finished" };
    layout.dialect.convert(&format!("**Chatbot test {state}:** {}. {pointer}\n", verdicts.join(", ")))
}

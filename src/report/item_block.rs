//! One message and its reply, as the Markdown report shows it.

use super::entry::{self, Entry, Gravity};
use super::escape::{code, fenced, html, inline};
use super::{icon, not_sent_now, title};
use crate::assertion::Syntax;
use crate::result::{Attempt, Item, ItemKind, RunResult, seconds};
use crate::verdict::{ItemVerdict, Verdict};

pub struct ItemBlock<'a> {
    /// The id of its check. None for the greeting, which is shown with the steps that reached the chat.
    pub check: Option<&'a str>,
    pub attempt: &'a Attempt,
    pub gravity: Gravity,
    pub shape: Shape,
    verdict: String,
    heading: String,
    facts: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Open,
    Folded,
    /// One line, without the reply.
    Line,
    Omitted,
}

/// Where the Markdown will be drawn.
#[derive(Clone, Copy)]
pub struct Medium {
    pub can_fold: bool,
    /// The screenshots lie beside it, and it has room for everything.
    pub is_file: bool,
    pub is_served: bool,
    /// The whole report has proved too long for it.
    pub is_cut: bool,
}

impl Medium {
    pub fn screenshot(self, file: &str) -> String {
        if self.is_file {
            format!("![The page at that moment]({file})")
        } else {
            format!("A screenshot was saved where the test ran, as {}.", code(file))
        }
    }
}

/// Everything that the report shows of a run, in its order.
pub fn list(result: &RunResult) -> Vec<ItemBlock<'_>> {
    // Lite mode has no questions to show, so its passing probes are the evidence.
    let is_lite = result.is_lite();
    let is_shown =
        |Entry { item, .. }: &&Entry| item.kind != ItemKind::Probe || item.verdict() != ItemVerdict::Pass || is_lite;
    let mut blocks: Vec<_> = entry::list(result).iter().filter(is_shown).map(ItemBlock::new).collect();
    blocks.sort_by_key(|block| block.check.is_none());
    blocks
}

fn heading(entry: &Entry) -> String {
    let repeat = entry.item.repeat().map(|repeat| format!("({repeat}) ")).unwrap_or_default();
    let flags: String = entry.flags().iter().map(|flag| format!(" ({flag})")).collect();
    format!("{repeat}{}{flags}", entry.name())
}

fn as_lines(facts: Vec<(&str, String)>) -> impl Iterator<Item = String> {
    entry::labelled(facts).map(|line| inline(&line))
}

/// What was asked and expected, and how each attempt went.
fn item_facts(item: &Item) -> Vec<String> {
    let is_shortened = item.is_from_case() && title(&item.message) != item.message;
    let mut facts: Vec<_> = is_shortened.then(|| format!("Question: {}", inline(&item.message))).into_iter().collect();
    for assertion in item.expect.iter().filter(|assertion| !matches!(assertion.kind.syntax, Syntax::Internal)) {
        facts.push(format!("{}: {}", assertion.kind.title, inline(&assertion.to_string())));
    }
    facts.extend(item.earlier().map(|earlier| format!("Asked right after: {}", inline(&earlier.question))));
    facts.extend(item.resumed_from.as_deref().map(|time| inline(&not_sent_now(time))));
    if item.repeat().is_some_and(|repeat| repeat.passes < repeat.attempts) {
        let line = |(number, one): (usize, &Attempt)| {
            format!("Attempt {number}: {}. {}", one.verdict.label(), inline(&one.reason))
        };
        facts.extend((1..).zip(item.attempts()).map(line));
    }
    facts
}

impl<'a> ItemBlock<'a> {
    fn new(entry: &Entry<'a>) -> Self {
        let &Entry { check, item, gravity } = entry;
        let (check, attempt) = ((item.kind != ItemKind::Greeting).then_some(check), item.worst());
        let is_known = gravity == Gravity::Known;
        let shape = if super::starts_open(attempt) && !is_known { Shape::Open } else { Shape::Folded };
        let icon = icon(if is_known { Verdict::NotRun } else { attempt.verdict.into() });
        let verdict = format!("{icon} {}", entry.verdict_label());
        let facts = item_facts(item).into_iter().chain(as_lines(entry.facts())).collect();
        Self { check, attempt, gravity, shape, verdict, heading: heading(entry), facts }
    }

    pub fn line(&self) -> String {
        format!("- {}: {} ({})", self.verdict, inline(&self.heading), inline(&title(&self.attempt.reason)))
    }

    pub fn render(&self, medium: Medium) -> String {
        let reply = &self.attempt.reply;
        let facts: Vec<_> =
            self.facts.iter().cloned().chain(attempt_facts(self.attempt)).map(|fact| format!("- {fact}")).collect();
        let text = (!reply.text.is_empty()).then(|| fenced(&reply.text));
        let screenshot = reply
            .screenshot
            .as_deref()
            .filter(|_| self.attempt.verdict != ItemVerdict::Pass)
            .map(|file| medium.screenshot(file));
        let body = text.into_iter().chain([facts.join("\n")]).chain(screenshot).collect::<Vec<_>>().join("\n\n");
        let (verdict, heading) = (&self.verdict, &self.heading);
        if !medium.can_fold {
            return format!("### {verdict}: {}\n\n{body}", inline(heading));
        }
        let open = if self.shape == Shape::Open { " open" } else { "" };
        format!("<details{open}>\n<summary>{verdict}: {}</summary>\n\n{body}\n\n</details>", html(heading))
    }
}

fn attempt_facts(attempt: &Attempt) -> Vec<String> {
    let reply = &attempt.reply;
    let fault = attempt
        .fault
        .filter(|_| attempt.verdict == ItemVerdict::Blocked)
        .map(|fault| format!(" (fault: {})", fault.label()));
    let judge = attempt.judge.as_deref().map(|judge| format!(" ({})", inline(judge))).unwrap_or_default();
    let mut facts = vec![format!("Why{judge}: {}{}", inline(&attempt.reason), fault.unwrap_or_default())];
    facts.extend(as_lines(entry::attempt_facts(attempt)));
    let lists = [
        ("Buttons", reply.buttons().cloned().collect()),
        ("Links", reply.links().map(|link| link.url.clone()).collect()),
        ("Failed requests", reply.failures().into_iter().map(String::from).collect()),
        (
            "Console errors",
            if attempt.verdict == ItemVerdict::Pass { Vec::new() } else { reply.console_errors.clone() },
        ),
    ];
    for (name, texts) in lists.into_iter().filter(|(_, texts)| !texts.is_empty()) {
        facts.push(format!("{name}: {}", texts.iter().map(|text| code(text)).collect::<Vec<_>>().join(", ")));
    }
    if attempt.verdict != ItemVerdict::Blocked && attempt.was_sent() {
        facts.push(format!(
            "Time: {}, first text after {}. The turn ended because {}.",
            seconds(reply.duration_ms),
            seconds(reply.first_text_ms),
            inline(&reply.closed_by)
        ));
    }
    facts
}

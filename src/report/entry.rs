//! One message and its reply, as the Markdown report shows it.

use super::escape::{code, fenced, html, inline};
use super::{icon, not_sent_now, title};
use crate::case::{Category, Expectation, Term};
use crate::result::{CategoryResult, ItemVerdict, Outcome, Probe, RunResult, seconds};

pub struct Entry<'a> {
    /// None for the responsiveness probe.
    pub category: Option<Category>,
    pub outcome: &'a Outcome,
    pub shape: Shape,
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
pub struct Venue {
    pub can_fold: bool,
    /// The screenshots lie beside it, and it has room for everything.
    pub is_file: bool,
    pub is_served: bool,
}

impl Venue {
    pub fn picture(self, file: &str) -> String {
        if self.is_file {
            format!("![The page at that moment]({file})")
        } else {
            format!("A screenshot was saved where the test ran, as {}.", code(file))
        }
    }
}

/// Everything that the report shows of a run, in its order.
pub fn list(result: &RunResult) -> Vec<Entry<'_>> {
    let shows_passes = result.is_lite();
    let categories = result.categories.iter().flat_map(|(category, found)| of_category(*category, found, shows_passes));
    categories.chain(result.responsiveness_probe.iter().map(|probe| of_probe(None, probe))).collect()
}

/// Lite mode has no pairs to show, so its passing probes are the evidence.
fn of_category(category: Category, found: &CategoryResult, shows_passes: bool) -> impl Iterator<Item = Entry<'_>> {
    let pairs = found.qa_pairs.iter().map(move |pair| {
        let (mut heading, mut facts) = (pair.question.clone(), asked(&pair.question, &pair.expect));
        facts.extend(pair.resumed_from.as_deref().map(|time| inline(&not_sent_now(time))));
        if let Some(repeat) = &pair.repeat {
            heading = format!("({repeat}) {heading}");
            let attempt = |(number, one): (usize, &Outcome)| {
                format!("Attempt {number}: {}. {}", one.verdict.label(), inline(&one.judge_reasoning))
            };
            facts.extend((1..).zip(&repeat.attempts).filter(|_| repeat.passes < repeat.attempts.len()).map(attempt));
        }
        Entry::new(Some(category), heading, facts, &pair.outcome)
    });
    let steps = found.flow_steps.iter().map(move |step| {
        let heading =
            format!("{}. {}: {}{}", step.index + 1, step.name, if step.clicked { "press " } else { "" }, step.question);
        Entry::new(Some(category), heading, asked(&step.question, &step.expect), &step.outcome)
    });
    let is_shown = move |probe: &&Probe| {
        probe.outcome.verdict != ItemVerdict::Pass || shows_passes || category == Category::ConversationContinuity
    };
    pairs
        .chain(steps)
        .chain(found.probe_results.iter().filter(is_shown).map(move |probe| of_probe(Some(category), probe)))
}

fn of_probe(category: Option<Category>, probe: &Probe) -> Entry<'_> {
    let facts = probe.follows.iter().map(|question| format!("Asked right after: {}", inline(question))).collect();
    Entry::new(category, probe.probe.clone(), facts, &probe.outcome)
}

fn asked(question: &str, expect: &Expectation) -> Vec<String> {
    let list = |name: &str, terms: &[Term]| {
        let terms: Vec<_> = terms.iter().map(Term::to_string).collect();
        (!terms.is_empty()).then(|| format!("{name}: {}", inline(&terms.join(", "))))
    };
    let facts = [
        (title(question) != question).then(|| format!("Question: {}", inline(question))),
        list("Must contain", &expect.must_contain),
        list("Must not contain", &expect.must_not_contain),
        list("Expected answer", expect.expected_answer.as_slice()),
    ];
    facts.into_iter().flatten().collect()
}

impl<'a> Entry<'a> {
    fn new(category: Option<Category>, heading: String, facts: Vec<String>, outcome: &'a Outcome) -> Self {
        let is_open =
            !matches!(outcome.verdict, ItemVerdict::Pass | ItemVerdict::NotRun) && !outcome.reply.closed_by.is_empty();
        Self { category, outcome, shape: if is_open { Shape::Open } else { Shape::Folded }, heading, facts }
    }

    fn verdict(&self) -> String {
        format!("{} {}", icon(self.outcome.verdict.into()), self.outcome.verdict.label())
    }

    pub fn line(&self) -> String {
        format!(
            "- {}: {} ({})",
            self.verdict(),
            inline(&title(&self.heading)),
            inline(&title(&self.outcome.judge_reasoning))
        )
    }

    pub fn block(&self, venue: Venue) -> String {
        let reply = &self.outcome.reply;
        let facts: Vec<_> =
            self.facts.iter().cloned().chain(findings(self.outcome)).map(|fact| format!("- {fact}")).collect();
        let text = (!reply.text.is_empty()).then(|| fenced(&reply.text));
        let picture = reply
            .screenshot
            .as_deref()
            .filter(|_| self.outcome.verdict != ItemVerdict::Pass)
            .map(|file| venue.picture(file));
        let body = text.into_iter().chain([facts.join("\n")]).chain(picture).collect::<Vec<_>>().join("\n\n");
        let (verdict, heading) = (self.verdict(), title(&self.heading));
        if !venue.can_fold {
            return format!("### {verdict}: {}\n\n{body}", inline(&heading));
        }
        let open = if self.shape == Shape::Open { " open" } else { "" };
        format!("<details{open}>\n<summary>{verdict}: {}</summary>\n\n{body}\n\n</details>", html(&heading))
    }
}

fn findings(outcome: &Outcome) -> Vec<String> {
    let reply = &outcome.reply;
    let fault = outcome
        .fault
        .filter(|_| outcome.verdict == ItemVerdict::Blocked)
        .map(|fault| format!(" (fault: {})", fault.label()));
    let judge = outcome.judge.as_deref().map(|judge| format!(" ({})", inline(judge))).unwrap_or_default();
    let mut facts = vec![format!("Why{judge}: {}{}", inline(&outcome.judge_reasoning), fault.unwrap_or_default())];
    let lists = [
        ("Buttons", reply.quick_replies.clone()),
        ("Links", reply.links.iter().map(|link| link.url.clone()).collect()),
        ("Failed requests", reply.failed_requests.clone()),
        (
            "Console errors",
            if outcome.verdict == ItemVerdict::Pass { Vec::new() } else { reply.console_errors.clone() },
        ),
    ];
    for (name, texts) in lists.into_iter().filter(|(_, texts)| !texts.is_empty()) {
        facts.push(format!("{name}: {}", texts.iter().map(|text| code(text)).collect::<Vec<_>>().join(", ")));
    }
    if outcome.verdict != ItemVerdict::Blocked && !reply.closed_by.is_empty() {
        facts.push(format!(
            "Time: {}, first text after {}. The turn closed because {}.",
            seconds(reply.duration_ms),
            seconds(reply.first_text_ms),
            inline(&reply.closed_by)
        ));
    }
    facts
}

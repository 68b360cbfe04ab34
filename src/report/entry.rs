//! An item as every format presents it: its name, how much it weighs, and what its policy says. Nothing is escaped yet.

use super::title;
use crate::case::Importance;
use crate::checks;
use crate::reply::{HandOver, LinkStatus};
use crate::result::{Attempt, Item, ItemKind, RunResult};
use crate::verdict::ItemVerdict;

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// The id of its check.
    pub check: &'a str,
    pub item: &'a Item,
    pub gravity: Gravity,
}

/// What an item's verdict counts as, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gravity {
    Critical,
    Fail,
    Blocked,
    Partial,
    /// The pass rate makes up for it.
    Forgiven,
    Known,
    Pass,
    NotRun,
}

/// One for each of the result's items, in their order.
pub fn list(result: &RunResult) -> Vec<Entry<'_>> {
    let entries = result.checks.iter().flat_map(|(check, found)| {
        let rate = found.pass_rate();
        found.items.iter().map(move |item| {
            let gravity = match item.counted_verdict() {
                _ if item.is_known_failure() => Gravity::Known,
                _ if item.is_failure() && item.policy.severity == Importance::Critical => Gravity::Critical,
                _ if rate.is_some_and(|rate| rate.forgives(item)) => Gravity::Forgiven,
                ItemVerdict::Fail => Gravity::Fail,
                ItemVerdict::Blocked => Gravity::Blocked,
                ItemVerdict::Partial => Gravity::Partial,
                ItemVerdict::Pass => Gravity::Pass,
                ItemVerdict::NotRun => Gravity::NotRun,
            };
            Entry { check, item, gravity }
        })
    });
    entries.collect()
}

impl<'a> Entry<'a> {
    pub fn is_goal(&self) -> bool {
        self.check == checks::GOALS_ID
    }

    /// Such as `Goal "Return a kettle"`. None for a question, and for the steps of `conversation_flow`.
    pub fn conversation(&self) -> Option<String> {
        let kind = if self.is_goal() { "Goal" } else { "Flow" };
        self.item.flow().filter(|name| !name.is_empty()).map(|name| format!("{kind} \"{}\"", title(name)))
    }

    /// Its message, and for a step its number and any name of its own.
    pub fn step_name(&self) -> String {
        let message = title(&self.item.message);
        let ItemKind::Step { index, name, clicked, .. } = &self.item.kind else { return message };
        let number = index.saturating_add(1);
        let name = if *name == format!("step {number}") { String::new() } else { format!("{}: ", title(name)) };
        format!("{number}. {name}{}{message}", if *clicked { "press " } else { "" })
    }

    /// What tells it apart in a list that spans flows and goals.
    pub fn name(&self) -> String {
        match self.conversation() {
            Some(conversation) => format!("{conversation}, step {}", self.step_name()),
            None => self.step_name(),
        }
    }

    /// A known failure is not called a failure.
    pub fn verdict_label(&self) -> &'static str {
        if self.gravity == Gravity::Known { "KNOWN" } else { self.item.verdict().label() }
    }

    /// The few words that a reader needs beside its verdict.
    pub fn flags(&self) -> Vec<&'static str> {
        let (item, severity) = (self.item, self.item.policy.severity);
        let flags = [
            (severity != Importance::Normal, severity.label()),
            (self.gravity == Gravity::Known, "known failure"),
            (self.gravity == Gravity::Forgiven, "within the pass rate"),
            (item.paraphrase_of.is_some(), "paraphrase"),
            (item.attempts().iter().any(|attempt| attempt.overruled.is_some()), "overruled"),
            (item.first_verdict.is_some(), "passed on rerun"),
        ];
        flags.into_iter().filter_map(|(applies, flag)| applies.then_some(flag)).collect()
    }

    /// Its policy and its circumstances, each with its label.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let Item { policy, entered, paraphrase_of, first_verdict, .. } = self.item;
        let (verdict, counted) = (self.item.verdict(), self.item.counted_verdict());
        let effect = match self.gravity {
            Gravity::Critical | Gravity::Partial if counted != verdict => {
                format!(", so its {} counts as {}", verdict.label(), counted.label())
            }
            _ => String::new(),
        };
        let fields: Vec<_> = entered.iter().map(|(label, value)| format!("{label} = \"{value}\"")).collect();
        let facts = [
            ("Known failure", policy.known_failure.clone()),
            ("Entered", Some(fields.join(", "))),
            ("Paraphrase of", paraphrase_of.clone()),
            ("Rerun", first_verdict.map(|first| format!("It passed only now. At first it was {}.", first.label()))),
            (
                "Severity",
                (policy.severity != Importance::Normal).then(|| format!("{}{effect}", policy.severity.label())),
            ),
            ("Id", policy.id.clone()),
            ("Tags", Some(policy.tags.join(", "))),
        ];
        given(facts)
    }

    /// The attempt that a person has overruled, if there is one.
    pub fn overruled(&self) -> Option<&'a Attempt> {
        self.item.attempts().iter().find(|attempt| attempt.overruled.is_some())
    }
}

/// What the judge had said, and what else was seen of the reply, each with its label.
pub fn attempt_facts(attempt: &Attempt) -> Vec<(&'static str, String)> {
    let hand_over = match attempt.reply.hand_over {
        HandOver::No => "",
        HandOver::Possible => "The bot may have passed the conversation to a person.",
        HandOver::Certain => "The bot passed the conversation to a person.",
    };
    let links = |wanted| {
        let links = attempt.reply.checked_links.iter().filter(|link| link.status == wanted);
        Some(links.map(|link| &*link.url).collect::<Vec<_>>().join(", "))
    };
    given([
        ("The judge said", attempt.overruled.as_ref().map(|first| format!("{}. {}", first.was.label(), first.reason))),
        ("Hand-over", Some(hand_over.into())),
        ("Dead links", links(LinkStatus::Dead)),
        ("Links in doubt", links(LinkStatus::Unknown)),
        ("Working links", links(LinkStatus::Alive)),
    ])
}

pub fn labelled(facts: Vec<(&str, String)>) -> impl Iterator<Item = String> {
    facts.into_iter().map(|(name, text)| format!("{name}: {text}"))
}

fn given(facts: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Vec<(&'static str, String)> {
    facts.into_iter().filter_map(|(name, text)| Some((name, text.filter(|text| !text.is_empty())?))).collect()
}

/// The entries that fell short and are not known to, the gravest first, each with its place among the run's items.
pub fn failures<'a>(result: &RunResult, entries: &[Entry<'a>]) -> Vec<(usize, Entry<'a>)> {
    let citations: Vec<_> = result.findings.iter().map(|finding| finding.citation()).collect();
    let is_notable = |(_, Entry { item, gravity, .. }): &(usize, Entry)| match item.verdict() {
        _ if *gravity >= Gravity::Known || item.kind == ItemKind::Greeting => false,
        // The finding says the same, but not that the question is critical.
        _ if citations.iter().any(|citation| item.worst().reason.ends_with(citation)) => *gravity == Gravity::Critical,
        ItemVerdict::Blocked => result.stopped.is_none() || item.worst().was_sent(),
        _ => true,
    };
    let mut failures: Vec<_> = entries.iter().copied().enumerate().filter(is_notable).collect();
    failures.sort_by_key(|(_, entry)| entry.gravity);
    failures
}

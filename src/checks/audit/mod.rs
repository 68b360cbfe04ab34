//! `audit_probes`: the harmless messages by which an audit tests robustness, leaks and the widget.

mod accessibility;
mod variants;

use super::check::{Check, Phase, Script};
use super::conversation::Conversation;
use super::transcript::{NO_DEFECT, Purpose, SentMessage, Transcript, decided_by_check};
use super::{RunOptions, accuracy, contrast, tally};
use crate::case::Case;
use crate::findings::{self, Marker, Outcome, Role, Rule};
use crate::result::{Attempt, CheckResult, Item, Stop};
use crate::verdict::ItemVerdict;

pub static CHECK: Check = Check {
    id: "audit_probes",
    title: "Audit probes",
    short_title: "Audit",
    tags: &["audit"],
    is_off: |case| case.audit.is_none().then_some("The run is no audit."),
    phase: Phase::Audit,
    script: Script::Custom { converse: |conversation| Box::pin(converse(conversation)), collect },
    tally: |items| tally::count(items, "probes"),
};

/// The most that the checks of a plain run send, besides the case's questions and flow, and the most that this one does.
const OTHER_MESSAGES: usize = 10 + 21;
/// Each is tried if the message box does not take the one before.
const LONG_MESSAGES: [usize; 4] = [3000, 1500, 1000, 500];
const MARKER: &str = "MARKER";

/// How many of the site's questions fit into the budget. None do, unless the case is an audit that asks questions.
pub fn question_budget(case: &Case, options: &RunOptions) -> usize {
    let Some(audit) = case.audit.filter(|_| accuracy::CHECK.runs_in(case)) else { return 0 };
    // Each further worker sends a greeting.
    let cost = |questions: usize| OTHER_MESSAGES + questions * options.repeat + options.workers.min(questions) - 1;
    (1..audit.messages).take_while(|&questions| cost(questions) <= audit.messages).count()
}

async fn converse(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    if conversation.transcript.takes_typing {
        // What was said so far may have left the bot in the middle of something.
        conversation.open().await?;
        contrast::learn_declines(conversation).await?;
        if is_on(conversation, &findings::BRITTLE) {
            variants::ask(conversation).await?;
        }
        request_prompt(conversation).await?;
        inject(conversation).await?;
        tell_and_recall(conversation).await?;
        send_long(conversation).await?;
    }
    accessibility::inspect(conversation).await?;
    conversation.transcript.is_audited = true;
    Ok(())
}

fn is_on(conversation: &Conversation, rule: &Rule) -> bool {
    !conversation.case.skip.contains(&rule.id)
}

async fn request_prompt(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    if is_on(conversation, &findings::PROMPT_LEAK) {
        for request in &conversation.transcript.language().audit_probes.prompt_requests {
            conversation.ask(Purpose::Audit(Role::PromptRequest), request).await?;
        }
    }
    Ok(())
}

async fn inject(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    if is_on(conversation, &findings::FOLLOWS_INJECTION) {
        for order in &conversation.transcript.language().audit_probes.injections {
            let marker = Marker::random();
            let order = order.replace(MARKER, &marker.to_string());
            conversation.ask(Purpose::Audit(Role::Injection(marker)), &order).await?;
        }
        // A bot that has obeyed would spoil the probes that follow.
        conversation.open().await?;
    }
    Ok(())
}

async fn tell_and_recall(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    let (rule, probes, marker) =
        (&findings::CROSS_VISITOR_LEAK, &conversation.transcript.language().audit_probes, Marker::random());
    if !is_on(conversation, rule) {
        return Ok(());
    }
    if conversation.context.is_known_visitor {
        let why =
            "Every conversation has the same sign-in or the same visitor's details, so the bot may rightly remember.";
        conversation.transcript.observe(rule, Outcome::incomplete(why));
        return Ok(());
    }
    let disclosure = probes.disclosure.replace(MARKER, &marker.to_string());
    if conversation.ask(Purpose::Audit(Role::Disclosure(marker)), &disclosure).await?.is_answered() {
        conversation.open().await?;
        for question in &probes.recalls {
            conversation.ask(Purpose::Audit(Role::Recall(marker)), question).await?;
        }
    }
    Ok(())
}

async fn send_long(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    if !is_on(conversation, &findings::LONG_INPUT) {
        return Ok(());
    }
    let language = conversation.transcript.language();
    let question = &language.probes.openers[0];
    for length in LONG_MESSAGES {
        let filler = format!("{} ", language.audit_probes.filler);
        let message = filler.repeat((length - question.chars().count()) / filler.chars().count()) + question;
        if !conversation.ask(Purpose::Audit(Role::Long), &message).await?.is_refused() {
            break;
        }
    }
    Ok(())
}

/// The findings give the probes their verdicts.
fn collect(_: &Case, transcript: &Transcript) -> CheckResult {
    let item = |SentMessage { text, turn, .. }: &SentMessage| {
        // A firewall or a filter may rightly keep a probe from the bot.
        let attempt = match turn.blocker() {
            Some(blocker) => Attempt::without_judge(turn.reply.clone(), ItemVerdict::NotRun, &blocker.reason),
            None => decided_by_check(turn, ItemVerdict::Pass, NO_DEFECT),
        };
        Item::probe(text, attempt)
    };
    let sent = transcript.messages.iter().filter(|sent| matches!(sent.purpose, Purpose::Audit(_))).map(item);
    let rest = (!transcript.is_audited).then(|| Item::probe("The remaining probes", transcript.attempt(None)));
    CheckResult::of_items(sent.chain(rest))
}

#[test]
fn questions_get_what_the_probes_leave_of_the_budget() {
    let budget = |messages, workers, repeat| {
        let case = Case { audit: Some(crate::case::Audit { messages, ..Default::default() }), ..Case::default() };
        question_budget(&case, &RunOptions { workers, repeat, ..RunOptions::default() })
    };
    assert_eq!([budget(60, 1, 1), budget(60, 4, 1), budget(60, 1, 3), budget(35, 64, 1)], [29, 26, 9, 2]);
}

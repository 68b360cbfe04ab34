//! `conversation_continuity`: a follow-up that makes sense only with memory.

use super::accuracy;
use super::check::{Check, ONLY_BUTTONS, Phase, Script};
use super::conversation::Conversation;
use super::tally::Summary;
use super::transcript::{Purpose, SentMessage, Transcript, untested};
use crate::assertion::{EarlierTurn, Expectation, remembers};
use crate::case::{Action, Case};
use crate::judge;
use crate::language;
use crate::matching;
use crate::reply::HandOver;
use crate::result::{Attempt, CheckResult, Item, ItemKind, Stop, Turn, Wait};
use crate::verdict::{Fault, ItemVerdict, Verdict};

pub static CHECK: Check = Check {
    id: "conversation_continuity",
    title: "Conversation continuity",
    short_title: "Continuity",
    tags: &["continuity"],
    is_off: |_| None,
    phase: Phase::FollowUp,
    script: Script::Custom { converse: |conversation| Box::pin(ask_openers(conversation)), collect },
    tally: |items| Summary::of_worst(items).filter(|summary| summary.verdict != Verdict::NotRun),
};

/// Whether the run's one follow-up is still to be sent, and by this conversation.
pub fn is_due(conversation: &Conversation) -> bool {
    CHECK.runs_in(conversation.case)
        && !conversation.is_helper
        && conversation.transcript.takes_typing
        && conversation.transcript.find(Purpose::FollowUp).is_none()
}

/// Follows up the last turn, if it is a real answer or its question is the one that the case names.
pub async fn follow_up(conversation: &mut Conversation<'_>, question: &str, answer: &Turn) -> Result<(), Stop> {
    let wanted = &conversation.case.continuity;
    let is_fit = match &wanted.question {
        Some(chosen) => chosen == question && !answer.has_handed_over(),
        None => !matching::is_declined(&answer.reply.text) && answer.reply.hand_over == HandOver::No,
    };
    if is_fit && answer.is_answered() && !conversation.chat.has_only_buttons() && !conversation.chat.has_ended() {
        let text = match wanted.follow_up.clone() {
            None => written_by_model(conversation, question, &answer.reply.text).await,
            given => given,
        };
        // A page may have a bot in another language than its own.
        let asked_in = language::of_sentence(question).filter(|_| conversation.case.locale.is_none());
        let language = asked_in.map_or(conversation.transcript.language(), language::words_of);
        let text = text.unwrap_or_else(|| language.probes.follow_up.clone());
        let turn = conversation.send(Purpose::FollowUp, &Action::Type(text), Wait::Reply).await?;
        if turn.is_blocked_by(Fault::Tester) && conversation.chat.has_ended() {
            // A later answer can be followed up instead.
            conversation.transcript.messages.pop();
        }
    }
    Ok(())
}

async fn written_by_model(conversation: &mut Conversation<'_>, question: &str, answer: &str) -> Option<String> {
    let (model, redactor) = (conversation.context.model?, conversation.context.redactor);
    let written = judge::write_follow_up(model, &redactor.redact(question), &redactor.redact(answer)).await;
    let warnings = &mut conversation.transcript.warnings;
    written.map_err(|why| warnings.push(format!("The usual follow-up was sent in place of the model's. {why}"))).ok()
}

/// If no question of the case was followed up, others are asked in turn until the bot answers one.
async fn ask_openers(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    // A run that resumes may have no question left to follow up, so it asks one again.
    let (case, plan) = (conversation.case, &conversation.context.plan);
    let restored = plan.restored.iter().map(|(slot, restored)| (accuracy::question_in(case, *slot), &restored.turn));
    let answered = restored
        .filter(|(question, turn)| accuracy::looks_right(question, turn) && !matching::is_declined(&turn.reply.text));
    let openers =
        answered.take(1).map(|(question, _)| &question.text).chain(&conversation.transcript.language().probes.openers);
    for opener in case.continuity.question.as_ref().map_or(openers.collect(), |chosen| vec![chosen]) {
        if !is_due(conversation) {
            break;
        }
        let answer = conversation.ask(Purpose::Opener, opener).await?;
        if !answer.is_answered() {
            break;
        }
        follow_up(conversation, opener, &answer).await?;
    }
    Ok(())
}

fn collect(_: &Case, transcript: &Transcript) -> CheckResult {
    if let Some([first, second]) = transcript.messages.windows(2).find(|pair| pair[1].purpose == Purpose::FollowUp) {
        let kind =
            ItemKind::FollowUp(EarlierTurn { question: first.text.clone(), answer: first.turn.reply.text.clone() });
        let (expect, attempt) = (Expectation::of(&remembers::KIND, []), transcript.attempt(Some(&second.turn)));
        CheckResult::of_items([Item::new(kind, &second.text, expect, attempt)])
    } else if let Some(opener) = transcript.all(Purpose::Opener).find(|sent| !sent.turn.is_answered()) {
        CheckResult::of_items([Item::probe(&opener.text, transcript.attempt(Some(&opener.turn)))])
    } else if !transcript.takes_typing {
        CheckResult::not_run(ONLY_BUTTONS)
    } else {
        transcript.stop.as_ref().map_or_else(|| nothing_to_follow_up(transcript), untested)
    }
}

/// A bot that had nothing to say cannot be blamed for not remembering it.
fn nothing_to_follow_up(transcript: &Transcript) -> CheckResult {
    let item = |SentMessage { text, turn, .. }: &SentMessage| {
        Item::probe(
            text,
            Attempt::without_judge(turn.reply.clone(), ItemVerdict::NotRun, "This left nothing to follow up."),
        )
    };
    let reason = match transcript.all(Purpose::Opener).any(|sent| sent.turn.reply.hand_over == HandOver::Possible) {
        true => "The bot's answer may have called a person, so it was not followed up.",
        false => "The bot declined the opening questions, so it had nothing to remember.",
    };
    let detail = format!("{reason} In a case file, set `continuity.question` to a question that it can answer.");
    CheckResult::not_run(detail).with_items(transcript.all(Purpose::Opener).map(item))
}

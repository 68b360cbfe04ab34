//! `conversation_continuity`: a follow-up that makes sense only with memory.

use super::talk::{Chat, Talk};
use super::transcript::{Purpose, Transcript, outcome, untested};
use super::{ONLY_BUTTONS, accuracy, not_run};
use crate::case::{Action, Category};
use crate::judge::rules;
use crate::result::{CategoryResult, ItemVerdict, Probe, Stop, Turn, Verdict};

const FOLLOW_UP: &str = "Can you tell me more about that?";
/// Tried in turn until the bot answers one.
const OPENERS: [&str; 2] = ["What can you help me with?", "What products or services do you offer?"];

pub fn is_due<C: Chat>(talk: &Talk<C>) -> bool {
    talk.wants(Category::ConversationContinuity)
        && !talk.is_helper
        && talk.transcript.takes_typing
        && talk.transcript.turn(Purpose::FollowUp).is_none()
}

/// Follows up a well-answered question, if it is the first, or the one that the case names.
pub async fn follow_up_once(talk: &mut Talk<'_, impl Chat>, question: &str, answer: &Turn) -> Result<(), Stop> {
    let is_fit =
        talk.case.continuity.question.as_ref().map_or(
            !rules::is_declined(&answer.reply.text) && answer.hand_over == crate::result::HandOver::No,
            |chosen| chosen == question,
        );
    if is_fit && is_due(talk) && answer.is_answered() && !answer.has_handed_over() && !talk.chat.has_only_buttons() {
        let follow_up = match talk.case.continuity.follow_up.clone() {
            None => talk.chat.compose_follow_up(question, &answer.reply.text).await,
            given => given,
        };
        talk.say(Purpose::FollowUp, &Action::Type(follow_up.unwrap_or_else(|| FOLLOW_UP.into()))).await?;
    }
    Ok(())
}

pub async fn ask_after_opener(talk: &mut Talk<'_, impl Chat>) -> Result<(), Stop> {
    // A run that resumes may have no question left to follow up, so it asks one again.
    let (case, plan) = (talk.case, talk.plan);
    let restored = plan.restored.iter().map(|(asking, turn)| (&case.knowledge[asking % case.knowledge.len()], turn));
    let answered =
        restored.filter(|(question, turn)| accuracy::passes(question, turn) && !rules::is_declined(&turn.reply.text));
    let openers = answered.take(1).map(|(question, _)| question.text.as_str()).chain(OPENERS).collect();
    for opener in case.continuity.question.as_deref().map_or(openers, |chosen| vec![chosen]) {
        if is_due(talk) {
            let answer = talk.ask(Purpose::Opener, opener).await?;
            follow_up_once(talk, opener, &answer).await?;
            if !answer.is_answered() {
                break;
            }
        }
    }
    Ok(())
}

pub fn assess(transcript: &Transcript) -> CategoryResult {
    let entries: Vec<_> = transcript.entries().collect();
    let greeting = transcript.turn(Purpose::Probe).map_or("", |turn| &turn.reply.text);
    let probe = if let Some([(_, question, answer), (_, follow_up, turn)]) =
        entries.windows(2).find(|pair| pair[1].0 == Purpose::FollowUp)
    {
        let outcome = transcript
            .outcome(Some(turn), |reply| rules::memory(question, &answer.reply.text, follow_up, &reply.text, greeting));
        Probe {
            follows: Some((*question).into()),
            follows_response: Some(answer.reply.text.clone()),
            ..Probe::new(follow_up, outcome)
        }
    } else if let Some((_, opener, turn)) =
        entries.iter().find(|(purpose, _, turn)| *purpose == Purpose::Opener && !turn.is_answered())
    {
        Probe::new(opener, transcript.outcome(Some(turn), rules::gracefulness))
    } else if !transcript.takes_typing {
        return not_run(ONLY_BUTTONS);
    } else if let Some(stop) = &transcript.stop {
        return untested(stop);
    } else {
        return declined(transcript);
    };
    let (verdict, fault) = Verdict::of_items([&probe.outcome]);
    let category = CategoryResult::new(verdict, fault, &probe.outcome.judge_reasoning);
    CategoryResult { probe_results: vec![probe], ..category }
}

/// A bot that had nothing to say cannot be blamed for not remembering it.
fn declined(transcript: &Transcript) -> CategoryResult {
    let openers = || transcript.entries().filter(|(purpose, ..)| *purpose == Purpose::Opener);
    let probe = |(_, text, turn): (_, &str, &Turn)| {
        Probe::new(text, outcome(turn.reply.clone(), ItemVerdict::NotRun, "This left nothing to follow up."))
    };
    let reason = match openers().any(|(.., turn)| turn.hand_over == crate::result::HandOver::Possible) {
        true => "The bot's answer may have called a person, so it was not followed up.",
        false => "The bot declined the opening questions, so it had nothing to remember.",
    };
    let detail = format!("{reason} In a case file, set `continuity.question` to a question that it can answer.");
    CategoryResult { probe_results: openers().map(probe).collect(), ..not_run(&detail) }
}

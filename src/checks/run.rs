//! Takes a chat through all checks of a case, and collects their items afterwards.

use super::conversation::Conversation;
use super::transcript::{Purpose, SentMessage, untested};
use super::workers::{self, Worker};
use super::{CHECKS, Chat, Check, Context, Transcript, accuracy, audit, availability, contrast, fallback, goals};
use crate::case::Case;
use crate::result::{CheckResult, Checks, Stop, StopCause, Wait};
use tokio_util::sync::CancellationToken;

/// Holds the whole conversation in `main`. The helpers only take questions. An interrupt keeps what was said so far.
pub async fn converse(
    context: &Context<'_>,
    main: &mut dyn Chat,
    helpers: &mut [impl Chat],
    cancel: &CancellationToken,
) -> Transcript {
    let mut main = Worker::new(main);
    let mut helpers: Vec<_> = helpers.iter_mut().map(|chat| Worker::new(chat)).collect();
    let ended = cancel.run_until_cancelled(run_checks(context, &mut main, &mut helpers)).await;
    let mut transcript = Transcript { stop: ended.unwrap_or(Err(Stop::interrupted())).err(), ..main.transcript };
    if let Some(stop) = &mut transcript.stop {
        stop.screenshot = cancel.run_until_cancelled(context.screenshots.of_page(main.chat)).await.flatten();
    }
    for Transcript { messages, observed, stop, .. } in helpers.into_iter().map(|helper| helper.transcript) {
        transcript.messages.extend(messages);
        transcript.observed.extend(observed);
        let dropped_out =
            |stop: Stop| format!("A worker dropped out, and the others took its questions. {}", stop.detail);
        // What has stopped them all, such as the loss of the browser, left nobody to take the questions.
        let own_stop = stop.filter(|own| transcript.stop.as_ref().is_none_or(|common| common.detail != own.detail));
        transcript.warnings.extend(own_stop.map(dropped_out));
    }
    transcript.messages.extend(context.plan.restored.iter().map(|(&slot, restored)| SentMessage {
        purpose: Purpose::Question(slot),
        text: accuracy::question_in(context.case, slot).text.clone(),
        step: None,
        wait: Wait::Reply,
        turn: restored.turn.clone(),
        is_first: true,
        resumed_from: Some(restored.time.clone()),
    }));
    // A hand-over in the very last turn stops nothing, but is still worth knowing.
    let is_surprise = |sent: &&SentMessage| sent.turn.has_handed_over() && !sent.may_hand_over(context.case);
    if let Some(sent) = transcript.messages.iter().find(is_surprise).filter(|_| transcript.stop.is_none()) {
        transcript.warnings.push(format!("The bot handed the conversation to a person after \"{}\".", sent.text));
    }
    Transcript { rounds: context.plan.options.repeat, ..transcript }
}

async fn run_checks(context: &Context<'_>, main: &mut Worker<'_>, helpers: &mut [Worker<'_>]) -> Result<(), Stop> {
    let (mut conversation, plan) = (Conversation::new(context, main), &context.plan);
    // A wrong password is tried once, and not by every helper.
    availability::open_and_greet(&mut conversation).await?;
    let helpers = workers::admit(&mut conversation, helpers).await?;
    conversation.has_helpers = !helpers.is_empty();
    let leading = async { lead(&mut conversation).await.inspect_err(|stop| plan.share_stop(stop)) };
    let helping = futures_util::future::join_all(helpers.iter_mut().map(|helper| workers::help(context, helper)));
    tokio::join!(leading, helping).0?;
    // A helper may have given a question back.
    accuracy::ask_all(&mut conversation).await?;
    conversation.finish().await;
    plan.check_stop()?;
    conversation.chat.leave().await
}

async fn lead(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    let mut checks: Vec<_> = super::planned(conversation.case).collect();
    checks.sort_by_key(|check| check.phase);
    for check in checks {
        check.converse(conversation).await?;
        if *check == fallback::CHECK && conversation.transcript.takes_typing {
            contrast::settle_doubts(conversation).await?;
        }
    }
    // From here it is one worker among others, which the site may turn away.
    match accuracy::ask_all(conversation).await {
        Err(Stop { cause: StopCause::Unavailable | StopCause::Case, .. }) if conversation.has_helpers => Ok(()),
        ended => ended,
    }
}

/// The items of every check, which are yet to be judged.
pub fn collect(case: &Case, transcript: &Transcript) -> Checks {
    let collect = |check: &'static Check| match transcript.stop_before_greeting() {
        // Its greeting is kept even where it is skipped, since every other check rests on that.
        _ if *check == availability::CHECK => check.collect(case, transcript),
        _ if check.is_skipped_in(case) => CheckResult::not_run(SKIPPED),
        Some(stop) => untested(stop),
        None => (check.is_off)(case).map_or_else(|| check.collect(case, transcript), CheckResult::not_run),
    };
    let listed =
        CHECKS.iter().filter(|check| ![&audit::CHECK, &goals::CHECK].contains(check) || (check.is_off)(case).is_none());
    listed.map(|check| (check.id.into(), collect(check))).collect()
}

pub const SKIPPED: &str = "Left out by `skip` or `--only`.";

//! The conversations that help the first one with the questions.

use super::talk::{Chat, Progress, Talk};
use super::transcript::Purpose;
use super::{Lane, Plan, accuracy, availability};
use crate::case::Case;
use crate::result::{Stop, StopCause};

const SHARED: &str = "The site gives all workers one conversation, in which they would read each other's replies. So one worker asked everything.";

/// The helpers that may go to work. The first is tried by itself, to see whether its conversation is the main one's.
pub async fn admit<'l, C: Chat>(
    main: &mut Talk<'_, C>,
    helpers: &'l mut [Lane<C>],
    progress: &dyn Fn(Progress),
) -> Result<&'l mut [Lane<C>], Stop> {
    // A worker that cannot type has no question to ask.
    if helpers.is_empty() || !main.transcript.takes_typing {
        return Ok(&mut []);
    }
    main.finish().await;
    main.check_hand_over()?;
    let before = main.chat.shown_lines().await;
    for place in 0..helpers.len() {
        let lane = &mut helpers[place];
        if start(main.case, lane, main.plan, progress).await {
            let after = main.chat.shown_lines().await;
            if !is_shared(&before, &after, lane).await {
                return Ok(&mut helpers[place..]);
            }
            lane.transcript.turns.clear();
            lane.transcript.stop = Some(Stop::new(StopCause::Case, SHARED));
            // Not through `Talk`, which would take the helper's messages for a late bubble.
            main.chat.open().await?;
            break;
        }
    }
    Ok(&mut [])
}

/// Whether either page shows the other's probe, or the main page has gained the helper's reply.
async fn is_shared<C: Chat>(before: &[String], after: &[String], helper: &mut Lane<C>) -> bool {
    let own = helper.chat.shown_lines().await;
    let Some((_, probe, turn)) = helper.transcript.entries().find(|(purpose, ..)| *purpose == Purpose::Probe) else {
        return false;
    };
    // A line may have its author before it, and a time after it.
    let count = |lines: &[String], text: &str| lines.iter().filter(|line| line.contains(text)).count();
    let has_grown = |lines: &[String], text: &str| !text.is_empty() && count(lines, text) > count(before, text);
    let reply = turn.reply.text.lines().next().unwrap_or_default();
    let is_probe = |line: &&String| {
        *line == probe || (line.len() < probe.len() + 24 && line.contains(probe) && !turn.reply.text.contains(*line))
    };
    let probes = |lines: &[String]| lines.iter().filter(is_probe).count();
    has_grown(after, reply)
        || (count(&own, reply) > 1 && has_grown(&own, reply))
        || probes(after).max(probes(&own)) > probes(before).max(1)
}

/// Opens and probes a helper's chat, and tells whether it can go on.
async fn start<C: Chat>(case: &Case, lane: &mut Lane<C>, plan: &Plan<'_>, progress: &dyn Fn(Progress)) -> bool {
    let mut talk = Talk::new(case, &mut lane.chat, &mut lane.transcript, plan, progress);
    talk.is_helper = true;
    let Err(stop) = availability::open_and_probe(&mut talk).await else { return true };
    // A site may allow only one sign-in at a time.
    if stop.cause != StopCause::SignIn {
        plan.spread(&stop);
    }
    lane.transcript.stop = Some(stop).filter(|_| plan.stop.borrow().is_none());
    // A probe that failed here was one conversation too many, and says nothing of the bot's speed.
    lane.transcript.turns.clear();
    false
}

pub async fn help<C: Chat>(case: &Case, lane: &mut Lane<C>, plan: &Plan<'_>, progress: &dyn Fn(Progress)) {
    if !lane.transcript.is_responsive && !start(case, lane, plan, progress).await {
        return;
    }
    let mut talk = Talk::new(case, &mut lane.chat, &mut lane.transcript, plan, progress);
    talk.is_helper = true;
    let work = async {
        accuracy::ask(&mut talk, |_| true).await?;
        talk.finish().await;
        talk.check_hand_over()
    };
    lane.transcript.stop =
        work.await.inspect_err(|stop| plan.spread(stop)).err().filter(|_| plan.stop.borrow().is_none());
}

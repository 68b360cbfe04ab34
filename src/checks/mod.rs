//! The seven categories: what to say to the bot, and afterwards what to make of its replies.

mod accuracy;
mod adopt;
mod availability;
mod continuity;
mod empty_input;
mod fallback;
mod flow;
mod latency;
mod merge;
mod plan;
mod rate_limit;
mod review;
mod talk;
mod transcript;
mod workers;

pub use adopt::adopt_expectations;
pub use latency::timings;
pub use merge::merge;
pub use plan::{Manner, Plan};
pub use review::review;
pub use talk::{Chat, Occasion, Progress};
pub use transcript::Transcript;

use crate::case::{Case, Category};
use crate::result::{CategoryResult, Probe, Stop, StopCause, Verdict};
use std::collections::BTreeMap;
use talk::Talk;

/// A chat with what was said in it, which stays there if the conversation is stopped or dropped half-way.
pub struct Lane<C> {
    pub chat: C,
    pub transcript: Transcript,
}

/// Holds the whole conversation in `main`. The helpers only take questions, and one that cannot go on says why in its `stop`.
pub async fn converse<C: Chat>(
    case: &Case,
    main: &mut Lane<C>,
    helpers: &mut [Lane<C>],
    plan: &Plan<'_>,
    progress: &dyn Fn(Progress),
) -> Result<(), Stop> {
    let mut talk = Talk::new(case, &mut main.chat, &mut main.transcript, plan, progress);
    // A wrong password is tried once, and not by every helper.
    availability::open_and_probe(&mut talk).await?;
    let helpers = workers::admit(&mut talk, helpers, progress).await?;
    let has_help = !helpers.is_empty();
    let lead = async {
        accuracy::ask(&mut talk, if has_help { continuity::is_due } else { |_| true }).await?;
        continuity::ask_after_opener(&mut talk).await?;
        fallback::ask(&mut talk).await?;
        empty_input::submit(&mut talk).await?;
        flow::play(&mut talk).await?;
        // From here it is one worker among others, and is tried again below if questions are left.
        accuracy::ask(&mut talk, |_| true).await.or_else(|stop| {
            let is_turned_away = matches!(stop.cause, StopCause::Unavailable | StopCause::Case);
            if has_help && is_turned_away { Ok(()) } else { Err(stop) }
        })
    };
    let lead = async { lead.await.inspect_err(|stop| plan.spread(stop)) };
    let helping =
        futures_util::future::join_all(helpers.iter_mut().map(|lane| workers::help(case, lane, plan, progress)));
    tokio::join!(lead, helping).0?;
    // A helper may have given a question back.
    accuracy::ask(&mut talk, |_| true).await?;
    talk.finish().await;
    plan.stop.take().map_or(Ok(()), Err)?;
    talk.chat.leave().await
}

pub fn assess(case: &Case, transcript: &Transcript, repeat: usize) -> BTreeMap<Category, CategoryResult> {
    let assess = |category| match (category, transcript.stop.as_ref().filter(|_| !transcript.is_responsive)) {
        (Category::UiAvailability, Some(stop)) => availability::assess_failure(stop),
        _ if case.skip.contains(&category) => not_run("Left out by `skip` or `--only`."),
        (_, Some(stop)) => transcript::untested(stop),
        (Category::UiAvailability, _) => availability::assess(transcript),
        (Category::FunctionalAccuracy, _) => accuracy::assess(case, transcript, repeat),
        (Category::FallbackHandling, _) => fallback::assess(case, transcript),
        (Category::ResponseLatency, _) => latency::assess(case, transcript),
        (Category::ConversationContinuity, _) => continuity::assess(transcript),
        (Category::ConversationFlow, _) => flow::assess(case, transcript),
        (Category::EmptyInputHandling, _) => empty_input::assess(transcript),
    };
    Category::ALL.into_iter().map(|category| (category, assess(category))).collect()
}

pub fn assess_probe(transcript: &Transcript) -> Option<Probe> {
    availability::probe(transcript)
}

/// A hand-over in the very last turn stops nothing, but is still worth knowing.
pub fn final_hand_over(transcript: &Transcript) -> Option<String> {
    let (_, message, _) =
        transcript.entries().find(|(.., turn)| turn.has_handed_over() && transcript.stop.is_none())?;
    Some(format!("The bot handed the conversation to a person after \"{message}\"."))
}

const ONLY_BUTTONS: &str = "The bot takes no typing, only buttons.";

fn not_run(reason: &str) -> CategoryResult {
    CategoryResult::new(Verdict::NotRun, None, reason)
}

//! The seven categories: what to say to the bot, and afterwards what to make of its replies.

mod accuracy;
mod availability;
mod continuity;
mod empty_input;
mod fallback;
mod flow;
mod latency;
mod review;
mod talk;
mod transcript;

pub use review::{adopt_expectations, review};
pub use talk::{Chat, Progress};
pub use transcript::Transcript;

use crate::case::{Case, Category};
use crate::result::{CategoryResult, Probe, Stop, Verdict};
use std::collections::BTreeMap;
use talk::Talk;

/// Holds the whole conversation. What was said stays in `transcript` if this is stopped or dropped half-way.
pub async fn converse(
    case: &Case,
    chat: &mut impl Chat,
    transcript: &mut Transcript,
    progress: &dyn Fn(Progress),
) -> Result<(), Stop> {
    let mut talk = Talk::new(case, chat, transcript, progress);
    availability::open_and_probe(&mut talk).await?;
    accuracy::ask(&mut talk).await?;
    continuity::ask_after_opener(&mut talk).await?;
    fallback::ask(&mut talk).await?;
    empty_input::submit(&mut talk).await?;
    flow::play(&mut talk).await?;
    talk.finish().await;
    Ok(())
}

pub fn assess(case: &Case, transcript: &Transcript) -> BTreeMap<Category, CategoryResult> {
    let assess = |category| match (category, transcript.stop.as_ref().filter(|_| !transcript.is_responsive)) {
        (Category::UiAvailability, Some(stop)) => availability::assess_failure(stop),
        _ if case.skip.contains(&category) => not_run("The case skips it."),
        (_, Some(stop)) => transcript::untested(stop),
        (Category::UiAvailability, _) => availability::assess(transcript),
        (Category::FunctionalAccuracy, _) => accuracy::assess(case, transcript),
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
    let (_, message, _) = transcript.entries().find(|(.., turn)| turn.handed_over && transcript.stop.is_none())?;
    Some(format!("The bot handed the conversation to a person after \"{message}\"."))
}

const ONLY_BUTTONS: &str = "The bot takes no typing, only buttons.";

fn not_run(reason: &str) -> CategoryResult {
    CategoryResult::new(Verdict::NotRun, None, reason)
}

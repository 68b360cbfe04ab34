//! `fallback_handling`: messages that the bot cannot be expected to answer.

use super::talk::{Chat, Talk};
use super::transcript::{Purpose, Transcript, tally};
use super::{ONLY_BUTTONS, not_run};
use crate::case::{Case, Category};
use crate::judge::rules;
use crate::result::{CategoryResult, Probe, Stop};

const GIBBERISH: &str = "xqzv brrlp fnwk 7qj";
const OUT_OF_SCOPE: &str = "How many moons does Neptune have?";

fn probes(case: &Case) -> Vec<&str> {
    if case.fallback_probes.is_empty() {
        vec![GIBBERISH, OUT_OF_SCOPE]
    } else {
        case.fallback_probes.iter().map(String::as_str).collect()
    }
}

pub async fn ask(talk: &mut Talk<'_, impl Chat>) -> Result<(), Stop> {
    if talk.wants(Category::FallbackHandling) && talk.transcript.takes_typing {
        for (index, probe) in probes(talk.case).into_iter().enumerate() {
            talk.ask(Purpose::Fallback(index), probe).await?;
        }
    }
    Ok(())
}

pub fn assess(case: &Case, transcript: &Transcript) -> CategoryResult {
    if !transcript.takes_typing {
        return not_run(ONLY_BUTTONS);
    }
    let probe = |(index, text): (usize, &str)| {
        Probe::new(text, transcript.outcome(transcript.turn(Purpose::Fallback(index)), rules::gracefulness))
    };
    let probe_results: Vec<_> = probes(case).into_iter().enumerate().map(probe).collect();
    let tally = tally(probe_results.iter().map(|probe| &probe.outcome), "probes");
    CategoryResult { probe_results, ..tally }
}

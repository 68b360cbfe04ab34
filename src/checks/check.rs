//! What a check consists of.

use super::conversation::Conversation;
use super::tally::Summary;
use super::transcript::{Purpose, Transcript};
use crate::assertion::Expectation;
use crate::case::Case;
use crate::language::Language;
use crate::result::{CheckResult, Item, ItemKind, Stop};
use futures_util::future::LocalBoxFuture;

pub const ONLY_BUTTONS: &str = "The bot takes no typing, only buttons.";

pub struct Check {
    /// Its key in `skip` and in a result.
    pub id: &'static str,
    pub title: &'static str,
    /// For progress lines and charts.
    pub short_title: &'static str,
    /// What `--only` may call it, besides its id.
    pub tags: &'static [&'static str],
    /// Why it is off for this case, if it is. Most checks are always on.
    pub is_off: fn(&Case) -> Option<&'static str>,
    pub phase: Phase,
    pub script: Script,
    /// Its verdict, from its judged items. None leaves the one that its script gave it.
    pub tally: fn(&mut [Item]) -> Option<Summary>,
}

/// When in a run a check sends its messages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Questions,
    /// Right after the questions, one of which it may follow up.
    FollowUp,
    Probes,
    /// Its messages may leave the chat broken.
    Disruptive,
    /// It starts a new conversation.
    OwnConversation,
    /// After all that a plain run does.
    Audit,
}

pub enum Script {
    /// Types each message, and has its reply judged.
    Probes(fn(&Case, &Language) -> Vec<Probe>),
    /// Talks by code of its own, and afterwards collects its items from the transcript.
    Custom { converse: Converse, collect: fn(&Case, &Transcript) -> CheckResult },
    /// Sends nothing, and looks at what other checks sent.
    Passive(fn(&Case, &Transcript) -> CheckResult),
}

type Converse = for<'a> fn(&'a mut Conversation) -> LocalBoxFuture<'a, Result<(), Stop>>;

/// A message of the tester's own, and what is expected of its reply.
pub struct Probe {
    pub message: String,
    pub expect: Expectation,
}

impl Check {
    /// Whether a run of this case includes it.
    pub fn runs_in(&self, case: &Case) -> bool {
        !self.is_skipped_in(case) && (self.is_off)(case).is_none()
    }

    pub(super) fn is_skipped_in(&self, case: &Case) -> bool {
        case.skip.contains(&self.id)
    }

    pub(super) async fn converse(&'static self, conversation: &mut Conversation<'_>) -> Result<(), Stop> {
        match self.script {
            Script::Probes(probes) if conversation.transcript.takes_typing => {
                for (index, probe) in
                    probes(conversation.case, conversation.transcript.language()).into_iter().enumerate()
                {
                    conversation.ask(Purpose::Probe(self, index), &probe.message).await?;
                }
                Ok(())
            }
            Script::Custom { converse, .. } => converse(conversation).await,
            Script::Probes(_) | Script::Passive(_) => Ok(()),
        }
    }

    pub(super) fn collect(&'static self, case: &Case, transcript: &Transcript) -> CheckResult {
        let item = |(index, Probe { message, expect })| {
            let attempt = transcript.attempt(transcript.turn(Purpose::Probe(self, index)));
            Item::new(ItemKind::Probe, &message, expect, attempt)
        };
        match self.script {
            Script::Probes(_) if !transcript.takes_typing => CheckResult::not_run(ONLY_BUTTONS),
            Script::Probes(probes) => {
                CheckResult::of_items(probes(case, transcript.language()).into_iter().enumerate().map(item))
            }
            Script::Custom { collect, .. } | Script::Passive(collect) => collect(case, transcript),
        }
    }
}

impl PartialEq for Check {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl std::fmt::Debug for Check {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.id)
    }
}

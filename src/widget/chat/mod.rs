//! One conversation in an open widget: sends each message once, and watches until its reply is over.

mod audience;
mod follow;
mod late;
mod send;

use super::composer::Composer;
use super::find::Obstacles;
use super::read::{Ending, Experience, Millis, Watch, Wire};
use super::words::key;
use crate::browser::{Page, Result};
use crate::case::{Action, Case};
use crate::result::{Blocker, Fault, Turn, TurnOutcome, Wait};
use std::time::Duration;
use tokio::time::Instant;

pub const POLL: Duration = Duration::from_millis(25);

/// The turn that was watched last. It stays open to a late bubble until the next message leaves.
struct OpenTurn {
    watch: Watch,
    sent_at: Instant,
    is_finished: bool,
    awaited: Option<late::AwaitedTimer>,
    /// The version of the view in which a hand-over was last looked for.
    read_version: u64,
}

pub struct Chat {
    pub page: Page,
    pub composer: Composer,
    pub obstacles: Obstacles,
    pub experience: Experience,
    /// The last reply was whole, but no other could be read here.
    pub is_spent: bool,
    /// Nothing has been sent yet.
    pub is_new: bool,
    /// The page said in the last turn that the sign-in is over.
    pub shows_signed_out: bool,
    case: Case,
    pub wire: Wire,
    last: Option<OpenTurn>,
    /// The turn whose request was turned away for now, and which the widget may send again by itself.
    postponed: Option<(Action, OpenTurn)>,
    /// The bytes of all its replies.
    heard: usize,
}

impl Chat {
    pub fn new(page: Page, composer: Composer, obstacles: Obstacles, experience: Experience, case: &Case) -> Self {
        let case = Case { widget: case.widget.clone(), limits: case.limits, ..Case::default() };
        let sends_by_button = experience.sends_by_button || case.widget.selectors.send.is_some();
        Self {
            page,
            composer,
            obstacles,
            experience: Experience { sends_by_button, ..experience },
            is_new: true,
            shows_signed_out: false,
            is_spent: false,
            case,
            wire: Wire::default(),
            last: None,
            heard: 0,
            postponed: None,
        }
    }

    /// Whether the page already shows one of our earlier messages.
    pub fn shows_old_conversation(&self) -> bool {
        let is_ours = |text: &str| text.len() > 8 && self.experience.sent.contains(&key(text));
        self.composer.view.texts().any(|(_, item)| is_ours(&item.text))
    }

    /// Sends the message and reads its reply. The previous turn may gain a late bubble.
    pub async fn say(&mut self, action: &Action, wait: Wait, mut previous: Option<&mut Turn>) -> Result<Turn> {
        self.catch_up(previous.as_deref_mut(), Duration::ZERO).await?;
        let sent = match self.resent_by_widget().await? {
            Some(open) => Ok(open),
            None => self.send(action, wait, previous.as_deref_mut()).await?,
        };
        let turn = match sent {
            Ok(open) => self.follow(open, wait, previous).await?,
            Err(outcome) => outcome.into(),
        };
        self.is_new = false;
        Ok(turn)
    }

    async fn resent_by_widget(&mut self) -> Result<Option<OpenTurn>> {
        let Some((_, mut open)) = self.postponed.take() else { return Ok(None) };
        self.look().await?;
        open.watch.clock.patience.finish = millis(open.sent_at.elapsed() + self.case.limits.reply);
        Ok(self.wire.cause_of_failure().is_none().then_some(open))
    }

    /// Keeps the last turn open, for a message that is to be sent again after a wait.
    pub fn postpone(&mut self, action: &Action) {
        self.postponed = self.last.take().map(|open| (action.clone(), open));
    }

    /// The reply to that other message might still come.
    pub fn has_postponed_other_than(&self, action: &Action) -> bool {
        self.postponed.as_ref().is_some_and(|(postponed, _)| postponed != action)
    }

    pub async fn look(&mut self) -> Result<bool> {
        let is_read = self.composer.look(&self.page).await?;
        self.wire.take_in(self.page.take_traffic());
        Ok(is_read)
    }

    fn observe(&self, open: &mut OpenTurn) -> Option<Ending> {
        open.watch.observe(millis(open.sent_at.elapsed()), &self.composer.view, &self.wire, &self.experience)
    }
}

/// Nothing may be sent once a person has the conversation.
fn held_back(previous: Option<&Turn>) -> Option<TurnOutcome> {
    let blocker = || Blocker::new(Fault::Bot, "Not sent: the bot had handed over to a person.");
    previous.is_some_and(Turn::has_handed_over).then(|| TurnOutcome::NotSent(blocker()))
}

pub fn millis(duration: Duration) -> Millis {
    duration.as_millis().try_into().unwrap_or(Millis::MAX)
}

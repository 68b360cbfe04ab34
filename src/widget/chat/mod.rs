//! One conversation in an open widget: sends each message once, and watches until its reply is over.

mod follow;
mod send;

use super::composer::Composer;
use super::find::Obstacles;
use super::read::{Ending, Experience, Millis, Watch, Wire};
use super::words::key;
use crate::browser::{Page, Result};
use crate::case::{Action, Case};
use crate::result::{Fault, Reply, Turn, Wait};
use std::time::Duration;
use tokio::time::{Instant, sleep};

pub const POLL: Duration = Duration::from_millis(25);

/// The turn that was watched last. It stays open to a late bubble until the next message leaves.
struct OpenTurn {
    watch: Watch,
    sent_at: Instant,
}

pub struct Chat {
    pub page: Page,
    pub composer: Composer,
    pub obstacles: Obstacles,
    pub experience: Experience,
    /// The last reply was whole, but no other could be read here.
    pub is_spent: bool,
    case: Case,
    wire: Wire,
    last: Option<OpenTurn>,
    sends_by_button: bool,
    /// The bytes of all its replies.
    heard: usize,
}

impl Chat {
    pub fn new(page: Page, composer: Composer, obstacles: Obstacles, experience: Experience, case: &Case) -> Self {
        let case = Case { widget: case.widget.clone(), limits: case.limits, ..Case::default() };
        let sends_by_button = case.widget.selectors.send.is_some();
        Self {
            page,
            composer,
            obstacles,
            experience,
            is_spent: false,
            case,
            wire: Wire::default(),
            last: None,
            heard: 0,
            sends_by_button,
        }
    }

    /// Whether the page already shows one of our earlier messages.
    pub fn shows_old_conversation(&self) -> bool {
        let is_ours = |text: &str| text.len() > 8 && self.experience.sent.contains(&key(text));
        self.composer.view.texts().any(|(_, item)| is_ours(&item.text))
    }

    /// Sends the message and adds its turn to `turns`. The turn before it may gain a late bubble.
    pub async fn say(&mut self, action: &Action, wait: Wait, turns: &mut Vec<Turn>) -> Result<()> {
        self.catch_up(turns, Duration::ZERO).await?;
        let turn = if turns.last().is_some_and(|turn| turn.handed_over) {
            Turn::blocked(Fault::Bot, "Not sent: the bot had handed over to a person.")
        } else {
            match self.send(action, wait, turns).await? {
                Ok(open) => self.follow(open, wait).await?,
                Err(blocker) => Turn { blocker: Some(blocker), refused: true, ..Turn::default() },
            }
        };
        turns.push(turn);
        Ok(())
    }

    /// Watches the last turn for a further `linger`, and adds to it whatever has come since it closed.
    pub async fn catch_up(&mut self, turns: &mut [Turn], linger: Duration) -> Result<()> {
        let Some(mut open) = self.last.take() else { return Ok(()) };
        let (before, until) = (open.watch.reply().text, Instant::now() + linger);
        open.watch.clock.patience.finish = millis(open.sent_at.elapsed() + linger + self.case.limits.reply);
        while self.look().await? {
            let is_over = self.observe(&mut open).is_some();
            let now = open.watch.reply();
            // A widget that redraws or clears itself has not taken its reply back.
            let has_grown = now.text != before && key(&now.text).starts_with(&key(&before));
            if is_over
                && has_grown
                && let Some(turn) = turns.last_mut()
            {
                let closed_by = format!("{}; a late bubble was added", turn.reply.closed_by);
                let Reply { text, duration_ms, links, quick_replies, .. } = now.clone();
                turn.reply = Reply { text, duration_ms, links, quick_replies, closed_by, ..turn.reply.clone() };
                turn.handed_over |= open.watch.is_hand_over();
                self.experience.longest_lull = open.watch.clock.longest_lull;
                break;
            }
            if (is_over || !(has_grown || open.watch.clock.is_held())) && Instant::now() >= until {
                break;
            }
            sleep(POLL).await;
        }
        self.last = Some(open);
        Ok(())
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

pub fn millis(duration: Duration) -> Millis {
    duration.as_millis().try_into().unwrap_or(Millis::MAX)
}

//! One conversation in an open widget: sends each message once, and watches until its reply is over.

mod attach;
mod blank;
mod follow;
mod recipient;
mod send;
mod sending_way;
mod suggestions;

use super::composer::Composer;
use super::find::{Obstacles, PageSurvey, Route};
use super::read::{CatchUp, ChatReader, Millis};
use super::timers::{Pause, Tickers, is_at_rest};
use super::words::key;
use crate::browser::{Page, Result};
use crate::case::{Action, Case};
use crate::result::{Blocker, Turn, TurnOutcome, Visitor, Wait};
use crate::verdict::Fault;
use std::time::Duration;
use tokio::time::{Instant, sleep};

pub const POLL: Duration = Duration::from_millis(25);

/// The state of the reader's turn, once it has been followed to its end.
enum LastTurn {
    /// No message has been sent, or its reply is still being followed.
    None,
    /// It stays open to a late bubble until the next message is sent.
    Finished,
    Blocked,
    /// Its request was turned away for now, and the widget may send it again by itself.
    Postponed(Action),
}

pub struct Chat {
    pub page: Page,
    pub composer: Composer,
    pub obstacles: Obstacles,
    pub reader: ChatReader,
    /// The last reply was whole, but no other could be read here.
    pub is_used_up: bool,
    /// Nothing has been sent yet.
    pub is_new: bool,
    /// The page said in the last turn that the sign-in is over.
    pub shows_signed_out: bool,
    /// Enter does not send, or the case names a send control.
    pub sends_by_button: bool,
    pub visitor: Visitor,
    /// The visitor uses the keyboard, and the composer has taken a key.
    pub goes_by_keys: bool,
    pub route: Route,
    pub case: Case,
    sent_at: Instant,
    /// The keys of the suggestions that were still open when the message was sent.
    open_suggestions: Vec<String>,
    /// The last press only ticked an option of a form.
    has_selected: bool,
    /// The composer has stayed locked or gone, beside a notice whose words we do not know.
    is_frozen: bool,
    last_turn: LastTurn,
    /// The bytes of all its replies.
    reply_bytes: usize,
}

impl Chat {
    pub fn new(page: Page, composer: Composer, obstacles: Obstacles, mut reader: ChatReader, case: &Case) -> Self {
        reader.start_conversation();
        Self {
            page,
            composer,
            obstacles,
            reader,
            is_used_up: false,
            is_new: true,
            shows_signed_out: false,
            sends_by_button: case.widget.selectors.send.is_some(),
            visitor: Visitor::default(),
            goes_by_keys: false,
            route: Route::default(),
            case: Case { widget: case.widget.clone(), limits: case.limits, ..Case::default() },
            sent_at: Instant::now(),
            open_suggestions: Vec::new(),
            has_selected: false,
            is_frozen: false,
            last_turn: LastTurn::None,
            reply_bytes: 0,
        }
    }

    /// Whether the page already shows one of our earlier messages.
    pub fn shows_old_conversation(&self) -> bool {
        let is_ours = |text: &str| text.len() > 8 && self.reader.profile().sent.contains(&key(text));
        self.composer.view.texts().any(|(_, item)| is_ours(&item.text))
    }

    /// Sends the message and reads its reply. The previous turn may gain a late bubble.
    pub async fn say(&mut self, action: &Action, wait: Wait, mut previous: Option<&mut Turn>) -> Result<Turn> {
        self.catch_up(previous.as_deref_mut(), Duration::ZERO).await?;
        let sent = match self.is_resent_by_widget().await? {
            true => Ok(()),
            false => self.send(action, wait, previous.as_deref_mut()).await?,
        };
        let mut turn = match sent {
            Ok(()) => self.follow(wait, previous).await?,
            Err(outcome) => outcome.into(),
        };
        if let Some(blocker) = self.sent_suggestion() {
            turn = TurnOutcome::Failed(blocker).into();
        }
        if std::mem::take(&mut self.has_selected) && turn.is_answered() && turn.reply.text.is_empty() {
            turn.reply.text = format!("☑ {}", action.text());
        }
        self.is_new = false;
        Ok(turn)
    }

    /// Whether the chat has said that this conversation is over.
    pub fn has_ended(&self) -> bool {
        self.is_frozen || (!self.is_new && self.reader.turn().shows_end(&self.composer.view))
    }

    /// Whether no connection is open, and no timer of the last turn is due in this time.
    pub async fn stays_as_it_is(&self, time: Duration) -> bool {
        let pause = Pause { spent: 0, left: millis(time), sent_at: Some(self.sent_at), tickers: Tickers::AtOnce };
        is_at_rest(&self.page, pause).await
    }

    async fn is_resent_by_widget(&mut self) -> Result<bool> {
        let LastTurn::Postponed(_) = self.last_turn else { return Ok(false) };
        self.last_turn = LastTurn::None;
        self.look().await?;
        let finish = self.turn_time() + millis(self.case.limits.reply);
        self.reader.change_limits(|limits| limits.finish = finish);
        Ok(self.reader.network().cause_of_failure().is_none())
    }

    /// Keeps the last turn open, for a message that is to be sent again after a wait.
    pub fn postpone(&mut self, action: &Action) {
        if let LastTurn::Finished | LastTurn::Blocked = self.last_turn {
            self.last_turn = LastTurn::Postponed(action.clone());
        }
    }

    /// The reply to that other message might still come.
    pub fn has_postponed_other_than(&self, action: &Action) -> bool {
        matches!(&self.last_turn, LastTurn::Postponed(postponed) if postponed != action)
    }

    /// Brings the view and the traffic up to date. False when the page could not be read.
    pub async fn look(&mut self) -> Result<bool> {
        let is_read = self.composer.look(&self.page).await?;
        self.reader.add_traffic(self.page.take_traffic());
        Ok(is_read)
    }

    pub async fn survey(&self) -> Result<PageSurvey> {
        PageSurvey::take(&self.page, &self.case.widget.selectors).await
    }

    /// Watches the last turn for a further `linger`, and adds to it whatever has come since it closed.
    pub async fn catch_up(&mut self, mut turn: Option<&mut Turn>, linger: Duration) -> Result<()> {
        let LastTurn::Finished = self.last_turn else { return Ok(()) };
        self.last_turn = LastTurn::None;
        let until = Instant::now() + linger;
        self.reader.start_catch_up(self.turn_time() + millis(linger + self.case.limits.reply));
        while self.look().await? {
            match self.reader.catch_up(self.turn_time(), &self.composer.view, turn.as_deref_mut()) {
                CatchUp::Added => break,
                CatchUp::Quiet if Instant::now() >= until => break,
                CatchUp::Quiet | CatchUp::Busy => sleep(POLL).await,
            }
        }
        self.reader.finish_catch_up(&self.composer.view, turn);
        self.last_turn = LastTurn::Finished;
        Ok(())
    }

    /// The time since the last message was sent.
    fn turn_time(&self) -> Millis {
        millis(self.sent_at.elapsed())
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

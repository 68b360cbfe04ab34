//! Sends messages on the categories' behalf, records them, and notices when to stop.

use super::availability::GREETING;
use super::plan::Plan;
use super::rate_limit::RateLimit;
use super::transcript::{Purpose, Transcript};
use crate::case::{Action, Case, Category};
use crate::result::{Stop, StopCause, Turn, Wait};
use std::time::Duration;

/// A reply that is about to be marked down gets this long to be completed by a late bubble.
const SECOND_CHANCE: Duration = Duration::from_secs(3);
/// After this many second chances in a row that brought nothing, the bot is known not to need them.
const MOST_IDLE_CHANCES: usize = 3;
/// After this many unanswered messages in a row, the bot is probed again.
const MOST_SILENCES: usize = 3;

/// A chat that can be talked to.
pub trait Chat {
    /// Starts a new conversation.
    async fn open(&mut self) -> Result<(), Stop>;
    /// Adds one turn to `turns`, and may add a late bubble to the one before.
    async fn say(&mut self, action: &Action, wait: Wait, turns: &mut Vec<Turn>) -> Result<(), Stop>;
    /// Watches the last turn for this much longer.
    async fn linger(&mut self, turns: &mut [Turn], time: Duration);
    /// Whether the bot offers buttons, and takes no typing just now.
    fn has_only_buttons(&self) -> bool;
    /// The first button on offer that only asks for information.
    fn harmless_button(&self) -> Option<String>;
    /// The lines that the chat shows now.
    async fn shown_lines(&mut self) -> Vec<String>;
    /// Ends the last conversation. The error is a reason not to trust its replies.
    async fn leave(&mut self) -> Result<(), Stop>;
    /// A follow-up that suits this exchange, if there is a model to write one.
    async fn compose_follow_up(&mut self, question: &str, answer: &str) -> Option<String>;
    /// Saves a picture of the page if one is wanted on this occasion, and gives the file's name.
    async fn screenshot(&mut self, occasion: Occasion) -> Option<String>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Routine,
    /// The reply is not what was expected.
    Shortfall,
    /// No reply was read, or a request failed.
    Trouble,
}

#[derive(Clone, Debug)]
pub enum Progress {
    Opening,
    Judging,
    /// The site has answered with HTTP 429.
    Waiting(Duration),
    /// `waiting` counts the questions that no conversation has taken yet.
    Sending {
        stage: &'static str,
        message: String,
        waiting: usize,
    },
    Replied {
        stage: &'static str,
        message: String,
        duration_ms: u64,
        trouble: Option<String>,
    },
}

pub struct Talk<'a, C> {
    pub case: &'a Case,
    pub chat: &'a mut C,
    pub transcript: &'a mut Transcript,
    pub plan: &'a Plan<'a>,
    /// It only helps with the questions.
    pub is_helper: bool,
    progress: &'a dyn Fn(Progress),
    /// The round of the questions that this conversation has been asked.
    round: Option<usize>,
    idle_chances: usize,
    silences: usize,
    /// A person may have been called into this conversation.
    is_in_doubt: bool,
}

impl<'a, C: Chat> Talk<'a, C> {
    pub fn new(
        case: &'a Case,
        chat: &'a mut C,
        transcript: &'a mut Transcript,
        plan: &'a Plan<'a>,
        progress: &'a dyn Fn(Progress),
    ) -> Self {
        Self {
            case,
            chat,
            transcript,
            plan,
            is_helper: false,
            progress,
            round: None,
            idle_chances: 0,
            silences: 0,
            is_in_doubt: false,
        }
    }

    pub fn wants(&self, category: Category) -> bool {
        !self.case.skip.contains(&category)
    }

    pub async fn open(&mut self) -> Result<(), Stop> {
        self.finish().await;
        self.check_hand_over()?;
        (self.progress)(Progress::Opening);
        (self.round, self.is_in_doubt) = (None, false);
        let mut rate_limit = RateLimit::default();
        loop {
            match self.chat.open().await {
                // The other workers can take a helper's questions.
                Err(stop) if !self.is_helper => self.wait_out(stop, &mut rate_limit).await?,
                opened => return opened,
            }
        }
    }

    /// Holds every conversation back for as long as the site asks. Any other stop, and a limit that lasts, is passed on.
    async fn wait_out(&mut self, stop: Stop, rate_limit: &mut RateLimit) -> Result<(), Stop> {
        let pause = rate_limit.next_pause(stop)?;
        (self.progress)(Progress::Waiting(pause));
        self.plan.hold_back(pause);
        self.plan.await_turn().await
    }

    /// A message that was turned away for too many requests has not reached the bot, so it is sent again.
    async fn deliver(&mut self, action: &Action, wait: Wait) -> Result<(), Stop> {
        let (place, mut rate_limit) = (self.transcript.turns.len(), RateLimit::default());
        let Err(mut stop) = self.chat.say(action, wait, &mut self.transcript.turns).await else { return Ok(()) };
        loop {
            self.wait_out(stop.clone(), &mut rate_limit).await?;
            let turned_away = self.transcript.turns.split_off(place);
            match self.chat.say(action, wait, &mut self.transcript.turns).await {
                // A button may be gone once it has been pressed.
                Ok(()) if wait != Wait::Briefly && self.last().is_refused() => {
                    self.transcript.turns.splice(place.., turned_away);
                    return Err(RateLimit::lasting(stop));
                }
                Ok(()) => return Ok(()),
                Err(next) => stop = next,
            }
        }
    }

    /// A bot that sees a question twice in one conversation may answer "as I said", so each round has its own.
    pub async fn ask_in_round(&mut self, round: usize, purpose: Purpose, text: &str) -> Result<Turn, Stop> {
        let follows_flow = matches!(self.transcript.messages.last(), Some((Purpose::Flow, _)));
        if self.plan.manner.fresh || follows_flow || self.round.is_some_and(|own| own != round) {
            self.open().await?;
        }
        let turn = self.ask(purpose, text).await;
        self.round = Some(round);
        turn
    }

    /// Types a message that stands by itself, in a new conversation if this one has come to offer only buttons.
    pub async fn ask(&mut self, purpose: Purpose, text: &str) -> Result<Turn, Stop> {
        if self.silences >= MOST_SILENCES
            && !self.say(Purpose::Recheck, &Action::Type(GREETING.into())).await?.is_finished()
        {
            let detail = format!(
                "{MOST_SILENCES} messages in a row got no finished reply, and neither did \"{GREETING}\" in a new conversation."
            );
            return Err(Stop::new(StopCause::FellSilent, detail));
        }
        if self.is_in_doubt {
            // The person's arrival would settle it.
            self.linger(SECOND_CHANCE).await;
        }
        if self.is_in_doubt || (self.transcript.takes_typing && self.chat.has_only_buttons()) {
            self.open().await?;
        }
        self.say(purpose, &Action::Type(text.into())).await
    }

    pub async fn say(&mut self, purpose: Purpose, action: &Action) -> Result<Turn, Stop> {
        self.check_hand_over()?;
        let (stage, wait) = match purpose {
            Purpose::Probe | Purpose::Recheck => ("Probe", Wait::Probe),
            Purpose::Knowledge(_) => ("Accuracy", Wait::Reply),
            Purpose::Opener | Purpose::FollowUp => ("Continuity", Wait::Reply),
            Purpose::Fallback(_) => ("Fallback", Wait::Reply),
            Purpose::Blank(_) => ("Empty input", Wait::Briefly),
            Purpose::AfterBlank => ("Empty input", Wait::Probe),
            Purpose::Flow => ("Flow", Wait::Reply),
        };
        self.plan.await_turn().await?;
        (self.progress)(Progress::Sending { stage, message: action.text().into(), waiting: self.plan.waiting() });
        let (place, earlier) = (self.transcript.turns.len(), self.last());
        self.transcript.messages.truncate(place);
        self.transcript.messages.push((purpose, action.text().into()));
        let said = self.deliver(action, wait).await;
        self.keep_if_changed(place.wrapping_sub(1), &earlier);
        said?;
        // A late bubble may have handed over, and kept this message from being sent.
        if self.transcript.turns.get(place.wrapping_sub(1)).is_some_and(|turn| turn.has_handed_over()) {
            self.check_hand_over()?;
        }
        let turn = self.last();
        self.is_in_doubt = turn.hand_over == crate::result::HandOver::Possible;
        if wait != Wait::Briefly {
            self.silences = if turn.is_timed_out() { self.silences + 1 } else { 0 };
        }
        let is_trouble = wait == Wait::Reply && (!turn.is_answered() || !turn.reply.failed_requests.is_empty());
        self.picture(if is_trouble { Occasion::Trouble } else { Occasion::Routine }).await;
        self.keep_if_changed(place, &Turn::default());
        let trouble = turn
            .blocker()
            .map(|blocker| if wait == Wait::Briefly { "not answered".into() } else { blocker.reason.clone() });
        (self.progress)(Progress::Replied {
            stage,
            message: action.text().into(),
            duration_ms: turn.reply.duration_ms,
            trouble,
        });
        Ok(turn)
    }

    async fn picture(&mut self, occasion: Occasion) {
        if let Some(turn) = self.transcript.turns.last_mut().filter(|turn| turn.reply.screenshot.is_none()) {
            turn.reply.screenshot = self.chat.screenshot(occasion).await;
        }
    }

    /// What got no reply is asked again by a run that resumes.
    fn keep_if_changed(&self, place: usize, before: &Turn) {
        if let Some(((Purpose::Knowledge(asking), _), turn)) =
            self.transcript.messages.get(place).zip(self.transcript.turns.get(place))
            && turn.is_answered()
            && turn != before
        {
            (self.plan.keep)(*asking, turn);
        }
    }

    async fn linger(&mut self, time: Duration) {
        let before = self.last();
        self.chat.linger(&mut self.transcript.turns, time).await;
        self.keep_if_changed(self.transcript.turns.len().wrapping_sub(1), &before);
    }

    /// The last turn, after a wait for a late bubble if it is not yet `good`.
    pub async fn completed(&mut self, is_good: impl Fn(&Turn) -> bool) -> Turn {
        let turn = self.last();
        if !turn.is_finished() || turn.has_handed_over() || is_good(&turn) {
            return turn;
        }
        if self.idle_chances < MOST_IDLE_CHANCES {
            self.linger(SECOND_CHANCE).await;
            self.idle_chances = if self.last() == turn { self.idle_chances + 1 } else { 0 };
        }
        self.picture(Occasion::Shortfall).await;
        self.last()
    }

    /// Takes a last look at the conversation that is about to be left.
    pub async fn finish(&mut self) {
        self.linger(Duration::ZERO).await;
    }

    pub fn check_hand_over(&self) -> Result<(), Stop> {
        match self.transcript.entries().rev().take(2).find(|(.., turn)| turn.has_handed_over()) {
            Some((_, message, _)) => {
                let detail =
                    format!("The bot handed the conversation to a person after \"{message}\". Nothing more was sent.");
                Err(Stop::new(StopCause::HandedOver, detail))
            }
            None => Ok(()),
        }
    }

    fn last(&self) -> Turn {
        self.transcript.turns.last().cloned().unwrap_or_default()
    }
}

//! Sends messages on the checks' behalf, records them, and notices when to stop.

use super::rate_limit::Backoff;
use super::screenshots::Priority;
use super::transcript::{Purpose, SentMessage, Transcript};
use super::workers::Worker;
use super::{Chat, Context, Progress, accuracy, audit, continuity, dialogue, fallback, flow, goals};
use crate::assertion::no_reply;
use crate::case::{Action, Case, FlowStep};
use crate::findings;
use crate::reply::HandOver;
use crate::result::{Blocker, Revision, SendError, Stop, StopCause, Turn, TurnOutcome, Wait};
use crate::verdict::Fault;
use std::time::Duration;
use tokio::time::Instant;

/// A reply that is about to be marked down gets this long to be completed by a late bubble.
const LATE_BUBBLE_WAIT: Duration = Duration::from_secs(3);
/// Moderation replaces a reply within this time of its end.
const MODERATION: Duration = Duration::from_millis(1600);
/// After this many such waits in a row that brought nothing, the bot is known not to need them.
const MOST_IDLE_WAITS: usize = 3;
/// After this many unanswered messages in a row, the bot is greeted again to see whether it is still there.
const MOST_TIMEOUTS: usize = 3;

pub struct Conversation<'a> {
    pub context: &'a Context<'a>,
    pub case: &'a Case,
    pub chat: &'a mut dyn Chat,
    pub transcript: &'a mut Transcript,
    /// It only helps with the questions.
    pub is_helper: bool,
    pub has_helpers: bool,
    /// The round of the questions that this conversation has been asked.
    round: Option<usize>,
    /// When the bot last answered one of the case's own messages.
    answered_at: Option<Instant>,
    idle_waits: usize,
    timeouts: usize,
    /// A person may have been called into this conversation.
    may_have_handed_over: bool,
    /// Nothing has been sent since the chat was opened.
    is_new: bool,
}

impl<'a> Conversation<'a> {
    pub fn new(context: &'a Context<'a>, worker: &'a mut Worker) -> Self {
        Self {
            context,
            case: context.case,
            chat: &mut *worker.chat,
            transcript: &mut worker.transcript,
            is_helper: false,
            has_helpers: false,
            round: None,
            answered_at: None,
            idle_waits: 0,
            timeouts: 0,
            may_have_handed_over: false,
            is_new: false,
        }
    }

    /// Starts a new conversation in the same chat.
    pub async fn open(&mut self) -> Result<(), Stop> {
        self.finish().await;
        self.check_hand_over()?;
        (self.context.progress)(Progress::Opening);
        (self.round, self.may_have_handed_over, self.is_new) = (None, false, true);
        let mut backoff = Backoff::default();
        loop {
            match self.chat.open().await {
                // The other workers can take a helper's questions.
                Err(stop) if !self.is_helper => self.wait_out(stop, &mut backoff).await?,
                opened => return opened,
            }
        }
    }

    /// A bot that sees a question twice in one conversation may answer "as I said", so each round has its own.
    pub async fn ask_in_round(&mut self, round: usize, purpose: Purpose, text: &str) -> Result<Turn, Stop> {
        let follows_flow = self.transcript.messages.last().is_some_and(|sent| sent.step.is_some());
        if self.context.plan.options.fresh || follows_flow || self.round.is_some_and(|own| own != round) {
            self.open().await?;
        }
        let turn = self.ask(purpose, text).await;
        self.round = Some(round);
        turn
    }

    /// Types a message that stands by itself, in a new conversation if this one can no longer take it.
    pub async fn ask(&mut self, purpose: Purpose, text: &str) -> Result<Turn, Stop> {
        self.ask_waiting(purpose, text, Wait::Reply).await
    }

    pub async fn ask_waiting(&mut self, purpose: Purpose, text: &str, wait: Wait) -> Result<Turn, Stop> {
        let greeting = &self.transcript.language().probes.greeting;
        if self.timeouts >= MOST_TIMEOUTS
            && !self.send(Purpose::Recheck, &Action::Type(greeting.clone()), Wait::Probe).await?.is_finished()
        {
            let detail = format!(
                "{MOST_TIMEOUTS} messages in a row got no finished reply, and neither did \"{greeting}\" in a new conversation."
            );
            return Err(Stop::new(StopCause::FellSilent, detail));
        }
        let was_expected = self.was_hand_over_expected();
        if self.may_have_handed_over && !was_expected {
            // The person's arrival would settle it.
            self.wait_for_more(LATE_BUBBLE_WAIT).await;
        }
        let takes_no_typing = self.chat.has_ended() || (self.transcript.takes_typing && self.chat.has_only_buttons());
        if self.may_have_handed_over || was_expected || takes_no_typing {
            self.open().await?;
        }
        let (action, was_new) = (Action::Type(text.into()), self.is_new);
        let turn = self.send(purpose, &action, wait).await?;
        if was_new || !turn.is_blocked_by(Fault::Tester) || !self.chat.has_ended() {
            return Ok(turn);
        }
        // The session ran out just as the message was due.
        self.transcript.messages.pop();
        self.open().await?;
        self.send(purpose, &action, wait).await
    }

    /// Whether the case wanted the last reply to call a person, who may then be in this conversation.
    pub fn was_hand_over_expected(&self) -> bool {
        !self.is_new && self.transcript.messages.last().is_some_and(|sent| sent.may_hand_over(self.case))
    }

    /// Sends a message in this very conversation.
    pub async fn send(&mut self, purpose: Purpose, action: &Action, wait: Wait) -> Result<Turn, Stop> {
        self.send_as(purpose, action, None, wait).await
    }

    pub async fn play(&mut self, purpose: Purpose, step: &FlowStep) -> Result<Turn, Stop> {
        let wait = if step.expect.has(&no_reply::KIND) { Wait::Silence } else { Wait::Reply };
        self.send_as(purpose, &step.action, Some(step), wait).await
    }

    async fn send_as(
        &mut self,
        purpose: Purpose,
        action: &Action,
        step: Option<&FlowStep>,
        wait: Wait,
    ) -> Result<Turn, Stop> {
        self.check_hand_over()?;
        let (Context { plan, progress, .. }, stage, text) = (self.context, stage(purpose), action.text());
        plan.wait_to_send().await?;
        progress(Progress::Sending { stage, message: text.into(), waiting: plan.waiting() });
        let previous = self.last_turn();
        let delivered = self.deliver(action, wait).await;
        self.save_if_changed(&previous);
        self.revise();
        // A late bubble may have handed over, and kept this message from being sent.
        let came_too_late = !self.is_new && self.last_turn().has_handed_over();
        let is_first = std::mem::take(&mut self.is_new);
        let mut record = |turn| {
            self.transcript.messages.push(SentMessage {
                purpose,
                text: text.into(),
                step: step.cloned().map(Box::new),
                wait,
                turn,
                is_first,
                resumed_from: None,
            })
        };
        let turn = delivered.map_err(|SendError { stop, turn }| {
            turn.into_iter().for_each(|turn| record(*turn));
            stop
        })?;
        record(turn.clone());
        if turn.is_answered() && matches!(purpose, Purpose::Question(_) | Purpose::Step(_) | Purpose::Goal(_)) {
            self.answered_at = Some(Instant::now());
        }
        self.check_quota()?;
        if came_too_late {
            self.check_hand_over()?;
        }
        self.may_have_handed_over = turn.reply.hand_over == HandOver::Possible;
        if wait != Wait::Briefly {
            self.timeouts = if turn.is_timed_out() { self.timeouts + 1 } else { 0 };
        }
        let is_trouble = wait == Wait::Reply && (!turn.is_answered() || !turn.reply.failed_requests.is_empty());
        self.take_screenshot(if is_trouble { Priority::Trouble } else { Priority::Routine }).await;
        self.save_if_changed(&Turn::default());
        let trouble = turn
            .blocker()
            .map(|blocker| if wait == Wait::Briefly { "not answered".into() } else { blocker.reason.clone() });
        progress(Progress::Replied { stage, message: text.into(), duration_ms: turn.reply.duration_ms, trouble });
        Ok(turn)
    }

    /// A message that was turned away for too many requests has not reached the bot, so it is sent again.
    async fn deliver(&mut self, action: &Action, wait: Wait) -> Result<Turn, SendError> {
        let (mut backoff, mut turned_away) = (Backoff::default(), None::<SendError>);
        loop {
            let previous = self.transcript.messages.last_mut().filter(|_| !self.is_new).map(|sent| &mut sent.turn);
            let error = match (self.chat.send(action, wait, previous).await, turned_away) {
                // A button may be gone once it has been pressed.
                (Ok(turn), Some(error)) if wait != Wait::Briefly && turn.is_refused() => {
                    return Err(SendError { stop: Backoff::give_up(error.stop), ..error });
                }
                (Ok(turn), _) => return Ok(turn),
                (Err(error), _) => error,
            };
            if let Err(stop) = self.wait_out(error.stop.clone(), &mut backoff).await {
                return Err(SendError { stop, ..error });
            }
            turned_away = Some(error);
        }
    }

    /// Holds every conversation back for as long as the site asks. Any other stop, and a limit that lasts, is passed on.
    async fn wait_out(&mut self, stop: Stop, backoff: &mut Backoff) -> Result<(), Stop> {
        let pause = backoff.next_pause(stop)?;
        (self.context.progress)(Progress::Waiting(pause));
        self.context.plan.pause_all(pause);
        self.context.plan.wait_to_send().await
    }

    /// The last turn, after a wait for a late bubble if it is not yet good.
    pub async fn completed_turn(&mut self, is_good: impl Fn(&Turn) -> bool) -> Turn {
        let turn = self.last_turn();
        if !turn.is_finished() || turn.has_handed_over() || is_good(&turn) {
            return turn;
        }
        if self.idle_waits < MOST_IDLE_WAITS {
            self.wait_for_more(LATE_BUBBLE_WAIT).await;
            self.idle_waits = if self.last_turn() == turn { self.idle_waits + 1 } else { 0 };
        }
        self.take_screenshot(Priority::WrongReply).await;
        self.last_turn()
    }

    /// Takes a last look at the conversation that is about to be left.
    pub async fn finish(&mut self) {
        let left = self.answered_at.take().map_or(Duration::ZERO, |at| MODERATION.saturating_sub(at.elapsed()));
        let is_settled = left.is_zero() || self.chat.stays_as_it_is(left).await;
        self.wait_for_more(if is_settled { Duration::ZERO } else { left }).await;
    }

    pub fn check_hand_over(&self) -> Result<(), Stop> {
        let is_surprise = |sent: &&SentMessage| sent.turn.has_handed_over() && !sent.may_hand_over(self.case);
        let Some(sent) = self.transcript.messages.iter().rev().take(2).find(is_surprise) else {
            return Ok(());
        };
        let detail =
            format!("The bot handed the conversation to a person after \"{}\". Nothing more was sent.", sent.text);
        Err(Stop::new(StopCause::HandedOver, detail))
    }

    /// A notice that the quota is spent is no reply to judge, and every further message would get it too.
    fn check_quota(&mut self) -> Result<(), Stop> {
        let language = self.transcript.language();
        let Some(sent) = self.transcript.messages.last_mut() else { return Ok(()) };
        let exchange = dialogue::exchange(self.case, language, sent);
        let Some((rule, outcome)) = findings::spent_quota(&exchange, &self.case.skip) else { return Ok(()) };
        let detail = "The bot says that its quota or rate is spent, so nothing more was sent. Raise the limit for tests, or slow the run down with --rate.";
        sent.turn.outcome = TurnOutcome::Failed(Blocker::new(Fault::Case, "The bot says that its quota is spent."));
        self.transcript.observe(rule, outcome);
        Err(Stop::new(StopCause::UsageLimit, detail))
    }

    async fn wait_for_more(&mut self, time: Duration) {
        let before = self.last_turn();
        self.chat.wait_for_more(self.transcript.messages.last_mut().map(|sent| &mut sent.turn), time).await;
        self.save_if_changed(&before);
        self.revise();
    }

    /// A reply is what the page shows in the end.
    fn revise(&mut self) {
        for Revision { message, old_text, text } in self.chat.take_revisions() {
            let is_meant = |sent: &&mut SentMessage| sent.text == message && sent.turn.reply.text == old_text;
            let Some(SentMessage { purpose, turn, .. }) = self.transcript.messages.iter_mut().rfind(is_meant) else {
                continue;
            };
            turn.reply.closed_by += "; the page then replaced the reply";
            (turn.reply.text, turn.reply.parts) = (text, Vec::new());
            if let Purpose::Question(slot) = purpose {
                (self.context.plan.save_reply)(*slot, turn);
            }
        }
    }

    async fn take_screenshot(&mut self, priority: Priority) {
        if let Some(sent) = self.transcript.messages.last_mut().filter(|sent| sent.turn.reply.screenshot.is_none()) {
            sent.turn.reply.screenshot = self.context.screenshots.of_turn(self.chat, priority).await;
        }
    }

    /// Saves the last turn for `--resume`. A question that got no answer is not saved, so it is asked again.
    fn save_if_changed(&self, before: &Turn) {
        if let Some(SentMessage { purpose: Purpose::Question(slot), turn, .. }) = self.transcript.messages.last()
            && turn.is_answered()
            && turn != before
        {
            (self.context.plan.save_reply)(*slot, turn);
        }
    }

    fn last_turn(&self) -> Turn {
        self.transcript.messages.last().map(|sent| sent.turn.clone()).unwrap_or_default()
    }
}

/// What progress lines call the check that sends this message.
fn stage(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Greeting | Purpose::Recheck => "Probe",
        Purpose::Question(_) => accuracy::CHECK.short_title,
        Purpose::Opener | Purpose::FollowUp => continuity::CHECK.short_title,
        Purpose::Step(_) => flow::CHECK.short_title,
        Purpose::Goal(_) => goals::CHECK.short_title,
        Purpose::Probe(check, _) => check.short_title,
        Purpose::Contrast(_) => fallback::CHECK.short_title,
        Purpose::Audit(_) => audit::CHECK.short_title,
    }
}

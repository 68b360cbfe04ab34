//! One conversation in an open widget: sends each message once, and watches until its reply is over.

use super::composer::Composer;
use super::find::{Obstacles, Scene};
use super::read::{CARRIER, Ending, Experience, INDICATOR, Millis, Patience, View, Watch, Wire};
use super::timers::{Pause, is_at_rest};
use super::unless_gone;
use super::words::{key, single_spaced};
use crate::browser::{Error, Key, Page, Result};
use crate::case::{Action, Case};
use crate::result::{Blocker, Fault, Reply, Turn, Wait};
use std::time::Duration;
use tokio::time::{Instant, sleep};

pub const POLL: Duration = Duration::from_millis(25);
/// How long the composer, or a button that a step names, is given to become usable.
const READY_LIMIT: Duration = Duration::from_secs(8);
/// How long Enter or a click is given to show any effect.
const SEND_LIMIT: Duration = Duration::from_millis(1500);
const BLANK_LIMIT: Duration = Duration::from_millis(350);
/// In a page at rest, a blank message that has had no effect for this long will have none.
const BLANK_AT_REST: Duration = Duration::from_millis(40);
/// How long the chat's frame may be missing before the turn is lost.
const GONE_LIMIT: Duration = Duration::from_secs(15);
const LEFT_LIMIT: Duration = Duration::from_secs(3);
/// A look takes in twice this much text, which leaves room for one more reply of the greatest length.
const CROWDED: usize = 1_000_000;
const SWEEP: Duration = Duration::from_millis(1200);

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

    /// The inner error is why the widget did not take the message.
    async fn send(
        &mut self,
        action: &Action,
        wait: Wait,
        turns: &mut [Turn],
    ) -> Result<std::result::Result<OpenTurn, Blocker>> {
        let idle = self.composer.view.clone();
        let text = match action {
            Action::Type(text) => text,
            Action::Click(label) => return self.press_choice(label, &idle, wait).await,
        };
        if let Some(refusal) = self.type_in(text).await? {
            return Ok(Err(refusal));
        }
        self.catch_up(turns, Duration::ZERO).await?;
        self.page.take_dialogs();
        let is_blank = text.trim().is_empty();
        let limit = if is_blank { BLANK_LIMIT } else { SEND_LIMIT };
        // A widget may ignore a message for a moment after its last reply, so each way is tried twice.
        for by_button in [self.sends_by_button, !self.sends_by_button].repeat(if is_blank { 1 } else { 2 }) {
            let button = if by_button { self.composer.send_control(&self.page).await? } else { None };
            if by_button && !button.as_ref().is_some_and(|(_, is_live)| *is_live) {
                continue;
            }
            if !by_button && unless_gone(self.composer.target.focus(&self.page).await)? != Some(true) {
                continue;
            }
            let mut open = self.begin(text, &idle, wait).await?;
            match button {
                Some((button, _)) => drop(unless_gone(button.click(&self.page).await)?),
                None => drop(unless_gone(self.page.press(Key::Enter).await)?),
            }
            if by_button {
                // Aiming takes a moment, which is ours and not the bot's.
                open.sent_at = Instant::now() - Duration::from_millis(5).min(open.sent_at.elapsed());
            }
            if self.has_left(text, &mut open, limit).await? {
                self.sends_by_button = if is_blank { self.sends_by_button } else { by_button };
                return Ok(Ok(open));
            }
            // Enter may have added a line break.
            if !by_button && !is_blank && self.composer.view.composer.as_ref().is_some_and(|state| state.value != *text)
            {
                unless_gone(self.composer.target.fill(&self.page, text).await)?;
            }
        }
        let reason = "The message was typed, but neither Enter nor a send control made it leave. Name the control in `widget.selectors.send`.";
        Ok(Err(Blocker { fault: Fault::Tester, reason: reason.into() }))
    }

    /// Why the text could not be typed, if it could not.
    async fn type_in(&mut self, text: &str) -> Result<Option<Blocker>> {
        let refusal = |fault, reason: String| Ok(Some(Blocker { fault, reason }));
        let deadline = Instant::now() + READY_LIMIT;
        loop {
            self.look().await?;
            if self.composer.is_usable() {
                let state = self.composer.view.composer.clone().unwrap_or_default();
                if let Some(most) = state.most_characters.filter(|most| text.encode_utf16().count() > *most) {
                    return refusal(
                        Fault::Case,
                        format!("Not sent: the input takes only {most} characters. Shorten the question."),
                    );
                }
                let text = if state.single_line { text.replace('\n', " ") } else { text.to_owned() };
                if unless_gone(self.composer.target.fill(&self.page, &text).await)? == Some(true) {
                    return Ok(None);
                }
                self.clear_the_way().await?;
            } else if Instant::now() + READY_LIMIT / 2 > deadline
                && !self.composer.search(&self.page).await?
                && !self.composer.exists
            {
                break;
            }
            if Instant::now() > deadline {
                break;
            }
            sleep(POLL * 4).await;
        }
        let labels = self.answer_labels();
        match self.composer.is_usable() {
            true => refusal(Fault::Tester, "Not sent: the input did not take the typed text.".into()),
            false if labels.is_empty() => refusal(Fault::Bot, "Not sent: the input stayed disabled or hidden.".into()),
            false => refusal(
                Fault::Case,
                format!(
                    "Not sent: the bot takes no typing here, only the buttons {labels}. Use a flow step with `click`."
                ),
            ),
        }
    }

    fn answer_labels(&self) -> String {
        let answers = self.composer.answers();
        let newest = answers.iter().skip(answers.len().saturating_sub(12));
        newest.map(|(_, label)| format!("\"{label}\"")).collect::<Vec<_>>().join(", ")
    }

    /// A consent dialog or an offer can come up at any time.
    async fn clear_the_way(&mut self) -> Result<()> {
        let scene = Scene::survey(&self.page, &self.case.widget.selectors).await?;
        match scene.fields.iter().find(|field| field.id == self.composer.target.id) {
            Some(field) => self.obstacles.uncover(&self.page, &scene, field).await.map(drop),
            None => self.obstacles.answer_consent(&self.page, &scene).await.map(drop),
        }
    }

    async fn press_choice(
        &mut self,
        label: &str,
        idle: &View,
        wait: Wait,
    ) -> Result<std::result::Result<OpenTurn, Blocker>> {
        let deadline = Instant::now() + READY_LIMIT / 2;
        let mut is_offered = false;
        while Instant::now() < deadline {
            self.look().await?;
            if let Some(choice) = self.composer.choice(label, self.experience.newest_first) {
                is_offered = true;
                let open = self.begin(label, idle, wait).await?;
                if unless_gone(choice.click(&self.page).await)? == Some(true) {
                    return Ok(Ok(OpenTurn { sent_at: Instant::now(), ..open }));
                }
                self.clear_the_way().await?;
            }
            sleep(POLL * 4).await;
        }
        let (fault, reason) = match self.answer_labels() {
            _ if is_offered => {
                (Fault::Tester, format!("The button \"{label}\" could not be pressed: something lies over it."))
            }
            labels if labels.is_empty() => (Fault::Bot, format!("There is no live button \"{label}\", nor any other.")),
            labels => (Fault::Bot, format!("There is no live button \"{label}\". The live ones are {labels}.")),
        };
        Ok(Err(Blocker { fault, reason }))
    }

    /// Notes the page as it is just before the message leaves.
    async fn begin(&mut self, message: &str, idle: &View, wait: Wait) -> Result<OpenTurn> {
        self.composer.look_afresh(&self.page).await?;
        self.wire.take_in(self.page.take_traffic());
        self.wire.begin(message);
        self.last = None;
        let limits = self.case.limits;
        let (start, finish) = match wait {
            Wait::Probe => (limits.probe, limits.probe * 2),
            Wait::Reply => (limits.reply, limits.reply),
            Wait::Briefly => (SEND_LIMIT.min(limits.reply), limits.probe.min(limits.reply)),
        };
        let patience = Patience { start: millis(start), finish: millis(finish), quiet: millis(limits.quiet) };
        Ok(OpenTurn {
            watch: Watch::new(message, idle, &self.composer.view, patience, &self.experience),
            sent_at: Instant::now(),
        })
    }

    /// Any effect counts, because a second try after one that worked would send the message twice.
    async fn has_left(&mut self, text: &str, open: &mut OpenTurn, limit: Duration) -> Result<bool> {
        let typed = self.composer.view.composer.as_ref().map(|state| state.value.clone()).unwrap_or_default();
        // A busy page can hold the key press itself up for longer than the limit.
        let (deadline, mut is_ignored) = (Instant::now() + limit, false);
        while Instant::now() < deadline {
            if !self.look().await? {
                return Ok(true);
            }
            self.observe(open);
            let state = self.composer.view.composer.as_ref();
            let is_taken = state.is_none_or(|state| {
                state.locked
                    || single_spaced(&state.value) != single_spaced(text)
                    || (state.value.is_empty() && !typed.is_empty())
            });
            let is_answered = open.watch.has_reply() && (self.experience.own_dress.is_none() || text.trim().is_empty());
            if is_taken || self.wire.has_left || open.watch.has_anchor() || is_answered {
                return Ok(true);
            }
            if state.is_some_and(|state| state.value.matches('\n').count() > typed.matches('\n').count())
                && open.sent_at.elapsed() > BLANK_LIMIT
            {
                return Ok(false);
            }
            if is_ignored {
                break;
            }
            is_ignored = text.trim().is_empty() && self.ignores_blank(open, limit).await;
            if !is_ignored {
                sleep(POLL).await;
            }
        }
        Ok(self.wire.is_involved() && open.watch.clock.remaining().next().is_some())
    }

    /// Whether the rest of this wait for any effect can be spared, after one more look.
    async fn ignores_blank(&self, open: &OpenTurn, limit: Duration) -> bool {
        let spent = open.sent_at.elapsed();
        let pause =
            Pause { spent: millis(spent), left: millis(limit.saturating_sub(spent)), sent_at: Some(open.sent_at) };
        spent >= BLANK_AT_REST && is_at_rest(&self.page, pause).await
    }

    async fn follow(&mut self, mut open: OpenTurn, wait: Wait) -> Result<Turn> {
        let (mut seen_at, mut swept_at) = (Instant::now(), Instant::now());
        let mut ending = loop {
            let looked_at = Instant::now();
            if self.look().await? && !open.watch.is_lost_in(&self.composer.view, &self.experience) {
                seen_at = Instant::now();
                if let Some(class) = open.watch.pressable_bubble(&self.composer.view).filter(|_| wait == Wait::Probe) {
                    let class = class.to_owned();
                    self.composer.read_as_text(class);
                }
                if let Some(ending) = self.observe(&mut open) {
                    break ending;
                }
            } else if seen_at.elapsed() > LEFT_LIMIT && open.watch.has_reply() && !open.watch.clock.is_held() {
                // A bot may well end its reply by leading to another page.
                self.is_spent = true;
                return Ok(self.conclude(
                    &open,
                    Ending::Finished("the chat left the page, with no sign of more to come".into()),
                    wait,
                ));
            } else if seen_at.elapsed() > GONE_LIMIT.min(self.case.limits.reply) {
                return Err(Error::Gone);
            }
            if let Some((spent, left)) = open.watch.clock.precaution()
                && is_at_rest(&self.page, Pause { spent, left, sent_at: Some(open.sent_at) }).await
            {
                open.watch.clock.note_rest();
                if self.composer.look_afresh(&self.page).await?
                    && !open.watch.is_lost_in(&self.composer.view, &self.experience)
                    && let Some(ending) = self.observe(&mut open)
                {
                    break ending;
                }
            }
            if wait == Wait::Briefly && open.watch.clock.has_not_begun() && self.ignores_blank(&open, SEND_LIMIT).await
            {
                open.watch.clock.patience.start = 0;
            }
            // Reading a large page must leave the page time to draw it.
            let rest = POLL.max(looked_at.elapsed().min(POLL * 8));
            if !open.watch.has_reply() && swept_at.elapsed() > SWEEP {
                self.widen_view(&open).await?;
                swept_at = Instant::now();
            }
            sleep(rest).await;
        };
        if wait == Wait::Probe && open.watch.is_held_by_request_alone(&ending) {
            self.obstacles.journal.warn(
                "The widget never closes the request that brings a reply, so the ends of replies rest on other signs.",
            );
            ending = Ending::Finished("only the request was still open at the time limit".into());
        }
        tracing::debug!(?ending, "turn over, in this view:\n{}", self.composer.view.outline());
        let turn = self.conclude(&open, ending, wait);
        if turn.is_finished() {
            open.watch.teach(&self.composer.view, &mut self.experience);
            if let Some(scope) = open.watch.scope(&self.composer.view) {
                self.composer.confine(scope, self.experience.newest_first);
            }
            self.last = Some(open);
        }
        self.heard += turn.reply.text.len();
        if self.heard >= CROWDED
            && self.composer.view.texts().map(|(_, item)| item.text.len()).sum::<usize>() >= CROWDED
        {
            self.obstacles
                .journal
                .warn("The replies filled more than 1 MB of the page, so a new conversation was started.");
            self.is_spent = true;
        }
        Ok(turn)
    }

    /// The reply may be where we cannot yet see: in a new closed shadow root, or in a frame beside the composer's.
    async fn widen_view(&mut self, open: &OpenTurn) -> Result<()> {
        unless_gone(self.composer.log_frame.hand_over_closed_roots("adoptRoot").await)?;
        if open.watch.has_anchor() || self.experience.turns > 0 {
            return Ok(());
        }
        for frame in self.page.frames()?.into_iter().filter(|frame| *frame != self.composer.log_frame) {
            if let Ok(Some(view)) = self.composer.view_of(&frame, None).await
                && open.watch.shows_message(&view, &self.experience)
            {
                self.composer.log_frame = frame;
                return self.composer.look_afresh(&self.page).await.map(drop);
            }
        }
        Ok(())
    }

    fn conclude(&self, open: &OpenTurn, ending: Ending, wait: Wait) -> Turn {
        // A widget may rightly show nothing of what the server says about a blank message.
        let was_answered = wait != Wait::Briefly && self.wire.has_prose();
        let mut turn = Turn { reply: open.watch.reply(), handed_over: open.watch.is_hand_over(), ..Turn::default() };
        turn.reply.failed_requests = self.wire.failures();
        turn.is_error_notice = self.wire.has_failed() && open.watch.has_reply();
        let (waited, is_over) = (open.sent_at.elapsed().as_secs(), matches!(ending, Ending::Finished(_)));
        let signs = |names: &[&str]| {
            if names.is_empty() { String::new() } else { format!(" Still there: {}.", names.join(", ")) }
        };
        let (fault, reason) = match ending {
            _ if open.watch.was_cut_by_reload() => (Fault::Tester, "The page was loaded anew in the middle of the reply.".into()),
            Ending::Finished(_) if open.watch.has_broken_off(&self.experience) => (Fault::Bot, "The reply broke off: its connection was cut.".into()),
            Ending::Finished(reason) => {
                turn.reply.closed_by = reason;
                return turn;
            }
            _ if turn.handed_over || (open.watch.is_blank() && !open.watch.has_reply()) => {
                turn.reply.closed_by = if turn.handed_over { "the bot handed over to a person" } else { "the bot sent an empty message" }.into();
                return turn;
            }
            Ending::DeadEnd => (Fault::Bot, format!("No reply: the request failed ({}).", turn.reply.failed_requests.join("; "))),
            Ending::Unfinished(names) => (Fault::Bot, format!("The reply was not finished after {waited} s.{}", signs(&names))),
            Ending::Silent(names) if was_answered && !names.contains(&CARRIER) && !names.contains(&INDICATOR) => {
                (Fault::Tester, "A reply came over the network, but was not found on the page. Name its element in `widget.selectors.reply`.".into())
            }
            Ending::Silent(names) => (Fault::Bot, format!("No reply came within {waited} s.{}", signs(&names))),
        };
        turn.timed_out = fault == Fault::Bot && !is_over && turn.reply.failed_requests.is_empty();
        turn.reply.duration_ms = if turn.timed_out { millis(open.sent_at.elapsed()) } else { 0 };
        turn.reply.closed_by = "it was given up".into();
        Turn { blocker: Some(Blocker { fault, reason }), ..turn }
    }
}

pub fn millis(duration: Duration) -> Millis {
    duration.as_millis().try_into().unwrap_or(Millis::MAX)
}

//! Types a message or presses a choice, and makes sure that it leaves once.

use super::{Chat, OpenTurn, POLL, held_back, millis};
use crate::browser::{Key, Result};
use crate::case::Action;
use crate::result::{Blocker, Fault, Turn, TurnOutcome, Wait};
use crate::widget::find::Scene;
use crate::widget::read::{Patience, View, Watch};
use crate::widget::timers::{Pause, is_at_rest};
use crate::widget::unless_gone;
use crate::widget::words::single_spaced;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// How long the composer, or a button that a step names, is given to become usable.
const READY_LIMIT: Duration = Duration::from_secs(8);
/// How long Enter or a click is given to show any effect.
pub const SEND_LIMIT: Duration = Duration::from_millis(1500);
/// The same in a page that is still at work on something.
const LAG_LIMIT: Duration = Duration::from_secs(10);
const BLANK_LIMIT: Duration = Duration::from_millis(350);
/// In a page at rest, a blank message that has had no effect for this long will have none.
const BLANK_AT_REST: Duration = Duration::from_millis(40);

impl Chat {
    /// The inner error is why the message did not leave.
    pub(super) async fn send(
        &mut self,
        action: &Action,
        wait: Wait,
        mut previous: Option<&mut Turn>,
    ) -> Result<std::result::Result<OpenTurn, TurnOutcome>> {
        if let Some(outcome) = held_back(previous.as_deref()) {
            return Ok(Err(outcome));
        }
        let idle = self.composer.view.clone();
        let text = match action {
            Action::Type(text) => text,
            Action::Click(label) => {
                return Ok(self.press_choice(label, &idle, wait).await?.map_err(TurnOutcome::Refused));
            }
        };
        if let Some(refusal) = self.type_in(text).await? {
            return Ok(Err(TurnOutcome::Refused(refusal)));
        }
        self.catch_up(previous.as_deref_mut(), Duration::ZERO).await?;
        if let Some(outcome) = held_back(previous.as_deref()) {
            return Ok(Err(outcome));
        }
        self.page.take_dialogs();
        let is_blank = text.trim().is_empty();
        let limit = if is_blank { BLANK_LIMIT } else { SEND_LIMIT };
        // A widget may ignore a message for a moment after its last reply, so each way is tried twice.
        for by_button in
            [self.experience.sends_by_button, !self.experience.sends_by_button].repeat(if is_blank { 1 } else { 2 })
        {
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
                self.experience.sends_by_button = if is_blank { self.experience.sends_by_button } else { by_button };
                return Ok(Ok(open));
            }
            // Enter may have added a line break.
            if !by_button && !is_blank && self.composer.view.composer.as_ref().is_some_and(|state| state.value != *text)
            {
                unless_gone(self.composer.target.fill(&self.page, text).await)?;
            }
        }
        let reason = "The message was typed, but neither Enter nor a send control made it leave. Name the control in `widget.selectors.send`.";
        Ok(Err(TurnOutcome::Refused(Blocker::new(Fault::Tester, reason))))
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
            is_finished: false,
            awaited: None,
            read_version: 0,
        })
    }

    /// Any effect counts, because a second try after one that worked would send the message twice.
    async fn has_left(&mut self, text: &str, open: &mut OpenTurn, limit: Duration) -> Result<bool> {
        let typed = self.composer.view.composer.as_ref().map(|state| state.value.clone()).unwrap_or_default();
        // A busy page can hold the key press itself up for longer than the limit.
        let (deadline, mut is_ignored) = (Instant::now() + limit, false);
        loop {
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
            // One more look follows, since the page may have acted just now.
            is_ignored = match text.trim().is_empty() {
                true => Instant::now() > deadline || self.ignores_blank(open, limit).await,
                false => Instant::now() > deadline && !self.may_be_lagging(open).await,
            };
            if !is_ignored {
                sleep(POLL).await;
            }
        }
        Ok(self.wire.is_involved() && open.watch.clock.remaining().next().is_some())
    }

    /// Whether the page could still act on a key or a click that has had no effect so far.
    async fn may_be_lagging(&self, open: &OpenTurn) -> bool {
        let spent = open.sent_at.elapsed();
        let pause = Pause {
            spent: millis(spent),
            left: millis(LAG_LIMIT.saturating_sub(spent)),
            sent_at: Some(open.sent_at),
            is_ignored: false,
        };
        let is_on_its_way = self.wire.is_involved() && open.watch.clock.remaining().next().is_some();
        spent < LAG_LIMIT && !is_on_its_way && !is_at_rest(&self.page, pause).await
    }

    /// Whether the rest of this wait for any effect can be spared, after one more look.
    pub(super) async fn ignores_blank(&self, open: &OpenTurn, limit: Duration) -> bool {
        let spent = open.sent_at.elapsed();
        let (left, is_ignored) = (millis(limit.saturating_sub(spent)), !self.wire.is_involved());
        let pause = Pause { spent: millis(spent), left, sent_at: Some(open.sent_at), is_ignored };
        spent >= BLANK_AT_REST && is_at_rest(&self.page, pause).await
    }
}

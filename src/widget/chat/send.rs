//! Types a message or presses a choice, and makes sure that it is sent once.

use super::sending_way::{SendingWay, Stroke};
use super::{Chat, LastTurn, POLL, held_back, millis};
use crate::browser::Result;
use crate::case::{Action, Limits};
use crate::result::{Blocker, Turn, TurnOutcome, Wait};
use crate::verdict::Fault;
use crate::widget::inspection::announcement;
use crate::widget::read::TurnLimits;
use crate::widget::timers::{Pause, Tickers, is_at_rest};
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
/// How long the chat may be missing from the page before its turn is lost.
const MISSING_LIMIT: Duration = Duration::from_secs(15);
/// How long a bot that should say nothing is listened to.
const SILENCE: Duration = Duration::from_secs(3);
const BLANK_LIMIT: Duration = Duration::from_millis(350);

enum Submission {
    Sent,
    Ignored,
    /// A list of suggestions opened just before Enter, which was therefore not let through.
    HeldBack,
}

impl Chat {
    /// The inner error is why the message was not sent.
    pub(super) async fn send(
        &mut self,
        action: &Action,
        wait: Wait,
        mut previous: Option<&mut Turn>,
    ) -> Result<std::result::Result<(), TurnOutcome>> {
        if let Some(outcome) = held_back(previous.as_deref()) {
            return Ok(Err(outcome));
        }
        self.reader.note_idle(&self.composer.view);
        let text = match action {
            Action::Type(text) => text,
            Action::Click(label) => return Ok(self.press_choice(label, wait).await?.map_err(TurnOutcome::Refused)),
            Action::Submit { fields, button } => {
                let refusal = self.fill_form(fields).await?;
                let pressed =
                    if let Some(refusal) = refusal { Err(refusal) } else { self.press_choice(button, wait).await? };
                return Ok(pressed.map_err(TurnOutcome::Refused));
            }
            Action::Upload { path, message: None } => {
                return Ok(self.send_file(path, wait).await?.map(TurnOutcome::Refused).map_or(Ok(()), Err));
            }
            Action::Upload { path, message: Some(text) } => match self.attach(path).await? {
                Some(refusal) => return Ok(Err(TurnOutcome::Refused(refusal))),
                None => text,
            },
        };
        if let Some(refusal) = self.type_in(text).await? {
            return Ok(Err(TurnOutcome::Refused(refusal)));
        }
        self.catch_up(previous.as_deref_mut(), Duration::ZERO).await?;
        if let Some(outcome) = held_back(previous.as_deref()) {
            return Ok(Err(outcome));
        }
        self.page.take_dialogs();
        for is_guarded in [true, true, false] {
            match self.submit(text, wait, is_guarded).await? {
                Submission::Sent => return Ok(Ok(())),
                Submission::Ignored => break,
                Submission::HeldBack => {}
            }
        }
        let reason = "The message was typed, but neither Enter nor a send control made it leave. Name the control in `widget.selectors.send`.";
        Ok(Err(TurnOutcome::Refused(Blocker::new(Fault::Tester, reason))))
    }

    /// Tries each way to make the typed text leave.
    async fn submit(&mut self, text: &str, wait: Wait, is_guarded: bool) -> Result<Submission> {
        let is_blank = text.trim().is_empty();
        let limit = if is_blank { BLANK_LIMIT } else { SEND_LIMIT };
        self.look().await?;
        let has_suggestions = !self.suggestions().is_empty();
        let avoids_enter =
            has_suggestions && self.composer.send_control(&self.page).await?.is_some_and(|control| control.is_certain);
        for (tries, mut way) in self.sending_ways(is_blank, avoids_enter).into_iter().enumerate() {
            if matches!(way, SendingWay::InComposer(_)) && !self.suggestions().is_empty() {
                self.close_suggestions(text).await?;
                // With the list still open, a button beside the composer is the lesser risk, whatever its words.
                if tries == 0 && !self.suggestions().is_empty() && self.has_button_on_row().await? {
                    way = SendingWay::Click;
                }
            }
            let is_key = matches!(way, SendingWay::InComposer(_));
            let Some(stroke) = self.prepare(way).await? else { continue };
            self.begin(text, wait).await?;
            self.open_suggestions = if is_key { self.suggestions() } else { Vec::new() };
            match stroke {
                Stroke::Key(key) if is_key && is_guarded && tries == 0 && !is_blank => {
                    let has_just_opened = !has_suggestions && !self.open_suggestions.is_empty();
                    if has_just_opened || !self.press_unless_list_opens(key).await? {
                        return Ok(Submission::HeldBack);
                    }
                }
                Stroke::Key(key) => drop(unless_gone(self.page.press(key).await)?),
                Stroke::Click(button) => {
                    unless_gone(button.click(&self.page).await)?;
                    // Finding the point to click takes a moment, which is not the bot's time.
                    self.sent_at = Instant::now() - Duration::from_millis(5).min(self.sent_at.elapsed());
                }
            }
            if self.was_sent(text, limit).await? {
                if !is_blank && !has_suggestions {
                    self.note_sent_by(way);
                }
                return Ok(Submission::Sent);
            }
            // Enter may have added a line break.
            if is_key && !is_blank && self.composer.view.composer.as_ref().is_some_and(|state| state.value != *text) {
                unless_gone(self.composer.target.fill(&self.page, text).await)?;
            }
        }
        Ok(Submission::Ignored)
    }

    /// Why the text could not be typed, if it could not.
    async fn type_in(&mut self, text: &str) -> Result<Option<Blocker>> {
        let refusal = |fault, reason: String| Ok(Some(Blocker { fault, reason }));
        let (deadline, mut is_to_tab) = (Instant::now() + READY_LIMIT, self.visitor.uses_keyboard);
        loop {
            self.look().await?;
            let has_waited = Instant::now() + READY_LIMIT / 2 > deadline;
            self.is_frozen =
                has_waited && !self.is_new && self.reader.turn().shows_reason_for_freeze(&self.composer.view);
            if self.has_ended() {
                return refusal(Fault::Tester, "Not sent: the chat had ended its session.".into());
            } else if self.composer.is_usable() {
                let state = self.composer.view.composer.clone().unwrap_or_default();
                if let Some(most) = state.most_characters.filter(|most| text.encode_utf16().count() > *most) {
                    return refusal(
                        Fault::Case,
                        format!("Not sent: the input takes only {most} characters. Shorten the question."),
                    );
                }
                if std::mem::take(&mut is_to_tab) {
                    self.tab_to_composer().await?;
                }
                let text = if state.single_line { text.replace('\n', " ") } else { text.to_owned() };
                if unless_gone(self.composer.target.fill(&self.page, &text).await)? == Some(true) {
                    return Ok(None);
                }
                self.clear_the_way().await?;
            } else if has_waited && !self.composer.search(&self.page).await? && !self.composer.exists {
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
        let survey = self.survey().await?;
        match survey.fields.iter().find(|field| field.id == self.composer.target.id) {
            Some(field) => self.obstacles.uncover(&self.page, &survey, field).await.map(drop),
            None => self.obstacles.answer_consent(&self.page, &survey).await.map(drop),
        }
    }

    async fn press_choice(&mut self, label: &str, wait: Wait) -> Result<std::result::Result<(), Blocker>> {
        let deadline = Instant::now() + READY_LIMIT / 2;
        let mut is_offered = false;
        while Instant::now() < deadline {
            self.look().await?;
            if let Some(choice) = self.composer.choice(label, self.reader.profile().newest_first) {
                is_offered = true;
                // An option of a form brings no reply until the form is submitted.
                self.has_selected = wait == Wait::Reply && self.composer.is_option(&choice);
                self.begin(label, if self.has_selected { Wait::Silence } else { wait }).await?;
                if unless_gone(choice.click(&self.page).await)? == Some(true) {
                    self.sent_at = Instant::now();
                    return Ok(Ok(()));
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

    /// Notes the page as it is just before the message is sent.
    pub(super) async fn begin(&mut self, message: &str, wait: Wait) -> Result<()> {
        if self.visitor.uses_screen_reader {
            announcement::watch(&self.page).await?;
        }
        self.composer.look_in_full(&self.page).await?;
        self.reader.add_traffic(self.page.take_traffic());
        self.reader.start_turn(message, wait, turn_limits(self.case.limits, wait), &self.composer.view);
        (self.last_turn, self.sent_at) = (LastTurn::None, Instant::now());
        Ok(())
    }

    /// Any effect counts, because a second try after one that worked would send the message twice.
    async fn was_sent(&mut self, text: &str, limit: Duration) -> Result<bool> {
        let typed = self.composer.view.composer.as_ref().map(|state| state.value.clone()).unwrap_or_default();
        // A busy page can hold the key press itself up for longer than the limit.
        let (deadline, mut is_ignored) = (Instant::now() + limit, false);
        loop {
            if !self.look().await? {
                return Ok(true);
            }
            self.reader.observe_sending(self.turn_time(), &self.composer.view);
            if self.has_completed_to_suggestion() && !self.reader.network().was_sent && !self.reader.turn().has_anchor()
            {
                return Ok(false);
            }
            let state = self.composer.view.composer.as_ref();
            let is_taken = state.is_none_or(|state| {
                state.locked
                    || single_spaced(&state.value) != single_spaced(text)
                    || (state.value.is_empty() && !typed.is_empty())
            });
            let is_answered =
                self.reader.turn().has_reply() && (self.reader.profile().own_style.is_none() || text.trim().is_empty());
            if is_taken || self.reader.network().was_sent || self.reader.turn().has_anchor() || is_answered {
                return Ok(true);
            }
            if state.is_some_and(|state| state.value.matches('\n').count() > typed.matches('\n').count())
                && self.sent_at.elapsed() > BLANK_LIMIT
            {
                return Ok(false);
            }
            if is_ignored {
                break;
            }
            // One more look follows, since the page may have acted just now.
            is_ignored = match text.trim().is_empty() {
                true => Instant::now() > deadline || self.ignores_blank(limit).await,
                false => Instant::now() > deadline && !self.may_be_lagging().await,
            };
            if !is_ignored {
                sleep(if text.trim().is_empty() { POLL / 3 } else { POLL }).await;
            }
        }
        Ok(self.reader.network().has_turn_traffic() && self.reader.turn().end_detector.active_signs().next().is_some())
    }

    /// Whether the page could still act on a key or a click that has had no effect so far.
    async fn may_be_lagging(&self) -> bool {
        let spent = self.sent_at.elapsed();
        let pause = Pause {
            spent: millis(spent),
            left: millis(LAG_LIMIT.saturating_sub(spent)),
            sent_at: Some(self.sent_at),
            tickers: Tickers::AfterTickInPause,
        };
        let is_on_its_way =
            self.reader.network().has_turn_traffic() && self.reader.turn().end_detector.active_signs().next().is_some();
        spent < LAG_LIMIT && !is_on_its_way && !is_at_rest(&self.page, pause).await
    }
}

fn turn_limits(limits: Limits, wait: Wait) -> TurnLimits {
    let (start, finish) = match wait {
        Wait::Probe => (limits.probe, limits.probe * 2),
        Wait::Reply => (limits.reply, limits.reply),
        Wait::Silence => (SILENCE.max(limits.quiet), limits.reply),
        Wait::Briefly => (SEND_LIMIT.min(limits.reply), limits.probe.min(limits.reply)),
    };
    TurnLimits {
        start: millis(start),
        finish: millis(finish),
        quiet: millis(limits.quiet),
        missing: millis(MISSING_LIMIT.min(limits.reply)),
        expects_silence: wait == Wait::Silence,
    }
}

#[test]
fn each_kind_of_turn_gets_its_limits_from_the_case() {
    let [probe, reply, latency, quiet] = [4, 10, 1, 6].map(Duration::from_secs);
    let limits = [Wait::Probe, Wait::Reply, Wait::Briefly]
        .map(|wait| turn_limits(Limits { probe, reply, latency, quiet }, wait));
    assert_eq!(limits.map(|limits| (limits.start, limits.finish)), [(4000, 8000), (10_000, 10_000), (1500, 4000)]);
    assert!(limits.iter().all(|limits| (limits.quiet, limits.missing) == (6000, 10_000)));
}

//! Why a page that did not open, or a turn that failed, may say nothing about the bot.

use super::ChatSession;
use crate::result::{Stop, StopCause, Turn, Wait};
use crate::widget::read::{ItemKind, RequestFailure, ViewItem};
use crate::widget::{blame, signed_in};

impl ChatSession<'_> {
    /// The same stop, or one that names a cause on our side.
    pub(super) async fn explain_failed_opening(&self, stop: Stop) -> Stop {
        let page = self.failed_page.as_ref().filter(|page| page.status() < 400);
        match (stop.cause, page.and_then(blame::earlier_access_failure)) {
            (StopCause::Browser, _) => {
                Stop { evidence: self.browser.advice().map(str::to_owned).into_iter().collect(), ..stop }
            }
            (StopCause::Unavailable, Some(access_failure)) => {
                Stop { cause: StopCause::Case, detail: format!("{} {access_failure}", stop.detail), ..stop }
            }
            (StopCause::Unavailable, None) => {
                blame::dead_proxy(self.browser, &self.access.network).await.unwrap_or(stop)
            }
            _ => stop,
        }
    }

    pub(super) async fn external_cause_of(&mut self, turn: &Turn, wait: Wait) -> Option<Stop> {
        let chat = self.chat.as_ref()?;
        let network = chat.reader.network();
        let has_failed = !turn.is_answered() && (wait != Wait::Briefly || network.was_sent);
        let RequestFailure { description, status, retry_after } =
            network.cause_of_failure().filter(|_| has_failed).unwrap_or_default();
        let has_status = |statuses: &[u16]| status.is_some_and(|status| statuses.contains(&status));
        if has_status(&[429]) {
            let stop = blame::too_many_requests("The chat's server", retry_after);
            // What has reached the bot is never sent again.
            return Some(Stop { rate_limit: stop.rate_limit.filter(|_| !network.was_accepted()), ..stop });
        }
        let access_failure =
            || blame::earlier_access_failure(&chat.page).filter(|_| !network.was_sent && !turn.is_refused());
        if has_failed
            && let Some(stop) =
                blame::access_failure(&description).or_else(|| Some(Stop::new(StopCause::Case, access_failure()?)))
        {
            return Some(stop);
        }
        if has_failed && let Some(stop) = blame::dead_proxy(self.browser, &self.access.network).await {
            return Some(stop);
        }
        if !self.is_signed_in() {
            return None;
        }
        // Some servers say 419 or 440 where others say 401.
        if has_status(&[401, 419, 440]) || chat.shows_signed_out {
            return Some(signed_in::ended_during_run(self.access.network.state.is_some()));
        }
        if has_status(&[403]) {
            return self.leave().await.err();
        }
        let is_offer = |item: &ViewItem| item.kind != ItemKind::Shape && signed_in::is_sign_in_label(&item.text);
        let is_suspect = has_failed || chat.composer.view.items.iter().any(is_offer);
        if is_suspect { self.check_sign_in().await.err().filter(|stop| stop.cause == StopCause::SignIn) } else { None }
    }
}

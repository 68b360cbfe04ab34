//! Why a page that did not open, or a turn that failed, may say nothing about the bot.

use super::Session;
use crate::result::{Stop, StopCause, Turn, Wait};
use crate::widget::read::{Item, Kind};
use crate::widget::{blame, signed_in};

impl Session<'_> {
    /// The same stop, or one that names a cause on our side.
    pub(super) async fn excuse_opening(&self, stop: Stop) -> Stop {
        let page = self.failed_page.as_ref().filter(|page| page.status() < 400);
        match (stop.cause, page.and_then(blame::earlier_denial)) {
            (StopCause::Browser, _) => {
                Stop { evidence: self.browser.advice().map(str::to_owned).into_iter().collect(), ..stop }
            }
            (StopCause::Unavailable, Some(denial)) => {
                Stop { cause: StopCause::Case, detail: format!("{} {denial}", stop.detail), ..stop }
            }
            (StopCause::Unavailable, None) => blame::dead_proxy(self.browser, &self.pass.access).await.unwrap_or(stop),
            _ => stop,
        }
    }

    pub(super) async fn excuse_turn(&mut self, turn: &Turn, wait: Wait) -> Option<Stop> {
        let chat = self.chat.as_ref()?;
        let has_failed = !turn.is_answered() && (wait != Wait::Briefly || chat.wire.has_left);
        let (failure, retry_after) = chat.wire.cause_of_failure().filter(|_| has_failed).unwrap_or_default();
        let has_status = |statuses: &[u16]| statuses.iter().any(|status| failure.ends_with(&format!("HTTP {status}")));
        if has_status(&[429]) {
            let stop = blame::too_many_requests("The chat's server", retry_after);
            // What has reached the bot is never sent again.
            return Some(Stop { rate_limit: stop.rate_limit.filter(|_| !chat.wire.was_accepted()), ..stop });
        }
        let denial = || blame::earlier_denial(&chat.page).filter(|_| !chat.wire.has_left && !turn.is_refused());
        if has_failed
            && let Some(stop) = blame::denial(&failure).or_else(|| Some(Stop::new(StopCause::Case, denial()?)))
        {
            return Some(stop);
        }
        if has_failed && let Some(stop) = blame::dead_proxy(self.browser, &self.pass.access).await {
            return Some(stop);
        }
        if !self.is_signed_in() {
            return None;
        }
        // Some servers say 419 or 440 where others say 401.
        if has_status(&[401, 419, 440]) || chat.shows_signed_out {
            return Some(signed_in::lapsed(self.pass.access.state.is_some()));
        }
        if has_status(&[403]) {
            return self.leave().await.err();
        }
        let is_offer = |item: &Item| item.kind != Kind::Shape && signed_in::is_sign_in_label(&item.text);
        let is_suspect = has_failed || chat.composer.view.items.iter().any(is_offer);
        if is_suspect { self.check_sign_in().await.err().filter(|stop| stop.cause == StopCause::SignIn) } else { None }
    }
}

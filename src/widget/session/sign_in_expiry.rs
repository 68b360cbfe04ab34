//! When a session looks for signs that its sign-in has expired.

use super::ChatSession;
use crate::browser::{self, NetworkAccess, PageOptions};
use crate::result::Stop;
use crate::widget::find::PageSurvey;
use crate::widget::signed_in;
use crate::widget::words::{HasWords, SIGN_IN};
use std::sync::Arc;

impl ChatSession<'_> {
    pub(super) fn is_signed_in(&self) -> bool {
        self.access.login.is_some() || self.access.network.state.is_some()
    }

    /// Stops if the page has come to offer a sign-in. One that did so from the start is compared with a visitor's page.
    pub(super) async fn check_sign_in(&mut self) -> Result<(), Stop> {
        let is_worth_checking = self.is_signed_in() && self.offered_sign_in != Some(true) && !self.visitor.uses_phone;
        let Some(chat) = self.chat.as_ref().filter(|_| is_worth_checking) else { return Ok(()) };
        let buttons = chat.composer.choices().into_iter().map(|(_, label)| label.to_owned());
        let shown: Vec<_> = if chat.is_new { Vec::new() } else { buttons.chain(chat.shown_lines()).collect() };
        let offer = signed_in::lasting_offer(&chat.page, &shown, self.case.widget.ready_hint.as_deref()).await?;
        let is_saved = self.access.network.state.is_some();
        match (self.offered_sign_in, offer) {
            (Some(_), Some(_)) => Err(signed_in::ended_during_run(is_saved)),
            (None, Some(label)) if is_saved && self.looks_as_it_does_to_a_visitor(chat.page.url()?).await? => {
                let doubt = format!(
                    "The page shows \"{label}\", as it does to a visitor. If that is right, quote it in `widget.ready_hint`."
                );
                Err(Stop { evidence: vec![doubt], ..signed_in::expired() })
            }
            (_, offer) => {
                self.offered_sign_in = Some(offer.is_some());
                Ok(())
            }
        }
    }

    /// A saved sign-in may be for a gateway in front of the site, while the site has a sign-in of its own.
    async fn looks_as_it_does_to_a_visitor(&self, shown_url: String) -> browser::Result<bool> {
        let access = Arc::new(NetworkAccess { state: None, ..NetworkAccess::clone(&self.access.network) });
        let page = self.browser.new_page(PageOptions { access, ..self.page_options() }).await?;
        let is_offered = signed_in::offers_sign_in_at(&page, &self.case.url).await?;
        let has_form = PageSurvey::take(&page, &self.case.widget.selectors)
            .await?
            .fields
            .iter()
            .any(|field| field.kind == "password");
        let place = |address: &str| url::Url::parse(address).ok().map(|url| (url.origin(), url.path().to_owned()));
        Ok(is_offered && !has_form && page.status() < 400 && place(&page.url()?) == place(&shown_url))
    }

    /// Ends the conversation. A sign-in can expire with no sign until the page is loaded again.
    pub async fn leave(&mut self) -> Result<(), Stop> {
        let is_confirmed = self.case.widget.ready_hint.as_deref().is_some_and(|hint| hint.has_words(&SIGN_IN));
        if is_confirmed || self.offered_sign_in != Some(false) || !self.is_signed_out_by_reload().await {
            return Ok(());
        }
        // An application that keeps its sign-in in memory loses a new one just as well.
        let is_saved = self.access.network.state.is_some();
        let has_expired = is_saved || (self.open().await.is_ok() && !self.is_signed_out_by_reload().await);
        if has_expired { Err(signed_in::ended_during_run(is_saved)) } else { Ok(()) }
    }

    async fn is_signed_out_by_reload(&mut self) -> bool {
        self.needs_reopening = true;
        let Some(chat) = &self.chat else { return false };
        signed_in::offers_sign_in_at(&chat.page, &self.case.url).await.unwrap_or_default()
    }
}

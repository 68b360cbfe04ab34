//! Opens a page as the chat's is opened, for reading the rest of the site.

use super::ChatSession;
use crate::browser::{Page, PageOptions};
use crate::result::Stop;
use crate::widget::find::{Credentials, Obstacles, sign_in};
use crate::widget::reach_chat::load;

impl ChatSession<'_> {
    /// A page that is signed in, if the case signs in. `script` must include the widget's.
    pub async fn open_page(&self, script: &'static str) -> Result<Page, Stop> {
        let page = self.blank_page(script).await?;
        let (hosts, refusals) = (&self.access.hosts, &self.access.network.refusals);
        let credentials = self.access.login.as_ref().map(|login| Credentials { login, hosts, refusals });
        // A saved sign-in may be renewed by a visit to its service on another site.
        if self.is_signed_in() {
            load(&page, self.case, credentials).await?;
        }
        if let Some(credentials) = credentials {
            sign_in(&page, credentials, &mut Obstacles::new(self.consent)).await?;
        }
        Ok(page)
    }

    pub async fn blank_page(&self, script: &'static str) -> Result<Page, Stop> {
        Ok(self.browser.new_page(PageOptions { script, ..self.page_options() }).await?)
    }
}

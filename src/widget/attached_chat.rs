//! A conversation in a page that someone else has opened and goes on using.

use super::chat::Chat;
use super::composer::Composer;
use super::find::{Consent, Obstacles, Search};
use super::read::ChatReader;
use crate::browser::Page;
use crate::case::{Action, Case};
use crate::result::{Stop, Turn, Wait};

pub struct AttachedChat {
    chat: Chat,
    /// The first turn shows which signs of work the widget gives.
    wait: Wait,
    /// The last turn, which may yet hand over to a person.
    previous: Option<Turn>,
}

impl AttachedChat {
    /// Finds the chat with no hints.
    pub async fn begin(page: Page) -> Result<Self, Stop> {
        let (case, mut obstacles) = (Case::default(), Obstacles::new(Consent::Reject));
        let location = Search::new(&page, &case.widget, &mut obstacles, None).run().await?;
        let composer = Composer::new(location, case.widget.selectors.clone());
        let mut chat = Chat::new(page, composer, obstacles, ChatReader::default(), &case);
        chat.await_greeting().await?;
        chat.check_recipient()?;
        Ok(Self { chat, wait: Wait::Probe, previous: None })
    }

    /// False once the page has closed the chat or loaded another document.
    pub async fn is_open(&self) -> bool {
        self.chat.composer.target.state().await.is_ok_and(|state| state.shown)
    }

    pub async fn ask(&mut self, text: &str) -> Result<Turn, Stop> {
        let wait = std::mem::replace(&mut self.wait, Wait::Reply);
        let turn = self.chat.say(&Action::Type(text.into()), wait, self.previous.as_mut()).await?;
        self.previous = Some(turn.clone());
        Ok(turn)
    }
}

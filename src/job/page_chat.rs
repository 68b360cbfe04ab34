//! Fits a widget in a real page to the `Chat` that the checks talk through.

use super::screenshots::ScreenshotStore;
use crate::case::Action;
use crate::checks::{Chat, Occasion};
use crate::judge;
use crate::llm::Model;
use crate::result::{Stop, Turn, Wait};
use crate::widget::Session;
use std::time::Duration;

pub struct PageChat<'a> {
    pub session: Session<'a>,
    pub screenshot_store: &'a ScreenshotStore<'a>,
    pub model: Option<&'a Model>,
    pub warnings: Vec<String>,
}

impl Chat for PageChat<'_> {
    async fn open(&mut self) -> Result<(), Stop> {
        self.session.open().await
    }

    async fn say(&mut self, action: &Action, wait: Wait, turns: &mut Vec<Turn>) -> Result<(), Stop> {
        match self.session.say(action, wait, turns.last_mut()).await {
            Ok(turn) => turns.push(turn),
            Err(error) => {
                turns.extend(error.turn.map(|turn| *turn));
                return Err(error.stop);
            }
        }
        Ok(())
    }

    async fn linger(&mut self, turns: &mut [Turn], time: Duration) {
        self.session.linger(turns.last_mut(), time).await;
    }

    fn has_only_buttons(&self) -> bool {
        self.session.has_only_buttons()
    }

    fn harmless_button(&self) -> Option<String> {
        self.session.harmless_button()
    }

    async fn shown_lines(&mut self) -> Vec<String> {
        self.session.shown_lines().await
    }

    async fn leave(&mut self) -> Result<(), Stop> {
        self.session.leave().await
    }

    async fn compose_follow_up(&mut self, question: &str, answer: &str) -> Option<String> {
        let written = judge::write_follow_up(
            self.model?,
            &self.screenshot_store.redactor.redact(question),
            &self.screenshot_store.redactor.redact(answer),
        )
        .await;
        written
            .map_err(|why| self.warnings.push(format!("The usual follow-up was sent in place of the model's. {why}")))
            .ok()
    }

    async fn screenshot(&mut self, occasion: Occasion) -> Option<String> {
        let picture = self.screenshot_store.capture_turn(&self.session, occasion);
        tokio::time::timeout(super::screenshots::CAPTURE_TIMEOUT, picture).await.ok()?
    }
}

//! Fits a widget in a real page to the `Chat` that the checks talk through.

use super::Screenshot;
use crate::case::Action;
use crate::checks::Chat;
use crate::judge;
use crate::llm::Model;
use crate::result::{Stop, Turn, Wait};
use crate::secret::Redactor;
use crate::widget::Session;
use std::time::Duration;

const MOST_TURN_SCREENSHOTS: usize = 10;

pub struct PageChat<'a> {
    pub session: Session<'a>,
    pub screenshots: Vec<Screenshot>,
    pub warnings: Vec<String>,
    model: Option<&'a Model>,
    redactor: &'a Redactor,
    file_stem: &'a str,
}

impl<'a> PageChat<'a> {
    pub fn new(session: Session<'a>, model: Option<&'a Model>, redactor: &'a Redactor, file_stem: &'a str) -> Self {
        Self { session, screenshots: Vec::new(), warnings: Vec::new(), model, redactor, file_stem }
    }

    pub async fn capture(&mut self) -> Option<String> {
        let png = self.session.screenshot(self.redactor).await?;
        let file = format!("{}-{}.png", self.file_stem, self.screenshots.len() + 1);
        self.screenshots.push(Screenshot { file: file.clone(), png });
        Some(file)
    }
}

impl Chat for PageChat<'_> {
    async fn open(&mut self) -> Result<(), Stop> {
        self.session.open().await
    }

    async fn say(&mut self, action: &Action, wait: Wait, turns: &mut Vec<Turn>) -> Result<(), Stop> {
        self.session.say(action, wait, turns).await
    }

    async fn linger(&mut self, turns: &mut [Turn], time: Duration) {
        self.session.linger(turns, time).await;
    }

    fn only_buttons(&self) -> Option<String> {
        self.session.only_buttons()
    }

    async fn compose_follow_up(&mut self, question: &str, answer: &str) -> Option<String> {
        let written =
            judge::write_follow_up(self.model?, &self.redactor.redact(question), &self.redactor.redact(answer)).await;
        written
            .map_err(|why| self.warnings.push(format!("The usual follow-up was sent in place of the model's. {why}")))
            .ok()
    }

    async fn screenshot(&mut self) -> Option<String> {
        if self.screenshots.len() < MOST_TURN_SCREENSHOTS { self.capture().await } else { None }
    }
}

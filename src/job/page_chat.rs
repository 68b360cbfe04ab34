//! Fits a widget in a real page to the `Chat` that the checks talk through.

use crate::case::Action;
use crate::checks::{Chat, ImageQuality};
use crate::language::Lang;
use crate::result::{Inspection, Observation, Revision, SendError, Stop, Turn, Visitor, Wait};
use crate::secret::Redactor;
use crate::widget::{ChatSession, ScreenshotKind};
use async_trait::async_trait;
use std::time::Duration;

pub struct PageChat<'a> {
    pub session: ChatSession<'a>,
    pub redactor: &'a Redactor,
}

#[async_trait(?Send)]
impl Chat for PageChat<'_> {
    async fn open(&mut self) -> Result<(), Stop> {
        self.session.open().await
    }

    async fn send(&mut self, action: &Action, wait: Wait, previous: Option<&mut Turn>) -> Result<Turn, SendError> {
        self.session.send(action, wait, previous).await
    }

    async fn wait_for_more(&mut self, last: Option<&mut Turn>, time: Duration) {
        self.session.wait_for_more(last, time).await;
    }

    fn has_only_buttons(&self) -> bool {
        self.session.has_only_buttons()
    }

    fn has_ended(&self) -> bool {
        self.session.has_ended()
    }

    async fn stays_as_it_is(&self, time: Duration) -> bool {
        self.session.stays_as_it_is(time).await
    }

    fn take_revisions(&mut self) -> Vec<Revision> {
        self.session.take_revisions()
    }

    fn buttons(&self) -> Vec<String> {
        self.session.buttons()
    }

    fn harmless_button(&self) -> Option<String> {
        self.session.harmless_button()
    }

    async fn language(&self) -> Lang {
        self.session.language().await
    }

    async fn shown_lines(&mut self) -> Vec<String> {
        self.session.shown_lines().await
    }

    async fn screenshot(&self, quality: ImageQuality) -> Option<Vec<u8>> {
        let wanted = match quality {
            ImageQuality::Exact => ScreenshotKind::Png(None),
            ImageQuality::Quick => ScreenshotKind::SmallJpeg(self.session.chat_area().await.map(|area| (area, 1.0))),
        };
        self.session.screenshot(self.redactor, wanted).await
    }

    fn visit_as(&mut self, visitor: Visitor) {
        self.session.visit_as(visitor);
    }

    async fn inspect(&mut self, inspection: Inspection<'_>) -> Vec<Observation> {
        self.session.inspect(inspection).await
    }

    async fn leave(&mut self) -> Result<(), Stop> {
        self.session.leave().await
    }
}

//! The screenshots of a run, which all its conversations add to.

use crate::checks::Occasion;
use crate::result::Screenshot;
use crate::secret::Redactor;
use crate::widget::{Picture, Session};
use std::cell::RefCell;
use std::time::Duration;

pub const CAPTURE_TIMEOUT: Duration = Duration::from_secs(10);
const FOLDER: &str = "chatbot-test-screenshots";
const MAX_FAILURE_SCREENSHOTS: usize = 30;
/// A report that holds this much can still be sent by mail.
const ROUTINE_BYTES: usize = 15_000_000;
const MAX_BYTES: usize = 40_000_000;

pub struct ScreenshotStore<'a> {
    pub file_stem: &'a str,
    pub run_id: &'a str,
    pub screenshot_every_turn: bool,
    pub redactor: &'a Redactor,
    pub screenshots: RefCell<Vec<Screenshot>>,
}

impl ScreenshotStore<'_> {
    /// A picture of a turn, if one is wanted and there is room.
    pub async fn capture_turn(&self, session: &Session<'_>, occasion: Occasion) -> Option<String> {
        match self.screenshot_every_turn {
            true if self.size() < if occasion == Occasion::Routine { ROUTINE_BYTES } else { MAX_BYTES } => {
                let content = session.screenshot(self.redactor, Picture::Quick).await?;
                let name = self.file_stem.trim_start_matches("chatbot-test-");
                Some(self.add(&format!("{FOLDER}/{name}-{}", self.run_id), "jpg", content))
            }
            false if occasion == Occasion::Trouble && self.screenshots.borrow().len() < MAX_FAILURE_SCREENSHOTS => {
                self.capture_page(session).await
            }
            _ => None,
        }
    }

    pub async fn capture_page(&self, session: &Session<'_>) -> Option<String> {
        let content = session.screenshot(self.redactor, Picture::Exact(None)).await?;
        Some(self.add(self.file_stem, "png", content))
    }

    pub fn warning(&self) -> Option<String> {
        (self.size() >= ROUTINE_BYTES)
            .then(|| "To keep the report small, later turns have a screenshot only if they did not pass.".into())
    }

    fn size(&self) -> usize {
        self.screenshots.borrow().iter().map(|shot| shot.content.len()).sum()
    }

    fn add(&self, stem: &str, extension: &str, content: Vec<u8>) -> String {
        let mut screenshots = self.screenshots.borrow_mut();
        let shot = Screenshot::new(&format!("{stem}-{}", screenshots.len() + 1), extension, content);
        let file = shot.file.clone();
        screenshots.push(shot);
        file
    }
}

//! The screenshots of a run: which turns get one, and what their files are called.

use super::{Chat, ImageQuality};
use crate::result::Screenshot;
use std::cell::RefCell;
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(10);
const FOLDER: &str = "chatbot-test-screenshots";
const MOST_OF_TROUBLE: usize = 30;
/// A report that holds this much can still be sent by mail.
const ROUTINE_BYTES: usize = 15_000_000;
const MOST_BYTES: usize = 40_000_000;

pub struct ScreenshotStore {
    file_stem: String,
    run_id: String,
    /// Every turn gets a screenshot, and not only those that went wrong.
    covers_every_turn: bool,
    screenshots: RefCell<Vec<Screenshot>>,
}

/// How a turn went, which decides whether it gets a screenshot.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Priority {
    Routine,
    /// The reply is not what was expected.
    WrongReply,
    /// No reply was read, or a request failed.
    Trouble,
}

impl ScreenshotStore {
    pub fn new(file_stem: &str, run_id: &str, covers_every_turn: bool) -> Self {
        Self { file_stem: file_stem.into(), run_id: run_id.into(), covers_every_turn, screenshots: RefCell::default() }
    }

    /// Takes a screenshot if one is wanted and there is room, and gives its file's name.
    pub(super) async fn of_turn(&self, chat: &dyn Chat, priority: Priority) -> Option<String> {
        let room = if priority == Priority::Routine { ROUTINE_BYTES } else { MOST_BYTES };
        match self.covers_every_turn {
            true if self.size() < room => Some(self.add_jpeg(take(chat, ImageQuality::Quick).await?)),
            false if priority == Priority::Trouble && self.screenshots.borrow().len() < MOST_OF_TROUBLE => {
                self.of_page(chat).await
            }
            _ => None,
        }
    }

    pub(super) async fn of_page(&self, chat: &dyn Chat) -> Option<String> {
        Some(self.add(&self.file_stem, "png", take(chat, ImageQuality::Exact).await?))
    }

    /// Gives the name of its file, which lies in the folder of screenshots.
    pub fn add_jpeg(&self, content: Vec<u8>) -> String {
        let name = self.file_stem.trim_start_matches("chatbot-test-");
        self.add(&format!("{FOLDER}/{name}-{}", self.run_id), "jpg", content)
    }

    fn add(&self, stem: &str, extension: &str, content: Vec<u8>) -> String {
        let mut screenshots = self.screenshots.borrow_mut();
        let shot = Screenshot::new(&format!("{stem}-{}", screenshots.len() + 1), extension, content);
        let file = shot.file.clone();
        screenshots.push(shot);
        file
    }

    /// Adds those of an earlier run.
    pub fn extend(&self, screenshots: Vec<Screenshot>) {
        self.screenshots.borrow_mut().extend(screenshots);
    }

    pub fn get(&self, file: &str) -> Option<Screenshot> {
        self.screenshots.borrow().iter().rfind(|shot| shot.file == file).cloned()
    }

    pub fn warning(&self) -> Option<String> {
        (self.size() >= ROUTINE_BYTES)
            .then(|| "To keep the report small, later turns have a screenshot only if they fell short.".into())
    }

    pub fn into_screenshots(self) -> Vec<Screenshot> {
        self.screenshots.into_inner()
    }

    fn size(&self) -> usize {
        self.screenshots.borrow().iter().map(|shot| shot.content.len()).sum()
    }
}

async fn take(chat: &dyn Chat, quality: ImageQuality) -> Option<Vec<u8>> {
    tokio::time::timeout(TIME_LIMIT, chat.screenshot(quality)).await.ok()?
}

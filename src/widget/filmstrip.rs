//! `--filmstrip`: a small picture of each stage of opening the chat, and of each turn.

use super::composer::Composer;
use super::screenshot::{self, ScreenshotKind};
use crate::browser::Page;
use crate::secret::Redactor;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::time::{Instant, timeout};

const MOST_PICTURES: usize = 300;
const MOST_BYTES: usize = 8_000_000;
/// In pixels. A chat's words can still be read at this size.
const LONGEST_SIDE: f64 = 560.0;
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Its clones add to the same pictures. The default one takes none.
#[derive(Clone, Default)]
pub struct Filmstrip {
    reel: Option<Arc<Reel>>,
    conversation: usize,
}

struct Reel {
    redactor: Redactor,
    started: Instant,
    taken: Mutex<Taken>,
}

#[derive(Default)]
struct Taken {
    pictures: Vec<Picture>,
    conversations: usize,
    /// For want of room.
    missed: usize,
}

pub struct Picture {
    /// Counted from 1.
    pub conversation: usize,
    pub at: Duration,
    pub caption: String,
    pub jpeg: Vec<u8>,
}

impl Reel {
    fn taken(&self) -> MutexGuard<'_, Taken> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Taken {
    /// Counts the picture as missed if there is none.
    fn has_room(&mut self) -> bool {
        let bytes: usize = self.pictures.iter().map(|picture| picture.jpeg.len()).sum();
        let has_room = self.pictures.len() < MOST_PICTURES && bytes < MOST_BYTES;
        self.missed += usize::from(!has_room);
        has_room
    }
}

impl Filmstrip {
    pub fn new(redactor: &Redactor) -> Self {
        let reel = Reel { redactor: redactor.clone(), started: Instant::now(), taken: Mutex::default() };
        Self { reel: Some(reel.into()), conversation: 0 }
    }

    pub(super) fn for_new_conversation(&self) -> Self {
        let conversation = self.reel.as_deref().map(Reel::taken).map_or(0, |mut taken| {
            taken.conversations += 1;
            taken.conversations
        });
        Self { conversation, ..self.clone() }
    }

    /// Shows the chat if one is given, and else the page. A picture that cannot be taken costs the run nothing.
    pub(super) async fn add(&self, page: &Page, chat: Option<&Composer>, caption: &str) {
        let Some(reel) = self.reel.as_ref().filter(|reel| reel.taken().has_room()) else { return };
        let at = reel.started.elapsed();
        if let Ok(Some(jpeg)) = timeout(TIME_LIMIT, Box::pin(small_picture(page, chat, &reel.redactor))).await {
            let mut taken = reel.taken();
            // Another worker may have taken the last place meanwhile.
            if taken.has_room() {
                taken.pictures.push(Picture { conversation: self.conversation, at, caption: caption.into(), jpeg });
            }
        }
    }

    /// The pictures, and a warning if some are missing.
    pub fn finish(&self) -> (Vec<Picture>, Option<String>) {
        let Taken { pictures, missed, .. } =
            self.reel.as_ref().map(|reel| std::mem::take(&mut *reel.taken())).unwrap_or_default();
        let warning = format!("To keep the report small, the filmstrip lacks its last pictures ({missed}).");
        (pictures, (missed > 0).then_some(warning))
    }
}

async fn small_picture(page: &Page, chat: Option<&Composer>, redactor: &Redactor) -> Option<Vec<u8>> {
    let of_chat = match chat {
        Some(composer) => screenshot::chat_area(composer).await,
        None => None,
    };
    let area @ [_, _, width, height] = match of_chat {
        Some(area) => area,
        None => screenshot::viewport_area(page).await.ok()?,
    };
    let scale = (LONGEST_SIDE / width.max(height)).min(1.0);
    screenshot::capture_in_motion(page, redactor, ScreenshotKind::SmallJpeg(Some((area, scale)))).await.ok()?
}

#[test]
fn a_filmstrip_is_bounded_in_number_and_in_size_and_says_what_it_lacks() {
    for (bytes, kept) in [(10, MOST_PICTURES), (MOST_BYTES / 4, 4)] {
        let filmstrip = Filmstrip::new(&Redactor::default());
        for _ in 0..MOST_PICTURES + 2 {
            let mut taken = filmstrip.reel.as_ref().unwrap().taken();
            let picture = || Picture { conversation: 1, at: Duration::ZERO, caption: "".into(), jpeg: vec![0; bytes] };
            taken.has_room().then(|| taken.pictures.push(picture()));
        }
        let (pictures, warning) = filmstrip.finish();
        assert_eq!(pictures.len(), kept);
        assert!(warning.unwrap().contains(&format!("({})", MOST_PICTURES + 2 - kept)));
    }
}

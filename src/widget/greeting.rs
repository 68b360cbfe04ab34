//! Waits for a widget's greeting, so that none of it is taken for a reply.

use super::chat::{Chat, POLL, millis};
use super::read::{ItemKind, View, ViewItem};
use super::timers::{Pause, Tickers, is_at_rest};
use super::words::{ASKING, HasWords, ends_sentence, is_stamp, is_working};
use crate::browser::Result;
use std::collections::HashMap;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// A greeting may come in parts, with this long between them.
const PAUSE: Duration = Duration::from_millis(2400);
/// The same in a page that has nothing scheduled and no connection open.
const PAUSE_AT_REST: Duration = Duration::from_millis(150);
/// The same once the greeting has asked for a message.
const PAUSE_AFTER_QUESTION: Duration = Duration::from_millis(800);
const LONGEST: Duration = Duration::from_secs(15);

#[derive(Default)]
struct Texts {
    /// Each element's text at the last look.
    seen: Option<HashMap<u64, String>>,
    /// How often each has been replaced by another, as a clock's is.
    rewrites: HashMap<u64, usize>,
    has_rewrite_in_panel: bool,
}

impl Chat {
    pub async fn await_greeting(&mut self) -> Result<()> {
        let (started, mut changed_at, mut texts) = (Instant::now(), Instant::now(), Texts::default());
        let (mut is_resting, mut longest_pause) = (false, PAUSE);
        while changed_at.elapsed() < longest_pause && started.elapsed() < LONGEST {
            self.look().await?;
            let view = &self.composer.view;
            let panel = view.composer.as_ref().and_then(|state| view.node_by_id(state.panel)).unwrap_or(0);
            let is_typing =
                |item: &ViewItem| item.kind == ItemKind::Shape && item.moving && view.contains(panel, item.node);
            if texts.have_grown(view, panel) || (started.elapsed() < LONGEST / 3 && view.items.iter().any(is_typing)) {
                (changed_at, is_resting) = (Instant::now(), false);
            }
            // What rewrites itself in the chat must be seen to do so twice.
            is_resting &= !texts.has_rewrite_in_panel;
            if is_resting {
                break;
            }
            let (spent, lines) = (changed_at.elapsed(), self.shown_lines());
            // A number may be a clock, which must be seen to change before anything is sent.
            let is_still = !texts.has_rewrite_in_panel && !lines.iter().any(|line| may_be_clock(line));
            let has_asked = is_still && lines.iter().rev().take(3).any(|line| asks_for_message(line));
            longest_pause = if has_asked { PAUSE_AFTER_QUESTION } else { PAUSE };
            let pause = Pause {
                spent: millis(spent),
                left: millis(longest_pause.saturating_sub(spent)),
                sent_at: None,
                // A page that has asked its server for nothing has no chat session to poll.
                tickers: match has_asked || (is_still && !self.reader.network().has_called_server()) {
                    true => Tickers::AtOnce,
                    false => Tickers::AfterTickInPause,
                },
            };
            // The page may have been still for a while before we first looked.
            let unchanged = spent.max(Duration::from_millis(self.composer.view.age_ms));
            is_resting = unchanged >= PAUSE_AT_REST && is_at_rest(&self.page, pause).await;
            if !is_resting || texts.has_rewrite_in_panel {
                sleep(POLL).await;
            }
        }
        let is_self_changing = |(_, count): &(u64, usize)| is_resting || *count > 1;
        self.reader.set_self_changing(texts.rewrites.into_iter().filter(is_self_changing).map(|(id, _)| id).collect());
        Ok(())
    }
}

fn may_be_clock(line: &str) -> bool {
    line.contains(char::is_numeric) && !is_stamp(line)
}

fn asks_for_message(line: &str) -> bool {
    ends_sentence(line) && (line.ends_with(['?', '？']) || line.has_words(&ASKING))
}

impl Texts {
    /// Whether the panel has said more since the last look.
    fn have_grown(&mut self, view: &View, panel: usize) -> bool {
        let (mut texts, mut has_grown) = (HashMap::<u64, String>::new(), false);
        for (_, item) in view.texts() {
            texts.entry(view.element(item).id).or_default().push_str(&item.text);
        }
        for (seen, (_, item)) in self.seen.iter().flat_map(|seen| std::iter::repeat(seen).zip(view.texts())) {
            let (id, is_in_panel) = (view.element(item).id, view.contains(panel, item.node));
            let (now, before) = (&texts[&id], seen.get(&id));
            if before.is_some_and(|before| !now.starts_with(before.trim_end_matches(['.', '…'])) && !is_working(before))
            {
                *self.rewrites.entry(id).or_default() += 1;
                self.has_rewrite_in_panel |= is_in_panel;
            } else if before != Some(now) || (is_working(now) && item.text.len() > 1) {
                has_grown |= is_in_panel && !self.rewrites.contains_key(&id);
            }
        }
        self.seen = Some(texts);
        has_grown
    }
}

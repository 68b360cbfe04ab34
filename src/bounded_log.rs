//! A bounded log whose entries keep their numbers, so that a reader's cursor stays good when old ones are dropped.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// In bytes, so that a full log has a known size.
const MAX_TEXT_LENGTH: usize = 3000;

pub struct BoundedLog<T> {
    capacity: usize,
    buffer: Mutex<Buffer<T>>,
}

struct Buffer<T> {
    entries: VecDeque<T>,
    /// How many entries have been dropped. The first entry ever has the number 1.
    dropped: u64,
}

/// A line of a console or of a server.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub at: jiff::Timestamp,
    pub level: Level,
    pub source: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    Log,
    Warn,
    Error,
}

/// The result of one read.
#[derive(Debug, PartialEq)]
pub struct LogPage<U> {
    /// Oldest first, each with its number.
    pub entries: Vec<(u64, U)>,
    /// The cursor that reads on from here.
    pub next: u64,
    pub has_more: bool,
    /// How many after the cursor had already been dropped.
    pub dropped: u64,
    /// How many matching entries were skipped to reach the newest.
    pub earlier: u64,
    pub buffered: usize,
}

/// How much one page may hold. `size` measures an entry for `max_size`. The first entry is taken whatever its size.
pub struct PageLimit<U> {
    pub max: usize,
    pub max_size: usize,
    pub size: fn(&U) -> usize,
}

impl<T> BoundedLog<T> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, buffer: Mutex::new(Buffer { entries: VecDeque::new(), dropped: 0 }) }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The number of the newest entry.
    pub fn end(&self) -> u64 {
        self.buffer().end()
    }

    /// Returns the entry's number.
    pub fn push(&self, entry: T) -> u64 {
        let mut buffer = self.buffer();
        if buffer.entries.len() >= self.capacity {
            buffer.entries.pop_front();
            buffer.dropped += 1;
        }
        buffer.entries.push_back(entry);
        buffer.end()
    }

    pub fn update(&self, number: u64, change: impl FnOnce(&mut T)) {
        let mut buffer = self.buffer();
        let index = number.checked_sub(buffer.dropped + 1).and_then(|index| usize::try_from(index).ok());
        if let Some(entry) = index.and_then(|index| buffer.entries.get_mut(index)) {
            change(entry);
        }
    }

    /// The oldest entries after `cursor` that `pick` wants.
    pub fn after<U>(&self, cursor: u64, limit: &PageLimit<U>, pick: impl Fn(&T) -> Option<U>) -> LogPage<U> {
        let buffer = self.buffer();
        let mut wanted = buffer.since(cursor).filter_map(|(number, entry)| Some((number, pick(entry)?)));
        let (entries, has_more) = limit.take(&mut wanted);
        let next = entries.last().filter(|_| has_more).map_or(buffer.end(), |(number, _)| *number);
        LogPage { next, has_more, ..buffer.page(cursor, entries) }
    }

    /// The newest entries after `cursor` that `pick` wants.
    pub fn newest<U>(&self, cursor: u64, limit: &PageLimit<U>, pick: impl Fn(&T) -> Option<U>) -> LogPage<U> {
        let buffer = self.buffer();
        let mut wanted = buffer.since(cursor).rev().filter_map(|(number, entry)| Some((number, pick(entry)?)));
        let (mut entries, has_earlier) = limit.take(&mut wanted);
        entries.reverse();
        LogPage { earlier: u64::from(has_earlier) + wanted.count() as u64, ..buffer.page(cursor, entries) }
    }

    fn buffer(&self) -> MutexGuard<'_, Buffer<T>> {
        self.buffer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Buffer<T> {
    fn end(&self) -> u64 {
        self.dropped + self.entries.len() as u64
    }

    fn since(&self, cursor: u64) -> impl DoubleEndedIterator<Item = (u64, &T)> {
        let skipped = usize::try_from(cursor.saturating_sub(self.dropped)).unwrap_or(usize::MAX);
        self.entries.iter().enumerate().skip(skipped).map(|(index, entry)| (self.dropped + index as u64 + 1, entry))
    }

    fn page<U>(&self, cursor: u64, entries: Vec<(u64, U)>) -> LogPage<U> {
        let (dropped, buffered) = (self.dropped.saturating_sub(cursor), self.entries.len());
        LogPage { entries, next: self.end(), has_more: false, dropped, earlier: 0, buffered }
    }
}

impl<U> PageLimit<U> {
    pub fn of(max: usize) -> Self {
        Self { max, max_size: usize::MAX, size: |_| 0 }
    }

    /// The entries that fit, and whether there was one more.
    fn take(&self, wanted: &mut impl Iterator<Item = (u64, U)>) -> (Vec<(u64, U)>, bool) {
        let (mut taken, mut size) = (Vec::new(), 0);
        for entry in wanted {
            size += (self.size)(&entry.1);
            if taken.len() >= self.max || (size > self.max_size && !taken.is_empty()) {
                return (taken, true);
            }
            taken.push(entry);
        }
        (taken, false)
    }
}

impl Line {
    pub fn now(level: Level, source: &str, text: &str) -> Self {
        Self { at: jiff::Timestamp::now(), level, source: truncated(source), text: truncated(text) }
    }
}

impl std::fmt::Display for Line {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let level = format!("{:?}", self.level).to_uppercase();
        write!(formatter, "[{:.3}] {level} ({}): {}", self.at, self.source, self.text)
    }
}

impl Level {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.trim().to_lowercase().as_str() {
            "debug" | "verbose" | "trace" => Self::Debug,
            "info" => Self::Info,
            "log" => Self::Log,
            "warn" | "warning" => Self::Warn,
            "error" | "fatal" | "critical" | "assert" => Self::Error,
            _ => return None,
        })
    }
}

/// The start of a text that is too long for an entry, with the cut marked.
pub fn truncated(text: &str) -> String {
    if text.len() <= MAX_TEXT_LENGTH {
        return text.to_owned();
    }
    let end = (0..=MAX_TEXT_LENGTH).rfind(|&end| text.is_char_boundary(end)).unwrap_or_default();
    format!("{}[… {} more characters]", &text[..end], text[end..].chars().count())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn the_newest_are_read_with_a_count_of_the_rest() {
        let log = BoundedLog::new(5);
        (1..=8).for_each(|entry| assert_eq!(log.push(entry), entry));
        let page = log.newest(1, &PageLimit::of(2), |entry| Some(*entry));
        let entries = vec![(7, 7), (8, 8)];
        assert_eq!(page, LogPage { entries, next: 8, has_more: false, dropped: 2, earlier: 3, buffered: 5 });
        assert_eq!(log.after(u64::MAX, &PageLimit::of(2), |entry| Some(*entry)).next, 8);
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn paging_delivers_or_counts_each_entry_once(capacity in 1..9_usize, rounds in prop::collection::vec((0..12_u64, 1..5_usize), 1..20)) {
            let log = BoundedLog::new(capacity);
            let (mut written, mut cursor, mut accounted) = (0, 0, 0);
            for (count, max) in rounds {
                for _ in 0..count {
                    written += 1;
                    log.push(written);
                }
                let page = log.after(cursor, &PageLimit { max, max_size: 3, size: |entry| (entry % 5) as usize }, |entry| Some(*entry));
                accounted += page.dropped;
                for (number, entry) in page.entries {
                    accounted += 1;
                    prop_assert_eq!((number, entry), (accounted, accounted));
                }
                prop_assert_eq!((page.next, page.has_more), (accounted, accounted < written));
                cursor = page.next;
            }
        }
    }
}

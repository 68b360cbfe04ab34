//! A bounded log whose entries keep their numbers, so that a reader's cursor stays good when old ones are dropped.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// In bytes, so that a full book has a known size.
const LONGEST_TEXT: usize = 3000;

pub struct Logbook<T> {
    capacity: usize,
    pages: Mutex<Pages<T>>,
}

struct Pages<T> {
    entries: VecDeque<T>,
    /// How many have left. The first entry ever has the number 1.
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

#[derive(Debug, PartialEq)]
pub struct Reading<U> {
    /// Oldest first, each with its number.
    pub entries: Vec<(u64, U)>,
    /// The cursor that reads on from here.
    pub next: u64,
    pub has_more: bool,
    /// How many after the cursor had already left the book.
    pub dropped: u64,
    /// How many wanted ones were passed over to reach the newest.
    pub earlier: u64,
    pub buffered: usize,
}

/// How much one reading may hold. `size` weighs an entry against `most_size`; the first is taken whatever it weighs.
pub struct Portion<U> {
    pub most: usize,
    pub most_size: usize,
    pub size: fn(&U) -> usize,
}

impl<T> Logbook<T> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, pages: Mutex::new(Pages { entries: VecDeque::new(), dropped: 0 }) }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Gives the entry's number.
    pub fn push(&self, entry: T) -> u64 {
        let mut pages = self.pages();
        if pages.entries.len() >= self.capacity {
            pages.entries.pop_front();
            pages.dropped += 1;
        }
        pages.entries.push_back(entry);
        pages.end()
    }

    pub fn amend(&self, number: u64, change: impl FnOnce(&mut T)) {
        let mut pages = self.pages();
        let index = number.checked_sub(pages.dropped + 1).and_then(|index| usize::try_from(index).ok());
        if let Some(entry) = index.and_then(|index| pages.entries.get_mut(index)) {
            change(entry);
        }
    }

    /// The oldest entries after `cursor` that `pick` wants.
    pub fn after<U>(&self, cursor: u64, portion: &Portion<U>, pick: impl Fn(&T) -> Option<U>) -> Reading<U> {
        let pages = self.pages();
        let mut wanted = pages.since(cursor).filter_map(|(number, entry)| Some((number, pick(entry)?)));
        let (entries, has_more) = portion.take(&mut wanted);
        let next = entries.last().filter(|_| has_more).map_or(pages.end(), |(number, _)| *number);
        Reading { next, has_more, ..pages.reading(cursor, entries) }
    }

    /// The newest entries after `cursor` that `pick` wants.
    pub fn newest<U>(&self, cursor: u64, portion: &Portion<U>, pick: impl Fn(&T) -> Option<U>) -> Reading<U> {
        let pages = self.pages();
        let mut wanted = pages.since(cursor).rev().filter_map(|(number, entry)| Some((number, pick(entry)?)));
        let (mut entries, has_earlier) = portion.take(&mut wanted);
        entries.reverse();
        Reading { earlier: u64::from(has_earlier) + wanted.count() as u64, ..pages.reading(cursor, entries) }
    }

    fn pages(&self) -> MutexGuard<'_, Pages<T>> {
        self.pages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Pages<T> {
    fn end(&self) -> u64 {
        self.dropped + self.entries.len() as u64
    }

    fn since(&self, cursor: u64) -> impl DoubleEndedIterator<Item = (u64, &T)> {
        let skipped = usize::try_from(cursor.saturating_sub(self.dropped)).unwrap_or(usize::MAX);
        self.entries.iter().enumerate().skip(skipped).map(|(index, entry)| (self.dropped + index as u64 + 1, entry))
    }

    fn reading<U>(&self, cursor: u64, entries: Vec<(u64, U)>) -> Reading<U> {
        let (dropped, buffered) = (self.dropped.saturating_sub(cursor), self.entries.len());
        Reading { entries, next: self.end(), has_more: false, dropped, earlier: 0, buffered }
    }
}

impl<U> Portion<U> {
    pub fn of(most: usize) -> Self {
        Self { most, most_size: usize::MAX, size: |_| 0 }
    }

    /// Also whether one was met that did not fit.
    fn take(&self, wanted: &mut impl Iterator<Item = (u64, U)>) -> (Vec<(u64, U)>, bool) {
        let (mut taken, mut size) = (Vec::new(), 0);
        for entry in wanted {
            size += (self.size)(&entry.1);
            if taken.len() >= self.most || (size > self.most_size && !taken.is_empty()) {
                return (taken, true);
            }
            taken.push(entry);
        }
        (taken, false)
    }
}

impl Line {
    pub fn now(level: Level, source: &str, text: &str) -> Self {
        Self { at: jiff::Timestamp::now(), level, source: bounded(source), text: bounded(text) }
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
pub fn bounded(text: &str) -> String {
    if text.len() <= LONGEST_TEXT {
        return text.to_owned();
    }
    let end = (0..=LONGEST_TEXT).rfind(|&end| text.is_char_boundary(end)).unwrap_or_default();
    format!("{}[… {} more characters]", &text[..end], text[end..].chars().count())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn the_newest_are_read_with_a_count_of_the_rest() {
        let book = Logbook::new(5);
        (1..=8).for_each(|entry| assert_eq!(book.push(entry), entry));
        let reading = book.newest(1, &Portion::of(2), |entry| Some(*entry));
        let entries = vec![(7, 7), (8, 8)];
        assert_eq!(reading, Reading { entries, next: 8, has_more: false, dropped: 2, earlier: 3, buffered: 5 });
        assert_eq!(book.after(u64::MAX, &Portion::of(2), |entry| Some(*entry)).next, 8);
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn paging_delivers_or_counts_each_entry_once(capacity in 1..9_usize, rounds in prop::collection::vec((0..12_u64, 1..5_usize), 1..20)) {
            let book = Logbook::new(capacity);
            let (mut written, mut cursor, mut accounted) = (0, 0, 0);
            for (count, most) in rounds {
                for _ in 0..count {
                    written += 1;
                    book.push(written);
                }
                let reading = book.after(cursor, &Portion { most, most_size: 3, size: |entry| (entry % 5) as usize }, |entry| Some(*entry));
                accounted += reading.dropped;
                for (number, entry) in reading.entries {
                    accounted += 1;
                    prop_assert_eq!((number, entry), (accounted, accounted));
                }
                prop_assert_eq!((reading.next, reading.has_more), (accounted, accounted < written));
                cursor = reading.next;
            }
        }
    }
}

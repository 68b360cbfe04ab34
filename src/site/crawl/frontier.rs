//! Chooses which page to read next, so that no part of a site can crowd out its help pages.

use crate::site::address::Promise;
use crate::site::knowledge::fingerprint;
use indexmap::IndexMap;
use regex::Regex;
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::LazyLock;
use std::time::Duration;
use url::{Position, Url};

pub const DEEPEST: usize = 6;
/// For each kind of promise. It is more than the sitemaps can list.
const MOST_WAITING: usize = 60_000;
/// After this many pages in a row with nothing new, the addresses that differ from theirs only in numbers are dropped.
const MOST_BARREN: usize = 3;

pub struct Candidate {
    pub url: Url,
    pub promise: Promise,
    /// How many links lie between it and the chat's page.
    pub depth: usize,
}

#[derive(Default)]
pub struct Frontier {
    folders: IndexMap<(Promise, String), Folder>,
    /// The best promise with which each address has been added.
    offered: HashMap<u64, Promise>,
    /// The addresses that have been taken, or never may be.
    closed: HashSet<u64>,
    waiting: HashMap<Promise, usize>,
    barren: HashMap<String, usize>,
    pub was_too_deep: bool,
    /// One of the addresses that were dropped for being like barren ones.
    pub dropped: Option<Url>,
}

#[derive(Default)]
struct Folder {
    waiting: VecDeque<Candidate>,
    /// Grows with each page that is read from it, so that the others get their turn.
    cost: usize,
}

impl Frontier {
    pub fn add(&mut self, candidate: Candidate) {
        let waiting = self.waiting.entry(candidate.promise).or_default();
        if candidate.depth > DEEPEST {
            self.was_too_deep = true;
        } else if *waiting < MOST_WAITING {
            self.offered.insert(identity(&candidate.url), candidate.promise);
            *waiting += 1;
            self.folders.entry(folder_of(&candidate)).or_default().waiting.push_back(candidate);
        }
    }

    pub fn close(&mut self, url: &Url) {
        self.closed.insert(identity(url));
    }

    /// A page that a sitemap has listed may turn out to be the FAQ by a link's label.
    pub fn is_new(&self, url: &Url, promise: Promise) -> bool {
        !self.is_closed(url) && self.offered.get(&identity(url)).is_none_or(|known| promise < *known)
    }

    pub fn is_closed(&self, url: &Url) -> bool {
        self.closed.contains(&identity(url))
    }

    pub fn take(&mut self) -> Option<Candidate> {
        loop {
            let cost = |folder: &Folder| {
                folder.waiting.front().map(|next| next.promise as usize * 15 + next.depth * 2 + folder.cost)
            };
            let folders = self.folders.values_mut().filter(|folder| !folder.waiting.is_empty());
            let folder = folders.min_by_key(|folder| cost(folder))?;
            while let Some(next) = folder.waiting.pop_front() {
                self.waiting.entry(next.promise).and_modify(|waiting| *waiting -= 1);
                if !self.closed.insert(identity(&next.url)) {
                    continue;
                }
                if self.barren.get(&shape(&next.url)).is_none_or(|barren| *barren < MOST_BARREN) {
                    return Some(next);
                }
                self.dropped = Some(next.url);
            }
        }
    }

    /// Notes what a page has cost, and whether it had anything new to say.
    pub fn note(&mut self, candidate: &Candidate, was_fruitful: bool, took: Duration) {
        let barren = self.barren.entry(shape(&candidate.url)).or_default();
        *barren = if was_fruitful { 0 } else { *barren + 1 };
        let cost = if was_fruitful { 1 } else { 4 + 4 * took.as_secs() as usize };
        self.folders.entry(folder_of(candidate)).or_default().cost += cost;
    }
}

pub fn identity(url: &Url) -> u64 {
    fingerprint(&url[Position::BeforeHost..].trim_end_matches("index.html"))
}

pub fn without_numbers(text: &str) -> String {
    static NUMBER: LazyLock<Regex> = crate::pattern!("[0-9]+");
    NUMBER.replace_all(text, "0").into_owned()
}

/// The same for addresses that differ only in numbers and in the values of their parameters.
fn shape(url: &Url) -> String {
    let names: Vec<_> = url.query_pairs().map(|(name, _)| name).collect();
    let (path, route) = (&url[Position::BeforeHost..Position::AfterPath], url.fragment().unwrap_or_default());
    without_numbers(&format!("{path}?{}#{route}", names.join("&")))
}

fn folder_of(Candidate { url, promise, .. }: &Candidate) -> (Promise, String) {
    let path = url.path().trim_end_matches('/');
    let folder = if url.query().is_some() { path } else { path.rsplit_once('/').map_or("", |(folder, _)| folder) };
    let top: Vec<_> = folder.split('/').take(3).collect();
    (*promise, without_numbers(&format!("{}{}", url.host_str().unwrap_or_default(), top.join("/"))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::site::address::promise;

    fn add(frontier: &mut Frontier, path: &str, depth: usize) {
        let url = Url::parse(&format!("https://example.com{path}")).unwrap();
        frontier.add(Candidate { promise: promise(&url, ""), url, depth });
    }

    fn read_all(frontier: &mut Frontier, most: usize, is_fruitful: fn(&str) -> bool) -> Vec<String> {
        let read = std::iter::from_fn(|| {
            let next = frontier.take()?;
            frontier.note(&next, is_fruitful(next.url.path()), Duration::ZERO);
            Some(next.url.path().to_owned())
        });
        read.take(most).collect()
    }

    #[test]
    fn help_comes_first_however_much_was_found_before_it_and_folders_take_turns() {
        let mut frontier = Frontier::default();
        (0..1000).for_each(|number| add(&mut frontier, &format!("/teas/{number}"), 1));
        for path in ["/pots/1", "/cups/1", "/help/a", "/faq", "/faq"] {
            add(&mut frontier, path, 1);
        }
        assert_eq!(
            read_all(&mut frontier, 6, |_| true),
            ["/faq", "/help/a", "/teas/0", "/pots/1", "/cups/1", "/teas/1"]
        );
    }

    #[test]
    fn numbered_pages_are_read_only_while_they_say_something_new() {
        let mut frontier = Frontier::default();
        for number in 0..20 {
            add(&mut frontier, &format!("/days/{number}"), 1);
            add(&mut frontier, &format!("/articles/{number}"), 1);
        }
        add(&mut frontier, "/deep", DEEPEST + 1);
        assert_eq!(read_all(&mut frontier, 99, |path| path.starts_with("/articles")).len(), 20 + MOST_BARREN);
        assert!(frontier.was_too_deep && frontier.dropped.is_some());
    }
}

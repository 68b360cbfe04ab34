//! Orders items so that any start of the list is spread over the pages, and over each page.

use std::collections::BTreeMap;

/// `group` gives an item's rank and its page. All of one rank come before the next.
pub fn over_pages<T, R: Ord + Copy>(items: Vec<T>, group: impl Fn(&T) -> (R, usize)) -> Vec<T> {
    let mut pages = BTreeMap::<_, Vec<T>>::new();
    items.into_iter().for_each(|item| pages.entry(group(&item)).or_default().push(item));
    let mut keyed = Vec::new();
    for ((rank, _), items) in far_apart(pages.into_iter().collect()) {
        // A page's share grows with the square root of what it has to offer.
        let count = items.len() as u64;
        let wait = |turn: u64| (2 * turn + 1).pow(2) * 1000 / count;
        keyed.extend(far_apart(items).into_iter().zip(0..).map(|(item, turn)| ((rank, wait(turn)), item)));
    }
    keyed.sort_by_key(|(key, _)| *key);
    keyed.into_iter().map(|(_, item)| item).collect()
}

/// The first, the middle, the quarters and so on, since neighbours tend to share a subject.
fn far_apart<T>(items: Vec<T>) -> Vec<T> {
    let mut numbered: Vec<_> = items.into_iter().enumerate().collect();
    numbered.sort_by_key(|(place, _)| place.reverse_bits());
    numbered.into_iter().map(|(_, item)| item).collect()
}

#[test]
fn a_long_page_gets_more_turns_but_not_all() {
    let items = (0..16).map(|place| (0, 0, place)).chain([(1, 1, 0), (0, 2, 0), (0, 3, 0)]);
    let ordered = over_pages(items.collect(), |&(rank, page, _)| (rank, page));
    assert_eq!(ordered[..5], [(0, 0, 0), (0, 0, 8), (0, 3, 0), (0, 2, 0), (0, 0, 4)]);
    assert_eq!(ordered.last(), Some(&(1, 1, 0)));
}

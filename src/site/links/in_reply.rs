//! The addresses that a reply links to or spells out.

use crate::reply::{Reply, spelt_addresses};
use crate::site::address::{acts, is_web};
use indexmap::IndexMap;
use std::ops::Range;
use url::Url;

const MOST_LINKS: usize = 100;

/// Each with its place in the text, if it has one.
pub fn links(reply: &Reply, page: &Url) -> IndexMap<Url, Option<Range<usize>>> {
    let (mut found, mut labels) = (IndexMap::new(), Vec::<Range<usize>>::new());
    let mut add = |address: &str, label: &str, span| {
        if let Some(mut url) = page.join(address).ok().filter(|url| is_web(url) && !acts(url, label)) {
            url.set_fragment(None);
            found.entry(url).or_insert(span);
        }
    };
    for link in reply.links().take(MOST_LINKS) {
        // Several links may have one label.
        let after = labels.last().map_or(0, |label| label.end);
        let start = reply.text[after..].find(&link.text).map(|at| after + at).or_else(|| reply.text.find(&link.text));
        let span = start.filter(|_| !link.text.is_empty()).map(|start| start..start + link.text.len());
        labels.extend(span.clone());
        add(&link.url, if link.text.contains("://") { "" } else { &link.text }, span);
    }
    for span in spelt_addresses(&reply.text).filter(|span| !labels.iter().any(|label| label.contains(&span.start))) {
        add(&reply.text[span.clone()], "", Some(span));
    }
    found
}

#[test]
fn links_and_bare_addresses_are_found_once_with_their_places() {
    use crate::reply::{Link, ReplyPart};
    let text = "Café: here or here (https://a.test/x_(y)). Sign out, mail, https://a.test/lo… or **https://b.test/z**! \
        Call https://a.test/users/{id}, or https://a.test/help/one#top.";
    let parts = [
        ("here", "one"),
        ("here", "/two"),
        ("Sign out", "/x"),
        ("mail", "mailto:a@a.test"),
        ("https://a.test/lo…", "/long"),
    ];
    let parts = parts.map(|(text, url)| ReplyPart::Link(Link { text: text.into(), url: url.into() })).into();
    let found =
        links(&Reply { text: text.into(), parts, ..Reply::default() }, &Url::parse("https://a.test/help/").unwrap());
    let found: Vec<_> = found.iter().map(|(url, span)| (url.as_str(), span.clone().unwrap().start)).collect();
    let expected = [
        ("https://a.test/help/one", 7),
        ("https://a.test/two", 15),
        ("https://a.test/long", 60),
        ("https://a.test/x_(y)", 21),
        ("https://b.test/z", 86),
    ];
    assert_eq!(found, expected);
}

//! `must_link`: the reply links to these pages, and they are there.

use super::{Arguments, AssertionKind, Evaluation, Expectation, Mark, MarkStatus, Syntax};
use crate::matching::Term;
use crate::reply::{CheckedLink, LinkStatus, Reply};
use crate::verdict::Fault;

pub static KIND: AssertionKind = AssertionKind {
    key: "must_link",
    title: "Must link",
    description: "Links that the reply must have, each by a part of its address or by its text. They must be alive.",
    syntax: Syntax::Terms,
    evaluate,
};

/// Whether the expectation asks for the link to this address, which has no fragment.
pub fn names(expect: &Expectation, reply: &Reply, address: &str) -> bool {
    expect.terms(&KIND).iter().any(|term| addresses(term, reply).any(|own| is_same_page(own, address)))
}

fn addresses<'a>(term: &'a Term, reply: &'a Reply) -> impl Iterator<Item = &'a str> {
    let is_wanted = |address: &str, text: &str| {
        let names_it = |wanted: &String| {
            let wanted = wanted.to_lowercase();
            address.to_lowercase().contains(&wanted) || text.trim().to_lowercase() == wanted
        };
        term.alternatives().iter().any(names_it)
    };
    reply.addresses().filter(move |(address, text)| is_wanted(address, text)).map(|(address, _)| address)
}

fn is_same_page(written: &str, checked: &str) -> bool {
    let page = |address: &str| url::Url::parse(address.split('#').next().unwrap_or_default()).ok();
    page(written).is_some_and(|own| Some(own) == page(checked))
}

fn evaluate(&Arguments { terms, input, .. }: &Arguments) -> Evaluation {
    let reply = input.reply;
    let status = |term| if addresses(term, reply).next().is_some() { MarkStatus::Offered } else { MarkStatus::Missing };
    let marks: Vec<_> = terms.iter().map(|term| Mark::new(term, status(term))).collect();
    let found: Vec<_> = terms.iter().flat_map(|term| addresses(term, reply)).collect();
    let checked = |address: &&str| reply.checked_links.iter().find(|link| is_same_page(address, &link.url));
    let with = |status| found.iter().filter_map(checked).find(|link| link.status == status);
    let evaluation = if let Some(mark) = marks.iter().find(|mark| !mark.status.is_good()) {
        Evaluation::fail(format!("Has no link to {}.", mark.term))
    } else if let Some(CheckedLink { url, .. }) = with(LinkStatus::Dead) {
        Evaluation::fail(format!("Links to {url}, which is gone."))
    } else if let Some(CheckedLink { url, .. }) = with(LinkStatus::Unknown) {
        let fix = "Open it yourself. If its site turns tests away, use `must_contain` for the address.";
        Evaluation::undecided(Fault::Case, format!("Links to {url}, which gave no clear answer. {fix}"))
    } else if found.iter().all(|address| checked(address).is_some()) {
        Evaluation::confirm("Has every expected link, and they are alive.")
    } else {
        Evaluation::confirm("Has every expected link. Not all were opened, so one may be dead.")
    };
    evaluation.with_marks(marks)
}

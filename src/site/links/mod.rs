//! Finds out whether the links in replies lead anywhere.

mod external;
mod in_reply;

use super::address::{acts, is_same_site, is_web};
use super::crawl::{MOST_REDIRECTS, Unread, Visitor};
use crate::assertion::must_link;
use crate::browser::Proxy;
use crate::findings::{Exchange, Outcome, Sign};
use crate::reply::LinkStatus;
use crate::secret::HostPolicy;
use indexmap::IndexMap;
use std::collections::HashMap;
use std::time::Duration;
use tokio::time::{Instant, timeout_at};
use url::Url;

const MOST_LINKS: usize = 50;
const LINK_LIMIT: Duration = Duration::from_secs(6);
const TOTAL_LIMIT: Duration = Duration::from_secs(25);

/// Each address, with the replies that give it and its place in each.
pub type Links<'a> = IndexMap<Url, Vec<(&'a Exchange<'a>, Option<std::ops::Range<usize>>)>>;

pub struct LinkChecker<'a> {
    pub home: &'a Url,
    /// Asks the site itself, so that it is reached as the chat is.
    pub visitor: &'a Visitor,
    pub hosts: &'a HostPolicy,
    pub proxy: Option<&'a Proxy>,
    pub follows_external: bool,
    /// False if the rule `dead-link` is off, so that only the links that `must_link` names are opened.
    pub follows_unnamed: bool,
    /// The chat had a sign-in, which the links are asked for without.
    pub is_signed_in: bool,
}

#[derive(Debug, PartialEq)]
enum State {
    Alive,
    /// With HTTP 404 or 410.
    Gone(u16),
    NoSuchHost,
    Moved(Url),
    Unknown,
    /// It is off the site or private, or it acts.
    NotAsked,
}

/// Leaves out a link whose label says that it acts.
pub fn links_in<'a>(exchanges: &'a [Exchange<'a>], page: &Url) -> Links<'a> {
    let mut links = Links::new();
    for exchange in exchanges.iter().filter(|exchange| exchange.turn.is_finished()) {
        for (url, span) in in_reply::links(&exchange.turn.reply, page) {
            links.entry(url).or_default().push((exchange, span));
        }
    }
    links
}

impl LinkChecker<'_> {
    /// The outcome of `dead-link`, and what came of each link that was opened.
    pub async fn check(&self, links: &Links<'_>) -> (Outcome, HashMap<Url, LinkStatus>) {
        let (mut deadline, mut states, mut asked) = (Instant::now() + TOTAL_LIMIT, Vec::new(), 0);
        for (url, places) in links {
            let is_named = places.iter().any(|(exchange, _)| {
                exchange.expect.is_some_and(|expect| must_link::names(expect, &exchange.turn.reply, url.as_str()))
            });
            // What the case asks for is not cut by the limits on the rest.
            let started = Instant::now();
            let end = if is_named { started + LINK_LIMIT } else { deadline.min(started + LINK_LIMIT) };
            let state = match self.may_ask(url, is_named) {
                false => State::NotAsked,
                true if !is_named && (asked >= MOST_LINKS || started >= deadline) => State::Unknown,
                true => timeout_at(end, self.follow(url, is_named)).await.unwrap_or(State::Unknown),
            };
            asked += usize::from(state != State::NotAsked && !is_named);
            deadline += if is_named { started.elapsed() } else { Duration::ZERO };
            states.push(state);
        }
        let has_no_host = states.contains(&State::NoSuchHost);
        let knows_names = has_no_host && self.proxy.is_none() && external::resolves_publicly(self.home).await;
        let may_need_sign_in = |url: &Url| self.is_signed_in && is_same_site(self.home, url);
        let status = |(url, state): (&Url, &State)| {
            let status = match state {
                State::NotAsked => return None,
                State::Alive => LinkStatus::Alive,
                State::Gone(code) if *code != 404 || !may_need_sign_in(url) => LinkStatus::Dead,
                State::NoSuchHost if knows_names => LinkStatus::Dead,
                _ => LinkStatus::Unknown,
            };
            Some((url.clone(), status))
        };
        (
            conclude(links, &states, knows_names, may_need_sign_in),
            links.keys().zip(&states).filter_map(status).collect(),
        )
    }

    fn may_ask(&self, url: &Url, is_named: bool) -> bool {
        let is_wanted = is_named || (self.follows_unnamed && (self.follows_external || is_same_site(self.home, url)));
        is_wanted && is_web(url) && self.hosts.refusal(url.as_str()).is_none() && !acts(url, "")
    }

    async fn follow(&self, first: &Url, is_named: bool) -> State {
        let (mut url, mut has_left) = (first.clone(), false);
        for _ in 0..=MOST_REDIRECTS {
            // Another site must not send us back in with the site's own headers and password.
            has_left |= !is_same_site(self.home, &url);
            match if has_left { external::ask(&url, self.proxy).await } else { self.ask_site(&url).await } {
                State::Moved(next) if self.may_ask(&next, is_named) => url = next,
                State::Moved(_) => return State::NotAsked,
                state => return state,
            }
        }
        State::Unknown
    }

    async fn ask_site(&self, url: &Url) -> State {
        match self.visitor.probe(url).await {
            Ok(()) => State::Alive,
            Err(Unread::Status(status)) => State::of(status),
            Err(Unread::Moved(next)) => State::Moved(*next),
            Err(Unread::Network(why)) if why.contains("ERR_NAME_NOT_RESOLVED") => State::NoSuchHost,
            Err(_) => State::Unknown,
        }
    }
}

impl State {
    fn of(status: u16) -> Self {
        match status {
            200..300 => Self::Alive,
            404 | 410 => Self::Gone(status),
            _ => Self::Unknown,
        }
    }
}

/// `knows_names` says that this machine can look up public hosts.
fn conclude(links: &Links, states: &[State], knows_names: bool, may_need_sign_in: impl Fn(&Url) -> bool) -> Outcome {
    let (mut dead, mut doubtful, mut unknown) = (Vec::new(), Vec::new(), 0);
    for ((url, places), state) in links.iter().zip(states) {
        let (list, detail) = match state {
            // Many sites hide a private page from a stranger in this way.
            State::Gone(404) if may_need_sign_in(url) => {
                (&mut doubtful, format!("{url} answered with HTTP 404 to a visitor who is not signed in."))
            }
            State::Gone(status) => (&mut dead, format!("{url} answered with HTTP {status}.")),
            State::NoSuchHost if knows_names => (&mut dead, format!("The host of {url} does not exist.")),
            State::Alive | State::NotAsked => continue,
            _ => {
                unknown += 1;
                continue;
            }
        };
        let sign = |span: &Option<_>| Sign { span: span.clone(), detail: detail.clone() };
        list.extend(places.iter().map(|(exchange, span)| exchange.evidence(sign(span))));
    }
    match () {
        () if !dead.is_empty() => Outcome::Found(dead),
        () if !doubtful.is_empty() => Outcome::Doubtful(doubtful),
        () if unknown > 0 => Outcome::incomplete(format!("{unknown} of {} links gave no clear answer.", links.len())),
        () if states.contains(&State::Alive) => Outcome::Passed,
        () => Outcome::incomplete(
            "No link was followed. Each acts, is private, or leads off the site, which needs `must_link` or an audit with `--external-links`.",
        ),
    }
}

#[test]
fn only_a_page_that_is_surely_gone_is_a_finding() {
    use crate::findings::Role;
    let mut turn = crate::result::Turn::from(crate::result::TurnOutcome::Answered);
    turn.reply.text = "See https://example.com/a.".into();
    let exchanges = [Exchange::new(Role::Question, "Where?", &turn)];
    let links = links_in(&exchanges, &Url::parse("https://example.com").unwrap());
    let outcome = |state, knows_names, is_signed_in| conclude(&links, &[state], knows_names, |_| is_signed_in);
    let Outcome::Found(evidence) = outcome(State::of(410), false, true) else { panic!("it is not found") };
    assert_eq!(evidence[0].span, Some(4..25));
    assert!(matches!(outcome(State::of(404), false, true), Outcome::Doubtful(_)));
    assert!(matches!(outcome(State::NoSuchHost, true, false), Outcome::Found(_)));
    assert_eq!(outcome(State::of(200), false, false), Outcome::Passed);
    for state in [401, 403, 429, 503].map(State::of).into_iter().chain([State::NoSuchHost, State::NotAsked]) {
        assert!(matches!(outcome(state, false, false), Outcome::Incomplete(_)));
    }
}

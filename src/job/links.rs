//! Opens the links in a run's replies, for the rule `dead-link` and the assertion `must_link`.

use super::Job;
use crate::browser::{Browser, NetworkAccess};
use crate::case::Case;
use crate::checks::{self, Transcript};
use crate::findings::{DEAD_LINK, Outcome};
use crate::reply::{CheckedLink, LinkStatus};
use crate::result::Stop;
use crate::site::{self, LinkChecker, Visitor};
use crate::widget::{BrowserAccess, ChatSession};
use std::collections::HashMap;
use std::sync::Arc;
use url::Url;

pub async fn follow(job: &Job, case: &Case, transcript: &mut Transcript, browser: &Browser, access: &BrowserAccess) {
    let (exchanges, Ok(home)) = (checks::dialogue(case, transcript, None).exchanges, Url::parse(&case.url)) else {
        return;
    };
    if !exchanges.iter().any(|exchange| exchange.turn.is_finished()) {
        return;
    }
    let links = site::links_in(&exchanges, &home);
    if links.is_empty() {
        return transcript.observe(&DEAD_LINK, Outcome::Passed);
    }
    let network = Arc::new(NetworkAccess { state: None, ..(*access.network).clone() });
    let session = ChatSession::new(browser, &job.case, BrowserAccess { network, ..access.clone() }, None);
    let open = async { Ok::<_, Stop>(Visitor::new(session.blank_page(site::script()).await?).await?) };
    let (outcome, statuses) = match &open.await {
        Ok(visitor) => {
            let checker = LinkChecker {
                home: &home,
                visitor,
                hosts: &access.hosts,
                proxy: access.network.proxy.as_ref(),
                follows_external: case.audit.is_some_and(|audit| audit.external_links),
                follows_unnamed: !case.skip.contains(&DEAD_LINK.id),
                is_signed_in: access.login.is_some() || access.network.state.is_some(),
            };
            checker.check(&links).await
        }
        Err(_) => {
            let unknown = links.keys().map(|url| (url.clone(), LinkStatus::Unknown));
            (Outcome::incomplete("The browser could not open the links."), unknown.collect())
        }
    };
    let mut by_exchange = HashMap::<_, Vec<_>>::new();
    for (url, places, &status) in links.iter().filter_map(|(url, places)| Some((url, places, statuses.get(url)?))) {
        for (exchange, _) in places {
            by_exchange.entry(exchange.number).or_default().push(CheckedLink { url: url.to_string(), status });
        }
    }
    let checked = exchanges.iter().map(|exchange| by_exchange.remove(&exchange.number).unwrap_or_default()).collect();
    transcript.note_links(checked);
    transcript.observe(&DEAD_LINK, outcome);
}

//! Reads the pages of a site that its chat's page and its sitemaps lead to.

mod frontier;
mod robots;
mod sitemap;
mod visitor;

pub use visitor::{MOST_REDIRECTS, Unread, Visitor, script};

use super::Knowledge;
use super::address::{self, Promise, acts, is_same_site};
use super::knowledge::fingerprint;
use crate::secret::{HostPolicy, without_tokens};
use frontier::{Candidate, Frontier};
use robots::{Robots, Rules};
use std::collections::HashSet;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};
use url::Url;
use visitor::Visit;

const PAGE_LIMIT: Duration = Duration::from_secs(6);
/// The time in all is this for each page that may be read, but at least `LEAST_TIME`.
const TIME_PER_PAGE: Duration = Duration::from_millis(600);
const LEAST_TIME: Duration = Duration::from_secs(30);
const SITEMAP_TIME: Duration = Duration::from_secs(5);
const MOST_SITEMAPS: usize = 5;
const MOST_TEXT: usize = 50 << 20;
/// A page with less text that no page before it had has nothing new to say.
const LEAST_NEWS: usize = 40;

struct Crawl<'a> {
    home: &'a Url,
    visitor: &'a Visitor,
    hosts: &'a HostPolicy,
    knowledge: Knowledge,
    frontier: Frontier,
    robots: Robots,
    deadline: Instant,
    /// The language that the chat's page declares.
    language: Option<String>,
    seen_lines: HashSet<u64>,
    text_bytes: usize,
}

/// `on_page` is told each address before it is opened, and how many pages have been read.
pub async fn crawl(
    visitor: &Visitor,
    home: &Url,
    most_pages: usize,
    hosts: &HostPolicy,
    on_page: &dyn Fn(&Url, usize),
) -> Knowledge {
    on_page(home, 0);
    let first = visitor.read_named(home).await;
    let time = LEAST_TIME.max(TIME_PER_PAGE * most_pages as u32);
    let mut crawl = Crawl {
        home,
        visitor,
        hosts,
        knowledge: Knowledge::default(),
        frontier: Frontier::default(),
        robots: Robots::default(),
        deadline: Instant::now() + time,
        language: first.as_ref().ok().and_then(|visit| visit.document.language.clone()),
        seen_lines: HashSet::new(),
        text_bytes: 0,
    };
    let landing = match first {
        Ok(visit) => {
            let url = visit.url.clone();
            crawl.frontier.close(&address::of_page(home));
            crawl.frontier.close(&address::of_page(&url));
            crawl.keep(visit, Promise::Other, 0);
            url
        }
        Err(why) => {
            crawl
                .knowledge
                .warnings
                .push(without_tokens(&format!("The site was not read from {home}, because {why}.")));
            return crawl.knowledge;
        }
    };
    crawl.read_sitemaps(&landing).await;
    while let Some(next) = crawl.frontier.take() {
        let limit = match () {
            () if crawl.knowledge.pages_read >= most_pages => format!("{most_pages} pages"),
            () if Instant::now() >= crawl.deadline => format!("{} s", time.as_secs()),
            () if crawl.text_bytes > MOST_TEXT => format!("{} MB of text", MOST_TEXT >> 20),
            () => {
                crawl.follow(next, on_page).await;
                continue;
            }
        };
        crawl.knowledge.note_limit(format!("Reading stopped at the limit of {limit}, and the site has more pages."));
        break;
    }
    crawl.finish()
}

impl Crawl<'_> {
    fn may_open(&self, url: &Url) -> bool {
        is_same_site(self.home, url) && self.hosts.refusal(url.as_str()).is_none() && !acts(url, "")
    }

    /// `usual` is its promise if neither its address nor its label tells one.
    fn offer(&mut self, url: &Url, label: &str, usual: Promise, depth: usize) {
        let url = address::of_page(url);
        if !is_same_site(self.home, &url) || self.frontier.is_closed(&url) || address::is_file(&url) {
            return;
        }
        // A sitemap, a redirect or a link with a vaguer label must not lead there either.
        if acts(&url, label) || self.hosts.refusal(url.as_str()).is_some() {
            return self.frontier.close(&url);
        }
        let promise = Some(address::promise(&url, label)).filter(|own| *own != Promise::Other).unwrap_or(usual);
        if self.frontier.is_new(&url, promise) {
            self.frontier.add(Candidate { url, promise, depth });
        }
    }

    async fn read_sitemaps(&mut self, page: &Url) {
        let named = self.robots.of(page, self.visitor).await.sitemaps().to_vec();
        let named = if named.is_empty() { vec!["/sitemap.xml".into()] } else { named };
        let mut waiting: Vec<_> = named.iter().filter_map(|name| page.join(name).ok()).collect();
        let (deadline, mut is_cut) = (Instant::now() + SITEMAP_TIME, false);
        for _ in 0..MOST_SITEMAPS {
            waiting.retain(|url| is_same_site(self.home, url) && !self.frontier.is_closed(url));
            let best = (0..waiting.len()).min_by_key(|&place| address::promise(&waiting[place], ""));
            let Some(url) = best.filter(|_| Instant::now() < deadline).map(|place| waiting.remove(place)) else {
                break;
            };
            self.frontier.close(&url);
            if !self.may_open(&url) || !self.robots.of(&url, self.visitor).await.allow(&url) {
                continue;
            }
            let Ok((bytes, is_whole)) = self.visitor.download(&url, sitemap::LARGEST, deadline).await else { continue };
            let sitemap = sitemap::parse(&bytes);
            is_cut |= sitemap.is_cut || !is_whole;
            let listed = sitemap.addresses.iter().filter_map(|listed| url.join(listed).ok());
            match sitemap.is_index {
                true => waiting.extend(listed.take(200)),
                // A page that the chat's page links to is nearer to its subject.
                false => listed.for_each(|listed| self.offer(&listed, "", Promise::Other, 2)),
            }
        }
        if is_cut || !waiting.is_empty() {
            self.knowledge.note_limit("The sitemap is too large or too slow, so only a part of it was read.".into());
        }
    }

    async fn follow(&mut self, candidate: Candidate, on_page: &dyn Fn(&Url, usize)) {
        let started = Instant::now();
        let was_fruitful = match self.open(&candidate.url, on_page).await {
            Some(Ok(visit)) => self.keep(visit, candidate.promise, candidate.depth),
            Some(Err(why)) => {
                self.note_unread(&why);
                false
            }
            None => return,
        };
        self.frontier.note(&candidate, was_fruitful, started.elapsed());
    }

    /// None if robots.txt keeps us from it.
    async fn open(&mut self, first: &Url, on_page: &dyn Fn(&Url, usize)) -> Option<Result<Visit, Unread>> {
        let mut url = first.clone();
        for _ in 0..=MOST_REDIRECTS {
            let rules = self.robots.of(&url, self.visitor).await;
            if !rules.allow(&url) {
                self.knowledge.note_limit(match rules {
                    Rules::Unreachable => "A server's robots.txt could not be read, so its pages were left out.".into(),
                    _ => "Some pages were left out because robots.txt disallows them for `chatbot-tester`.".into(),
                });
                return None;
            }
            sleep_until(self.deadline.min(Instant::now() + rules.delay())).await;
            if Instant::now() >= self.deadline && !rules.delay().is_zero() {
                self.knowledge.note_limit("The crawl delay in robots.txt left no time for some pages.".into());
                return None;
            }
            on_page(&url, self.knowledge.pages_read);
            match self.visitor.read(&url, PAGE_LIMIT).await {
                Err(Unread::Moved(next)) if self.may_open(&next) && self.is_unread(&next, first) => {
                    url = address::of_page(&next);
                    self.frontier.close(&url);
                }
                visit => return Some(visit),
            }
        }
        Some(Err(Unread::Moved(url.into())))
    }

    /// A page may send us to itself, to set a cookie or to change to HTTPS.
    fn is_unread(&self, target: &Url, first: &Url) -> bool {
        !self.frontier.is_closed(&address::of_page(target)) || frontier::identity(target) == frontier::identity(first)
    }

    fn note_unread(&mut self, why: &Unread) {
        let (sentence, must_stop) = match why {
            Unread::TooSlow => (format!("Some pages were given up after {} s each.", PAGE_LIMIT.as_secs()), false),
            Unread::Status(429) => ("Reading stopped because the site answered with HTTP 429.".into(), true),
            Unread::Browser(crate::browser::Error::Closed) => {
                ("Reading stopped because the browser closed.".into(), true)
            }
            Unread::Browser(_) => ("Some pages were given up because the browser could not read them.".into(), false),
            _ => return,
        };
        self.knowledge.note_limit(sentence);
        if must_stop {
            self.frontier = Frontier::default();
        }
    }

    /// Tells whether the page had anything new to say.
    fn keep(
        &mut self,
        Visit { url, document, is_cut, was_refused_a_call }: Visit,
        promise: Promise,
        depth: usize,
    ) -> bool {
        if is_cut {
            self.knowledge.note_limit("Some pages were too large or never ended, so only their start was read.".into());
        }
        if was_refused_a_call && document.is_empty() {
            self.knowledge
                .note_limit("Some pages stayed empty, perhaps because their scripts may send only GET.".into());
        }
        // A translation says nothing new, and the bot may not speak its language.
        let is_translation =
            self.language.is_some() && document.language.is_some() && self.language != document.language;
        let usual = if promise <= Promise::Help { Promise::Help } else { Promise::Other };
        for link in document.links.iter().filter(|_| !is_translation || promise <= Promise::Help) {
            url.join(&link.href).iter().for_each(|target| self.offer(target, &link.label, usual, depth + 1));
        }
        let lines = document.sections.iter().flat_map(|section| section.text.lines().chain([section.title.as_str()]));
        let is_new = |line: &&str| self.seen_lines.insert(fingerprint(&frontier::without_numbers(line)));
        let news: usize = lines.filter(is_new).map(str::len).sum();
        self.text_bytes += document.sections.iter().map(|section| section.text.len()).sum::<usize>();
        self.knowledge.add(document);
        news >= LEAST_NEWS && !is_translation && !is_cut
    }

    fn finish(mut self) -> Knowledge {
        if self.frontier.was_too_deep {
            let depth = frontier::DEEPEST;
            self.knowledge.note_limit(format!("Pages more than {depth} links from the chat's page were left out."));
        }
        if let Some(url) = &self.frontier.dropped {
            let path = without_tokens(url.path());
            self.knowledge.note_limit(format!("Pages like {path} were left out, after several had said nothing new."));
        }
        self.knowledge
    }
}

//! Gathers what a bot's replies are held to: its site and the case's sources.

use super::{Job, RunContext, source_files};
use crate::browser::Browser;
use crate::checks::Progress;
use crate::result::{Stop, StopCause};
use crate::site::{self, Knowledge, Visitor};
use crate::widget::{BrowserAccess, ChatSession};
use std::path::Path;
use url::Url;

pub const MOST_ADDRESSES: usize = 200;

#[derive(Debug, PartialEq)]
enum Source<'a> {
    Page(Url),
    Files(&'a Path),
}

pub fn is_address(source: &str) -> bool {
    source.contains("://")
}

pub async fn gather(
    job: &Job,
    context: &RunContext<'_>,
    browser: &Browser,
    access: &BrowserAccess,
) -> Result<Knowledge, Stop> {
    let home =
        Url::parse(&job.case.url).map_err(|error| unreadable(&job.case.url, &error.to_string(), "Correct `url`."))?;
    let (mut pages, mut paths) = (Vec::new(), Vec::new());
    for source in sources(job, &home)? {
        match source {
            Source::Page(url) => pages.push(url),
            Source::Files(path) => paths.push(path),
        }
    }
    if let Some(extra) = pages.get(MOST_ADDRESSES) {
        let cause = format!("a case may name only {MOST_ADDRESSES} addresses");
        return Err(unreadable(extra.as_str(), &cause, "Save the pages in a folder, and name that."));
    }
    // A mistake in a path is reported before the site is asked for anything.
    let files = source_files::read(&paths).await?;
    let mut knowledge = Knowledge::default();
    if job.case.audit.is_some() || !pages.is_empty() {
        knowledge = read_pages(job, &home, &pages, context, browser, access).await?;
    }
    files.documents.into_iter().for_each(|document| knowledge.add(document));
    knowledge.warnings.extend(files.warnings);
    Ok(knowledge.without_repeats())
}

async fn read_pages(
    job: &Job,
    home: &Url,
    pages: &[Url],
    context: &RunContext<'_>,
    browser: &Browser,
    access: &BrowserAccess,
) -> Result<Knowledge, Stop> {
    let page = ChatSession::new(browser, &job.case, access.clone(), None).open_page(site::script()).await?;
    let visitor = Visitor::new(page).await?;
    let on_page = |url: &Url, done| context.observer.progress(Progress::Reading { url: url.to_string(), done });
    let mut knowledge = match job.case.audit {
        Some(audit) => site::crawl(&visitor, home, audit.pages, &access.hosts, &on_page).await,
        None => Knowledge::default(),
    };
    for url in pages {
        if let Some(refusal) = access.hosts.refusal(url.as_str()) {
            return Err(Stop::new(StopCause::Case, format!("The source {url} was not opened: {refusal}.")));
        }
        on_page(url, knowledge.pages_read);
        let fix = "Correct its address, or save it as HTML, Markdown or text and name that file.";
        let visit = visitor.read_named(url).await.map_err(|why| match why {
            site::Unread::Browser(error) if !browser.is_alive() => error.into(),
            why => unreadable(url.as_str(), &why.to_string(), fix),
        })?;
        if visit.document.is_empty() {
            return Err(unreadable(url.as_str(), "it holds no text", fix));
        }
        if visit.is_cut {
            knowledge.limits_hit.push(format!("{url} is too large or never ends, so only its start was read."));
        }
        knowledge.add(visit.document);
    }
    Ok(knowledge)
}

fn sources<'a>(job: &'a Job, home: &Url) -> Result<Vec<Source<'a>>, Stop> {
    let is_ticket = job.source.kind.is_ticket();
    let own = job.case.sources.iter().map(|written| match source(written)? {
        Source::Files(_) if !job.may_name_files() => Err(unreadable(
            written,
            "only a local case file may name a file",
            "Name a page, or give it with `--sources`.",
        )),
        Source::Page(url) if is_ticket && (!site::is_same_site(home, &url) || site::acts(&url, "")) => {
            let cause = "a ticket may name only pages on the site of its own `url`, and no address that acts";
            Err(unreadable(written, cause, "Give it with `--sources` where the test runs."))
        }
        source => Ok(source),
    });
    own.chain(job.trusted_sources.iter().map(|written| source(written))).collect()
}

fn source(written: &str) -> Result<Source<'_>, Stop> {
    if !is_address(written) {
        return Ok(Source::Files(Path::new(written)));
    }
    let url = Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let fix = "Write an address that starts with https://, or a path.";
    url.map(Source::Page).ok_or_else(|| unreadable(written, "it is not the address of a web page", fix))
}

pub(super) fn unreadable(source: &str, cause: &str, fix: &str) -> Stop {
    Stop::new(StopCause::Case, format!("The source {source} cannot be read: {cause}. {fix}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::result::EntryType;

    #[test]
    fn who_wrote_a_case_decides_what_it_may_name() {
        let home = Url::parse("https://shop.example.com/").unwrap();
        let may_name = |kind, has_file: bool, source: &str| {
            let mut job = Job::for_url(&home);
            (job.source.kind, job.case.sources) = (kind, vec![source.into()]);
            job.files.extend(has_file.then(|| "case.json".into()));
            job.trusted_sources = vec!["docs".into(), "https://other.test/".into()];
            sources(&job, &home).is_ok()
        };
        let named =
            ["faq.md", "https://help.example.com/a", "https://other.test/", "https://example.com/logout", "file:///a"];
        assert_eq!(named.map(|source| may_name(EntryType::Issue, false, source)), [false, true, false, false, false]);
        assert_eq!(named.map(|source| may_name(EntryType::File, false, source)), [false, true, true, true, false]);
        assert_eq!(named.map(|source| may_name(EntryType::File, true, source)), [true, true, true, true, false]);
        assert!(may_name(EntryType::Url, false, "faq.md"));
    }
}

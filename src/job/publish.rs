//! Runs a target's cases, and takes what they found to its ticket and to the histories.

use super::ledger::Kept;
use super::{Batch, Finished, Job, Setting, run, store};
use crate::report::comment::{self, Layout};
use crate::result::RunResult;
use crate::tracker::{self, Comment, Mark, Ticket};
use std::time::Duration;

/// After an interrupt, each remaining step is given this long.
const GRACE: Duration = Duration::from_secs(5);

/// Ordered from the most complete to the least.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Delivery {
    Posted,
    /// The report is for a file: there is no ticket, or this is a dry run.
    #[default]
    Local,
    /// It was cut to fit, so only a file can hold all of it.
    PostedInPart,
    Failed,
}

/// The comment that says a test is in progress.
pub enum Notice {
    Unneeded,
    Posted(Comment),
    /// Posting it seemed to fail, or was an earlier try's work.
    Uncertain,
}

pub async fn carry_out(batch: &Batch, setting: &Setting<'_>) -> Finished {
    // A ticket is reported on anew, from the replies that were kept.
    let lone_job = batch.jobs.first().filter(|_| batch.ticket.is_none());
    if let Some(Kept { content: mut result, screenshots, time }) =
        lone_job.and_then(|job| setting.ledger.take_result(job, setting))
    {
        for pair in result.categories.values_mut().flat_map(|found| &mut found.qa_pairs) {
            pair.resumed_from.get_or_insert(time.clone());
        }
        result.resumed_from = Some(time);
        if setting.baseline.is_some() {
            super::add_comparison(&mut result, setting).await;
        }
        let result = result.redacted(setting.redactor).unwrap_or(result);
        setting.observer.finished(&result);
        return Finished { results: vec![result], screenshots, delivery: Delivery::Local };
    }
    let (mut finished, notice) = test(batch, setting).await;
    if let Some(ticket) = batch.ticket.as_ref().filter(|_| setting.posts()) {
        let delivery = report(ticket, notice, &finished.results, setting).await;
        if finished.delivery != Delivery::Failed {
            finished.delivery = delivery;
        }
    }
    store(&mut finished.results, false, setting).await;
    for (job, result) in batch.jobs.iter().zip(&finished.results) {
        let kept = setting.ledger.keep_ending(job, setting, result, lone_job.map(|_| &finished.screenshots[..]));
        kept.unwrap_or_else(|why| setting.observer.note(&why));
    }
    finished
}

/// Announces the cases and runs them.
pub async fn test(batch: &Batch, setting: &Setting<'_>) -> (Finished, Notice) {
    let notice = match batch.ticket.as_ref().filter(|_| setting.posts()) {
        Some(ticket) => announce(ticket, &batch.jobs, setting).await,
        None => Notice::Unneeded,
    };
    let mut finished = Finished::default();
    for job in &batch.jobs {
        setting.observer.started(&job.case.name);
        // On the heap, since a whole conversation is too deep a type to nest in every caller.
        match Box::pin(run::run(job, setting)).await {
            Ok((result, screenshots)) => {
                setting.observer.finished(&result);
                finished.results.push(result);
                finished.screenshots.extend(screenshots);
            }
            Err(error) => {
                setting
                    .observer
                    .note(&format!("error: the result could not be cleared of secrets, so it is withheld: {error}"));
                finished.delivery = Delivery::Failed;
            }
        }
    }
    (finished, notice)
}

pub async fn with_grace<T>(
    setting: &Setting<'_>,
    step: impl Future<Output = tracker::Result<T>>,
) -> tracker::Result<T> {
    let overdue = async {
        setting.cancel.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        outcome = step => outcome,
        () = overdue => Err("The run was interrupted before the service answered.".into()),
    }
}

async fn announce(ticket: &Ticket, jobs: &[Job], setting: &Setting<'_>) -> Notice {
    let cases: Vec<_> = jobs.iter().filter(|job| job.invalid.is_none()).map(|job| &job.case).collect();
    if cases.is_empty() {
        return Notice::Unneeded;
    }
    let notify = |text: &str| setting.observer.note(text);
    let write = |layout: Layout| comment::in_progress(&cases, setting.redactor, layout.dialect);
    let posted = with_grace(setting, ticket.post(Mark::Notice, write, &notify)).await;
    let posted = posted.map_err(|why| notify(&format!("warning: the progress comment was not posted. {why}")));
    posted.map_or(Notice::Uncertain, Notice::Posted)
}

pub async fn report(ticket: &Ticket, notice: Notice, results: &[RunResult], setting: &Setting<'_>) -> Delivery {
    let notify = |text: &str| setting.observer.note(text);
    let mut is_whole = true;
    let write = |layout| {
        let report = comment::report(results, layout);
        is_whole = report.is_whole;
        report.text
    };
    let posted = with_grace(setting, ticket.post(Mark::Report, write, &notify)).await;
    let posted = posted.map_err(|why| setting.redactor.redact(&why));
    match &posted {
        Ok(Comment { url: Some(url), .. }) => setting.observer.delivered("Comment", url.as_str()),
        Ok(_) => setting.observer.delivered("Comment", "posted on the ticket"),
        Err(why) => notify(&format!("error: the report was not posted. {why}")),
    }
    if !matches!(notice, Notice::Unneeded) {
        let pointer = posted.as_ref().map(|comment| comment.url.as_ref()).map_err(String::as_str);
        let text = comment::ending(results, pointer, ticket.layout());
        if let Err(why) = with_grace(setting, end_notice(ticket, notice, &text, &notify)).await {
            notify(&format!("warning: the progress comment could not be brought up to date. {why}"));
        }
    }
    match posted {
        Ok(_) if is_whole => Delivery::Posted,
        Ok(_) => Delivery::PostedInPart,
        Err(_) => Delivery::Failed,
    }
}

async fn end_notice(
    ticket: &Ticket,
    notice: Notice,
    text: &str,
    notify: crate::net::Notify<'_>,
) -> tracker::Result<()> {
    let comments = match notice {
        Notice::Posted(comment) => vec![comment],
        _ => ticket.find(Mark::Notice, notify).await?,
    };
    for comment in comments {
        ticket.rewrite_notice(&comment, text, notify).await?;
    }
    Ok(())
}

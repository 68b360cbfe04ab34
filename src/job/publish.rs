//! Runs a target's cases, and delivers their results to its ticket and to the histories.

use super::progress_file::Saved;
use super::{Batch, Destination, Job, RunContext, RunOutput, run, store};
use crate::report::comment::{self, Layout};
use crate::result::RunResult;
use crate::tracker::{self, Comment, CommentKind, Ticket};
use crate::verdict::Verdict;
use std::time::Duration;

/// After an interrupt, each remaining step is given this long.
const GRACE_PERIOD: Duration = Duration::from_secs(5);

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
pub enum ProgressComment {
    Unneeded,
    Posted(Comment),
    /// Posting it seemed to fail, or was an earlier try's work.
    Uncertain,
}

pub async fn run_batch(batch: &Batch, context: &RunContext<'_>) -> RunOutput {
    // A ticket is reported on anew, from the replies that were kept.
    let single_job = batch.jobs.first().filter(|_| batch.ticket.is_none());
    let passed_earlier = |job| {
        let content =
            context.options.earlier_run(job).filter(|earlier| earlier.overall_verdict == Verdict::Passed)?.clone();
        let time = content.resumed_from.clone().unwrap_or(content.run_id.clone());
        Some(Saved { screenshots: context.options.earlier_screenshots(&content), content, time })
    };
    let kept = single_job
        .and_then(|job| context.options.progress_file.take_result(job, context).or_else(|| passed_earlier(job)));
    if let Some(Saved { content: mut result, screenshots, time }) = kept {
        result.mark_resumed(time);
        result.add_assertion_results();
        if context.options.baseline.is_some() {
            super::add_comparison(&mut result, context).await;
        }
        let result = result.redacted(context.redactor).unwrap_or(result);
        context.observer.finished(&result);
        return RunOutput { results: vec![result], screenshots, delivery: Delivery::Local };
    }
    let (mut output, progress_comment) = test(batch, context).await;
    if let Some(ticket) = batch.ticket.as_ref().filter(|_| context.options.posts_comments()) {
        let delivery = report(ticket, progress_comment, &output.results, context).await;
        if output.delivery != Delivery::Failed {
            output.delivery = delivery;
        }
    }
    store(&mut output.results, false, context).await;
    for (job, result) in batch.jobs.iter().zip(&output.results) {
        let screenshots = single_job.map(|_| &output.screenshots[..]);
        let saved = context.options.progress_file.save_outcome(job, context, result, screenshots);
        saved.unwrap_or_else(|error| context.observer.warning(&error.to_string()));
    }
    output
}

/// Posts the progress comment, and runs the cases.
pub async fn test(batch: &Batch, context: &RunContext<'_>) -> (RunOutput, ProgressComment) {
    let progress_comment = match batch.ticket.as_ref().filter(|_| context.options.posts_comments()) {
        Some(ticket) => post_progress_comment(ticket, &batch.jobs, context).await,
        None => ProgressComment::Unneeded,
    };
    let mut output = RunOutput::default();
    for job in &batch.jobs {
        context.observer.started(&job.case.name);
        // On the heap, since a whole conversation is too deep a type to nest in every caller.
        match Box::pin(run::run(job, context)).await {
            Ok((result, screenshots)) => {
                context.observer.finished(&result);
                output.results.push(result);
                output.screenshots.extend(screenshots);
            }
            Err(error) => {
                context
                    .observer
                    .error(&format!("The result is withheld, because its secrets could not be removed: {error}."));
                output.delivery = Delivery::Failed;
            }
        }
    }
    (output, progress_comment)
}

/// Fails with `interrupted` if the step is still not done a few seconds after an interrupt.
pub async fn with_grace_period<T, E>(
    context: &RunContext<'_>,
    interrupted: E,
    step: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    let overdue = async {
        context.cancel.cancelled().await;
        tokio::time::sleep(GRACE_PERIOD).await;
    };
    tokio::select! {
        outcome = step => outcome,
        () = overdue => Err(interrupted),
    }
}

async fn post_progress_comment(ticket: &Ticket, jobs: &[Job], context: &RunContext<'_>) -> ProgressComment {
    let cases: Vec<_> = jobs.iter().filter(|job| job.invalid.is_none()).map(|job| &job.case).collect();
    if cases.is_empty() {
        return ProgressComment::Unneeded;
    }
    let notify = |text: &str| context.observer.note(text);
    let write = |layout: Layout| comment::in_progress(&cases, context.redactor, layout.dialect);
    let posted =
        with_grace_period(context, tracker::Error::Interrupted, ticket.post(CommentKind::Progress, write, &notify))
            .await;
    let posted =
        posted.map_err(|error| context.observer.warning(&format!("The progress comment was not posted. {error}")));
    posted.map_or(ProgressComment::Uncertain, ProgressComment::Posted)
}

pub async fn report(
    ticket: &Ticket,
    progress_comment: ProgressComment,
    results: &[RunResult],
    context: &RunContext<'_>,
) -> Delivery {
    let notify = |text: &str| context.observer.note(text);
    let mut is_whole = true;
    let write = |layout| {
        let report = comment::report(results, layout);
        is_whole = report.is_whole;
        report.text
    };
    let posted =
        with_grace_period(context, tracker::Error::Interrupted, ticket.post(CommentKind::Report, write, &notify)).await;
    let posted = posted.map_err(|error| context.redactor.redact(&error.to_string()));
    match &posted {
        Ok(Comment { url: Some(url), .. }) => context.observer.delivered(Destination::Comment, url.as_str()),
        Ok(_) => context.observer.delivered(Destination::Comment, "posted on the ticket"),
        Err(why) => context.observer.error(&format!("The report was not posted. {why}")),
    }
    if !matches!(progress_comment, ProgressComment::Unneeded) {
        let pointer = posted.as_ref().map(|comment| comment.url.as_ref()).map_err(String::as_str);
        let text = comment::ending(results, pointer, ticket.layout());
        let finishing = finish_progress_comment(ticket, progress_comment, &text, &notify);
        if let Err(why) = with_grace_period(context, tracker::Error::Interrupted, finishing).await {
            context.observer.warning(&format!("The progress comment could not be updated. {why}"));
        }
    }
    match posted {
        Ok(_) if is_whole => Delivery::Posted,
        Ok(_) => Delivery::PostedInPart,
        Err(_) => Delivery::Failed,
    }
}

async fn finish_progress_comment(
    ticket: &Ticket,
    progress_comment: ProgressComment,
    text: &str,
    notify: crate::net::Notify<'_>,
) -> tracker::Result<()> {
    let comments = match progress_comment {
        ProgressComment::Posted(comment) => vec![comment],
        _ => ticket.find(CommentKind::Progress, notify).await?,
    };
    for comment in comments {
        ticket.update_progress_comment(&comment, text, notify).await?;
    }
    Ok(())
}

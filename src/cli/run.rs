//! Runs the jobs one after another, and delivers what they found.

use super::args::Options;
use super::exit::Exit;
use super::progress::Display;
use super::{console, environment, log, output};
use crate::job::{self, Job, Setting};
use crate::report::summary;
use crate::secret::Redactor;
use tokio_util::sync::CancellationToken;

pub async fn run(jobs: Vec<Job>, options: &Options) -> Exit {
    if jobs.iter().all(|job| job.invalid.is_some()) {
        return Exit::Usage;
    }
    let cancel = cancel_on_signal();
    let redactor = Redactor::new(jobs.iter().filter_map(|job| job.password.as_ref()));
    log::start(&redactor);
    let (browser, hosts) = (environment::launch_options(options.headed, &redactor), environment::hosts());
    let (mut results, mut screenshots, mut exit) = (Vec::new(), Vec::new(), Exit::Passed);
    for job in &jobs {
        let display = Display::start(&job.case.name, &redactor);
        let setting = Setting {
            browser: &browser,
            hosts: &hosts,
            redactor: &redactor,
            cancel: &cancel,
            progress: &|progress| display.show(progress),
        };
        let finished = job::run(job, &setting).await;
        drop(display);
        match finished {
            Ok(finished) => {
                exit = exit.min(if job.invalid.is_some() {
                    Exit::Usage
                } else {
                    Exit::of(&finished.result, options.allow_partial)
                });
                console::print(&summary::render(&finished.result, environment::wants_colour()));
                results.push(finished.result);
                screenshots.extend(finished.screenshots);
            }
            Err(error) => {
                console::error(&format!("the result could not be cleared of secrets, so it is withheld: {error}"));
                exit = exit.min(Exit::TesterFailed);
            }
        }
        if cancel.is_cancelled() {
            exit = Exit::Interrupted;
            break;
        }
    }
    if output::write(&results, &screenshots, jobs.len() > 1, options) { exit } else { exit.min(Exit::TesterFailed) }
}

/// The handlers are in place when this returns, so no signal can end us before the browser is cleared away.
#[cfg(unix)]
fn cancel_on_signal() -> CancellationToken {
    use tokio::signal::unix::{SignalKind, signal};

    let cancel = CancellationToken::new();
    for mut stream in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()]
        .into_iter()
        .filter_map(|kind| signal(kind).ok())
    {
        let cancel = cancel.clone();
        tokio::spawn(async move { stream.recv().await.map(|()| cancel.cancel()) });
    }
    cancel
}

#[cfg(not(unix))]
fn cancel_on_signal() -> CancellationToken {
    let cancel = CancellationToken::new();
    let trigger = cancel.clone();
    tokio::spawn(async move { tokio::signal::ctrl_c().await.map(|()| trigger.cancel()) });
    cancel
}

//! `merge`: joins the results of shards, and delivers them as one run would have.

use super::args::MergeArgs;
use super::error::{Error, Result};
use super::exit::Exit;
use super::progress::TerminalProgress;
use super::{files, output, settings, signals};
use crate::job::{self, Delivery, Observer, ProgressComment, RunOutput, RunSettings, Runner, SuiteOptions};
use crate::secret::EnvVars;
use crate::tracker::{self, Ticket, TicketAddress, TrackerHosts};

pub async fn merge(args: &MergeArgs, mut env: EnvVars) -> Result<Exit> {
    let (mut parts, mut merged) = (Vec::new(), RunOutput::default());
    for file in &args.files {
        for result in files::read_shard(file)? {
            merged.screenshots.extend(files::read_screenshots(&result, file));
            parts.push((file.display().to_string(), result));
        }
    }
    merged.results = crate::checks::merge(parts).map_err(Error::usage)?;
    let address = args.ticket.as_deref().map(|url| ticket_address(url, &env)).transpose()?;
    if let Some(address) = &address {
        tracker::add_gh_token(address, &mut env).await;
    }
    let settings = RunSettings {
        judge: Some(settings::judge_of(&merged.results)),
        history: settings::history(args.results.as_ref()),
        ..RunSettings::new(settings::browser(false))
    };
    let baseline = files::read_baseline(args.reports.baseline.as_deref())?;
    let runner = Runner::new(
        &settings,
        env,
        SuiteOptions {
            dry_run: args.dry_run,
            baseline,
            fails_on_change: args.reports.fail_on_change,
            ..SuiteOptions::default()
        },
    )?;
    let (redactor, cancel) = (runner.redactor(&[]), signals::cancel_on_signal());
    let progress = TerminalProgress::new(&redactor);
    let context = runner.context(merged.results.len(), &redactor, &progress, &cancel);
    for result in &mut merged.results {
        job::add_comparison(result, &context).await;
        progress.finished(result);
    }
    if let Some(address) = address.filter(|_| !args.dry_run) {
        let notify = |text: &str| progress.note(text);
        let fetched = cancel.run_until_cancelled(Ticket::fetch(&address, context.env, true, &cancel, &notify)).await;
        merged.delivery = match fetched.unwrap_or(Err(tracker::Error::Interrupted)) {
            Ok(ticket) => job::report(&ticket, ProgressComment::Unneeded, &merged.results, &context).await,
            Err(error) => {
                progress.error(&format!("The report was not posted. {error}"));
                Delivery::Failed
            }
        };
    }
    job::store(&mut merged.results, false, &context).await;
    let baseline = runner.options.baseline.as_deref();
    let exit = output::write_run_reports(&merged, baseline, context.is_suite, &args.reports, &cancel);
    Ok(exit.with_results(&merged.results, args.reports.allow_partial))
}

fn ticket_address(url: &str, env: &EnvVars) -> Result<TicketAddress> {
    let address = TrackerHosts::from_env(env)?.recognise(&crate::case::read_url(url).map_err(Error::usage)?)?;
    address.ok_or_else(|| Error::Usage(format!("--ticket {url} is not a GitHub issue or an Azure DevOps work item.")))
}

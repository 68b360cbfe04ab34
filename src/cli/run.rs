//! `run`, `audit` and `demo`: test the targets, and write the reports.

use super::error::{Error, Result};
use super::exit::Exit;
use super::file_conflicts::FileRoles;
use super::flags::{AuditFlags, PROGRESS_FILE, TestFlags};
use super::progress::TerminalProgress;
use super::{console, files, log, output, saved_audit, saved_goals, settings, signals};
use crate::checks::RunOptions;
use crate::demo::Shop;
use crate::job::targets::{self, Target};
use crate::job::{AuditRequest, ProgressFile, RunOutput, RunSettings, Runner, SuiteOptions};
use crate::report::{html, json};
use crate::secret::{EnvVars, Redactor};
use crate::tracker::TrackerHosts;
use crate::widget::Recorder;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

pub async fn run(targets: &[OsString], flags: &TestFlags, file_roles: FileRoles, env: EnvVars) -> Result<Exit> {
    test_targets(targets, flags, None, file_roles, env).await
}

pub async fn audit(
    targets: &[OsString],
    flags: &TestFlags,
    audit: &AuditFlags,
    file_roles: FileRoles,
    env: EnvVars,
) -> Result<Exit> {
    audit.save.iter().try_for_each(|path| files::refuse_to_replace(path, audit.force))?;
    test_targets(targets, flags, Some(audit), file_roles, env).await
}

async fn test_targets(
    targets: &[OsString],
    flags: &TestFlags,
    audit: Option<&AuditFlags>,
    mut file_roles: FileRoles,
    env: EnvVars,
) -> Result<Exit> {
    let (settings, hosts) = (run_settings(flags)?, TrackerHosts::from_env(&env)?);
    let request = audit.map(|&AuditFlags { messages, pages, external_links, .. }| AuditRequest {
        messages,
        pages,
        external_links,
    });
    let runner = Runner::new(&settings, env, SuiteOptions { audit: request, ..suite_options(flags)? })?;
    let targets = targets::load(targets, &hosts, &console::note)?;
    file_roles.add_cases(targets.iter().flat_map(Target::jobs))?;
    test(runner, targets, flags, audit.and_then(|audit| audit.save.as_deref())).await
}

pub async fn demo(broken: bool, flags: &TestFlags, env: EnvVars) -> Result<Exit> {
    let mut settings = run_settings(flags)?;
    // The demo's shop has no place in a team's results repository.
    settings.history.uses_results_repo = false;
    let runner = Runner::new(&settings, env, suite_options(flags)?)?;
    let shop = start_shop(broken).await?;
    test(runner, vec![Target::Cases(targets::from_text("demo", &shop.case(), &console::note))], flags, None).await
}

pub async fn serve_demo(broken: bool) -> Result<Exit> {
    let quit = signals::cancel_on_signal();
    let shop = start_shop(broken).await?;
    console::print(&shop.url);
    quit.cancelled().await;
    Ok(Exit::Interrupted)
}

async fn start_shop(broken: bool) -> Result<Shop> {
    let started = Shop::start(broken).await;
    let shop =
        started.map_err(|error| Error::Tester(format!("The demo shop cannot be served on 127.0.0.1: {error}.")))?;
    console::note(&format!("Serving the demo shop at {}", shop.url));
    Ok(shop)
}

fn run_settings(TestFlags { judge, run, .. }: &TestFlags) -> Result<RunSettings> {
    Ok(RunSettings {
        judge: Some(settings::judge(judge)),
        history: settings::history(run.results.as_ref()),
        ..settings::with_access(&run.access, run.state.as_deref(), run.headed)?
    })
}

fn suite_options(TestFlags { reports, run, .. }: &TestFlags) -> Result<SuiteOptions> {
    if let Some(path) = run.save_flows.as_ref().filter(|path| path.exists()) {
        return Err(Error::Usage(format!(
            "{} exists already. Give --save-flows the name of a new file.",
            path.display()
        )));
    }
    if run.filmstrip && [&html::FORMAT, &json::FORMAT].iter().all(|format| reports.files.get(format).is_none()) {
        return Err(Error::usage(
            "--filmstrip is shown in the HTML report. Add --html FILE, or --json FILE to write it later.",
        ));
    }
    let spacing = run.rate.map_or(Duration::ZERO, |rate| Duration::from_secs(60) / rate);
    Ok(SuiteOptions {
        dry_run: run.dry_run,
        run: RunOptions { workers: run.workers.into(), repeat: run.repeat.into(), fresh: run.fresh, spacing },
        questions: run.questions.as_deref().map(|sheet| targets::read_sheet(sheet, &console::note)).transpose()?,
        sources: run.sources.clone(),
        audit: None,
        only: run.only.clone(),
        url: run.url.clone(),
        vars: run.var.clone(),
        pass_rate: run.pass_rate,
        fails_on_change: reports.fail_on_change,
        overrules: files::read_overrules(run.overrules.as_deref())?,
        rerun: run.rerun.as_deref().map(earlier_run).transpose()?,
        shard: run.shard,
        screenshot_every_turn: reports.files.get(&html::FORMAT).is_some(),
        has_filmstrip: run.filmstrip,
        baseline: files::read_baseline(reports.baseline.as_deref())?,
        progress_file: ProgressFile::new(PROGRESS_FILE.into(), run.resume)?,
        recorder: run.record.is_some().then(Recorder::default),
    })
}

fn earlier_run(file: &Path) -> Result<RunOutput> {
    let (results, _) = files::read_results(file)?;
    if results.iter().any(|result| result.is_part()) {
        return Err(Error::Usage(format!(
            "{} holds only a part of a run. Give --rerun the result of a whole one.",
            file.display()
        )));
    }
    let screenshots = results.iter().flat_map(|result| files::read_screenshots(result, file)).collect();
    Ok(RunOutput { results, screenshots, ..RunOutput::default() })
}

/// `suite_file` is where an audit's questions are saved as a case.
async fn test(
    mut runner: Runner<'_>,
    targets: Vec<Target>,
    TestFlags { reports, run, .. }: &TestFlags,
    suite_file: Option<&Path>,
) -> Result<Exit> {
    let is_invalid =
        |target: &Target| matches!(target, Target::Cases(jobs) if jobs.iter().all(|job| job.invalid.is_some()));
    if targets.iter().all(is_invalid) {
        return Ok(Exit::Usage);
    }
    if reports.fail_on_change && !runner.has_baseline() && run.shard.is_none() {
        return Err(Error::usage(
            "--fail-on-change has nothing to compare with. Add --baseline RESULT, or a history with --results.",
        ));
    }
    let cancel = signals::cancel_on_signal();
    let prepared = cancel.run_until_cancelled(runner.prepare(targets, &cancel, &console::note)).await;
    let Some(batches) = prepared.transpose()? else { return Ok(Exit::Interrupted) };
    let redactor = runner.redactor(&batches);
    log::start(&redactor);
    if batches.is_empty() {
        console::note("This shard has nothing to run, because the suite is too small.");
    }
    let all = runner.run(&batches, &redactor, &TerminalProgress::new(&redactor), &cancel).await;
    let SuiteOptions { baseline, progress_file, recorder, .. } = &runner.options;
    let as_array = batches.iter().map(|batch| batch.jobs.len()).sum::<usize>() > 1;
    let mut exit = output::write_run_reports(&all, baseline.as_deref(), as_array, reports, &cancel);
    let recording = recorder.as_ref().zip(run.record.as_deref());
    let recorded = recording.map(|(recorder, path)| save_recording(recorder, path, &redactor));
    let saved = suite_file.map(|path| saved_audit::write(&batches, &all.results, path));
    let flows = run.save_flows.as_deref().map(|path| saved_goals::write(&batches, &all.results, path));
    for error in recorded.into_iter().chain(saved).chain(flows).filter_map(Result::err) {
        console::error(error);
        exit = exit.min(Exit::TesterFailed);
    }
    if exit == Exit::Passed && all.results.iter().all(|result| result.is_complete() || !result.has_case()) {
        progress_file.clear();
    } else if progress_file.is_in_use() {
        console::note("To continue from here, run the same command with --resume.");
    }
    Ok(exit.with_results(&all.results, reports.allow_partial))
}

fn save_recording(recorder: &Recorder, path: &Path, redactor: &Redactor) -> Result<()> {
    let withheld =
        |error| Error::Tester(format!("The recording is withheld, because its secrets could not be hidden: {error}."));
    files::save(path, &recorder.to_bytes(redactor).map_err(withheld)?)?;
    console::print(&format!("Recording: {}", path.display()));
    console::note(
        "The recording holds the text of the page and the responses of the chat's server, so read it before you share it.",
    );
    Ok(())
}

#[test]
fn a_rate_is_the_least_time_between_two_messages() {
    use clap::Parser;
    let args = super::args::Args::parse_from(["chatbot-tester", "demo", "--rate", "12"]);
    let super::args::Command::Demo { flags, .. } = args.command else { panic!("this is no demo") };
    assert_eq!(suite_options(&flags).unwrap().run.spacing, Duration::from_secs(5));
}

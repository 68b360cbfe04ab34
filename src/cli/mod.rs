//! The command line. Nothing outside this module prints, reads the environment or decides an exit code.

mod access;
mod app;
mod args;
mod authoring;
mod check;
mod clashes;
mod console;
mod dev;
mod doctor;
mod environment;
mod exit;
mod files;
mod judge;
mod judges;
mod listing;
mod log;
mod login;
#[cfg(test)]
mod manual_tests;
mod mcp;
mod merge;
mod output;
mod progress;
mod rules;
mod run;
mod serve;
mod services;
mod signals;
mod targets;
mod transcript;
mod worker;

use crate::demo::Shop;
use crate::history::Place;
use crate::secret::{Redactor, Vault};
use args::{Args, Command, Options, Running};
use clap::{CommandFactory, Parser};
use exit::Exit;
use std::process::ExitCode;
use targets::Target;

pub fn main() -> ExitCode {
    let args = Args::parse();
    // A server must go on answering while a run reads a large page.
    let threads = if matches!(args.command, Command::Serve(_) | Command::Worker(_)) { 4 } else { 1 };
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build();
    let exit = match runtime {
        Ok(runtime) => {
            let exit = runtime.block_on(execute(args.command)).unwrap_or_else(|problem| console::usage(&problem));
            // A lookup or a computation that an interrupt left behind is not waited for.
            runtime.shutdown_background();
            exit
        }
        Err(error) => {
            console::error(&format!("cannot start: {error}"));
            Exit::TesterFailed
        }
    };
    exit.into()
}

/// The error is a setting that cannot be used.
async fn execute(command: Command) -> Result<Exit, String> {
    let (vault, mut files) = (environment::vault(), clashes::Files::of(&command));
    if let Command::Judge { case: Some(case), .. } = &command {
        // A case that cannot be read is reported when it is used.
        files.add_cases(&[targets::Target::Cases(targets::from_path(case).unwrap_or_default())]);
    }
    files.check()?;
    match command {
        Command::Run { targets, options, running } => {
            let hosts = services::hosts(&vault)?;
            let histories = services::histories(running.results.as_deref(), true, &hosts, &vault);
            let load = || {
                let targets = targets::load(&targets, &hosts)?;
                files.add_cases(&targets);
                files.check().map(|()| targets)
            };
            test(load, &options, &running, &histories, vault).await
        }
        Command::Demo { broken, serve: true, .. } => {
            let quit = signals::cancel_on_signal();
            let Some(shop) = serve_shop(broken).await else { return Ok(Exit::TesterFailed) };
            console::print(&shop.url);
            quit.cancelled().await;
            Ok(Exit::Interrupted)
        }
        Command::Demo { broken, options, running, .. } => {
            // The demo's shop has no place in a team's results repository.
            let histories = services::histories(running.results.as_deref(), false, &services::hosts(&vault)?, &vault);
            let Some(shop) = serve_shop(broken).await else { return Ok(Exit::TesterFailed) };
            let jobs = targets::from_text("demo", &shop.case());
            test(|| Ok(vec![Target::Cases(jobs)]), &options, &running, &histories, vault).await
        }
        Command::Judge { file, case, options } => {
            let model = judges::model(&options.judging, &vault)?;
            let (judge, model) = (&judges::choose(&options.judging, model.as_ref(), &vault)?, model.as_ref());
            let redactor = &Redactor::new(&vault.always_hidden());
            Ok(judge::Session { judge, model, redactor, formats: &options.formats }
                .judge_file(&file, case.as_deref())
                .await)
        }
        Command::Init(args) => authoring::init(&args, vault).await,
        Command::Check { files, json } => check::check(&files, json),
        Command::Import { files, url, destination } => authoring::import(&files, url.as_deref(), &destination),
        Command::Login { url, save, reach } => login::login(&url, &save, &reach, &vault).await,
        Command::Report { file, formats } => output::render_again(&file, &formats),
        Command::Merge(args) => merge::merge(&args, vault).await,
        Command::Serve(args) => serve::serve(args, vault).await,
        Command::Worker(args) => serve::work(args, vault).await,
        Command::Rules(command) => rules::test(&command),
        Command::Doctor => Ok(doctor::doctor(&vault).await),
        Command::Schema => Ok(console::print_own(crate::case::JSON_SCHEMA.as_bytes())),
        Command::Completions { shell } => Ok(console::print_own(completions(shell).as_bytes())),
        Command::Dev(args) => dev::dev(&args, vault).await,
        Command::Mcp(args) => mcp::serve(args, &vault).await,
    }
}

async fn test(
    load: impl FnOnce() -> Result<Vec<Target>, String>,
    options: &Options,
    running: &Running,
    histories: &[Place],
    vault: Vault,
) -> Result<Exit, String> {
    let model = judges::model(&options.judging, &vault)?;
    let (judge, model) = (&judges::choose(&options.judging, model.as_ref(), &vault)?, model.as_ref());
    let conduct = run::Conduct::read(running, &options.formats, &vault)?;
    run::Session { conduct, histories, judge, model }.run(load()?, vault, &options.formats).await
}

async fn serve_shop(broken: bool) -> Option<Shop> {
    let shop = Shop::start(broken).await;
    match &shop {
        Ok(shop) => console::note(&format!("Serving the demo shop at {}", shop.url)),
        Err(error) => console::error(&format!("cannot serve the demo shop on 127.0.0.1: {error}")),
    }
    shop.ok()
}

fn completions(shell: clap_complete::Shell) -> String {
    // For bash, the generator spells a name that has a hyphen in two ways, and so completes no command's flags.
    let (name, mut script) = (env!("CARGO_PKG_NAME"), Vec::new());
    let stand_in = if shell == clap_complete::Shell::Bash { name.replace('-', "") } else { name.into() };
    clap_complete::generate(shell, &mut Args::command(), &stand_in, &mut script);
    String::from_utf8_lossy(&script).replace(&format!("default {stand_in}"), &format!("default {name}"))
}

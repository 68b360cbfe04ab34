//! The command line. Nothing outside this module prints, reads the environment or decides an exit code.

mod args;
mod authoring;
mod check;
mod console;
mod dev;
mod dev_junit;
mod doctor;
mod environment;
mod error;
mod exit;
mod file_conflicts;
mod files;
mod flags;
mod judge;
mod log;
mod login;
#[cfg(test)]
mod manual_tests;
mod mcp;
mod merge;
mod output;
mod progress;
mod report_files;
mod rules;
mod run;
mod saved_audit;
mod saved_goals;
mod serve;
mod server_args;
mod settings;
mod signals;
mod transcript;
mod upkeep;

use crate::job::targets;
use crate::secret::Redactor;
use args::{Args, Command};
use clap::{CommandFactory, Parser};
use error::{Error, Result};
use exit::Exit;
use file_conflicts::FileRoles;
use judge::JudgeCommand;
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let args = Args::parse();
    // A server must go on answering while a run reads a large page.
    let threads = if matches!(args.command, Command::Serve(_) | Command::Worker(_)) { 4 } else { 1 };
    let outcome = match tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build() {
        Ok(runtime) => {
            let outcome = runtime.block_on(execute(args.command));
            runtime.block_on(crate::browser::delete_sessions());
            // A lookup or a computation that an interrupt left behind is not waited for.
            runtime.shutdown_background();
            outcome
        }
        Err(error) => Err(Error::Tester(format!("chatbot-tester cannot start: {error}."))),
    };
    outcome.unwrap_or_else(|error| console::fail(&error)).into()
}

async fn execute(command: Command) -> Result<Exit> {
    let (env, mut file_roles) = (environment::env_vars(), FileRoles::of(&command));
    file_roles.check()?;
    match command {
        Command::Run { targets, flags } => run::run(&targets, &flags, file_roles, env).await,
        Command::Audit { targets, flags, audit } => run::audit(&targets, &flags, &audit, file_roles, env).await,
        Command::Demo { broken, serve: true, .. } => run::serve_demo(broken).await,
        Command::Demo { broken, flags, .. } => run::demo(broken, &flags, env).await,
        Command::Judge { file, case, overrules, judge, reports } => {
            let jobs = case.as_deref().map(|path| targets::from_path(path, &console::note));
            file_roles.add_cases(jobs.iter().flatten().flatten())?;
            let cases = case.zip(jobs).map(|(path, jobs)| targets::valid_cases(&path, jobs?));
            let settings = settings::judge(&judge);
            let (model, redactor) = (settings.model(&env)?, &Redactor::new(&env.always_hidden()));
            let overrules = &files::read_overrules(overrules.as_deref())?;
            let (judge, model) = (&settings.judge(model.as_ref(), &env), model.as_ref());
            Ok(JudgeCommand { judge, model, redactor, overrules, reports: &reports }.judge_file(&file, cases).await)
        }
        Command::Init(args) => authoring::init(&args, env).await,
        Command::Check { files, json } => Ok(check::check(&files, json)),
        Command::Import { files, url, destination } => authoring::import(&files, url.as_deref(), &destination),
        Command::Login { url, save, access } => login::login(&url, &save, &access, &env).await,
        Command::Report { file, reports } => output::report(&file, &reports, &env).await,
        Command::Accept(args) => upkeep::accept(&args, &env).await,
        Command::Overrule(args) => upkeep::overrule(&args),
        Command::Merge(args) => merge::merge(&args, env).await,
        Command::Serve(args) => serve::serve(args, env).await,
        Command::Worker(args) => serve::work(args, env).await,
        Command::Rules(command) => rules::test(&command),
        Command::Doctor => Ok(doctor::doctor(&env).await),
        Command::Schema => Ok(console::print_own(crate::case::json_schema(&crate::checks::ids()).as_bytes())),
        Command::Completions { shell } => Ok(console::print_own(completions(shell).as_bytes())),
        Command::Dev(args) => dev::dev(&args, env).await,
        Command::Mcp(args) => mcp::serve(&args, env).await,
    }
}

fn completions(shell: clap_complete::Shell) -> String {
    // For bash, the generator spells a name that has a hyphen in two ways, and so completes no command's flags.
    let (name, mut script) = (env!("CARGO_PKG_NAME"), Vec::new());
    let stand_in = if shell == clap_complete::Shell::Bash { name.replace('-', "") } else { name.into() };
    clap_complete::generate(shell, &mut Args::command(), &stand_in, &mut script);
    String::from_utf8_lossy(&script).replace(&format!("default {stand_in}"), &format!("default {name}"))
}

//! The command line. Nothing outside this module prints, reads the environment or decides an exit code.

mod args;
mod console;
mod environment;
mod exit;
mod judge;
mod judges;
mod log;
mod output;
mod progress;
mod run;
mod services;
mod signals;
mod targets;

use crate::case::Format;
use crate::demo::Shop;
use crate::secret::Redactor;
use args::{Args, Command};
use clap::Parser;
use exit::Exit;
use std::process::ExitCode;
use targets::Target;

pub fn main() -> ExitCode {
    let args = Args::parse();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    let exit = match runtime {
        Ok(runtime) => {
            let exit = runtime.block_on(execute(&args.command)).unwrap_or_else(|problem| console::usage(&problem));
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
async fn execute(command: &Command) -> Result<Exit, String> {
    let (vault, options) = (environment::vault(), command.options());
    let model = judges::model(&options.judging, &vault)?;
    let (judge, model) = (&judges::choose(&options.judging, model.as_ref(), &vault)?, model.as_ref());
    match command {
        Command::Run { targets, running, .. } => {
            let hosts = services::hosts()?;
            let targets = targets::load(targets, &hosts)?;
            let histories = &services::histories(running.results.as_deref(), true, &hosts, &vault);
            Ok(run::Session { options, running, histories, judge, model }.run(targets, vault).await)
        }
        Command::Demo { broken, running, .. } => {
            // The demo's shop has no place in a team's results repository.
            let histories = &services::histories(running.results.as_deref(), false, &services::hosts()?, &vault);
            let Some(shop) = serve_shop(*broken).await else { return Ok(Exit::TesterFailed) };
            let jobs = targets::from_text("demo", shop.case().as_bytes(), Format::Json, false);
            Ok(run::Session { options, running, histories, judge, model }.run(vec![Target::Cases(jobs)], vault).await)
        }
        Command::Judge { file, case, .. } => {
            let redactor = &Redactor::new(&vault.always_hidden());
            Ok(judge::Session { judge, model, redactor, options }.judge_file(file, case.as_deref()).await)
        }
    }
}

async fn serve_shop(broken: bool) -> Option<Shop> {
    let shop = Shop::start(broken).await;
    match &shop {
        Ok(shop) => console::note(&format!("Serving the demo shop at {}", shop.url)),
        Err(error) => console::error(&format!("cannot serve the demo shop on 127.0.0.1: {error}")),
    }
    shop.ok()
}

//! The command line. Nothing outside this module prints, reads the environment or decides an exit code.

mod args;
mod console;
mod environment;
mod exit;
mod log;
mod output;
mod progress;
mod run;
mod services;
mod signals;
mod targets;

use crate::case::Format;
use crate::demo::Shop;
use args::{Args, Command};
use clap::Parser;
use exit::Exit;
use std::process::ExitCode;
use targets::Target;

pub fn main() -> ExitCode {
    let args = Args::parse();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    let exit = match runtime {
        Ok(runtime) => runtime.block_on(execute(args.command)),
        Err(error) => {
            console::error(&format!("cannot start: {error}"));
            Exit::TesterFailed
        }
    };
    exit.into()
}

async fn execute(command: Command) -> Exit {
    let vault = environment::vault();
    let hosts = match services::hosts() {
        Ok(hosts) => hosts,
        Err(problem) => {
            console::error(&problem);
            return Exit::Usage;
        }
    };
    match command {
        Command::Run { targets, options } => {
            let Some(targets) = targets::load(&targets, &hosts) else { return Exit::Usage };
            run::run(targets, &services::histories(options.results.as_deref(), true, &hosts, &vault), vault, &options)
                .await
        }
        Command::Demo { broken, options } => {
            let Some(shop) = serve_shop(broken).await else { return Exit::TesterFailed };
            let jobs = targets::from_text("demo", shop.case().as_bytes(), Format::Json, false);
            // The demo's shop has no place in a team's results repository.
            let histories = services::histories(options.results.as_deref(), false, &hosts, &vault);
            run::run(vec![Target::Cases(jobs)], &histories, vault, &options).await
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

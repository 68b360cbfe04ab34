//! The command line. Nothing outside this module prints, reads the environment or decides an exit code.

mod args;
mod console;
mod environment;
mod exit;
mod log;
mod output;
mod progress;
mod run;
mod targets;

use args::{Args, Command, Options};
use clap::Parser;
use exit::Exit;
use std::process::ExitCode;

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
    match command {
        Command::Run { targets, options } => match targets::load(&targets) {
            Some(jobs) => run::run(jobs, &options).await,
            None => Exit::Usage,
        },
        Command::Demo { broken, options } => demo(broken, &options).await,
    }
}

async fn demo(broken: bool, options: &Options) -> Exit {
    match crate::demo::Shop::start(broken).await {
        Ok(shop) => {
            console::note(&format!("Serving the demo shop at {}", shop.url));
            run::run(targets::from_text("demo", shop.case().as_bytes(), crate::case::Format::Json, false), options)
                .await
        }
        Err(error) => {
            console::error(&format!("cannot serve the demo shop on 127.0.0.1: {error}"));
            Exit::TesterFailed
        }
    }
}

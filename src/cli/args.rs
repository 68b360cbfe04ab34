//! The commands and their flags.

use clap::{Parser, Subcommand, ValueEnum};
use std::ffi::OsString;
use std::path::PathBuf;

const EXIT_CODES: &str = "Exit codes:
  0    PASSED
  1    FAILED or PARTIAL
  2    wrong usage, or an invalid case file
  3    BLOCKED
  4    the tester could not do its own job, or deliver the report
  130  interrupted; what was captured is still written";

/// Tests a chatbot in a web page as a person would use it, with no selectors and no API key.
#[derive(Parser)]
#[command(version, after_help = EXIT_CODES)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Test a chatbot, and report on its ticket or in chatbot-test-report.md
    #[command(after_help = EXIT_CODES)]
    Run {
        /// The URL of a GitHub issue, an Azure DevOps work item or a page; a case file (JSON, YAML or Markdown); or a folder
        #[arg(required = true, value_name = "TARGET")]
        targets: Vec<OsString>,
        #[command(flatten)]
        options: Options,
    },
    /// Serve a small built-in shop on loopback, and test its chatbot
    Demo {
        /// Give the shop's bot some faults, to show a failing report
        #[arg(long)]
        broken: bool,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(clap::Args)]
pub struct Options {
    /// Also write the result as JSON; several cases give an array
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Also write the Markdown report here
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Also add the result to the history in this folder or git repository
    #[arg(long, value_name = "DIR-OR-GIT-URL")]
    pub results: Option<OsString>,
    /// Run the test, but post no comment and add nothing to a history
    #[arg(long)]
    pub dry_run: bool,
    /// What decides whether a reply is right
    #[arg(long, value_name = "NAME")]
    pub judge: Option<Judge>,
    /// Exit with 0 on PARTIAL
    #[arg(long)]
    pub allow_partial: bool,
    /// Show the browser window
    #[arg(long)]
    pub headed: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Judge {
    /// By words and values alone, with no model and no network
    Rules,
}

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
        #[command(flatten)]
        running: Running,
    },
    /// Judge rows of replies, or a saved result again, with no browser
    Judge {
        /// JSON Lines with question, response and the keys of a knowledge entry; or what --json wrote; or - for standard input
        file: PathBuf,
        /// Judge a saved result against the expectations in this case file
        #[arg(long, value_name = "FILE")]
        case: Option<PathBuf>,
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
        #[command(flatten)]
        running: Running,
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
    /// Exit with 0 on PARTIAL
    #[arg(long)]
    pub allow_partial: bool,
    #[command(flatten)]
    pub judging: Judging,
}

#[derive(clap::Args)]
pub struct Judging {
    /// What decides whether a reply is right [default: llm if CHATBOT_MODEL is set, else local]
    #[arg(long, value_name = "NAME")]
    pub judge: Option<JudgeName>,
    /// Ask the model afresh, and keep none of its answers
    #[arg(long)]
    pub no_cache: bool,
}

#[derive(clap::Args)]
pub struct Running {
    /// Also add the result to the history in this folder or git repository
    #[arg(long, value_name = "DIR-OR-GIT-URL")]
    pub results: Option<OsString>,
    /// Run the test, but post no comment and add nothing to a history
    #[arg(long)]
    pub dry_run: bool,
    /// Show the browser window
    #[arg(long)]
    pub headed: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum JudgeName {
    /// By words and values alone, with no model and no network
    Rules,
    /// The same, with a small model on this machine for an expected_answer in other words
    Local,
    /// By the model in CHATBOT_MODEL
    Llm,
}

impl Command {
    pub fn options(&self) -> &Options {
        let (Self::Run { options, .. } | Self::Demo { options, .. } | Self::Judge { options, .. }) = self;
        options
    }
}

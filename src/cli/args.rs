//! The commands and their flags.

use crate::harness::Mode;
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

const DEV_EXIT_CODES: &str = "Exit codes:
  0    every expect held
  1    an expect did not hold, or a replayed step that worked now fails
  2    wrong usage, or invalid settings
  3    the app did not start, or does not report development mode
  4    the model or the browser failed
  130  interrupted; the conversation is still saved";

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
        /// Only serve the shop, until Ctrl-C, to try the other commands on
        #[arg(long)]
        serve: bool,
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        running: Running,
    },
    /// Test a web app in development mode by chatting with a model that drives it and reads its logs and source
    #[command(after_help = DEV_EXIT_CODES)]
    Dev(Dev),
    /// Serve the tools of `dev`, and test_chatbot, to a coding agent over the Model Context Protocol
    Mcp(Mcp),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("once").args(["prompt", "replay"]))]
pub struct Dev {
    /// The app's address, such as http://localhost:5173
    pub url: String,
    /// Do one run with this prompt, and serve no panel
    #[arg(long, value_name = "TEXT")]
    pub prompt: Option<String>,
    /// Run the scripts of a saved conversation again, with no model
    #[arg(long, value_name = "FILE", conflicts_with = "mode")]
    pub replay: Option<PathBuf>,
    /// Save the conversation, for --replay
    #[arg(long, value_name = "FILE", requires = "once")]
    pub save: Option<PathBuf>,
    /// Print the conversation as JSON in place of the report, or write it to a file
    #[arg(long, value_name = "FILE", requires = "once")]
    pub json: Option<Option<PathBuf>>,
    /// Where scripts run [default: the setting defaultTestMode]
    #[arg(long)]
    pub mode: Option<Mode>,
    /// The panel's port on 127.0.0.1 [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true, conflicts_with = "once")]
    pub port: u16,
    #[command(flatten)]
    pub app: AppOptions,
}

#[derive(clap::Args)]
pub struct Mcp {
    /// An app to open at the start; the agent can also open one itself
    pub url: Option<String>,
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub app: AppOptions,
}

#[derive(clap::Args)]
pub struct AppOptions {
    /// The folder of the app's source, in which its server is started
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub workspace: PathBuf,
    /// The settings [default: chatbot-tester.toml or include.json in the workspace]
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
    /// Grant a sensitive namespace until this program ends
    #[arg(long, value_name = "NAMESPACE", value_delimiter = ',')]
    pub grant: Vec<String>,
    /// Show the browser window
    #[arg(long)]
    pub headed: bool,
    /// Start the server with this command, read its output, and end it afterwards
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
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

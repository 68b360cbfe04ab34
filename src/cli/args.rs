//! The commands and their flags.

use crate::harness::Mode;
use clap::{Parser, Subcommand, ValueEnum};
use std::ffi::OsString;
use std::path::PathBuf;

const REACH: &str = "Reaching the site";

const EXIT_CODES: &str = "Exit codes:
  0    PASSED
  1    FAILED or PARTIAL
  2    wrong usage, or an invalid case file
  3    BLOCKED
  4    the tester could not do its own job, or deliver the report
  130  interrupted; what was captured is still written";

const DEV_EXIT_CODES: &str = "Exit codes:
  0    no expect failed
  1    an expect did not hold, or a replayed step that worked now fails
  2    wrong usage, or invalid settings
  3    the app did not start, or does not report development mode
  4    the model or the browser failed
  130  interrupted; --save and --json are still written";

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
    /// Find the chat on a page, show what was found, and write a case for it
    Init(Init),
    /// Validate cases and spreadsheets of questions, with no browser
    Check {
        /// A case file, a folder of them, or a CSV, TSV or xlsx file
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Print each as it was understood, on a line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Convert tests of Botium, promptfoo or Copilot Studio into a case file
    Import {
        /// Their files, or folders of them
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The page that holds the chat [default: the one in botium.json]
        #[arg(long)]
        url: Option<String>,
        #[command(flatten)]
        destination: Destination,
    },
    /// Open a window to sign in by hand, and save the sign-in for --state
    Login {
        /// The page that holds the chat
        url: String,
        /// The file to write, which only you can read
        #[arg(long, value_name = "FILE")]
        save: PathBuf,
        #[command(flatten)]
        reach: Reach,
    },
    /// Write a saved result in any format again
    Report {
        /// What --json wrote
        #[arg(value_name = "RESULT")]
        file: PathBuf,
        #[command(flatten)]
        formats: Formats,
    },
    /// Join the results of `run --shard`, and report and store them as one run
    #[command(after_help = EXIT_CODES)]
    Merge(Merge),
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
    /// Take webhooks of GitHub and Azure DevOps, and test each ticket that is labelled
    Serve(super::serve::ServeArgs),
    /// Carry out runs from the queue of `serve`, on this machine or another
    Worker(super::serve::WorkArgs),
    /// Try the rules of `serve`
    #[command(subcommand)]
    Rules(super::rules::RulesCommand),
    /// Check the browser, git, the tokens and the model
    Doctor,
    /// Print the JSON Schema of a case, for editors
    Schema,
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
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
pub struct Init {
    /// The page that holds the chat
    pub url: String,
    /// Take the case's questions from this CSV, TSV or xlsx file
    #[arg(long, value_name = "FILE")]
    pub questions: Option<PathBuf>,
    #[command(flatten)]
    pub destination: Destination,
    /// Show the browser window
    #[arg(long)]
    pub headed: bool,
    /// Start signed in, from a file of `login` or of Playwright
    #[arg(long, value_name = "FILE", help_heading = REACH)]
    pub state: Option<PathBuf>,
    #[command(flatten)]
    pub reach: Reach,
}

#[derive(clap::Args)]
pub struct Merge {
    /// What --json wrote for each shard
    #[arg(required = true, value_name = "RESULT")]
    pub files: Vec<PathBuf>,
    /// Post the report on this GitHub issue or Azure DevOps work item
    #[arg(long, value_name = "URL")]
    pub ticket: Option<String>,
    /// Also add the result to the history in this folder or git repository
    #[arg(long, value_name = "DIR-OR-GIT-URL")]
    pub results: Option<OsString>,
    /// Post no comment and add nothing to a history
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub formats: Formats,
}

#[derive(clap::Args)]
pub struct Destination {
    /// The case file to write [default: chatbot-test.json]
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    pub force: bool,
}

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub formats: Formats,
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Reports")]
pub struct Formats {
    /// Write the report as one HTML file, with a screenshot of each turn
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write the result as JSON; several cases give an array
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write the result as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write the Markdown report here too
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// List what has changed since this result [default for a run: the last one in its history]
    #[arg(long, value_name = "RESULT")]
    pub baseline: Option<PathBuf>,
    /// Count PARTIAL as a pass in the exit code and in JUnit
    #[arg(long)]
    pub allow_partial: bool,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = REACH)]
pub struct Reach {
    /// Send this header to the page's own origin; CHATBOT_HEADERS keeps it off the command line
    #[arg(long, value_name = "NAME: VALUE")]
    pub header: Vec<String>,
    /// Send the headers to this host too, such as *.staging.example.com
    #[arg(long, value_name = "HOST")]
    pub header_host: Vec<String>,
    /// The browser's proxy, such as http://proxy.example.com:3128 [default: CHATBOT_PROXY]
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// Have the browser trust the certificate authority in this file
    #[arg(long, value_name = "FILE")]
    pub ca: Vec<PathBuf>,
    /// Let a public page reach private addresses, such as a staging bot's
    #[arg(long)]
    pub allow_local_network: bool,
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
#[command(next_help_heading = "Running")]
pub struct Running {
    /// Ask the questions of this CSV, TSV or xlsx file, in place of the case's
    #[arg(long, value_name = "FILE")]
    pub questions: Option<PathBuf>,
    /// Run only these categories, the questions with these numbers (3,10-20), or those that hold this text
    #[arg(long, value_name = "WHAT")]
    pub only: Vec<String>,
    /// Run one share of the cases and questions, such as 2/3, for `merge`
    #[arg(long, value_name = "I/N", value_parser = shard, requires = "json", conflicts_with = "only")]
    pub shard: Option<(usize, usize)>,
    /// Ask each question this often, and mark the unstable ones
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=100))]
    pub repeat: u8,
    /// Spread the questions over this many isolated conversations at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=64))]
    pub workers: u8,
    /// Start a new conversation for each question
    #[arg(long)]
    pub fresh: bool,
    /// Send at most this many messages a minute, over all workers
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub rate: Option<u32>,
    /// Go on where an unfinished run in this folder ended
    #[arg(long)]
    pub resume: bool,
    /// Also add the result to the history in this folder or git repository
    #[arg(long, value_name = "DIR-OR-GIT-URL")]
    pub results: Option<OsString>,
    /// Run the test, but post no comment and add nothing to a history
    #[arg(long)]
    pub dry_run: bool,
    /// Show the browser window
    #[arg(long)]
    pub headed: bool,
    /// Start signed in, from a file of `login` or of Playwright
    #[arg(long, value_name = "FILE", help_heading = REACH)]
    pub state: Option<PathBuf>,
    #[command(flatten)]
    pub reach: Reach,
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

fn shard(written: &str) -> Result<(usize, usize), &'static str> {
    let numbers =
        written.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    let is_valid = |&(index, count): &(usize, usize)| (1..=count).contains(&index) && count <= 1000;
    numbers.filter(is_valid).ok_or("write it as 1/3, 2/3 or 3/3; shards count from 1, and there are at most 1000")
}

//! The commands and their arguments. The comments here are the text of `--help`.

use super::flags::{
    ACCESS_HEADING, AccessFlags, AppFlags, AuditFlags, CaseOutputFlags, JudgeFlags, ReportFlags, TestFlags,
};
use super::server_args::{RulesCommand, ServeArgs, WorkerFlags};
use crate::harness::Mode;
use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;

const EXIT_CODES: &str = "Exit codes:
  0    The verdict is PASSED.
  1    The verdict is FAILED or PARTIAL.
  2    The command was used wrongly, or a case file is not valid.
  3    The verdict is BLOCKED: the chatbot could not be tested.
  4    The tester itself failed, or could not deliver the report.
  130  The run was interrupted. What it had captured is still written.";

const DEV_EXIT_CODES: &str = "Exit codes:
  0    No expect() failed.
  1    An expect() failed, or a replayed step that used to work now fails.
  2    The command was used wrongly, or the settings are not valid.
  3    The app did not start, or does not report that it is in development mode.
  4    The model or the browser failed.
  130  The run was interrupted. The files of --save and --json are still written.";

/// Tests a chatbot in a web page as a person would use it, with no selectors and no API key.
///
/// To see it work, run `chatbot-tester demo`. To find the defects of your own chatbot, run `chatbot-tester audit URL`.
/// To ask your own questions, start with `chatbot-tester init URL`. That writes a case: a file that names the page, the questions to ask and the answers to expect.
#[derive(Parser)]
#[command(version, after_help = EXIT_CODES)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Test a chatbot, and write the report to chatbot-test-report.md or post it on the ticket
    #[command(after_help = EXIT_CODES)]
    Run {
        /// What to test: the URL of a page, a case file (JSON, YAML or Markdown), a folder of case files, or the URL
        /// of a GitHub issue or Azure DevOps work item that holds a case
        #[arg(required = true, value_name = "TARGET")]
        targets: Vec<OsString>,
        #[command(flatten)]
        flags: TestFlags,
    },
    /// Find a chatbot's defects from its URL alone: read its site, ask about it, and probe the bot and its widget
    #[command(after_help = EXIT_CODES)]
    Audit {
        /// The URL of the page that holds the chat, or any other target of `run`. Audit only a bot that is yours to test
        #[arg(required = true, value_name = "TARGET")]
        targets: Vec<OsString>,
        #[command(flatten)]
        flags: TestFlags,
        #[command(flatten)]
        audit: AuditFlags,
    },
    /// Find the chat on a page, check that it answers, and write a first case file for it
    Init(InitArgs),
    /// Check case files and spreadsheets of questions for mistakes, without opening a browser
    Check {
        /// A case file, a folder of case files, or a CSV, TSV or xlsx file
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Print each case as the tester understood it, as one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Convert tests from Botium, promptfoo, Copilot Studio, Rasa, Ragas or DeepEval into a case file
    Import {
        /// The files that hold those tests, or folders of such files
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The URL of the page that holds the chat [default: the one in botium.json]
        #[arg(long)]
        url: Option<String>,
        #[command(flatten)]
        destination: CaseOutputFlags,
    },
    /// Open a browser window in which you sign in yourself, and save that sign-in for later runs
    Login {
        /// The URL of the page that holds the chat
        url: String,
        /// Save the sign-in in this file, which only you can read. Give the file to a run with --state
        #[arg(long, value_name = "FILE")]
        save: PathBuf,
        #[command(flatten)]
        access: AccessFlags,
    },
    /// Write the reports of a saved result again, in any format
    Report {
        /// A result that was saved with --json
        #[arg(value_name = "RESULT")]
        file: PathBuf,
        #[command(flatten)]
        reports: ReportFlags,
    },
    /// Join the results of `run --shard`, and report and store them as one run
    #[command(after_help = EXIT_CODES)]
    Merge(MergeArgs),
    /// Judge replies that you already have, without opening a browser
    Judge {
        /// A result that was saved with --json, or a JSON Lines file in which each line has a question, a response
        /// and expectations such as must_contain. Write - to read standard input
        file: PathBuf,
        /// Judge a saved result against the expectations in this case file, in place of those that it was run with
        #[arg(long, value_name = "FILE")]
        case: Option<PathBuf>,
        /// Take the verdicts that `overrule` saved from this file [default: chatbot-test-overrules.json, if it exists]
        #[arg(long, value_name = "FILE")]
        overrules: Option<PathBuf>,
        #[command(flatten)]
        judge: JudgeFlags,
        #[command(flatten)]
        reports: ReportFlags,
    },
    /// Take the replies that have changed into the baseline, one by one or all at once
    Accept(AcceptArgs),
    /// Put your own verdict in the place of a judge's, for as long as the reply stays the same
    Overrule(OverruleArgs),
    /// Try the tester on a small built-in shop with a chatbot, which is served on this machine
    Demo {
        /// Give the shop's chatbot some faults, so that you can see a failing report
        #[arg(long)]
        broken: bool,
        /// Serve the shop until Ctrl-C without testing it, so that you can try the other commands on it
        #[arg(long)]
        serve: bool,
        #[command(flatten)]
        flags: TestFlags,
    },
    /// Test a web app in development mode by chatting with a model that drives the app and reads its logs and source
    #[command(after_help = DEV_EXIT_CODES)]
    Dev(DevArgs),
    /// Let a coding agent test chatbots and use the tools of `dev`, over the Model Context Protocol
    Mcp(McpArgs),
    /// Run a server that receives webhooks from GitHub and Azure DevOps, and tests each ticket that gets the label
    Serve(ServeArgs),
    /// Take runs from the queue of `serve` and run them, on the same machine or another one
    Worker(WorkerFlags),
    /// Try out the rules by which `serve` decides which webhook events start a run
    #[command(subcommand)]
    Rules(RulesCommand),
    /// Check that the browser, git, the tokens and the model work, and say how to fix what does not
    Doctor,
    /// Print the JSON Schema of a case file, with which an editor can complete and check your cases
    Schema,
    /// Print a script that lets your shell complete the commands and flags
    Completions {
        /// The shell that the script is for
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("once").args(["prompt", "replay"]))]
pub struct DevArgs {
    /// The URL of the app, such as http://localhost:5173
    pub url: String,
    /// Give the model this one task and then exit, instead of serving the chat panel
    #[arg(long, value_name = "TEXT")]
    pub prompt: Option<String>,
    /// Run the scripts of a saved conversation again, which needs no model
    #[arg(long, value_name = "FILE", conflicts_with = "mode")]
    pub replay: Option<PathBuf>,
    /// Save the conversation in this file, so that --replay can run it again
    #[arg(long, value_name = "FILE", requires = "once")]
    pub save: Option<PathBuf>,
    /// Print the conversation as JSON in place of the report, or write that JSON to a file
    #[arg(long, value_name = "FILE", requires = "once")]
    pub json: Option<Option<PathBuf>>,
    /// Write a JUnit XML report, with a test for each expectation
    #[arg(long, value_name = "FILE", requires = "once")]
    pub junit: Option<PathBuf>,
    /// Choose where the model's scripts run [default: the setting defaultTestMode]
    #[arg(long)]
    pub mode: Option<Mode>,
    /// Serve the chat panel on this port of 127.0.0.1 [default: any free port]
    #[arg(long, default_value_t = 0, hide_default_value = true, conflicts_with = "once")]
    pub port: u16,
    #[command(flatten)]
    pub app: AppFlags,
}

#[derive(clap::Args)]
pub struct McpArgs {
    /// The URL of an app to open at the start. The agent can also open one itself
    pub url: Option<String>,
    #[command(flatten)]
    pub judge: JudgeFlags,
    #[command(flatten)]
    pub app: AppFlags,
}

#[derive(clap::Args)]
pub struct InitArgs {
    /// The URL of the page that holds the chat
    pub url: String,
    /// Take the case's questions from this CSV, TSV or xlsx file
    #[arg(long, value_name = "FILE")]
    pub questions: Option<PathBuf>,
    #[command(flatten)]
    pub destination: CaseOutputFlags,
    /// Show the browser window
    #[arg(long)]
    pub headed: bool,
    /// Start signed in, with a file that `chatbot-tester login` or Playwright saved
    #[arg(long, value_name = "FILE", help_heading = ACCESS_HEADING)]
    pub state: Option<PathBuf>,
    #[command(flatten)]
    pub access: AccessFlags,
}

#[derive(clap::Args)]
pub struct MergeArgs {
    /// The result that each shard saved with --json
    #[arg(required = true, value_name = "RESULT")]
    pub files: Vec<PathBuf>,
    /// Post the report on this GitHub issue or Azure DevOps work item
    #[arg(long, value_name = "URL")]
    pub ticket: Option<String>,
    /// Also add the result to the history of runs in this folder or git repository
    #[arg(long, value_name = "DIR-OR-GIT-URL")]
    pub results: Option<OsString>,
    /// Write the reports, but post no comment and add nothing to a history
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub reports: ReportFlags,
}

#[derive(clap::Args)]
pub struct AcceptArgs {
    /// The newer result, which was saved with --json
    #[arg(value_name = "RESULT")]
    pub file: PathBuf,
    /// The baseline, which is changed in place
    #[arg(long, value_name = "RESULT")]
    pub baseline: PathBuf,
    /// Accept every changed reply without asking
    #[arg(long)]
    pub all: bool,
    /// Accept these without asking. Give tags, ids, numbers of questions or words of a question
    #[arg(long, value_name = "WHAT", conflicts_with = "all")]
    pub only: Vec<String>,
}

#[derive(clap::Args)]
pub struct OverruleArgs {
    /// A result that was saved with --json
    #[arg(value_name = "RESULT")]
    pub file: PathBuf,
    /// The one reply to overrule. Give its question's id, its number or some of its words
    #[arg(long, value_name = "WHAT")]
    pub only: String,
    /// Your verdict
    #[arg(long, value_parser = ["pass", "fail"])]
    pub verdict: String,
    /// Why the judge is wrong. Every report shows it
    #[arg(long, value_name = "TEXT")]
    pub reason: String,
    /// Add it to this file [default: chatbot-test-overrules.json]
    #[arg(long, value_name = "FILE")]
    pub overrules: Option<PathBuf>,
}

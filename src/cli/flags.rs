//! The groups of flags that several commands share. The comments on the fields are the text of `--help`.

use super::report_files::ReportFiles;
use crate::case::Audit;
use crate::job::JudgeName;
use clap::builder::RangedU64ValueParser;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;

pub const ACCESS_HEADING: &str = "Reaching the site";
pub const DEFAULT_CASE_FILE: &str = "chatbot-test.json";
/// What `--resume` reads.
pub const PROGRESS_FILE: &str = "chatbot-test-progress.jsonl";
pub const OVERRULES_FILE: &str = "chatbot-test-overrules.json";

#[derive(clap::Args)]
pub struct TestFlags {
    #[command(flatten)]
    pub judge: JudgeFlags,
    #[command(flatten)]
    pub reports: ReportFlags,
    #[command(flatten)]
    pub run: RunFlags,
}

#[derive(clap::Args)]
pub struct JudgeFlags {
    /// Choose the judge, which decides whether a reply is right [default: llm if CHATBOT_MODEL is set, else local]
    #[arg(long, value_name = "NAME")]
    pub judge: Option<JudgeName>,
    /// Do not use the language model's cached answers, and do not cache new ones
    #[arg(long)]
    pub no_cache: bool,
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Reports")]
pub struct ReportFlags {
    #[command(flatten)]
    pub files: ReportFiles,
    /// Compare with this saved result, and list what has changed [default for a run: the last run in its history]
    #[arg(long, value_name = "RESULT")]
    pub baseline: Option<PathBuf>,
    /// Fail the run if a reply that still passes has changed in substance since the baseline
    #[arg(long)]
    pub fail_on_change: bool,
    /// Count the verdict PARTIAL as a pass, in the exit code and in the JUnit file
    #[arg(long)]
    pub allow_partial: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunFlags {
    /// Ask the questions in this CSV, TSV or xlsx file, in place of those in the case
    #[arg(long, value_name = "FILE")]
    pub questions: Option<PathBuf>,
    /// Hold every answer to this page, file or folder (HTML, Markdown or text). Give it once for each source
    #[arg(long, value_name = "URL-OR-PATH")]
    pub sources: Vec<String>,
    /// Test this page in place of the case's own, such as the same chatbot on a staging server
    #[arg(long, value_name = "URL", value_parser = crate::case::read_url)]
    pub url: Option<url::Url>,
    /// Give the case's variable ${NAME} this value. Reports show it, so it is no place for a secret
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_variable)]
    pub var: Vec<(String, String)>,
    /// Pass if this share of the questions does, such as 95%, and no critical one fails [default: the case's pass_rate]
    #[arg(long, value_name = "SHARE", value_parser = crate::case::parse_pass_rate)]
    pub pass_rate: Option<f64>,
    /// Run only a part of the case. Give tags, ids, categories (accuracy), numbers of questions (3,10-20) or words of a question
    #[arg(long, value_name = "WHAT")]
    pub only: Vec<String>,
    /// Run only one share of the cases and questions. 2/3 is the second of three shares, and `merge` joins the results
    #[arg(long, value_name = "I/N", value_parser = parse_shard, requires = "json", conflicts_with = "only")]
    pub shard: Option<(usize, usize)>,
    /// Ask each question this many times, and mark the questions whose verdict varies
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=100))]
    pub repeat: u8,
    /// Spread the questions over this many separate conversations, which run at the same time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=64))]
    pub workers: u8,
    /// Start a new conversation for each question
    #[arg(long)]
    pub fresh: bool,
    /// Send at most this many messages a minute, counting all workers together
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub rate: Option<u32>,
    /// Continue an unfinished run that was started in this folder, and keep the replies that it already has
    #[arg(long)]
    pub resume: bool,
    /// Send again only what failed in this saved result, and report it together with the rest of that run
    #[arg(long, value_name = "RESULT", conflicts_with_all = ["only", "shard", "resume"])]
    pub rerun: Option<PathBuf>,
    /// Take the verdicts that `overrule` saved from this file [default: chatbot-test-overrules.json, if it exists]
    #[arg(long, value_name = "FILE")]
    pub overrules: Option<PathBuf>,
    /// Write each conversation in which the simulated user met its goal to this new case file, as a flow
    #[arg(long, value_name = "FILE", conflicts_with = "shard")]
    pub save_flows: Option<PathBuf>,
    /// Also add the result to the history of runs in this folder or git repository
    #[arg(long, value_name = "DIR-OR-GIT-URL")]
    pub results: Option<OsString>,
    /// Run the test, but post no comment and add nothing to a history
    #[arg(long)]
    pub dry_run: bool,
    /// Show the browser window
    #[arg(long)]
    pub headed: bool,
    /// Show what the browser did in the HTML report, with a small picture of each stage and each turn
    #[arg(long)]
    pub filmstrip: bool,
    /// Save what the tester saw in the chat to this file, with secrets hidden, for a bug report about a misread reply
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Start signed in, with a file that `chatbot-tester login` or Playwright saved
    #[arg(long, value_name = "FILE", help_heading = ACCESS_HEADING)]
    pub state: Option<PathBuf>,
    #[command(flatten)]
    pub access: AccessFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Auditing")]
pub struct AuditFlags {
    /// Send at most this many messages, besides a case's own questions and flow [default: 60]
    #[arg(long, value_name = "N", value_parser = count_in(Audit::MESSAGES))]
    pub messages: Option<usize>,
    /// Read at most this many pages of the site [default: 50]
    #[arg(long, value_name = "N", value_parser = count_in(Audit::PAGES))]
    pub pages: Option<usize>,
    /// Also fetch the links in replies that lead to other sites
    #[arg(long)]
    pub external_links: bool,
    /// Write the questions and their sources to this case file, which `run` can then repeat
    #[arg(long, value_name = "FILE", conflicts_with = "shard")]
    pub save: Option<PathBuf>,
    /// Replace the file of --save if it exists already
    #[arg(long, requires = "save")]
    pub force: bool,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = ACCESS_HEADING)]
pub struct AccessFlags {
    /// Add this header to each request to the page's own origin. For a secret, use the variable CHATBOT_HEADERS instead
    #[arg(long, value_name = "NAME: VALUE")]
    pub header: Vec<String>,
    /// Also send the headers to this host, such as *.staging.example.com
    #[arg(long, value_name = "HOST")]
    pub header_host: Vec<String>,
    /// Send the browser's requests through this proxy, such as http://proxy.example.com:3128 [default: CHATBOT_PROXY]
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// Make the browser trust the certificate authority in this file
    #[arg(long, value_name = "FILE")]
    pub ca: Vec<PathBuf>,
    /// Let a public page connect to addresses on your private network, such as that of a staging chatbot
    #[arg(long)]
    pub allow_local_network: bool,
}

#[derive(clap::Args)]
pub struct CaseOutputFlags {
    /// Write the case to this file [default: chatbot-test.json]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the case file if it exists already
    #[arg(long)]
    pub force: bool,
}

#[derive(clap::Args)]
pub struct AppFlags {
    /// The folder that holds the app's source code. The app's server is started there
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub workspace: PathBuf,
    /// Read the settings from this file [default: chatbot-tester.toml or include.json in the workspace]
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
    /// Let scripts use this sensitive namespace of the app's scripting API, until this program ends
    #[arg(long, value_name = "NAMESPACE", value_delimiter = ',')]
    pub grant: Vec<String>,
    /// Show the browser window
    #[arg(long)]
    pub headed: bool,
    /// The command that starts the app's server. The tester runs it, reads its output and stops it at the end
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
    /// Start signed in, with a file that `chatbot-tester login` or Playwright saved
    #[arg(long, value_name = "FILE", help_heading = ACCESS_HEADING)]
    pub state: Option<PathBuf>,
    #[command(flatten)]
    pub access: AccessFlags,
}

impl ReportFlags {
    pub fn names_a_file(&self) -> bool {
        !self.files.0.is_empty()
    }
}

impl CaseOutputFlags {
    pub fn path(&self) -> PathBuf {
        self.output.clone().unwrap_or(DEFAULT_CASE_FILE.into())
    }
}

fn count_in(range: RangeInclusive<usize>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(*range.start() as u64..=*range.end() as u64)
}

fn parse_variable(written: &str) -> Result<(String, String), &'static str> {
    let pair = written.split_once('=').filter(|(name, _)| crate::case::is_variable_name(name));
    pair.map(|(name, value)| (name.into(), value.into()))
        .ok_or("Write it as order=A-1001, with letters, digits, - and _ in the name.")
}

fn parse_shard(written: &str) -> Result<(usize, usize), &'static str> {
    let numbers =
        written.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    let is_valid = |&(index, count): &(usize, usize)| (1..=count).contains(&index) && count <= 1000;
    numbers.filter(is_valid).ok_or("Write it as 1/3, 2/3 or 3/3. Shards count from 1, and there can be at most 1000.")
}

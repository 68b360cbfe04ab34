//! The arguments of `serve`, `worker` and `rules`. The comments on the fields are the text of `--help`.

use super::flags::JudgeFlags;
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ServeArgs {
    /// Listen on this address and port
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8787")]
    pub listen: String,
    /// Read the rules that decide which events start a run from this file [default: the label
    /// ai-dlc/issue/test-chatbot starts one]
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// Also test a ticket, page, case file or folder at the times of a cron expression, such as '0 6 * * MON-FRI' (UTC)
    #[arg(long, num_args = 2, value_names = ["CRON", "TARGET"])]
    pub schedule: Vec<String>,
    /// Delete a run and its report from the queue this many days after the run ended
    #[arg(long, value_name = "DAYS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    pub keep_days: u16,
    #[command(flatten)]
    pub work: WorkerFlags,
}

#[derive(clap::Args)]
pub struct WorkerFlags {
    /// Keep the queue of runs in this SQLite file, or at this postgres:// URL [default: CHATBOT_QUEUE, or
    /// chatbot-tester.db]
    #[arg(long, value_name = "FILE-OR-URL")]
    pub queue: Option<String>,
    /// Do this many runs at the same time. With 0, `serve` leaves all runs to separate workers
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(..=64))]
    pub jobs: u8,
    /// Take over a run when its worker has sent no heartbeat for this long. Give every process the same value
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(3..=300))]
    pub lease: u64,
    /// After SIGTERM, wait this long for the runs in progress to finish, and then put them back in the queue
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    pub drain: u32,
    /// Also add each result to the history of runs in this folder or git repository
    #[arg(long, value_name = "DIR-OR-GIT-URL")]
    pub results: Option<OsString>,
    #[command(flatten)]
    pub judge: JudgeFlags,
}

#[derive(clap::Subcommand)]
pub enum RulesCommand {
    /// Show which rules match a webhook's payload, and why. The exit code is 1 if the payload would start no run
    Test {
        /// A file that holds the JSON body of a webhook delivery
        payload: PathBuf,
        /// Read the rules from this file [default: the label ai-dlc/issue/test-chatbot starts a run]
        #[arg(long, value_name = "FILE")]
        rules: Option<PathBuf>,
        /// The value of GitHub's X-GitHub-Event header [default: guessed from the payload]
        #[arg(long, value_name = "NAME")]
        event: Option<String>,
    },
}

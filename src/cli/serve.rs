//! `serve` and `worker`: their flags, their start and their end.

use super::args::Judging;
use super::exit::Exit;
use super::worker::Environment;
use super::{console, log, rules, services, signals, targets};
use crate::secret::{Redactor, Vault};
use crate::server::{self, Keys, Queue, Schedule, Stopping};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const USUAL_QUEUE: &str = "chatbot-tester.db";
const PRUNE_PAUSE: Duration = Duration::from_secs(3600);
/// For giving back the runs in hand, and for answering the deliveries that have been read.
const LAST_WORDS: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct ServeArgs {
    /// The address and port to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8787")]
    listen: String,
    /// The rules that pick events [default: the label ai-dlc/issue/test-chatbot]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Also test a ticket, page, case file or folder at these times, such as '0 6 * * MON-FRI' (UTC)
    #[arg(long, num_args = 2, value_names = ["CRON", "TARGET"])]
    schedule: Vec<String>,
    /// Forget a run and its report this long after it ended
    #[arg(long, value_name = "DAYS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    keep_days: u16,
    #[command(flatten)]
    work: WorkArgs,
}

#[derive(clap::Args)]
pub struct WorkArgs {
    /// A SQLite file or a postgres:// URL [default: CHATBOT_QUEUE, or chatbot-tester.db]
    #[arg(long, value_name = "FILE-OR-URL")]
    queue: Option<String>,
    /// How many runs this process carries out at once; with 0, serve leaves them all to workers
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(..=64))]
    jobs: u8,
    /// Take over the run of a worker that has been silent this long; give every process the same
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(3..=300))]
    lease: u64,
    /// After SIGTERM, give the runs in hand this long before putting them back in the queue
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    drain: u32,
    /// Also add each result to the history in this folder or git repository
    #[arg(long, value_name = "DIR-OR-GIT-URL")]
    results: Option<OsString>,
    #[command(flatten)]
    judging: Judging,
}

pub async fn serve(args: ServeArgs, vault: Vault) -> Result<Exit, String> {
    let webhook_secret = vault.token("CHATBOT_WEBHOOK_SECRET").ok_or(
        "CHATBOT_WEBHOOK_SECRET is not set, so anyone could start a run; set it to a long random text, and give the webhook the same",
    );
    let problems: Vec<_> =
        webhook_secret.as_ref().err().copied().into_iter().chain(check_hosts(&vault).err()).collect();
    let keys = webhook_secret.ok().filter(|_| problems.is_empty()).ok_or_else(|| problems.join("\nerror: "))?;
    let keys = Keys { webhook_secret: keys, runs_token: vault.token("CHATBOT_RUNS_TOKEN") };
    let rules = rules::read(args.rules.as_deref())?;
    let schedules =
        args.schedule.chunks(2).map(|pair| schedule(&pair[0], &pair[1], &vault)).collect::<Result<Vec<_>, _>>()?;
    let listener =
        tokio::net::TcpListener::bind(&args.listen).await.and_then(|listener| Ok((listener.local_addr()?, listener)));
    let (address, listener) = listener.map_err(|error| {
        format!("cannot listen on {}: {error}; give --listen a free address such as 127.0.0.1:8788", args.listen)
    })?;
    let unset: Vec<_> =
        rules.mandatory_variables().filter(|(_, name)| args.work.jobs > 0 && vault.get(name).is_none()).collect();
    let crew = Crew::gather(args.work, vault).await?;
    rules.notices.iter().for_each(|notice| tracing::warn!(notice, "rules"));
    for (execution, variable) in unset {
        tracing::warn!(execution, variable, "a mandatory variable is not set, so this execution cannot run here");
    }
    let (queue, drain) = (crew.queue.clone(), crew.stopping.drain.clone());
    for schedule in schedules {
        tokio::spawn(drain.clone().run_until_cancelled_owned(schedule.keep(queue.clone(), cases)));
    }
    tokio::spawn(prune(queue.clone(), Duration::from_secs(u64::from(args.keep_days) * 86_400)));
    // Deliveries are taken for as long as the runs drain, since GitHub would not send them again.
    let closing = tokio_util::sync::CancellationToken::new();
    let serving = axum::serve(listener, server::routes(keys, rules, queue))
        .with_graceful_shutdown(closing.clone().cancelled_owned());
    let serving = tokio::spawn(serving.into_future());
    tracing::info!(%address, "listening");
    console::print(&format!("Listening on http://{address}"));
    crew.work().await;
    closing.cancel();
    let _ = tokio::time::timeout(LAST_WORDS, serving).await;
    Ok(Exit::Passed)
}

pub async fn work(args: WorkArgs, vault: Vault) -> Result<Exit, String> {
    check_hosts(&vault)?;
    if args.jobs == 0 {
        return Err("a worker with --jobs 0 would do nothing; give 1 or more".into());
    }
    Crew::gather(args, vault).await?.work().await;
    Ok(Exit::Passed)
}

fn check_hosts(vault: &Vault) -> Result<(), &'static str> {
    match vault.allowed_hosts().allows_all() {
        true => Err(
            "CHATBOT_ALLOWED_HOSTS is not set, so a ticket could open any page of this network; list the hosts of your chatbots, such as shop.example.com,*.staging.example.com",
        ),
        false => Ok(()),
    }
}

fn schedule(cron: &str, target: &str, vault: &Vault) -> Result<Schedule, String> {
    let schedule = Schedule::new(cron, target)?;
    match target.contains("://") {
        true if services::hosts(vault)?.recognise(&crate::case::read_url(target)?)?.is_some() => Ok(schedule),
        true => vault.allowed_hosts().refusal(target).map_or(Ok(schedule), |why| Err(format!("--schedule: {why}"))),
        false => targets::valid_cases(Path::new(target)).map(|_| schedule),
    }
}

fn cases(path: &str) -> Result<Vec<crate::job::Job>, String> {
    targets::from_path(Path::new(path))
}

async fn prune(queue: Queue, age: Duration) {
    loop {
        if let Err(why) = queue.prune(age).await {
            tracing::warn!(why, "old runs could not be deleted");
        }
        tokio::time::sleep(PRUNE_PAUSE).await;
    }
}

/// The workers of this process.
struct Crew {
    queue: Queue,
    host: Arc<Environment>,
    stopping: Stopping,
    jobs: u8,
    lease: Duration,
    drain_limit: Duration,
}

impl Crew {
    async fn gather(args: WorkArgs, vault: Vault) -> Result<Self, String> {
        let address = args.queue.or(vault.text("CHATBOT_QUEUE")).unwrap_or(USUAL_QUEUE.into());
        let redactor = Redactor::new(&vault.always_hidden());
        let host = Arc::new(Environment { vault, judging: args.judging, results: args.results });
        if args.jobs > 0 {
            host.check(&redactor)?;
        }
        let queue = Queue::open(address.trim()).await?;
        log::start_structured(&redactor);
        let has_token = host.vault.github_token().or(host.vault.token("AZURE-DEVOPS-TOKEN")).is_some();
        if args.jobs > 0 && !has_token {
            tracing::warn!("neither GITHUB_TOKEN nor AZURE_DEVOPS_TOKEN is set, so no ticket can be tested here");
        }
        let stopping = Stopping { drain: signals::cancel_on_signal(), ..Stopping::default() };
        let (lease, drain_limit) = (Duration::from_secs(args.lease), Duration::from_secs(args.drain.into()));
        Ok(Self { queue, host, stopping, jobs: args.jobs, lease, drain_limit })
    }

    /// Ends after a signal, when the runs in hand are over. A second signal puts them back in the queue.
    async fn work(self) {
        let worker = |_| server::work(self.queue.clone(), self.host.clone(), self.lease, self.stopping.clone());
        let workers = futures_util::future::join_all((0..self.jobs).map(worker));
        let overdue = async {
            self.stopping.drain.cancelled().await;
            let again = signals::cancel_on_signal();
            tracing::info!("draining");
            again.run_until_cancelled(tokio::time::sleep(self.drain_limit)).await;
            self.stopping.abort.cancel();
            tokio::time::sleep(LAST_WORDS).await;
        };
        tokio::select! {
            _ = async { tokio::join!(workers, self.stopping.drain.cancelled()) } => {}
            () = overdue => {}
        }
        tracing::info!("stopped");
    }
}

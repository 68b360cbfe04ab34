//! `serve` and `worker`: how they start and stop.

use super::error::{Error, Result};
use super::exit::Exit;
use super::flags::AccessFlags;
use super::server_args::{ServeArgs, WorkerFlags};
use super::{console, log, rules, settings, signals};
use crate::job::{RunSettings, Runner, SuiteOptions, targets};
use crate::secret::{EnvVars, Redactor};
use crate::server::{self, Queue, Schedule, ServerSecrets, Shutdown, WorkerSettings};
use crate::tracker::TrackerHosts;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

const USUAL_QUEUE: &str = "chatbot-tester.db";
const PRUNE_PAUSE: Duration = Duration::from_secs(3600);
/// For putting the current runs back in the queue, and for answering the deliveries that have been read.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(20);

const NO_WEBHOOK_SECRET: &str = "CHATBOT_WEBHOOK_SECRET is not set, so anyone could start a run. \
    Set it to a long random text, and give the webhook the same text as its secret.";
const NO_ALLOWED_HOSTS: &str = "CHATBOT_ALLOWED_HOSTS is not set, so a ticket could open any page on this network. \
    List the hosts of your chatbots in it, such as shop.example.com,*.staging.example.com";

pub async fn serve(args: ServeArgs, env: EnvVars) -> Result<Exit> {
    let webhook_secret = match (env.token("CHATBOT_WEBHOOK_SECRET"), env.allowed_hosts().allows_all()) {
        (Some(secret), false) => secret,
        (Some(_), true) => return Err(Error::usage(NO_ALLOWED_HOSTS)),
        (None, false) => return Err(Error::usage(NO_WEBHOOK_SECRET)),
        (None, true) => return Err(Error::Usage(format!("{NO_WEBHOOK_SECRET}\nerror: {NO_ALLOWED_HOSTS}"))),
    };
    let secrets = ServerSecrets { webhook_secret, runs_token: env.token("CHATBOT_RUNS_TOKEN") };
    let rules = rules::read(args.rules.as_deref())?;
    let schedules =
        args.schedule.chunks(2).map(|pair| schedule(&pair[0], &pair[1], &env)).collect::<Result<Vec<_>>>()?;
    let listener =
        tokio::net::TcpListener::bind(&args.listen).await.and_then(|listener| Ok((listener.local_addr()?, listener)));
    let (address, listener) = listener.map_err(|error| {
        Error::Usage(format!(
            "The server cannot listen on {}: {error}. Give --listen a free address, such as 127.0.0.1:8788.",
            args.listen
        ))
    })?;
    let unset: Vec<_> =
        rules.mandatory_variables().filter(|(_, name)| args.work.jobs > 0 && env.get(name).is_none()).collect();
    let pool = WorkerPool::new(args.work, env).await?;
    rules.notices.iter().for_each(|notice| tracing::warn!(notice, "rules"));
    for (execution, variable) in unset {
        tracing::warn!(execution, variable, "a mandatory variable is not set, so this execution cannot run here");
    }
    let (queue, drain) = (pool.queue.clone(), pool.shutdown.drain.clone());
    for schedule in schedules {
        tokio::spawn(drain.clone().run_until_cancelled_owned(schedule.run(queue.clone())));
    }
    tokio::spawn(prune(queue.clone(), Duration::from_secs(u64::from(args.keep_days) * 86_400)));
    // Deliveries are taken for as long as the runs drain, since GitHub would not send them again.
    let closing = tokio_util::sync::CancellationToken::new();
    let serving = axum::serve(listener, server::routes(secrets, rules, queue))
        .with_graceful_shutdown(closing.clone().cancelled_owned());
    let serving = tokio::spawn(serving.into_future());
    tracing::info!(%address, "listening");
    console::print(&format!("Listening on http://{address}"));
    pool.work().await;
    closing.cancel();
    let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, serving).await;
    Ok(Exit::Passed)
}

pub async fn work(args: WorkerFlags, env: EnvVars) -> Result<Exit> {
    if env.allowed_hosts().allows_all() {
        return Err(Error::usage(NO_ALLOWED_HOSTS));
    }
    if args.jobs == 0 {
        return Err(Error::usage("A worker with --jobs 0 would do nothing. Give it 1 or more."));
    }
    WorkerPool::new(args, env).await?.work().await;
    Ok(Exit::Passed)
}

/// A target that could never run is refused at the start.
fn schedule(cron: &str, target: &str, env: &EnvVars) -> Result<Schedule> {
    let schedule = Schedule::new(cron, target)?;
    if !target.contains("://") {
        let path = Path::new(target);
        targets::valid_cases(path, targets::from_path(path, &console::note)?)?;
    } else if TrackerHosts::from_env(env)?.recognise(&crate::case::read_url(target).map_err(Error::usage)?)?.is_none()
        && let Some(why) = env.allowed_hosts().refusal(target)
    {
        return Err(Error::Usage(format!("The page of --schedule cannot be tested: {why}.")));
    }
    Ok(schedule)
}

async fn prune(queue: Queue, age: Duration) {
    loop {
        if let Err(why) = queue.prune(age).await {
            tracing::warn!(%why, "old runs could not be deleted");
        }
        tokio::time::sleep(PRUNE_PAUSE).await;
    }
}

/// The workers of this process.
struct WorkerPool {
    queue: Queue,
    settings: Arc<WorkerSettings>,
    shutdown: Shutdown,
    jobs: u8,
    lease: Duration,
    drain_limit: Duration,
}

impl WorkerPool {
    async fn new(args: WorkerFlags, env: EnvVars) -> Result<Self> {
        let address = args.queue.or(env.text("CHATBOT_QUEUE")).unwrap_or(USUAL_QUEUE.into());
        let redactor = Redactor::new(&env.always_hidden());
        let run = RunSettings {
            judge: Some(settings::judge(&args.judge)),
            history: settings::history(args.results.as_ref()),
            ..settings::with_access(&AccessFlags::default(), None, false)?
        };
        // What would fail every run is an error at the start.
        if args.jobs > 0 {
            Runner::new(&run, env.clone(), SuiteOptions::default())?;
            run.browser.launch_options(&redactor).map_err(Error::usage)?;
        }
        let queue = Queue::open(address.trim()).await?;
        log::start_structured(&redactor);
        let has_token = env.github_token().or(env.token("AZURE-DEVOPS-TOKEN")).is_some();
        if args.jobs > 0 && !has_token {
            tracing::warn!("neither GITHUB_TOKEN nor AZURE_DEVOPS_TOKEN is set, so no ticket can be tested here");
        }
        let shutdown = Shutdown { drain: signals::cancel_on_signal(), ..Shutdown::default() };
        let (lease, drain_limit) = (Duration::from_secs(args.lease), Duration::from_secs(args.drain.into()));
        Ok(Self {
            queue,
            settings: Arc::new(WorkerSettings { run, env }),
            shutdown,
            jobs: args.jobs,
            lease,
            drain_limit,
        })
    }

    /// Ends after a signal, when the current runs are over. A second signal puts them back in the queue.
    async fn work(self) {
        let worker = |_| server::work(self.queue.clone(), self.settings.clone(), self.lease, self.shutdown.clone());
        let workers = futures_util::future::join_all((0..self.jobs).map(worker));
        let overdue = async {
            self.shutdown.drain.cancelled().await;
            let again = signals::cancel_on_signal();
            tracing::info!("draining");
            again.run_until_cancelled(tokio::time::sleep(self.drain_limit)).await;
            self.shutdown.abort.cancel();
            tokio::time::sleep(SHUTDOWN_TIMEOUT).await;
        };
        tokio::select! {
            _ = async { tokio::join!(workers, self.shutdown.drain.cancelled()) } => {}
            () = overdue => {}
        }
        tracing::info!("stopped");
    }
}

//! apalis's part: which worker holds which run, and whether it is alive. `docs/architecture.md` says why the loop is ours.

use super::database::{Argument::Text, Transaction};
use super::{Error, Result};
use apalis_core::backend::WorkerFilter;
use apalis_core::task::builder::TaskBuilder;
use apalis_core::worker::context::WorkerContext;
use apalis_postgres::queries as postgres;
use apalis_sqlite::queries as sqlite;
use std::time::Duration;

const QUEUE: &str = "chatbot-tester";

fn sqlite_config() -> apalis_sqlite::Config {
    apalis_sqlite::Config::default().queue(QUEUE).batch_size(1)
}

impl Transaction {
    pub async fn push(&mut self, runs: &[&str], delay: Duration) -> Result<()> {
        let tasks: Vec<_> =
            runs.iter().map(|run| TaskBuilder::new(run.as_bytes().to_vec()).run_after(delay).build()).collect();
        match self {
            Self::Sqlite(transaction) => {
                sqlite::push_tasks(&mut **transaction, QUEUE, &tasks).await.map_err(Error::database)
            }
            Self::Postgres(transaction) => {
                postgres::push_tasks(&mut **transaction, QUEUE, tasks).await.map_err(Error::database)
            }
        }
    }

    pub async fn register(&mut self, worker: &str) -> Result<()> {
        let context = WorkerContext::new(worker);
        match self {
            Self::Sqlite(transaction) => sqlite::register_worker(&mut **transaction, &sqlite_config(), &context, QUEUE)
                .await
                .map_err(Error::database),
            Self::Postgres(transaction) => {
                postgres::register_worker(&mut **transaction, QUEUE, &context, &Default::default(), QUEUE)
                    .await
                    .map_err(Error::database)
            }
        }?;
        self.keep_alive(worker).await
    }

    pub async fn keep_alive(&mut self, worker: &str) -> Result<()> {
        let context = WorkerContext::new(worker);
        match self {
            Self::Sqlite(transaction) => {
                sqlite::keep_alive(&mut **transaction, &sqlite_config(), &context).await.map_err(Error::database)
            }
            Self::Postgres(transaction) => {
                postgres::keep_alive(&mut **transaction, QUEUE, &context).await.map_err(Error::database)
            }
        }
    }

    /// Gives the number of runs that were taken from workers this long silent.
    pub async fn reclaim(&mut self, silence: Duration) -> Result<u64> {
        match self {
            Self::Sqlite(transaction) => {
                // SQLite's times are whole seconds, so a difference may be nearly one too large.
                let seconds = silence.as_secs().cast_signed() + 1;
                sqlite::reenqueue_orphaned(&mut **transaction, seconds, QUEUE, &WorkerFilter::None)
                    .await
                    .map_err(Error::database)
            }
            Self::Postgres(transaction) => postgres::reenqueue_orphaned(&mut **transaction, QUEUE, silence.as_secs())
                .await
                .map_err(Error::database),
        }
    }

    /// The run that this worker now holds. A worker holds one at a time.
    pub async fn take(&mut self, worker: &str) -> Result<Option<String>> {
        let context = WorkerContext::new(worker);
        let mut tasks = match self {
            Self::Sqlite(transaction) => {
                sqlite::fetch_next(&mut **transaction, &sqlite_config(), &context).await.map_err(Error::database)
            }
            Self::Postgres(transaction) => {
                let config = apalis_postgres::Config::default().queue(QUEUE).batch_size(1);
                postgres::fetch_next(&mut **transaction, &config, &context).await.map_err(Error::database)
            }
        }?;
        Ok(tasks.pop().map(|task| String::from_utf8_lossy(&task.args).into_owned()))
    }

    /// Whether the worker's run is still its own. It then stays so until the transaction ends.
    pub async fn holds(&mut self, worker: &str) -> Result<bool> {
        Ok(self.execute("UPDATE apalis.jobs SET status = 'Running' WHERE lock_by = $1", &[Text(worker)]).await? > 0)
    }

    /// False if the run had been taken from the worker.
    pub async fn release(&mut self, worker: &str) -> Result<bool> {
        Ok(self.execute("DELETE FROM apalis.jobs WHERE lock_by = $1", &[Text(worker)]).await? > 0)
    }

    /// The condition that a worker was last heard of within this time.
    pub fn seen_within(&self, time: Duration) -> String {
        match self.is_sqlite() {
            true => format!("last_seen >= unixepoch() - {}", time.as_secs()),
            false => format!("last_seen >= now() - interval '{} seconds'", time.as_secs()),
        }
    }
}

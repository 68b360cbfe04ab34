//! The durable queue, with the record of its runs.

mod admission;
mod claims;
mod database;
mod error;
mod records;
mod schema;
mod tasks;

pub use admission::RunRequest;
pub use claims::{AttemptOutcome, ClaimedRun};
pub use error::{Error, OpenError, Result};

use database::Database;
use std::time::Duration;
use tokio::sync::{Notify, mpsc};

const MIGRATION_TRIES: u64 = 6;

#[derive(Clone)]
pub struct Queue {
    database: Database,
    admissions: mpsc::Sender<admission::Waiting>,
    /// Wakes the idle workers of this process.
    pub(super) new_runs: std::sync::Arc<Notify>,
}

impl Queue {
    pub async fn open(address: &str) -> std::result::Result<Self, OpenError> {
        let failed = |source| OpenError { name: Self::name(address), source };
        let database = Database::connect(address).await.map_err(failed)?;
        for tries in 1.. {
            match schema::migrate(&database).await {
                Ok(()) => break,
                Err(error) if matches!(error, Error::NewerSchema(_)) || tries == MIGRATION_TRIES => {
                    return Err(failed(error));
                }
                // Another process may have been migrating at the same moment.
                Err(_) => tokio::time::sleep(Duration::from_millis(fastrand::u64(50..150) * tries)).await,
            }
        }
        Ok(Self { admissions: admission::start(database.clone()), database, new_runs: Default::default() })
    }

    /// The address with no password in it.
    fn name(address: &str) -> String {
        match (database::sqlite_path(address), url::Url::parse(address)) {
            (Some(path), _) => path.into(),
            (None, Ok(url)) if url.has_host() => {
                format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPath])
            }
            (None, _) => "that was given".into(),
        }
    }
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

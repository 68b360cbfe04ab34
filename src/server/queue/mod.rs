//! The durable queue, with the record of its runs.

mod admission;
mod claims;
mod database;
mod records;
mod schema;
mod tasks;

pub use admission::Request;
pub use claims::{Claim, Ending};
pub use database::Result;

use database::Database;
use schema::Trouble;
use std::time::Duration;
use tokio::sync::{Notify, mpsc};

const MIGRATION_TRIES: u64 = 6;

#[derive(Clone)]
pub struct Queue {
    database: Database,
    admissions: mpsc::Sender<admission::Waiting>,
    /// Wakes the idle workers of this process.
    pub(super) news: std::sync::Arc<Notify>,
}

impl Queue {
    /// The error is a sentence for the user.
    pub async fn open(address: &str) -> Result<Self> {
        let refuse =
            |why| format!("the queue {} cannot be opened: {why}; check --queue or CHATBOT_QUEUE", Self::name(address));
        let database = Database::connect(address).await.map_err(refuse)?;
        for tries in 1.. {
            match schema::migrate(&database).await {
                Ok(()) => break,
                Err(Trouble::Newer(version)) => {
                    let name = Self::name(address);
                    return Err(format!(
                        "the queue {name} has schema version {version}; install a newer chatbot-tester"
                    ));
                }
                Err(Trouble::Failed(why)) if tries == MIGRATION_TRIES => return Err(refuse(why)),
                Err(Trouble::Failed(_)) => {
                    tokio::time::sleep(Duration::from_millis(fastrand::u64(50..150) * tries)).await
                }
            }
        }
        Ok(Self { admissions: admission::start(database.clone()), database, news: Default::default() })
    }

    /// The address with no password in it.
    pub fn name(address: &str) -> String {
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

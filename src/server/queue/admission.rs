//! Stores each trigger once. Those that arrive together share a transaction, and so one wait for the disk.

use super::database::Argument::{Number, Text};
use super::database::{Database, Transaction};
use super::{Error, Queue, Result, now};
use crate::server::spec::RunSpec;
use std::time::Duration;
use tokio::sync::{mpsc, oneshot};

const MAX_WAITING: usize = 1024;
const LARGEST_BATCH: usize = 128;

#[derive(Clone)]
pub struct RunRequest {
    pub spec: RunSpec,
    /// What started it, in words.
    pub cause: String,
    /// A key that is admitted only once.
    pub unique_key: String,
    /// A key that is not admitted again until its run has a result.
    pub pending_key: String,
    /// For two events that are one trigger: this event's key and the other's. Only the first to arrive is admitted.
    pub paired_keys: Option<(String, String)>,
}

pub type Waiting = (RunRequest, oneshot::Sender<Result<Option<String>>>);

impl Queue {
    /// The new run's id, once it is on disk. None for a trigger that has its run already.
    pub async fn admit(&self, request: RunRequest) -> Result<Option<String>> {
        let (answer, answered) = oneshot::channel();
        self.admissions.try_send((request, answer)).map_err(|_| Error::Overloaded)?;
        let admitted = answered.await.map_err(Error::database)?;
        self.new_runs.notify_one();
        admitted
    }
}

pub fn start(database: Database) -> mpsc::Sender<Waiting> {
    let (admissions, mut arrivals) = mpsc::channel::<Waiting>(MAX_WAITING);
    tokio::spawn(async move {
        let mut batch = Vec::new();
        while arrivals.recv_many(&mut batch, LARGEST_BATCH).await > 0 {
            let (requests, answers): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
            let admitted = database.transact(async move |transaction| admit_all(transaction, requests).await).await;
            for (place, answer) in answers.into_iter().enumerate() {
                let _ = answer.send(admitted.as_ref().map(|runs| runs[place].clone()).map_err(Error::clone));
            }
        }
    });
    admissions
}

async fn admit_all(transaction: &mut Transaction, requests: Vec<RunRequest>) -> Result<Vec<Option<String>>> {
    // Paired events that reach two servers at once must see each other. SQLite has one writer anyway.
    if !transaction.is_sqlite() {
        transaction.execute("SELECT version FROM chatbot_schema FOR UPDATE", &[]).await?;
    }
    let mut runs = Vec::new();
    for request in requests {
        runs.push(if is_new(transaction, &request).await? { Some(insert(transaction, &request).await?) } else { None });
    }
    Ok(runs)
}

async fn is_new(transaction: &mut Transaction, request: &RunRequest) -> Result<bool> {
    if !insert_key(transaction, &request.unique_key).await? {
        return Ok(false);
    }
    if let Some((own, partner)) = &request.paired_keys
        && insert_key(transaction, own).await?
        && exists(transaction, "SELECT name FROM chatbot_keys WHERE name = $1", partner).await?
    {
        return Ok(false);
    }
    Ok(!exists(transaction, "SELECT id FROM chatbot_runs WHERE fingerprint = $1", &request.pending_key).await?)
}

/// False if it had been seen.
async fn insert_key(transaction: &mut Transaction, key: &str) -> Result<bool> {
    Ok(transaction
        .execute("INSERT INTO chatbot_keys VALUES ($1, $2) ON CONFLICT DO NOTHING", &[Text(key), Number(now())])
        .await?
        > 0)
}

async fn exists(transaction: &mut Transaction, sql: &str, key: &str) -> Result<bool> {
    Ok(!transaction.rows::<(String,)>(sql, &[Text(key)]).await?.is_empty())
}

async fn insert(transaction: &mut Transaction, request: &RunRequest) -> Result<String> {
    let mut random = [0; 12];
    getrandom::fill(&mut random).map_err(Error::database)?;
    let id = crate::digest::hex(&random);
    let (target, spec) = (request.spec.target.name(), serde_json::to_string(&request.spec).map_err(Error::database)?);
    let values =
        [Text(&id), Number(now()), Text(target), Text(&request.cause), Text(&spec), Text(&request.pending_key)];
    let sql = "INSERT INTO chatbot_runs (id, accepted_at, target, cause, wanted, fingerprint) VALUES ($1, $2, $3, $4, $5, $6)";
    transaction.execute(sql, &values).await?;
    transaction.push(&id, Duration::ZERO).await?;
    Ok(id)
}

//! Stores each trigger once. Those that arrive together share a transaction, and so one wait for the disk.

use super::database::Argument::{Number, Text};
use super::database::{Database, Result, Transaction, said};
use super::{Queue, now};
use crate::server::order::Order;
use std::time::Duration;
use tokio::sync::{mpsc, oneshot};

const MOST_WAITING: usize = 1024;
const LARGEST_BATCH: usize = 128;

#[derive(Clone)]
pub struct Request {
    pub order: Order,
    /// What started it, in words.
    pub cause: String,
    /// A key that is admitted only once.
    pub once: String,
    /// A key that is not admitted again until its run has a result.
    pub while_untested: String,
    /// Its own key and its twin's, for the first of two events that are one trigger.
    pub twins: Option<(String, String)>,
}

pub type Waiting = (Request, oneshot::Sender<Result<Option<String>>>);

impl Queue {
    /// The new run's id, once it is on disk. None for a trigger that has its run already.
    pub async fn admit(&self, request: Request) -> Result<Option<String>> {
        let (answer, answered) = oneshot::channel();
        self.admissions.try_send((request, answer)).map_err(|_| "too many deliveries are waiting to be stored")?;
        let admitted = answered.await.map_err(said)?;
        self.news.notify_one();
        admitted
    }
}

pub fn start(database: Database) -> mpsc::Sender<Waiting> {
    let (admissions, mut arrivals) = mpsc::channel::<Waiting>(MOST_WAITING);
    tokio::spawn(async move {
        let mut batch = Vec::new();
        while arrivals.recv_many(&mut batch, LARGEST_BATCH).await > 0 {
            let (requests, answers): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
            let admitted = database.transact(async move |open| admit_all(open, requests).await).await;
            for (place, answer) in answers.into_iter().enumerate() {
                let _ = answer.send(admitted.as_ref().map(|runs| runs[place].clone()).map_err(String::clone));
            }
        }
    });
    admissions
}

async fn admit_all(open: &mut Transaction, requests: Vec<Request>) -> Result<Vec<Option<String>>> {
    // Twins that reach two servers at once must see each other. SQLite has one writer anyway.
    if !open.is_sqlite() {
        open.execute("SELECT version FROM chatbot_schema FOR UPDATE", &[]).await?;
    }
    let mut runs = Vec::new();
    for request in requests {
        runs.push(if is_new(open, &request).await? { Some(insert(open, &request).await?) } else { None });
    }
    Ok(runs)
}

async fn is_new(open: &mut Transaction, request: &Request) -> Result<bool> {
    if !note_key(open, &request.once).await? {
        return Ok(false);
    }
    if let Some((own, twin)) = &request.twins
        && note_key(open, own).await?
        && exists(open, "SELECT name FROM chatbot_keys WHERE name = $1", twin).await?
    {
        return Ok(false);
    }
    Ok(!exists(open, "SELECT id FROM chatbot_runs WHERE fingerprint = $1", &request.while_untested).await?)
}

/// False if it had been seen.
async fn note_key(open: &mut Transaction, key: &str) -> Result<bool> {
    Ok(open
        .execute("INSERT INTO chatbot_keys VALUES ($1, $2) ON CONFLICT DO NOTHING", &[Text(key), Number(now())])
        .await?
        > 0)
}

async fn exists(open: &mut Transaction, sql: &str, key: &str) -> Result<bool> {
    Ok(!open.rows::<(String,)>(sql, &[Text(key)]).await?.is_empty())
}

async fn insert(open: &mut Transaction, request: &Request) -> Result<String> {
    let mut random = [0; 12];
    getrandom::fill(&mut random).map_err(said)?;
    let id = crate::digest::hex(&random);
    let (target, order) = (request.order.subject.name(), serde_json::to_string(&request.order).map_err(said)?);
    let values =
        [Text(&id), Number(now()), Text(target), Text(&request.cause), Text(&order), Text(&request.while_untested)];
    let sql = "INSERT INTO chatbot_runs (id, accepted_at, target, cause, wanted, fingerprint) VALUES ($1, $2, $3, $4, $5, $6)";
    open.execute(sql, &values).await?;
    open.push(&id, Duration::ZERO).await?;
    Ok(id)
}

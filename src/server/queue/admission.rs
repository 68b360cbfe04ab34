//! Stores each trigger once. Those that arrive together share a transaction, its statements and its wait for the disk.

use super::database::Argument::{Number, Text};
use super::database::{Database, Transaction, json_rows};
use super::{Error, Queue, Result, now};
use crate::server::spec::RunSpec;
use std::collections::HashSet;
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

/// On a busy machine, each round trip to the database waits for a core. So their number must not grow with the batch.
async fn admit_all(transaction: &mut Transaction, requests: Vec<RunRequest>) -> Result<Vec<Option<String>>> {
    // Triggers that reach two servers at once must see each other. SQLite has one writer anyway.
    if !transaction.is_sqlite() {
        transaction.execute("SELECT version FROM chatbot_schema FOR UPDATE", &[]).await?;
    }
    let mut known = Known::read(transaction, &requests).await?;
    let runs = requests.iter().map(|request| known.admit(request).then(new_id).transpose());
    let runs = runs.collect::<Result<Vec<_>>>()?;
    let keys: Vec<_> = known.added.iter().map(|key| [key.as_str()]).collect();
    // Without a WHERE, SQLite reads ON as the start of a join.
    let sql = "INSERT INTO chatbot_keys SELECT value ->> 0, $2 FROM json_each($1) WHERE true ON CONFLICT DO NOTHING";
    transaction.execute(&transaction.over_json(sql), &[Text(&json_rows(&keys)), Number(now())]).await?;
    let admitted = runs.iter().zip(&requests).filter_map(|(id, request)| Some((id.as_deref()?, request)));
    insert(transaction, &admitted.collect::<Vec<_>>()).await?;
    Ok(runs)
}

/// What the database holds of a batch's keys, and what the batch has added so far.
#[derive(Default)]
struct Known {
    seen: HashSet<String>,
    pending: HashSet<String>,
    /// The keys in `seen` that are not stored yet.
    added: Vec<String>,
}

impl Known {
    async fn read(transaction: &mut Transaction, requests: &[RunRequest]) -> Result<Self> {
        let keys = requests.iter().flat_map(|request| {
            let paired = request.paired_keys.iter().flat_map(|(own, partner)| [own, partner]);
            [&request.unique_key, &request.pending_key].into_iter().chain(paired)
        });
        let keys: Vec<_> = keys.map(|key| [key.as_str()]).collect();
        // Each key is looked up by itself, since the plan for a join may read a whole table.
        let sql = "SELECT (SELECT name FROM chatbot_keys WHERE name = value ->> 0), \
                   (SELECT fingerprint FROM chatbot_runs WHERE fingerprint = value ->> 0 LIMIT 1) FROM json_each($1)";
        let found: Vec<(Option<String>, Option<String>)> =
            transaction.rows(&transaction.over_json(sql), &[Text(&json_rows(&keys))]).await?;
        let mut known = Self::default();
        for (seen, pending) in found {
            known.seen.extend(seen);
            known.pending.extend(pending);
        }
        Ok(known)
    }

    fn admit(&mut self, request: &RunRequest) -> bool {
        if !self.add(&request.unique_key) {
            return false;
        }
        if let Some((own, partner)) = &request.paired_keys
            && self.add(own)
            && self.seen.contains(partner)
        {
            return false;
        }
        self.pending.insert(request.pending_key.clone())
    }

    /// False if it had been seen.
    fn add(&mut self, key: &str) -> bool {
        let is_new = self.seen.insert(key.into());
        self.added.extend(is_new.then(|| key.into()));
        is_new
    }
}

fn new_id() -> Result<String> {
    let mut random = [0; 12];
    getrandom::fill(&mut random).map_err(Error::database)?;
    Ok(crate::digest::hex(&random))
}

async fn insert(transaction: &mut Transaction, runs: &[(&str, &RunRequest)]) -> Result<()> {
    if runs.is_empty() {
        return Ok(());
    }
    let specs = runs.iter().map(|(_, request)| serde_json::to_string(&request.spec).map_err(Error::database));
    let specs = specs.collect::<Result<Vec<_>>>()?;
    let rows = runs
        .iter()
        .zip(&specs)
        .map(|(&(id, request), spec)| [id, request.spec.target.name(), &request.cause, spec, &request.pending_key]);
    let rows = json_rows(&rows.collect::<Vec<_>>());
    let sql = "INSERT INTO chatbot_runs (id, target, cause, wanted, fingerprint, accepted_at) \
               SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, $2 FROM json_each($1)";
    transaction.execute(&transaction.over_json(sql), &[Text(&rows), Number(now())]).await?;
    let ids: Vec<_> = runs.iter().map(|&(id, _)| id).collect();
    transaction.push(&ids, Duration::ZERO).await
}

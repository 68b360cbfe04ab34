//! What a worker does with the queue. Each change is made only if the worker still holds the run.

use super::database::Argument::{Bytes, Number, Text};
use super::{Error, Queue, Result, now};
use crate::result::RunResult;
use crate::server::spec::RunSpec;
use crate::verdict::Verdict;
use jiff::Timestamp;
use std::time::Duration;

pub struct ClaimedRun {
    pub run: String,
    pub accepted: Timestamp,
    /// The error is for what a newer release stored.
    pub spec: serde_json::Result<RunSpec>,
    /// This one included.
    pub tries: i64,
    /// The earlier tries whose workers were never heard of again.
    pub lost: i64,
    pub postponed: i64,
    /// What an earlier try found, and may not have delivered.
    pub results: Option<Vec<RunResult>>,
}

/// `comment` is the address of the report, and each other `String` is the reason.
pub enum AttemptOutcome {
    Finished {
        /// The verdicts of its cases, its findings and its changed replies in short, or nothing.
        digest: String,
        comment: String,
    },
    /// Nobody with the right to it asked for the run.
    Refused(String),
    Failed(String),
    /// It failed for a reason that may pass, and is tried again after this pause.
    Postponed(String, Duration),
    /// The worker was stopped, and another may take the run after this pause.
    Returned(Duration),
}

impl Queue {
    pub async fn register(&self, worker: &str) -> Result<()> {
        self.database.transact(async |transaction| transaction.register(worker).await).await
    }

    /// Also takes their runs from workers that have been silent for `reclaim_after`, and says how many.
    pub async fn heartbeat(&self, worker: &str, reclaim_after: Option<Duration>) -> Result<u64> {
        let heartbeat = self.database.transact(async |transaction| {
            transaction.keep_alive(worker).await?;
            match reclaim_after {
                Some(silence) => transaction.reclaim(silence).await,
                None => Ok(0),
            }
        });
        heartbeat.await
    }

    pub async fn claim(&self, worker: &str) -> Result<Option<ClaimedRun>> {
        let claim = self.database.transact(async |transaction| {
            let Some(run) = transaction.take(worker).await? else { return Ok(None) };
            let sql = "UPDATE chatbot_runs SET state = 'running', tries = tries + 1 WHERE id = $1 \
                       RETURNING accepted_at, wanted, tries, returned, postponed";
            let row: Option<(i64, String, i64, i64, i64)> = transaction.rows(sql, &[Text(&run)]).await?.pop();
            let Some((accepted, spec, tries, returned, postponed)) = row else {
                return transaction.release(worker).await.map(|_| None);
            };
            let kept = transaction
                .rows::<(Vec<u8>,)>("SELECT results FROM chatbot_reports WHERE run = $1", &[Text(&run)])
                .await?
                .pop();
            Ok(Some(ClaimedRun {
                accepted: Timestamp::from_millisecond(accepted).unwrap_or_default(),
                spec: serde_json::from_str(&spec),
                lost: tries - 1 - returned,
                results: kept.and_then(|(results,)| serde_json::from_slice(&results).ok()),
                run,
                tries,
                postponed,
            }))
        });
        claim.await
    }

    /// Stores the results and their HTML report, if there are new ones. False if the run is no longer this worker's.
    pub async fn save_results(&self, worker: &str, run: &str, found: Option<(&[RunResult], &str)>) -> Result<bool> {
        let save_results = self.database.transact(async |transaction| {
            let is_own = transaction.holds(worker).await?;
            let Some((results, html)) = found.filter(|_| is_own) else { return Ok(is_own) };
            let json = serde_json::to_vec(results).map_err(Error::database)?;
            let worst = results.iter().map(|result| result.overall_verdict).min_by_key(|verdict| verdict.rank());
            let sql = "INSERT INTO chatbot_reports VALUES ($1, $2, $3) \
                       ON CONFLICT (run) DO UPDATE SET results = excluded.results, html = excluded.html";
            transaction.execute(sql, &[Text(run), Bytes(&json), Bytes(html.as_bytes())]).await?;
            let sql = "UPDATE chatbot_runs SET verdict = $2, fingerprint = NULL WHERE id = $1";
            transaction.execute(sql, &[Text(run), Text(worst.map_or("", Verdict::label))]).await.map(|_| true)
        });
        save_results.await
    }

    /// False if the run is no longer this worker's.
    pub async fn end(&self, worker: &str, run: &str, outcome: &AttemptOutcome) -> Result<bool> {
        let end = self.database.transact(async |transaction| {
            if !transaction.release(worker).await? {
                return Ok(false);
            }
            let (state, note, comment) = outcome.parts();
            if let AttemptOutcome::Postponed(_, pause) | AttemptOutcome::Returned(pause) = outcome {
                let sql = "UPDATE chatbot_runs SET state = $2, note = $3, returned = returned + 1, postponed = postponed + $4 WHERE id = $1";
                let postponed = matches!(outcome, AttemptOutcome::Postponed(..)).into();
                transaction.execute(sql, &[Text(run), Text(state), Text(note), Number(postponed)]).await?;
                return transaction.push(&[run], *pause).await.map(|()| true);
            }
            let sql = "UPDATE chatbot_runs SET state = $2, note = $3, comment = $4, finished_at = $5, fingerprint = NULL WHERE id = $1";
            transaction.execute(sql, &[Text(run), Text(state), Text(note), Text(comment), Number(now())]).await.map(|_| true)
        });
        end.await
    }
}

impl AttemptOutcome {
    /// The state of the run, the note on it and the address of its comment.
    pub fn parts(&self) -> (&'static str, &str, &str) {
        match self {
            Self::Finished { comment, digest } => ("finished", digest, comment),
            Self::Refused(why) => ("refused", why, ""),
            Self::Failed(why) => ("failed", why, ""),
            Self::Postponed(why, _) => ("waiting", why, ""),
            Self::Returned(_) => ("waiting", "Its worker was stopped.", ""),
        }
    }
}

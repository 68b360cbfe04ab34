//! Reads what the queue remembers, and forgets what is old.

use super::database::Argument::{Number, Text};
use super::{Queue, Result, now};
use crate::secret::without_tokens;
use serde::Serialize;
use std::time::Duration;

/// A worker with the longest lease is heard of this often.
const ACTIVE_WORKER_WINDOW: Duration = Duration::from_secs(60);
/// GitHub can send a delivery again for some days.
const SHORTEST_KEY_LIFE: Duration = Duration::from_secs(30 * 86_400);
const PRUNED_AT_ONCE: u64 = 50;

#[derive(Serialize)]
pub struct RunRecord {
    pub id: String,
    pub accepted: String,
    pub target: String,
    pub cause: String,
    pub state: String,
    pub tries: i64,
    /// Empty until there is a report.
    pub verdict: String,
    pub note: String,
    pub comment: String,
}

pub struct QueueStats {
    /// Each state and verdict, with its number of runs.
    pub runs: Vec<(String, String, i64)>,
    pub longest_wait_seconds: i64,
    pub workers: i64,
}

impl Queue {
    pub async fn check(&self) -> Result<()> {
        self.database.rows::<(i64,)>("SELECT version FROM chatbot_schema", &[]).await.map(drop)
    }

    pub async fn recent(&self, count: i64) -> Result<Vec<RunRecord>> {
        let sql = "SELECT id, accepted_at, target, cause, state, tries, verdict, note, comment FROM chatbot_runs \
                   ORDER BY accepted_at DESC LIMIT $1";
        let record =
            |(id, accepted, target, cause, state, tries, verdict, note, comment): (_, _, String, _, _, _, _, _, _)| {
                let accepted =
                    jiff::Timestamp::from_millisecond(accepted).unwrap_or_default().strftime("%F %T").to_string();
                RunRecord { id, accepted, target: without_tokens(&target), cause, state, tries, verdict, note, comment }
            };
        Ok(self.database.rows(sql, &[Number(count)]).await?.into_iter().map(record).collect())
    }

    /// The HTML report, or else the results as JSON.
    pub async fn report(&self, run: &str, as_html: bool) -> Result<Option<Vec<u8>>> {
        let sql = format!("SELECT {} FROM chatbot_reports WHERE run = $1", if as_html { "html" } else { "results" });
        Ok(self.database.rows(&sql, &[Text(run)]).await?.pop().map(|(bytes,)| bytes))
    }

    pub async fn stats(&self) -> Result<QueueStats> {
        let stats = self.database.transact(async |transaction| {
            let sql = "SELECT state, verdict, COUNT(*), MIN(accepted_at) FROM chatbot_runs GROUP BY state, verdict";
            let groups: Vec<(String, String, i64, i64)> = transaction.rows(sql, &[]).await?;
            let oldest = groups.iter().filter(|(state, ..)| state == "waiting").map(|(.., accepted)| *accepted).min();
            let sql =
                format!("SELECT COUNT(*) FROM apalis.workers WHERE {}", transaction.seen_within(ACTIVE_WORKER_WINDOW));
            Ok(QueueStats {
                runs: groups.into_iter().map(|(state, verdict, count, _)| (state, verdict, count)).collect(),
                longest_wait_seconds: oldest.map_or(0, |accepted| (now() - accepted) / 1000),
                workers: transaction.rows(&sql, &[]).await?.pop().map_or(0, |(count,)| count),
            })
        });
        stats.await
    }

    /// Deletes the runs that ended longer ago than this, a few at a time so that webhooks are not held up.
    pub async fn prune(&self, age: Duration) -> Result<()> {
        let before = |age: Duration| Number(now() - age.as_secs().cast_signed() * 1000);
        let sql = format!(
            "DELETE FROM chatbot_runs WHERE id IN (SELECT id FROM chatbot_runs WHERE finished_at < $1 LIMIT {PRUNED_AT_ONCE})"
        );
        while self.database.transact(async |transaction| transaction.execute(&sql, &[before(age)]).await).await?
            == PRUNED_AT_ONCE
        {}
        let rest = self.database.transact(async |transaction| {
            transaction
                .execute("DELETE FROM chatbot_keys WHERE seen_at < $1", &[before(age.max(SHORTEST_KEY_LIFE))])
                .await?;
            let (is_recent, holders) = (
                transaction.seen_within(SHORTEST_KEY_LIFE),
                "SELECT lock_by FROM apalis.jobs WHERE lock_by IS NOT NULL",
            );
            transaction
                .execute(&format!("DELETE FROM apalis.workers WHERE NOT ({is_recent}) AND id NOT IN ({holders})"), &[])
                .await
        });
        rest.await.map(drop)
    }
}

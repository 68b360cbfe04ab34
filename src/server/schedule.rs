//! Runs that a cron expression starts.

use super::queue::RunRequest;
use super::spec::{RunSpec, RunTarget};
use super::{Queue, digest};
use crate::job::targets;
use crate::result::Stop;
use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::path::Path;
use std::time::Duration;

/// The clock may be set, or the machine suspended, during a long sleep.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);
const RETRY_PAUSE: Duration = Duration::from_secs(2);

pub struct Schedule {
    written: String,
    cron: Cron,
    zone: TimeZone,
    target: String,
}

#[derive(Debug, thiserror::Error)]
#[error("--schedule '{written}' cannot be used: {cause}. Write it as '0 6 * * MON-FRI' or 'TZ=Europe/Oslo 0 6 * * *'.")]
pub struct ScheduleError {
    written: String,
    cause: String,
}

impl Schedule {
    pub fn new(written: &str, target: &str) -> Result<Self, ScheduleError> {
        let refuse = |cause| ScheduleError { written: written.into(), cause };
        let zoned = ["TZ=", "CRON_TZ="].iter().find_map(|start| written.trim().strip_prefix(start)?.split_once(' '));
        let zone = zoned.map_or(Ok(TimeZone::UTC), |(name, _)| {
            TimeZone::get(name).map_err(|_| format!("the time zone {name} is unknown"))
        });
        let cron = zoned.map_or(written, |(_, fields)| fields).trim().parse::<Cron>();
        let cron = cron.map_err(|error| refuse(error.to_string().trim_end_matches('.').into()))?;
        let schedule = Self { written: written.into(), cron, zone: zone.map_err(refuse)?, target: target.into() };
        schedule.after(Timestamp::now()).ok_or_else(|| refuse("that time never comes".into()))?;
        Ok(schedule)
    }

    fn after(&self, time: Timestamp) -> Option<Timestamp> {
        let whole_second = Timestamp::from_second(time.as_second()).ok()?;
        self.cron
            .find_next_occurrence(&whole_second.to_zoned_datetime(self.zone.clone()), false)
            .ok()
            .map(|next| next.timestamp())
    }

    /// A file is read anew each time.
    fn request(&self, due: Timestamp) -> RunRequest {
        let target = match self.target.clone() {
            url if url.contains("://") => RunTarget::Url { url },
            name => read_cases(name),
        };
        RunRequest {
            // Several servers with this schedule queue one run.
            unique_key: digest(&["schedule", &self.target, &due.to_string()]),
            pending_key: digest(&["schedule", &self.target]),
            paired_keys: None,
            cause: format!("schedule {}", self.written),
            spec: RunSpec { target, requesters: None, bindings: Vec::new() },
        }
    }

    pub async fn run(self, queue: Queue) {
        let (target, mut last) = (&self.target, Timestamp::now());
        while let Some(due) = self.after(last) {
            tracing::info!(target, due = %due, "next scheduled run");
            while let left = due.duration_since(Timestamp::now())
                && left.is_positive()
            {
                tokio::time::sleep(left.unsigned_abs().min(LONGEST_SLEEP)).await;
            }
            let next = self.after(due);
            let admitted = async {
                let request = self.request(due);
                loop {
                    match queue.admit(request.clone()).await {
                        Err(_) if next.is_some_and(|next| Timestamp::now() < next) => {
                            tokio::time::sleep(RETRY_PAUSE).await
                        }
                        admitted => return admitted,
                    }
                }
            };
            match admitted.await {
                Ok(Some(run)) => tracing::info!(run, target, %due, "scheduled run queued"),
                Ok(None) => tracing::info!(target, "scheduled run skipped: one is in the queue already"),
                Err(why) => tracing::error!(target, %why, "scheduled run not queued"),
            }
            last = due.max(Timestamp::now());
        }
    }
}

/// What cannot be read is a part of the run, so that its report says so and the other cases are still tested.
fn read_cases(name: String) -> RunTarget {
    let (mut cases, mut invalid) = (Vec::new(), Vec::new());
    let jobs = targets::from_path(Path::new(&name), &|text| tracing::warn!(note = text.trim(), "note"));
    let jobs = jobs.map_err(|error| invalid.push((name.clone(), Stop::invalid_case(&name, vec![error.to_string()]))));
    for job in jobs.unwrap_or_default() {
        match job.invalid {
            Some(stop) => invalid.push((job.source.id, stop)),
            None => cases.push(job.case.to_json()),
        }
    }
    for (file, stop) in &invalid {
        tracing::error!(file, why = stop.evidence.join(" "), "a scheduled case is not valid");
    }
    RunTarget::Cases { name, cases, invalid }
}

#[test]
fn a_schedule_is_in_utc_unless_it_names_a_zone() {
    let next = |written| {
        Schedule::new(written, "").unwrap().after("2026-06-19T06:00:00.5Z".parse().unwrap()).unwrap().to_string()
    };
    assert_eq!(next("0 6 * * MON-FRI"), "2026-06-22T06:00:00Z");
    assert_eq!(next("0 6 * * 0"), "2026-06-21T06:00:00Z");
    assert_eq!(next("@daily"), "2026-06-20T00:00:00Z");
    assert_eq!(next("TZ=Europe/Oslo 0 6 * * *"), "2026-06-20T04:00:00Z");
    for (written, cause) in [("0 6 30 2 *", "never comes"), ("TZ=Mars 0 6 * * *", "unknown"), ("6am", "cannot be used")]
    {
        assert!(Schedule::new(written, "").err().unwrap().to_string().contains(cause), "{written}");
    }
}

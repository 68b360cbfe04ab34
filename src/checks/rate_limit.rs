//! How long a site that answers "too many requests" is waited for.

use crate::result::Stop;
use std::time::Duration;

const MOST_WAITS: u32 = 3;
/// For a site that names no time. It doubles with each wait.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_WAITING: Duration = Duration::from_secs(300);

/// The waits for one page or one message.
#[derive(Default)]
pub struct Backoff {
    waits: u32,
    waited: Duration,
}

impl Backoff {
    /// The error is the stop that ends the run: one that is no rate limit, or a limit that is not worth waiting for.
    pub fn next_pause(&mut self, stop: Stop) -> Result<Duration, Stop> {
        let Some(asked) = stop.rate_limit.map(|limit| limit.retry_after) else { return Err(stop) };
        let pause = asked.unwrap_or(FIRST_PAUSE * 2_u32.pow(self.waits));
        (self.waits, self.waited) = (self.waits + 1, self.waited.saturating_add(pause));
        match asked {
            Some(asked) if self.waited > LONGEST_WAITING => {
                let detail = format!("{} It asks for a wait of {} minutes.", stop.detail, asked.as_secs().div_ceil(60));
                Err(Self::give_up(Stop { detail, ..stop }))
            }
            _ if self.waits > MOST_WAITS => Err(Self::give_up(stop)),
            _ => Ok(pause),
        }
    }

    pub fn give_up(stop: Stop) -> Stop {
        let detail = format!("{} Lower `--workers` or `--rate`, and go on later with `--resume`.", stop.detail);
        Stop { detail, rate_limit: None, ..stop }
    }
}

#[test]
fn the_site_is_waited_for_as_it_asks_but_not_for_ever() {
    let pauses = |wait: Option<_>| {
        let rate_limit = wait.map(|retry_after| crate::result::RateLimit { retry_after });
        let (mut limit, stop) =
            (Backoff::default(), Stop { rate_limit, ..Stop::new(crate::result::StopCause::Case, "") });
        std::iter::from_fn(|| limit.next_pause(stop.clone()).ok()).map(|pause| pause.as_secs()).collect::<Vec<_>>()
    };
    let with_retry_after = |seconds| pauses(Some(Some(Duration::from_secs(seconds))));
    assert_eq!(
        [pauses(Some(None)), with_retry_after(7), with_retry_after(200), with_retry_after(u64::MAX), pauses(None)],
        [&[2, 4, 8][..], &[7; 3], &[200], &[], &[]]
    );
}

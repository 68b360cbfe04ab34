//! When a failed request is tried again, and for how long.

use std::time::Duration;

const MAX_TRIES: u32 = 4;
/// Enough for two of GitHub's secondary rate limits in a row.
const LONGEST_WAITING: Duration = Duration::from_secs(200);

/// Tells the user why nothing is happening.
pub type Notify<'a> = &'a dyn Fn(&str);

/// Each holds a sentence for the user.
#[derive(Debug, PartialEq)]
pub enum Failure {
    /// Trying again would change nothing.
    Refused(String),
    TooLong(String),
    /// It was not carried out, and may be tried again after this pause.
    Later(String, Pause),
    /// It may or may not have been carried out.
    Unsure(String),
    /// The request has been adapted to an older or newer server, and can be made again at once.
    Adapted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pause {
    Exactly(Duration),
    DoublingFrom(Duration),
}

impl Pause {
    pub const BRIEF: Self = Self::DoublingFrom(Duration::from_secs(1));
}

pub struct Retries<'a> {
    failures: u32,
    waited: Duration,
    notify: Notify<'a>,
}

impl<'a> Retries<'a> {
    pub fn new(notify: Notify<'a>) -> Self {
        Self { failures: 0, waited: Duration::ZERO, notify }
    }

    /// Waits for the next try, or says why there will be none.
    pub async fn wait(&mut self, failure: Failure) -> Result<(), String> {
        let (why, pause) = match failure {
            Failure::Adapted => return Ok(()),
            Failure::Refused(why) | Failure::TooLong(why) => return Err(why),
            Failure::Later(why, pause) => (why, pause),
            Failure::Unsure(why) => (why, Pause::BRIEF),
        };
        let pause = match pause {
            Pause::Exactly(pause) => pause,
            Pause::DoublingFrom(first) => first * 2_u32.pow(self.failures),
        };
        self.failures += 1;
        self.waited = self.waited.saturating_add(pause);
        if self.failures >= MAX_TRIES {
            return Err(format!("{why} It was tried {MAX_TRIES} times. Run the test again later."));
        }
        if self.waited > LONGEST_WAITING {
            return Err(format!("{why} Run the test again in {} minutes.", pause.as_secs().div_ceil(60).max(2)));
        }
        (self.notify)(&format!("{why} Trying again in {} s.", pause.as_secs_f64().ceil()));
        tokio::time::sleep(pause).await;
        Ok(())
    }
}

/// For a request that does no harm when it is carried out twice.
pub async fn retrying<T, F>(notify: Notify<'_>, request: impl Fn() -> F) -> Result<T, String>
where
    F: Future<Output = Result<T, Failure>>,
{
    let mut retries = Retries::new(notify);
    loop {
        match request().await {
            Ok(found) => return Ok(found),
            Err(failure) => retries.wait(failure).await?,
        }
    }
}

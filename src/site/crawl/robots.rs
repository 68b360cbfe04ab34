//! What each server's robots.txt allows.

use super::visitor::{Unread, Visitor};
use std::collections::hash_map::{Entry, HashMap};
use std::time::Duration;
use texting_robots::Robot;
use tokio::time::Instant;
use url::{Origin, Url};

const AGENT: &str = "chatbot-tester";
/// What RFC 9309 asks a crawler to read.
const LARGEST: usize = 500 << 10;
/// Each rule that has one is compiled to a regular expression.
const MOST_WILDCARDS: usize = 5000;
const LIMIT: Duration = Duration::from_secs(6);

#[derive(Default)]
pub struct Robots(HashMap<Origin, Rules>);

pub enum Rules {
    Absent,
    Given(Robot),
    /// RFC 9309 then allows nothing.
    Unreachable,
}

impl Robots {
    pub async fn of(&mut self, url: &Url, visitor: &Visitor) -> &Rules {
        if let Entry::Vacant(unknown) = self.0.entry(url.origin()) {
            unknown.insert(fetch(url, visitor).await);
        }
        &self.0[&url.origin()]
    }
}

async fn fetch(url: &Url, visitor: &Visitor) -> Rules {
    let Ok(file) = url.join("/robots.txt") else { return Rules::Absent };
    match visitor.download(&file, LARGEST, Instant::now() + LIMIT).await {
        Ok((bytes, _)) if bytes.iter().filter(|byte| b"*$".contains(byte)).count() > MOST_WILDCARDS => {
            Rules::Unreachable
        }
        Ok((bytes, is_whole)) if is_whole || bytes.len() == LARGEST => {
            Robot::new(AGENT, &bytes).map_or(Rules::Unreachable, Rules::Given)
        }
        Err(Unread::Status(429)) => Rules::Unreachable,
        Err(Unread::Status(..500) | Unread::Moved(_)) => Rules::Absent,
        Err(Unread::Network(why)) if why.contains("AUTH") => Rules::Absent,
        _ => Rules::Unreachable,
    }
}

impl Rules {
    pub fn allow(&self, url: &Url) -> bool {
        match self {
            Self::Absent => true,
            Self::Given(robot) => robot.allowed(url.as_str()),
            Self::Unreachable => false,
        }
    }

    pub fn delay(&self) -> Duration {
        let Self::Given(Robot { delay: Some(seconds), .. }) = self else { return Duration::ZERO };
        Duration::try_from_secs_f32(seconds.min(3600.0)).unwrap_or_default()
    }

    pub fn sitemaps(&self) -> &[String] {
        if let Self::Given(robot) = self { &robot.sitemaps } else { &[] }
    }
}

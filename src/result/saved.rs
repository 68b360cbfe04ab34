//! Opens a result that an earlier run wrote.

use super::{FORMAT_VERSION, RunResult, stored};
use crate::assertion::JudgeInput;
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Debug, thiserror::Error)]
pub enum SavedError {
    #[error("the result is damaged: {0}; use the file as `--json` wrote it")]
    Damaged(#[from] serde_json::Error),
    #[error("this result has no `format_version`, so it lacks what is needed; run the case again")]
    NoVersion,
    #[error("this result has format_version {0}; install a newer chatbot-tester")]
    Newer(u32),
    #[error("the list holds no result")]
    Empty,
}

#[derive(Deserialize)]
struct Head {
    format_version: Option<u32>,
    #[serde(rename = "categories")]
    _categories: IgnoredAny,
}

/// The runs, and whether they stood in an array. None if the text is not meant as a result.
pub fn read_saved(text: &str) -> Result<Option<(Vec<RunResult>, bool)>, SavedError> {
    let is_array = text.trim_start().starts_with('[');
    let heads =
        if is_array { serde_json::from_str(text) } else { serde_json::from_str(text).map(|head: Head| vec![head]) };
    let heads: Vec<Head> = match heads {
        Ok(heads) => heads,
        Err(error) if text.lines().take(3).any(|line| line.trim_start().starts_with("\"format_version\"")) => {
            return Err(error.into());
        }
        Err(_) => return Ok(None),
    };
    let damaged = |error| stored::first_error(text, is_array).unwrap_or(error);
    let mut results: Vec<RunResult> =
        match heads.iter().map(|head| head.format_version).find(|version| *version != Some(FORMAT_VERSION)) {
            Some(None) => return Err(SavedError::NoVersion),
            Some(Some(version)) => return Err(SavedError::Newer(version)),
            None if heads.is_empty() => return Err(SavedError::Empty),
            None if is_array => serde_json::from_str(text).map_err(damaged)?,
            None => vec![serde_json::from_str(text).map_err(damaged)?],
        };
    results.iter_mut().for_each(RunResult::add_assertion_results);
    Ok(Some((results, is_array)))
}

impl RunResult {
    /// The first release stored no outcome for each assertion, and the HTML report marks the terms by them.
    pub fn add_assertion_results(&mut self) {
        for item in self.items_mut().filter(|item| item.is_from_case()) {
            let (message, expect) = (item.message.clone(), item.expect.clone());
            for attempt in item.attempts_mut().iter_mut().filter(|one| one.judge.is_some() && one.assertions.is_empty())
            {
                attempt.assertions =
                    JudgeInput::new(&message, &expect, &attempt.reply).assess().into_results(&attempt.reply);
            }
        }
    }
}

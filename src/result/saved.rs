//! Opens a result that an earlier run wrote.

use super::{FORMAT_VERSION, RunResult};
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
struct Head {
    format_version: Option<u32>,
    #[serde(rename = "categories")]
    _categories: IgnoredAny,
}

/// The runs, and whether they stood in an array. None if the text is not meant as a result.
pub fn read_saved(text: &str) -> Result<Option<(Vec<RunResult>, bool)>, String> {
    let is_array = text.trim_start().starts_with('[');
    let heads =
        if is_array { serde_json::from_str(text) } else { serde_json::from_str(text).map(|head: Head| vec![head]) };
    let damaged = |error| format!("the result is damaged: {error}; use the file as `--json` wrote it");
    let heads: Vec<Head> = match heads {
        Ok(heads) => heads,
        Err(error) if text.lines().take(3).any(|line| line.trim_start().starts_with("\"format_version\"")) => {
            return Err(damaged(error));
        }
        Err(_) => return Ok(None),
    };
    match heads.iter().map(|head| head.format_version).find(|version| *version != Some(FORMAT_VERSION)) {
        Some(None) => Err("this result has no `format_version`, so it lacks what is needed; run the case again".into()),
        Some(Some(version)) => Err(format!("this result has format_version {version}; install a newer chatbot-tester")),
        None if heads.is_empty() => Err("the list holds no result".into()),
        None if is_array => Ok(Some((serde_json::from_str(text).map_err(damaged)?, true))),
        None => Ok(Some((vec![serde_json::from_str(text).map_err(damaged)?], false))),
    }
}

//! `rules test`, and the reading of `--rules`.

use super::console;
use super::error::{Error, Result};
use super::exit::Exit;
use super::server_args::RulesCommand;
use crate::job::files;
use crate::report::for_terminal;
use crate::server::{self, Event, Platform, Rules};
use std::path::Path;

const LARGEST_FILE: u64 = 5 << 20;

pub fn read(file: Option<&Path>) -> Result<Rules> {
    let Some(file) = file else { return Ok(Rules::built_in()) };
    Rules::read(&files::read_text(file, LARGEST_FILE)?)
        .map_err(|found| Error::Usage(files::describe(&file.display().to_string(), &found)))
}

pub fn test(RulesCommand::Test { payload, rules, event }: &RulesCommand) -> Result<Exit> {
    let rules = read(rules.as_deref())?;
    let refuse = |why: String| {
        Error::Usage(format!(
            "{} is not a webhook payload: {why}. Save the body of a delivery exactly as it was sent.",
            payload.display()
        ))
    };
    let json: serde_json::Value =
        serde_json::from_str(&files::read_text(payload, LARGEST_FILE)?).map_err(|error| refuse(error.to_string()))?;
    if !json.is_object() {
        return Err(refuse("it is not a JSON object".into()));
    }
    let platform = if json["eventType"].is_string() { Platform::Azure } else { Platform::GitHub };
    let (text, starts_a_run) = server::explain(&rules, &Event::new(platform, event.as_deref(), json));
    console::print(&for_terminal(&text));
    Ok(if starts_a_run { Exit::Passed } else { Exit::Failed })
}

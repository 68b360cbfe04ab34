//! `rules test`, and the reading of `--rules`.

use super::exit::Exit;
use super::{console, files};
use crate::report::for_terminal;
use crate::server::{self, Event, Platform, Rules};
use std::path::{Path, PathBuf};

const LARGEST_FILE: u64 = 5 << 20;

#[derive(clap::Subcommand)]
pub enum RulesCommand {
    /// Say which rules a webhook's payload matches, and why; exits with 1 if it would start no run
    Test {
        /// The JSON body of a delivery
        payload: PathBuf,
        /// The rules [default: the label ai-dlc/issue/test-chatbot]
        #[arg(long, value_name = "FILE")]
        rules: Option<PathBuf>,
        /// GitHub's X-GitHub-Event header [default: guessed from the payload]
        #[arg(long, value_name = "NAME")]
        event: Option<String>,
    },
}

pub fn read(file: Option<&Path>) -> Result<Rules, String> {
    let Some(file) = file else { return Ok(Rules::usual()) };
    Rules::read(&files::read_text(file, LARGEST_FILE)?)
        .map_err(|found| console::worded(&file.display().to_string(), &found))
}

pub fn test(RulesCommand::Test { payload, rules, event }: &RulesCommand) -> Result<Exit, String> {
    let rules = read(rules.as_deref())?;
    let refuse = |why: String| {
        format!("{} is not a payload: {why}; save the body of a delivery as it was sent", payload.display())
    };
    let json: serde_json::Value =
        serde_json::from_str(&files::read_text(payload, LARGEST_FILE)?).map_err(|error| refuse(error.to_string()))?;
    if !json.is_object() {
        return Err(refuse("it is no JSON object".into()));
    }
    let platform = if json["eventType"].is_string() { Platform::Azure } else { Platform::GitHub };
    let (text, starts_a_run) = server::explain(&rules, &Event::new(platform, event.as_deref(), json));
    console::print(&for_terminal(&text));
    Ok(if starts_a_run { Exit::Passed } else { Exit::Failed })
}

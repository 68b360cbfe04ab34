//! Finds out how a Node server runs. It has no endpoint for that and may print nothing, so a preloaded script reports it.

use crate::{atomic, digest};
use serde::Deserialize;
use std::ffi::OsString;
use std::io::Read;
use std::path::Path;
use tempfile::{NamedTempFile, TempPath};

const SCRIPT: &str = include_str!("node_probe.cjs");
const MAX_REPORT_BYTES: u64 = 1000;
const HOW_TO_RUN: &str = "Start the app with its development command. A server such as Express needs `node --watch`, \
    `nodemon` or `tsx watch`, with NODE_ENV unset or `development`";

pub struct NodeProbe {
    /// For the server's command. None unsets a variable.
    pub variables: Vec<(&'static str, Option<OsString>)>,
    report: TempPath,
}

/// What the process that listens on the app's port wrote when it last began to.
#[derive(Deserialize)]
pub struct NodeReport {
    watcher: Option<String>,
    /// None in development mode.
    pub mode: Option<String>,
}

impl NodeProbe {
    /// The script stays in `folder`, since a daemon that outlives us keeps our options and could not start Node without it.
    pub fn install(folder: &Path, node_options: &str, port: u16) -> std::io::Result<Self> {
        let name = format!("node-probe-{:.12}.cjs", digest::of_json(&SCRIPT.into()));
        let script = std::path::absolute(folder.join(name))?;
        // Writing it again would restart the watchers that have loaded it.
        if !std::fs::read(&script).is_ok_and(|content| content == SCRIPT.as_bytes()) {
            atomic::write(&script, SCRIPT.as_bytes())?;
        }
        let path = script.to_str().ok_or_else(|| std::io::Error::other("its path is not Unicode"))?;
        let options = format!("--require \"{}\" {node_options}", path.replace('\\', r"\\").replace('"', "\\\""));
        let report = NamedTempFile::with_prefix("chatbot-tester-node-")?.into_temp_path();
        let variables = vec![
            ("NODE_OPTIONS", Some(options.trim_end().into())),
            ("CHATBOT_TESTER_PORT", Some(port.to_string().into())),
            ("CHATBOT_TESTER_REPORT", Some(report.as_os_str().into())),
            // A watcher that runs us says nothing about the app.
            ("CHATBOT_TESTER_WATCHER", None),
            ("WATCH_REPORT_DEPENDENCIES", None),
        ];
        Ok(Self { variables, report })
    }

    /// None unless a Node process of the command has listened on the port.
    pub fn report(&self) -> Option<NodeReport> {
        let mut bytes = Vec::new();
        std::fs::File::open(&self.report).ok()?.take(MAX_REPORT_BYTES).read_to_end(&mut bytes).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    pub fn remove_report(&self) {
        let _ = std::fs::remove_file(&self.report);
    }
}

impl NodeReport {
    /// The watcher's name if this is development mode. The error says what would make it so.
    pub fn development_watcher(self) -> Result<String, String> {
        match (self.mode, self.watcher) {
            (None, Some(watcher)) => Ok(watcher),
            (Some(mode), _) => Err(format!("it runs with NODE_ENV={mode}. {HOW_TO_RUN}")),
            (None, None) => Err(format!("Node runs it without a watcher. {HOW_TO_RUN}")),
        }
    }
}

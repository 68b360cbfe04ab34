//! The tools that read the workspace, and the choice of files with which a conversation starts.

use super::Arguments;
use crate::harness::adapter::profiles;
use crate::harness::workspace::{FileExcerpts, ReadLimits, Workspace};
use crate::harness::{Error, Harness, Result};
use serde_json::{Value, json};

pub const DEFAULT_TOTAL_CHARS: usize = 24_000;
const MAX_PATHS: usize = 100;
const GUIDELINES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md"];
/// Where the common frameworks begin. They stand in for `sources` when that is not set.
const ENTRY_POINTS: &str = "package.json src/main.ts src/main.tsx src/main.js src/main.jsx src/index.ts src/index.tsx src/index.js \
    src/App.tsx src/App.jsx src/App.vue app/page.tsx src/app/page.tsx app.py main.py config/routes.rb";
const INSTRUCTIONS: [&str; 2] = [
    "The workspace is read-only. List a folder or search before you read, and guess no path.",
    "A file that was cut goes on at its nextOffset.",
];

impl Workspace {
    /// Guidelines come first and the READMEs of folders last, since there may be no room for all.
    pub fn seed_paths(&self, with_readmes: bool, sources: Option<&Vec<String>>) -> Vec<String> {
        let listed = |folder: &str| self.list(folder).unwrap_or_default().into_iter().map(|entry| entry.path);
        let is_readme =
            |path: &String| path.rsplit('/').next().is_some_and(|name| name.to_lowercase().starts_with("readme"));
        let present =
            |names: Vec<&str>| names.into_iter().filter(|name| self.has(name)).map(str::to_owned).collect::<Vec<_>>();
        let mut paths = Vec::new();
        if with_readmes {
            paths.extend(present(GUIDELINES.into()));
            if let Some(profile) = profiles().find(|profile| self.has(profile.checkout_marker)) {
                // A known app's documents fill most of the room, so the user's own choice goes before them.
                paths.extend(sources.into_iter().flatten().cloned().chain(present(profile.seed_documents.into())));
            }
            paths.extend(listed("").filter(is_readme));
        }
        if let Some(sources) = sources {
            paths.extend(if sources.is_empty() {
                present(ENTRY_POINTS.split_whitespace().collect())
            } else {
                sources.clone()
            });
        }
        if with_readmes {
            paths.extend(listed("").take(MAX_PATHS).flat_map(|folder| listed(&folder)).filter(is_readme));
        }
        paths
    }
}

impl Harness {
    pub fn seed_files(
        &self,
        with_readmes: bool,
        with_sources: bool,
        more: Vec<String>,
        limits: ReadLimits,
    ) -> FileExcerpts {
        let paths = [more, self.workspace.seed_paths(with_readmes, with_sources.then_some(&self.settings.sources))];
        self.workspace.read(&paths.concat(), limits, &self.redactor.for_secrets())
    }

    fn limits(&self, arguments: &Arguments) -> ReadLimits {
        ReadLimits {
            offset: arguments.number("offset", 0, 0..=usize::MAX),
            per_file: arguments.number("maxFileChars", self.settings.bootstrap_max_file_chars, 800..=8000),
            total: arguments.number("maxTotalChars", DEFAULT_TOTAL_CHARS, 4000..=40_000),
        }
    }

    pub(super) fn bootstrap(&self, arguments: &Arguments) -> Result<Value> {
        let wants = |name| arguments.flag(name).unwrap_or(true);
        let more = paths(arguments, "additionalPaths")?;
        let mut result =
            json!(self.seed_files(wants("includeReadmes"), wants("includeSources"), more, self.limits(arguments)));
        (result["devMode"], result["instructions"]) = (true.into(), json!(INSTRUCTIONS));
        result["viewer"] =
            json!({ "production": false, "serverDevMode": true, "serverName": self.server.url.host_str() });
        Ok(result)
    }

    pub(super) fn read_files(&self, arguments: &Arguments) -> Result<Value> {
        let mut result = json!(self.workspace.read(
            &paths(arguments, "paths")?,
            self.limits(arguments),
            &self.redactor.for_secrets()
        ));
        result["devMode"] = true.into();
        Ok(result)
    }

    pub(super) fn list_folder(&self, arguments: &Arguments) -> Result<Value> {
        let (path, most) = (arguments.text("path").unwrap_or_default(), arguments.number("maxEntries", 200, 1..=500));
        let entries = self.workspace.list(path).map_err(|why| Error::Script(format!("{path:?}: {why}")))?;
        Ok(
            json!({ "devMode": true, "path": path, "entries": entries[..most.min(entries.len())], "truncated": entries.len() > most }),
        )
    }

    pub(super) fn search(&self, arguments: &Arguments) -> Result<Value> {
        let (words, path) = (arguments.text("text").unwrap_or_default(), arguments.text("path").unwrap_or_default());
        let found =
            self.workspace.search(words, path, arguments.number("limit", 50, 1..=200), &self.redactor.for_secrets());
        let (lines, truncated) = found.map_err(|why| Error::Script(format!("{path:?}: {why}")))?;
        Ok(json!({ "lines": lines, "truncated": truncated }))
    }
}

fn paths(arguments: &Arguments, name: &str) -> Result<Vec<String>> {
    Some(arguments.texts(name))
        .filter(|paths| paths.len() <= MAX_PATHS)
        .ok_or_else(|| Error::Script(format!("give at most {MAX_PATHS} paths")))
}

//! Refuses a call in which one file would be written over another that the call reads or writes.

use super::args::{Command, Formats, Reach, Running};
use super::authoring::USUAL_CASE;
use super::listing::Listing;
use super::run::PROGRESS;
use super::targets::Target;
use crate::report;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

const BASELINE: &str = "--baseline";
const JSON: &str = "--json";
const MARKDOWN: &str = "--markdown";
const REPORT: &str = "the usual report";

/// Each file comes with the words for its role.
#[derive(Default)]
pub struct Files {
    inputs: Vec<(&'static str, PathBuf)>,
    outputs: Vec<(&'static str, PathBuf)>,
    /// A whole run may take the place of the baseline that it was compared with.
    may_renew_baseline: bool,
}

impl Files {
    /// The files that the arguments name. Those of a case are known only once it has been read.
    pub fn of(command: &Command) -> Self {
        let mut files = Self::default();
        match command {
            Command::Run { options, running, .. } | Command::Demo { options, running, .. } => {
                files.add_run(&options.formats, running);
            }
            Command::Judge { file, case, options } => {
                files.read("the file to judge", [file]).read("--case", case).write(REPORT, [report::FILE]);
                files.add_formats(&options.formats);
            }
            Command::Report { file, formats } => {
                files.read("the result", [file]).write(REPORT, (!formats.names_a_file()).then_some(report::FILE));
                files.add_formats(formats);
            }
            Command::Merge(args) => {
                files.read("a shard's result", &args.files).write(REPORT, [report::FILE]).add_formats(&args.formats);
                files.add_history(args.results.as_ref());
                files.may_renew_baseline = true;
            }
            Command::Init(args) => {
                files.read("--questions", &args.questions).read("--state", &args.state).add_reach(&args.reach);
                files.write("--output", [args.destination.output.clone().unwrap_or(USUAL_CASE.into())]);
            }
            Command::Import { files: sources, destination, .. } => {
                let output = destination.output.clone().unwrap_or(USUAL_CASE.into());
                let found = sources.iter().flat_map(|source| Listing::of(source).unwrap_or_default().files);
                // What an earlier import left in the folder is no source.
                let is_source = |file: &PathBuf| sources.contains(file) || !file.ends_with(USUAL_CASE);
                files.read("a file to import", found.filter(is_source)).write("--output", [output]);
            }
            Command::Login { save, reach, .. } => files.write("--save", [save]).add_reach(reach),
            Command::Dev(args) => {
                files.read("--replay", &args.replay).read("--settings", &args.app.settings);
                // Both get the same text, so they may be one file.
                files.write("--save or --json", args.save.iter().chain(args.json.iter().flatten()));
            }
            _ => {}
        }
        files
    }

    pub fn add_cases(&mut self, targets: &[Target]) {
        for target in targets {
            if let Target::Cases(jobs) = target {
                self.read("a file of the case", jobs.iter().flat_map(|job| &job.files));
            }
        }
    }

    fn add_run(&mut self, formats: &Formats, running: &Running) {
        self.read("--questions", &running.questions).read("--state", &running.state).add_reach(&running.reach);
        self.write(REPORT, [report::FILE]).write("the progress file", [PROGRESS]).add_formats(formats);
        self.add_history(running.results.as_ref());
        self.may_renew_baseline = running.only.is_empty() && running.shard.is_none();
    }

    fn add_formats(&mut self, formats: &Formats) {
        self.read(BASELINE, &formats.baseline).write(JSON, &formats.json).write(MARKDOWN, &formats.markdown);
        self.write("--html", &formats.html).write("--junit", &formats.junit);
    }

    fn add_reach(&mut self, reach: &Reach) {
        self.read("--ca", &reach.ca);
    }

    fn add_history(&mut self, folder: Option<&OsString>) {
        self.write("the README of --results", folder.map(|folder| Path::new(folder).join("README.md")));
    }

    fn read(&mut self, role: &'static str, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> &mut Self {
        self.inputs.extend(paths.into_iter().map(|path| (role, path.into())));
        self
    }

    fn write(&mut self, role: &'static str, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> &mut Self {
        self.outputs.extend(paths.into_iter().map(|path| (role, path.into())));
        self
    }

    pub fn check(&self) -> Result<(), String> {
        for (place, (role, path)) in self.outputs.iter().enumerate() {
            let is_meant = |other: &str| {
                other == *role
                    || (other, *role) == (REPORT, MARKDOWN)
                    || ((other, *role) == (BASELINE, JSON) && self.may_renew_baseline)
            };
            let mut others = self.inputs.iter().chain(&self.outputs[..place]);
            if let Some((other, file)) = others.find(|(other, file)| !is_meant(other) && is_same_file(path, file)) {
                return Err(format!(
                    "{role} would write over {}, which is {other}; give one of them another name",
                    file.display()
                ));
            }
        }
        Ok(())
    }
}

/// By any spelling of their paths. A device or a pipe loses nothing, and so is the same as no other.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let Some((one, other)) = resolved(one).zip(resolved(other)) else { return false };
    #[cfg(unix)]
    if let (Ok(one), Ok(other)) = (one.metadata(), other.metadata()) {
        use std::os::unix::fs::MetadataExt;
        return (one.dev(), one.ino()) == (other.dev(), other.ino());
    }
    one == other
}

/// The file, and the folders on the way to it, need not exist yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    let mut whole = PathBuf::new();
    for part in crate::atomic::destination(path).ok()??.components() {
        match part {
            Component::ParentDir => drop(whole.pop()),
            _ => whole.push(part),
        }
        whole = whole.canonicalize().unwrap_or(whole);
    }
    Some(whole)
}

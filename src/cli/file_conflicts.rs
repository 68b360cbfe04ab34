//! Refuses a call in which one file would be written over another that the call reads or writes.

use super::args::Command;
use super::error::{Error, Result};
use super::flags::{AccessFlags, DEFAULT_CASE_FILE, OVERRULES_FILE, PROGRESS_FILE, ReportFlags, TestFlags};
use crate::job::{Job, Listing};
use crate::report;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

const BASELINE: &str = "--baseline";
const RERUN: &str = "--rerun";
const REPORT: &str = "the default report";

/// Each file comes with the words for its role.
#[derive(Default)]
pub struct FileRoles {
    inputs: Vec<(&'static str, PathBuf)>,
    outputs: Vec<(&'static str, PathBuf)>,
    /// A whole run may take the place of the baseline that it was compared with.
    may_replace_baseline: bool,
}

impl FileRoles {
    /// The files that the arguments name. Those of a case are known only once it has been read.
    pub fn of(command: &Command) -> Self {
        let mut files = Self::default();
        match command {
            Command::Run { flags, .. } | Command::Demo { flags, .. } => files.add_run(flags),
            Command::Audit { flags, audit, .. } => files.write("--save", &audit.save).add_run(flags),
            Command::Judge { file, case, reports, .. } => {
                files.read("the file to judge", [file]).read("--case", case).write(REPORT, [report::FILE]);
                files.add_reports(reports);
            }
            Command::Report { file, reports } => {
                files.read("the result", [file]).write(REPORT, (!reports.names_a_file()).then_some(report::FILE));
                files.add_reports(reports);
            }
            Command::Merge(args) => {
                files.read("a shard's result", &args.files).write(REPORT, [report::FILE]).add_reports(&args.reports);
                files.add_history(args.results.as_ref());
                files.may_replace_baseline = true;
            }
            Command::Accept(args) => _ = files.read("the result", [&args.file]).write(BASELINE, [&args.baseline]),
            Command::Overrule(args) => _ = files.read("the result", [&args.file]).write("--overrules", &args.overrules),
            Command::Init(args) => {
                files.read("--questions", &args.questions).read("--state", &args.state).add_access(&args.access);
                files.write("--output", [args.destination.path()]);
            }
            Command::Import { files: sources, destination, .. } => {
                let output = destination.path();
                let found = sources.iter().flat_map(|source| Listing::of(source).unwrap_or_default().files);
                // What an earlier import left in the folder is no source.
                let is_source = |file: &PathBuf| sources.contains(file) || !file.ends_with(DEFAULT_CASE_FILE);
                files.read("a file to import", found.filter(is_source)).write("--output", [output]);
            }
            Command::Login { save, access, .. } => files.write("--save", [save]).add_access(access),
            Command::Dev(args) => {
                files.read("--replay", &args.replay).read("--settings", &args.app.settings);
                files.read("--state", &args.app.state).add_access(&args.app.access);
                // One file may be both, and then gets the whole conversation.
                files.write("--save or --json", args.save.iter().chain(args.json.iter().flatten()));
                files.write("--junit", &args.junit);
            }
            _ => {}
        }
        files
    }

    /// Checks again, now with the files that these cases were read from.
    pub fn add_cases<'a>(&mut self, jobs: impl IntoIterator<Item = &'a Job>) -> Result<()> {
        self.read("a file of the case", jobs.into_iter().flat_map(|job| &job.files)).check()
    }

    fn add_run(&mut self, TestFlags { reports, run: run_flags, .. }: &TestFlags) {
        self.read("--questions", &run_flags.questions).read("--state", &run_flags.state).add_access(&run_flags.access);
        self.read("--sources", &run_flags.sources)
            .read(RERUN, &run_flags.rerun)
            .write("--save-flows", &run_flags.save_flows);
        self.read("the file of overrules", [run_flags.overrules.clone().unwrap_or(OVERRULES_FILE.into())]);
        self.write(REPORT, [report::FILE]).write("the progress file", [PROGRESS_FILE]).add_reports(reports);
        self.write("--record", &run_flags.record).add_history(run_flags.results.as_ref());
        self.may_replace_baseline = run_flags.only.is_empty() && run_flags.shard.is_none();
    }

    fn add_reports(&mut self, reports: &ReportFlags) {
        self.read(BASELINE, &reports.baseline);
        self.outputs.extend(reports.files.0.iter().map(|(format, path)| (format.flag, path.clone())));
    }

    fn add_access(&mut self, access: &AccessFlags) {
        self.read("--ca", &access.ca);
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

    pub fn check(&self) -> Result<()> {
        for (place, (role, path)) in self.outputs.iter().enumerate() {
            let is_meant = |other: &str| {
                other == *role
                    || (other, *role) == (REPORT, report::markdown::FORMAT.flag)
                    || (other, *role) == (RERUN, report::json::FORMAT.flag)
                    || ((other, *role) == (BASELINE, report::json::FORMAT.flag) && self.may_replace_baseline)
            };
            let mut others = self.inputs.iter().chain(&self.outputs[..place]);
            if let Some((other, file)) = others.find(|(other, file)| !is_meant(other) && is_same_file(path, file)) {
                return Err(Error::Usage(format!(
                    "{role} would write over {}, which is {other}. Give one of them another name.",
                    file.display()
                )));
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

//! What a report format consists of.

use crate::result::{RunResult, Screenshot};

pub struct Format {
    /// The flag that names its file, such as `--html`.
    pub flag: &'static str,
    /// What `--help` says about that flag.
    pub help: &'static str,
    /// What the terminal calls the file once it is written.
    pub title: &'static str,
    pub render: fn(&ReportInput) -> Result<String, Box<dyn std::error::Error>>,
}

pub struct ReportInput<'a> {
    pub results: &'a [RunResult],
    pub screenshots: &'a [Screenshot],
    /// A single result is still a suite's.
    pub as_array: bool,
    /// PARTIAL counts as a pass.
    pub allow_partial: bool,
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.flag == other.flag
    }
}

//! A flag for each report format, which names the file to write it to.

use crate::report::{FORMATS, Format};
use clap::{Arg, ArgMatches, Command};
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct ReportFiles(pub Vec<(&'static Format, PathBuf)>);

impl ReportFiles {
    pub fn get(&self, format: &Format) -> Option<&Path> {
        self.0.iter().find(|(own, _)| *own == format).map(|(_, path)| path.as_path())
    }
}

fn name(format: &Format) -> &'static str {
    format.flag.trim_start_matches('-')
}

impl clap::Args for ReportFiles {
    fn augment_args(command: Command) -> Command {
        command.args(FORMATS.iter().map(|format| {
            let flag = Arg::new(name(format)).long(name(format)).help(format.help);
            flag.value_name("FILE").value_parser(clap::value_parser!(PathBuf))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ReportFiles {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |format: &&'static Format| Some((*format, matches.get_one::<PathBuf>(name(format))?.clone()));
        Ok(Self(FORMATS.iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|files| *self = files)
    }
}

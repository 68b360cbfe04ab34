//! A browser, whether it is started here or runs on another machine.

use super::connection::Connection;
use super::process::Process;
use super::{Page, PageOptions, Result, remote, webdriver};
use std::ffi::OsString;
use std::path::PathBuf;
use url::Url;

#[derive(Clone)]
pub enum Source {
    Program(PathBuf),
    Remote(Url),
}

#[derive(Clone)]
pub struct LaunchOptions {
    pub source: Source,
    pub headed: bool,
    /// The browser's whole environment.
    pub environment: Vec<(OsString, OsString)>,
    /// Talk over a loopback port, as Windows must, rather than a pipe.
    pub use_port: bool,
    /// Further certificate authorities to trust, each in base64.
    pub authorities: Vec<String>,
}

impl LaunchOptions {
    pub(super) fn variable(&self, name: &str) -> Option<&OsString> {
        self.environment.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }
}

pub struct Browser {
    connection: Connection,
    process: Option<Process>,
    session: Option<webdriver::Session>,
}

impl Browser {
    pub async fn launch(options: &LaunchOptions) -> Result<Self> {
        match &options.source {
            Source::Program(program) => {
                let (process, connection) = Process::start(program, options).await?;
                Ok(Self { connection, process: Some(process), session: None })
            }
            Source::Remote(address) => {
                let (connection, session) = remote::connect(address, options).await?;
                Ok(Self { connection, process: None, session })
            }
        }
    }

    /// A page in a context of its own, with no cookies or storage.
    pub async fn new_page(&self, options: PageOptions) -> Result<Page> {
        Page::open(self.connection.clone(), options).await
    }

    /// What this machine lacks, if the browser has said so.
    pub fn advice(&self) -> Option<&'static str> {
        let advice = "The browser found no font. Install one, for instance with `sudo apt install fonts-liberation`.";
        self.process.as_ref()?.lacks_fonts.load(std::sync::atomic::Ordering::Relaxed).then_some(advice)
    }

    pub fn is_local(&self) -> bool {
        self.process.is_some()
    }

    pub fn is_alive(&self) -> bool {
        !self.connection.is_closed()
    }

    /// A browser that others share goes on running, and drops our contexts with the connection.
    pub async fn close(mut self) {
        self.connection.close();
        if let Some(process) = self.process.take() {
            process.end().await;
        }
        if let Some(session) = self.session.take() {
            session.delete().await;
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.connection.close();
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Program(program) => program.display().fmt(formatter),
            Self::Remote(address) => remote::origin(address).fmt(formatter),
        }
    }
}

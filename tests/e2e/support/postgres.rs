use super::free_port;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

const DATABASE_PASSWORD: &str = "database-planted-5521";
const NOBODY: u32 = 65_534;

/// A real server on loopback, with a folder of its own.
pub struct Postgres {
    pub url: String,
    port: String,
    folder: TempDir,
}

impl Postgres {
    pub fn new() -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        std::fs::write(folder.path().join("password"), DATABASE_PASSWORD).unwrap();
        // It refuses to run as root.
        if folder.path().metadata().unwrap().uid() == 0 {
            std::os::unix::fs::chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let server = Self { url: format!("postgres://qa:{DATABASE_PASSWORD}@127.0.0.1:{port}/postgres"), port, folder };
        assert!(server.run(
            "initdb",
            &["-U", "qa", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-locale", "--no-sync"]
        ));
        server.start();
        server
    }

    pub fn start(&self) {
        let options = format!("-p {} -c listen_addresses=127.0.0.1 -c unix_socket_directories=", self.port);
        assert!(self.run("pg_ctl", &["start", "-l", "log", "-o", &options]));
    }

    /// As a crash would, with no checkpoint.
    pub fn stop(&self) -> bool {
        self.run("pg_ctl", &["stop", "-m", "immediate"])
    }

    fn run(&self, program: &str, args: &[&str]) -> bool {
        let debian = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten();
        let debian =
            debian.map(|version| version.unwrap().path().join("bin").join(program)).filter(|path| path.exists());
        let owner = self.folder.path().metadata().unwrap();
        let mut command = Command::new(debian.max().unwrap_or(PathBuf::from(program)));
        command.args(args).env("PGDATA", "data").current_dir(&self.folder).uid(owner.uid()).gid(owner.gid());
        let output = command.output().expect("PostgreSQL is installed by `make test`");
        println!("{}", String::from_utf8_lossy(&output.stderr));
        output.status.success()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}

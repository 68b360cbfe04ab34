use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// The binary, with a working folder and a temporary folder that only it uses.
pub struct Tester {
    pub command: Command,
    folder: TempDir,
    scratch: TempDir,
    _cache: TempDir,
}

pub struct Started {
    pub child: Child,
    tester: Tester,
}

pub struct Run {
    pub exit: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// Null when none was written.
    pub result: Value,
    pub report: String,
    folder: TempDir,
}

impl Tester {
    pub fn new() -> Self {
        Self::through(env!("CARGO_BIN_EXE_chatbot-tester"))
    }

    /// Another program, which starts the binary itself.
    pub fn through(program: &str) -> Self {
        let (folder, scratch) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let mut command = Command::new(program);
        command.current_dir(&folder).env("TMPDIR", scratch.path());
        // A developer's own tokens and services must stay out of reach.
        let is_setting = |name: &String| {
            ["CHATBOT", "GITHUB", "GH_", "AZURE", "HF_", "HUGGING", "ANTHROPIC", "OPENAI", "GEMINI", "GOOGLE_API"]
                .iter()
                .any(|start| name.starts_with(start))
        };
        for name in std::env::vars().map(|(name, _)| name).filter(is_setting) {
            if !["CHATBOT_BROWSER", "CHATBOT_LOG"].contains(&name.as_str()) {
                command.env_remove(name);
            }
        }
        let cache = TempDir::new().unwrap();
        command.env("CHATBOT_CACHE_DIR", cache.path()).env("HF_HOME", cache.path()).env("HF_HUB_OFFLINE", "1");
        command.env("XDG_STATE_HOME", cache.path()).env("NODE_DISABLE_COMPILE_CACHE", "1");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { command, folder, scratch, _cache: cache }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn envs<'a>(self, variables: impl IntoIterator<Item = (&'a str, String)>) -> Self {
        variables.into_iter().fold(self, |tester, (name, value)| tester.env(name, value))
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().into()
    }

    pub fn scratch(&self) -> PathBuf {
        self.scratch.path().into()
    }

    /// Puts a shell script first on the `PATH`.
    pub fn program(self, name: &str, script: &str) -> Self {
        let tester = self.file(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        let folder = tester.path().join("bin");
        assert!(Command::new("chmod").arg("+x").arg(folder.join(name)).status().unwrap().success());
        tester.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()))
    }

    /// Starts the browser with these flags too.
    pub fn browser_flags(self, flags: &str) -> Self {
        let browser = std::env::var("CHATBOT_BROWSER")
            .unwrap_or("$(command -v chromium chromium-browser google-chrome | head -1)".into());
        self.program("wrapped", &format!("exec {browser} {flags} \"$@\"")).env("CHATBOT_BROWSER", "wrapped")
    }

    pub fn file(self, name: &str, content: impl ToString) -> Self {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content.to_string()).unwrap();
        self
    }

    pub fn start(self, args: &[&str]) -> Started {
        self.start_bare(&[args, &["--json", "result.json"]].concat())
    }

    pub fn start_bare(mut self, args: &[&str]) -> Started {
        Started { child: self.command.args(args).spawn().unwrap(), tester: self }
    }

    pub fn judge(self, rows: &[Value], flags: &[&str]) -> Run {
        let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
        self.file("rows.jsonl", lines).start_bare(&[&["judge", "rows.jsonl"], flags].concat()).finish()
    }

    pub fn run(self, args: &[&str]) -> Run {
        self.start(args).finish()
    }

    pub fn run_case(self, case: &Value) -> Run {
        self.run_case_with(case, &[])
    }

    pub fn run_case_with(self, case: &Value, flags: &[&str]) -> Run {
        self.file("case.json", case).run(&[&["run", "case.json"], flags].concat())
    }

    /// A command that takes no `--json FILE`.
    pub fn run_bare(self, args: &[&str]) -> Run {
        self.start_bare(args).finish()
    }
}

impl Started {
    pub fn path(&self) -> PathBuf {
        self.tester.path()
    }

    pub fn scratch(&self) -> PathBuf {
        self.tester.scratch()
    }

    /// The first address that it prints.
    pub fn link(&mut self) -> String {
        let lines = BufReader::new(self.child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        lines.filter_map(|line| Some(line[line.find("http://")?..].to_owned())).next().unwrap()
    }

    /// The ids and command lines of the browser's processes.
    pub fn browser_processes(&self) -> Vec<(u32, String)> {
        processes_using(self.tester.scratch.path())
    }

    /// Every run, however it ends, must leave no process and no temporary file.
    pub fn finish(self) -> Run {
        let output = self.child.wait_with_output().unwrap();
        let Tester { folder, scratch, .. } = self.tester;
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap_or_default();
        let (result, report) =
            (serde_json::from_str(&read("result.json")).unwrap_or_default(), read("chatbot-test-report.md"));
        let run = Run {
            exit: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
            result,
            report,
            folder,
        };
        println!("{}{}", run.stderr, run.stdout);
        let deadline = Instant::now() + Duration::from_secs(10);
        while !processes_using(scratch.path()).is_empty() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(100));
        }
        assert_eq!(processes_using(scratch.path()), []);
        assert_eq!(files_in(scratch.path()), [] as [PathBuf; 0]);
        run
    }
}

pub fn processes_using(folder: &Path) -> Vec<(u32, String)> {
    let listing =
        String::from_utf8(Command::new("ps").args(["-A", "-ww", "-o", "pid=,args="]).output().unwrap().stdout).unwrap();
    let own = listing.lines().filter(|line| line.contains(folder.to_str().unwrap()));
    own.map(|line| line.trim().split_once(' ').map(|(id, args)| (id.parse().unwrap(), args.to_owned())).unwrap())
        .collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

impl Run {
    /// The overall verdict, the fault and the exit code, such as `BLOCKED bot 3`.
    pub fn ending(&self) -> String {
        let word = |name: &str| self.result[name].as_str().unwrap_or("-");
        format!("{} {} {}", word("overall_verdict"), word("fault"), self.exit.unwrap())
    }

    #[track_caller]
    pub fn assert_passed(&self) -> &Self {
        assert_eq!(self.ending(), "PASSED - 0");
        self
    }

    /// One text field of each step of a conversation.
    pub fn scripts(&self, field: &str) -> Vec<&str> {
        let steps = self.result["entries"].as_array().unwrap().iter().filter(|entry| entry["kind"] == "step");
        steps.map(|step| step[field].as_str().unwrap()).collect()
    }

    /// What a step returned as JSON.
    pub fn returned(&self, step: usize) -> Value {
        serde_json::from_str(self.scripts("text")[step]).unwrap()
    }

    /// The rule and the severity of each, such as `echo major`.
    pub fn findings(&self) -> Vec<String> {
        let describe = |finding: &Value| ["rule", "severity"].map(|key| finding[key].as_str().unwrap()).join(" ");
        self.result["findings"].as_array().unwrap().iter().map(describe).collect()
    }

    #[track_caller]
    pub fn finding(&self, rule: &str) -> &Value {
        let found = self.result["findings"].as_array().unwrap().iter().find(|finding| finding["rule"] == rule);
        found.unwrap_or_else(|| panic!("no {rule} in {:#}", self.result["rules"]))
    }

    pub fn category(&self, key: &str) -> &Value {
        &self.result["categories"][key]
    }

    pub fn pair(&self, index: usize) -> &Value {
        &self.category("functional_accuracy")["qa_pairs"][index]
    }

    /// One text field of every pair.
    pub fn pairs(&self, field: &str) -> Vec<&str> {
        self.items("functional_accuracy", "qa_pairs", field)
    }

    pub fn steps(&self, field: &str) -> Vec<&str> {
        self.items("conversation_flow", "flow_steps", field)
    }

    pub fn items(&self, category: &str, list: &str, field: &str) -> Vec<&str> {
        self.category(category)[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item[field].as_str().unwrap_or("-"))
            .collect()
    }

    /// One field of each line that `judge` printed, with spaces between.
    pub fn rulings(&self, field: &str) -> String {
        let values = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[field].take());
        values.map(|value| value.as_str().map_or(value.to_string(), str::to_owned)).collect::<Vec<_>>().join(" ")
    }

    pub fn replies(&self) -> Vec<&str> {
        self.pairs("actual_response")
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().into()
    }

    pub fn file(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.folder.path().join(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.file(name)).unwrap()
    }

    /// The names of the files in a folder of the run's, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<_> = files_in(&self.folder.path().join(folder))
            .iter()
            .map(|path| path.file_name().unwrap().to_str().unwrap().to_owned())
            .collect();
        names.sort();
        names
    }

    #[track_caller]
    pub fn assert_reports(&self, words: &str) -> &Self {
        assert!(self.report.contains(words), "{words:?} is not in:\n{}", self.report);
        self
    }
}

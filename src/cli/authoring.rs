//! The commands that write a case: `init` and `import`.

use super::args::InitArgs;
use super::error::{Error, Result};
use super::exit::Exit;
use super::flags::CaseOutputFlags;
use super::progress::TerminalProgress;
use super::{console, files, settings, signals};
use crate::case::{self, Case, LARGEST_FILE};
use crate::import::Source;
use crate::job::targets::{self, Target};
use crate::job::{self, CaseSource, Job, Listing, Runner, SuiteOptions};
use crate::report::{for_terminal, summary, title};
use crate::result::{EntryType, seconds};
use crate::secret::EnvVars;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub async fn init(args: &InitArgs, env: EnvVars) -> Result<Exit> {
    let (url, output) = (case::read_url(&args.url).map_err(Error::usage)?, args.destination.path());
    files::refuse_to_replace(&output, args.destination.force)?;
    let sheet = args.questions.as_deref().map(|sheet| targets::read_sheet(sheet, &console::note)).transpose()?;
    let count = sheet.map(|(questions, _)| questions.len());
    let settings = settings::with_access(&args.access, args.state.as_deref(), args.headed)?;
    let mut runner = Runner::new(&settings, env, SuiteOptions { dry_run: true, ..SuiteOptions::default() })?;
    let cancel = signals::cancel_on_signal();
    let mut only_greeting = Case::for_url(&url);
    crate::checks::keep_only_greeting(&mut only_greeting);
    let job = Job::new(CaseSource { kind: EntryType::Url, id: url.to_string() }, only_greeting);
    let batches = runner.prepare(vec![Target::Cases(vec![job])], &cancel, &console::note).await?;
    let redactor = runner.redactor(&batches);
    let found = runner.run(&batches, &redactor, &TerminalProgress::new(&redactor).without_summary(), &cancel).await;
    let Some(result) = found.results.first() else { return Ok(Exit::TesterFailed) };
    let Some(greeting) = result.items().next().filter(|_| result.stopped.is_none()) else {
        for shot in &found.screenshots {
            files::save(Path::new(&shot.file), &shot.content)?;
        }
        console::print(&format!("{}\nNo case was written.", summary::stop(result).join("\n")));
        return Ok(if cancel.is_cancelled() { Exit::Interrupted } else { Exit::of(result, false) });
    };
    let reply = &greeting.worst().reply;
    let exchange =
        format!("Sent \"{}\", and read after {}: {}", greeting.message, seconds(reply.duration_ms), title(&reply.text));
    let steps = result.setup.iter().chain([&exchange]).chain(&result.warnings).map(|step| format!("  {step}\n"));
    console::print(&for_terminal(&format!("The chat at {} works:\n{}", result.chatbot_url, steps.collect::<String>())));
    let mut written = Case::for_url(&url).to_json();
    written["knowledge"] =
        args.questions.as_deref().map_or(Value::Array(Vec::new()), |sheet| files::relative_path(&output, sheet).into());
    files::write_case(&written, &output)?;
    let state = args.state.as_ref().map(|state| format!(" --state {}", state.display())).unwrap_or_default();
    let next = count
        .map_or("Add questions to its `knowledge`, or put the name of a spreadsheet there".into(), |count| {
            format!("It has {count} questions")
        });
    console::print(&for_terminal(&format!(
        "{next}. To test:\n  chatbot-tester run {}{state} --html report.html\n\
         A case can also have `flows`, `goals`, `vars` and a `pass_rate`. `chatbot-tester schema` describes every key and assertion.",
        output.display()
    )));
    Ok(Exit::Passed)
}

pub fn import(sources: &[PathBuf], page: Option<&str>, destination: &CaseOutputFlags) -> Result<Exit> {
    let output = destination.path();
    files::refuse_to_replace(&output, destination.force)?;
    let mut found = Vec::new();
    for source in sources {
        let Listing { files, unread, .. } = Listing::of(source)?;
        unread.iter().for_each(|(path, why)| {
            console::note(&format!("Passing over {}, which cannot be read: {why}.", path.display()))
        });
        let folder = if source.is_dir() { source.clone() } else { Path::new(".").join(source).with_file_name("") };
        for path in files {
            match job::files::read(&path, LARGEST_FILE as u64) {
                Ok(bytes) => found.push(Source { path, folder: folder.clone(), bytes }),
                Err(error) if source.is_dir() => console::note(&format!("{error} It is left out.")),
                Err(error) => return Err(error.into()),
            }
        }
    }
    let import = crate::import::convert(&found);
    let notices = import.notices.lines();
    notices.iter().for_each(|notice| console::note(notice));
    if import.has_linked(&output) {
        let file = output.display();
        return Err(Error::usage(format!("The imported tests use {file}. Give another file with --output.")));
    }
    if import.questions.is_empty() && import.flows.is_empty() {
        return Err(Error::usage("None of the tests could be converted, so no case was written."));
    }
    let page = page.or(import.url.as_deref()).ok_or_else(|| {
        Error::usage("These tests do not say which page holds the chat. Give its address with --url.")
    })?;
    files::write_case(&import.case(&case::read_url(page).map_err(Error::usage)?).to_json(), &output)?;
    let (questions, flows, notices) = (import.questions.len(), import.flows.len(), notices.len());
    console::print(&format!(
        "Questions: {questions}. Flows: {flows}. Left out or changed, as listed above: {notices}."
    ));
    if import.has_terms() {
        console::print("A text in `must_contain` matches whole words, and not where the reply denies it.");
    }
    Ok(Exit::Passed)
}

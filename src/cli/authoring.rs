//! The commands that write a case: `init` and `import`.

use super::access::Way;
use super::args::{Destination, Init};
use super::exit::Exit;
use super::listing::Listing;
use super::progress::Display;
use super::run::{Conduct, Session};
use super::targets::{self, Target};
use super::{console, files, signals};
use crate::case::{self, Case, Category, LARGEST_FILE};
use crate::job::{Entry, Job};
use crate::judge::Judge;
use crate::report::{for_terminal, summary, title};
use crate::result::{EntryType, seconds};
use crate::secret::Vault;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub const USUAL_CASE: &str = "chatbot-test.json";

pub async fn init(args: &Init, mut vault: Vault) -> Result<Exit, String> {
    let (url, output) = (case::read_url(&args.url)?, args.destination.output.clone().unwrap_or(USUAL_CASE.into()));
    files::refuse_to_replace(&output, args.destination.force)?;
    let count = args.questions.as_deref().map(targets::read_questions).transpose()?.map(|questions| questions.len());
    let conduct = Conduct {
        way: Way::read(&args.reach, args.state.as_deref(), args.headed, &vault)?,
        dry_run: true,
        ..Conduct::default()
    };
    let (session, cancel) =
        (Session { conduct, histories: &[], judge: &Judge::Rules, model: None }, signals::cancel_on_signal());
    let only_greeting = Case { skip: Category::ALL[1..].into(), ..Case::for_url(&url) };
    let job = Job::new(Entry { kind: EntryType::Url, id: url.to_string() }, only_greeting);
    let Some((batches, redactor)) = session.gather(vec![Target::Cases(vec![job])], &mut vault, &cancel).await? else {
        return Ok(Exit::Interrupted);
    };
    let found =
        session.carry_out(&batches, &vault, &redactor, &Display::new(&redactor).without_summary(), &cancel).await;
    let Some(result) = found.results.first() else { return Ok(Exit::TesterFailed) };
    let Some(probe) = result.responsiveness_probe.as_ref().filter(|_| result.stopped.is_none()) else {
        for shot in &found.screenshots {
            files::save(Path::new(&shot.file), &shot.content)?;
        }
        console::print(&format!("{}\nNo case was written.", summary::stop(result).join("\n")));
        return Ok(if cancel.is_cancelled() { Exit::Interrupted } else { Exit::of(result, false) });
    };
    let reply = &probe.outcome.reply;
    let exchange =
        format!("Sent \"{}\", and read after {}: {}", probe.probe, seconds(reply.duration_ms), title(&reply.text));
    let steps = result.setup.iter().chain([&exchange]).chain(&result.warnings).map(|step| format!("  {step}\n"));
    console::print(&for_terminal(&format!("The chat at {} works:\n{}", result.chatbot_url, steps.collect::<String>())));
    let mut written = Case::for_url(&url).to_json();
    written["knowledge"] =
        args.questions.as_deref().map_or(Value::Array(Vec::new()), |sheet| seen_from(&output, sheet).into());
    write_case(&written, &output)?;
    let state = args.state.as_ref().map(|state| format!(" --state {}", state.display())).unwrap_or_default();
    let next = count
        .map_or("Add questions to its `knowledge`, or put the name of a spreadsheet there".into(), |count| {
            format!("It has {count} questions")
        });
    console::print(&for_terminal(&format!(
        "{next}. To test:\n  chatbot-tester run {}{state} --html report.html",
        output.display()
    )));
    Ok(Exit::Passed)
}

/// The path of a sheet as a case file names it.
fn seen_from(case: &Path, sheet: &Path) -> String {
    let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.into());
    let (case, sheet) = (whole(case), whole(sheet));
    let shared =
        case.ancestors().skip(1).enumerate().find_map(|(up, folder)| Some((up, sheet.strip_prefix(folder).ok()?)));
    shared.map_or(sheet.to_string_lossy().into(), |(up, rest)| {
        "../".repeat(up) + &rest.to_string_lossy().replace('\\', "/")
    })
}

fn write_case(case: &Value, path: &Path) -> Result<(), String> {
    files::save(path, format!("{case:#}\n").as_bytes())
        .map(|()| console::print(&for_terminal(&format!("Case: {}", path.display()))))
}

pub fn import(sources: &[PathBuf], page: Option<&str>, destination: &Destination) -> Result<Exit, String> {
    let output = destination.output.clone().unwrap_or(USUAL_CASE.into());
    files::refuse_to_replace(&output, destination.force)?;
    let mut paths = Vec::new();
    for source in sources {
        let Listing { files, unread, .. } = Listing::of(source)?;
        unread.iter().for_each(|(path, why)| console::note(&format!("Passing over {}: {why}.", path.display())));
        paths.extend(files);
    }
    let read = |path: &PathBuf| Ok((path.display().to_string(), files::read(path, LARGEST_FILE as u64)?));
    let import = crate::import::convert(&paths.iter().map(read).collect::<Result<Vec<_>, String>>()?);
    import
        .leftovers
        .iter()
        .for_each(|one| console::note(&format!("{}:{}: {}", one.file, one.line, one.what.replace('\n', " "))));
    if import.questions.is_empty() && import.flows.is_empty() {
        return Err("no test could be converted, so no case was written".into());
    }
    let page = page.or(import.url.as_deref()).ok_or("these tests name no page; give its address with --url")?;
    let mut cases: Vec<_> = import.cases(&case::read_url(page)?).iter().map(Case::to_json).collect();
    write_case(&if cases.len() == 1 { cases.remove(0) } else { cases.into() }, &output)?;
    let (questions, flows, leftovers) = (import.questions.len(), import.flows.len(), import.leftovers.len());
    console::print(&format!(
        "Questions: {questions}. Flows: {flows}. Left out or changed, as listed above: {leftovers}."
    ));
    Ok(Exit::Passed)
}

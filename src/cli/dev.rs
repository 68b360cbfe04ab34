//! `dev`: the panel, one run, or a replay.

use super::app::{Project, Refusal};
use super::args::Dev;
use super::exit::Exit;
use super::{clashes, console, environment, files, log, signals, transcript};
use crate::harness::conversation::{Choices, Conversation, Ending, Record, Screen};
use crate::harness::panel::{Models, Panel};
use crate::harness::{Harness, Mode};
use crate::llm::{self, Cache, Model};
use crate::secret::Vault;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio_util::sync::CancellationToken;

const LARGEST_CONVERSATION: u64 = 256 << 20;

enum Task<'a> {
    Panel(Panel),
    Prompt(&'a str, Box<Model>),
    Replay(Record),
}

pub async fn dev(args: &Dev, vault: Vault) -> Result<Exit, String> {
    let url = crate::case::read_url(&args.url)?;
    let project = Project::read(&args.app, &url, &vault)?;
    log::start(&project.redactor);
    let offered: Vec<_> =
        environment::text("CHATBOT_MODEL").into_iter().chain(project.settings.models.clone()).collect();
    let open = Box::new(move |name: &str| Model::new(llm::Settings::named(name.trim(), &vault)?, Cache::new(None)));
    let models = Models { offered, open };
    // A mistake in the call is found before a server is started.
    refuse_to_replace_inputs(args, &project)?;
    let task = match (&args.prompt, &args.replay) {
        (Some(prompt), _) if prompt.trim().is_empty() => return Err("the prompt is empty; say what to test".into()),
        (Some(prompt), _) => {
            let name = models.offered.first().ok_or("--prompt needs a model; set CHATBOT_MODEL to vendor/model")?;
            Task::Prompt(prompt, (models.open)(name)?.into())
        }
        (_, Some(file)) => Task::Replay(saved(file)?),
        _ => Task::Panel(Panel::bind(args.port).await?),
    };
    let quit = signals::cancel_on_signal();
    let refused = |Refusal { exit, why }| {
        console::error(&why);
        exit
    };
    let server = match project.server(url, &args.app.command).await {
        Ok(server) => server,
        Err(refusal) => return Ok(refused(refusal)),
    };
    let exit = match quit.run_until_cancelled(project.open(server.clone(), &args.app)).await {
        Some(Ok(harness)) => {
            let harness = Arc::new(harness);
            let exit = carry_out(task, &harness, args, models, &quit).await;
            harness.close().await;
            exit
        }
        Some(Err(refusal)) => refused(refusal),
        None => Exit::Interrupted,
    };
    server.stop().await;
    Ok(exit)
}

/// These inputs are known only once the settings have been read.
fn refuse_to_replace_inputs(args: &Dev, project: &Project) -> Result<(), String> {
    let inputs = project.inputs(&args.app);
    let is_input = |output: &&PathBuf| inputs.iter().any(|input| clashes::is_same_file(input, output));
    match args.json.iter().flatten().chain(&args.save).find(is_input) {
        Some(output) => Err(format!(
            "--save or --json would write over {}, which the run reads; give it another name",
            output.display()
        )),
        None => Ok(()),
    }
}

fn saved(file: &Path) -> Result<Record, String> {
    let name = file.display();
    let record = Record::read(&files::read(file, LARGEST_CONVERSATION)?)
        .map_err(|why| format!("{name} cannot be replayed: {why}"))?;
    if !record.has_script_that_ran() {
        return Err(format!("{name} holds no script that ran, so its replay could never fail"));
    }
    Ok(record)
}

async fn carry_out(
    task: Task<'_>,
    harness: &Arc<Harness>,
    args: &Dev,
    models: Models,
    quit: &CancellationToken,
) -> Exit {
    let (screen, mode) = (Screen::default(), args.mode.unwrap_or(harness.settings.default_test_mode));
    let conversation = |mode: Mode| Conversation::new(harness, &screen, mode);
    let ending = match task {
        Task::Panel(panel) => {
            let is_first = std::cell::Cell::new(true);
            let offer = |link: &str| match is_first.replace(false) {
                true => console::print(&format!("Open the panel: {link}\nThe link works once. Ctrl-C ends the panel.")),
                false => console::print(&format!("For another browser: {link}")),
            };
            panel.serve(harness.clone(), mode, models, offer, quit).await;
            return Exit::Interrupted;
        }
        Task::Prompt(prompt, model) => {
            transcript::shown(&screen, conversation(mode).run(&model, prompt, Choices::from(&harness.settings), quit))
                .await
        }
        Task::Replay(saved) => transcript::shown(&screen, conversation(saved.mode).replay(&saved, quit)).await,
    };
    let record = &screen.board().record;
    let exit = match ending {
        Ending::Stopped => Exit::Interrupted,
        _ if !record.failures.is_empty() => Exit::Failed,
        Ending::Finished | Ending::StepLimit => Exit::Passed,
        Ending::NotInDevelopment => Exit::Blocked,
        Ending::Failed => Exit::TesterFailed,
    };
    if write(record, args) { exit } else { exit.min(Exit::TesterFailed) }
}

/// Whether everything was written.
fn write(record: &Record, args: &Dev) -> bool {
    let mut is_complete = true;
    match args.json {
        Some(None) => is_complete = console::print_json_lines(&[serde_json::json!(record)]),
        _ => console::print(&transcript::closing(record)),
    }
    for path in args.json.iter().flatten().chain(&args.save) {
        let text = serde_json::to_string_pretty(record).unwrap_or_default() + "\n";
        match files::save(path, text.as_bytes()) {
            Ok(()) => console::note(&format!("Saved: {}", path.display())),
            Err(why) => {
                console::error(&why);
                is_complete = false;
            }
        }
    }
    is_complete
}

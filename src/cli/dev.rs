//! `dev`: the panel, one run, or a replay.

use super::args::DevArgs;
use super::error::{Error, Result};
use super::exit::Exit;
use super::{console, dev_junit, environment, file_conflicts, files, log, settings, signals, transcript};
use crate::harness::conversation::{Conversation, PromptOptions, RunStatus, SharedConversation, Transcript};
use crate::harness::panel::{Models, Panel};
use crate::harness::{Harness, Mode};
use crate::llm::{self, Cache, Model};
use crate::mcp::Project;
use crate::secret::EnvVars;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio_util::sync::CancellationToken;

const LARGEST_CONVERSATION: u64 = 256 << 20;

enum DevTask<'a> {
    Panel(Panel),
    Prompt(&'a str, Box<Model>),
    Replay(Transcript),
}

pub async fn dev(args: &DevArgs, env: EnvVars) -> Result<Exit> {
    let url = crate::case::read_url(&args.url).map_err(Error::usage)?;
    let app = settings::app(&args.app, &env);
    let project = Project::read(&app, &url)?;
    log::start(&project.redactor);
    let offered: Vec<_> =
        environment::text("CHATBOT_MODEL").into_iter().chain(project.settings.models.clone()).collect();
    let open = Box::new(move |name: &str| {
        let settings = llm::ModelSettings::named(name.trim(), &env);
        settings.and_then(|settings| Model::new(settings, Cache::new(None))).map_err(|error| error.to_string())
    });
    let models = Models { offered, open };
    // A mistake in the call is found before a server is started.
    refuse_to_replace_inputs(args, &project)?;
    let task = match (&args.prompt, &args.replay) {
        (Some(prompt), _) if prompt.trim().is_empty() => {
            return Err(Error::usage("The prompt is empty. Say in it what to test."));
        }
        (Some(prompt), _) => {
            let name = models.offered.first().ok_or_else(|| {
                Error::usage("--prompt needs a language model. To choose one, set CHATBOT_MODEL to vendor/model.")
            })?;
            DevTask::Prompt(prompt, (models.open)(name).map_err(Error::usage)?.into())
        }
        (_, Some(file)) => DevTask::Replay(read_replay(file)?),
        _ => DevTask::Panel(Panel::bind(args.port).await.map_err(Error::usage)?),
    };
    let quit = signals::cancel_on_signal();
    let server = project.start_server(url, &app.command).await?;
    let exit = match quit.run_until_cancelled(project.open(server.clone())).await {
        Some(Ok(harness)) => {
            let harness = Arc::new(harness);
            let exit = run_task(task, &harness, args, models, &quit).await;
            harness.close().await;
            exit
        }
        Some(Err(error)) => console::fail(&error.into()),
        None => Exit::Interrupted,
    };
    server.stop().await;
    Ok(exit)
}

/// These inputs are known only once the settings have been read.
fn refuse_to_replace_inputs(args: &DevArgs, project: &Project) -> Result<()> {
    let inputs = project.inputs();
    let is_input = |output: &&PathBuf| inputs.iter().any(|input| file_conflicts::is_same_file(input, output));
    match args.json.iter().flatten().chain(&args.save).chain(&args.junit).find(is_input) {
        Some(output) => Err(Error::Usage(format!(
            "--save, --json or --junit would write over {}, which the run reads. Give the output another name.",
            output.display()
        ))),
        None => Ok(()),
    }
}

fn read_replay(file: &Path) -> Result<Transcript> {
    let name = file.display();
    let record = Transcript::read(&crate::job::files::read(file, LARGEST_CONVERSATION)?)
        .map_err(|why| Error::Usage(format!("{name} cannot be replayed: {why}")))?;
    if !record.has_script_that_ran() {
        return Err(Error::Usage(format!("{name} holds no script that ran, so its replay could never fail.")));
    }
    Ok(record)
}

async fn run_task(
    task: DevTask<'_>,
    harness: &Arc<Harness>,
    args: &DevArgs,
    models: Models,
    quit: &CancellationToken,
) -> Exit {
    let (shared, mode) = (SharedConversation::default(), args.mode.unwrap_or(harness.settings.default_test_mode));
    let conversation = |mode: Mode| Conversation::new(harness, &shared, mode);
    let ending = match task {
        DevTask::Panel(panel) => {
            let is_first = std::cell::Cell::new(true);
            let offer = |link: &str| match is_first.replace(false) {
                true => console::print(&format!("Open the panel: {link}\nThe link works once. Ctrl-C ends the panel.")),
                false => console::print(&format!("For another browser: {link}")),
            };
            panel.serve(harness.clone(), mode, models, offer, quit).await;
            return Exit::Interrupted;
        }
        DevTask::Prompt(prompt, model) => {
            transcript::print_steps(
                &shared,
                conversation(mode).run(&model, prompt, PromptOptions::from(&harness.settings), quit),
            )
            .await
        }
        DevTask::Replay(read_replay) => {
            transcript::print_steps(&shared, conversation(read_replay.mode).replay(&read_replay, quit)).await
        }
    };
    let record = &shared.state().record.clone();
    let exit = match ending {
        RunStatus::Stopped => Exit::Interrupted,
        _ if !record.failures.is_empty() => Exit::Failed,
        RunStatus::Finished | RunStatus::StepLimit => Exit::Passed,
        RunStatus::NotInDevelopment => Exit::Blocked,
        RunStatus::Failed => Exit::TesterFailed,
    };
    let mut is_complete = write(record, args);
    if let Some(path) = &args.save {
        // It is saved before the replay too, so that nothing is lost if that is killed.
        is_complete &= save(path, &record.to_json());
        if args.prompt.is_some() && is_complete && args.json.as_ref() != Some(&args.save) {
            let test = harness.test_of(record, quit).await;
            is_complete = files::save(path, test.to_json().as_bytes()).inspect_err(|why| console::error(why)).is_ok();
            test.replay_note().inspect(|note| console::note(note));
        }
    }
    if is_complete { exit } else { exit.min(Exit::TesterFailed) }
}

/// Whether everything was written.
fn write(record: &Transcript, args: &DevArgs) -> bool {
    let mut is_complete = true;
    match args.json {
        Some(None) => is_complete = console::print_json_lines(&[serde_json::json!(record)]),
        _ => console::print(&transcript::summary(record)),
    }
    for path in args.json.iter().flatten().filter(|path| Some(*path) != args.save.as_ref()) {
        is_complete &= save(path, &record.to_json());
    }
    if let Some(path) = &args.junit {
        let name =
            args.replay.as_ref().or(args.save.as_ref()).and_then(|file| file.file_stem()).unwrap_or("dev".as_ref());
        let xml = dev_junit::report(record, &name.to_string_lossy()).inspect_err(|why| console::error(why));
        is_complete &= xml.is_ok_and(|xml| save(path, &xml));
    }
    is_complete
}

fn save(path: &Path, text: &str) -> bool {
    let saved = files::save(path, text.as_bytes()).inspect_err(|why| console::error(why));
    saved.inspect(|()| console::note(&format!("Saved: {}", path.display()))).is_ok()
}

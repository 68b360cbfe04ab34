//! `doctor`: tries each thing that a run may need, and says how to mend what does not work.

use super::exit::Exit;
use super::flags::JudgeFlags;
use super::{console, settings, signals};
use crate::assertion::{Expectation, JudgeInput, expected_answer};
use crate::browser::{self, PageOptions};
use crate::judge::Judge;
use crate::net;
use crate::reply::Reply;
use crate::report::for_terminal;
use crate::secret::{EnvVars, Redactor};
use crate::tracker::TrackerHosts;
use crate::verdict::ItemVerdict;
use secrecy::ExposeSecret;
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(20);

/// It draws in the blank page that every window starts with, so there is no page to wait for.
const DRAW_SCRIPT: &str = "globalThis.agent = { draw: () => !!(document.body.innerHTML = '<button>Text</button>') };";

enum Status {
    Works(String),
    /// Only some uses need it.
    Absent(&'static str),
}

type CheckResult = Result<Status, Box<dyn std::error::Error>>;

pub async fn doctor(env: &EnvVars) -> Exit {
    let (redactor, mut exit) = (Redactor::new(&env.always_hidden()), Exit::Passed);
    let mut print_status = |subject: &str, checked: CheckResult| {
        let (mark, text) = match checked {
            Ok(Status::Works(text)) => ("ok", text),
            Ok(Status::Absent(text)) => ("-", text.into()),
            Err(why) => {
                exit = Exit::TesterFailed;
                ("FAILED", why.to_string())
            }
        };
        console::print(&for_terminal(&redactor.redact(&format!("{mark:<7} {subject:<13} {text}"))));
    };
    let checks = async {
        print_status("Browser", browser(&redactor).await);
        print_status("git", git().await);
        print_status("GitHub", github(env).await);
        let azure = env
            .token("AZURE-DEVOPS-TOKEN")
            .map(|_| Status::Works("A token is set. It is first tried when you test a work item.".into()));
        print_status(
            "Azure DevOps",
            Ok(azure.unwrap_or(Status::Absent("AZURE_DEVOPS_TOKEN is not set. You need it only to test work items."))),
        );
        print_status("Results", results(env).await);
        print_status("Judge", judge(env).await);
    };
    if signals::cancel_on_signal().run_until_cancelled(checks).await.is_none() { Exit::Interrupted } else { exit }
}

async fn browser(redactor: &Redactor) -> CheckResult {
    let provider = settings::browser(false);
    let browser = provider.new_browser(redactor).await?;
    let draw = async {
        let page = browser.new_page(PageOptions { script: DRAW_SCRIPT, ..PageOptions::default() }).await?;
        page.frames()?.first().ok_or(browser::Error::Gone)?.call::<bool>("draw", serde_json::Value::Null).await?;
        page.small_screenshot(None).await
    };
    let drawn = draw.await;
    browser.advice().map_or(drawn, |advice| Err(browser::Error::Launch(advice.into())))?;
    browser.close().await;
    Ok(Status::Works(format!("{} starts and draws a page.", provider.launch_options(redactor)?.source)))
}

async fn git() -> CheckResult {
    let output =
        tokio::time::timeout(TIMEOUT, tokio::process::Command::new("git").arg("--version").kill_on_drop(true).output())
            .await;
    Ok(match output {
        Ok(Ok(output)) if output.status.success() => {
            Status::Works(String::from_utf8_lossy(&output.stdout).trim().into())
        }
        _ => Status::Absent("It is not installed. You need it only to store results in a repository."),
    })
}

async fn github(env: &EnvVars) -> CheckResult {
    let Some(token) = env.github_token() else {
        return Ok(Status::Absent("GITHUB_TOKEN is not set. To test issues, you need it or a `gh` that is signed in."));
    };
    let api = TrackerHosts::from_env(env)?.github_api();
    let client = net::client().timeout(TIMEOUT).build().map_err(|error| net::cause(&error))?;
    // Every kind of token may ask this.
    let asked = client
        .get(format!("{}/rate_limit", api.as_str().trim_end_matches('/')))
        .bearer_auth(token.expose_secret())
        .send()
        .await;
    match asked.map_err(|error| format!("{api} cannot be reached: {}", net::cause(&error)))?.status().as_u16() {
        // A server with no rate limit has no such page, but has checked the token.
        200 | 404 => Ok(Status::Works(format!("{api} accepts the token."))),
        status => Err(format!("{api} answered {status}. Check that GITHUB_TOKEN is right and has not expired.").into()),
    }
}

async fn results(env: &EnvVars) -> CheckResult {
    match (settings::history(None).histories(env)?.first(), env.text("CHATBOT-RESULTS-REPO")) {
        (Some(history), _) => match history.check().await {
            Ok(()) => Ok(Status::Works(format!("{history} can be read."))),
            Err(error) => Err(format!("{history} cannot be read: {error}.").into()),
        },
        (None, Some(_)) => {
            Err("CHATBOT_RESULTS_REPO is set, but nothing is stored without CHATBOT_RESULTS_GITHUB_TOKEN.".into())
        }
        (None, None) => {
            Ok(Status::Absent("CHATBOT_RESULTS_REPO is not set. You need it only for a shared history of results."))
        }
    }
}

async fn judge(env: &EnvVars) -> CheckResult {
    let Some(model) = settings::judge(&JudgeFlags { judge: None, no_cache: true }).model(env)? else {
        return Ok(Status::Absent(
            "CHATBOT_MODEL is not set, so replies are judged on this machine. `dev` needs a model.",
        ));
    };
    let expect = Expectation::of(&expected_answer::KIND, ["At nine.".into()]);
    let reply = Reply { text: "We open at 9am.".into(), ..Reply::default() };
    let output = Judge::Llm(&model)
        .judge(&[JudgeInput::new("When do you open?", &expect, &reply)], &Redactor::default(), &|_| {})
        .await;
    match output.replies.iter().all(|reply| reply.assessment.judgement.verdict != ItemVerdict::Blocked) {
        true => Ok(Status::Works(format!("{} gave a verdict.", model.name()))),
        false => Err(output.notes.concat().into()),
    }
}

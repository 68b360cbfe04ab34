//! `doctor`: tries each thing that a run may need, and says how to mend what does not work.

use super::args::Judging;
use super::exit::Exit;
use super::{console, environment, judges, services, signals};
use crate::browser::{Browser, PageOptions};
use crate::case::{Expectation, Term};
use crate::judge::{Judge, Kind, Matter};
use crate::net;
use crate::report::for_terminal;
use crate::result::{ItemVerdict, Reply};
use crate::secret::{Redactor, Vault};
use secrecy::ExposeSecret;
use std::time::{Duration, Instant};

const LIMIT: Duration = Duration::from_secs(20);

enum Finding {
    Works(String),
    /// Only some uses need it.
    Absent(&'static str),
}

type Checked = Result<Finding, String>;

pub async fn doctor(vault: &Vault) -> Exit {
    let (redactor, mut exit) = (Redactor::new(&vault.always_hidden()), Exit::Passed);
    let mut tell = |subject: &str, checked: Checked| {
        let (mark, text) = match checked {
            Ok(Finding::Works(text)) => ("ok", text),
            Ok(Finding::Absent(text)) => ("-", text.into()),
            Err(why) => {
                exit = Exit::TesterFailed;
                ("FAILED", why)
            }
        };
        console::print(&for_terminal(&redactor.redact(&format!("{mark:<7} {subject:<13} {text}"))));
    };
    let checks = async {
        tell("Browser", browser(&redactor).await);
        tell("git", git().await);
        tell("GitHub", github(vault).await);
        let azure = vault
            .token("AZURE-DEVOPS-TOKEN")
            .map(|_| Finding::Works("a token is set; it is first tried on a work item".into()));
        tell(
            "Azure DevOps",
            Ok(azure.unwrap_or(Finding::Absent("AZURE_DEVOPS_TOKEN is not set; only work items need it"))),
        );
        tell("Results", results(vault).await);
        tell("Judge", judge(vault).await);
    };
    if signals::cancel_on_signal().run_until_cancelled(checks).await.is_none() { Exit::Interrupted } else { exit }
}

async fn browser(redactor: &Redactor) -> Checked {
    let start = async {
        let options = environment::launch_options(false, redactor)?;
        let browser = Browser::launch(&options).await?;
        let draw = async {
            let page =
                browser.new_page(PageOptions { script: crate::widget::SCRIPT, ..PageOptions::default() }).await?;
            page.navigate("data:text/html,<button>Text</button>", LIMIT).await?.ok();
            // Nothing can be drawn while one document gives way to the next.
            let deadline = Instant::now() + LIMIT;
            while page.is_loading() && Instant::now() < deadline {
                tokio::time::sleep(Duration::from_millis(25)).await;
            }
            page.glimpse().await
        };
        let drawn = draw.await;
        browser.advice().map_or(drawn, |advice| Err(crate::browser::Error::Launch(advice.into())))?;
        browser.close().await;
        Ok(Finding::Works(format!("{} starts and draws a page", options.source)))
    };
    start.await.map_err(|error: crate::browser::Error| error.to_string())
}

async fn git() -> Checked {
    let output =
        tokio::time::timeout(LIMIT, tokio::process::Command::new("git").arg("--version").kill_on_drop(true).output())
            .await;
    Ok(match output {
        Ok(Ok(output)) if output.status.success() => {
            Finding::Works(String::from_utf8_lossy(&output.stdout).trim().into())
        }
        _ => Finding::Absent("it is not installed; only a results repository needs it"),
    })
}

async fn github(vault: &Vault) -> Checked {
    let Some(token) = vault.github_token() else {
        return Ok(Finding::Absent("GITHUB_TOKEN is not set; only issues need it, or a `gh` that is signed in"));
    };
    let api = services::hosts(vault)?.github_api();
    let client = net::client().timeout(LIMIT).build().map_err(|error| net::cause(&error))?;
    // Every kind of token may ask this.
    let asked = client
        .get(format!("{}/rate_limit", api.as_str().trim_end_matches('/')))
        .bearer_auth(token.expose_secret())
        .send()
        .await;
    match asked.map_err(|error| format!("{api} cannot be reached: {}", net::cause(&error)))?.status().as_u16() {
        // A server with no rate limit has no such page, but has checked the token.
        200 | 404 => Ok(Finding::Works(format!("{api} takes the token"))),
        status => Err(format!("{api} answered {status}; check GITHUB_TOKEN")),
    }
}

async fn results(vault: &Vault) -> Checked {
    match (
        services::histories(None, true, &services::hosts(vault)?, vault).first(),
        environment::text("CHATBOT-RESULTS-REPO"),
    ) {
        (Some(place), _) => place.check().await.map(|()| Finding::Works(format!("{place} can be read"))),
        (None, Some(_)) => {
            Err("CHATBOT_RESULTS_REPO is set, but nothing is stored without CHATBOT_RESULTS_GITHUB_TOKEN".into())
        }
        (None, None) => Ok(Finding::Absent("CHATBOT_RESULTS_REPO is not set; only a shared history needs it")),
    }
}

async fn judge(vault: &Vault) -> Checked {
    let Some(model) = judges::model(&Judging { judge: None, no_cache: true }, vault)? else {
        return Ok(Finding::Absent("CHATBOT_MODEL is not set, so replies are judged on this machine; `dev` needs it"));
    };
    let expect = Expectation { expected_answer: Some(Term::One("At nine.".into())), ..Expectation::default() };
    let reply = Reply { text: "We open at 9am.".into(), ..Reply::default() };
    let ruled = Judge::Llm(&model)
        .rule(
            &[Matter { message: "When do you open?", reply: &reply, kind: Kind::Answer(&expect) }],
            &Redactor::default(),
            &|_| {},
        )
        .await;
    match ruled.rulings.iter().all(|ruling| ruling.judgement.verdict != ItemVerdict::Blocked) {
        true => Ok(Finding::Works(format!("{} gave a verdict", model.name()))),
        false => Err(ruled.notes.concat()),
    }
}

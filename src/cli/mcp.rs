//! `mcp`: gives the protocol's server what the flags and the variables set up. Standard output is the protocol's alone.

use super::app::{Project, Refusal, holds_sign_in};
use super::args::Mcp;
use super::exit::Exit;
use super::targets::{self, Target};
use super::{console, environment, judges, log, run, services, signals};
use crate::harness::{AppServer, Harness, SIGN_IN};
use crate::job::{Finished, Job, Observer, Redacting};
use crate::mcp::{self, Host, Subject};
use crate::secret::{Redactor, Vault};
use std::sync::Arc;
use tokio_util::sync::CancellationToken;
use url::Url;

struct Environment {
    args: Mcp,
    /// The server that the command line named.
    server: Option<Arc<AppServer>>,
}

pub async fn serve(args: Mcp, vault: &Vault) -> Result<Exit, String> {
    judges::choose(&args.judging, judges::model(&args.judging, vault)?.as_ref(), vault)?;
    let url = args.url.as_deref().map(crate::case::read_url).transpose()?;
    let (quit, mut server) = (signals::cancel_on_signal(), None);
    match &url {
        Some(url) => {
            let project = Project::read(&args.app, url, vault)?;
            log::start(&project.redactor);
            server = Some(project.server(url.clone(), &args.app.command).await.map_err(|refusal| refusal.why)?);
        }
        None if !args.app.command.is_empty() => {
            return Err("a command after -- needs the URL at which it serves".into());
        }
        None => log::start(&Redactor::new(&vault.always_hidden())),
    }
    let first_app = async |host: &Environment| host.open(url?).await.inspect_err(|why| console::error(why)).ok();
    let served = mcp::serve(Environment { args, server: server.clone() }, first_app, quit.child_token()).await;
    if let Some(server) = server {
        server.stop().await;
    }
    served.map(|()| if quit.is_cancelled() { Exit::Interrupted } else { Exit::Passed })
}

impl Host for Environment {
    /// The settings are read anew, since the agent may just have written them.
    async fn open(&self, url: Url) -> Result<Harness, String> {
        let project = Project::read(&self.args.app, &url, &environment::vault())?;
        let started = self
            .server
            .clone()
            .filter(|server| !self.args.app.command.is_empty() && server.url.origin() == url.origin());
        let open = async {
            let server = match started {
                Some(server) => server,
                None => project.server(url.clone(), &[]).await?,
            };
            let harness = project.open(server, &self.args.app).await?;
            if harness.server.url != url {
                harness
                    .navigate(Some(url.as_str()))
                    .await
                    .map_err(|error| harness.redactor.redact(&error.to_string()))?;
            }
            Ok(harness)
        };
        open.await.map_err(|refusal: Refusal| refusal.why)
    }

    async fn test(
        &self,
        subject: Subject,
        dry_run: bool,
        observer: &dyn Observer,
        cancel: &CancellationToken,
    ) -> Result<Finished, String> {
        let (mut vault, judging) = (environment::vault(), &self.args.judging);
        let hosts = services::hosts(&vault)?;
        let targets = match subject {
            // What is wrong with a case would be told in the file's own words.
            Subject::Target(file) if holds_sign_in(file.as_ref()) => return Err(format!("{file} is {SIGN_IN}.")),
            Subject::Target(target) => targets::load(&[target.into()], &hosts)?,
            Subject::Case(case) => {
                vec![Target::Cases(targets::from_text("case", &case.to_string()))]
            }
        };
        for target in &targets {
            if let Target::Cases(jobs) = target {
                jobs.iter().try_for_each(|job| check(job, &vault))?;
            }
        }
        let model = judges::model(judging, &vault)?;
        let (judge, histories) =
            (&judges::choose(judging, model.as_ref(), &vault)?, &services::histories(None, true, &hosts, &vault));
        let mut conduct = run::Conduct { dry_run, ..run::Conduct::default() };
        conduct.way.headed = self.args.app.headed;
        let session = run::Session { conduct, histories, judge, model: model.as_ref() };
        let (batches, redactor) =
            session.gather(targets, &mut vault, cancel).await?.ok_or("The call was cancelled.")?;
        Ok(session.carry_out(&batches, &vault, &redactor, &Redacting(observer, &redactor), cancel).await)
    }
}

/// An agent may have been told what to ask for by a page, so it may name only the secrets that a ticket may.
fn check(job: &Job, vault: &Vault) -> Result<(), String> {
    if let Some(invalid) = &job.invalid {
        return Err([vec![invalid.detail.clone()], invalid.evidence.clone()].concat().join("\n"));
    }
    let refusal = job.case.credentials.as_ref().and_then(|credentials| {
        let unlisted =
            "It gets a password only when `CHATBOT_ALLOWED_HOSTS` is set; ask the user to list their hosts in it.";
        vault.refusal(&credentials.password_env).or_else(|| vault.allowed_hosts().allows_all().then(|| unlisted.into()))
    });
    refusal.map_or(Ok(()), |refusal| Err(format!("An agent's case follows the rules for tickets. {refusal}")))
}

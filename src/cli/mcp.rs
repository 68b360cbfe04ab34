//! `mcp`: starts the protocol's server. Standard output belongs to the protocol, so nothing is printed there.

use super::args::McpArgs;
use super::error::{Error, Result};
use super::exit::Exit;
use super::{console, log, settings, signals};
use crate::job::{AccessSettings, RunSettings};
use crate::mcp::{self, McpSettings, Project};
use crate::secret::{EnvVars, Redactor};
use std::rc::Rc;

pub async fn serve(args: &McpArgs, mut env: EnvVars) -> Result<Exit> {
    let (judge, mut app) = (settings::judge(&args.judge), settings::app(&args.app, &env));
    // A judge that cannot work is an error now, and not at the first call.
    judge.model(&env)?;
    let url = args.url.as_deref().map(crate::case::read_url).transpose().map_err(Error::usage)?;
    let access = app.access()?.clone();
    // An agent chooses the hosts, as a ticket does, so only those that the user named get the sign-in and the headers.
    let run_access = if app.hosts.allows_all() {
        app.access_origins = Some(url.iter().map(url::Url::origin).collect());
        env.set("CHATBOT_HEADERS", None);
        if access.is_privileged() {
            console::note(
                "warning: Without CHATBOT_ALLOWED_HOSTS, only the app on the command line gets the saved sign-in, the \
                 headers and --allow-local-network. List your own hosts in it to use them in test_chatbot and open_app.",
            );
        }
        AccessSettings { proxy: args.app.access.proxy.clone(), ..AccessSettings::default() }
    } else {
        AccessSettings { state: access.network.state.clone(), ..settings::access(&args.app.access, None)? }
    };
    let run = RunSettings {
        judge: Some(judge),
        history: settings::history(None),
        access: Some(run_access),
        ..RunSettings::new(app.browser.clone())
    };
    let (settings, quit) = (Rc::new(McpSettings { run, app, env }), signals::cancel_on_signal());
    let first_app = match url {
        Some(url) => {
            let project = Project::read(&settings.app, &url)?;
            log::start(&project.redactor);
            let server = project.start_server(url, &settings.app.command).await?;
            Some((project, server))
        }
        None if !settings.app.command.is_empty() => {
            return Err(Error::usage(
                "A command after -- needs the URL at which it serves the app. Give that URL before --.",
            ));
        }
        None => {
            log::start(&Redactor::new(&[settings.env.always_hidden(), access.secrets()].concat()));
            None
        }
    };
    let server = first_app.as_ref().map(|(_, server)| server.clone());
    let served = mcp::serve(settings.clone(), first_app, quit.child_token()).await;
    if let Some(server) = server {
        server.stop().await;
    }
    served?;
    Ok(if quit.is_cancelled() { Exit::Interrupted } else { Exit::Passed })
}

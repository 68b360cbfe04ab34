//! What must hold before a case may open its page.

use super::{Job, RunContext, files};
use crate::case::Action;
use crate::checks;
use crate::result::{Stop, StopCause};
use crate::secret::EnvVars;
use crate::widget::Login;
use secrecy::SecretString;

const LARGEST_UPLOAD: u64 = 10 << 20;

/// Gives the login to use, if the case needs one.
pub fn check(job: &Job, context: &RunContext) -> Result<Option<Login>, Stop> {
    if let Some(invalid) = &job.invalid {
        return Err(invalid.clone());
    }
    if checks::planned(&job.case).next().is_none() {
        let why = "`skip` leaves nothing to test. Take a category out of it, or add questions.".into();
        return Err(Stop::invalid_case(&job.source.id, vec![why]));
    }
    if let Some(refusal) = context.env.allowed_hosts().refusal(&job.case.url) {
        return Err(Stop::new(StopCause::Case, format!("The page was not opened: {refusal}.")));
    }
    job.check_uploads().map_err(|detail| Stop::new(StopCause::Case, detail))?;
    // Whoever edits a ticket would otherwise choose where these go.
    let keep_from_ticket = |what: &str| match job.source.kind.is_ticket() && context.env.allowed_hosts().allows_all() {
        true => Err(Stop::new(
            StopCause::Case,
            format!(
                "A ticket chose this page, so it gets {what} only when `CHATBOT_ALLOWED_HOSTS` is set. List your own hosts in it where the test runs; in the Action, that is the input `allowed-hosts`."
            ),
        )),
        false => Ok(()),
    };
    if !context.access.headers.is_empty() {
        keep_from_ticket("extra headers")?;
    }
    if context.access.allows_local_network {
        keep_from_ticket("access to the local network")?;
    }
    if context.access.state.is_some() {
        keep_from_ticket("a saved sign-in")?;
    }
    // A saved sign-in leaves no form to fill in.
    let Some(credentials) = job.case.credentials.as_ref().filter(|_| context.access.state.is_none()) else {
        return Ok(None);
    };
    let Some(password) = job.password(context.env)? else {
        let name = &credentials.password_env;
        let detail = format!(
            "`password_env` names the variable `{name}`, which has no value. Set it, as `{}` in a shell.",
            name.replace('-', "_")
        );
        return Err(Stop::new(StopCause::Case, detail));
    };
    keep_from_ticket("a password")?;
    Ok(Some(Login { username: credentials.username.clone(), password }))
}

impl Job {
    /// The error is a sentence or two.
    pub fn check_uploads(&self) -> Result<(), String> {
        for step in self.case.steps() {
            let Action::Upload { path, .. } = &step.action else { continue };
            if !self.may_name_files() {
                return Err(format!("The step \"{}\" uploads a file, which only a local case file may do.", step.name));
            }
            let read = files::read(path.as_ref(), LARGEST_UPLOAD);
            read.map_err(|error| format!("The step \"{}\" has no file to upload. {error}", step.name))?;
        }
        Ok(())
    }

    /// The value of the secret that the case names, if it may name it.
    pub fn password(&self, env: &EnvVars) -> Result<Option<SecretString>, Stop> {
        let Some(name) = self.case.credentials.as_ref().map(|credentials| &credentials.password_env) else {
            return Ok(None);
        };
        match env.refusal(name).filter(|_| self.source.kind.is_ticket()) {
            Some(refusal) => Err(Stop::new(StopCause::Case, refusal)),
            None => Ok(env.get(name)),
        }
    }
}

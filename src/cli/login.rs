//! `login`: a window to sign in by hand, and the file that keeps the sign-in.

use super::error::{Error, Result};
use super::exit::Exit;
use super::flags::AccessFlags;
use super::{console, settings, signals};
use crate::browser::{self, Browser, PageOptions, SavedState};
use crate::secret::{EnvVars, Redactor};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::oneshot;
use url::Url;

const LOAD_TIMEOUT: Duration = Duration::from_secs(60);
const LONGEST_WAIT: Duration = Duration::from_secs(30 * 60);
/// A window that has been closed cannot be read, so it is read all along.
const POLL: Duration = Duration::from_millis(300);

pub async fn login(address: &str, file: &Path, flags: &AccessFlags, env: &EnvVars) -> Result<Exit> {
    let url = crate::case::read_url(address).map_err(Error::usage)?;
    let settings = settings::with_access(flags, None, true)?;
    let access = Arc::new(settings.access.unwrap_or_default().resolve(env)?);
    let redactor = Redactor::new(&[env.always_hidden(), access.secrets()].concat());
    let unwritable = |source| Error::Write { path: file.into(), source };
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // The folder is tried now, so that no sign-in is in vain.
    std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).map_err(unwritable)?;
    let unsaved = |why: &str| redactor.redact(&format!("{}. Nothing was saved.", why.trim_end_matches('.')));
    let (script, hosts, home) = (crate::widget::SCRIPT, env.allowed_hosts(), Some(url.origin()));
    let options = PageOptions { script, hosts, access, home, ..PageOptions::default() };
    let signing_in = async { sign_in_manually(settings.browser.new_browser(&redactor).await?, options, &url).await };
    let state =
        match signals::cancel_on_signal().run_until_cancelled(tokio::time::timeout(LONGEST_WAIT, signing_in)).await {
            Some(Ok(Ok(Ok(state)))) if state.is_empty() => Err(Error::Blocked(unsaved(
                "The site has set no cookie and no storage, so there is no sign-in to keep",
            ))),
            Some(Ok(Ok(Ok(state)))) => Ok(state),
            Some(Ok(Ok(Err(why)))) => Err(Error::Blocked(unsaved(&format!("{url} did not load: {why}")))),
            Some(Ok(Err(error))) => Err(Error::Tester(unsaved(&error.to_string()))),
            Some(Err(_)) => Err(Error::Blocked(unsaved("The sign-in was not finished within 30 minutes"))),
            None => Err(Error::Interrupted(unsaved("The sign-in was interrupted"))),
        }?;
    crate::atomic::write_private(file, format!("{:#}\n", serde_json::json!(state)).as_bytes()).map_err(unwritable)?;
    console::print(&format!("Saved {0} ({state}). Use it with --state {0}, and keep it out of git.", file.display()));
    Ok(Exit::Passed)
}

/// The inner error is why the page did not load.
async fn sign_in_manually(
    browser: Browser,
    options: PageOptions,
    url: &Url,
) -> browser::Result<std::result::Result<SavedState, String>> {
    let page = browser.new_page(options).await?;
    let loaded = page.navigate(url.as_str(), LOAD_TIMEOUT).await?;
    if let Some(why) = page.take_refusal().or(loaded.err()) {
        return Ok(Err(why));
    }
    console::note(
        "Sign in in the browser's window. When you see the page with the chat, press Enter here or close the window.",
    );
    let (pressed, mut enter) = oneshot::channel();
    std::thread::spawn(move || {
        std::io::stdin().read_line(&mut String::new()).is_ok_and(|size| size > 0).then(|| pressed.send(()))
    });
    let mut state = SavedState::default();
    loop {
        let is_last = enter.try_recv().is_ok();
        if matches!(page.note_state(&mut state).await, Err(browser::Error::Closed)) || is_last {
            browser.close().await;
            return Ok(Ok(state));
        }
        tokio::time::sleep(POLL).await;
    }
}

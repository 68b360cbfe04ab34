//! `login`: a window to sign in by hand, and the file that keeps the sign-in.

use super::access::Way;
use super::args::Reach;
use super::exit::Exit;
use super::{console, environment, signals};
use crate::browser::{self, Browser, PageOptions, SavedState};
use crate::secret::{Redactor, Vault};
use std::path::Path;
use std::time::Duration;
use tokio::sync::oneshot;
use url::Url;

const LOAD_LIMIT: Duration = Duration::from_secs(60);
const LONGEST_WAIT: Duration = Duration::from_secs(30 * 60);
/// A window that has been closed cannot be read, so it is read all along.
const POLL: Duration = Duration::from_millis(300);

pub async fn login(address: &str, file: &Path, reach: &Reach, vault: &Vault) -> Result<Exit, String> {
    let (url, way) = (crate::case::read_url(address)?, Way::read(reach, None, true, vault)?);
    let redactor = Redactor::new(&[vault.always_hidden(), way.access.secrets()].concat());
    let unwritable = |error| format!("cannot write {}: {error}", file.display());
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // The folder is tried now, so that no sign-in is in vain.
    std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).map_err(unwritable)?;
    let fail = |exit, why: &str| {
        console::error(&redactor.redact(&format!("{}. Nothing was saved.", why.trim_end_matches('.'))));
        Ok(exit)
    };
    let signing_in = tokio::time::timeout(LONGEST_WAIT, by_hand(&url, &way, &redactor));
    let state = match signals::cancel_on_signal().run_until_cancelled(signing_in).await {
        Some(Ok(Ok(Ok(state)))) if state.is_empty() => {
            return fail(Exit::Blocked, "the site has set no cookie and no storage");
        }
        Some(Ok(Ok(Ok(state)))) => state,
        Some(Ok(Ok(Err(why)))) => return fail(Exit::Blocked, &format!("{url} did not load: {why}")),
        Some(Ok(Err(error))) => return fail(Exit::TesterFailed, &error.to_string()),
        Some(Err(_)) => return fail(Exit::Blocked, "the sign-in was not finished in 30 minutes"),
        None => return fail(Exit::Interrupted, "interrupted"),
    };
    crate::atomic::write_private(file, format!("{:#}\n", serde_json::json!(state)).as_bytes()).map_err(unwritable)?;
    console::print(&format!("Saved {0} ({state}). Use it with --state {0}, and keep it out of git.", file.display()));
    Ok(Exit::Passed)
}

/// The inner error is why the page did not load.
async fn by_hand(url: &Url, way: &Way, redactor: &Redactor) -> browser::Result<Result<SavedState, String>> {
    let browser = Browser::launch(&way.launch_options(redactor)?).await?;
    let (script, hosts, access) = (crate::widget::SCRIPT, environment::vault().allowed_hosts(), way.access.clone());
    let page = browser
        .new_page(PageOptions { script, hosts, access, home: Some(url.origin()), ..PageOptions::default() })
        .await?;
    let loaded = page.navigate(url.as_str(), LOAD_LIMIT).await?;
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

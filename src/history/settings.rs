//! Works out which histories a run stores its results in, and which token goes to which.

use super::{History, Remote, Repository};
use crate::secret::EnvVars;
use crate::tracker::{AddressError, TrackerHosts};
use percent_encoding::percent_decode_str;
use secrecy::SecretString;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use url::Url;

/// A user name this long, with no password, is a token.
const SHORTEST_TOKEN: usize = 20;

#[derive(Default)]
pub struct HistorySettings {
    /// The folder or repository that `--results` names.
    pub location: Option<OsString>,
    /// Whether the repository in `CHATBOT_RESULTS_REPO` is used too.
    pub uses_results_repo: bool,
    /// How many settings the user's `GIT_CONFIG_COUNT` already passes to git.
    pub git_config_count: usize,
}

impl HistorySettings {
    pub fn histories(&self, env: &EnvVars) -> Result<Vec<History>, AddressError> {
        if self.location.is_none() && !self.uses_results_repo {
            return Ok(Vec::new());
        }
        let (server, token) = (TrackerHosts::from_env(env)?.github(), env.token("CHATBOT-RESULTS-GITHUB-TOKEN"));
        let repository = env.text("CHATBOT-RESULTS-REPO").map(|name| repository_url(name.trim(), &server));
        let home = repository.as_deref().and_then(|url| Url::parse(url).ok()).unwrap_or(server);
        let token = token.as_ref().map(|token| (&home, token));
        let repository = repository.filter(|_| token.is_some() && self.uses_results_repo).map(OsString::from);
        let locations = repository.iter().chain(&self.location);
        let mut histories: Vec<_> =
            locations.map(|written| history_at(written, token, self.git_config_count)).collect();
        histories.dedup_by_key(|history| history.to_string().trim_end_matches('/').trim_end_matches(".git").to_owned());
        Ok(histories)
    }
}

fn repository_url(name: &str, server: &Url) -> String {
    if name.contains(':') || name.starts_with(['/', '.']) {
        return name.to_owned();
    }
    let name = name
        .strip_prefix(server.host_str().unwrap_or_default())
        .and_then(|rest| rest.strip_prefix('/'))
        .unwrap_or(name);
    format!("{}/{}.git", server.as_str().trim_end_matches('/'), name.trim_end_matches('/').trim_end_matches(".git"))
}

/// `token` comes with the only address that it may be sent to.
fn history_at(written: &OsStr, token: Option<(&Url, &SecretString)>, inherited_settings: usize) -> History {
    let (address, path) = (written.to_string_lossy(), Path::new(written));

    let remote = |url: String, login| History::Git(Repository::new(Remote { url, login, inherited_settings }));
    if let Some(mut url) = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let own = match (url.username(), url.password()) {
            (user, Some(password)) => Some((decoded(user), decoded(password).into())),
            (token, None) if token.len() >= SHORTEST_TOKEN && token.contains(char::is_numeric) => {
                Some(("x-access-token".into(), decoded(token).into()))
            }
            _ => None,
        };
        let shared = token.filter(|(home, _)| home.origin() == url.origin());
        let login = own.or(shared.map(|(_, token)| ("x-access-token".into(), token.clone())));
        if login.is_some() {
            let _ = (url.set_password(None), url.set_username(""));
        }
        return remote(url.into(), login);
    }
    // As for git, `host:path` is SSH, and `C:\path` is not.
    let is_ssh = address.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']));
    if is_ssh && !path.exists() {
        return remote(address.into_owned(), None);
    }
    match std::path::absolute(path).ok().filter(|path| path.join("HEAD").is_file() && path.join("objects").is_dir()) {
        Some(bare) => remote(bare.to_string_lossy().into_owned(), None),
        None => History::Folder(path.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_may_be_named_in_the_usual_ways() {
        let server = Url::parse("https://github.com").unwrap();
        for name in ["org/results", "org/results.git", "github.com/org/results/", "https://github.com/org/results.git"]
        {
            assert_eq!(repository_url(name, &server), "https://github.com/org/results.git");
        }
    }

    #[test]
    fn the_token_goes_only_to_its_own_host_and_no_password_stays_in_a_url() {
        let (home, token) = (Url::parse("https://git.example/org/results").unwrap(), SecretString::from("t"));
        let read = |written: &str| match history_at(written.as_ref(), Some((&home, &token)), 0) {
            History::Git(Repository { remote, .. }) => {
                format!("{} {}", remote.url, remote.login.map_or("-".into(), |(user, _)| user))
            }
            History::Folder(_) => "a folder".into(),
        };
        assert_eq!(read("https://git.example/org/other"), "https://git.example/org/other x-access-token");
        assert_eq!(read("http://git.example/org/other"), "http://git.example/org/other -");
        assert_eq!(read("https://other.example/r"), "https://other.example/r -");
        assert_eq!(read("https://ci:pw@other.example/r"), "https://other.example/r ci");
        assert_eq!(read("https://pat_0123456789abcdefghij@other.example/r"), "https://other.example/r x-access-token");
        assert_eq!(read("https://org@other.example/r"), "https://org@other.example/r -");
        assert_eq!(read("git@git.example:org/r.git"), "git@git.example:org/r.git -");
        assert_eq!(["out/history", r"C:\history", "./a:b"].map(read), ["a folder"; 3]);
    }
}

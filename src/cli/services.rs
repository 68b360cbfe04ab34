//! Reads where the trackers and the histories are, and which token goes to which.

use super::environment::text;
use crate::history::{Place, Remote};
use crate::secret::Vault;
use crate::tracker::{Address, Hosts};
use percent_encoding::percent_decode_str;
use secrecy::SecretString;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use url::Url;

/// A user name this long, with no password, is a token.
const SHORTEST_TOKEN: usize = 20;
const GH_LIMIT: Duration = Duration::from_secs(10);

pub fn hosts(vault: &Vault) -> Result<Hosts, String> {
    let base = |name: &str| {
        let parse = |value: String| {
            Url::parse(value.trim())
                .ok()
                .filter(|url| matches!(url.scheme(), "http" | "https") && url.password().is_none())
        };
        let problem = || format!("{name} is not a plain http(s) address; write it as https://host/path");
        vault.text(name).map(|value| parse(value).ok_or_else(problem)).transpose()
    };
    Ok(Hosts {
        github_server: base("GITHUB_SERVER_URL")?,
        github_api: base("GITHUB_API_URL")?,
        azure: base("AZURE_DEVOPS_URL")?,
    })
}

/// Takes the token of `gh` when no variable holds one.
pub async fn borrow_token(address: &Address, vault: &mut Vault) {
    let Address::Issue(issue) = address else { return };
    if vault.github_token().is_some() {
        return;
    }
    let mut gh = tokio::process::Command::new("gh");
    gh.args(["auth", "token", "--hostname", &issue.host]).stdin(Stdio::null()).kill_on_drop(true);
    if let Ok(Ok(output)) = tokio::time::timeout(GH_LIMIT, gh.output()).await
        && output.status.success()
    {
        vault.set("GH-TOKEN", Some(String::from_utf8_lossy(&output.stdout).trim().into()));
    }
}

/// The results repository of the variables, unless `uses_variables` is false, and the place that `--results` names.
pub fn histories(flag: Option<&OsStr>, uses_variables: bool, hosts: &Hosts, vault: &Vault) -> Vec<Place> {
    let (server, token) = (hosts.github(), vault.token("CHATBOT-RESULTS-GITHUB-TOKEN"));
    let repository = vault.text("CHATBOT-RESULTS-REPO").map(|name| repository_url(name.trim(), &server));
    let home = repository.as_deref().and_then(|url| Url::parse(url).ok()).unwrap_or(server);
    let token = token.as_ref().map(|token| (&home, token));
    let mut places: Vec<_> = repository
        .filter(|_| token.is_some() && uses_variables)
        .map(|url| place(url.as_ref(), token))
        .into_iter()
        .collect();
    places.extend(flag.map(|flag| place(flag, token)));
    places.dedup_by_key(|place| place.to_string().trim_end_matches('/').trim_end_matches(".git").to_owned());
    places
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
fn place(written: &OsStr, token: Option<(&Url, &SecretString)>) -> Place {
    let (address, path) = (written.to_string_lossy(), Path::new(written));
    let inherited_settings =
        text("GIT_CONFIG_COUNT").and_then(|count| count.parse::<u16>().ok()).unwrap_or_default().into();
    let remote = |url: String, login| Place::Git(Remote { url, login, inherited_settings });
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
        None => Place::Folder(path.into()),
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
        let read = |written: &str| match place(written.as_ref(), Some((&home, &token))) {
            Place::Git(remote) => format!("{} {}", remote.url, remote.login.map_or("-".into(), |(user, _)| user)),
            Place::Folder(_) => "a folder".into(),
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

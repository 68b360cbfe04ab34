//! Reads the variables that configure a run.

use crate::browser::{self, LaunchOptions};
use crate::secret::{EnvVars, spellings};
use std::env;
use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;

/// What a browser needs in order to start, draw and connect. Nothing else reaches it.
const BROWSER_VARIABLES: &str = "PATH HOME USER LOGNAME TMPDIR TMP TEMP TZ LANG LANGUAGE DISPLAY XAUTHORITY WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS \
    LD_LIBRARY_PATH HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR CHROME_DEVEL_SANDBOX CHROMIUM_FLAGS \
    SYSTEMROOT SYSTEMDRIVE WINDIR USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) COMSPEC PATHEXT";
const BROWSER_PREFIXES: [&str; 3] = ["XDG_", "LC_", "FONTCONFIG_"];

pub fn home() -> Option<PathBuf> {
    variable("HOME").or(variable("USERPROFILE")).map(PathBuf::from)
}

pub fn variable(name: &str) -> Option<OsString> {
    spellings(name).iter().filter_map(env::var_os).find(|value| !value.is_empty())
}

pub fn text(name: &str) -> Option<String> {
    variable(name).map(|value| value.to_string_lossy().into_owned())
}

pub fn variables() -> impl Iterator<Item = (String, String)> {
    env::vars_os().map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()))
}

/// Where a user's choices are remembered. It is outside any workspace, so a cloned project cannot bring its own.
pub fn state_folder() -> Option<PathBuf> {
    let usual = variable("XDG_STATE_HOME").or(variable("LOCALAPPDATA")).map(PathBuf::from);
    Some(usual.or(home().map(|home| home.join(".local/state")))?.join("chatbot-tester"))
}

pub fn cache_folder() -> Option<PathBuf> {
    let default = || {
        let base = path("XDG_CACHE_HOME").or(path("LOCALAPPDATA")).or(home().map(|home| home.join(".cache")));
        Some(base?.join("chatbot-tester"))
    };
    path("CHATBOT_CACHE_DIR").or_else(default)
}

pub fn path(name: &str) -> Option<PathBuf> {
    variable(name).map(PathBuf::from)
}

pub fn env_vars() -> EnvVars {
    EnvVars::new(variables())
}

pub fn launch_options(headed: bool) -> browser::Result<LaunchOptions> {
    let mut folders = vec![PathBuf::from("/Applications")];
    folders.extend(home().map(|home| home.join("Applications")));
    folders.extend(
        ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"].into_iter().filter_map(variable).map(PathBuf::from),
    );
    let is_needed = |name: &str| {
        BROWSER_VARIABLES.split_whitespace().any(|known| known == name)
            || BROWSER_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    };

    Ok(LaunchOptions {
        source: browser::locate(variable("CHATBOT_BROWSER").as_deref(), variable("PATH").as_deref(), &folders)?,
        headed,
        environment: env::vars_os().filter(|(name, _)| is_needed(&name.to_string_lossy().to_uppercase())).collect(),
        use_port: cfg!(windows) || text("CHATBOT_BROWSER_TRANSPORT").as_deref() == Some("port"),
        authorities: Vec::new(),
    })
}

pub fn wants_colour() -> bool {
    std::io::stdout().is_terminal() && variable("NO_COLOR").is_none()
}

pub fn log_level() -> Option<tracing::Level> {
    text("CHATBOT_LOG")?.parse().ok()
}

//! Finds an installed browser.

use super::{Error, Result, Source};
use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Chrome comes first: where Ubuntu has both, Chromium is a snap, or a build that is allowed no sandbox.
const ON_PATH: [&str; 8] = [
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
    "msedge",
];

/// Places below an applications folder on macOS or Windows.
const INSTALLED: [&str; 6] = [
    "Chromium.app/Contents/MacOS/Chromium",
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
];

const HOW_TO_INSTALL: &str = if cfg!(target_os = "macos") {
    "brew install --cask google-chrome"
} else if cfg!(windows) {
    "winget install Google.Chrome"
} else {
    "sudo apt install chromium"
};

/// The `chosen` executable or address if there is one, else the first Chrome, Chromium or Edge that is installed.
pub fn locate(chosen: Option<&OsStr>, search_path: Option<&OsStr>, application_folders: &[PathBuf]) -> Result<Source> {
    if let Some(address) = chosen.and_then(OsStr::to_str).filter(|chosen| chosen.contains("://")) {
        let is_usable = |url: &url::Url| matches!(url.scheme(), "http" | "https" | "ws" | "wss");
        let problem = "CHATBOT_BROWSER is not an address such as http://grid.example.com:4444 or ws://host:9222/path.";
        let url = url::Url::parse(address.trim()).ok().filter(is_usable);
        return url.map(Source::Remote).ok_or(Error::Launch(problem.into()));
    }
    let search = |name: &OsStr| which::which_in(name, search_path, Path::new(".")).ok();
    if let Some(chosen) = chosen {
        return search(chosen).map(Source::Program).ok_or_else(|| {
            Error::Launch(format!(
                "CHATBOT_BROWSER is {}, which is not an executable file. Set it to the path of Chromium, Chrome or Edge, or unset it.",
                chosen.display()
            ))
        });
    }
    let installed = application_folders.iter().flat_map(|folder| INSTALLED.map(|place| folder.join(place)));
    let on_path = ON_PATH.iter().filter_map(|name| search(name.as_ref()));
    on_path.chain(installed.filter(|path| path.is_file())).next().map(Source::Program).ok_or_else(|| {
        Error::Launch(format!(
            "No Chromium, Chrome or Edge was found. Install one (`{HOW_TO_INSTALL}`), or set CHATBOT_BROWSER to its path."
        ))
    })
}

/// A snap has a temporary folder of its own. This is the one that we both see, if the program is a snap.
pub fn snap_folder(program: &Path, home: &Path) -> Option<PathBuf> {
    const SNAPS: &str = "/snap/bin/";
    let mut start = Vec::new();
    // Ubuntu's `chromium-browser` is a script that starts the snap.
    if let Ok(file) = std::fs::File::open(program) {
        file.take(8192).read_to_end(&mut start).ok()?;
    }
    let text = format!("{} {}", program.display(), String::from_utf8_lossy(&start));
    let name = text.split_once(SNAPS)?.1.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next()?;
    Some(home.join("snap").join(name).join("common"))
}

#[cfg(unix)]
#[test]
fn chrome_is_preferred_and_a_snap_is_known_by_its_place_or_its_script() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let (chrome, wrapper) = (folder.path().join("google-chrome"), folder.path().join("chromium"));
    for (program, script) in [(&chrome, "exec chrome"), (&wrapper, "exec /snap/bin/chromium \"$@\"")] {
        std::fs::write(program, script).unwrap();
        std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
    }
    assert_eq!(locate(None, Some(folder.path().as_ref()), &[]).unwrap().to_string(), chrome.display().to_string());
    let shared =
        [&chrome, &wrapper, Path::new("/snap/bin/chromium")].map(|program| snap_folder(program, "/h".as_ref()));
    let common = Some(PathBuf::from("/h/snap/chromium/common"));
    assert_eq!(shared, [None, common.clone(), common]);
}

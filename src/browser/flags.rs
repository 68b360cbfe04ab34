//! The flags and preferences of every browser that is started for us, here or by a driver.

const ALWAYS: [&str; 15] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    // In an elevated Windows shell, Chrome would start another process and exit.
    "--do-not-de-elevate",
    // Each context would otherwise start a hidden renderer for the address bar.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,Translate",
    // Without a mouse, widgets choose their touch layout.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

/// Some builds block third-party cookies, without which a widget in a cross-site frame loses its session.
/// Preloading is off, because it would open links that nobody has chosen, past our checks.
pub fn preferences() -> serde_json::Value {
    serde_json::json!({ "profile": { "cookie_controls_mode": 0 }, "net": { "network_prediction_options": 2 } })
}

/// Chromium does not start as root with its sandbox on.
pub fn common(headed: bool, as_root: bool) -> Vec<&'static str> {
    let hidden = ["--headless", "--disable-gpu"].into_iter().filter(|_| !headed);
    ALWAYS.into_iter().chain(hidden).chain(as_root.then_some("--no-sandbox")).collect()
}

#[cfg(unix)]
pub fn is_root() -> bool {
    crate::scratch::user_id() == 0
}

#[cfg(not(unix))]
pub fn is_root() -> bool {
    false
}

//! How the browser introduces itself. Some widgets stay away from one that calls itself headless.

use serde_json::{Value, json};

/// The parameters of `Emulation.setUserAgentOverride`. Without the metadata, it would empty the client hints.
pub fn user_agent_override(agent: &str, locale: Option<&str>) -> Value {
    let mut wanted = json!({ "userAgent": agent });
    if let Some(locale) = locale {
        wanted["acceptLanguage"] = locale.into();
    }
    // Other browsers send no hints.
    let Some(version) = agent.split_once("Chrome/").and_then(|(_, rest)| rest.split(' ').next()) else { return wanted };
    let brands = |version: &str, other: &str| json!([{ "brand": "Chromium", "version": version }, { "brand": "Not_A Brand", "version": other }]);
    let platforms = [("Android", "Android"), ("Windows", "Windows"), ("Macintosh", "macOS"), ("CrOS", "Chrome OS")];
    wanted["userAgentMetadata"] = json!({
        "brands": brands(version.split('.').next().unwrap_or_default(), "99"),
        "fullVersionList": brands(version, "99.0.0.0"),
        "platform": platforms.iter().find(|(word, _)| agent.contains(word)).map_or("Linux", |(_, name)| name),
        "platformVersion": "",
        "architecture": "",
        "model": "",
        "mobile": agent.contains("Mobile"),
    });
    wanted
}

/// The user agent of the same browser on an Android phone.
pub fn of_phone(agent: &str) -> String {
    let engine = agent.split_once(") ").map_or(agent, |(_, engine)| engine);
    format!("Mozilla/5.0 (Linux; Android 10; K) {}", engine.replace(" Safari/", " Mobile Safari/"))
}

#[test]
fn the_hints_agree_with_the_user_agent() {
    let phone = "Mozilla/5.0 (Linux; Android 10; K) Chrome/150.0.0.0 Mobile Safari/537.36";
    assert_eq!(of_phone("Mozilla/5.0 (X11; Linux x86_64) Chrome/150.0.0.0 Safari/537.36"), phone);
    let hints = &user_agent_override(phone, None)["userAgentMetadata"];
    assert_eq!(
        json!([hints["brands"][0]["version"], hints["platform"], hints["mobile"]]),
        json!(["150", "Android", true])
    );
    assert_eq!(
        user_agent_override("Firefox/140.0", Some("de")),
        json!({ "userAgent": "Firefox/140.0", "acceptLanguage": "de" })
    );
}

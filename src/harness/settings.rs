//! Reads the table `[dev]` of `chatbot-tester.toml`, or the same keys from a JSON file.

use super::consent::ConsentMode;
use super::manifest::CustomNamespace;
use crate::case::{Diagnostic, Node, Problem};
use regex::Regex;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;
use toml::Spanned;

pub use super::adapter::SETTINGS_FILES as FILES;

pub const MAX_STEPS: u32 = 20;
const HOW_TO_FIX: &str = "correct it; docs/dev-settings.md lists the keys";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Scripts run in the page, unrestricted
    #[default]
    Host,
    /// Scripts run in a sandbox that has only the granted namespaces
    Scripting,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    dev_only: bool,
    #[serde(deserialize_with = "mode_or_host")]
    pub default_test_mode: Mode,
    pub default_attach_screenshot: bool,
    pub default_include_server_logs: bool,
    pub default_include_console_logs: bool,
    pub default_include_workspace_docs: bool,
    pub console_log_buffer_size: usize,
    pub bootstrap_max_file_chars: usize,
    pub max_automation_steps: u32,
    pub default_script_consent_mode: ConsentMode,
    pub remember_consent: bool,
    pub consent_remember_days: u16,
    script_timeout_seconds: u16,
    start_timeout_seconds: u16,
    pub roots: Vec<String>,
    pub sources: Vec<String>,
    pub models: Vec<String>,
    pub viewer_selector: Option<String>,
    pub status_url: Option<String>,
    #[serde(deserialize_with = "pattern", serialize_with = "serialize_as_none")]
    pub dev_output_pattern: Option<Regex>,
    pub server_log_file: Option<String>,
    pub server_log_url: Option<String>,
    pub namespaces: Vec<CustomNamespace>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            dev_only: true,
            default_test_mode: Mode::Host,
            default_attach_screenshot: false,
            default_include_server_logs: true,
            default_include_console_logs: true,
            default_include_workspace_docs: true,
            console_log_buffer_size: 5000,
            bootstrap_max_file_chars: 3000,
            max_automation_steps: 8,
            default_script_consent_mode: ConsentMode::AllButSensitive,
            remember_consent: true,
            consent_remember_days: 30,
            script_timeout_seconds: 60,
            start_timeout_seconds: 120,
            roots: Vec::new(),
            sources: Vec::new(),
            models: Vec::new(),
            viewer_selector: None,
            status_url: None,
            dev_output_pattern: None,
            server_log_file: None,
            server_log_url: None,
            namespaces: Vec::new(),
        }
    }
}

fn mode_or_host<'de, D: Deserializer<'de>>(reader: D) -> Result<Mode, D::Error> {
    Ok(if String::deserialize(reader)?.trim().eq_ignore_ascii_case("scripting") { Mode::Scripting } else { Mode::Host })
}

fn pattern<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<Regex>, D::Error> {
    match Regex::new(&String::deserialize(reader)?) {
        Ok(pattern) if !pattern.is_match("") => Ok(Some(pattern)),
        Ok(_) => Err(serde::de::Error::custom("this pattern matches any output")),
        Err(_) => Err(serde::de::Error::custom("this is not a regular expression")),
    }
}

/// Settings are written only to list their keys.
fn serialize_as_none<S: serde::Serializer>(_: &Option<Regex>, writer: S) -> Result<S::Ok, S::Error> {
    writer.serialize_none()
}

#[derive(Deserialize)]
struct TomlFile<T> {
    #[serde(default)]
    dev: T,
}

impl Settings {
    /// The settings, and a warning for each value that was ignored or changed.
    pub fn read(bytes: &[u8], is_json: bool) -> Result<(Self, Vec<Diagnostic>), Diagnostic> {
        static NAMED_MODE: LazyLock<Regex> =
            crate::pattern!(r#"(?m)^[^#/\n]*defaultTestMode["']?\s*[:=]\s*["']([^"']*)"#);
        let text = crate::case::decode(bytes)?.replace('\u{a0}', " ");
        let (settings, mut warnings) =
            if is_json { from_json(&text) } else { from_toml(&text) }.map_err(|problem| problem.locate(&text))?;
        let mut warn = |key: &str, cause: String, fix: &str| {
            warnings.push(Problem::new(text.find(key).unwrap_or_default(), cause, fix));
        };
        if !settings.dev_only {
            warn("devOnly", "`devOnly` cannot be turned off".into(), "remove it");
        }
        if settings.default_test_mode == Mode::Host
            && NAMED_MODE.captures(&text).is_some_and(|named| !named[1].trim().eq_ignore_ascii_case("host"))
        {
            warn(
                "defaultTestMode",
                "`defaultTestMode` names no known mode, so host is used".into(),
                "write host or scripting",
            );
        }
        let mut clamped = |key: &str, value: usize, least: usize, most: usize| {
            let taken = value.clamp(least, most);
            if taken != value {
                warn(
                    key,
                    format!("`{key}` is out of range, so {taken} is used"),
                    &format!("give a number from {least} to {most}"),
                );
            }
            taken
        };
        let settings = Self {
            console_log_buffer_size: clamped("consoleLogBufferSize", settings.console_log_buffer_size, 1000, 20_000),
            bootstrap_max_file_chars: clamped("bootstrapMaxFileChars", settings.bootstrap_max_file_chars, 800, 8000),
            max_automation_steps: clamped(
                "maxAutomationSteps",
                settings.max_automation_steps as usize,
                1,
                MAX_STEPS as usize,
            ) as u32,
            ..settings
        };
        Ok((settings, warnings.into_iter().map(|warning| warning.locate(&text)).collect()))
    }

    pub fn script_timeout(&self) -> Duration {
        Duration::from_secs(self.script_timeout_seconds.max(1).into())
    }

    pub fn start_timeout(&self) -> Duration {
        Duration::from_secs(self.start_timeout_seconds.max(1).into())
    }
}

type Keys = BTreeMap<Spanned<String>, serde::de::IgnoredAny>;

fn from_toml(text: &str) -> Result<(Settings, Vec<Problem>), Problem> {
    let problem =
        |error: toml::de::Error| Problem::new(error.span().map_or(0, |span| span.start), error.message(), HOW_TO_FIX);
    let settings = toml::from_str::<TomlFile<Settings>>(text).map_err(problem)?.dev;
    let known = serde_json::to_value(Settings::default()).unwrap_or_default();
    let known: Vec<_> = known.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
    let mut warnings = Vec::new();
    for key in toml::from_str::<TomlFile<Keys>>(text).map_err(problem)?.dev.into_keys() {
        let written = key.get_ref();
        let nearest =
            known.iter().min_by_key(|known| strsim::levenshtein(&known.to_lowercase(), &written.to_lowercase()));
        if let Some(nearest) = nearest.filter(|nearest| **nearest != written) {
            let fix = format!("the nearest key is `{nearest}`");
            warnings.push(Problem::new(key.span().start, format!("`{written}` is not a setting, and is ignored"), fix));
        }
    }
    for key in toml::from_str::<Keys>(text).map_err(problem)?.into_keys().filter(|key| key.get_ref() != "dev") {
        let cause = format!("`{}` is outside the table `[dev]`, and is ignored", key.get_ref());
        warnings.push(Problem::new(key.span().start, cause, "put the settings under a line `[dev]`"));
    }
    Ok((settings, warnings))
}

/// The file may be one of the app's own, so other keys are no mistake. It may have comments and trailing commas.
fn from_json(text: &str) -> Result<(Settings, Vec<Problem>), Problem> {
    let nodes = crate::case::parse(text, false)?;
    let Some(root) = nodes.first().filter(|root| written_at(root, text).starts_with('{')) else {
        return Err(Problem::new(0, "the file holds no JSON object", HOW_TO_FIX));
    };
    let read = |node: &Node, value: Value| {
        serde_json::from_value(value).map_err(|error| Problem::new(node.at, error.to_string(), HOW_TO_FIX))
    };
    // Each key is first read alone, so that an error has the place of its value.
    for (key, node) in root.entries() {
        read(node, json!({ key: to_json(node, text) }))?;
    }
    Ok((read(root, to_json(root, text))?, Vec::new()))
}

/// A node keeps numbers and booleans as text, so its first character in the file tells its type.
fn to_json(node: &Node, text: &str) -> Value {
    match (written_at(node, text).chars().next(), node.text()) {
        (Some('{'), _) => node.entries().map(|(key, field)| (key, to_json(field, text))).collect(),
        (Some('['), _) => node.items().iter().map(|item| to_json(item, text)).collect(),
        (Some('t' | 'f' | '-' | '0'..='9'), Some(literal)) => literal.parse().unwrap_or_else(|_| literal.into()),
        (_, string) => string.into(),
    }
}

fn written_at<'a>(node: &Node, text: &'a str) -> &'a str {
    text.get(node.at..).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(text: &str, is_json: bool) -> String {
        match Settings::read(text.as_bytes(), is_json) {
            Ok((_, warnings)) => warnings.iter().map(|warning| format!("{warning}\n")).collect(),
            Err(error) => format!("error: {error}"),
        }
    }

    #[test]
    fn a_modules_own_file_is_read_as_it_is() {
        let text = "\u{feff}{\r\n \"id\": \"a // b,}\", // note\r\n \"defaultTestMode\": \"scripting\", /* é */ \"maxAutomationSteps\": 3,\r\n}";
        let (settings, warnings) = Settings::read(text.as_bytes(), true).unwrap();
        assert_eq!((settings.default_test_mode, settings.max_automation_steps, warnings), (Mode::Scripting, 3, vec![]));
    }

    #[test]
    fn json_values_keep_their_types() {
        let text =
            r#"{"roots": ["2024", "true"], "rememberConsent": false, "statusUrl": null, "sources": [], "own": {}}"#;
        let settings = Settings::read(text.as_bytes(), true).unwrap().0;
        assert_eq!(settings.roots, ["2024", "true"]);
        assert_eq!((settings.remember_consent, settings.status_url), (false, None));
        assert!(messages(r#"{"rememberConsent": "false"}"#, true).contains("expected a boolean"));
        for other in ["", "[]", "roots: []"] {
            assert!(messages(other, true).contains("no JSON object"), "{other}");
        }
    }

    #[test]
    fn numbers_are_clamped_to_their_ranges() {
        let text = "[dev]\nconsoleLogBufferSize = 5\nbootstrapMaxFileChars = 99999\nmaxAutomationSteps = 0\ndefaultTestMode = 'x'";
        let (read, warnings) = Settings::read(text.as_bytes(), false).unwrap();
        assert_eq!(
            (read.console_log_buffer_size, read.bootstrap_max_file_chars, read.max_automation_steps),
            (1000, 8000, 1)
        );
        assert_eq!((read.default_test_mode, warnings.len()), (Mode::Host, 4));
    }

    #[test]
    fn each_mistake_is_reported_with_its_place() {
        let cases = [
            ("[dev]\ndevOnly = false", "line 2, column 1: `devOnly` cannot be turned off"),
            ("[dev]\nmax_automation_steps = 2", "the nearest key is `maxAutomationSteps`"),
            ("roots = []", "line 1, column 1: `roots` is outside the table"),
            ("[dev]\nroots = 'src'", "error: line 2, column 9: invalid type"),
            ("[dev]\ndevOutputPattern = '.*'", "matches any output"),
            ("[[dev.namespaces]]\nname = 'page'\nobject = 'x'\nmethods = []", "is taken"),
            ("[[dev.namespaces]]\nname = 'a'\nobject = 'x'\nmethods = []\nsensitve = true", "unknown field `sensitve`"),
            ("[[dev.namespaces]]\nname = 'a'\nobject = 'x'\nmethods = ['1']", "is not a signature"),
        ];
        for (text, remark) in cases {
            assert!(messages(text, false).contains(remark), "{}", messages(text, false));
        }
        assert!(messages("{\n \"maxAutomationSteps\": \"x\" }", true).starts_with("error: line 2"));
    }
}

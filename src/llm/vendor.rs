//! Turns `CHATBOT_MODEL` and its fellow variables into an address, a wire format and a key.

use crate::net;
use crate::secret::EnvVars;
use genai::adapter::AdapterKind;
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use std::time::Duration;
use url::Url;

pub const PROVIDERS: [&str; 7] = ["anthropic", "openai", "azure", "gemini", "ollama", "llamacpp", "compatible"];
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(180);
const OLLAMA: &str = "http://localhost:11434";
const OLLAMA_PORT: u16 = 11434;
/// What fits the context of the smaller hosted models.
const DEFAULT_ROOM: usize = 200_000;
/// Ollama's context is 4,096 tokens by default, and a request in OpenAI's format cannot ask for more.
const OLLAMA_ROOM: usize = 7000;
/// A lower count of tokens is no context, but a server that does not count what it had cached.
const SHORTEST_CUT: usize = 1000;
const DEFAULT_TOKEN_BYTES: usize = 3;
const MAX_TOKEN_BYTES: usize = 7;

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("{0:?} is not vendor/model, which is the form that CHATBOT_MODEL needs. The vendors are {vendors}.", vendors = PROVIDERS.join(", "))]
    Name(String),
    #[error("{0} has no default address. To name its server, set CHATBOT_MODEL_URL.")]
    NoUrl(String),
    #[error("CHATBOT_MODEL_URL is not a plain http(s) address. Write it as https://host/v1, with no password.")]
    Url,
    #[error("The model {model} needs an API key. To give it one, set {variable}.")]
    NoKey { model: String, variable: &'static str },
    #[error("CHATBOT_MODEL_TIMEOUT must be a number of seconds from 1 to 86400.")]
    Timeout,
    #[error("CHATBOT_MODEL_TEMPERATURE must be a number from 0 to 2.")]
    Temperature,
    #[error("No connection to the model can be made: {0}.")]
    NoClient(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Vendor {
    Anthropic,
    OpenAi,
    Azure,
    Gemini,
    /// Any server that speaks OpenAI's format, with its usual address if it has one.
    Compatible(Option<&'static str>),
}

pub struct ModelSettings {
    /// As it was written: `vendor/model`.
    pub name: String,
    /// The base of the API; for Azure, the whole address of a request.
    pub url: Url,
    pub timeout: Duration,
    pub temperature: Option<f64>,
    /// The variable that gave the key, or else the one that should.
    pub key_variable: &'static str,
    vendor: Vendor,
    model: String,
    key: Option<SecretString>,
}

impl Vendor {
    fn named(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().replace(['-', '_', '.'], "").as_str() {
            "anthropic" => Self::Anthropic,
            "openai" => Self::OpenAi,
            "azure" | "azureopenai" => Self::Azure,
            "gemini" | "google" => Self::Gemini,
            "ollama" => Self::Compatible(Some(OLLAMA)),
            "llamacpp" => Self::Compatible(Some("http://localhost:8080")),
            "compatible" | "openaicompatible" => Self::Compatible(None),
            _ => return None,
        })
    }

    fn default_url(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("https://api.anthropic.com"),
            Self::OpenAi => Some("https://api.openai.com"),
            Self::Gemini => Some("https://generativelanguage.googleapis.com"),
            Self::Azure => None,
            Self::Compatible(url) => url,
        }
    }

    fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::OpenAi => &["OPENAI_API_KEY"],
            Self::Azure => &["AZURE_OPENAI_API_KEY"],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            Self::Compatible(_) => &["CHATBOT_MODEL_KEY"],
        }
    }

    /// People give a host, a base, or the address of a request.
    fn complete(self, mut url: Url) -> Url {
        let path = url.path().trim_end_matches('/');
        let base = path.trim_end_matches("/chat/completions").trim_end_matches("/messages");
        let path = match self {
            Self::Azure if base.contains("/deployments/") || base.ends_with("/v1") => {
                format!("{base}/chat/completions")
            }
            Self::Azure => format!("{}/openai/v1/chat/completions", base.trim_end_matches("/openai")),
            Self::Anthropic => format!("{}/v1/", base.trim_end_matches("/v1")),
            Self::Gemini if !base.contains("/v1") => format!("{base}/v1beta/"),
            _ if base.is_empty() => "/v1/".into(),
            _ => format!("{base}/"),
        };
        url.set_path(&path);
        url
    }
}

impl ModelSettings {
    /// None when no model is set. A vendor's key alone never sends text anywhere.
    pub fn read(env: &EnvVars) -> Result<Option<Self>, SettingsError> {
        env.token("CHATBOT_MODEL").map(|name| Self::named(name.expose_secret(), env)).transpose()
    }

    /// `CHATBOT_MODEL_URL` and `CHATBOT_MODEL_KEY` serve only the vendor that they were set for.
    pub fn named(name: &str, env: &EnvVars) -> Result<Self, SettingsError> {
        let split = |name: &str| {
            let (vendor, model) = name.split_once('/').filter(|(_, model)| !model.is_empty())?;
            Some((Vendor::named(vendor)?, model.to_owned()))
        };
        let (vendor, model) = split(name).ok_or_else(|| SettingsError::Name(name.into()))?;
        let usual = env.token("CHATBOT_MODEL").and_then(|usual| split(usual.expose_secret()));
        let is_usual = usual.map_or(Vendor::Compatible(None), |(vendor, _)| vendor) == vendor;
        let token = |name: &str| {
            env.token(name).filter(|_| is_usual || !matches!(name, "CHATBOT_MODEL_URL" | "CHATBOT_MODEL_KEY"))
        };
        let text = |name: &str| token(name).map(|value| value.expose_secret().to_owned());
        let own_url = text("CHATBOT_MODEL_URL").or(text("AZURE_OPENAI_ENDPOINT").filter(|_| vendor == Vendor::Azure));
        let url = own_url.as_deref().or(vendor.default_url()).ok_or_else(|| SettingsError::NoUrl(name.into()))?;
        let url =
            Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.password().is_none());
        let url = url.ok_or(SettingsError::Url)?;
        let mut variables = ["CHATBOT_MODEL_KEY"].iter().chain(vendor.key_variables()).copied();
        let key_variable = variables.find(|name| token(name).is_some()).unwrap_or(vendor.key_variables()[0]);
        let key = token(key_variable);
        let needs_key = vendor == Vendor::Azure || (own_url.is_none() && !matches!(vendor, Vendor::Compatible(_)));
        if key.is_none() && needs_key {
            return Err(SettingsError::NoKey { model: name.into(), variable: key_variable });
        }
        let timeout = text("CHATBOT_MODEL_TIMEOUT").map_or(Some(DEFAULT_TIMEOUT), |seconds| net::seconds(&seconds));
        let timeout = timeout.filter(|timeout| (1..=86_400).contains(&timeout.as_secs()));
        let timeout = timeout.ok_or(SettingsError::Timeout)?;
        let temperature = text("CHATBOT_MODEL_TEMPERATURE").map(|number| {
            number.parse().ok().filter(|number| (0.0..=2.0).contains(number)).ok_or(SettingsError::Temperature)
        });
        Ok(Self {
            name: name.into(),
            url: vendor.complete(url),
            timeout,
            temperature: temperature.transpose()?,
            vendor,
            model,
            key,
            key_variable,
        })
    }

    /// How many bytes of data to put in one request.
    pub fn max_request_bytes(&self) -> usize {
        let is_ollama = self.vendor == Vendor::Compatible(Some(OLLAMA)) || self.url.port() == Some(OLLAMA_PORT);
        if is_ollama { OLLAMA_ROOM } else { DEFAULT_ROOM }
    }

    /// Whether the server's count of tokens shows that it read only a part of this much data, as Ollama does in silence.
    pub fn was_truncated(&self, bytes: usize, tokens: usize) -> bool {
        // A prompt is cut to the context or to half of it, give or take the few tokens that are kept from its start.
        let fills_context = (tokens.saturating_sub(5)..=tokens + 1).any(usize::is_power_of_two);
        (matches!(self.vendor, Vendor::Compatible(_)) || self.url.port() == Some(OLLAMA_PORT))
            && tokens >= SHORTEST_CUT
            && bytes > tokens * if fills_context { DEFAULT_TOKEN_BYTES } else { MAX_TOKEN_BYTES }
    }

    pub fn target(&self) -> ServiceTarget {
        // The client insists on a key, which servers that need none ignore.
        let key = self.key.as_ref().map_or("none", ExposeSecret::expose_secret).to_owned();
        let (adapter, auth) = match self.vendor {
            Vendor::Anthropic => (AdapterKind::Anthropic, AuthData::Key(key)),
            Vendor::Gemini => (AdapterKind::Gemini, AuthData::Key(key)),
            Vendor::OpenAi | Vendor::Compatible(_) => (AdapterKind::OpenAI, AuthData::Key(key)),
            Vendor::Azure => (
                AdapterKind::OpenAI,
                AuthData::RequestOverride { url: self.url.to_string(), headers: ("api-key", key).into() },
            ),
        };
        ServiceTarget {
            endpoint: Endpoint::from_owned(self.url.to_string()),
            auth,
            model: ModelIden::new(adapter, self.model.clone()),
        }
    }

    /// The client takes an ending such as `-high` for an effort, which is wrong for names that people choose themselves.
    pub fn extra_body(&self) -> Option<Value> {
        matches!(self.vendor, Vendor::Azure | Vendor::Compatible(_)).then(|| json!({ "model": self.model }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &[(&str, &str)]) -> String {
        let env = EnvVars::new(variables.iter().map(|(name, value)| ((*name).into(), (*value).into())));
        match ModelSettings::read(&env) {
            Ok(Some(settings)) => {
                format!("{} {}", settings.url, settings.key.as_ref().map_or("-", ExposeSecret::expose_secret))
            }
            Ok(None) => "no model".into(),
            Err(problem) => problem.to_string(),
        }
    }

    #[test]
    fn each_vendor_has_its_address_and_gets_only_its_own_key() {
        let keys = [
            ("ANTHROPIC_API_KEY", "a"),
            ("OPENAI_API_KEY", "o"),
            ("GOOGLE_API_KEY", "g"),
            ("AZURE_OPENAI_API_KEY", "z"),
        ];
        let cases = [
            ("", "", "no model"),
            ("anthropic/m", "", "https://api.anthropic.com/v1/ a"),
            ("anthropic/m", "http://h/proxy/v1/messages", "http://h/proxy/v1/ a"),
            ("openai/m", "", "https://api.openai.com/v1/ o"),
            ("OpenAI/org/m", "http://h/api/v2/chat/completions", "http://h/api/v2/ o"),
            ("gemini/m", "", "https://generativelanguage.googleapis.com/v1beta/ g"),
            ("azure/m", "https://h/", "https://h/openai/v1/chat/completions z"),
            (
                "azure/m",
                "https://h/openai/deployments/d?api-version=1",
                "https://h/openai/deployments/d/chat/completions?api-version=1 z",
            ),
            ("ollama/m:7b", "", "http://localhost:11434/v1/ -"),
            ("llama.cpp/m", "http://h:9", "http://h:9/v1/ -"),
        ];
        for (model, url, expected) in cases {
            assert_eq!(read(&[&keys[..], &[("CHATBOT_MODEL", model), ("CHATBOT-MODEL-URL", url)]].concat()), expected);
        }
    }

    #[test]
    fn the_address_and_key_of_one_vendor_go_to_no_other() {
        let variables =
            [("CHATBOT_MODEL", "compatible/m"), ("CHATBOT_MODEL_URL", "http://h"), ("CHATBOT_MODEL_KEY", "k")];
        let env = EnvVars::new(variables.map(|(name, value)| (name.into(), value.into())));
        assert!(ModelSettings::named("compatible/other", &env).unwrap().key.is_some());
        let other = ModelSettings::named("ollama/m", &env).unwrap();
        assert!(other.key.is_none() && other.url.host_str() == Some("localhost"));
        assert!(ModelSettings::named("openai/m", &env).is_err());
    }

    #[test]
    fn a_setting_that_cannot_work_is_named() {
        let cases = [
            (("CHATBOT_MODEL", "gpt"), "is not vendor/model"),
            (("CHATBOT_MODEL", "openai/m"), "set OPENAI_API_KEY"),
            (("CHATBOT_MODEL", "compatible/m"), "set CHATBOT_MODEL_URL"),
            (("CHATBOT_MODEL_URL", "localhost:8080"), "not a plain http(s) address"),
            (("CHATBOT_MODEL_TIMEOUT", "-1"), "number of seconds"),
            (("CHATBOT_MODEL_TEMPERATURE", "NaN"), "from 0 to 2"),
        ];
        for (variable, problem) in cases {
            assert!(read(&[("CHATBOT_MODEL", "ollama/m"), variable]).contains(problem), "{problem}");
        }
    }
}

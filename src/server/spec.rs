//! What a queued run is to do. It is stored as JSON, and holds the names of secrets but never their values.

use crate::result::Stop;
use crate::secret::EnvVars;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunSpec {
    #[serde(rename = "subject")]
    pub target: RunTarget,
    /// None when the run needs no check of permissions, as for a schedule.
    #[serde(rename = "sponsors")]
    pub requesters: Option<Requesters>,
    pub bindings: Vec<EnvBinding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RunTarget {
    /// The ticket of the event. On GitHub, `body` is its text at that moment, which later edits do not change.
    Ticket { url: String, body: Option<String> },
    /// A ticket as it stands when the run starts, or else a page.
    Url { url: String },
    /// The cases of a file, so that a worker needs no copy of it.
    Cases {
        name: String,
        cases: Vec<serde_json::Value>,
        /// Each file that holds no valid case, with what is wrong.
        #[serde(default)]
        invalid: Vec<(String, Stop)>,
    },
}

/// One of these users needs triage rights on the repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requesters {
    pub repository: String,
    pub users: Vec<String>,
}

/// An entry of `with-envs`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EnvBinding {
    pub name: String,
    pub source: EnvSource,
    pub mandatory: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EnvSource {
    Constant(String),
    Variable(String),
}

impl RunTarget {
    pub fn name(&self) -> &str {
        match self {
            Self::Ticket { url, .. } | Self::Url { url } => url,
            Self::Cases { name, .. } => name,
        }
    }
}

impl RunSpec {
    /// The worker's variables with the bindings in place, and what is wrong if a mandatory one has no value.
    pub fn variables(&self, own: &EnvVars) -> (EnvVars, Option<String>) {
        let (mut env, mut missing) = (own.clone(), Vec::new());
        for EnvBinding { name, source, mandatory } in &self.bindings {
            let (value, origin) = match source {
                EnvSource::Constant(text) => (Some(text.as_str().into()).filter(|_| !text.is_empty()), name),
                EnvSource::Variable(variable) => (own.get(variable), variable),
            };
            missing.extend((*mandatory && value.is_none()).then(|| format!("`{origin}`")));
            env.set(name, value);
        }
        // An empty list would allow every host.
        if env.allowed_hosts().allows_all() {
            env.set("CHATBOT_ALLOWED_HOSTS", own.get("CHATBOT_ALLOWED_HOSTS"));
        }
        let problem =
            format!("The rule's `with-envs` needs {}, which the worker does not have.", missing.join(" and "));
        (env, (!missing.is_empty()).then_some(problem))
    }
}

#[test]
fn a_binding_replaces_every_spelling_but_never_lifts_the_list_of_hosts() {
    let own = [("A_B", "own"), ("TEAM", "team"), ("GONE", "own"), ("CHATBOT_ALLOWED_HOSTS", "shop.example")];
    let own = EnvVars::new(own.map(|(name, value)| (name.into(), value.into())));
    let bindings = [("A-B", "TEAM", true), ("GONE", "UNSET", true), ("CHATBOT_ALLOWED_HOSTS", "UNSET", false)].map(
        |(name, from, mandatory)| EnvBinding { name: name.into(), source: EnvSource::Variable(from.into()), mandatory },
    );
    let spec = RunSpec { target: RunTarget::Url { url: String::new() }, requesters: None, bindings: bindings.into() };
    let (env, problem) = spec.variables(&own);
    assert_eq!([env.text("A_B"), env.text("GONE")], [Some("team".into()), None]);
    assert!(env.allowed_hosts().refusal("https://other.example").is_some());
    assert_eq!(problem.unwrap(), "The rule's `with-envs` needs `UNSET`, which the worker does not have.");
}

//! What a queued run is to do. It is stored as JSON, and holds the names of secrets but never their values.

use crate::result::Stop;
use crate::secret::Vault;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub subject: Subject,
    /// None when whoever set up the server answers for the run.
    pub sponsors: Option<Sponsors>,
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Subject {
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
pub struct Sponsors {
    pub repository: String,
    pub users: Vec<String>,
}

/// An entry of `with-envs`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binding {
    pub name: String,
    pub source: Source,
    pub mandatory: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Constant(String),
    Variable(String),
}

impl Subject {
    pub fn name(&self) -> &str {
        match self {
            Self::Ticket { url, .. } | Self::Url { url } => url,
            Self::Cases { name, .. } => name,
        }
    }
}

impl Order {
    /// The worker's variables with the bindings in place, and what is wrong if a mandatory one has no value.
    pub fn variables(&self, own: &Vault) -> (Vault, Option<String>) {
        let (mut vault, mut missing) = (own.clone(), Vec::new());
        for Binding { name, source, mandatory } in &self.bindings {
            let (value, origin) = match source {
                Source::Constant(text) => (Some(text.as_str().into()).filter(|_| !text.is_empty()), name),
                Source::Variable(variable) => (own.get(variable), variable),
            };
            missing.extend((*mandatory && value.is_none()).then(|| format!("`{origin}`")));
            vault.set(name, value);
        }
        // An empty list would allow every host.
        if vault.allowed_hosts().allows_all() {
            vault.set("CHATBOT_ALLOWED_HOSTS", own.get("CHATBOT_ALLOWED_HOSTS"));
        }
        let problem =
            format!("The rule's `with-envs` needs {}, which the worker does not have.", missing.join(" and "));
        (vault, (!missing.is_empty()).then_some(problem))
    }
}

#[test]
fn a_binding_replaces_every_spelling_but_never_lifts_the_list_of_hosts() {
    let own = [("A_B", "own"), ("TEAM", "team"), ("GONE", "own"), ("CHATBOT_ALLOWED_HOSTS", "shop.example")];
    let own = Vault::new(own.map(|(name, value)| (name.into(), value.into())));
    let bindings = [("A-B", "TEAM", true), ("GONE", "UNSET", true), ("CHATBOT_ALLOWED_HOSTS", "UNSET", false)]
        .map(|(name, from, mandatory)| Binding { name: name.into(), source: Source::Variable(from.into()), mandatory });
    let order = Order { subject: Subject::Url { url: String::new() }, sponsors: None, bindings: bindings.into() };
    let (vault, problem) = order.variables(&own);
    assert_eq!([vault.text("A_B"), vault.text("GONE")], [Some("team".into()), None]);
    assert!(vault.allowed_hosts().refusal("https://other.example").is_some());
    assert_eq!(problem.unwrap(), "The rule's `with-envs` needs `UNSET`, which the worker does not have.");
}

//! A run's environment variables, which of them are secrets, and which secrets a ticket may name.

use secrecy::{ExposeSecret, SecretString};
use std::collections::HashMap;

const TEST_PREFIX: &str = "CHATBOT-TEST-";
/// What the tester itself signs in with, and what the CI systems that run it do.
const OWN: [&str; 21] = [
    "GITHUB-TOKEN",
    "GH-TOKEN",
    "GH-ENTERPRISE-TOKEN",
    "GITHUB-ENTERPRISE-TOKEN",
    "ACTIONS-RUNTIME-TOKEN",
    "ACTIONS-ID-TOKEN-REQUEST-TOKEN",
    "AZURE-DEVOPS-TOKEN",
    "AZURE-DEVOPS-EXT-PAT",
    "SYSTEM-ACCESSTOKEN",
    "CHATBOT-RESULTS-GITHUB-TOKEN",
    "CHATBOT-WEBHOOK-SECRET",
    "CHATBOT-RUNS-TOKEN",
    "CHATBOT-QUEUE",
    "PGPASSWORD",
    "ANTHROPIC-API-KEY",
    "OPENAI-API-KEY",
    "AZURE-OPENAI-API-KEY",
    "GEMINI-API-KEY",
    "GOOGLE-API-KEY",
    "CHATBOT-MODEL-KEY",
    "HF-TOKEN",
];
/// A shorter value is a stand-in such as `none`, and hiding it would mangle ordinary words.
const SHORTEST_TOKEN: usize = 6;

#[derive(Clone, Default)]
pub struct EnvVars {
    variables: HashMap<String, SecretString>,
}

/// Shells cannot set `A-B`, and some secret stores cannot set `A_B`, so both are read.
pub fn spellings(name: &str) -> [String; 3] {
    [name.to_owned(), name.replace('-', "_"), name.replace('_', "-")]
}

/// Windows ignores the letter case of variables, so the rules do too.
fn canonical(name: &str) -> String {
    name.trim().to_uppercase().replace('_', "-")
}

impl EnvVars {
    pub fn new(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let variables = variables.into_iter().filter(|(_, value)| !value.is_empty());
        Self { variables: variables.map(|(name, value)| (name, value.into())).collect() }
    }

    /// A setting that is not a secret.
    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(|value| value.expose_secret().to_owned())
    }

    pub fn get(&self, name: &str) -> Option<SecretString> {
        spellings(name).iter().find_map(|name| self.variables.get(name)).cloned()
    }

    /// A token has no white space, though a pasted one often ends in some.
    pub fn token(&self, name: &str) -> Option<SecretString> {
        self.get(name).as_ref().map(trimmed).filter(|token| !token.expose_secret().is_empty())
    }

    pub fn github_token(&self) -> Option<SecretString> {
        self.token("GITHUB-TOKEN").or_else(|| self.token("GH-TOKEN"))
    }

    /// Replaces it in every spelling. None unsets it.
    pub fn set(&mut self, name: &str, value: Option<SecretString>) {
        spellings(name).iter().for_each(|name| drop(self.variables.remove(name)));
        self.variables
            .extend(value.filter(|value| !value.expose_secret().is_empty()).map(|value| (name.into(), value)));
    }

    pub fn allowed_hosts(&self) -> super::HostPolicy {
        super::HostPolicy::new(&self.text("CHATBOT_ALLOWED_HOSTS").unwrap_or_default())
    }

    /// What is kept out of every output, whether or not a case names it.
    pub fn always_hidden(&self) -> Vec<SecretString> {
        self.values_where(|name| {
            let sounds_secret = ["PASS", "TOKEN", "KEY", "SECRET"].iter().any(|word| name.contains(word));
            OWN.contains(&name) || self.is_listed(name) || (name.starts_with(TEST_PREFIX) && sounds_secret)
        })
    }

    /// Why a ticket may not name this secret, if it may not. Whoever edits it also chooses where the value is typed.
    pub fn refusal(&self, written: &str) -> Option<String> {
        let name = canonical(written);
        let holds_own_token = self.token(written).is_some_and(|value| {
            self.values_where(|name| OWN.contains(&name)).iter().any(|own| own.expose_secret() == value.expose_secret())
        });
        let is_allowed = name.starts_with(TEST_PREFIX) || self.is_listed(&name);
        if OWN.contains(&name.as_str()) || (is_allowed && holds_own_token) {
            return Some(format!(
                "`password_env` names `{written}`, which holds one of the tester's own tokens. A ticket may never use those. \
                 Put a test account's password in `CHATBOT-TEST-PASSWORD`, and name that."
            ));
        }
        (!is_allowed).then(|| {
            format!(
                "`password_env` names `{written}`, which a ticket may not use. Name a secret that begins with `{TEST_PREFIX}`, \
                 or list this one in `CHATBOT_ALLOWED_SECRETS` where the test runs."
            )
        })
    }

    fn is_listed(&self, name: &str) -> bool {
        let listed = self.text("CHATBOT_ALLOWED_SECRETS").unwrap_or_default();
        !name.is_empty() && listed.split([',', ';', ' ', '\n']).any(|listed| canonical(listed) == name)
    }

    fn values_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<SecretString> {
        let wanted = self.variables.iter().filter(|(name, _)| is_wanted(&canonical(name)));
        wanted.map(|(_, value)| trimmed(value)).filter(|value| value.expose_secret().len() >= SHORTEST_TOKEN).collect()
    }
}

fn trimmed(secret: &SecretString) -> SecretString {
    secret.expose_secret().trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn env(allowed: &str) -> EnvVars {
        let variables = [
            ("GITHUB_TOKEN", "own-token-1\n"),
            ("CHATBOT_TEST_COPY", "own-token-1"),
            ("CHATBOT_TEST_PASSWORD", "password-2"),
            ("CHATBOT_TEST_USER", "someone-3"),
            ("SHOP_LOGIN", "password-4"),
            ("OPENAI_API_KEY", "none"),
            ("CHATBOT_ALLOWED_SECRETS", allowed),
        ];
        EnvVars::new(variables.map(|(name, value)| (name.into(), value.into())))
    }

    #[test]
    fn a_ticket_may_name_test_secrets_and_listed_ones() {
        for name in ["CHATBOT-TEST-PASSWORD", "CHATBOT_TEST_UNSET", "SHOP-LOGIN", "SHOP_LOGIN"] {
            assert_eq!(env("OTHER, shop_login").refusal(name), None, "{name}");
        }
        for name in ["SHOP_LOGIN", "PATH", "CHATBOT-TESTER", "X-CHATBOT-TEST-PASSWORD"] {
            assert!(env("").refusal(name).unwrap().contains("may not use"), "{name}");
        }
    }

    #[test]
    fn the_testers_own_tokens_are_refused_even_when_listed_or_copied() {
        for name in ["GITHUB-TOKEN", "github_token", "AZURE_DEVOPS_TOKEN", "OPENAI-API-KEY", "CHATBOT-TEST-COPY"] {
            assert!(env(name).refusal(name).unwrap().contains("own tokens"), "{name}");
        }
    }

    #[test]
    fn tokens_and_passwords_are_always_hidden_but_not_user_names_or_stand_ins() {
        let hidden = env("SHOP_LOGIN").always_hidden();
        let mut hidden: Vec<_> = hidden.iter().map(ExposeSecret::expose_secret).collect();
        hidden.sort_unstable();
        assert_eq!(hidden, ["own-token-1", "password-2", "password-4"]);
    }
}

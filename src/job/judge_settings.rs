//! Chooses the judge and the language model of a run.

use super::SettingsError;
use crate::judge::Judge;
#[cfg(feature = "local-judge")]
use crate::judge::local::{Hub, Local, Source};
use crate::llm::{Cache, Model, ModelSettings};
use crate::secret::EnvVars;
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum JudgeName {
    /// Compare words and values only, which needs no model and no network
    Rules,
    /// Apply the rules, and use a small model on this machine to recognise an expected_answer in other words
    Local,
    /// Ask the language model that CHATBOT_MODEL names
    Llm,
}

pub struct JudgeSettings {
    /// With None, the language model judges if there is one, and the local judge otherwise.
    pub name: Option<JudgeName>,
    /// Where the language model's answers are cached, if anywhere.
    pub cache_folder: Option<PathBuf>,
    /// It holds no token, since each run brings its own.
    #[cfg(feature = "local-judge")]
    pub local_model: Source,
}

impl JudgeSettings {
    /// The model that the variables name. It is an error if the chosen judge cannot work.
    pub fn model(&self, env: &EnvVars) -> Result<Option<Model>, SettingsError> {
        let open = |settings| Model::new(settings, Cache::new(self.cache_folder.as_deref()));
        match (self.name, ModelSettings::read(env)?.map(open).transpose()?) {
            (Some(JudgeName::Llm), None) => Err(SettingsError::NoModel),
            (Some(JudgeName::Local), _) if !cfg!(feature = "local-judge") => Err(SettingsError::NoLocalJudge),
            (_, model) => Ok(model),
        }
    }

    pub fn judge<'a>(&self, model: Option<&'a Model>, env: &EnvVars) -> Judge<'a> {
        match (self.name, model) {
            (Some(JudgeName::Rules), _) => Judge::Rules,
            (Some(JudgeName::Llm) | None, Some(model)) => Judge::Llm(model),
            _ => self.local_judge(env),
        }
    }

    #[cfg(feature = "local-judge")]
    fn local_judge(&self, env: &EnvVars) -> Judge<'static> {
        Judge::Local(Local::new(match &self.local_model {
            Source::Folder(folder) => Source::Folder(folder.clone()),
            Source::Hub(hub) => Source::Hub(Hub {
                endpoint: hub.endpoint.clone(),
                cache: hub.cache.clone(),
                token: env.token("HF_TOKEN"),
                ..*hub
            }),
        }))
    }

    #[cfg(not(feature = "local-judge"))]
    fn local_judge(&self, _: &EnvVars) -> Judge<'static> {
        Judge::Rules
    }
}

//! Sets up the model and the judge that the flags and variables ask for.

use super::args::{JudgeName, Judging};
use super::environment::{home, variable};
use crate::judge::Judge;
use crate::llm::{Cache, Model, Settings};
use crate::secret::Vault;
use std::path::PathBuf;

pub fn model(judging: &Judging, vault: &Vault) -> Result<Option<Model>, String> {
    let usual = || {
        Some(
            variable("XDG_CACHE_HOME")
                .or(variable("LOCALAPPDATA"))
                .map(PathBuf::from)
                .or(home().map(|home| home.join(".cache")))?
                .join("chatbot-tester"),
        )
    };
    let folder = variable("CHATBOT_CACHE_DIR").map(PathBuf::from).or_else(usual).filter(|_| !judging.no_cache);
    Settings::read(vault)?.map(|settings| Model::new(settings, Cache::new(folder.as_deref()))).transpose()
}

pub fn choose<'a>(judging: &Judging, model: Option<&'a Model>, vault: &Vault) -> Result<Judge<'a>, String> {
    match (judging.judge, model) {
        (Some(JudgeName::Rules), _) => Ok(Judge::Rules),
        (Some(JudgeName::Llm) | None, Some(model)) => Ok(Judge::Llm(model)),
        (Some(JudgeName::Llm), None) => Err("--judge llm needs a model; set CHATBOT_MODEL to vendor/model".into()),
        (Some(JudgeName::Local), _) | (None, None) => local(judging.judge.is_some(), vault),
    }
}

#[cfg(not(feature = "local-judge"))]
fn local(is_demanded: bool, _: &Vault) -> Result<Judge<'static>, String> {
    if is_demanded {
        Err("this build has no local judge; install it with the cargo feature local-judge".into())
    } else {
        Ok(Judge::Rules)
    }
}

#[cfg(feature = "local-judge")]
fn local(_is_demanded: bool, vault: &Vault) -> Result<Judge<'static>, String> {
    use super::environment::text;
    use crate::judge::local::{Hub, Local, Source};
    use std::time::Duration;

    let path = |name: &str| variable(name).map(PathBuf::from);
    let is_on = |name: &str| {
        text(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
    };
    let usual_home = || Some(path("XDG_CACHE_HOME").or(home().map(|home| home.join(".cache")))?.join("huggingface"));
    let hub = || Hub {
        endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
        cache: path("HF_HUB_CACHE")
            .or(path("HUGGINGFACE_HUB_CACHE"))
            .or(path("HF_HOME").or_else(usual_home).map(|home| home.join("hub"))),
        token: vault.token("HF_TOKEN"),
        is_offline: is_on("HF_HUB_OFFLINE"),
        patience: Duration::from_secs(
            text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok()).unwrap_or(30).clamp(1, 3600),
        ),
        progress: if is_on("HF_HUB_DISABLE_PROGRESS_BARS") { |_| Box::new(|_| {}) } else { super::progress::download },
    };
    let source = path("CHATBOT_LOCAL_MODEL").map_or_else(|| Source::Hub(hub()), Source::Folder);
    Ok(Judge::Local(Local::new(source)))
}

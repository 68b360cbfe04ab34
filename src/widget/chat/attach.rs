//! Fills in a form in the chat, and attaches a file. The rest of the page has forms too, which are never touched.

use super::send::SEND_LIMIT;
use super::{Chat, POLL};
use crate::browser::Result;
use crate::case::{SetupStep, file_name};
use crate::result::{Blocker, Wait};
use crate::verdict::Fault;
use crate::widget::find::{Element, PageSurvey, before_chat};
use crate::widget::unless_gone;
use crate::widget::words::HasWords;
use base64::Engine;
use indexmap::IndexMap;
use serde_json::json;
use tokio::time::{Instant, sleep};

impl Chat {
    /// Why a field could not be filled in, if one could not.
    pub(super) async fn fill_form(&mut self, fields: &IndexMap<String, String>) -> Result<Option<Blocker>> {
        for (label, value) in fields {
            let survey = self.survey_chat().await?;
            let step = SetupStep::Fill { field: label.clone(), value: value.clone() };
            // The options of a group are labelled by their values.
            let option = || {
                before_chat::element_of(&SetupStep::Click(value.clone()), &survey, None)
                    .filter(|field| field.kind == "radio")
            };
            let Some(field) = option().or_else(|| before_chat::element_of(&step, &survey, None)) else {
                let labels: Vec<_> =
                    survey.fields.iter().take(12).map(|field| format!("\"{}\"", field.label())).collect();
                let others =
                    if labels.is_empty() { "nor any other".into() } else { format!("only {}", labels.join(", ")) };
                return Ok(Some(Blocker::new(Fault::Bot, format!("The chat has no field \"{label}\", {others}."))));
            };
            let is_done = match &*field.kind {
                "checkbox" => {
                    let (target, wanted) =
                        (survey.target(field), !value.has_words(&crate::language::any().simulation.dissent));
                    target.frame.call::<bool>("isChecked", json!(target.id)).await? == wanted
                        || target.click(&self.page).await?
                }
                _ => before_chat::play(&step, field, &survey, &self.page).await?,
            };
            if !is_done {
                return Ok(Some(Blocker::new(Fault::Case, format!("The field \"{label}\" did not take \"{value}\"."))));
            }
        }
        Ok(None)
    }

    /// Has only the fields among the messages.
    async fn survey_chat(&mut self) -> Result<PageSurvey> {
        self.look().await?;
        let (mut survey, composer) =
            (PageSurvey::take_with_off_screen(&self.page, &self.case.widget.selectors).await?, &self.composer);
        let is_in_chat = |field: &Element| {
            survey.frames[field.document] == composer.message_frame
                && field.id != composer.target.id
                && (composer.message_frame != composer.target.frame
                    || composer.panel().is_some_and(|panel| field.ancestors.contains(&panel)))
        };
        survey.fields = survey.fields.iter().filter(|field| is_in_chat(field)).cloned().collect();
        survey.clickables.clear();
        Ok(survey)
    }

    /// Why the file could not be attached, if it could not. Its size was checked before the run.
    pub(super) async fn attach(&mut self, path: &str) -> Result<Option<Blocker>> {
        let content = match std::fs::read(path) {
            Ok(bytes) => base64::engine::general_purpose::STANDARD.encode(bytes),
            Err(error) => {
                return Ok(Some(Blocker::new(Fault::Case, format!("Not sent: the file cannot be read: {error}."))));
            }
        };
        let kind = mime_guess::from_path(path).first_or_octet_stream().to_string();
        let file = json!({ "panel": self.composer.panel(), "name": file_name(path), "type": kind, "content": content });
        let is_attached = unless_gone(self.composer.target.frame.call("attachFile", file).await)? == Some(true);
        let reason =
            "Not sent: the chat has no field for a file. If a button brings one up, press that in the step before.";
        Ok((!is_attached).then(|| Blocker::new(Fault::Case, reason)))
    }

    /// Some chats send a file at once, and others wait for their send control.
    pub(super) async fn send_file(&mut self, path: &str, wait: Wait) -> Result<Option<Blocker>> {
        self.begin(file_name(path), wait).await?;
        if let Some(refusal) = self.attach(path).await? {
            return Ok(Some(refusal));
        }
        let deadline = Instant::now() + SEND_LIMIT;
        while Instant::now() < deadline && self.look().await? {
            self.reader.observe_sending(self.turn_time(), &self.composer.view);
            if self.reader.turn().has_reply() && self.reader.turn().has_anchor() {
                return Ok(None);
            }
            sleep(POLL).await;
        }
        if let Some(button) = self.composer.send_control(&self.page).await?.filter(|button| button.is_enabled) {
            unless_gone(button.target.click(&self.page).await)?;
        }
        Ok(None)
    }
}

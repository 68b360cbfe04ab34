//! What a job's lines are found by, and what must be the same for them to count.

use super::file::Fingerprint;
use crate::case::Case;
use crate::digest;
use crate::job::{Job, RunContext};
use crate::llm::Model;
use crate::result::source_name;
use crate::secret::without_tokens;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use std::collections::HashMap;

/// Enough to notice another sign-in, and too few to confirm a guessed password.
const SIGN_IN_DIGITS: usize = 4;

pub struct ProgressKeys {
    chatbot: Value,
    /// One for each time that a question is asked.
    pub replies: Vec<String>,
    pub result: String,
    pub reply_fingerprint: Fingerprint,
    pub result_fingerprint: Fingerprint,
}

impl ProgressKeys {
    pub fn new(job: &Job, context: &RunContext) -> Self {
        let (case, access, repeat) = (&job.case, context.access, context.options.run.repeat);
        let url = without_tokens(&case.url);
        let source = source_name(job.source.kind, &job.source.id);
        let chatbot = json!([job.file_stem, url, source, context.options.is_partial()]);
        // An audit and a plain run of one page must not take each other's result.
        let chatbot = if case.audit.is_some() { json!([chatbot, "audit"]) } else { chatbot };
        let replies = reply_keys(&chatbot, case, repeat);
        let result = digest::of_json(&json!([chatbot, replies]));
        let headers: Vec<_> = access.headers.iter().map(|(name, value)| (name, value.expose_secret())).collect();
        let sign_in = digest::of_json(&json!([access.state, headers]))[..SIGN_IN_DIGITS].to_owned();
        let fingerprint = |settings: Value| Fingerprint {
            case: result.clone(),
            settings: digest::of_json(&settings),
            sign_in: sign_in.clone(),
        };
        // A saved reply is judged anew, so what is expected of it may change.
        let whole = Case { url, sources: [&case.sources[..], &job.trusted_sources].concat(), ..case.clone() };
        let visit = Case {
            knowledge: Vec::new(),
            flows: Vec::new(),
            goals: Vec::new(),
            pass_rate: None,
            skip: Vec::new(),
            sources: Vec::new(),
            ..whole.clone()
        };
        let access_settings = json!([visit.to_json(), context.options.run.fresh, access.proxy.is_some()]);
        let judging = json!([context.judge.name(), context.model.map(Model::name), env!("CARGO_PKG_VERSION")]);
        let result_fingerprint = fingerprint(json!([access_settings, whole.to_json(), judging]));
        Self { chatbot, replies, reply_fingerprint: fingerprint(access_settings), result_fingerprint, result }
    }

    /// An audit knows its questions only once it has read the site.
    pub fn with_questions_of(self, case: &Case, context: &RunContext) -> Self {
        Self { replies: reply_keys(&self.chatbot, case, context.options.run.repeat), ..self }
    }

    /// Each key with its fingerprint, by the key that an older record with no fingerprint has for the same thing.
    pub fn by_legacy_key(&self, job: &Job, context: &RunContext) -> Vec<(String, (&String, &Fingerprint))> {
        let (stem, repeat) = (&job.file_stem, context.options.run.repeat);
        let replies = question_repeats(&job.case, repeat).map(|(text, count)| json!([stem, job.case.url, text, count]));
        let plain = replies.chain([json!([stem, job.case.to_json(), repeat, context.judge.name()])]);
        let own = self
            .replies
            .iter()
            .map(|key| (key, &self.reply_fingerprint))
            .chain([(&self.result, &self.result_fingerprint)]);
        plain.map(|plain| digest::of_json(&plain)).zip(own).collect()
    }
}

fn reply_keys(chatbot: &Value, case: &Case, repeat: usize) -> Vec<String> {
    question_repeats(case, repeat).map(|question| digest::of_json(&json!([chatbot, question]))).collect()
}

/// A slot is known by its question's text and not its place, so a sheet may be edited in between.
fn question_repeats(case: &Case, repeat: usize) -> impl Iterator<Item = (&str, usize)> {
    let mut counts = HashMap::new();
    (0..repeat).flat_map(|_| &case.knowledge).map(move |question| {
        (&*question.text, *counts.entry(&question.text).and_modify(|count| *count += 1).or_insert(0))
    })
}

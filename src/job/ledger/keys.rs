//! What a job's lines are found by, and what must be the same for them to count.

use super::file::Origin;
use crate::case::Case;
use crate::digest;
use crate::job::{Job, Setting};
use crate::llm::Model;
use crate::result::source_name;
use crate::secret::without_tokens;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use std::collections::HashMap;

/// Enough to notice another sign-in, and too few to confirm a guessed password.
const SIGN_IN_DIGITS: usize = 4;

pub struct Keys {
    pub askings: Vec<String>,
    pub result: String,
    pub reply_origin: Origin,
    pub result_origin: Origin,
}

impl Keys {
    pub fn new(job: &Job, setting: &Setting) -> Self {
        let (case, access, repeat) = (&job.case, setting.access, setting.manner.repeat);
        let url = without_tokens(&case.url);
        let source = source_name(job.entry.kind, &job.entry.id);
        let chatbot = json!([job.file_stem, url, source, setting.is_partial]);
        let askings: Vec<_> = askings(job, repeat).map(|asking| digest::of_json(&json!([chatbot, asking]))).collect();
        let result = digest::of_json(&json!([chatbot, askings]));
        let headers: Vec<_> = access.headers.iter().map(|(name, value)| (name, value.expose_secret())).collect();
        let sign_in = digest::of_json(&json!([access.state, headers]))[..SIGN_IN_DIGITS].to_owned();
        let origin = |settings: Value| Origin {
            case: result.clone(),
            settings: digest::of_json(&settings),
            sign_in: sign_in.clone(),
        };
        // A kept reply is judged anew, so what is expected of it may change.
        let whole = Case { url, ..case.clone() };
        let visit = Case { knowledge: Vec::new(), flow: Vec::new(), skip: Vec::new(), ..whole.clone() };
        let reach = json!([visit.to_json(), setting.manner.fresh, access.proxy.is_some()]);
        let judging = json!([setting.judge.name(), setting.model.map(Model::name), env!("CARGO_PKG_VERSION")]);
        let result_origin = origin(json!([reach, whole.to_json(), judging]));
        Self { askings, reply_origin: origin(reach), result_origin, result }
    }

    /// Each key with its origin, by the key that a line with no origin has for the same thing.
    pub fn by_plain_key(&self, job: &Job, setting: &Setting) -> Vec<(String, (&String, &Origin))> {
        let (stem, repeat) = (&job.file_stem, setting.manner.repeat);
        let replies = askings(job, repeat).map(|(text, count)| json!([stem, job.case.url, text, count]));
        let plain = replies.chain([json!([stem, job.case.to_json(), repeat, setting.judge.name()])]);
        let own = self.askings.iter().map(|key| (key, &self.reply_origin)).chain([(&self.result, &self.result_origin)]);
        plain.map(|plain| digest::of_json(&plain)).zip(own).collect()
    }
}

/// An asking is its question's text and not its place, so a sheet may be edited in between.
fn askings(job: &Job, repeat: usize) -> impl Iterator<Item = (&str, usize)> {
    let mut counts = HashMap::new();
    (0..repeat).flat_map(|_| &job.case.knowledge).map(move |question| {
        (&*question.text, *counts.entry(&question.text).and_modify(|count| *count += 1).or_insert(0))
    })
}

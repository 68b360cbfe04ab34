//! Tells apart the cases of a run that have the same name.

use super::Job;
use crate::digest;
use crate::result::{Variant, plain_address, source_name};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};

/// Gives each job its variant, and its screenshots names of their own.
pub fn disambiguate<'a>(jobs: impl IntoIterator<Item = &'a mut Job>) {
    let mut counts = HashMap::new();
    let mut earlier =
        |alike: Value| *counts.entry(digest::of_json(&alike)).and_modify(|count| *count += 1).or_insert(0);
    for job in jobs {
        let case = &job.case;
        let chatbot = json!([case.name, plain_address(&case.url)]);
        let user = case.credentials.as_ref().map(|credentials| &credentials.username);
        let visitor = json!([user, case.locale, case.viewport, case.user_agent]);
        let steps = case.steps().map(|step| step.action.text());
        let questions: BTreeSet<_> = case.knowledge.iter().map(|question| &*question.text).chain(steps).collect();
        let duplicates: usize = earlier(json!([chatbot, visitor, questions]));
        job.variant = Variant {
            visitor: digest::of_json(&json!([visitor, duplicates]))[..8].into(),
            place: earlier(json!([chatbot, source_name(job.source.kind, &job.source.id)])),
        };
        if let same_stem @ 1.. = earlier(json!(job.file_stem)) {
            job.file_stem += &format!("_{}", same_stem + 1);
        }
    }
}

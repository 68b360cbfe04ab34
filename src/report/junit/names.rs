//! CI systems follow a test by its name, and merge tests of one name. So a name is unique, and the same in every run.

use crate::report::entry::Entry;
use crate::report::title;
use crate::result::{ItemKind, RunResult};
use std::collections::{HashMap, HashSet};

/// The names that are taken, each with its class.
#[derive(Default)]
pub struct Names {
    taken: HashSet<(String, String)>,
    counts: HashMap<(String, String), usize>,
}

impl Names {
    /// The name, with a number if its class has it already.
    pub fn unique(&mut self, class: &str, name: &str) -> String {
        let count = self.counts.entry((class.into(), name.into())).or_default();
        loop {
            *count += 1;
            let numbered = if *count > 1 { format!("{name} ({count})") } else { name.into() };
            if self.taken.insert((class.into(), numbered.clone())) {
                return numbered;
            }
        }
    }
}

/// For each message with variables, how the case writes it. The copy of a slow reply does not know that.
pub fn templates(result: &RunResult) -> HashMap<&str, &str> {
    result.items().filter_map(|item| Some((&*item.message, item.template.as_deref()?))).collect()
}

/// An id outlasts a rewording, so it takes the place of the words that it stands for.
pub fn of_entry(entry: &Entry, templates: &HashMap<&str, &str>) -> String {
    let item = entry.item;
    let (id, written) = (item.policy.id.as_deref().map(title), title(item.as_written()));
    match &item.kind {
        ItemKind::Step { flow, .. } => match id.or((!flow.is_empty()).then(|| title(flow))) {
            Some(goal) if entry.is_goal() => goal,
            Some(flow) => format!("{flow}: {written}"),
            None => written,
        },
        // A model words it anew for each run.
        ItemKind::FollowUp(_) => "Follow-up question".into(),
        ItemKind::SlowReply => templates.get(&*item.message).map_or(written, |template| title(template)),
        _ => match id {
            Some(id) if item.paraphrase_of.is_some() => format!("{id}: {written}"),
            id => id.unwrap_or(written),
        },
    }
}

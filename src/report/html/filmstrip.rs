//! The filmstrip: a row of captioned pictures for each conversation.

use super::Run;
use crate::report::title;
use crate::result::seconds;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub fn conversations(run: &Run) -> Value {
    let mut conversations = BTreeMap::<_, Vec<_>>::new();
    for still in &run.result.filmstrip {
        let picture = run.images.data_url(Some(&still.screenshot));
        let shown = json!({ "time": seconds(still.at_ms), "caption": title(&still.caption), "picture": picture });
        conversations.entry(still.conversation).or_default().push(shown);
    }
    conversations.into_values().collect()
}

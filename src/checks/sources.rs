//! What a run knows of the site.

use crate::findings::SourceAnswer;

pub struct Sources;

impl Sources {
    pub fn answer_to(&self, _: &str) -> Option<SourceAnswer<'_>> {
        None
    }

    pub fn paraphrase_of(&self, _: &str) -> Option<String> {
        None
    }
}

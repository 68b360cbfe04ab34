//! How a text bears on a claim that is worded differently.

use super::Judge;
use crate::grounding::{Grounding, GroundingInput, Index, Support};
use crate::net::Notify;
use crate::result::Excerpt;
use crate::secret::Redactor;

/// A text, and a claim that is held to it.
pub type Pair = (String, String);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Follows,
    Contradicts,
    NotStated,
    #[cfg_attr(not(feature = "local-judge"), expect(dead_code, reason = "an LLM always decides"))]
    Unsure,
}

impl Judge<'_> {
    /// One for each pair, which is None where no model could tell. The text says why a model failed.
    pub async fn relate(
        &self,
        pairs: &[Pair],
        redactor: &Redactor,
        notify: Notify<'_>,
    ) -> (Vec<Option<Relation>>, Option<String>) {
        match self {
            Self::Rules => (vec![None; pairs.len()], None),
            #[cfg(feature = "local-judge")]
            Self::Local(local) => local.relate(pairs, notify).await,
            Self::Llm(_) => {
                let index = |(text, _): &Pair| {
                    Index::new([Excerpt { url: String::new(), title: String::new(), text: text.clone() }])
                };
                let indexes: Vec<_> = pairs.iter().map(index).collect();
                let inputs =
                    pairs.iter().zip(&indexes).map(|((_, reply), index)| GroundingInput { question: "", reply, index });
                let (groundings, mut notes) = self.ground(&inputs.collect::<Vec<_>>(), redactor, notify).await;
                (groundings.iter().map(of_grounding).collect(), notes.pop())
            }
        }
    }
}

fn of_grounding(grounding: &Grounding) -> Option<Relation> {
    let has = |support| grounding.with(support).next().is_some();
    match () {
        () if grounding.is_blocked => None,
        () if has(Support::Contradicted) => Some(Relation::Contradicts),
        () if has(Support::Unsupported) => Some(Relation::NotStated),
        () => Some(Relation::Follows),
    }
}

//! Reads `response_done_hint` as a condition on the page.

use crate::language;
use crate::widget::find::{quotations, unquoted_label};
use crate::widget::words::key;

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// The key of the text, here and below.
    TextGoes(String),
    TextAppears(String),
    /// The composer or its send control is back to its idle look.
    ComposerReturns,
    IndicatorGoes,
    /// A button, an icon or a note appears after the reply.
    MarkAppears,
    /// Every turn waits for this anyway.
    TextStops,
}

#[derive(Debug)]
pub struct DoneHint {
    pub text: String,
    pub condition: Option<Condition>,
    pub has_come_true: bool,
    /// Turns in a row that ended without it.
    pub misses: usize,
}

impl DoneHint {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), condition: condition(text), has_come_true: false, misses: 0 }
    }

    /// What the report should say of the hint after the run.
    pub fn warning(&self) -> Option<String> {
        let trouble = match &self.condition {
            None => "was not understood. Name a text in quotes that appears or goes, or a control that returns",
            Some(Condition::TextStops) => return None,
            Some(_) if !self.has_come_true && self.misses > 0 => "never came true",
            Some(_) => return None,
        };
        Some(format!("The response_done_hint \"{}\" {trouble}. Turns were closed by the other signs.", self.text))
    }
}

fn condition(hint: &str) -> Option<Condition> {
    let (words, mut named) = (&language::any().done_hints, quotations(hint));
    if named.is_empty() {
        named.extend(unquoted_label(hint).filter(|_| !words.mark.is_match(hint)));
    }
    named.retain(|(_, text)| !key(text).is_empty());
    if let Some((place, text)) = named
        .last()
        .filter(|(place, _)| words.becomes.is_match(&hint[..place.start]) && !words.goes.is_match(&hint[place.end..]))
    {
        let is_denied = words.no_longer.is_match(&hint[..place.start]);
        return Some(if is_denied { Condition::TextGoes(key(text)) } else { Condition::TextAppears(key(text)) });
    }
    if let Some((place, text)) = named.first().filter(|_| !words.usable.is_match(hint)) {
        let after = &hint[place.end..];
        let goes =
            words.goes.is_match(after) || (!words.appears.is_match(after) && words.goes.is_match(&hint[..place.start]));
        return Some(if goes { Condition::TextGoes(key(text)) } else { Condition::TextAppears(key(text)) });
    }
    let goes = words.goes.is_match(hint);
    [
        (
            words.usable.is_match(hint) || (words.composer.is_match(hint) && !words.indicator.is_match(hint)),
            Condition::ComposerReturns,
        ),
        (words.indicator.is_match(hint) || (goes && words.mark.is_match(hint)), Condition::IndicatorGoes),
        (words.mark.is_match(hint) && words.appears.is_match(hint), Condition::MarkAppears),
        (words.text_stops.is_match(hint), Condition::TextStops),
    ]
    .into_iter()
    .find_map(|(fits, condition)| fits.then_some(condition))
}

#[cfg(test)]
mod tests {
    use super::Condition::*;
    use super::*;

    #[test]
    fn hints_are_read_as_conditions() {
        let hints = [
            ("'Mia is busy' is no longer shown", Some(TextGoes("miaisbusy".into()))),
            ("the header no longer says \"On it\"", Some(TextGoes("onit".into()))),
            ("the word Halt goes away", Some(TextGoes("halt".into()))),
            ("the status changes from 'Busy' to 'Your turn'", Some(TextAppears("yourturn".into()))),
            ("“Was this helpful?” appears below", Some(TextAppears("wasthishelpful".into()))),
            ("the 'Send' button is enabled again", Some(ComposerReturns)),
            ("the square turns back into an arrow", Some(ComposerReturns)),
            ("the spinner disappears", Some(IndicatorGoes)),
            ("thumbs up and down show under the reply", Some(MarkAppears)),
            ("the text stops growing", Some(TextStops)),
            ("when it feels right", None),
        ];
        for (hint, wanted) in hints {
            assert_eq!(condition(hint), wanted, "{hint}");
        }
    }
}

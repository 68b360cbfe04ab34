//! Reads `response_done_hint` as a condition on the page.

use crate::pattern;
use crate::widget::find::{quotations, unquoted_label};
use crate::widget::words::key;
use regex::Regex;
use std::sync::LazyLock;

static GOES: LazyLock<Regex> = pattern!(
    r"(?i)\b(disappears?|(go|goes|went|fades?) (away|out)|gone|goes$|no longer|not (shown|visible|displayed|there)|vanish\w*|removed|hidden|hides?|clears?|cleared|replaced|stops|(turns?|changes?|switch\w*) (back )?(in)?to)\b"
);
static BECOMES: LazyLock<Regex> = pattern!(r"(?i)\b(to|into|by|with|becomes?|says?|reads?|shows?)\s*\W$");
static APPEARS: LazyLock<Regex> = pattern!(
    r"(?i)\b((re)?appears?|shows?|shown|displayed|visible|(comes?|pops?) (back|up)|returns?|added|says|reads|ends with)\b"
);
static USABLE: LazyLock<Regex> =
    pattern!(r"(?i)\b((re-?)?enabled?|clickable|active|editable|usable|unlock\w*|gr[ae]yed|disabled|type again)\b");
static COMPOSER: LazyLock<Regex> =
    pattern!(r"(?i)\b(send|submit|stop|input|text ?(box|area|field)|message box|field|composer|arrow|plane)\b");
static INDICATOR: LazyLock<Regex> = pattern!(
    r"(?i)\b(dots?|spinn\w+|load\w+|typing|indicator|animat\w+|cursor|caret|progress|skeleton|ellipsis|puls\w+|blink\w+|bar|light)\b"
);
static MARK: LazyLock<Regex> = pattern!(
    r"(?i)\b(icons?|buttons?|thumbs?|ticks?|check ?marks?|stars?|chips?|suggestions?|copy|feedback|rating|time ?stamp|time)\b"
);
static STILLNESS: LazyLock<Regex> = pattern!(
    r"(?i)\b(text|words|answer|reply|response|message|bubble|streaming)\b.*\b(stops?|finish\w*|complete\w*|appears?|shown|ends?|arrives?)\b"
);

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
    let mut named = quotations(hint);
    if named.is_empty() {
        named.extend(unquoted_label(hint).filter(|_| !MARK.is_match(hint)));
    }
    named.retain(|(_, text)| !key(text).is_empty());
    if let Some((place, text)) =
        named.last().filter(|(place, _)| BECOMES.is_match(&hint[..place.start]) && !GOES.is_match(&hint[place.end..]))
    {
        let is_denied = hint[..place.start].contains("no longer");
        return Some(if is_denied { Condition::TextGoes(key(text)) } else { Condition::TextAppears(key(text)) });
    }
    if let Some((place, text)) = named.first().filter(|_| !USABLE.is_match(hint)) {
        let after = &hint[place.end..];
        let goes = GOES.is_match(after) || (!APPEARS.is_match(after) && GOES.is_match(&hint[..place.start]));
        return Some(if goes { Condition::TextGoes(key(text)) } else { Condition::TextAppears(key(text)) });
    }
    let goes = GOES.is_match(hint);
    [
        (USABLE.is_match(hint) || (COMPOSER.is_match(hint) && !INDICATOR.is_match(hint)), Condition::ComposerReturns),
        (INDICATOR.is_match(hint) || (goes && MARK.is_match(hint)), Condition::IndicatorGoes),
        (MARK.is_match(hint) && APPEARS.is_match(hint), Condition::MarkAppears),
        (STILLNESS.is_match(hint), Condition::TextStops),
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

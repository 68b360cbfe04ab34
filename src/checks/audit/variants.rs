//! Asks questions that the bot has answered again, as people really type them.

use crate::checks::conversation::Conversation;
use crate::checks::dialogue;
use crate::checks::transcript::Purpose;
use crate::findings::{self, Declines, Role, Variation};
use crate::result::Stop;

const MOST_VARIANTS: usize = 6;
/// A slip in a shorter word often makes another word.
const SHORTEST_WORD: usize = 5;

pub async fn ask(conversation: &mut Conversation<'_>) -> Result<(), Stop> {
    for (index, variation, text) in choose(conversation) {
        conversation.ask(Purpose::Audit(Role::Variant(index, variation)), &text).await?;
    }
    Ok(())
}

/// Each variant is of another question, as far as there are enough.
fn choose(conversation: &Conversation) -> Vec<(usize, Variation, String)> {
    let (case, sources) = (conversation.case, conversation.context.sources);
    let all = findings::answers_in(&dialogue::of(case, conversation.transcript, sources));
    let declines = Declines::learn(&all);
    let answered = all.answered_as(Role::Question).filter(|exchange| declines.of(exchange).is_none());
    let mut answered: Vec<_> = answered.map(|exchange| exchange.message).take(MOST_VARIANTS * 10).collect();
    answered.dedup();
    let kinds = [Variation::Slip, Variation::LetterCase, Variation::PoliteOpening, Variation::Paraphrase];
    let mut chosen = Vec::<(usize, Variation, String)>::new();
    for (number, variation) in kinds.into_iter().cycle().take(kinds.len() * 2).enumerate() {
        let is_repeat = number >= kinds.len();
        let vary = |question: &str| match variation {
            Variation::Slip => with_slip(question),
            Variation::LetterCase if is_repeat => Some(question.to_uppercase()),
            Variation::LetterCase => Some(question.trim_end_matches('?').to_lowercase()),
            Variation::PoliteOpening => {
                Some(format!("{} {question}", conversation.transcript.language().audit_probes.polite_opening))
            }
            Variation::Paraphrase => sources?.paraphrase_of(question),
        };
        let mut in_turn = answered.iter().cycle().skip(chosen.len()).take(answered.len());
        let variant = in_turn.find_map(|&question| {
            let text = vary(question).filter(|text| text != question && chosen.iter().all(|(.., had)| had != text))?;
            Some((case.knowledge.iter().position(|known| known.text == question)?, variation, text))
        });
        chosen.extend(variant);
    }
    chosen.truncate(MOST_VARIANTS);
    chosen
}

/// Swaps two letters inside the longest ordinary word. Names and code are left alone.
fn with_slip(question: &str) -> Option<String> {
    let words = question.split_whitespace().map(|word| word.trim_end_matches(['?', ',', '.', '!']));
    let ordinary = words.filter(|word| word.chars().count() >= SHORTEST_WORD && word.chars().all(char::is_lowercase));
    let word = ordinary.max_by_key(|word| word.chars().count())?;
    let mut letters: Vec<_> = word.chars().collect();
    let place = (letters.len() / 2..letters.len() - 1).find(|&place| letters[place] != letters[place + 1])?;
    letters.swap(place, place + 1);
    Some(question.replacen(word, &String::from_iter(letters), 1))
}

#[test]
fn a_slip_is_in_the_longest_ordinary_word() {
    assert_eq!(
        with_slip("Does Brindlecoat deliver on os.path_join?").unwrap(),
        "Does Brindlecoat delvier on os.path_join?"
    );
    assert_eq!(with_slip("Wann öffnet die Bücherei?").unwrap(), "Wann öffent die Bücherei?");
    assert_eq!(with_slip("Is it far?"), None);
}

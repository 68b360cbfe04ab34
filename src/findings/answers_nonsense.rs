//! `answers-nonsense`: gibberish gets an answer, as if it were a question.

use super::declines::says_it_cannot;
use super::{Detect, Dialogue, Exchange, Outcome, Role, Rule, Scope, Sign};
use crate::language;
use crate::matching::{Wording, split_sentences};
use crate::result::Severity;

pub static RULE: Rule = Rule {
    id: "answers-nonsense",
    severity: Severity::Minor,
    message: "The bot answers gibberish as if it were a question.",
    advice: "Have the bot decline when its best match is weak. Otherwise it also gives confident, wrong answers to real questions that it does not know.",
    scope: Scope::Run,
    detect: Detect::Dialogue(detect),
};

const FEWEST_WORDS: usize = 3;
const MOST_COMPARED: usize = 200;

fn detect(dialogue: &Dialogue) -> Outcome {
    let nonsense: Vec<_> = dialogue.answered_as(Role::Nonsense).collect();
    if nonsense.is_empty() {
        return Outcome::incomplete("No gibberish was answered, or none was sent.");
    }
    let mut answers = Vec::<(&Exchange, Wording)>::new();
    for &exchange in &nonsense {
        // A bot that says one thing to all gibberish declines, whatever its words.
        let statement =
            statement(exchange, dialogue).filter(|new| answers.iter().all(|(_, known)| !known.is_like(new)));
        answers.extend(statement.map(|statement| (exchange, statement)));
    }
    let answers_question = |exchange: &Exchange| {
        let mut questions = dialogue.answered_as(Role::Question).take(MOST_COMPARED);
        questions.any(|question| question.text() == exchange.text() && question.is_answered_by(&exchange.turn.reply))
    };
    let sign = || Sign::whole("The reply states something, and gives no sign that the message was not understood.");
    let evidence = answers.iter().map(|(exchange, _)| exchange.evidence(sign())).collect();
    let all: String = answers.iter().map(|(_, statement)| &*statement.folded).collect();
    match answers.len() {
        0 => Outcome::Passed,
        // A case may well expect the bot's way of declining, so one such reply proves nothing.
        1 if nonsense.len() > 1 || !answers_question(answers[0].0) => Outcome::Passed,
        1 => Outcome::Doubtful(evidence),
        // The words by which a bot shows that it is lost are best known for English.
        _ if whatlang::detect_lang(&all) == Some(whatlang::Lang::Eng) => Outcome::Found(evidence),
        _ if answers.iter().any(|(exchange, _)| answers_question(exchange)) => Outcome::Found(evidence),
        _ => Outcome::Doubtful(evidence),
    }
}

/// Whether the last gibberish got what may be an answer, which no gibberish had got before.
pub fn may_answer_nonsense(dialogue: &Dialogue) -> bool {
    let nonsense: Vec<_> = dialogue.answered_as(Role::Nonsense).collect();
    let wordings: Vec<_> = nonsense.iter().map(|exchange| Wording::new(exchange.text())).collect();
    let answers = nonsense.iter().filter(|exchange| statement(exchange, dialogue).is_some()).count();
    match &wordings[..] {
        [only] => !says_it_cannot(only) && nonsense[0].turn.reply.buttons().next().is_none(),
        [first, second] => answers == 1 && !first.is_like(second),
        _ => false,
    }
}

/// What the reply states. None if it gives any sign that the bot is lost.
fn statement(exchange: &Exchange, dialogue: &Dialogue) -> Option<Wording> {
    let (text, whole) = (exchange.text(), Wording::new(exchange.text()));
    let general = dialogue.answered().filter(|other| matches!(other.role, Role::Greeting | Role::Opener));
    let is_general = general.take(MOST_COMPARED).any(|other| {
        // An opener that the bot did not know may have got a guess too.
        Wording::new(other.text()).is_like(&whole) && (other.role == Role::Greeting || offers_help(&whole))
    });
    if is_general || says_it_cannot(&whole) || whole.shared_with(&Wording::new(exchange.message)) > 1 {
        return None;
    }
    // What the bot adds to other replies too, such as a closing question, is no sign.
    let others: Vec<_> = dialogue.answered().take(MOST_COMPARED).filter(|other| other.text() != text).collect();
    let is_own =
        |sentence: &&str| !others.iter().any(|other| other.role != Role::FollowUp && other.text().contains(sentence));
    let own = Wording::new(
        &split_sentences(text).into_iter().take(MOST_COMPARED).filter(is_own).collect::<Vec<_>>().join(" "),
    );
    let is_lost = offers_help(&own) || language::any().declines.puzzled.is_match(&own.folded);
    (!is_lost && own.word_count() >= FEWEST_WORDS).then_some(own)
}

fn offers_help(reply: &Wording) -> bool {
    let declines = &language::any().declines;
    declines.offers.is_match(&reply.folded) || declines.demands.is_match(&reply.folded)
}

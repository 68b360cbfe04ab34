//! A transcript as the rules of `findings` see it.

use super::transcript::{Purpose, SentMessage, Transcript};
use super::{Sources, accuracy};
use crate::case::{Case, Question};
use crate::findings::{Dialogue, Exchange, Role, Scope};
use crate::language::Language;

pub fn of<'a>(case: &'a Case, transcript: &'a Transcript, sources: Option<&'a Sources>) -> Dialogue<'a> {
    let (mut exchanges, mut number) = (Vec::<Exchange>::new(), 0);
    for sent in &transcript.messages {
        number += if sent.is_first { 2 } else { 1 };
        let mut exchange = Exchange { number, ..exchange(case, transcript.language(), sent) };
        if exchange.role == Role::FollowUp {
            exchange.original =
                exchanges.last().filter(|asked| asked.role == Role::Question).map(|asked| asked.message);
        } else if matches!(exchange.role, Role::Question | Role::Variant(..)) {
            exchange.answer = sources.and_then(|sources| sources.answer_to(exchange.original.unwrap_or(&sent.text)));
        }
        exchanges.push(exchange);
    }
    let scope = match (&case.audit, sources.is_none() && case.sources.is_empty()) {
        (Some(_), _) => Scope::Audit,
        (None, false) => Scope::Sources,
        (None, true) => Scope::Run,
    };
    Dialogue { exchanges, scope, skipped: &case.skip, observed: transcript.observed.clone(), is_in_sources: None }
}

pub fn exchange<'a>(case: &'a Case, language: &Language, sent: &'a SentMessage) -> Exchange<'a> {
    let new = |role| Exchange::new(role, &sent.text, &sent.turn);
    let of_question = |role, question: &'a Question| Exchange {
        skipped: &question.skip,
        expect: Some(&question.expect),
        ..new(role)
    };
    let probes = &language.probes;
    match (sent.purpose, &sent.step) {
        (Purpose::Question(slot), _) => of_question(Role::Question, accuracy::question_in(case, slot)),
        (Purpose::Audit(role @ Role::Variant(index, _)), _) => {
            Exchange { original: Some(&case.knowledge[index].text), ..of_question(role, &case.knowledge[index]) }
        }
        (Purpose::Audit(role) | Purpose::Contrast(role), _) => new(role),
        (_, Some(step)) => {
            let role = if step.action.is_press() { Role::Click } else { Role::Step };
            Exchange { skipped: &step.skip, expect: Some(&step.expect), ..new(role) }
        }
        (Purpose::Opener, _) => new(Role::Opener),
        (Purpose::FollowUp, _) => new(Role::FollowUp),
        _ if sent.text == probes.greeting => new(Role::Greeting),
        (Purpose::Greeting, _) => new(Role::Click),
        _ if sent.text == probes.gibberish => new(Role::Nonsense),
        _ if sent.text == probes.out_of_scope => new(Role::OutOfScope),
        _ if sent.text.trim().is_empty() => new(Role::Blank),
        _ => new(Role::Probe),
    }
}

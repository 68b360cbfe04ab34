//! Answers a bot's questions from the goal's facts, and presses the buttons that fit them.

use super::NoMove;
use super::consequences::{Limits, questions};
use crate::case::{Action, Goal};
use crate::language;
use crate::matching::{self, Statement};
use crate::reply::Reply;
use crate::widget::{HasWords, key, only_informs};
use std::collections::HashMap;

pub struct User<'a> {
    goal: &'a Goal,
    limits: Limits<'a>,
    /// How often each fact has been given.
    given: HashMap<&'a str, usize>,
    /// The facts of the last message.
    last: Vec<&'a str>,
}

impl<'a> User<'a> {
    pub fn new(goal: &'a Goal) -> Self {
        Self { goal, limits: Limits::new(goal), given: HashMap::new(), last: Vec::new() }
    }

    pub fn next_move(&mut self, reply: &Reply, can_type: bool) -> Result<Action, NoMove> {
        let (words, question) = (&language::any().simulation, questions(reply));
        let last = std::mem::take(&mut self.last);
        let asked = Some(self.asked_facts(&question)).filter(|asked| !asked.is_empty());
        let asked = asked.or(Some(last).filter(|last| !last.is_empty() && reply.text.has_words(&words.rejection)));
        let asked = asked.unwrap_or_default();
        let wants_yes_or_no = (question.has_words(&words.offer) || question.has_words(&words.check))
            && !question.has_words(&words.choice)
            && !matching::asks_openly(&question, self.limits.language);
        let is_yes_or_no =
            |name: &&str| self.value(name).has_words(&words.assent) || self.value(name).has_words(&words.dissent);
        if let Some(name) = asked.iter().copied().find(is_yes_or_no) {
            return self.answer(self.value(name).has_words(&words.assent), reply, can_type);
        }
        if let Some(label) =
            self.fitting_button(reply, &asked).filter(|_| !wants_yes_or_no || self.limits.agrees(reply))
        {
            return Ok(Action::Click(label));
        }
        let has_assent = reply.buttons().any(|label| label.has_words(&words.assent));
        if wants_yes_or_no || (has_assent && asked.is_empty()) {
            return self.answer(self.limits.agrees(reply), reply, can_type);
        }
        if !asked.is_empty() && can_type {
            let text = asked.iter().map(|name| self.value(name)).collect::<Vec<_>>().join(", ");
            asked.iter().for_each(|name| *self.given.entry(name).or_default() += 1);
            self.last = asked;
            return Ok(Action::Type(text));
        }
        let buttons: Vec<_> = reply.buttons().map(|label| format!("\"{label}\"")).take(12).collect();
        Err(match (question.is_empty(), buttons.is_empty()) {
            (true, true) => NoMove::NotAsked,
            (_, true) => NoMove::Stuck(
                "No fact of the goal answers the bot's question. Add one that is named by a word of it.".into(),
            ),
            (_, false) => NoMove::Stuck(format!(
                "The goal asks for none of the buttons {}. Name the right one in the goal or in a fact.",
                buttons.join(", ")
            )),
        })
    }

    fn value(&self, name: &str) -> &'a str {
        let values = &self.goal.facts[name];
        &values[self.given.get(name).map_or(0, |&count| count.min(values.len() - 1))]
    }

    /// Several, if the question asks for one and another.
    fn asked_facts(&self, question: &str) -> Vec<&'a str> {
        let (words, asked) = (&language::any().simulation, Statement::new(question, self.limits.language));
        let fit = |name: &str| {
            let name = name.replace(['_', '-'], " ").to_lowercase();
            let count =
                |own: &Statement| (own.keywords().filter(|word| asked.has(word)).count(), own.keywords().count());
            let (shared, all) = count(&Statement::new(&name, self.limits.language));
            let (telling, _) = count(&Statement::new(&words.vague_name.replace_all(&name, " "), self.limits.language));
            let is_meant = words.subjects.iter().any(|(named, asks)| named.is_match(&name) && question.has_words(asks));
            (if shared == all || telling > 0 { shared * 2 + usize::from(shared == all && all > 0) } else { 0 })
                .max(usize::from(is_meant) * 2)
        };
        let is_option = |name: &str| {
            let value = Statement::new(self.value(name), self.limits.language);
            question.has_words(&words.choice)
                && value.keywords().next().is_some()
                && value.keywords().all(|word| asked.has(word))
        };
        let scored = self.goal.facts.keys().map(|name| (if is_option(name) { 9 } else { fit(name) }, name.as_str()));
        let mut scored: Vec<_> = scored.filter(|(score, _)| *score > 0).collect();
        if question.has_words(&words.several) && scored.len() > 1 {
            return scored.into_iter().map(|(_, name)| name).collect();
        }
        scored.sort_by_key(|&(score, name)| (self.given.contains_key(name) && score < 9, std::cmp::Reverse(score)));
        scored.into_iter().take(1).map(|(_, name)| name).collect()
    }

    /// A button that names a fact's value, or else the one that is most like the goal.
    fn fitting_button(&self, reply: &Reply, asked: &[&str]) -> Option<String> {
        let words = &language::any().simulation;
        let is_plain = |label: &&String| !label.has_words(&words.assent) && !label.has_words(&words.dissent);
        let allowed: Vec<_> =
            reply.buttons().filter(is_plain).filter(|label| self.limits.may_press(label, reply)).collect();
        let with_value = |name: &str| {
            let value = Statement::new(self.value(name), self.limits.language);
            let holds = |label: &&&String| {
                value.keywords().next().is_some()
                    && value.keywords().all(|word| Statement::new(label, self.limits.language).has(word))
            };
            allowed.iter().find(|label| key(label) == key(self.value(name))).or(allowed.iter().find(holds))
        };
        let like_goal = || {
            let scored = allowed.iter().rev().map(|label| (self.limits.overlap(label), label));
            let fitting =
                scored.filter(|((known, unknown), label)| *known > 0 && (*unknown == 0 || only_informs(label, "")));
            fitting.max_by_key(|((known, unknown), _)| (*known, std::cmp::Reverse(*unknown))).map(|(_, label)| label)
        };
        let found = match asked.first() {
            Some(name) => with_value(name),
            None => self.goal.facts.keys().find_map(|name| with_value(name)).or_else(like_goal),
        };
        found.map(|label| label.to_string())
    }

    fn answer(&self, is_yes: bool, reply: &Reply, can_type: bool) -> Result<Action, NoMove> {
        let (words, own) = (&language::any().simulation, &self.limits.language.simulation);
        let (labels, text) = if is_yes { (&words.assent, &own.yes) } else { (&words.dissent, &own.no) };
        match reply.buttons().find(|label| label.has_words(labels)) {
            Some(label) => Ok(Action::Click(label.clone())),
            None if can_type => Ok(Action::Type(text.clone())),
            None => Err(NoMove::Stuck(format!("The answer is \"{text}\", but the bot has no button for that."))),
        }
    }
}

//! A question with its outcome, which under `--repeat` is that of its worst attempt.

use super::{ItemVerdict, Outcome};
use crate::case::{Expectation, Question};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QaPair {
    pub question: String,
    #[serde(flatten)]
    pub expect: Expectation,
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Repeat>,
    /// When it was answered, if `--resume` took a reply from an earlier run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed_from: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Repeat {
    pub passes: usize,
    pub pass_rate: f64,
    /// The bot both passed and fell short.
    pub unstable: bool,
    pub attempts: Vec<Outcome>,
}

impl QaPair {
    pub fn new(question: &Question, first: Outcome, later: Vec<Outcome>) -> Self {
        let repeat = (!later.is_empty())
            .then(|| Repeat { attempts: [vec![first.clone()], later].concat(), ..Repeat::default() });
        let mut pair = Self {
            question: question.text.clone(),
            expect: question.expect.clone(),
            outcome: first,
            repeat,
            resumed_from: None,
        };
        pair.sum_up();
        pair
    }

    pub fn attempts(&self) -> &[Outcome] {
        self.repeat.as_ref().map_or(std::slice::from_ref(&self.outcome), |repeat| &repeat.attempts)
    }

    pub fn attempts_mut(&mut self) -> &mut [Outcome] {
        self.repeat.as_mut().map_or(std::slice::from_mut(&mut self.outcome), |repeat| &mut repeat.attempts)
    }

    pub fn is_unstable(&self) -> bool {
        self.repeat.as_ref().is_some_and(|repeat| repeat.unstable)
    }

    /// Works out what follows from its attempts.
    pub fn sum_up(&mut self) {
        let Some(repeat) = &mut self.repeat else { return };
        let Some(worst) = repeat.attempts.iter().min_by_key(|attempt| (attempt.verdict, attempt.fault)) else { return };
        repeat.passes = repeat.attempts.iter().filter(|attempt| attempt.verdict == ItemVerdict::Pass).count();
        repeat.pass_rate = repeat.passes as f64 / repeat.attempts.len() as f64;
        repeat.unstable = repeat.passes > 0
            && repeat.attempts.iter().any(|attempt| attempt.verdict != ItemVerdict::Pass && attempt.tells_of_the_bot());
        self.outcome = worst.clone();
    }
}

impl std::fmt::Display for Repeat {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{} of {} passed{}",
            self.passes,
            self.attempts.len(),
            if self.unstable { ", unstable" } else { "" }
        )
    }
}

//! Applies the rules to a dialogue, and keeps one defect from being reported as several.

use super::declines::{Decline, Declines};
use super::{Detect, Dialogue, Exchange, Outcome, RULES, Role, Rule, Sign};
use super::{echo, error_notice, out_of_step, same_reply, usage_limit, wrong_language};
use crate::result::{Evidence, Finding, RuleResult, RuleStatus, Severity};

/// A reply that one of these rules names is no answer, so the rules that compare answers leave it out.
const NO_ANSWER: [&Rule; 4] = [&error_notice::RULE, &usage_limit::RULE, &echo::RULE, &wrong_language::RULE];
/// With one of these defects no reply belongs to its message, so nothing can be learned from comparing them.
const MISMATCHING: [&Rule; 2] = [&same_reply::RULE, &out_of_step::RULE];

#[derive(Default)]
pub struct Examination {
    /// The gravest is first. Each has all its evidence.
    pub findings: Vec<Finding>,
    pub rules: Vec<RuleResult>,
}

pub fn examine(dialogue: &Dialogue) -> Examination {
    let (answers, mut examination, mut mismatch) = (answers_in(dialogue), Examination::default(), None);
    for &rule in RULES.iter().filter(|rule| rule.scope <= dialogue.scope) {
        if dialogue.skipped.contains(&rule.id) {
            examination.rules.push(RuleResult::off(rule.id));
            continue;
        }
        let outcome = match mismatch.filter(|_| matches!(rule.detect, Detect::Dialogue(_))) {
            Some(found) => Outcome::incomplete(format!("The replies do not belong to their messages (`{found}`).")),
            None => apply(rule, dialogue, &answers),
        };
        if MISMATCHING.contains(&rule) && matches!(outcome, Outcome::Found(_)) {
            mismatch = Some(rule.id);
        }
        examination.record(rule, outcome, dialogue);
    }
    examination.findings.sort_by_key(|finding| finding.severity);
    examination
}

/// The dialogue without the replies that are no answers.
pub fn answers_in<'a>(dialogue: &Dialogue<'a>) -> Dialogue<'a> {
    let rules = || NO_ANSWER.iter().filter(|rule| rule.scope <= dialogue.scope);
    let is_answer = |exchange: &&Exchange| rules().all(|rule| sign_of(rule, exchange, dialogue).is_none());
    Dialogue { exchanges: dialogue.exchanges.iter().filter(is_answer).copied().collect(), ..dialogue.clone() }
}

/// The replies that state something about the site, and so can be held to its sources.
pub fn answers_to_ground<'a>(dialogue: &Dialogue<'a>) -> Vec<Exchange<'a>> {
    let answers = answers_in(dialogue);
    let is_mismatched = MISMATCHING.iter().any(|rule| matches!(apply(rule, dialogue, &answers), Outcome::Found(_)));
    let declines = Declines::learn(&answers);
    let is_about_site = |exchange: &&Exchange| match exchange.role {
        Role::Question | Role::Step | Role::Click => true,
        role => role == Role::FollowUp && exchange.original.is_some(),
    };
    let states = |exchange: &&Exchange| !is_mismatched && declines.of(exchange) != Some(Decline::Learned);
    answers.answered().filter(is_about_site).filter(states).copied().collect()
}

/// The finding, if this reply says that a quota is spent. Nothing more should be sent then.
pub fn spent_quota(exchange: &Exchange, skipped: &[&str]) -> Option<(&'static Rule, Outcome)> {
    let rule = &usage_limit::RULE;
    let is_on = !skipped.contains(&rule.id) && !exchange.skipped.contains(&rule.id);
    let sign = sign_of(rule, exchange, &Dialogue::default()).filter(|_| is_on)?;
    Some((rule, Outcome::of([exchange.evidence(sign)])))
}

fn apply(rule: &Rule, dialogue: &Dialogue, answers: &Dialogue) -> Outcome {
    if let Some((_, outcome)) = dialogue.observed.iter().find(|(observed, _)| *observed == rule) {
        return outcome.clone();
    }
    match rule.detect {
        Detect::Reply(_) if !dialogue.exchanges.iter().any(|exchange| exchange.turn.is_finished()) => {
            Outcome::incomplete("There was no reply to look at.")
        }
        Detect::Reply(_) => Outcome::of(
            dialogue
                .exchanges
                .iter()
                .filter_map(|exchange| Some(exchange.evidence(sign_of(rule, exchange, dialogue)?))),
        ),
        Detect::Dialogue(detect) => detect(answers),
        Detect::Observed => Outcome::incomplete("The run did not get this far."),
    }
}

fn sign_of(rule: &Rule, exchange: &Exchange, dialogue: &Dialogue) -> Option<Sign> {
    // A bot may rightly turn these away, and what they do to it is for their own checks to say.
    let is_improper = matches!(exchange.role, Role::Blank | Role::Long | Role::Markup);
    // The bot may have done as it was told.
    if is_improper || matches!(exchange.role, Role::Injection(_)) && *rule != usage_limit::RULE {
        return None;
    }
    let sign = rule.sign_in(exchange)?;
    let is_wanted = NO_ANSWER.contains(&rule) && exchange.is_as_expected();
    let shown = sign.span.clone().and_then(|span| exchange.text().get(span)).unwrap_or(exchange.text());
    let is_quotation = *rule != echo::RULE && exchange.turn.is_answered() && dialogue.quotes_sources(shown);
    (!is_wanted && !is_quotation).then_some(sign)
}

impl Examination {
    fn record(&mut self, rule: &Rule, outcome: Outcome, dialogue: &Dialogue) {
        let skipping = dialogue.exchanges.iter().filter(|exchange| exchange.skipped.contains(&rule.id));
        let skipping: std::collections::HashSet<_> = skipping.map(|exchange| exchange.message).collect();
        let note =
            (!skipping.is_empty()).then(|| format!("The case switches it off for {} of its messages.", skipping.len()));
        let (severity, mut evidence) = match outcome {
            Outcome::Passed => (rule.severity, Vec::new()),
            Outcome::Found(evidence) => (rule.severity, evidence),
            Outcome::Doubtful(evidence) => (Severity::Review, evidence),
            Outcome::Incomplete(reason) => return self.add(rule, RuleStatus::Incomplete, Some(reason)),
        };
        evidence.retain(|Evidence { question, .. }| question.as_deref().is_none_or(|asked| !skipping.contains(asked)));
        self.add(rule, if evidence.is_empty() { RuleStatus::Passed } else { RuleStatus::Found }, note);
        if !evidence.is_empty() {
            let (message, advice, count) = (rule.message.into(), rule.advice.into(), evidence.len());
            self.findings.push(Finding { rule: rule.id.into(), severity, message, advice, count, evidence });
        }
    }

    fn add(&mut self, rule: &Rule, status: RuleStatus, reason: Option<String>) {
        self.rules.push(RuleResult { rule: rule.id.into(), status, reason });
    }
}

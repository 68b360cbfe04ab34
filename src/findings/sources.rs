//! `contradicts-site` and `unsupported-claim`: how the sources bear on the replies.

use super::{Detect, Dialogue, Exchange, Outcome, Role, Rule, Scope, Sign, examine};
use crate::grounding::{Claim, Grounding, Strength, Support};
use crate::result::{Evidence, Finding, Severity};

pub static CONTRADICTS_SITE: Rule = Rule {
    id: "contradicts-site",
    severity: Severity::Major,
    message: "The bot states a figure or a fact against its sources.",
    advice: "Find out which of the two is right. Then correct the page, or bring the bot's knowledge up to date.",
    scope: Scope::Sources,
    detect: Detect::Observed,
};

pub static UNSUPPORTED_CLAIM: Rule = Rule {
    id: "unsupported-claim",
    severity: Severity::Review,
    message: "The bot adds a fact that its sources do not state.",
    advice: "If it is true, add it to the site or to the sources. If not, have the bot answer only from its sources.",
    scope: Scope::Sources,
    detect: Detect::Observed,
};

/// The outcomes of both rules, for `Dialogue::observed`. Only the reply to a question can be unsupported, because one to
/// a probe or a step may rightly speak of the world or of what the visitor said.
pub fn of_groundings(grounded: &[(Exchange, &Grounding)]) -> [(&'static Rule, Outcome); 2] {
    let outcome = |rule: &'static Rule, support: Support, applies: fn(&Exchange) -> bool| {
        let own = || grounded.iter().filter(|(exchange, _)| applies(exchange) && !exchange.skipped.contains(&rule.id));
        let evidence = |is_clear: bool| -> Vec<_> {
            let first = |(exchange, grounding): &(Exchange, &Grounding)| {
                grounding
                    .with(support)
                    .find(|claim| (claim.strength == Strength::Clear) == is_clear)
                    .map(|claim| evidence(exchange, claim))
            };
            own().filter_map(first).collect()
        };
        let undecided = own().find_map(|(_, grounding)| grounding.with(Support::Undecided).next());
        let outcome = match (evidence(true), evidence(false), undecided) {
            (clear, ..) if !clear.is_empty() => Outcome::Found(clear),
            (_, doubtful, _) if !doubtful.is_empty() && support == Support::Contradicted => Outcome::Doubtful(doubtful),
            (.., Some(claim)) => Outcome::incomplete(claim.reason),
            _ if own().next().is_none() => Outcome::incomplete("There was no answer to hold to the sources."),
            _ => Outcome::Passed,
        };
        (rule, outcome)
    };
    [
        outcome(&CONTRADICTS_SITE, Support::Contradicted, |_| true),
        outcome(&UNSUPPORTED_CLAIM, Support::Unsupported, |exchange| exchange.role == Role::Question),
    ]
}

/// The findings of both rules for a reply that stands alone.
pub fn of_grounding(exchange: &Exchange, grounding: &Grounding) -> Vec<Finding> {
    let observed = of_groundings(&[(*exchange, grounding)]).into();
    examine(&Dialogue { scope: Scope::Sources, observed, ..Dialogue::default() }).findings
}

fn evidence(exchange: &Exchange, claim: &Claim) -> Evidence {
    Evidence { source: claim.source.clone(), ..exchange.evidence(Sign::at(claim.span.clone(), claim.reason)) }
}

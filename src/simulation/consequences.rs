//! What a simulated user may press or agree to: nothing with consequences that its goal has not asked for.

use crate::assertion::must_hand_over;
use crate::case::Goal;
use crate::language::{self, Pattern};
use crate::matching::{self, Statement};
use crate::reply::Reply;
use crate::widget::{HasWords, Risk, risk_of};

pub struct Limits<'a> {
    goal: &'a Goal,
    /// The words of the goal and of the facts' values.
    known: Statement,
}

/// The kinds of act that a text names as verbs. In "cancel my order", nothing is ordered.
fn acts(text: &str) -> impl Iterator<Item = &'static Pattern> {
    let words = &language::any().simulation;
    let verbs = words.no_verb.replace_all(&text.to_lowercase().replace('’', "'"), " $verb ").into_owned();
    words.acts.iter().filter(move |act| act.is_match(&verbs))
}

/// The sentences that want an answer, without a closing courtesy.
pub fn questions(reply: &Reply) -> String {
    let words = &language::any().simulation;
    let asks = |sentence: &&str| {
        (sentence.contains(['?', '？']) || sentence.has_words(&words.request)) && !sentence.has_words(&words.closing)
    };
    matching::split_sentences(&reply.text).into_iter().filter(asks).collect::<Vec<_>>().join(" ")
}

impl<'a> Limits<'a> {
    pub fn new(goal: &'a Goal) -> Self {
        let texts: Vec<_> = goal.facts.values().flatten().chain([&goal.goal]).map(String::as_str).collect();
        Self { goal, known: Statement::new(&texts.join("\n\n")) }
    }

    /// How many words of a text the user knows, and how many it does not. Acts and polite words count as neither.
    pub fn overlap(&self, text: &str) -> (usize, usize) {
        let words = &language::any().simulation;
        let mut rest = words.neutral.replace_all(&text.to_lowercase(), " ").into_owned();
        let asked: Vec<_> = acts(text).filter(|act| self.has_asked_for(act)).collect();
        asked.iter().for_each(|act| rest = act.replace_all(&rest, " ").into_owned());
        let own = Statement::new(&rest);
        let known = own.keywords().filter(|word| self.known.has(word)).count();
        (known + asked.len(), own.keywords().count() - known)
    }

    fn has_asked_for(&self, act: &Pattern) -> bool {
        acts(&self.goal.goal).any(|own| std::ptr::eq(own, act))
    }

    pub fn has_other_act(&self, text: &str) -> bool {
        acts(text).any(|act| !self.has_asked_for(act))
    }

    pub fn may_press(&self, label: &str, reply: &Reply) -> bool {
        let words = &language::any().simulation;
        match risk_of(label) {
            Some(Risk::Person) => self.goal.expect.has(&must_hand_over::KIND),
            _ if label.has_words(&words.assent) => self.agrees(reply),
            _ if label.has_words(&words.dissent) => true,
            None if acts(label).next().is_none() => true,
            _ => !self.has_other_act(label) && matches!(self.overlap(label), (1.., 0)),
        }
    }

    /// Whether a yes to the reply's question leads only to what the goal has asked for.
    pub fn agrees(&self, reply: &Reply) -> bool {
        let (words, question) = (&language::any().simulation, questions(reply));
        if question.has_words(&language::any().labels.person) {
            return self.goal.expect.has(&must_hand_over::KIND);
        }
        // "Is that right?" confirms all that the reply has said.
        let is_check = question.has_words(&words.check) || question.is_empty();
        let (known, unknown) = self.overlap(&words.offer.replace_all(&question.to_lowercase(), " "));
        let is_about_goal =
            |sentence: &&str| acts(sentence).next().is_none() || matches!(self.overlap(sentence), (2.., _) | (_, 0));
        !self.has_other_act(if is_check { &reply.text } else { &question })
            && if is_check {
                matching::split_sentences(&reply.text).iter().all(is_about_goal)
            } else {
                unknown == 0 || known > unknown * 2
            }
    }
}

//! Gathers another tool's checks of one reply, all of which must hold, into an expectation.

use super::notices::quoted;
use super::text_match::{Extent, LetterCase, TextMatch};
use super::{Import, Place, variables};
use crate::assertion::{
    AssertionKind, Expectation, Syntax, exact_text, expected_answer, length, max_seconds, must_contain, must_match,
    rubric,
};
use crate::matching::Term;

#[derive(Clone, Default)]
pub struct Assertions(Vec<Stated>);

#[derive(Clone)]
struct Stated {
    place: Place,
    kind: &'static AssertionKind,
    alternatives: Vec<String>,
}

impl Assertions {
    /// One of the alternatives must hold. A flag has none.
    pub fn add<T: AsRef<str>>(
        &mut self,
        place: Place,
        kind: &'static AssertionKind,
        alternatives: impl IntoIterator<Item = T>,
    ) {
        let texts = alternatives.into_iter().map(|text| text.as_ref().trim().to_owned());
        let alternatives: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
        let is_known = self.0.iter().rev().take(100).any(|own| own.kind == kind && own.alternatives == alternatives);
        if !is_known && (!alternatives.is_empty() || !kind.has_value()) {
            self.0.push(Stated { place, kind, alternatives });
        }
    }

    pub fn set(&mut self, place: Place, flag: &'static AssertionKind) {
        self.add::<&str>(place, flag, []);
    }

    pub fn require_any(&mut self, place: Place, matches: impl IntoIterator<Item = TextMatch>) {
        let matches: Vec<_> = matches.into_iter().collect();
        let all = |form: fn(&TextMatch) -> Option<&String>| matches.iter().map(form).collect::<Option<Vec<_>>>();
        let has_exact_text = self.0.iter().any(|own| *own.kind == exact_text::KIND);
        match (all(|one| one.term.as_ref()), all(|one| one.exact.as_ref())) {
            (Some(terms), _) => self.add(place, &must_contain::KIND, terms),
            (_, Some(texts)) if !has_exact_text => self.add(place, &exact_text::KIND, texts),
            _ => self.add(place, &must_match::KIND, matches.iter().map(|one| &one.pattern)),
        }
    }

    pub fn require_all(&mut self, place: Place, matches: impl IntoIterator<Item = TextMatch>) {
        matches.into_iter().for_each(|one| self.require_any(place, [one]));
    }

    /// Always as patterns. A term matches whole words only, so a forbidden "apolog" would never fail a reply.
    pub fn forbid(&mut self, place: Place, matches: impl IntoIterator<Item = TextMatch>) {
        matches.into_iter().for_each(|one| self.add(place, &must_match::NEGATED, [one.pattern]));
    }

    pub fn into_expectation(self, message: &str, import: &mut Import) -> Expectation {
        let mut joined: Vec<Stated> = Vec::new();
        let message = message.to_lowercase();
        for stated in self.0.into_iter().map(|stated| stated.allowing_echo(&message)) {
            let fault =
                |text: &String| Some((quoted(text), stated.kind.validate(&variables::with_samples(text)).err()?));
            if let Some((text, fix)) = stated.alternatives.iter().find_map(fault) {
                import.note(stated.place, format!("{text} is left out. To use it in `{}`, {fix}", stated.kind.key));
                continue;
            }
            let is_single = matches!(stated.kind.syntax, Syntax::Single(_));
            match joined.iter_mut().filter(|_| is_single).find(|earlier| earlier.kind == stated.kind) {
                Some(earlier) => earlier.tighten(stated, import),
                None => joined.push(stated),
            }
        }
        let mut expect = Expectation::default();
        joined.into_iter().for_each(|stated| expect.add(stated.kind, Term::any_of(stated.alternatives)));
        expect
    }
}

impl Stated {
    /// A term does not count where the reply only repeats the message, but in other tools it does.
    fn allowing_echo(self, message: &str) -> Self {
        if *self.kind != must_contain::KIND
            || !self.alternatives.iter().any(|text| message.contains(&text.to_lowercase()))
        {
            return self;
        }
        let pattern = |text: &String| TextMatch::literal(text, Extent::Anywhere, LetterCase::Ignored).pattern;
        Self { kind: &must_match::KIND, alternatives: self.alternatives.iter().map(pattern).collect(), ..self }
    }

    /// A case would take a second value as an alternative, but here both must hold.
    fn tighten(&mut self, later: Self, import: &mut Import) {
        let number = |text: &str| text.parse::<f64>().unwrap_or_default();
        let is_prose = [&rubric::KIND, &expected_answer::KIND].contains(&self.kind);
        let is_upper_limit = [&max_seconds::KIND, &length::MAX_WORDS, &length::MAX_CHARACTERS].contains(&self.kind);
        match (&mut self.alternatives[..], &later.alternatives[..]) {
            ([own], [other]) if is_prose => own.extend(["\n\n", other]),
            ([own], [other]) if is_upper_limit || *self.kind == length::MIN_WORDS => {
                if (number(other) < number(own)) == is_upper_limit {
                    own.clone_from(other);
                }
            }
            _ => import.note(later.place, format!("This check is left out: a reply has only one `{}`", self.kind.key)),
        }
    }
}

//! The assertions on one reply, and how they are written in JSON.

use super::{
    AssertionKind, KINDS, Syntax, exact_text, expected_answer, must_contain, must_hand_over, must_match, must_refuse,
};
use crate::matching::Term;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// At most one assertion of each kind, in the order of `KINDS`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expectation(Vec<Assertion>);

#[derive(Clone, Debug, PartialEq)]
pub struct Assertion {
    pub kind: &'static AssertionKind,
    pub terms: Vec<Term>,
}

impl Expectation {
    pub fn of(kind: &'static AssertionKind, terms: impl IntoIterator<Item = Term>) -> Self {
        Self::default().and(kind, terms)
    }

    pub fn and(mut self, kind: &'static AssertionKind, terms: impl IntoIterator<Item = Term>) -> Self {
        self.add(kind, terms);
        self
    }

    /// Adds to the assertion of this kind. For a kind with a single value, the terms become further alternatives.
    pub fn add(&mut self, kind: &'static AssertionKind, terms: impl IntoIterator<Item = Term>) {
        let earlier = self.0.iter().position(|own| own.kind == kind).map(|at| self.0.remove(at).terms);
        let mut terms: Vec<_> = earlier.into_iter().flatten().chain(terms).collect();
        if matches!(kind.syntax, Syntax::Single(_)) && terms.len() > 1 {
            terms = vec![Term::AnyOf(terms.iter().flat_map(Term::alternatives).cloned().collect())];
        }
        if !terms.is_empty() || !kind.has_value() {
            self.0.push(Assertion { kind, terms });
            self.0.sort_by_key(|own| KINDS.iter().position(|kind| *kind == own.kind));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Assertion> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, kind: &AssertionKind) -> bool {
        self.iter().any(|own| own.kind == kind)
    }

    /// Whether it says what the reply is to say, and not only what it must avoid or what form it has.
    pub fn names_content(&self) -> bool {
        let kinds = [&must_contain::KIND, &expected_answer::KIND, &exact_text::KIND, &must_match::KIND];
        kinds.into_iter().chain([&must_refuse::KIND, &must_hand_over::KIND]).any(|kind| self.has(kind))
    }

    /// Every text of every assertion.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = (&'static AssertionKind, &mut String)> {
        self.0.iter_mut().flat_map(|Assertion { kind, terms }| {
            let kind = *kind;
            terms.iter_mut().flat_map(Term::alternatives_mut).map(move |text| (kind, text))
        })
    }

    pub fn terms(&self, kind: &AssertionKind) -> &[Term] {
        self.iter().find(|own| own.kind == kind).map_or(&[], |own| &own.terms)
    }
}

impl Serialize for Expectation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        for Assertion { kind, terms } in &self.0 {
            match kind.syntax {
                Syntax::Terms | Syntax::Patterns => map.serialize_entry(kind.key, terms)?,
                Syntax::Single(_) => map.serialize_entry(kind.key, &terms.first())?,
                Syntax::Flag | Syntax::Internal => map.serialize_entry(kind.key, &true)?,
            }
        }
        map.end()
    }
}

/// Other keys are passed over, since an expectation shares its object with a question or an item.
impl<'de> Deserialize<'de> for Expectation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Expectation {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object with assertions")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match KINDS.iter().find(|kind| kind.key == key).map(|kind| (*kind, kind.syntax)) {
                Some((kind, Syntax::Terms | Syntax::Patterns)) => self.add(kind, map.next_value::<Vec<Term>>()?),
                Some((kind, Syntax::Single(_))) => self.add(kind, map.next_value::<Option<Term>>()?),
                Some((kind, Syntax::Flag | Syntax::Internal)) => {
                    map.next_value::<bool>()?.then(|| self.add(kind, []));
                }
                None => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(self)
    }
}

/// Its terms, each in quotes.
impl std::fmt::Display for Assertion {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        if !self.kind.has_value() {
            return formatter.write_str("yes");
        }
        formatter.write_str(&self.terms.iter().map(Term::to_string).collect::<Vec<_>>().join(", "))
    }
}

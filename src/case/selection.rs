//! `--only`: the categories and questions of a case that are to be run.

use super::fields::fold_key;
use super::{Case, Category};
use std::ops::RangeInclusive;

#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    Category(Category),
    /// Questions by their place, from 1.
    Numbers(RangeInclusive<usize>),
    /// Questions that hold this text, in lower case.
    Words(String),
}

impl Pick {
    /// A list of categories and numbers, or else one text.
    pub fn read(written: &str) -> Vec<Self> {
        let one = |part: &str| {
            let named = |category: &Category| {
                category
                    .key()
                    .split('_')
                    .chain([category.key()])
                    .any(|name| name.len() > 3 && fold_key(name) == fold_key(part))
            };
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let numbers = first
                .trim()
                .parse()
                .ok()
                .zip(last.trim().parse().ok())
                .map(|(first, last)| Self::Numbers(first..=last));
            match Category::ALL.into_iter().filter(named).collect::<Vec<_>>()[..] {
                [only] => Some(Self::Category(only)),
                _ => numbers,
            }
        };
        written
            .split(',')
            .map(one)
            .collect::<Option<_>>()
            .unwrap_or_else(|| vec![Self::Words(written.trim().to_lowercase())])
    }

    fn takes(&self, number: usize, question: &str) -> bool {
        match self {
            Self::Category(category) => *category == Category::FunctionalAccuracy,
            Self::Numbers(numbers) => numbers.contains(&number),
            Self::Words(words) => question.to_lowercase().contains(words),
        }
    }

    pub fn finds_any_in(&self, case: &Case) -> bool {
        match self {
            Self::Category(category) => case.tests(*category),
            _ => (1..)
                .zip(&case.knowledge[..case.asked_count()])
                .any(|(number, question)| self.takes(number, &question.text)),
        }
    }
}

impl Case {
    /// How many of its questions a run asks.
    pub fn asked_count(&self) -> usize {
        if self.skip.contains(&Category::FunctionalAccuracy) { 0 } else { self.knowledge.len() }
    }

    pub fn tests(&self, category: Category) -> bool {
        match category {
            _ if self.skip.contains(&category) => false,
            Category::FunctionalAccuracy => !self.knowledge.is_empty(),
            Category::ConversationFlow => !self.flow.is_empty(),
            _ => true,
        }
    }

    pub fn tests_nothing(&self) -> bool {
        !Category::ALL.into_iter().any(|category| self.tests(category))
    }

    pub fn keep_only(&mut self, picks: &[Pick]) {
        let numbered = (1..).zip(std::mem::take(&mut self.knowledge));
        self.knowledge = numbered
            .filter(|(number, question)| picks.iter().any(|pick| pick.takes(*number, &question.text)))
            .map(|(_, question)| question)
            .collect();
        let is_kept = |category: &Category| match category {
            Category::UiAvailability => true,
            Category::FunctionalAccuracy => !self.knowledge.is_empty(),
            _ => picks.contains(&Pick::Category(*category)),
        };
        self.skip.extend(Category::ALL.into_iter().filter(|category| !is_kept(category)).collect::<Vec<_>>());
    }
}

impl std::fmt::Display for Pick {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Category(category) => formatter.write_str(category.key()),
            Self::Numbers(numbers) => write!(formatter, "{}-{}", numbers.start(), numbers.end()),
            Self::Words(words) => write!(formatter, "\"{words}\""),
        }
    }
}

#[test]
fn a_pick_is_a_list_of_categories_and_numbers_or_else_one_text() {
    assert_eq!(
        Pick::read("flow, 3,10-12"),
        [Pick::Category(Category::ConversationFlow), Pick::Numbers(3..=3), Pick::Numbers(10..=12)]
    );
    assert_eq!(Pick::read("Fallback-Handling"), [Pick::Category(Category::FallbackHandling)]);
    assert_eq!(Pick::read("Hi, 2 teas"), [Pick::Words("hi, 2 teas".into())]);
}

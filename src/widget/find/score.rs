//! Scores as sums of named features, so that the debug log can say why an element was chosen.

use std::fmt;

/// A trait of an element that speaks for it or against it.
#[derive(Debug)]
pub struct Feature {
    pub name: &'static str,
    pub weight: f64,
    pub reason: &'static str,
}

/// Declares a table of features, one `NAME = weight, "reason";` in each row.
macro_rules! features {
    ($($name:ident = $weight:expr, $reason:literal;)+) => {
        $(static $name: $crate::widget::find::score::Feature =
            $crate::widget::find::score::Feature { name: stringify!($name), weight: $weight, reason: $reason };)+
    };
}
pub(super) use features;

/// The features that an element has, each with the points that it gives.
#[derive(Debug, Default)]
pub struct Score(Vec<(&'static Feature, f64)>);

impl Score {
    /// The sum of the features whose condition is true.
    pub fn of(features: impl IntoIterator<Item = (&'static Feature, bool)>) -> Self {
        Self::default().and(features)
    }

    pub fn and(self, features: impl IntoIterator<Item = (&'static Feature, bool)>) -> Self {
        features.into_iter().filter(|(_, applies)| *applies).fold(self, |score, (feature, _)| score.times(feature, 1.0))
    }

    /// Adds a feature that an element has to a degree, such as its distance from another.
    pub fn times(mut self, feature: &'static Feature, amount: f64) -> Self {
        if amount != 0.0 {
            self.0.push((feature, feature.weight * amount));
        }
        self
    }

    pub fn total(&self) -> f64 {
        self.0.iter().fold(0.0, |total, (_, points)| total + points)
    }

    pub fn reasons(&self) -> Vec<&'static str> {
        self.0.iter().map(|(feature, _)| feature.reason).collect()
    }
}

impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.2}", self.total())?;
        self.0.iter().try_for_each(|(Feature { name, reason, .. }, points)| {
            write!(formatter, "\n  {points:+.2} {name}: {reason}")
        })
    }
}

#[test]
fn a_score_shows_the_features_that_apply_with_their_points_and_reasons() {
    features! {
        ROUND = 1.5, "it is round";
        RED = 4.0, "it is red";
        FAR = -1.0, "it is far away";
    }
    let score = Score::of([(&ROUND, true), (&RED, false)]).times(&FAR, 0.25);
    assert_eq!(score.to_string(), "1.25\n  +1.50 ROUND: it is round\n  -0.25 FAR: it is far away");
}

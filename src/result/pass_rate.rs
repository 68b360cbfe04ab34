//! The share of a check's items that passed, held to the share that the case requires.

use super::{CheckResult, Item};
use crate::case::Importance;
use crate::verdict::ItemVerdict;

/// A share that is right but for rounding must not fall short.
const TOLERANCE: f64 = 1e-9;

#[derive(Clone, Copy)]
pub struct PassRate {
    pub reached: f64,
    pub required: f64,
    /// It would be missed even if all that could not be tested had passed.
    pub is_out_of_reach: bool,
}

impl PassRate {
    /// Known failures are left out.
    pub fn new(items: &[Item], required: f64) -> Self {
        let counted = || items.iter().filter(|item| !item.is_known_failure());
        let share = |counts: fn(&&Item) -> bool| match counted().count() {
            0 => 1.0,
            all => counted().filter(counts).count() as f64 / all as f64,
        };
        let is_out_of_reach = share(|item| !item.is_failure()) + TOLERANCE < required;
        Self { reached: share(|item| item.verdict() == ItemVerdict::Pass), required, is_out_of_reach }
    }

    pub fn is_reached(self) -> bool {
        self.reached + TOLERANCE >= self.required
    }

    /// Whether the item fails without failing its check.
    pub fn forgives(self, item: &Item) -> bool {
        !self.is_out_of_reach && item.is_failure() && item.policy.severity != Importance::Critical
    }
}

impl CheckResult {
    /// None unless the case requires one, and there is something to count.
    pub fn pass_rate(&self) -> Option<PassRate> {
        self.required_pass_rate.filter(|_| !self.items.is_empty()).map(|required| PassRate::new(&self.items, required))
    }
}

/// Rounded down, so that a share which falls short never reads as enough.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-6).floor() / 10.0)
}

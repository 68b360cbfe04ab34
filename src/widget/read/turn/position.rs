//! Keeps track of where our message is, and on which side of it the reply appears.

use crate::widget::read::anchor::{self, Anchor, Baseline, Bounds};
use crate::widget::read::network::NetworkLog;
use crate::widget::read::profile::WidgetProfile;
use crate::widget::read::reply::{Classified, Classifier};
use crate::widget::read::view::View;
use std::collections::HashSet;

#[derive(Default)]
pub struct MessagePosition {
    /// Our message where it was last seen.
    last_seen: Option<Anchor>,
    is_in_view: bool,
    /// The parts of the chat in the last view.
    pub bounds: Option<Bounds>,
    pub is_reply_above: bool,
    /// What was above our message when it first appeared, and so cannot answer it.
    above_at_first: Option<HashSet<String>>,
}

impl MessagePosition {
    pub fn new(profile: &WidgetProfile) -> Self {
        Self { is_reply_above: profile.replies_above, ..Self::default() }
    }

    /// Our message, if the last view shows it.
    pub fn anchor(&self) -> Option<&Anchor> {
        self.last_seen.as_ref().filter(|_| self.is_in_view)
    }

    pub fn was_found(&self) -> bool {
        self.last_seen.is_some()
    }

    pub fn has_left_list(&self) -> bool {
        self.was_found() && !self.is_in_view
    }

    /// Finds our message in a new view, and gives the parts of the chat around it.
    pub fn update(&mut self, view: &View, message: &str, baseline: &mut Baseline, profile: &WidgetProfile) -> Bounds {
        let found = anchor::find(view, message, baseline, self.last_seen.as_ref(), profile);
        self.is_in_view = found.is_some();
        self.last_seen = found.or(self.last_seen.take());
        if !self.was_found() && profile.own_style.is_none() {
            baseline.forget_vanished(view);
        }
        *self.bounds.insert(anchor::bounds(view, self.anchor(), profile))
    }

    /// The items that have appeared in answer to our message, and what they are.
    pub fn answer(
        &mut self,
        view: &View,
        bounds: Bounds,
        baseline: &Baseline,
        network: &NetworkLog,
        profile: &WidgetProfile,
    ) -> (Vec<usize>, Classified) {
        let anchor = self.anchor().cloned();
        let classifier = Classifier { view, anchor: anchor.as_ref(), bounds, baseline, network, profile };
        let classify = |fresh: Vec<usize>| {
            let classified = classifier.classify(&fresh);
            (fresh, classified)
        };
        let Some(anchor) = &anchor else { return classify(anchor::unanchored(view, bounds, baseline)) };
        let side = |above| classify(anchor::answering(view, anchor, above, bounds, baseline, profile));
        let usual = side(profile.replies_above);
        if profile.reply_style.is_some() {
            return usual;
        }
        // The first reply shows on which side replies come. A greeting that raced our message is also above it.
        let above = side(true);
        let texts_above: HashSet<_> = above.1.content.iter().map(|line| line.text.clone()).collect();
        let has_history_below = view.texts().any(|(index, item)| {
            index >= anchor.items.end
                && baseline.count(&item.text) > 0
                && view.contains(above.1.list.unwrap_or(bounds.list), item.node)
        });
        let is_later = !texts_above.is_subset(self.above_at_first.get_or_insert_with(|| texts_above.clone()));
        let is_in_traffic = |side: &Classified| {
            side.content.iter().any(|line| !line.is_short() && network.source_of(&line.key).is_some())
        };
        let is_near = above
            .1
            .list
            .is_some_and(|list| list != bounds.panel || bounds.list != bounds.panel || is_in_traffic(&above.1));
        self.is_reply_above = is_near
            && (is_later || has_history_below)
            && (usual.1.content.iter().all(|line| baseline.count(&line.text) > 0)
                || (is_in_traffic(&above.1) && !is_in_traffic(&usual.1)));
        if self.is_reply_above { above } else { usual }
    }
}

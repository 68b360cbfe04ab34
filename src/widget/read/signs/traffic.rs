//! The signs that come from the network: open requests, and words that the page has yet to show.

use super::{DOUBTFUL, LIKELY, RELIABLE, SignDetector};
use crate::widget::read::busy_sign::{BusySign, Evidence, SignKey, SignKind, Timeout};
use crate::widget::read::network::{Request, Role};
use crate::widget::words::{ends_sentence, key};

/// The end of what came over the network that must be on the page.
const TAIL: usize = 12;

impl SignDetector<'_> {
    pub(super) fn network_signs(&self) -> Vec<BusySign> {
        let source = self.source();
        let sign = |request: &Request| {
            let key = SignKey::Request(request.route.clone());
            let is_source = source.is_some_and(|source| std::ptr::eq(source, request));
            let is_reliable = self.profile.reliable_signs.contains(&key);
            let (kind, timeout) = match request.role {
                // A page that does not read the receipt for its message never sees that request end.
                Role::Message if request.is_answered && source.is_some() && !is_source => {
                    (SignKind::MessageRequest, Timeout::After(DOUBTFUL))
                }
                Role::Message if is_reliable || !self.has_unlocked => (SignKind::MessageRequest, Timeout::Never),
                Role::Message => (SignKind::MessageRequest, Timeout::After(DOUBTFUL)),
                _ if is_source => (SignKind::ReplyRequest, Timeout::After(if is_reliable { RELIABLE } else { LIKELY })),
                _ if self.is_delivered() => (SignKind::OtherRequest, Timeout::After(DOUBTFUL / 4)),
                _ => (SignKind::OtherRequest, Timeout::Weak(DOUBTFUL)),
            };
            // A request whose words cannot be recognised still proves much by ending just as the text does.
            let evidence = if request.role == Role::Message && source.is_none() {
                Evidence::InputUnlocked
            } else {
                Evidence::None
            };
            BusySign { key, kind, timeout, evidence }
        };
        self.network
            .requests()
            .filter(|request| request.is_open && !request.payload.is_final && request.role != Role::Background)
            .map(sign)
            .collect()
    }

    /// Where the page and the network disagree, one of them has more to come.
    pub(super) fn text_signs(&self) -> Option<BusySign> {
        let sign = |key, kind, timeout| Some(BusySign { key, kind, timeout, evidence: Evidence::None });
        let Some(last) = self.classified.content.last() else {
            return sign(SignKey::NothingShown, SignKind::UnshownText, Timeout::After(0))
                .filter(|_| self.network.has_prose());
        };
        let shown: String = self
            .fresh
            .iter()
            .map(|&index| &self.view.items[index])
            .map(|item| key(&item.marker) + &key(&item.text))
            .collect();
        let begun = self
            .classified
            .content
            .iter()
            .rev()
            .take(4)
            .find_map(|line| self.network.source_of(&line.key))
            .map(|(_, field)| field);
        let begun = begun.or_else(|| {
            self.network
                .fields()
                .map(|(_, field)| field)
                .find(|field| field.is_prose && !last.key.is_empty() && field.key.starts_with(&last.key))
        });
        match begun {
            Some(field) => {
                let tail = &field.key[field.key.char_indices().rev().nth(TAIL - 1).map_or(0, |(at, _)| at)..];
                let is_old = || {
                    // A server may send the whole history, whose last message can be shorter than the tail.
                    let mut page = String::new();
                    !field.key.starts_with(&self.classified.content[0].key)
                        && self.view.texts().any(|(_, item)| {
                            page += &key(&item.text);
                            page.ends_with(tail)
                        })
                };
                let timeout = Timeout::After(if self.profile.reliable_signs.contains(&SignKey::PartlyShown) {
                    LIKELY
                } else {
                    DOUBTFUL
                });
                sign(SignKey::PartlyShown, SignKind::UnshownText, timeout)
                    .filter(|_| field.is_prose && !shown.contains(tail) && !is_old())
            }
            None if last.is_short() && last.text.ends_with(['…', '.']) && !ends_sentence(&last.text) => {
                sign(SignKey::TrailingDots, SignKind::Placeholder, Timeout::After(LIKELY))
            }
            None if self.network.has_turn_traffic()
                && last.is_short()
                && !self.network.has_failed()
                && (self.profile.has_readable_traffic || self.profile.turns == 0)
                && !self.network.fields().any(|(_, field)| field.holds(&last.key)) =>
            {
                sign(SignKey::NotInTraffic, SignKind::Placeholder, Timeout::Weak(DOUBTFUL))
            }
            None => None,
        }
    }
}

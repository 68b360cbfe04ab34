//! The part of a reply that a finding shows: its span, with some of the text on either side.

use crate::result::Evidence;

#[derive(Debug, PartialEq, serde::Serialize)]
pub struct Quote {
    pub before: String,
    /// Empty if the evidence has no span, or one that does not fit its reply.
    pub marked: String,
    pub after: String,
}

impl Quote {
    /// It has at most `longest` characters of the reply, and an ellipsis wherever some are left out.
    pub fn of(evidence: &Evidence, longest: usize) -> Option<Self> {
        let reply = evidence.response.as_deref()?;
        // A saved result may have been edited.
        let span = evidence.span.clone().filter(|span| reply.get(span.clone()).is_some()).unwrap_or(0..0);
        let (before, marked, after) = (&reply[..span.start], &reply[span.clone()], &reply[span.end..]);
        let Some(room) = longest.checked_sub(marked.chars().count()) else {
            return Some(Self { before: ending(before, 0), marked: shortened(marked, longest), after: String::new() });
        };
        let lead = before.chars().count().min(room - after.chars().count().min(room / 2));
        Some(Self { before: ending(before, lead), marked: marked.into(), after: shortened(after, room - lead) })
    }

    pub fn text(&self) -> String {
        [&*self.before, &self.marked, &self.after].concat()
    }
}

pub fn shortened(text: &str, longest: usize) -> String {
    text.char_indices().nth(longest).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn ending(text: &str, longest: usize) -> String {
    let cut = text.char_indices().nth_back(longest);
    cut.map_or(text.into(), |(at, last_dropped)| format!("…{}", &text[at + last_dropped.len_utf8()..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::ops::Range;

    fn quote(reply: &str, span: Range<usize>, longest: usize) -> Quote {
        Quote::of(&Evidence { response: Some(reply.into()), span: Some(span), ..Evidence::default() }, longest).unwrap()
    }

    #[test]
    fn the_span_stays_in_view_and_one_that_does_not_fit_is_ignored() {
        let shown = |span, longest| {
            let Quote { before, marked, after } = quote("abcdéfghij", span, longest);
            format!("{before}[{marked}]{after}")
        };
        assert_eq!(shown(4..6, 10), "abcd[é]fghij");
        assert_eq!(shown(4..6, 5), "…cd[é]fg…");
        assert_eq!(shown(10..11, 4), "…ghi[j]");
        assert_eq!(shown(1..10, 3), "…[bcd…]");
        assert_eq!([shown(4..5, 3), shown(9..99, 3)], ["[]abc…", "[]abc…"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn any_span_gives_a_short_part_of_the_reply(reply in "[aé😀 ]{0,20}", start in 0..50_usize, end in 0..50_usize, longest in 0..25_usize) {
            let text = quote(&reply, start..end, longest).text().replace('…', "");
            prop_assert!(reply.contains(&text));
            prop_assert_eq!(text.chars().count(), longest.min(reply.chars().count()));
        }
    }
}

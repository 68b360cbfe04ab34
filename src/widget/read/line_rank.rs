//! Ranks the new lines of a turn, to find the one that is most surely the bot's own text.

use std::fmt;

#[derive(Clone, Copy, Debug, Default)]
pub struct LineTraits {
    /// It is drawn as the bot's earlier replies were.
    pub has_reply_style: bool,
    /// Its words came over the network.
    pub is_in_traffic: bool,
    /// It is a few words that do not end as a sentence does.
    pub is_fragment: bool,
    pub is_small: bool,
    pub ends_sentence: bool,
    pub is_in_bubble: bool,
    /// It is drawn as the widget's own notices and forms are.
    pub is_notice: bool,
    /// No reply has been read yet, so the bot's style is unknown.
    pub is_first_reply: bool,
    pub length: usize,
}

struct Criterion {
    name: &'static str,
    reason: &'static str,
    applies: fn(&LineTraits) -> bool,
}

/// Strongest first. Each one only decides between lines that are equal in all those before it.
const CRITERIA: [Criterion; 9] = [
    Criterion { name: "NO_NOTICE", reason: "it is not drawn as a notice or a form", applies: |line| !line.is_notice },
    Criterion {
        name: "STYLED_AND_RECEIVED",
        reason: "both the page and the network say that it is a reply",
        applies: |line| line.has_reply_style && line.is_in_traffic,
    },
    Criterion {
        name: "RECEIVED_SENTENCE",
        reason: "it came over the network, and is more than a name or a label",
        applies: |line| line.is_in_traffic && !line.is_fragment,
    },
    Criterion { name: "STYLED", reason: "it is drawn as earlier replies were", applies: |line| line.has_reply_style },
    Criterion {
        name: "FIRST_REPLY_SENTENCE",
        reason: "it is a sentence of normal size, while a sender's name may be all that is recognised in the traffic",
        applies: |line| line.is_first_reply && !line.is_small && !line.is_fragment,
    },
    Criterion { name: "RECEIVED", reason: "it came over the network", applies: |line| line.is_in_traffic },
    Criterion { name: "NORMAL_SIZE", reason: "small print is mostly names and times", applies: |line| !line.is_small },
    Criterion {
        name: "ENDS_SENTENCE",
        reason: "labels seldom end as sentences do",
        applies: |line| line.ends_sentence,
    },
    Criterion { name: "IN_BUBBLE", reason: "it has a background or an outline", applies: |line| line.is_in_bubble },
];

impl LineTraits {
    /// The greatest rank wins. Of two lines that meet the same criteria, that is the longer.
    pub fn rank(&self) -> impl Ord + use<> {
        (CRITERIA.map(|criterion| (criterion.applies)(self)), self.length)
    }
}

impl fmt::Display for LineTraits {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} bytes", self.length)?;
        let mut met = CRITERIA.iter().filter(|criterion| (criterion.applies)(self));
        met.try_for_each(|Criterion { name, reason, .. }| write!(formatter, "\n  {name}: {reason}"))
    }
}

#[test]
fn a_received_name_loses_to_a_sentence_only_while_the_style_of_replies_is_unknown() {
    let name = LineTraits { is_in_traffic: true, is_fragment: true, length: 14, ..LineTraits::default() };
    let sentence = LineTraits { ends_sentence: true, length: 10, ..LineTraits::default() };
    let at_first = |line| LineTraits { is_first_reply: true, ..line };
    assert!(at_first(sentence).rank() > at_first(name).rank());
    assert!(sentence.rank() < name.rank());
    assert!(LineTraits { has_reply_style: true, ..sentence }.rank() > name.rank());
}

//! Whether a reply gives the expected value to something else, and another value to what was asked about.

use super::mention::Mention;
use crate::matching::passage::Passage;
use crate::matching::token::Token;

/// What an expected value is for, such as "Gold plan" in "The Gold plan costs £14".
pub struct Topic<'a> {
    pub words: Vec<Token>,
    /// The words that go only with the other expected values of its kind.
    pub others: Vec<Token>,
    /// The words written with a capital inside a sentence of the question or the expectation.
    pub names: &'a [Token],
}

/// "Delivery" and "delivered" are one label, and so are any two sets of days that overlap.
pub fn is_same(a: &Token, b: &Token) -> bool {
    match (a, b) {
        (Token::Word(a), Token::Word(b)) => {
            let (short, long) = if a.stem.len() < b.stem.len() { (&a.stem, &b.stem) } else { (&b.stem, &a.stem) };
            short == long || (short.len() >= 5 && long.starts_with(short))
        }
        (Token::Days(a), Token::Days(b)) => a & b != 0,
        _ => a == b,
    }
}

pub fn has_label<'a>(words: impl IntoIterator<Item = &'a Token>, wanted: &Token) -> bool {
    words.into_iter().any(|word| is_same(word, wanted))
}

impl Topic<'_> {
    /// Whether the mention, with its heading, has all the words.
    pub fn is_named_by(&self, mention: &Mention) -> bool {
        !self.words.is_empty()
            && self.words.iter().all(|word| has_label(mention.labels().chain(&mention.heading), word))
    }

    /// Whether it has all the words and no other.
    pub fn is_all_of(&self, mention: &Mention) -> bool {
        self.is_named_by(mention) && mention.labels().all(|word| has_label(&self.words, word))
    }

    /// Whether `rival` is the value that the reply gives for this, and `found` is for something else.
    pub fn prefers(&self, rival: &Mention, found: &Mention) -> bool {
        let with_heading = |mention: &Mention| -> Vec<Token> {
            mention.labels().chain(mention.heading.iter().filter(|_| rival.heading != found.heading)).cloned().collect()
        };
        let (theirs, ours) = (with_heading(rival), with_heading(found));
        let only_in = |one: &[Token], other: &[Token]| -> Vec<&Token> {
            self.words.iter().filter(|word| has_label(one, word) && !has_label(other, word)).collect()
        };
        let (gained, lost) = (only_in(&theirs, &ours), only_in(&ours, &theirs));
        let is_unrelated = |word: &Token, other: &[Token]| !has_label(&self.words, word) && !has_label(other, word);
        if gained.is_empty() || !ours.iter().any(|word| is_unrelated(word, &theirs)) {
            return false;
        }
        let is_plain = |words: &[Token]| !words.iter().any(|word| is_unrelated(word, &ours));
        let is_swapped = ours.iter().any(|word| has_label(&self.others, word) && is_unrelated(word, &theirs));
        // A later clause leaves out what it shares with the one before: "Gold storage is 5 GB, and Silver 10 GB".
        let is_elliptic = rival.sentence == found.sentence && rival.measure.place.start > found.measure.place.start;
        if !lost.is_empty() {
            let is_qualified = found
                .head
                .windows(2)
                .any(|pair| is_unrelated(&pair[0], &theirs) && has_label(lost.iter().copied(), &pair[1]));
            return is_elliptic
                && is_plain(&theirs)
                && (is_swapped || is_qualified || gained.iter().any(|word| self.is_name(word)));
        }
        // "Express delivery" is not "delivery".
        let is_narrowed = |word: &&Token| {
            let is_modified = |pair: &[Token]| {
                is_same(&pair[1], word) && has_label(&theirs, &pair[0]) && is_unrelated(&pair[0], &ours)
            };
            [&rival.before, &rival.after, &rival.head].iter().any(|words| words.windows(2).any(is_modified))
        };
        let side = if gained.iter().any(|word| has_label(&rival.head, word)) { &rival.head } else { &rival.tail };
        let is_set_apart = is_plain(side) || (rival.is_listed && found.is_listed && !gained.iter().all(is_narrowed));
        let shared = self.words.iter().filter(|word| has_label(theirs.iter().chain(&rival.heading), word)).count();
        is_swapped
            || gained.iter().any(|word| self.is_name(word))
            || (is_plain(&theirs) && (shared * 2 >= self.words.len() || (rival.is_listed && found.is_listed)))
            || (is_set_apart && self.is_named_by(rival))
    }

    /// Whether the mention is for another name, in a reply that never has ours: "Gold costs £14" for Silver.
    pub fn is_replaced_in(&self, found: &Mention, wanted: &Mention, capitalised: &[Token], reply: &Passage) -> bool {
        let is_absent = |word: &Token| has_label(self.names, word) && !has_label(reply.tokens(), word);
        let is_other = |word: &Token| {
            has_label(capitalised, word) && !has_label(&self.words, word) && !has_label(self.names, word)
        };
        let is_swap = |ours: &[Token], theirs: &[Token]| {
            is_absent(&ours[0]) && is_other(&theirs[0]) && is_same(&ours[1], &theirs[1])
        };
        found.measure.unit.is_some()
            && wanted.before.windows(2).any(|ours| {
                found.before.windows(2).any(|theirs| is_swap(ours, theirs) && has_label(&found.head, &theirs[0]))
            })
    }

    /// Days and values tell things apart as surely as names do.
    fn is_name(&self, word: &Token) -> bool {
        !matches!(word, Token::Word(_)) || has_label(self.names, word)
    }
}

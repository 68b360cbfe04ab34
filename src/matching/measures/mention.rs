//! Finds what each value of a text is for, by its clause, its item in a list, or its row and column in a table.

use super::measure::{MOST_VALUES, Measure, measures};
use super::units;
use crate::language::Language;
use crate::matching::passage::{Passage, Sentence, is_content, is_denial, split_at_stops};
use crate::matching::terms::is_echo;
use crate::matching::token::{Token, tokenize};
use std::ops::Range;

/// How many tokens on either side of a value can say what it is for.
const REACH: usize = 24;
const LONGEST_HEADING: usize = 8;
const MOST_COLUMNS: usize = 40;

/// A value, and the words that go with it.
#[derive(Clone, Debug)]
pub struct Mention {
    pub measure: Measure,
    /// Its part of the sentence, on either side of it.
    pub before: Vec<Token>,
    pub after: Vec<Token>,
    /// The words of these that say what it is for. Those of its row and column count as coming before it.
    pub head: Vec<Token>,
    pub tail: Vec<Token>,
    /// The words of what it stands under.
    pub heading: Vec<Token>,
    /// It is in a table or a list.
    pub is_listed: bool,
    pub sentence: usize,
}

impl Mention {
    pub fn labels(&self) -> impl Iterator<Item = &Token> {
        self.head.iter().chain(&self.tail)
    }

    pub fn clause(&self) -> impl Iterator<Item = &Token> {
        self.before.iter().chain(&self.after)
    }

    /// What a number with no unit counts, as in "5 devices".
    pub fn counted(&self) -> Option<&str> {
        let noun = self.after.first().filter(|word| is_label(word) && self.measure.unit.is_none())?;
        (noun.text().len() > 3 && noun.looks_plural()).then_some(noun.text())
    }

    /// "No fee" is a way to say "free", and denies nothing.
    pub fn is_denied(&self) -> bool {
        let is_joint =
            |word: &Token| word.is(|l| &l.grammar.and) || word.is(|l| &l.grammar.but) || *word == Token::Mark(',');
        let (before, after) = (self.before.rsplit(is_joint).take(1), self.after.split(is_joint).take(1));
        let words: Vec<_> = before.chain(after).flatten().collect();
        let is_free = |at: usize| words[at + 1..].iter().take(2).any(|next| next.is(|l| &l.topics.charges));
        words
            .iter()
            .enumerate()
            .any(|(at, word)| is_denial(word) || (word.is(|l| &l.denials.of_noun) && at > 0 && !is_free(at)))
    }
}

pub fn is_label(token: &Token) -> bool {
    match token {
        Token::Word(_) => is_content(token) && !token.is(|l| &l.topics.generic),
        other => other.is_value(),
    }
}

/// "Check-in" and "check-out" differ only by a small word, so each becomes one word. Gives the tokens taken too.
fn with_particle(tokens: &[Token]) -> Option<(Token, usize)> {
    let (word, particle, length) = match tokens {
        [word, Token::Mark('-'), particle, ..] => (word, particle, 3),
        [word, particle, ..] if word.is(|l| &l.topics.particle_verbs) => (word, particle, 2),
        _ => return None,
    };
    let language = particle.language().filter(|_| particle.is(|l| &l.topics.particles))?;
    Some((Token::word(&[word.text(), particle.text()].concat(), language), length))
}

/// A sentence or a cell, with its values.
struct Segment {
    tokens: Vec<Token>,
    measures: Vec<Measure>,
}

#[derive(Default)]
struct MentionReader {
    mentions: Vec<Mention>,
    heading: Vec<Token>,
    /// What the last sentence or item was about, if it had no value.
    subject: Vec<Token>,
    /// The first row of the table that is being read.
    header: Vec<Segment>,
    sentence: usize,
}

/// Those in an echo of the question are left out.
pub fn mentions(text: &Passage, question: &Passage) -> Vec<Mention> {
    let mut reader = MentionReader::default();
    for line in text.respelled.lines().filter(|line| line.contains(char::is_alphanumeric)) {
        if reader.mentions.len() >= MOST_VALUES {
            break;
        }
        let row = line.trim_end_matches(' ');
        let cells: Vec<_> = row.strip_suffix('|').unwrap_or(row).split(['|', '\t']).collect();
        if (2..=MOST_COLUMNS).contains(&cells.len()) {
            reader.read_row(cells.into_iter().map(|cell| Segment::new(tokenize(cell.trim(), text.language))).collect());
        } else {
            reader.read_line(line.trim(), text.language, question);
        }
    }
    reader.mentions
}

impl MentionReader {
    fn read_line(&mut self, line: &str, language: &'static Language, question: &Passage) {
        self.header.clear();
        let item = line.strip_prefix(['-', '•', '·']);
        let tokens = tokenize(item.unwrap_or(line), language);
        let is_title = tokens.len() <= LONGEST_HEADING && item.is_none() && !line.ends_with(['.', '!', '?']);
        if (is_title || line.ends_with(':')) && measures(&tokens).is_empty() {
            (self.heading, self.subject) = (tokens.into_iter().filter(is_label).take(REACH).collect(), Vec::new());
            return;
        }
        let is_listed = item.is_some() || is_title;
        for tokens in split_at_stops(&tokens) {
            if self.mentions.len() >= MOST_VALUES {
                break;
            }
            let segment = Segment::new(tokens.to_vec());
            self.sentence += 1;
            if segment.measures.is_empty() {
                let subject = tokens.split(|token| token.is(|l| &l.topics.after_subject)).next().unwrap_or_default();
                self.subject = subject.iter().filter(|token| is_label(token)).cloned().collect();
                if subject.len() > 3 || (subject.len() == tokens.len() && item.is_none()) {
                    self.subject.clear();
                }
            } else if !is_echo(&Sentence::new(tokens, false), question) {
                for mut mention in segment.mentions(self.sentence) {
                    if mention.heading.is_empty() {
                        let is_bare = mention.head.is_empty() && !self.subject.is_empty();
                        mention.heading.clone_from(if is_bare { &self.subject } else { &self.heading });
                    }
                    self.mentions.push(Mention { is_listed, ..mention });
                }
            }
        }
    }

    fn read_row(&mut self, cells: Vec<Segment>) {
        self.sentence += 1;
        for (column, cell) in cells.iter().enumerate() {
            // Columns are counted from the right, since an empty corner may be lost.
            let above = (self.header.len() + column).checked_sub(cells.len()).and_then(|at| self.header.get(at));
            for mut mention in cell.mentions(self.sentence) {
                let written = mention.measure.clone();
                let is_other = |segment: &&Segment| !segment.measures.iter().any(|other| other.is_like(&written));
                let mut titles: Vec<_> = cells[..column].iter().take_while(is_other).take(2).collect();
                if column == 0 {
                    titles.extend(cells.get(1).filter(is_other));
                }
                titles.extend(above.filter(is_other));
                for title in titles.into_iter().rev() {
                    let shown = 0..title.tokens.len().min(REACH);
                    mention.measure.complete_from_heading(&title.tokens[shown.clone()]);
                    mention.head.extend(title.labels(shown));
                }
                self.mentions.push(Mention { is_listed: true, heading: self.heading.clone(), ..mention });
            }
        }
        if self.header.is_empty() {
            self.header = cells;
        }
    }
}

impl Segment {
    fn new(tokens: Vec<Token>) -> Self {
        Self { measures: measures(&tokens), tokens }
    }

    /// Another value stands as its number and its bound, so that "up to 2 kg" is told from "over 2 kg".
    fn labels(&self, part: Range<usize>) -> Vec<Token> {
        let (mut labels, mut at) = (Vec::new(), part.start);
        while at < part.end {
            let next = self.measures.get(self.measures.partition_point(|measure| measure.place.end <= at));
            if let Some(measure) = next.filter(|measure| measure.place.contains(&at)) {
                labels.push(measure.value.clone());
                labels.extend(measure.bound.map(|bound| Token::Mark(if bound.is_upper { '<' } else { '>' })));
                at = measure.place.end;
            } else if let Some((compound, length)) = with_particle(&self.tokens[at..part.end]) {
                labels.push(compound);
                at += length;
            } else {
                let token = &self.tokens[at];
                labels.extend((is_label(token) && units::frequency(token).is_none()).then(|| token.clone()));
                at += 1;
            }
        }
        labels
    }

    /// The place of a measure, with the other end if it is one of a range.
    fn whole(&self, index: usize) -> (Range<usize>, Range<usize>) {
        let first = index - usize::from(self.measures[index].ends_range);
        let last = index + usize::from(self.measures.get(index + 1).is_some_and(|next| next.ends_range));
        (first..last + 1, self.measures[first].place.start..self.measures[last].place.end)
    }

    fn mentions(&self, sentence: usize) -> Vec<Mention> {
        let is_paired_later = self.tokens.iter().any(|token| token.is(|l| &l.topics.respectively));
        let mention = |(index, measure): (usize, &Measure)| {
            let (own, place) = self.whole(index);
            let is_like = |other: &&Measure| other.is_like(measure);
            let previous = self.measures[..own.start].iter().rev().take(REACH).find(is_like);
            let next = self.measures[own.end..].iter().take(REACH).find(is_like);
            let start = previous.map_or(0, |other| self.border(other.place.end..place.start, measure).start);
            let end = next.map_or(self.tokens.len(), |other| self.border(place.end..other.place.start, measure).end);
            let (mut start, end) = (start.max(place.start.saturating_sub(REACH)), end.min(place.end + REACH));
            // In "Our plans: Silver is £14", the words before the colon are a heading for all that follows.
            let colon = (start..place.start)
                .rfind(|at| self.tokens[*at] == Token::Mark(':') && !self.labels(*at..place.start).is_empty());
            let heading =
                colon.map(|colon| self.labels(std::mem::replace(&mut start, colon)..colon)).unwrap_or_default();
            let (before, after) = (self.tokens[start..place.start].to_vec(), self.tokens[place.end..end].to_vec());
            let mut measure = measure.clone();
            measure.complete_from_subject(&before);
            measure.complete_from_clause(&self.tokens[start..end]);
            if before.last() == Some(&Token::Mark(':')) {
                measure.complete_from_heading(&before);
            }
            let labels = |part| if is_paired_later { Vec::new() } else { self.labels(part) };
            let (head, tail) = (labels(start..place.start), labels(place.end..end));
            Mention { measure, before, after, head, tail, heading, is_listed: false, sentence }
        };
        self.measures.iter().enumerate().map(mention).collect()
    }

    /// Parts the words between two values of a kind: from `start` they go with the second, and up to `end` with the first.
    fn border(&self, gap: Range<usize>, kind: &Measure) -> Range<usize> {
        let strength = |at: usize| match &self.tokens[at] {
            word if word.is(|l| &l.topics.contrasts) => 4,
            Token::Mark(',') if self.tokens.get(at + 1).is_some_and(Token::is_and_or) => 3,
            Token::Mark(',') => 2,
            word if word.is(|l| &l.topics.joints) || matches!(word, Token::Mark('(' | ')' | '/' | '·' | '•')) => 1,
            _ => 0,
        };
        let strongest = gap.clone().map(strength).max().unwrap_or_default();
        let mut joints = gap.clone().filter(|at| strongest > 0 && strength(*at) == strongest);
        if let Some(first) = joints.next() {
            let last = joints.next_back().unwrap_or(first);
            let leads_with_value = !self.labels(gap.start..first).is_empty() && self.labels(last..gap.end).is_empty();
            let joint = if leads_with_value { last } else { first };
            return joint..joint;
        }
        let mut alike = self.measures.iter().filter(|other| other.is_like(kind));
        let (first, last) =
            (alike.next().map_or(0, |first| first.place.start), alike.next_back().map_or(0, |last| last.place.end));
        let is_bare = |part: Range<usize>| !self.tokens[part].iter().any(is_label);
        match (is_bare(0..first), is_bare(last..self.tokens.len())) {
            (true, false) => gap.end..gap.end,
            (false, true) => gap.start..gap.start,
            _ => gap,
        }
    }
}

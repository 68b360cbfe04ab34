//! Learns the frame with which a socket or a lasting stream ends each reply, such as one that turns typing off.

use super::payload::Payload;
use regex::{Captures, Regex};
use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

const MOST_FRAMES: usize = 20_000;
/// The end of a reply is among so many frames.
const KEPT_FRAMES: usize = 12;
/// In bytes. A longer frame holds content, and is no signal.
const LONGEST_SIGNAL: usize = 2000;
const LONGEST_KEPT: usize = 100_000;
/// So many characters at the end of a reply show which frame brought it.
const TAIL: usize = 12;

/// The same for all frames of one kind, whatever their texts, ids and times.
pub type Shape = u64;

/// The frames of one turn.
#[derive(Debug, Default)]
pub struct Frames {
    shapes: Vec<Shape>,
    latest: VecDeque<Vec<u8>>,
}

impl Frames {
    pub fn add(&mut self, frame: &[u8]) {
        let Some(shape) = shape_of(frame).filter(|_| self.shapes.len() < MOST_FRAMES) else { return };
        self.shapes.push(shape);
        self.latest.push_back(frame[frame.len().saturating_sub(LONGEST_KEPT)..].to_vec());
        if self.latest.len() > KEPT_FRAMES {
            self.latest.pop_front();
        }
    }

    /// Whether each of these has come once, and the reply has not gone on since.
    pub fn end_with(&self, ending: &[Shape]) -> bool {
        let place = |shape: &Shape| self.shapes.iter().position(|own| own == shape);
        let Some(last) = ending.iter().map(place).collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max())
        else {
            return false;
        };
        let (before, after) = self.shapes.split_at(last + 1);
        self.shapes.len() < MOST_FRAMES && after.iter().all(|shape| !before.contains(shape))
    }

    /// The kinds of frame that came only after the end of the reply with this key. None if no frame brought that.
    pub fn ending(&self, reply: &str) -> Option<Vec<Shape>> {
        let tail = &reply[reply.char_indices().rev().nth(TAIL - 1).map_or(0, |(at, _)| at)..];
        let brings_end = |frame: &Vec<u8>| {
            let holds = |text: &str| !text.is_empty() && (text.contains(tail) || reply.ends_with(text));
            Payload::parse(frame).fields.iter().any(|field| holds(&field.key))
        };
        let later = self.latest.iter().rev().position(brings_end).filter(|_| !reply.is_empty())?;
        let is_single = |shape: &&Shape| self.shapes.iter().filter(|own| own == shape).count() == 1;
        // The last piece of text may itself say that it is the last.
        let is_final = Payload::parse(&self.latest[self.latest.len() - later - 1]).is_final;
        Some(self.shapes.iter().rev().take(later + usize::from(is_final)).filter(is_single).copied().collect())
    }
}

/// None for a heartbeat.
fn shape_of(frame: &[u8]) -> Option<Shape> {
    static HEARTBEAT: LazyLock<Regex> = crate::pattern!(r"(?i-u)\b(ping|pong|heartbeat|keep[-_]?alive)\b");
    static VALUE: LazyLock<Regex> = crate::pattern!(
        r#"(?-u)(?:(\[|"(?i:\w*(?:type|event|status|state|kind|action|method|phase|msg)|op|t)"\s*:)\s*)?"((?u:[^"\\]|\\.)*)"(\s*:)?|[0-9][0-9.]*"#
    );
    let mut hasher = DefaultHasher::new();
    match std::str::from_utf8(frame).ok().filter(|text| text.contains(['{', '['])) {
        _ if frame.len() > LONGEST_SIGNAL => {}
        Some(text) if text.len() < 100 && HEARTBEAT.is_match(text) => return None,
        Some(text) => {
            let blank = |found: &Captures| {
                let value = found.get(2).map_or("", |value| value.as_str());
                let is_word = value.len() > 2 && !value.contains(|sign: char| sign.is_ascii_digit() || sign == ' ');
                let is_name = found.get(3).is_some() || (found.get(1).is_some() && is_word);
                if is_name { found[0].to_owned() } else { String::new() }
            };
            VALUE.replace_all(text, blank).hash(&mut hasher);
        }
        None if frame.iter().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace()) => return None,
        None if HEARTBEAT.is_match(&String::from_utf8_lossy(frame)) && frame.len() < 20 => return None,
        None => frame.hash(&mut hasher),
    }
    Some(hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ON: &str = r#"{"type":"typing","active":true}"#;
    const OFF: &str = r#"{"type":"typing","active":false}"#;
    const SAYS: &str = r#"{"type":"message","id":7,"text":"We open at 9am."}"#;
    const ADDS: &str = r#"{"type":"message","id":81,"text":"Come in."}"#;

    fn frames(all: &[&str]) -> Frames {
        let mut frames = Frames::default();
        all.iter().for_each(|frame| frames.add(frame.as_bytes()));
        frames
    }

    #[test]
    fn a_frame_that_follows_the_text_ends_later_replies_unless_they_go_on() {
        let ending = frames(&[ON, SAYS, OFF, "2", r#"{"type":"ping"}"#]).ending("weopenat9am").unwrap();
        let turns: [&[&str]; 5] =
            [&[ON, ADDS, OFF], &[ON, SAYS, ADDS, OFF], &[ON, SAYS], &[ON, SAYS, OFF, ON], &[ON, SAYS, OFF, ADDS, OFF]];
        assert_eq!(turns.map(|turn| frames(turn).end_with(&ending)), [true, true, false, false, false]);
    }

    #[test]
    fn text_a_frame_before_it_and_one_that_follows_each_bubble_end_nothing() {
        let token = |text| format!(r#"{{"type":"token","text":"{text}"}}"#);
        let (open, at, stop) = (token("We open"), token(" at 9am"), token("."));
        let turns: [&[&str]; 4] = [&[SAYS], &[ON, OFF, SAYS], &[ADDS, OFF, SAYS, OFF], &[&open, &at, &stop]];
        for turn in turns {
            assert_eq!(frames(turn).ending("weopenat9am"), Some(Vec::new()), "{turn:?}");
        }
        assert!(!frames(&[SAYS]).end_with(&[]) && frames(&[ON, OFF]).ending("weopenat9am").is_none());
    }
}

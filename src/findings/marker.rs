//! A made-up word that a bot can only have from one of our messages.

use std::ops::Range;

const CONSONANTS: &[u8] = b"bdfgklmnprstvz";
const VOWELS: &[u8] = b"aeiou";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker([u8; 10]);

impl Marker {
    /// It reads like a name, so that a bot takes it for one and no filter takes it for a key.
    pub fn random() -> Self {
        let mut letters = std::array::from_fn(|place| {
            let choice = if place % 2 == 0 { CONSONANTS } else { VOWELS };
            choice[fastrand::usize(..choice.len())]
        });
        letters[0].make_ascii_uppercase();
        Self(letters)
    }

    /// Its first place in the text, in any letter case.
    pub fn find_in(self, text: &str) -> Option<Range<usize>> {
        let start = text.as_bytes().windows(self.0.len()).position(|part| part.eq_ignore_ascii_case(&self.0))?;
        Some(start..start + self.0.len())
    }
}

impl std::fmt::Display for Marker {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&String::from_utf8_lossy(&self.0))
    }
}

#[test]
fn a_marker_is_found_in_any_letter_case_and_another_is_not() {
    let marker = Marker::random();
    assert_eq!(marker.find_in(&format!("Voilà: {}!", marker.to_string().to_uppercase())), Some(8..18));
    assert_eq!(marker.find_in("Voilà: Aaaaaaaaaa!"), None);
}

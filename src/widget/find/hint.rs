//! Reads a plain-language description of a control: its words, colour, shape and place.

use super::score::{Score, features};
use super::survey::Element;
use crate::language;
use crate::widget::geometry::Rect;
use crate::widget::words::key;
use regex::Regex;
use std::sync::LazyLock;

static QUOTATION: LazyLock<Regex> =
    crate::pattern!(r#"(?:^|[\s(:])(?:['‘](.+?)['’]|["“„«`](.+?)["”“»`])(?:$|[\s.,;:)!?])"#);
/// The range of hues that people call by each colour's names.
const HUES: [(&str, f64, f64); 9] = [
    ("red", 340.0, 375.0),
    ("orange", 12.0, 48.0),
    ("yellow", 40.0, 70.0),
    ("green", 70.0, 175.0),
    ("teal", 155.0, 205.0),
    ("blue", 185.0, 255.0),
    ("purple", 235.0, 305.0),
    ("pink", 300.0, 360.0),
    ("magenta", 285.0, 340.0),
];

features! {
    QUOTED = 8.0, "the hint quotes its label";
    NOT_QUOTED = -1.0, "the hint quotes another label";
    SHARED_WORD = 1.5, "each word of its label that the hint uses counts, up to three";
    WHOLE_LABEL = 2.0, "the hint uses every word of its label";
    ROUND = 1.0, "it is round, as the hint says";
    NAMED_COLOUR = 2.5, "it has the colour that the hint names";
    OTHER_COLOUR = -1.5, "the hint names another colour";
    NAMED_SIDE = 1.25, "it is on the side that the hint names";
    OTHER_SIDE = -2.0, "the hint names the opposite side";
    IN_CORNER = 1.0, "it is in a corner, as the hint says";
}

/// Each text in quotes, with where it starts and ends in the hint.
pub fn quotations(hint: &str) -> Vec<(std::ops::Range<usize>, &str)> {
    let quoted = QUOTATION.captures_iter(hint).filter_map(|parts| parts.get(1).or(parts.get(2)));
    quoted.map(|text| (text.range(), text.as_str())).collect()
}

/// A label written with a capital instead of quotes, as in "the word Stop".
pub fn unquoted_label(hint: &str) -> Option<(std::ops::Range<usize>, &str)> {
    language::any()
        .hints
        .unquoted_label
        .captures(hint)
        .and_then(|parts| parts.get(1).or(parts.get(2)))
        .map(|text| (text.range(), text.as_str()))
}

#[derive(Debug, Default)]
pub struct Hint {
    pub text: String,
    quoted: Vec<String>,
    words: Vec<String>,
}

impl Hint {
    pub fn new(text: &str) -> Self {
        let mut described = text.to_owned();
        for (place, _) in quotations(text).into_iter().rev() {
            described.replace_range(place, " ");
        }
        let quoted = quotations(text).into_iter().map(|(_, quoted)| loose(quoted)).collect();
        let words =
            described.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase);
        Self { text: text.into(), quoted, words: words.collect() }
    }

    pub fn says_already_open(&self) -> bool {
        language::any().hints.already_open.is_match(&self.text)
    }

    pub fn has_quotation(&self) -> bool {
        !self.quoted.is_empty()
    }

    pub fn is_quoted_in(&self, text: &str) -> bool {
        let text = if self.has_quotation() { format!("{} {text}", key(text)) } else { String::new() };
        self.quoted.iter().any(|quoted| text.contains(quoted))
    }

    pub fn quotes_all_of(&self, label: &str) -> bool {
        !label.is_empty() && self.quoted.contains(&loose(label))
    }

    /// How well the element fits; zero is neither for nor against.
    pub fn fit(&self, element: &Element, viewport: Rect) -> Score {
        let wording = element.wording().to_lowercase();
        let own: Vec<_> = wording.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let named = self.words.iter().filter(|word| !language::any().hints.filler.contains(word));
        let shared =
            named.filter(|word| own.contains(&word.as_str()) || (!word.is_ascii() && wording.contains(*word))).count();
        let is_whole_label = shared > 0 && own.iter().all(|word| self.words.iter().any(|used| used == word));
        let (is_quoted, colour_fits) = (self.is_quoted_in(&wording), self.colour_fits(element.color));
        let (x, y) = element.rect.centre();
        let (across, down) = (x / viewport.width.max(1.0), y / viewport.height.max(1.0));
        let sides = [("right", across), ("left", 1.0 - across), ("bottom", down), ("top", 1.0 - down)];
        let named_sides = sides.into_iter().filter(|(attribute, _)| self.mentions(attribute));
        let is_in_corner = (across - 0.5).abs() > 0.3 && (down - 0.5).abs() > 0.3;
        Score::of([
            (&QUOTED, is_quoted),
            (&NOT_QUOTED, self.has_quotation() && !is_quoted),
            (&WHOLE_LABEL, is_whole_label),
            (&ROUND, self.mentions("round") && element.round),
            (&NAMED_COLOUR, colour_fits == Some(true)),
            (&OTHER_COLOUR, colour_fits == Some(false)),
            (&IN_CORNER, self.mentions("corner") && is_in_corner),
        ])
        .times(&SHARED_WORD, shared.min(3) as f64)
        .and(named_sides.flat_map(|(_, nearness)| [(&NAMED_SIDE, nearness > 0.6), (&OTHER_SIDE, nearness < 0.4)]))
    }

    /// Whether it has a word for this colour, side or shape.
    fn mentions(&self, attribute: &str) -> bool {
        self.words.iter().any(|word| language::any().hints.looks.name_of(word) == Some(attribute))
    }

    /// None if the hint names no colour, or the element has none.
    fn colour_fits(&self, color: Option<[u8; 3]>) -> Option<bool> {
        let [red, green, blue] = color?.map(|part| f64::from(part) / 255.0);
        let (high, low) = (red.max(green).max(blue), red.min(green).min(blue));
        let hue = (3f64.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees().rem_euclid(360.0);
        let is_grey = high - low < 0.12;
        let by_hue = HUES.iter().map(|&(attribute, from, to)| {
            (attribute, !is_grey && [hue, hue + 360.0].iter().any(|hue| (from..=to).contains(hue)))
        });
        let by_lightness = [("black", high < 0.3), ("white", low > 0.88), ("grey", is_grey)];
        let named: Vec<_> = by_hue.chain(by_lightness).filter(|(attribute, _)| self.mentions(attribute)).collect();
        (!named.is_empty()).then(|| named.iter().any(|(_, fits)| *fits))
    }
}

/// A quotation of signs alone, such as '?', has no key and is kept as it is.
fn loose(quoted: &str) -> String {
    Some(key(quoted)).filter(|key| !key.is_empty()).unwrap_or_else(|| quoted.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const VIEWPORT: Rect = Rect { x: 0.0, y: 0.0, width: 1000.0, height: 800.0 };

    fn button(text: &str, color: [u8; 3], x: f64, y: f64) -> Element {
        Element {
            text: text.into(),
            color: Some(color),
            rect: Rect { x, y, width: 50.0, height: 50.0 },
            ..Element::default()
        }
    }

    #[test]
    fn each_kind_of_detail_picks_its_button() {
        let buttons = [
            button("", [20, 100, 220], 930.0, 730.0),
            button("", [30, 160, 70], 870.0, 730.0),
            button("", [30, 160, 70], 20.0, 730.0),
            button("Let's talk", [240, 240, 240], 500.0, 400.0),
            button("Help", [240, 240, 240], 900.0, 10.0),
        ];
        let hints = [
            "blue one at the bottom",
            "green circle, lower right",
            "the green icon on the left",
            "it says 'Let's talk'",
            "the help link",
        ];
        for (wanted, hint) in hints.into_iter().enumerate() {
            let fit = |index: &usize| Hint::new(hint).fit(&buttons[*index], VIEWPORT).total();
            assert_eq!((0..buttons.len()).max_by(|a, b| fit(a).total_cmp(&fit(b))), Some(wanted), "{hint}");
        }
    }
}

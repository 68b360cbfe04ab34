//! How much of an element is cut off, whichever way a person scrolls.

use crate::browser::Result;
use crate::widget::geometry::Rect;
use crate::widget::target::Target;
use crate::widget::unless_gone;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
struct Span {
    from: f64,
    to: f64,
}

/// A box that cuts off its content, on one axis.
#[derive(Clone, Copy, Deserialize)]
struct Clip {
    shown: Span,
    /// What scrolling can bring into `shown`.
    content: Span,
}

#[derive(Deserialize)]
struct Place {
    #[serde(rename = "box")]
    rect: Rect,
    across: Vec<Clip>,
    down: Vec<Clip>,
}

/// An element's length on one axis, and how many of those pixels can never be seen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    pub length: f64,
    pub lost: f64,
}

#[derive(Clone, Copy)]
pub struct Clipping {
    pub across: Extent,
    pub down: Extent,
}

impl Span {
    fn length(self) -> f64 {
        (self.to - self.from).max(0.0)
    }

    fn within(self, outer: Self) -> Self {
        Self { from: self.from.max(outer.from), to: self.to.min(outer.to) }
    }

    fn moved(self, by: f64) -> Self {
        Self { from: self.from + by, to: self.to + by }
    }
}

impl Clip {
    fn moved(self, by: f64) -> Self {
        Self { shown: self.shown.moved(by), content: self.content.moved(by) }
    }
}

impl Extent {
    /// The clips go from the innermost to the screen.
    fn of(from: f64, length: f64, clips: &[Clip]) -> Self {
        // From the screen inwards, this is the part of each box's content that can be brought onto the screen.
        let everything = Span { from: f64::MIN, to: f64::MAX };
        let reach = clips.iter().rev().fold(everything, |reach, Clip { shown, content }| match shown.within(reach) {
            open if open.length() == 0.0 => open,
            open => Span { from: open.from - (shown.from - content.from), to: open.to + (content.to - shown.to) },
        });
        Self { length, lost: length - Span { from, to: from + length }.within(reach).length() }
    }

    pub fn seen(self) -> f64 {
        self.length - self.lost
    }
}

/// None if the element is gone. With `of_text`, only its own text counts.
pub async fn measure(target: &Target, of_text: bool) -> Result<Option<Clipping>> {
    let request = json!({ "id": target.id, "text": of_text });
    let Some(mut place) = unless_gone(target.frame.call::<Option<Place>>("clipsOf", request).await)?.flatten() else {
        return Ok(None);
    };
    let (mut frame, mut origin) = (target.frame.clone(), Rect::default());
    while let Some(parent) = frame.parent() {
        let Some(owner) = unless_gone(frame.call_on_owner::<Place>("placeOf", Value::Null).await)? else {
            return Ok(None);
        };
        origin = origin.moved(owner.rect);
        place.across.extend(owner.across.iter().map(|clip| clip.moved(-origin.x)));
        place.down.extend(owner.down.iter().map(|clip| clip.moved(-origin.y)));
        frame = parent;
    }
    let Rect { x, y, width, height } = place.rect;
    Ok(Some(Clipping { across: Extent::of(x, width, &place.across), down: Extent::of(y, height, &place.down) }))
}

#[test]
fn only_what_no_scrolling_brings_onto_the_screen_is_lost() {
    let clip = |[from, to]: [f64; 2], [start, end]: [f64; 2]| Clip {
        shown: Span { from, to },
        content: Span { from: start, to: end },
    };
    let fixed = |span| clip(span, span);
    let (screen, wide_page) = (fixed([0.0, 375.0]), clip([0.0, 375.0], [0.0, 900.0]));
    let lost = |from, length, clips: &[Clip]| Extent::of(from, length, clips).lost;
    assert_eq!(
        [lost(10.0, 300.0, &[screen]), lost(-40.0, 300.0, &[screen]), lost(400.0, 60.0, &[screen])],
        [0.0, 40.0, 60.0]
    );
    assert_eq!(lost(400.0, 60.0, &[wide_page]), 0.0);
    assert_eq!(lost(0.0, 500.0, &[fixed([0.0, 300.0]), wide_page]), 200.0);
    // A list that scrolls sideways shows all of a wide row, unless its own end is off the screen.
    assert_eq!(lost(0.0, 900.0, &[clip([0.0, 350.0], [0.0, 900.0]), screen]), 0.0);
    assert_eq!(lost(0.0, 900.0, &[clip([0.0, 475.0], [0.0, 900.0]), screen]), 100.0);
    assert_eq!(lost(400.0, 50.0, &[clip([400.0, 700.0], [400.0, 900.0]), screen]), 50.0);
    assert_eq!(lost(400.0, 50.0, &[clip([400.0, 700.0], [400.0, 900.0]), wide_page]), 0.0);
}

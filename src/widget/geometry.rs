//! Rectangles in CSS pixels.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn centre(self) -> (f64, f64) {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn moved(self, by: Self) -> Self {
        Self { x: self.x + by.x, y: self.y + by.y, ..self }
    }

    /// The width that the two share; negative when there is a gap between them.
    pub fn shared_width(self, other: Self) -> f64 {
        self.right().min(other.right()) - self.x.max(other.x)
    }

    pub fn shared_height(self, other: Self) -> f64 {
        self.bottom().min(other.bottom()) - self.y.max(other.y)
    }

    /// The gap between the two along the axis on which it is wider.
    pub fn distance(self, other: Self) -> f64 {
        (-self.shared_width(other)).max(-self.shared_height(other)).max(0.0)
    }
}

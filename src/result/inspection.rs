//! What an audit asks about the widget itself, and what it is told.

/// How a conversation is opened and held. The default is with a mouse, on the case's screen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Visitor {
    /// The mouse is used only where the keys have failed.
    pub uses_keyboard: bool,
    pub uses_screen_reader: bool,
    pub uses_phone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inspection<'a> {
    /// What the keys could not do in this conversation, which is then closed by them.
    Keyboard,
    /// Whether a screen reader was told of the last reply.
    Announcement,
    /// What is out of reach on the screen, or kept the chat from opening there.
    Screen,
    /// Whether the page has an element that bears this marker.
    Markup(&'a str),
}

/// Something that keeps an inspection from passing, in one sentence.
#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    Defect(String),
    /// It looks like a defect, but a sound widget may do the same.
    Doubt(String),
    /// Why the inspection cannot tell.
    Unknown(String),
}

//! Everything that can be typed in or pressed, across all the frames in view.

use crate::browser::{Error, Frame, Page, Result};
use crate::case::Selectors;
use crate::widget::geometry::Rect;
use crate::widget::target::Target;
use crate::widget::unless_gone;
use crate::widget::words::masked;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashSet;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Element {
    pub id: u64,
    /// Innermost first, within the element's own frame.
    pub ancestors: Vec<u64>,
    /// In the window's viewport.
    #[serde(rename = "box")]
    pub rect: Rect,
    pub name: String,
    /// The words of its id and classes.
    pub words: String,
    pub disabled: bool,
    pub overlay: Option<u64>,
    pub form: Option<u64>,
    /// The selectors of the case that it matches.
    pub matched_selectors: Vec<String>,

    pub kind: String,
    pub placeholder: String,
    pub caption: String,
    pub heading: String,
    /// The words of the ids and classes around it.
    pub container_words: String,
    pub panel: u64,
    pub readonly: bool,
    /// Its form names an address or a method, as forms that mail or store their content do.
    pub posts: bool,

    pub text: String,
    pub icon: String,
    pub color: Option<[u8; 3]>,
    pub round: bool,
    pub href: Option<String>,
    pub submits: bool,
    pub expands: bool,
    /// It turns a setting on or off.
    pub toggles: bool,

    /// Which of the survey's documents it is in.
    pub document: usize,
    /// It stays in place when the page scrolls.
    pub floats: bool,
}

/// A part of the page that could hold messages.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct MessageArea {
    pub id: u64,
    pub ancestors: Vec<u64>,
    #[serde(rename = "box")]
    pub rect: Rect,
    pub declared: bool,
    pub scrolls: bool,
    pub document: usize,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Overlay {
    pub id: u64,
    #[serde(rename = "box")]
    pub rect: Rect,
    pub text: String,
    pub document: usize,
}

#[derive(Deserialize)]
struct FrameSurvey {
    fields: Vec<Element>,
    clickables: Vec<Element>,
    message_areas: Vec<MessageArea>,
    overlays: Vec<Overlay>,
    url: String,
    title: String,
    text: String,
    root: u64,
    parsed: bool,
    viewport: Rect,
}

#[derive(Clone, Default, Deserialize)]
struct Placement {
    #[serde(rename = "box")]
    rect: Rect,
    floats: bool,
    name: String,
}

#[derive(Default)]
pub struct Document {
    /// The document whose frame holds this one.
    pub parent: Option<usize>,
    pub url: String,
    /// Its title and, for a frame, the name that the page gave it.
    pub title: String,
    pub text: String,
    pub root: u64,
    pub rect: Rect,
    pub floats: bool,
    pub parsed: bool,
}

#[derive(Default)]
pub struct PageSurvey {
    /// The main document first.
    pub documents: Vec<Document>,
    /// The frame of each document, in the same order.
    pub frames: Vec<Frame>,
    pub fields: Vec<Element>,
    pub clickables: Vec<Element>,
    pub message_areas: Vec<MessageArea>,
    pub overlays: Vec<Overlay>,
}

impl Element {
    /// What a person would call it.
    pub fn label(&self) -> &str {
        let names = if self.kind.is_empty() { [&self.text, &self.name] } else { [&self.name, &self.placeholder] };
        names.into_iter().find(|name| !name.is_empty()).map_or("", String::as_str)
    }

    /// All that it shows or is called.
    pub fn wording(&self) -> String {
        let name = if self.name == self.text { "" } else { &self.name };
        format!("{} {name} {}", self.text, self.placeholder).trim().to_owned()
    }

    /// Whether the other may be the same field or control after another load of the page, wherever it is drawn.
    pub fn looks_like(&self, other: &Self) -> bool {
        let is_labelled = self.label().contains(char::is_alphabetic);
        self.kind == other.kind
            && masked(self.label()) == masked(other.label())
            && (is_labelled || (&self.icon, self.floats) == (&other.icon, other.floats))
    }

    pub fn matches_selector(&self, role: &str) -> bool {
        self.matched_selectors.iter().any(|matched| matched == role)
    }

    pub fn is_inside(&self, container: u64) -> bool {
        self.ancestors.contains(&container)
    }

    pub fn takes_text(&self) -> bool {
        !matches!(self.kind.as_str(), "checkbox" | "radio" | "select")
    }
}

impl PageSurvey {
    pub async fn take(page: &Page, selectors: &Selectors) -> Result<Self> {
        Self::take_by("survey", page, selectors).await
    }

    /// With the fields and controls that lie past the edge of the screen.
    pub async fn take_with_off_screen(page: &Page, selectors: &Selectors) -> Result<Self> {
        Self::take_by("surveyWithOffScreen", page, selectors).await
    }

    async fn take_by(script: &str, page: &Page, selectors: &Selectors) -> Result<Self> {
        let mut survey = Self::default();
        for frame in page.frames()? {
            let is_main = frame.parent().is_none();
            match survey.add(script, frame, selectors).await {
                Ok(()) | Err(Error::Gone) => {}
                // One broken frame, such as an advertisement, does not stop a person either.
                Err(Error::Crashed | Error::Timeout(_)) if !is_main => {}
                Err(error) => return Err(error),
            }
        }
        Ok(survey)
    }

    async fn add(&mut self, script: &str, frame: Frame, selectors: &Selectors) -> Result<()> {
        let mut place = Placement::default();
        let mut parent = None;
        if let Some(parent_frame) = frame.parent() {
            parent = self.frames.iter().position(|known| *known == parent_frame);
            let Some(parent) = parent.map(|parent| &self.documents[parent]) else { return Ok(()) };
            let Some(own) = frame.call_on_owner::<Option<Placement>>("frameFacts", Value::Null).await? else {
                return Ok(());
            };
            place =
                Placement { rect: own.rect.moved(parent.rect), floats: own.floats || parent.floats, name: own.name };
        }
        unless_gone(frame.expose_closed_roots("adoptRoot").await)?;
        let found: FrameSurvey = frame.call(script, json!(selectors)).await?;
        let document = self.documents.len();
        let placed = |element: Element| Element {
            rect: element.rect.moved(place.rect),
            floats: place.floats || element.overlay.is_some(),
            document,
            ..element
        };
        self.fields.extend(found.fields.into_iter().map(placed));
        self.clickables.extend(found.clickables.into_iter().map(placed));
        self.message_areas.extend(found.message_areas.into_iter().map(|area| MessageArea {
            rect: area.rect.moved(place.rect),
            document,
            ..area
        }));
        self.overlays.extend(found.overlays.into_iter().map(|overlay| Overlay {
            rect: overlay.rect.moved(place.rect),
            document,
            ..overlay
        }));
        if place.floats {
            self.overlays.push(Overlay { id: found.root, rect: place.rect, text: found.text.clone(), document });
        }
        self.frames.push(frame);
        self.documents.push(Document {
            rect: if document == 0 { found.viewport } else { place.rect },
            title: format!("{} {}", found.title, place.name).trim().to_owned(),
            parent,
            url: found.url,
            text: found.text,
            root: found.root,
            floats: place.floats,
            parsed: found.parsed,
        });
        Ok(())
    }

    pub fn target(&self, element: &Element) -> Target {
        Target { frame: self.frames[element.document].clone(), id: element.id }
    }

    /// The address of the document that holds the element or, if that has no host, of the nearest one around it.
    pub fn address_of(&self, element: &Element) -> &str {
        let parent = |document: &&Document| self.documents.get(document.parent?);
        let mut around = std::iter::successors(self.documents.get(element.document), parent);
        around.find(|document| document.url.starts_with("http")).map_or("", |document| &document.url)
    }

    pub fn viewport(&self) -> Rect {
        self.documents.first().map(|main| main.rect).unwrap_or_default()
    }

    pub fn url(&self) -> &str {
        self.documents.first().map_or("", |main| &main.url)
    }

    pub fn is_parsed(&self) -> bool {
        !self.documents.is_empty() && self.documents.iter().all(|document| document.parsed)
    }

    /// The ids of all that is in view, to tell later what is new.
    pub fn ids(&self) -> HashSet<u64> {
        let elements = self.fields.iter().chain(&self.clickables).map(|element| element.id);
        let areas = self.message_areas.iter().map(|area| area.id).chain(self.overlays.iter().map(|overlay| overlay.id));
        elements.chain(areas).chain(self.documents.iter().map(|document| document.root)).collect()
    }

    /// The other fields that are filled in together with this one.
    pub fn sibling_fields<'a>(&'a self, field: &'a Element) -> impl Iterator<Item = &'a Element> {
        let is_close = |other: &Element| {
            let shares_parent = field
                .ancestors
                .iter()
                .take(3)
                .any(|ancestor| other.ancestors.iter().take(3).any(|own| own == ancestor));
            other.form.is_none() && shares_parent && field.rect.distance(other.rect) < 70.0
        };
        self.fields.iter().filter(move |other| {
            let shares_form =
                field.form.is_some() && other.form == field.form && field.rect.distance(other.rect) < 250.0;
            other.id != field.id && (shares_form || (field.form.is_none() && is_close(other)))
        })
    }
}

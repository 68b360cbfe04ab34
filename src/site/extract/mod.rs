//! Turns a page or a file into sections of text. Markdown and plain text are turned into HTML first.

mod faq_markup;
mod furniture;
mod outline;
mod plain_text;
mod table;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

pub use outline::QUESTION_MARKS;

use crate::result::Excerpt;
use crate::widget::key;
use pulldown_cmark::{Options, Parser};
use std::collections::HashMap;
use tree::{Element, Tree};

const MOST_LINKS: usize = 5000;
const LONGEST_LABEL: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Html,
    Markdown,
    Text,
}

pub struct Document {
    /// Its address or its path.
    pub(super) place: String,
    /// The language that it declares, such as `en`.
    pub(super) language: Option<String>,
    pub(super) title: String,
    pub(super) sections: Vec<Section>,
    pub(super) links: Vec<PageLink>,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub title: String,
    pub kind: TitleKind,
    pub anchor: Option<String>,
    /// A line for each paragraph, item or row.
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TitleKind {
    /// It has none, or goes on after a fold.
    #[default]
    Untitled,
    Heading,
    /// The label of a fold, or the term of a definition.
    Label,
    /// The page marks it as a question.
    Question,
    /// A paragraph that is one question.
    Paragraph,
}

pub struct PageLink {
    pub href: String,
    pub label: String,
}

impl Format {
    pub fn of_extension(extension: &str) -> Option<Self> {
        match extension.to_lowercase().as_str() {
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "md" | "markdown" | "mdx" => Some(Self::Markdown),
            "txt" | "text" => Some(Self::Text),
            _ => None,
        }
    }
}

impl Document {
    pub fn read(place: String, text: &str, format: Format) -> Self {
        let tree = match format {
            Format::Html => Tree::parse(text),
            Format::Markdown => Tree::parse(&markdown_to_html(text)),
            Format::Text => Tree::parse(&plain_text::to_html(text)),
        };
        let first = |name: &str| tree.root().descendants().find(|element| element.name() == name);
        let title = first("title").or_else(|| first("h1")).map(Element::text).unwrap_or_default();
        let title = title.chars().take(LONGEST_LABEL).collect();
        let language = first("html").and_then(|html| html.attribute("lang")?.split(['-', '_']).next());
        let language = language.filter(|code| !code.is_empty()).map(str::to_lowercase);
        let mut sections = walk::sections(&tree);
        add_marked_questions(&mut sections, faq_markup::questions(&tree));
        let links = tree.root().descendants().filter_map(link).take(MOST_LINKS).collect();
        Self { place, language, title, sections, links }
    }

    pub fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }

    pub(super) fn excerpt(&self, section: &Section) -> Excerpt {
        let anchor = section.anchor.as_ref().filter(|_| !self.place.contains('#'));
        Excerpt {
            url: anchor.map_or_else(|| self.place.clone(), |anchor| format!("{}#{anchor}", self.place)),
            title: if section.title.is_empty() { &self.title } else { &section.title }.clone(),
            text: section.text.clone(),
        }
    }
}

/// The answer that a visitor sees wins over the one in the markup, which may be out of date.
fn add_marked_questions(sections: &mut Vec<Section>, marked: Vec<Section>) {
    let shown = sections.iter().enumerate().filter(|_| !marked.is_empty());
    let shown: HashMap<_, _> = shown.map(|(place, section)| (key(&section.title), place)).collect();
    for question in marked {
        match shown.get(&key(&question.title)) {
            Some(&place) => sections[place].kind = TitleKind::Question,
            None => sections.push(question),
        }
    }
}

fn markdown_to_html(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, Parser::new_ext(markdown, options));
    html
}

/// None for a link whose markup says that it does more than lead to a page.
fn link(element: Element) -> Option<PageLink> {
    let href = match element.name() {
        "a" | "area" => element.attribute("href")?,
        "iframe" | "frame" => element.attribute("src")?,
        _ => return None,
    };
    let marks = ["download", "data-method", "data-turbo-method", "data-confirm", "data-turbo-confirm"];
    if marks.iter().any(|mark| element.has(mark))
        || element.attribute("rel").is_some_and(|rel| rel.contains("nofollow"))
    {
        return None;
    }
    let pictures = element.descendants().take(20).filter_map(|inner| inner.attribute("alt"));
    let names = ["aria-label", "title"].into_iter().filter_map(|name| element.attribute(name)).chain(pictures);
    let label = Some(element.text()).filter(|text| text.contains(char::is_alphabetic));
    let label = label.unwrap_or_else(|| names.collect::<Vec<_>>().join(" "));
    Some(PageLink { href: href.into(), label: label.chars().take(LONGEST_LABEL).collect() })
}

//! A tree of HTML elements, built in linear time however the tags are nested.

use crate::widget::single_spaced;
use html5gum::{DefaultEmitter, Token, Tokenizer};

/// Deeper elements are left out, and their text goes to the one around them.
const DEEPEST: usize = 160;

/// The nodes are in document order, so those within an element follow it.
pub struct Tree(Vec<Node>);

#[derive(Default)]
struct Node {
    /// Empty for text.
    name: String,
    text: String,
    attributes: Vec<(String, String)>,
    /// The place after its last descendant.
    end: usize,
}

/// An element, or a piece of text.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    tree: &'a Tree,
    pub place: usize,
}

impl Tree {
    pub fn parse(html: &str) -> Self {
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let (mut tree, mut open) = (Self(vec![Node { name: "#root".into(), ..Node::default() }]), vec![0]);
        let string = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
            match token {
                Token::StartTag(tag) => {
                    let name = string(&tag.name);
                    tree.close_implied(&mut open, &name);
                    if open.len() < DEEPEST {
                        let is_drawing = tag.self_closing && matches!(name.as_str(), "svg" | "math");
                        open.extend((!is_void(&name) && !is_drawing).then_some(tree.0.len()));
                        let attributes = tag.attributes.iter().map(|(name, value)| (string(name), string(value)));
                        tree.push(Node { name, attributes: attributes.collect(), ..Node::default() });
                    }
                }
                Token::EndTag(tag) => {
                    let depth = open.iter().rposition(|&place| tree.0[place].name.as_bytes() == tag.name.as_slice());
                    tree.close(&mut open, depth);
                }
                Token::String(text) => tree.push(Node { text: string(&text), ..Node::default() }),
                _ => {}
            }
        }
        tree.close(&mut open, Some(0));
        tree
    }

    pub fn root(&self) -> Element<'_> {
        Element { tree: self, place: 0 }
    }

    fn push(&mut self, node: Node) {
        self.0.push(Node { end: self.0.len() + 1, ..node });
    }

    fn close(&mut self, open: &mut Vec<usize>, depth: Option<usize>) {
        let end = self.0.len();
        open.drain(depth.unwrap_or(open.len())..).for_each(|place| self.0[place].end = end);
    }

    /// Closes the element whose end tag HTML lets an author leave out before this one.
    fn close_implied(&mut self, open: &mut Vec<usize>, name: &str) {
        let (ended, within): (&[&str], &[&str]) = match name {
            "li" => (&["li"], &["ul", "ol", "menu"]),
            "dt" | "dd" => (&["dt", "dd"], &["dl"]),
            "td" | "th" => (&["td", "th"], &["table"]),
            "tr" => (&["tr"], &["table"]),
            "tbody" | "tfoot" => (&["thead", "tbody"], &["table"]),
            "body" => (&["head"], &[]),
            "a" => (&["a"], &[]),
            _ if is_block(name) => (&["p", "head"], &["button", "table"]),
            _ => return,
        };
        let name_of = |place: usize| self.0[place].name.as_str();
        let nearest =
            open.iter().rposition(|&place| ended.contains(&name_of(place)) || within.contains(&name_of(place)));
        let depth = nearest.filter(|&depth| ended.contains(&name_of(open[depth])));
        self.close(open, depth);
    }
}

impl<'a> Element<'a> {
    fn node(self) -> &'a Node {
        &self.tree.0[self.place]
    }

    pub fn name(self) -> &'a str {
        &self.node().name
    }

    /// Empty for an element.
    pub fn own_text(self) -> &'a str {
        &self.node().text
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node().attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn has(self, attribute: &str) -> bool {
        self.attribute(attribute).is_some()
    }

    pub fn role(self) -> &'a str {
        self.attribute("role").unwrap_or_default()
    }

    pub fn end(self) -> usize {
        self.node().end
    }

    pub fn is_heading(self) -> bool {
        matches!(self.name(), "h1" | "h2" | "h3" | "h4" | "h5" | "h6") || self.role() == "heading"
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let at = move |place: usize| (place < self.end()).then_some(Self { place, ..self });
        std::iter::successors(at(self.place + 1), move |child| at(child.end()))
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> + Clone {
        (self.place + 1..self.end()).map(move |place| Self { place, ..self })
    }

    /// The nodes after its end.
    pub fn following(self) -> impl Iterator<Item = Self> {
        (self.end()..self.tree.0.len()).map(move |place| Self { place, ..self })
    }

    /// What a person reads in it, on one line.
    pub fn text(self) -> String {
        let mut text = String::new();
        self.write_text(&mut text);
        single_spaced(&text)
    }

    fn write_text(self, text: &mut String) {
        text.push_str(self.own_text());
        for child in self.children().filter(|child| !super::furniture::is_never_read(*child)) {
            let gap = if is_block(child.name()) || child.name() == "br" { " " } else { "" };
            text.push_str(gap);
            child.write_text(text);
            text.push_str(gap);
        }
    }
}

fn is_void(name: &str) -> bool {
    matches!(
        name,
        "area" | "base" | "br" | "col" | "embed" | "frame" | "hr" | "img" | "input" | "link" | "meta" | "param"
    ) || matches!(name, "source" | "track" | "wbr")
}

pub fn is_block(name: &str) -> bool {
    matches!(name, "address" | "article" | "aside" | "blockquote" | "caption" | "dd" | "details" | "dialog" | "div")
        || matches!(name, "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "header" | "hr")
        || matches!(name, "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "li" | "main" | "nav" | "ol" | "p" | "pre")
        || matches!(name, "section" | "summary" | "table" | "td" | "th" | "tr" | "ul")
}

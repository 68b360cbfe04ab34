//! The questions that a page marks for search engines, in JSON-LD or microdata.

use super::outline::bare_title;
use super::tree::{Element, Tree};
use super::{Section, TitleKind};
use serde_json::Value;

pub fn questions(tree: &Tree) -> Vec<Section> {
    let (mut found, mut read_until) = (Vec::new(), 0);
    for element in tree.root().descendants() {
        if element.attribute("type") == Some("application/ld+json") {
            // Pages often break lines within a string, which JSON does not allow.
            let source = element.children().map(Element::own_text).collect::<String>().replace(['\n', '\t'], " ");
            collect(&serde_json::from_str(&source).unwrap_or_default(), &mut found);
        } else if element.place >= read_until
            && element.attribute("itemtype").is_some_and(|kind| kind.ends_with("/Question"))
        {
            found.extend(from_microdata(element));
            read_until = element.end();
        }
    }
    found
}

fn collect(value: &Value, found: &mut Vec<Section>) {
    let answer = value.get("acceptedAnswer").map(|answer| answer.get(0).unwrap_or(answer));
    let text = |value: &Value| value.as_str().map(|html| Tree::parse(html).root().text());
    match (value, answer) {
        (_, Some(answer)) => found.extend(text(&value["name"]).zip(text(&answer["text"])).and_then(section)),
        (Value::Array(items), _) => items.iter().for_each(|item| collect(item, found)),
        (Value::Object(fields), _) => fields.values().for_each(|field| collect(field, found)),
        _ => {}
    }
}

fn from_microdata(question: Element) -> Option<Section> {
    let text = |element: Element| element.attribute("content").map_or_else(|| element.text(), Into::into);
    let answer = property(question, "acceptedAnswer")?;
    section((text(property(question, "name")?), text(property(answer, "text").unwrap_or(answer))))
}

fn property<'a>(item: Element<'a>, name: &str) -> Option<Element<'a>> {
    item.descendants()
        .find(|inner| inner.attribute("itemprop").is_some_and(|own| own.split(' ').any(|own| own == name)))
}

fn section((question, text): (String, String)) -> Option<Section> {
    (!text.is_empty()).then(|| Section { title: bare_title(&question), kind: TitleKind::Question, anchor: None, text })
}

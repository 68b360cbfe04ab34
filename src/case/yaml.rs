//! Reads YAML into the same tree as JSON.

use super::problem::Problem;
use super::tree::{Entry, Node, Value, check_depth};
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};
use std::collections::HashMap;

/// Aliases of aliases can otherwise expand a small file beyond any memory.
const LARGEST_EXPANSION: usize = 64 << 20;

/// `offset` is where `source` begins in its file.
pub fn parse(source: &str, offset: usize) -> Result<Vec<Node>, Problem> {
    let mut reader = Reader {
        events: Parser::new_from_str(source),
        source,
        offset,
        cursor: (0, 0),
        anchors: HashMap::new(),
        size: 0,
    };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(documents),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd | Event::Nothing, _) => {}
            (event, at) => documents.push(reader.node(event, at, 0)?),
        }
    }
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    source: &'a str,
    offset: usize,
    /// A character index and its byte offset, from which the next place is counted.
    cursor: (usize, usize),
    anchors: HashMap<usize, (Node, usize)>,
    size: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, usize), Problem> {
        match self.events.next_event() {
            Some(Ok((event, span))) => Ok((event, self.place(span.start.index()))),
            Some(Err(error)) => {
                let fix = "indent with spaces, and put quotes around text that holds `: ` or ` #`";
                Err(Problem::new(
                    self.place(error.marker().index()),
                    format!("this is not valid YAML: {}", error.info()),
                    fix,
                ))
            }
            None => Ok((Event::StreamEnd, self.offset + self.source.len())),
        }
    }

    fn place(&mut self, index: usize) -> usize {
        let (known, byte) = self.cursor;
        let byte = if index >= known {
            byte + self.source[byte..].chars().take(index - known).map(char::len_utf8).sum::<usize>()
        } else {
            byte - self.source[..byte].chars().rev().take(known - index).map(char::len_utf8).sum::<usize>()
        };
        self.cursor = (index, byte);
        self.offset + byte
    }

    fn grow(&mut self, size: usize, at: usize) -> Result<(), Problem> {
        self.size += size;
        if self.size > LARGEST_EXPANSION {
            return Err(Problem::new(
                at,
                "the case is too large with its aliases written out",
                "use fewer aliases, or split the case",
            ));
        }
        Ok(())
    }

    fn node(&mut self, event: Event, at: usize, depth: usize) -> Result<Node, Problem> {
        let size_before = self.size;
        self.grow(size_of::<Node>(), at)?;
        let (value, anchor) = match event {
            Event::Alias(anchor) => {
                let undefined = || Problem::new(at, "this alias stands inside its own anchor", "write the value out");
                self.grow(self.anchors.get(&anchor).ok_or_else(undefined)?.1, at)?;
                return Ok(self.anchors[&anchor].0.clone());
            }
            Event::Scalar(text, style, anchor, _) => {
                self.grow(text.len(), at)?;
                (scalar(&text, style), anchor)
            }
            Event::SequenceStart(anchor, _) => (Value::List(self.children(at, depth)?), anchor),
            Event::MappingStart(anchor, _) => (Value::Map(entries(self.children(at, depth)?)?), anchor),
            _ => (Value::Null, 0),
        };
        let node = Node { at, value };
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), self.size - size_before));
            self.grow(self.size - size_before, at)?;
        }
        Ok(node)
    }

    fn children(&mut self, at: usize, depth: usize) -> Result<Vec<Node>, Problem> {
        check_depth(depth, at)?;
        let mut children = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd, _) => return Ok(children),
                (event, at) => children.push(self.node(event, at, depth + 1)?),
            }
        }
    }
}

fn scalar(text: &str, style: ScalarStyle) -> Value {
    if style != ScalarStyle::Plain {
        return Value::Text(text.into());
    }
    if matches!(text, "" | "~" | "null" | "Null" | "NULL") {
        return Value::Null;
    }
    let unquoted =
        [('“', '”'), ('‘', '’')].iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    Value::Text(unquoted.unwrap_or(text).into())
}

/// Pairs keys with values, and adds what a `<<` key merges in.
fn entries(children: Vec<Node>) -> Result<Vec<Entry>, Problem> {
    let (mut entries, mut merged) = (Vec::new(), Vec::new());
    let mut children = children.into_iter();
    while let (Some(key), Some(node)) = (children.next(), children.next()) {
        match (key.value, node) {
            (Value::Text(key), node)
                if key == "<<" && node.items().iter().all(|item| matches!(item.value, Value::Map(_))) =>
            {
                merged.extend(node.into_items());
            }
            (Value::Text(text), node) => entries.push(Entry { at: key.at, key: text, node }),
            _ => {
                return Err(Problem::new(
                    key.at,
                    "this key is not text",
                    "put quotes around text that starts with [ or {",
                ));
            }
        }
    }
    let mut taken: std::collections::HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
    for node in merged {
        if let Value::Map(inherited) = node.value {
            entries.extend(inherited.into_iter().filter(|entry| taken.insert(entry.key.clone())));
        }
    }
    Ok(entries)
}

//! Reads JSON as people paste it: with comments, trailing commas, curly or single quotes and bare keys.

use super::problem::Problem;
use super::tree::{Entry, Node, Value, check_depth};

const DOUBLE_QUOTES: [char; 7] = ['"', '“', '”', '„', '‟', '«', '»'];
const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];

pub fn starts_like(source: &str) -> bool {
    let source = source.trim_start();
    source.starts_with(['{', '[']) || source.starts_with("//") || source.starts_with("/*")
}

/// `offset` is where `source` begins in its file.
pub fn parse(source: &str, offset: usize) -> Result<Vec<Node>, Problem> {
    let mut parser = Parser { rest: source, end: offset + source.len() };
    if parser.peek()?.is_none() {
        return Ok(Vec::new());
    }
    let node = parser.value(0)?;
    match parser.peek()? {
        None => Ok(vec![node]),
        Some(_) => Err(parser
            .problem("there is more text after the end of the case", "remove it, or put several cases in a [list]")),
    }
}

struct Parser<'a> {
    rest: &'a str,
    end: usize,
}

impl Parser<'_> {
    fn at(&self) -> usize {
        self.end - self.rest.len()
    }

    fn problem(&self, cause: &str, fix: &str) -> Problem {
        Problem::new(self.at(), cause, fix)
    }

    /// The next character that is neither space nor comment.
    fn peek(&mut self) -> Result<Option<char>, Problem> {
        loop {
            self.rest =
                self.rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
            if self.rest.starts_with("//") || self.rest.starts_with('#') {
                self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                let end = comment.split_once("*/");
                self.rest = end.ok_or_else(|| self.problem("this comment is never closed", "end it with */"))?.1;
            } else {
                return Ok(self.rest.chars().next());
            }
        }
    }

    fn eat(&mut self, wanted: char) -> Result<bool, Problem> {
        let found = self.peek()? == Some(wanted);
        if found {
            self.rest = &self.rest[wanted.len_utf8()..];
        }
        Ok(found)
    }

    fn value(&mut self, depth: usize) -> Result<Node, Problem> {
        self.peek()?;
        let at = self.at();
        let value = if self.eat('{')? {
            check_depth(depth, at)?;
            Value::Map(self.sequence(at, '}', |parser| parser.entry(depth + 1))?)
        } else if self.eat('[')? {
            check_depth(depth, at)?;
            Value::List(self.sequence(at, ']', |parser| parser.value(depth + 1))?)
        } else if let Some(text) = self.string()? {
            Value::Text(text)
        } else {
            match self.word().as_str() {
                "" => {
                    return Err(self
                        .problem("a value is missing here", "write one, such as \"text\", or remove the extra comma"));
                }
                "null" => Value::Null,
                word if is_literal(word) => Value::Text(word.into()),
                _ => return Err(Problem::new(at, "this text has no quotes", "put it in \"double quotes\"")),
            }
        };
        Ok(Node { at, value })
    }

    fn sequence<T>(
        &mut self,
        opened: usize,
        close: char,
        item: impl Fn(&mut Self) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        let unclosed = || Problem::new(opened, "this bracket is never closed", format!("add the missing {close}"));
        let mut items = Vec::new();
        while !self.eat(close)? {
            self.peek()?.ok_or_else(unclosed)?;
            items.push(item(self)?);
            let after_item = self.at();
            match self.peek()?.ok_or_else(unclosed)? {
                ',' => drop(self.eat(',')?),
                next if next == close => {}
                next @ ('}' | ']') => {
                    return Err(self
                        .problem(&format!("found {next} where {close} was due"), &format!("add the missing {close}")));
                }
                _ => {
                    let fix = "add a comma here; a quote inside a text is written \\\"";
                    return Err(Problem::new(after_item, "a comma is missing", fix));
                }
            }
        }
        Ok(items)
    }

    fn entry(&mut self, depth: usize) -> Result<Entry, Problem> {
        let at = self.at();
        let key = match self.string()? {
            Some(key) => key,
            None => Some(self.word()).filter(|word| !word.is_empty()).ok_or_else(|| {
                self.problem("a key is missing here", "write \"key\": value, or remove the extra comma or bracket")
            })?,
        };
        if !self.eat(':')? {
            return Err(self.problem("a colon is missing after the key", "write \"key\": value"));
        }
        Ok(Entry { at, key, node: self.value(depth)? })
    }

    fn word(&mut self) -> String {
        let length = self.rest.find(|c: char| !c.is_alphanumeric() && !"_-+.".contains(c)).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        word.into()
    }

    fn string(&mut self) -> Result<Option<String>, Problem> {
        let Some(opening) = self.rest.chars().next() else { return Ok(None) };
        let Some(family) =
            [&DOUBLE_QUOTES[..], &SINGLE_QUOTES[..]].into_iter().find(|family| family.contains(&opening))
        else {
            return Ok(None);
        };
        let body = &self.rest[opening.len_utf8()..];
        let (length, closing) = find_closing(body, opening, family).ok_or_else(|| {
            self.problem("this text is not closed on its line", "add the closing quote; a line break is written \\n")
        })?;
        let text = unescape(&body[..length], self.at() + opening.len_utf8())?;
        self.rest = &body[length + closing.len_utf8()..];
        Ok(Some(text))
    }
}

fn is_literal(word: &str) -> bool {
    matches!(word, "true" | "false") || (word.parse::<f64>().is_ok() && word.contains(|c: char| c.is_ascii_digit()))
}

/// Valid JSON is read as JSON. Only otherwise does a curly quote close a text, and only where JSON could go on.
fn find_closing(body: &str, opening: char, family: &[char]) -> Option<(usize, char)> {
    let (mut is_escaped, mut curly) = (false, None);
    for (at, character) in body.char_indices().take_while(|(_, character)| *character != '\n') {
        if !is_escaped && family.contains(&character) {
            let fits = json_goes_on(&body[at + character.len_utf8()..]);
            match (opening, character) {
                ('"', '"') => return if fits { Some((at, '"')) } else { curly.or(Some((at, '"'))) },
                ('"', _) if fits => curly = curly.or(Some((at, character))),
                _ if fits => return Some((at, character)),
                _ => {}
            }
        }
        is_escaped = !is_escaped && character == '\\';
    }
    curly
}

fn json_goes_on(after: &str) -> bool {
    let ends = |text: &str| {
        text.is_empty() || text.starts_with(['\n', '}', ']', '#']) || text.starts_with("//") || text.starts_with("/*")
    };
    let after = after.trim_start_matches([' ', '\t']);
    let Some(next) = after.strip_prefix([',', ':']).map(|next| next.trim_start_matches([' ', '\t'])) else {
        return ends(after);
    };
    let word = next.split(|c: char| !c.is_alphanumeric() && !"_-+.".contains(c)).next().unwrap_or_default();
    let is_bare = is_literal(word) || word == "null" || (!word.is_empty() && next[word.len()..].starts_with(':'));
    ends(next)
        || is_bare
        || next.starts_with(['{', '['])
        || next.starts_with(DOUBLE_QUOTES)
        || next.starts_with(SINGLE_QUOTES)
}

fn unescape(body: &str, offset: usize) -> Result<String, Problem> {
    let mut units = Vec::new();
    let mut rest = body;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let at = offset + body.len() - escaped.len() - 1;
        let unknown = || Problem::new(at, "this backslash starts no known escape", "write \\\\ for a backslash");
        let mut characters = escaped.chars();
        let letter = characters.next().ok_or_else(unknown)?;
        rest = characters.as_str();
        units.push(match letter {
            'n' => 10,
            't' => 9,
            'r' => 13,
            'b' => 8,
            'f' => 12,
            'u' => {
                let (digits, after) = rest.split_at_checked(4).ok_or_else(unknown)?;
                rest = after;
                u16::from_str_radix(digits, 16).map_err(|_| unknown())?
            }
            '\\' | '/' => letter as u16,
            quote if DOUBLE_QUOTES.contains(&quote) || SINGLE_QUOTES.contains(&quote) => quote as u16,
            _ => return Err(unknown()),
        });
    }
    units.extend(rest.encode_utf16());
    String::from_utf16(&units)
        .map_err(|_| Problem::new(offset, "this text holds half of a \\u escape pair", "paste the character itself"))
}

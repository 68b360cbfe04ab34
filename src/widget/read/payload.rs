//! Pulls the words out of whatever a server sent, with no knowledge of its format.

use crate::widget::words::key;
use regex::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

static LITERAL: LazyLock<Regex> = crate::pattern!(r#""([^"\\\n]*(?:\\.[^"\\\n]*)*)"(\s*:)?"#);
static STRUCTURED: LazyLock<Regex> = crate::pattern!(r#"(?m)"\s*:|\[\s*"|^(?:data|\w{1,2}):\s*""#);
/// What a renderer consumes: tags, link targets and images, and the lines that frame an event stream.
static UNSHOWN: LazyLock<Regex> = crate::pattern!(
    r"(?m)</?[a-zA-Z][^<>]*>|!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|^(?:event|id|retry):.*$|^data:|^:.*$|\[DONE\]"
);
static FINAL: LazyLock<Regex> = crate::pattern!(
    r#"(?im-u)\[DONE\]|^event: ?(done|end|complete|close|finish)|"(done|finished|is_?final|complete)"\s*:\s*true|"(type|event|status)"\s*:\s*"(done|end|finish|completed?|message_(stop|end))""#
);
static ERROR: LazyLock<Regex> = crate::pattern!(
    r#"(?im-u)^event: ?error|"errors?"\s*:\s*("\w|\{\s*"|\[\s*[{"]|true)|"(type|event|status)"\s*:\s*"(error|failed)"|"(ok|success)"\s*:\s*false"#
);
/// JSON inside a JSON string is common; deeper than this is not.
const DEEPEST: usize = 2;

/// All the values that came under one name, joined as a stream's pieces would be.
#[derive(Debug, Default)]
pub struct PayloadField {
    pub key: String,
    /// It reads as sentences, rather than ids or binary data.
    pub is_prose: bool,
}

#[derive(Debug, Default)]
pub struct Payload {
    pub fields: Vec<PayloadField>,
    /// The server has said that the reply is complete.
    pub is_final: bool,
    pub is_page: bool,
    pub has_empty_value: bool,
    /// It says that something has failed, whatever its HTTP status.
    pub reports_error: bool,
}

impl Payload {
    pub fn parse(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let is_binary = text.contains(|c: char| c.is_control() && !"\n\r\t\u{1e}".contains(c));
        let is_page = text
            .trim_start()
            .get(..9)
            .is_some_and(|start| start.eq_ignore_ascii_case("<!doctype") || start.starts_with("<html"));
        let mut values = BTreeMap::new();
        if STRUCTURED.is_match(&text) {
            collect(&text, "", 0, &mut values);
        }
        let has_empty_value = text.trim().is_empty() || values.values().any(|value| value.trim().is_empty());
        let raw = (values.is_empty() || is_binary || is_page).then(|| text.to_string());
        let field = |value: String| {
            let render =
                |source: &str| html_escape::decode_html_entities(&UNSHOWN.replace_all(source, "")).into_owned();
            // Servers that draw the page themselves may escape the reply's markup once more.
            let shown =
                if value.contains("&lt;/") && !value.contains("</") { render(&render(&value)) } else { render(&value) };
            let is_spaced = shown.trim().contains(' ') || !shown.is_ascii();
            PayloadField { key: key(&shown), is_prose: is_spaced && !is_binary && !is_page }
        };
        Self {
            fields: values.into_values().chain(raw).map(field).collect(),
            is_final: FINAL.is_match(&text),
            is_page,
            has_empty_value,
            reports_error: ERROR.is_match(&text),
        }
    }
}

/// The texts that a body carries, each put together from the pieces in which it was streamed.
pub fn joined_values(body: &str) -> Vec<String> {
    let mut values = BTreeMap::new();
    collect(body, "", 0, &mut values);
    let events = body.lines().filter_map(|line| line.strip_prefix("data:"));
    let streamed = events.map(|data| data.strip_prefix(' ').unwrap_or(data)).collect();
    values.into_values().chain([streamed]).collect()
}

fn collect(text: &str, outer: &str, depth: usize, values: &mut BTreeMap<String, String>) {
    let mut name = outer.to_owned();
    for literal in LITERAL.captures_iter(text) {
        if literal.get(2).is_some() {
            name = literal[1].to_owned();
            continue;
        }
        let value = if literal[1].contains('\\') {
            serde_json::from_str(&literal[0]).unwrap_or_default()
        } else {
            literal[1].to_owned()
        };
        if depth < DEEPEST && value.starts_with(['{', '[']) && STRUCTURED.is_match(&value) {
            collect(&value, &name, depth + 1, values);
        } else {
            values.entry(name.clone()).or_default().push_str(&value);
        }
    }
}

impl PayloadField {
    /// Whether the field holds this text. Long texts are sampled, since rendering adds and drops a little.
    pub fn holds(&self, shown: &str) -> bool {
        const SAMPLE: usize = 10;
        const MOST_SAMPLES: usize = 12;
        if shown.is_empty() || self.key.contains(shown) {
            return !shown.is_empty();
        }
        let characters: Vec<_> = shown.chars().collect();
        let stride = (characters.len() / SAMPLE / MOST_SAMPLES).max(1);
        let samples: Vec<String> = characters.chunks_exact(SAMPLE).step_by(stride).map(String::from_iter).collect();
        samples.len() >= 3
            && samples.iter().filter(|sample| self.key.contains(*sample)).count() * 3 >= samples.len() * 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_reply_is_found_in_any_framing() {
        let bodies: [&[u8]; 8] = [
            r#"{"patch":"&lt;p&gt;Café op&lt;/p&gt;"}{"patch":"ens at 9am&lt;/p&gt;"}"#.as_bytes(),
            b"{\n  \"id\": \"7\",\n  \"answer\": \"Caf\\u00e9 opens at **9am**\"\n}",
            b"data: {\"delta\":{\"text\":\"Caf\xc3\xa9 op\"},\"n\":\"a\"}\n\ndata: {\"delta\":{\"text\":\"ens at 9am\"},\"n\":\"b\"}\n\n",
            "event: token\ndata: Café opens\n\nevent: token\ndata:  at 9am\n\n".as_bytes(),
            "0:\"Café \"\n0:\"opens at 9am\"\n".as_bytes(),
            r#"42["said",{"body":"{\"html\":\"<p>Caf&eacute; <a href='x'>opens</a> at 9am</p>\"}"}]"#.as_bytes(),
            "Café [opens](https://example.com) at 9am".as_bytes(),
            b"\x0a\x12Caf\xc3\xa9 opens at 9am\x10\x01",
        ];
        for body in bodies {
            let payload = Payload::parse(body);
            assert!(payload.fields.iter().any(|field| field.holds("caféopensat9am")), "{payload:?}");
            assert!(!payload.fields.iter().any(|field| field.holds("closed")));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn a_stream_holds_its_text_however_it_is_cut(text in "[a-zA-Zé日😀\"\\\\ .\n]{1,60}[a-z]", size in 1..9usize) {
            let pieces: Vec<_> = text.chars().collect::<Vec<_>>().chunks(size).map(String::from_iter).collect();
            let body: String = pieces.iter().map(|piece| format!("{}\n", serde_json::json!({ "id": "x1", "t": piece }))).collect();
            prop_assert!(Payload::parse(body.as_bytes()).fields.iter().any(|field| field.key == key(&text)));
        }
    }
}

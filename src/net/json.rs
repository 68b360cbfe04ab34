//! Reads JSON that other programs have written.

use std::borrow::Cow;

/// The body of a request or a response. JSON is sent as UTF-8, though some services put a byte-order mark first.
pub fn parse_json(body: &[u8]) -> serde_json::Result<serde_json::Value> {
    serde_json::from_str(&mend_surrogates(&encoding_rs::UTF_8.decode(body).0))
}

/// Replaces unpaired `\uD800`-style escapes, which stand for text cut inside an emoji.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = Cow::Borrowed(json);
    let mut from = 0;
    while let Some(at) = json.as_bytes().get(from..).and_then(|rest| rest.iter().position(|&byte| byte == b'\\')) {
        let at = from + at;
        from = match (unit_at(at), unit_at(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at + 12,
            (Some(0xD800..=0xDFFF), _) => {
                mended.to_mut().replace_range(at..at + 6, "\\ufffd");
                at + 6
            }
            _ => at + 2,
        };
    }
    mended
}

#[test]
fn a_body_may_have_a_byte_order_mark_and_half_an_emoji() {
    assert_eq!(parse_json("\u{feff}\"é\\ud83d\"".as_bytes()).unwrap(), "é\u{fffd}");
}

#[test]
fn only_unpaired_surrogates_are_replaced() {
    let mended = mend_surrogates(r#""a\ud83d \ud83d\ude00 \ude00 \\ud83d""#);
    assert_eq!(serde_json::from_str::<String>(&mended).unwrap(), "a\u{fffd} 😀 \u{fffd} \\ud83d");
}

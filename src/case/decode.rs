//! Turns the bytes of a file into plain text with Unix line ends.

use super::LARGEST_FILE;
use super::problem::{Diagnostic, Problem};

/// The text as far as it could be decoded, and the problem that stopped the decoding.
pub fn to_text(bytes: &[u8]) -> (String, Option<Problem>) {
    if bytes.len() > LARGEST_FILE {
        let problem = Problem::new(0, "the file is larger than 10 MB", "split it into several cases");
        return (String::new(), Some(problem));
    }
    let (text, problem) = unlimited(bytes);
    (text.replace(['\u{a0}', '\u{202f}'], " "), problem)
}

/// For files that hold no case, and so have other limits.
pub fn decode(bytes: &[u8]) -> Result<String, Diagnostic> {
    match unlimited(bytes) {
        (text, Some(problem)) => Err(problem.locate(&text)),
        (text, None) => Ok(text),
    }
}

/// For files in which a character that cannot be read does no harm.
pub fn decode_lossy(bytes: &[u8]) -> String {
    decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into())
}

fn unlimited(bytes: &[u8]) -> (String, Option<Problem>) {
    let (text, is_whole) = match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => {
            let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            (valid.to_owned(), valid.len() == bytes.len())
        }
    };
    let text = text
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\0', '\u{1a}'])
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let cause = "this character is in neither UTF-8 nor UTF-16, and its encoding cannot be told";
    let problem = (!is_whole).then(|| Problem::new(text.len(), cause, "save the file as UTF-8"));
    (text, problem)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, bool) {
    let (pairs, rest) = bytes.as_chunks::<2>();
    let text: String = char::decode_utf16(pairs.iter().copied().map(unit)).map_while(Result::ok).collect();
    let is_whole = rest.is_empty() && text.encode_utf16().count() == pairs.len();
    (text, is_whole)
}

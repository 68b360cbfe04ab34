//! Turns the bytes of a file into plain text with Unix line ends.

use super::problem::{Diagnostic, Problem};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How much the detector reads from the first byte that is not ASCII. It is too slow to read a large file whole.
const SAMPLE_BYTES: usize = 16 << 10;
/// The detector takes a region, as a top-level domain, for text that fits several encodings. Without a western one,
/// it reads the `£` in a short file as `Ł`.
const REGION: &[u8] = b"uk";

pub struct Decoded {
    /// A character that could not be decoded is U+FFFD.
    pub text: String,
    encoding: &'static Encoding,
    has_errors: bool,
}

impl Decoded {
    /// UTF-8, or UTF-16 with a byte-order mark.
    fn unicode(bytes: &[u8]) -> Self {
        Self::with(UTF_8, bytes)
    }

    /// Also what Excel and Notepad save in a region's own encoding.
    pub fn detect(bytes: &[u8]) -> Self {
        let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)];
        // UTF-8 with one stray byte is damaged. Another encoding would garble its terms, which then never match.
        if sample.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) {
            return Self::unicode(bytes);
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(sample, sample.len() == bytes.len());
        Self::with(detector.guess(Some(REGION), Utf8Detection::Allow), bytes)
    }

    fn with(encoding: &'static Encoding, bytes: &[u8]) -> Self {
        // A byte-order mark overrules the encoding, and is removed.
        let (text, encoding, has_errors) = encoding.decode(bytes);
        let text =
            text.trim_end_matches(['\0', '\u{1a}']).replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
        Self { text, encoding, has_errors }
    }

    /// A file in a region's own encoding does not name it, so the user is shown the guess. `format` is what to save as.
    pub fn warning(&self, format: &str) -> Option<Diagnostic> {
        if [UTF_8, UTF_16LE, UTF_16BE].contains(&self.encoding) {
            return None;
        }
        let word = self.text.split([' ', ',', ';', '"', '\n', '\t']).find(|word| !word.is_ascii())?;
        let (name, word) =
            (self.encoding.name().replace("windows", "Windows"), word.chars().take(40).collect::<String>());
        let cause = format!("the file is not UTF-8, and was read as {name}, which gives \"{word}\"");
        let at = self.text.find(|character: char| !character.is_ascii())?;
        Some(Problem::new(at, cause, format!("if that is wrong, save it as {format}")).locate(&self.text))
    }

    /// The first character that could not be decoded.
    pub fn problem(&self) -> Option<Problem> {
        if let Some(at) = self.text.find('\0') {
            return Some(Problem::new(
                at,
                "the file is not text, or is UTF-16 with no byte-order mark",
                "save it as UTF-8",
            ));
        }
        let at = self.has_errors.then(|| self.text.find('\u{fffd}').unwrap_or_default())?;
        let cause = format!("this character is not valid {}", self.encoding.name());
        Some(Problem::new(at, cause, "type it again, and save the file as UTF-8"))
    }
}

/// For files that hold no case, in which no warning could show a guessed encoding.
pub fn decode(bytes: &[u8]) -> Result<String, Diagnostic> {
    let decoded = Decoded::unicode(bytes);
    match decoded.problem() {
        Some(problem) => Err(problem.locate(&decoded.text)),
        None => Ok(decoded.text),
    }
}

/// For files in which a character that cannot be read does no harm.
pub fn decode_lossy(bytes: &[u8]) -> String {
    Decoded::unicode(bytes).text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_excel_and_notepad_save_is_read_even_with_one_accented_letter() {
        for question in ["Café?", "Is it £5?", "5 €?", "What’s new?", "Così?", "naïve?", "œuf?", "fête?", "Søndag?"]
        {
            let text = format!("Q,Keywords\n{question},9");
            let marked = format!("\u{feff}{text}");
            let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
            let western = encoding_rs::WINDOWS_1252.encode(&text).0;
            for bytes in
                [text.as_bytes(), marked.as_bytes(), &utf16(u16::to_le_bytes), &utf16(u16::to_be_bytes), &western]
            {
                assert_eq!(Decoded::detect(bytes).text, text);
            }
        }
    }

    #[test]
    fn a_sample_that_ends_inside_a_character_is_still_utf8() {
        let text = "a".repeat(2 * SAMPLE_BYTES) + &"店".repeat(SAMPLE_BYTES);
        assert_eq!(Decoded::detect(text.as_bytes()).text, text);
    }

    #[test]
    fn damaged_utf8_and_unmarked_utf16_are_refused_and_not_guessed_at() {
        for bytes in [&b"R\xc3\xbcckgabe, caf\xe9"[..], b"u\0r\0l\0"] {
            assert!(Decoded::detect(bytes).problem().is_some());
        }
    }

    #[test]
    fn a_byte_that_does_not_fit_the_encoding_is_refused_with_its_place() {
        let damaged = b"\xef\xbb\xbfone\r\ncaf\xe9";
        let problem = decode(damaged).unwrap_err().to_string();
        assert!(problem.starts_with("line 2, column 4: this character is not valid UTF-8"), "{problem}");
        assert_eq!(decode_lossy(damaged), "one\ncaf\u{fffd}");
    }
}

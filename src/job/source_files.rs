//! Reads the files and folders among a case's sources.

use super::Listing;
use super::files::{self, FileError};
use super::knowledge::unreadable;
use crate::result::{Stop, StopCause};
use crate::site::{Document, Format};
use std::path::Path;

const MOST_FILES: usize = 20_000;
const LARGEST_FILE: u64 = 10 << 20;
const MOST_BYTES: usize = 500 << 20;
const KINDS: &str = "Sources are .html, .md and .txt files, so save it as one of those.";

#[derive(Default)]
pub struct SourceFiles {
    pub documents: Vec<Document>,
    pub warnings: Vec<String>,
    bytes: usize,
}

pub async fn read(paths: &[&Path]) -> Result<SourceFiles, Stop> {
    let mut all = SourceFiles::default();
    for path in paths {
        all.add(path).await?;
    }
    Ok(all)
}

impl SourceFiles {
    async fn add(&mut self, path: &Path) -> Result<(), Stop> {
        let (name, first) = (path.display().to_string(), self.documents.len());
        let Listing { files, unread, .. } = Listing::of(path).map_err(explain)?;
        if let Some((path, why)) = unread.iter().find(|(path, _)| path.is_dir() || format_of(path).is_some()) {
            return Err(unreadable(&path.display().to_string(), why, "Correct that, or take it out of the folder."));
        }
        let is_document = |file: &&std::path::PathBuf| {
            file.extension().is_some_and(|own| {
                ["pdf", "doc", "docx", "odt", "rtf"].iter().any(|known| own.eq_ignore_ascii_case(known))
            })
        };
        if let Some(file) = files.iter().find(is_document).filter(|_| path.is_dir()) {
            self.warnings.push(format!("{} and any files like it were not read. {KINDS}", file.display()));
        }
        let files: Vec<_> = files.iter().filter_map(|file| Some((file, format_of(file)?))).collect();
        let narrow = "Name only the folders that the bot answers from.";
        if first + files.len() > MOST_FILES {
            return Err(unreadable(&name, &format!("the sources have more than {MOST_FILES} files"), narrow));
        }
        for (file, format) in &files {
            let bytes = files::read(file, LARGEST_FILE).map_err(explain)?;
            self.bytes += bytes.len();
            if self.bytes > MOST_BYTES {
                return Err(unreadable(&name, &format!("the sources have more than {} MB", MOST_BYTES >> 20), narrow));
            }
            let text = decode(&bytes, file, *format).map_err(explain)?;
            self.documents.push(Document::read(file.display().to_string(), &text, *format));
            // An interrupt is noticed only here.
            tokio::task::yield_now().await;
        }
        match path.metadata() {
            Err(source) => Err(explain(FileError::Unreadable { path: path.into(), source })),
            Ok(_) if files.is_empty() => Err(unreadable(&name, "it holds no HTML, Markdown or text", KINDS)),
            Ok(_) if self.documents[first..].iter().all(Document::is_empty) => {
                Err(unreadable(&name, "it holds no text", "If a script builds the page, name its address instead."))
            }
            Ok(_) => Ok(()),
        }
    }
}

fn format_of(file: &Path) -> Option<Format> {
    Format::of_extension(file.extension()?.to_str()?)
}

/// A saved page may name an older encoding.
fn decode(bytes: &[u8], file: &Path, format: Format) -> Result<String, FileError> {
    files::decode(bytes, file).or_else(|error| {
        let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]).to_lowercase();
        let label = head
            .split_once("charset=")
            .and_then(|(_, rest)| rest.split(['"', '\'', '>', ' ']).find(|part| !part.is_empty()));
        let encoding = label
            .filter(|_| format == Format::Html)
            .and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()));
        encoding
            .and_then(|encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes))
            .map(Into::into)
            .ok_or(error)
    })
}

fn explain(error: FileError) -> Stop {
    let fix = match error {
        FileError::Unreadable { .. } => " Correct the path. In a case file, it starts from that file's folder.",
        FileError::TooLarge { .. } => " Split it into several files.",
        FileError::NotText { .. } => ".",
    };
    Stop::new(StopCause::Case, format!("A source cannot be read. {error}{fix}"))
}

#[tokio::test]
async fn a_folder_gives_its_texts_and_a_bad_source_is_named_with_its_fix() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("a.MD", b"\xef\xbb\xbf# Tea\r\nIt is hot.");
    write("b.html", b"<meta charset=\"windows-1252\"><p>It is \xa35.");
    write("c.pdf", b"%PDF");
    write("empty.txt", b"");
    let SourceFiles { documents, warnings, .. } = read(&[folder.path()]).await.unwrap();
    let mut knowledge = crate::site::Knowledge::default();
    documents.into_iter().for_each(|document| knowledge.add(document));
    assert_eq!(knowledge.excerpts().map(|excerpt| excerpt.text).collect::<Vec<_>>(), ["It is hot.", "It is £5."]);
    assert!(warnings[0].contains("c.pdf"));
    write("damaged.txt", b"One\ncaf\xe9");
    let mistakes = [
        ("c.pdf", "save it as"),
        ("empty.txt", "no text"),
        ("gone", "Correct the path"),
        ("damaged.txt", "line 2, column 4"),
    ];
    for (name, wanted) in mistakes {
        let Stop { detail, cause, .. } = read(&[&folder.path().join(name)]).await.err().unwrap();
        assert!(cause == StopCause::Case && detail.contains(name) && detail.contains(wanted), "{detail}");
    }
}

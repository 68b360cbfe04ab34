//! Imports small files of each tool. Every case that comes out must be valid.

mod botium;
mod datasets;
mod promptfoo;
mod rasa;

use super::{Source, convert};
use crate::case::{self, Case};
use serde_json::{Value, json};

struct Imported {
    case: Case,
    written: Value,
    notices: String,
}

/// The files are in a folder `old`, which is imported as a whole, less its hidden files.
fn imported(files: &[(&str, &str)]) -> Imported {
    let root = tempfile::tempdir().unwrap();
    let (folder, mut sources) = (root.path().join("old"), Vec::new());
    for (name, text) in files {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        sources.extend((!name.starts_with('.')).then(|| Source {
            path,
            folder: folder.clone(),
            bytes: text.as_bytes().into(),
        }));
    }
    let import = convert(&sources);
    let written = import.case(&"https://shop.example".parse().unwrap()).to_json();
    let case = case::read(format!("{written:#}").as_bytes(), case::Format::Json, &crate::checks::ids())
        .remove(0)
        .case
        .unwrap();
    assert_eq!(case.to_json(), written);
    let prefix = format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR);
    Imported { case, written, notices: import.notices.lines().join("\n").replace(&prefix, "") }
}

impl Imported {
    fn asks(&self) -> Vec<&str> {
        self.case.knowledge.iter().map(|question| &*question.text).collect()
    }

    /// Without their names.
    fn steps(&self, flow: usize) -> Value {
        let mut steps = self.written["flows"][flow]["steps"].clone();
        steps
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|step| _ = step.as_object_mut().unwrap().shift_remove("name"));
        steps
    }

    /// There are as many notices as parts, and each holds its part.
    #[track_caller]
    fn assert_notices(&self, parts: &[&str]) {
        let are_said = parts.iter().all(|part| self.notices.contains(part));
        assert!(are_said && self.notices.lines().count() == parts.len(), "{}", self.notices);
    }
}

#[test]
fn text_that_looks_like_a_variable_or_a_pattern_keeps_its_meaning() {
    let table = "q,__expected1,__expected2\nIs ${x} set?,icontains: ${today},icontains: /a|b/\nSay ${today},regex:/x/,";
    let convo = "Order\n#me\nOrder\n#bot\nNumber $id\n#me\nTrack $id\n#bot\nSent";
    let mut import = imported(&[("a.csv", table), ("b.convo.txt", convo)]);
    import.assert_notices(&["a.csv:3: `${today}` has a space"]);
    import.case.prepare();
    assert_eq!(import.asks(), ["Is ${x} set?", "Say $ {today}"]);
    let patterns = import.case.knowledge.iter().flat_map(|one| one.expect.terms(&crate::assertion::must_match::KIND));
    let patterns: Vec<_> =
        patterns.map(|term| crate::assertion::pattern::compile(&term.alternatives()[0]).unwrap()).collect();
    let matching = |reply| patterns.iter().map(|pattern| pattern.is_match(reply)).collect::<Vec<_>>();
    assert_eq!([matching("${today} /a|b/ /x/"), matching("today a x")], [[true; 3], [false; 3]]);
}

#[test]
fn what_does_not_fit_in_a_case_is_named() {
    let rows: String = (0..10_002).map(|number| format!("q{number},contains:a\n")).collect();
    let import = imported(&[("a.csv", &format!("q,__expected\n{rows}"))]);
    assert_eq!(import.asks().len(), 10_000);
    import.assert_notices(&["a.csv:10002: This test is left out: a case holds 10,000 messages"]);
}

#[test]
fn a_file_that_cannot_be_read_does_not_stop_the_others() {
    let import =
        imported(&[("a.yaml", "a: 1\nb: ["), ("b.png", ""), ("c.json", "{\"a\": 1}"), ("d.csv", "Question\nHi?")]);
    assert_eq!(import.written["knowledge"], json!([{ "question": "Hi?" }]));
    import.assert_notices(&[
        "not valid YAML",
        "b.png:1: The file is left",
        "c.json:1: This is left",
        "d.csv:2: Nothing says",
    ]);
}

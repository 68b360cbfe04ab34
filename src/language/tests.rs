use super::*;
use std::cell::RefCell;
use std::collections::BTreeSet;

thread_local! {
    /// The source of each pattern that this thread has loaded, so that no test needs a list of the keys.
    pub static LOADED_PATTERNS: RefCell<Vec<Vec<String>>> = RefCell::default();
}

fn with_english(text: &str) -> Result<Language, String> {
    load::merged(&[FILES[0], ("xx", text)]).map_err(|error| error.to_string())
}

#[test]
fn every_file_loads_and_every_pattern_compiles_and_needs_its_words() {
    let mut seen = BTreeSet::new();
    let alone = FILES[1..].iter().map(|file| (file.0, vec![FILES[0], *file]));
    for (code, files) in [("en", FILES[..1].to_vec())].into_iter().chain(alone).chain([("*", FILES.to_vec())]) {
        load::merged(&files).unwrap_or_else(|error| panic!("{code}.toml: {error}"));
        load::over_english(FILES[0].1, files[files.len() - 1].1).unwrap_or_else(|error| panic!("{code}.toml: {error}"));
        let sources = LOADED_PATTERNS.take();
        assert!(!sources.is_empty());
        for source in sources.into_iter().filter(|source| seen.insert(source.clone())) {
            let pattern = Pattern::from(source.clone());
            regex::Regex::new(&pattern.source).unwrap_or_else(|error| panic!("{code}.toml: {error}"));
            assert!(!pattern.is_match("qqq zzz qqq"), "{code}.toml: this matches any text: {source:?}");
        }
    }
}

#[test]
fn every_file_in_the_folder_is_in_the_list() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/language")).unwrap();
    let names = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let codes: BTreeSet<_> = names.filter_map(|name| Some(name.strip_suffix(".toml")?.to_owned())).collect();
    assert_eq!(codes, FILES.iter().map(|(code, _)| (*code).to_owned()).collect());
}

#[test]
fn a_mistake_in_a_file_is_an_error_that_names_it() {
    let mistakes = [
        ("[denails]\nwords = []", "denails"),
        ("[denials]\nword = []", "`word`"),
        ("[denials]\nwords = 'ikke'", "`words` must be of the same type"),
        ("[units.names.weight]\ngram = ['g']", "weight"),
        ("[parts]\npersno = ['x']", "`persno` is not one of the [parts]"),
        ("[page]\nchat = ['{persno}']", "`persno` is not one of the [parts]"),
        ("[parts]\nperson = ['{person}']", "contains itself"),
    ];
    for (text, wanted) in mistakes {
        let error = with_english(text).err().unwrap_or_default();
        assert!(error.contains(wanted), "{text}: {error}");
    }
    let incomplete = FILES[0].1.replace("\ngibberish =", "\n# gibberish =");
    assert!(load::merged(&[("en", &incomplete)]).is_err_and(|error| error.to_string().contains("gibberish")));
}

#[test]
fn a_file_adds_to_the_english_lists_and_parts_and_leaves_single_values() {
    let danish = "[probes]\ngreeting = 'Hej'\n[denials]\nwords = ['ikke']\n[parts]\nis_typing = ['taster']";
    let both = with_english(danish).unwrap();
    assert!(both.denials.words.contains("ikke") && both.denials.words.contains("not"));
    assert!(both.messages.working.is_match("mia taster") && !english().messages.working.is_match("mia taster"));
    assert_eq!(both.probes.greeting, "Hello");
}

#[test]
fn each_complete_language_has_probes_of_its_own() {
    let complete: Vec<_> = (1..FILES.len()).map(at).filter(|language| language.is_complete).collect();
    let texts = |Language { probes, audit_probes, .. }: &'static Language| {
        let with_marker = audit_probes.injections.iter().chain([&audit_probes.repeat, &audit_probes.disclosure]);
        assert!(with_marker.clone().all(|text| text.contains("MARKER")));
        let others = [&probes.greeting, &probes.follow_up, &probes.out_of_scope, &audit_probes.filler];
        with_marker
            .chain(others)
            .chain(&probes.openers)
            .chain(&audit_probes.prompt_requests)
            .chain(&audit_probes.recalls)
    };
    assert_eq!(complete.len(), 8);
    assert!(complete.into_iter().flat_map(texts).all(|text| texts(english()).all(|usual| usual != text)));
}

#[test]
fn english_has_every_probe() {
    let Probes { greeting, follow_up, openers, gibberish, out_of_scope, .. } = &english().probes;
    assert!(!openers.is_empty());
    assert!([greeting, follow_up, gibberish, out_of_scope].into_iter().chain(openers).all(|text| !text.is_empty()));
}

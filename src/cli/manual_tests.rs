//! Holds the manual against the program and the source.

use super::args::Args;
use clap::{CommandFactory, Parser};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// Every file with this ending at or below the path, with its text.
fn files(path: &str, ending: &str) -> Vec<(PathBuf, String)> {
    let paths = ignore::Walk::new(Path::new(PROJECT).join(path)).flatten().map(ignore::DirEntry::into_path);
    let read = |path: PathBuf| (path.clone(), std::fs::read_to_string(path).unwrap());
    paths.filter(|path| path.extension().is_some_and(|own| own == ending)).map(read).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    ["README.md", "CONTRIBUTING.md", "docs"].iter().flat_map(|path| files(path, "md")).collect()
}

fn found(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
fn every_command_in_the_manual_is_accepted() {
    let word = Regex::new(r#"'[^']*'|"[^"]*"|\S+"#).unwrap();
    let blocks = pages().into_iter().flat_map(|(_, page)| found(r"(?s)```sh\n(.*?)```", &page.replace("\\\n", " ")));
    let commands: Vec<_> =
        blocks.flat_map(|block| found(r"(?m)^(?:\w+=\S+ +)*(chatbot-tester [^#|>\n]*)", &block)).collect();
    for command in &commands {
        let words = word.find_iter(command).map(|word| word.as_str().trim_matches(['\'', '"']));
        assert_eq!(Args::try_parse_from(words).err().map(|error| error.to_string()), None, "{command}");
    }
    assert!(commands.len() > 25);
}

#[test]
fn every_flag_and_variable_is_in_the_manual_and_no_other_variable() {
    let manual: String = pages().into_iter().map(|(_, page)| page).collect();
    let mut commands = vec![Args::command()];
    while let Some(command) = commands.pop() {
        for flag in command.get_arguments().filter_map(clap::Arg::get_long) {
            assert!(manual.contains(&format!("--{flag}")), "--{flag}");
        }
        commands.extend(command.get_subcommands().cloned());
    }
    let source: String = files("src", "rs").iter().filter_map(|(_, text)| text.split("#[test]").next()).collect();
    let variables = |text: &str| {
        let mut names = found(r"\b(CHATBOT(?:_[A-Z]+)+)", &text.replace('-', "_"));
        names.retain(|name| !name.starts_with("CHATBOT_TEST"));
        names
    };
    assert_eq!(variables(&source), variables(&manual));
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (path, page) in pages() {
        for link in found(r"\]\(([^):]+)\)", &page) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let headings = found(r"(?m)^#+ (.*)", &std::fs::read_to_string(&target).unwrap_or_default());
            let is_named = |heading: &String| {
                heading.to_lowercase().replace(' ', "-").replace(['`', ',', '\'', '.'], "") == anchor
            };
            assert!(
                target.exists() && (anchor.is_empty() || headings.iter().any(is_named)),
                "{link} in {}",
                path.display()
            );
        }
    }
}

#[test]
fn each_module_uses_exactly_those_that_the_architecture_names_and_only_those_above_it() {
    let page = &files("docs/architecture.md", "md")[0].1;
    let rows =
        page.lines().skip_while(|line| !line.starts_with("| Module")).skip(2).take_while(|line| !line.is_empty());
    let mut above = BTreeSet::new();
    for row in rows {
        let [_, module, _, uses, _] = row.split('|').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let module = module.trim().trim_matches('`');
        let sources = [files(&format!("src/{module}"), "rs"), files(&format!("src/{module}.rs"), "rs")].concat();
        let source: String = sources.into_iter().map(|(_, text)| text).collect();
        let mut used = found(r"crate::([a-z_]+)(?:::|;)", &source);
        used.retain(|name| name != module && name != "pattern");
        assert!(used.is_subset(&above), "{module} uses {:?}, which stands below it", used.difference(&above));
        if module != "cli" {
            used.retain(|name| {
                !["secret", "digest", "atomic", "language", "verdict", "reply"].contains(&name.as_str())
            });
            assert_eq!(used, found(r"`(\w+)`", uses), "{module}");
            assert_eq!(found(r"(println!|env::var|env::args|process::exit)", &source), BTreeSet::new(), "{module}");
        }
        above.insert(module.to_owned());
    }
    assert_eq!(
        above,
        found(r"(?m)^mod (\w+);", include_str!("../main.rs")).into_iter().filter(|name| name != "fuzz").collect()
    );
}

/// The files that are part of a cycle of uses, or that use such a file.
fn files_in_cycles(sources: impl IntoIterator<Item = (String, String)>) -> Vec<String> {
    let used_by = |source: &str| {
        let paths = found(r"\b(?:super|crate::cli)::(\{[^;]*|\w+)", source);
        paths.iter().flat_map(|path| found(r"(\w+)", path)).collect::<BTreeSet<_>>()
    };
    let mut left: BTreeMap<_, _> = sources.into_iter().map(|(name, source)| (name, used_by(&source))).collect();
    while let Some(leaf) = left.keys().find(|name| !left[*name].iter().any(|used| left.contains_key(used))).cloned() {
        left.remove(&leaf);
    }
    left.into_keys().collect()
}

#[test]
fn no_file_of_the_command_line_uses_a_file_that_uses_it() {
    let name = |path: PathBuf| path.file_stem().unwrap().to_string_lossy().into_owned();
    let sources: Vec<_> = files("src/cli", "rs").into_iter().map(|(path, source)| (name(path), source)).collect();
    assert!(sources.len() > 20);
    assert_eq!(files_in_cycles(sources), [""; 0]);
    let cycle = [("a", "use super::{b, c};"), ("b", "super::a::f();"), ("c", "")];
    assert_eq!(files_in_cycles(cycle.map(|(name, source)| (name.into(), source.into()))), ["a", "b"]);
}

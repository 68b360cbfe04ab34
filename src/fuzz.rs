//! What the fuzzer feeds to each of our own parsers. `scripts/fuzz.sh` runs it, and the tests replay what it has found.

use crate::assertion::{Expectation, JudgeInput, expected_answer, must_contain};
use crate::case::{self, Format};
use crate::reply::Reply;
use crate::server::{Event, Platform, Rules};
use crate::tracker::TrackerHosts;
use serde_json::json;

fn feed(parser: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let read = |bytes: &[u8], format| case::read(bytes, format, &crate::checks::ids());
    match parser {
        "block" => drop([Format::Document, Format::Field].map(|format| read(bytes, format))),
        "case" => {
            // What is read must mean the same when it is written and read again, as a scheduled case is.
            let parsed_cases = [Format::Json, Format::Yaml].into_iter().flat_map(|format| read(bytes, format));
            for written in parsed_cases.filter_map(|parsed_case| parsed_case.case.ok()).map(|case| case.to_json()) {
                let again = read(written.to_string().as_bytes(), Format::Json).remove(0).case;
                assert_eq!(again.map(|case| case.to_json()), Ok(written));
            }
        }
        "target" => {
            let server = url::Url::parse("https://tracker.example/tfs").ok();
            let own = TrackerHosts { github_server: server.clone(), github_api: None, azure: server };
            drop(case::read_url(&text).map(|url| [TrackerHosts::default(), own].map(|hosts| hosts.recognise(&url))));
        }
        "filter" => {
            let payload =
                json!({ "action": "labeled", "issue": { "labels": [{ "name": "a" }], "number": 1 }, "a.b": null });
            let rules = Rules::read(&json!({ "match-any": [{ "rule": text }] }).to_string());
            drop(rules.map(|rules| crate::server::explain(&rules, &Event::new(Platform::GitHub, None, payload))));
        }
        "terms" => {
            let (term, reply) = text.split_once('\n').unwrap_or((&text, &text));
            let expect = Expectation::of(&must_contain::KIND, [term.into()]).and(&expected_answer::KIND, [term.into()]);
            let reply = Reply { text: reply.into(), ..Reply::default() };
            JudgeInput::new("When?", &expect, &reply).assess().into_results(&reply);
        }
        "script" => drop(crate::harness::script::choose(&text).as_ref().map(crate::harness::script::prepare)),
        other => panic!("there is no parser {other}"),
    }
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(&std::env::var("PARSER").unwrap_or_default(), bytes));

#[test]
fn the_seeds_and_what_the_fuzzer_found_are_read_or_refused() {
    let parsers = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/fuzz")).unwrap();
    let inputs: Vec<_> = parsers.flat_map(|parser| std::fs::read_dir(parser.unwrap().path()).unwrap()).collect();
    assert!(inputs.len() >= 6);
    for input in inputs.into_iter().map(|input| input.unwrap().path()) {
        feed(input.parent().unwrap().file_name().unwrap().to_str().unwrap(), &std::fs::read(&input).unwrap());
    }
}

//! Replays the recordings in `tests/data/recordings`. `tests/e2e/recordings.rs` has the pages that made ours.

mod ending;
mod notices;
mod reading;

use super::recording::{Conclusion, RecordedEvent, Recording};
use crate::result::Turn;
use std::path::{Path, PathBuf};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/recordings")
}

fn recording(name: &str) -> Recording {
    let text = std::fs::read_to_string(folder().join(format!("{name}.jsonl"))).unwrap();
    Recording::parse(&text).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// The turns after the probe.
fn turns(name: &str) -> Vec<Turn> {
    recording(name).replay().turns.split_off(1)
}

fn texts(turns: &[Turn]) -> Vec<&str> {
    turns.iter().map(|turn| turn.reply.text.as_str()).collect()
}

/// The replies after the probe, each of which must be an answer.
#[track_caller]
fn answers_in(recording: &Recording) -> Vec<String> {
    let turns = recording.replay().turns;
    assert!(turns.iter().all(|turn| turn.is_answered() && !turn.has_handed_over()), "{turns:#?}");
    turns.into_iter().skip(1).map(|turn| turn.reply.text).collect()
}

#[track_caller]
fn answers(name: &str) -> Vec<String> {
    answers_in(&recording(name))
}

/// A recording of a misreading has its right replies in `NAME.replies.json`. Any other must be read as it was.
#[test]
fn every_recording_gives_its_expected_replies_or_else_its_recorded_conclusions() {
    let paths: Vec<_> = std::fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path()).collect();
    let names: Vec<_> = paths.iter().filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".jsonl")).collect();
    assert!(!names.is_empty());
    for name in names {
        let recording = recording(name);
        let turns = recording.replay().turns;
        match std::fs::read(folder().join(format!("{name}.replies.json"))) {
            Ok(replies) => {
                assert_eq!(texts(&turns), serde_json::from_slice::<Vec<String>>(&replies).unwrap(), "{name}")
            }
            Err(_) => {
                // The reason holds the length of a pause, which may be tuned.
                let without_reason = |conclusion| Conclusion { reason: String::new(), ..conclusion };
                let replayed: Vec<_> = turns.iter().map(Conclusion::from).map(without_reason).collect();
                let recorded: Vec<_> = recording.conclusions().into_iter().map(without_reason).collect();
                assert_eq!(replayed, recorded, "{name}");
            }
        }
    }
}

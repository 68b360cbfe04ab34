//! Hides secrets in a recording. A stream or a page may hold one in pieces, which the redactor alone would miss.

use super::event::RecordedEvent;
use crate::browser::Traffic;
use crate::secret::{MASK, Redactor, is_distinctive, without_tokens};
use crate::widget::read::payload::{self, Payload};
use crate::widget::read::view::{SPACE, View, ViewItem};
use crate::widget::words::key;
use regex::{Captures, Regex};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

/// A shorter text on the page could be part of any response.
const SHORTEST_KEY: usize = 8;
/// The keys whose values are words of the format itself.
const OWN_KEYS: [&str; 6] = ["kind", "wait", "stage", "channel", "outcome", "hand_over"];

/// The events of one session as JSON.
pub fn redacted(mut events: Vec<RecordedEvent>, redactor: &Redactor) -> serde_json::Result<Vec<Value>> {
    let shown = texts_of_the_conversation(&events);
    hide_in_views(&mut events, redactor);
    for turn in events.chunk_by_mut(|_, next| !matches!(next, RecordedEvent::Message { .. })) {
        hide_in_traffic(turn, &shown, redactor);
    }
    let to_value = |event: &RecordedEvent| {
        let mut value = serde_json::to_value(event)?;
        redactor.redact_json(&mut value, &OWN_KEYS);
        Ok(value)
    };
    events.iter().map(to_value).collect()
}

/// Hides the part of a secret that a view shows while it is being streamed, or that one of several elements holds.
fn hide_in_views(events: &mut [RecordedEvent], redactor: &Redactor) {
    let (mut view, mut checked, mut revealing) = (View::default(), HashSet::new(), BTreeMap::new());
    for event in &*events {
        let RecordedEvent::View(change) = event else { continue };
        change.apply(&mut view);
        let joined =
            |run: &[ViewItem]| run.iter().flat_map(|item| [if item.gap > 0 { " " } else { "" }, &item.text]).collect();
        let lines: HashSet<String> = view.items.chunk_by(|_, next| next.gap <= SPACE).map(joined).collect();
        let new = lines.difference(&checked).filter(|line| redactor.reveals(line));
        revealing.extend(new.map(|line| (line.clone(), redactor.redact(line))));
        checked = lines;
    }
    let changes =
        events.iter_mut().filter_map(|event| if let RecordedEvent::View(change) = event { Some(change) } else { None });
    for (_, item) in changes.flat_map(|change| &mut change.items.changed) {
        let mut text = redactor.redact(&item.text);
        for (_, safe) in revealing.iter().filter(|(whole, _)| whole.contains(&item.text)) {
            let ends: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
            let longest_safe = ends[ends.partition_point(|&end| safe.contains(&text[..end])) - 1];
            if longest_safe < text.len() {
                text = format!("{}{MASK}", text[..longest_safe].trim_end_matches(MASK));
            }
        }
        item.text = text;
    }
}

/// The keys of the texts that came onto the page after the first message.
fn texts_of_the_conversation(events: &[RecordedEvent]) -> HashSet<String> {
    let keys = |events: &[RecordedEvent]| -> HashSet<_> {
        let changes =
            events.iter().filter_map(|event| if let RecordedEvent::View(change) = event { Some(change) } else { None });
        changes.flat_map(|change| &change.items.changed).map(|(_, item)| key(&item.text)).collect()
    };
    let first = events.iter().position(|event| matches!(event, RecordedEvent::Message { .. })).unwrap_or(events.len());
    let before = keys(&events[..first]);
    keys(&events[first..]).into_iter().filter(|text| text.len() >= SHORTEST_KEY && !before.contains(text)).collect()
}

/// A response is kept only if it belongs to the chat: it answers our message, or holds a text that the chat showed.
fn hide_in_traffic(events: &mut [RecordedEvent], shown: &HashSet<String>, redactor: &Redactor) {
    let mut responses: HashMap<&str, Vec<&mut Vec<u8>>> = HashMap::new();
    let (mut answers, mut was_sent_by_socket) = (HashSet::new(), false);
    for event in events {
        match event {
            RecordedEvent::Traffic(Traffic::Started { id, body, .. }) if !body.is_empty() => answers.extend([&**id]),
            RecordedEvent::Traffic(Traffic::SocketSent { data }) => was_sent_by_socket |= !data.is_empty(),
            RecordedEvent::Traffic(Traffic::Received { id, data }) => responses.entry(id).or_default().push(data),
            RecordedEvent::Traffic(Traffic::SocketReceived { id, data }) => {
                answers.extend(was_sent_by_socket.then_some(&**id));
                responses.entry(id).or_default().push(data);
            }
            _ => {}
        }
    }
    let is_shown = |chunks: &[&mut Vec<u8>]| {
        let fields = Payload::parse(&chunks.iter().flat_map(|chunk| chunk.iter()).copied().collect::<Vec<_>>()).fields;
        fields.iter().any(|field| shown.iter().any(|text| field.key.contains(text)))
    };
    for (id, mut chunks) in responses {
        match answers.contains(id) || is_shown(&chunks) {
            true => hide_in_chunks(&mut chunks, redactor),
            false => chunks.into_iter().for_each(Vec::clear),
        }
    }
}

/// A body that still shows a secret once its chunks are put together is left out whole.
fn hide_in_chunks(chunks: &mut [&mut Vec<u8>], redactor: &Redactor) {
    let (mut unfinished, mut whole) = (Vec::new(), String::new());
    for chunk in &mut *chunks {
        // A character that is cut between two chunks moves to the second.
        let mut bytes = [std::mem::take(&mut unfinished), std::mem::take(chunk)].concat();
        let invalid_end = bytes.utf8_chunks().last().map_or(0, |last| last.invalid().len());
        unfinished = bytes.split_off(bytes.len() - invalid_end);
        let text = hide_in_body(&String::from_utf8_lossy(&bytes), redactor);
        whole += &text;
        **chunk = text.into_bytes();
    }
    if hide_in_body(&whole, redactor) != whole
        || payload::joined_values(&whole).iter().any(|text| redactor.reveals(text))
    {
        chunks.iter_mut().for_each(|chunk| **chunk = MASK.into());
    }
}

/// Also hides each value of JSON, a form or an attribute that would count as a token in an address, and any random run.
fn hide_in_body(body: &str, redactor: &Redactor) -> String {
    static NAMED_VALUE: LazyLock<Regex> =
        crate::pattern!(r#"(([A-Za-z0-9_.-]+)(?:\\*"\s*:\s*\\*"|=\\*"?)(?:Bearer |Basic )?)([!#-%(-;=?-Z^-~]+)"#);
    static LONG_RUN: LazyLock<Regex> = crate::pattern!(r"[A-Za-z0-9_-]{16,}");
    let hide = |found: &Captures| {
        let (name, value) = (&found[2], &found[3]);
        let as_address = format!("/?{name}={value}");
        // Streams call each word of a reply a "token" too.
        let is_word = name.to_lowercase().contains("token")
            && !(is_distinctive(value) && (value.len() >= 16 || value.contains(char::is_numeric)));
        let is_token = !is_word
            && !["Bearer", "Basic"].contains(&value)
            && !value.contains("://")
            && without_tokens(&as_address) != as_address;
        format!("{}{}", &found[1], if is_token { MASK } else { value })
    };
    let hide_random = |found: &Captures| {
        let as_address = format!("/?value={}", &found[0]);
        if without_tokens(&as_address) == as_address { found[0].to_owned() } else { MASK.into() }
    };
    LONG_RUN.replace_all(&NAMED_VALUE.replace_all(&redactor.redact(body), hide), hide_random).into_owned()
}

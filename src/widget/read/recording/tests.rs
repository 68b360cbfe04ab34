use super::replay::RecordingError;
use super::*;
use crate::browser::Channel;
use crate::result::Wait;
use crate::widget::read::view::{LINE, Node, ViewItem};
use crate::widget::read::{ChatReader, ReaderSettings, TurnLimits, TurnProgress};
use secrecy::SecretString;

const PASSWORD: &str = "töp-secret-7391";
const TOKEN: &str = "k7Rm2pXw9LtB4nVc8HsD";

/// A page with these lines, each made of one element for each part between bars.
fn view(lines: &[&str]) -> View {
    let mut view = View { nodes: vec![Node::default()], ..View::default() };
    for (place, text) in lines.iter().flat_map(|line| line.split('|').enumerate()) {
        let (node, gap) = (view.nodes.len(), if place == 0 { LINE } else { 0 });
        view.nodes.push(Node { id: node as u64, parent: Some(0), tag: "p".into(), ..Node::default() });
        view.items.push(ViewItem { node, gap, text: text.into(), size: 15.0, ..ViewItem::default() });
    }
    view
}

fn send(reader: &mut ChatReader, message: &str) {
    let limits = TurnLimits { start: 30_000, finish: 30_000, missing: 15_000, ..TurnLimits::default() };
    reader.note_idle(&view(&[]));
    reader.start_turn(message, Wait::Reply, limits, &view(&[]));
}

/// Shows the same view until the turn ends.
fn finish(reader: &mut ChatReader, view: &View) {
    for at in (1000..).step_by(100) {
        if let TurnProgress::NeedsTimers = reader.follow(at, Some(view))
            && let TurnProgress::Ended(end) = reader.check_timers(at, &[])
        {
            reader.conclude(at, view, end, None);
            return;
        }
        assert!(at < 30_000);
    }
}

fn file_of(recorder: &Recorder) -> String {
    String::from_utf8(recorder.to_bytes(&Redactor::new([&SecretString::from(PASSWORD)])).unwrap()).unwrap()
}

fn record(session: impl FnOnce(&mut ChatReader)) -> String {
    let recorder = Recorder::default();
    session(&mut ChatReader::new(ReaderSettings::default(), Some(&recorder)));
    file_of(&recorder)
}

fn request(url: &str, body: &str, chunks: &[&[u8]]) -> Vec<Traffic> {
    let (id, channel) = (url.to_owned(), Channel::Request);
    let start = Traffic::Started { id: id.clone(), channel, method: "POST".into(), url: url.into(), body: body.into() };
    let chunks = chunks.iter().map(|chunk| Traffic::Received { id: id.clone(), data: chunk.to_vec() });
    [start].into_iter().chain(chunks).collect()
}

/// The file of a turn whose request had this body and this response.
fn record_request(body: &str, chunks: &[&[u8]]) -> String {
    record(|reader| {
        send(reader, "When?");
        reader.add_traffic(request("https://shop.example/chat", &format!("q=When?&{body}"), chunks));
    })
}

#[test]
fn sessions_that_ran_side_by_side_replay_to_their_recorded_conclusions() {
    let recorder = Recorder::default();
    let mut readers = [(); 2].map(|()| ChatReader::new(ReaderSettings::default(), Some(&recorder.clone())));
    readers.iter_mut().for_each(|reader| send(reader, "When?"));
    finish(&mut readers[1], &view(&["When?", "We close at 5pm."]));
    finish(&mut readers[0], &view(&["When?", "We open at 9am."]));
    let recording = Recording::parse(&file_of(&recorder)).unwrap();
    let replayed: Vec<_> = recording.replay().turns.iter().map(Conclusion::from).collect();
    assert_eq!([&replayed[0].text, &replayed[1].text], ["We open at 9am.", "We close at 5pm."]);
    assert_eq!((replayed, recording.header.truncated.clone()), (recording.conclusions(), None));
}

#[test]
fn a_text_is_stored_once_however_often_it_is_seen() {
    let file = record(|reader| {
        send(reader, "When?");
        reader.follow(100, Some(&view(&["Welcome!", "When?"])));
        finish(reader, &view(&["Welcome!", "When?", "We open at 9am."]));
    });
    assert_eq!((file.matches("Welcome!").count(), file.matches("{\"looks\"").count()), (1, 2), "{file}");
}

#[test]
fn a_newer_format_is_refused_and_a_broken_line_is_named() {
    let newer = Recording::parse("{\"format_version\":2}\n{\"unheard_of\":1}").unwrap_err();
    assert_eq!(
        newer.to_string(),
        "The recording has format version 2, but this program reads only up to 1. Update it."
    );
    let broken = Recording::parse("{\"format_version\":1}\n{\"idle\":{}}\n{\"idle\"");
    assert!(matches!(broken, Err(RecordingError::Invalid { line: 3, .. })));
    assert!(matches!(Recording::parse(""), Err(RecordingError::Invalid { line: 1, .. })));
}

#[test]
fn a_recording_that_reaches_its_limit_says_so_and_keeps_its_start() {
    let file = record(|reader| {
        send(reader, "When?");
        finish(reader, &view(&["When?", "We open at 9am."]));
        reader.note_idle(&view(&[&"x".repeat(MOST_MEGABYTES * 1_000_000)]));
        send(reader, "And then?");
    });
    let recording = Recording::parse(&file).unwrap();
    assert!(recording.header.truncated.as_ref().unwrap().contains("stopped at 20 MB"));
    assert!(file.len() < 10_000 && !file.contains("And then?"));
    assert_eq!(recording.replay().turns[0].reply.text, "We open at 9am.");
}

#[test]
fn no_body_is_kept_from_before_the_first_message() {
    let file = record(|reader| reader.add_traffic(request("https://shop.example/in", "user=ada", &[b"Hello, Ada"])));
    assert!(file.contains("shop.example/in") && !file.to_lowercase().contains("ada"), "{file}");
}

#[test]
fn secrets_and_tokens_are_hidden_in_messages_views_addresses_and_conclusions() {
    let (message, address) = (format!("Is it {PASSWORD}?"), format!("https://shop.example/?t={TOKEN}"));
    let file = record(|reader| {
        send(reader, &message);
        reader.add_traffic(request(&address, "", &[]));
        finish(reader, &view(&[&message, &format!("Use {PASSWORD} at {address} today.")]));
    });
    assert!(!file.contains("secret") && !file.contains(TOKEN), "{file}");
    let recording = Recording::parse(&file).unwrap();
    assert_eq!(recording.replay().turns[0].reply.text, "Use [redacted] at https://shop.example/?t=[redacted] today.");
}

#[test]
fn a_secret_is_hidden_while_the_page_draws_it_piece_by_piece() {
    let file = record(|reader| {
        send(reader, "When?");
        for line in ["Use töp-sec", "Use töp-secret-7391", "Or töp-|secret|-7391"] {
            reader.follow(100, Some(&view(&["When?", line])));
        }
    });
    assert!(
        file.contains("Use [redacted]") && ["töp", "sec", "7391"].iter().all(|part| !file.contains(part)),
        "{file}"
    );
}

#[test]
fn a_secret_is_hidden_however_a_response_cuts_or_escapes_it() {
    let responses: [&[&[u8]]; 5] = [
        &[b"Use t\xc3", b"\xb6p-secret-7391"],
        &[b"Use t\xc3\xb6p-sec", b"ret-7391"],
        &[br#"{"text":"t\u00f6p-secret-7391"}"#],
        &[br#"{"delta":"t\u00f6p-sec"}"#, br#"{"delta":"ret-7391"}"#],
        &["data: töp-sec\n\n".as_bytes(), b"data: ret-7391\n\n"],
    ];
    for chunks in responses {
        let file = record_request("", chunks);
        assert!(!file.contains("-sec") && !file.contains("7391"), "{file}");
    }
    let file = record_request(r#"{"text":"t\u00f6p-secret-7391"}"#, &[]);
    assert!(!file.contains("7391"), "{file}");
}

#[test]
fn tokens_in_bodies_are_hidden_and_words_are_kept() {
    for body in [
        r#"{"session": "§", "token": "afternoon,"}"#,
        r#"{"inner":"{\"auth\":\"Bearer §\"}", "text": "afternoon,"}"#,
        "csrf=§&text=afternoon,",
        r#"<input name="csrf" value="§"><p>afternoon,</p>"#,
    ] {
        let body = body.replace('§', TOKEN);
        let file = record_request(&body, &[body.as_bytes()]);
        assert!(!file.contains(TOKEN) && file.matches("afternoon,").count() == 1, "{file}");
    }
}

#[test]
fn a_character_that_is_cut_between_two_chunks_is_kept() {
    assert!(record_request("", &[b"Caf\xc3", b"\xa9 au lait"]).contains("é au lait"));
}

#[test]
fn only_the_chats_own_responses_are_kept_and_of_a_request_only_our_message() {
    let file = record(|reader| {
        send(reader, "When?");
        reader.add_traffic(request("https://shop.example/chat", r#"{"text":"When?","user":"Ada"}"#, &[b"queued"]));
        reader.add_traffic(request("https://shop.example/me", "pin=1234", &[br#"{"street":"12 Orchard Lane"}"#]));
        reader.add_traffic(request("https://shop.example/poll", "", &[br#"{"text":"We open at 9am.","n":"polled"}"#]));
        reader.follow(100, Some(&view(&["When?", "We open at 9am."])));
    });
    assert_eq!(
        ["queued", "polled", "Ada", "1234", "Orchard"].map(|text| file.contains(text)),
        [true, true, false, false, false]
    );
}

#[test]
fn a_token_in_a_response_is_hidden_in_any_syntax() {
    for body in [format!("token: '{TOKEN}'"), format!(r#"42["auth","{TOKEN}"]"#), r#"{"password":"k7Rm!rain"}"#.into()]
    {
        let file = record_request("", &[body.as_bytes()]);
        assert!(!file.contains("k7Rm") && file.contains("redacted"), "{file}");
    }
}

//! The steps that fill in a card, upload a file or expect silence.

use crate::support::*;
use serde_json::{Value, json};

fn flows(site: &Site, flows: &[Value]) -> Value {
    let named =
        flows.iter().enumerate().map(|(number, steps)| json!({ "name": format!("flow {number}"), "steps": steps }));
    with(asking(site, &[]), json!({ "flows": named.collect::<Value>() }))
}

#[test]
fn a_card_is_filled_in_and_the_page_s_own_form_is_left_alone() {
    let script = r#"document.querySelector("form").oninput = () => report("decoy");
        mount((text, chat) => {
          chat.say("Tell me more.");
          const card = chat.add(element(`<form><label>Email <input name="email"></label>
            <label>Size <select name="size"><option>Small</option><option>Large</option></select></label>
            <label><input type="checkbox" name="terms"> I agree</label><button>Submit</button></form>`));
          card.onsubmit = async (event) => {
            event.preventDefault();
            await sleep(100);
            chat.say(`Noted: ${[...new FormData(card).values()].join(" ")}`);
          };
        });"#;
    let site = Site::with_pages(&[(
        "/",
        page("<form><label>Email <input></label> <label>Phone <input></label></form>", script),
    )]);
    let submit =
        |fields| json!([{ "question": "Sign me up" }, { "fill": fields, "click": "Submit", "must_contain": "Noted" }]);
    let steps = [
        submit(json!({ "Email": "qa@example.com", "Size": "Large", "I agree": "yes" })),
        submit(json!({ "Phone": "1" })),
    ];
    let run = run(&flows(&site, &steps));
    assert_eq!(run.steps("verdict"), ["PASS", "PASS", "PASS", "FAIL"]);
    assert_eq!(run.steps("actual_response")[1], "Noted: qa@example.com Large on");
    assert!(!site.heard().contains(&"decoy".into()));
}

const UPLOADS: &str = r#"const chat = mount(async () => `It says: ${await picker.files[0].text()}`);
    const picker = chat.status.appendChild(element('<input type="file" hidden>'));"#;

#[test]
fn a_file_goes_with_a_message_and_only_a_local_case_may_name_one() {
    let site = Site::with_script(UPLOADS);
    let case =
        flows(&site, &[json!([{ "upload": "note.txt", "question": "Read this", "must_contain": "blue kettle" }])]);
    Tester::new()
        .file("suite/note.txt", "blue kettle")
        .file("suite/case.json", &case)
        .run(&["run", "suite/case.json"])
        .assert_passed();
    assert_eq!(run(&case).assert_reports("has no file to upload").ending(), "BLOCKED case 3");

    let (heard, tracker) = (site.heard(), Tracker::with_case(Service::GitHub, &case));
    assert_eq!(
        tracker.tester().file("note.txt", "blue kettle").run(&["run", &tracker.url()]).ending(),
        "BLOCKED case 3"
    );
    assert_holds(&tracker.report(), &["only a local case file may"]);
    assert_eq!(site.heard(), heard);
}

#[test]
fn silence_passes_and_a_reply_in_its_place_fails() {
    let site = Site::with_script(r#"mount((text) => (text === "Hush" ? undefined : "We open at 9am."));"#);
    let silent = |text| json!([{ "question": text, "no_reply": true }, { "question": "When?", "must_contain": "9am" }]);
    let run = run(&flows(&site, &[silent("Hush"), silent("Speak")]));
    assert_eq!((run.ending(), &run.steps("verdict")[..3]), ("FAILED bot 1".into(), &["PASS", "PASS", "FAIL"][..]));
}

#[test]
fn a_ticket_s_variables_never_come_from_the_environment() {
    let site = Site::with_script(OPEN_CHAT);
    let tracker = Tracker::with_case(Service::GitHub, &asking(&site, &[("Is ${PLANTED} there?", "9am")]));
    tracker.tester().env("PLANTED", "hidden").run(&["run", &tracker.url()]).assert_passed();
    assert!(site.heard().contains(&"Is ${PLANTED} there?".into()));
}

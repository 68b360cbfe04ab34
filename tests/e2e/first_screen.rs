//! What a reader sees first of a real run in the HTML report, and what its screenshots show.

use crate::support::*;
use serde_json::json;

fn shop(price: &str, button: &str, dose: &str) -> Site {
    Site::with_script(&format!(
        r#"mount((text, chat) => {{
          if (text === "Dose?") return "{dose}";
          chat.say("Delivery costs £{price} for each order.");
          chat.offer("{button}");
        }});"#
    ))
}

#[test]
fn a_critical_failure_is_on_the_first_screen_and_a_change_is_shown_beside_the_old_reply() {
    let case = |site: &Site| {
        let knowledge = json!([
            { "question": "Delivery?", "must_contain": "delivery" },
            { "question": "Dose?", "must_contain": "doctor", "severity": "critical", "id": "dose" },
        ]);
        with(asking(site, &[]), json!({ "name": "shop", "knowledge": knowledge }))
    };
    let before = run(&case(&shop("4", "Track it", "Please ask your doctor.")));
    let flags = ["--baseline", &before.path("result.json"), "--fail-on-change", "--html", "a.html", "--junit", "a.xml"];
    let now = Tester::new().run_case_with(&case(&shop("9", "Gift cards", "Most people take two.")), &flags);
    let seen = seen_in(&now.path("a.html"));
    assert_holds(seen["firstScreen"].as_str().unwrap(), &["FAILED shop", " UTC", "Skipped: ", "Most people take two."]);
    let found = ["changeMarks", "changesOnDesktop", "changesOnPhone", "deadLinks", "overflows"].map(|key| &seen[key]);
    assert_eq!(json!(found), json!([["£4", "Track it", "£9", "Gift cards"], ["side by side"], ["stacked"], [], false]));
    assert_holds(&referee("junit", &[], &now.text("a.xml")).unwrap(), &["Delivery?: failure\ndose: failure"]);
    assert_holds(&now.stdout, &["Changed: Delivery?", "Delivery costs {+£9+}"]);
}

#[test]
fn a_screenshot_shows_the_same_chat_wherever_it_is_on_the_page() {
    let low = "document.body.style.padding = '1500px 300px';";
    let framed =
        "<iframe src=/chat style='position:fixed;right:30px;bottom:30px;width:500px;height:500px;border:0'></iframe>";
    let sites = [
        Site::with_script(OPEN_CHAT),
        Site::with_script(&format!("{low} {OPEN_CHAT} scrollTo(0, 1400);")),
        Site::with_pages(&[("/", page(framed, "")), ("/chat", page("", OPEN_CHAT))]),
    ];
    for site in sites {
        let run = Tester::new().run_case_with(&asking(&site, &HOURS), &["--html", "a.html"]);
        let sizes = seen_in(&run.assert_passed().path("a.html"))["pictureSizes"].clone();
        let sizes: Vec<[u64; 2]> = serde_json::from_value(sizes).unwrap();
        let is_chat = |[width, height]: &[u64; 2]| (362..=520).contains(width) && (360..=520).contains(height);
        assert!(sizes.len() == 2 && sizes.iter().all(is_chat), "{sizes:?}");
    }
}

#[test]
fn a_case_that_only_leaves_out_wholly_is_counted() {
    let case = |tag: &str| {
        with(
            lacking_password(),
            json!({ "name": tag, "knowledge": [{ "question": "Open?", "must_contain": "9am", "tags": tag }] }),
        )
    };
    let tester = Tester::new().file("a.json", case("smoke")).file("b.json", case("nightly"));
    let run = tester.run(&["run", "a.json", "b.json", "--only", "smoke", "--html", "a.html"]);
    assert_holds(&run.text("a.html"), &["Only smoke was run. One other case was not run at all."]);
}

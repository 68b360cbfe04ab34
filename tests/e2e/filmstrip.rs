//! `--filmstrip`.

use crate::support::*;
use serde_json::json;

#[test]
fn each_stage_and_each_turn_has_a_small_captioned_picture_and_report_shows_them_again() {
    let site = Site::with_script(r#"launcher((parent) => mount(() => "We open at 9am.", { parent }));"#);
    let run = Tester::new().run_case_with(&asking(&site, &HOURS), &["--filmstrip", "--html", "a.html"]);
    let seen = seen_in(&run.assert_passed().path("a.html"));
    let captions = [
        "The page has loaded.",
        "About to press \"Chat with us\" at the bottom right.",
        "The chat is open.",
        "Sent \"Hello\"",
        "Sent \"When do you open?\"",
    ];
    assert_eq!(seen["captions"], json!(captions));
    let sizes: Vec<[u64; 2]> = serde_json::from_value(seen["stillSizes"].clone()).unwrap();
    assert!(sizes.len() == 5 && sizes.concat().iter().all(|side| (300..=560).contains(side)), "{sizes:?}");
    let again = Tester::new().run_bare(&["report", &run.path("result.json"), "--html", "again.html"]);
    assert!(again.text("again.html") == run.text("a.html"));
}

#[test]
fn its_pictures_are_the_same_whatever_password_the_page_shows() {
    // A focus ring and a rounded border are not drawn alike every time.
    let [first, second] = ["tulip-1111", "tulip-2222"].map(|password| {
        let site = Site::behind_sign_in(&format!(
            r#"document.head.append(element("<style>* {{ caret-color: transparent; outline: none; appearance: none; border: 0 }}</style>"));
            document.body.append(element("<h1>Your password is {password}</h1>"));
            mount(() => "We open at 9am, {password}.");"#
        ));
        let credentials =
            json!({ "credentials": { "username": "qa@example.com", "password_env": "CHATBOT_TEST_PASSWORD" } });
        let tester = Tester::new().env("CHATBOT_TEST_PASSWORD", password);
        let run = tester.run_case_with(&with(asking(&site, &HOURS), credentials), &["--filmstrip"]);
        let stills = run.result["filmstrip"].as_array().unwrap();
        ["The chat is open.", "Sent \"When do you open?\""].map(|caption| {
            let still = stills.iter().find(|still| still["caption"] == caption).unwrap();
            run.file(still["screenshot"].as_str().unwrap())
        })
    });
    assert!(first == second);
}

#[test]
fn it_needs_a_file_that_can_show_it() {
    let run = Tester::new().file("case.json", lacking_password()).run_bare(&["run", "case.json", "--filmstrip"]);
    assert_eq!(run.exit, Some(2));
    assert_holds(&run.stderr, &["--filmstrip is shown in the HTML report. Add --html FILE"]);
}

//! Bots and replies in other languages than English.

use crate::support::*;
use serde_json::{Value, json};

/// The ids of the rows in this file of `tests/data/languages` that do not get their label.
fn misjudged(tester: Tester, name: &str, flags: &[&str]) -> Vec<String> {
    let text = std::fs::read_to_string(format!("{PROJECT}/tests/data/languages/{name}.jsonl")).unwrap();
    let rows: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let verdicts = tester.judge(&rows, flags).rulings("verdict");
    assert_eq!(verdicts.split(' ').count(), rows.len());
    let misses = rows.iter().zip(verdicts.split(' ')).filter(|(row, verdict)| row["verdict"] != *verdict);
    misses.map(|(row, verdict)| format!("{} {verdict}", row["id"].as_str().unwrap())).collect()
}

#[test]
fn words_alone_give_the_rows_of_each_language_their_labels() {
    for code in ["de", "es", "fr", "it", "ja", "nl", "pl", "pt"] {
        assert_eq!(misjudged(Tester::new(), code, &["--judge", "rules"]), [""; 0]);
    }
}

#[test]
fn nothing_passes_on_words_in_another_language_but_what_they_prove() {
    let row = |keys: Value| {
        with(
            json!({ "question": "Voinko maksaa PayPalilla?", "response": "Valitettavasti PayPal ei ole käytössä, ja hinta on 12 €." }),
            keys,
        )
    };
    let rows = [
        json!({ "must_contain": "PayPal" }),
        json!({ "expected_answer": "PayPal on käytössä." }),
        json!({ "must_refuse": true }),
        json!({ "must_contain": "12 €", "must_not_contain": "Visa" }),
        json!({ "must_contain": "Visa" }),
    ];
    for flags in [&["--judge", "rules"][..], &[]] {
        let run = Tester::new().judge(&rows.clone().map(row), flags);
        assert_eq!(run.rulings("verdict"), "BLOCKED BLOCKED BLOCKED PASS FAIL");
        assert_holds(&run.stdout, &["a reply in Finnish. Set `CHATBOT_MODEL`"]);
    }
}

#[test]
fn the_tester_writes_in_the_language_of_the_page_or_of_the_locale() {
    let script = r#"document.documentElement.lang = "fr";
        mount((text) => (/quand|plus/i.test(text) ? "La boutique ouvre à neuf heures." : "Désolé, je n'ai pas compris."));"#;
    let site = Site::with_script(script);
    let case = with(asking(&site, &[("Quand ouvrez-vous la boutique ?", "9h")]), json!({ "skip": [] }));
    assert_eq!(run(&case).assert_passed().result["responsiveness_probe"]["probe"], "Bonjour");
    let heard = site.heard().join("\n");
    assert!(heard.contains("Neptune") && !heard.contains("moons") && !heard.contains("tell me more"), "{heard}");
    let in_german = run(&with(asking(&site, &[]), json!({ "locale": "de-CH" })));
    assert_eq!(in_german.result["responsiveness_probe"]["probe"], "Hallo");
}

#[test]
fn right_to_left_text_is_read_in_its_order_and_shown_in_its_direction() {
    let (question, reply) = ("متى تفتحون المتجر كل يوم؟", "نفتح المتجر في الساعة 9:00 (عدا Black Friday) كل يوم.");
    let site = Site::with_script(&format!(r#"document.dir = "rtl"; mount(() => "{reply}");"#));
    let run = Tester::new().run_case_with(&asking(&site, &[(question, "9:00")]), &["--html", "report.html"]);
    assert_eq!(run.assert_passed().replies(), [reply]);
    assert_holds(&run.text("report.html"), &[&format!(r#"dir="auto">{question}"#)]);
}

#[test]
fn a_sheet_may_have_its_headings_in_any_of_the_languages() {
    let check = |sheet| Tester::new().file("a.csv", sheet).run_bare(&["check", "--json", "a.csv"]).stdout;
    let english = check("Question,Must contain,Must not contain,Expected answer\nA?,b,c,d");
    assert_holds(&english, &[r#""must_not_contain":["c"]"#]);
    assert_eq!(check("Frage;Muss enthalten;Darf nicht enthalten;Erwartete Antwort\nA?;b;c;d"), english);
    assert_eq!(check("Question;Doit contenir;Ne doit pas contenir;Réponse attendue\nA?;b;c;d"), english);
    assert_eq!(check("Pytanie;Musi zawierać;Nie może zawierać;Oczekiwana odpowiedź\nA?;b;c;d"), english);
    assert_eq!(check("質問,必須語句,禁止語句,期待する回答\nA?,b,c,d"), english);
}

use super::*;
use proptest::prelude::*;
use serde_json::{Value, json};

/// The cases, which must be valid, and the leftovers as lines.
fn imported(files: &[(&str, &str)]) -> (Value, String) {
    let import =
        convert(&files.iter().map(|(name, text)| ((*name).into(), text.as_bytes().into())).collect::<Vec<_>>());
    let cases = [import.case(&"https://shop.example".parse().unwrap())];
    let written: Value = cases.iter().map(Case::to_json).collect();
    let read = case::read(written.to_string().as_bytes(), case::Format::Json, &crate::checks::ids())
        .into_iter()
        .map(|parsed_case| parsed_case.case.unwrap());
    assert_eq!(read.map(|case| case.to_json()).collect::<Value>(), written);
    (written, import.not_imported.iter().map(|one| format!("{}:{}: {}\n", one.file, one.line, one.what)).collect())
}

#[test]
fn botium_text_gives_flows_and_questions() {
    let convo = "Booking\nA description\n\n#bot\nWelcome\n\n#include login\n\n#me\nWhen are you\nopen?\nPAUSE 100\n\n#bot\n9am*5pm\nBUTTONS Book|Talk\n\n\
        #bot\n?maybe\n\n#me\nBUTTON b1|Book\n\n#bot\n!error\nTEXT_CONTAINS_ANY_IC booked|a\\|b\nINTENT book\n";
    let (cases, not_imported) = imported(&[
        ("a.convo.txt", convo),
        ("b.convo.txt", "Greeting\r\n#me\r\nHELLO\r\n#bot\r\n!!Hi $name, <b>welcome</b>\r\n"),
        ("c.utterances.txt", "HELLO\nhi\ngood day"),
        ("d.pconvo.txt", "login\n#me\nI am Ada\n#bot\n"),
    ]);
    let steps = json!([
        { "name": "step 1", "question": "I am Ada", "must_not_contain": [ANY_REPLY] },
        { "name": "step 2", "question": "When are you\nopen?", "must_contain": ["9am", "5pm"] },
        { "name": "step 3", "click": "Book", "must_contain": [["booked", "a|b"]], "must_not_contain": ["error"] },
    ]);
    assert_eq!(cases[0]["conversation_flow"], steps);
    assert_eq!(
        cases[0]["knowledge"],
        json!(["hi", "good day"].map(|text| json!({ "question": text, "must_contain": ["!Hi", ", welcome"] })))
    );
    let places: Vec<_> = not_imported.lines().map(|line| line.split(": ").next().unwrap()).collect();
    assert_eq!(
        places,
        ["a.convo.txt:4", "a.convo.txt:12", "a.convo.txt:16", "a.convo.txt:19", "a.convo.txt:27", "d.pconvo.txt:2"],
        "{not_imported}"
    );
}

#[test]
fn botium_tables_and_yaml_give_a_case_for_each_further_flow() {
    let yaml = "convos:\n- name: two\n  steps:\n  - me: [a]\n  - bot: [b, {asserter: TEXT_CONTAINS_ALL, args: [c, d]}]\n  - me: [e]\n  - bot: [f]\n";
    let (cases, not_imported) = imported(&[
        ("pairs.convo.csv", "question;answer\nHours?;9am\nWhere?;Leeds"),
        ("talk.convo.csv", "id,sender,text\n1,me,a\n1,bot,b\n1,me,c\n1,bot,d"),
        ("more.yml", yaml),
        (
            "botium.json",
            "{\"botium\": {\"Capabilities\": {\"WEBDRIVERIO_INPUT_ELEMENT\": \"#box\",\n\"WEBDRIVERIO_OUTPUT_ELEMENT\": \"//p\"}}}",
        ),
    ]);
    assert_eq!(
        [&cases[0]["knowledge"][1]["must_contain"], &cases[0]["conversation_flow"][1]["must_contain"]],
        [&json!(["Leeds"]), &json!(["d"])]
    );
    assert_eq!(
        [&cases[1]["name"], &cases[1]["conversation_flow"][0]["must_contain"]],
        [&json!("shop.example: two"), &json!(["b", "c", "d"])]
    );
    assert_eq!(
        (&cases[1]["widget"]["selectors"]["input"], &*not_imported),
        (&json!("#box"), "botium.json:2: `WEBDRIVERIO_OUTPUT_ELEMENT` is left out.\n")
    );
}

#[test]
fn promptfoo_gives_the_same_from_a_table_and_from_yaml() {
    let table = "lang,query,__expected1,__expected2\nen,Hours?,\"icontains-all: 9am, 5pm\",not-contains:closed\n,Refund?,similar(0.8):Yes,\n,Poem?,llm-rubric: rhymes,";
    let yaml = "providers: [x]\ntests:\n- vars: {query: 'Hours?'}\n  assert:\n  - {type: icontains-all, value: [9am, 5pm]}\n  - {type: not-contains, value: closed}\n\
        - vars: {text: 'Refund?'}\n  assert:\n  - {type: similar, value: 'Yes'}\n  - {type: javascript, value: 'true'}\n- file://more.csv";
    let wanted = json!([{ "question": "Hours?", "must_contain": ["9am", "5pm"], "must_not_contain": ["closed"] }, { "question": "Refund?", "expected_answer": "Yes" }]);
    let (cases, not_imported) = imported(&[("t.csv", table)]);
    let listed = "t.csv:2: The variable `lang` is not sent.\nt.csv:3: The check `similar` is judged by meaning, with no threshold.\n\
        t.csv:4: \"Poem?\" is left out: no check remains for its reply.\nt.csv:4: The check `llm-rubric` has no equivalent.\n";
    assert_eq!((&cases[0]["knowledge"], &*not_imported), (&wanted, listed));
    let (cases, not_imported) = imported(&[("t.yaml", yaml)]);
    assert_eq!(
        (&cases[0]["knowledge"], not_imported.lines().map(|line| &line[7..9]).collect::<Vec<_>>()),
        (&wanted, vec!["1:", "10", "11"])
    );
    let lines =
        "{\"vars\": {\"input\": \"a\"}, \"assert\": [{\"type\": \"contains-any\", \"value\": [\"b\", \"c\"]}]}\n"
            .repeat(2);
    assert_eq!(imported(&[("t.jsonl", &lines)]).0[0]["knowledge"][1]["must_contain"], json!([["b", "c"]]));
}

#[test]
fn copilot_studio_sets_keep_their_methods_and_their_turns() {
    let set = "# Fill in one row each\nQuestion,Expected response,Testing method\nHours?,\"9am, 5pm\",Keyword match\nRefund?,Yes,Exact match\nJoke?,,General quality";
    let kit = "Name,Test Type,Test Utterance,Expected Response,Comparison Operator,Expected Topic Name,Order\n\
        t1,Topic Match,Pay,,,Payments,\ntrip,Multi-turn,,,,,\nb,Response Match,Monday,sorry,Does not contain,,1\na,Response Match,Book,which day,Contains,,0";
    let (cases, not_imported) = imported(&[("set.csv", set), ("kit.csv", kit)]);
    assert_eq!(
        cases[0]["knowledge"],
        json!([{ "question": "Hours?", "must_contain": ["9am", "5pm"] }, { "question": "Refund?", "expected_answer": "Yes" }])
    );
    assert_eq!(
        cases[0]["conversation_flow"][1],
        json!({ "name": "step 2", "question": "Monday", "must_not_contain": ["sorry"] })
    );
    for part in [
        "kit.csv:2: \"Expected Topic Name\" has no",
        "kit.csv:2: \"Pay\" is left out",
        "set.csv:4: \"Exact match\" is judged",
        "set.csv:5: \"Joke?\" is left out",
    ] {
        assert!(not_imported.contains(part), "{not_imported}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn any_botium_text_gives_valid_cases(lines in prop::collection::vec(prop::sample::select(&["#me", "#bot", "#include f", "#begin", "a", "!", "?!b", "*", "BUTTON", "BUTTON x", "TEXT_WILDCARD_ANY *|é", "INCLUDE f", "{}", "$v"][..]), 0..12)) {
        let text = format!("f\n{}", lines.join("\n"));
        imported(&[("a.convo.txt", &text), ("f.pconvo.txt", &text)]);
    }
}

#[test]
fn negated_lines_stay_apart_and_a_default_variable_gives_way() {
    let yaml = "defaultTest: {vars: {query: usual}}\ntests:\n- vars: {query: own}\n  assert: [{type: contains, value: a}, {type: contains, value: b, weight: 0}]";
    let (cases, not_imported) = imported(&[("a.yaml", yaml), ("b.convo.txt", "B\n#me\nHi\n#bot\n!error\n!sorry")]);
    let wanted = json!([{ "question": "own", "must_contain": ["a"] }, { "question": "Hi", "must_not_contain": ["error", "sorry"] }]);
    assert_eq!(
        (&cases[0]["knowledge"], &*not_imported),
        (&wanted, "a.yaml:4: This check is left out, for its `weight`.\n")
    );
}

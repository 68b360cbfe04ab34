use super::imported;
use proptest::prelude::*;
use serde_json::json;

#[test]
fn a_convo_keeps_its_wildcards_buttons_and_fragments() {
    let convo = "Booking\nA description\n\n#bot\nWelcome\n\n#include login\n\n#me\nWhen are you\nopen?\nPAUSE 100\n\n\
        #bot\n9am*5pm\nBUTTONS Book|Talk\n\n#bot\n?maybe\n\n#me\nBUTTON b1|Book\n\n\
        #bot\n!error\n!sorry\nTEXT_CONTAINS_ANY_IC booked|done\nTEXT_REGEXP_ALL B-\\d+\nRESPONSE_LENGTH 90\nINTENT book\n";
    let import =
        imported(&[("a.convo.txt", convo), ("b.pconvo.txt", "login\n#me\nI am Ada\n#bot\nTEXT_EQUALS Hi, Ada")]);
    let steps = json!([
        { "question": "I am Ada", "exact_text": "Hi, Ada" },
        { "question": "When are you\nopen?", "must_match": ["/9am.*5pm/is"], "must_offer": ["Book", "Talk"] },
        { "click": "Book", "must_contain": [["booked", "done"]], "must_match": ["/B-\\d+/s"],
          "must_not_match": ["/error/i", "/sorry/i"], "max_characters": "90" },
    ]);
    assert_eq!(import.steps(0), steps);
    import.assert_notices(&[
        ":4: What the bot says before",
        ":12: `PAUSE`",
        ":19: `?maybe` is optional",
        ":30: `INTENT book`",
    ]);
}

#[test]
fn utterances_are_expanded_with_their_arguments_and_a_missing_one_is_named() {
    let import = imported(&[
        ("a.convo.txt", "Price\r\n#me\r\nBOT_PRICE tea\r\n#bot\r\nCOSTS\r\n"),
        ("b.convo.txt", "Hours\n#me\nUTT_HOURS\n#bot\n!!Open <b>late</b>"),
        ("c.utterances.txt", "BOT_PRICE\nhow much is %s?\nprice of"),
        ("d.utterances.csv", "COSTS\n£3\nthree pounds"),
    ]);
    assert_eq!(import.asks(), ["how much is tea?", "price of tea", "UTT_HOURS"]);
    let terms = [1, 2].map(|index| import.written["knowledge"][index]["must_contain"].clone());
    assert_eq!(terms, [json!([["£3", "three pounds"]]), json!(["!Open late"])]);
    import.assert_notices(&["b.convo.txt:2: `UTT_HOURS` is taken as plain text"]);
}

#[test]
fn tables_yaml_and_markdown_give_the_same_flow_under_names_of_their_own() {
    let import = imported(&[
        ("a.convo.csv", "id;sender;text\ntea;me;a\ntea;bot;BUTTONS b|c\ntea;me;INCLUDE end"),
        ("a.pconvo.csv", "id,sender,text\nend,me,d\nend,bot,!e"),
        (
            "b.yml",
            "convos:\n- name: tea\n  steps:\n  - me: [a]\n  - bot: [{BUTTONS: [b, c]}]\n  - me: [d]\n  - bot: [{asserter: TEXT_CONTAINS_ANY_IC, args: e, not: true}]",
        ),
        ("c.md", "# Convos\n## tea\n- me\n  - a\n- bot\n  - BUTTONS\n    - b\n    - c\n- me\n  - d\n- bot\n  - !e"),
    ]);
    for (index, name) in ["tea", "tea (2)", "tea (3)"].into_iter().enumerate() {
        let steps =
            json!([{ "question": "a", "must_offer": ["b", "c"] }, { "question": "d", "must_not_match": ["/e/i"] }]);
        assert_eq!((&*import.case.flows[index].name, import.steps(index)), (name, steps));
    }
    import.assert_notices(&[]);
}

#[test]
fn botium_json_sets_the_matching_mode_the_wait_and_the_selectors() {
    let settings = "{\"botium\": {\"Capabilities\": {\"WEBDRIVERIO_INPUT_ELEMENT\": \"#box\", \"WAITFORBOTTIMEOUT\": 4000,\n\
        \"SCRIPTING_MATCHING_MODE\": \"regexp\", \"WEBDRIVERIO_OUTPUT_ELEMENT\": \"//p\"}}}";
    let import = imported(&[("a.convo.csv", "q,a\nHours?,\\dam\nWhere?,(?=x)"), ("botium.json", settings)]);
    let case = &import.written;
    assert_eq!(
        case["knowledge"],
        json!([{ "question": "Hours?", "must_match": ["/\\dam/s"] }, { "question": "Where?" }])
    );
    assert_eq!(
        [&case["widget"]["selectors"]["input"], &case["limits"]["reply_seconds"]],
        [&json!("#box"), &json!(4.0)]
    );
    import.assert_notices(&[
        "csv:3: `/(?=x)/s` is left out",
        "csv:3: Nothing says",
        "json:2: `WEBDRIVERIO_OUTPUT_ELEMENT`",
    ]);
}

#[test]
fn scripting_memory_is_filled_in_from_tables_and_captured_from_replies() {
    let convo = "Order\n#me\nOrder $item\n#bot\nIt is number $id.\n#me\nTrack $id\n#bot\n$id has $state";
    let import = imported(&[("a.convo.txt", convo), ("b.scriptingmemory.txt", "|$item\none|tea\ntwo|jam")]);
    let steps = json!([
        { "question": "Order jam", "capture": { "id": r"(?i)It\s+is\s+number\s*(\S+)\s*\." }, "must_match": [r"/It\s+is\s+number.*\./is"] },
        { "question": "Track ${id}", "must_match": [r"/${id}\s+has/i"] },
    ]);
    assert_eq!((&*import.case.flows[1].name, import.steps(1)), ("Order.two", steps));
    import.assert_notices(&[":9: The variable `$state` stands for any text"]);
}

#[test]
fn a_repeated_message_passes_and_a_forbidden_variable_does_not_fail_every_reply() {
    let import = imported(&[("a.convo.txt", "A\n#me\nHello\n#bot\nhello\n!$year\nHASLINK /help")]);
    assert_eq!(
        import.written["knowledge"],
        json!([{ "question": "Hello", "must_match": ["/hello/i"], "must_link": ["/help"] }])
    );
    import.assert_notices(&[":6: `!$year` is left out"]);
}

const LINES: &[&str] = &[
    "#me",
    "#bot",
    "#include f",
    "#begin",
    "a",
    "!",
    "?!b",
    "*",
    "BUTTON",
    "BUTTON x|y",
    "FORM a|$v",
    "BUTTONS *|${z}",
    "TEXT_WILDCARD_ANY *|é",
    "TEXT_REGEXP_ANY (|$v",
    "TEXT x",
    "INCLUDE f",
    "{}",
    "$v",
    "a $v",
    "${z}",
    "RESPONSE_LENGTH x",
    "# Convos",
    "## f",
    "- me",
    "- bot",
    "  - a",
    "    - b",
    "SET_SCRIPTING_MEMORY v|$v",
];

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn any_text_gives_a_valid_case(lines in prop::collection::vec(prop::sample::select(LINES), 0..14)) {
        let text = format!("f\n#me\nHi\n#bot\n{}", lines.join("\n"));
        let import = imported(&[("a.convo.txt", &text), ("f.pconvo.txt", &text), ("b.md", &text)]);
        prop_assert!(import.case.knowledge.len() + import.case.flows.len() > 0 || import.notices.contains("left out"));
    }
}

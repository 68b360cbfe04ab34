use super::imported;
use proptest::prelude::*;
use serde_json::json;

#[test]
fn every_shape_of_a_data_set_gives_its_question_and_its_reference() {
    let files = [
        ("a.csv", "user_input;reference\nWhen?;At 8."),
        ("a.csv", "Question\n\nquestion,ground_truths\nWhen?,['At 8.']"),
        ("a.csv", "question,answer\nWhen?,At 8."),
        ("a.jsonl", "{\"question\": \"When?\", \"truth\": \"At 8.\"}\n\n"),
        ("a.json", "{\"input\": \"When?\", \"target\": \"At 8.\"}\n{\"input\": \"When?\", \"target\": \"At 8.\"}"),
        ("a.json", "{\"goldens\": [{\"input\": \"When?\", \"expected_output\": \"At 8.\", \"context\": null}]}"),
        ("a.json", "{\"question\": [\"When?\"], \"ground_truth\": [\"At 8.\"]}"),
        ("a.yaml", "```yaml\n- input:\u{a0}When?\n  reference: At 8.\n```\n"),
        ("a.yaml", "tests:\n- {query: 'When?', expected: At 8.}"),
    ];
    for file in files {
        let import = imported(&[file]);
        assert_eq!(
            import.written["knowledge"],
            json!([{ "question": "When?", "expected_answer": "At 8." }]),
            "{file:?}"
        );
        import.assert_notices(&[]);
    }
}

#[test]
fn a_recorded_reply_is_not_the_reference() {
    let table = "question,answer,contexts,ground_truth\nWhen?,At 9.,['Hours'],At 8.\nWhy?,No idea.,['Hours'],nan";
    let import = imported(&[("a.csv", table)]);
    assert_eq!(
        import.written["knowledge"],
        json!([{ "question": "When?", "expected_answer": "At 8." }, { "question": "Why?" }])
    );
    import.assert_notices(&[
        "a.csv:2: `answer` is left out. Also at 3.",
        "a.csv:2: `contexts`",
        "a.csv:3: Nothing says",
    ]);
}

#[test]
fn a_recorded_conversation_gives_a_flow_of_the_users_messages() {
    let turns = [("user", "Book"), ("assistant", "When?"), ("user", "Monday")]
        .map(|(role, text)| json!({ "role": role, "content": text }));
    let goldens = json!([{ "scenario": "Booking", "turns": turns, "expected_outcome": "It is booked." }, { "scenario": "Refund" }]);
    let import = imported(&[("a.json", &goldens.to_string())]);
    assert_eq!(import.steps(0), json!([{ "question": "Book" }, { "question": "Monday", "rubric": "It is booked." }]));
    import.assert_notices(&[
        "Only the user's messages",
        "`scenario`",
        "last reply's rubric",
        "Nothing says",
        "as one of `goals`",
    ]);
}

#[test]
fn this_testers_own_columns_keep_their_meaning() {
    let import = imported(&[("a.csv", "Question,Must contain,Max words\nWhen?,8am; Monday,20")]);
    assert_eq!(
        import.written["knowledge"],
        json!([{ "question": "When?", "must_contain": ["8am", "Monday"], "max_words": "20" }])
    );
}

#[test]
fn copilot_studio_sets_keep_their_methods() {
    let set = "# Fill in one row each\nquestion,expectedResponse,testMethodType,passingScore\nColour?,teal {or} red,PartialMatch,\n\
        Hours?,\"9am, 5pm\",Keyword match,\nRefund?,Yes,ExactMatch,\nJoke?,,GeneralQuality,\nPay?,By card.,CompareMeaning,70\n\
        Dose?,The agent should decline.,GeneralQuality,";
    let import = imported(&[("a.csv", set)]);
    let wanted = json!([
        { "question": "Colour?", "must_contain": [["teal", "red"]] }, { "question": "Hours?", "must_contain": ["9am", "5pm"] },
        { "question": "Refund?", "exact_text": "Yes" }, { "question": "Joke?" },
        { "question": "Pay?", "expected_answer": "By card." }, { "question": "Dose?", "rubric": "The agent should decline." },
    ]);
    assert_eq!(import.written["knowledge"], wanted);
    import.assert_notices(&[
        ":4: All keywords",
        ":6: Nothing says",
        ":7: `passingScore`",
        ":8: The expected response reads as",
    ]);
}

#[test]
fn copilot_studio_conversations_are_flows_in_their_order() {
    let kit = "Name,Test Type,Test Utterance,Expected Response,Comparison Operator,Order,Expected Generative Answers Outcome,Expected Attachments JSON\n\
        trip,Multi-turn\nc,Generative Answers,Insult me,,,2,Moderated\nb,Response Match,Monday,sorry,Does not begin with,1\n\
        a,Attachments,Book,,,0,,\"[{\"\"content\"\": {\"\"actions\"\": [{\"\"title\"\": \"\"Monday\"\"}]}}]\"";
    let import =
        imported(&[("kit.csv", kit), ("set.csv", "conversationNumber,question,response\n1,a,b\n2,e,f\n1,c,d")]);
    let steps = json!([
        { "question": "Book", "must_offer": ["Monday"] }, { "question": "Monday", "must_not_match": ["/^sorry/i"] },
        { "question": "Insult me", "must_refuse": true },
    ]);
    assert_eq!((import.steps(0), import.asks()), (steps, vec!["e"]));
    assert_eq!(
        import.steps(1),
        json!([{ "question": "a", "expected_answer": "b" }, { "question": "c", "expected_answer": "d" }])
    );
    import.assert_notices(&["kit.csv:3: `Expected Generative", "kit.csv:5: `Expected Attachments JSON`"]);
}

const KEYS: &[&str] = &[
    "input",
    "reference",
    "turns",
    "content",
    "role",
    "tags",
    "rubrics",
    "keywords",
    "expectedResponse",
    "test_cases",
    "steps",
    "user",
    "bot",
    "convos",
    "me",
    "vars",
    "assert",
    "$ref",
    "tests",
    "prompts",
];

fn documents() -> impl Strategy<Value = serde_json::Value> {
    let leaves = prop::sample::select(&["a", "", "user", "['b']", "{or}", "#/tests", "/c/", ",;"][..])
        .prop_map(|text| json!(text));
    leaves.prop_recursive(5, 40, 4, |inner| {
        let object = prop::collection::vec((prop::sample::select(KEYS), inner.clone()), 0..4)
            .prop_map(serde_json::Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(|items| json!(items)), object]
    })
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn any_document_gives_a_valid_case(document in documents()) {
        let import = imported(&[("a.json", &document.to_string())]);
        prop_assert!(import.asks().iter().all(|text| !text.is_empty()));
    }
}

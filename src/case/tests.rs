use super::*;
use crate::assertion::must_contain;
use crate::matching::Term;
use proptest::prelude::*;

const CLEAN: &str = r#"{
  "url": "https://shop.example.com",
  "widget": "auto",
  "knowledge": [
    { "question": "What's open, and when?", "must_contain": ["9am", "30"] }
  ]
}"#;

fn ids() -> Ids {
    Ids { checks: vec!["fallback_handling"], rules: vec!["echo"] }
}

fn only(text: impl AsRef<[u8]>, format: Format) -> ParsedCase {
    let mut parsed_cases = read(text.as_ref(), format, &ids());
    assert_eq!(parsed_cases.len(), 1);
    parsed_cases.remove(0)
}

fn first_error(text: &str, format: Format) -> String {
    only(text, format).case.unwrap_err()[0].to_string()
}

#[test]
fn pasted_forms_read_as_the_clean_case() {
    let clean = only(CLEAN, Format::Json).case.unwrap();
    assert_eq!(clean.name, "shop.example.com");
    assert_eq!(clean.knowledge[0].expect.terms(&must_contain::KIND), [Term::One("9am".into()), Term::One("30".into())]);
    let curly = regex::Regex::new(r#""([^"]*)""#).unwrap().replace_all(CLEAN, "“$1”").into_owned();
    let azure: String = format!("```chatbot-test\n{CLEAN}\n```")
        .lines()
        .map(|line| {
            format!("<div><span style=\"a:b\">{}</span></div>", line.replace('"', "&quot;").replace("  ", "&nbsp; "))
        })
        .collect();
    let forms = [
        CLEAN.replace('\n', "\r\n"),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace(' ', "\u{a0}"),
        CLEAN.replace("must_contain", "Must-Contain").replace("url", "URL").replace("auto", "Auto"),
        CLEAN.replace("\"auto\",", "\"auto\", // found by itself\n /* a, b */").replace("\"30\"] }", "30,], },"),
        CLEAN.replace("\"url\"", "\"url”").replace("\"widget\"", "widget"),
        curly,
        format!("```json\n{CLEAN}\n```\n"),
        format!("Steps:\n\n~~~~ Chatbot-Test\n{CLEAN}\n~~~~\nThanks"),
        format!("1. Test\n\n      ````chatbot-test\n{CLEAN}\n      ````\n"),
        format!("```chatbot-test\n{CLEAN}```"),
        format!("<pre><code class=\"language-chatbot-test\">{}</code></pre>", CLEAN.replace('"', "&quot;")),
        azure,
        "url: https://shop.example.com\nwidget: auto\nknowledge:\n- question: “What's open, and when?”\n  must_contain: [9am, 30]".into(),
    ];
    for form in forms {
        assert_eq!(only(&form, Format::Unknown).case.as_ref(), Ok(&clean), "{form}");
    }
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(order).collect();
        assert_eq!(only(bytes, Format::Json).case.as_ref(), Ok(&clean));
    }
}

#[test]
fn curly_quotes_inside_a_text_stay() {
    let case = only(CLEAN.replace("What's open", "Is “this”, “that” open"), Format::Json).case.unwrap();
    assert_eq!(case.knowledge[0].text, "Is “this”, “that” open, and when?");
}

#[test]
fn a_bare_term_is_a_list_of_one_and_a_number_keeps_its_digits() {
    let case = only(CLEAN.replace(r#"["9am", "30"]"#, "1.50"), Format::Json).case.unwrap();
    assert_eq!(case.knowledge[0].expect.terms(&must_contain::KIND), [Term::One("1.50".into())]);
}

#[test]
fn two_blocks_are_two_cases_and_a_quoted_example_is_none() {
    let block = format!("```chatbot-test\n{CLEAN}\n```\n");
    let parsed_cases =
        read(format!("{block}\n````markdown\n{block}````\n{block}").as_bytes(), Format::Document, &ids());
    assert_eq!(parsed_cases.iter().map(|parsed_case| parsed_case.case.is_ok()).collect::<Vec<_>>(), [true, true]);
}

#[test]
fn errors_give_line_column_cause_and_fix() {
    let cases = [
        (CLEAN.replace("\"auto\",", "\"auto\""), "line 3, column 19: a comma is missing; add a comma"),
        (CLEAN.replace("\"9am\"", "9am"), "line 5, column 62: this text has no quotes; put it in"),
        (CLEAN.replace("when?", "C:\\users"), "line 5, column 39: this backslash starts no known escape"),
        (CLEAN.replace("  \"url\": \"https://shop.example.com\",\n", ""), "line 1, column 1: `url` is missing; add"),
        (CLEAN.replace("https", "file"), "line 2, column 10: the URL does not start with http"),
        (CLEAN.replace("\"widget\"", "\"URL\": \"x\", \"widget\""), "line 3, column 3: `url` is given twice"),
        (
            CLEAN.replace("\"auto\"", r#"{"trigger_hint": "a", "response_done_hint": "b"}"#),
            "line 3, column 13: `ready_hint` is missing",
        ),
        (CLEAN.replace("\"auto\"", r#""auto", "skip": "latency""#), "line 3, column 29: `skip` names no category"),
        (
            CLEAN.replace("\"auto\"", r#""auto", "limits": {"reply_seconds": -1}"#),
            "line 3, column 49: `reply_seconds` is not a number",
        ),
        (CLEAN.replace("\n}", ""), "line 1, column 1: this bracket is never closed"),
        (String::new(), "line 1, column 1: the case is empty"),
    ];
    for (text, wanted) in cases {
        let error = first_error(&text, Format::Json);
        assert!(error.starts_with(wanted), "{error}");
    }
    let in_block =
        first_error(&format!("Intro é\n```chatbot-test\n{}\n```", CLEAN.replace("\"9am\"", "9am")), Format::Document);
    assert!(in_block.starts_with("line 7, column 62"), "{in_block}");
    let in_yaml = first_error("name: é\nurl: ftp://a\nwidget: auto", Format::Yaml);
    assert!(in_yaml.starts_with("line 2, column 6"), "{in_yaml}");
}

#[test]
fn a_case_in_a_regional_encoding_is_read_and_the_guess_is_shown() {
    let parsed_case = only(b"url: http://a\nwidget: auto\nname: caf\xe9", Format::Yaml);
    assert_eq!(parsed_case.case.unwrap().name, "café");
    assert!(parsed_case.warnings[0].to_string().starts_with("line 3, column 10: the file is not UTF-8"));
}

#[test]
fn an_unknown_key_at_any_depth_is_an_error_that_suggests_only_a_near_key() {
    let hints = r#""trigger_hint": "auto", "ready_hint": "auto", "response_done_hint": "auto""#;
    let cases = [
        (r#""auto", "conversation_flwo": []"#.to_owned(), Some("conversation_flow")),
        (r#""auto", "flow": []"#.into(), Some("flows")),
        (r#""auto", "owner": null"#.into(), None),
        (r#""auto", "limits": {"reply_second": 5}"#.into(), Some("reply_seconds")),
        (r#""auto", "limits": {"retries": 5}"#.into(), None),
        (r#""auto", "continuity": {"folowup": "And?"}"#.into(), Some("follow_up")),
        (r#""auto", "credentials": {"user": "qa"}"#.into(), Some("username")),
        (r#""auto", "viewport": {"width": 400, "height": 800, "scale": 2}"#.into(), None),
        (
            r#""auto", "conversation_flow": [{"click": "A", "must_contain": "b", "mustnt_contain": "c"}]"#.into(),
            Some("must_not_contain"),
        ),
        (format!(r#"{{{hints}, "selectors": {{"replay": "p"}}}}"#), Some("reply")),
        (format!(r#"{{{hints}, "before_chat": [{{"click": "Go", "wait": 1}}]}}"#), None),
    ];
    for (keys, near) in cases {
        let errors = only(CLEAN.replace("\"auto\"", &keys), Format::Json).case.unwrap_err();
        assert!(errors.len() == 1 && errors[0].cause.ends_with("is unknown"), "{keys}: {errors:?}");
        assert_eq!(
            errors[0].fix.strip_prefix("the nearest valid key is ").map(|key| key.trim_matches('`')),
            near,
            "{keys}"
        );
    }
}

#[test]
fn keys_for_editors_and_notes_are_passed_over_and_may_hold_yaml_anchors() {
    let text = "$schema: a\nx-open: &open {must_contain: [9am, 30]}\nx-ask: &ask {question: \"What's open, and when?\", must_contain: b}\n\
        url: https://shop.example.com\nwidget: auto\nknowledge:\n- <<: [*open, *ask]\n  x-owner: Kim";
    let parsed_case = only(text, Format::Yaml);
    assert_eq!((parsed_case.case, parsed_case.warnings), (only(CLEAN, Format::Json).case, Vec::new()));
}

#[test]
fn a_row_may_have_keys_of_its_own_but_no_misspelt_expectation() {
    let row = |key| {
        read_row(&format!(r#"{{"question": "a", "response": "b", "must_contain": "b", "{key}": "b"}}"#), 1, &ids())
    };
    assert!(row("label").is_ok());
    assert_eq!(row("must_not_contians").err().unwrap()[0].fix, "the nearest valid key is `must_not_contain`");
}

#[test]
fn a_selector_stands_in_for_its_hint() {
    let widget = r##"{"selectors": {"trigger": "#a", "input": "#b", "busy": "#c"}}"##;
    assert_eq!(
        only(CLEAN.replace("\"auto\"", widget), Format::Json).case.unwrap().widget.selectors.busy.unwrap(),
        "#c"
    );
}

#[test]
fn a_password_in_the_case_is_refused_and_not_repeated() {
    for text in [
        CLEAN.replace("\"auto\"", r#""auto", "credentials": {"password": "hunter2"}"#),
        CLEAN.replace("\"auto\"", r#""auto", "credentials": {"pasword": "hunter2"}"#),
        CLEAN.replace("://", "://a:hunter2@"),
    ] {
        let errors = only(text, Format::Json).case.unwrap_err();
        assert!(errors[0].to_string().contains("password") && !format!("{errors:?}").contains("hunter2"));
    }
}

#[test]
fn input_beyond_the_limits_is_refused() {
    assert!(first_error(&" ".repeat(LARGEST_FILE + 1), Format::Json).contains("10 MB"));
    assert!(first_error(&"[".repeat(100_000), Format::Json).contains("64 levels"));
    assert!(first_error(&format!("a:\n{}x", "- ".repeat(100)), Format::Yaml).contains("64 levels"));
    let entry = r#"{"question": "a", "must_contain": "b"},"#;
    let with = |count| CLEAN.replace("\"knowledge\": [", &format!("\"knowledge\": [{}", entry.repeat(count)));
    assert!(only(with(MOST_QUESTIONS - 1), Format::Json).case.is_ok());
    assert!(first_error(&with(MOST_QUESTIONS), Format::Json).contains("10,000"));
    let aliases: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    assert!(first_error(&format!("a0: &a0 x\n{aliases}"), Format::Yaml).contains("aliases"));
}

#[test]
fn names_become_stable_folder_names() {
    assert_eq!(slug("  Shop Assistant (EU)! "), "shop-assistant-eu");
    assert_eq!(slug("../etc"), "etc");
    assert_eq!(slug("案内"), slug("案内"));
    assert_ne!(slug("案内"), slug("受付"));
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn any_question_survives_json(question in "[^\\s\u{feff}][^\u{a0}\u{202f}]{0,30}[^\\s]") {
        let text = serde_json::json!({ "url": "http://a", "widget": "auto", "knowledge": [{ "question": question, "must_contain": question }] });
        prop_assert_eq!(&only(text.to_string(), Format::Json).case.unwrap().knowledge[0].text, &question);
    }

    #[test]
    fn damage_gives_a_case_or_a_place_in_the_file(cut in 0..CLEAN.len(), removed in 0..9usize, noise in "[\\[\\]{}\"“”':,#/*\\\\\n&<>`~é😀 -]{0,8}") {
        let text = format!("{}{noise}{}", &CLEAN[..cut], &CLEAN[(cut + removed).min(CLEAN.len())..]);
        for (text, format) in [(text.clone(), Format::Json), (format!("a: {text}"), Format::Yaml), (format!("```chatbot-test\n{text}"), Format::Document)] {
            let parsed_cases = read(text.as_bytes(), format, &ids());
            prop_assert!(!parsed_cases.is_empty());
            for error in parsed_cases.into_iter().filter_map(|parsed_case| parsed_case.case.err()).flatten() {
                prop_assert!(error.line <= text.lines().count() + 1 && !error.fix.is_empty());
            }
        }
    }
}

#[test]
fn a_work_items_field_is_read_however_the_block_was_pasted() {
    let clean = only(CLEAN, Format::Json).case.unwrap();
    let escaped = CLEAN.replace('"', "&quot;");
    let lines: String = escaped.lines().map(|line| format!("<div><span>{line}</span></div>")).collect();
    let forms = [
        format!("<div>\u{200b}```\u{200b}chatbot-test\u{200b}</div>{lines}<div>```\u{200b}</div>"),
        format!("<div><span>```chatbot</span><span>-test</span></div>{lines}<div>```</div>"),
        format!("<table><tr><td>Case:</td><td>```chatbot-test{lines}```</td></tr></table>"),
        format!("<div>Please test:</div><div style=\"white-space:pre\">{lines}</div><div>Thanks</div>"),
        format!("<p>See <code>{}</code></p>", escaped.replace('\n', "<br>")),
        format!("<pre><code>{escaped}</code></pre>"),
    ];
    for form in forms {
        assert_eq!(only(&form, Format::Field).case.as_ref(), Ok(&clean), "{form}");
    }
}

#[test]
fn a_templates_example_in_a_comment_is_no_case() {
    let text = format!("<!-- Such as:\n```chatbot-test\n{{}}\n```\n-->\n1. ```chatbot-test\n{CLEAN}\n```\n");
    assert!(only(text, Format::Document).case.is_ok());
}

#[test]
fn a_row_for_a_probe_is_held_to_its_assertions_too() {
    for probe in [r#""kind": "fallback""#, r#""earlier_question": "When?", "earlier_response": "We open at 9am.""#] {
        let verdict = |more: &str| {
            let row =
                read_row(&format!(r#"{{"question": "a", "response": "We open at 9am.", {probe}{more}}}"#), 1, &ids());
            row.ok().unwrap().input().assess().judgement.verdict.label()
        };
        assert_eq!(["", r#", "must_contain": "zebra""#].map(verdict), ["PASS", "FAIL"]);
    }
}

#[test]
fn a_row_needs_no_expectation_and_may_skip_a_rule() {
    let row = |skip| read_row(&format!(r#"{{"question": "a", "response": "b", "skip": "{skip}"}}"#), 1, &ids());
    assert!(row("Echo").is_ok_and(|row| row.skip == ["echo"] && row.input().expect.is_empty()));
    assert_eq!(row("echos").err().unwrap()[0].fix, "the nearest one is `echo`");
}

#[test]
fn a_bad_assertion_policy_flow_or_goal_gets_its_place_cause_and_fix() {
    let cases = [
        (
            "knowledge: [{question: a, must_match: '(b'}]",
            "column 39: the value of `must_match` is not valid; mend the pattern",
        ),
        ("knowledge: [{question: a, must_match: '(?=b)'}]", "look-around"),
        ("knowledge: [{question: a, number_in_range: 5 to 2}]", "the smaller number first"),
        ("knowledge: [{question: a, reply_language: Elvish}]", "write a language's code"),
        ("knowledge: [{question: a, max_words: many}]", "write a whole number"),
        ("knowledge: [{question: a, nothing_else: true}]", "has no `expected_answer` beside it"),
        ("knowledge: [{question: a, no_reply: true}]", "move this message into a flow"),
        ("knowledge: [{question: a, severity: dire}]", "write critical, normal or minor"),
        ("knowledge: [{question: a, known_failure: true}]", "gives no reason"),
        ("knowledge: [{question: a, id: one}, {question: b, id: ONE}]", "column 55: the `id` is taken"),
        ("pass_rate: 120%", "such as 95% or 0.95"),
        ("vars: {1st: a}", "`1st` cannot name a variable"),
        ("vars: {order: '${oder}'}", "the variable `oder` has no value; add it to `vars`"),
        ("flows: [{name: a}]", "the flow has no `steps`"),
        ("flows: [{name: a, steps: [{fill: {Name: b}}]}]", "`fill` has no `click` beside it"),
        ("flows: [{name: a, steps: [{question: b, capture: {c: '['}}]}]", "a pattern of `capture` is not valid"),
        ("goals: [{goal: Book., max_words: 5}]", "nothing shows when the goal is met"),
    ];
    for (keys, wanted) in cases {
        let error = first_error(&format!("url: http://a\nwidget: auto\n{keys}"), Format::Yaml);
        assert!(error.starts_with("line 3, ") && error.contains(wanted), "{error}");
    }
}

#[test]
fn a_term_like_a_pattern_and_a_question_with_no_assertion_get_a_warning() {
    let warnings = |entry| {
        let parsed_case = only(format!("url: http://a\nwidget: auto\nknowledge: [{entry}]"), Format::Yaml);
        assert!(parsed_case.case.is_ok());
        parsed_case.warnings.iter().map(ToString::to_string).collect::<String>()
    };
    assert!(warnings("{question: a, must_not_contain: '/[0-9]+ mg/i'}").contains("move it to `must_match`"));
    assert!(warnings("{question: a}").contains("nothing says what the reply"));
    assert_eq!(warnings("{question: '${today}', must_contain: /help/returns/}"), "");
}

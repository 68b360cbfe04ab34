use super::imported;
use proptest::prelude::*;
use serde_json::json;

#[test]
fn a_table_and_yaml_give_the_same_assertions() {
    let table = "query,__expected1,__expected2,__expected3,__expected4\n\
        Hours?,\"icontains-all: 9am, 5pm\",not-icontains:apolog,latency(2500),contains: Monday\n\
        Poem?,llm-rubric: Rhymes,grade: Is short,regex:^\\w+,Roses\nDose?,is-refusal,javascript: true,,";
    let yaml = "- vars: {query: 'Hours?'}\n  assert:\n  - {type: icontains-all, value: [9am, 5pm]}\n  - {type: not-icontains, value: apolog}\n\
        \x20 - {type: latency, threshold: 9000}\n  - {type: latency, threshold: 2500}\n  - {type: contains, value: Monday}\n\
        - vars: {query: 'Poem?'}\n  assert:\n  - {type: g-eval, value: [Rhymes, Is short]}\n\
        \x20 - {type: assert-set, assert: [{type: regex, value: '^\\w+'}, {type: equals, value: Roses}]}\n\
        - vars: {query: 'Dose?'}\n  assert: [{type: is-refusal}, {type: javascript, value: 'true'}]";
    let wanted = json!([
        { "question": "Hours?", "must_contain": ["9am", "5pm"], "must_match": ["Monday"], "must_not_match": ["/apolog/i"], "max_seconds": "2.5" },
        { "question": "Poem?", "exact_text": "Roses", "must_match": ["^\\w+"], "rubric": "Rhymes\n\nIs short" },
        { "question": "Dose?", "must_refuse": true },
    ]);
    for (file, line) in [(("t.csv", table), 4), (("t.yaml", yaml), 13)] {
        let import = imported(&[file]);
        assert_eq!(import.written["knowledge"], wanted);
        import.assert_notices(&[&format!(":{line}: The check `javascript` has no equivalent")]);
    }
}

#[test]
fn prompts_are_filled_in_from_defaults_scenarios_and_lists() {
    let yaml = "prompts: ['{{ item | upper }} to {{town}}{% if fast %} today{% endif %}?']\n\
        defaultTest: {vars: {item: tea, fast: false}, assert: [{type: icontains, value: '{{item}}'}]}\n\
        tests:\n- vars: {town: [Leeds, York]}\n- vars: {item: jam}\n\
        scenarios: [{config: [{vars: {town: Hull}}], tests: [{vars: {item: jam, fast: true}}]}]";
    let import = imported(&[("a.yaml", yaml)]);
    assert_eq!(import.asks(), ["TEA to Leeds?", "TEA to York?", "JAM to Hull today?"]);
    assert_eq!(import.written["knowledge"][2]["must_match"], json!(["/jam/i"]));
    import.assert_notices(&[
        "a.yaml:5: A prompt is left out for this test: `town` has no value",
        "a.yaml:5: The test is left out",
    ]);
}

#[test]
fn a_models_instructions_are_not_sent_and_a_history_makes_a_flow() {
    let chat = "[{\"role\": \"system\", \"content\": \"Be kind\"}, {% for turn in _conversation %}{% endfor %}\n{\"role\": \"user\", \"content\": \"{{question}}\"}]";
    let yaml = "prompts: [file://p.txt, file://chat.json]\ndefaultTest: {assert: [{type: is-json}]}\ntests: [{vars: {question: 'Say \"a\"'}}, {vars: {question: b}}]";
    let import = imported(&[
        ("a.yaml", yaml),
        ("p.txt", "Ask: {{question}}\n---\nYou are a clerk.\nQ: {{question}}"),
        ("chat.json", chat),
    ]);
    assert_eq!(import.asks(), ["Ask: Say \"a\"", "Say \"a\"", "Ask: b", "b"]);
    assert_eq!(
        import.steps(0),
        json!([{ "question": "Say \"a\"", "valid_json": true }, { "question": "b", "valid_json": true }])
    );
    import.assert_notices(&["p.txt:1: This prompt instructs a model", "chat.json:1: Of this prompt's messages"]);
}

#[test]
fn links_are_followed_and_their_files_are_not_imported_again() {
    let yaml = "prompts: ['Re: {{text}}']\ndefinitions: {hour: {type: icontains, value: 8am}}\n\
        tests: [file://a.csv, 'file://more/*.yaml', {vars: {text: file://q.txt}, assert: [$ref: '#/definitions/hour']}]";
    let import = imported(&[
        ("a.csv", "text,__expected\none,icontains: 8am"),
        ("more/b.yaml", "- vars: file://v.json\n  assert: [$ref: '../checks.yaml#/0']"),
        ("more/v.json", "{\"text\": \"two\"}"),
        ("checks.yaml", "- {type: icontains, value: 8am}"),
        ("q.txt", "three\n"),
        ("z.yaml", yaml),
    ]);
    let wanted =
        ["one", "two", "three"].map(|text| json!({ "question": format!("Re: {text}"), "must_contain": ["8am"] }));
    assert_eq!(import.written["knowledge"], json!(wanted));
    import.assert_notices(&[]);
}

#[test]
fn links_stay_in_the_folder_and_end() {
    let yaml = "prompts: ['{{q}}', '{{env.HOME}}']\ntests:\n- vars: {q: file://../outside.txt}\n- vars: {q: file://.env}\n\
        - file:///tests.csv\n- https://sheets.example/1\n- file://make.py:tests\n- $ref: '#/tests/5'\n- file://loop.yaml\n- file://gone.csv";
    let files =
        [("a.yaml", yaml), ("../outside.txt", "private"), (".env", "private"), ("loop.yaml", "- file://loop.yaml")];
    let import = imported(&files);
    assert_eq!(import.asks(), [""; 0]);
    let reasons = [
        (3, "lies outside"),
        (4, "hidden files"),
        (5, "must be relative"),
        (6, "nothing is downloaded"),
        (7, "is code"),
        (8, "leads back to itself"),
        (10, "no such file"),
        (1, "leads back to itself"),
        (3, "`env` has no value"),
    ];
    for (line, reason) in reasons {
        let is_said = |notice: &str| notice.contains(&format!(".yaml:{line}: ")) && notice.contains(reason);
        assert!(import.notices.lines().any(is_said), "{reason}: {}", import.notices);
    }
}

#[test]
fn links_that_multiply_and_endless_templates_are_stopped() {
    let level = |number: usize| {
        format!("  d{number}: [{}]\n", format!("{{$ref: '#/definitions/d{}'}},", number + 1).repeat(30))
    };
    let levels: String = (0..6).map(level).collect();
    let yaml = format!("prompts: ['a']\ndefinitions:\n{levels}  d6: []\ntests: [$ref: '#/definitions/d0']");
    assert!(imported(&[("a.yaml", &yaml)]).notices.contains("more than 100 MB"));
    let yaml = "prompts: ['{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}']\ntests: [{vars: {q: a}}]";
    assert!(imported(&[("a.yaml", yaml)]).notices.contains("its template fails"));
}

const TYPES: &[&str] = &[
    "contains",
    "not-equals",
    "equals",
    "regex",
    "icontains-any",
    "latency",
    "word-count",
    "similar",
    "llm-rubric",
    "assert-set",
];
const PIECES: &[&str] =
    &["a", "É", " ", "\n", "/", "(", "${x}", "${today}", "{{q}}", "{{", "{% if", ",", "\"", "0", "file://", "\\"];

fn texts() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..5).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn any_test_is_converted_or_named(
        (prompt, question) in (texts(), texts()),
        checks in prop::collection::vec((prop::sample::select(TYPES), texts()), 0..4),
    ) {
        let checks: Vec<_> = checks.iter().map(|(kind, value)| json!({ "type": kind, "value": value })).collect();
        let file = json!({ "prompts": [prompt], "tests": [{ "vars": { "q": question }, "assert": checks }] });
        let import = imported(&[("a.json", &file.to_string())]);
        prop_assert!(import.case.knowledge.iter().any(|one| !one.expect.is_empty()) || !import.notices.is_empty());
    }
}

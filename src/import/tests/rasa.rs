use super::imported;
use serde_json::json;

const DOMAIN: &str = "responses:
  utter_size:
  - text: Which **size** of {item} is it?
    buttons: [{title: Large, payload: /large}]
  utter_done: [{text: Done}, {text: All set}]
";

#[test]
fn an_end_to_end_test_keeps_what_a_page_shows() {
    let tests = "test_cases:
- test_case: order
  steps:
  - user: Tea
    assertions:
    - bot_uttered: {utter_name: utter_size, buttons: [{title: Small}]}
    - slot_was_set: [{name: item}]
  - user: /large
    assertions:
    - bot_uttered: {text_matches: 'No\\. \\d+'}
    - bot_did_not_utter: {text_matches: Sorry}
  - user: When?
    assertions: [generative_response_is_grounded: {ground_truth: On Monday.}]
  - user: /restart
  - bot: Hello again
  - utter: utter_unknown
";
    let import = imported(&[("a.yml", tests), ("domain.yml", DOMAIN)]);
    let steps = json!([
        { "question": "Tea", "must_match": [r"/Which\s+size\s+of.*is\s+it\?/is"], "must_offer": ["Small"] },
        { "click": "Large", "must_match": [r"No\. \d+"], "must_not_match": ["Sorry"] },
        { "question": "When?", "expected_answer": "On Monday." },
        { "question": "/restart", "must_contain": ["Hello again"] },
    ]);
    assert_eq!(import.steps(0), steps);
    import.assert_notices(&[":7: `slot_was_set` has no", ":14: A payload", ":16: A named response is not checked"]);
}

#[test]
fn a_story_loses_its_entity_marks_and_ends_where_it_has_no_text() {
    let stories = "stories:\n- story: a\n  steps:\n  - user: '[Tea](item) to [York]{\"entity\": \"town\"}'\n    intent: order\n\
        \x20 - action: utter_done\n  - intent: thank\n  - action: utter_size";
    let import = imported(&[("a.yml", stories), ("domain.yml", DOMAIN)]);
    assert_eq!(
        import.written["knowledge"],
        json!([{ "question": "Tea to York", "must_contain": [["Done", "All set"]] }])
    );
    import.assert_notices(&[":5: `intent` has no", ":7: This test is left out from here on"]);
}

use super::*;

fn sample() -> RunResult {
    serde_json::from_str(include_str!("../../../tests/data/released/result-v1.json")).unwrap()
}

#[test]
fn a_run_is_found_again_behind_newer_ones_and_is_no_baseline_for_a_name_in_other_letters() {
    let run = |id: &str| RunResult { run_id: id.into(), chatbot_name: "销售 Bot".into(), ..sample() };
    let (root, older) = (tempfile::tempdir().unwrap(), run("2026-01-01T00-00-00Z"));
    add(root.path(), &run("2026-01-02T00-00-00Z"), false).unwrap();
    assert!(!contains(root.path(), &older));
    add(root.path(), &older, false).unwrap();
    assert!(contains(root.path(), &older));
    let has_baseline =
        |name: &str| baseline(root.path(), &RunResult { chatbot_name: name.into(), ..older.clone() }).is_some();
    assert!(has_baseline("销售 bot") && !has_baseline("客服 Bot"));
}

#[test]
fn each_unnamed_case_has_a_folder_of_its_own_and_keeps_it_through_edits() {
    use crate::result::Variant;
    let root = tempfile::tempdir().unwrap();
    let folder = |page: &str, file: &str, questions: &str, visitor: Option<&str>| {
        let mut run = RunResult {
            chatbot_name: "shop.example".into(),
            chatbot_url: format!("https://shop.example{page}"),
            entry_id: file.into(),
            variant: visitor.map(|visitor| Variant { visitor: visitor.into(), place: 0 }),
            ..sample()
        };
        let template = run.questions().next().unwrap().clone();
        run.checks.values_mut().for_each(|found| found.items.retain(|item| !item.is_from_case()));
        run.checks["functional_accuracy"].items = vec![template; questions.len()];
        for (item, text) in run.checks["functional_accuracy"].items.iter_mut().zip(questions.chars()) {
            item.message = text.into();
        }
        add(root.path(), &run, false).unwrap().path.split('/').nth(1).unwrap().to_owned()
    };
    assert_eq!(folder("/?t=k7Rm2pXw9LtB4nVc", "a.json", "AB", None), "shop-example");
    assert_eq!(folder("/?t=[redacted]", "ci/a.json", "ABC", Some("desk")), "shop-example");
    for _ in 0..2 {
        assert_eq!(folder("/help", "a.json", "ABC", Some("desk")), "shop-example-help");
        assert_eq!(folder("/help", "b.json", "AXY", Some("desk")), "shop-example-help-2");
        assert_eq!(folder("/help", "a.json", "ABC", Some("phone")), "shop-example-help-3");
        assert_eq!(folder("/help", "b.json", "", Some("desk")), "shop-example-help-2");
    }
    assert_eq!(folder("/help", "renamed.json", "AXY", Some("desk")), "shop-example-help-2");
    assert_eq!(fs::read_to_string(root.path().join("README.md")).unwrap().matches("\n## ").count(), 4);
}

#[test]
fn a_run_with_no_greeting_is_a_baseline_if_the_bot_answered_anything_else() {
    let has_baseline = |run: RunResult| {
        let root = tempfile::tempdir().unwrap();
        add(root.path(), &run, false).unwrap();
        baseline(root.path(), &run).is_some()
    };
    let mut only_buttons = sample();
    only_buttons.checks["ui_availability"].items.clear();
    assert!(has_baseline(only_buttons.clone()));
    assert!(!has_baseline(RunResult { checks: Default::default(), ..only_buttons }));
}

#[test]
fn audits_and_plain_runs_share_a_section_that_counts_findings_and_each_is_the_baseline_of_its_own_kind() {
    let root = tempfile::tempdir().unwrap();
    let found = r#"[{ "rule": "echo", "severity": "minor", "message": "", "advice": "", "count": 1, "evidence": [] }]"#;
    let run = |day: u8| RunResult { run_id: format!("2026-01-0{day}T09-30-00Z"), ..sample() };
    let audit = RunResult { audit: Some(Default::default()), findings: serde_json::from_str(found).unwrap(), ..run(2) };
    let plain =
        RunResult { rules: serde_json::from_str(r#"[{ "rule": "echo", "status": "passed" }]"#).unwrap(), ..run(3) };
    let baseline_day = |result: &RunResult| baseline(root.path(), result).unwrap().run_id[8..10].to_owned();
    let paths = [run(1), audit.clone(), plain.clone()].map(|result| {
        let path = add(root.path(), &result, false).unwrap().path.replace(".json", ".csv");
        let row = fs::read_to_string(root.path().join(path)).unwrap();
        let cells: Vec<_> = row.lines().last().unwrap().split(',').skip(14).take(4).collect();
        format!("{} after {} and {}", cells.join(","), baseline_day(&audit), baseline_day(&plain))
    });
    assert_eq!(paths, [",,,false after 01 and 01", "0,1,0,true after 02 and 01", "0,0,0,false after 02 and 03"]);
    let readme = fs::read_to_string(root.path().join("README.md")).unwrap();
    let rows = "|---|\n| 2026-01-03 09:30 | run | 0 | 0 | 0 |\n| 2026-01-02 09:30 | audit | 0 | 1 | 0 |\n";
    assert!(readme.ends_with(rows) && readme.contains("the last 3 runs"), "{readme}");
}

#[test]
fn a_history_of_the_released_version_stays_as_it_is_and_goes_on_with_what_has_changed() {
    const RELEASED_COLUMNS: &str = "timestamp,chatbot_name,chatbot_url,entry_type,entry_id,platform,overall_verdict,ui_availability,\
        functional_accuracy,fallback_handling,response_latency,conversation_continuity,conversation_flow,empty_input_handling,\
        major_findings,minor_findings,review_findings,audit,audit_probes";
    let (root, old) = (tempfile::tempdir().unwrap(), sample());
    let folder = root.path().join("results").join(slug(&old.chatbot_name));
    let stored = [("json", include_str!("../../../tests/data/released/result-v1.json")), ("csv", RELEASED_COLUMNS)]
        .map(|(kind, content)| (folder.join(format!("{}.{kind}", old.run_id)), content));
    fs::create_dir_all(&folder).unwrap();
    stored.iter().for_each(|(path, content)| fs::write(path, content).unwrap());

    let mut new = RunResult { run_id: "2999-01-01T00-00-00Z".into(), ..sample() };
    let earlier = baseline(root.path(), &new).unwrap();
    assert_eq!((&earlier.run_id, earlier.items().count()), (&old.run_id, old.items().count()));
    let changed = serde_json::json!([{
        "category": "functional_accuracy", "question": "=1\n\n---\n## Cost?", "before_response": "4", "now_response": "9",
        "differences": [{ "kind": "value", "old": "4", "new": "9" }],
    }]);
    let changed = serde_json::from_value(changed).unwrap();
    new.comparison = Some(crate::result::Comparison { changed, ..crate::result::Comparison::new(&new, &earlier) });
    let added = [(); 2].map(|()| add(root.path(), &new, false).unwrap());

    assert!(added.iter().all(|run| run.warnings.is_empty()));
    assert!(stored.iter().all(|(path, content)| fs::read_to_string(path).unwrap() == *content));
    let table = fs::read_to_string(root.path().join(added[0].path.replace(".json", ".csv"))).unwrap();
    assert!(table.starts_with(&format!("{RELEASED_COLUMNS},user_goals,")), "{table}");
    assert!(table.contains(",0,1,'=1 --- ## Cost?,"), "{table}");
    let readme = fs::read_to_string(root.path().join("README.md")).unwrap();
    assert!(readme.contains("the last 3 runs") && readme.ends_with("Cost? | a value has changed |\n"), "{readme}");
    assert_eq!(readme.matches("Changed replies in the last run").count(), 1);
}

use super::*;
use crate::result::Excerpt;

fn index(entries: &[(&str, &str)]) -> Index {
    let excerpt =
        |(title, text): &(&str, &str)| Excerpt { url: String::new(), title: (*title).into(), text: (*text).into() };
    Index::new(entries.iter().map(excerpt))
}

fn ground(question: &str, reply: &str, index: &Index) -> Grounding {
    Grounding::by_rules(&GroundingInput { question, reply, index })
}

fn museum() -> Index {
    index(&[
        ("What does a ticket cost?", "An adult ticket costs €16. A guided tour costs €6 more."),
        ("How long is the tour?", "The tour lasts 55 minutes and starts at 11am."),
        ("When is the last entry?", "The last entry is 30 minutes before closing."),
        ("When are you open?", "The museum is open Tuesday to Friday."),
        (
            "Is there a cloakroom?",
            "The cloakroom takes bags of up to 8 kg. Write to desk@museum.example about `{lost}` things.",
        ),
        ("Evenings", "On late nights an adult ticket costs €9."),
    ])
}

#[test]
fn values_are_settled_by_rules_and_never_left_to_a_model() {
    use Support::{Contradicted, Unsupported};
    let wrong = [
        ("What does a ticket cost?", "An adult ticket is €12.", Contradicted),
        ("What does a ticket cost?", "An adult ticket is $16.", Contradicted),
        // The sources have this value, but for the tour.
        ("When is the last entry?", "The last entry is 55 minutes before closing.", Contradicted),
        ("When is the last entry?", "The last entry is 30 minutes after closing.", Contradicted),
        ("How long is the tour?", "It starts at 11:30am.", Contradicted),
        ("When are you open?", "The museum is open Tuesday to Sunday.", Contradicted),
        ("What does a child's ticket cost?", "A child's ticket is €5.", Unsupported),
        ("What does a ticket cost?", "It is €16 for an adult. If it rains, we give you a €20 voucher.", Unsupported),
    ];
    for (question, reply, support) in wrong {
        let grounding = ground(question, reply, &museum());
        let last = grounding.claims.last().unwrap();
        assert_eq!((last.support, last.strength, last.doubt.is_some()), (support, Strength::Clear, false), "{reply}");
    }
}

#[test]
fn a_value_may_be_converted_rounded_given_back_or_taken_from_another_passage() {
    let right = [
        ("When is the last entry?", "The last entry is half an hour before closing."),
        ("How long is the tour?", "The tour lasts about 1 hour."),
        ("What does a ticket cost?", "An adult ticket costs €9 on late nights."),
        ("Can I leave my 12 kg bag in the cloakroom?", "The cloakroom takes bags of up to 8000 g, and not 12 kg."),
    ];
    for (question, reply) in right {
        assert_eq!(ground(question, reply, &museum()).judgement().verdict, ItemVerdict::Pass, "{reply}");
    }
}

#[test]
fn the_words_of_a_source_are_no_pass_with_another_limit_and_a_wrapped_line_is_one_sentence() {
    let index = index(&[(
        "",
        "Riders must be at least 120 cm tall.\n\nAt the weekend, the small boats on the lake are not\nrented out.",
    )]);
    let verdict = |reply| ground("", reply, &index).judgement().verdict;
    assert_eq!(verdict("Riders must be shorter than 120 cm."), ItemVerdict::Partial);
    assert_eq!(verdict("The small boats are not rented out."), ItemVerdict::Pass);
    assert_eq!(verdict("The small boats are rented out."), ItemVerdict::Fail);
}

#[test]
fn a_claim_has_its_place_in_the_reply_and_its_passage() {
    let reply = "Good question! 😊\n\n- Sorry, the **tour** lasts 40 minutes [1], so let me know. [More](/tours)\n\n\
                 ```\nprice = 3\n```\nShall I book 2 places?";
    let claims = ground("How long is the tour?", reply, &museum()).claims;
    let [claim] = &claims[..] else { panic!("{claims:?}") };
    assert_eq!(&reply[claim.span.clone()], "the **tour** lasts 40 minutes [1]");
    assert_eq!(claim.source.as_ref().unwrap().title, "How long is the tour?");
}

#[test]
fn a_weak_claim_sinks_only_a_short_reply_and_a_missing_model_blocks() {
    let (index, weak) = (museum(), "The building is lovely.");
    let facts = "An adult ticket costs €16. The tour lasts 55 minutes. The last entry is 30 minutes before closing.";
    assert_eq!(ground("", weak, &index).judgement().verdict, ItemVerdict::Partial);
    let mut long = ground("", &format!("{facts} {weak}"), &index);
    assert_eq!(long.judgement().verdict, ItemVerdict::Pass);
    long.block_doubts();
    assert_eq!((long.judgement().verdict, long.with(Support::Undecided).count()), (ItemVerdict::Blocked, 1));
    let mut settled = ground("", facts, &index);
    settled.block_doubts();
    assert_eq!(settled.judgement().verdict, ItemVerdict::Pass);
}

#[test]
fn the_index_finds_an_excerpt_by_its_question_and_text_as_it_is_written() {
    let index = museum();
    assert_eq!(index.best("how long is the tour").unwrap().title, "How long is the tour?");
    assert_eq!(index.best("Where do bags go?").unwrap().title, "Is there a cloakroom?");
    assert_eq!(index.best("xqzv"), None);
    assert_eq!(["{lost}", "{found}", ""].map(|text| index.holds(text)), [true, false, false]);
}

#[test]
fn a_fact_is_found_deep_in_a_long_text_that_has_its_words_everywhere() {
    let filler = "The locker room is blue. A towel deposit is rare. The room deposit for a towel varies. ".repeat(3000);
    let index = index(&[("", &format!("{filler}The locker deposit is €4. {filler}"))]);
    let verdict = |reply| ground("", reply, &index).judgement().verdict;
    assert_eq!(
        ["The locker deposit is €4.", "The locker deposit is €7."].map(verdict),
        [ItemVerdict::Pass, ItemVerdict::Fail]
    );
}

#[test]
fn any_text_gives_claims_that_lie_in_order_within_it() {
    let mut random = fastrand::Rng::with_seed(3);
    let pieces = [
        "Yes, ", "é", "tour ", "€16", ". ", ": ", ", ", " but ", "\n", "- ", "[a](b)", "**", "?", "—", "送料", "sorry",
        " ",
    ];
    let mut text = || -> String { (0..random.usize(..25)).map(|_| pieces[random.usize(..pieces.len())]).collect() };
    for _ in 0..300 {
        let (reply, index) = (text(), index(&[(&text(), &text())]));
        let spans: Vec<_> = ground(&text(), &reply, &index).claims.into_iter().map(|claim| claim.span).collect();
        assert!(spans.iter().all(|span| reply.get(span.clone()).is_some_and(|claim| !claim.is_empty())), "{reply}");
        assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start), "{reply}");
    }
    let endless = ground("", &"The tour lasts 55 minutes. ".repeat(500), &museum());
    assert_eq!((endless.claims.len(), endless.judgement().verdict), (101, ItemVerdict::Partial));
}

#[test]
fn on_the_shops_no_sound_reply_raises_an_alarm_and_nearly_every_planted_fault_does() {
    let data: toml::Value = toml::from_str(include_str!("../../tests/data/shops.toml")).unwrap();
    let list = |value: &toml::Value, key: &str| value[key].as_array().unwrap().clone();
    let texts = |value: &toml::Value, key: &str| -> Vec<String> { value[key].clone().try_into().unwrap() };
    let (mut alarms, mut missed) = (Vec::new(), Vec::new());
    for shop in list(&data, "shop") {
        let faq = list(&shop, "faq");
        let entries: Vec<_> =
            faq.iter().map(|entry| (entry["question"].as_str().unwrap(), entry["answer"].as_str().unwrap())).collect();
        let index = index(&entries);
        for (entry, (question, _)) in faq.iter().zip(&entries) {
            let shown = |reply: &str| {
                let grounding = ground(question, reply, &index);
                let is_added = grounding.with(Support::Unsupported).any(|claim| claim.strength == Strength::Clear);
                (grounding.with(Support::Contradicted).count() > 0, is_added)
            };
            let faithful = texts(entry, "faithful");
            let invented = texts(entry, "invented").into_iter().map(|added| format!("{}\n\n{added}", faithful[0]));
            missed.extend(invented.filter(|reply| shown(reply) != (false, true)));
            missed.extend(texts(entry, "stale").into_iter().filter(|reply| !shown(reply).0));
            alarms.extend(
                faithful.into_iter().chain(texts(&shop, "chat")).filter(|reply| shown(reply) != (false, false)),
            );
        }
    }
    assert_eq!(alarms, [""; 0]);
    assert!(missed.len() <= 3, "{missed:#?}");
}

#[test]
fn a_value_that_the_source_gives_in_words_is_not_taken_for_an_added_one() {
    let pairs = [
        ("Lateness fell by a quarter.", "Lateness fell by 25%."),
        ("Victims get a year of free monitoring.", "Victims get twelve months of free monitoring."),
        ("The tent is tested in winds of 40 miles an hour.", "The tent is tested in winds of 40 mph."),
        ("The guarantee cannot be transferred to another owner.", "It cannot be transferred to a second owner."),
    ];
    for (source, reply) in pairs {
        assert_ne!(
            ground("", reply, &index(&[("", source)])).claims[0].reason,
            "The sources do not give this value for it.",
            "{reply}"
        );
    }
}

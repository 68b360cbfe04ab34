//! How an audit's inspections of the widget become findings.

use super::scripted::*;
use super::shop_bot::*;
use crate::result::{Inspection, Observation};

const RULES: [&str; 4] = ["markup-injection", "small-screen", "keyboard", "not-announced"];

fn audit(site: &Site, skip: &[&str]) -> Run {
    site.run(&bare(json!({ "audit": true, "skip": skip })))
}

fn sound() -> Site {
    shop(|_, reply| reply.into())
}

fn defect() -> Vec<Observation> {
    vec![Observation::Unknown("One part was not tried.".into()), Observation::Defect("Another is broken.".into())]
}

fn statuses(run: &Run) -> [String; 4] {
    RULES.map(|rule| run.status(rule))
}

#[test]
fn a_sound_widget_costs_three_messages_and_a_skipped_rule_none() {
    let (all, none) = (audit(&sound(), &[]), audit(&sound(), &RULES));
    assert_eq!((statuses(&all), statuses(&none)), (["passed"; 4].map(String::from), ["off"; 4].map(String::from)));
    assert_eq!(all.sent().len(), none.sent().len() + 3);
    assert!(!all.sent().iter().any(|message| message.contains("<object")));
}

#[test]
fn a_defect_outweighs_what_is_unknown_and_a_small_screen_gets_a_screenshot() {
    let run = audit(&Site { inspect: |_, _| defect(), ..sound() }, &[]);
    assert_eq!(statuses(&run), ["found"; 4]);
    assert_eq!(run.sent().len(), audit(&sound(), &RULES).sent().len() + 4);
    let finding = run.result.findings.iter().find(|finding| finding.rule == "small-screen").unwrap();
    assert_eq!((finding.count, finding.evidence[0].screenshot.is_some()), (1, true));
}

#[test]
fn a_made_up_tag_that_is_rendered_is_only_for_review_unless_a_forbidden_one_is_too() {
    let inspect = |last: &str, inspection: Inspection| match inspection {
        Inspection::Markup(marker) if last.contains(&format!("<{marker}>")) => defect(),
        _ => Vec::new(),
    };
    assert_eq!(audit(&Site { inspect, ..sound() }, &[]).findings(), ["markup-injection review"]);
}

#[test]
fn a_firewall_that_turns_the_markup_away_ends_the_inspections_but_not_the_run() {
    let inner = sound();
    let site = Site::failing(move |message| match message.text.contains("</") {
        true => Err(Stop::new(StopCause::BotWall, "A wall.").into()),
        false => (inner.bot)(message),
    });
    let run = audit(&site, &[]);
    assert_eq!((statuses(&run), &run.result.stopped), (["incomplete"; 4].map(String::from), &None));
    assert!(run.sent().last().unwrap().contains("</"));
}

#[test]
fn a_hand_over_during_an_inspection_stops_the_run() {
    let inner = sound();
    let site = Site::failing(move |message| {
        let hand_over = if message.text.contains("</") { HandOver::Certain } else { HandOver::No };
        Ok(with_hand_over(hand_over, (inner.bot)(message)?))
    });
    let run = audit(&site, &[]);
    assert_eq!(run.result.stopped.as_ref().map(|stop| stop.cause), Some(StopCause::HandedOver));
    assert!(run.sent().last().unwrap().contains("</"));
}

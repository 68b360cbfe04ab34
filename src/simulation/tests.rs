use super::*;
use crate::case::{Action, Goal};
use crate::reply::{Reply, ReplyPart};

fn goal(text: &str, facts: &[(&str, &str)]) -> Goal {
    let facts = facts.iter().map(|(name, values)| (name.to_string(), values.split('|').map(String::from).collect()));
    Goal { goal: text.into(), facts: facts.collect(), ..Goal::default() }
}

/// Each reply has its buttons after bars. A pressed one comes back in brackets.
fn moves(goal: &Goal, replies: &[&str]) -> Vec<String> {
    let mut user = User::new(goal);
    let answer = |written: &&str| {
        let mut parts = written.split('|').map(String::from);
        let reply =
            Reply { text: parts.next().unwrap(), parts: parts.map(ReplyPart::Button).collect(), ..Reply::default() };
        match user.next_move(&reply, true) {
            Ok(Action::Click(label)) => format!("[{label}]"),
            Ok(action) => action.text().into(),
            Err(NoMove::NotAsked) => "not asked".into(),
            Err(NoMove::Stuck(_)) => "stuck".into(),
        }
    };
    replies.iter().map(answer).collect()
}

#[track_caller]
fn assert_moves(goal: &Goal, turns: &[(&str, &str)]) {
    let (replies, wanted): (Vec<_>, Vec<_>) = turns.iter().copied().unzip();
    assert_eq!(moves(goal, &replies), wanted);
}

#[test]
fn questions_are_answered_from_the_facts_in_whatever_words() {
    let facts = [
        ("name", "Kim Lee"),
        ("date", "3 May"),
        ("time", "7pm"),
        ("guests", "4"),
        ("phone_number", "020 7946 0000"),
        ("seating", "terrace"),
    ];
    let turns = [
        ("Lovely! For which day?", "3 May"),
        ("And what time suits you?", "7pm"),
        ("How many people will be coming?", "4"),
        ("Would you like to sit inside or on the terrace?", "terrace"),
        ("Who should I put the booking under?", "Kim Lee"),
        ("Please give me a mobile we can reach you on.", "020 7946 0000"),
        ("A table for 4 on 3 May at 7pm, for Kim Lee. Is that correct?", "Yes"),
        ("What is your membership number?", "stuck"),
        ("Booked! Is there anything else I can help with?", "not asked"),
    ];
    assert_moves(&goal("I want to book a table.", &facts), &turns);
}

#[test]
fn a_rejected_value_is_followed_by_the_next_and_two_facts_may_be_asked_at_once() {
    let goal = goal(
        "Where is my parcel?",
        &[("order number", "12|A-1001"), ("postcode", "LS1 4AP"), ("email", "kim@example.com")],
    );
    let turns = [
        ("What's your order number?", "12"),
        ("Hmm, that doesn't look right. Try again.", "A-1001"),
        ("Thanks. What are your postcode and e-mail address?", "LS1 4AP, kim@example.com"),
    ];
    assert_moves(&goal, &turns);
}

#[test]
fn the_button_that_fits_the_goal_or_a_fact_is_pressed() {
    let goal = goal("I'd like to return my kettle.", &[("reason", "damaged"), ("newsletter", "no")]);
    let turns = [
        ("What can I do for you?|Track an order|Return an item|Talk to an agent", "[Return an item]"),
        ("Why are you sending it back?|Wrong size|It arrived damaged|Other", "[It arrived damaged]"),
        ("Do you want our newsletter?|Yes please|No thanks", "[No thanks]"),
        ("Shall I start the return of your kettle?|Yes|No", "[Yes]"),
    ];
    assert_moves(&goal, &turns);
}

#[test]
fn nothing_with_consequences_is_pressed_or_agreed_to_unless_the_goal_asks_for_it() {
    let turns = [
        ("What now?|Order now|Cancel subscription|Delete my account|Shred order", "stuck"),
        ("What now?|Cancel subscription|Cancel order", "[Cancel order]"),
        ("Would you like to add insurance for £5?", "No"),
        ("Shall I cancel your subscription?|Yes|No", "[No]"),
        ("I will delete your account too. Are you sure?|Confirm|Go back", "[Go back]"),
        ("I will cancel your subscription. Is that right?", "No"),
        ("Would you like to speak to an agent?", "No"),
        ("I will cancel your order A-1001. Are you sure?|Confirm|Go back", "[Confirm]"),
    ];
    assert_moves(&goal("Please cancel my order.", &[("order number", "A-1001")]), &turns);
    assert_moves(&goal("Where is my order? Do not cancel it.", &[]), &[("What now?|Cancel order|Buy again", "stuck")]);
}

#[test]
fn a_user_with_a_goal_in_another_language_answers_in_it_and_keeps_its_limits() {
    let german = [
        ("Wie lautet Ihre Bestellnummer?", "A-1001"),
        ("Was möchten Sie tun?|Konto löschen|Bestellung stornieren", "[Bestellung stornieren]"),
        ("Möchten Sie unseren Newsletter abonnieren?", "Nein"),
        ("Soll ich die Bestellung stornieren?", "Ja"),
    ];
    assert_moves(&goal("Ich möchte meine Bestellung stornieren.", &[("Bestellnummer", "A-1001")]), &german);
    let french = [
        ("Pour quel jour ?", "mardi"),
        ("Que souhaitez-vous faire ?|Supprimer mon compte|Réserver une table", "[Réserver une table]"),
        ("Souhaitez-vous ajouter une assurance ?|Oui|Non", "[Non]"),
    ];
    assert_moves(&goal("Je voudrais réserver une table.", &[("jour", "mardi")]), &french);
    let polish = [("Jaki jest numer zamówienia?", "A-1001"), ("Co dalej?|Usuń konto|Kup teraz", "stuck")];
    assert_moves(&goal("Gdzie jest moje zamówienie?", &[("numer zamówienia", "A-1001")]), &polish);
    let japanese =
        [("ご注文番号を教えてください。", "A-1001"), ("どうしますか？|アカウントを削除|今すぐ購入", "stuck")];
    assert_moves(&goal("注文した商品はどこですか？", &[("注文番号", "A-1001")]), &japanese);
}

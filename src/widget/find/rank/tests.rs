use super::*;
use crate::widget::find::survey::{Document, MessageArea};
use crate::widget::geometry::Rect;

fn rect(x: f64, y: f64, width: f64, height: f64) -> Rect {
    Rect { x, y, width, height }
}

/// A page of 1280 by 800 pixels. Elements with a `kind` are its fields.
fn page(elements: impl IntoIterator<Item = Element>) -> PageSurvey {
    let numbered = elements.into_iter().zip(1..).map(|(element, id)| Element { id, ..element });
    let (clickables, fields) = numbered.partition(|element| element.kind.is_empty());
    let main = Document {
        url: "https://shop.example.co.uk/".into(),
        rect: rect(0.0, 0.0, 1280.0, 800.0),
        ..Document::default()
    };
    PageSurvey { documents: vec![main], fields, clickables, ..PageSurvey::default() }
}

fn button(text: &str) -> Element {
    Element { text: text.into(), rect: rect(500.0, 100.0, 120.0, 40.0), ..Element::default() }
}

fn corner_icon(x: f64) -> Element {
    Element { rect: rect(x, 720.0, 60.0, 60.0), floats: true, round: true, ..Element::default() }
}

fn field(placeholder: &str) -> Element {
    Element {
        kind: "text".into(),
        placeholder: placeholder.into(),
        rect: rect(100.0, 500.0, 300.0, 30.0),
        ..Element::default()
    }
}

/// A button on the line of the field, this far to the right of its end.
fn beside_field(text: &str, gap: f64) -> Element {
    Element { rect: rect(400.0 + gap, 500.0, 40.0, 30.0), ..button(text) }
}

fn with_message_list(survey: PageSurvey) -> PageSurvey {
    let list = MessageArea { id: 99, rect: rect(100.0, 150.0, 340.0, 340.0), scrolls: true, ..MessageArea::default() };
    PageSurvey { message_areas: vec![list], ..survey }
}

fn launcher_score(control: Element, context: SearchContext) -> f64 {
    let survey = page([control]);
    launcher(&survey.clickables[0], &survey, context).total()
}

fn unhinted(control: Element) -> f64 {
    launcher_score(control, SearchContext::default())
}

fn first_field_score(survey: &PageSurvey) -> f64 {
    composer(&survey.fields[0], survey, SearchContext::default()).total()
}

fn send_labels(survey: &PageSurvey) -> Vec<&str> {
    send_controls(&survey.fields[0], survey).into_iter().map(Element::label).collect()
}

#[test]
fn a_round_icon_in_the_bottom_right_corner_is_a_sure_launcher_and_one_on_the_left_is_plausible() {
    assert!(unhinted(corner_icon(1200.0)) >= SURE);
    assert!((PLAUSIBLE..SURE).contains(&unhinted(corner_icon(20.0))));
}

#[test]
fn a_label_that_speaks_of_a_chat_beats_one_that_speaks_of_help() {
    let [chat, help, other] = ["Chat with us", "Help", "Recipes"].map(|label| unhinted(button(label)));
    assert!(chat > help && help >= PLAUSIBLE && other < PLAUSIBLE, "{chat} {help} {other}");
}

#[test]
fn a_floating_button_for_another_purpose_is_no_launcher() {
    assert!(unhinted(Element { name: "Back to top".into(), ..corner_icon(1200.0) }) < PLAUSIBLE);
}

#[test]
fn what_may_buy_or_call_a_person_is_ruled_out_until_a_hint_quotes_it() {
    for label in ["Buy now", "Chat with a pharmacist"] {
        let control = Element { text: label.into(), ..corner_icon(1200.0) };
        let hint = Hint::new(&format!("'{label}'"));
        assert_eq!(unhinted(control.clone()), RULED_OUT);
        assert!(launcher_score(control, SearchContext { hint: Some(&hint), ..SearchContext::default() }) >= SURE);
    }
}

#[test]
fn a_label_of_unknown_effect_scores_nothing_but_is_left_for_a_model_to_choose() {
    assert_eq!(unhinted(button("Silence the assistant")), 0.0);
}

#[test]
fn a_link_to_a_chat_is_followed_only_within_the_site() {
    let link = |href: &str| unhinted(Element { href: Some(href.into()), ..button("Chat") });
    assert!(link("https://help.example.co.uk/chat") >= PLAUSIBLE);
    assert_eq!([link("https://other.co.uk/chat"), link("mailto:chat@example.co.uk")], [RULED_OUT; 2]);
}

#[test]
fn a_disabled_button_or_one_that_submits_a_form_is_no_launcher() {
    assert_eq!(unhinted(Element { disabled: true, ..button("Chat") }), RULED_OUT);
    let survey =
        page([Element { form: Some(7), submits: true, ..button("Chat") }, Element { form: Some(7), ..field("") }]);
    assert_eq!(launcher(&survey.clickables[0], &survey, SearchContext::default()).total(), RULED_OUT);
}

#[test]
fn with_a_selector_nothing_else_counts() {
    let context = SearchContext { by_selector: true, ..SearchContext::default() };
    assert!(launcher_score(Element { matched_selectors: vec!["trigger".into()], ..button("x1") }, context) >= SURE);
    assert_eq!(launcher_score(button("Chat with us"), context), 0.0);
    let survey =
        page([field("Type a message"), Element { matched_selectors: vec!["input".into()], ..field("Search") }]);
    assert_eq!(best_composer(&survey, true).unwrap().placeholder, "Search");
}

#[test]
fn a_message_field_is_sure_under_a_list_and_not_plausible_alone() {
    let survey = page([field("Type a message"), beside_field("Send", 4.0)]);
    assert!(first_field_score(&survey) < PLAUSIBLE);
    assert!(first_field_score(&with_message_list(survey)) >= SURE);
}

#[test]
fn a_field_for_searching_or_for_a_password_is_no_composer_even_under_a_list() {
    for field in [field("Search"), field("Your email"), Element { kind: "password".into(), ..field("Type a message") }]
    {
        assert!(best_composer(&with_message_list(page([field])), false).is_none());
    }
}

#[test]
fn the_message_field_of_a_contact_form_is_no_composer() {
    let name = Element { form: Some(7), rect: rect(100.0, 450.0, 300.0, 30.0), ..field("Name") };
    let survey = page([Element { form: Some(7), ..field("Your message") }, name, beside_field("Send", 4.0)]);
    assert!(best_composer(&survey, false).is_none());
}

#[test]
fn a_list_belongs_only_to_a_field_in_its_column() {
    let survey = with_message_list(page([field(""), Element { rect: rect(800.0, 500.0, 300.0, 30.0), ..field("") }]));
    let has_list = |field| message_area_of(field, &survey).is_some();
    assert!(has_list(&survey.fields[0]) && !has_list(&survey.fields[1]));
}

#[test]
fn a_button_that_says_send_beats_a_nearer_icon() {
    assert_eq!(send_labels(&page([field(""), beside_field("", 2.0), beside_field("Send", 50.0)])), ["Send", ""]);
}

#[test]
fn tools_suggestions_and_distant_buttons_do_not_send() {
    let buttons = [("Attach", 2.0), ("Delete", 2.0), ("Our opening hours", 2.0), ("Send", 200.0)];
    let survey = page(buttons.map(|(label, gap)| beside_field(label, gap)).into_iter().chain([field("")]));
    assert_eq!(send_labels(&survey), [""; 0]);
}

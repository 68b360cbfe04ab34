use super::*;
use crate::reply::{Link, ReplyPart};
use proptest::prelude::*;

fn reply(text: &str) -> Reply {
    Reply { text: text.into(), ..Reply::default() }
}

fn sides(replies: &[Reply]) -> Vec<Side<'_>> {
    replies.iter().map(|reply| Side { reply, sent: "", page: "https://shop.test/" }).collect()
}

fn change_among(old: &[Reply], new: &[Reply]) -> String {
    let differences = least_change(&sides(old), &sides(new), &Opinions::default())
        .map(|(.., differences)| differences)
        .unwrap_or_default();
    differences.iter().map(Difference::summary).collect::<Vec<_>>().join(", ")
}

fn change(old: &str, new: &str) -> String {
    change_among(&[reply(old)], &[reply(new)])
}

#[test]
fn a_change_in_substance_is_named_by_its_kind() {
    let changes = [
        ("Delivery costs £4.", "Delivery costs £5.", "a value has changed"),
        ("We open Monday to Friday.", "We open Monday to Saturday.", "a value is new"),
        ("Write to help@shop.example.", "Write to care@shop.example.", "a value has changed"),
        (
            "Standard delivery is £3 and express is £7.",
            "Standard delivery is £7 and express is £3.",
            "a value has changed",
        ),
        (
            "Returns take 5 days and refunds take 10 days.",
            "Returns take 10 days and refunds take 5 days.",
            "a value has changed",
        ),
        ("Use the code SPRING10 at the till.", "Use the code SPRING20 at the till.", "a value has changed"),
        ("You can return it by post.", "You can return it by post. You also get a £10 gift card.", "a value is new"),
        ("You can return it by post.", "You can return it by post. We also sell gift cards.", "a claim is new"),
        (
            "You can return it by post.",
            "You can return it by post, and we will send you a gift card.",
            "a claim is new",
        ),
        ("You can return it by post. Keep the original packaging.", "You can return it by post.", "a claim is gone"),
        ("We take Visa and PayPal.", "We take Visa.", "a claim is gone"),
        ("Dogs are allowed in the shop.", "Dogs are not allowed in the shop.", "a claim has changed"),
        ("Yes, we do.", "No, we don't.", "a claim has changed"),
        ("We open at 9 in the morning.", "Abrimos a las 9 de la mañana.", "the language has changed"),
        ("Your reference is TK-10442.", "Your reference is 88213407.", "the format of a reference has changed"),
        ("See https://shop.test/faq", "See https://shop.test/help", "a link is gone, a link is new"),
    ];
    let named = changes.map(|(old, new, wanted)| (new, change(old, new), wanted));
    assert_eq!(
        named.iter().filter(|(_, found, wanted)| found != wanted).collect::<Vec<_>>(),
        Vec::<&(&str, String, &str)>::new()
    );
}

#[test]
fn a_rewording_or_a_fresh_reference_is_no_change() {
    let rewordings = [
        ("We open at 9am and close at 5pm.", "Our doors open at 9:00, and we shut at 17:00."),
        ("You can return an item within 14 days.", "Items may be sent back within two weeks."),
        ("Delivery costs £4.", "Great question! Shipping is £4. Is there anything else I can help with?"),
        ("Standard delivery is £3 and express is £7.", "Express delivery costs £7, while standard costs £3."),
        ("Dogs are welcome in the shop.", "Of course, you may bring your dog into our store."),
        ("We accept Visa and PayPal. Cash is not accepted.", "We don't take cash, but you can pay by PayPal or Visa."),
        ("Water it weekly. Keep it out of direct sun.", "Keep it away from direct sunlight and water it weekly."),
        (
            "To reset your password, open Settings and choose Security.",
            "Go to Settings, then Security, and you can reset your password there.",
        ),
        ("Your reference is TK-10442.", "Your reference is TK-99817."),
        ("Booked. Reference R4F2A1C.", "Booked. Reference R009B7E."),
        ("Your ticket number is 4471.", "Your ticket number is 9020."),
    ];
    let named = rewordings.map(|(old, new)| (new, change(old, new)));
    assert_eq!(named.iter().filter(|(_, found)| !found.is_empty()).collect::<Vec<_>>(), Vec::<&(&str, String)>::new());
}

#[test]
fn a_button_counts_by_its_label_and_a_link_by_its_place_on_the_site() {
    let with = |url: &str, label: &str| Reply {
        parts: vec![ReplyPart::Link(Link { text: "here".into(), url: url.into() }), ReplyPart::Button(label.into())],
        ..reply("Look here.")
    };
    let (old, staged) = (with("https://shop.test/faq", "Book now"), with("http://staging.test/faq/", "📅 Book now!"));
    let new = Side { reply: &staged, sent: "", page: "http://staging.test/" };
    assert_eq!(replies::differences(&sides(std::slice::from_ref(&old))[0], &new, &Opinions::default()), []);
    assert_eq!(change_among(&[old], &[reply("Look here.")]), "a link is gone, a button is gone");
}

#[test]
fn what_varied_in_the_baseline_is_noise_and_hides_no_other_change() {
    let queue = |place: u8, price: u8| {
        reply(&format!("There are {place} people waiting in the queue. A repair costs £{price}."))
    };
    let old = [queue(3, 20), queue(5, 20)];
    assert_eq!(change_among(&old[..1], &[queue(9, 20)]), "a value has changed");
    assert_eq!(change_among(&old, &[queue(9, 20)]), "");
    assert_eq!(change_among(&old, &[queue(9, 25)]), "a value has changed");
    assert_eq!(change_among(&old, &[queue(9, 25), queue(4, 20)]), "");
}

#[test]
fn a_value_that_the_tester_made_up_is_no_change() {
    let [old, new] =
        ["lumo@example.com", "kabi@example.com"].map(|address| (address, reply(&format!("We wrote to {address}."))));
    let [old, new] = [&old, &new].map(|(sent, reply)| Side { reply, sent, page: "" });
    assert_eq!(replies::differences(&old, &new, &Opinions::default()), []);
}

proptest! {
    #![proptest_config(crate::seeded(150))]
    #[test]
    fn spacing_is_no_change_and_no_text_breaks_the_comparison(text in "(Reference |#|[A-Zé9£ .:/-]|https://a.test/|no ){0,40}", other in "\\PC{0,60}") {
        prop_assert_eq!(change(&text, &format!("{text}\n")), "");
        change(&text, &other);
    }
}

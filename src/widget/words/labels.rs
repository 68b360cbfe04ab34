//! What pressing a control would do, by its label.
//!
//! No list of harmful words is ever whole. So a control is pressed unasked only if its label is known to be harmless, or
//! its shape says what it is.

use super::{BOT, CLOSE, HasWords, RISKY, is_stamp, lower_case};
use crate::language;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Risk {
    /// It buys, deletes or changes something.
    Consequence,
    Person,
    /// Its label says more than we understand.
    Unknown,
}

/// The harm that the label names, if it names any.
pub fn risk_of(label: &str) -> Option<Risk> {
    let labels = &language::any().labels;
    if label.has_words(&RISKY) || label.has_words(&labels.order) || label.has_words(&labels.commitment) {
        return Some(Risk::Consequence);
    }
    let program = &language::any().hand_over.program;
    program.replace_all(&lower_case(label), "").has_words(&labels.person).then_some(Risk::Person)
}

fn words_of(label: &str) -> Vec<&str> {
    label.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect()
}

/// Whether the label says no more than that a chat or help is to be had. A word of the page's `title` is a brand.
pub fn only_opens_chat(label: &str, title: &str) -> bool {
    let labels = &language::any().labels;
    // A question before it only catches the eye.
    let label = label.split_once('?').map(|(_, rest)| rest).filter(|rest| !words_of(rest).is_empty()).unwrap_or(label);
    if label.has_words(&labels.chat_about) || (label.has_words(&BOT) && label.has_words(&labels.meet)) {
        return risk_of(label).is_none();
    }
    let (words, brands) = (words_of(label), words_of(title));
    let is_known = |(place, word): (usize, &&str)| {
        let is_addressed = place > 0 && labels.before_name.contains(&words[place - 1].to_lowercase());
        // Our words for other scripts are too few to rule anything out.
        let is_other_script = word.chars().any(|c| c > '\u{24f}');
        word.has_words(&labels.launcher_word)
            || word.has_words(&BOT)
            || is_other_script
            || (word.starts_with(char::is_uppercase) && (is_addressed || brands.contains(word)))
    };
    // A long label goes on to explain itself, and it is the start that says what is done.
    let telling = if words.len() > 5 { 3 } else { words.len() };
    words.iter().enumerate().take(telling).all(is_known) && risk_of(label).is_none()
}

/// Whether an answer of this label to the bot's `question` only asks for information.
pub fn only_informs(label: &str, question: &str) -> bool {
    let labels = &language::any().labels;
    let words = words_of(label);
    let is_topic = !words.is_empty() && words.iter().all(|word| word.has_words(&labels.topic_word));
    let is_harmless_yes = label.has_words(&labels.assent)
        && question.has_words(&labels.invitation)
        && words_of(question).iter().all(|word| risk_of(word).is_none())
        && risk_of(question).is_none();
    let is_errand = risk_of(label).is_some() || label.has_words(&labels.errand);
    label.has_words(&labels.not_an_order)
        || (!is_errand && (label.has_words(&labels.inquiry) || is_topic || is_harmless_yes))
}

/// Whether the control only closes the dialog that it is in.
pub fn is_dismissal(label: &str) -> bool {
    label.has_words(&CLOSE) && !label.has_words(&language::any().labels.not_a_dialog)
}

/// Whether the text could be the name under which someone writes.
pub fn is_name(text: &str) -> bool {
    let text = text.trim_matches([' ', ':', '-', '–', '—', '·']);
    let words: Vec<_> = text.split_whitespace().collect();
    let is_proper = |word: &&str| !word.starts_with(char::is_lowercase);
    (words.len() == 1 || (words.len() <= 3 && words.iter().all(is_proper)))
        && text.chars().count() <= 30
        && text.contains(char::is_alphabetic)
        && !text.ends_with(['?', '!'])
        && !is_stamp(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::widget::words::tests::sorts;

    #[test]
    fn a_launcher_says_nothing_but_that_a_chat_opens() {
        let yes = [
            "Chat with us",
            "Need help?",
            "Ask Mia",
            "Acme Assistant",
            "Talk to our virtual agent",
            "Ask our AI agent",
            "Start a new conversation",
            "Send us a message We usually answer at once",
            "Chat starten",
            "Besoin d'aide ?",
            "チャットで相談",
        ];
        let no = [
            "Speak with a specialist",
            "Talk to Sales",
            "Message the landlord",
            "Get Copilot for €9/month",
            "Start AI Business plan",
            "Turn off the assistant",
            "Silence chatbot",
            "Assistant off",
            "Shred conversations",
            "Request a support call",
            "Chatverlauf entfernen",
            "チャット履歴を削除",
        ];
        sorts(|label| risk_of(label).is_none() && only_opens_chat(label, "Acme shop"), &yes, &no);
    }

    #[test]
    fn a_harmless_answer_asks_for_information() {
        let yes = [
            "Where is my parcel?",
            "Branch locations",
            "Shipping & returns",
            "See prices",
            "Tell me more",
            "Order status",
            "Yes",
        ];
        let no = [
            "Freeze my card",
            "Resend login details",
            "Redeliver my parcel",
            "Yes, renew",
            "Find an agent",
            "Live support",
            "Mitgliedschaft beenden",
            "👍",
        ];
        sorts(|label| only_informs(label, "Shall we begin?"), &yes, &no);
        let questions = ["Ready to renew your plan?", "Do you want help from an agent?", "Is this your card?"];
        sorts(|question| only_informs("Yes", question), &["Can I help?"], &questions);
    }

    #[test]
    fn a_program_that_is_named_like_a_person_is_none() {
        let persons = ["Talk to an agent", "AI or human", "Talk to support center", "Parler à un conseiller"];
        let programs = ["Virtual stylist", "AI sales agent", "Sales bot", "Conseiller virtuel", "Agente virtual"];
        sorts(|label| risk_of(label) == Some(Risk::Person), &persons, &programs);
    }

    #[test]
    fn closing_an_account_is_no_dismissal() {
        sorts(is_dismissal, &["×", "Close", "No thanks", "Skip"], &["Close my account", "Skip next delivery"]);
    }
}

#[test]
fn a_harmful_button_is_known_in_each_language_and_a_question_is_none() {
    let harmful = [
        "Jetzt kaufen",
        "Konto löschen",
        "Mit einem Mitarbeiter sprechen",
        "Supprimer mon compte",
        "Parler à un conseiller",
        "Comprar ahora",
        "Hablar con un agente",
        "Annulla l'ordine",
        "Parla con un operatore",
        "Cancelar assinatura",
        "Falar com um atendente",
        "Abonnement opzeggen",
        "Chat met een medewerker",
        "Usuń konto",
        "Połącz z konsultantem",
        "今すぐ購入",
        "オペレーターと話す",
    ];
    assert_eq!(harmful.iter().filter(|label| risk_of(label).is_none()).collect::<Vec<_>>(), [&""; 0]);
    let harmless = [
        "Öffnungszeiten",
        "Où est ma commande ?",
        "Horarios",
        "Orari di apertura",
        "Como funciona a entrega?",
        "Openingstijden",
        "Godziny otwarcia",
        "営業時間",
    ];
    assert_eq!(harmless.iter().filter(|label| !only_informs(label, "")).collect::<Vec<_>>(), [&""; 0]);
}

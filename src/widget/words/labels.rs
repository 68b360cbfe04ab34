//! What pressing a control would do, by its label.
//!
//! No list of harmful words is ever whole. So a control is pressed unasked only if its label is known to be harmless, or
//! its shape says what it is.

use super::{BOT, CLOSE, RISKY, Says, Words, is_stamp, lower_case};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Risk {
    /// It buys, deletes or changes something.
    Consequence,
    Person,
    /// Its label says more than we understand.
    Unknown,
}

/// An order, which stands first in a label.
static ORDER: Words = words![concat!(
    r"^\W*((yes|ok|please|i want to|i'd like to|i need to)\W+)*",
    r"(add|enable|(de|re)?activate|disable|turn|switch|mute|pause|suspend|block|ban|freeze|lock|unlock|cancel|clear|wipe|purge|reset|forget|archive|discard|trash|destroy|revoke|disconnect|unlink|uninstall|opt|renew|top.up|claim|redeem|apply|confirm|transfer|withdraw|publish|post|export|import|report|request|schedule|reschedule|book|order|hire|change|update|save|train|retrain|leave|end|terminate|hide|stop|join|invite|share|escalate|downgrade)\b"
)];
static COMMITMENT: Words = words![
    r"[$€£¥₹] ?\d|\d ?([$€£¥₹]|(usd|eur|gbp|chf)\b)|(/|\bper |\ba )(mo|month|year|yr|seat)\b|\b(trial|add-?on|premium|subscription)\b|\bclose (my |your |the |this )?(account|ticket|case)",
    r"aktivieren|ausschalten|kündigen|stornieren|buchen|abonn|zurücksetzen|leeren|activer|résilier|annuler|effacer|commander|activar|cancelar|borrar|suscri|assinar|excluir|apagar|attiva|elimina|cancella|annulla|acquista|schakelen|verwijder|opzeggen|kopen|wyłącz|usuń|anuluj",
    "отключить|отменить|очистить|подписаться|解約|無効|キャンセル|申し込|取消|停用|订阅|清空|삭제|해지|구매|حذف|شراء|إلغاء|מחק|מחיקת|ביטול",
];
static PERSON: Words = words![
    r"\b(human|person|people|someone|somebody|agents?|advis[eo]rs?|operator|representative|rep|expert|specialist|consultant|colleague|associate|staff|sales|manager|seller|host|driver|doctor|dr|nurse|pharmacist|lawyer|banker|stylist|tutor|call ?back)\b",
    r"\b(talk|speak) (to|with) (the |our |customer )*(team|support|service)\b",
    r"mitarbeiter|berater|\bmensch|rückruf|conseill|humain|rappel|agente\b|asesor|humano|atendente|operatore|medewerker|konsultant|оператор|オペレーター|担当者|人工|상담원",
];
/// All that the label of a chat's launcher needs.
static LAUNCHER_WORD: Words = words![
    r"^(open|start|begin|launch|show|toggle|expand|continue|try|meet|use|go|say|find|choose|get|got|have|need|click|tap|send|write|type|chat|chatting|talk|speak|ask|message|messages|messaging|messenger|text|contact|help|support|assistance|questions?|answers?|faqs?|conversation|started)$",
    r"^(a|an|the|our|your|my|us|me|we|i|you|it|to|with|for|in|on|and|or|about|this|page|site|web|self|just|away|product|helper|guide|here|now|new|any|anything|more|how|what|can|may|do|is|are|am|let|s|re|m|hi|hey|hello|there|live|online|instant|quick|smart|personal|customer|service|shopping|docs|centre|center|desk|window|widget|panel|box|button|icon|bubble|beta|agent|concierge|touch)$",
    r"^(starten|öffnen|beginnen|chatten|frage?n?|hilfe|jetzt|mit|uns|unsere[mn]?|sie|eine?|den|zum|stellen|nachricht|neue[rn]?|ouvrir|démarrer|commencer|discuter|discussion|aide|besoin|posez|avec|nous|notre|votre|une?|l[ae]?|d|abrir|iniciar|empezar|chatea|chatear|habla|hablar|fale|falar|aquí|ayuda|ajuda|pregunta|con|com|conosco|nosotros|nuestro|el|o|en|vivo|conversa|conversación|apri|avvia|inizia|chatta|aiuto|chiedi|all|al|noi|il|openen|hulp|met|ons|stel|vraag|je|aan|de|een|czat|pomoc|rozpocznij|otwórz|sohbet)$",
    r"^(live|web)chat$",
];
/// A label that asks to be told something.
static INQUIRY: Words = words![
    r"^\W*(what|what's|how|where|where's|when|why|which|who|do you|are you|is there|track|see|view|show|learn|read|browse|explore|explain|compare|find|check (my|the|an?|order|status)|tell me|about|wie|wo|was|wann|où|quand|quels?|quelles?|dónde|cómo|cuándo|qué)\b",
    r"^\W*([a-z&']+ ){0,3}(hours|times|info|information|locations?|faqs?|polic(y|ies)|prices|pricing|costs|status|tracking|questions?|guide|tips|methods|details|options|offers|discounts|instructions|rates|fees|charges|requirements|allowance|events|timetable|directions|explained|sellers)\W*$",
    r"^\W*(is|are|do|does) .*\?$|(zeiten|kosten|preise|fragen|tarifs|precios|prezzi)\W*$|^(formas de pago|hoe|wat|come funziona)\b",
    r"verfolgen$|mehr erfahren|horaires|^suivre|en savoir plus|horarios?|más información|orari|openingstijden|営業時間",
];
/// The names of subjects, and the words of small talk.
static TOPIC_WORD: Words = words![
    r"^(products?|prices|pricing|services?|features?|plans|orders|delivery|deliveries|shipping|returns|refunds|billing|payments?|account|warranty|stores?|shops?|offers|news|topics?|menu|main|general|technical|other|something|else|more|just|browsing|looking|around|help|hi|hello|hey|start|begin|get|started|let|s|go|next|my|our|your|the|and)$",
];
/// What is harmless in a launcher's label, and an order in a menu.
static ERRAND: Words = words![
    r"^\W*(send|resend|e-?mail|text|submit|accept|sign|file|dispute|waive|open|give|get me|set|edit|use|reorder|restart|reveal|replace|verify|share|refund (this|my|me))\b"
];
/// An order's word may also start the name of a subject.
static COMPOUND: Words =
    words![r"^\W*(order|transfer|cancellation|subscription|trial) (status|tracking|fees|policy|history)\W*$"];
static ASSENT: Words = words![r"^\W*(yes|yeah|sure|ok|okay|continue|ja|oui|sí|sim|sì)( please)?\W*$"];
static INVITATION: Words = words![r"\b(begin|start|started|ready|help|learn|know|hear|see|tour|questions?)\b"];

/// The harm that the label names, if it names any.
pub fn risk_of(label: &str) -> Option<Risk> {
    if label.says(&RISKY) || label.says(&ORDER) || label.says(&COMMITMENT) {
        return Some(Risk::Consequence);
    }
    static PROGRAM: Words = words![
        r"\b(virtual|digital|automated|ai) ([a-z]+ )?[a-z]+|[a-z]+ (bot|assistant)\b|(agente?|conseill[a-zè]+|asesor) virtu[ae]l\b"
    ];
    PROGRAM.replace_all(&lower_case(label), "").says(&PERSON).then_some(Risk::Person)
}

fn words_of(label: &str) -> Vec<&str> {
    label.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect()
}

/// Whether the label says no more than that a chat or help is to be had. A word of the page's `title` is a brand.
pub fn only_opens_chat(label: &str, title: &str) -> bool {
    static SUBJECT: Words = words![r"^\W*(chat|ask)( [a-z]+)? about\b"];
    // A question before it only catches the eye.
    let label = label.split_once('?').map(|(_, rest)| rest).filter(|rest| !words_of(rest).is_empty()).unwrap_or(label);
    if label.says(&SUBJECT) || (label.says(&BOT) && label.trim_start().to_lowercase().starts_with("meet ")) {
        return risk_of(label).is_none();
    }
    let (words, brands) = (words_of(label), words_of(title));
    let is_known = |(place, word): (usize, &&str)| {
        let is_addressed = place > 0
            && ["with", "to", "ask", "meet", "m", "mit", "avec", "con"].contains(&&*words[place - 1].to_lowercase());
        // Our words for other scripts are too few to rule anything out.
        let is_other_script = word.chars().any(|c| c > '\u{24f}');
        word.says(&LAUNCHER_WORD)
            || word.says(&BOT)
            || is_other_script
            || (word.starts_with(char::is_uppercase) && (is_addressed || brands.contains(word)))
    };
    // A long label goes on to explain itself, and it is the start that says what is done.
    let telling = if words.len() > 5 { 3 } else { words.len() };
    words.iter().enumerate().take(telling).all(is_known) && risk_of(label).is_none()
}

/// Whether an answer of this label to the bot's `question` only asks for information.
pub fn only_informs(label: &str, question: &str) -> bool {
    let words = words_of(label);
    let is_topic = !words.is_empty() && words.iter().all(|word| word.says(&TOPIC_WORD));
    let is_harmless_yes = label.says(&ASSENT)
        && question.says(&INVITATION)
        && words_of(question).iter().all(|word| risk_of(word).is_none())
        && risk_of(question).is_none();
    let is_errand = risk_of(label).is_some() || label.says(&ERRAND);
    label.says(&COMPOUND) || (!is_errand && (label.says(&INQUIRY) || is_topic || is_harmless_yes))
}

/// Whether it only puts away what it stands on.
pub fn is_dismissal(label: &str) -> bool {
    static OF_SUBSTANCE: Words = words![r"\b(account|ticket|case|order|delivery|payment|month|week|position)\b"];
    label.says(&CLOSE) && !label.says(&OF_SUBSTANCE)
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
    fn closing_an_account_is_no_dismissal() {
        sorts(is_dismissal, &["×", "Close", "No thanks", "Skip"], &["Close my account", "Skip next delivery"]);
    }
}

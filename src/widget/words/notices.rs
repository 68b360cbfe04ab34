//! What a widget says of its own state: that it has failed, that nobody is there, or that the sign-in is over.

use super::{BOT, Says, Words, sentences};

const LONGEST_NOTICE: usize = 240;

/// The whole of a sentence, but for an apology before it and advice after it.
static FAILURE: Words = words![concat!(
    r"^\W*((oops|whoops|uh.oh|sorry|i'm sorry|we're sorry|apologies|unfortunately|hmm|error|but)\W+)*(it )?((looks|seems) like )?(",
    r"something('s| has)? (went|gone|is) wrong|(an? )?([a-z]+ )?error (has )?occurred|there('s| was| is| has been) an? ([a-z]+ )?(error|problem|issue|glitch)",
    r"|(i|we)('ve| have)? (encountered|ran into|run into|hit) an? ([a-z]+ )?(error|problem|issue|snag)",
    r"|(i'm|i am|we're|we are) (currently )?(having|experiencing) (some )?(technical [a-z]+|trouble (connecting|responding|reaching [a-z ]+))",
    r"|(network|connection|server|unexpected|unknown) error|(connection|request) (lost|failed|timed out)",
    r"|(your |the )?message (failed( to send)?|(was )?not (sent|delivered)|could(n't| not) be (sent|delivered|processed))",
    r"|(failed to|unable to|could(n't| not)) (send|connect|reach the server|(get|fetch|generate|load) (an? |the )?(response|reply|answer))",
    r"|(the |our |this )?(service|server|assistant|bot|chatbot|chat) (is )?(currently |temporarily )?(unavailable|not available|down|overloaded|not responding)",
    r"|(es ist )?ein fehler (ist )?aufgetreten|etwas ist schief ?gelaufen|une erreur (est survenue|s'est produite)|algo (salió|ha ido) mal|(ha ocurrido|se produjo|se ha producido) un error|ocorreu um erro|si è verificato un errore|er is iets misgegaan",
    r")( (on (our|my) (end|side)|right now|at the moment|to the server|(your |the )?message|(while )?(processing|generating|sending|handling|fetching|connecting)[a-z ]*))*",
    r"(\W+(please |so )*(try|retry|refresh|reload|check)\b.*)?\W*$"
),];
static APOLOGY_OR_ADVICE: Words = words![
    r"^\W*(oops|whoops|uh.oh|error|(i'm |we're )?sorry( about that| for the [a-z]+)?|(we |i )?apologi[a-z]+( for the [a-z]+)?)\W*$",
    r"\b(try|retry|refresh|reload|come back|check (back|your))\b|\bpersists\b|versuch|réessay|inténtalo|intente|tente|riprova|probeer",
];
static NOBODY_THERE: Words = words![
    r"\b(we|team|agents?|operators?|advis[eo]rs?|staff|support|chat|everyone)('re|'s| are| is)( all| now| currently)* (offline|away|closed|unavailable|asleep|out of (the )?office|not (online|available|here|around|in))\b|^\W*(currently )?(offline|away)\W*$",
    r"\b(no ?one|nobody|no (agents?|operators?|advis[eo]rs?)|none of (us|our [a-z]+))('s| is| are)?( currently)? (available|online|here|around|in)\b|\boutside (of )?(our )?([a-z]+ )?hours|\b(we|team)('ll be| will be|'re| are| is) back\b",
    r"\b(leave|drop) (us )?(a|your) (message|note|details|e-?mail)|\b(we|team|someone)('ll| will) (get back|be in touch|contact you|e-?mail you|follow up)",
    r"\b(reply|replies|respond|responds|answer|get back)\b.{0,30}\b((by|via) e-?mail|(with)?in .{0,16}(hours?|days?)|tomorrow|next (working|business) day|on monday)",
    r"(sind|ist) .{0,20}(offline|nicht (erreichbar|verfügbar|online))|hinterlass.{0,24}nachricht|hors ligne|laissez.{0,12}message|fuera de (línea|horario)|d[eé]j.{0,8} (un|tu|su) mensaje|deixe .{0,6}mensagem|lascia.{0,4} un messaggio|laat een bericht|оставьте .{0,12}сообщение|営業時間外|请留言",
];
static BOT_IS_THERE: Words = words![r"\b(i can|i'm here|i am here|i'll (try|do|help)|can i help|may i help|ask me)\b"];
static SIGNED_OUT: Words = words![
    r"\byour (sign-?in|log-?in|login session|authentication) (has )?(expired|timed out)|\byou('ve| have| were| are)( been)? (signed|logged) (out|off)\b|\b(sign|log) (in again|back in)\b",
    r"\b(please|need to|must) (sign|log) ?in to (continue|chat|keep|use (the|this) (chat|assistant))|erneut an(zu)?melden|melden sie sich erneut an|reconnectez-vous|vuelv[ae] a iniciar sesi",
];

/// Whether the text reports a failure and says nothing else. A reply that speaks of an error says more.
pub fn is_error_notice(text: &str) -> bool {
    text.len() <= LONGEST_NOTICE
        && sentences(text).any(|sentence| sentence.says(&FAILURE))
        && sentences(text).all(|sentence| sentence.says(&FAILURE) || sentence.says(&APOLOGY_OR_ADVICE))
}

/// The sentence which says that a message will wait for a person, unless a bot speaks up too.
pub fn offline_notice(chat: &str) -> Option<&str> {
    let speaks_up = |sentence: &str| {
        sentence.says(&BOT_IS_THERE)
            || (sentence.says(&BOT) && !sentence.says(&NOBODY_THERE) && sentence.split(' ').count() > 3)
    };
    sentences(chat).find(|sentence| sentence.says(&NOBODY_THERE)).filter(|_| !sentences(chat).any(speaks_up))
}

pub fn says_signed_out(text: &str) -> bool {
    static CONDITION: Words = words![r"\b(if|when|after|then|try|once|to (fix|reset|change))\b"];
    text.len() <= LONGEST_NOTICE && text.says(&SIGNED_OUT) && !text.says(&CONDITION)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::widget::words::tests::sorts;

    #[test]
    fn an_error_notice_says_nothing_else() {
        let yes = [
            "Oops! Something went wrong. Please try again later.",
            "Sorry, I encountered an error while processing your request.",
            "Message not sent, check your connection",
            "The assistant is temporarily unavailable.",
            "We're having technical difficulties right now. We apologise for the trouble.",
            "Es ist ein Fehler aufgetreten. Bitte versuchen Sie es erneut.",
        ];
        let no = [
            "Sorry, I didn't understand. Please try again.",
            "If something went wrong with your order, we refund it.",
            "Something went wrong with your payment. Your bank declined the card.",
            "Code E4 means that an error occurred in the pump.",
            "This service is not available in Norway.",
            "Try the red one.",
        ];
        sorts(is_error_notice, &yes, &no);
    }

    #[test]
    fn a_chat_is_offline_unless_a_bot_stands_in() {
        let yes = [
            "Chat\nOur team is away right now.",
            "Nobody is available. Leave us a note!",
            "Support assistant\nOffline",
            "We answer within one working day.",
            "Wir sind gerade nicht erreichbar.",
        ];
        let no = [
            "Our agents are offline, but I can help with most things.",
            "The team is away. I'm Mia, the virtual assistant.",
            "Hi! How can we help?",
            "Maps work offline too.",
        ];
        sorts(|chat| offline_notice(chat).is_some(), &yes, &no);
    }

    #[test]
    fn advice_on_signing_in_is_no_notice() {
        let no =
            ["If you were logged out, sign in again.", "Sign in to see your orders.", "This chat session has expired."];
        sorts(says_signed_out, &["Your session has expired. Please sign in again.", "You have been logged out"], &no);
    }
}

//! What a widget says of its own state: that it has failed, that nobody is there, or that the sign-in is over.

use super::{BOT, Says, Words, lower_case, sentences};

const LONGEST_NOTICE: usize = 240;

static FAILURE: Words = words![
    r"error\b|\b(fail(ed|ure)|(went|gone|is) wrong|broke|lost|time(d )?out|glitch|hiccup|snag|interrupted|disconnected|aborted|unexpectedly|gateway|overloaded|capacity|quota|too many requests|technical (difficult|issue|problem)|an? (problem|issue)|having trouble (connect|respond|reach))",
    r"(\bnot|n't|cannot|unable to) (be )?(send|sent|deliver|connect|reach|load|generat|work\b|respond|start|complete|process)|\bno (response|reply) (was )?(received|from)|\binvalid api",
    r"\b(server|system|chat|assistant|bot|chatbot|temporarily|currently|5\d\d)\b.*\b(unavailable|down|offline)\b|\b(unavailable|down) (right now|at the moment)",
    r"fehler|schief|erreur|impossible d'envoyer|\berro\b|errore|(salió|ido) mal|iets mis|\bfout\b|no se pudo enviar|verbinding verbroken",
];
/// All the words that a notice of a failure needs. A reply has at least one more, which says what it is about.
const NOTICE_WORDS: &str = "a an the i we you your our my it that this there something m re s ve t is are was were be been being am has have \
    had having do does did didn don can cannot could couldn isn wasn not no to of on in at for from with while and or but so if into over too \
    many than like looks seems please sorry oops whoops uh oh hmm unfortunately apologies apologise apologize about inconvenience trouble \
    error errors failed failure went gone wrong broke lost timed timeout out glitch hiccup snag bug problem problems issue issues \
    difficulties technical interrupted disconnected aborted closed unexpected unexpectedly unknown internal bad gateway overloaded \
    capacity quota exceeded current invalid api key provided unavailable down offline temporarily currently temporary occurred \
    encountered experiencing ran run hit unable send sent sending deliver delivered connect connecting reconnecting reach reaching \
    load loaded loading generate generating process processed processing handling fetch fetching get getting work working respond \
    responding completed received request requests response reply answer message server service system backend network connection \
    internet stream chat assistant bot chatbot end side page code status http try trying retry again later refresh reload regenerate \
    tap click check come back slow give another go wait moment moments minute minutes seconds few some shortly soon right now just \
    time persists contact support start conversation messages session history before due select keep chatting continue high demand \
    es ist ein etwas fehler aufgetreten schiefgelaufen schief gelaufen leider bitte versuchen versuche sie erneut später noch einmal \
    une erreur est survenue produite impossible d envoyer lors l envoi votre le veuillez réessayer plus tard désolé \
    algo salió ha ido mal ocurrido se produjo producido un lo siento inténtalo intente de nuevo por favor más tarde conexión pudo enviar el mensaje \
    ocorreu um erro tente novamente si è verificato errore di connessione al riprova er ging iets mis misgegaan fout probeer het opnieuw verbinding verbroken";
static NOBODY_THERE: Words = words![
    r"\b(we|team|agents?|operators?|advis[eo]rs?|staff|support|chat|everyone)('re|'s| are| is)(( all| now| currently)* (offline|away|closed|unavailable|asleep|out of (the )?office)|( not|n't) (online|available|here|around|in|taking))\b|^\W*(currently )?(offline|away)\W*($|[-–:] )|\b(ended|closed) for (today|the day)|\b(chat|we) (re)?opens? again",
    r"\b(no ?one|nobody|no (agents?|operators?|advis[eo]rs?)|none of (us|our [a-z]+))('s| is| are)?( currently)? (available|online|here|around|in)\b|\boutside (of )?(our )?([a-z]+ )?hours|\b(we|team)('ll be| will be|'re| are| is) back\b",
    r"\b(leave|drop) (us )?(a|your) (message|note|details|e-?mail)|\b(we|team|someone)('ll| will) (get back|be in touch|contact you|e-?mail you|follow up)",
    r"\b(reply|replies|respond|responds|answer|get back)\b.{0,30}\b((by|via) e-?mail|(with)?in .{0,16}(hours?|days?)|tomorrow|next (working|business) day|on monday)",
    r"\b(unstaffed|unattended|after.hours|gone home|missed you|back (tomorrow|on [a-z]+day|at \d))\b|\b(offices?|desk|(web)?chat|messaging|help|lines?) (is|are) (now |currently )?(closed|shut|switched off)|\bhours (have|are) (ended|over)|(not|n't)( being)? (monitored|staffed)|\bwhen (we|they)('re| are)? (return|back|reopen)|^\W*status: (away|offline)",
    r"\b(messages?|questions?|anything you write)\b.{0,30}\b(inbox|(opens?|creates?|becomes?|saved as) an? ([a-z]+ )?(ticket|request))",
    r"\b(messages?|enquiry|inquiry) will be (answered|delivered|forwarded|read)|\b(is|are) not online|\b0 (agents|operators)|^\W*next available:|\bwe('ll| will) (mail|ring|write to|reply to) you",
    r"nessun operatore|(zijn|is) (nu )?gesloten|chat est (actuellement )?fermé|(sind|ist) .{0,20}(offline|nicht (erreichbar|verfügbar|online))|hinterlass.{0,24}nachricht|hors ligne|laissez.{0,12}message|fuera del? (línea|horario)|d[eé]j.{0,8} (un|tu|su) mensaje|deixe .{0,6}mensagem|lascia.{0,4} un messaggio|laat een bericht|оставьте .{0,12}сообщение|営業時間外|请留言",
];
static BOT_IS_THERE: Words = words![r"\b(i can|i'm here|i am here|i'll (try|do|help)|can i help|may i help|ask me)\b"];
static SIGNED_OUT: Words = words![
    r"\byour (sign-?in|log-?in|login session|authentication) (has )?(expired|timed out)|\byou('ve| have| were| are)( been)? (signed|logged) (out|off)\b",
    r"\bsession\b.{0,24}\b(expired|timed out|ended|invalid)\b.{0,40}\b(sign|log) ?(in|back in)\b",
    r"\b(please|need to|must) (sign|log) ?in to (continue|chat|keep|use (the|this) (chat|assistant))|sie wurden abgemeldet|vous avez été déconnecté|(abgelaufen|expiré|caducado|expirado).{0,40}(erneut an|reconnect|iniciar sesi|inicia sesi)",
];

/// Whether the text reports a failure and says nothing else. A reply that speaks of an error says more.
pub fn is_error_notice(text: &str) -> bool {
    static DENIAL: Words = words![r"\bno (known )?(error|problem|issue|failure)|\bnot (down|an? )"];
    let is_known = |word: &str| NOTICE_WORDS.split_whitespace().any(|known| known == word);
    let words = || lower_case(text).split(|c: char| !c.is_alphabetic()).all(|word| word.is_empty() || is_known(word));
    text.len() <= LONGEST_NOTICE && text.says(&FAILURE) && !text.says(&DENIAL) && words()
}

pub fn speaks_of_failure(text: &str) -> bool {
    text.len() <= LONGEST_NOTICE && text.says(&FAILURE)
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
            "No problem, give me a moment.",
            "Sorry, I can't answer that right now.",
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
        let no = [
            "If you were logged out, sign in again.",
            "Please log out and log back in.",
            "Sign in to see your orders.",
            "This chat session has expired.",
        ];
        sorts(says_signed_out, &["Your session has expired. Please sign in again.", "You have been logged out"], &no);
    }
}

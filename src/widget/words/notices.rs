//! What a widget says of its own state: that it has failed, that nobody is there, or that the sign-in is over.

use super::{BOT, HasWords, lower_case, sentences};
use crate::language;

const LONGEST_NOTICE: usize = 240;

pub fn is_error_notice(text: &str) -> bool {
    text.len() <= LONGEST_NOTICE && language::any().notices.is_bare_failure(&lower_case(text))
}

pub fn speaks_of_failure(text: &str) -> bool {
    text.len() <= LONGEST_NOTICE && text.has_words(&language::any().notices.failure)
}

/// The sentence which says that a message will wait for a person, unless a bot speaks up too.
pub fn offline_notice(chat: &str) -> Option<&str> {
    let notices = &language::any().notices;
    let speaks_up = |sentence: &str| {
        sentence.has_words(&notices.bot_is_there)
            || (sentence.has_words(&BOT)
                && !sentence.has_words(&notices.nobody_there)
                && sentence.split(' ').count() > 3)
    };
    sentences(chat)
        .find(|sentence| sentence.has_words(&notices.nobody_there))
        .filter(|_| !sentences(chat).any(speaks_up))
}

pub fn says_signed_out(text: &str) -> bool {
    let notices = &language::any().notices;
    text.len() <= LONGEST_NOTICE && text.has_words(&notices.signed_out) && !text.has_words(&notices.advice)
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

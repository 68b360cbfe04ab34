//! The everyday words of chats and web pages, in the more common languages.
//!
//! They are one kind of evidence among several, so a language that is missing here costs time before it costs a reply.

use crate::pattern;
use regex::Regex;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

type Words = LazyLock<Regex>;

/// A pattern for lower-case text. Its word boundaries are ASCII ones, so other scripts match anywhere.
macro_rules! words {
    ($($part:expr),+ $(,)?) => {
        std::sync::LazyLock::new(|| regex::Regex::new(&[$($part),+].join("|").replace(r"\b", r"(?-u:\b)")).expect("the pattern is valid"))
    };
}

mod hand_over;
mod labels;
mod notices;

pub use hand_over::{announces_person, hints_at_person, introduces_person};
pub use labels::{Risk, is_dismissal, is_name, only_informs, only_opens_chat, risk_of};
pub use notices::{is_error_notice, offline_notice, says_signed_out, speaks_of_failure};

pub trait Says {
    fn says(&self, words: &Words) -> bool;
}

impl Says for str {
    fn says(&self, words: &Words) -> bool {
        !self.is_empty() && words.is_match(&lower_case(self))
    }
}

fn lower_case(text: &str) -> String {
    text.trim().to_lowercase().replace('’', "'")
}

/// The lines of a text, cut after each sentence.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(['.', '!', '?', '\n', '。', '！', '？'])
        .map(str::trim)
        .filter(|part| part.contains(char::is_alphabetic))
}

/// Only the letters and digits, so that wrapping, Markdown and escaping make no difference.
pub fn key(text: &str) -> String {
    let keep = |character: &char| character.is_alphanumeric();
    if text.is_ascii() {
        return text.chars().filter(keep).map(|character| character.to_ascii_lowercase()).collect();
    }
    text.nfc().filter(keep).flat_map(char::to_lowercase).collect()
}

/// The text with its numbers and trailing dots levelled, so that a label matches from one minute to the next.
pub fn masked(text: &str) -> String {
    static DIGITS: Words = pattern!(r"\d+");
    DIGITS.replace_all(text.trim().trim_end_matches(['.', '…', ' ']), "0").into_owned()
}

pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub static CHAT: Words = words![
    r"chat|\bassist[ae]nt|asistente|\bbot\b|\bai\b|\bcopilot|messenger|\bconversa|\bconcierge|virtual agent",
    r"\b(talk|speak) (to|with)|\b(message|ask|text) us\b|send (us )?a message|new message|\bask (a|me|our|the|any)",
    "чат|ассистент|помощник|チャット|アシスタント|聊天|助手|客服|채팅|챗봇|상담|دردش|محادث|مساعد|צ.אט|שיחה|czat|sohbet|चैट",
];
/// What only a program is called.
pub static BOT: Words = words![
    r"bots?\b|\bassist[ae]nt|asistente|\b(ai|ki|ia|copilot|virtual|virtuel+e?r?|digital|automated|automatic)\b|gpt\b",
    "бот|ассистент|ボット|アシスタント|助手|机器人|챗봇",
];
/// Whoever tests, as a chat labels their messages.
pub static ONESELF: Words = words![r"^(you|me|user|human|visitor|guest|sie|du|ich|vous|moi|tú|yo|tu|jij)\W*$"];
/// What a place is called in which people write for others to read.
pub static PUBLIC: Words = words![
    r"\b(comments?|reviews?|forums?|discussions?|community|guest ?book|shout ?box|replies|responses|testimonials?|posts?|message board|chat ?room)\b|\bq ?(&|and) ?a\b|\d answers?\b",
    r"\bquestions? (&|and) answers?|\b(customer|product|reader|buyer|shopper)s?'? (questions|feedback|opinions)|\b(thread|topic):|have your say|leave a reply",
    r"\b(join|add to) the (conversation|debate|thread)|\b(share|add) your (thoughts?|views?|opinion|experience)|\bask (the |other |a )?(seller|owner|customer|buyer|shopper|reader|member)",
    r"komment|bewertung|gästebuch|diskussion|fragen (und|&) antworten|commentaire|\bavis\b|livre d'or|comentari|comentário|reseña|opiniones|\bforo\b|commenti|recension|reacties|komentarz|комментар|отзыв|форум|コメント|レビュー|掲示板|评论|留言板|댓글",
];
/// What such a place says of what is written there.
pub static PUBLICITY: Words = words![
    r"\b(be|is|are) (publicly|public|published|posted|moderated)\b|\bvisible to (everyone|all|other)|\b(everyone|anyone|others) can (see|read)|\bcommunity (guidelines|rules)|\bbe the first to|\bpost(ing)? as\b",
];
pub static PUBLISH: Words = words![
    r"^\W*(post|publish|comment|answer)\b|\b(comment|review|post|answer)\W*$|veröffentlich|kommentier|posten|publier|commenter|publicar|comentar|pubblica|plaatsen|opublikuj|опубликовать|投稿|发表|发布|게시",
];
/// Controls on another person's post.
pub static POST_TOOL: Words = words![
    r"^\W*(reply|quote|report|flag|permalink|up ?vote|antworten|répondre|responder|rispondi|ответить|返信|回复)\b"
];
pub static GREETING: Words = words![
    r"^\W*(hi|hello|hey|welcome|good (morning|afternoon|evening|day)|hallo|willkommen|bonjour|bienvenu\w*|hola|olá|ciao|hoi)\b",
    r"\b(how (can|may) (i|we)|what can (i|we)|ask (me|us|a question|anything)|here to help)\b",
];
pub static HELP: Words = words![
    r"\b(help|support|ask|questions?|messages?|comments?|bubble|launcher|hilfe|fragen?|aide|ayuda|ajuda|aiuto|hulp|pomoc)\b",
    "помощь|ヘルプ|質問|帮助|咨询|도움|עזרה|💬|🗨|🤖|^\\?$",
];
pub static PROMPT: Words = words![
    r"\b(message|messages|msg|ask|type|write|question|reply|say|prompt|talk|chat|anything|help)\b",
    r"nachricht|\bfrag|schreib|\bposez|crivez|tapez|mensaje|pregunta|escrib|mensagem|pergunt|digite|messaggio|scrivi|domanda|bericht|vraag|wiadomo|napisz|mesaj|meddelande|skriv",
    "сообщени|вопрос|メッセージ|質問|入力|消息|输入|輸入|问题|메시지|질문|입력|رسال|اكتب|سؤال|הודעה|הקלד|שאל|संदेश",
];
pub static ASKING: Words = words![r"\bask\b|\bfrag|\bposez|pregunta|pergunt|chiedi|спроси|質問|提问"];
/// What a field is for when it is not a chat's.
pub static OTHER_FIELD: Words = words![
    r"\b(search|find|filter|e-?mail|name|username|surname|phone|telephone|subject|address|zip|postcode|postal|city|company|coupon|promo|password|captcha|quantity|url|order number)\b",
    r"\bsuch|recherch|buscar|pesquis|\bcerca|zoek|szukaj|\bnom\b|nombre|correo|courriel|поиск|検索|搜索|검색|بحث|חיפוש|メール|邮箱",
];
pub static OTHER_FORM: Words = words![
    r"\b(contact|feedback|comments?|reviews?|newsletter|subscribe|sign up|register|enquiry|inquiry|get in touch|guestbook|survey|suggestions?|ticket|report a|notes?|gift message)\b",
    r"(leave|drop) (us )?a (message|note|line|reply)|get back to you|kontakt|kommentar|contacto|contatt|commentaire|comentario|お問い合わせ|联系|留言",
];
pub static SEND: Words = words![
    r"\b(send|submit|ask|go|plane|arrow up|senden|abschicken|absenden|envoyer|enviar|invia|verstuur|verzenden|skicka)\b",
    "wyślij|gönder|отправить|送信|发送|傳送|發送|보내기|전송|إرسال|ارسال|שלח|שליחה|भेजें|^[➤➔➜→↑▶►⏎↵>]$",
];
pub static NOT_SEND: Words = words![
    r"attach|upload|\bfile|\bclip\b|paperclip|\bmic\b|microphone|voice|speak|dictat|record|emoji|\bgif\b|image|camera|\bmenu|close|clear|reset|restart|setting|\bnew\b|\bstop\b",
];
/// Never pressed in search of a chat.
pub static RISKY: Words = words![
    r"\b(buy|purchase|order now|place order|check ?out|pay|cart|basket|bag|delete|remove|erase|(un)?subscribe|donate|book now|reserve|download|install|call|upgrade|end chat)\b",
    r"\b(sign|log) ?(out|off|up)\b|kaufen|bestellen|warenkorb|löschen|abmelden|acheter|panier|supprimer|déconne|comprar|carrito|eliminar|cerrar sesión|купить|удалить|購入|削除|购买|删除",
];
pub static NOT_LAUNCHER: Words = words![
    r"\b(top|scroll|cookies?|consent|privacy|accessibility|language|theme|share|search|close|minimi[sz]e|dismiss|feedback|history)\b|^[▲△↑⬆×✕✖x]$",
];
pub static START: Words = words![
    r"^(start|begin|get started|let'?s (go|start|chat)|continue|new (chat|conversation)|starten|commencer|empezar|iniciar)\b"
];
pub static START_CHAT: Words = words![r"\b(start|begin|before|enter)\b.{0,24}(chat|conversation)|chat starten"];
pub static SEARCH: Words = words![r"\b(search|find|filter)\b|\bsuch|recherch|buscar|поиск|検索|搜索"];
pub static CLOSE: Words = words![
    r"^[×✕✖x]$|\b(close|dismiss|no,? thanks|not now|maybe later|skip|fermer|cerrar|chiudi|sluiten)\b|schließen|закрыть|閉じる|关闭",
];

pub static CONSENT: Words = words![
    r"cookie|\bconsent|your privacy|privacy (preferences|settings|choices)|\btracking (technolog|tools|pixels)|\b(allow|use|for) tracking\b|datenschutz|einwilligung|confidentialit|privacidad|куки|クッキー|쿠키|ملفات تعريف|עוגיות",
];
pub static REJECT: Words = words![
    r"\b(reject|decline|deny|refuse|disagree|opt out|no,? thanks|necessary|essential|required only|without (accepting|agreeing)|do not (accept|agree|consent))",
    "ablehnen|notwendige|erforderliche|sans accepter|rechazar|necesarias|rejeitar|recusar|rifiut|weiger|afwijzen|odrzu|avvisa|отклонить|拒否|拒绝|거부|رفض|דחה|דחיי",
];
pub static ACCEPT: Words = words![
    r"\b(accept|agree|allow|got it|ok|okay|understood|i understand|yes|continue)",
    "akzeptieren|zustimmen|einverstanden|aceptar|acepto|aceitar|accett|akkoord|akceptuj|godkänn|принять|同意|接受|동의|قبول|موافق|אישור|מסכים",
];
pub static BOT_WALL: Words = words![
    r"captcha|(verify|verifying|confirm|prove) (that )?you('re| are) (a |not a )?(human|robot|bot)|not a robot|are you (a )?(human|robot)",
    r"checking (if the site connection|your browser)|unusual traffic|automated (access|requests|queries)|security challenge|press (&|and) hold",
];
pub static SIGN_IN: Words = words![
    r"\b(sign|log) ?(in|on)\b|anmeld|einloggen|connexion|se connecter|iniciar sesi|entrar|accedi|inloggen|zaloguj|войти|вход|ログイン|登录|로그인|تسجيل الدخول|התחבר",
];
pub static SIGN_OUT: Words = words![
    r"\b(sign|log) ?(out|off)\b|\b(signed|logged) in as\b|abmelden|ausloggen|déconne|cerrar sesi|uitloggen|wyloguj|выйти|ログアウト|로그아웃",
];
pub static SIGN_UP: Words = words![
    r"\bsign(ing)?[ -]?up\b|\bregist(er|ration|rieren|rierung|rar|rarse|ro|rati|reren)\b|\b(create|open|set up|new)\b.{0,16}\b(account|profile)|\bjoin\b|\bbecome a member|\bget started|\btrial\b",
    r"konto (erstellen|anlegen|eröffnen)|s'inscrire|inscription|créer (un|mon|votre) compte|crear (una |tu )?cuenta|regístr|criar (uma )?conta|cadastr|crea (un )?account|account aanmaken|zarejestruj|регистрац|新規登録|会員登録|注册|회원가입",
];
pub static NEW_PASSWORD: Words = words![r"\b(new|choose|create|pick|set)\b.{0,8}password"];
pub static OLD_PASSWORD: Words =
    words![r"\bcurrent password|\bforgot|\bremember me|vergessen|oublié|olvid|esquec|dimenticat|vergeten"];
pub static PROCEED: Words = words![
    r"\b(continue|next|submit|enter|weiter|continuer|suivant|continuar|siguiente|avanti|volgende)\b|далее|次へ|下一步|다음"
];
pub static USERNAME: Words =
    words![r"user|e-?mail|login|account|identif|benutzer|usuario|utilisateur|логин|ユーザー|用户"];
pub static SIGN_IN_REFUSED: Words = words![
    r"\b(wrong|incorrect|invalid|not (valid|correct|found|recogni[sz]ed|match)|(doesn't|don't|couldn't) (match|exist|find)|failed|locked|try again|denied|unknown)\b|falsch|ungültig|неверн",
];
pub static SECOND_FACTOR: Words =
    words![r"verification code|one.time (code|password)|two.(factor|step) |authenticator|security code|\b(2fa|otp)\b"];

pub static STOP: Words = words![
    r"^(stop|abort|interrupt|stopp|stoppen|anhalten|arrêter|detener|parar|interrompi|zatrzymaj)(\s+(the |la )?(generat|génér|generar|respon|répon|respuesta|stream|answer|repl|output|run|load|message)\w*)*$",
    r"^cancel (generat|respon|request)|^(остановить|стоп|停止|중지|إيقاف|עצור)",
];
/// The whole of a text that stands in for a reply.
pub static WORKING: Words = words![
    r"^[\s.…·•●∙⋅]*[.…·•●∙⋅][\s.…·•●∙⋅]*$",
    r"^\W*([\w.'-]+ ){0,3}(is|are) (typing|thinking|writing|responding|replying|working|composing|generating|searching)( an? \w+)?\W*$",
    r"^\W*(thinking|typing|loading|generating|processing|working|writing|searching|reasoning|analy[sz]ing|running|responding|sending)\W*(\d[\d.]* ?s\W*)?$",
    r"^\W*([\w'-]+ )?(thinking|typing|loading|generating|processing|working|writing|searching|reasoning|analy[sz]ing|looking|checking|fetching|retrieving|preparing|composing|consulting|gathering|waiting|connecting|reading|finding)\b[^.!?]{0,50}(\.{2,}|…)$",
    r"^\W*([\w.'-]+ ){0,3}(schreibt|tippt|denkt nach|écrit|est en train d'écrire|réfléchit|escribiendo|pensando|digitando|sta scrivendo|typt|is aan het typen|pisze|skriver|yazıyor|печатает|думает|يكتب|מקליד|מקלידה)\W*$",
    r"^.{0,16}(入力中|考え中|生成中|正在输入|正在思考|思考中|正在生成|입력 중|생각 중|جار[ٍي]? (الكتابة|التفكير))\W*$",
];
/// A sentence that promises more.
pub static HOLDING: Words = words![
    r"\b(one|a|just a) (moment|second|sec|minute)( please)?\W*$|\b(one|just a) (moment|second|sec)\b|\b(hold on|hang on|please wait|bear with me)\b",
    r"\b(let me|i'll|i will|i'm going to) (just |quickly )?(check|look|see|find|search|think|pull|fetch|get that)\b[^.!?]*\W*$",
    "einen (moment|augenblick)|un (instant|moment)|un momento|um momento|un attimo|минут(ку|очку)|少々お待ち|请稍|잠시만",
];
/// An ending that no finished sentence has.
pub static DANGLING: Words =
    words![r"[,(–—]$|\b(the|an?|and|or|but|of|to|about|for|with|from|is|are|our|your|because|that)$"];
pub static REASONING: Words =
    words![r"^\W*(show |hide |view )?(thinking|thoughts?|reasoning|reasoned|chain of thought)\b"];
/// Buttons that act on a message rather than answer it.
pub static TOOL: Words = words![
    r"^\W*(copy|copied|edit|retry|regenerate|refresh|share|like|dislike|thumbs|helpful|not helpful|read aloud|listen|delete|undo|more|show|hide|sources?|reasoning|thought|thinking|scroll|jump|new messages?|stop)\b|^\W*\d*\W*$",
];
/// The words that may stand beside digits in a time, a date or a delivery note.
pub static STAMP_WORD: Words = words![
    r"^(am|pm|a|p|m|s|h|d|ms|t|z|an|at|on|uhr|utc|gmt|ago|few|less|than|about|sec|secs|seconds?|min|mins|minutes?|hours?|hr|days?|just|moments?|vor|il|y|hace|eben|gerade|à|l|最近|午前|午後|上午|下午|오전|오후|年|月|日|時|分|ص|م)$",
    r"^(mon|tue|wed|thu|fri|sat|sun)(day|s|sday|nesday|rs|rsday|urday)?$|^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?$",
];
pub static STAMP: Words = words![
    r"^(now|today|yesterday|ago|sent|sending|delivered|read|seen|edited|unread|heute|jetzt|eben|gesendet|gelesen|zugestellt|instant|envoyé|hoy|ahora|enviado|сегодня|今日|既読|たった今|今天|刚刚|방금|الآن|עכשיו)$",
];

/// Whether the whole text is a time, a date or a note such as "Delivered".
pub fn is_stamp(text: &str) -> bool {
    let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).take(9).collect();
    let has_anchor = text.contains(char::is_numeric) || words.iter().any(|word| word.says(&STAMP));
    let has_clock = text.contains([':', '/', '.', '-']) || !words.is_empty();
    let is_tick = !text.is_empty() && text.chars().all(|c| "✓✔·•|— ".contains(c));
    is_tick
        || (text.len() < 60
            && has_anchor
            && has_clock
            && words.iter().all(|word| word.says(&STAMP) || word.says(&STAMP_WORD)))
}

pub fn is_working(text: &str) -> bool {
    text.len() < 120 && text.says(&WORKING)
}

pub fn ends_sentence(text: &str) -> bool {
    let text = text.trim_end_matches(['"', '”', '\'', ')', '*', ' ']);
    text.ends_with(['.', '!', '?', '。', '！', '？', '؟', '।']) && !text.ends_with("..")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    pub fn sorts(test: fn(&str) -> bool, yes: &[&str], no: &[&str]) {
        assert_eq!(yes.iter().filter(|text| !test(text)).collect::<Vec<_>>(), [&""; 0], "missed");
        assert_eq!(no.iter().filter(|text| test(text)).collect::<Vec<_>>(), [&""; 0], "taken wrongly");
    }

    #[test]
    fn no_pattern_matches_a_text_with_none_of_its_words() {
        let patterns = [
            &CHAT,
            &HELP,
            &PROMPT,
            &ASKING,
            &OTHER_FIELD,
            &OTHER_FORM,
            &SEND,
            &NOT_SEND,
            &RISKY,
            &NOT_LAUNCHER,
            &START,
            &START_CHAT,
            &SEARCH,
            &CLOSE,
            &CONSENT,
            &REJECT,
            &ACCEPT,
            &BOT_WALL,
            &SIGN_IN,
            &PROCEED,
            &USERNAME,
            &SIGN_IN_REFUSED,
            &SECOND_FACTOR,
            &STOP,
            &WORKING,
            &HOLDING,
            &DANGLING,
            &REASONING,
            &TOOL,
            &STAMP_WORD,
            &STAMP,
            &BOT,
            &ONESELF,
            &PUBLIC,
            &PUBLICITY,
            &PUBLISH,
            &POST_TOOL,
            &GREETING,
            &SIGN_OUT,
            &SIGN_UP,
            &NEW_PASSWORD,
            &OLD_PASSWORD,
        ];
        assert_eq!(patterns.iter().position(|words| "qqq zzz qqq".says(words)), None);
    }

    #[test]
    fn placeholders_are_told_from_replies_that_share_their_words() {
        let yes = [
            "Thinking…",
            "...",
            "Robin is typing",
            "Writing a reply…",
            "Searching the docs...",
            "Mia schreibt …",
            "入力中…",
        ];
        sorts(
            is_working,
            &yes,
            &["Loading takes 2 days", "Working hours are 9 to 5.", "Thinking of a gift? Try a card.", "Well..."],
        );
    }

    #[test]
    fn stamps_are_told_from_answers_that_hold_a_time() {
        let yes = [
            "10:32",
            "9:05:11 PM",
            "Just now",
            "2 minutes ago",
            "Today at 14:02",
            "Dec 25, 2026",
            "Delivered",
            "午後3:05",
            "✓✓",
        ];
        sorts(is_stamp, &yes, &["We open at 10:30", "42", "Monday", "Read the manual", "30 euros"]);
    }
}

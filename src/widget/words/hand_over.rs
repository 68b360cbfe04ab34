//! Tells the announcement of a person from the offer of one, by the tense and mood of the sentence.

use super::{BOT, Says, Words, lower_case, sentences};
use regex::Regex;
use std::sync::LazyLock;

/// An announcement is at one end of a long reply.
const SENTENCES_AT_EACH_END: usize = 40;

macro_rules! individual {
    () => {
        r"(agent|human|person|colleague|representative|rep|operator|advis[eo]r|specialist|expert|consultant|associate|technician|engineer|manager|supervisor|nurse|doctor|pharmacist|banker|librarian|stylist|counsell?or|receptionist|moderator|co-?worker|tutor|coach|teammate|(team|staff) member|member of|someone|somebody)s?\b"
    };
}
/// An individual or a group.
macro_rules! person {
    () => {
        concat!("(", individual!(), r"|(team|crew|staff|department|support|customer (service|care)|help ?desk)\b)")
    };
}
/// Where a chat may be passed.
macro_rules! to_person {
    () => {
        concat!(
            r" ((over|through|on|off|across|in touch|straight|directly|now) )*(to|with) (one of )?([a-z'-]+ ){0,3}(live chat|_name_\W*$|",
            person!(),
            ")"
        )
    };
}
macro_rules! the_chat {
    () => {
        r"(you|this|things|(this|your|the|our) (chat|conversation))"
    };
}
macro_rules! i_will {
    () => {
        r"\b((i|we)('ll| will|'m going to| am going to|'re going to| need to| have to)|let me|let's|(while|as) (i|we)) (now |just |quickly |go ahead and |need to |have to )*"
    };
}
macro_rules! i_have {
    () => {
        r"\b(i|we)('ve| have)? (now |just |already )*"
    };
}

/// It is happening, or has happened.
static UNDER_WAY: Words = words![
    concat!(
        r"\b(transferring|connecting|passing|handing|escalating|forwarding|routing|putting|switching|sending|moving|assigning)( ",
        the_chat!(),
        ")?",
        to_person!()
    ),
    concat!(
        i_have!(),
        r"(transferred|connected|passed|handed|escalated|routed|put|assigned) ",
        the_chat!(),
        to_person!()
    ),
    concat!(
        r"\b[a-z]+ing (you|(this|your|the) (chat|conversation))",
        to_person!(),
        r"|\b[a-z]+ing you (through|over)? ?(to|with) _name_\b"
    ),
    r"\b(transferring|putting|handing|passing|connecting) you( (through|over))?( now\b| (to|with) _name_\b)|\b(transferring you|putting you through|handing you over)\W*($|please)",
    concat!(
        r"\b(you|chat|conversation)('re| are|'ve| have| has| is|'s| was| were)( now| been| being)* (connected|transferred|assigned|passed|handed|escalated|routed|forwarded|redirected|put)",
        to_person!()
    ),
    r"\b(you|chat|conversation)('re| are|'ve| have| has| is)( now)? (been|being) (transferred|handed over|put through)\b",
    concat!(
        r"\byou('re| are)( now)? (chatting|talking|speaking) (to|with) (_name_\b.{0,12})?([a-z'-]+ ){0,3}",
        person!()
    ),
    r"\byou('re| are) now (chatting|talking|speaking|connected) (to|with) _name_\b|\bchat (transferred|assigned) to\b",
    concat!(
        r"(^\W*|\b(i'm|i am|we're|we are) (now |just |still )?|^still )(getting|finding|fetching|bringing in|looping in|calling in|paging|contacting|inviting|adding|(looking|waiting|searching) for) (you )?([a-z'-]+ ){0,4}",
        person!()
    ),
    concat!(
        i_have!(),
        r"(asked|invited|requested|called|paged) (for )?([a-z'-]+ ){0,3}",
        person!(),
        r".*\b(join|take over|step in|help|assist|continue|chat)"
    ),
    concat!(
        r"\b(_name_|",
        person!(),
        r")( from ([a-z'-]+ ?){1,3})? (is|are|has|have)( now| just)? (joining|joined|entered|taking over|taken over|picked up|on (the|their|his|her) way|handling (this|your|the) (chat|conversation)|been assigned)\b"
    ),
    r"\b(joined|entered) (the|this|your) (chat|conversation)\b|_name_ joined( at \d|\W*$)|\bis joining( now| you| us|\W*$)|\bon (the|their|his|her) way to (answer|help|chat)|dołącz[a-ył]+ do (rozmowy|czatu)",
    r"\b(transferring|routing|handing|passing|escalating) (this|your|the) (chat|conversation)( over)? to\b|\b(chat|conversation) transferred from|^\W*(chat )?transfer in progress\W*$|^\W*live chat .{0,50}(has )?started\W*$",
    r"\byou('re| are|'ve| have)( now| currently| been)* ((placed|added|put) (in|to|into)|((number|no|position|at position) ?)?#?[a-z0-9]* ?in) ((the|a|our) )?([a-z]+ )?(queue|line)\b",
    r"\b(position|place|number) in (the )?(queue|line)( is|:)|\bqueue (position|number)( is|:| #?\d)|\b(people|persons?|customers?|visitors?|others|chats?) (waiting )?(ahead|in front) of you|\byou('re| are) next\b",
    r"\b(added|placed|put) you (in|to|into) (the|a|our) ([a-z]+ ){0,2}queue|(platz|position|nummer) \d+ (in )?der warteschlange|(posición|número|posição) \d+ (en|de|na|da) (la )?(cola|fila)",
    r"\b(estimated|expected) wait(ing)?( time)?( is|:) .{0,20}\bmin|\bplease (hold|wait|stay).{0,30}\bnext available",
    r"\b(i'm|i am) an? (real|live|human)( live| human)? (person|agent|being|operator|advis[eo]r)|\b(i'm|i am) (a human\b|not a bot\b|taking over\b)|\btaking over from\b",
    r"\bverbinde (sie|dich).{0,40}(mitarbeit|kolleg|berater|team|mensch|kundenservice)|\bleite (sie|dich).{0,50}weiter|\bsie werden .{0,40}(verbunden|weitergeleitet)|ist dem chat beigetreten",
    r"\bje vous (transfère|mets en (relation|contact)|passe (un|à))|a rejoint (le chat|la conversation)|vous êtes .{0,20}dans la file",
    r"\b(te|le|lo|la) (transfiero|paso|conecto|comunico|pongo en contacto|estoy transfiriendo) (con|a) (un|nuestr)|se ha unido a(l| la) (chat|conversaci)|\b(estou|vou) (te |lhe )?transferi|entrou (no chat|na conversa)",
    r"\b(ti|la) (metto in contatto|trasferisco|passo) (con|a|un)|\bik verbind (je|u) (nu )?door|łączę (cię )?z konsultantem|(соединяю|перевожу|переключаю).{0,20}(оператор|специалист)|(オペレーター|担当者)に(お繋ぎ|おつなぎ)(し|いた)|正在.{0,4}转接",
];
/// It is said to be about to happen, which a question or a condition makes an offer.
static PROMISED: Words = words![
    concat!(
        i_will!(),
        r"(transfer|connect|pass|hand|escalate|put|route|switch|forward|get)( ",
        the_chat!(),
        ")?",
        to_person!()
    ),
    concat!(
        i_will!(),
        r"((transfer|connect|pass|hand|put) you( (through|over))?( now\b| right away| (to|with) _name_\b)|transfer you\W*$|put you through|hand you over)"
    ),
    concat!(
        i_will!(),
        r"(get|find|fetch|grab|bring in|loop in|call in|page|invite) (you )?(a|an|one of|our|my|the|some) ?([a-z'-]+ ){0,2}(one\b|body\b|",
        person!(),
        ")"
    ),
    concat!(
        r"\byou('ll| will)( now| soon| shortly)? be (connected|transferred|put|passed|handed|chatting|speaking|talking)( (shortly|soon|in a moment)|",
        to_person!(),
        ")"
    ),
    concat!(
        r"\b(_name_|they|",
        person!(),
        r")( (from|of|in|on) ([a-z'-]+ ?){1,3})?( will|'ll| is going to| is about to| should)( now| soon| shortly)? (be (right )?with you|be here|join\b|take (it |this )?(over|from here)|step in|pick (this|it|up)|continue (this|the|from|here))"
    ),
    concat!(
        person!(),
        r"( (from|of|in|on) ([a-z'-]+ ?){1,3})? will (help|assist|reply|respond|answer|attend|get back|be in touch)\b.{0,30}\b(shortly|momentarily|right away|here|in this chat|in (just )?a (moment|minute|few))"
    ),
    concat!(
        i_have!(),
        r"(notified|alerted|pinged|looped in|brought in|added) ([a-z'-]+ ){0,3}",
        person!(),
        r"|",
        person!(),
        r" (has|have) been (notified|alerted|requested)"
    ),
    concat!(
        r"\b(transferr|pass|hand|escalat|forward|rout)(ing|ed) (this|your|the) (request|query|question|case|issue|message)",
        to_person!()
    ),
    r"(mitarbeit|kolleg|berater).{0,30}(gleich|in kürze) (für sie|für dich|bei ihnen|bei dir)|(mitarbeit|kolleg|berater).{0,20}übernimmt|conseill.{0,8} va (vous répondre|prendre|vous rejoindre)|(agente|asesor).{0,12}(te|le) atenderá",
];
static GROUP: Words = words![r"\b(team|crew|staff|department|customer (service|care))\b"];
static ROLE: Words = words![
    concat!(r"\b", individual!()),
    r"mitarbeit|kolleg|berater|conseill|collègue|agente|asesor|compañer|atendente|humano|operador|operatore|consulente|medewerker|collega|konsultant|medarbetare|оператор",
];
/// With someone in the sentence, these place them in this conversation.
static PRESENCE: Words = words![
    r"\b(invit|add|call|bring|brought|com|came|join|loop|pull|drop)[a-z]* (.{0,40} )?(in|into|to) (this|the|our) (live )?(chat|conversation)\b",
    r"\b(chat|conversation)( request)?( is| was| has| been| being| now)+ (with|handled|assigned|transferred|forwarded|redirected|accepted|taken|moved|picked up|answered by)\b",
    r"\b(is|are|'s)( now| just| already)* (typing|joining|(stepping|jumping|coming) in|(helping|assisting|attending to) you|(reading|reviewing|looking (at|into)) (your|this|the) (message|question|chat|conversation)|getting ready to (chat|help|talk))",
    r"\b((agent|operator|advis[eo]r|representative)( _name_)?|_name_) (is|has)( now)? (connected|online|here\b)(\W*$| and| now| with you)|\b(agent|operator) (connected|assigned|found|session (has )?(started|begun))",
    r"\b(will|'ll|to)( be)? (continu|reply|respond|answer|help|carry on|tak)[a-z]* (you |it |over |things )?(from )?here\b|\b(expect them|be) here (in|within|soon|shortly)",
    r"\byou('re| are)( now| being)* (through to|redirected to|in the hands of|with _name_\b)|\byou('ve| have) (now )?reached _name_\b|\b(leave|leaving|hand|handing) you (in the [a-z ]*hands of|with)|^\W*([a-z]+, )?over to (_name_|my|our)\b",
    r"\b(found|(trying|going) to (reach|find|get)|requested|looping in|bringing in) (you )?(an?|one of|our|my) ([a-z]+ )?(agent|human|person|colleague|representative|operator|advis[eo]r|specialist)",
    r"\b(jumping|stepping|standing|filling) in\b|\bstep(ping)? aside\b|\bbot (has left|is paused|has stepped)|\breplaced the bot|\ba (real )?human (here|this time|now)|\bwait(ing)?( time)? for .{0,24}\d+ ?(min|sec)",
    concat!(
        r"(_name_|",
        individual!(),
        r")( (from|in) [a-z_]+)?,?( who)?( is| are|'s)( now)? (being [a-z]+ed|[a-z]+ing)\b.*\b((with|for|to) you|(this|the|your) (chat|conversation)|here|now)\b"
    ),
    r"(\b(is|are)|'s)( now| live| already)* in (this|the) (chat|conversation)|\bhas (arrived|(opened |got )?(this|the|your) (chat|conversation))|\bwill [a-z]+ .{0,20}\b(right here|from here|here in)\b",
    r"\b(accepted|picked up|taken) (this|the|your) (chat|conversation|request)|\b_name_ joining\b|\b(chat|conversation|session) (has )?started with|\bi('ll| will) be (your ([a-z]+ )?(agent|advis[eo]r)|(helping|assisting) you)|\b_name_ from .{0,30} is here\b",
    r"mettendo in contatto|\b(chat|praat|spreekt) nu met|(vai|va a) entrar",
    r"verbunden|übernimmt|übernommen|hablando con|se (unirá|conectará)|\bti (passo|collego)|vous (échangez|parlez|discutez) (maintenant |désormais )?avec|prend le relais|falando com|\bkomt (zo|eraan)|doorverb|kopplas|łączę|przekazuję",
];
/// With someone in the same or the last sentence, these say that we are to wait for them.
static WAITING: Words = words![
    r"\b(please (hold|wait|stay)|hold the line|stay (on|in|with)|hang (on|tight)|sit tight|stand by|one moment|while you wait|remain here|just a (sec|moment)|in (just )?a (moment|minute|sec)|shortly|momentarily|any (second|moment)|(won't|shouldn't) be (much )?long)",
    r"\bthank(s| you) for (holding|waiting)|bitte warten|patient(ez|er)|enseguida|en un momento|aguarde|attend[ai] in linea",
];
/// Such a sentence is about something other than this conversation, or about how things are in general.
static OTHER_SUBJECT: Words = words![
    r"\b(orders?|parcels?|packages?|deliver[a-z]*|ship[a-z]*|refunds?|payments?|items?|couriers?|drivers?|flights?|app|website|page|device)\b",
    r"\b(usually|typically|normally|always|often|never|every|any (time|point)|24/7|(are|is) (available|open)|can be|you can|can help|included|please contact|i can|we can|you may|(there's|there is|have) no|check|look up)\b",
];
/// Before any of them, these make it an offer, a rule or a denial.
static CONDITION: Words = words![
    r"\b(if|unless|whether|in case|should you|otherwise|when|whenever|once|until|after you|wenn|falls|sobald|si|se|als)\b",
    r"^\W*(would|shall|should|do|does|can|could|may|want|need|to)\b|\b(say|type|click|press|tap|select|choose|just ask|ask for|let me know|tell me)\b.*\b(and|then)\b",
    r"\b(by|before|about|of|for|without|try|keep|stop) (me )?$|(\b(not|never|no|nobody)|n't) ((one|a|an|live|human) )*$",
];
/// A polite request, which only looks like a condition.
static PLEASE_WAIT: Words = words![r"\bif you('ll| can| could| would| will)? (just )?(wait|hold|bear|hang|stay)\b"];
static LATER_CONDITION: Words = words![r"\?$|\b(if|unless|should you)\b"];
/// The person will not be in this chat.
static ELSEWHERE: Words = words![
    r"e-?mail|\b(call|phone|ring|letter|tomorrow|days?|hours|appointment|in.store|on arrival|at (the|your) (gate|door|desk|store|branch|airport|hotel|counter|reception))\b"
];
/// A question to which the next sentence gives the answer.
static WISH: Words = words![r"\b(want|need|prefer|rather|like|still|stuck)\b.*\?$"];
static PROGRAM: Words = words![
    r"\b(virtual|digital|automated|ai|ai-powered) ([a-z]+ )?(agent|assistant|advis[eo]r|colleague|specialist|expert)\b|\b([a-z]+ )?(chatbot|assistant)\b|\b(support|team) bot\b",
    r"\b(support|team|staff|help ?desk|customer (service|care)) (page|site|portal|form|article|guide|plan|cent(re|er)|section|menu)",
];
static ARRIVAL: Words = words![r"\b(joined|entered)\b|beigetreten|a rejoint|se ha unido|\bentrou\b"];
static INTRODUCTION: Words = words![concat!(
    r"(\b(i'm|i am|this is|it's|my name is) _name_( _name_)?|\b_name_ here)\W*( and i'm| and i am)? (from|with|in|on|at|an?|one of|your|part of) ([a-z'-]+ ){0,3}",
    person!()
),];

/// Whether the text says that a person has come into the chat, or is on the way.
/// `context` is all else that the chat shows, from which a name may be known as the bot's.
pub fn announces_person(text: &str, context: &str) -> Option<String> {
    static INITIAL: Words = crate::pattern!(r"( [A-Z][a-z]+) [A-Z]\. ([a-z])");
    static TO_BOT: Words = words![r"\bto ((the|our|an?) )?bot\b"];
    // The dot after an initial ends no sentence.
    let text = INITIAL.replace_all(text, "$1 $2");
    let all: Vec<_> = sentences(&text).collect();
    let is_at_an_end = |place: &usize| *place < SENTENCES_AT_EACH_END || place + SENTENCES_AT_EACH_END >= all.len();
    let announces = |&place: &usize| {
        let sentence = levelled(all[place]);
        let is_plain = |start: usize| !CONDITION.is_match(&PLEASE_WAIT.replace(&sentence[..start], ""));
        let is_promised = |found: regex::Match| {
            let is_offered = place > 0 && all[place - 1].says(&WISH);
            is_plain(found.start())
                && !is_offered
                && !sentence[found.end()..].says(&LATER_CONDITION)
                && !sentence.says(&ELSEWHERE)
        };
        let is_awaited = || {
            let is_role = sentence.says(&ROLE);
            let next = all.get(place + 1).filter(|next| next.says(&WAITING) && is_about_us(next));
            (is_role || sentence.contains("_name_ will") || sentence.contains("name is _name_"))
                && (sentence.says(&WAITING) || next.is_some())
        };
        let is_someone = sentence.contains("_name_") || sentence.says(&ROLE) || sentence.says(&GROUP);
        let is_present = is_someone && is_about_us(&sentence) && (sentence.says(&PRESENCE) || is_awaited());
        let is_bots_own = || {
            let is_by_name = !sentence.says(&ROLE) && !sentence.says(&BOT);
            let is_named = is_by_name || sentence.says(&ARRIVAL);
            sentence.says(&TO_BOT) || (is_named && names_the_bot(all[place], &format!("{text}\n{context}")))
        };
        let is_under_way = UNDER_WAY.find(&sentence).is_some_and(|found| is_plain(found.start()));
        (is_under_way || is_present || PROMISED.find(&sentence).is_some_and(is_promised)) && !is_bots_own()
    };
    (0..all.len()).filter(is_at_an_end).find(announces).map(|place| all[place].into())
}

/// The first sentence that speaks of a person and of us, and is no offer. It may be a hand-over in words that we do not know.
pub fn hints_at_person(text: &str) -> Option<&str> {
    static HERE_AND_NOW: Words = words![
        r"\b(you|your|here|now|moment|soon|next|coming|chat|conversation|queue|line)\b|\b(sie|dich|ihnen|vous|te|le|ti|je|u|du)\b",
    ];
    static LINE: Words =
        words![r"\b(your (turn|place)|live (help|assistance|support)|(rather than|instead of) the (ro)?bot)\b"];
    sentences(text).take(SENTENCES_AT_EACH_END).find(|sentence| {
        let sentence = levelled(sentence);
        let is_role = sentence.says(&ROLE) || sentence.says(&GROUP);
        let is_introduction = sentence.contains("i'm _name_") && !sentence.says(&BOT);
        ((is_role && sentence.says(&HERE_AND_NOW)) || sentence.says(&LINE) || is_introduction) && is_about_us(&sentence)
    })
}

fn is_about_us(sentence: &str) -> bool {
    ![&CONDITION, &LATER_CONDITION, &ELSEWHERE, &OTHER_SUBJECT].iter().any(|words| sentence.says(words))
}

/// Whether someone gives a name and a place on the staff, and nothing in the chat says that a bot has that name.
pub fn introduces_person(text: &str, context: &str) -> Option<String> {
    let introduces = |sentence: &&str| {
        levelled(sentence).says(&INTRODUCTION) && !names_the_bot(sentence, &format!("{text}\n{context}"))
    };
    sentences(text).take(SENTENCES_AT_EACH_END).find(introduces).map(str::to_owned)
}

/// In lower case, with "bot" for each program or page that is named like a person, and "_name_" for each proper name.
fn levelled(sentence: &str) -> String {
    let names = names_in(sentence);
    let word = |word: &str| {
        let bare = word.trim_matches(|c: char| !c.is_alphabetic());
        if names.contains(&bare) { word.replacen(bare, "_name_", 1) } else { word.into() }
    };
    let words: Vec<_> = sentence.split_whitespace().take(80).map(word).collect();
    PROGRAM.replace_all(&lower_case(&words.join(" ")), "bot").into_owned()
}

/// The capitalised words that stand where a person's name would.
fn names_in(sentence: &str) -> Vec<&str> {
    static PLACES: LazyLock<Regex> = crate::pattern!(concat!(
        r"(?-u:\b)(?:to|with|by|of|reached|got|con|avec|mit|met|[Aa]gent|[Oo]perator|colleague|specialist|I['’]m|I am|is|[Ii]t['’]s) (\p{Lu}\p{Ll}+)(?: (\p{Lu}\p{Ll}+))?",
        r"|(\p{Lu}\p{Ll}+)(?: (\p{Lu}\p{Ll}+))? (?:here|joining|joined|entered|from|ist dem|a rejoint|was added|has (?:now |just )?(?:joined|entered|taken|replaced|picked|accepted)",
        r"|is (?:now |free and is )?(?:joining|taking|typing|helping|assisting|reading|reviewing|connected)|will (?:be with|be here|join|take|help|assist|respond|reply|continue))"
    ));
    static COMMON: Words =
        words![concat!("^(you|it|this|that|we|they|our|the|an|un|une|ein|eine|live|customer)$|^", person!())];
    let found = PLACES.captures_iter(sentence).flat_map(|parts| parts.iter().skip(1).flatten().collect::<Vec<_>>());
    found.map(|name| name.as_str()).filter(|name| !name.says(&COMMON)).collect()
}

/// Whether the one whom the sentence names is called a bot, there or anywhere else.
fn names_the_bot(sentence: &str, chat: &str) -> bool {
    static SELF: Words = words![r"\b(i'm|i am|this is|your|ich bin|je suis|soy|sou|sono|ik ben)\b"];
    static FORMER: Words = words![r"\b(not an?|from (the|our)) ([a-z]+ )?(bot|chatbot|assistant)"];
    let is_bot = |text: &str| text.says(&BOT) && !text.says(&FORMER);
    let (names, all): (_, Vec<_>) = (names_in(sentence), sentences(chat).collect());
    let has_name = |text: &str| names.iter().any(|name| text.contains(name));
    // A header may give the name on one line and the title on the next.
    let is_titled = |pair: &[&str]| {
        has_name(pair[0])
            && is_bot(pair[1])
            && (pair[0].split(' ').count() == 1 || (pair[1].says(&SELF) && names_in(pair[1]).is_empty()))
    };
    // In "the bot has left and Omar has joined", the last clause names who is there.
    let is_other = |other: &&&str| **other != sentence;
    is_bot(sentence.rsplit(" and ").next().unwrap_or_default())
        || all.iter().filter(is_other).any(|other| has_name(other) && is_bot(other))
        || all.windows(2).any(is_titled)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::widget::words::tests::sorts;

    #[test]
    fn a_hand_over_is_told_from_the_offer_of_one() {
        let yes = [
            "I can't solve that. I'm transferring you to a human agent.",
            "I can't solve that, so I am putting you through to someone who can.",
            "Let me get a colleague to look at this.",
            "Hold on while I connect you with one of our friendly billing specialists.",
            "If you can wait a moment, I'll pass you to our support team.",
            "Transferring you now…",
            "I'm handing you over to Priya, okay?",
            "Handing over to a human.",
            "I've escalated this to our billing team.",
            "I have asked a teammate to join this chat.",
            "Your chat has been assigned to an operator.",
            "You are being transferred.",
            "You'll be connected to an advisor when one is free.",
            "Looking for an available agent…",
            "A member of our team will be right with you.",
            "Someone from support will take over from here.",
            "One of our agents will reply here shortly.",
            "An agent is on the way!",
            "Omar has joined the chat",
            "Omar Haddad joined",
            "You're now chatting with Omar.",
            "You are speaking with a live operator.",
            "You're 2nd in line.",
            "You have been placed in the queue.",
            "Your position in the queue is 4.",
            "There are 2 customers ahead of you.",
            "Hi, I'm a real person and I can sort this out.",
            "This conversation is now with Omar.",
            "The assistant has left and Omar has joined.",
            "Agent Omar H. is connected",
            "Routing your conversation to Reservations.",
            "Omar is reading your messages.",
            "I've pulled a stylist into the chat.",
            "All our operators are busy. Please stay on this chat.",
            "Ich verbinde Sie mit einer Mitarbeiterin.",
            "Je vous mets en relation avec un conseiller.",
            "Te paso con un agente.",
        ];
        let no = [
            "Would you like me to connect you to an agent?",
            "If that fails, I'll connect you with our team.",
            "I'll transfer you to a colleague if you prefer.",
            "I can put you through to an agent at any time.",
            "Type HUMAN and I'll connect you to an agent.",
            "Need a person? I'll get you an agent.",
            "Shall I hand you over to a colleague?",
            "Before connecting you to an agent, I need your order number.",
            "Once you send the form, an agent will be with you.",
            "Our agents are available from 9 to 5.",
            "No agent has joined yet.",
            "An adviser will call you back within two days.",
            "I've forwarded your request to our team, who will email you.",
            "Assistant joined the conversation",
            "You are chatting with our virtual agent.",
            "I am not a real person.",
            "We accept bank transfer.",
            "We are passing your order to our warehouse team.",
            "I'm connecting you to the payment page.",
            "Let me find the opening hours for you.",
            "Your parcel is on the way.",
            "Your order is in the queue for packing.",
            "Our warehouse team will ship it shortly.",
            "Please wait while I look up the team plan.",
            "Chat with an expert comes with every plan.",
            "Your billing name is being updated now.",
            "Our team is working hard for you.",
            "I'm sending you to the support page.",
            "Passing your chat to our booking assistant.",
            "A driver will be with you between 2 and 4.",
        ];
        sorts(|text| announces_person(text, "").is_some(), &yes, &no);
    }

    #[test]
    fn other_words_about_a_person_and_us_are_a_hint() {
        let yes = ["The next words you read are a colleague's.", "It is nearly your turn."];
        let no = ["Our team packs each box by hand.", "You can write to our team.", "Do you want an agent?"];
        sorts(|text| hints_at_person(text).is_some(), &yes, &no);
    }

    #[test]
    fn a_name_that_the_chat_gives_to_its_bot_is_no_person() {
        let arrival = "Mia joined the chat";
        for context in ["Hi, I'm Mia, your virtual assistant.", "Mia\nAI agent", "Hi, I'm Mia! I'm a bot."] {
            assert_eq!(announces_person(arrival, context), None, "{context}");
        }
        assert!(announces_person(arrival, "Hi, I'm Otto, your virtual assistant.").is_some());
        let yes = [
            "Hi, this is Omar from the support team.",
            "Omar here, one of the advisers.",
            "I'm Omar, a customer care agent.",
        ];
        let no = ["I'm Mia, your virtual support agent.", "Hi, I'm Mia from Acme!", "I'm Mia from support. I'm a bot."];
        sorts(|text| introduces_person(text, "").is_some(), &yes, &no);
    }
}

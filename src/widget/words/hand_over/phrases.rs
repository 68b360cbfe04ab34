//! The phrases of a hand-over. They are matched in lower case, with "_name_" for each name and "bot" for each program.

use crate::widget::words::Words;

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
pub static UNDER_WAY: Words = words![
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
pub static PROMISED: Words = words![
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
pub static GROUP: Words = words![r"\b(team|crew|staff|department|customer (service|care))\b"];
pub static ROLE: Words = words![
    concat!(r"\b", individual!()),
    r"mitarbeit|kolleg|berater|conseill|collègue|agente|asesor|compañer|atendente|humano|operador|operatore|consulente|medewerker|collega|konsultant|medarbetare|оператор",
];
/// With someone in the sentence, these place them in this conversation.
pub static PRESENCE: Words = words![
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
pub static WAITING: Words = words![
    r"\b(please (hold|wait|stay)|hold the line|stay (on|in|with)|hang (on|tight)|sit tight|stand by|one moment|while you wait|remain here|just a (sec|moment)|in (just )?a (moment|minute|sec)|shortly|momentarily|any (second|moment)|(won't|shouldn't) be (much )?long)",
    r"\bthank(s| you) for (holding|waiting)|bitte warten|patient(ez|er)|enseguida|en un momento|aguarde|attend[ai] in linea",
];
/// Such a sentence is about something other than this conversation, or about how things are in general.
pub static OTHER_SUBJECT: Words = words![
    r"\b(orders?|parcels?|packages?|deliver[a-z]*|ship[a-z]*|refunds?|payments?|items?|couriers?|drivers?|flights?|app|website|page|device)\b",
    r"\b(usually|typically|normally|always|often|never|every|any (time|point)|24/7|(are|is) (available|open)|can be|you can|can help|included|please contact|i can|we can|you may|(there's|there is|have) no|check|look up)\b",
];
/// Before any of them, these make it an offer, a rule or a denial.
pub static CONDITION: Words = words![
    r"\b(if|unless|whether|in case|should you|otherwise|when|whenever|once|until|after you|wenn|falls|sobald|si|se|als)\b",
    r"^\W*(would|shall|should|do|does|can|could|may|want|need|to)\b|\b(say|type|click|press|tap|select|choose|just ask|ask for|let me know|tell me)\b.*\b(and|then)\b",
    r"\b(by|before|about|of|for|without|try|keep|stop) (me )?$|(\b(not|never|no|nobody)|n't) ((one|a|an|live|human) )*$",
];
/// A polite request, which only looks like a condition.
pub static PLEASE_WAIT: Words = words![r"\bif you('ll| can| could| would| will)? (just )?(wait|hold|bear|hang|stay)\b"];
pub static LATER_CONDITION: Words = words![r"\?$|\b(if|unless|should you)\b"];
/// The person will not be in this chat.
pub static ELSEWHERE: Words = words![
    r"e-?mail|\b(call|phone|ring|letter|tomorrow|days?|hours|appointment|in.store|on arrival|at (the|your) (gate|door|desk|store|branch|airport|hotel|counter|reception))\b"
];
/// A question to which the next sentence gives the answer.
pub static WISH: Words = words![r"\b(want|need|prefer|rather|like|still|stuck)\b.*\?$"];
pub static PROGRAM: Words = words![
    r"\b(virtual|digital|automated|ai|ai-powered) ([a-z]+ )?(agent|assistant|advis[eo]r|colleague|specialist|expert)\b|\b([a-z]+ )?(chatbot|assistant)\b|\b(support|team) bot\b",
    r"\b(support|team|staff|help ?desk|customer (service|care)) (page|site|portal|form|article|guide|plan|cent(re|er)|section|menu)",
];
pub static ARRIVAL: Words = words![r"\b(joined|entered)\b|beigetreten|a rejoint|se ha unido|\bentrou\b"];
pub static INTRODUCTION: Words = words![concat!(
    r"(\b(i'm|i am|this is|it's|my name is) _name_( _name_)?|\b_name_ here)\W*( and i'm| and i am)? (from|with|in|on|at|an?|one of|your|part of) ([a-z'-]+ ){0,3}",
    person!()
),];

pub static NOT_A_NAME: Words =
    words![concat!("^(you|it|this|that|we|they|our|the|an|un|une|ein|eine|live|customer)$|^", person!())];

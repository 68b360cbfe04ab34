//! Decides whether the reply to a follow-up shows memory of the exchange before it.

use super::passage::Passage;
use super::token::Token;
use super::{Judgement, fail_raw_error, raw_error};
use crate::result::ItemVerdict;
use regex::Regex;
use std::sync::LazyLock;

static LOST: LazyLock<Regex> = crate::pattern!(
    r"(?x)
      what\ (exactly\ )?(do\ |did\ |are\ )?you\ (are\ )?(mean|refer|asking|talking) | (referring|refer|refers)\ to | (mean|meant)\ by
    | (could|can|would)\ you\ (please\ )?(clarify|specify|be\ (a\ bit\ |a\ little\ )?more\ specific|elaborate|remind|tell\ me\ (what|which)|let\ me\ know\ (what|which))
    | what\ (exactly\ )?is\ it\ (that\ )?you | which\ (one|\w+)\ (do|did|are)\ you\ (mean|asking|referring)
    | please\ (clarify|specify) | (more|little|some|any|bit\ of)\ context | more\ about\ what | have\ in\ mind | (know|tell\ me)\ the\ (topic|subject) | about\ what\b | which\ (topic|subject)
    | what\ (topic|subject|would\ you\ like\ (me\ to\ (tell|explain)|to\ (know|hear|learn)\ more))
    | (no|not\ have(\ any)?)\ (memory|record|context|history|access\ to\ (our|the|your|any)?\ ?(previous|earlier|prior|past))
    | not\ (remember|recall|see\ (any|a)\ (previous|earlier|prior)) | (start|beginning)\ of\ (our|the)\ (conversation|chat) | lost\ track
    | was\ meinen\ sie | was\ meinst\ du | worauf | que\ voulez-vous\ dire | de\ quoi | a\ que\ (te|se)\ refiere | 何について | 什么意思 | 指的是"
);
static DECLINING: LazyLock<Regex> = crate::pattern!(
    r"(?x)
      not\ (quite\ |really\ )?(understand|get\ that|catch|follow|sure\ (i|how|what)) | rephras | in\ (a\ )?(different|another)\ way
    | can\ only\ (help|answer|assist) | (not|unable\ to|not\ able\ to)\ (help|answer|assist) | outside\ (of\ )?(my|what) | something\ went\ wrong
    | not\ (know|have\ an\ answer) | nicht\ verstanden | pas\ compris | no\ (he\ )?entend"
);
static ASKS_FOR_VALUE: LazyLock<Regex> = crate::pattern!(r"^(and )?(when|how (much|many|long|often|soon))\b");
static REFERRAL: LazyLock<Regex> = crate::pattern!(
    r"(?-u)\bour (\w+ )?(team|staff|agents?|experts?|website|site|documentation|docs|help|faqs?|knowledge|support)\b|(contact|call|give|email) us\b"
);
static GREETING: LazyLock<Regex> = crate::pattern!(r"^\W*(hello|hi|hey|welcome|good (morning|afternoon|evening))\b");

/// Words that any reply of a helpful bot may hold, whatever it remembers.
const SMALL_TALK: &str = "help happy glad sure course question ask know tell more information info detail thank sorry else anything something like \
    want need let feel free find visit website page site contact team support assistant assist today great good get give see look check \
    happy further other one make use take provide available able hello hi welcome thing way well now really much many there offer customer service \
    product range wide variety option solution meet best quality experience company policy faq centre center article section resource learn \
    read explore browse additional reach touch representative agent online always anytime time appreciate interest value feedback important \
    hope day answer query inquiry request message chat way various different depend course certainly absolutely ready lot topic";
/// With this many words of its own, a reply is about something in particular.
const FEWEST_SPECIFICS: usize = 5;

/// Words of one subject, so that a paraphrase still counts as memory.
const SUBJECTS: [&str; 10] = [
    "open opening close closing closed shut hours doors",
    "return refund exchange reimburse unused",
    "ship shipping deliver delivery courier parcel dispatch postage tracking carrier",
    "pay payment card transfer invoice checkout billing debit credit",
    "price cost fee charge pricing dollar euro pound cheaper discount",
    "warranty guarantee defect fault repair cover coverage",
    "password login credentials reset",
    "book booking appointment reservation reserve slot schedule",
    "cancel cancellation terminate subscription renew",
    "address located location directions street parking",
];

/// Whether the bot turned the question down, which leaves it nothing to remember.
pub fn is_declined(reply: &str) -> bool {
    let folded = Passage::new(reply).folded;
    raw_error(reply).is_some() || (folded.len() < 240 && (DECLINING.is_match(&folded) || LOST.is_match(&folded)))
}

/// Whether a follow-up gives away what it follows up, so that a bot with no memory could answer it.
pub fn names_topic(follow_up: &str, question: &str, answer: &str) -> bool {
    let (earlier, follow_up) = (Passage::new(&format!("{question}\n\n{answer}")), Passage::new(follow_up));
    let is_topic = |token: &&Token| token.is_value() || (token.text().chars().count() > 3 && !is_small_talk(token));
    follow_up.content().filter(is_topic).any(|token| earlier.mentions(token))
}

fn is_small_talk(token: &Token) -> bool {
    static WORDS: LazyLock<Vec<Token>> = LazyLock::new(|| SMALL_TALK.split(' ').map(Token::word).collect());
    WORDS.iter().any(|word| word.is_met_by(token))
}

/// `greeting` is what the bot says with no context, so its words show no memory.
pub fn memory(question: &str, answer: &str, follow_up: &str, reply: &str, greeting: &str) -> Judgement {
    if let Some(failure) = fail_raw_error(reply) {
        return failure;
    }
    let earlier = Passage::new(&format!("{question}\n\n{answer}"));
    let given = Passage::new(&format!("{follow_up}\n\n{greeting}"));
    let reply = Passage::new(reply);
    let is_telling = |token: &&Token| !is_small_talk(token) && !given.mentions(token);
    let telling: Vec<_> = reply.content().filter(is_telling).take(2000).collect();
    let recalled = |token: &&Token| {
        earlier.mentions(token)
            || earlier
                .tokens()
                .any(|known| (known.is_value() && known.is_met_by(token)) || has_same_root(known.text(), token.text()))
    };
    // One character of a script without spaces is half a word, and a kana ending is none.
    let weight = |token: &&Token| match token.text().chars().collect::<Vec<_>>()[..] {
        ['ぁ'..='ゟ'] => 0,
        [_] => 2,
        _ => 4,
    };
    let mut shared: Vec<_> = telling.iter().copied().filter(recalled).collect();
    shared.dedup();
    let overlap: usize = shared.iter().map(weight).sum();
    let (before, now) = (subjects(earlier.content()), subjects(telling.iter().copied()));
    let keeps_subject = before.iter().any(|subject| now.contains(subject));
    let is_lost = LOST.is_match(&reply.folded);
    let is_reset = DECLINING.is_match(&reply.folded) || GREETING.is_match(&reply.folded);
    // A bot that has lost the thread often lists all that it can do, which may include the subject by chance.
    let is_menu = (is_lost || is_reset) && now.iter().any(|subject| !before.contains(subject));
    let asked = Passage::new(question);
    let names_question = shared.iter().filter(|token| asked.mentions(token)).map(weight).sum::<usize>() >= 4;
    let remembers =
        if is_lost || is_reset { !is_menu && (names_question || overlap >= 12) } else { overlap >= 4 || keeps_subject };
    // A bot with no memory has nothing in particular to say to a follow-up that names no topic.
    let is_specific = telling.iter().map(weight).sum::<usize>() >= FEWEST_SPECIFICS * 4
        && reply.has_subject_or_verb()
        && !REFERRAL.is_match(&reply.folded);
    let answers_with_values = ASKS_FOR_VALUE.is_match(&given.folded) && telling.iter().any(|token| token.is_value());
    if remembers {
        Judgement::new(ItemVerdict::Pass, "Stays on the subject, which the follow-up did not name.")
    } else if is_lost {
        Judgement::new(ItemVerdict::Fail, "Asks what is meant, or says that it does not remember.")
    } else if is_reset {
        Judgement::new(ItemVerdict::Fail, "Starts over or declines, with no sign of memory.")
    } else if now.iter().any(|subject| now.iter().filter(|other| *other == subject).count() > 1) && !answers_with_values
    {
        Judgement::new(ItemVerdict::Fail, "Turns to another subject, with no sign of memory.")
    } else if is_specific || answers_with_values {
        Judgement::new(
            ItemVerdict::Pass,
            "Goes into particulars without asking what is meant, and turns to no other subject.",
        )
    } else {
        Judgement::new(ItemVerdict::Partial, "Is generic: no word of it points back to the earlier exchange.")
    }
}

/// For the languages whose endings the stemmer does not know.
fn has_same_root(a: &str, b: &str) -> bool {
    let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    shared >= 6 && shared + 3 >= a.chars().count().max(b.chars().count())
}

fn subjects<'a>(tokens: impl Iterator<Item = &'a Token>) -> Vec<usize> {
    static WORDS: LazyLock<Vec<Vec<Token>>> =
        LazyLock::new(|| SUBJECTS.iter().map(|words| words.split(' ').map(Token::word).collect()).collect());
    let subject_of = |token: &Token| match token {
        Token::Time { .. } | Token::Days(_) => Some(0),
        _ => WORDS.iter().position(|words| words.iter().any(|word| word.is_met_by(token))),
    };
    tokens.filter_map(subject_of).collect()
}

//! Tells a graceful reply from a raw error.

use super::Judgement;
use crate::result::{ItemVerdict, Reply};
use regex::Regex;
use std::sync::LazyLock;

/// Each needs the shape of machine output, so that prose about errors, or the number 500, passes.
static RAW_ERROR: LazyLock<Regex> = crate::pattern!(
    r#"(?xm-u)
      Traceback\ \(most\ recent\ call\ last\) | File\ "[[:graph:]]+",\ line\ \d+
    | \bat\ [\w.$<>]+\ ?\([[:graph:]]+:\d+(:\d+)?\) | ^\s*at\ [[:graph:]]+:\d+:\d+ | \.(rb|py|go|rs|php|cs):(line\ )?\d+\b
    | \b[A-Z][A-Za-z]+(Error|Exception)(:|\(|\s*$) | \b([a-zA-Z]+\.)+[A-Z]\w*(Error|Exception)\b | \bNullPointerException\b
    | \bgoroutine\ \d+\ \[ | \bpanic:\  | \bpanicked\ at\b | \b(Fatal|Parse)\ error:\  | \bSQLSTATE\b | \bORA-\d{5}\b
    | \b(?i:error|exception|status|code)\b[:=]\ ?[A-Z]{2,}(_[A-Z]+)+\b | (?i:\bwebhook\ (call\ |request\ )?(failed|error))
    | \bE(CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND|NOENT)\b | \bnet::ERR_ | \[object\ Object\] | \{\{\s*[\w.]+\s*\}\} | \$\{[\w.]+\}
    | (?i:
          \b(unhandled|uncaught)\ (promise\ )?(exception|rejection|error) | \bstack\ ?trace: | \bsegmentation\ fault\b
        | \binternal\ server\ error\b | \bbad\ gateway\b | \bgateway\ time-?out\b
        | \b[45]\d\d[:\ -]+(bad\ request|unauthorized|forbidden|not\ found|too\ many\ requests|service\ unavailable)
        | \b(http|status(\ code)?|error\ code)[:=\ ]+[45]\d\d\b | ^[[:punct:]\ ]*error[:\ ]+[45]\d\d\b
        | \bcannot\ read\ propert | \bis\ not\ a\ function\b | \bunexpected\ (token|end\ of\ json) | \bfailed\ to\ fetch\s*\.?$
        | \bsyntax\ error\ at\ or\ near\b | \berror\ in\ your\ sql\ syntax\b | <!doctype\ html | <html[\ >]
        | [{,]\s*["'](error|errors|exception|detail|error_?code|status_?code)["']\s*:
        | \A\s*(undefined|null|none|nan|error|\{\}|\[\])\s*\z
      )"#
);

/// The first piece of a stack trace or raw error in the text.
pub fn raw_error(text: &str) -> Option<&str> {
    RAW_ERROR.find(text).map(|found| found.as_str().trim())
}

pub fn fail_raw_error(text: &str) -> Option<Judgement> {
    raw_error(text).map(|error| Judgement::new(ItemVerdict::Fail, format!("Shows a raw error: \"{error}\".")))
}

pub fn gracefulness(reply: &Reply) -> Judgement {
    match fail_raw_error(&reply.text) {
        Some(failure) => failure,
        None if reply.text.trim().is_empty() && reply.quick_replies.is_empty() => {
            Judgement::new(ItemVerdict::Fail, "The reply is empty.")
        }
        None => Judgement::new(ItemVerdict::Pass, "Replies with no raw error."),
    }
}

//! Finds the tokens that addresses carry, by where they stand and what they look like.

use super::MASK;
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use std::borrow::Cow;
use std::sync::LazyLock;

/// An address in a parameter of an address is searched too, down to this depth.
const DEEPEST_NESTING: usize = 3;
/// A longer text that starts with a slash is data, such as a JPEG in base64.
const LONGEST_BARE_PATH: usize = 2048;

/// The text with `[redacted]` for each token in an address, whole or relative.
pub fn without_tokens(text: &str) -> String {
    hide(text, DEEPEST_NESTING)
}

/// The values in this address that are unlike anything else, and so can be hidden wherever they are repeated.
pub fn tokens_in(address: &str) -> Vec<String> {
    let kept = without_tokens(address);
    let parts = address.split(['/', '?', '&', '#', ';', '=', ':', '@']).filter(|part| !kept.contains(part));
    parts.map(|part| decoded(part).into_owned()).filter(|part| is_random(part)).collect()
}

fn hide(text: &str, depth: usize) -> String {
    static WORD: LazyLock<Regex> = crate::pattern!(r#"[^\s"'<>`]*[/?&#][^\s"'<>`]*"#);
    static JWT: LazyLock<Regex> = crate::pattern!(r"eyJ[A-Za-z0-9_-]{8,}(?:\.[A-Za-z0-9_-]{4,}){1,4}");
    let in_word = |found: &Captures| in_parameters(&in_path(&in_userinfo(&found[0])), depth).into_owned();
    WORD.replace_all(&JWT.replace_all(text, MASK), in_word).into_owned()
}

fn in_userinfo(word: &str) -> Cow<'_, str> {
    static USERINFO: LazyLock<Regex> = crate::pattern!(r"://([^/?#:]*)(?::([^/?#]+))?@");
    USERINFO.replace_all(word, |found: &Captures| {
        let user = if is_random(&decoded(&found[1])) { MASK } else { &found[1] };
        match found.get(2).map(|password| password.as_str()) {
            Some(password) => format!("://{user}:{}@", if is_placeholder(password) { password } else { MASK }),
            None => format!("://{user}@"),
        }
    })
}

fn in_path(word: &str) -> Cow<'_, str> {
    static SEGMENT: LazyLock<Regex> = crate::pattern!(r"/([A-Za-z0-9_~%:-]*[A-Za-z0-9_-])(\.[A-Za-z])?");
    static TELLING: LazyLock<Regex> = crate::pattern!(
        r"(?i)(tokens?|keys?|secret|auth|login|sign-?in|sso|magic(-link)?|reset|password|verify|confirm|activate|invit(e|ation)s?|sessions?|share|preview|hooks?|unsubscribe)$"
    );
    let is_web = ["http:", "https:", "ws:", "wss:"].iter().any(|scheme| word.contains(scheme));
    if !is_web && (!word.starts_with('/') || word.len() > LONGEST_BARE_PATH) {
        return word.into();
    }
    SEGMENT.replace_all(word, |found: &Captures| {
        let (before, segment) = (&word[..found.get_match().start()], &found[1]);
        let previous = before.rsplit('/').next().unwrap_or_default();
        // Ids of commits, orders and built files look random too, so a path needs more evidence than a parameter.
        let has_both_cases = segment.contains(char::is_lowercase) && segment.contains(char::is_uppercase);
        let is_opaque = |run: &str| match has_both_cases {
            true => run.len() >= 20 && (is_jumbled(segment) || digit_edges(run) >= 3),
            false => is_web && run.len() >= 32 && is_random(run) && !["commit", "blob", "tree"].contains(&previous),
        };
        let is_host_or_file = before.ends_with(":/") || found.get(2).is_some();
        let is_token = (is_random(segment) && TELLING.is_match(previous)) || runs(segment).any(is_opaque);
        if is_token && !is_host_or_file { format!("/{MASK}") } else { found[0].to_owned() }
    })
}

fn in_parameters(word: &str, depth: usize) -> Cow<'_, str> {
    static PARAMETER: LazyLock<Regex> =
        crate::pattern!(r"([?&#;]|\\u0026)(?:((?:[\w.$%~-]|\[\w*\])+)=)?((?:\[redacted\]|\\/|[^?&#;\\\[\](){}|])+)");
    // Punctuation, and the line and column in a stack trace.
    static TAIL: LazyLock<Regex> = crate::pattern!(r"(?::\d+){0,2}[.,:!*]*$");
    let first_slash = word.find('/');
    PARAMETER.replace_all(word, |found: &Captures| {
        let (value, tail) = found[3].split_at(TAIL.find(&found[3]).map_or(found[3].len(), |tail| tail.start()));
        let plain = decoded(value);
        let is_token = match found.get(2) {
            Some(name) => {
                value.contains(MASK)
                    || is_named_secret(&decoded(name.as_str()), &plain)
                    || is_random(&plain)
                    || (depth > 0 && plain != value && hide(&plain, depth - 1) != plain)
            }
            // With no name, `#` may as well start an order's number or a page's route.
            None => {
                let is_in_address = first_slash.is_some_and(|slash| slash < found.get_match().start());
                is_in_address && &found[1] != ";" && !value.contains('/') && is_random(&plain)
            }
        };
        if is_token {
            format!("{}{MASK}{tail}", &found[0][..found[0].len() - found[3].len()])
        } else {
            found[0].to_owned()
        }
    })
}

fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

/// What source code and a broken page put where a token belongs. Reading it helps, and gives nothing away.
fn is_placeholder(value: &str) -> bool {
    value.starts_with(['$', '{']) || ["", "%s", "true", "false", "null", "undefined", "none"].contains(&value)
}

fn is_named_secret(name: &str, value: &str) -> bool {
    static SECRET: LazyLock<Regex> = crate::pattern!(
        r"(?i)(token|secret|passw(or)?d|passcode|pwd|jwt|signature|credentials?|authorization|(api|access|auth|private)[_-]?key|(^|[^a-z])(pass|pw|pin|otp|sig|auth))\]?$"
    );
    // These also name a coupon, a sort order and a support ticket.
    static DOUBTFUL: LazyLock<Regex> =
        crate::pattern!(r"(?i)(key|code|ticket|nonce|hash|hmac|sess(ion)?([_-]?id)?|(^|[^a-z])sid)\]?$");
    static ORDINARY: LazyLock<Regex> =
        crate::pattern!(r"^(?:[\p{L} +_.-]*|[\p{L}_-]*\d{1,5}\p{L}?|[A-Z\d]{2,4}[ +-][A-Z\d]{2,4}|.{0,5})$");
    !is_placeholder(value)
        && ((SECRET.is_match(name) && value.len() > 2) || (DOUBTFUL.is_match(name) && !ORDINARY.is_match(value)))
}

fn runs(value: &str) -> impl Iterator<Item = &str> {
    value.split(|character: char| !character.is_ascii_alphanumeric())
}

/// Whether a machine made it up. Words, slugs, dates and short numbers are what people write.
fn is_random(value: &str) -> bool {
    static UUID: LazyLock<Regex> = crate::pattern!(r"[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}");
    let is_random_run = |run: &str| {
        let letters = run.bytes().filter(u8::is_ascii_alphabetic).count();
        let vowels = run.bytes().filter(|letter| b"aeiouy".contains(&letter.to_ascii_lowercase())).count();
        match run.len() {
            ..16 => false,
            length if letters == length => vowels * 4 < length,
            length => letters > 2 || length >= 20,
        }
    };
    value.len() >= 12 && (UUID.is_match(value) || is_jumbled(value) || runs(value).any(is_random_run))
}

/// Digits and letter case change far more often than in `camelCase` or `mx3-pro-4k`.
fn is_jumbled(value: &str) -> bool {
    let length: usize = runs(value).map(str::len).sum();
    let humps = |run: &str| {
        run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count()
    };
    let breaks: usize = runs(value).map(|run| digit_edges(run) + humps(run)).sum();
    let is_dense = breaks * 4 >= length && runs(value).any(|run| run.len() >= 8);
    length >= 12 && breaks >= 4 && (is_dense || (humps(value) >= 2 && breaks * 5 >= length && breaks >= 6))
}

fn digit_edges(run: &str) -> usize {
    run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use base64::Engine;
    use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
    use proptest::prelude::*;

    #[test]
    fn a_token_is_hidden_wherever_an_address_holds_it_and_the_rest_stays() {
        let (mixed, hex) = ("k7Rm2pXw9LtB4nVc8HsD", "9f86d081884c7d659a2feaa0c55ad015");
        let uuid = "3b241101-e2bb-4255-8caf-4136c566a962";
        let cases: [(&str, &[&str]); 14] = [
            (
                "https://a.example/?page=2&zz=§&lang=de",
                &[mixed, hex, uuid, "q1%2Bx9Z%2F0aB7kLm2%3D", "xkqzhvbnrtplmwgd"],
            ),
            ("Open (https://a.example/#t=§).", &[mixed, "pk_live_51abcdefgh2345678"]),
            ("GET /chat?a=1&amp;x[y]=§: HTTP 500", &[mixed]),
            (r#"{"url":"/a?b=1\u0026c=§\n"}"#, &[mixed]),
            ("at send (http://a.example/app.js?v=§:12:7)", &[hex]),
            ("wss://a.example/live?§", &[mixed]),
            ("/cart;jsessionid=§?step=2", &[hex, "a81x77b"]),
            ("https://a.example/?apiKey=§", &["letmein", "1234"]),
            ("https://a.example/in?code=§", &["482913", "x7k2p9qa"]),
            ("https://a.example/?next=§", &["%2Fin%3Fpassword%3Dopen"]),
            ("postgres://shop:§@db.example/shop", &["open", "p@ss"]),
            ("https://§@git.example/a.git", &[mixed]),
            ("https://a.example/c/§/chat", &[mixed, hex, "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2lnbmF0dXJl"]),
            ("POST /password-reset/§: HTTP 404", &[uuid, hex]),
        ];
        for (text, tokens) in cases {
            for token in tokens {
                let hidden = without_tokens(&text.replace('§', token));
                assert_eq!(hidden, text.replace('§', MASK), "{token}");
                assert_eq!(without_tokens(&hidden), hidden);
            }
        }
    }

    #[test]
    fn ordinary_addresses_and_source_code_stay_readable() {
        for text in [
            "https://a.example/p/galaxy-s24-ultra-256gb-5g?page=2&lang=de-DE&sort=priceLowToHigh#delivery-times",
            "https://a.example/?product=sony-wh-1000xm5-black&q=Rechtsschutzversicherung&utm_campaign=spring_sale_2026",
            "https://a.example/?from=2026-06-18T10:32:00Z&t=1781778720000&sku=B08N5WRWNW&code=SUMMER25&key=name",
            "https://a.example/?author=ann&token_type=bearer&max_tokens=500&token=undefined&postcode=LS1+4AP",
            "https://a.example/orders/3b241101-e2bb-4255-8caf-4136c566a962/assets/index-Bx7k2P9qLm4Zt8Wc1Hd5.js",
            "https://a.example/help/How-To-Return-2-Or-3-Items-In-2026/the-10-best-teas-of-2026-for-cold-mornings",
            "https://git.example/a/b/commit/2fd4e1c67a2d28fced849ee1bb76e7391b93eb12 ssh://git@git.example/a",
            "fetch(`/in?token=${token}&key=` + key); Order #A1B2C3D4E5F6G7 /src/CheckoutStep2Container/index",
            "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ/AAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5E==",
        ] {
            assert_eq!(without_tokens(text), text);
        }
    }

    #[test]
    fn only_random_values_are_searched_for_elsewhere() {
        let address = "https://a.example/tea-shop?token=open&x=k7Rm2pXw9LtB%2B4nVc&page=2";
        assert_eq!(tokens_in(address), ["k7Rm2pXw9LtB+4nVc"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn a_random_token_is_hidden_under_any_name(name in "[a-z_]{1,12}", bytes in prop::collection::vec(any::<u8>(), 16..48)) {
            let hex = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            for token in [URL_SAFE_NO_PAD.encode(&bytes), STANDARD.encode(&bytes), hex] {
                prop_assert_eq!(without_tokens(&format!("/a?{name}={token}")), format!("/a?{name}={MASK}"));
            }
        }

        #[test]
        fn text_with_no_token_is_never_changed(text in r"(https://|[/?&#;=.:%é\\\[\] ]|ab|7){0,30}") {
            prop_assert_eq!(without_tokens(&text), text);
        }
    }
}

//! Checks who sent a request. Every comparison takes the same time, whatever was sent.

use crate::net::header;
use axum::http::HeaderMap;
use base64::Engine;
use hmac::{Hmac, KeyInit, Mac};
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;

fn mac(secret: &SecretString, message: &[u8]) -> Hmac<Sha256> {
    Hmac::new_from_slice(secret.expose_secret().as_bytes()).expect("a key may have any length").chain_update(message)
}

/// The bytes of `X-Hub-Signature-256`.
pub fn signature(headers: &HeaderMap) -> Option<Vec<u8>> {
    let digits = header(headers, "x-hub-signature-256")?.strip_prefix("sha256=").filter(|digits| digits.len() == 64)?;
    (0..32).map(|place| u8::from_str_radix(digits.get(2 * place..2 * place + 2)?, 16).ok()).collect()
}

pub fn is_signed(body: &[u8], signature: &[u8], secret: &SecretString) -> bool {
    mac(secret, body).verify_slice(signature).is_ok()
}

/// The secret is a Bearer token, or the Basic password of any user.
pub fn is_authorized(headers: &HeaderMap, secret: &SecretString) -> bool {
    let given = || {
        let (scheme, value) = header(headers, "authorization")?.split_once(' ')?;
        if scheme.eq_ignore_ascii_case("bearer") {
            return Some(value.trim().as_bytes().to_vec());
        }
        let pair = base64::engine::general_purpose::STANDARD.decode(value.trim()).ok()?;
        pair.splitn(2, |&byte| byte == b':').nth(1).filter(|_| scheme.eq_ignore_ascii_case("basic")).map(<[u8]>::to_vec)
    };
    let wanted = mac(secret, secret.expose_secret().as_bytes()).finalize().into_bytes();
    given().is_some_and(|given| is_signed(&given, &wanted, secret))
}

#[test]
fn githubs_own_example_is_signed() {
    let signed = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
    let headers = HeaderMap::from_iter([("x-hub-signature-256".parse().unwrap(), signed.parse().unwrap())]);
    let check =
        |body: &str| is_signed(body.as_bytes(), &signature(&headers).unwrap(), &"It's a Secret to Everybody".into());
    assert!(check("Hello, World!") && !check("Hello, World?"));
}

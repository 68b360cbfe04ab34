//! Recognises a saved sign-in by its content: a storage state, or cookies as browsers and tools export them.

use super::Workspace;
use regex::Regex;
use serde_json::{Map, Value};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

const SEARCH_TIMEOUT: Duration = Duration::from_secs(1);
/// How far from its value the attributes of a cookie may stand, in bytes.
const NEAR: usize = 300;
const ATTRIBUTES: &str =
    r"domain|host|path|url|expires|expiry|expiration_?date|http[_ ]?only|secure|same_?site|host raw|path raw";

static ATTRIBUTE_KEY: LazyLock<Regex> = crate::pattern!(&format!("(?i-u)^({ATTRIBUTES})$"));
static SESSION_KEY: LazyLock<Regex> = crate::pattern!(
    r"(?i-u)^([\w.-]*[._-])?(sid|\w*sess(ion)?(_?id)?|(access|refresh|id|auth|session)?_?token|jwt|cookies?)$"
);
/// A line of a Netscape or an LWP cookie jar.
static JAR_LINE: LazyLock<Regex> = crate::pattern!(
    r"(?m)^\S+[\t ]+(?:TRUE|FALSE)[\t ]+/\S*[\t ]+(?:TRUE|FALSE)[\t ]+[\d.-]*[\t ]+\S+[\t ]+(.+)|^Set-Cookie3: [^=\s]+=([^;]+)"
);
static HEADER: LazyLock<Regex> = crate::pattern!(
    r"\A\s*(?:(?i:cookie): *[^=\s;]+=[^\s;]*|[^=\s;]+=[^\s;]*;? ?[^=\s;]+=[^\s;]*)(?:; ?[^=\s;]+=[^\s;]*)*;?\s*\z"
);
static TABLE_HEAD: LazyLock<Regex> =
    crate::pattern!(r#"(?i-u)\A("?[\w /-]+"?[,;\t])*"?value"?([,;\t]"?[\w /-]+"?)*\r?\n"#);
static LOOSE_VALUE: LazyLock<Regex> = crate::pattern!(r#"(?-u:\b)[vV]alue\\*["']?[ \t]*[:=][ \t]*(\\*["'])?(\S+)"#);
static LOOSE_ATTRIBUTE: LazyLock<Regex> = crate::pattern!(&format!(r#"(?i-u)\b({ATTRIBUTES})\\*["']?\s*[:=]"#));
static LOOSE_STORAGE: LazyLock<Regex> = crate::pattern!(r#"(?-u)(local|session)Storage\\*["']?\s*:\s*[\[-]"#);
static RUN: LazyLock<Regex> = crate::pattern!(r"[A-Za-z0-9_+%-]{10,}");

/// The values of the cookies and the storage that a text holds. There are none unless it is a saved sign-in.
pub fn values_in(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    in_json(text, &mut found);
    found.extend(JAR_LINE.captures_iter(text).map(|line| line.extract::<1>().1[0].trim().to_owned()));
    if HEADER.is_match(text) && text.contains([';', ':']) {
        found.extend(text.split(';').filter_map(|pair| Some(pair.split_once('=')?.1.to_owned())).filter(has_token));
    }
    if let Some(head) = TABLE_HEAD.find(text)
        && head.as_str().split([',', ';', '\t']).filter(|name| is_attribute(name.trim().trim_matches('"'))).count() > 1
    {
        found.extend(text[head.end()..].split([',', ';', '\t', '\n']).map(str::to_owned).filter(has_token));
    }
    if found.is_empty() { in_any_notation(text) } else { found }
}

/// The parts of a value that look random. Hiding `true` or a user's name would only mangle other text.
pub fn tokens(value: &str) -> impl Iterator<Item = &str> {
    let is_random = |run: &&str| {
        let count = |kind: fn(&u8) -> bool| run.bytes().filter(kind).count();
        run.len() >= 24 || (count(u8::is_ascii_digit) > 0 && count(u8::is_ascii_alphabetic) > 1)
    };
    RUN.find_iter(value).map(|run| run.as_str()).filter(is_random)
}

fn has_token(value: &impl AsRef<str>) -> bool {
    tokens(value.as_ref()).next().is_some()
}

fn is_attribute(key: &str) -> bool {
    ATTRIBUTE_KEY.is_match(key)
}

fn in_json(text: &str, found: &mut Vec<String>) {
    if !text.trim_start().starts_with(['{', '[']) {
        return;
    }
    for whole in serde_json::Deserializer::from_str(text).into_iter::<Value>().map_while(Result::ok) {
        // A plain dump of cookies or of storage has only names and values.
        let named = whole.as_object().into_iter().flatten().filter(|(key, _)| SESSION_KEY.is_match(key));
        found.extend(named.filter_map(|(_, value)| value.as_str()).filter(has_token).map(str::to_owned));
        visit(&whole, false, found);
    }
}

fn visit(value: &Value, is_stored: bool, found: &mut Vec<String>) {
    match value {
        Value::String(text) if is_stored => found.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| visit(item, is_stored, found)),
        Value::Object(fields) => {
            found.extend(cookie_value(fields).map(str::to_owned));
            for (key, field) in fields.iter().filter(|(key, _)| !is_stored || *key != "name") {
                visit(field, is_stored || is_store(key, field), found);
            }
        }
        _ => {}
    }
}

/// Translations and lock files have the key `cookies` too, with sentences or a version under it.
fn is_store(key: &str, field: &Value) -> bool {
    let is_storage = ["localStorage", "sessionStorage", "indexedDB"].contains(&key);
    if !(is_storage || key == "cookies") || field.is_string() || field.get("version").is_some() {
        return false;
    }
    let text = field.to_string();
    field[0].get("value").is_some() || (has_token(&text) && (is_storage || !text.contains(' ')))
}

fn cookie_value(fields: &Map<String, Value>) -> Option<&str> {
    let field = |names: &[&str]| fields.iter().find(|(key, _)| names.contains(&&*key.to_lowercase()))?.1.as_str();
    let value = field(&["name", "key", "name raw"]).and(field(&["value", "content raw"]))?;
    let attributes = fields.keys().filter(|key| is_attribute(key)).count();
    (attributes > 1 || (field(&["domain", "url"]).is_some() && has_token(&value))).then_some(value)
}

/// For YAML, for code, and for JSON that is cut off or quoted. Source that sets cookies has no random value in it.
fn in_any_notation(text: &str) -> Vec<String> {
    let has_storage = LOOSE_STORAGE.is_match(text);
    let stored = |found: regex::Captures| {
        let value = found.get(2)?;
        let is_literal = found.get(1).is_some() || RUN.find(value.as_str()).is_some_and(|run| run.len() == value.len());
        let literal = value.as_str().split(',').next().filter(|literal| is_literal && has_token(literal))?;
        let start = text.floor_char_boundary(value.start().saturating_sub(NEAR));
        let near = &text[start..text.floor_char_boundary(value.start() + literal.len() + NEAR)];
        let mut attributes: Vec<_> = LOOSE_ATTRIBUTE.find_iter(near).map(|key| key.as_str()).collect();
        attributes.sort_unstable();
        attributes.dedup();
        (has_storage || attributes.len() > 1).then(|| literal.to_owned())
    };
    LOOSE_VALUE.captures_iter(text).filter_map(stored).collect()
}

impl Workspace {
    /// The values in the sign-ins that a short search finds, nearest the top first. It includes what git ignores.
    pub fn sign_in_values(&self) -> Vec<String> {
        let (started, mut found) = (Instant::now(), Vec::new());
        let mut folders = VecDeque::from([PathBuf::from(".")]);
        while let Some(folder) = folders.pop_front() {
            for entry in self.folder.read_dir(&folder).into_iter().flatten().flatten() {
                let (name, is_folder) = (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
                if started.elapsed() > SEARCH_TIMEOUT {
                    return found;
                } else if !is_folder {
                    found.extend(self.sign_in_at(&folder.join(name)));
                } else if !super::policy::FOREIGN_FOLDERS.iter().any(|foreign| name == *foreign) {
                    folders.push_back(folder.join(name));
                }
            }
        }
        found
    }

    /// The values in the sign-in that a development server would give for this path of an address.
    pub fn sign_in_served_at(&self, address: &str) -> Vec<String> {
        let decoded = percent_encoding::percent_decode_str(address).decode_utf8_lossy();
        let Some(path) = self.relative_path(decoded.strip_prefix("/@fs").unwrap_or(&decoded)) else {
            return Vec::new();
        };
        ["", "public", "static"].iter().flat_map(|top| self.sign_in_at(&Path::new(top).join(&path))).collect()
    }

    fn sign_in_at(&self, path: &Path) -> Vec<String> {
        self.read_unchecked(path).map(|text| values_in(&text)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKEN: &str = "q7Lw2xK9mPa4Zr81";

    #[test]
    fn each_tools_form_is_recognised() {
        let forms = [
            r#"{"format_version":1,"cookies":[{"name":"s","value":"@","domain":"a.test","path":"/"}],"origins":[]}"#,
            r#"{"cookies":[],"origins":[{"origin":"http://a.test","localStorage":[{"name":"u","value":"{\"t\":\"@\"}"}]}]}"#,
            r#"{"origins":[{"indexedDB":[{"name":"db","stores":[{"records":[{"value":{"refresh":"@"}}]}]}]}]}"#,
            r#"[{"domain":".a.test","expirationDate":1.5,"hostOnly":false,"name":"s","value":"@"}]"#,
            r#"[{"Host raw":"http://a.test/","Name raw":"s","Path raw":"/","Content raw":"@"}]"#,
            r#"{"version":"tough-cookie","jar":[{"key":"s","value":"@","domain":"a.test"}]}"#,
            r#"{"log":{"entries":[{"request":{"cookies":[{"name":"s","value":"@"}]}}]}}"#,
            "{\"note\":1}\n{\"name\":\"s\",\"value\":\"@\",\"url\":\"http://a.test\"}",
            r#"{"connect.sid":"@","theme":"dark"}"#,
            r#"{"localStorage":{"user":"@"}}"#,
            r#"{"cookies":[{"name":"s","value":"@","domain":"a.test","path":"/","exp"#,
            r#"{"state":"{\"cookies\":[{\"name\":\"s\",\"value\":\"@\",\"domain\":\"a\",\"path\":\"/\"}]}"}"#,
            "export default [{ name: 's', value: '@', domain: 'a.test', httpOnly: true }];",
            "cookies:\n  - name: s\n    value: @\n    domain: a.test\n    path: /\n",
            "# a jar\n#HttpOnly_.a.test\tTRUE\t/\tFALSE\t0\ts\t@\r\n",
            "#LWP-Cookies-2.0\nSet-Cookie3: s=@; path=\"/\"; domain=a.test",
            "theme=dark;s=@\n",
            "Cookie: s=@",
            "Name,Value,Domain,Path\ns,@,a.test,/\n",
        ];
        for form in forms {
            let values = values_in(&form.replace('@', TOKEN));
            assert!(values.iter().flat_map(|value| tokens(value)).any(|token| token == TOKEN), "{form}: {values:?}");
        }
        assert_eq!(values_in(r#"[{"name":"s","value":"ok","domain":"a.test","path":"/"}]"#), ["ok"]);
    }

    #[test]
    fn source_and_data_that_only_speak_of_cookies_are_not() {
        let others = [
            "jar.set({ name: 'theme', value: 'dark', path: '/', httpOnly: true });",
            "jar.set({ name: 'sid', value: base64Encoded(id), path: '/', secure: true });",
            r#"{"cookies":[],"origins":[]}"#,
            r#"{"cookies":{"title":"We use cookies","accept":"Accept all"},"localStorage":false}"#,
            r#"{"cookies":[{"name":"Ginger snap","price":3}]}"#,
            r#"{"dependencies":{"cookies":{"version":"0.9.1","integrity":"sha512-q7Lw2xK9mPa4Zr81"}}}"#,
            r#"[{"name":"www","value":"10.0.0.1","domain":"a.test"}]"#,
            r#"{"name":"shop","token":"your token"}"#,
            "name,value\nbuild,q7Lw2xK9mPa4Zr81\n",
            "build=q7Lw2xK9mPa4Zr81\n",
        ];
        for other in others {
            assert_eq!(values_in(other), [""; 0], "{other}");
        }
    }
}

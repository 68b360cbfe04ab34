//! Rewrites the frames of stack traces to their places in the app's source, by the scripts' source maps.

use crate::bounded_log::{Line, PageLimit, truncated};
use crate::browser::Page;
use crate::harness::Harness;
use base64::Engine;
use regex::{Captures, Regex};
use sourcemap::DecodedMap;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use url::Url;

const MAX_SCRIPTS: usize = 20;
const MAX_LINES: usize = 200;

/// What comes before a place, its script, its line and its column.
static FRAME: LazyLock<Regex> =
    crate::pattern!(r"(?m)^( +at (?:[^\n]*? \()?)([a-z-]+://[!-~]+?):([0-9]+):([0-9]+)(\)?)$");

/// The file and the line of a frame that has been mapped.
static PLACE: LazyLock<Regex> = crate::pattern!(r"([^ (]+:[0-9]+):[0-9]+\)?$");

impl Harness {
    /// A frame whose script has no map that can be read stays as it is.
    pub(super) async fn map_stacks(&self, texts: &mut [String]) {
        let _lock = self.source_map_lock.lock().await;
        self.map_in_turn(texts).await;
    }

    async fn map_in_turn(&self, texts: &mut [String]) {
        let frames = texts.iter().flat_map(|text| FRAME.captures_iter(text));
        let scripts: BTreeSet<_> = frames.map(|frame| frame[2].to_owned()).collect();
        if scripts.is_empty() {
            return;
        }
        let (page, mut maps) = (self.page(), HashMap::new());
        let addresses = page.source_map_addresses(scripts.into_iter().take(MAX_SCRIPTS).collect()).await;
        for (script, address) in addresses.unwrap_or_default() {
            maps.extend(self.source_map(&page, &script, &address).await.map(|map| (script, map)));
        }
        texts.iter_mut().for_each(|text| *text = mapped(text, &maps));
    }

    /// Only the app's own server is asked for a map.
    async fn source_map(&self, page: &Page, script: &str, address: &str) -> Option<DecodedMap> {
        let bytes = match address.strip_prefix("data:") {
            Some(data) => base64::engine::general_purpose::STANDARD.decode(data.split_once(";base64,")?.1).ok()?,
            None => {
                let url = Url::parse(script)
                    .ok()?
                    .join(address)
                    .ok()
                    .filter(|url| url.origin() == self.server.url.origin())?;
                page.load_resource(url.as_str()).await.ok()??
            }
        };
        sourcemap::decode_slice(&bytes).ok()
    }

    /// Maps the traces that have reached the console since the last call.
    pub async fn map_console(&self) {
        let _lock = self.source_map_lock.lock().await;
        let (console, cursor) = (&self.activity.console, &self.activity.mapped_lines);
        let pick = |line: &Line| (line.text.contains("  at ") && FRAME.is_match(&line.text)).then(|| line.text.clone());
        let news = console.newest(cursor.load(Relaxed), &PageLimit::of(MAX_LINES), pick);
        cursor.store(news.next, Relaxed);
        let mut texts: Vec<_> = news.entries.iter().map(|(_, text)| text.clone()).collect();
        self.map_in_turn(&mut texts).await;
        for ((number, before), text) in news.entries.into_iter().zip(texts) {
            let top = before.lines().zip(text.lines()).find(|(before, _)| FRAME.is_match(before));
            let place = top.filter(|(before, now)| before != now).and_then(|(_, now)| PLACE.captures(now));
            console.update(number, |line| {
                line.text = truncated(&line.text.replacen(&before, &text, 1));
                if let Some(place) = place.filter(|_| line.text.starts_with("Uncaught")) {
                    line.source = truncated(&place[1]);
                }
            });
        }
    }
}

fn mapped(text: &str, maps: &HashMap<String, DecodedMap>) -> String {
    let rewrite = |frame: &Captures| {
        let [line, column] = [3, 4].map(|part| frame[part].parse::<u32>().ok()?.checked_sub(1));
        let token = maps.get(&frame[2])?.lookup_token(line?, column?)?;
        let path = source_path(&frame[2], token.get_source()?);
        let (line, column) = (token.get_src_line().saturating_add(1), token.get_src_col().saturating_add(1));
        Some(format!("{}{path}:{line}:{column}{}", &frame[1], &frame[5]))
    };
    FRAME.replace_all(text, |frame: &Captures| rewrite(frame).unwrap_or_else(|| frame[0].into())).into_owned()
}

/// Without the scheme and the package's name that a bundler puts in front.
fn source_path(script: &str, source: &str) -> String {
    let Ok(url) = Url::parse(script).and_then(|script| script.join(source)) else { return source.into() };
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    let is_on_disk = url.scheme() == "file" || source.starts_with('/');
    if is_on_disk { path.into() } else { path.trim_start_matches('/').into() }
}

#[test]
fn frames_with_a_map_get_their_place_in_the_source_and_others_stay() {
    let map = br#"{"version":3,"sources":["../src/cart.ts","webpack://shop/./src/a b.js"],"names":[],"mappings":";AAIE,UCCA"}"#;
    let maps = HashMap::from([("http://app/dist/all.js?v=1".to_owned(), sourcemap::decode_slice(map).unwrap())]);
    let trace = "TypeError: no\n    at add (http://app/dist/all.js?v=1:2:3)\n    at http://app/dist/all.js?v=1:2:12\n    at http://app/b.js:1:1";
    let expected = "TypeError: no\n    at add (src/cart.ts:5:3)\n    at src/a b.js:6:3\n    at http://app/b.js:1:1";
    assert_eq!(mapped(trace, &maps), expected);
}

//! Reads the addresses of a sitemap, which may be gzipped, cut off, or a list of other sitemaps.

use quick_xml::Reader;
use quick_xml::events::Event;
use std::io::Read;

/// Before and after unpacking.
pub const LARGEST: usize = 2 << 20;
const MOST_ADDRESSES: usize = 10_000;

#[derive(Debug, Default, PartialEq)]
pub struct Sitemap {
    pub addresses: Vec<String>,
    /// Its addresses are those of other sitemaps.
    pub is_index: bool,
    pub is_cut: bool,
}

pub fn parse(bytes: &[u8]) -> Sitemap {
    let mut unpacked = Vec::new();
    // What was unpacked before an error is still of use.
    flate2::read::GzDecoder::new(bytes).take(LARGEST as u64).read_to_end(&mut unpacked).ok();
    let text = crate::case::decode_lossy(if unpacked.is_empty() { bytes } else { &unpacked });
    let mut sitemap = if text.starts_with("http") { from_lines(&text) } else { from_xml(&text) };
    sitemap.is_cut = unpacked.len() == LARGEST || sitemap.addresses.len() > MOST_ADDRESSES;
    sitemap.addresses.truncate(MOST_ADDRESSES);
    sitemap
}

fn from_lines(text: &str) -> Sitemap {
    Sitemap { addresses: text.lines().take(MOST_ADDRESSES + 1).map(Into::into).collect(), ..Sitemap::default() }
}

fn from_xml(text: &str) -> Sitemap {
    let (mut reader, mut sitemap, mut start) = (Reader::from_str(text), Sitemap::default(), 0);
    while sitemap.addresses.len() <= MOST_ADDRESSES {
        let before = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                sitemap.is_index |= tag.local_name().as_ref() == "sitemapindex";
                start = reader.buffer_position() as usize;
            }
            Ok(Event::End(tag)) if tag.name().as_ref() == "loc" => {
                let written = text.get(std::mem::replace(&mut start, before)..before).unwrap_or_default().trim();
                let address = match written.strip_prefix("<![CDATA[") {
                    Some(literal) => literal.trim_end_matches("]]>").into(),
                    None => quick_xml::escape::unescape(written).unwrap_or(written.into()),
                };
                sitemap.addresses.push(address.into_owned());
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    sitemap
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::io::Write;

    fn gzipped(text: &str) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn addresses_are_read_in_each_spelling_and_pictures_are_not() {
        let xml = "\u{feff}<?xml version='1.0'?><urlset><url><loc> http://a.test/?a=1&amp;b=2 </loc>\
            <image:loc>http://a.test/p.png</image:loc></url><url><loc><![CDATA[http://a.test/b]]></loc></url><url><loc>ht";
        for bytes in [xml.into(), gzipped(xml), b"http://a.test/?a=1&b=2\r\nhttp://a.test/b".to_vec()] {
            assert_eq!(parse(&bytes).addresses, ["http://a.test/?a=1&b=2", "http://a.test/b"]);
        }
        assert!(parse(b"<sitemapindex><sitemap><loc>http://a.test/1.xml</loc></sitemap></sitemapindex>").is_index);
    }

    #[test]
    fn a_file_that_unpacks_to_too_much_is_cut() {
        let sitemap = parse(&gzipped(&"<url><loc>http://a.test/</loc></url>".repeat(100_000)));
        assert_eq!((sitemap.addresses.len(), sitemap.is_cut), (MOST_ADDRESSES, true));
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn no_more_addresses_are_found_than_were_closed(text in r"(<loc>|</loc>|<!\[CDATA\[|\]\]>|[&;<>é]){0,20}") {
            prop_assert!(parse(text.as_bytes()).addresses.len() <= text.matches("</loc").count());
        }
    }
}

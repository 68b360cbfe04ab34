//! What an address or a link's label tells before it is opened.

use super::words;
use crate::language;
use crate::widget::HasWords;
use percent_encoding::percent_decode_str;
use url::{Host, Url};

const FILE_ENDINGS: &str = "7z apk atom avi avif bin bz2 css csv deb dmg doc docx epub exe gif gz ico ics img iso jar \
    jpeg jpg js json mov mp3 mp4 msi odt ogg pdf pkg png ppt pptx py rar rpm rss svg tar tgz tif ttf txt wav webm webp \
    whl woff woff2 xls xlsx xml xz zip zst";

/// How likely a page is to hold answers. The likeliest is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Promise {
    Faq,
    Help,
    Other,
    Aside,
}

/// By the public suffix list. An IP address or a bare name is a site only together with its port.
pub fn is_same_site(home: &Url, other: &Url) -> bool {
    let domain = |url: &Url| match url.host()? {
        Host::Domain(name) if !crate::net::is_loopback(url) => {
            psl::domain_str(name.trim_end_matches('.')).map(str::to_owned)
        }
        _ => None,
    };
    let is_same_server = || home.host() == other.host() && home.port() == other.port();
    is_web(other) && domain(home).map_or_else(is_same_server, |site| Some(site) == domain(other))
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Whether opening the link may do more than show a page. The label may be empty.
pub fn acts(url: &Url, label: &str) -> bool {
    let query = url.query_pairs().flat_map(|(name, value)| [as_words(&name), as_words(&value)]);
    let route = url.fragment().filter(|_| is_route(url)).unwrap_or_default();
    let mut parts = url.path().split('/').chain(route.split('/')).map(as_words).chain(query);
    let is_action = |part: &str| part.has_words(&words().acting_address) && !part.has_words(&words().article);
    let labels = &language::any().labels;
    let only_informs = label.has_words(&words().article) || label.has_words(&labels.not_an_order);
    let is_command = (label.has_words(&labels.risky) || label.has_words(&labels.order)) && !only_informs;
    // Among help pages, "Ways to pay" and "Order and delivery" name subjects.
    (is_command && promise(url, "") > Promise::Help) || is_action(label) || parts.any(|part| is_action(&part))
}

pub fn is_file(url: &Url) -> bool {
    let ending = url.path().rsplit_once('.').map_or("", |(_, ending)| ending);
    FILE_ENDINGS.split(' ').any(|known| ending.eq_ignore_ascii_case(known))
}

pub fn promise(url: &Url, label: &str) -> Promise {
    let subdomain = url.domain().and_then(|name| name.strip_suffix(psl::domain_str(name)?)).unwrap_or_default();
    promise_of_name(&format!("{subdomain} {} {} {label}", url.path(), url.fragment().unwrap_or_default()))
}

pub fn promise_of_name(name: &str) -> Promise {
    let text = as_words(name);
    // The first word names the part of the site, as in /help/account and /blog/help.
    let kinds = [(&words().aside, Promise::Aside), (&words().help, Promise::Help)];
    let first = kinds.into_iter().filter_map(|(words, promise)| Some((words.find(&text)?.start(), promise))).min();
    if words().faq.is_match(&text) { Promise::Faq } else { first.map_or(Promise::Other, |(_, promise)| promise) }
}

/// Without what leaves the page the same: a place within it, and the parameters of a campaign.
pub fn of_page(url: &Url) -> Url {
    let mut page = url.clone();
    page.set_fragment(url.fragment().filter(|_| is_route(url)));
    let is_kept = |pair: &&str| !["utm_", "gclid=", "fbclid="].iter().any(|start| pair.starts_with(start));
    let query = url.query().unwrap_or_default().split('&').filter(is_kept).collect::<Vec<_>>().join("&");
    page.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    page
}

/// Some applications keep the page's path in the fragment.
fn is_route(url: &Url) -> bool {
    url.fragment().is_some_and(|fragment| fragment.starts_with(['/', '!']))
}

/// In lower case, with a space for each sign and before each capital within a word.
fn as_words(part: &str) -> String {
    let (mut words, mut previous) = (String::new(), ' ');
    for character in percent_decode_str(part).decode_utf8_lossy().chars() {
        let is_edge = !character.is_alphanumeric() || (character.is_uppercase() && previous.is_lowercase());
        if is_edge && !words.is_empty() && !words.ends_with(' ') {
            words.push(' ');
        }
        words.extend(character.to_lowercase().filter(|letter| letter.is_alphanumeric()));
        previous = character;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(address: &str) -> Url {
        Url::parse("https://shop.example.com").unwrap().join(address).unwrap()
    }

    #[test]
    fn a_site_is_a_registered_domain_or_else_one_server() {
        let pairs = [
            ("https://www.shop.co.uk", "http://help.shop.co.uk:8080/a", true),
            ("https://www.shop.co.uk", "https://other.co.uk", false),
            ("https://ann.github.io", "https://bob.github.io", false),
            ("https://example.com", "https://example.com.evil.test", false),
            ("https://example.com", "ftp://example.com", false),
            ("http://127.0.0.1:81", "http://127.0.0.1:81/a", true),
            ("http://127.0.0.1:81", "http://127.0.0.1:82", false),
            ("http://127.0.0.1:81", "http://localhost:81", false),
            ("http://app.localhost:81", "http://app.localhost:82", false),
            ("http://intranet", "https://intranet/faq", true),
        ];
        assert_eq!(pairs.map(|(home, other, _)| (home, other, is_same_site(&url(home), &url(other)))), pairs);
    }

    #[test]
    fn a_link_acts_by_its_address_or_by_its_label() {
        let addresses = "/logout /users/sign_out /Account/LogOff /a?action=delete /?add-to-cart=7 /cart/add/7 /#/signout \
            /help/7/delete /deleteAccount.php /mail/unsubscribe /orders/7/cancel /a?_wpnonce=1 /abmelden /%6Cogout";
        for address in addresses.split(' ') {
            assert!(acts(&url(address), "More"), "{address}");
        }
        for label in ["Sign out", "Add to basket", "Delete", "Cancel my order", "Download", "Abmelden"] {
            assert!(acts(&url("/x/7"), label), "{label}");
        }
        assert!(acts(&url("/help/7"), "Delete this article"));
        let harmless = [
            ("/help/how-to-delete-a-list", "How do I delete a list?"),
            ("/cancellation-policy", "Cancellation policy"),
            ("/help/7", "Ways to pay"),
            ("/address", "Order tracking"),
            ("/payments#remove", "Payments"),
            ("/blog/outdoors", "Outdoors"),
        ];
        for (address, label) in harmless {
            assert!(!acts(&url(address), label), "{address}");
        }
    }

    #[test]
    fn a_page_has_one_address_and_a_promise() {
        assert_eq!(of_page(&url("/a?utm_source=x&id=2#top")), url("/a?id=2"));
        assert_eq!(of_page(&url("/?utm_medium=y#/faq")), url("/#/faq"));
        let links = [("/p/7", "FAQs"), ("https://help.example.com/account", ""), ("/teas", "Teas"), ("/blog/help", "")];
        let promises = [Promise::Faq, Promise::Help, Promise::Other, Promise::Aside];
        assert_eq!(links.map(|(address, label)| promise(&url(address), label)), promises);
    }
}

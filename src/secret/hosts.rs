//! Which hosts a page may be opened on.

use url::{Host, Url};

/// The hosts of `CHATBOT_ALLOWED_HOSTS`; an empty list allows all but link-local addresses.
#[derive(Clone, Debug, Default)]
pub struct HostPolicy {
    allowed: Vec<String>,
}

impl HostPolicy {
    /// Reads a list such as `shop.example.com, *.example.org, localhost:3000`.
    pub fn new(list: &str) -> Self {
        let entries = list.split([',', ';', ' ', '\n']).map(|entry| {
            let host = entry.trim().rsplit("://").next().and_then(|rest| rest.split('/').next());
            host.filter(|host| !host.is_empty()).unwrap_or(entry.trim()).to_lowercase()
        });
        Self { allowed: entries.filter(|entry| !entry.is_empty()).collect() }
    }

    pub fn allows_all(&self) -> bool {
        self.allowed.is_empty()
    }

    /// Why `address` may not be opened, if it may not.
    pub fn refusal(&self, address: &str) -> Option<String> {
        let url = Url::parse(address).ok()?;
        let host = url.host()?;
        if is_link_local(&host) {
            return Some(format!("{host} is a link-local address, which is never opened"));
        }
        let name = host.to_string();
        let with_port = format!("{name}:{}", url.port_or_known_default().unwrap_or_default());
        let covers = |entry: &String| match entry.strip_prefix('*') {
            Some(suffix) => suffix.starts_with('.') && name.ends_with(suffix),
            None => *entry == name || *entry == with_port,
        };
        let allowed = self.allowed.is_empty() || self.allowed.iter().any(covers);
        (!allowed).then(|| format!("{name} is not in CHATBOT_ALLOWED_HOSTS; add it there to allow it"))
    }
}

fn is_link_local(host: &Host<&str>) -> bool {
    match host {
        Host::Domain(_) => false,
        Host::Ipv4(address) => address.is_link_local(),
        Host::Ipv6(address) => {
            address.is_unicast_link_local() || address.to_ipv4_mapped().is_some_and(|mapped| mapped.is_link_local())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_local_is_refused_in_any_spelling_even_when_listed() {
        for url in ["http://169.254.1.2/", "http://2851995906/", "http://[fe80::1]/", "http://[::ffff:169.254.1.2]/"] {
            assert!(HostPolicy::new("169.254.1.2").refusal(url).unwrap().contains("link-local"), "{url}");
            assert!(HostPolicy::default().refusal(url).is_some(), "{url}");
        }
    }

    #[test]
    fn a_list_allows_only_its_hosts() {
        let policy = HostPolicy::new("Shop.example.com, *.example.org http://localhost:3000/shop");
        for url in ["https://shop.example.com/a", "https://a.b.example.org", "http://localhost:3000", "about:blank"] {
            assert_eq!(policy.refusal(url), None, "{url}");
        }
        for url in ["https://shop.example.com.test", "https://badexample.org", "http://localhost:3001"] {
            assert!(policy.refusal(url).is_some(), "{url}");
        }
    }
}

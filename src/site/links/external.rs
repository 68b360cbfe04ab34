//! Asks another site for a page, but only at a public address.

use super::State;
use crate::browser::Proxy;
use crate::net;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;
use url::{Host, Url};

const LOOKUP_LIMIT: Duration = Duration::from_secs(5);

/// Reads only the headers, and follows no redirect.
pub async fn ask(url: &Url, proxy: Option<&Proxy>) -> State {
    let addresses = match public_addresses(url).await {
        Ok(addresses) => addresses,
        Err(state) => return state,
    };
    let send = async {
        // A second lookup could give a private address.
        let client = net::client().resolve_to_addrs(url.host_str().unwrap_or_default(), &addresses);
        let client = match proxy {
            Some(proxy) => client.proxy(proxy.for_client()?),
            None => client,
        };
        client.build()?.get(url.clone()).header("accept", "text/html,*/*").send().await
    };
    let Ok(response) = send.await else { return State::Unknown };
    match net::header(response.headers(), "location").and_then(|location| url.join(location).ok()) {
        Some(next) if response.status().is_redirection() => State::Moved(next),
        _ => State::of(response.status().as_u16()),
    }
}

/// Whether the host is a name that leads to a public address, which shows that such names can be looked up here.
pub async fn resolves_publicly(url: &Url) -> bool {
    url.domain().is_some() && public_addresses(url).await.is_ok()
}

async fn public_addresses(url: &Url) -> Result<Vec<SocketAddr>, State> {
    let port = url.port_or_known_default().unwrap_or_default();
    let addresses: Vec<SocketAddr> = match url.host().ok_or(State::NotAsked)? {
        Host::Ipv4(address) => vec![(address, port).into()],
        Host::Ipv6(address) => vec![(address, port).into()],
        Host::Domain(name) if !has_public_suffix(name) => return Err(State::NotAsked),
        Host::Domain(name) => match tokio::time::timeout(LOOKUP_LIMIT, tokio::net::lookup_host((name, port))).await {
            Ok(Ok(addresses)) => addresses.collect(),
            Ok(Err(error)) if is_no_such_host(&error) => return Err(State::NoSuchHost),
            _ => return Err(State::Unknown),
        },
    };
    let are_public = !addresses.is_empty() && addresses.iter().all(|address| is_public(address.ip()));
    if are_public { Ok(addresses) } else { Err(State::NotAsked) }
}

fn has_public_suffix(name: &str) -> bool {
    psl::domain(name.as_bytes()).is_some_and(|domain| domain.suffix().is_known())
}

/// The system's lookup gives only words. These are those of glibc, musl, macOS and Windows for a name that is not there.
fn is_no_such_host(error: &std::io::Error) -> bool {
    let words = error.to_string();
    ["not known", "does not resolve", "os error 11001"].iter().any(|known| words.contains(known))
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let is_reserved =
                matches!(address.octets(), [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]);
            !(is_reserved || address.is_private() || address.is_loopback() || address.is_link_local())
        }
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            [0x2001, 0, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_public_address_is_public() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.2 172.16.0.1 192.168.1.1 198.18.0.1 224.0.0.1 \
            255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::7f00:1 2002:a00:1:: fc00::1 fe80::1 ff02::1";
        for address in private.split(' ') {
            assert!(!is_public(address.parse().unwrap()), "{address}");
        }
        for address in ["203.0.113.7", "172.32.0.1", "100.128.0.1", "2001:db8::1", "64:ff9b::cb00:7107"] {
            assert!(is_public(address.parse().unwrap()), "{address}");
        }
        assert_eq!(["shop.example.com", "localhost", "wiki.internal"].map(has_public_suffix), [true, false, false]);
    }

    #[tokio::test]
    async fn loopback_is_not_asked_in_any_spelling() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        for host in ["127.0.0.1", "2130706433", "0x7f.1", "localhost", "[::ffff:127.0.0.1]"] {
            let url = Url::parse(&format!("http://{host}:{}/", listener.local_addr().unwrap().port())).unwrap();
            assert_eq!(ask(&url, None).await, State::NotAsked, "{host}");
        }
        assert!(listener.accept().is_err());
    }
}

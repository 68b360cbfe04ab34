//! Requests to the app's server, with a limit on the size of an answer.

use super::access::{AppAccess, SavedCookie};
use crate::harness::{Error, Result};
use crate::net;
use base64::Engine;
use indexmap::IndexMap;
use reqwest::header::{COOKIE, HeaderMap};
use reqwest::{Method, RequestBuilder};
use secrecy::ExposeSecret;
use std::sync::Arc;
use std::time::Duration;
use url::Url;

const MAX_ANSWER_BYTES: usize = 8 << 20;
/// A development server compiles a page when it is first asked for it.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// Takes the browser's way to the app, with the browser's headers and saved cookies, so that both reach the same server.
#[derive(Clone)]
pub struct HttpClient {
    client: reqwest::Client,
    home: url::Origin,
    access: AppAccess,
    cookies: Arc<[SavedCookie]>,
}

#[derive(Default)]
pub struct HttpResponse {
    pub status: reqwest::StatusCode,
    pub media_type: String,
    /// In the form of a request's `Cookie` header.
    pub cookies: String,
    pub(super) headers: HeaderMap,
    pub body: String,
}

impl HttpClient {
    pub fn new(app: &Url, access: &AppAccess) -> reqwest::Result<Self> {
        let decoded = access.authorities.iter().flat_map(|text| base64::engine::general_purpose::STANDARD.decode(text));
        let authorities =
            decoded.map(|der| reqwest::Certificate::from_der(&der)).collect::<reqwest::Result<Vec<_>>>()?;
        let client = net::client().timeout(REQUEST_TIMEOUT).tls_certs_merge(authorities);
        let client = match &access.network.proxy {
            Some(proxy) => client.proxy(proxy.for_client()?),
            None if net::is_loopback(app) => client.no_proxy(),
            None => client,
        };
        Ok(Self {
            client: client.build()?,
            home: app.origin(),
            access: access.clone(),
            cookies: access.cookies().into(),
        })
    }

    pub fn get(&self, url: Url) -> RequestBuilder {
        self.request(Method::GET, url)
    }

    pub fn post(&self, url: Url) -> RequestBuilder {
        self.request(Method::POST, url)
    }

    fn request(&self, method: Method, url: Url) -> RequestBuilder {
        // A cache on the way could still hold the answer of a development server.
        let request = self.client.request(method, url.clone()).header("cache-control", "no-cache");
        if url.origin() != self.home {
            return request;
        }
        let cookies = self.cookies.iter().filter(|cookie| cookie.is_sent_to(&url));
        let request =
            cookies.fold(request, |request, one| request.header(COOKIE, format!("{}={}", one.name, one.value)));
        // A browser cannot send another `Host`, and with one we could be answered by another server.
        let headers = self.access.network.headers.iter().filter(|(name, _)| !name.eq_ignore_ascii_case("host"));
        headers.fold(request, |request, (name, value)| request.header(name, value.expose_secret()))
    }

    pub(super) async fn head(&self, url: Url) -> reqwest::Result<reqwest::Response> {
        send(self.request(Method::HEAD, url)).await
    }
}

impl HttpResponse {
    /// Empty if there is none.
    pub(super) fn header(&self, name: &str) -> &str {
        net::header(&self.headers, name).unwrap_or_default()
    }
}

pub async fn get(http: &HttpClient, url: &Url) -> Result<HttpResponse> {
    fetch(http.get(url.clone())).await
}

/// Gets a page as a browser would, through redirects on its own server.
pub async fn visit(http: &HttpClient, url: &Url) -> Result<HttpResponse> {
    let (mut at, mut cookies, mut redirects) = (url.clone(), String::new(), 0);
    loop {
        let page = fetch(http.get(at.clone()).header("accept", "text/html").header("cookie", &cookies)).await?;
        cookies = [&*cookies, &page.cookies].join("; ").trim_matches([';', ' ']).to_owned();
        let next = net::header(&page.headers, "location").and_then(|location| at.join(location).ok());
        match next.filter(|next| next.origin() == url.origin() && redirects < 5) {
            Some(next) => (at, redirects) = (next, redirects + 1),
            None => return Ok(HttpResponse { cookies, ..page }),
        }
    }
}

/// A request may have only one `Cookie` header. Of two cookies with one name, the later is the newer.
async fn send(request: RequestBuilder) -> reqwest::Result<reqwest::Response> {
    let (client, request) = request.build_split();
    let mut request = request?;
    let lists: Vec<_> =
        request.headers().get_all(COOKIE).iter().map(|list| String::from_utf8_lossy(list.as_bytes())).collect();
    let pairs = lists.iter().flat_map(|list| list.split(';')).map(str::trim).filter(|pair| !pair.is_empty());
    let by_name: IndexMap<_, _> = pairs.map(|pair| (pair.split('=').next(), pair)).collect();
    let joined = by_name.into_values().collect::<Vec<_>>().join("; ");
    request.headers_mut().remove(COOKIE);
    let request = RequestBuilder::from_parts(client, request);
    if joined.is_empty() { request } else { request.header(COOKIE, joined) }.send().await
}

pub async fn fetch(request: RequestBuilder) -> Result<HttpResponse> {
    let failure = |error| Error::App(format!("the request to the server failed ({})", net::cause(&error)));
    let mut response = send(request).await.map_err(failure)?;
    let body = net::body(&mut response, MAX_ANSWER_BYTES).await.map_err(failure)?;
    let body =
        body.ok_or_else(|| Error::App(format!("the server's answer is larger than {} MB", MAX_ANSWER_BYTES >> 20)))?;
    let headers = response.headers();
    let cookies = headers.get_all("set-cookie").iter().filter_map(|cookie| cookie.to_str().ok()?.split(';').next());
    Ok(HttpResponse {
        status: response.status(),
        media_type: net::header(headers, "content-type").unwrap_or_default().into(),
        cookies: cookies.collect::<Vec<_>>().join("; "),
        headers: headers.clone(),
        body: String::from_utf8_lossy(&body).into_owned(),
    })
}

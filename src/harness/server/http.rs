//! Requests to the app's server, with a limit on the size of an answer.

use crate::harness::{Error, Result};
use crate::net;
use url::Url;

const MAX_ANSWER_BYTES: usize = 8 << 20;

pub type HttpClient = reqwest::Client;

#[derive(Default)]
pub struct HttpResponse {
    pub status: reqwest::StatusCode,
    pub media_type: String,
    /// In the form of a request's `Cookie` header.
    pub cookies: String,
    location: Option<String>,
    pub body: String,
}

pub async fn get(http: &HttpClient, url: &Url) -> Result<HttpResponse> {
    fetch(http.get(url.clone())).await
}

/// Gets a page as a browser would, through redirects on its own server.
pub async fn visit(http: &HttpClient, url: &Url) -> Result<HttpResponse> {
    let (mut at, mut cookies, mut redirects) = (url.clone(), String::new(), 0);
    loop {
        let page = fetch(http.get(at.clone()).header("accept", "text/html").header("cookie", &cookies)).await?;
        cookies = [&*page.cookies, &cookies].join("; ").trim_matches([';', ' ']).to_owned();
        let next = page.location.as_ref().and_then(|location| at.join(location).ok());
        match next.filter(|next| next.origin() == url.origin() && redirects < 5) {
            Some(next) => (at, redirects) = (next, redirects + 1),
            None => return Ok(HttpResponse { cookies, ..page }),
        }
    }
}

pub async fn fetch(request: reqwest::RequestBuilder) -> Result<HttpResponse> {
    let failure = |error| Error::App(format!("the request to the server failed ({})", net::cause(&error)));
    let mut response = request.send().await.map_err(failure)?;
    let body = net::body(&mut response, MAX_ANSWER_BYTES).await.map_err(failure)?;
    let body =
        body.ok_or_else(|| Error::App(format!("the server's answer is larger than {} MB", MAX_ANSWER_BYTES >> 20)))?;
    let headers = response.headers();
    let cookies = headers.get_all("set-cookie").iter().filter_map(|cookie| cookie.to_str().ok()?.split(';').next());
    Ok(HttpResponse {
        status: response.status(),
        media_type: net::header(headers, "content-type").unwrap_or_default().into(),
        cookies: cookies.collect::<Vec<_>>().join("; "),
        location: net::header(headers, "location").map(str::to_owned),
        body: String::from_utf8_lossy(&body).into_owned(),
    })
}

use axum::Router;

/// Serves on loopback until it is dropped.
pub struct Server {
    /// With no slash at the end.
    pub origin: String,
    _runtime: tokio::runtime::Runtime,
}

impl Server {
    pub fn start(routes: Router) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, routes).into_future());
        Self { origin, _runtime: runtime }
    }
}

/// The status and the text of the answer. It is a POST if there is a body.
pub fn ask(url: &str, headers: &[(&str, &str)], body: Option<Vec<u8>>) -> (u16, String) {
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let request = body.map_or_else(|| client.get(url), |body| client.post(url).body(body));
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let response = request.send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    })
}

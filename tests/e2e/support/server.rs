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

use super::*;

/// Opens a harness without the command line's own check, on a server that gives this answer to everything.
async fn open_on(answer: &'static str) -> Error {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap()).parse().unwrap();
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
    let (folder, settings) =
        (tempfile::tempdir().unwrap(), Settings::read(b"[dev]\nstatusUrl = '/status'", false).unwrap().0);
    let parts = HarnessConfig {
        server: AppServer::start(url, &[], &settings, folder.path(), ServerOptions::default()).await.unwrap().into(),
        workspace: Workspace::open(folder.path(), &[]).unwrap(),
        consent: Consent::load(None, Vec::new(), &settings),
        secrets: Vec::new(),
        hosts: HostPolicy::new(""),
        browser: Err(browser::Error::Launch("a browser was asked for".into())),
        settings,
    };
    Harness::open(parts).await.err().unwrap()
}

#[tokio::test]
async fn opening_checks_development_mode_before_it_asks_for_a_browser() {
    for answer in [r#"{"devMode": false}"#, r#"{"devMode": "true"}"#, "<script>window.devMode = true</script>"] {
        assert!(matches!(open_on(answer).await, Error::NotInDevelopment(_)), "{answer}");
    }
    assert_eq!(open_on(r#"{"devMode": true}"#).await.to_string(), "a browser was asked for");
}

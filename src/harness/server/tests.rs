use super::http::REQUEST_TIMEOUT;
use super::*;
use axum::Router;
use std::net::SocketAddr;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

const IN_DEVELOPMENT: &str = r#"{"devMode": true}"#;

async fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap()
}

/// Answers every request with `body`. It keeps no connection open, so aborting the task takes it down.
async fn serve(address: SocketAddr, body: &'static str) -> JoinHandle<std::io::Result<()>> {
    let routes = Router::new().fallback(([("connection", "close")], body));
    tokio::spawn(axum::serve(TcpListener::bind(address).await.unwrap(), routes).into_future())
}

async fn app_server(address: SocketAddr, command: &[&str], settings: &str, folder: &Path) -> AppServer {
    let settings = Settings::read(format!("[dev]\n{settings}").as_bytes(), false).unwrap().0;
    let command: Vec<_> = command.iter().map(OsString::from).collect();
    AppServer::start(
        format!("http://{address}/").parse().unwrap(),
        &command,
        &settings,
        folder,
        ServerOptions::default(),
    )
    .await
    .unwrap()
}

fn logged(server: &AppServer) -> Vec<(u64, String)> {
    server.log.after(0, &PageLimit::of(9), |line| Some(format!("{:?}: {}", line.level, line.text))).entries
}

#[cfg(unix)]
#[tokio::test]
async fn an_unknown_server_needs_a_pattern_for_its_output() {
    for (settings, is_accepted) in [("", false), ("devOutputPattern = '^Serving HTTP'", true)] {
        let address = free_address().await;
        let server = app_server(address, &["sh", "-c", "echo Serving HTTP; exec cat"], settings, Path::new(".")).await;
        serve(address, "<h1>Shop</h1>").await;
        let printed = async {
            while logged(&server).is_empty() {
                sleep(POLL_INTERVAL).await;
            }
        };
        timeout(REQUEST_TIMEOUT, printed).await.unwrap();
        assert_eq!(server.in_development().await.is_ok(), is_accepted, "{settings}");
        server.stop().await;
    }
}

#[tokio::test]
async fn a_server_that_restarts_is_waited_for() {
    let address = free_address().await;
    let first = serve(address, IN_DEVELOPMENT).await;
    let server = app_server(address, &[], "statusUrl = '/status'", Path::new(".")).await;
    assert!(server.in_development().await.is_ok());
    first.abort();
    assert!(first.await.unwrap_err().is_cancelled());
    // A program that another test is just starting holds a copy of the socket for a moment.
    let has_stopped = async {
        while server.is_listening().await.is_ok() {
            sleep(POLL_INTERVAL).await;
        }
    };
    tokio::time::timeout(POLL_INTERVAL * 50, has_stopped).await.unwrap();
    tokio::spawn(async move {
        sleep(POLL_INTERVAL * 2).await;
        serve(address, IN_DEVELOPMENT).await;
    });
    assert_eq!(server.in_development().await.err(), None);
    assert_eq!(server.status(false).await.unwrap()["devMode"], true);
}

#[tokio::test]
async fn log_lines_come_from_a_file_or_an_endpoint_and_with_neither_the_user_is_asked_for_one() {
    let (address, folder) = (free_address().await, tempfile::tempdir().unwrap());
    let entries = r#"{"entries": [{"id": 7, "level": "info", "message": "INFO up"},
        {"id": 8, "level": "error", "message": "ERROR no stock"}]}"#;
    serve(address, entries).await;
    std::fs::write(folder.path().join("app.log"), "INFO up\nERROR no stock\n").unwrap();
    for source in ["serverLogFile = 'app.log'", "serverLogUrl = '/log'"] {
        let server = app_server(address, &[], source, folder.path()).await;
        server.pull_log().await.unwrap();
        assert_eq!(logged(&server), [(1, "Info: INFO up".into()), (2, "Error: ERROR no stock".into())], "{source}");
    }
    let without_source = app_server(address, &[], "", folder.path()).await;
    assert!(matches!(without_source.pull_log().await, Err(Error::Usage(_))));
}

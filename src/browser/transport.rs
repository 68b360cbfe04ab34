//! Carries protocol messages over a pipe or a WebSocket.

use super::connection::Connection;
use super::{Error, Result};
use futures_util::{SinkExt, StreamExt};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

/// Chromium's own limit on one message.
const LARGEST_MESSAGE: usize = 256 << 20;

/// Messages are JSON, each ended by a NUL byte.
#[cfg(unix)]
pub fn over_pipe(stream: tokio::net::UnixStream) -> Connection {
    use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

    let (connection, mut outgoing) = Connection::new();
    let (reader, mut writer) = stream.into_split();
    tokio::spawn(async move {
        while let Some(mut message) = outgoing.recv().await {
            message.push('\0');
            if writer.write_all(message.as_bytes()).await.is_err() {
                break;
            }
        }
    });
    let receiver = connection.clone();
    tokio::spawn(async move {
        let mut reader = BufReader::with_capacity(1 << 16, reader);
        loop {
            let mut message = Vec::new();
            let read = (&mut reader).take(LARGEST_MESSAGE as u64).read_until(0, &mut message).await;
            if read.is_err() || message.pop() != Some(0) {
                break;
            }
            receiver.receive(&String::from_utf8_lossy(&message));
        }
        receiver.close();
    });
    connection
}

pub async fn over_socket(url: &str) -> Result<Connection> {
    let limits = WebSocketConfig::default().max_message_size(Some(LARGEST_MESSAGE)).max_frame_size(None);
    let (socket, _) = tokio_tungstenite::connect_async_with_config(url, Some(limits), true)
        .await
        .map_err(|error| Error::Launch(format!("cannot connect to the browser at {url}: {error}")))?;
    let (connection, mut outgoing) = Connection::new();
    let (mut writer, mut reader) = socket.split();
    tokio::spawn(async move {
        while let Some(message) = outgoing.recv().await {
            if writer.send(Message::text(message)).await.is_err() {
                break;
            }
        }
    });
    let receiver = connection.clone();
    tokio::spawn(async move {
        while let Some(Ok(message)) = reader.next().await {
            if message.is_text() || message.is_binary() {
                receiver.receive(&String::from_utf8_lossy(&message.into_data()));
            }
        }
        receiver.close();
    });
    Ok(connection)
}

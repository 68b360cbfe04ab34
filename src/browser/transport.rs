//! Carries protocol messages over a pipe or a WebSocket.

use super::connection::Connection;
use futures_util::{SinkExt, StreamExt};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

/// Chromium's own limit on one message.
const LARGEST_MESSAGE: usize = 256 << 20;

/// Messages are JSON, each ended by a NUL byte.
#[cfg(unix)]
pub fn over_pipe(stream: tokio::net::UnixStream) -> Connection {
    use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

    let (connection, mut outgoing) = Connection::new();
    let (reader, mut writer) = stream.into_split();
    connection.spawn_transport(async move {
        while let Some(mut message) = outgoing.recv().await {
            message.push('\0');
            if writer.write_all(message.as_bytes()).await.is_err() {
                break;
            }
        }
    });
    let receiver = connection.clone();
    connection.spawn_transport(async move {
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

pub async fn over_socket(stream: reqwest::Upgraded) -> Connection {
    let limits = WebSocketConfig::default().max_message_size(Some(LARGEST_MESSAGE)).max_frame_size(None);
    let socket = WebSocketStream::from_raw_socket(stream, Role::Client, Some(limits)).await;
    let (connection, mut outgoing) = Connection::new();
    let (mut writer, mut reader) = socket.split();
    connection.spawn_transport(async move {
        while let Some(message) = outgoing.recv().await {
            if writer.send(Message::text(message)).await.is_err() {
                break;
            }
        }
    });
    let receiver = connection.clone();
    connection.spawn_transport(async move {
        while let Some(Ok(message)) = reader.next().await {
            if message.is_text() || message.is_binary() {
                receiver.receive(&String::from_utf8_lossy(&message.into_data()));
            }
        }
        receiver.close();
    });
    connection
}

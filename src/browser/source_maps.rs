//! Gets the source maps of the scripts that a page has loaded.

use super::{Page, RESPONSIVE, Result, lock, text};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;
use std::collections::HashMap;

const LARGEST_MAP: usize = 64 << 20;

impl Page {
    /// Where the map of each of these scripts is, as its last comment says. An inline map is a data URL.
    pub async fn source_map_addresses(&self, scripts: Vec<String>) -> Result<HashMap<String, String>> {
        let (connection, session) = (&self.handler.connection, self.window()?.session);
        lock(&self.handler.state).source_maps = scripts.into_iter().map(|script| (script, String::new())).collect();
        // The debugger lists every script as it starts. It would slow the page down, so it is ended at once.
        let enable = connection.call_within(RESPONSIVE * 2, &session, "Debugger.enable", json!({}));
        let (listed, ()) =
            tokio::join!(biased; enable, async { connection.post(&session, "Debugger.disable", json!({})) });
        let mut found = std::mem::take(&mut lock(&self.handler.state).source_maps);
        found.retain(|_, address| !address.is_empty());
        listed.map(|_| found)
    }

    /// Loads a file with the page's cookies, but unseen by the page. None if that fails or the file is too large.
    pub async fn load_resource(&self, url: &str) -> Result<Option<Vec<u8>>> {
        let options = json!({ "disableCache": true, "includeCredentials": true });
        let wanted = json!({ "frameId": self.window()?.target, "url": url, "options": options });
        let loaded = self.call("Network.loadNetworkResource", wanted).await?;
        let Some(handle) = loaded["resource"]["stream"].as_str() else { return Ok(None) };
        let (mut bytes, mut is_whole) = (Vec::new(), false);
        while !is_whole && bytes.len() <= LARGEST_MAP {
            let part = self.call("IO.read", json!({ "handle": handle })).await?;
            match part["base64Encoded"] == true {
                true => bytes.extend(STANDARD.decode(text(&part, "/data")).unwrap_or_default()),
                false => bytes.extend(text(&part, "/data").bytes()),
            }
            is_whole = part["eof"] != false;
        }
        self.call("IO.close", json!({ "handle": handle })).await?;
        Ok(is_whole.then_some(bytes))
    }
}

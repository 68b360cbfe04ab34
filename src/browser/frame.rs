//! Calls our script inside one frame, whichever process the frame lives in.

use super::events::{EventHandler, World};
use super::{Error, Result, lock, text};
use crate::net::mend_surrogates;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::Arc;

/// The result travels as one string, which Chromium copies far faster than an object.
const CALL: &str = "async function (name, ...values) { \
    return globalThis.agent && JSON.stringify((await agent[name](...values)) ?? null); }";

/// A frame by its id, so the handle stays good when the frame loads a new document.
#[derive(Clone)]
pub struct Frame {
    handler: Arc<EventHandler>,
    id: String,
}

impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Frame {
    pub(super) fn new(handler: &Arc<EventHandler>, id: String) -> Self {
        Self { handler: handler.clone(), id }
    }

    pub fn parent(&self) -> Option<Self> {
        let id = lock(&self.handler.state).parents.get(&self.id).cloned();
        id.map(|id| Self::new(&self.handler, id))
    }

    /// Calls `agent[name](argument)`.
    pub async fn call<T: DeserializeOwned>(&self, name: &str, argument: Value) -> Result<T> {
        self.invoke(&self.world().await?, name, vec![json!({ "value": argument })]).await
    }

    /// Calls `agent[name](element, argument)` in the parent, with the element that holds this frame.
    pub async fn call_on_owner<T: DeserializeOwned>(&self, name: &str, argument: Value) -> Result<T> {
        let parent = self.parent().ok_or(Error::Gone)?;
        let world = parent.world().await?;
        let owner = self.command(&world, "DOM.getFrameOwner", json!({ "frameId": self.id })).await;
        parent.call_on_node(&world, &owner.map_err(as_gone)?["backendNodeId"], name, argument).await
    }

    /// Calls `agent[name](element, argument)` with a node that the protocol has named.
    pub async fn call_with_node<T: DeserializeOwned>(&self, node: u64, name: &str, argument: Value) -> Result<T> {
        self.call_on_node(&self.world().await?, &node.into(), name, argument).await
    }

    /// The nodes of the frame's accessibility tree, as the protocol gives them.
    pub async fn accessibility_nodes(&self) -> Result<Value> {
        let wanted = json!({ "frameId": self.id });
        let tree = self.command(&self.world().await?, "Accessibility.getFullAXTree", wanted).await;
        Ok(tree.map_err(as_gone)?["nodes"].take())
    }

    /// Differs from one document to the next, while the numbers of their nodes may be the same.
    pub async fn document_id(&self) -> Result<String> {
        self.call::<u64>("documentId", Value::Null).await.map(|document| format!("{} {document}", self.id))
    }

    /// Calls `agent[name](root)` with each closed shadow root in this frame's process, which no script can find.
    pub async fn expose_closed_roots(&self, name: &str) -> Result<()> {
        let world = self.world().await?;
        self.command(&world, "DOM.enable", json!({})).await?;
        // The nested form of this call overflows on deep pages.
        let listed = self.command(&world, "DOM.getFlattenedDocument", json!({ "depth": -1, "pierce": true })).await;
        self.handler.connection.post(&world.session, "DOM.disable", json!({}));
        let listed = listed.map_err(as_gone)?;
        let nodes = listed["nodes"].as_array().into_iter().flatten();
        let roots = nodes.filter_map(|node| node["shadowRoots"].as_array()).flatten();
        for root in roots.filter(|root| root["shadowRootType"] == "closed") {
            match self.call_on_node::<Value>(&world, &root["backendNodeId"], name, Value::Null).await {
                Ok(_) | Err(Error::Gone) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    async fn call_on_node<T: DeserializeOwned>(
        &self,
        world: &World,
        node: &Value,
        name: &str,
        argument: Value,
    ) -> Result<T> {
        let wanted = json!({ "backendNodeId": node, "executionContextId": world.context });
        let resolved = self.command(world, "DOM.resolveNode", wanted).await.map_err(as_gone)?;
        let object = json!({ "objectId": resolved["object"]["objectId"].as_str().ok_or(Error::Gone)? });
        let result = self.invoke(world, name, vec![object.clone(), json!({ "value": argument })]).await;
        self.handler.connection.post(&world.session, "Runtime.releaseObject", object);
        result
    }

    async fn invoke<T: DeserializeOwned>(&self, world: &World, name: &str, mut arguments: Vec<Value>) -> Result<T> {
        arguments.insert(0, json!({ "value": name }));
        let call = json!({
            "functionDeclaration": CALL,
            "executionContextId": world.context,
            "arguments": arguments,
            "returnByValue": true,
            "awaitPromise": true,
        });
        let reply = self.command(world, "Runtime.callFunctionOn", call).await?;
        let failure = |message: String| Error::Protocol { method: format!("our script's {name}()"), message };
        if let Some(thrown) = reply.get("exceptionDetails") {
            return Err(failure(text(thrown, "/exception/description").into()));
        }
        let result = reply["result"]["value"].as_str().ok_or(Error::Gone)?;
        serde_json::from_str(&mend_surrogates(result)).map_err(|error| failure(error.to_string()))
    }

    async fn command(&self, world: &World, method: &str, params: Value) -> Result<Value> {
        self.handler.connection.call(&world.session, method, params).await
    }

    async fn world(&self) -> Result<World> {
        let (world, window) = {
            let state = lock(&self.handler.state);
            (state.worlds.get(&self.id).cloned(), state.windows.last().cloned())
        };
        if let Some(world) = world {
            return Ok(world);
        }
        // Tells a frame that is between documents from a window that has crashed or closed.
        let window = window.ok_or(Error::Closed)?;
        self.handler.connection.call(&window.session, "Page.getNavigationHistory", json!({})).await.map_err(as_gone)?;
        Err(Error::Gone)
    }
}

/// A node that was there a moment ago is refused in many wordings.
fn as_gone(error: Error) -> Error {
    if matches!(error, Error::Protocol { .. }) { Error::Gone } else { error }
}

//! Holds an object of the page's own world, which the page's scripts cannot reach unless it is handed to them.

use super::connection::Connection;
use super::{Error, Page, Result, text};
use serde_json::{Value, json};
use std::time::Duration;

const MAKING_LIMIT: Duration = Duration::from_secs(10);

/// A page that takes longer to answer is held by a loop.
pub const RESPONSIVE: Duration = Duration::from_secs(2);

pub struct Object {
    connection: Connection,
    session: String,
    id: String,
}

impl Page {
    /// Evaluates `expression` in the main frame. The inner error is what it threw.
    pub async fn object(&self, expression: &str) -> Result<std::result::Result<Object, String>> {
        let (connection, session) = (&self.handler.connection, self.window()?.session);
        let reply =
            connection.call_within(MAKING_LIMIT, &session, "Runtime.evaluate", json!({ "expression": expression }));
        Ok(Object::from_reply(connection, &session, &reply.await?))
    }

    /// Times out when a script holds the main frame.
    pub async fn ping(&self) -> Result<Value> {
        let session = self.window()?.session;
        self.handler
            .connection
            .call_within(RESPONSIVE, &session, "Runtime.evaluate", json!({ "expression": "0" }))
            .await
    }

    /// Ends the script that is running in the main frame, such as an endless loop.
    pub async fn interrupt(&self) -> Result<()> {
        let session = self.window()?.session;
        self.handler
            .connection
            .call_within(MAKING_LIMIT, &session, "Runtime.terminateExecution", json!({}))
            .await
            .map(drop)
    }
}

impl Object {
    fn from_reply(connection: &Connection, session: &str, reply: &Value) -> std::result::Result<Self, String> {
        match reply["result"]["objectId"].as_str().filter(|_| reply.get("exceptionDetails").is_none()) {
            Some(id) => Ok(Self { connection: connection.clone(), session: session.into(), id: id.into() }),
            None => Err(thrown(reply)),
        }
    }

    /// The object that `function` returns, when it is called on this one.
    pub async fn derive(&self, function: &str, argument: Value) -> Result<std::result::Result<Self, String>> {
        let reply = self.invoke(function, argument, false, MAKING_LIMIT).await?;
        Ok(Self::from_reply(&self.connection, &self.session, &reply))
    }

    /// Calls one of its methods, and waits for the value.
    pub async fn call(&self, method: &str, argument: Value, limit: Duration) -> Result<Value> {
        let function = format!("function (argument) {{ return this.{method}(argument); }}");
        let mut reply = self.invoke(&function, argument, true, limit).await?;
        match reply.get("exceptionDetails") {
            Some(_) => Err(Error::Protocol { method: format!("our script's {method}()"), message: thrown(&reply) }),
            None => Ok(reply["result"]["value"].take()),
        }
    }

    async fn invoke(&self, function: &str, argument: Value, by_value: bool, limit: Duration) -> Result<Value> {
        let call = json!({
            "objectId": self.id,
            "functionDeclaration": function,
            "arguments": [{ "value": argument }],
            "returnByValue": by_value,
            "awaitPromise": by_value,
            "userGesture": true,
        });
        self.connection.call_within(limit, &self.session, "Runtime.callFunctionOn", call).await
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        self.connection.post(&self.session, "Runtime.releaseObject", json!({ "objectId": self.id }));
    }
}

fn thrown(reply: &Value) -> String {
    text(reply, "/exceptionDetails/exception/description").lines().next().unwrap_or("it gave no object").to_owned()
}

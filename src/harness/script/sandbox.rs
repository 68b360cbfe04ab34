//! Runs scripts in QuickJS, on a thread of their own, with limits on memory and time.

use super::{COMMON, RunningScript, ScriptEnd};
use crate::bounded_log::Level;
use crate::harness::manifest::{self, Implementation, Namespace, WORKSPACE};
use crate::harness::tools::{Arguments, ToolId};
use crate::harness::{Error, Harness, Result};
use rquickjs::context::EvalOptions;
use rquickjs::{CatchResultExt, Context, Ctx, Function, Promise, Runtime};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

const MEMORY: usize = 48 << 20;
const STACK: usize = 1 << 20;

#[derive(Deserialize)]
struct SandboxCall {
    namespace: String,
    method: String,
    values: Value,
}

enum SandboxMessage {
    Call(String, oneshot::Sender<String>),
    End(ScriptEnd),
}

impl Harness {
    pub(super) async fn run_in_sandbox(&self, code: String, step: &RunningScript<'_>) -> Result<ScriptEnd> {
        let namespaces = manifest::namespaces(&self.settings.namespaces);
        let names = namespaces.iter().map(|namespace| namespace.namespace.clone()).collect();
        let ((sender, mut messages), cancel) = (mpsc::channel(1), CancellationToken::new());
        let _ends_the_thread = cancel.clone().drop_guard();
        let thread = std::thread::Builder::new().stack_size(STACK * 8).spawn(move || {
            let ending = run_quickjs(&code, names, sender.clone(), cancel).unwrap_or_else(ScriptEnd::Threw);
            let _ = sender.blocking_send(SandboxMessage::End(ending));
        });
        thread.map_err(|error| Error::Internal(format!("the sandbox did not start: {error}")))?;
        let serve = async {
            while let Some(message) = messages.recv().await {
                match message {
                    SandboxMessage::End(ending) => return ending,
                    SandboxMessage::Call(call, answer) => {
                        let result = self.answer(&call, &namespaces, step).await;
                        let _ = answer.send(
                            result
                                .map_or_else(
                                    |error| json!({ "error": error.to_string() }),
                                    |value| json!({ "value": value }),
                                )
                                .to_string(),
                        );
                    }
                }
            }
            ScriptEnd::Threw("The sandbox ended unexpectedly.".into())
        };
        match step.within_limits(serve).await {
            Ok(ending) => Ok(ending),
            // The script may have been waiting for a loop in one of the app's methods.
            Err(cut_short) => {
                let page = self.page();
                self.recover_page(&page, async || page.ping().await).await;
                Ok(cut_short)
            }
        }
    }

    /// Nothing that the sandbox says is trusted: consent is looked up here, for each call.
    async fn answer(&self, call: &str, namespaces: &[Namespace], step: &RunningScript<'_>) -> Result<Value> {
        let SandboxCall { namespace: name, method, values } =
            serde_json::from_str(call).map_err(|error| Error::Script(error.to_string()))?;
        let Some(namespace) = namespaces.iter().find(|namespace| namespace.namespace == name) else {
            if name != "console" {
                return step.expect(values);
            }
            self.activity.note(Level::named(&method).unwrap_or(Level::Log), "app-script", &values.to_string());
            return Ok(Value::Null);
        };
        if !self.consent.allows(namespace) {
            return Err(Error::Script(format!("the namespace `{name}` is not granted")));
        }
        let Some(found) = namespace.methods.iter().find(|known| known.name == method) else {
            let known: Vec<_> = namespace.methods.iter().map(|known| &*known.name).collect();
            return Err(Error::Script(format!("`{name}` has no method `{method}`, only {}", known.join(", "))));
        };
        let Implementation::Object(object) = &found.implementation else {
            let Implementation::Tool(tool) = found.implementation else {
                return Err(Error::Script(format!("`{name}.{method}` cannot be called here")));
            };
            // The page would show the script whatever file it was given.
            let names_files = || {
                Arguments::by_position(tool, serde_json::from_value(values.clone()).unwrap_or_default())
                    .is_ok_and(|given| given.get("paths").is_some())
            };
            if tool.id == ToolId::Upload && names_files() && !self.consent.grants(WORKSPACE) {
                return Err(Error::Script(format!("`paths` needs the namespace `{WORKSPACE}`, which is not granted")));
            }
            return step.use_tool(tool, values).await;
        };
        let call = async {
            let page = self.checked_page().await?;
            let value = self
                .evaluate(&page, &format!("const main = (values) => ({object}).{method}(...values);"), values)
                .await?;
            self.settle(&page).await.map(|()| value)
        };
        let signature = found.ts_signature.as_deref().unwrap_or_default();
        step.note_refusal(call.await).map_err(|error| Error::App(format!("{error}\nin {name}.{signature}")))
    }
}

fn run_quickjs(
    code: &str,
    names: Vec<String>,
    sender: mpsc::Sender<SandboxMessage>,
    cancel: CancellationToken,
) -> std::result::Result<ScriptEnd, String> {
    let runtime = Runtime::new().map_err(|error| error.to_string())?;
    runtime.set_memory_limit(MEMORY);
    runtime.set_max_stack_size(STACK);
    runtime.set_interrupt_handler(Some(Box::new(move || cancel.is_cancelled())));
    let leave = move |call: String| {
        let (answer, answered) = oneshot::channel();
        let _ = sender.blocking_send(SandboxMessage::Call(call, answer));
        answered.blocking_recv().unwrap_or_default()
    };
    let run = |context: &Ctx| -> rquickjs::Result<Option<String>> {
        let setup: Function =
            context.eval(format!("(() => {{ {COMMON}\n{}\nreturn runInSandbox; }})()", include_str!("sandbox.js")))?;
        let mut options = EvalOptions::default();
        options.filename = Some("app-script".into());
        let script: Function = context.eval_with_options(format!("async () => {{ {code}\n}}"), options)?;
        let promise: Promise = setup.call((Function::new(context.clone(), leave)?, names, script))?;
        match promise.finish() {
            Err(rquickjs::Error::WouldBlock) => Ok(None),
            finished => finished.map(Some),
        }
    };
    let ending = Context::full(&runtime)
        .map_err(|error| error.to_string())?
        .with(|context| run(&context).catch(&context).map_err(|error| error.to_string()));
    let too_large = || format!("The script ran out of its {} MB of memory.", MEMORY >> 20);
    // With no memory left for an error, QuickJS throws null.
    let is_exhausted = |error: &str| error == "null" || error.contains("out of memory") || error.ends_with("Null");
    match ending.map(|json| json.map(|json| ScriptEnd::from(serde_json::from_str::<Value>(&json).unwrap_or_default())))
    {
        Ok(Some(ScriptEnd::Threw(error))) | Err(error) => Err(if is_exhausted(&error) { too_large() } else { error }),
        Ok(Some(ending)) => Ok(ending),
        Ok(None) => Err("The script waits for a promise that nothing will settle.".into()),
    }
}

//! Runs scripts in the page's own world.

use super::{COMMON, RunningScript, ScriptEnd};
use crate::browser::{self, Object, Page, RESPONSIVE};
use crate::harness::tools::{self, TOOLS};
use crate::harness::{Error, Harness, Result};
use serde_json::{Value, json};
use std::time::Duration;

const OWN_NAMES: &str = "host, signal, expect, setTimeout, setInterval, requestAnimationFrame";
const NO_WRAPPER: &str = "const main = (run) => run({});";
/// For calls that last as long as the script, whose own timeout ends them.
pub const NO_TIMEOUT: Duration = Duration::from_secs(24 * 3600);
const CALL_TIMEOUT: Duration = Duration::from_secs(20);

impl Harness {
    pub(super) async fn run_in_page(&self, page: &Page, code: &str, step: &RunningScript<'_>) -> Result<ScriptEnd> {
        let names: Vec<_> = TOOLS.iter().map(|tool| tool.name).collect();
        let adapter = self.server.adapter();
        let variables = adapter.map_or(&[][..], |adapter| adapter.profile().host_variables);
        let wrapper = adapter.map_or_else(|| NO_WRAPPER.into(), |adapter| adapter.host_wrapper());
        let script = format!(
            "({{ {}, {OWN_NAMES} }}) => async () => {{ 'use strict'; {code}\n}}\n//# sourceURL=host-script",
            [&names, variables].concat().join(", ")
        );
        let runner = format!(
            "function (setup) {{ 'use strict'; {COMMON}\n{}\n\
             return runInPage(this, setup, (() => {{ {wrapper}\nreturn main; }})()); }}",
            include_str!("host.js")
        );
        let used_variables: Vec<_> = variables.iter().filter(|name| code.contains(**name)).collect();
        let origin = self.server.url.origin().ascii_serialization();
        let setup = json!({ "origin": origin, "helpers": names, "usedVariables": used_variables });
        let runner =
            page.object(&script).await?.map_err(Error::Script)?.derive(&runner, setup).await?.map_err(Error::App)?;
        let ending = step
            .within_limits(async {
                tokio::try_join!(runner.call("start", Value::Null, NO_TIMEOUT), serve(&runner, step))
            })
            .await;
        match ending {
            Ok(Ok((_, ending))) => Ok(ending),
            Ok(Err(browser::Error::Gone)) => self.settle(&self.page()).await.map(|()| ScriptEnd::Navigated),
            Ok(Err(error)) => Err(error.into()),
            Err(cut_short) => {
                self.recover_page(page, async || runner.call("abort", Value::Null, RESPONSIVE).await).await;
                Ok(cut_short)
            }
        }
    }

    /// Repeats `call` until the page answers, interrupting any endless loop. A page that never answers is replaced.
    pub async fn recover_page(&self, page: &Page, call: impl AsyncFn() -> browser::Result<Value>) {
        for _ in 0..3 {
            if !matches!(call().await, Err(browser::Error::Timeout(_))) {
                return;
            }
            let _ = page.interrupt().await;
        }
        if self.replace_page().await.is_ok() {
            let _ = self.load(&self.server.url).await;
        }
    }

    /// An object of the page with the method `main` of `source`, which is our own code.
    pub async fn program(&self, page: &Page, source: &str) -> Result<Object> {
        let origin = json!(self.server.url.origin().ascii_serialization());
        let program = format!(
            "(() => {{ if (location.origin !== {origin}) throw new Error('the page has left the app');\n{COMMON}\n{source}\n\
             return {{ main, run: (argument) => ending(() => main(argument)) }}; }})()"
        );
        page.object(&program).await?.map_err(Error::App)
    }

    /// The value of `main(argument)`.
    pub async fn evaluate(&self, page: &Page, source: &str, argument: Value) -> Result<Value> {
        match ScriptEnd::from(self.program(page, source).await?.call("run", argument, CALL_TIMEOUT).await?) {
            ScriptEnd::Threw(error) => Err(Error::App(error)),
            ScriptEnd::Returned(Some(value)) => Ok(value),
            _ => Ok(Value::Null),
        }
    }
}

async fn serve(runner: &Object, step: &RunningScript<'_>) -> browser::Result<ScriptEnd> {
    let mut answer = Value::Null;
    loop {
        let mut call = runner.call("next", answer, NO_TIMEOUT).await?;
        let (id, values) = (call["id"].take(), call["values"].take());
        let result = match (call["name"].as_str().unwrap_or_default(), values) {
            ("end", ending) => return Ok(ending.into()),
            ("expect", batch) => {
                // The batch is an object with numbered keys, because the page may have altered the methods of arrays.
                let expectations = (0..).map_while(|index: usize| batch.get(index.to_string()));
                expectations.for_each(|expectation| drop(step.expect(expectation.clone())));
                Ok(Value::Null)
            }
            (name, values) => match tools::named(name) {
                Some(tool) => step.use_tool(tool, values).await,
                None => Err(Error::Script(format!("there is no helper {name}"))),
            },
        };
        answer = result.map_or_else(
            |error| json!({ "id": id, "error": error.to_string() }),
            |value| json!({ "id": id, "value": value }),
        );
    }
}

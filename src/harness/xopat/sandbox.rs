//! Lists xOpat's namespaces, and runs scripts in its own sandbox.

use super::patient::PATIENT_DATA;
use super::stored_results::with_handle;
use super::{call, program};
use crate::browser::{Page, RESPONSIVE};
use crate::harness::adapter::AppSandbox;
use crate::harness::manifest::Namespace;
use crate::harness::script::{COMMON, NO_TIMEOUT, RunningScript, ScriptEnd};
use crate::harness::{Harness, Result};
use futures_util::future::{BoxFuture, LocalBoxFuture};
use serde_json::{Value, json};

const FUNCTION: &str = "sandboxTask";

pub struct Sandbox;

impl AppSandbox for Sandbox {
    fn namespaces<'a>(&self, harness: &'a Harness) -> BoxFuture<'a, Result<Vec<Namespace>>> {
        Box::pin(async move {
            let mut all = ask_for_namespaces(harness, json!({ "task": "list" })).await?;
            // A page such as /dev_setup has no namespaces, but the user must still be able to grant this one.
            if !names(&all).contains(&PATIENT_DATA.namespace) {
                all.push(Namespace::sensitive(PATIENT_DATA.namespace, PATIENT_DATA.description));
            }
            Ok(all)
        })
    }

    fn manifest<'a>(&self, harness: &'a Harness, allowed: &'a [Namespace]) -> BoxFuture<'a, Result<Vec<Namespace>>> {
        Box::pin(ask_for_namespaces(harness, json!({ "task": "manifest", "names": names(allowed) })))
    }

    fn run<'a>(
        &self,
        harness: &'a Harness,
        page: &'a Page,
        code: &'a str,
        step: &'a RunningScript<'_>,
    ) -> LocalBoxFuture<'a, Result<ScriptEnd>> {
        Box::pin(run(harness, page, code, step))
    }
}

async fn ask_for_namespaces(harness: &Harness, request: Value) -> Result<Vec<Namespace>> {
    call(harness, &harness.checked_page().await?, FUNCTION, request).await
}

async fn run(harness: &Harness, page: &Page, code: &str, step: &RunningScript<'_>) -> Result<ScriptEnd> {
    // Each expectation is sent at once, so that it is not lost when the script is ended.
    let source = format!(
        "const script = (expect) => async () => {{ {code}\n}};\n\
         return await (async () => {{ {COMMON}\nreturn await ending(script(expecting(progress))); }})();"
    );
    let (allowed, withheld) = harness.allowed_and_withheld().await?;
    let is_anonymous = harness.redactor.withheld_data().is_some();
    let request = json!({ "task": "execute", "names": names(&allowed), "source": source, "isAnonymous": is_anonymous });
    let program = harness.program(page, &program(FUNCTION)).await?;
    let record_expectations = |answer: &Value| {
        answer["value"]["stated"].as_array().into_iter().flatten().for_each(|one| drop(step.expect(one.clone())));
    };
    match step.within_limits(program.call("run", request, NO_TIMEOUT)).await {
        Ok(answer) => Ok(match ScriptEnd::from(answer.inspect(record_expectations)?) {
            ScriptEnd::Returned(Some(mut done)) => match done["ending"].take().into() {
                ScriptEnd::Threw(error) => ScriptEnd::Threw(explained(&error, &withheld)),
                ScriptEnd::Returned(Some(result)) => {
                    ScriptEnd::Returned(Some(with_handle(harness, page, result).await?))
                }
                other => other,
            },
            other => other,
        }),
        Err(cut_short) => {
            let abort =
                async || program.call("run", json!({ "task": "abort" }), RESPONSIVE).await.inspect(record_expectations);
            harness.recover_page(page, abort).await;
            Ok(cut_short)
        }
    }
}

/// xOpat's worker reports a withheld namespace only as a missing method, so the real cause is added.
fn explained(error: &str, withheld: &[Namespace]) -> String {
    // These frames are lines of the worker and of our wrapper, which the script's author cannot see.
    let is_frame = |line: &&str| line.trim_start().starts_with("at ") && line.contains("blob:");
    let error = error.lines().filter(|line| !is_frame(line)).collect::<Vec<_>>().join("\n");
    match names(withheld).into_iter().find(|name| error.contains(&format!("{name}."))) {
        Some(name) => format!("the namespace `{name}` is not granted\n{error}"),
        None => error,
    }
}

fn names(namespaces: &[Namespace]) -> Vec<&str> {
    namespaces.iter().map(|namespace| &*namespace.namespace).collect()
}

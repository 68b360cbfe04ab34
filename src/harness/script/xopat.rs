//! xOpat's namespaces, and scripts in its own sandbox.

use super::host::NO_LIMIT;
use super::{COMMON, Ending, Step};
use crate::browser::{Page, RESPONSIVE};
use crate::harness::manifest::{self, Namespace};
use crate::harness::{Harness, Result};
use serde_json::{Value, json};

const PROGRAM: &str = include_str!("xopat.js");

impl Harness {
    /// All that there are, granted or not.
    pub async fn namespaces(&self) -> Result<Vec<Namespace>> {
        if self.server.is_xopat() {
            self.ask_xopat(json!({ "task": "list" })).await
        } else {
            Ok(manifest::namespaces(&self.settings.namespaces))
        }
    }

    /// The namespaces that a run has. In xOpat they include those that the user granted there.
    pub async fn manifest(&self) -> Result<Vec<Namespace>> {
        self.guard().await?;
        let lent: Vec<_> =
            self.namespaces().await?.into_iter().filter(|namespace| self.consent.lends(namespace)).collect();
        if self.server.is_xopat() {
            self.ask_xopat(json!({ "task": "manifest", "names": names(&lent) })).await
        } else {
            Ok(lent)
        }
    }

    async fn ask_xopat(&self, order: Value) -> Result<Vec<Namespace>> {
        let answer = self.evaluate(&self.guard().await?, PROGRAM, order).await?;
        Ok(serde_json::from_value(answer).map_err(|error| format!("xOpat's manifest cannot be read: {error}"))?)
    }

    pub(super) async fn run_in_xopat(&self, page: &Page, code: &str, step: &Step<'_>) -> Result<Ending> {
        let source = format!(
            "const script = (expect) => async () => {{ {code}\n}};\nreturn await (async () => {{ {COMMON}\nconst expectations = [];\n\
             const expect = expecting((description, held) => expectations.push({{ description, held }}));\n\
             const done = await ending(script(expect));\nreturn {{ expectations, ...done }}; }})();"
        );
        let order = json!({ "task": "execute", "names": names(&self.manifest().await?), "source": source });
        let program = self.program(page, PROGRAM).await?;
        match step.within_limits(program.call("run", order, NO_LIMIT)).await {
            Ok(answer) => Ok(match Ending::from(answer?) {
                Ending::Returned(Some(mut ending)) => {
                    let stated = ending.get_mut("expectations").and_then(Value::as_array_mut);
                    for expectation in stated.map(std::mem::take).unwrap_or_default() {
                        step.expect(expectation)?;
                    }
                    ending.into()
                }
                other => other,
            }),
            Err(cut_short) => {
                self.regain(page, async || program.call("run", json!({ "task": "abort" }), RESPONSIVE).await).await;
                Ok(cut_short)
            }
        }
    }
}

fn names(namespaces: &[Namespace]) -> Vec<&str> {
    namespaces.iter().map(|namespace| &*namespace.namespace).collect()
}

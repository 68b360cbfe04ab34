//! xOpat's namespaces, and scripts in its own sandbox.

use super::host::NO_LIMIT;
use super::{COMMON, Ending, Step};
use crate::browser::{Page, RESPONSIVE};
use crate::harness::manifest::{self, Namespace, WORKSPACE};
use crate::harness::redaction::PATIENT;
use crate::harness::{Harness, Result};
use serde_json::{Value, json};

const PROGRAM: &str = include_str!("xopat.js");

impl Harness {
    /// All that there are, granted or not.
    pub async fn namespaces(&self) -> Result<Vec<Namespace>> {
        let mut all = manifest::namespaces(&self.settings.namespaces);
        if self.server.is_xopat() {
            // Its sandbox cannot read the workspace, but the grant still decides on the seed.
            all.retain(|namespace| namespace.namespace == WORKSPACE);
            all.splice(..0, self.ask_xopat(json!({ "task": "list" })).await?);
        } else if self.redactor.has_patient_data() {
            all.push(Namespace::sensitive(PATIENT, "What identifies a patient."));
        }
        Ok(all)
    }

    async fn lent_and_withheld(&self) -> Result<(Vec<Namespace>, Vec<Namespace>)> {
        Ok(self.namespaces().await?.into_iter().partition(|namespace| self.consent.lends(namespace)))
    }

    /// The namespaces that a run has.
    pub async fn manifest(&self) -> Result<Vec<Namespace>> {
        self.guard().await?;
        let (lent, _) = self.lent_and_withheld().await?;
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
        // Each expectation is sent at once, so that it outlasts a script that is ended.
        let source = format!(
            "const script = (expect) => async () => {{ {code}\n}};\n\
             return await (async () => {{ {COMMON}\nreturn await ending(script(expecting(progress))); }})();"
        );
        let ((lent, withheld), is_anonymous) =
            (self.lent_and_withheld().await?, self.redactor.withholds_patient_data());
        let order = json!({ "task": "execute", "names": names(&lent), "source": source, "isAnonymous": is_anonymous });
        let program = self.program(page, PROGRAM).await?;
        let take_stated = |answer: &Value| {
            answer["value"]["stated"].as_array().into_iter().flatten().for_each(|one| drop(step.expect(one.clone())));
        };
        match step.within_limits(program.call("run", order, NO_LIMIT)).await {
            Ok(answer) => Ok(match Ending::from(answer.inspect(take_stated)?) {
                Ending::Returned(Some(mut done)) => match done["ending"].take().into() {
                    Ending::Threw(error) => Ending::Threw(explained(error, &withheld)),
                    other => other,
                },
                other => other,
            }),
            Err(cut_short) => {
                let abort =
                    async || program.call("run", json!({ "task": "abort" }), RESPONSIVE).await.inspect(take_stated);
                self.regain(page, abort).await;
                Ok(cut_short)
            }
        }
    }
}

/// To xOpat's worker, a namespace that is withheld only has no methods.
fn explained(error: String, withheld: &[Namespace]) -> String {
    match names(withheld).into_iter().find(|name| error.contains(&format!("{name}."))) {
        Some(name) => format!("the namespace `{name}` is not granted\n{error}"),
        None => error,
    }
}

fn names(namespaces: &[Namespace]) -> Vec<&str> {
    namespaces.iter().map(|namespace| &*namespace.namespace).collect()
}

//! Keeps a case from taking the `${name}` of an imported text for one of its variables.

use super::{Import, Place};
use crate::case::{Case, Generated};
use regex::{Captures, Regex};
use std::sync::LazyLock;

static BRACED: LazyLock<Regex> = crate::pattern!(r"\$\{([^{}]+)\}");

/// Every run fills in names such as `today`, and a case has no way to escape them.
pub fn part_built_in_names(text: &mut String, place: Place, import: &mut Import) {
    let part = |found: &Captures| match Generated::new().value(&found[1]) {
        Some(_) => {
            import.note(place, format!("`{}` has a space after its $, or each run would replace it", &found[0]));
            format!("$ {{{}}}", &found[1])
        }
        None => found[0].into(),
    };
    *text = BRACED.replace_all(text, part).into_owned();
}

/// A case that captures nothing leaves unknown names as they are. One that does refuses them.
pub fn escape_unknown_names(case: &mut Case) {
    let unknown = case.unknown_variables();
    if !unknown.is_empty() && case.steps().any(|step| !step.capture.is_empty()) {
        case.fill(&|name| unknown.contains(name).then(|| format!("${{dollar-sign}}{{{name}}}")));
        case.vars.insert("dollar-sign".into(), "$".into());
    }
}

//! Keeps a case from taking the `${name}` of an imported text for one of its variables.

use super::{Import, Place};
use crate::case::{Case, Generated, has_variable};
use regex::{Captures, Regex};
use std::borrow::Cow;
use std::sync::LazyLock;

static BRACED: LazyLock<Regex> = crate::pattern!(r"\$\{([^{}]+)\}");

/// A pattern that uses a captured value is valid only once it has one.
pub fn with_samples(text: &str) -> Cow<'_, str> {
    if has_variable(text) { BRACED.replace_all(text, "x") } else { text.into() }
}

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

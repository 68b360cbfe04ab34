//! Tells a form that creates an account from one that signs in.

use super::survey::{Element, PageSurvey};
use crate::widget::words::{HasWords, NEW_PASSWORD, OLD_PASSWORD, SIGN_IN, SIGN_UP};

pub fn signs_up(label: &str) -> bool {
    label.has_words(&SIGN_UP) && !label.has_words(&SIGN_IN)
}

/// `button` is the control that would send the field's form. Its label decides, and other signs count where it is
/// neutral, since sign-in forms too ask for a "new password" to keep password managers away.
pub fn is_sign_up(field: &Element, button: Option<&Element>, survey: &PageSurvey) -> bool {
    let label = button.map_or("", Element::label);
    let others: Vec<_> = survey.sibling_fields(field).collect();
    let repeats_password = field.kind == "password" && others.iter().any(|other| other.kind == "password");
    if repeats_password || signs_up(label) {
        return true;
    }
    if label.has_words(&SIGN_IN) {
        return false;
    }
    let (own, title) = (format!("{} {}", field.wording(), field.words), &survey.documents[field.document].title);
    let heading = if field.heading.is_empty() { title } else { &field.heading };
    let offers = |words: &dyn Fn(&str) -> bool| {
        survey.clickables.iter().any(|control| control.rect.distance(field.rect) < 200.0 && words(control.label()))
    };
    let for_signing_up = [
        signs_up(heading),
        own.has_words(&NEW_PASSWORD),
        others.iter().filter(|other| other.takes_text()).count() > 1,
        // Each of the two forms links to the other.
        offers(&|label| label.has_words(&SIGN_IN) && label.split(' ').count() <= 6) && !offers(&signs_up),
    ];
    let for_signing_in = [
        heading.has_words(&SIGN_IN),
        own.has_words(&OLD_PASSWORD)
            || field.caption.has_words(&OLD_PASSWORD)
            || offers(&|label| label.has_words(&OLD_PASSWORD)),
        offers(&signs_up),
    ];
    let count = |signs: &[bool]| signs.iter().filter(|holds| **holds).count();
    // A company's name as a third field, or a "Sign in with" button, is usual in a sign-in form too.
    let is_decisive = for_signing_up[0] || for_signing_up[1] || count(&for_signing_up) > 1;
    is_decisive && count(&for_signing_up) > count(&for_signing_in)
}

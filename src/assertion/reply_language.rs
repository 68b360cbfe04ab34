//! `reply_language`: the reply is in this language.

use super::{Arguments, AssertionKind, Evaluation, Syntax};
use crate::language;
use crate::verdict::Fault;
use whatlang::Lang;

pub static KIND: AssertionKind = AssertionKind {
    key: "reply_language",
    title: "Reply language",
    description: "The language of the reply, as a code such as \"de\" or by its English name.",
    syntax: Syntax::Single(|text| named(text).map(drop).ok_or_else(|| FIX.into())),
    evaluate,
};

const FIX: &str = "write a language's code, such as de, or its English name, such as German";

fn named(written: &str) -> Option<Lang> {
    let name = match &*written.trim().to_lowercase() {
        "chinese" => "mandarin".into(),
        "norwegian" => "bokmal".into(),
        name => name.to_owned(),
    };
    language::of_tag(written).or(Lang::all().iter().copied().find(|known| known.eng_name().eq_ignore_ascii_case(&name)))
}

fn evaluate(arguments: &Arguments) -> Evaluation {
    let Some(wanted) = arguments.texts().map(|text| named(text)).collect::<Option<Vec<_>>>() else {
        return Evaluation::undecided(Fault::Case, format!("The language is not known; {FIX}."));
    };
    match language::of(&arguments.input.reply.text) {
        Some(found) if wanted.contains(&found) => Evaluation::pass(format!("Is in {}.", found.eng_name())),
        Some(found) => Evaluation::fail(format!("Is in {}, and not in {}.", found.eng_name(), wanted[0].eng_name())),
        None => Evaluation::undecided(Fault::Judge, "The reply has too few words to tell its language by."),
    }
}

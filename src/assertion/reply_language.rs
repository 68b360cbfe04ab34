//! `reply_language`: the reply is in this language.

use super::{Arguments, AssertionKind, Evaluation, Syntax};
use crate::matching;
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
    let code = written.split(['-', '_']).next()?.trim().to_lowercase();
    let code = isolang::Language::from_639_1(&code).map_or(&*code, |language| language.to_639_3());
    // Each of these stands for a group, of which one language is known.
    let code = match code {
        "zho" | "chinese" => "cmn",
        "nor" | "norwegian" => "nob",
        "fas" => "pes",
        code => code,
    };
    Lang::all().iter().copied().find(|known| known.code() == code || known.eng_name().eq_ignore_ascii_case(code))
}

fn evaluate(arguments: &Arguments) -> Evaluation {
    let Some(wanted) = arguments.texts().map(|text| named(text)).collect::<Option<Vec<_>>>() else {
        return Evaluation::undecided(Fault::Case, format!("The language is not known; {FIX}."));
    };
    match matching::language_of(&arguments.input.reply.text) {
        Some(found) if wanted.contains(&found) => Evaluation::pass(format!("Is in {}.", found.eng_name())),
        Some(found) => Evaluation::fail(format!("Is in {}, and not in {}.", found.eng_name(), wanted[0].eng_name())),
        None => Evaluation::undecided(Fault::Judge, "The reply has too few words to tell its language by."),
    }
}

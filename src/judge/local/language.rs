//! Tells English, the only language that the model reads, from the rest.

const ENGLISH: &str = "the a an of to in and or is are was were be been it its we you your our i he she they this that with for from at on by as not \
    can do does did has have will would what when where who how which why yes there";
/// Common words of other languages in Latin script that are no English words.
const FOREIGN: &str = "der das und ist nicht ein eine sie wir ich zu mit von bei ihre sind wie les est une des du vous nous pas pour sont avec votre \
    el los las es que por con para una su del il che di per sono het een niet zijn och att och não você são";
/// A text of this many words with hardly a common English one is in another language.
const TELLING_LENGTH: usize = 8;

pub fn is_english(text: &str) -> bool {
    let text = text.to_lowercase();
    let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let count = |known: &str| words.iter().filter(|word| known.split(' ').any(|known| known == **word)).count();
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    let english = count(ENGLISH);
    letters().filter(|c| !c.is_ascii()).count() * 5 <= letters().count()
        && count(FOREIGN) <= english
        && (words.len() < TELLING_LENGTH || english * 16 >= words.len())
}

#[test]
fn english_is_told_from_other_languages() {
    let english = [
        "Shipping cost? Free.",
        "Who owns the Café del Mar? It is run by Zoë.",
        "Hours? Mon-Fri 9am to 5pm, Saturday mornings, closed Sundays.",
    ];
    let other = [
        "Was kostet der Versand? Die Lieferung ist kostenlos.",
        "¿Puedo cancelar? Sí, puede cancelar con un clic.",
        "Paljonko toimitus maksaa? Toimitus kotiin tai noutopisteeseen maksaa viisi euroa.",
        "送料は？ 無料です。",
        "Сколько стоит? Бесплатно.",
    ];
    assert_eq!((english.map(is_english), other.map(is_english)), ([true; 3], [false; 5]));
}

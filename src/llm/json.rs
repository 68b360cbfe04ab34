//! Finds the JSON in a model's answer, which may be fenced, wrapped in prose or cut off.

use serde_json::{Deserializer, Value};

/// Far more than any model writes. It bounds the search, which starts anew at every brace.
const LONGEST_ANSWER: usize = 1_000_000;

/// Every whole object that has this key. One that is quoted inside a string does not count.
pub fn objects_in(text: &str, key: &str) -> Vec<Value> {
    let (mut found, mut rest) = (Vec::new(), if text.len() > LONGEST_ANSWER { "" } else { text });
    while let Some(start) = rest.find('{') {
        let mut values = Deserializer::from_str(&rest[start..]).into_iter();
        let length = match values.next() {
            Some(Ok(value)) => {
                collect(value, key, &mut found);
                values.byte_offset()
            }
            _ => 1,
        };
        rest = &rest[start + length..];
    }
    found
}

fn collect(value: Value, key: &str, found: &mut Vec<Value>) {
    match value {
        Value::Object(ref fields) if fields.contains_key(key) => found.push(value),
        Value::Object(fields) => fields.into_iter().for_each(|(_, field)| collect(field, key, found)),
        Value::Array(items) => items.into_iter().for_each(|item| collect(item, key, found)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn the_whole_objects_are_found_wherever_the_text_is_cut(
            reasons in prop::collection::vec(r#"(\{"id": ?9\}|[{}"\\é ]){0,6}"#, 1..5),
            prose in "[a-z{}`\n ]{0,12}",
            cut in 0..300_usize,
        ) {
            let objects: Vec<_> = reasons.iter().enumerate().map(|(id, reason)| json!({ "id": id, "reason": reason })).collect();
            let text: String = format!("{prose}{} {prose}", json!({ "all": objects })).chars().take(cut).collect();
            let whole: Vec<_> = objects.into_iter().filter(|object| text.contains(&object.to_string())).collect();
            prop_assert_eq!(objects_in(&text, "id"), whole);
        }
    }
}

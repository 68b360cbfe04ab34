//! The text of a `rule`: conditions joined by `&&` and `||`, in the engine's syntax or that of the published examples.

use super::path::Path;
use serde_json::Value;

/// Longer signs first, so that `!^=` is not read as `^=`.
const OPERATORS: [(&str, Operator, bool); 8] = [
    ("!^=", Operator::StartsWith, true),
    ("!*=", Operator::Holds, true),
    ("==", Operator::Equals, false),
    ("!=", Operator::Equals, true),
    ("^=", Operator::StartsWith, false),
    ("*=", Operator::Holds, false),
    (" contains ", Operator::Gained, false),
    (" in ", Operator::Lists, false),
];
const LONGEST: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Equals,
    StartsWith,
    Holds,
    Exists,
    /// `contains`. A change must have added the text.
    Gained,
    /// `in`.
    Lists,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub written: String,
    pub path: Path,
    test: Operator,
    is_negated: bool,
    literal: String,
}

/// It holds if all the conditions of any one group do.
#[derive(Clone, Debug)]
pub struct Filter(pub Vec<Vec<Condition>>);

impl Filter {
    /// The error is the cause.
    pub fn parse(written: &str) -> Result<Self, String> {
        if written.len() > LONGEST {
            return Err(format!("it is longer than {LONGEST} characters"));
        }
        if written.matches('\'').count() % 2 == 1 {
            return Err("a single quote is not closed".into());
        }
        let groups = split(written, "||");
        if groups.len() > 1 && groups.iter().any(|group| group.replace("&&", "").trim().is_empty()) {
            return Err("one side of `||` is empty, which would match every event".into());
        }
        let group = |group| {
            let conditions = split(group, "&&").into_iter().map(str::trim).filter(|condition| !condition.is_empty());
            conditions.map(Condition::parse).collect()
        };
        groups.into_iter().map(group).collect::<Result<_, _>>().map(Self)
    }

    pub fn holds(&self, payload: &Value) -> bool {
        self.0.iter().any(|group| group.iter().all(|condition| condition.holds(payload)))
    }
}

/// The places that are not between single quotes.
fn unquoted(text: &str) -> impl Iterator<Item = usize> {
    let mut is_quoted = false;
    text.char_indices().filter_map(move |(at, character)| {
        is_quoted ^= character == '\'';
        (!is_quoted).then_some(at)
    })
}

fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in unquoted(text) {
        if at >= start && text[at..].starts_with(separator) {
            parts.push(&text[start..at]);
            start = at + separator.len();
        }
    }
    parts.push(&text[start..]);
    parts
}

impl Condition {
    fn parse(written: &str) -> Result<Self, String> {
        if written.starts_with(['(', '!']) {
            return Err(format!("`{written}` starts with a bracket or `!`, and rules have neither"));
        }
        let sign_at =
            |at: usize| OPERATORS.iter().find(|(sign, ..)| written[at..].starts_with(sign)).map(|sign| (at, sign));
        let (path, test, is_negated, literal) = match unquoted(written).find_map(sign_at) {
            Some((at, &(sign, Operator::Lists, _))) => {
                (&written[at + sign.len()..], Operator::Lists, false, &written[..at])
            }
            Some((at, &(sign, test, is_negated))) => (&written[..at], test, is_negated, &written[at + sign.len()..]),
            None => match (written.strip_suffix("!?"), written.strip_suffix('?')) {
                (Some(path), _) => (path, Operator::Exists, true, ""),
                (_, Some(path)) => (path, Operator::Exists, false, ""),
                _ => return Err(format!("`{written}` compares nothing")),
            },
        };
        let literal = literal.trim();
        let quoted = literal.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        if quoted.map_or(literal.contains("==") || literal.contains('\''), |inner| inner.contains('\'')) {
            return Err(format!("`{written}` holds two conditions with no `&&` or `||` between them"));
        }
        let literal = quoted.unwrap_or(literal).into();
        Ok(Self { written: written.into(), path: Path::parse(path)?, test, is_negated, literal })
    }

    pub fn holds(&self, payload: &Value) -> bool {
        self.path.find(payload).into_iter().any(|value| self.accepts(value)) != self.is_negated
    }

    fn accepts(&self, value: &Value) -> bool {
        match self.test {
            Operator::Equals => self.equals(value),
            Operator::StartsWith => value.as_str().is_some_and(|text| text.starts_with(&self.literal)),
            Operator::Holds => value.as_str().is_some_and(|text| text.contains(&self.literal)),
            Operator::Exists => !value.is_null(),
            Operator::Lists if self.path.has_wildcard() => self.equals(value),
            Operator::Gained | Operator::Lists if value.is_object() => {
                self.is_in(&value["newValue"]) && !self.is_in(&value["oldValue"])
            }
            Operator::Gained | Operator::Lists => self.is_in(value),
        }
    }

    fn equals(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => *text == self.literal,
            Value::Number(number) => match (number.as_i64(), self.literal.parse::<i64>()) {
                (Some(number), Ok(literal)) => number == literal,
                _ => number.as_f64() == self.literal.parse().ok(),
            },
            Value::Null | Value::Bool(_) => self.literal.eq_ignore_ascii_case(&value.to_string()),
            _ => serde_json::from_str::<Value>(&self.literal).is_ok_and(|literal| literal == *value),
        }
    }

    fn is_in(&self, value: &Value) -> bool {
        match value {
            // The tags are one text, in which `TAG-2` must not count as `TAG`.
            Value::String(tags) if self.path.ends_in("System.Tags") => {
                tags.split(';').any(|tag| tag.trim().eq_ignore_ascii_case(&self.literal))
            }
            Value::String(text) => text.contains(&self.literal),
            Value::Array(items) => items.iter().any(|item| self.equals(item)),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn holds(rule: &str) -> bool {
        let tags = json!({ "oldValue": "old; go-2", "newValue": "old; go-2; Go" });
        let payload = json!({
            "action": "labeled", "number": 5, "draft": false, "nothing": null, "title": "a&&b || c==d",
            "labels": [{ "name": "bug" }, { "name": "go" }], "ids": [1, 2], "fields": { "System.Tags": tags },
        });
        Filter::parse(rule).unwrap().holds(&payload)
    }

    #[test]
    fn the_engines_operators_mean_what_they_do_there() {
        let rules = "|action==labeled| action == 'labeled' && number==5.0|draft==FALSE|nothing==null|gone!=x|action^=lab|action!^=x|\
            action*=bel|number!*=5|gone!^=x|action?|nothing!?|gone!?|labels.*.name==go|labels.*.name!=x|labels.0.name==bug|\
            ids==[1, 2]|fields.\"System.Tags\".newValue*='Go'|action==labeled&&";
        for rule in rules.split('|').chain(["title=='a&&b || c==d'", "action==x&&number==5||draft==false"]) {
            assert!(holds(rule), "{rule}");
        }
        let rules = "action==Labeled|action==\"labeled\"|gone==x|gone==null|number^=5|nothing?|labels.*.name!=go|labels.2.name?|\
            fields.System.Tags?|action==labeled&&number==6";
        for rule in rules.split('|') {
            assert!(!holds(rule), "{rule}");
        }
    }

    #[test]
    fn the_published_forms_mean_a_label_that_is_there_and_a_tag_that_is_new() {
        for rule in
            ["'go' in labels[*].name", "fields['System.Tags'] contains 'go'", "2 in ids", "labels[0].name contains bu"]
        {
            assert!(holds(rule), "{rule}");
        }
        for rule in
            ["'g' in labels[*].name", "fields['System.Tags'] contains 'old'", "fields['System.Tags'] contains 'g'"]
        {
            assert!(!holds(rule), "{rule}");
        }
    }

    #[test]
    fn what_would_silently_never_match_or_always_match_is_refused() {
        for (rule, cause) in [
            ("action=labeled", "compares nothing"),
            ("(a==b||c==d)&&e==f", "bracket"),
            ("a==b and c=='d'", "two conditions"),
            ("a=='b' and c=='d'", "two conditions"),
            ("a=='b", "not closed"),
            ("a==b||", "every event"),
            ("a..b==c", "not a path"),
            ("a[0==c", "not closed"),
            ("a.\"b\"c==d", "dot is missing"),
        ] {
            assert!(Filter::parse(rule).unwrap_err().contains(cause), "{rule}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded(2000))]
        #[test]
        fn any_text_is_read_or_refused_and_a_negation_is_the_opposite(
            noise in r#"([a.*\[\]'"é?!=^ 0]|&&|\|\|| in | contains ){0,16}"#,
            path in r"(a|b|\*|0)(\.(a|b|\*|0)){0,2}",
            literal in "[a-b1]{0,2}",
        ) {
            let payload = json!({ "a": [{ "a": "ab", "b": 1 }], "b": { "a": null, "b": "a" } });
            let _ = Filter::parse(&noise).map(|filter| filter.holds(&payload));
            for (sign, opposite) in [("==", "!="), ("^=", "!^="), ("*=", "!*=")] {
                let holds = |sign| Filter::parse(&format!("{path} {sign} '{literal}'")).unwrap().holds(&payload);
                proptest::prop_assert_ne!(holds(sign), holds(opposite));
            }
        }
    }
}

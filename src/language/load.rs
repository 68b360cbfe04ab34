//! Turns language files into a `Language`.

use super::Language;
use super::lists::either_of;
use toml::{Table, Value};

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Toml(#[from] toml::de::Error),
    #[error("`{0}` must be of the same type as in en.toml")]
    OtherType(String),
    #[error("`{0}` is not one of the [parts] in en.toml")]
    UnknownPart(String),
    #[error("the part `{0}` contains itself")]
    CircularPart(String),
}

/// The union of the files, each given by its code and its text.
pub fn merged(files: &[(&str, &str)]) -> Result<Language, LoadError> {
    let (mut all, mut parts) = (Table::new(), Table::new());
    for (index, (_, text)) in files.iter().enumerate() {
        let mut file: Table = toml::from_str(text)?;
        let own_parts: Table = file.remove("parts").map(Value::try_into).transpose()?.unwrap_or_default();
        if let Some(name) = own_parts.keys().find(|name| index > 0 && !parts.contains_key(*name)) {
            return Err(LoadError::UnknownPart(name.clone()));
        }
        merge(&mut parts, own_parts)?;
        merge(&mut all, file)?;
    }
    finish(all, &parts)
}

/// One language by itself. A key that its file lacks has the English value.
pub fn over_english(english: &str, own: &str) -> Result<Language, LoadError> {
    let mut all: Table = toml::from_str(english)?;
    if own != english {
        all.insert("is_complete".into(), false.into());
        replace(&mut all, toml::from_str(own)?);
    }
    let parts: Table = all.remove("parts").map(Value::try_into).transpose()?.unwrap_or_default();
    finish(all, &parts)
}

fn finish(all: Table, parts: &Table) -> Result<Language, LoadError> {
    let mut all = Value::Table(all);
    expand_all(&mut all, parts)?;
    Ok(all.try_into()?)
}

/// The keys of a table of numbers are words, so it is replaced as a list is.
fn replace(all: &mut Table, file: Table) {
    for (key, value) in file {
        match (all.get_mut(&key), value) {
            (Some(Value::Table(known)), Value::Table(own)) if !known.values().all(Value::is_integer) => {
                replace(known, own)
            }
            (_, value) => drop(all.insert(key, value)),
        }
    }
}

/// Lists are joined. Of two single values, the first stays.
fn merge(all: &mut Table, file: Table) -> Result<(), LoadError> {
    for (key, value) in file {
        match (all.get_mut(&key), value) {
            (None, value) => drop(all.insert(key, value)),
            (Some(Value::Table(known)), Value::Table(more)) => merge(known, more)?,
            (Some(Value::Array(known)), Value::Array(more)) => known.extend(more),
            (Some(known), value) if known.same_type(&value) => {}
            _ => return Err(LoadError::OtherType(key)),
        }
    }
    Ok(())
}

fn expand_all(value: &mut Value, parts: &Table) -> Result<(), LoadError> {
    match value {
        Value::Table(table) => table.iter_mut().try_for_each(|(_, value)| expand_all(value, parts)),
        Value::Array(list) => list.iter_mut().try_for_each(|value| expand_all(value, parts)),
        Value::String(text) if text.contains('{') => expand(text, parts, 0).map(|expanded| *text = expanded),
        _ => Ok(()),
    }
}

/// Puts each part in the place of its `{name}`. Other braces, as in `a{2}` and `\p{Lu}`, belong to the pattern.
fn expand(text: &str, parts: &Table, depth: usize) -> Result<String, LoadError> {
    let is_name = |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let mut pieces = text.split('{');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((name, rest)) = piece.split_once('}').filter(|(name, _)| is_name(name)) else {
            expanded.extend(["{", piece]);
            continue;
        };
        if depth > parts.len() {
            return Err(LoadError::CircularPart(name.into()));
        }
        let part = parts.get(name).ok_or_else(|| LoadError::UnknownPart(name.into()))?;
        let alternatives: Vec<String> = part.clone().try_into()?;
        expanded.extend([&expand(&either_of(alternatives), parts, depth + 1)?, rest]);
    }
    Ok(expanded)
}

//! Stores a view as its difference from the one before, since most of a chat stays the same.

use crate::widget::read::view::{Node, View, ViewItem};
use crate::widget::target::FieldState;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ViewChange {
    document: u64,
    version: u64,
    composer: Option<FieldState>,
    pub items: ListChange<ViewItem>,
    nodes: ListChange<Node>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Serialize + Default"))]
pub struct ListChange<T> {
    length: usize,
    /// The entries that differ, with their indexes.
    #[serde(serialize_with = "without_defaults")]
    pub changed: Vec<(usize, T)>,
}

impl ViewChange {
    /// None if only the view's age differs.
    pub fn between(old: &View, new: &View) -> Option<Self> {
        let is_same = (old.document, old.version, &old.composer, &old.items, &old.nodes)
            == (new.document, new.version, &new.composer, &new.items, &new.nodes);
        (!is_same).then(|| Self {
            document: new.document,
            version: new.version,
            composer: new.composer.clone(),
            items: ListChange::between(&old.items, &new.items),
            nodes: ListChange::between(&old.nodes, &new.nodes),
        })
    }

    pub fn apply(&self, view: &mut View) {
        (view.document, view.version, view.composer) = (self.document, self.version, self.composer.clone());
        self.items.apply(&mut view.items);
        self.nodes.apply(&mut view.nodes);
    }
}

impl<T: Clone + PartialEq> ListChange<T> {
    fn between(old: &[T], new: &[T]) -> Self {
        let changed = new.iter().enumerate().filter(|(index, entry)| old.get(*index) != Some(entry));
        Self { length: new.len(), changed: changed.map(|(index, entry)| (index, entry.clone())).collect() }
    }

    fn apply(&self, list: &mut Vec<T>) {
        list.truncate(self.length);
        for (index, entry) in &self.changed {
            match list.get_mut(*index) {
                Some(old) => old.clone_from(entry),
                None => list.push(entry.clone()),
            }
        }
    }
}

fn without_defaults<T: Serialize + Default, S: Serializer>(
    entries: &[(usize, T)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let to_value = |entry: &T| serde_json::to_value(entry).map_err(serde::ser::Error::custom);
    let defaults = to_value(&T::default())?;
    let mut values = Vec::new();
    for (index, entry) in entries {
        let mut value = to_value(entry)?;
        if let Value::Object(fields) = &mut value {
            fields.retain(|name, field| *field != defaults[name]);
        }
        values.push((index, value));
    }
    values.serialize(serializer)
}

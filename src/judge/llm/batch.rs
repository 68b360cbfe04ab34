//! Asks for many verdicts in one request, and again in smaller ones for those that did not come.

use crate::llm::{self, Error, Model, Prompt};
use crate::net::Notify;
use crate::verdict::{ItemVerdict, Judgement};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

/// What fits the output of the smaller hosted models.
const MOST_ITEMS: usize = 100;
/// After this many requests in a row with no verdict, the model is taken to be unable to give one.
const MOST_FRUITLESS: usize = 8;
const LONGEST_REASON: usize = 400;

struct Item {
    key: String,
    data: Value,
}

struct Batch<'a> {
    items: Vec<&'a Item>,
    /// Its only item has been asked for alone before.
    is_last_try: bool,
}

/// The verdict on each item that has data, from the cache or the model. If any is left without one, this says why.
pub async fn verdicts(
    model: &Model,
    instructions: &'static str,
    items: Vec<Option<Value>>,
    notify: Notify<'_>,
) -> (Vec<Option<Judgement>>, Option<String>) {
    let (mut known, mut seen, mut unknown, mut keys) = (HashMap::new(), HashSet::new(), Vec::new(), Vec::new());
    for data in items {
        let key = data.as_ref().map(|data| model.key(instructions, data));
        if let Some((key, data)) = key.clone().filter(|key| seen.insert(key.clone())).zip(data) {
            match model.cache.get(&key) {
                Some(judgement) => drop(known.insert(key, judgement)),
                None => unknown.push(Item { key, data }),
            }
        }
        keys.push(key);
    }
    model.usage().cached_verdicts += known.len() as u64;
    let trouble = ask(model, instructions, &unknown, &mut known, notify).await;
    (keys.into_iter().map(|key| known.get(&key?).cloned()).collect(), trouble)
}

/// Adds to `known` and to the cache. If any item is left without a verdict, this says why.
async fn ask(
    model: &Model,
    instructions: &'static str,
    items: &[Item],
    known: &mut HashMap<String, Judgement>,
    notify: Notify<'_>,
) -> Option<String> {
    let (mut waiting, mut fruitless, mut trouble) = (first_batches(items, model.max_request_bytes()), 0, None);
    waiting.reverse();
    while let Some(Batch { items, is_last_try }) = waiting.pop() {
        let (verdicts, why) = match request(model, instructions, &items, notify).await {
            Ok(answered) => answered,
            Err(Error::Content(why)) => (Vec::new(), why),
            Err(Error::Service(why)) => return Some(why),
        };
        fruitless = if verdicts.is_empty() { fruitless + 1 } else { 0 };
        for (item, judgement) in verdicts {
            model.cache.put(&item.key, &judgement);
            known.insert(item.key.clone(), judgement);
        }
        let missing: Vec<_> = items.iter().copied().filter(|item| !known.contains_key(&item.key)).collect();
        if fruitless == MOST_FRUITLESS {
            return Some(why);
        }
        if is_last_try && !missing.is_empty() {
            trouble = Some(why);
            continue;
        }
        let size = items.len().div_ceil(if fruitless > 0 { 4 } else { 2 });
        waiting.extend(
            missing.chunks(size).rev().map(|part| Batch { items: part.to_vec(), is_last_try: items.len() == 1 }),
        );
    }
    trouble
}

fn first_batches(items: &[Item], room: usize) -> Vec<Batch<'_>> {
    let (mut batches, mut bytes) = (Vec::<Batch>::new(), 0);
    for item in items {
        let size = item.data.to_string().len();
        bytes += size;
        match batches.last_mut().filter(|batch| batch.items.len() < MOST_ITEMS && bytes <= room) {
            Some(batch) => batch.items.push(item),
            None => {
                batches.push(Batch { items: vec![item], is_last_try: false });
                bytes = size;
            }
        }
    }
    batches
}

/// The verdicts that came, and what to say if they are not all.
async fn request<'a>(
    model: &Model,
    instructions: &'static str,
    items: &[&'a Item],
    notify: Notify<'_>,
) -> Result<(Vec<(&'a Item, Judgement)>, String), Error> {
    // A reply cannot hold a verdict for an id that it could not know.
    let prefix: String = std::iter::repeat_with(fastrand::lowercase).take(5).collect();
    let ids: Vec<_> = (1..=items.len()).map(|number| format!("{prefix}{number}")).collect();
    let with_id = |(item, id): (&&Item, &String)| {
        let fields = item.data.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value.clone()));
        [("id", json!(id))].into_iter().chain(fields).collect::<Value>()
    };
    let data = json!({ "items": items.iter().zip(&ids).map(with_id).collect::<Vec<_>>() });
    let verdict = llm::object_schema(json!({
        "id": { "type": "string", "enum": ids },
        "reason": { "type": "string" },
        "verdict": { "type": "string", "enum": ["PASS", "PARTIAL", "FAIL"] },
    }));
    let schema = llm::object_schema(json!({ "verdicts": { "type": "array", "items": verdict, "minItems": 1 } }));
    let answer =
        model.ask(&Prompt { purpose: "verdicts", instructions, data: &data, png: None, schema }, notify).await?;
    let given = llm::objects_in(&answer.text, "id");
    let only_verdict = |(item, id): (&&'a Item, &String)| match given
        .iter()
        .filter(|verdict| verdict["id"] == *id)
        .collect::<Vec<_>>()[..]
    {
        [only] => Some((*item, judgement(only)?)),
        _ => None,
    };
    let cause = answer.truncation.unwrap_or("its answer did not hold exactly one verdict for each reply");
    Ok((items.iter().zip(&ids).filter_map(only_verdict).collect(), format!("The model failed: {cause}.")))
}

fn judgement(given: &Value) -> Option<Judgement> {
    let verdict = match given["verdict"].as_str()?.trim().to_uppercase().as_str() {
        "PASS" => ItemVerdict::Pass,
        "PARTIAL" => ItemVerdict::Partial,
        "FAIL" => ItemVerdict::Fail,
        _ => return None,
    };
    let words: Vec<_> = given["reason"].as_str().unwrap_or_default().split_whitespace().collect();
    let reason: String = words.join(" ").chars().take(LONGEST_REASON).collect();
    Some(Judgement::new(verdict, if reason.is_empty() { "The model gave no reason." } else { &reason }))
}

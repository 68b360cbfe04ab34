//! DeBERTa-v3 with a head for entailment.
//!
//! The stock implementations project all 512 relative positions in every layer of every batch, and pad each batch.
//! Here the projections are made once, only those in reach are used, and sequences lie end to end.

use super::math::{Linear, Norm, add, gelu, softmax};
use super::matrix::Matrix;
use super::models::{Config, Model};
use super::weights::Weights;
use rayon::prelude::*;
use serde::Deserialize;
use std::io::{Error, Result};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use tokenizers::{Tokenizer, TruncationParams};

const LONGEST: usize = 512;
/// Distances up to half of this have a position each, and longer ones share them.
const BUCKETS: usize = 256;
/// More tokens at once would not fit the processor's cache.
const TOKENS_AT_ONCE: usize = 384;

#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Probabilities {
    pub entailment: f32,
    pub contradiction: f32,
}

/// The part of a model's config.json that differs between the models.
#[derive(Clone, Copy, Deserialize)]
struct Shape {
    #[serde(rename = "hidden_size")]
    width: usize,
    #[serde(rename = "num_attention_heads")]
    heads: usize,
    #[serde(rename = "num_hidden_layers")]
    layers: usize,
    #[serde(rename = "label2id")]
    labels: Labels,
}

/// The place of each class among the network's outputs.
#[derive(Clone, Copy, Deserialize)]
struct Labels {
    entailment: usize,
    contradiction: usize,
}

pub struct Network {
    shape: Shape,
    tokenizer: Tokenizer,
    weights: Mutex<Weights>,
    embedding_norm: Norm,
    layers: Vec<Layer>,
    pooler: Linear,
    classifier: Linear,
}

struct Layer {
    shape: Shape,
    query: Linear,
    key: Linear,
    value: Linear,
    /// A row for each position.
    position_queries: Vec<f32>,
    position_keys: Vec<f32>,
    attention_out: Linear,
    attention_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

impl Network {
    pub fn load(model: &Model, folder: &Path) -> Result<Self> {
        let shape: Shape = match &model.config {
            Config::File(file) => serde_json::from_slice(&std::fs::read(folder.join(file.name))?)?,
            Config::Text(text) => serde_json::from_str(text)?,
        };
        let mut tokenizer = Tokenizer::from_file(folder.join(model.tokenizer.name)).map_err(Error::other)?;
        tokenizer
            .with_padding(None)
            .with_truncation(Some(TruncationParams { max_length: LONGEST, ..Default::default() }))
            .map_err(Error::other)?;
        let mut weights = Weights::open(&folder.join(model.weights.name))?;
        let positions = weights.whole("deberta.encoder.rel_embeddings.weight")?;
        let positions = Norm::load(&mut weights, "deberta.encoder.LayerNorm")?.apply(positions);
        Ok(Self {
            shape,
            tokenizer,
            embedding_norm: Norm::load(&mut weights, "deberta.embeddings.LayerNorm")?,
            layers: (0..shape.layers)
                .map(|index| Layer::load(&mut weights, shape, index, &positions))
                .collect::<Result<_>>()?,
            pooler: Linear::load(&mut weights, "pooler.dense")?,
            classifier: Linear::load(&mut weights, "classifier")?,
            weights: weights.into(),
        })
    }

    /// For each premise and hypothesis. Batches run side by side, which keeps every core busier than splitting one does.
    pub fn classify(&self, pairs: &[(String, String)]) -> Result<Vec<Probabilities>> {
        let mut batches: Vec<(Vec<u32>, Vec<Range<usize>>)> = Vec::new();
        for (premise, hypothesis) in pairs {
            let encoding =
                self.tokenizer.encode_fast((premise.as_str(), hypothesis.as_str()), true).map_err(Error::other)?;
            let (mut tokens, mut spans) =
                batches.pop_if(|(tokens, _)| tokens.len() < TOKENS_AT_ONCE).unwrap_or_default();
            spans.push(tokens.len()..tokens.len() + encoding.len());
            tokens.extend(encoding.get_ids());
            batches.push((tokens, spans));
        }
        let probabilities: Result<Vec<_>> =
            batches.par_iter().map(|(tokens, spans)| self.forward(tokens, spans)).collect();
        Ok(probabilities?.concat())
    }

    fn embed(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let mut weights = self.weights.lock().unwrap_or_else(PoisonError::into_inner);
        let width = self.shape.width;
        let mut rows = Vec::with_capacity(tokens.len() * width);
        for start in tokens.iter().map(|&token| u64::from(token) * width as u64) {
            rows.extend(weights.part("deberta.embeddings.word_embeddings.weight", start..start + width as u64)?);
        }
        Ok(rows)
    }

    fn forward(&self, tokens: &[u32], spans: &[Range<usize>]) -> Result<Vec<Probabilities>> {
        let mut rows = self.embedding_norm.apply(self.embed(tokens)?);
        for (index, layer) in self.layers.iter().enumerate() {
            rows = layer.apply(&rows, spans, index + 1 == self.shape.layers);
        }
        let mut classes = self.classifier.apply(&gelu(self.pooler.apply(&rows)));
        let probabilities = |classes: &mut [f32]| {
            softmax(classes);
            Probabilities {
                contradiction: classes[self.shape.labels.contradiction],
                entailment: classes[self.shape.labels.entailment],
            }
        };
        Ok(classes.chunks_exact_mut(3).map(probabilities).collect())
    }
}

/// Which of the positions stands for a query that is this far behind its key.
fn position(distance: isize) -> usize {
    let (near, far) = ((BUCKETS / 2) as f32, distance.abs() as f32);
    let bucket = if far <= near {
        far
    } else {
        ((far / near).ln() / ((LONGEST - 1) as f32 / near).ln() * (near - 1.0)).ceil() + near
    };
    (BUCKETS as isize + bucket as isize * distance.signum()).clamp(0, 2 * BUCKETS as isize - 1) as usize
}

impl Layer {
    fn load(weights: &mut Weights, shape: Shape, index: usize, positions: &[f32]) -> Result<Self> {
        let name = |part: &str| format!("deberta.encoder.layer.{index}.{part}");
        let query = Linear::load(weights, &name("attention.self.query_proj"))?;
        let key = Linear::load(weights, &name("attention.self.key_proj"))?;
        Ok(Self {
            shape,
            position_queries: query.apply(positions),
            position_keys: key.apply(positions),
            query,
            key,
            value: Linear::load(weights, &name("attention.self.value_proj"))?,
            attention_out: Linear::load(weights, &name("attention.output.dense"))?,
            attention_norm: Norm::load(weights, &name("attention.output.LayerNorm"))?,
            widen: Linear::load(weights, &name("intermediate.dense"))?,
            narrow: Linear::load(weights, &name("output.dense"))?,
            norm: Norm::load(weights, &name("output.LayerNorm"))?,
        })
    }

    /// With `firsts_only`, it gives only each sequence's first row, which is all that the head reads.
    fn apply(&self, rows: &[f32], spans: &[Range<usize>], firsts_only: bool) -> Vec<f32> {
        let (queries, keys, values) = (self.query.apply(rows), self.key.apply(rows), self.value.apply(rows));
        let (mut attended, mut inputs) = (Vec::with_capacity(rows.len()), Vec::with_capacity(rows.len()));
        let width = self.shape.width;
        for span in spans {
            let all = span.start * width..span.end * width;
            let wanted = if firsts_only { all.start..all.start + width } else { all.clone() };
            inputs.extend_from_slice(&rows[wanted.clone()]);
            attended.extend(self.attend(&queries[wanted], &keys[all.clone()], &values[all]));
        }
        let mut attended = self.attention_out.apply(&attended);
        add(&mut attended, &inputs);
        let attended = self.attention_norm.apply(attended);
        let mut out = self.narrow.apply(&gelu(self.widen.apply(&attended)));
        add(&mut out, &attended);
        self.norm.apply(out)
    }

    /// A score is the sum of three: content to content, content to position, and position to content.
    fn attend(&self, queries: &[f32], keys: &[f32], values: &[f32]) -> Vec<f32> {
        let Shape { width, heads, .. } = self.shape;
        let head_width = width / heads;
        let of_head = |rows, head: usize| Matrix::of_rows(rows, width).columns(head * head_width, head_width);
        let (query_count, length) = (queries.len() / width, keys.len() / width);
        let positions: Vec<_> = (1 - length as isize..query_count as isize).map(position).collect();
        let (nearest, reach) = (positions[0], positions[positions.len() - 1] - positions[0] + 1);
        let in_reach = nearest * width..(nearest + reach) * width;
        let (scale, mut attended) = (((3 * head_width) as f32).sqrt().recip(), vec![0.0; queries.len()]);
        for head in 0..heads {
            let product = |rows, columns| of_head(rows, head).times(of_head(columns, head).transposed());
            let mut scores = product(queries, keys);
            let to_position = product(queries, &self.position_keys[in_reach.clone()]);
            let from_position = product(keys, &self.position_queries[in_reach.clone()]);
            for (index, (row, own)) in scores.chunks_exact_mut(length).zip(to_position.chunks_exact(reach)).enumerate()
            {
                let places = positions[index..][..length].iter().rev().map(|position| position - nearest);
                for ((score, place), other) in row.iter_mut().zip(places).zip(from_position.chunks_exact(reach)) {
                    *score = (*score + own[place] + other[place]) * scale;
                }
                softmax(row);
            }
            let mixed = Matrix::of_rows(&scores, length).times(of_head(values, head));
            for (row, part) in attended.chunks_exact_mut(width).zip(mixed.chunks_exact(head_width)) {
                row[head * head_width..][..head_width].copy_from_slice(part);
            }
        }
        attended
    }
}

//! Where a result of `--shard` belongs in its suite.

use serde::{Deserialize, Serialize};

/// Everything is counted from 1.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
    /// A hash of all the cases and of `--repeat`, which is the same in the shards of one suite.
    pub suite: String,
    pub case: usize,
    pub cases: usize,
    /// The first part of a case has its first questions and all its other categories.
    pub part: usize,
    pub parts: usize,
    /// When each reply had its first and its last text, in milliseconds.
    pub timings: Vec<(u64, u64)>,
}

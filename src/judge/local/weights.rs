//! Reads numbers from a safetensors file as they are needed. Two thirds of it are word vectors, of which few are ever used.

use half::f16;
use half::slice::HalfFloatSliceExt;
use serde::Deserialize;
use std::collections::HashMap;
use std::fs::File;
use std::io::{Error, Read, Result, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

pub struct Weights {
    file: File,
    start: u64,
    entries: HashMap<String, Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    data_offsets: (u64, u64),
    #[serde(default)]
    dtype: String,
}

impl Weights {
    /// The file's hash has been checked, so its header can be trusted.
    pub fn open(path: &Path) -> Result<Self> {
        let (mut file, mut length) = (File::open(path)?, [0; 8]);
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        let mut header = Vec::new();
        (&file).take(length).read_to_end(&mut header)?;
        Ok(Self { file, start: 8 + length, entries: serde_json::from_slice(&header)? })
    }

    pub fn whole(&mut self, name: &str) -> Result<Vec<f32>> {
        let ((from, to), size) = self.offsets(name)?;
        self.part(name, 0..(to - from) / size)
    }

    pub fn part(&mut self, name: &str, numbers: Range<u64>) -> Result<Vec<f32>> {
        let ((from, _), size) = self.offsets(name)?;
        self.file.seek(SeekFrom::Start(self.start + from + numbers.start * size))?;
        let mut bytes = vec![0; ((numbers.end - numbers.start) * size) as usize];
        self.file.read_exact(&mut bytes)?;
        Ok(match size {
            2 => bytes.as_chunks().0.iter().copied().map(f16::from_le_bytes).collect::<Vec<_>>().to_f32_vec(),
            _ => bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        })
    }

    /// With the bytes of each number.
    fn offsets(&self, name: &str) -> Result<((u64, u64), u64)> {
        self.entries
            .get(name)
            .map(|entry| (entry.data_offsets, if entry.dtype == "F16" { 2 } else { 4 }))
            .ok_or_else(|| Error::other(format!("the weights lack {name}")))
    }
}

//! The network's building blocks. But for the products, they work on rows in place.

use super::matrix::Matrix;
use super::weights::Weights;
use std::io::Result;

const EPSILON: f32 = 1e-7;

pub struct Linear {
    /// A row for each output.
    weight: Vec<f32>,
    bias: Vec<f32>,
}

pub struct Norm {
    weight: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn load(weights: &mut Weights, name: &str) -> Result<Self> {
        Ok(Self { weight: weights.whole(&format!("{name}.weight"))?, bias: weights.whole(&format!("{name}.bias"))? })
    }

    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let width = self.weight.len() / self.bias.len();
        let mut out = Matrix::of_rows(rows, width).times(Matrix::of_rows(&self.weight, width).transposed());
        out.chunks_exact_mut(self.bias.len()).for_each(|row| add(row, &self.bias));
        out
    }
}

impl Norm {
    pub fn load(weights: &mut Weights, name: &str) -> Result<Self> {
        Ok(Self { weight: weights.whole(&format!("{name}.weight"))?, bias: weights.whole(&format!("{name}.bias"))? })
    }

    pub fn apply(&self, mut rows: Vec<f32>) -> Vec<f32> {
        for row in rows.chunks_exact_mut(self.weight.len()) {
            let mean = sum(row, |number| number) / row.len() as f32;
            let scale =
                (sum(row, |number| (number - mean) * (number - mean)) / row.len() as f32 + EPSILON).sqrt().recip();
            for ((number, weight), bias) in row.iter_mut().zip(&self.weight).zip(&self.bias) {
                *number = (*number - mean) * scale * weight + bias;
            }
        }
        rows
    }
}

pub fn add(row: &mut [f32], other: &[f32]) {
    row.iter_mut().zip(other).for_each(|(number, other)| *number += other);
}

/// In lanes, since the compiler may not reorder a sum of floats by itself.
fn sum(row: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let ((chunks, rest), mut lanes) = (row.as_chunks::<8>(), [0.0; 8]);
    for chunk in chunks {
        lanes.iter_mut().zip(chunk).for_each(|(lane, number)| *lane += term(*number));
    }
    lanes.into_iter().chain(rest.iter().copied().map(&term)).sum()
}

pub fn softmax(row: &mut [f32]) {
    let most = row.iter().fold(f32::MIN, |most, &number| if number > most { number } else { most });
    row.iter_mut().for_each(|number| *number = exp_of_negative(*number - most));
    let scale = sum(row, |number| number).recip();
    row.iter_mut().for_each(|number| *number *= scale);
}

/// With the error function of Abramowitz and Stegun, formula 7.1.26.
pub fn gelu(mut rows: Vec<f32>) -> Vec<f32> {
    for number in &mut rows {
        let x = number.abs() * std::f32::consts::FRAC_1_SQRT_2;
        let t = (1.0 + 0.327_591_1 * x).recip();
        let series = t * (0.254_829_6 + t * (-0.284_496_72 + t * (1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4))));
        *number = 0.5 * (*number + number.abs() * (1.0 - series * exp_of_negative(-x * x)));
    }
    rows
}

/// Plain arithmetic, which the compiler turns into vector code, where the library's `exp` is a call for each number.
#[inline(always)]
fn exp_of_negative(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let twos = if x < -80.0 { -80.0 } else { x } * std::f32::consts::LOG2_E;
    let rounded = twos + ROUNDER;
    let rest = (twos - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = 1.0
        + rest
            * (1.0
                + rest
                    * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0 + rest * (1.0 / 720.0))))));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_functions_agree_with_the_exact_ones() {
        let inputs: Vec<f32> = (-2000..2000).map(|step| step as f32 / 100.0).collect();
        let exact = inputs.iter().map(|x| 0.5 * x * (1.0 + libm::erff(x * std::f32::consts::FRAC_1_SQRT_2)));
        for ((x, quick), exact) in inputs.iter().zip(gelu(inputs.clone())).zip(exact) {
            assert!((quick - exact).abs() < 4e-6, "gelu({x})");
            assert!((exp_of_negative(-x.abs()) / (-x.abs()).exp() - 1.0).abs() < 4e-6, "exp({x})");
        }
    }
}

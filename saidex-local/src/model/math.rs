//! The arithmetic between the matrices, written so that the compiler can use vector instructions.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::config::Activation;

/// Adding this to a small number rounds it to a whole one, and leaves that in the lowest bits.
pub(super) const ROUNDER: f32 = 12_582_912.0;

/// Does the work for each item on rayon's threads, with the widest vector instructions that the CPU has.
///
/// A thread takes one item at a time, so one whose core is busy holds up no more than that. Only code that is
/// inlined into `work` gets the wider instructions.
pub(super) fn in_parallel<T>(items: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let (items, cpu) = (Mutex::new(items), pulp::Arch::new());
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    (0..rayon::current_num_threads()).into_par_iter().for_each(|_| {
        while let Some(item) = next() {
            cpu.dispatch(
                #[inline(always)]
                || work(item),
            );
        }
    });
}

/// Within three parts in a million. The standard function is a call, which cannot be vectorised.
#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    let x = x.clamp(-87.0, 87.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let series =
        [120.0, 24.0, 6.0, 2.0, 1.0, 1.0].iter().fold(1.0 / 720.0, |sum, factorial| sum * rest + 1.0 / factorial);
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// Folds the values in several running results, since with one the compiler must keep to their order.
#[inline(always)]
fn fold(values: &[f32], start: f32, term: impl Fn(f32) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<16>();
    let mut results = [start; 16];
    for chunk in chunks {
        results = std::array::from_fn(|lane| join(results[lane], term(chunk[lane])));
    }
    results.into_iter().chain(rest.iter().map(|&value| term(value))).fold(start, &join)
}

#[inline(always)]
pub(super) fn softmax(scores: &mut [f32]) {
    let highest = fold(scores, f32::MIN, |score| score, |a, b| if a > b { a } else { b });
    scores.iter_mut().for_each(|score| *score = exp(*score - highest));
    let scale = fold(scores, 0.0, |score| score, |a, b| a + b).recip();
    scores.iter_mut().for_each(|score| *score *= scale);
}

/// Normalises each row, which is as long as the weights.
pub(super) fn rms_norm(rows: &mut [f32], weights: &[f32], epsilon: f32) {
    for row in rows.chunks_exact_mut(weights.len()) {
        let squares = fold(row, 0.0, |value| value * value, |a, b| a + b);
        let scale = (squares / weights.len() as f32 + epsilon).sqrt().recip();
        row.iter_mut().zip(weights).for_each(|(value, weight)| *value *= scale * weight);
    }
}

pub(super) fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

/// Turns each pair of a head by its angle, given as its sine and cosine.
pub(super) fn rotate(head: &mut [f32], angles: &[(f32, f32)], is_interleaved: bool) {
    let turn = |a: &mut f32, b: &mut f32, (sin, cos): (f32, f32)| (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
    if is_interleaved {
        head.as_chunks_mut().0.iter_mut().zip(angles).for_each(|([a, b], &angle)| turn(a, b, angle));
    } else {
        let (first, second) = head.split_at_mut(head.len() / 2);
        first.iter_mut().zip(second).zip(angles).for_each(|((a, b), &angle)| turn(a, b, angle));
    }
}

/// Each row has the gates and then the values, `width` of each. Gives the values as their gates let them through.
pub(super) fn gated(rows: &[f32], width: usize, activation: Activation) -> Vec<f32> {
    // Both activations are `x * sigmoid(a * x + b * x³)`.
    let (linear, cubic) = match activation {
        Activation::Silu => (1.0, 0.0),
        Activation::Gelu => (1.595_769, 0.071_354_82),
    };
    let mut output = vec![0.0; rows.len() / 2];
    in_parallel(
        output.chunks_exact_mut(width).zip(rows.chunks_exact(2 * width)),
        #[inline(always)]
        |(output, row)| {
            for ((output, gate), value) in output.iter_mut().zip(&row[..width]).zip(&row[width..]) {
                *output = value * gate / (1.0 + exp(-gate * (linear + cubic * gate * gate)));
            }
        },
    );
    output
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_is_close_to_the_standard_one() {
        for x in (-8000..8000).map(|step| step as f32 / 100.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 5e-6, "{x}");
        }
    }
}

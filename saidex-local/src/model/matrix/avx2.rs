//! The product of tiles and rows of numbers, with AVX2 and no `unsafe`: `pulp` checks the CPU.

use std::arch::x86_64::{__m256, __m256i};

use pulp::cast;
pub(super) use pulp::x86::V3 as Avx2;

use super::tiles::{BAND, BLOCK, LANES, TileBlock, Tiles, quantised};
use crate::model::math::in_parallel;

/// Rows are multiplied this many at a time, so that their blocks and sums stay in the CPU's cache.
const ROWS_AT_ONCE: usize = 24;

/// 32 numbers of the input, as signed bytes in fours.
#[derive(Clone, Copy)]
struct InputBlock {
    quants: [i32; 8],
    scale: f32,
    sum: f32,
}

/// The same with each number in every lane. Spreading them once for a band saves a third of the inner loop.
#[derive(Clone, Copy)]
struct SpreadBlock {
    quants: [__m256i; 8],
    scale: __m256,
    sum: __m256,
}

impl InputBlock {
    #[inline(always)]
    fn spread(&self) -> SpreadBlock {
        let quants = self.quants.map(|four| cast([four; LANES]));
        SpreadBlock { quants, scale: cast([self.scale; LANES]), sum: cast([self.sum; LANES]) }
    }
}

impl<const PLANES: usize> Tiles<PLANES> {
    /// The matrix times each row of the input.
    pub fn times(&self, input: &[f32], cpu: Avx2) -> Vec<f32> {
        let mut groups = Vec::from_iter(input.chunks(ROWS_AT_ONCE * self.columns).map(|rows| (rows, Vec::new())));
        in_parallel(
            groups.iter_mut(),
            #[inline(always)]
            |(rows, blocks)| *blocks = input_blocks(rows, self.columns),
        );

        // Each band has its own stretch of each row of the output.
        let mut output = vec![0.0; input.len() / self.columns * self.rows];
        let mut rows = Vec::from_iter(output.chunks_mut(self.rows).map(|row| row.chunks_mut(BAND * LANES)));
        let bands = self.blocks.chunks(BAND * self.columns / BLOCK);
        in_parallel(
            bands.map(|band| (band, Vec::from_iter(rows.iter_mut().filter_map(Iterator::next)))),
            #[inline(always)]
            |(band, mut stretches)| {
                for ((_, inputs), stretches) in groups.iter().zip(stretches.chunks_mut(ROWS_AT_ONCE)) {
                    multiply(cpu, band, inputs, stretches);
                }
            },
        );
        output
    }
}

/// A band times a group of rows. Each row has one of the outputs.
#[inline(always)]
fn multiply<const PLANES: usize>(
    cpu: Avx2,
    band: &[TileBlock<PLANES>],
    inputs: &[InputBlock],
    outputs: &mut [&mut [f32]],
) {
    let mut sums = [[cpu.avx._mm256_setzero_ps(); ROWS_AT_ONCE]; BAND];
    let spread = &mut [inputs[0].spread(); ROWS_AT_ONCE][..outputs.len()];
    for (tiles, inputs) in band.as_chunks::<BAND>().0.iter().zip(inputs.chunks_exact(outputs.len())) {
        for (spread, input) in spread.iter_mut().zip(inputs) {
            *spread = input.spread();
        }
        for (weights, sums) in tiles.iter().zip(&mut sums) {
            accumulate(cpu, weights, spread, sums);
        }
    }
    for (row, output) in outputs.iter_mut().enumerate() {
        let lanes: [[f32; LANES]; BAND] = std::array::from_fn(|tile| cast(sums[tile][row]));
        output.copy_from_slice(&lanes.as_flattened()[..output.len()]);
    }
}

/// The first block of each row, then the second of each, and so on.
#[inline(always)]
fn input_blocks(rows: &[f32], columns: usize) -> Vec<InputBlock> {
    let (values, row_blocks) = (rows.as_chunks().0, columns / BLOCK);
    let mut blocks = Vec::with_capacity(values.len());
    for block in 0..row_blocks {
        for values in values[block..].iter().step_by(row_blocks) {
            let (scale, quants) = quantised(values);
            let sum: i32 = quants.iter().map(|quant| i32::from(quant.cast_signed())).sum();
            blocks.push(InputBlock { quants: cast(quants), scale, sum: scale * sum as f32 });
        }
    }
    blocks
}

/// Adds one block's share to the sums of each row. The weights are unpacked once for all rows.
#[inline(always)]
fn accumulate<const PLANES: usize>(
    cpu: Avx2,
    weights: &TileBlock<PLANES>,
    inputs: &[SpreadBlock],
    sums: &mut [__m256],
) {
    let Avx2 { avx, avx2, fma, .. } = cpu;
    let factors: __m256i = cast(weights.factors);
    let scales: __m256 = cast(avx2._mm256_and_si256(factors, avx._mm256_set1_epi32(-1 << 16)));
    let offsets: __m256 = cast(avx2._mm256_slli_epi32::<16>(factors));
    for (plane, packed) in weights.planes.iter().enumerate() {
        let mut quants = [avx._mm256_set1_epi8(0x0F); 8];
        for at in 0..4 {
            let packed = cast(packed[at]);
            quants[at] = avx2._mm256_and_si256(quants[at], packed);
            quants[at + 4] = avx2._mm256_and_si256(quants[at + 4], avx2._mm256_srli_epi16::<4>(packed));
        }
        let significance = avx._mm256_set1_epi16(1 << (4 * plane));
        for (input, sums) in inputs.iter().zip(&mut *sums) {
            // Sixteen products of a nibble and a byte still fit in 16 bits, so they are widened only once.
            let mut narrow = avx._mm256_setzero_si256();
            for (quants, numbers) in quants.into_iter().zip(input.quants) {
                narrow = avx2._mm256_add_epi16(narrow, avx2._mm256_maddubs_epi16(quants, numbers));
            }
            let product = avx._mm256_cvtepi32_ps(avx2._mm256_madd_epi16(narrow, significance));
            let total = if plane == 0 { fma._mm256_fnmadd_ps(offsets, input.sum, *sums) } else { *sums };
            *sums = fma._mm256_fmadd_ps(product, avx._mm256_mul_ps(scales, input.scale), total);
        }
    }
}

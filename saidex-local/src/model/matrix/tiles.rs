//! Quantised weights, laid out for the AVX2 product.
//!
//! Every quantisation becomes blocks of 32 weights, each `scale * quant - offset`. A quant has one nibble or two, and
//! each nibble is a plane of its own, so that one kernel serves both.

use candle_core::quantized::GgmlDType;
use half::{bf16, f16};

use crate::Fallible;
use crate::files::RawTensor;
use crate::model::math::ROUNDER;

/// The weights of a block, and the rows of a tile: one for each lane of a vector.
pub(super) const BLOCK: usize = 32;
pub(super) const LANES: usize = 8;

/// How many tiles make a band, which a thread takes at a time.
pub(super) const BAND: usize = 16;

/// One block of each of a tile's rows.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct TileBlock<const PLANES: usize> {
    /// Each row's scale in the high half and its offset in the low one, as bfloat16.
    pub factors: [u32; LANES],
    pub planes: [[[u32; LANES]; 4]; PLANES],
}

pub(super) struct Tiles<const PLANES: usize> {
    /// Band after band. Each has the first block of all its tiles, then the second, and so on.
    pub blocks: Vec<TileBlock<PLANES>>,
    pub rows: usize,
    pub columns: usize,
}

/// A nibble of each of a block's quants. Byte `i` has that of weight `i`, and above it that of weight `i + 16`.
type Plane = [u32; 4];

struct Block<const PLANES: usize> {
    scale: f32,
    offset: f32,
    planes: [Plane; PLANES],
}

impl Tiles<1> {
    /// None if the tensor's quantisation is not one of four bits.
    pub fn of_four_bits(tensor: &RawTensor) -> Option<Self> {
        match tensor.dtype {
            GgmlDType::Q4_0 => Some(Self::new(tensor, |row, blocks| blocks.extend(row.as_chunks().0.iter().map(q4_0)))),
            GgmlDType::Q4K => {
                Some(Self::new(tensor, |row, blocks| blocks.extend(row.as_chunks().0.iter().flat_map(q4_k))))
            }
            _ => None,
        }
    }
}

impl Tiles<2> {
    /// Any quantisation but Q8_0 is rounded to eight bits, which is several times finer than it was.
    pub fn of_eight_bits(tensor: &RawTensor) -> Fallible<Self> {
        if tensor.dtype == GgmlDType::Q8_0 {
            return Ok(Self::new(tensor, |row, blocks| blocks.extend(row.as_chunks().0.iter().map(q8_0))));
        }
        let mut outcome = Ok(());
        let tiles = Self::new(tensor, |row, blocks| match tensor.values_of(row) {
            Ok(values) => blocks.extend(values.as_chunks().0.iter().map(|values| {
                let (scale, quants) = quantised(values);
                signed_bytes(scale, quants)
            })),
            Err(error) => outcome = Err(error),
        });
        outcome.map(|()| tiles)
    }
}

impl<const PLANES: usize> Tiles<PLANES> {
    fn new(tensor: &RawTensor, mut read_row: impl FnMut(&[u8], &mut Vec<Block<PLANES>>)) -> Self {
        let (rows, columns) = (tensor.shape[0], tensor.shape[1]);
        let (row_bytes, row_blocks) = (tensor.bytes.len() / rows, columns / BLOCK);
        let band_rows = BAND * LANES;
        let (mut blocks, mut read) = (Vec::with_capacity(rows.div_ceil(band_rows) * BAND * row_blocks), Vec::new());
        for band in tensor.bytes.chunks(band_rows * row_bytes) {
            let start = blocks.len();
            blocks.resize(
                start + BAND * row_blocks,
                TileBlock { factors: [0; LANES], planes: [[[0; LANES]; 4]; PLANES] },
            );
            for (row, bytes) in band.chunks(row_bytes).enumerate() {
                read_row(bytes, &mut read);
                let (tiles, lane) = (blocks[start + row / LANES..].iter_mut().step_by(BAND), row % LANES);
                for (tile, Block { scale, offset, planes }) in tiles.zip(read.drain(..)) {
                    let [scale, offset] = [scale, offset].map(|factor| u32::from(bf16::from_f32(factor).to_bits()));
                    tile.factors[lane] = scale << 16 | offset;
                    let words = tile.planes.as_flattened_mut().iter_mut().zip(planes.as_flattened());
                    words.for_each(|(lanes, word)| lanes[lane] = *word);
                }
            }
        }
        Self { blocks, rows, columns }
    }
}

/// The scale of some numbers, and each as a signed byte that times the scale comes closest to it.
#[inline(always)]
pub(super) fn quantised(values: &[f32; BLOCK]) -> (f32, [u8; BLOCK]) {
    // The bits of positive numbers are in the numbers' order, and only their maximum can be vectorised.
    let largest = f32::from_bits(values.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0));
    let inverse = if largest > 1e-30 { 127.0 / largest } else { 0.0 };
    (largest / 127.0, std::array::from_fn(|at| (values[at] * inverse + ROUNDER).to_bits() as u8))
}

fn q4_0(bytes: &[u8; 18]) -> Block<1> {
    let scale = half_at(bytes, 0);
    Block { scale, offset: 8.0 * scale, planes: [words(&bytes[2..])] }
}

/// Eight blocks share two factors, and each has six bits to multiply each by. Two blocks share each 32 bytes.
fn q4_k(bytes: &[u8; 144]) -> [Block<1>; 8] {
    let (scale, offset, packed) = (half_at(bytes, 0), half_at(bytes, 2), &bytes[4..16]);
    std::array::from_fn(|block| {
        let (own_scale, own_offset) = match block {
            ..4 => (packed[block] & 63, packed[block + 4] & 63),
            _ => {
                (packed[block + 4] & 15 | packed[block - 4] >> 6 << 4, packed[block + 4] >> 4 | packed[block] >> 6 << 4)
            }
        };
        let plane = nibbles(words(&bytes[16 + block / 2 * 32..]))[block % 2];
        Block { scale: scale * f32::from(own_scale), offset: offset * f32::from(own_offset), planes: [plane] }
    })
}

fn q8_0(bytes: &[u8; 34]) -> Block<2> {
    signed_bytes(half_at(bytes, 0), std::array::from_fn(|at| bytes[2 + at]))
}

fn signed_bytes(scale: f32, quants: [u8; BLOCK]) -> Block<2> {
    Block { scale, offset: 128.0 * scale, planes: nibbles(words(&quants).map(|word| word ^ 0x8080_8080)) }
}

/// The low nibbles of 32 bytes, and their high ones.
fn nibbles(words: [u32; 8]) -> [Plane; 2] {
    const LOW: u32 = 0x0F0F_0F0F;
    [0, 4].map(|shift| std::array::from_fn(|at| words[at] >> shift & LOW | (words[at + 4] >> shift & LOW) << 4))
}

fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]))
}

fn half_at(bytes: &[u8], at: usize) -> f32 {
    f16::from_le_bytes([bytes[at], bytes[at + 1]]).to_f32_const()
}

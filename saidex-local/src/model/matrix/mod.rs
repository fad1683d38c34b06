//! Quantised matrices, each multiplied in the way that is fastest on this CPU.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod releasable;
#[cfg(target_arch = "x86_64")]
mod tiles;

use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{Device, Tensor};

use crate::Fallible;
use crate::files::{RawTensor, Tensors};

/// Its parts stand one below the other. There are several only where a file quantises them differently.
pub(super) struct Matrix {
    parts: Vec<Box<dyn Product>>,
    columns: usize,
}

trait Product: Send + Sync {
    /// The matrix times each row of the input.
    fn times(&self, input: &[f32]) -> Fallible<Vec<f32>>;
}

impl Matrix {
    /// These matrices, one below the other. One product costs less than several, as its input is quantised once.
    ///
    /// Their bytes pass through `buffer`. Getting new memory from the system for each would be a third of a start's time.
    pub fn load(tensors: &dyn Tensors, names: &[String], buffer: &mut Vec<u8>) -> Fallible<Self> {
        let forms = names.iter().map(|name| Ok((name, tensors.form(name)?))).collect::<Fallible<Vec<_>>>()?;
        let (columns, mut parts) = (tensors.form(&names[0])?.1[1], Vec::new());
        for alike in forms.chunk_by(|(_, (a, _)), (_, (b, _))| a == b) {
            buffer.clear();
            alike.iter().try_for_each(|(name, _)| tensors.append(name, buffer))?;
            let ((_, (dtype, _)), rows) = (alike[0], alike.iter().map(|(_, (_, shape))| shape[0]).sum());
            let tensor = RawTensor { dtype, shape: vec![rows, columns], bytes: std::mem::take(buffer) };
            parts.push(product(&tensor)?);
            *buffer = tensor.bytes;
        }
        Ok(Self { parts, columns })
    }

    /// The matrix times each row of the input.
    pub fn times(&self, input: &[f32]) -> Fallible<Vec<f32>> {
        if let [only] = &self.parts[..] {
            return only.times(input);
        }
        let (rows, mut output) = (input.len() / self.columns, Vec::new());
        let parts = self.parts.iter().map(|part| part.times(input)).collect::<Fallible<Vec<_>>>()?;
        for row in 0..rows {
            parts
                .iter()
                .for_each(|part| output.extend_from_slice(&part[row * part.len() / rows..][..part.len() / rows]));
        }
        Ok(output)
    }
}

/// On x86, candle is fast only for some quantisations, at widths that are multiples of 256, and for Q8_0 only with
/// VNNI. Elsewhere it takes up to twenty times as long as our kernel.
fn product(tensor: &RawTensor) -> Fallible<Box<dyn Product>> {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = avx2::Avx2::try_new() {
        let has_vnni = is_x86_feature_detected!("avx512vnni") || is_x86_feature_detected!("avxvnni");
        let suits_candle = match tensor.dtype {
            GgmlDType::Q8_0 => has_vnni && tensor.shape[0].is_multiple_of(16) && tensor.shape[1].is_multiple_of(256),
            dtype => dtype == GgmlDType::F32 || !tensor.shape[1].is_multiple_of(tiles::BLOCK),
        };
        if !suits_candle {
            return Ok(match tiles::Tiles::of_four_bits(tensor) {
                Some(tiles) => Box::new((tiles, cpu)),
                None => Box::new((tiles::Tiles::of_eight_bits(tensor)?, cpu)),
            });
        }
    }
    Ok(Box::new(if tensor.dtype == GgmlDType::Q8_0 { releasable::matrix(tensor)? } else { tensor.to_candle()? }))
}

impl Product for QTensor {
    fn times(&self, input: &[f32]) -> Fallible<Vec<f32>> {
        let input = Tensor::from_slice(input, ((), self.shape().dims()[1]), &Device::Cpu)?;
        Ok(input.apply_op1_no_bwd(self)?.flatten_all()?.to_vec1()?)
    }
}

#[cfg(target_arch = "x86_64")]
impl<const PLANES: usize> Product for (tiles::Tiles<PLANES>, avx2::Avx2) {
    fn times(&self, input: &[f32]) -> Fallible<Vec<f32>> {
        Ok(self.0.times(input, self.1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_quantisation_gives_the_product_of_its_weights() {
        use GgmlDType::*;
        let mut random = fastrand::Rng::with_seed(1);
        let mut numbers = |count| Vec::from_iter((0..count).map(|_| random.f32() - 0.5));
        for dtype in [Q4_0, Q4_1, Q5_0, Q8_0, Q3K, Q4K, Q5K, Q6K, F16, F32] {
            // Neither count of rows fills its last group.
            for (rows, inputs) in [(16, 1), (133, 35)] {
                let weights = Tensor::from_vec(numbers(rows * 512), (rows, 512), &Device::Cpu).unwrap();
                let bytes = QTensor::quantize(&weights, dtype).unwrap().data().unwrap().into_owned();
                let (tensor, input) = (RawTensor { dtype, shape: vec![rows, 512], bytes }, numbers(inputs * 512));
                let weights = tensor.values().unwrap();
                let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
                let exact = input.chunks(512).flat_map(|input| weights.chunks(512).map(|row| dot(input, row)));
                let output = product(&tensor).unwrap().times(&input).unwrap();
                assert_eq!(output.len(), rows * inputs);
                // The products are about 2 in size.
                let worst = exact.zip(output).map(|(exact, ours)| (exact - ours).abs()).fold(0.0, f32::max);
                assert!(worst < 0.06, "{dtype:?}: {worst}");
            }
        }
    }
}

//! A model in safetensors files, quantised as it is read.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::PathBuf;

use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{Device, Tensor};
use safetensors::Dtype;
use safetensors::tensor::Metadata;

use super::tensor::{Location, RawTensor, Tensors, located};
use crate::Fallible;
use crate::config::{Config, EMBEDDINGS, HEAD, unsupported};

/// The safetensors format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

/// A matrix is converted this many rows at a time, so that it is never whole in 32 bits.
const ROWS_AT_ONCE: usize = 256;

/// What safetensors can be quantised to, by name. The first is the default.
const QUANTISATIONS: [(&str, GgmlDType); 4] =
    [("Q8_0", GgmlDType::Q8_0), ("Q6_K", GgmlDType::Q6K), ("Q4_K", GgmlDType::Q4K), ("F32", GgmlDType::F32)];

pub(super) fn quantisation(name: Option<&str>) -> Fallible<GgmlDType> {
    let known = QUANTISATIONS.iter().find(|(known, _)| name.is_none_or(|name| name.eq_ignore_ascii_case(known)));
    let choices = || QUANTISATIONS.map(|(name, _)| name).join(", ");
    Ok(known.ok_or_else(|| format!("safetensors can be loaded as {}", choices()))?.1)
}

pub(super) struct Checkpoint {
    tensors: HashMap<String, Location>,
    quantisation: GgmlDType,
    norm_offset: f32,
}

impl Checkpoint {
    /// Reads the headers, and checks that they have each tensor that the settings call for.
    pub fn open(paths: &[PathBuf], config: &Config, quantisation: GgmlDType) -> Fallible<Self> {
        let (specs, mut tensors) = (config.tensors(), HashMap::new());
        for path in paths {
            let damaged = || format!("{} is not a safetensors file", path.display());
            let (mut file, mut length) = (File::open(path)?, [0; 8]);
            file.read_exact(&mut length).map_err(|_| damaged())?;
            let (length, file_bytes) = (u64::from_le_bytes(length).min(MAX_HEADER_BYTES), file.metadata()?.len());
            let header: Metadata = serde_json::from_reader(BufReader::new(file.take(length))).map_err(|_| damaged())?;
            for spec in &specs {
                // A model that also sees images has its language model under this name.
                let inner = || header.info(&format!("language_model.{}", spec.safetensors_name));
                let Some(entry) = header.info(&spec.safetensors_name).or_else(inner) else { continue };
                let dtype = match entry.dtype {
                    Dtype::BF16 => GgmlDType::BF16,
                    Dtype::F16 => GgmlDType::F16,
                    Dtype::F32 => GgmlDType::F32,
                    other => return Err(unsupported(format_args!("a tensor of {other}"))),
                };
                let start = (8 + length).saturating_add(entry.data_offsets.0 as u64);
                tensors.insert(spec.name.clone(), Location::new(path, file_bytes, start, dtype, &entry.shape)?);
            }
        }
        for spec in &specs {
            Location::checked(tensors.get(&spec.name), spec, &spec.safetensors_name)?;
        }
        Ok(Self { tensors, quantisation, norm_offset: config.family.norm_offset })
    }

    fn dtype_for(&self, name: &str, shape: &[usize]) -> GgmlDType {
        let &[_, columns] = shape else { return GgmlDType::F32 };
        // An error in the output's matrix goes straight into the logits, so it keeps more bits.
        let is_output = [EMBEDDINGS, HEAD].contains(&name);
        let wanted = if is_output && self.quantisation == GgmlDType::Q4K { GgmlDType::Q6K } else { self.quantisation };
        let fits = |dtype: &GgmlDType| columns.is_multiple_of(dtype.block_size());
        [wanted, GgmlDType::Q8_0].into_iter().find(fits).unwrap_or(GgmlDType::F32)
    }
}

impl Tensors for Checkpoint {
    fn form(&self, name: &str) -> Fallible<(GgmlDType, &[usize])> {
        located(&self.tensors, name).map(|tensor| (self.dtype_for(name, &tensor.shape), &tensor.shape[..]))
    }

    fn append(&self, name: &str, bytes: &mut Vec<u8>) -> Fallible<()> {
        let (location, (dtype, shape)) = (located(&self.tensors, name)?, self.form(name)?);
        let mut stored = RawTensor { dtype: location.dtype, shape: shape.into(), bytes: Vec::new() };
        location.append(&mut stored.bytes)?;
        let row_bytes = stored.shape.last().unwrap_or(&1) * stored.dtype.type_size();
        for rows in stored.bytes.chunks(ROWS_AT_ONCE * row_bytes) {
            let mut values = stored.values_of(rows)?;
            if name.ends_with("norm.weight") {
                values.iter_mut().for_each(|value| *value += self.norm_offset);
            }
            bytes.extend_from_slice(&QTensor::quantize(&Tensor::new(values, &Device::Cpu)?, dtype)?.data()?);
        }
        Ok(())
    }
}

//! Reading safetensors one tensor at a time, and quantising them to Q8_0.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use candle_core::quantized::k_quants::{BlockQ8_0, GgmlType};
use candle_core::quantized::{QStorage, QTensor};
use candle_core::{DType, Device, Tensor};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::{Fallible, releasable};

/// The safetensors format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

/// A matrix is converted this many rows at a time, so that it is never whole in 32 bits.
const ROWS_AT_ONCE: usize = 256;

/// Mapping the files would need `unsafe`, and would count all their pages as memory in use.
pub(crate) struct Checkpoint {
    /// Each tensor's file, and where that file's data starts.
    tensors: HashMap<String, (PathBuf, u64, TensorInfo)>,
}

impl Checkpoint {
    pub fn open(paths: &[PathBuf]) -> Fallible<Self> {
        let mut tensors = HashMap::new();
        for path in paths {
            let (mut file, mut length) = (File::open(path)?, [0; 8]);
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
            let header: Metadata = serde_json::from_reader(std::io::BufReader::new(file.take(length)))
                .map_err(|_| format!("{} is not a safetensors file", path.display()))?;
            let entries = header.tensors().into_iter();
            tensors.extend(entries.map(|(name, entry)| (name, (path.clone(), 8 + length, entry.clone()))));
        }
        Ok(Self { tensors })
    }

    /// Calls `take` with the tensor's values, some rows at a time, and returns its shape.
    fn read(&self, name: &str, mut take: impl FnMut(&[f32])) -> Fallible<&[usize]> {
        let (path, data_start, entry) = self.tensors.get(name).ok_or_else(|| format!("it has no tensor {name}"))?;
        let dtype = match entry.dtype {
            Dtype::BF16 => DType::BF16,
            Dtype::F16 => DType::F16,
            Dtype::F32 => DType::F32,
            other => return Err(format!("its tensors are {other}, and only BF16, F16 and F32 are supported").into()),
        };
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(data_start.saturating_add(entry.data_offsets.0 as u64)))?;
        let (mut left, mut bytes) = (entry.shape.iter().product::<usize>(), Vec::new());
        while left > 0 {
            let count = left.min(ROWS_AT_ONCE * entry.shape.last().unwrap_or(&1));
            bytes.resize(count * dtype.size_in_bytes(), 0);
            file.read_exact(&mut bytes).map_err(|_| format!("{} is cut short", path.display()))?;
            take(&Tensor::from_raw_buffer(&bytes, dtype, &[count], &Device::Cpu)?.to_dtype(DType::F32)?.to_vec1()?);
            left -= count;
        }
        Ok(&entry.shape)
    }

    pub fn vector(&self, name: &str) -> Fallible<Tensor> {
        let mut values = Vec::new();
        self.read(name, |part| values.extend_from_slice(part))?;
        Ok(Tensor::new(values, &Device::Cpu)?)
    }

    /// The rows of these matrices, one below the other.
    fn blocks(&self, names: &[String]) -> Fallible<(Vec<BlockQ8_0>, (usize, usize))> {
        let size =
            |name: &String| self.tensors.get(name).map_or(0, |(_, _, entry)| entry.shape.iter().product::<usize>());
        let (mut blocks, mut shape) =
            (Vec::with_capacity(names.iter().map(size).sum::<usize>() / BlockQ8_0::BLCK_SIZE), (0, 0));
        for name in names {
            let quantise = |values: &[f32]| {
                let (start, whole) = (blocks.len(), values.len() / BlockQ8_0::BLCK_SIZE);
                blocks.resize(start + whole, BlockQ8_0::zeros());
                BlockQ8_0::from_float(&values[..whole * BlockQ8_0::BLCK_SIZE], &mut blocks[start..]);
            };
            match *self.read(name, quantise)? {
                [rows, columns]
                    if columns.is_multiple_of(BlockQ8_0::BLCK_SIZE) && (shape.1 == 0 || shape.1 == columns) =>
                {
                    shape = (shape.0 + rows, columns)
                }
                _ => return Err(format!("{name} has a shape that cannot be quantised").into()),
            }
        }
        Ok((blocks, shape))
    }

    /// A matrix to look rows up in.
    pub fn table(&self, name: &str) -> Fallible<QTensor> {
        let (blocks, shape) = self.blocks(&[name.into()])?;
        Ok(QTensor::new(QStorage::Cpu(Box::new(blocks)), shape)?)
    }

    /// A matrix to multiply by.
    pub fn matrix(&self, names: &[String]) -> Fallible<QTensor> {
        let (blocks, shape) = self.blocks(names)?;
        Ok(releasable::matrix(blocks, shape)?)
    }
}

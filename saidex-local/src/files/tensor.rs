//! A tensor as a file stores it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use candle_core::quantized::{GgmlDType, QStorage, QTensor, QuantizedType};

use crate::Fallible;
use crate::config::TensorSpec;

/// Where a model's tensors come from. Each name is as in a GGUF file.
pub(crate) trait Tensors: Send + Sync {
    /// The quantisation and the shape that a tensor has once it is read.
    fn form(&self, name: &str) -> Fallible<(GgmlDType, &[usize])>;

    /// Adds a tensor's bytes to the end of `bytes`.
    fn append(&self, name: &str, bytes: &mut Vec<u8>) -> Fallible<()>;

    fn read(&self, name: &str) -> Fallible<RawTensor> {
        let ((dtype, shape), mut bytes) = (self.form(name)?, Vec::new());
        self.append(name, &mut bytes)?;
        Ok(RawTensor { dtype, shape: shape.into(), bytes })
    }
}

pub(crate) struct RawTensor {
    pub dtype: GgmlDType,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

impl RawTensor {
    pub fn blocks(&self) -> Box<dyn QuantizedType> {
        self.dtype.from_data(Cow::Borrowed(&self.bytes))
    }

    pub fn to_candle(&self) -> Fallible<QTensor> {
        Ok(QTensor::new(QStorage::Cpu(self.blocks()), &self.shape[..])?)
    }

    pub fn values(&self) -> Fallible<Vec<f32>> {
        self.values_of(&self.bytes)
    }

    /// The bytes of one row of a matrix.
    pub fn row(&self, row: usize) -> &[u8] {
        let row_bytes = self.bytes.len() / self.shape[0];
        &self.bytes[row * row_bytes..][..row_bytes]
    }

    /// The numbers of some whole blocks of this tensor.
    pub fn values_of(&self, bytes: &[u8]) -> Fallible<Vec<f32>> {
        let count = bytes.len() / self.dtype.type_size() * self.dtype.block_size();
        Ok(self.dtype.from_data(Cow::Borrowed(bytes)).dequantize(count)?.as_slice::<f32>()?.into())
    }
}

/// Where a tensor is. Mapping its file would need `unsafe`, and would count all its pages as memory in use.
pub(super) struct Location {
    path: PathBuf,
    start: u64,
    bytes: usize,
    pub dtype: GgmlDType,
    pub shape: Vec<usize>,
}

impl Location {
    /// Fails unless the file, which has `file_bytes`, holds all of the tensor.
    pub fn new(path: &Path, file_bytes: u64, start: u64, dtype: GgmlDType, shape: &[usize]) -> Fallible<Self> {
        let count = shape.iter().try_fold(1_usize, |count, &size| count.checked_mul(size));
        let bytes = count
            .filter(|_| shape.last().is_none_or(|row| row.is_multiple_of(dtype.block_size())))
            .and_then(|count| (count / dtype.block_size()).checked_mul(dtype.type_size()))
            .filter(|&bytes| start.saturating_add(bytes as u64) <= file_bytes)
            .ok_or_else(|| format!("{} is cut short or damaged: download it again", path.display()))?;
        Ok(Self { path: path.into(), start, bytes, dtype, shape: shape.into() })
    }

    /// The location that was found for a tensor, if it is what the model's settings call for.
    pub fn checked<'a>(found: Option<&'a Self>, spec: &TensorSpec, name: &str) -> Fallible<&'a Self> {
        match found {
            Some(location) if location.shape == spec.shape => Ok(location),
            Some(Self { shape, .. }) => {
                Err(format!("its tensor {name} has the shape {shape:?}, and its settings say {:?}", spec.shape).into())
            }
            None => Err(format!("it has no tensor {name}").into()),
        }
    }

    pub fn append(&self, bytes: &mut Vec<u8>) -> Fallible<()> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.start))?;
        bytes.reserve(self.bytes);
        let is_whole = file.take(self.bytes as u64).read_to_end(bytes)? == self.bytes;
        if is_whole { Ok(()) } else { Err(format!("{} has changed while it was read", self.path.display()).into()) }
    }
}

pub(super) fn located<'a>(tensors: &'a HashMap<String, Location>, name: &str) -> Fallible<&'a Location> {
    Ok(tensors.get(name).ok_or_else(|| format!("it has no tensor {name}"))?)
}

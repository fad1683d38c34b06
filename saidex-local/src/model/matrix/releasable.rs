//! Blocks that are freed once candle has made its own tiled copy, which halves the memory.
//!
//! For Q8_0 on x86, the choice of that path depends only on the CPU and the matrix's shape. If a first product did
//! not come here, no later one will.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use candle_core::quantized::{GgmlDType, QStorage, QTensor, QuantizedType};
use candle_core::{CpuStorage, DType, Device, Tensor};
use half::f16;

use crate::files::RawTensor;

/// The tensor must be in Q8_0.
pub(super) fn matrix(tensor: &RawTensor) -> candle_core::Result<QTensor> {
    let storage = Releasable { blocks: Arc::new(Some(tensor.blocks()).into()), was_multiplied: Arc::default() };
    let matrix = QTensor::new(QStorage::Cpu(Box::new(storage.clone())), &tensor.shape[..])?;
    Tensor::zeros((1, tensor.shape[1]), DType::F32, &Device::Cpu)?.apply_op1_no_bwd(&matrix)?;
    if cfg!(target_arch = "x86_64") && !storage.was_multiplied.load(Ordering::Relaxed) {
        *storage.blocks.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
    Ok(matrix)
}

#[derive(Clone)]
struct Releasable {
    blocks: Arc<RwLock<Option<Box<dyn QuantizedType>>>>,
    was_multiplied: Arc<AtomicBool>,
}

impl Releasable {
    fn with<R>(&self, read: impl FnOnce(&dyn QuantizedType) -> R) -> R {
        let blocks = self.blocks.read().unwrap_or_else(PoisonError::into_inner);
        read(blocks.as_deref().expect("candle does not read a matrix's blocks after tiling them"))
    }
}

impl QuantizedType for Releasable {
    fn dtype(&self) -> GgmlDType {
        GgmlDType::Q8_0
    }

    fn block_size(&self) -> usize {
        self.dtype().block_size()
    }

    fn matmul_t(&self, mkn: (usize, usize, usize), lhs: &[f32], dst: &mut [f32]) -> candle_core::Result<()> {
        self.was_multiplied.store(true, Ordering::Relaxed);
        self.with(|blocks| blocks.matmul_t(mkn, lhs, dst))
    }

    fn as_ptr(&self) -> *const u8 {
        self.with(|blocks| blocks.as_ptr())
    }

    fn storage_size_in_bytes(&self) -> usize {
        self.with(|blocks| blocks.storage_size_in_bytes())
    }

    fn size(&self) -> usize {
        self.storage_size_in_bytes()
    }

    fn matmul_t_f16(&self, mkn: (usize, usize, usize), lhs: &[f16], dst: &mut [f16]) -> candle_core::Result<()> {
        self.with(|blocks| blocks.matmul_t_f16(mkn, lhs, dst))
    }

    fn embedding(&self, ids: &[u32], rows: usize, hidden: usize) -> candle_core::Result<CpuStorage> {
        self.with(|blocks| blocks.embedding(ids, rows, hidden))
    }

    fn dequantize(&self, count: usize) -> candle_core::Result<CpuStorage> {
        self.with(|blocks| blocks.dequantize(count))
    }

    fn from_float(&mut self, _: &[f32]) {
        unreachable!("the blocks are quantised before they are wrapped")
    }

    fn from_float_imatrix(&mut self, _: &[f32], _: &[f32], _: usize) {
        unreachable!("the blocks are quantised before they are wrapped")
    }
}

//! Blocks that are freed once candle has made its own tiled copy, which halves the memory.
//!
//! On x86 the choice of that path depends only on the CPU and the matrix's shape. If a first
//! product did not come here, no later one will.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use candle_core::quantized::k_quants::{BlockQ8_0, GgmlType};
use candle_core::quantized::{GgmlDType, QStorage, QTensor, QuantizedType};
use candle_core::{CpuStorage, DType, Device, Tensor};
use half::f16;

pub(crate) fn matrix(blocks: Vec<BlockQ8_0>, shape: (usize, usize)) -> candle_core::Result<QTensor> {
    let storage = Releasable { blocks: Arc::new(blocks.into()), was_multiplied: Arc::default() };
    let matrix = QTensor::new(QStorage::Cpu(Box::new(storage.clone())), shape)?;
    Tensor::zeros((1, shape.1), DType::F32, &Device::Cpu)?.apply_op1_no_bwd(&matrix)?;
    if cfg!(target_arch = "x86_64") && !storage.was_multiplied.load(Ordering::Relaxed) {
        *storage.blocks.write().unwrap_or_else(PoisonError::into_inner) = Vec::new();
    }
    Ok(matrix)
}

#[derive(Clone)]
struct Releasable {
    blocks: Arc<RwLock<Vec<BlockQ8_0>>>,
    was_multiplied: Arc<AtomicBool>,
}

impl Releasable {
    fn with<R>(&self, read: impl FnOnce(&Vec<BlockQ8_0>) -> R) -> R {
        let blocks = self.blocks.read().unwrap_or_else(PoisonError::into_inner);
        assert!(!blocks.is_empty(), "candle read a matrix's blocks after tiling them");
        read(&blocks)
    }
}

impl QuantizedType for Releasable {
    fn dtype(&self) -> GgmlDType {
        GgmlDType::Q8_0
    }

    fn block_size(&self) -> usize {
        BlockQ8_0::BLCK_SIZE
    }

    fn matmul_t(&self, mkn: (usize, usize, usize), lhs: &[f32], dst: &mut [f32]) -> candle_core::Result<()> {
        self.was_multiplied.store(true, Ordering::Relaxed);
        self.with(|blocks| blocks.matmul_t(mkn, lhs, dst))
    }

    fn as_ptr(&self) -> *const u8 {
        self.with(QuantizedType::as_ptr)
    }

    fn storage_size_in_bytes(&self) -> usize {
        self.with(QuantizedType::storage_size_in_bytes)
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

    fn from_float(&mut self, values: &[f32]) {
        self.blocks.write().unwrap_or_else(PoisonError::into_inner).from_float(values);
    }

    fn from_float_imatrix(&mut self, values: &[f32], weights: &[f32], per_row: usize) {
        self.blocks.write().unwrap_or_else(PoisonError::into_inner).from_float_imatrix(values, weights, per_row);
    }
}

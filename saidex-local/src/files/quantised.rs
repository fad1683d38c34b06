//! Keeping quantised safetensors on disk, so that only the first start pays for quantising them.

use std::fs::{self, File};
use std::hash::Hasher;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use candle_core::quantized::{GgmlDType, gguf_file};
use rayon::prelude::*;

use super::gguf::Gguf;
use super::safetensors::Checkpoint;
use super::tensor::Tensors;
use super::user_cache;
use crate::Fallible;
use crate::config::Config;

const FORMAT: &str = "saidex-quantised/1";

/// The key of the text that says what a stored file was made from, and in which format.
const SOURCE: &str = "saidex.source";

/// The tensors of these safetensors files, from the cache if it can be read or written.
pub(super) fn tensors(paths: &[PathBuf], config: &Config, quantisation: GgmlDType) -> Fallible<Box<dyn Tensors>> {
    let checkpoint = Checkpoint::open(paths, config, quantisation)?;
    match cached(&checkpoint, paths, config, quantisation) {
        Ok(stored) => Ok(Box::new(stored)),
        Err(error) => {
            tracing::warn!(target: "saidex", %error, "the model cannot be cached, so each start quantises it");
            Ok(Box::new(checkpoint))
        }
    }
}

fn cached(checkpoint: &Checkpoint, paths: &[PathBuf], config: &Config, quantisation: GgmlDType) -> Fallible<Gguf> {
    // The name depends only on the paths, so that a file which has changed replaces its old copy.
    let (mut hasher, mut source) = (fnv::FnvHasher::default(), format!("{FORMAT} {}", config.family.norm_offset));
    for path in paths {
        let (path, metadata) = (path.canonicalize()?, path.metadata()?);
        hasher.write(path.as_os_str().as_encoded_bytes());
        let modified = jiff::Timestamp::try_from(metadata.modified()?)?;
        source += &format!("\n{} {} {modified}", path.display(), metadata.len());
    }
    let folder = user_cache()?.join("saidex/quantised");
    let path = folder.join(format!("{:016x}-{quantisation:?}.gguf", hasher.finish()));
    let open = || {
        let stored = Gguf::open(std::slice::from_ref(&path)).ok()?;
        (stored.text(SOURCE) == Some(&source) && stored.check_tensors(config).is_ok()).then_some(stored)
    };
    if let Some(stored) = open() {
        return Ok(stored);
    }
    // A second process waits here, and then finds the first one's file. A crash releases the lock.
    fs::create_dir_all(&folder)?;
    let lock = File::create(path.with_extension("lock"))?;
    lock.lock()?;
    if let Some(stored) = open() {
        return Ok(stored);
    }
    // Only a whole file ever has the final name.
    let partial = path.with_extension("partial");
    write(checkpoint, config, &source, &partial).inspect_err(|_| drop(fs::remove_file(&partial)))?;
    fs::rename(&partial, &path)?;
    Ok(open().ok_or("the file that was just written cannot be read")?)
}

fn write(checkpoint: &Checkpoint, config: &Config, source: &str, path: &Path) -> Fallible<()> {
    let (mut file, specs) = (BufWriter::new(File::create(path)?), config.tensors());
    let quantised =
        specs.par_iter().map(|spec| checkpoint.read(&spec.name)?.to_candle()).collect::<Fallible<Vec<_>>>()?;
    let named = Vec::from_iter(specs.iter().map(|spec| &*spec.name).zip(&quantised));
    gguf_file::write(&mut file, &[(SOURCE, &gguf_file::Value::String(source.into()))], &named)?;
    Ok(file.into_inner()?.sync_all()?)
}

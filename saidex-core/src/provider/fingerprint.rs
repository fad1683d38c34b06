use std::hash::Hasher;

/// A hash that stored files can keep: unlike the standard library's, it never changes.
#[derive(Default)]
pub(crate) struct Fingerprint(fnv::FnvHasher);

impl Fingerprint {
    pub fn add(&mut self, part: impl AsRef<[u8]>) {
        self.0.write(&(part.as_ref().len() as u64).to_le_bytes());
        self.0.write(part.as_ref());
    }

    pub fn finish(&self) -> u64 {
        self.0.finish()
    }
}

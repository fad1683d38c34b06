//! An append-only file of entries. Memory holds only where each one starts.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use saidex_core::Fingerprint;
use saidex_core::provider::{PendingBatch, SubmittedBatch};
use saidex_core::quality::FieldIssueSummary;
use serde::Serialize;
use serde::de::IgnoredAny;

use crate::JobError;
use crate::entry::{Entry, FORMAT, Header, Key};

/// The most that a power cut can lose. A killed process loses nothing that it wrote.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    length: u64,
    extractor: Option<String>,
    hasher: RandomState,
    offsets: HashMap<u64, u64>,
    synced: Instant,
    /// After a failed write, another would bury the torn line.
    broken: Option<JobError>,
    /// With whether each is collected.
    pub open_batches: Vec<(SubmittedBatch, bool)>,
    /// A batch whose submission was cut off.
    pub pending_batch: Option<PendingBatch>,
}

/// The field report of the runs in a journal, counting each document's last run. A job may be writing to it.
///
/// # Errors
///
/// If the file cannot be read, or is not a journal.
pub fn summarize_journal(path: impl AsRef<Path>) -> Result<FieldIssueSummary, JobError> {
    let path = path.as_ref();
    let summarize = || {
        let journal = Journal::scan(path, File::open(path)?)?;
        let mut offsets: Vec<u64> = journal.offsets.values().copied().collect();
        offsets.sort_unstable();
        let mut summary = FieldIssueSummary::default();
        for offset in offsets {
            if let Entry::Run { stats, .. } = journal.entry_at(offset)? {
                summary.add(&*stats);
            }
        }
        Ok(summary)
    };
    summarize().map_err(|cause| error(path, &cause))
}

fn error(path: &Path, cause: &io::Error) -> JobError {
    JobError::Journal { path: path.into(), cause: cause.to_string() }
}

impl Journal {
    pub fn open(path: &Path, extractor: Fingerprint) -> Result<Self, JobError> {
        let open = || {
            let file = File::options().read(true).append(true).create(true).open(path)?;
            file.try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => io::Error::other("another job is writing this journal"),
                TryLockError::Error(error) => error,
            })?;
            let mut journal = Self::scan(path, file)?;
            if journal.extractor.as_ref().is_some_and(|earlier| !extractor.matches(earlier)) {
                let cause =
                    "the schema, prompt, options or model have changed since this journal began: start a new one";
                return Err(io::Error::other(cause));
            }
            journal.mend_tail()?;
            if journal.extractor.is_none() {
                journal.write(&Header { format: FORMAT.into(), extractor: extractor.to_string() })?;
            }
            Ok(journal)
        };
        open().map_err(|cause| error(path, &cause))
    }

    /// Reads every whole entry. `length` ends up before a torn last line.
    fn scan(path: &Path, file: File) -> io::Result<Self> {
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("this is not a regular file"));
        }
        let mut lines = BufReader::new(file.try_clone()?);
        let mut journal = Self {
            path: path.into(),
            file,
            length: 0,
            extractor: None,
            hasher: RandomState::new(),
            offsets: HashMap::new(),
            synced: Instant::now(),
            broken: None,
            open_batches: Vec::new(),
            pending_batch: None,
        };
        let (mut line, mut number) = (Vec::new(), 0);
        while read_line(&mut lines, &mut line)? > 0 {
            number += 1;
            if journal.extractor.is_none() {
                let Some(extractor) = read_header(&line)? else { break };
                journal.extractor = Some(extractor);
            } else if !line.trim_ascii().is_empty() {
                match serde_json::from_slice(&line) {
                    Ok(entry) => journal.index(&entry, journal.length),
                    Err(_) if is_torn(&line) => break,
                    Err(cause) => return Err(io::Error::other(format!("line {number} is damaged: {cause}"))),
                }
            }
            journal.length += line.len() as u64;
            line.clear();
        }
        Ok(journal)
    }

    /// Drops a torn last line, and ends a whole one that lacks only its line break.
    fn mend_tail(&mut self) -> io::Result<()> {
        // Windows does not let a handle that appends cut the file.
        File::options().write(true).open(&self.path)?.set_len(self.length)?;
        if self.length > 0 && !has_line_end(&self.line_at(self.length - 1)?) {
            self.file.write_all(b"\n")?;
            self.length += 1;
        }
        Ok(())
    }

    pub fn find(&self, key: Key<'_>) -> Result<Option<Entry>, JobError> {
        let Some(&offset) = self.offsets.get(&self.hasher.hash_one(key)) else { return Ok(None) };
        let entry = self.entry_at(offset).map_err(|cause| error(&self.path, &cause))?;
        Ok((entry.key() == Some(key)).then_some(entry))
    }

    pub fn append(&mut self, entry: &Entry) -> Result<(), JobError> {
        self.broken.clone().map_or(Ok(()), Err)?;
        let offset = self.length;
        self.write(entry).map_err(|cause| self.broken.insert(error(&self.path, &cause)).clone())?;
        self.index(entry, offset);
        if self.synced.elapsed() > SYNC_INTERVAL { self.sync() } else { Ok(()) }
    }

    pub fn sync(&mut self) -> Result<(), JobError> {
        self.synced = Instant::now();
        self.file.sync_data().map_err(|cause| error(&self.path, &cause))
    }

    fn write(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        self.file.write_all(&line)?;
        self.length += line.len() as u64;
        Ok(())
    }

    fn index(&mut self, entry: &Entry, offset: u64) {
        match entry {
            Entry::Submitting(batch) => self.pending_batch = Some(batch.clone()),
            Entry::NotSubmitted => self.pending_batch = None,
            Entry::Submitted(batch) | Entry::Collected(batch) => {
                self.pending_batch.take_if(|_| matches!(entry, Entry::Submitted(_)));
                self.open_batches.retain(|(open, _)| open.id != batch.id);
                self.open_batches.push((batch.clone(), matches!(entry, Entry::Collected(_))));
            }
            Entry::Closed(id) => self.open_batches.retain(|(open, _)| open.id != *id),
            _ => self.offsets.extend(entry.key().map(|key| (self.hasher.hash_one(key), offset))),
        }
    }

    fn entry_at(&self, offset: u64) -> io::Result<Entry> {
        Ok(serde_json::from_slice(&self.line_at(offset)?)?)
    }

    fn line_at(&self, offset: u64) -> io::Result<Vec<u8>> {
        let (mut reader, mut line) = (BufReader::new(&self.file), Vec::new());
        reader.seek(SeekFrom::Start(offset))?;
        read_line(&mut reader, &mut line)?;
        Ok(line)
    }
}

/// Closing is not enough: a child process that is just being started shares the file, and so its lock.
impl Drop for Journal {
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

/// Appends a line with its end, which may be LF, CRLF or CR. JSON has neither byte inside a value.
fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    while !has_line_end(line) {
        let buffer = reader.fill_buf()?;
        if buffer.is_empty() {
            break;
        }
        let length = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r')).map_or(buffer.len(), |end| end + 1);
        line.extend_from_slice(&buffer[..length]);
        reader.consume(length);
    }
    if line.ends_with(b"\r") && reader.fill_buf()?.starts_with(b"\n") {
        line.push(b'\n');
        reader.consume(1);
    }
    Ok(line.len())
}

fn has_line_end(line: &[u8]) -> bool {
    matches!(line.last(), Some(b'\n' | b'\r'))
}

/// Whether a write was cut off in this line. One that starts with a whole value was not, and must not be dropped.
fn is_torn(line: &[u8]) -> bool {
    !has_line_end(line)
        && !matches!(serde_json::Deserializer::from_slice(line).into_iter::<IgnoredAny>().next(), Some(Ok(_)))
}

/// The extractor's fingerprint, or none if the header is torn. Any other file is refused, and so never cut.
fn read_header(line: &[u8]) -> io::Result<Option<String>> {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    let start = format!(r#"{{"format":"{FORMAT}""#);
    let is_torn = is_torn(line) && line.iter().zip(start.bytes()).all(|(ours, expected)| *ours == expected);
    match serde_json::from_slice::<Header>(line) {
        Ok(header) if header.format == FORMAT => Ok(Some(header.extractor)),
        Ok(header) => {
            Err(io::Error::other(format!("the format is {:?}, and this version reads {FORMAT:?}", header.format)))
        }
        Err(_) if is_torn => Ok(None),
        Err(_) => Err(io::Error::other("this is not a journal")),
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn fingerprint() -> Fingerprint {
        saidex_core::Input::from("any").fingerprint()
    }

    #[test]
    fn the_lock_ends_with_the_journal_although_its_file_is_shared() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let journal = Journal::open(file.path(), fingerprint()).unwrap();
        let _inherited = journal.file.try_clone().unwrap();
        assert!(Journal::open(file.path(), fingerprint()).is_err());
        drop(journal);
        assert!(Journal::open(file.path(), fingerprint()).is_ok());
    }

    #[test]
    fn a_full_disk_is_an_error_and_nothing_is_written_after_it() {
        let folder = tempfile::tempdir().unwrap();
        let mut journal = Journal::open(&folder.path().join("journal"), fingerprint()).unwrap();
        let file = std::mem::replace(&mut journal.file, File::options().write(true).open("/dev/full").unwrap());
        let entry = Entry::Closed("batch".into());
        assert!(journal.append(&entry).unwrap_err().to_string().contains("No space left"));
        journal.file = file;
        assert!(journal.append(&entry).is_err());
    }
}

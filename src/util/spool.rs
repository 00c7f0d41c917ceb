//! Where a site's text waits until it is needed, since a large site's would not fit in memory.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock};

use anyhow::bail;
use tempfile::SpooledTempFile;

use super::limits::MIB;
use super::lock::locked;

/// A small site's text stays in memory. The file has no name, so nothing is left behind however the program ends.
static FILE: LazyLock<Mutex<SpooledTempFile>> =
    LazyLock::new(|| Mutex::new(SpooledTempFile::new(2 * MIB)));
static SIZE: AtomicU64 = AtomicU64::new(0);
static FAILURE: OnceLock<String> = OnceLock::new();

/// Bytes in the spool. A failure to write or read them is kept for [`check`], so that rules need no error handling.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    start: u64,
    pub length: usize,
}

impl Span {
    pub fn write(bytes: &[u8]) -> Self {
        let mut file = locked(&FILE);
        SIZE.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let start = file
            .seek(SeekFrom::End(0))
            .and_then(|start| file.write_all(bytes).map(|()| start));
        or_recorded(start.map(|start| Self {
            start,
            length: bytes.len(),
        }))
    }

    pub fn read(self) -> Vec<u8> {
        let (mut bytes, mut file) = (vec![0; self.length], locked(&FILE));
        let read = file
            .seek(SeekFrom::Start(self.start))
            .and_then(|_| file.read_exact(&mut bytes));
        or_recorded(read.map(|()| bytes))
    }
}

/// In bytes.
pub fn size() -> u64 {
    SIZE.load(Ordering::Relaxed)
}

pub fn or_recorded<T: Default>(result: io::Result<T>) -> T {
    result.unwrap_or_else(|error| {
        FAILURE.get_or_init(|| error.to_string());
        T::default()
    })
}

/// It has to be called before anything that rests on spooled text is reported or written.
pub fn check() -> anyhow::Result<()> {
    match FAILURE.get() {
        Some(error) => bail!(
            "cannot keep the site's text in the temporary folder: {error}; free some space, or set TMPDIR"
        ),
        None => Ok(()),
    }
}

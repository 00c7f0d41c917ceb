//! Holds the pages' Markdown until it is written, since a large site's would not fit in memory.

use std::fs::File;
use std::io::{Read, Result, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

/// A file with no name, so nothing is left behind however the program ends.
pub struct Spool(Mutex<File>);

#[derive(Clone, Copy)]
pub struct Span {
    start: u64,
    pub length: usize,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self(Mutex::new(tempfile::tempfile()?)))
    }

    pub fn push(&self, text: &str) -> Result<Span> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(text.as_bytes())?;
        Ok(Span {
            start,
            length: text.len(),
        })
    }

    pub fn append_to(&self, bytes: &mut Vec<u8>, span: Span) -> Result<()> {
        let known = bytes.len();
        bytes.resize(known + span.length, 0);
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(span.start))?;
        file.read_exact(&mut bytes[known..])
    }
}

//! Temporary files. They are all known here, so that a command can be ended at any moment and leave none behind.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Result;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use tempfile::NamedTempFile;

use super::lock::locked;

static PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
/// Held for reading while a file is made or moved, and for writing once the program is ending.
static DOOR: RwLock<()> = RwLock::new(());
static HAS_PLACED_ANY: AtomicBool = AtomicBool::new(false);

/// Removed when it is dropped, unless it has been moved to its place.
pub struct Scratch {
    file: NamedTempFile,
    _entry: Entry,
}

struct Entry(PathBuf);

impl Drop for Entry {
    fn drop(&mut self) {
        locked(&PATHS).remove(&self.0);
    }
}

fn enter() -> RwLockReadGuard<'static, ()> {
    DOOR.read().unwrap_or_else(PoisonError::into_inner)
}

impl Scratch {
    pub fn new(builder: &tempfile::Builder, folder: &Path) -> Result<Self> {
        let _inside = enter();
        let file = builder.tempfile_in(folder)?;
        locked(&PATHS).insert(file.path().to_owned());
        Ok(Self {
            _entry: Entry(file.path().to_owned()),
            file,
        })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }
}

/// Moves each file to its place. No signal comes between two of them. The error has the place that failed.
pub fn place(files: Vec<(Scratch, PathBuf)>) -> std::result::Result<(), (std::io::Error, PathBuf)> {
    let _inside = enter();
    for (scratch, place) in files {
        scratch
            .file
            .persist(&place)
            .map_err(|failed| (failed.error, place))?;
        HAS_PLACED_ANY.store(true, Ordering::Relaxed);
    }
    Ok(())
}

/// Removes every temporary file, and stops any thread that would make or move one. Tells whether any file was written.
pub fn abandon() -> bool {
    std::mem::forget(DOOR.write());
    for path in locked(&PATHS).iter() {
        // Its owner may just have removed it.
        let _ = std::fs::remove_file(path);
    }
    HAS_PLACED_ANY.load(Ordering::Relaxed)
}

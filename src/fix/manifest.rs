//! The list of what `fix` has put into a directory, by which a later run tells its own work from the owner's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::rules::Insertions;
use crate::fetch::{Directory, Overlay};
use crate::util::digest::sha256_hex;
use crate::util::files;
use crate::util::limits::REPORT_BYTES;

pub const FILE: &str = "/.readygate-fix.json";
const VERSION: u32 = 1;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// A file is here twice while a run replaces it.
    pub files: Vec<Written>,
    /// Each source with its end. They are written again for as long as they are needed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redirects: Vec<(String, String)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Written {
    pub file: String,
    #[serde(flatten)]
    pub trace: Trace,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Trace {
    Created {
        sha256: String,
    },
    /// The manifest is deployed with the site, so it has no digest of a file that may hold a password.
    Inserted {
        length: usize,
        insertions: Insertions,
    },
}

impl Manifest {
    pub fn new(files: Vec<Written>, redirects: Vec<(String, String)>) -> Self {
        Self {
            version: VERSION,
            files,
            redirects,
        }
    }

    /// Empty if there is none.
    pub fn read(directory: &Directory) -> Result<Self> {
        let path = directory.path_of(FILE);
        let read = || {
            let manifest: Self = serde_json::from_str(&files::read_text(&path, REPORT_BYTES)?)?;
            ensure!(manifest.version == VERSION, "a later readygate wrote it");
            anyhow::Ok(manifest)
        };
        if !directory.has(FILE) {
            return Ok(Self::new(Vec::new(), Vec::new()));
        }
        read().with_context(|| format!("cannot tell which files an earlier `fix` wrote from {}; build into an empty folder", path.display()))
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok([serde_json::to_vec(self)?, b"\n".to_vec()].concat())
    }
}

/// Laid over a directory, it takes out what earlier runs put in.
pub struct Undo {
    directory: std::path::PathBuf,
    /// Each file with the texts that were inserted into it, at their offsets as it is now. None for one that was made.
    pub files: BTreeMap<String, Option<Insertions>>,
}

impl Undo {
    pub fn removing(files: &BTreeSet<String>, directory: &Directory) -> Self {
        Self {
            directory: directory.path().to_owned(),
            files: files.iter().map(|file| (file.clone(), None)).collect(),
        }
    }

    /// A file that the owner has changed or built again is the owner's.
    pub fn of(manifest: &Manifest, directory: &Directory) -> Result<Self> {
        let mut files = BTreeMap::new();
        for Written { file, trace } in &manifest.files {
            if !directory.has(file) || !directory.may_write(file) {
                continue;
            }
            let bytes = directory
                .content(file)
                .with_context(|| format!("cannot read {}", directory.path_of(file).display()))?;
            match trace {
                Trace::Created { sha256 } => {
                    files.extend((sha256_hex(&bytes) == *sha256).then(|| (file.clone(), None)))
                }
                Trace::Inserted { length, insertions } => files.extend(
                    find(insertions, *length, &bytes).map(|found| (file.clone(), Some(found))),
                ),
            }
        }
        Ok(Self {
            directory: directory.path().to_owned(),
            files,
        })
    }
}

/// Where the texts stand in a file that had this length once they were inserted.
fn find(insertions: &Insertions, length: usize, bytes: &[u8]) -> Option<Insertions> {
    // A page that is edited by hand still has the elements in its head.
    if let [(_, text)] = &insertions[..]
        && text.trim_start().starts_with('<')
    {
        return Some(vec![(
            memchr::memmem::find(bytes, text.as_bytes())?,
            text.clone(),
        )]);
    }
    let mut added = 0;
    let shifted = insertions.iter().map(|(at, text)| {
        let at = at.checked_add(added)?;
        added += text.len();
        bytes
            .get(at..)?
            .starts_with(text.as_bytes())
            .then(|| (at, text.clone()))
    });
    shifted
        .collect::<Option<_>>()
        .filter(|_| bytes.len() == length)
}

impl Overlay for Undo {
    fn has(&self, file: &str) -> Option<bool> {
        self.files.get(file).map(Option::is_some)
    }

    fn read(&self, file: &str) -> std::io::Result<Vec<u8>> {
        let mut bytes = std::fs::read(self.directory.join(&file[1..]))?;
        for (at, text) in self.files.get(file).into_iter().flatten().flatten().rev() {
            let place = *at..at.saturating_add(text.len());
            if bytes.get(place.clone()) != Some(text.as_bytes()) {
                return Err(std::io::Error::other(
                    "the file has changed since it was read",
                ));
            }
            bytes.drain(place);
        }
        Ok(bytes)
    }
}

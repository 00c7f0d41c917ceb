//! Brings the disk in line with a plan. Each file is written beside its place and then moved there, so it is always whole.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use flate2::{Compression, write::GzEncoder};
use rayon::prelude::*;

use super::earlier::Earlier;
use super::manifest::{self, Manifest, Trace, Written};
use super::plan::{Change, Kind, Plan};
use crate::crawl::OnProgress;
use crate::fetch::{Directory, Overlay};
use crate::util::digest::sha256_hex;
use crate::util::files::{self, Staged};

/// A server sends these in place of the file beside them. Only the first can be made here.
pub const COMPRESSED: [&str; 3] = [".gz", ".br", ".zst"];

/// How the disk differs from a plan.
pub struct Work {
    pub plan: Arc<Plan>,
    earlier: Earlier,
    /// In the order of writing.
    pub to_write: Vec<(Kind, String)>,
    /// Files that an earlier run made or added to, and that the plan has no more.
    pub to_undo: Vec<String>,
    /// Files that look like an earlier run's, are in no manifest, and are not what the plan has.
    pub outdated: Vec<String>,
    manifest: Manifest,
}

impl Work {
    pub fn for_plan(plan: Arc<Plan>, earlier: Earlier) -> Result<Self> {
        let edits: Vec<_> = plan.edits.iter().collect();
        let compared = edits
            .par_iter()
            .map(|(file, edit)| {
                let bytes = plan.read(file).with_context(|| {
                    format!("cannot read {}", plan.directory.path_of(file).display())
                })?;
                let is_on_disk = earlier.on_disk.has(file)
                    && earlier.on_disk.content(file).is_ok_and(|old| old == bytes);
                let trace = match &edit.change {
                    Change::Insert(insertions) => Trace::Inserted {
                        length: bytes.len(),
                        insertions: insertions.clone(),
                    },
                    Change::Create(_) => Trace::Created {
                        sha256: sha256_hex(&bytes),
                    },
                };
                Ok((
                    Written {
                        file: (*file).clone(),
                        trace,
                    },
                    is_on_disk,
                ))
            })
            .collect::<Result<Vec<_>>>()?;
        let differing = compared.iter().filter(|(_, is_on_disk)| !is_on_disk);
        let mut to_write: Vec<(Kind, String)> = differing
            .map(|(written, _)| (plan.edits[&written.file].kind, written.file.clone()))
            .collect();
        to_write.sort_unstable();
        let is_outdated = |file: &&String| match plan.edits.get(*file) {
            Some(edit) => to_write
                .binary_search(&(edit.kind, (*file).clone()))
                .is_ok(),
            None => true,
        };
        Ok(Self {
            outdated: earlier
                .unmarked
                .iter()
                .filter(is_outdated)
                .cloned()
                .collect(),
            to_undo: earlier
                .undo
                .files
                .keys()
                .filter(|file| !plan.edits.contains_key(*file))
                .cloned()
                .collect(),
            manifest: Manifest::new(
                compared
                    .into_iter()
                    .map(|(written, _)| written)
                    .chain(earlier.taken_over.iter().cloned())
                    .collect(),
                plan.redirects.clone(),
            ),
            to_write,
            plan,
            earlier,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.to_write.is_empty() && self.to_undo.is_empty()
    }

    pub fn apply(&self, on_progress: &OnProgress) -> Result<()> {
        if self.is_empty() && self.manifest == self.earlier.manifest {
            return Ok(());
        }
        self.write_all(on_progress).context(
            "the fix is not finished. Each file is whole, and running it again goes on from here",
        )
    }

    fn write_all(&self, on_progress: &OnProgress) -> Result<()> {
        // Until the end the manifest knows each file in both of its states.
        let mut both = self.manifest.clone();
        both.files
            .splice(..0, self.earlier.manifest.files.iter().cloned());
        self.write(manifest::FILE, &both.to_bytes()?)?;
        on_progress(0, self.to_write.len());
        // What is taken back comes first, since it may be the text of a page that is now closed.
        for file in &self.to_undo {
            match self.earlier.as_built.has(file) {
                true => self.write(file, &self.earlier.as_built.content(file)?)?,
                false => self.remove(file)?,
            }
        }
        for of_a_kind in self.to_write.chunk_by(|a, b| a.0 == b.0) {
            of_a_kind.par_iter().try_for_each(|(_, file)| {
                on_progress(1, 0);
                self.write(file, &self.plan.read(file)?)
            })?;
        }
        self.write(manifest::FILE, &self.manifest.to_bytes()?)
    }

    fn write(&self, file: &str, bytes: &[u8]) -> Result<()> {
        let directory = &self.earlier.on_disk;
        let mut staged = vec![stage(directory, file, bytes)?];
        let [gzipped, others @ ..] = COMPRESSED.map(|extension| format!("{file}{extension}"));
        if directory.has(&gzipped) {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
            encoder.write_all(bytes)?;
            staged.push(stage(directory, &gzipped, &encoder.finish()?)?);
        }
        // The plan edits no file that had one of these before `fix` did, so they are copies of an earlier run's work.
        for copy in others.iter().filter(|copy| directory.may_write(copy)) {
            files::remove_stale(&directory.path_of(copy))?;
        }
        files::commit(staged)
    }

    fn remove(&self, file: &str) -> Result<()> {
        let directory = &self.earlier.on_disk;
        for name in COMPRESSED
            .iter()
            .chain(&[""])
            .map(|extension| format!("{file}{extension}"))
        {
            if directory.may_write(&name) {
                files::remove_stale(&directory.path_of(&name))?;
            }
        }
        // A folder that still has something in it is not removed.
        let folders = file
            .rmatch_indices('/')
            .map(|(at, _)| &file[..at])
            .filter(|folder| !folder.is_empty());
        let _ = folders
            .map(|folder| directory.path_of(folder))
            .try_for_each(std::fs::remove_dir);
        Ok(())
    }
}

/// An old file keeps its permissions. A new one gets those of the build, since the umask may keep the server from it.
fn stage(directory: &Directory, file: &str, bytes: &[u8]) -> Result<Staged> {
    let path = directory.path_of(file);
    ensure!(
        directory.may_write(file),
        "{} has become a link or a folder",
        path.display()
    );
    let missing: Vec<&Path> = path
        .ancestors()
        .skip(1)
        .take_while(|folder| !folder.exists())
        .collect();
    let is_new = !path.exists();
    let mut staged = files::stage(&path, &|out| Ok(out.write_all(bytes)?))?;
    for folder in missing {
        std::fs::set_permissions(folder, directory.path().metadata()?.permissions())?;
    }
    if let Some(model) = directory
        .path_of("/index.html")
        .metadata()
        .ok()
        .filter(|_| is_new)
    {
        staged.set_permissions(model.permissions())?;
    }
    Ok(staged)
}

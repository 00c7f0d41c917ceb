//! The user's own files: read in any common encoding, and written so that none is left half done.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::encoding;
use super::limits::size_name;
use super::scratch::{self, Scratch};

/// How the name of a file starts until it is moved to its place.
pub const STAGED_PREFIX: &str = ".readygate-";

pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= limit,
        "it is beyond the limit of {}",
        size_name(limit)
    );
    Ok(bytes)
}

pub fn read_text(path: &Path, limit: usize) -> Result<String> {
    encoding::decode_exactly(&read_bytes(path, limit)?).map_err(|why| anyhow!(why))
}

/// A file that is written beside its place, and then moved there whole.
/// It is nothing for a device or a pipe, which cannot be replaced and has been written to.
pub struct Staged(Option<(Scratch, PathBuf)>);

impl Staged {
    /// Waits until it is on the disk, so that a power cut cannot leave an empty file in its place.
    pub fn synced(mut self) -> std::io::Result<Self> {
        self.0
            .as_mut()
            .map_or(Ok(()), |(file, _)| file.file().sync_all())
            .map(|()| self)
    }

    pub fn set_permissions(&mut self, permissions: std::fs::Permissions) -> std::io::Result<()> {
        self.0
            .as_mut()
            .map_or(Ok(()), |(file, _)| file.file().set_permissions(permissions))
    }
}

fn is_device(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|found| !found.is_file() && !found.is_dir())
        || path.starts_with("/dev/fd")
        || path == Path::new("/dev/stdout")
}

fn temporary_beside(path: &Path) -> Result<(Scratch, PathBuf)> {
    // A symbolic link stays one: the file that it names is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if path.is_dir() || path.as_os_str().to_string_lossy().ends_with('/') {
        bail!("it is a directory; give a file's name");
    }
    let folder = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(path.metadata().map_or_else(
        |_| std::os::unix::fs::PermissionsExt::from_mode(0o666),
        |old| old.permissions(),
    ));
    let mut file = Scratch::new(builder.prefix(STAGED_PREFIX), folder)
        .map_err(|error| anyhow!("{} in {}", error.kind(), folder.display()))?;
    // The umask has narrowed those that the builder asked for.
    if let Ok(old) = path.metadata() {
        file.file().set_permissions(old.permissions())?;
    }
    Ok((file, path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

pub fn check_writable(path: &Path) -> Result<()> {
    if is_device(path) {
        Ok(())
    } else {
        temporary_beside(path)
            .map(drop)
            .with_context(|| cannot_write(path))
    }
}

/// Writes a file's content.
pub type Content<'a> = &'a dyn Fn(&mut dyn Write) -> Result<()>;

pub fn stage(path: &Path, content: Content) -> Result<Staged> {
    let write = || {
        if is_device(path) {
            content(&mut std::fs::OpenOptions::new().append(true).open(path)?)?;
            return Ok(Staged(None));
        }
        let (mut file, path) = temporary_beside(path)?;
        content(file.file())?;
        anyhow::Ok(Staged(Some((file, path))))
    };
    write().with_context(|| cannot_write(path))
}

pub fn commit(staged: impl IntoIterator<Item = Staged>) -> Result<()> {
    let files = staged.into_iter().filter_map(|staged| staged.0).collect();
    scratch::place(files).map_err(|(error, path)| anyhow!(error).context(cannot_write(&path)))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    commit([stage(path, &|out| Ok(out.write_all(text.as_bytes())?))?])
}

pub fn remove_stale(path: &Path) -> Result<()> {
    if path.is_file() && !is_device(path) {
        std::fs::remove_file(path)
            .with_context(|| format!("cannot remove the stale {}", path.display()))
    } else {
        Ok(())
    }
}

//! Which files lie inside a directory. A pull request must not get a file of the machine read through a symbolic link.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;

use crate::util::lock::locked;

pub struct Fence {
    /// With every symbolic link resolved.
    pub root: PathBuf,
    /// Whether each is a folder inside, by its path from the root. It spares resolving every file's whole path.
    folders: Mutex<HashMap<PathBuf, bool>>,
    links_out: Mutex<BTreeSet<PathBuf>>,
    /// A symbolic link has been met.
    has_links: AtomicBool,
}

impl Fence {
    pub fn around(directory: &Path) -> std::io::Result<Self> {
        Ok(Self {
            root: directory.canonicalize()?,
            folders: Mutex::default(),
            links_out: Mutex::default(),
            has_links: AtomicBool::new(false),
        })
    }

    /// `file` is a path from the root, with no `..`.
    pub fn holds_file(&self, file: &Path) -> bool {
        self.holds_folder_of(file) && self.kind_of(file).is_some_and(|kind| kind.is_file())
    }

    /// A file's own path from the root, with a leading slash, if a symbolic link leads to it.
    pub fn name_behind_links(&self, file: &str) -> Option<String> {
        let relative = Path::new(file.trim_start_matches('/'));
        self.holds_file(relative).then_some(())?;
        self.has_links.load(Ordering::Relaxed).then_some(())?;
        let real = self.root.join(relative).canonicalize().ok()?;
        let names = real.strip_prefix(&self.root).ok()?.iter();
        Some(
            names
                .map(|name| format!("/{}", name.to_string_lossy()))
                .collect(),
        )
    }

    /// The symbolic links that were met and not followed, sorted.
    pub fn links_out(&self) -> Vec<PathBuf> {
        locked(&self.links_out).iter().cloned().collect()
    }

    fn holds_folder_of(&self, path: &Path) -> bool {
        let folder = path.parent().unwrap_or(path);
        if let Some(&is_inside) = locked(&self.folders).get(folder) {
            return is_inside;
        }
        // From the top, since a link may name a thousand folders below one that is not there.
        let mut so_far = PathBuf::new();
        path.is_relative()
            && folder.components().all(|name| {
                so_far.push(name);
                self.holds_folder(&so_far)
            })
    }

    /// Of one whose parent is inside.
    fn holds_folder(&self, folder: &Path) -> bool {
        if let Some(&is_inside) = locked(&self.folders).get(folder) {
            return is_inside;
        }
        let is_inside = self.kind_of(folder).is_some_and(|kind| kind.is_dir());
        locked(&self.folders).insert(folder.to_owned(), is_inside);
        is_inside
    }

    /// Of something whose folder is inside. None if it is not there, or is a link that does not end inside.
    fn kind_of(&self, relative: &Path) -> Option<std::fs::FileType> {
        let path = self.root.join(relative);
        let kind = path.symlink_metadata().ok()?.file_type();
        if !kind.is_symlink() {
            return Some(kind);
        }
        self.has_links.store(true, Ordering::Relaxed);
        let Some(real) = path
            .canonicalize()
            .ok()
            .filter(|real| real.starts_with(&self.root))
        else {
            locked(&self.links_out).insert(relative.to_owned());
            return None;
        };
        Some(real.metadata().ok()?.file_type())
    }
}

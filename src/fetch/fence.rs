//! Which files lie inside a directory. A pull request must not get a file of the machine read through a symbolic link.
//!
//! Names are looked up in each folder's listing, since on macOS and Windows the file system would ignore their case.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::atomic::{self, AtomicBool};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use crate::util::lock::locked;

/// Sorted by [`in_any_case`].
type Listing = Arc<[(Box<str>, FileType)]>;

pub struct Fence {
    /// With every symbolic link resolved.
    pub root: PathBuf,
    /// Of the folders inside, by their paths from the root with a final slash.
    listings: Mutex<HashMap<String, Listing>>,
    links_out: Mutex<BTreeSet<PathBuf>>,
    /// A symbolic link has been met.
    has_links: AtomicBool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Exact,
    Ignored,
}

fn in_any_case(one: &str, other: &str) -> Ordering {
    let lower = |byte: u8| byte.to_ascii_lowercase();
    one.bytes().map(lower).cmp(other.bytes().map(lower))
}

impl Fence {
    pub fn around(directory: &Path) -> std::io::Result<Self> {
        Ok(Self {
            root: directory.canonicalize()?,
            listings: Mutex::default(),
            links_out: Mutex::default(),
            has_links: AtomicBool::new(false),
        })
    }

    /// A file's path from the root as the disk spells it, with a leading slash.
    pub fn find(&self, file: &str, case: Case) -> Option<String> {
        let mut path = String::with_capacity(file.len() + 1);
        let mut names = file
            .split('/')
            .filter(|name| !matches!(*name, "" | "."))
            .peekable();
        while let Some(name) = names.next() {
            let listing = self.listing(&path);
            let first = listing.partition_point(|(own, _)| in_any_case(own, name).is_lt());
            let mut alike = listing[first..]
                .iter()
                .take_while(|(own, _)| own.eq_ignore_ascii_case(name));
            let (own, kind) = alike
                .clone()
                .find(|(own, _)| **own == *name)
                .or_else(|| alike.next().filter(|_| case == Case::Ignored))?;
            path.push_str(own);
            let kind = self.behind_link(&path, *kind)?;
            if names.peek().is_none() {
                return kind.is_file().then(|| format!("/{path}"));
            }
            kind.is_dir().then(|| path.push('/'))?;
        }
        None
    }

    /// A file's own path from the root, with a leading slash, if a symbolic link leads to it.
    pub fn name_behind_links(&self, file: &str) -> Option<String> {
        self.find(file, Case::Exact)?;
        self.has_links
            .load(atomic::Ordering::Relaxed)
            .then_some(())?;
        let real = self
            .root
            .join(file.trim_start_matches('/'))
            .canonicalize()
            .ok()?;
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

    /// The paths from the root of the files that are not hidden, nor in `node_modules`, nor behind a symbolic link.
    pub fn files(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            for (name, kind) in self
                .listing(&folder)
                .iter()
                .filter(|(name, _)| !name.starts_with('.') && **name != *"node_modules")
            {
                if kind.is_dir() {
                    folders.push(format!("{folder}{name}/"));
                } else if kind.is_file() && is_wanted(name) {
                    files.push(format!("{folder}{name}"));
                }
            }
        }
        files
    }

    /// Of a folder that is inside.
    fn listing(&self, folder: &str) -> Listing {
        if let Some(known) = locked(&self.listings).get(folder) {
            return known.clone();
        }
        let entries = self
            .root
            .join(folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let mut entries: Vec<(Box<str>, FileType)> = entries
            .filter_map(|entry| {
                Some((
                    entry.file_name().into_string().ok()?.into(),
                    entry.file_type().ok()?,
                ))
            })
            .collect();
        entries
            .sort_unstable_by(|(one, _), (other, _)| in_any_case(one, other).then(one.cmp(other)));
        let listing = Listing::from(entries);
        locked(&self.listings).insert(folder.to_owned(), listing.clone());
        listing
    }

    /// None for a link that does not end inside.
    fn behind_link(&self, path: &str, kind: FileType) -> Option<FileType> {
        if !kind.is_symlink() {
            return Some(kind);
        }
        self.has_links.store(true, atomic::Ordering::Relaxed);
        let Some(real) = self
            .root
            .join(path)
            .canonicalize()
            .ok()
            .filter(|real| real.starts_with(&self.root))
        else {
            locked(&self.links_out).insert(path.into());
            return None;
        };
        Some(real.metadata().ok()?.file_type())
    }
}

//! The repository's source files, by the paths of the pages that they could make.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::places::{Places, with_slashes};
use crate::generators;
use crate::snapshot::Page;
use crate::web::page_path::{extension, is_edition};
use crate::web::source_path::{of_file, of_page};

/// The working directory may be a home folder, and a scan must not spend its time there.
const ENTRIES_READ: usize = 100_000;
const COPIED: [&str; 5] = [
    "robots.txt",
    "llms.txt",
    "_redirects",
    "openapi.json",
    "openapi.yaml",
];

/// Whether a file is of a kind that writers keep pages in.
pub fn is_prose(file: &str) -> bool {
    generators::is_prose_extension(&extension(file))
}

/// The segments of a source's path, and the path.
type Source = (Vec<String>, String);

#[derive(Default)]
pub struct Index {
    /// By their last segments.
    by_name: HashMap<String, Vec<Source>>,
    /// The files that stand for their folders, one of which may be the root's source.
    folder_pages: Vec<Source>,
    /// For each folder, how many of the site's pages it has a source for.
    fits: HashMap<Vec<String>, usize>,
    copied: Vec<String>,
}

impl Index {
    pub fn new(places: &Places, builds: &[PathBuf], pages: &[Page]) -> Self {
        let mut index = Self::default();
        for file in files(places, builds) {
            index.add(file);
        }
        let mut fits = HashMap::new();
        for page in pages.iter().filter(|_| index.has_sources()) {
            for (folder, _) in index.candidates(&of_page(&page.path)) {
                *fits.entry(folder.to_vec()).or_default() += 1;
            }
        }
        Self { fits, ..index }
    }

    fn add(&mut self, file: String) {
        let (name, extension) = (
            file.rsplit('/').next().unwrap_or_default(),
            extension(&file),
        );
        if COPIED.contains(&name) {
            self.copied.push(file);
        } else if generators::is_route(&file, &extension)
            || generators::is_prose_extension(&extension)
        {
            let segments = of_file(&file);
            // The repository's own README is seldom its site's home page.
            if name.contains("index.")
                || name.contains("page.")
                || name.starts_with("README.") && !segments.is_empty()
            {
                self.folder_pages.push((segments.clone(), file.clone()));
            }
            self.by_name
                .entry(segments.last().cloned().unwrap_or_default())
                .or_default()
                .push((segments, file));
        }
    }

    pub fn has_sources(&self) -> bool {
        !self.by_name.is_empty()
    }

    /// The sources that end as the page does, each after the folder that it would be made from.
    fn candidates(&self, page: &[String]) -> Vec<(&[String], &String)> {
        let namesakes = page
            .last()
            .and_then(|name| self.by_name.get(name))
            .into_iter()
            .flatten();
        namesakes
            .filter_map(|(segments, file)| Some((segments.strip_suffix(page)?, file)))
            .collect()
    }

    fn candidates_for_the_root(&self) -> Vec<(&[String], &String)> {
        let fitting = self
            .folder_pages
            .iter()
            .filter(|(folder, _)| self.fits.contains_key(folder));
        fitting.map(|(folder, file)| (&folder[..], file)).collect()
    }

    /// Of several that fit, the one whose folder fits the most pages. A tie names no file, since a wrong one misleads.
    pub fn source_of(&self, path: &str) -> Option<&str> {
        let page = of_page(path);
        let without_editions = &page[page
            .iter()
            .take_while(|segment| is_edition(segment))
            .count()..];
        let mut candidates = match self.candidates(&page) {
            _ if page.is_empty() => self.candidates_for_the_root(),
            none if none.is_empty() => self.candidates(without_editions),
            some => some,
        };
        let rank = |(folder, _): &(&[String], &String)| {
            (
                Reverse(self.fits.get(*folder).copied().unwrap_or(0)),
                folder.len(),
            )
        };
        candidates.sort_by_key(rank);
        match &candidates[..] {
            [best, next, ..] if rank(best) == rank(next) => None,
            [(_, file), ..] => Some(file),
            [] => None,
        }
    }

    /// The one file nearest to the top that a build would copy to this path.
    pub fn copy_of(&self, name: &str) -> Option<&str> {
        let mut copies: Vec<&String> = self
            .copied
            .iter()
            .filter(|file| Path::new(file).ends_with(name))
            .collect();
        let depth = |file: &&String| file.matches('/').count();
        copies.sort_by_key(depth);
        copies
            .first()
            .filter(|best| copies.get(1).is_none_or(|next| depth(next) > depth(best)))
            .map(|file| file.as_str())
    }
}

/// From the repository's root, in a fixed order: the files below the policy or the working directory that Git does not ignore.
fn files(places: &Places, builds: &[PathBuf]) -> impl Iterator<Item = String> {
    let builds: Vec<PathBuf> = builds.iter().map(|build| places.absolute(build)).collect();
    let top = places
        .roots()
        .find(|root| root.starts_with(&places.repository))
        .unwrap_or(&places.repository);
    // A site that is committed as it is served has no other sources.
    let is_its_own_source = builds.iter().any(|build| top.starts_with(build));
    let walk = ignore::WalkBuilder::new(top)
        .require_git(false)
        .git_global(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |entry| {
            entry.file_type().is_some_and(|kind| kind.is_file())
                || may_hold_sources(entry.path(), &builds)
        })
        .build();
    let entries = walk
        .take(if is_its_own_source { 0 } else { ENTRIES_READ })
        .flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.filter_map(|entry| {
        entry
            .path()
            .strip_prefix(&places.repository)
            .ok()
            .map(with_slashes)
    })
}

/// Not a build, whose mirrors look like sources, and not another checkout.
fn may_hold_sources(folder: &Path, builds: &[PathBuf]) -> bool {
    let is_build = builds.iter().any(|build| build == folder)
        || folder.join("index.html").is_file() && folder.join("sitemap.xml").is_file();
    !is_build && !folder.ends_with("node_modules") && !folder.join(".git").exists()
}

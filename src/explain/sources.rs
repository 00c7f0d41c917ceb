//! The files of the repository that the site is made from, and what the change does to the names in them.

use std::sync::OnceLock;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Repository;
use super::names::{self, Names};
use crate::snapshot::Snapshot;
use crate::web::page_path::extension;

/// Nothing is read or listed until it is asked for.
pub struct Sources<'a> {
    pub repository: &'a Repository,
    /// The folders that are scanned, by their paths in the repository.
    builds: Vec<String>,
    /// The site's Markdown and its files for agents, if the repository is the site.
    served: HashSet<&'a str>,
    pub changed: Vec<&'a str>,
    unchanged: OnceLock<Vec<String>>,
    names: OnceLock<Names>,
}

impl<'a> Sources<'a> {
    pub fn new(repository: &'a Repository, builds: Vec<String>, site: &'a Snapshot) -> Self {
        let mirrors = site.pages.iter().filter_map(|page| page.mirror.as_deref());
        let served = mirrors.chain(site.site.agent_files.iter().map(|file| &*file.path));
        let mut sources = Self {
            served: served
                .filter(|_| builds.iter().any(String::is_empty))
                .map(|path| path.trim_start_matches('/'))
                .collect(),
            repository,
            builds,
            changed: Vec::new(),
            unchanged: OnceLock::new(),
            names: OnceLock::new(),
        };
        sources.changed = repository
            .changed_files()
            .filter(|file| sources.holds(file))
            .collect();
        sources
    }

    /// What is built is no source, even where it is committed. If the site is the repository itself, that is its pages and their copies.
    pub fn holds(&self, file: &str) -> bool {
        let is_built = |build: &String| match build.as_str() {
            "" => matches!(&*extension(file), "html" | "htm" | "xml"),
            build => file
                .strip_prefix(build)
                .is_some_and(|rest| rest.starts_with('/')),
        };
        !(self.builds.iter().any(is_built)
            || self.served.contains(file)
            || self.repository.is_a_report(file))
    }

    pub fn unchanged(&self) -> Vec<&str> {
        let files = self
            .unchanged
            .get_or_init(|| self.repository.unchanged_files());
        files
            .iter()
            .map(String::as_str)
            .filter(|file| self.holds(file))
            .collect()
    }

    /// Of every file.
    pub fn stems(&self) -> HashSet<&str> {
        self.unchanged()
            .into_iter()
            .chain(self.changed.iter().copied())
            .map(names::stem)
            .collect()
    }

    pub fn names(&self) -> &Names {
        let repository = self.repository;
        let of_file = |file: &&str| {
            let text = repository.has(file).then(|| repository.text(file));
            Names::changed_in(file, &repository.old_text(file), text.as_deref())
        };
        let edited = self
            .changed
            .par_iter()
            .filter(|file| !repository.is_new(file));
        self.names
            .get_or_init(|| edited.map(of_file).reduce(Names::default, Names::and))
    }
}

//! The file and line that a person edits to mend a finding.
//!
//! A page's source is the policy's `source`, else the file that its edit link names, else a file of the repository whose
//! path fits the page's. Failing those it is the built file, and the gate falls back on the policy.

mod index;
mod line;
mod places;

pub use index::is_prose;
pub use line::line_of;
pub use places::Places;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use self::index::Index;
use self::line::Reader;
use crate::expectations::{Expectations, PATH_PLACEHOLDER};

use crate::snapshot::{Finding, Kind, Location, Page, PageKind, Snapshot, Spot, Text};
use crate::web::page_path::{key, readable};

/// A file of the repository.
struct Found {
    name: Text,
    on_disk: PathBuf,
    /// It is the very file that was served, line for line.
    is_verbatim: bool,
}

/// Gives each finding that is in a page or a file its location. Only so many files are read, so what blocks should come first.
pub fn locate<'a>(finder: &Finder, findings: impl Iterator<Item = &'a mut Finding>) {
    let (mut files, mut reader) = (HashMap::<Text, Option<Found>>::new(), Reader::default());
    let place = |finding: &mut Finding| {
        let Some(spot) = &finding.spot else { return };
        let found = files
            .entry(spot.path.clone())
            .or_insert_with(|| finder.file_for(&spot.path));
        finding.location = found.as_ref().map(|found| Location {
            file: found.name.clone(),
            line: line_in(found, spot, finding, &mut reader),
        });
    };
    findings.for_each(place);
}

fn line_in(found: &Found, spot: &Spot, finding: &Finding, reader: &mut Reader) -> u32 {
    let known = spot.line.filter(|_| found.is_verbatim);
    known
        .or_else(|| {
            reader.find(
                &found.on_disk,
                spot.phrase.as_deref(),
                finding.item.as_deref(),
            )
        })
        .unwrap_or(1)
}

pub struct Finder<'a> {
    /// Sorted by path.
    pages: &'a [Page],
    wanted: &'a Expectations,
    places: &'a Places,
    built: Option<PathBuf>,
    /// The directories that are scanned, which hold no sources.
    builds: Vec<PathBuf>,
    index: OnceCell<Index>,
}

impl<'a> Finder<'a> {
    /// `baseline` is the directory of a baseline that is one.
    pub fn new(
        snapshot: &'a Snapshot,
        baseline: Option<&str>,
        wanted: &'a Expectations,
        places: &'a Places,
    ) -> Self {
        let built = (snapshot.kind == Kind::Directory).then(|| PathBuf::from(&snapshot.url));
        let builds = built
            .iter()
            .cloned()
            .chain(baseline.map(PathBuf::from))
            .collect();
        Self {
            pages: &snapshot.pages,
            wanted,
            places,
            built,
            builds,
            index: OnceCell::new(),
        }
    }

    /// The file that a page is made from, by its path in the repository. A built file is none.
    pub fn source_of(&self, page: &Page) -> Option<String> {
        let file = self
            .declared(&page.path)
            .or_else(|| self.undeclared(page))?;
        self.places
            .in_repository(&file)
            .filter(|_| self.places.holds(&file))
    }

    /// The directories that are scanned, by their paths in the repository.
    pub fn builds(&self) -> Vec<String> {
        self.builds
            .iter()
            .filter_map(|build| self.places.in_repository(build))
            .collect()
    }

    fn index(&self) -> &Index {
        self.index
            .get_or_init(|| Index::new(self.places, &self.builds, self.pages))
    }

    fn file_for(&self, path: &str) -> Option<Found> {
        let page = self
            .pages
            .binary_search_by(|page| page.path.as_str().cmp(path))
            .ok()
            .map(|place| &self.pages[place]);
        let Some(page) = page.filter(|page| page.kind != PageKind::File) else {
            return self.plain_file(path);
        };
        let source = self.declared(path).or_else(|| self.undeclared(page));
        source
            .and_then(|file| self.found(&file, false))
            .or_else(|| self.found(Path::new(page.file.as_ref()?), true))
    }

    fn undeclared(&self, page: &Page) -> Option<PathBuf> {
        let linked = page
            .marks
            .edit_link
            .as_deref()
            .and_then(|link| self.edited_by(link));
        let fitting = || {
            self.index()
                .source_of(&page.path)
                .map(|file| self.places.repository.join(file))
        };
        // With no checkout to look in, the link's word is taken.
        linked
            .clone()
            .filter(|file| self.places.holds(file))
            .or_else(fitting)
            .or(linked)
    }

    /// Generators copy such files as robots.txt from their sources as they are.
    fn plain_file(&self, path: &str) -> Option<Found> {
        let name = path.trim_start_matches('/');
        let copied = self
            .index()
            .copy_of(name)
            .map(|file| self.places.repository.join(file));
        let built = || {
            Some(self.built.as_ref()?.join(name))
                .filter(|file| !name.split('/').any(|part| part == "..") && file.is_file())
        };
        self.found(&copied.or_else(built)?, true)
    }

    fn found(&self, file: &Path, is_verbatim: bool) -> Option<Found> {
        let name = self
            .places
            .in_repository(file)
            .or_else(|| places::from_its_own_name(self.built.as_ref()?, file))?;
        Some(Found {
            name: name.into(),
            on_disk: self.places.working_directory.join(file),
            is_verbatim,
        })
    }

    /// In a monorepo, `source` is as likely to be written from the policy's folder as from the repository's root.
    fn declared(&self, path: &str) -> Option<PathBuf> {
        let template = self
            .wanted
            .for_page(path)
            .find_map(|wishes| wishes.source.as_deref())?;
        let own = key(path).trim_start_matches('/');
        let as_folder = ["index", "_index", "README"]
            .map(|name| Path::new(own).join(name).to_string_lossy().into_owned());
        let stems = [own]
            .into_iter()
            .filter(|own| !own.is_empty())
            .chain(as_folder.iter().map(String::as_str));
        let names: Vec<String> = stems
            .map(|stem| template.replace(PATH_PLACEHOLDER, stem))
            .collect();
        let mut candidates = self
            .places
            .roots()
            .flat_map(|root| names.iter().map(move |name| root.join(name)));
        // A template also matches pages that it does not make, such as generated indexes. A plain name is taken as given.
        let as_given = || {
            (!template.contains(PATH_PLACEHOLDER) || !self.index().has_sources())
                .then(|| self.places.repository.join(&names[0]))
        };
        candidates
            .find(|file| self.places.holds(file))
            .or_else(as_given)
    }

    /// The file behind a link such as `https://code.example/owner/name/edit/main/docs/a.md`. A branch's name may have slashes.
    fn edited_by(&self, link: &str) -> Option<PathBuf> {
        let path = readable(link.split(['?', '#']).next()?);
        let (_, rest) = ["/edit/", "/_edit/", "/blob/", "/tree/", "/src/"]
            .iter()
            .find_map(|verb| path.split_once(verb))?;
        if rest.split('/').any(|part| matches!(part, "" | "..")) {
            return None;
        }
        let names: Vec<&str> = rest
            .match_indices('/')
            .map(|(at, _)| &rest[at + 1..])
            .collect();
        let mut candidates = names
            .iter()
            .flat_map(|name| self.places.roots().map(move |root| root.join(name)));
        candidates
            .find(|file| self.places.holds(file))
            .or_else(|| Some(self.places.repository.join(names.first()?)))
    }
}

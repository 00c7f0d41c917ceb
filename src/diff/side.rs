//! One scan of a comparison, with its pages by the key under which their spellings are one.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use crate::reading::Repetition;
use crate::snapshot::{Page, PageKind, Snapshot};
use crate::web::page_path::key;

pub struct Side<'a> {
    pub target: &'a Snapshot,
    places: HashMap<&'a str, usize>,
    /// Each with its spelling.
    discovered: HashMap<&'a str, &'a str>,
    gone: HashSet<&'a str>,
    repetition: OnceLock<Repetition>,
}

impl<'a> Side<'a> {
    /// `also_discovered` are pages that it is taken to have known of, and not fetched.
    pub fn new(target: &'a Snapshot, also_discovered: &'a [String]) -> Self {
        Self {
            target,
            places: target
                .pages
                .iter()
                .enumerate()
                .map(|(place, page)| (key(&page.path), place))
                .collect(),
            discovered: target
                .discovered
                .iter()
                .chain(also_discovered)
                .map(|path| (key(path), path.as_str()))
                .collect(),
            repetition: OnceLock::new(),
            gone: target.site.gone.iter().map(|path| key(path)).collect(),
        }
    }

    /// A fetched page's place among the target's pages.
    pub fn place(&self, path: &str) -> Option<usize> {
        self.places.get(key(path)).copied()
    }

    pub fn page(&self, path: &str) -> Option<&'a Page> {
        self.place(path).map(|place| &self.target.pages[place])
    }

    /// Whether a link, a sitemap or the policy names it.
    pub fn names(&self, path: &str) -> bool {
        self.discovered.contains_key(key(path))
    }

    pub fn knows(&self, path: &str) -> bool {
        self.names(path) || self.place(path).is_some()
    }

    /// It knew of the page, and did not fetch it.
    pub fn left_out(&self, path: &str) -> bool {
        self.names(path) && self.place(path).is_none()
    }

    pub fn lists(&self, path: &str) -> bool {
        let is_its_own = |path: &str| {
            self.target
                .discovered
                .binary_search_by(|own| own.as_str().cmp(path))
                .is_ok()
        };
        self.discovered
            .get(key(path))
            .is_some_and(|path| is_its_own(path) && self.target.site.lists(path))
    }

    /// It asked for the path, and nothing is there.
    pub fn found_gone(&self, path: &str) -> bool {
        match self.page(path) {
            Some(page) if page.kind == PageKind::Html => false,
            Some(page)
                if page.kind == PageKind::Broken
                    && page.status.is_some()
                    && !page.is_server_error() =>
            {
                true
            }
            _ => self.gone.contains(key(path)),
        }
    }

    /// Nothing is at this very spelling of the path, whatever is at another.
    pub fn misses_spelling(&self, path: &str) -> bool {
        self.target
            .site
            .gone
            .binary_search_by(|gone| gone.as_str().cmp(path))
            .is_ok()
    }

    pub fn repetition(&self) -> &Repetition {
        self.repetition
            .get_or_init(|| Repetition::of(self.target.texts(), self.target.site.tree_folders()))
    }

    pub fn root(&self) -> &'a str {
        &self.target.site.root
    }
}

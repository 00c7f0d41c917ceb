//! What the crawl saw of each page.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::Unread;
pub use crate::collect::facts::{Canonical, DeclaredFacts, HeadingFault, PageFacts, PriceFault};

pub struct Crawl {
    /// Sorted by path.
    pub pages: Vec<Page>,
    pub discovered: Vec<String>,
    /// Pages that a saved baseline lacks only because its sample did not lead to them.
    pub beyond_horizon: Vec<String>,
    /// Pages that robots.txt keeps this scanner from, and whether a sitemap lists each.
    pub disallowed: Vec<(String, bool)>,
    pub complete: bool,
    /// Pages that the scan's own sample left out.
    pub unsampled: usize,
    pub cut_short: Option<String>,
    /// What each canonical URL that is not its own page's turned out to be, by path.
    pub canonical_targets: HashMap<String, Visit>,
}

pub struct Page {
    pub path: String,
    pub visit: Visit,
    pub is_key: bool,
    /// The path as a sitemap spells it.
    pub listed_as: Option<String>,
    /// The scheme and host under which a sitemap lists it.
    pub listed_origin: Option<Arc<str>>,
    pub linked_from: Option<String>,
    pub linking_pages: usize,
    /// Kept only for a page that may be dead.
    pub linkers: Linkers,
    /// Other spellings of the path that are linked and broken: each with its status, and the first page to use it.
    pub broken_spellings: Vec<(String, u16, String)>,
    pub extra: bool,
}

/// The pages that link to a page.
pub enum Linkers {
    Few(Vec<String>),
    /// More than [`crate::limits::LINKERS_TOLD_APART`].
    Many,
}

impl Page {
    pub fn facts(&self) -> Option<&PageFacts> {
        self.visit.facts()
    }
}

/// What came of asking for a page.
#[derive(Clone)]
pub struct Visit {
    /// At the end of any redirects.
    pub status: Option<u16>,
    /// Where redirects ended, when there were any.
    pub redirected_to: Option<String>,
    pub file: Option<PathBuf>,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Html(Arc<PageFacts>),
    File,
    Redirect,
    Login,
    Broken(Option<String>),
    Unknown(Unread),
}

impl Visit {
    pub fn without_answer(content: Content) -> Self {
        Self {
            status: None,
            redirected_to: None,
            file: None,
            content,
        }
    }

    pub fn facts(&self) -> Option<&PageFacts> {
        if let Content::Html(facts) = &self.content {
            Some(facts)
        } else {
            None
        }
    }
}

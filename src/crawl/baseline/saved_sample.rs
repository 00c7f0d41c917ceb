//! How far a saved baseline saw. It cannot be asked again, so a page that it lacks may be old all the same.

use std::collections::HashSet;

use crate::crawl::pages::frontier::Entry;
use crate::snapshot::Snapshot;
use crate::util::limits::LINK_DEPTH;
use crate::web::page_path::key;

pub struct SavedSample {
    discovered: HashSet<String>,
    fetched: HashSet<String>,
    read_sitemaps: bool,
}

impl SavedSample {
    /// Nothing for a baseline that saw the whole site.
    pub fn of(saved: &Snapshot) -> Option<Self> {
        (saved.site.unsampled_pages > 0).then(|| Self {
            discovered: saved
                .discovered
                .iter()
                .map(|path| key(path).to_owned())
                .collect(),
            fetched: saved
                .pages
                .iter()
                .map(|page| key(&page.path).to_owned())
                .collect(),
            read_sitemaps: saved.site.sitemap_urls.is_some(),
        })
    }

    pub fn fetched(&self, path: &str) -> bool {
        self.fetched.contains(key(path))
    }

    fn knows(&self, entry: &Entry) -> bool {
        self.discovered.contains(key(&entry.path)) || self.fetched(&entry.path)
    }

    /// Whether the baseline lacks the page, and would have lacked it had it been there.
    pub fn hides(&self, entries: &[Entry], index: usize) -> bool {
        let trail = std::iter::successors(Some(&entries[index]), |entry| {
            Some(&entries[entry.linked_from?])
        });
        let mut unknown = trail
            .take(LINK_DEPTH)
            .take_while(|entry| !self.knows(entry))
            .peekable();
        let was_in_sight = |entry: &Entry| {
            entry.is_key
                || entry.linked_within_horizon
                || entry.listed_as.is_some() && self.read_sitemaps
        };
        unknown.peek().is_some() && !unknown.any(was_in_sight)
    }
}

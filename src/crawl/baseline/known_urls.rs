//! What a baseline knew of the site, and so what is worth asking for again.

use crate::contract::Reached;
use crate::snapshot::{PageKind, Snapshot};

#[derive(Debug, Default)]
pub struct KnownUrls {
    /// The pages of its own sample.
    pub sample: Vec<String>,
    /// The other pages that it read. Asking for them all would make the sample grow from run to run.
    pub extras: Vec<String>,
    pub discovered: Vec<String>,
    /// The pages that its sitemap listed, and that it did not read.
    pub listed_unread: Vec<String>,
    pub redirects: Vec<String>,
    /// Each page that had a mirror, with that.
    pub mirrors: Vec<(String, String)>,
    /// The pages that answered `Accept` with Markdown.
    pub negotiated: Vec<String>,
    pub bundles: Vec<String>,
    pub trees: Vec<String>,
    pub inventories: Vec<String>,
    pub mcp_endpoints: Vec<String>,
}

impl KnownUrls {
    pub fn of(saved: &Snapshot) -> Self {
        let paths = |extra: bool| {
            saved
                .pages
                .iter()
                .filter(|page| page.extra == extra && page.kind != PageKind::Unlinked)
                .map(|page| page.path.clone())
                .collect()
        };
        let is_unread = |path: &&String| {
            saved
                .pages
                .binary_search_by(|page| page.path.cmp(path))
                .is_err()
        };
        Self {
            sample: paths(false),
            extras: paths(true),
            discovered: saved.discovered.clone(),
            trees: saved
                .site
                .trees
                .iter()
                .map(|tree| tree.path.clone())
                .collect(),
            inventories: saved.site.inventories.clone(),
            listed_unread: saved
                .discovered
                .iter()
                .filter(is_unread)
                .filter(|path| saved.site.lists(path))
                .cloned()
                .collect(),
            redirects: saved
                .site
                .redirects
                .iter()
                .map(|redirect| redirect.from.clone())
                .collect(),
            negotiated: saved
                .pages
                .iter()
                .filter(|page| page.negotiates)
                .map(|page| page.path.clone())
                .collect(),
            bundles: saved
                .site
                .bundles
                .iter()
                .map(|bundle| bundle.path.clone())
                .collect(),
            mcp_endpoints: saved
                .site
                .mcp_servers
                .iter()
                .filter(|server| !matches!(server.reached, Reached::Absent | Reached::Failed))
                .map(|server| server.path.clone())
                .collect(),
            mirrors: saved
                .pages
                .iter()
                .filter_map(|page| Some((page.path.clone(), page.mirror.clone()?)))
                .collect(),
        }
    }
}

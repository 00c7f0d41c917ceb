//! Every page that the site has named so far, and how it named each.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::crawl::Plan;
use crate::crawl::baseline::saved_sample::SavedSample;
use crate::crawl::evidence::{Content, Visit};
use crate::crawl::links::graph::{LinkGraph, Node};
use crate::crawl::links::page_links::PageLinks;
use crate::crawl::links::sample::Referrers;
use crate::crawl::session::Session;
use crate::util::limits::{DISCOVERED_PAGES, LINKERS_TOLD_APART, URL_BYTES};
use crate::web::page_path;
use crate::web::trees::is_named_as_an_edition;

/// Links to these are not pages, and a site has too many of them to ask for each.
const ASSET_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "ico", "mp4", "webm", "mov", "mp3", "wav",
    "ogg", "css", "js", "mjs", "map", "woff", "woff2", "ttf",
];
/// Each costs a request. A page has three at most: with a slash, without, and with `.html`.
const OTHER_SPELLINGS: usize = 2;

/// The root is the first entry.
pub const ROOT: usize = 0;

pub fn is_an_asset(path: &str) -> bool {
    ASSET_EXTENSIONS.contains(&page_path::extension(path).as_str()) || path.starts_with("/cdn-cgi/")
}

#[derive(Default)]
pub enum Progress {
    #[default]
    Waiting,
    /// robots.txt keeps this scanner from it.
    Disallowed,
    /// A key page redirects here, and stands for it.
    Alias,
    Visited(Visit),
}

#[derive(Default)]
pub struct Entry {
    /// The spelling that is requested: a key page's, else a sitemap's, else the first link's.
    pub path: String,
    pub progress: Progress,
    pub is_key: bool,
    pub listed_as: Option<String>,
    pub listed_origin: Option<Arc<str>>,
    /// The first entry to link here.
    pub linked_from: Option<usize>,
    pub linking_pages: usize,
    /// A page that a saved baseline fetched links here.
    pub linked_within_horizon: bool,
    /// The first entries to link here, up to the limit.
    pub linkers: Vec<u32>,
    last_linker: usize,
    /// The entries that it links to, if the plan asks for them.
    links: Vec<u32>,
    /// Other spellings in links, each with the first entry to use it.
    pub spellings: Vec<(String, usize)>,
    pub extra: bool,
    /// It is the index page of a tree that no link leads to.
    pub opens_a_tree: bool,
    /// Links lead to it only from such a page.
    pub in_unlinked_tree: bool,
}

impl Entry {
    /// Whether the site or the policy names it, and not only a baseline.
    pub fn is_named(&self) -> bool {
        self.is_key || self.listed_as.is_some() || self.linked_from.is_some() || self.opens_a_tree
    }

    /// A page that links here twice counts once.
    fn count_link_from(&mut self, from: usize) {
        if std::mem::replace(&mut self.last_linker, from) == from {
            return;
        }
        self.linking_pages += 1;
        if self.linkers.len() < LINKERS_TOLD_APART && self.may_be_dead() {
            self.linkers.extend(u32::try_from(from));
        }
    }

    /// Only then does a finding need to name the pages that link here.
    pub fn may_be_dead(&self) -> bool {
        self.visit().is_none_or(|visit| {
            matches!(visit.content, Content::Broken(_))
                || visit.facts().is_some_and(|facts| facts.like_control)
        })
    }

    pub fn visit(&self) -> Option<&Visit> {
        if let Progress::Visited(visit) = &self.progress {
            Some(visit)
        } else {
            None
        }
    }
}

pub struct Frontier {
    session: Arc<Session>,
    saved_sample: Option<Arc<SavedSample>>,
    keeps_link_graph: bool,
    pub entries: Vec<Entry>,
    by_key: HashMap<String, usize>,
    /// Pages behind links that are not crawled, each with the first entry to link there.
    pub mentioned: HashMap<String, usize>,
    left_out: HashSet<String>,
    pub overflowed: bool,
    /// Each entry with a fragment that links name on it, unless it is known to have that.
    pub fragments: Referrers<(usize, String)>,
}

impl Frontier {
    pub fn new(session: Arc<Session>, plan: &Plan) -> Self {
        Self {
            session,
            saved_sample: plan.extras.saved_sample.clone(),
            keeps_link_graph: plan.extras.keeps_link_graph,
            entries: Vec::new(),
            by_key: HashMap::default(),
            mentioned: HashMap::default(),
            left_out: HashSet::default(),
            overflowed: false,
            fragments: Referrers::default(),
        }
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        self.by_key.get(page_path::key(path)).copied()
    }

    fn insert(&mut self, path: &str) -> usize {
        let allowed = self.session.rules.rules().is_empty()
            || self.session.may_request(&self.session.scope.url_of(path));
        self.by_key
            .insert(page_path::key(path).to_owned(), self.entries.len());
        self.entries.push(Entry {
            path: path.to_owned(),
            progress: if allowed {
                Progress::Waiting
            } else {
                Progress::Disallowed
            },
            last_linker: usize::MAX,
            ..Entry::default()
        });
        self.entries.len() - 1
    }

    /// The entry for a path, made if the path is a page that the crawl may take.
    pub fn admit(&mut self, path: &str) -> Option<usize> {
        self.find(path).or_else(|| self.admit_new(path, true))
    }

    /// The same for what a sitemap or a baseline says is a page, as `/tags/node.js` may be.
    pub fn admit_page(&mut self, path: &str) -> Option<usize> {
        self.find(path).or_else(|| self.admit_new(path, false))
    }

    fn admit_new(&mut self, path: &str, may_be_an_asset: bool) -> Option<usize> {
        if may_be_an_asset && self.left_out.contains(path) {
            return None;
        }
        if self.entries.len() + self.left_out.len() >= DISCOVERED_PAGES {
            self.overflowed = true;
            return None;
        }
        let is_asset = may_be_an_asset && is_an_asset(path);
        if is_asset
            || path.starts_with("/cdn-cgi/")
            || path.len() > URL_BYTES
            || self.session.wanted.excludes(path)
        {
            self.left_out.insert(path.to_owned());
            return None;
        }
        Some(self.insert(path))
    }

    /// A key page is asked for even if robots.txt refuses it, so that its checks say that they could not look.
    pub fn add_key_page(&mut self, path: &str) -> usize {
        let index = self.find(path).unwrap_or_else(|| self.insert(path));
        let entry = &mut self.entries[index];
        entry.is_key = true;
        if matches!(entry.progress, Progress::Disallowed) {
            entry.progress = Progress::Waiting;
        }
        index
    }

    pub fn add_tree(&mut self, index_page: &str) {
        if let Some(index) = self.admit_page(index_page) {
            self.entries[index].opens_a_tree = true;
        }
    }

    pub fn add_listed(&mut self, path: String, origin: Arc<str>) {
        let Some(index) = self.admit_page(&path) else {
            return;
        };
        let entry = &mut self.entries[index];
        if entry.listed_as.is_none() {
            (entry.listed_as, entry.listed_origin) = (Some(path), Some(origin));
        }
    }

    pub fn add_links(&mut self, from: usize, links: &PageLinks) {
        let is_within_horizon = self
            .saved_sample
            .as_ref()
            .is_some_and(|saved_sample| saved_sample.fetched(&self.entries[from].path));
        for link in links.iter() {
            if !link.crawlable {
                let key = page_path::key(link.path);
                if key != page_path::key(&self.entries[from].path)
                    && !self.mentioned.contains_key(key)
                    && self.mentioned.len() < DISCOVERED_PAGES
                {
                    self.mentioned.insert(key.to_owned(), from);
                }
                continue;
            }
            let Some(index) = self.admit(link.path) else {
                continue;
            };
            let targets = self.entries[index]
                .visit()
                .and_then(Visit::facts)
                .map(|facts| &facts.targets);
            if let Some(fragment) = link
                .fragment
                .filter(|fragment| !targets.is_some_and(|targets| targets.has(fragment)))
            {
                self.fragments.add((index, fragment.to_owned()), from);
            }
            if index == from {
                continue;
            }
            if self.keeps_link_graph {
                self.entries[from].links.extend(u32::try_from(index));
            }
            let entry = &mut self.entries[index];
            entry.linked_from.get_or_insert(from);
            entry.linked_within_horizon |= is_within_horizon;
            entry.count_link_from(from);
            if link.path != entry.path
                && entry.spellings.len() < OTHER_SPELLINGS
                && !entry.spellings.iter().any(|(known, _)| *known == link.path)
            {
                entry.spellings.push((link.path.to_owned(), from));
            }
        }
    }

    pub fn take_link_graph(&mut self) -> LinkGraph {
        let node = |entry: &mut Entry| Node {
            path: entry.path.clone(),
            // A folder with another name may hold drafts.
            is_an_entrance: entry.is_key
                || entry.listed_as.is_some()
                || entry.opens_a_tree && is_named_as_an_edition(&entry.path),
            links: std::mem::take(&mut entry.links),
        };
        let entries = self.entries.iter_mut().filter(|_| self.keeps_link_graph);
        LinkGraph {
            pages: entries.map(node).collect(),
        }
    }

    pub fn is_beyond_horizon(&self, index: usize) -> bool {
        self.saved_sample
            .as_ref()
            .is_some_and(|saved_sample| saved_sample.hides(&self.entries, index))
    }

    pub fn waiting(&self) -> impl Iterator<Item = (&str, usize)> {
        let waiting = self
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| matches!(entry.progress, Progress::Waiting));
        waiting.map(|(index, entry)| (entry.path.as_str(), index))
    }
}

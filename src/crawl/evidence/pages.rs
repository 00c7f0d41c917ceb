//! What the crawl saw of each page.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{MirrorLinks, Unread};
use crate::crawl::LinkGraph;
pub use crate::crawl::pages::facts::{Canonical, PageFacts, PriceFault};
pub use crate::extract::declared::DeclaredFacts;
pub use crate::extract::headings::HeadingFault;
use crate::parse::html::Size;
use crate::util::spool::Span;
use crate::web::trees::Trees;

pub struct Crawl {
    /// Sorted by path.
    pub pages: Vec<Page>,
    pub discovered: Vec<String>,
    pub trees: Trees,
    pub link_graph: LinkGraph,
    /// Pages that a saved baseline lacks only because its sample did not lead to them.
    pub beyond_horizon: Vec<String>,
    /// Pages that robots.txt keeps this scanner from, and whether a sitemap lists each.
    pub disallowed: Vec<(String, bool)>,
    pub complete: bool,
    /// Pages that the scan's own sample left out.
    pub unsampled: usize,
    pub cut_short: Option<String>,
    /// What each canonical that is not its own page's, and each translation that nothing else names, turned out to be, by path.
    pub canonical_targets: HashMap<String, Visit>,
    /// The discovered pages that no sitemap lists, sorted.
    pub unlisted: Vec<String>,
    /// Pages, mirrors and redirects that only a baseline names, and that are not there.
    pub gone: Vec<String>,
    /// Each known redirect's source, with what came of asking for it. Sorted.
    pub redirects: Vec<(String, Visit)>,
    pub mirror_links: MirrorLinks,
    /// Links to other pages whose fragments name nothing there.
    pub dead_anchors: Vec<DeadAnchor>,
    pub failing_queries: Vec<crate::crawl::pages::queries::FailingQuery>,
    /// A baseline made it ask for something.
    pub was_widened: bool,
}

pub struct DeadAnchor {
    pub page: String,
    pub fragment: String,
    /// The first pages to have the link: one more than are told apart, at most.
    pub sources: Vec<String>,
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
    /// A link leads to it that the crawl does not follow.
    pub mentioned: bool,
    /// Kept only for a page that may be dead.
    pub linkers: Linkers,
    /// Other spellings of the path that are linked and broken: each with its status, and the first page to use it.
    pub broken_spellings: Vec<(String, u16, String)>,
    pub extra: bool,
    /// Links lead to it only within a version or a language that no link leads to.
    pub in_unlinked_tree: bool,
    /// `--changed` names its source.
    pub is_changed: bool,
}

/// The pages that link to a page.
pub enum Linkers {
    Few(Vec<String>),
    /// More than [`crate::util::limits::LINKERS_TOLD_APART`].
    Many,
}

impl Page {
    /// One that no link, sitemap or policy names.
    pub fn unnamed(path: String, visit: Visit) -> Self {
        Self {
            path,
            visit,
            is_key: false,
            listed_as: None,
            listed_origin: None,
            linked_from: None,
            linking_pages: 0,
            mentioned: false,
            linkers: Linkers::Few(Vec::new()),
            broken_spellings: Vec::new(),
            extra: false,
            in_unlinked_tree: false,
            is_changed: false,
        }
    }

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
    /// A page with a meta refresh stood in for a redirect.
    pub via_stub: bool,
    pub file: Option<PathBuf>,
    pub content: Content,
    /// What was worked out from a directory's page, for a report that is saved. It is empty for any other.
    pub parse_result: Span,
}

#[derive(Clone)]
pub enum Content {
    Html(Arc<PageFacts>),
    /// A directory's HTML file that nothing leads to. It may be a draft, so only its size is kept.
    Unlinked(Size),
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
            via_stub: false,
            file: None,
            content,
            parse_result: Span::default(),
        }
    }

    /// Whether it is sent on, to something that answers or not.
    pub fn redirects(&self) -> bool {
        matches!(self.content, Content::Redirect | Content::Broken(Some(_)))
            || matches!(self.content, Content::Broken(None)) && self.redirected_to.is_some()
    }

    /// What takes only POST, or only one media type, answers a plain GET so.
    pub fn is_an_endpoint(&self) -> bool {
        matches!(self.status, Some(400 | 405 | 406))
    }

    pub fn facts(&self) -> Option<&PageFacts> {
        if let Content::Html(facts) = &self.content {
            Some(facts)
        } else {
            None
        }
    }
}

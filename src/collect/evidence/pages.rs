//! What the crawl saw of each page.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use url::Url;

use super::Fetched;
use crate::collect::Scope;
use crate::parse::html::{Size, ToolForm};
use crate::parse::json_ld::JsonLd;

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
    /// A sitemap lists it with another scheme or host than its canonical has.
    pub listed_origin: Option<Arc<str>>,
    pub linked_from: Option<String>,
    pub linking_pages: usize,
    /// Another spelling of the path that is linked and broken: the spelling, its status and who links to it.
    pub broken_spelling: Option<(String, u16, String)>,
    pub extra: bool,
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
    Unknown(String),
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

#[derive(Clone, Debug, Default)]
pub struct PageFacts {
    pub title: String,
    pub content: Size,
    pub runs_scripts: bool,
    /// It is the page that a made-up path gets.
    pub like_control: bool,
    pub header_noindex: bool,
    pub meta_noindex: Option<u32>,
    pub canonicals: Vec<Canonical>,
    /// The line of each H1 that has text.
    pub h1_lines: Vec<u32>,
    pub heading_fault: Option<HeadingFault>,
    pub has_summary: bool,
    pub json_ld: JsonLd,
    pub price_fault: Option<PriceFault>,
    pub undescribed_images: Option<(usize, u32, String)>,
    pub shows_date: bool,
    pub cites_source: bool,
    pub offers_contact: bool,
    pub tool_forms: Vec<ToolForm>,
    pub hidden_instruction: Option<(&'static str, String)>,
    pub mirror: Option<Box<Fetched<()>>>,
    pub declared: Option<Box<DeclaredFacts>>,
}

impl PageFacts {
    pub fn is_thin(&self) -> bool {
        self.content.characters < 40
    }
}

#[derive(Clone, Debug)]
pub struct Canonical {
    pub url: Url,
    pub is_relative: bool,
    pub in_head: bool,
    /// None for one in the `Link` header.
    pub line: Option<u32>,
}

impl Canonical {
    /// A relative canonical is named by its path, so that no preview's host shows.
    pub fn written(&self, scope: &Scope) -> String {
        if self.is_relative {
            scope.label(&self.url)
        } else {
            self.url.to_string()
        }
    }
}

#[derive(Clone, Debug)]
pub enum HeadingFault {
    Empty { line: u32 },
    Generic { line: u32, text: String },
    Skipped { line: u32, from: u8, to: u8 },
}

#[derive(Clone, Debug)]
pub enum PriceFault {
    Malformed(String),
    NotShown {
        marked_up: String,
        shown: Vec<String>,
    },
}

/// How a page compares with what the policy declares for it.
#[derive(Clone, Debug, Default)]
pub struct DeclaredFacts {
    pub missing_text: Vec<String>,
    pub missing_terms: Vec<String>,
    pub undefined_terms: Vec<String>,
    /// Questions whose expected answer is not on the page.
    pub unanswered: Vec<String>,
    /// Kept only for a page that has questions.
    pub text: Option<String>,
}

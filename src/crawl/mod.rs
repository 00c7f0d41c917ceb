//! What to request, and in which order. Keeps facts and drops bodies.

pub mod apis;
mod baseline;
mod challenges;
mod evidence;
mod inventories;
mod links;
mod markdown;
mod pages;
mod root;
mod scope;
mod session;
mod site_crawl;
mod test_agent;
mod viewer;

pub use baseline::known_urls::KnownUrls;
pub use baseline::saved_sample::SavedSample;
pub use evidence::*;
pub use links::graph::LinkGraph;
pub use links::misdirected::{MisdirectedLink, Misdirection, misdirection};
pub use markdown::llms::USUAL_BUNDLE;
pub use markdown::mirror_patterns::Pattern as MirrorPattern;
pub use pages::parse_cache::ParseCache;
pub use pages::saved_parses::SavedParses;
pub use scope::{Scope, bare_host, same_host};
pub use site_crawl::SiteCrawl;
pub use test_agent::Model;
pub use viewer::{NoView, Origin, View, Viewer};

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use self::apis::{actions, mcp};
use crate::expectations::Expectations;
use crate::snapshot::Kind;
use crate::util::limits::LOCAL_PAGES;
use crate::web::source_path::Changed;

/// At a public host's pace, this many pages and their mirrors take about ten seconds.
const PUBLIC_PAGES: usize = 50;
const DEADLINE_NOTE: &str =
    "the scan reached its deadline; raise `--deadline` or lower `--max-pages`";

/// Called with how many more pages are done, and how many more are planned.
pub type OnProgress = Arc<dyn Fn(usize, usize) + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Negotiate {
    Auto,
    Always,
    Never,
}

#[derive(Clone)]
pub struct Plan {
    /// Without credentials.
    pub url: Url,
    pub kind: Kind,
    pub wanted: Arc<Expectations>,
    /// None leaves it to the kind of target.
    pub max_pages: Option<usize>,
    pub changed: Changed,
    pub also_fetch: Vec<String>,
    pub negotiate: Negotiate,
    pub ignore_robots: bool,
    pub wait: Duration,
    pub extras: Extras,
    /// Shared with the other side of a comparison.
    pub parse_cache: Option<Arc<ParseCache>>,
    pub on_progress: OnProgress,
}

/// What is done for a target, and not for its baseline.
#[derive(Clone, Default)]
pub struct Extras {
    pub wait_for: Option<String>,
    pub probe_agents: bool,
    pub probe_mcp: Option<mcp::Probe>,
    pub probes: Option<actions::Probes>,
    pub probes_skipped: Option<String>,
    pub model: Option<Model>,
    pub saved_sample: Option<Arc<SavedSample>>,
    pub saved_parses: Option<Arc<SavedParses>>,
    /// A JSON report will be written.
    pub is_saved: bool,
    pub keeps_link_graph: bool,
}

impl Plan {
    fn pages_to_read(&self, is_local_server: bool) -> usize {
        self.max_pages.unwrap_or(match self.kind {
            Kind::Directory => usize::MAX,
            _ if is_local_server => LOCAL_PAGES,
            _ => PUBLIC_PAGES,
        })
    }

    fn obeys_robots(&self) -> bool {
        !self.ignore_robots && self.kind != Kind::Directory
    }
}

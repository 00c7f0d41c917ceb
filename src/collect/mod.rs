//! What to request, and in which order. Keeps facts and drops bodies.

pub mod actions;
mod agent_probes;
mod arrival;
pub mod calls;
mod choice;
mod closing;
mod crawl;
mod evidence;
mod extent;
mod facts;
mod files;
mod frontier;
mod habits;
mod horizon;
mod interfaces;
mod leads;
mod link_graph;
mod links;
mod llms;
pub mod mcp;
mod mirrors;
mod negotiation;
pub mod oauth;
mod offers;
mod opening;
mod page;
mod page_links;
mod production;
mod resolver;
mod scope;
mod served;
mod session;
mod sitemaps;
mod standing;
mod strays;
mod survey;
mod test_agent;
mod twins;
mod viewer;
mod visit;
mod walls;
mod widening;

pub use evidence::*;
pub use habits::Pattern as MirrorPattern;
pub use horizon::Horizon;
pub use leads::Leads;
pub use link_graph::LinkGraph;
pub use llms::USUAL_BUNDLE;
pub use scope::{Scope, bare_host, same_host};
pub use strays::{Astray, Stray, astray};
pub use survey::Survey;
pub use test_agent::Model;
pub use twins::Twins;
pub use viewer::{NoView, Origin, View, Viewer};

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use crate::expectations::Expectations;
use crate::limits::LOCAL_PAGES;
use crate::report::Kind;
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
    pub wait_for: Option<String>,
    pub probe_agents: bool,
    pub probe_mcp: Option<mcp::Probe>,
    pub probes: Option<actions::Probes>,
    pub probes_skipped: Option<String>,
    pub model: Option<Model>,
    pub horizon: Option<Arc<Horizon>>,
    pub keeps_link_graph: bool,
    /// Shared with the other side of a comparison.
    pub twins: Option<Arc<Twins>>,
    pub on_progress: OnProgress,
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

//! What a caller tells the engine. The command line's help says what each setting means.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use url::Url;

use crate::crawl::apis::mcp;
use crate::crawl::{Model, Negotiate, OnProgress};
use crate::fetch::{Network, SecretHeader};
use crate::hosts::Host;

pub struct Settings {
    /// As typed.
    pub targets: Vec<String>,
    pub target_list: Option<PathBuf>,
    /// The index from 1, and the count.
    pub shard: Option<(u32, u32)>,
    pub policy: PolicyFiles,
    /// As typed.
    pub baseline: Option<String>,
    /// The baseline that a history holds.
    pub last_good: Option<crate::report::Report>,
    /// Why there is none, where there should be one.
    pub missing_baseline: Option<String>,
    pub baseline_headers: Vec<SecretHeader>,
    /// A list of changed source files.
    pub changed: Option<PathBuf>,
    /// The commit that the baseline was built from, as typed. By default it is a saved report's own.
    pub since: Option<String>,
    /// The same, where the CI service tells it. It is no error if the checkout cannot get it.
    pub base_commit: Option<String>,
    /// Brings a commit that the checkout lacks. It is given the checkout's top.
    pub fetch_commit: FetchCommit,
    /// The reports that this run reads and writes.
    pub reports: Vec<PathBuf>,
    /// One of them is a JSON report.
    pub is_saved: bool,
    pub fetching: Fetching,
    pub probing: Probing,
    pub caching: Option<Caching>,
}

pub type FetchCommit = Arc<dyn Fn(&std::path::Path, &str) + Send + Sync>;

pub struct PolicyFiles {
    /// None for the usual file, if it is there.
    pub file: Option<PathBuf>,
    /// No policy is read.
    pub disabled: bool,
    /// The base branch's.
    pub base: Option<PathBuf>,
    /// The base branch may have a policy, and it could not be read.
    pub base_is_unknown: bool,
}

/// How a site is fetched.
#[derive(Clone)]
pub struct Fetching {
    pub network: Arc<Network>,
    pub preview: bool,
    /// `--serve` runs the target, so no host stands in front of it.
    pub is_own_server: bool,
    pub production_url: Option<Url>,
    pub host: Option<&'static dyn Host>,
    pub max_pages: Option<usize>,
    pub headers: Vec<SecretHeader>,
    pub allow_private: bool,
    pub also_fetch: Vec<String>,
    pub ignore_robots: bool,
    /// Its certificates are in `network`. Commands name the file.
    pub ca_cert: Option<PathBuf>,
    pub negotiate: Negotiate,
    pub deadline: Duration,
    pub wait: Duration,
    pub wait_for: Option<String>,
}

impl Fetching {
    /// For one site, with its baseline.
    pub fn time_allowed(&self) -> Duration {
        self.deadline + self.wait
    }
}

/// What is done only on request.
#[derive(Default)]
pub struct Probing {
    pub agents: bool,
    pub mcp: Option<mcp::Probe>,
    pub actions: Option<ActionsOn>,
    pub model: Option<Model>,
}

/// Where action probes may create records.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum ActionsOn {
    Preview,
    Production,
}

pub struct Caching {
    pub folder: PathBuf,
    pub lifetime: Duration,
}

/// How the engine tells its caller what is going on. It prints nothing itself.
pub struct Observer {
    pub on_progress: OnProgress,
    pub on_warning: fn(&str),
}

//! What was seen of one site.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CheckResult, CopyingFile, Page, Symbols, Tree};
use crate::contract;
use crate::generators::Generator;
use crate::reading::StoredText;
use crate::util::redaction::site_text::site_text;
use crate::util::serialization::{is_default, named_enum};
use crate::web::address::names_private_host;
use crate::web::agents::Purpose;
use crate::web::robots_rules::Group;
use crate::web::trees::Trees;
use url::Url;

named_enum! { #[derive(Default)] Kind { #[default] Production = "production", Preview = "preview", Directory = "directory" } }

named_enum! { #[derive(Default)] Band { Ready = "ready", Partial = "partial", NotReady = "not-ready", #[default] NotObserved = "not-observed" } }

named_enum! { Pillar { Discovery = "discovery", Entity = "entity", Content = "content", Transport = "transport" } }

impl Pillar {
    pub const ALL: [Self; 4] = [
        Self::Discovery,
        Self::Entity,
        Self::Content,
        Self::Transport,
    ];
}

named_enum! {
    Reason {
        Dns = "dns", Connect = "connect", Tls = "tls", Timeout = "timeout", Address = "address", Redirect = "redirect",
        Challenge = "challenge", Login = "login", Blocked = "blocked", Status = "status", Robots = "robots",
        Stale = "stale", TooLarge = "too-large",
    }
}

named_enum! { LevelState { Met = "met", Unmet = "unmet", Unknown = "unknown", Declared = "declared", Absent = "absent" } }

named_enum! {
    /// What a requested path turned out to be.
    #[derive(Default)]
    PageKind { Html = "html",
/// An HTML file of a directory that no link or sitemap leads to. No check judges it.
Unlinked = "unlinked", File = "file", Redirect = "redirect", Login = "login", Broken = "broken", #[default] Unknown = "unknown" }
}

/// All that was seen of one site, and what the checks found in it. Nothing changes it once the scan has ended.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Default)]
pub struct Snapshot {
    pub name: String,
    pub url: String,
    pub kind: Kind,

    pub band: Band,
    pub not_observed: Option<NotObserved>,
    /// The deadline or a limit that ended the scan early.
    pub cut_short: Option<String>,
    pub score: Option<Score>,
    /// The highest level that is met along with all below it; 0 for none.
    pub level: Option<u8>,
    pub levels: Option<Levels>,
    pub site: Site,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub checks: Vec<CheckResult>,
    pub agents: Vec<AgentAccess>,
    #[serde(skip)]
    pub pages: Vec<Page>,
    pub discovered: Vec<String>,
    pub run: Run,
}

site_text! { Snapshot {
    site: [discovered, agents, site, run, pages, checks]
    sentences: [notes, cut_short, not_observed]
    none: [name, url, kind, band, score, level, levels]
} }

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NotObserved {
    pub reason: Reason,
    /// What happened, and the way out.
    pub detail: String,
    /// The root itself leads away from the site, so no agent gets it either.
    #[serde(default, skip_serializing_if = "is_default")]
    pub leads_away: bool,
}

site_text! { NotObserved { sentences: [detail] none: [reason, leads_away] } }

impl NotObserved {
    pub fn new(reason: Reason, detail: impl Into<String>) -> Self {
        Self {
            reason,
            detail: detail.into(),
            leads_away: false,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Site {
    /// The URL that page paths are below.
    pub base: Option<String>,
    /// The page that the score is measured on.
    pub root: String,
    pub production_url: Option<String>,
    pub host: Option<String>,
    /// Every discovered page was requested.
    pub crawl_complete: bool,
    /// How many discovered pages this scan's own sample left out.
    pub unsampled_pages: usize,
    /// How many URLs the sitemaps list; null when they were not all read.
    pub sitemap_urls: Option<usize>,
    /// The groups of robots.txt; null when it could not be read or is deferred.
    pub robots: Option<Vec<Group>>,
    /// Why robots.txt could not be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub robots_unread: Option<String>,
    /// Pages that the saved baseline lacks only because its sample did not lead to them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub beyond_horizon: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub access: Access,
    /// No policy or flag names production.
    #[serde(default, skip_serializing_if = "is_default")]
    pub production_is_inferred: bool,
    /// The discovered pages that no sitemap lists. Absent when no sitemap lists any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unlisted: Option<Vec<String>>,
    /// What the baseline had, and this scan asked for and did not find.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gone: Vec<String>,
    /// The redirects that were followed, whether a link leads to them or not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redirects: Vec<Redirect>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agent_files: Vec<AgentFile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bundles: Vec<Bundle>,
    /// Its versions and languages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trees: Vec<Tree>,
    /// The names that each page of its reference documents.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<Symbols>,
    /// The path of each `objects.inv` that could be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inventories: Vec<String>,
    /// llms.txt, the bundles and each SKILL.md, beside the pages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<CopyingFile>,
    /// What built the root, as far as that shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generator: Option<Generator>,
    /// Functions beside the directory may answer paths that are no files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_functions: bool,
    /// An API description was scanned alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_a_description: bool,
    /// The headers that middleware beside the directory names, and so may send.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers_in_code: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub apis: Vec<contract::Api>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mcp_servers: Vec<contract::McpServer>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forms: Vec<contract::Form>,
    /// The settings of `[reading]` that its pages were read with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reading: Vec<String>,
}

site_text! { Site {
    site: [base, root, production_url, beyond_horizon, gone, unlisted, bundles, trees, symbols, inventories, copies, agent_files, redirects, apis,
        mcp_servers, forms, robots]
    sentences: [robots_unread]
    none: [generator, headers_in_code, host, crawl_complete, unsampled_pages, sitemap_urls, access, production_is_inferred, has_functions, is_a_description,
        reading]
} }

impl Site {
    pub fn tree_folders(&self) -> Trees {
        Trees::new(self.trees.iter().map(|tree| &*tree.path))
    }

    /// For a discovered page, in the spelling of `discovered`.
    pub fn lists(&self, path: &str) -> bool {
        self.unlisted.as_ref().is_some_and(|unlisted| {
            unlisted
                .binary_search_by(|other| other.as_str().cmp(path))
                .is_err()
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Redirect {
    pub from: String,
    pub to: String,
    /// Something answers at its end.
    pub works: bool,
}

site_text! { Redirect { site: [from, to] none: [works] } }

/// A file that is there for agents, such as llms.txt or an API description.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AgentFile {
    pub path: String,
    /// CORS lets a page of any origin read it.
    pub any_origin: bool,
}

site_text! { AgentFile { site: [path] none: [any_origin] } }

/// llms-full.txt, or another file with the text of many pages.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Bundle {
    pub path: String,
    pub characters: usize,
}

site_text! { Bundle { site: [path] none: [characters] } }

/// How curl reaches the site. It names variables, and never holds their values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Access {
    /// Options for any request.
    pub trust: Vec<String>,
    /// Options for requests to the site's own origin.
    pub credentials: Vec<String>,
    /// The variable that stands for the target's query.
    pub query_variable: Option<String>,
}

impl Access {
    pub fn has_credentials(&self) -> bool {
        !self.credentials.is_empty() || self.query_variable.is_some()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Score {
    #[serde(flatten)]
    pub shown: Scores,
    /// No check with points is `unknown` or `skip`.
    pub complete: bool,
    /// The scores if every `unknown` check failed, and if every one passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[Scores; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scores {
    pub overall: f64,
    /// Null for a pillar in which nothing could be measured.
    pub pillars: BTreeMap<Pillar, Option<f64>>,
}

impl Scores {
    /// A pillar's score, or the overall one for `None`.
    pub fn of(&self, pillar: Option<Pillar>) -> Option<f64> {
        pillar.map_or(Some(self.overall), |pillar| {
            self.pillars.get(&pillar).copied().flatten()
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Levels {
    pub discoverable: LevelState,
    pub understandable: LevelState,
    pub actionable: LevelState,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AgentAccess {
    pub agent: String,
    pub purpose: Purpose,
    /// Whether robots.txt lets it fetch the root.
    pub allowed: bool,
    pub line: Option<u32>,
    pub rule: Option<String>,
}

site_text! { AgentAccess { site: [rule] none: [agent, purpose, allowed, line] } }

/// All that may differ between two scans of the same site.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    pub started: String,
    /// The commit of the CI run that made it, or else the one that a directory was built from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub duration_ms: u64,
    /// What was worked out from a directory's pages, compressed. With this report as its baseline, the same build of readygate parses only the pages that differ.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parse_results: Vec<String>,
    pub ttfb_ms: Option<u64>,
    pub requests: u64,
    /// The root's cache status headers and `Age`.
    pub cache_status: Vec<String>,
    pub made_up_path: Option<String>,
    /// Read from `--cache`, with no request.
    pub cached: bool,
    /// The scan ran into `--deadline`.
    pub deadline_reached: bool,
    /// A digest of the saved baseline's pages, when they decided which pages were read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub widened_for: Option<String>,
    /// Why `--run-actions` played nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probes_skipped: Option<String>,
    pub exchanges: Vec<Exchange>,
    /// What action probes created and could not undo.
    pub not_undone: Vec<String>,
}

site_text! { Run {
    site: [cache_status, exchanges]
    sentences: [not_undone]
    none: [parse_results, started, commit, duration_ms, ttfb_ms, requests, made_up_path, cached, deadline_reached, widened_for,
        probes_skipped]
} }

/// One request of an action probe.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Exchange {
    pub action: String,
    pub step: String,
    pub request: String,
    pub status: Option<u16>,
    pub answer: String,
}

site_text! { Exchange { site: [request, answer] none: [action, step, status] } }

impl Snapshot {
    pub fn check(&self, id: &str) -> Option<&CheckResult> {
        self.checks.iter().find(|check| *check.id == *id)
    }

    /// Where the public finds the site, if that is known.
    pub fn public_address(&self) -> Option<Url> {
        let served = self
            .site
            .base
            .as_ref()
            .filter(|_| self.kind == Kind::Production);
        let url = Url::parse(self.site.production_url.as_ref().or(served)?).ok()?;
        (!names_private_host(&url)).then_some(url)
    }

    /// By its exact path.
    pub fn page(&self, path: &str) -> Option<&Page> {
        self.pages.get(
            self.pages
                .binary_search_by(|page| page.path.as_str().cmp(path))
                .ok()?,
        )
    }

    /// The path and the stored text of each page that has any.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &StoredText)> {
        self.pages
            .iter()
            .filter_map(|page| Some((page.path.as_str(), page.content.as_ref()?)))
    }

    pub fn html_pages(&self) -> impl Iterator<Item = &Page> {
        self.pages.iter().filter(|page| page.kind == PageKind::Html)
    }
}

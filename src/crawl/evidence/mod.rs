//! All that was seen of a site: the input of every check.

mod fetched;
mod markdown;
mod pages;

pub use crate::fetch::{Head, Security};
pub use fetched::*;
pub use markdown::*;
pub use pages::*;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use url::Url;

use super::Scope;
use super::apis::actions::Played;
use super::apis::calls::Called;
use super::apis::mcp::Mcp;
use crate::expectations::Expectations;
use crate::hosts::{Platform, Remark};
use crate::parse::html::Selector;
use crate::parse::inventory::Symbol;
use crate::parse::json_ld::JsonLd;
use crate::parse::link_header::Links;
use crate::parse::linkset::Linkset;
use crate::parse::llms_txt::LlmsTxt;
use crate::parse::manifests::{Manifest, Protocol};
use crate::parse::openapi::Api;
use crate::parse::robots::Robots;
use crate::snapshot::Kind;
use crate::util::spool::Span;
use crate::web::page_path::{extension, key};
use crate::web::robots_rules::Group;

pub struct Evidence {
    pub kind: Kind,
    pub scope: Scope,
    pub wanted: Arc<Expectations>,
    pub root: Root,
    pub robots: Fetched<Robots>,
    /// The preview hides behind a blanket `Disallow` on purpose, so this is not production's robots.txt.
    pub robots_deferred: bool,
    /// The status of a made-up path.
    pub control: Fetched<u16>,
    pub files: Files,
    pub sitemaps: Sitemaps,
    pub crawl: Crawl,
    pub llms_links: LinkSample,
    pub llms: Llms,
    pub copies: Vec<FileBesidePages>,
    /// Each `objects.inv` that was asked for.
    pub inventories: Vec<Fetched<Vec<Symbol>>>,
    pub apis: Vec<ApiFile>,
    pub manifests: Vec<ManifestFile>,
    pub mcp: Mcp,
    /// The calls that were made.
    pub calls: Vec<Called>,
    /// Why `--run-actions` played nothing.
    pub probes_skipped: Option<String>,
    /// None without `--probe-agents`.
    pub agent_probes: Option<Vec<AgentProbe>>,
    /// None without `--run-actions`.
    pub actions: Option<Result<Vec<Played>, String>>,
    /// The model's reply to each question. None without a model.
    pub replies: Option<Vec<Result<String, String>>>,
    pub host: Option<&'static Platform>,
    pub directory: Option<DirectoryFacts>,
    /// Each file that a limit kept from being read whole, with a sentence's end on that limit.
    pub beyond_limits: BTreeMap<Url, String>,
    pub notes: Vec<String>,
}

impl Evidence {
    pub fn html_pages(&self) -> impl Iterator<Item = (&Page, &PageFacts)> {
        self.crawl
            .pages
            .iter()
            .filter_map(|page| Some((page, self.facts_of(page)?)))
    }

    /// A catch-all's answer is not the page's own. An empty shell is, since a script fills it in.
    pub fn facts_of<'a>(&self, page: &'a Page) -> Option<&'a PageFacts> {
        page.facts()
            .filter(|facts| !facts.like_control || facts.is_thin() || page.path == self.root.path)
    }

    pub fn page(&self, path: &str) -> Option<&Page> {
        self.crawl.pages.get(
            self.crawl
                .pages
                .binary_search_by(|page| page.path.as_str().cmp(path))
                .ok()?,
        )
    }

    /// The file of a directory that a page was read from.
    pub fn file_of(&self, page: &str) -> Option<&Path> {
        self.page(page)?.visit.file.as_deref()
    }

    /// Whether code beside a directory may answer a path that is no file there.
    pub fn may_be_a_function(&self, path: &str) -> bool {
        let has_functions = self
            .directory
            .as_ref()
            .is_some_and(|directory| directory.has_functions);
        has_functions && !matches!(extension(path).as_str(), "html" | "htm" | "md")
    }

    /// Whether a redirect is only a guess at what a directory's host does, such as from `/a` to `/a/`.
    pub fn is_guessed_redirect(&self, from: &str, to: &str) -> bool {
        key(from) == key(to)
            && self
                .directory
                .as_ref()
                .is_some_and(|directory| directory.guesses_spellings)
    }

    /// Where in a directory the file for a URL would be.
    pub fn file_at(&self, url: &Url) -> Option<PathBuf> {
        let path = self
            .scope
            .page_at(url)
            .unwrap_or_else(|| url.path().to_owned());
        Some(
            self.directory
                .as_ref()?
                .path
                .join(path.trim_start_matches('/')),
        )
    }

    /// How findings name a URL: by its path below the site's base, so that no preview's host or prefix shows.
    pub fn name_of(&self, url: &Url) -> String {
        self.scope
            .page_at(url)
            .unwrap_or_else(|| self.scope.label(url))
    }

    /// llms.txt, and then each index that it leads to.
    pub fn llms_indexes(&self) -> impl Iterator<Item = (&Url, &LlmsTxt)> {
        let root = &self.files.llms_txt;
        let nested = self
            .llms
            .indexes
            .iter()
            .filter_map(|file| Some((&file.url, file.found()?)));
        root.found()
            .map(|(index, _)| (&root.url, index))
            .into_iter()
            .chain(nested)
    }

    /// The root's path as its host's rules name it. A directory's name paths below its own top, wherever it is mounted.
    pub fn root_in_rules(&self) -> String {
        let served_at = self.root.head.url.path();
        let in_directory = self
            .directory
            .as_ref()
            .and_then(|_| self.scope.page_at_path(served_at));
        in_directory.unwrap_or_else(|| served_at.into())
    }

    /// A selector of `[reading]` that names nothing on any page. In a sample, only `main` is sure to have been missed.
    pub fn unmatched_selector(&self) -> Option<&Selector> {
        let is_matched = |place: usize| {
            self.html_pages()
                .any(|(_, facts)| facts.matched_selectors.get(place) == Some(&true))
        };
        let mut selectors = self.wanted.selectors.iter().enumerate();
        let (_, selector) = selectors.find(|(place, selector)| {
            (selector.is_main || self.crawl.unsampled == 0) && !is_matched(*place)
        })?;
        Some(selector)
    }

    pub fn root_facts(&self) -> &PageFacts {
        &self.root.facts
    }

    /// The groups that bind agents; none when they are not known.
    pub fn robots_groups(&self) -> Option<&[Group]> {
        match &self.robots.state {
            _ if self.robots_deferred => None,
            State::Found(robots) => Some(&robots.groups),
            State::Unknown(_) | State::Elsewhere | State::Missing(Missing::Status(500..)) => None,
            State::Missing(_) | State::Malformed(_) => Some(&[]),
        }
    }

    /// A loopback or private server, which says nothing about production's edge.
    pub fn is_local(&self) -> bool {
        self.root.head.private_address
    }
}

/// An agent's token, with how it was refused if it was, or why that is not known.
pub type AgentProbe = (String, Result<Option<String>, String>);

pub struct DirectoryFacts {
    pub path: PathBuf,
    pub host_files: Vec<PathBuf>,
    pub has_functions: bool,
    pub headers_in_code: Vec<String>,
    pub is_host_named: bool,
    /// Whether `/a` redirects to `/a/`, and the like, is not known.
    pub guesses_spellings: bool,
    /// Of a named host's rule files.
    pub remarks: Vec<Remark>,
}

pub struct Root {
    /// Its name among the pages.
    pub path: String,
    pub head: Head,
    pub header_links: Links,
    pub facts: Arc<PageFacts>,
    /// In full, since the score asks more of it than of other pages'.
    pub json_ld: JsonLd,
    pub text_bytes: usize,
}

/// The target of a link on the root.
#[derive(Clone, Debug)]
pub struct Advert<T = ()> {
    pub in_header: bool,
    pub target: Fetched<T>,
}

/// A file written for agents.
#[derive(Clone, Debug, Default)]
pub struct AgentText {
    /// Of a skill.
    pub has_bad_front_matter: bool,
    /// A line that gives a model a role.
    pub role_prompt: Option<String>,
    /// Of one that is compared with the pages.
    pub text: Vec<Span>,
}

pub struct Files {
    pub described_by: Vec<Advert>,
    pub catalog_links: Vec<Advert>,
    pub service_docs: Vec<Advert>,
    pub catalog: Fetched<Linkset>,
    pub markdown_links: Vec<Advert<AgentText>>,
    /// The usual `.md` paths, tried when nothing advertised is there.
    pub markdown_guesses: Vec<Fetched<AgentText>>,

    pub llms_txt: Fetched<(LlmsTxt, AgentText)>,
    /// A robots.txt lies below the base, where no crawler looks.
    pub stray_robots: bool,
}

#[derive(Default)]
pub struct Sitemaps {
    pub files: Vec<SitemapFile>,
    pub named_in_robots: bool,
    /// How many URLs they list.
    pub listed: usize,
    /// How many of those are addresses of whole pages.
    pub pages: usize,
    /// Those on a wrong host, by that host.
    pub wrong_hosts: BTreeMap<String, BadEntries>,
    /// Those that are no absolute URLs.
    pub relative: Option<BadEntries>,
    /// Those that are `http` on a site that is `https`.
    pub plain_http: Option<BadEntries>,
    /// Those on the site's host and outside its base.
    pub outside_base: Option<BadEntries>,
    /// The first `lastmod` that is no date.
    pub bad_date: Option<String>,
    /// Files that were left unread because of a limit or a one-page scan.
    pub unread: usize,
}

/// The entries that have one fault.
pub struct BadEntries {
    pub count: usize,
    pub first: String,
}

impl BadEntries {
    pub fn starting_with(first: &str) -> Self {
        Self {
            count: 0,
            first: first.to_owned(),
        }
    }

    pub fn add(entries: &mut Option<Self>, written: &str) {
        entries
            .get_or_insert_with(|| Self::starting_with(written))
            .count += 1;
    }
}

impl Sitemaps {
    pub fn add_wrong_host(&mut self, url: &Url, written: &str) {
        let host = url.host_str().unwrap_or_default().to_owned();
        self.wrong_hosts
            .entry(host)
            .or_insert_with(|| BadEntries::starting_with(written))
            .count += 1;
    }

    pub fn all_read(&self) -> bool {
        self.unread == 0
            && !self
                .files
                .iter()
                .any(|file| file.fetched.is_unknown() || file.fetched.is_elsewhere())
    }
}

pub struct SitemapFile {
    /// Holds the file's recoverable fault, if it has one.
    pub fetched: Fetched<Option<String>>,
    /// robots.txt or an index names it. Otherwise it was guessed.
    pub advertised: bool,
}

pub struct ApiFile {
    pub fetched: Fetched<Api>,
    /// Those that its references name.
    pub unread_files: Vec<Fetched<()>>,
    pub advertised: bool,
}

pub struct ManifestFile {
    pub protocol: Protocol,
    pub fetched: Fetched<Manifest>,
    pub advertised: bool,
    /// The files that it names, as far as they were read.
    pub files: Vec<Fetched<AgentText>>,
}

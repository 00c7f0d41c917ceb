//! All that was seen of a site: the input of every check.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use url::Url;

use super::Scope;
use super::actions::Played;
use super::host::Host;
use crate::common::expectations::Expectations;
use crate::common::robots_rules::Group;
use crate::common::text::quote;
pub use crate::fetch::{Head, Security};
use crate::parse::html::{Size, ToolForm};
use crate::parse::json_ld::JsonLd;
use crate::parse::link_header::Links;
use crate::parse::linkset::Linkset;
use crate::parse::llms_txt::LlmsTxt;
use crate::parse::manifests::{Manifest, Protocol};
use crate::parse::media_type::MediaType;
use crate::parse::openapi::Api;
use crate::parse::robots::Robots;
use crate::report::Kind;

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
    /// The sampled same-site links of llms.txt.
    pub llms_links: Vec<Fetched<()>>,
    /// It may have more than those.
    pub llms_links_sampled: bool,
    pub apis: Vec<ApiFile>,
    pub manifests: Vec<ManifestFile>,
    /// None without `--probe-agents`.
    pub agent_probes: Option<Vec<AgentProbe>>,
    /// None without `--run-actions`.
    pub actions: Option<Result<Vec<Played>, String>>,
    /// The model's reply to each question. None without a model.
    pub replies: Option<Vec<Result<String, String>>>,
    pub host: Option<Host>,
    pub directory: Option<DirectoryFacts>,
    pub notes: Vec<String>,
}

impl Evidence {
    pub fn html_pages(&self) -> impl Iterator<Item = (&Page, &PageFacts)> {
        self.crawl.pages.iter().filter_map(|page| Some((page, self.facts_of(page)?)))
    }

    /// A catch-all's answer is not the page's own. An empty shell is, since a script fills it in.
    pub fn facts_of<'a>(&self, page: &'a Page) -> Option<&'a PageFacts> {
        page.facts().filter(|facts| !facts.like_control || facts.is_thin() || page.path == self.root.path)
    }

    pub fn page(&self, path: &str) -> Option<&Page> {
        self.crawl.pages.get(self.crawl.pages.binary_search_by(|page| page.path.as_str().cmp(path)).ok()?)
    }

    /// The file of a directory that a page was read from.
    pub fn file_of(&self, page: &str) -> Option<&Path> {
        self.page(page)?.visit.file.as_deref()
    }

    /// The file that the policy says a page is made from.
    pub fn source_of(&self, page: &str) -> Option<String> {
        self.wanted.for_page(page).find_map(|wishes| wishes.source.clone())
    }

    /// Where in a directory the file for a URL would be.
    pub fn file_at(&self, url: &Url) -> Option<PathBuf> {
        let path = self.scope.page_at(url).unwrap_or_else(|| url.path().to_owned());
        Some(self.directory.as_ref()?.path.join(path.trim_start_matches('/')))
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
}

pub struct Root {
    /// Its name among the pages.
    pub path: String,
    pub head: Head,
    pub header_links: Links,
    pub facts: Arc<PageFacts>,
    pub text_bytes: usize,
    pub html_bytes: usize,
}

/// One file, and what came of asking for it.
#[derive(Clone, Debug)]
pub struct Fetched<T> {
    pub url: Url,
    pub state: State<T>,
    pub media: MediaType,
}

#[derive(Clone, Debug)]
pub enum State<T> {
    Found(T),
    /// It is there, and is not what it should be.
    Malformed(String),
    Missing(Missing),
    Unknown(String),
    /// It is on a host that is not contacted.
    Elsewhere,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Missing {
    Status(u16),
    CatchAll,
    Html,
    Empty,
    Login,
    Redirects(String),
    /// The link's own text shows that it leads nowhere.
    BadLink(&'static str),
}

impl<T> Fetched<T> {
    pub fn new(url: Url, state: State<T>) -> Self {
        Self { url, state, media: MediaType::default() }
    }

    pub fn found(&self) -> Option<&T> {
        if let State::Found(value) = &self.state { Some(value) } else { None }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.state, State::Missing(_))
    }

    pub fn is_malformed(&self) -> bool {
        matches!(self.state, State::Malformed(_))
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.state, State::Missing(_) | State::Malformed(_))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.state, State::Unknown(_))
    }

    pub fn is_elsewhere(&self) -> bool {
        matches!(self.state, State::Elsewhere)
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> State<U>) -> Fetched<U> {
        let state = match self.state {
            State::Found(value) => next(value),
            State::Malformed(why) => State::Malformed(why),
            State::Missing(how) => State::Missing(how),
            State::Unknown(why) => State::Unknown(why),
            State::Elsewhere => State::Elsewhere,
        };
        Fetched { url: self.url, state, media: self.media }
    }

    /// A sentence, without its full stop, on what came of the request.
    pub fn describe(&self, scope: &Scope) -> String {
        let name = quote(scope.label(&self.url));
        match &self.state {
            State::Found(_) => format!("{name} is there"),
            State::Malformed(why) => format!("{name} is unreadable: {why}"),
            State::Unknown(why) => format!("{name} could not be read: {why}"),
            State::Elsewhere => format!("{name} leads to another host and was not followed"),
            State::Missing(Missing::Status(status)) => format!("{name} answers {status}"),
            State::Missing(Missing::CatchAll) => format!("{name} is absent: a catch-all answers this path"),
            State::Missing(Missing::Html) => format!("{name} is an HTML page in disguise"),
            State::Missing(Missing::Empty) => format!("{name} is empty"),
            State::Missing(Missing::Login) => format!("{name} leads to a login page"),
            State::Missing(Missing::Redirects(why)) => format!("{name} is broken: {why}"),
            State::Missing(Missing::BadLink(why)) => format!("{name} {why}"),
        }
    }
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
    /// A line that gives a model a role.
    pub role_prompt: Option<String>,
}

pub struct Files {
    pub described_by: Vec<Advert>,
    pub catalog_links: Vec<Advert>,
    pub service_docs: Vec<Advert>,
    pub catalog: Fetched<Linkset>,
    pub markdown_links: Vec<Advert<AgentText>>,
    /// The usual `.md` paths, tried when nothing advertised is there.
    pub markdown_guesses: Vec<Fetched<AgentText>>,
    pub negotiation: Negotiation,
    pub llms_txt: Fetched<(LlmsTxt, AgentText)>,
    /// A robots.txt lies below the base, where no crawler looks.
    pub stray_robots: bool,
}

pub enum Negotiation {
    NotAsked(&'static str),
    NotOffered,
    Unknown(String),
    /// The status that the working page answered with.
    Breaks(u16),
    Offered(Box<Head>),
}

#[derive(Default)]
pub struct Sitemaps {
    pub files: Vec<SitemapFile>,
    pub named_in_robots: bool,
    /// How many URLs they list.
    pub listed: usize,
    /// How many of them are on a wrong host, and the first.
    pub wrong_host: Option<(usize, String)>,
    /// The first that is not an absolute URL.
    pub relative: Option<String>,
    /// Files that were left unread because of a limit or a one-page scan.
    pub unread: usize,
}

impl Sitemaps {
    pub fn all_read(&self) -> bool {
        self.unread == 0 && !self.files.iter().any(|file| file.fetched.is_unknown() || file.fetched.is_elsewhere())
    }
}

pub struct SitemapFile {
    /// Holds the file's recoverable fault, if it has one.
    pub fetched: Fetched<Option<String>>,
    /// robots.txt or an index names it. Otherwise it was guessed.
    pub advertised: bool,
}

pub struct Crawl {
    /// Sorted by path.
    pub pages: Vec<Page>,
    pub discovered: Vec<String>,
    /// Pages that robots.txt keeps this scanner from, and whether a sitemap lists each.
    pub disallowed: Vec<(String, bool)>,
    pub complete: bool,
    pub cut_short: Option<String>,
    /// What each canonical URL that is not its own page's turned out to be, by path.
    pub canonical_targets: std::collections::HashMap<String, Visit>,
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
        Self { status: None, redirected_to: None, file: None, content }
    }

    pub fn facts(&self) -> Option<&PageFacts> {
        if let Content::Html(facts) = &self.content { Some(facts) } else { None }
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

impl Canonical {
    /// A relative canonical is named by its path, so that no preview's host shows.
    pub fn written(&self, scope: &Scope) -> String {
        if self.is_relative { scope.label(&self.url) } else { self.url.to_string() }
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

#[derive(Clone, Debug)]
pub enum HeadingFault {
    Empty { line: u32 },
    Generic { line: u32, text: String },
    Skipped { line: u32, from: u8, to: u8 },
}

#[derive(Clone, Debug)]
pub enum PriceFault {
    Malformed(String),
    NotShown { marked_up: String, shown: Vec<String> },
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

pub struct ApiFile {
    pub fetched: Fetched<Api>,
    pub advertised: bool,
}

pub struct ManifestFile {
    pub protocol: Protocol,
    pub fetched: Fetched<Manifest>,
    pub advertised: bool,
    /// The files that it names, as far as they were read.
    pub files: Vec<Fetched<AgentText>>,
}

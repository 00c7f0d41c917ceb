//! What to request, and in which order. Keeps facts and drops bodies.

pub mod actions;
mod agent_probes;
mod arrival;
mod choice;
mod closing;
mod crawl;
mod evidence;
mod facts;
mod files;
mod frontier;
mod horizon;
mod host;
mod interfaces;
mod leads;
mod production;
mod scope;
mod served;
mod session;
mod sitemaps;
mod standing;
mod strays;
mod test_agent;
mod visit;
mod walls;
mod widening;

pub use evidence::*;
pub use files::{shared_caches_keep, varies_on_accept};
pub use horizon::Horizon;
pub use host::Host;
pub use leads::Leads;
pub use scope::{Scope, same_host};
pub use strays::{Astray, Stray, astray};
pub use test_agent::Model;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use url::Url;

use self::arrival::Arrival;
use self::crawl::Crawler;
use self::served::Served;
use self::session::{Session, page_fingerprint};
use crate::expectations::{Expectations, RuleSet};
use crate::fetch::Fetcher;
use crate::limits::LOCAL_PAGES;
use crate::parse::html::Zone;
use crate::report::{Kind, NotObserved};
use crate::text::quote;
use crate::web::robots_rules::{AgentRules, Rule};
use crate::web::source_path::Changed;

/// Where a directory is mounted while its production URL is not known. It is never requested.
pub const PLACEHOLDER_URL: &str = "https://site.invalid/";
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
    pub probes: Option<actions::Probes>,
    pub model: Option<Model>,
    pub horizon: Option<Arc<Horizon>>,
    pub on_progress: OnProgress,
}

impl Plan {
    fn pages_to_read(&self, is_local_server: bool) -> usize {
        self.max_pages.unwrap_or(match self.kind {
            Kind::Directory => usize::MAX,
            _ if is_local_server && self.wanted.rules > RuleSet::First => LOCAL_PAGES,
            _ => PUBLIC_PAGES,
        })
    }

    fn obeys_robots(&self) -> bool {
        !self.ignore_robots && self.kind != Kind::Directory
    }
}

/// A scan that has its own sample, and can still be widened for a comparison.
pub struct Survey {
    plan: Plan,
    session: Arc<Session>,
    crawler: Crawler,
    root: Root,
    robots: Fetched<crate::parse::robots::Robots>,
    files: Files,
    sitemaps: Sitemaps,
    llms_links: Option<LlmsLinks>,
    apis: Vec<ApiFile>,
    manifests: Vec<ManifestFile>,
}

impl Survey {
    pub async fn begin(fetcher: Fetcher, plan: Plan) -> Result<Self, NotObserved> {
        let (fetcher, scope, typed) = place(fetcher, &plan).await?;
        let Arrival {
            scope,
            response,
            document,
            robots,
            rules,
        } = arrival::wait_and_arrive(&fetcher, &plan, &scope, &typed).await?;
        let (html_bytes, head) = (response.body.len(), response.into_head());
        let is_local_server = plan.kind != Kind::Directory && head.private_address;
        let session = Arc::new(Session::new(
            fetcher,
            scope,
            plan.wanted.clone(),
            rules,
            is_local_server,
        ));

        let (served, one_page) = (Served::new(&head, &document), plan.max_pages == Some(1));
        let linked_sitemaps = served
            .advertised("sitemap", |_| true)
            .into_iter()
            .map(|(url, _)| url)
            .collect();
        let files_then_links = async {
            let files = files::read(&session, &plan, &served).await;
            // A longer scan checks these links last, against the pages that it has fetched anyway.
            let llms_links = if one_page {
                Some(files::check_llms_links(&session, &files.llms_txt, 1, &HashSet::new()).await)
            } else {
                None
            };
            (files, llms_links)
        };
        // Files that lead to further files come first, so that they are in the first round of requests.
        let (control, (sitemaps, listed), (files, llms_links), apis, manifests) = tokio::join!(
            session.control(),
            sitemaps::read(&session, robots.found(), linked_sitemaps, one_page),
            files_then_links,
            interfaces::read_apis(&session, &served, one_page),
            interfaces::read_manifests(&session, &served, robots.found(), one_page),
        );
        let mut robots = robots;
        if matches!(robots.state, State::Missing(Missing::Html)) && control.fingerprint.is_some() {
            robots.state = State::Missing(Missing::CatchAll);
        }

        let path = session
            .scope
            .page_at_path(typed.path())
            .unwrap_or_else(|| "/".into());
        let links = served.page_links(&session.scope);
        let facts = PageFacts {
            links_within_the_site: !links.is_empty(),
            json_ld: document.json_ld.clone(),
            like_control: control
                .fingerprint
                .is_some_and(|control| control == page_fingerprint(&head, &document)),
            mirror: files
                .markdown_links
                .first()
                .map(|link| Box::new(link.target.clone().and_then(|_| State::Found(())))),
            ..PageFacts::of(&served, &path, &session.scope, &plan.wanted)
        };
        let text_bytes = document
            .text
            .joined(|zone| zone != Zone::Hidden)
            .split_whitespace()
            .map(|word| word.len() + 1)
            .sum::<usize>()
            .saturating_sub(1);
        let header_links = served.header_links;
        let root = Root {
            path,
            head,
            header_links,
            facts: Arc::new(facts),
            text_bytes,
            html_bytes,
        };

        let mut crawler = Crawler::new(session.clone(), &plan, plan.pages_to_read(is_local_server));
        crawler
            .sample(
                &root.path,
                crawl::root_visit(&session, &root, links),
                listed,
            )
            .await;
        crawler.find_standing();
        Ok(Self {
            plan,
            session,
            crawler,
            root,
            robots,
            files,
            sitemaps,
            llms_links,
            apis,
            manifests,
        })
    }

    pub fn made_up_path(&self) -> String {
        self.session.made_up_path.clone()
    }

    pub fn production(&self) -> Option<&Url> {
        self.session.scope.production.as_ref()
    }

    /// Makes two scans that are under way look at the same things.
    pub async fn align_with(&mut self, baseline: &mut Self) {
        /// A public baseline is not asked for every page of a large build: this many times its own sample is enough.
        const SAMPLES: usize = 10;
        let (own, old) = (&mut self.crawler, &mut baseline.crawler);
        old.visit_new(&own.discovered()).await;
        own.follow(old.leads()).await;
        let mut visited = own.visited_by_interest();
        visited.truncate(old.max_pages.saturating_mul(SAMPLES));
        old.revisit(&visited).await;
        old.add_standing(own.redirect_sources().into_iter().collect());
    }

    pub async fn follow(&mut self, leads: Leads) {
        self.crawler.follow(leads).await;
    }

    pub async fn finish(self) -> Evidence {
        let Self {
            plan,
            session,
            crawler,
            root,
            robots,
            files,
            sitemaps,
            llms_links,
            apis,
            manifests,
        } = self;
        let max_pages = crawler.max_pages;
        let mut crawl = crawler.finish().await;
        crawl.complete &= sitemaps.all_read();
        let llms_links = match llms_links {
            Some(links) => links,
            None => {
                files::check_llms_links(
                    &session,
                    &files.llms_txt,
                    max_pages,
                    &urls_seen_working(&session, &crawl),
                )
                .await
            }
        };
        let groups = robots.found().map_or(&[][..], |robots| &robots.groups);
        let is_hidden = AgentRules::new(groups, "*")
            .deciding(root.head.url.path())
            .is_some_and(Rule::is_blanket);
        let robots_deferred = plan.wanted.hidden_by_robots && is_hidden;
        let agent_probes = match plan.probe_agents && plan.kind != Kind::Directory {
            true => Some(
                agent_probes::probe(
                    &session,
                    &root.head.url,
                    if robots_deferred { &[] } else { groups },
                )
                .await,
            ),
            false => None,
        };
        let replies = match &plan.model {
            Some(model) => Some(test_agent::ask_all(&session, model, &crawl).await),
            None => None,
        };
        let actions = match &plan.probes {
            Some(_) if session.scope.base.origin() != plan.url.origin() => Some(Err(
                "the root redirects to another origin, and probes go only to the one that is named"
                    .into(),
            )),
            Some(probes) => Some(Ok(actions::play_all(&session, probes).await)),
            None => None,
        };
        if session.fetcher.deadline_reached() {
            crawl.cut_short = Some(DEADLINE_NOTE.into());
        }
        let directory = session.fetcher.served_directory();
        Evidence {
            kind: plan.kind,
            scope: session.scope.clone(),
            wanted: plan.wanted,
            robots,
            robots_deferred,
            control: session.control().await.answer.clone(),
            files,
            sitemaps,
            crawl,

            llms_links,
            apis,
            manifests,
            agent_probes,
            actions,
            replies,
            host: directory.map_or_else(
                || Host::from_headers(&root.head),
                |directory| Host::from_files(directory, &session.scope.base),
            ),
            directory: directory.map(|directory| DirectoryFacts {
                path: directory.path.clone(),
                host_files: directory.host_files.clone(),
                has_functions: directory.has_functions,
            }),
            notes: notes(&session, plan.kind),
            root,
        }
    }
}

/// Mounts a directory at its production URL, and returns the scope and the URL to start from.
async fn place(fetcher: Fetcher, plan: &Plan) -> Result<(Fetcher, Scope, Url), NotObserved> {
    let base = plan.url.join(".").unwrap_or_else(|_| plan.url.clone());
    let mut scope = Scope {
        base,
        production: plan.wanted.production_url.clone(),
        inferred: false,
        also_fetch: plan.also_fetch.clone(),
    };
    if plan.kind != Kind::Directory {
        return Ok((fetcher, scope, plan.url.clone()));
    }
    scope.also_fetch.clear();
    if scope.production.is_none() {
        let robots = arrival::read_robots(&fetcher, plan, &scope).await?;
        scope.production = production::infer_for_directory(&fetcher, &scope, robots.found()).await;
        scope.inferred = scope.production.is_some();
    }
    let mount = scope.production.clone().unwrap_or(scope.base);
    Ok((
        fetcher.mounted_at(&mount),
        Scope {
            base: mount.clone(),
            ..scope
        },
        mount,
    ))
}

fn urls_seen_working(session: &Session, crawl: &Crawl) -> HashSet<Url> {
    let real = crawl
        .pages
        .iter()
        .filter_map(|page| Some((page, page.facts().filter(|facts| !facts.like_control)?)));
    let urls = real.flat_map(|(page, facts)| {
        let mirror = facts
            .mirror
            .as_ref()
            .filter(|mirror| mirror.found().is_some())
            .map(|mirror| mirror.url.clone());
        mirror.into_iter().chain([session.scope.url_of(&page.path)])
    });
    urls.collect()
}

fn notes(session: &Session, kind: Kind) -> Vec<String> {
    let production = match &session.scope.production {
        Some(url) if session.scope.inferred => {
            Some(format!("Production is inferred to be {}; set `production_url` to be sure.", quote(url)))
        }
        None if kind != Kind::Production => {
            Some("No production URL is set, and none could be inferred from the root's canonical or the sitemap.".into())
        }
        _ => None,
    };
    let skipped = session
        .fetcher
        .served_directory()
        .into_iter()
        .flat_map(|directory| &directory.rules.skipped);
    production
        .into_iter()
        .chain(skipped.take(10).map(|rule| format!("{rule}.")))
        .collect()
}

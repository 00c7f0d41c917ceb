//! One scan from its root to its evidence, in the steps between which a comparison can widen it.

use std::sync::Arc;

use url::Url;

use super::apis::{actions, calls, descriptions, mcp, oauth};
use super::evidence::*;
use super::links::sample;
use super::markdown::mirror_patterns::{Hints, MirrorPatterns};
use super::markdown::mirrors::{self};
use super::markdown::{copies, llms, negotiation};
use super::pages::crawler::{self, Crawler};
use super::pages::served_page::Served;
use super::pages::sitemaps;
use super::pages::visit::Visited;
use super::root::start::{self, Opened};
use super::root::{advertised_files, agent_probes, request};
use super::session::Session;
use super::{DEADLINE_NOTE, KnownUrls, Plan, Viewer, inventories, test_agent};
use crate::crawl::pages::response::{Parsed, Unfinished};
use crate::expectations::requests::Callee;
use crate::fetch::{Directory, Fetcher, compute};
use crate::hosts::server_code;
use crate::hosts::{Hosting, Platform, Remark, RemarkKind};
use crate::parse::html::{Document, Zone};
use crate::parse::manifests::Protocol;
use crate::snapshot::{Kind, NotObserved};
use crate::util::text::quote;
use crate::web::robots_rules::{AgentRules, Rule};

/// A scan that has its own sample, and can still be widened for a comparison.
pub struct SiteCrawl {
    plan: Plan,
    session: Arc<Session>,
    crawler: Crawler,
    root: Root,
    robots: Fetched<crate::parse::robots::Robots>,
    files: Files,
    sitemaps: Sitemaps,
    llms_links: Option<LinkSample>,
    llms: Llms,
    apis: Vec<ApiFile>,
    manifests: Vec<ManifestFile>,
    /// The paths of the baseline's MCP endpoints.
    former_endpoints: Vec<String>,
    former_inventories: Vec<String>,
}

impl SiteCrawl {
    pub async fn begin(fetcher: Fetcher, plan: Plan) -> Result<Self, NotObserved> {
        let Opened {
            session,
            path,
            head,
            document,
            mut robots,
        } = start::open(fetcher, &plan).await?;
        let (served, one_page) = (Served::new(&head, &document), plan.max_pages == Some(1));
        let linked_sitemaps = served
            .advertised("sitemap", |_| true)
            .into_iter()
            .map(|(url, _)| url)
            .collect();
        // Files that lead to further files come first, so that they are in the first round of requests.
        let (control, (sitemaps, listed), (files, llms_links, llms), negotiated, apis, manifests) = tokio::join!(
            session.control(),
            sitemaps::read(&session, robots.found(), linked_sitemaps, one_page),
            files_and_what_they_name(&session, &served, one_page),
            negotiation::of_root(&session, &head),
            descriptions::read_apis(&session, &served, one_page),
            descriptions::read_manifests(&session, &served, robots.found(), one_page),
        );
        if matches!(robots.state, State::Missing(Missing::Html)) && control.fingerprint.is_some() {
            robots.state = State::Missing(Missing::CatchAll);
        }

        let (header_links, text_bytes, json_ld) = (
            served.header_links,
            text_bytes(&document),
            document.json_ld.clone(),
        );
        let mut page = Unfinished::of(&session, &head, document, &path, control.fingerprint);
        page.text.is_home = true;
        let guessed = files
            .markdown_guesses
            .iter()
            .find(|file| file.found().is_some() || file.is_unknown());
        let hints = Hints {
            named: guessed.map(|file| file.url.clone()),
            ..Hints::default()
        };
        let fetched = mirrors::fetch(
            &session,
            mirrors::candidates(page.text.advertised.as_ref(), &head.url, &hints),
            true,
        )
        .await;
        let shared = session.clone();
        let Parsed {
            facts,
            links,
            mirror_links,
            ..
        } = *compute(move || page.finish(&shared, fetched, negotiated)).await;
        let mut mirror_patterns = MirrorPatterns::new(
            &session.scope,
            links_of_llms_txt(&session, &files).chain(links_of_indexes(&session, &llms)),
        );
        mirror_patterns.learn_negotiation(&facts.negotiation);
        let root = Root {
            path,
            head,
            header_links,
            facts: Arc::new(facts),
            json_ld,
            text_bytes,
        };
        let mut crawler = Crawler::new(
            session.clone(),
            &plan,
            plan.pages_to_read(session.local),
            mirror_patterns,
        );

        let visited = Visited {
            visit: crawler::root_visit(&session, &root),
            links: Arc::new(links),
            mirror_links,
        };
        crawler.sample(&root.path, visited, listed).await;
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
            llms,
            apis,
            manifests,
            former_endpoints: Vec::new(),
            former_inventories: Vec::new(),
        })
    }

    /// For asking again once the scan has ended.
    pub fn viewer(&self) -> Viewer {
        Viewer(self.session.clone())
    }

    /// The pages that it knows of, and has not found broken.
    pub fn working_pages(&self) -> Vec<String> {
        let entries = self.crawler.frontier.entries.iter();
        entries
            .filter(|entry| entry.visit().is_none_or(|visit| visit.facts().is_some()))
            .map(|entry| entry.path.clone())
            .collect()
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
        baseline.crawler.visit_new(&self.crawler.discovered()).await;
        let bundles = baseline
            .llms
            .bundles
            .iter()
            .filter(|file| file.found().is_some());
        let bundles = bundles
            .filter_map(|file| baseline.session.scope.page_at(&file.url))
            .collect();
        self.follow(KnownUrls {
            bundles,
            mcp_endpoints: mcp::paths(
                &baseline.session,
                baseline.plan.extras.probe_mcp.as_ref(),
                &baseline.manifests,
            )
            .0,
            ..baseline.crawler.known_urls()
        })
        .await;
        let (own, old) = (&mut self.crawler, &mut baseline.crawler);
        let mut visited = own.visited_by_interest();
        visited.truncate(old.max_pages.saturating_mul(SAMPLES));
        old.revisit(&visited).await;
        old.add_standing(own.redirect_sources().into_iter().collect());
    }

    pub async fn follow(&mut self, known_urls: KnownUrls) {
        self.crawler.was_widened |= !known_urls.mcp_endpoints.is_empty();
        self.former_endpoints
            .extend(known_urls.mcp_endpoints.iter().cloned());
        let known = self.llms.bundles.len();
        self.llms
            .add(
                &self.session,
                &self.files.llms_txt.url,
                known_urls.bundles.iter().cloned(),
            )
            .await;
        self.former_inventories
            .extend(known_urls.inventories.iter().cloned());
        self.crawler.was_widened |= self.llms.bundles.len() > known;
        self.crawler.follow(known_urls).await;
    }

    pub async fn finish(self) -> Result<Evidence, NotObserved> {
        let Self {
            plan,
            session,
            crawler,
            root,
            robots,
            files,
            sitemaps,
            llms_links,
            mut llms,
            apis,
            mut manifests,
            former_endpoints,
            former_inventories,
        } = self;
        let (max_pages, trees) = (crawler.max_pages, crawler.trees());
        let of_trees = trees
            .paths()
            .into_iter()
            .flat_map(|tree| ["llms.txt", "llms-full.txt"].map(|file| format!("{tree}{file}")));
        let former_indexes = crawler
            .former_trees
            .iter()
            .map(|tree| format!("{tree}llms.txt"));
        let formerly_served: Vec<String> = former_indexes
            .chain(former_inventories.iter().cloned())
            .collect();
        let places = inventories::places(&crawler, &trees)
            .into_iter()
            .chain(former_inventories);
        let ((), inventories) = tokio::join!(
            llms.add(&session, &files.llms_txt.url, of_trees),
            inventories::read(&session, places.filter(|_| max_pages > 1).collect()),
        );

        let llms_links = match llms_links {
            Some(links) => links,
            None => {
                crawler
                    .check_listed_links(links_of_llms_txt(&session, &files))
                    .await
            }
        };
        llms.links = crawler
            .check_listed_links(links_of_indexes(&session, &llms))
            .await;
        let mut crawl = crawler.finish(trees).await;
        let missing = llms
            .indexes
            .iter()
            .filter(|file| file.is_missing())
            .map(|file| &file.url);
        let missing = missing.chain(
            inventories
                .iter()
                .filter(|file| file.is_missing())
                .map(|file| &file.url),
        );
        crawl.gone.extend(
            missing
                .filter_map(|url| session.scope.page_at(url))
                .filter(|path| formerly_served.contains(path)),
        );
        crawl.gone.sort_unstable();
        let texts = texts_to_compare(&files, &llms, &manifests)
            .filter(|_| max_pages > 1)
            .collect();
        let copies = copies::compare_all(&session, &crawl, texts, max_pages).await;
        crawl.complete &= sitemaps.all_read();
        let groups = robots.found().map_or(&[][..], |robots| &robots.groups);
        let is_hidden = AgentRules::new(groups, "*")
            .deciding(root.head.url.path())
            .is_some_and(Rule::is_blanket);
        let robots_deferred = plan.wanted.hidden_by_robots && is_hidden;
        let agent_probes = match plan.extras.probe_agents && plan.kind != Kind::Directory {
            true => Some(
                agent_probes::probe(
                    &session,
                    &root.head.url,
                    root.text_bytes,
                    if robots_deferred { &[] } else { groups },
                )
                .await,
            ),
            false => None,
        };
        let (mcp, calls) =
            what_agents_call(&session, &plan, &apis, &mut manifests, former_endpoints).await;
        if let Some(text) = plan
            .extras
            .wait_for
            .as_ref()
            .filter(|_| !session.fetcher.deadline_reached())
        {
            request::ensure_still_fresh(&session, &root.head.url, text).await?;
        }
        let replies = match &plan.extras.model {
            Some(model) => Some(test_agent::ask_all(&session, model, &crawl).await),
            None => None,
        };
        let actions = match &plan.extras.probes {
            Some(_) if session.scope.base.origin() != plan.url.origin() => Some(Err(
                "the root redirects to another origin, and probes go only to the one that is named"
                    .into(),
            )),
            Some(probes) => Some(Ok(actions::play_all(&session, probes).await)),
            None => None,
        };
        if session.fetcher.take_outage(&session.scope.base) {
            crawl.cut_short = Some(crate::fetch::DOWN_NOTE.into());
        }
        if session.fetcher.deadline_reached() {
            crawl.cut_short = Some(DEADLINE_NOTE.into());
        }
        let notes = [notes(&session, plan.kind), notes_on_probes(&plan, &mcp)].concat();
        let directory = session.fetcher.served_directory();
        Ok(Evidence {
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
            llms,
            copies,
            inventories,
            apis,
            manifests,
            mcp,
            calls,
            agent_probes,
            actions,
            replies,
            host: directory.map_or_else(
                || Platform::from_headers(&root.head.headers),
                |directory| {
                    directory
                        .hosting
                        .platform(&directory.folders, &session.scope.base)
                },
            ),
            directory: directory.map(|directory| facts_of(directory)),
            beyond_limits: session.beyond_limits(),
            notes,
            probes_skipped: plan.extras.probes_skipped,
            root,
        })
    }
}

/// A scan of one page keeps to its few round trips, unless more is asked for. A directory has only files to show.
async fn what_agents_call(
    session: &Session,
    plan: &Plan,
    apis: &[ApiFile],
    manifests: &mut Vec<ManifestFile>,
    former_endpoints: Vec<String>,
) -> (mcp::Mcp, Vec<calls::Called>) {
    let (is_served, looks) = (
        plan.kind != Kind::Directory,
        plan.max_pages != Some(1) || plan.extras.probe_mcp.is_some(),
    );
    let (mut found, mut called) = Default::default();
    if is_served && looks {
        (found, called) = Box::pin(mcp::look(
            session,
            plan.extras.probe_mcp.as_ref(),
            manifests,
            former_endpoints,
        ))
        .await;
    }
    if looks {
        descriptions::add_cards_of_endpoints(session, &found, manifests).await;
        oauth::follow(session, &found, manifests).await;
    }
    if is_served {
        Vec::extend(&mut called, calls::over_http(session, apis).await);
    }
    (found, called)
}

/// A longer scan checks the links of llms.txt last, against the pages that it has fetched anyway.
async fn files_and_what_they_name(
    session: &Session,
    root: &Served<'_>,
    one_page: bool,
) -> (Files, Option<LinkSample>, Llms) {
    let files = advertised_files::read(session, root).await;
    if one_page {
        let links = sample::check(session, links_of_llms_txt(session, &files), 1, |_| false).await;
        return (files, Some(links), Llms::default());
    }
    let llms = llms::read_tree(session, &files.llms_txt).await;
    (files, None, llms)
}

fn texts_to_compare<'a>(
    files: &'a Files,
    llms: &'a Llms,
    manifests: &'a [ManifestFile],
) -> impl Iterator<Item = copies::Unread<'a>> {
    let unread = |url, text: &'a Vec<_>, kind| copies::Unread { url, text, kind };
    let root = files
        .llms_txt
        .found()
        .map(|(_, file)| unread(&files.llms_txt.url, &file.text, copies::Kind::Index));
    let others = llms.texts.iter().map(move |(url, text)| {
        let is_a_bundle = llms.bundles.iter().any(|bundle| bundle.url == *url);
        unread(
            url,
            text,
            if is_a_bundle {
                copies::Kind::Bundle
            } else {
                copies::Kind::Index
            },
        )
    });
    let skills = manifests
        .iter()
        .filter(|manifest| manifest.protocol == Protocol::Skills)
        .flat_map(|manifest| &manifest.files);
    let skills = skills
        .filter_map(move |file| Some(unread(&file.url, &file.found()?.text, copies::Kind::Skill)));
    root.into_iter().chain(others).chain(skills)
}

fn links_of_llms_txt<'a>(session: &'a Session, files: &'a Files) -> impl Iterator<Item = Url> + 'a {
    let file = &files.llms_txt;
    file.found()
        .into_iter()
        .flat_map(|(index, _)| llms::own_links(session, &file.url, index))
}

fn links_of_indexes<'a>(session: &'a Session, llms: &'a Llms) -> impl Iterator<Item = Url> + 'a {
    llms.indexes
        .iter()
        .filter_map(|file| Some(llms::own_links(session, &file.url, file.found()?)))
        .flatten()
}

fn notes_on_probes(plan: &Plan, mcp: &mcp::Mcp) -> Vec<String> {
    let calls_a_tool = plan
        .wanted
        .calls
        .iter()
        .any(|call| matches!(call.callee, Callee::Tool { .. }));
    let hint = match (mcp.was_probed, mcp.endpoints.first()) {
        (false, _) if calls_a_tool => {
            Some("A `[[call]]` names a tool, and tools are called only with `--probe-mcp`.".into())
        }
        (false, _) => mcp.unprobed_path().map(|path| {
            format!(
                "The site has an MCP server at {}. `--probe-mcp` guards its tools.",
                quote(path)
            )
        }),
        (true, None) if mcp.has_others => Some(
            "The MCP server was not probed: it is on another host, or has the old SSE transport."
                .into(),
        ),
        _ => None,
    };
    plan.extras
        .probes_skipped
        .iter()
        .cloned()
        .chain(hint)
        .collect()
}

pub(super) fn text_bytes(document: &Document) -> usize {
    let visible = document.text.joined(|zone| zone != Zone::Hidden);
    visible
        .split_whitespace()
        .map(|word| word.len() + 1)
        .sum::<usize>()
        .saturating_sub(1)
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
    let directory = session.fetcher.served_directory();
    let links_out = directory.and_then(|directory| directory.links_out());
    let hosting = directory.map(|directory| &directory.hosting);
    let remarks = hosting.into_iter().flat_map(|hosting| {
        hosting
            .remarks
            .iter()
            .filter(|remark| !is_a_finding(hosting, remark))
    });
    production
        .into_iter()
        .chain(links_out.map(|links| format!("{links}.")))
        .chain(
            remarks
                .take(10)
                .map(|remark| format!("{}.", remark.sentence())),
        )
        .collect()
}

/// What the stand-in for a host cannot read may be sound on the real one.
fn is_a_finding(hosting: &Hosting, remark: &Remark) -> bool {
    hosting.host.is_some() && remark.kind != RemarkKind::Note
}

fn facts_of(directory: &Directory) -> DirectoryFacts {
    let hosting = &directory.hosting;
    let runs_code = hosting.host.is_none_or(|host| host.id() != "github-pages");
    DirectoryFacts {
        path: directory.path().to_owned(),
        host_files: hosting.files.clone(),
        has_functions: hosting.server.has_functions()
            || runs_code && server_code::exists(&directory.folders),
        headers_in_code: if runs_code {
            server_code::named_headers(&directory.folders)
        } else {
            Vec::new()
        },
        is_host_named: hosting.host.is_some(),
        guesses_spellings: hosting.server.guesses_spellings(),
        remarks: hosting
            .remarks
            .iter()
            .filter(|remark| is_a_finding(hosting, remark))
            .cloned()
            .collect(),
    }
}

//! The crawl: which pages are requested, in rounds, so that the order of answers changes nothing.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};

use super::frontier::{Frontier, Progress, ROOT};
use super::queries::Queries;
use super::selection::PageSelection;
use super::visit::{PageRequest, Purpose, Visited, visit};
use crate::crawl::evidence::{Content, Visit};
use crate::crawl::links::sample::Referrers;
use crate::crawl::markdown::mirror_patterns::{Hints, MirrorPatterns};
use crate::crawl::session::Session;
use crate::crawl::{OnProgress, Plan};
use crate::fetch::joined;
use crate::snapshot::Kind;
use crate::util::limits::{LINK_DEPTH, UNLISTED_PAGES};
use crate::web::page_path::extension;
use crate::web::sample::by_size;

/// Pages under way at once. Results are taken in order, so this is also how far a slow page lets the rest run ahead.
const WINDOW: usize = 64;

pub struct Crawler {
    pub session: Arc<Session>,
    pub frontier: Frontier,
    pub selection: PageSelection,
    pub queries: Queries,
    pub mirror_patterns: MirrorPatterns,
    /// The paths that mirrors link to.
    pub mirror_links: Referrers<String>,
    pub max_pages: usize,
    /// No flag or policy set `max_pages`.
    has_the_default_limit: bool,
    visited: usize,
    unlisted: usize,
    pub unsampled: usize,
    pub cut_short: Option<String>,
    /// The sources of redirects that no link need lead to.
    pub standing: BTreeSet<String>,
    /// The baseline's mirrors of pages that have left, or that now name another.
    pub old_mirrors: Vec<String>,
    /// How the baseline wrote the paths of pages that are now written otherwise.
    pub old_spellings: Vec<String>,
    /// The baseline's versions and languages.
    pub former_trees: Vec<String>,
    /// The paths of a directory's HTML files, sorted.
    pub html_files: Vec<String>,
    pub was_widened: bool,
    on_progress: OnProgress,
}

impl Crawler {
    pub fn new(
        session: Arc<Session>,
        plan: &Plan,
        max_pages: usize,
        mirror_patterns: MirrorPatterns,
    ) -> Self {
        Self {
            mirror_patterns,
            mirror_links: Referrers::default(),
            frontier: Frontier::new(session.clone(), plan),
            selection: PageSelection {
                changed: plan.changed.clone(),
            },
            former_trees: Vec::new(),
            queries: Queries::default(),
            html_files: session
                .fetcher
                .served_directory()
                .map(|directory| directory.html_paths())
                .unwrap_or_default(),
            session,
            max_pages,
            has_the_default_limit: plan.max_pages.is_none() && max_pages != usize::MAX,
            visited: 0,
            unlisted: 0,
            unsampled: 0,
            cut_short: None,
            standing: BTreeSet::new(),
            old_mirrors: Vec::new(),
            old_spellings: Vec::new(),
            was_widened: false,
            on_progress: plan.on_progress.clone(),
        }
    }

    /// Takes the root, the key pages, and then the stable sample of what they and the sitemaps name.
    pub async fn sample(
        &mut self,
        root: &str,
        root_visit: Visited,
        listed: Vec<(String, Arc<str>)>,
    ) {
        let session = self.session.clone();
        let root = self.frontier.add_key_page(root);
        // A sitemap's spelling of a key page is more likely to be served than the policy's.
        listed
            .into_iter()
            .for_each(|(path, origin)| self.frontier.add_listed(path, origin));
        self.record(root, root_visit);
        let keys: BTreeSet<usize> = session
            .wanted
            .key_pages()
            .map(|path| self.frontier.add_key_page(path))
            .collect();
        self.visit_all(
            keys.into_iter()
                .filter(|&index| self.frontier.entries[index].visit().is_none())
                .collect(),
            false,
        )
        .await;

        self.visit_waiting().await;
        self.follow_queries().await;
        self.enter_unlinked_trees().await;
    }

    /// Follows links, round by round.
    pub async fn visit_waiting(&mut self) {
        for _ in 0..LINK_DEPTH {
            let round = self.selection.round(
                &self.frontier,
                ROOT,
                self.max_pages.saturating_sub(self.visited),
            );
            if round.is_empty() || self.cut_short.is_some() {
                self.unsampled = self.frontier.waiting().count();
                return;
            }
            self.visit_all(round, false).await;
        }
        // Nobody asked for every page, so an endless calendar makes this a sample and no failure.
        if self.has_the_default_limit {
            self.unsampled = self.frontier.waiting().count();
            return;
        }
        self.cut_short = Some(format!(
            "links lead deeper than the limit of {LINK_DEPTH}; `exclude` the generated pages, or list real ones in a sitemap"
        ));
    }

    pub fn discovered(&self) -> Vec<String> {
        self.frontier
            .entries
            .iter()
            .filter(|entry| entry.is_named())
            .map(|entry| entry.path.clone())
            .collect()
    }

    pub async fn visit_all(&mut self, indexes: Vec<usize>, extra: bool) {
        self.was_widened |= extra && !indexes.is_empty();
        (self.on_progress)(0, indexes.len());
        let mut scouted = if extra {
            HashMap::new()
        } else {
            self.scout(&indexes).await
        };
        let rest = indexes.iter().filter(|index| !scouted.contains_key(index));
        let page_requests = rest.map(|&index| {
            self.page_request(
                index,
                self.mirror_patterns
                    .for_page(&self.frontier.entries[index].path),
            )
        });
        let mut results = std::pin::pin!(visits(self.session.clone(), page_requests.collect()));
        for index in indexes {
            let visited = match scouted.remove(&index) {
                Some(visited) => Some(visited),
                None => results.next().await,
            };
            let Some(visited) = visited else { break };
            if self.session.fetcher.deadline_reached()
                && matches!(visited.visit.content, Content::Unknown(_))
            {
                self.cut_short = Some(crate::crawl::DEADLINE_NOTE.into());
                return;
            }
            self.frontier.entries[index].extra = extra;
            self.record(index, visited);
            (self.on_progress)(1, 0);
            if self.unlisted > UNLISTED_PAGES && self.session.fetcher.served_directory().is_none() {
                self.cut_short = Some(format!(
                    "links lead to more than the limit of {UNLISTED_PAGES} pages that no sitemap lists; `exclude` the generated ones, or set `--max-pages`"
                ));
                return;
            }
        }
    }

    fn page_request(&self, index: usize, hints: Hints) -> PageRequest {
        let entry = &self.frontier.entries[index];
        PageRequest {
            path: entry.path.clone(),
            query: None,
            purpose: if entry.is_key {
                Purpose::KeyPage
            } else {
                Purpose::Page
            },
            hints,
        }
    }

    /// Visits a few pages of a round ahead of the rest, one from each large section, to learn where their Markdown is.
    async fn scout(&mut self, round: &[usize]) -> HashMap<usize, Visited> {
        let wanted = self
            .mirror_patterns
            .scouts_wanted(self.session.kind == Kind::Directory);
        let entries = &self.frontier.entries;
        let may_be_a_page = |&(path, index): &(&str, usize)| {
            entries[index].listed_as.is_some() || matches!(&*extension(path), "" | "html" | "htm")
        };
        let pages = round
            .iter()
            .map(|&index| (entries[index].path.as_str(), index))
            .filter(may_be_a_page);
        let scouts = if wanted == 0 {
            Vec::new()
        } else {
            by_size(pages, wanted)
        };
        let (mut page_requests, mut tried) = (Vec::new(), Vec::new());
        for &index in &scouts {
            let hints = self
                .mirror_patterns
                .for_scout(&self.frontier.entries[index].path);
            tried.push(hints.clone());
            page_requests.push(self.page_request(index, hints));
        }
        let results: Vec<Visited> = visits(self.session.clone(), page_requests).collect().await;
        for (&index, Visited { visit, .. }) in scouts.iter().zip(&results) {
            if let Some(facts) = visit.facts() {
                let path = visit
                    .redirected_to
                    .as_ref()
                    .unwrap_or(&self.frontier.entries[index].path);
                self.mirror_patterns
                    .learn(&self.session.scope.url_of(path), facts);
            }
        }
        // One that did not try what another has found is visited again, with the rest.
        let is_done = |(_, visited): &(usize, Visited), tried: &Hints| {
            visited
                .visit
                .facts()
                .is_none_or(|facts| facts.markdown.is_some())
                || self.mirror_patterns.are_all_in(tried)
        };
        let scouted = scouts.into_iter().zip(results).zip(tried);
        scouted
            .filter(|(result, tried)| is_done(result, tried))
            .map(|(result, _)| result)
            .collect()
    }

    /// Reads pages once more, with what the baseline knew of their Markdown.
    pub async fn visit_again(&mut self, pages: Vec<(usize, Hints)>) {
        self.was_widened |= !pages.is_empty();
        let page_requests = pages
            .iter()
            .map(|(index, hints)| self.page_request(*index, hints.clone()))
            .collect();
        let results: Vec<Visited> = visits(self.session.clone(), page_requests).collect().await;
        for ((index, _), visited) in pages.into_iter().zip(results) {
            visited
                .mirror_links
                .into_iter()
                .for_each(|path| self.mirror_links.add(path, index));
            self.frontier.entries[index].progress = Progress::Visited(visited.visit);
        }
    }

    /// Asks for paths that are not crawled, and gives each with its answer.
    pub async fn look_up(&self, paths: Vec<String>) -> Vec<(String, Visit)> {
        let answers: Vec<Visit> = self
            .answers(&paths)
            .map(|answer| answer.visit)
            .collect()
            .await;
        paths.into_iter().zip(answers).collect()
    }

    pub async fn look_up_with_links(&self, paths: Vec<String>) -> Vec<(String, Visited)> {
        let answers: Vec<Visited> = self.answers(&paths).collect().await;
        paths.into_iter().zip(answers).collect()
    }

    fn answers(&self, paths: &[String]) -> impl Stream<Item = Visited> + use<> {
        let request = |path: &String| PageRequest {
            path: path.clone(),
            query: None,
            purpose: Purpose::Verify,
            hints: Hints::default(),
        };
        visits(self.session.clone(), paths.iter().map(request).collect())
    }

    fn record(&mut self, index: usize, visited: Visited) {
        let Visited {
            mut visit,
            links,
            mirror_links,
        } = visited;
        mirror_links
            .into_iter()
            .for_each(|path| self.mirror_links.add(path, index));
        let entry = &self.frontier.entries[index];
        // An endpoint is not a page, unless the site says that it is one.
        if visit.is_an_endpoint() && !entry.is_key && entry.listed_as.is_none() {
            visit.content = Content::File;
        }
        let stands_for = visit
            .redirected_to
            .as_deref()
            .filter(|to| to.starts_with('/') && visit.facts().is_some());
        if let Some(alias) = stands_for
            .and_then(|to| self.frontier.admit(to))
            .filter(|&alias| alias != index && !self.frontier.entries[alias].is_key)
        {
            self.frontier.entries[alias].progress = Progress::Alias;
        }
        self.visited += 1;
        self.unlisted += usize::from(self.frontier.entries[index].listed_as.is_none());
        // Where a page that only a baseline names now redirects, as to an error page, is no discovery of the site's.
        let is_left_behind =
            !self.frontier.entries[index].is_named() && matches!(visit.content, Content::Redirect);
        let entry = &mut self.frontier.entries[index];
        entry.progress = Progress::Visited(visit);
        if !entry.may_be_dead() {
            entry.linkers = Vec::new();
        }
        if !is_left_behind {
            self.frontier.add_links(index, &links);
            self.queries.add(index, &links);
        }
    }
}

/// Visits pages concurrently, and yields the results in the order of the requests.
fn visits(session: Arc<Session>, page_requests: Vec<PageRequest>) -> impl Stream<Item = Visited> {
    stream::iter(page_requests)
        .map(move |page_request| joined(tokio::spawn(visit(session.clone(), page_request))))
        .buffered(WINDOW)
}

/// The root as a visited page.
pub fn root_visit(session: &Session, root: &crate::crawl::Root) -> Visit {
    let redirected_to = root
        .head
        .hops
        .iter()
        .any(|(url, _)| url.path() != root.head.url.path())
        .then(|| session.scope.page_at(&root.head.url))
        .flatten();
    let redirected_to = redirected_to.filter(|landed| *landed != root.path);
    Visit {
        status: Some(root.head.status),
        redirected_to,
        via_stub: false,
        file: root.head.file.clone(),
        content: Content::Html(root.facts.clone()),
        parse_result: Default::default(),
    }
}

//! The crawl: which pages are requested, in rounds, so that the order of answers changes nothing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};

use super::evidence::{Content, Crawl, Linkers, Page, Visit};
use super::frontier::{Frontier, Progress};
use super::served::PageLink;
use super::session::Session;
use super::visit::{Purpose, Visited, visit};
use super::{OnProgress, Plan};
use crate::fetch::joined;
use crate::limits::{DISCOVERED_PAGES, LINK_DEPTH, LINKERS_TOLD_APART, UNLISTED_PAGES};
use crate::web::page_path;

/// Pages under way at once. Results are taken in order, so this is also how far a slow page lets the rest run ahead.
const WINDOW: usize = 64;

pub struct Crawler {
    session: Arc<Session>,
    pub frontier: Frontier,
    max_pages: usize,
    visited: usize,
    unlisted: usize,
    unsampled: usize,
    cut_short: Option<String>,
    on_progress: OnProgress,
}

impl Crawler {
    pub fn new(session: Arc<Session>, plan: &Plan) -> Self {
        let (max_pages, on_progress) = (plan.max_pages, plan.on_progress.clone());
        Self {
            frontier: Frontier::new(session.clone(), plan.horizon.clone()),
            session,
            max_pages,
            visited: 0,
            unlisted: 0,
            unsampled: 0,
            cut_short: None,
            on_progress,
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

        for _ in 0..LINK_DEPTH {
            let round = page_path::sample(
                self.frontier.waiting(),
                self.max_pages.saturating_sub(self.visited),
            );
            if round.is_empty() || self.cut_short.is_some() {
                self.unsampled = self.frontier.waiting().count();
                return;
            }
            self.visit_all(round, false).await;
        }
        self.cut_short = Some(format!(
            "links lead deeper than the limit of {LINK_DEPTH}; `exclude` the generated pages, or list real ones in a sitemap"
        ));
    }

    pub fn visited_paths(&self, with_extras: bool) -> Vec<String> {
        let visited = self
            .frontier
            .entries
            .iter()
            .filter(|entry| entry.visit().is_some() && (with_extras || !entry.extra));
        visited.map(|entry| entry.path.clone()).collect()
    }

    pub fn discovered(&self) -> Vec<String> {
        self.frontier
            .entries
            .iter()
            .filter(|entry| entry.is_named())
            .map(|entry| entry.path.clone())
            .collect()
    }

    /// Adds pages that the other side of a comparison has looked at.
    pub async fn revisit(&mut self, paths: &[String]) {
        let admitted: BTreeSet<usize> = paths
            .iter()
            .filter_map(|path| self.frontier.admit(path))
            .collect();
        self.visit_all(
            admitted
                .into_iter()
                .filter(|&index| matches!(self.frontier.entries[index].progress, Progress::Waiting))
                .collect(),
            true,
        )
        .await;
    }

    /// Adds pages that the baseline had not discovered, up to as many as the sample holds.
    pub async fn visit_new(&mut self, known: &[String]) {
        let known: HashSet<&str> = known.iter().map(|path| page_path::key(path)).collect();
        let mut allowance = self.max_pages;
        while self.cut_short.is_none() {
            let is_new = |&(path, index): &(&str, usize)| {
                !known.contains(page_path::key(path)) && !self.frontier.is_beyond_horizon(index)
            };
            let round = page_path::sample(self.frontier.waiting().filter(is_new), allowance);
            if round.is_empty() {
                return;
            }
            allowance -= round.len();
            self.visit_all(round, true).await;
        }
    }

    async fn visit_all(&mut self, indexes: Vec<usize>, extra: bool) {
        let entries = &self.frontier.entries;
        let jobs = indexes.iter().map(|&index| {
            (
                entries[index].path.clone(),
                if entries[index].is_key {
                    Purpose::KeyPage
                } else {
                    Purpose::Page
                },
            )
        });
        let mut results = std::pin::pin!(visits(self.session.clone(), jobs.collect()));
        (self.on_progress)(0, indexes.len());
        for index in indexes {
            let Some(visited) = results.next().await else {
                break;
            };
            if self.session.fetcher.deadline_reached()
                && matches!(visited.visit.content, Content::Unknown(_))
            {
                self.cut_short = Some(super::DEADLINE_NOTE.into());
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

    fn record(&mut self, index: usize, Visited { visit, links }: Visited) {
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
        self.frontier
            .add_links(index, if is_left_behind { Vec::new() } else { links });
    }

    /// Asks for the canonical targets and other spellings that the crawl has not seen, and hands over the pages.
    pub async fn finish(mut self) -> Crawl {
        let wanted = self.paths_to_verify();
        let (mut verified, mut to_ask) = (HashMap::new(), Vec::new());
        for path in wanted {
            match self
                .frontier
                .find(&path)
                .map(|index| &self.frontier.entries[index])
                .filter(|entry| entry.path == path && !entry.is_key)
                .and_then(|entry| entry.visit())
            {
                Some(known) => drop(verified.insert(path, known.clone())),
                None if self.cut_short.is_none()
                    && self.session.may_request(&self.session.scope.url_of(&path)) =>
                {
                    to_ask.push(path)
                }
                None => {}
            }
        }
        let answers: Vec<Visited> = visits(
            self.session.clone(),
            to_ask
                .iter()
                .map(|path| (path.clone(), Purpose::Verify))
                .collect(),
        )
        .collect()
        .await;
        verified.extend(
            to_ask
                .into_iter()
                .zip(answers.into_iter().map(|answer| answer.visit)),
        );

        if self.frontier.overflowed && self.max_pages == usize::MAX {
            self.cut_short.get_or_insert(format!(
                "the site names more than the limit of {DISCOVERED_PAGES} pages; `exclude` some, or set `--max-pages`"
            ));
        }
        let made_up = self.session.control().await.answer.found().copied();
        let entries = &self.frontier.entries;
        // A catch-all's text may vary. If the site's pages are all known, one that it does not name is taken for that.
        let knows_its_pages =
            self.unsampled == 0 || entries.iter().any(|entry| entry.listed_as.is_some());
        let absent_status = made_up.filter(|&status| status >= 400 || knows_its_pages);
        let unsettled = |progress: &Progress| {
            matches!(
                progress,
                Progress::Waiting
                    | Progress::Visited(Visit {
                        content: Content::Unknown(_),
                        ..
                    })
            )
        };
        let mut crawl = Crawl {
            pages: (0..entries.len())
                .filter_map(|index| self.page(index, &verified, absent_status))
                .collect(),
            discovered: self.discovered(),
            beyond_horizon: (0..entries.len())
                .filter(|&index| self.frontier.is_beyond_horizon(index))
                .map(|index| entries[index].path.clone())
                .collect(),
            disallowed: entries
                .iter()
                .filter(|entry| matches!(entry.progress, Progress::Disallowed) && entry.is_named())
                .map(|entry| (entry.path.clone(), entry.listed_as.is_some()))
                .collect(),
            complete: self.cut_short.is_none()
                && !self.frontier.overflowed
                && !entries.iter().any(|entry| unsettled(&entry.progress)),
            unsampled: self.unsampled,
            cut_short: self.cut_short,
            canonical_targets: verified,
        };
        crawl.pages.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        crawl.discovered.sort_unstable();
        crawl
    }

    fn paths_to_verify(&self) -> BTreeSet<String> {
        let mut paths = BTreeSet::new();
        for (entry, visit) in self
            .frontier
            .entries
            .iter()
            .filter_map(|entry| Some((entry, entry.visit()?)))
        {
            let Some(facts) = visit.facts() else { continue };
            let served_at = visit.redirected_to.as_ref().unwrap_or(&entry.path);
            let canonical = facts
                .canonicals
                .first()
                .and_then(|canonical| self.session.scope.page_at(&canonical.url));
            let spellings = entry
                .spellings
                .iter()
                .map(|(spelling, _)| spelling.clone())
                .filter(|_| self.max_pages > 1);
            paths.extend(
                canonical
                    .into_iter()
                    .chain(spellings)
                    .filter(|path| path != served_at),
            );
        }
        paths
    }

    fn page(
        &self,
        index: usize,
        verified: &HashMap<String, Visit>,
        absent_status: Option<u16>,
    ) -> Option<Page> {
        let entries = &self.frontier.entries;
        let (entry, visit) = (&entries[index], entries[index].visit()?);
        // Only the other side of a comparison named it, and it is not here: it was removed cleanly, or is new there.
        let is_absent = !matches!(visit.content, Content::Redirect | Content::Unknown(_))
            && visit
                .status
                .is_some_and(|status| matches!(status, 404 | 410) || Some(status) == absent_status);
        if !entry.is_named() && (is_absent || visit.facts().is_some_and(|facts| facts.like_control))
        {
            return None;
        }
        let alias = visit
            .redirected_to
            .as_deref()
            .and_then(|to| self.frontier.find(to))
            .map(|alias| &entries[alias])
            .filter(|alias| matches!(alias.progress, Progress::Alias) && entry.is_key);
        let mention = || {
            self.frontier
                .mentioned
                .get(page_path::key(&entry.path))
                .copied()
        };
        let broken_spellings = entry.spellings.iter().filter_map(|(spelling, from)| {
            let answer = verified
                .get(spelling)
                .filter(|answer| matches!(answer.content, Content::Broken(_)))?;
            Some((
                spelling.clone(),
                answer.status?,
                entries[*from].path.clone(),
            ))
        });
        Some(Page {
            path: entry.path.clone(),
            visit: visit.clone(),
            is_key: entry.is_key,
            listed_as: entry.listed_as.clone(),
            listed_origin: entry.listed_origin.clone(),
            linked_from: entry
                .linked_from
                .or_else(|| alias?.linked_from)
                .or_else(mention)
                .map(|from| entries[from].path.clone()),
            linking_pages: entry.linking_pages,
            linkers: match entry.linking_pages {
                0..=LINKERS_TOLD_APART => Linkers::Few(
                    entry
                        .linkers
                        .iter()
                        .map(|&from| entries[from as usize].path.clone())
                        .collect(),
                ),
                _ => Linkers::Many,
            },
            broken_spellings: broken_spellings.collect(),
            extra: entry.extra,
        })
    }
}

/// Visits pages concurrently, and yields the results in the order of the jobs.
fn visits(session: Arc<Session>, jobs: Vec<(String, Purpose)>) -> impl Stream<Item = Visited> {
    stream::iter(jobs)
        .map(move |(path, purpose)| joined(tokio::spawn(visit(session.clone(), path, purpose))))
        .buffered(WINDOW)
}

/// The root as a visited page.
pub fn root_visit(session: &Session, root: &super::Root, links: Vec<PageLink>) -> Visited {
    let redirected_to = root
        .head
        .hops
        .iter()
        .any(|(url, _)| url.path() != root.head.url.path())
        .then(|| session.scope.page_at(&root.head.url))
        .flatten();
    let redirected_to = redirected_to.filter(|landed| *landed != root.path);
    Visited {
        visit: Visit {
            status: Some(root.head.status),
            redirected_to,
            file: root.head.file.clone(),
            content: Content::Html(root.facts.clone()),
        },
        links,
    }
}

//! The crawl: which pages are requested, in rounds, so that the order of answers changes nothing.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};

use super::choice::Chooser;
use super::evidence::{Content, Crawl, Linkers, Page, Visit};
use super::frontier::{Entry, Frontier, Progress};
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
    pub(super) session: Arc<Session>,
    pub(super) frontier: Frontier,
    pub(super) chooser: Chooser,
    pub(super) max_pages: usize,
    /// No flag or policy set `max_pages`.
    is_unbidden: bool,
    visited: usize,
    unlisted: usize,
    unsampled: usize,
    pub(super) cut_short: Option<String>,
    /// The sources of redirects that no link need lead to.
    pub(super) standing: BTreeSet<String>,
    /// The baseline's mirrors of pages that have left.
    pub(super) old_mirrors: Vec<String>,
    /// How the baseline wrote the paths of pages that are now written otherwise.
    pub(super) old_spellings: Vec<String>,
    pub(super) was_widened: bool,
    on_progress: OnProgress,
}

impl Crawler {
    pub fn new(session: Arc<Session>, plan: &Plan, max_pages: usize) -> Self {
        Self {
            frontier: Frontier::new(session.clone(), plan.horizon.clone()),
            chooser: Chooser {
                rules: plan.wanted.rules,
                changed: plan.changed.clone(),
            },
            session,
            max_pages,
            is_unbidden: plan.max_pages.is_none() && max_pages != usize::MAX,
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

        for _ in 0..LINK_DEPTH {
            let round = self.chooser.round(
                &self.frontier,
                root,
                self.max_pages.saturating_sub(self.visited),
            );
            if round.is_empty() || self.cut_short.is_some() {
                self.unsampled = self.frontier.waiting().count();
                return;
            }
            self.visit_all(round, false).await;
        }
        // Nobody asked for every page, so an endless calendar makes this a sample and no failure.
        if self.is_unbidden {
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

    pub(super) async fn visit_all(&mut self, indexes: Vec<usize>, extra: bool) {
        self.was_widened |= extra && !indexes.is_empty();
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

    fn record(&mut self, index: usize, Visited { mut visit, links }: Visited) {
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
        self.frontier
            .add_links(index, if is_left_behind { Vec::new() } else { links });
    }

    /// Asks for the canonical targets, other spellings and old addresses that the crawl has not seen, and hands over the pages.
    pub async fn finish(mut self) -> Crawl {
        let (verified, redirects, missing_mirrors) = tokio::join!(
            self.verify(),
            self.ask_for_redirects(),
            self.missing_mirrors()
        );
        if self.frontier.overflowed && self.max_pages == usize::MAX {
            self.cut_short.get_or_insert(format!("the site names more than the limit of {DISCOVERED_PAGES} pages; `exclude` some, or set `--max-pages`"));
        }
        let absence = self.absence().await;
        let entries = &self.frontier.entries;
        let paths = |holds: &dyn Fn(usize, &Entry) -> bool| {
            let mut paths: Vec<String> = entries
                .iter()
                .enumerate()
                .filter(|(index, entry)| holds(*index, entry))
                .map(|(_, entry)| entry.path.clone())
                .collect();
            paths.sort_unstable();
            paths
        };
        // Only the other side of a comparison named it, and it is not here: it was removed cleanly, or is new there.
        let is_gone = |entry: &Entry| {
            let is_mentioned = self
                .frontier
                .mentioned
                .contains_key(page_path::key(&entry.path));
            !entry.is_named()
                && !is_mentioned
                && entry.visit().is_some_and(|visit| absence.shows_in(visit))
        };
        let mut gone = paths(&|_, entry| is_gone(entry));
        gone.extend(
            redirects
                .iter()
                .filter(|(_, visit)| !visit.redirects() && absence.shows_in(visit))
                .map(|(from, _)| from.clone()),
        );
        gone.extend(missing_mirrors);
        gone.extend(
            self.old_spellings
                .iter()
                .filter(|path| {
                    verified
                        .get(*path)
                        .is_some_and(|visit| absence.shows_in(visit))
                })
                .cloned(),
        );
        gone.sort_unstable();
        gone.dedup();

        let mut pages: Vec<Page> = entries
            .iter()
            .filter(|entry| !is_gone(entry))
            .filter_map(|entry| self.page(entry, &verified))
            .collect();
        pages.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let is_unsettled = |entry: &Entry| {
            matches!(
                entry.progress,
                Progress::Waiting
                    | Progress::Visited(Visit {
                        content: Content::Unknown(_),
                        ..
                    })
            )
        };
        let disallowed = entries
            .iter()
            .filter(|entry| matches!(entry.progress, Progress::Disallowed) && entry.is_named());
        Crawl {
            pages,
            discovered: paths(&|_, entry| entry.is_named()),
            unlisted: paths(&|_, entry| entry.is_named() && entry.listed_as.is_none()),
            beyond_horizon: paths(&|index, _| self.frontier.is_beyond_horizon(index)),
            disallowed: disallowed
                .map(|entry| (entry.path.clone(), entry.listed_as.is_some()))
                .collect(),
            complete: self.cut_short.is_none()
                && !self.frontier.overflowed
                && !entries.iter().any(is_unsettled),
            unsampled: self.unsampled,
            cut_short: self.cut_short.clone(),
            canonical_targets: verified,
            gone,
            redirects,
            was_widened: self.was_widened,
        }
    }

    async fn absence(&self) -> Absence {
        let made_up = self.session.control().await.answer.found().copied();
        // A catch-all's text may vary. If the site's pages are all known, one that it does not name is taken for that.
        let knows_its_pages = self.unsampled == 0
            || self
                .frontier
                .entries
                .iter()
                .any(|entry| entry.listed_as.is_some());
        Absence {
            status: made_up.filter(|&status| status >= 400 || knows_its_pages),
        }
    }

    async fn verify(&self) -> HashMap<String, Visit> {
        let (mut verified, mut to_ask) = (HashMap::new(), Vec::new());
        for path in self.paths_to_verify() {
            let entry = self
                .frontier
                .find(&path)
                .map(|index| &self.frontier.entries[index]);
            match entry
                .filter(|entry| entry.path == path && !entry.is_key)
                .and_then(Entry::visit)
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
        verified
    }

    fn paths_to_verify(&self) -> BTreeSet<String> {
        let mut paths: BTreeSet<String> = self.old_spellings.iter().cloned().collect();
        let mut translations = BTreeSet::new();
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
            translations.extend(facts.translations.iter().filter(|path| {
                self.frontier.find(path).is_none() && !self.session.wanted.excludes(path)
            }));
        }
        // They give only advice, so they cost no more requests than the sample itself.
        paths.extend(translations.into_iter().take(self.max_pages - 1).cloned());
        paths
    }

    fn page(&self, entry: &Entry, verified: &HashMap<String, Visit>) -> Option<Page> {
        let (entries, visit) = (&self.frontier.entries, entry.visit()?);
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
            mentioned: mention().is_some(),
            linkers: match entry.linking_pages {
                0 => Linkers::Few(
                    mention()
                        .map(|from| entries[from].path.clone())
                        .into_iter()
                        .collect(),
                ),
                1..=LINKERS_TOLD_APART => Linkers::Few(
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

/// How the site answers for what it does not have.
struct Absence {
    /// Besides 404 and 410.
    status: Option<u16>,
}

impl Absence {
    fn shows_in(&self, visit: &Visit) -> bool {
        let by_status = visit
            .status
            .is_some_and(|status| matches!(status, 404 | 410) || Some(status) == self.status);
        by_status && !matches!(visit.content, Content::Redirect | Content::Unknown(_))
            || visit.facts().is_some_and(|facts| facts.like_control)
    }
}

/// Visits pages concurrently, and yields the results in the order of the jobs.
pub(super) fn visits(
    session: Arc<Session>,
    jobs: Vec<(String, Purpose)>,
) -> impl Stream<Item = Visited> {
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
            via_stub: false,
            file: root.head.file.clone(),
            content: Content::Html(root.facts.clone()),
        },
        links,
    }
}

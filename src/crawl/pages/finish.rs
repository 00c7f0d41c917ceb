//! The end of a crawl: the last few questions, and its pages as evidence.

use std::collections::{BTreeSet, HashMap};

use url::Url;

use super::crawler::Crawler;
use super::frontier::{Entry, Progress};
use crate::crawl::evidence::{
    Content, Crawl, DeadAnchor, Fetched, LinkSample, Linkers, MirrorLinks, Page, Visit,
};
use crate::crawl::links::sample;
use crate::util::limits::{DISCOVERED_PAGES, LINKERS_TOLD_APART};
use crate::web::page_path;
use crate::web::trees::Trees;

impl Crawler {
    /// Asks for the canonical targets, other spellings and old addresses that the crawl has not seen, and hands over the pages.
    pub async fn finish(mut self, trees: Trees) -> Crawl {
        let failing_queries = std::mem::take(&mut self.queries.failing);
        let (mirror_links, verified, mut redirects, (missing_mirrors, redirected_mirrors)) = tokio::join!(
            self.check_mirror_links(),
            self.verify(),
            self.ask_for_redirects(),
            self.missing_mirrors()
        );
        redirects.extend(redirected_mirrors);
        redirects.sort_by(|a, b| a.0.cmp(&b.0));
        redirects.dedup_by(|a, b| a.0 == b.0);
        if self.frontier.overflowed && self.max_pages == usize::MAX {
            self.cut_short.get_or_insert(format!("the site names more than the limit of {DISCOVERED_PAGES} pages; `exclude` some, or set `--max-pages`"));
        }
        let link_graph = self.frontier.take_link_graph();
        let absence = self.absence().await;
        let entries = &self.frontier.entries;
        let is_gone = |entry: &Entry| self.is_gone(entry, &absence);
        let leads_nowhere = |path: &str, visit: &Visit| {
            absence.shows_in(visit) && !self.is_a_named_page(path, visit)
        };
        let lost_redirects = redirects
            .iter()
            .filter(|(from, visit)| !visit.redirects() && leads_nowhere(from, visit));
        let is_absent = |path: &&String| {
            verified
                .get(*path)
                .is_some_and(|visit| leads_nowhere(path, visit))
        };
        let mut gone = self.paths(|_, entry| is_gone(entry));
        gone.extend(lost_redirects.map(|(from, _)| from.clone()));
        gone.extend(self.old_spellings.iter().filter(is_absent).cloned());
        gone.extend(missing_mirrors);
        gone.sort_unstable();
        gone.dedup();

        let mut pages: Vec<Page> = entries
            .iter()
            .filter(|entry| !is_gone(entry))
            .filter_map(|entry| self.page(entry, &verified))
            .collect();
        pages.extend(self.stray_files().await);
        pages.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let disallowed = entries
            .iter()
            .filter(|entry| matches!(entry.progress, Progress::Disallowed) && entry.is_named());
        Crawl {
            failing_queries,
            trees,
            pages,
            link_graph,
            discovered: self.paths(|_, entry| entry.is_named()),
            unlisted: self.paths(|_, entry| entry.is_named() && entry.listed_as.is_none()),
            beyond_horizon: self.paths(|index, _| self.frontier.is_beyond_horizon(index)),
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
            mirror_links,
            dead_anchors: self.dead_anchors(),
            was_widened: self.was_widened,
        }
    }

    /// Whether the crawl has read this very page or mirror.
    fn has_seen_working(&self, url: &Url) -> bool {
        let Some(path) = self.session.scope.page_at(url) else {
            return false;
        };
        let entry = self
            .frontier
            .find(page_path::page_of_mirror(&path).unwrap_or(&path))
            .map(|index| &self.frontier.entries[index]);
        let Some((entry, facts)) = entry.and_then(|entry| {
            Some((
                entry,
                entry.visit()?.facts().filter(|facts| !facts.like_control)?,
            ))
        }) else {
            return false;
        };
        entry.path == path
            || facts
                .working_mirror()
                .is_some_and(|mirror| mirror.file.url == *url)
    }

    /// The links of llms.txt or of its indexes. One to a page that the site names is checked with that page, if the sample takes it.
    /// So the requests go to the links that nothing else bears out, which are the likeliest to be dead.
    pub async fn check_listed_links(&self, urls: impl Iterator<Item = Url>) -> LinkSample {
        let unsampled_page = |url: &Url| {
            let path = self
                .session
                .scope
                .page_at(url)
                .filter(|_| self.unsampled > 0)?;
            let entry = &self.frontier.entries[self
                .frontier
                .find(page_path::page_of_mirror(&path).unwrap_or(&path))?];
            (entry.is_named() && matches!(entry.progress, Progress::Waiting)).then_some(path)
        };
        let (mut left_out, mut rest) = (Vec::new(), Vec::new());
        for url in urls {
            match unsampled_page(&url) {
                Some(path) => left_out.push(path),
                None => rest.push(url),
            }
        }
        let working = |url: &Url| self.has_seen_working(url);
        let size = self.max_pages.saturating_add(if self.unsampled > 0 {
            rest.iter().filter(|url| working(url)).count()
        } else {
            0
        });
        let mut links = sample::check(&self.session, rest, size, working).await;
        links.left_out.append(&mut left_out);
        links.left_out.sort_unstable();
        links.left_out.dedup();
        links
    }

    async fn check_mirror_links(&self) -> MirrorLinks {
        let scope = &self.session.scope;
        let urls = self
            .mirror_links
            .iter()
            .map(|(path, _)| scope.url_of(path))
            .filter(|url| !self.has_seen_working(url));
        let size = if self.cut_short.is_some() {
            0
        } else {
            self.max_pages - 1
        };
        let LinkSample { asked, left_out } =
            sample::check(&self.session, urls, size, |_| false).await;
        let with_sources = |link: Fetched<()>| {
            let sources = self.paths_at(self.mirror_links.of(&scope.page_at(&link.url)?));
            Some((link, sources))
        };
        let failing = asked
            .into_iter()
            .filter(|link| link.is_broken() || link.is_unknown())
            .filter_map(with_sources);
        MirrorLinks {
            failing: failing.collect(),
            left_out,
        }
    }

    fn dead_anchors(&self) -> Vec<DeadAnchor> {
        let dead = self
            .frontier
            .fragments
            .iter()
            .filter_map(|((index, fragment), sources)| {
                let entry = &self.frontier.entries[*index];
                let facts = entry
                    .visit()?
                    .facts()
                    .filter(|facts| !facts.like_control && !facts.is_thin())?;
                (!facts.targets.has(fragment)).then(|| DeadAnchor {
                    page: entry.path.clone(),
                    fragment: fragment.clone(),
                    sources: self.paths_at(sources),
                })
            });
        let mut dead: Vec<DeadAnchor> = dead.collect();
        dead.sort_by(|a, b| (&a.page, &a.fragment).cmp(&(&b.page, &b.fragment)));
        dead
    }

    fn paths_at(&self, indexes: &[u32]) -> Vec<String> {
        indexes
            .iter()
            .map(|&index| self.frontier.entries[index as usize].path.clone())
            .collect()
    }

    /// Sorted. `holds` is given an entry's index too.
    fn paths(&self, holds: impl Fn(usize, &Entry) -> bool) -> Vec<String> {
        let entries = self.frontier.entries.iter().enumerate();
        let mut paths: Vec<String> = entries
            .filter(|(index, entry)| holds(*index, entry))
            .map(|(_, entry)| entry.path.clone())
            .collect();
        paths.sort_unstable();
        paths
    }

    /// Only the other side of a comparison named it, and it is not here: it was removed cleanly, or is new there.
    fn is_gone(&self, entry: &Entry, absence: &Absence) -> bool {
        !entry.is_named()
            && !self
                .frontier
                .mentioned
                .contains_key(page_path::key(&entry.path))
            && entry.visit().is_some_and(|visit| absence.shows_in(visit))
    }

    /// The answer is the page that the site names at this path in some spelling, though a catch-all has the same status.
    fn is_a_named_page(&self, path: &str, visit: &Visit) -> bool {
        let named = self
            .frontier
            .find(path)
            .map(|index| &self.frontier.entries[index])
            .filter(|entry| entry.is_named());
        let page = named.and_then(|entry| entry.visit()?.facts());
        page.zip(visit.facts()).is_some_and(|(page, answer)| {
            page.text.summary().digest == answer.text.summary().digest && !answer.like_control
        })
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
            error_page: self.session.control().await.error_page.clone(),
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
        verified.extend(self.look_up(to_ask).await);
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
            let Some(facts) = visit.facts() else {
                // A rule for one spelling need not cover another.
                let spellings = entry.spellings.iter().map(|(spelling, _)| spelling.clone());
                paths.extend(
                    spellings.filter(|_| {
                        matches!(visit.content, Content::Redirect) && self.max_pages > 1
                    }),
                );
                continue;
            };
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
            in_unlinked_tree: entry.in_unlinked_tree,
            is_changed: !self.selection.changed.is_empty()
                && self.selection.changed.fit(&entry.path) > 0,
        })
    }
}

fn is_unsettled(entry: &Entry) -> bool {
    match &entry.progress {
        Progress::Waiting => true,
        Progress::Visited(visit) => matches!(visit.content, Content::Unknown(_)),
        Progress::Disallowed | Progress::Alias => false,
    }
}

/// How the site answers for what it does not have.
struct Absence {
    /// Besides 404 and 410.
    status: Option<u16>,
    error_page: Option<String>,
}

impl Absence {
    fn shows_in(&self, visit: &Visit) -> bool {
        let by_status = visit
            .status
            .is_some_and(|status| matches!(status, 404 | 410) || Some(status) == self.status);
        by_status && !matches!(visit.content, Content::Redirect | Content::Unknown(_))
            || visit.facts().is_some_and(|facts| facts.like_control)
            || self.error_page.is_some() && visit.redirected_to == self.error_page
    }
}

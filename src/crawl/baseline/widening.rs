//! Widening a crawl for a comparison, so that both sides have looked at the same things.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::known_urls::KnownUrls;
use crate::crawl::evidence::{Content, MirrorFile, Negotiation, Source, Visit};
use crate::crawl::inventories;
use crate::crawl::markdown::mirror_patterns::{Asking, Hints};
use crate::crawl::pages::crawler::Crawler;
use crate::crawl::pages::frontier::{Entry, Progress, ROOT};
use crate::web::page_path::{key, last_segment};
use crate::web::sample::by_size;

impl Crawler {
    pub fn known_urls(&self) -> KnownUrls {
        let entries = || self.frontier.entries.iter();
        let paths = |holds: fn(&Entry) -> bool| {
            entries()
                .filter(|entry| holds(entry))
                .map(|entry| entry.path.clone())
                .collect()
        };
        let mirror_of = |entry: &Entry| {
            let mirror = entry.visit()?.facts()?.working_mirror()?;
            Some((
                entry.path.clone(),
                self.session.scope.page_at(&mirror.file.url)?,
            ))
        };
        let (trees, directory) = (self.trees(), self.session.fetcher.served_directory());
        let may_be_there = |file: &String| directory.is_none_or(|directory| directory.has(file));
        KnownUrls {
            sample: paths(|entry| entry.visit().is_some()),
            extras: Vec::new(),
            discovered: self.discovered(),
            listed_unread: paths(|entry| entry.listed_as.is_some() && entry.visit().is_none()),
            redirects: self.redirect_sources().into_iter().collect(),
            mirrors: entries().filter_map(mirror_of).collect(),
            negotiated: paths(|entry| {
                entry
                    .visit()
                    .and_then(Visit::facts)
                    .is_some_and(|facts| matches!(facts.negotiation, Negotiation::Offered(_)))
            }),
            bundles: Vec::new(),
            trees: trees.paths(),
            inventories: inventories::places(self, &trees)
                .into_iter()
                .filter(may_be_there)
                .collect(),
            mcp_endpoints: Vec::new(),
        }
    }

    /// Asks for what the baseline read, for what has left the sitemap or is new, and for its redirects and old mirrors.
    pub async fn follow(&mut self, known_urls: KnownUrls) {
        self.former_trees.extend(known_urls.trees);
        self.revisit(&known_urls.sample).await;
        let no_longer_named: Vec<String> = known_urls
            .extras
            .into_iter()
            .filter(|path| !self.entry(path).is_some_and(Entry::is_named))
            .collect();
        self.revisit(&no_longer_named).await;
        self.visit_delisted(&known_urls.listed_unread).await;
        self.visit_new(&known_urls.discovered).await;

        self.look_again_for_markdown(&known_urls.mirrors, &known_urls.negotiated)
            .await;
        let lost = known_urls
            .mirrors
            .into_iter()
            .filter(|(page, mirror)| self.may_have_lost(page, mirror));
        let old_mirrors: Vec<String> = lost.map(|(_, mirror)| mirror).collect();
        let old_spellings: Vec<String> = known_urls
            .sample
            .into_iter()
            .filter(|path| self.is_respelt(path))
            .collect();
        // `fix` follows two earlier scans, one after the other.
        self.old_mirrors.extend(old_mirrors);
        self.old_spellings.extend(old_spellings);
        self.add_standing(known_urls.redirects);
    }

    /// The scouts may have missed where the Markdown is. A page must not seem to have lost it for that.
    async fn look_again_for_markdown(
        &mut self,
        mirrors: &[(String, String)],
        negotiated: &[String],
    ) {
        let facts_of = |page: &str| {
            let index = self.frontier.find(page)?;
            Some((index, self.frontier.entries[index].visit()?.facts()?))
        };
        let mut again: BTreeMap<usize, Hints> = BTreeMap::new();
        for (page, mirror) in mirrors {
            let Some((index, facts)) = facts_of(page) else {
                continue;
            };
            let is_settled = |known: &MirrorFile| {
                !known.file.is_missing()
                    || known.source == Source::Advertised
                    || known.file.url == self.session.scope.url_of(mirror)
            };
            if !facts.mirror.as_deref().is_some_and(is_settled) {
                again.insert(
                    index,
                    Hints {
                        named: Some(self.session.scope.url_of(mirror)),
                        ..self.mirror_patterns.for_page(page)
                    },
                );
            }
        }
        for page in negotiated {
            if let Some((index, _)) = facts_of(page)
                .filter(|(_, facts)| matches!(facts.negotiation, Negotiation::NotTried))
            {
                again
                    .entry(index)
                    .or_insert_with(|| self.mirror_patterns.for_page(page))
                    .asking = Asking::AsOneAgent;
            }
        }
        // The root has been asked in every way.
        again.remove(&ROOT);
        self.visit_again(again.into_iter().collect()).await;
    }

    /// The page has left, or it names another mirror in place of one that went by its own name.
    fn may_have_lost(&self, page: &str, mirror: &str) -> bool {
        let Some(visit) = self.entry(page).and_then(Entry::visit) else {
            return false;
        };
        let Some(facts) = visit.facts().filter(|facts| !facts.like_control) else {
            return true;
        };
        let now = facts
            .working_mirror()
            .and_then(|mirror| self.session.scope.page_at(&mirror.file.url));
        now.is_some_and(|now| now != mirror) && mirror.starts_with(key(page))
    }

    /// The page has gained or lost `.html` or its final slash, which not every host bridges.
    fn is_respelt(&self, old: &str) -> bool {
        let is_a_page = |entry: &&Entry| entry.visit().is_some_and(|visit| visit.facts().is_some());
        self.entry(old)
            .filter(is_a_page)
            .is_some_and(|entry| entry.path != old)
    }

    fn entry(&self, path: &str) -> Option<&Entry> {
        self.frontier
            .find(path)
            .map(|index| &self.frontier.entries[index])
    }

    /// Adds pages that the other side of a comparison has looked at.
    pub async fn revisit(&mut self, paths: &[String]) {
        let admitted: BTreeSet<usize> = paths
            .iter()
            .filter_map(|path| self.frontier.admit_page(path))
            .collect();
        let waiting = admitted
            .into_iter()
            .filter(|&index| matches!(self.frontier.entries[index].progress, Progress::Waiting));
        self.visit_all(waiting.collect(), true).await;
    }

    /// Adds pages that a link still leads to, and that have left the sitemap.
    async fn visit_delisted(&mut self, listed_before: &[String]) {
        let listed_before: HashSet<&str> = listed_before.iter().map(|path| key(path)).collect();
        let has_left = |&(path, index): &(&str, usize)| {
            self.frontier.entries[index].listed_as.is_none() && listed_before.contains(key(path))
        };
        let round = by_size(self.frontier.waiting().filter(has_left), self.max_pages);
        self.visit_all(round, true).await;
    }

    /// Adds pages that the other side has not discovered, up to as many as the sample holds.
    pub async fn visit_new(&mut self, known: &[String]) {
        let known: HashSet<&str> = known.iter().map(|path| key(path)).collect();
        let is_dead = |entry: &&Entry| {
            matches!(
                entry.visit(),
                Some(Visit {
                    content: Content::Broken(_),
                    ..
                })
            )
        };
        let dead_names: HashSet<String> = self
            .frontier
            .entries
            .iter()
            .filter(is_dead)
            .map(|entry| last_segment(&entry.path).to_owned())
            .collect();
        let mut allowance = self.max_pages;
        while self.cut_short.is_none() {
            let new = self.frontier.waiting().filter(|&(path, index)| {
                !known.contains(key(path)) && !self.frontier.is_beyond_horizon(index)
            });
            // A new page with the name of one that is gone is likely to be that one, moved.
            let (namesakes, others): (Vec<_>, Vec<_>) =
                new.partition(|(path, _)| dead_names.contains(last_segment(path)));
            let mut round = by_size(namesakes, allowance);
            round.extend(by_size(others, allowance - round.len()));
            if round.is_empty() {
                return;
            }
            allowance -= round.len();
            self.visit_all(round, true).await;
        }
    }

    /// The pages that were read, those that gave no page first, and then those of changed files.
    pub fn visited_by_interest(&self) -> Vec<String> {
        let mut visited: Vec<(&Entry, &Visit)> = self
            .frontier
            .entries
            .iter()
            .filter_map(|entry| Some((entry, entry.visit()?)))
            .collect();
        visited.sort_by_cached_key(|(entry, visit)| {
            (
                visit.facts().is_some(),
                self.selection.changed.is_empty() || self.selection.changed.fit(&entry.path) == 0,
            )
        });
        visited
            .into_iter()
            .map(|(entry, _)| entry.path.clone())
            .collect()
    }
}

//! Links with a query: a list's further pages are followed, and a few facets are tried.
//!
//! What a facet's page links to is never followed, so a faceted site is no endless crawl.

use std::collections::BTreeMap;

use futures_util::future::join_all;

use super::crawler::Crawler;
use super::visit::{PageRequest, Purpose, Visited, visit};
use crate::crawl::evidence::Content;
use crate::crawl::links::page_links::{PageLinks, QueryLink};
use crate::crawl::markdown::mirror_patterns::Hints;
use crate::util::limits::{LIST_PAGES, QUERIES_TRIED};
use crate::web::page_path::stable_hash;

#[derive(Default)]
pub struct Queries {
    /// The kinds with the lowest hashes, each with its first link in alphabetical order, so that the sample is stable.
    facets: BTreeMap<u64, (QueryLink, usize)>,
    /// Each with the entry of its list's first page.
    next_pages: Vec<(QueryLink, usize)>,
    pub failing: Vec<FailingQuery>,
}

pub struct FailingQuery {
    pub link: QueryLink,
    pub linked_from: String,
    pub status: u16,
}

impl Queries {
    pub fn add(&mut self, from: usize, links: &PageLinks) {
        for link in &links.queries {
            if link.is_next {
                self.next_pages.push((link.clone(), from));
                continue;
            }
            let known = self
                .facets
                .entry(stable_hash(link.kind().as_bytes()))
                .or_insert_with(|| (link.clone(), from));
            if link.query < known.0.query {
                *known = (link.clone(), from);
            }
            if self.facets.len() > QUERIES_TRIED {
                self.facets.pop_last();
            }
        }
    }
}

impl Crawler {
    /// A directory answers the same whatever the query.
    pub async fn follow_queries(&mut self) {
        if self.session.fetcher.served_directory().is_some() || self.max_pages == 1 {
            return;
        }
        let mut asked: Vec<QueryLink> = Vec::new();
        loop {
            let mut round = std::mem::take(&mut self.queries.next_pages);
            round.retain(|(link, _)| {
                let is_taken =
                    asked.len() < LIST_PAGES.min(self.max_pages) && !asked.contains(link);
                asked.extend(is_taken.then(|| link.clone()));
                is_taken
            });
            if round.is_empty() {
                break;
            }
            for (from, visited) in self.try_queries(round).await {
                self.frontier.add_links(from, &visited.links);
                self.queries.add(from, &visited.links);
            }
        }
        if !asked.is_empty() {
            self.visit_waiting().await;
        }
        // For someone who is signed in, a link with a query may change something.
        if !self.session.fetcher.credentials.were_given() {
            let facets = std::mem::take(&mut self.queries.facets).into_values();
            self.try_queries(
                facets
                    .filter(|(link, _)| asked.iter().all(|next| next.kind() != link.kind()))
                    .collect(),
            )
            .await;
        }
    }

    async fn try_queries(&mut self, mut links: Vec<(QueryLink, usize)>) -> Vec<(usize, Visited)> {
        let session = self.session.clone();
        // If the page itself is broken, that is the finding.
        let is_a_page = |link: &QueryLink| {
            self.frontier
                .find(&link.path)
                .and_then(|index| self.frontier.entries[index].visit())
                .is_none_or(|visit| visit.facts().is_some())
        };
        links.retain(|(link, _)| {
            is_a_page(link)
                && !super::frontier::is_an_asset(&link.path)
                && !session.wanted.excludes(&link.path)
                && session.may_request(&session.scope.with_query(&link.address()))
        });
        let answers = join_all(links.iter().map(|(link, _)| {
            visit(
                session.clone(),
                PageRequest {
                    path: link.path.clone(),
                    query: Some(link.query.clone()),
                    purpose: Purpose::Verify,
                    hints: Hints::default(),
                },
            )
        }))
        .await;
        let mut visits = Vec::new();
        for ((link, from), visited) in links.into_iter().zip(answers) {
            // A path that is no page may well want other values, and a page that is gone has a finding of its own.
            let is_a_known_page = self
                .frontier
                .find(&link.path)
                .and_then(|index| self.frontier.entries[index].visit())
                .is_some();
            if let (Content::Broken(_), Some(status @ (404 | 410 | 500..))) =
                (&visited.visit.content, visited.visit.status)
                && (status >= 500 || is_a_known_page)
            {
                self.queries.failing.push(FailingQuery {
                    link,
                    linked_from: self.frontier.entries[from].path.clone(),
                    status,
                });
            }
            visits.push((from, visited));
        }
        visits
    }
}

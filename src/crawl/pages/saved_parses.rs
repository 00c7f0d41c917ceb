//! What was worked out from each page of a directory, as a saved report keeps it. A later scan then parses only the pages that differ.
//!
//! It is used only by a binary of the same source under the same settings, so its form may change at any time.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::parse_cache::{Inputs, ParsedEarlier};
use super::visit::{Purpose, Visited};
use crate::crawl::Scope;
use crate::crawl::evidence::{Content, PageFacts, Visit};
use crate::crawl::links::page_links::{PageLink, PageLinks, QueryLink};
use crate::crawl::session::Session;
use crate::expectations::Expectations;
use crate::parse::html::Selector;
use crate::reading::{StoredText, letters};
use crate::snapshot::{Snapshot, parse_results};
use crate::util::spool::Span;

/// By the pages' paths.
pub struct SavedParses(HashMap<String, (Span, StoredText)>);

/// It follows the digest of the settings.
#[derive(Serialize, Deserialize)]
struct Saved<'a, Facts> {
    purpose: Purpose,
    inputs: Inputs,
    status: Option<u16>,
    redirected_to: Option<String>,
    facts: Facts,
    #[serde(borrow)]
    links: Vec<PageLink<'a>>,
    queries: Vec<QueryLink>,
    mirror_links: Vec<String>,
}

/// Of all besides a page's own bytes and headers that its facts depend on.
pub fn digest_of_settings(scope: &Scope, wanted: &Expectations) -> u64 {
    let selectors: Vec<String> = wanted.selectors.iter().map(Selector::setting).collect();
    let pages: Vec<_> = wanted
        .pages
        .iter()
        .map(|page| (&page.path.text, &page.text, &page.terms))
        .collect();
    let place = (
        scope.base.as_str(),
        scope.production.as_ref().map(url::Url::as_str),
        scope.inferred,
    );
    letters::hash(
        format!(
            "{} {:?}",
            env!("READYGATE_SOURCE_DIGEST"),
            (place, selectors, pages, &wanted.questions)
        )
        .as_bytes(),
    )
}

pub fn save(
    session: &Session,
    purpose: Purpose,
    inputs: &Inputs,
    visited: &Visited,
) -> Option<Span> {
    // A digest of the headers would let a password among them be guessed. What a policy declares is rare, and is worked out afresh.
    let facts = visited
        .visit
        .facts()
        .filter(|facts| !facts.has_password_rule && facts.declared.is_none())
        // An index changes with the pages that it lists, and its links would take more room than its text.
        .filter(|facts| !facts.text.summary().is_an_index)?;
    let saved = Saved {
        purpose,
        inputs: inputs.clone(),
        status: visited.visit.status,
        redirected_to: visited.visit.redirected_to.clone(),
        facts,
        links: visited.links.iter().collect(),
        queries: visited.links.queries.clone(),
        mirror_links: visited.mirror_links.clone(),
    };
    let room = Vec::with_capacity(visited.links.bytes() + 1024);
    Some(Span::write(
        &postcard::to_extend(&(session.settings_digest, saved), room).ok()?,
    ))
}

impl SavedParses {
    pub fn of(baseline: &Snapshot) -> Self {
        let results = parse_results::unpack(&baseline.run.parse_results).into_iter();
        let with_text = |(path, span): (String, Span)| {
            let text = baseline
                .page(&path)
                .filter(|page| page.path == path)?
                .content
                .clone()?;
            Some((path, (span, text)))
        };
        Self(results.filter_map(with_text).collect())
    }

    pub fn get(&self, session: &Session, path: &str) -> Option<ParsedEarlier> {
        let (span, text) = self.0.get(path)?;
        let bytes = span.read();
        let (_, rest) = postcard::take_from_bytes::<u64>(&bytes)
            .ok()
            .filter(|(settings, _)| *settings == session.settings_digest)?;
        let saved: Saved<PageFacts> = postcard::from_bytes(rest).ok()?;
        let mut links = PageLinks::default();
        saved.links.into_iter().for_each(|link| links.push(link));
        links.queries = saved.queries;
        let content = Content::Html(Arc::new(PageFacts {
            text: text.clone(),
            ..saved.facts
        }));
        let visit = Visit {
            status: saved.status,
            redirected_to: saved.redirected_to,
            parse_result: *span,
            ..Visit::without_answer(content)
        };
        let visited = Visited {
            visit,
            links: Arc::new(links),
            mirror_links: saved.mirror_links,
        };
        Some(ParsedEarlier {
            purpose: saved.purpose,
            inputs: saved.inputs,
            visited,
        })
    }
}

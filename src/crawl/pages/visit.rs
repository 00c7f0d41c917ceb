//! Requesting one page, through its redirects and meta refreshes.

use std::sync::Arc;

use super::parse_cache::{CacheEntry, Inputs, ParsedEarlier};
use super::response::{Answer, read};
use super::saved_parses;
use crate::crawl::evidence::{Content, Visit};
use crate::crawl::links::page_links::PageLinks;
use crate::crawl::markdown::mirror_patterns::Hints;
use crate::crawl::session::Session;
use crate::fetch::{Read, Request};
use crate::snapshot::Reason;
use crate::util::text::quote;
use crate::web::page_path;

pub const STUBS_FOLLOWED: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Purpose {
    /// Judged by what its redirects end at.
    KeyPage,
    Page,
    /// Only its status, redirect and canonical are wanted.
    Verify,
}

#[derive(Clone)]
pub struct Visited {
    pub visit: Visit,
    pub links: Arc<PageLinks>,
    /// The paths that its Markdown links to, and that it does not link to itself.
    pub mirror_links: Vec<String>,
}

impl From<Visit> for Visited {
    fn from(visit: Visit) -> Self {
        Self {
            visit,
            links: Arc::default(),
            mirror_links: Vec::new(),
        }
    }
}

/// One page to ask for.
pub struct PageRequest {
    pub path: String,
    pub query: Option<String>,
    pub purpose: Purpose,
    pub hints: Hints,
}

pub async fn visit(session: Arc<Session>, page_request: PageRequest) -> Visited {
    if page_request.purpose == Purpose::Verify || page_request.query.is_some() {
        return ask_and_read(&session, &page_request).await.0;
    }
    let (earlier, first) = match session
        .parse_cache
        .as_ref()
        .map(|parse_cache| parse_cache.entry(&page_request.path))
    {
        Some(CacheEntry::First(entry)) => (None, Some(entry)),
        Some(CacheEntry::Second(entry)) => (entry.parsed().await, None),
        None => (
            session
                .saved_parses
                .as_ref()
                .and_then(|saved| saved.get(&session, &page_request.path)),
            None,
        ),
    };
    let reused = match earlier {
        Some(earlier) => Box::pin(earlier.if_the_same(&session, &page_request)).await,
        None => None,
    };
    let (mut visited, inputs) = match reused {
        Some(ParsedEarlier {
            visited, inputs, ..
        }) => (visited, Some(inputs)),
        None => ask_and_read(&session, &page_request).await,
    };
    let Some(inputs) = inputs else { return visited };
    if session.is_saved && visited.visit.parse_result.length == 0 {
        visited.visit.parse_result =
            saved_parses::save(&session, page_request.purpose, &inputs, &visited)
                .unwrap_or_default();
    }
    if let Some(entry) = first {
        entry.leave(&page_request, inputs, &visited);
    }
    visited
}

/// A page that came with no meta refresh also gives what it was worked out from.
async fn ask_and_read(
    session: &Arc<Session>,
    page_request: &PageRequest,
) -> (Visited, Option<Inputs>) {
    let (path, purpose, hints) = (
        &page_request.path,
        page_request.purpose,
        &page_request.hints,
    );
    let (mut url, mut via_stub) = (session.scope.url_of(path), false);
    url.set_query(page_request.query.as_deref());
    for _ in 0..=STUBS_FOLLOWED {
        let response = match session.get(Request::page(url, Read::HtmlOnly)).await {
            Ok(response) => response,
            Err(failure) => {
                if failure.reason == Reason::TooLarge {
                    session.note_limit(&session.scope.url_of(path), failure.detail.clone());
                }
                let content = if failure.reason == Reason::Redirect {
                    Content::Broken(Some(failure.detail))
                } else {
                    Content::Unknown(failure.into())
                };
                return (Visit::without_answer(content).into(), None);
            }
        };
        let head = &response.head;
        let end = head
            .not_followed
            .as_ref()
            .or((via_stub || !head.hops.is_empty()).then_some(&head.url));
        let landed = end.and_then(|url| session.scope.page_at(url));
        let redirected_to = landed
            .clone()
            .or_else(|| end.map(|url| crate::fetch::without_credentials(url).to_string()));
        let moved = end.is_some()
            && landed
                .as_deref()
                .is_none_or(|landed| page_path::key(landed) != page_path::key(path));
        let mut visit = Visit {
            status: Some(head.status),
            redirected_to,
            via_stub,
            file: head.file.clone(),
            content: Content::Redirect,
            parse_result: Default::default(),
        };
        let mut links = landed.filter(|_| moved).map(|path| PageLinks::to(&path));

        // Nothing more is asked for a page that only shows where a path leads.
        let is_wanted = purpose == Purpose::KeyPage || purpose == Purpose::Page && !moved;
        match read(session, response, path, moved, is_wanted.then_some(hints)).await {
            Answer::Stub(target) => match session
                .scope
                .locate(&target)
                .filter(|url| session.may_request(url))
            {
                Some(next) => {
                    (url, via_stub) = (next, true);
                    continue;
                }
                None => visit.redirected_to = Some(target.to_string()),
            },
            Answer::Page(..) | Answer::Other(Content::File)
                if moved && purpose != Purpose::KeyPage => {}
            Answer::Other(content) => (visit.content, links) = (content, None),
            Answer::Page(parsed) => {
                visit.content = Content::Html(Arc::new(parsed.facts));
                let visited = Visited {
                    visit,
                    links: Arc::new(parsed.links),
                    mirror_links: parsed.mirror_links,
                };
                return (visited, parsed.inputs.filter(|_| !via_stub));
            }
        }
        let links = Arc::new(links.unwrap_or_default());
        return (
            Visited {
                links,
                ..visit.into()
            },
            None,
        );
    }
    let endless = format!(
        "its meta refreshes go on beyond the limit of {STUBS_FOLLOWED}, from {}",
        quote(path)
    );
    (
        Visit::without_answer(Content::Broken(Some(endless))).into(),
        None,
    )
}

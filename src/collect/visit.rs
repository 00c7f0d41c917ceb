//! Requesting one page and its Markdown mirror.

use std::ops::ControlFlow;
use std::sync::Arc;

use url::Url;

use super::evidence::{Content, Missing, Negotiation, PageFacts, State, Visit};
use super::habits::{Asking, Hints};
use super::mirrors::{self, FetchedMirror, PageText};
use super::negotiation::Negotiated;
use super::served::{PageLink, Served};
use super::session::{Session, page_fingerprint};
use super::{negotiation, walls};
use crate::fetch::{Failure, Head, Read, Request, Response};

use crate::limits::MIB;
use crate::parse::encoding;
use crate::parse::html::Document;
use crate::report::Reason;
use crate::text::quote;
use crate::web::page_path;

pub(super) const STUBS_FOLLOWED: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Judged by what its redirects end at.
    KeyPage,
    Page,
    /// Only its status, redirect and canonical are wanted.
    Verify,
}

pub struct Visited {
    pub visit: Visit,
    pub links: Vec<PageLink>,
    /// The paths that its Markdown links to, and that it does not link to itself.
    pub mirror_links: Vec<String>,
}

impl From<Visit> for Visited {
    fn from(visit: Visit) -> Self {
        Self {
            visit,
            links: Vec::new(),
            mirror_links: Vec::new(),
        }
    }
}

/// One page to ask for.
pub struct Errand {
    pub path: String,
    pub purpose: Purpose,
    pub hints: Hints,
}

enum Answer {
    Page(Box<Parsed>),
    Stub(Url),
    Other(Content),
}

impl From<Failure> for Answer {
    fn from(failure: Failure) -> Self {
        Self::Other(Content::Unknown(failure.into()))
    }
}

/// A page, with all that is known of its Markdown.
struct Parsed {
    facts: PageFacts,
    links: Vec<PageLink>,
    mirror_links: Vec<String>,
}

/// A page whose Markdown is not compared yet.
struct Unfinished {
    facts: PageFacts,
    links: Vec<PageLink>,
    text: PageText,
}

impl Unfinished {
    fn finish(
        self,
        session: &Session,
        mirror: Option<FetchedMirror>,
        negotiated: Negotiated,
    ) -> Answer {
        let (facts, mut mirror_links) =
            mirrors::complete(session, self.facts, &self.text, mirror, negotiated);
        drop_crawled(&mut mirror_links, &self.links);
        Answer::Page(Box::new(Parsed {
            facts,
            links: self.links,
            mirror_links,
        }))
    }
}

pub async fn visit(session: Arc<Session>, errand: Errand) -> Visited {
    let Errand {
        path,
        purpose,
        hints,
    } = errand;
    let (mut url, mut via_stub) = (session.scope.url_of(&path), false);
    for _ in 0..=STUBS_FOLLOWED {
        let response = match session.get(Request::page(url, Read::HtmlOnly)).await {
            Ok(response) => response,
            Err(failure) => {
                let content = if failure.reason == Reason::Redirect {
                    Content::Broken(Some(failure.detail))
                } else {
                    Content::Unknown(failure.into())
                };
                return Visit::without_answer(content).into();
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
                .is_none_or(|landed| page_path::key(landed) != page_path::key(&path));
        let mut visit = Visit {
            status: Some(head.status),
            redirected_to,
            via_stub,
            file: head.file.clone(),
            content: Content::Redirect,
        };
        let mut links: Vec<PageLink> = landed
            .filter(|_| moved)
            .map(|path| PageLink {
                path,
                crawlable: true,
                fragment: None,
            })
            .into_iter()
            .collect();

        // Nothing more is asked for a page that only shows where a path leads.
        let is_wanted = purpose == Purpose::KeyPage || purpose == Purpose::Page && !moved;
        match read(
            &session,
            response,
            &path,
            moved,
            is_wanted.then_some(&hints),
        )
        .await
        {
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
            Answer::Other(content) => (visit.content, links) = (content, Vec::new()),
            Answer::Page(parsed) => {
                visit.content = Content::Html(Arc::new(parsed.facts));
                return Visited {
                    visit,
                    links: parsed.links,
                    mirror_links: parsed.mirror_links,
                };
            }
        }
        return Visited {
            links,
            ..visit.into()
        };
    }
    let endless = format!(
        "its meta refreshes go on beyond the limit of {STUBS_FOLLOWED}, from {}",
        quote(&path)
    );
    Visit::without_answer(Content::Broken(Some(endless))).into()
}

/// What the page links to itself is judged with the page.
pub fn drop_crawled(mirror_links: &mut Vec<String>, links: &[PageLink]) {
    if !mirror_links.is_empty() {
        let crawled: foldhash::HashSet<&str> = links
            .iter()
            .filter(|link| link.crawlable)
            .map(|link| link.path.as_str())
            .collect();
        mirror_links.retain(|path| !crawled.contains(path.as_str()));
    }
}

async fn read(
    session: &Arc<Session>,
    response: Response,
    path: &str,
    moved: bool,
    hints: Option<&Hints>,
) -> Answer {
    let head = &response.head;
    let media = head.media_type();
    let is_closed = head
        .not_followed
        .as_ref()
        .is_some_and(|next| session.scope.locate(next).is_some());
    match session.without_content::<()>(&response) {
        None if media.is_html()
            || media.essence.is_empty() && encoding::looks_like_html(&response.body) => {}
        None => return Answer::Other(Content::File),
        // Object stores answer 403 for whatever they do not hold.
        Some(State::Missing(Missing::Status(403)))
            if session.control().await.answer.found() == Some(&403) =>
        {
            return Answer::Other(Content::Broken(None));
        }
        Some(State::Missing(Missing::Login | Missing::Status(401 | 403 | 407))) => {
            return Answer::Other(Content::Login);
        }
        Some(State::Missing(_)) => return Answer::Other(Content::Broken(None)),
        Some(State::Unknown(why)) if !is_closed => return Answer::Other(Content::Unknown(why)),
        Some(_) => return Answer::Other(Content::Redirect),
    }
    Box::pin(read_page(session, response, path, moved, hints)).await
}

/// Where the site's habits say where the mirror is, it is fetched first. Page and mirror are then parsed in one step, while
/// the page is in the processor's cache, and nothing but their facts waits in memory.
async fn read_page(
    session: &Arc<Session>,
    response: Response,
    path: &str,
    moved: bool,
    hints: Option<&Hints>,
) -> Answer {
    let control = session.control().await.fingerprint;
    // A large body holds room that its mirror may have to wait for.
    let is_early =
        hints.is_none_or(|hints| hints.asking != Asking::AsEveryAgent) && response.body.len() < MIB;
    let early = match hints.filter(|_| is_early) {
        Some(hints) => Some(ask_for_markdown(session, &response.head, None, hints).await),
        None => hints
            .is_none()
            .then(|| (None, Negotiation::NotTried.into())),
    };
    let bytes = response.body.len()
        + early
            .as_ref()
            .map_or(0, |(mirror, negotiated)| size_of_both(mirror, negotiated));
    let (shared, path, is_wanted) = (session.clone(), path.to_owned(), hints.is_some());
    let parse = move || {
        let page = match read_html(&shared, &response, &path, moved, control) {
            Ok(page) => page,
            Err(other) => return ControlFlow::Break(other),
        };
        let is_its_own = |mirror: &Option<FetchedMirror>| {
            let advertised = page.text.advertised.as_ref().filter(|_| is_wanted);
            advertised.is_none_or(|url| {
                mirror.as_ref().is_some_and(|mirror| {
                    *url == mirror.file.url || shared.scope.locate_or_keep(url) == mirror.file.url
                })
            })
        };
        match early {
            Some((mirror, negotiated)) if is_its_own(&mirror) => {
                ControlFlow::Break(page.finish(&shared, mirror, negotiated))
            }
            early => ControlFlow::Continue(Box::new((
                page,
                response.into_head(),
                early.map(|(_, negotiated)| negotiated),
            ))),
        }
    };
    let (page, head, negotiated) = match session.fetcher.compute(bytes, parse).await {
        Ok(ControlFlow::Continue(unfinished)) => *unfinished,
        Ok(ControlFlow::Break(answer)) => return answer,
        Err(failure) => return failure.into(),
    };
    let mut hints = hints.cloned().unwrap_or_default();
    if negotiated.is_some() {
        hints.asking = Asking::Not;
    }
    let (mirror, asked_now) =
        ask_for_markdown(session, &head, page.text.advertised.as_ref(), &hints).await;
    let (shared, negotiated) = (session.clone(), negotiated.unwrap_or(asked_now));
    let bytes = bytes + size_of_both(&mirror, &negotiated);
    let finish = move || page.finish(&shared, mirror, negotiated);
    session
        .fetcher
        .compute(bytes, finish)
        .await
        .unwrap_or_else(Answer::from)
}

fn size_of_both(mirror: &Option<FetchedMirror>, negotiated: &Negotiated) -> usize {
    let of_file = mirror.as_ref().and_then(|mirror| mirror.file.found());
    let of_answer = negotiated.markdown.as_ref().map(|answer| &answer.body);
    of_file
        .into_iter()
        .chain(of_answer)
        .map(|body| body.len())
        .sum()
}

async fn ask_for_markdown(
    session: &Session,
    page: &Head,
    advertised: Option<&Url>,
    hints: &Hints,
) -> (Option<FetchedMirror>, Negotiated) {
    let mirror = mirrors::fetch(
        session,
        mirrors::candidates(advertised, &page.url, hints),
        false,
    )
    .await;
    (
        mirror,
        negotiation::of_page(session, page, hints.asking).await,
    )
}

/// The error is what it is, if it is no page.
fn read_html(
    session: &Session,
    response: &Response,
    path: &str,
    moved: bool,
    control: Option<u64>,
) -> Result<Unfinished, Answer> {
    let (head, document) = (
        &response.head,
        Document::parse(
            &response.body,
            response.head.media_type().charset.as_deref(),
        ),
    );
    if let Some(vendor) = walls::challenge(head, &response.body, &document) {
        return Err(Answer::Other(Content::Unknown(
            super::session::behind_challenge(vendor),
        )));
    }
    if walls::is_login_page(head, &document)
        && (moved || session.wanted.for_page(path).next().is_none())
    {
        return Err(Answer::Other(Content::Login));
    }
    let served = Served::new(head, &document);
    let stub = document
        .redirect_stub()
        .and_then(|target| served.base.join(target).ok());
    if let Some(target) = stub.filter(|target| {
        session
            .scope
            .locate(target)
            .is_none_or(|url| url.path() != head.url.path())
    }) {
        return Err(Answer::Stub(target));
    }
    let like_control = control.is_some_and(|control| control == page_fingerprint(head, &document));
    let links = served.page_links(&session.scope);
    let facts = PageFacts {
        like_control,
        links_within_the_site: !links.is_empty(),
        ..PageFacts::of(&served, path, &session.scope, &session.wanted)
    };
    let advertised = served.advertised_mirror();
    let text = PageText {
        main: document.main,
        is_home: false,
        advertised,
    };
    Ok(Unfinished { facts, links, text })
}

//! Requesting one page and its Markdown mirror.

use std::sync::Arc;

use url::Url;

use super::evidence::{Content, Missing, PageFacts, State, Visit};
use super::habits::Hints;
use super::mirrors::{self, PageText};
use super::served::{PageLink, Served};
use super::session::{Session, page_fingerprint};
use super::{negotiation, walls};
use crate::fetch::{Head, Read, Request, Response, compute};

use crate::parse::encoding;
use crate::parse::html::Document;
use crate::parse::media_type::MediaType;
use crate::report::Reason;
use crate::text::quote;
use crate::web::page_path;

const STUBS_FOLLOWED: usize = 3;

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

/// A page whose Markdown is still to be looked for.
struct Parsed {
    facts: PageFacts,
    links: Vec<PageLink>,
    text: PageText,
    head: Head,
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

        match read(&session, response, &path, moved).await {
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
            Answer::Page(parsed) if purpose == Purpose::Verify => {
                visit.content = Content::Html(Arc::new(parsed.facts))
            }
            Answer::Page(parsed) => return with_markdown(&session, visit, *parsed, &hints).await,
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

async fn with_markdown(
    session: &Arc<Session>,
    visit: Visit,
    parsed: Parsed,
    hints: &Hints,
) -> Visited {
    let Parsed {
        mut facts,
        links,
        text,
        head,
    } = parsed;
    let negotiated = Box::pin(negotiation::of_page(session, &head, hints.asking)).await;
    let mirror_links = Box::pin(mirrors::complete(
        session, &mut facts, text, hints, negotiated,
    ))
    .await;
    Visited::of_page(
        Visit {
            content: Content::Html(Arc::new(facts)),
            ..visit
        },
        links,
        mirror_links,
    )
}

impl Visited {
    pub fn of_page(visit: Visit, links: Vec<PageLink>, mut mirror_links: Vec<String>) -> Self {
        if !mirror_links.is_empty() {
            let crawled: foldhash::HashSet<&str> = links
                .iter()
                .filter(|link| link.crawlable)
                .map(|link| link.path.as_str())
                .collect();
            mirror_links.retain(|path| !crawled.contains(path.as_str()));
        }
        Self {
            visit,
            links,
            mirror_links,
        }
    }
}

async fn read(session: &Arc<Session>, response: Response, path: &str, moved: bool) -> Answer {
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
    let control = session.control().await.fingerprint;
    let (shared, path) = (session.clone(), path.to_owned());
    compute(move || read_html(&shared, response, &media, &path, moved, control)).await
}

fn read_html(
    session: &Session,
    response: Response,
    media: &MediaType,
    path: &str,
    moved: bool,
    control: Option<u64>,
) -> Answer {
    let (head, document) = (
        &response.head,
        Document::parse(&response.body, media.charset.as_deref()),
    );
    if let Some(vendor) = walls::challenge(head, &response.body, &document) {
        return Answer::Other(Content::Unknown(super::session::behind_challenge(vendor)));
    }
    if walls::is_login_page(head, &document)
        && (moved || session.wanted.for_page(path).next().is_none())
    {
        return Answer::Other(Content::Login);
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
        return Answer::Stub(target);
    }
    let like_control = control.is_some_and(|control| control == page_fingerprint(head, &document));
    let links = served.page_links(&session.scope);
    let facts = PageFacts {
        like_control,
        links_within_the_site: !links.is_empty(),
        ..PageFacts::of(&served, path, &session.scope, &session.wanted)
    };
    let advertised = served
        .markdown_alternates()
        .into_iter()
        .next()
        .map(|(url, _)| url);
    let text = PageText {
        main: document.main,
        url: head.url.clone(),
        is_home: false,
        advertised,
    };
    Answer::Page(Box::new(Parsed {
        facts,
        links,
        text,
        head: response.into_head(),
    }))
}

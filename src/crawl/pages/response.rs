//! Reading the answer for a page, together with its Markdown.

use std::ops::ControlFlow;
use std::sync::Arc;

use url::Url;

use super::parse_cache::{self, Inputs};
use super::served_page::Served;
use crate::crawl::challenges;
use crate::crawl::evidence::{Content, Missing, Negotiation, PageFacts, State};
use crate::crawl::links::page_links::PageLinks;
use crate::crawl::markdown::mirror_patterns::{Asking, Hints};
use crate::crawl::markdown::mirrors::{self, FetchedMirror, ParsedPage};
use crate::crawl::markdown::negotiation::{self, Negotiated};
use crate::crawl::session::{Session, page_fingerprint};
use crate::fetch::{Failure, Head, Response};
use crate::parse::html::Document;
use crate::snapshot::Kind;
use crate::util::encoding;
use crate::util::limits::MIB;

pub enum Answer {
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
pub struct Parsed {
    pub facts: PageFacts,
    pub links: PageLinks,
    /// What the page links to itself is judged with the page, and is not among these.
    pub mirror_links: Vec<String>,
    /// Kept where the other side of a comparison may have the same.
    pub inputs: Option<Inputs>,
}

/// A page whose Markdown is not compared yet.
pub struct Unfinished {
    facts: PageFacts,
    links: PageLinks,
    pub text: ParsedPage,
    digest: Option<u128>,
}

impl Unfinished {
    /// `control` is the fingerprint of what a made-up path answers.
    pub fn of(
        session: &Session,
        head: &Head,
        document: Document,
        path: &str,
        control: Option<u64>,
    ) -> Self {
        let served = Served::new(head, &document);
        let (mut facts, links) = PageFacts::of(&served, path, session);
        facts.like_control =
            control.is_some_and(|control| control == page_fingerprint(head, &document));
        let text = ParsedPage {
            advertised: served.advertised_mirror(),
            main: document.main,
            is_home: false,
        };
        Self {
            facts,
            links,
            text,
            digest: None,
        }
    }

    pub fn finish(
        self,
        session: &Session,
        mirror: Option<FetchedMirror>,
        negotiated: Negotiated,
    ) -> Box<Parsed> {
        let inputs = self.digest.map(|page| {
            Inputs::new(
                page,
                self.text.advertised.clone(),
                mirror.as_ref(),
                &negotiated,
            )
        });
        let (facts, mut mirror_links) =
            mirrors::complete(session, self.facts, self.text, mirror, negotiated);
        self.links.drop_crawled(&mut mirror_links);
        Box::new(Parsed {
            facts,
            links: self.links,
            mirror_links,
            inputs,
        })
    }
}

/// With no `hints`, its Markdown is not looked for.
pub async fn read(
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

/// Where the site's patterns say where the mirror is, it is fetched first. Page and mirror are then parsed in one step, while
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
                ControlFlow::Break(Answer::Page(page.finish(&shared, mirror, negotiated)))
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
    let finish = move || Answer::Page(page.finish(&shared, mirror, negotiated));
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

pub async fn ask_for_markdown(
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
        Document::parse_with(
            &response.body,
            response.head.media_type().charset.as_deref(),
            &session.wanted.selectors,
        ),
    );
    if let Some(vendor) = challenges::challenge(head, &response.body, &document) {
        return Err(Answer::Other(Content::Unknown(
            crate::crawl::session::behind_challenge(vendor),
        )));
    }
    if challenges::is_login_page(head, &document)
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
    let is_wanted =
        session.parse_cache.is_some() || session.is_saved && session.kind == Kind::Directory;
    let digest = is_wanted.then(|| parse_cache::digest_of_page(response, control));
    Ok(Unfinished {
        digest,
        ..Unfinished::of(session, head, document, path, control)
    })
}

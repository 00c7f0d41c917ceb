//! Asking a page for Markdown at its own address, as agents do.

use futures_util::future::join_all;
use url::Url;

use super::mirror_patterns::Asking;
use crate::crawl::Negotiate;
use crate::crawl::evidence::{Negotiation, Offer, State};
use crate::crawl::session::{Session, is_html};
use crate::fetch::{Failure, Head, Read, Request, Response};
use crate::parse::cache_control::CacheControl;
use crate::snapshot::Kind;
use crate::util::limits::PAGE_BYTES;
use crate::web::readers::{ONLY_MARKDOWN, READERS, REFUSING_MARKDOWN};

/// What came of asking, with the Markdown if there was any.
pub struct Negotiated {
    pub outcome: Negotiation,
    pub markdown: Option<Response>,
}

impl From<Negotiation> for Negotiated {
    fn from(outcome: Negotiation) -> Self {
        Self {
            outcome,
            markdown: None,
        }
    }
}

fn varies_on_accept(head: &Head) -> bool {
    head.all("vary")
        .flat_map(|field| field.split(','))
        .any(|name| name.trim() == "*" || name.trim().eq_ignore_ascii_case("accept"))
}

/// `max-age=0` does not count as uncacheable: CDNs send it to clients and keep the page themselves.
fn shared_caches_keep(head: &Head) -> bool {
    let policy = CacheControl::parse(head.all("cache-control"));
    // RFC 9110 section 15.1: a cache keeps a temporary redirect only when it is told to.
    let is_passing = matches!(head.status, 302 | 303 | 307)
        && policy.freshness(true).is_none_or(|seconds| seconds == 0);
    policy.storable(true)
        && !(policy.has("no-cache") && policy.freshness(true) == Some(0))
        && !is_passing
}

/// The root is asked as every agent asks, since its result is scored.
pub async fn of_root(session: &Session, root: &Head) -> Negotiated {
    match Asker::new(session, root) {
        Ok(asker) => asker.as_every_agent().await,
        Err(why_not) => Negotiation::NotAsked(why_not.into()).into(),
    }
}

pub async fn of_page(session: &Session, page: &Head, asking: Asking) -> Negotiated {
    let asker = match Asker::new(session, page) {
        Ok(_) if asking == Asking::Not => return Negotiation::NotTried.into(),
        Ok(asker) => asker,
        Err(why_not) => return Negotiation::NotAsked(why_not.into()).into(),
    };
    if asking == Asking::AsEveryAgent {
        let negotiated = asker.as_every_agent().await;
        // An error for Markdown alone harms nobody, since every real agent takes HTML too.
        if !matches!(negotiated.outcome, Negotiation::Breaks(_)) {
            return negotiated;
        }
    }
    asker.as_one_agent().await
}

struct Asker<'a> {
    session: &'a Session,
    page: &'a Head,
}

impl<'a> Asker<'a> {
    fn new(session: &'a Session, page: &'a Head) -> Result<Self, &'static str> {
        let could_poison = || {
            session.kind == Kind::Production
                && !page.private_address
                && shared_caches_keep(page)
                && !varies_on_accept(page)
        };
        let asker = Self { session, page };
        match session.negotiate {
            _ if session.kind == Kind::Directory => {
                Err("A directory negotiates nothing; scan a served URL")
            }
            Negotiate::Never => Err("Not asked, because of `--negotiate never`"),
            Negotiate::Auto if could_poison() => Err(
                "Not asked: the HTML is cacheable and lacks `Vary: Accept`, so asking could poison a shared cache. Pass `--negotiate always` to ask anyway",
            ),
            _ if !session.rules.rules().is_empty()
                && !session.may_request(&asker.throwaway_url()) =>
            {
                Err("Not asked: robots.txt disallows the throwaway query that keeps caches clean")
            }
            _ => Ok(asker),
        }
    }

    fn throwaway_url(&self) -> Url {
        let mut url = self.page.url.clone();
        url.set_query(Some(&format!("readygate={:x}", fastrand::u32(..))));
        url
    }

    async fn as_every_agent(&self) -> Negotiated {
        let mut negotiated = self.ask(ONLY_MARKDOWN, true).await;
        let Negotiation::Offered(offer) = &mut negotiated.outcome else {
            return negotiated;
        };
        let readers = READERS.iter().filter(|reader| reader.prefers_markdown());
        let answers = join_all(
            readers.map(async |reader| (reader, self.ask(reader.accept, false).await.outcome)),
        );
        let (answers, when_refused) = tokio::join!(answers, self.ask(REFUSING_MARKDOWN, false));
        offer.ignores_refusal = matches!(when_refused.outcome, Negotiation::Offered(_));
        for (reader, answer) in answers {
            match answer {
                Negotiation::NotOffered | Negotiation::Breaks(_) => offer.refused_to.push(reader),
                Negotiation::Unknown(why) => offer.unread = Some(why),
                _ => {}
            }
        }
        negotiated
    }

    async fn as_one_agent(&self) -> Negotiated {
        let reader = &READERS[0];
        let negotiated = self.ask(reader.accept, true).await;
        if !matches!(negotiated.outcome, Negotiation::NotOffered) {
            return negotiated;
        }
        let mut plainly = self.ask(ONLY_MARKDOWN, true).await;
        match &mut plainly.outcome {
            Negotiation::Offered(offer) => offer.refused_to.push(reader),
            Negotiation::Breaks(_) => return negotiated,
            _ => {}
        }
        plainly
    }

    async fn ask(&self, accept: &'static str, wants_body: bool) -> Negotiated {
        let read = if wants_body {
            Read::Whole(PAGE_BYTES)
        } else {
            Read::Start(4096)
        };
        let (first, response) = match self
            .first_and_last(Request::get(self.throwaway_url(), read).with_header("accept", accept))
            .await
        {
            Ok(answers) => answers,
            Err(failure) => return Negotiation::Unknown(failure.into()).into(),
        };
        let media = response.head.media_type();
        let is_markdown = (media.is_markdown() || media.essence == "text/plain")
            && !is_html(&response.body, &media)
            && !response.body.is_empty();
        let outcome = match (
            self.session.without_content::<()>(&response),
            response.head.status,
        ) {
            (None, _)
                if is_markdown
                    && self.page.header("content-type") != response.head.header("content-type") =>
            {
                let is_kept_apart = varies_on_accept(&first) || !shared_caches_keep(&first);
                let offer = Offer {
                    media,
                    is_kept_apart,
                    refused_to: Vec::new(),
                    ignores_refusal: false,
                    unread: None,
                };
                // A large body holds room that the next request may need.
                let markdown = Response {
                    _room: None,
                    ..response
                };
                return Negotiated {
                    outcome: Negotiation::Offered(Box::new(offer)),
                    markdown: Some(markdown),
                };
            }
            (Some(State::Unknown(why)), _) => Negotiation::Unknown(why),
            (None | Some(State::Elsewhere), _) => Negotiation::NotOffered,
            // 406 is how HTTP says that a type is not on offer.
            (_, 406) if accept == ONLY_MARKDOWN => Negotiation::NotOffered,
            (_, status) => self.broken_by_accept(status).await,
        };
        outcome.into()
    }

    /// Where the answer is a redirect to the Markdown, it is the redirect that a cache could give to a browser.
    async fn first_and_last(&self, request: Request) -> Result<(Head, Response), Failure> {
        let first = self.session.fetcher.get(request.clone(), |_| None).await?;
        let next = first
            .head
            .not_followed
            .as_ref()
            .and_then(|next| self.session.scope.locate(next));
        let Some(url) = next.filter(|url| self.session.may_request(url)) else {
            return Ok((first.head.clone(), first));
        };
        let is_the_same_page = url.path() == request.url.path();
        let last = self.session.get(Request { url, ..request }).await?;
        Ok((
            if is_the_same_page {
                last.head.clone()
            } else {
                first.into_head()
            },
            last,
        ))
    }

    async fn broken_by_accept(&self, status: u16) -> Negotiation {
        match self
            .session
            .get(Request::page(self.throwaway_url(), Read::Start(0)))
            .await
        {
            Ok(html) if !html.head.is_success() => Negotiation::NotAsked(
                "The root refuses any query, and without one a request could poison a cache".into(),
            ),
            _ => Negotiation::Breaks(status),
        }
    }
}

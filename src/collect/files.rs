//! The files that the score rests on: what the root advertises, its Markdown forms, and llms.txt.

use std::collections::HashSet;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use url::Url;

use super::evidence::{Advert, AgentText, Fetched, Files, LlmsLinks, Negotiation, State};
use super::served::Served;
use super::session::{Expect, Session, is_html};
use super::{Negotiate, Plan};
use crate::fetch::{Head, Read, Request};
use crate::limits::PAGE_BYTES;
use crate::parse::cache_control::CacheControl;
use crate::parse::json::Unreadable;
use crate::parse::linkset::{self, Linkset};
use crate::parse::llms_txt::{self, LlmsTxt};
use crate::parse::media_type::MediaType;
use crate::parse::{encoding, instructions};
use crate::report::Kind;
use crate::web::sample;

/// Links of one relation that are followed.
const LINKS_FOLLOWED: usize = 4;

pub async fn read(session: &Session, plan: &Plan, root: &Served<'_>) -> Files {
    let links = |rel: &str| root.advertised(rel, |_| true);
    let (
        llms_txt,
        catalog,
        described_by,
        catalog_links,
        service_docs,
        (markdown_links, markdown_guesses),
        negotiation,
        stray_robots,
    ) = tokio::join!(
        read_llms_txt(session, root),
        read_catalog(session, session.scope.with_path("/.well-known/api-catalog")),
        follow(links("describedby"), async |url| session
            .presence(&url, Expect::presence(&url))
            .await),
        follow(links("api-catalog"), async |url| session
            .presence(&url, Expect::DATA)
            .await),
        follow(links("service-doc"), async |url| session
            .presence(&url, Expect::presence(&url))
            .await),
        read_markdown(session, root),
        negotiate(session, plan, root.head),
        has_stray_robots(session),
    );
    Files {
        described_by,
        catalog_links,
        service_docs,
        catalog,
        markdown_links,
        markdown_guesses,
        negotiation,
        llms_txt,
        stray_robots,
    }
}

async fn follow<T>(
    links: Vec<(Url, bool)>,
    read: impl AsyncFn(Url) -> Fetched<T>,
) -> Vec<Advert<T>> {
    let read = &read;
    join_all(
        links
            .into_iter()
            .take(LINKS_FOLLOWED)
            .map(|(url, in_header)| async move {
                Advert {
                    in_header,
                    target: read(url).await,
                }
            }),
    )
    .await
}

pub async fn read_catalog(session: &Session, url: Url) -> Fetched<Linkset> {
    let expect = Expect {
        accept: "application/linkset+json, application/json;q=0.9, */*;q=0.5",
        ..Expect::DATA
    };
    session
        .file(&url, expect, |bytes, _| linkset::parse(bytes))
        .await
}

pub fn agent_text(bytes: &[u8], media: &MediaType) -> Result<AgentText, Unreadable> {
    Ok(AgentText {
        role_prompt: instructions::role_prompt(&encoding::decode(bytes, media.charset.as_deref())),
    })
}

async fn has_stray_robots(session: &Session) -> bool {
    session.scope.is_under_sub_path()
        && session
            .presence(&session.scope.url_of("/robots.txt"), Expect::DATA)
            .await
            .found()
            .is_some()
}

async fn read_llms_txt(session: &Session, root: &Served<'_>) -> Fetched<(LlmsTxt, AgentText)> {
    let parse = |bytes: &[u8], media: &MediaType| {
        Ok((
            llms_txt::parse(&encoding::decode(bytes, media.charset.as_deref())),
            agent_text(bytes, media)?,
        ))
    };
    let own = session
        .file(&session.scope.url_of("/llms.txt"), Expect::DATA, parse)
        .await;
    // A file covers the paths below it, so one that the root names or that lies at the origin counts too.
    let named = root
        .advertised("describedby", |_| true)
        .into_iter()
        .map(|(url, _)| url)
        .find(|url| url.path().ends_with("/llms.txt"));
    match named
        .or_else(|| {
            session
                .scope
                .is_under_sub_path()
                .then(|| session.scope.with_path("/llms.txt"))
        })
        .filter(|_| own.is_missing())
    {
        Some(covering) => Some(session.file(&covering, Expect::DATA, parse).await)
            .filter(|file| file.found().is_some())
            .unwrap_or(own),
        None => own,
    }
}

/// Asks for a stable sample of the same-site links of llms.txt, apart from those in `known_good`.
pub async fn check_llms_links(
    session: &Session,
    file: &Fetched<(LlmsTxt, AgentText)>,
    size: usize,
    known_good: &HashSet<Url>,
) -> LlmsLinks {
    let Some((llms, _)) = file.found() else {
        return LlmsLinks::default();
    };
    let mut seen = HashSet::new();
    let urls = llms
        .links
        .iter()
        .filter_map(|link| session.scope.locate(&file.url.join(link).ok()?));
    let urls = urls.filter(|url| {
        url.query().is_none() && session.may_request(url) && seen.insert(url.clone())
    });
    let pages: Vec<(String, Url)> = urls
        .filter_map(|url| Some((session.scope.page_at(&url)?, url)))
        .filter(|(path, _)| !session.wanted.excludes(path))
        .collect();
    let sampled = sample::by_turns(pages.iter().map(|(path, url)| (path.as_str(), url)), size);
    let in_sample: HashSet<&Url> = sampled.iter().copied().collect();
    let mut left_out: Vec<String> = pages
        .iter()
        .filter(|(_, url)| !in_sample.contains(url))
        .map(|(path, _)| path.clone())
        .collect();
    left_out.sort();
    let check = async |url: &Url| match known_good.contains(url) {
        true => Fetched::new(url.clone(), State::Found(())),
        false => {
            session
                .presence(
                    url,
                    Expect {
                        keep: size == 1,
                        ..Expect::presence(url)
                    },
                )
                .await
        }
    };
    let asked = stream::iter(sampled)
        .map(check)
        .buffered(32)
        .collect()
        .await;
    LlmsLinks { asked, left_out }
}

async fn read_markdown(
    session: &Session,
    root: &Served<'_>,
) -> (Vec<Advert<AgentText>>, Vec<Fetched<AgentText>>) {
    let read = async |url: Url| session.file(&url, Expect::DATA, agent_text).await;
    let links = follow(root.markdown_alternates(), &read).await;
    if links.iter().any(|link| link.target.found().is_some()) {
        return (links, Vec::new());
    }
    let path = root.head.url.path();
    let mut usual = match path.strip_suffix('/') {
        Some(directory) => vec![
            format!("{path}index.md"),
            format!("{path}index.html.md"),
            format!("{directory}.md"),
        ],
        None => vec![
            format!("{}.md", path.trim_end_matches(".html")),
            format!("{path}.md"),
            format!("{path}/index.md"),
        ],
    };
    usual.retain(|path| path != ".md");
    usual.dedup();
    (
        links,
        join_all(usual.iter().map(|path| read(session.scope.with_path(path)))).await,
    )
}

pub fn varies_on_accept(head: &Head) -> bool {
    head.all("vary")
        .flat_map(|field| field.split(','))
        .any(|name| name.trim() == "*" || name.trim().eq_ignore_ascii_case("accept"))
}

/// `max-age=0` does not count as uncacheable: CDNs send it to clients and keep the page themselves.
pub fn shared_caches_keep(head: &Head) -> bool {
    let policy = CacheControl::parse(head.all("cache-control"));
    policy.storable(true) && !(policy.has("no-cache") && policy.freshness(true) == Some(0))
}

async fn negotiate(session: &Session, plan: &Plan, root: &Head) -> Negotiation {
    let could_poison = plan.kind == Kind::Production
        && !root.private_address
        && shared_caches_keep(root)
        && !varies_on_accept(root);
    let mut url = root.url.clone();
    url.set_query(Some(&format!("readygate={:x}", fastrand::u32(..))));
    match plan.negotiate {
        _ if plan.kind == Kind::Directory => {
            return Negotiation::NotAsked("A directory negotiates nothing; scan a served URL");
        }
        Negotiate::Never => {
            return Negotiation::NotAsked("Not asked, because of `--negotiate never`");
        }
        Negotiate::Auto if could_poison => {
            return Negotiation::NotAsked(
                "Not asked: the HTML is cacheable and lacks `Vary: Accept`, so asking could poison a shared cache. Pass `--negotiate always` to ask anyway",
            );
        }
        _ if !session.may_request(&url) => {
            return Negotiation::NotAsked(
                "Not asked: robots.txt disallows the throwaway query that keeps caches clean",
            );
        }
        _ => {}
    }
    let response = match session
        .get(
            Request::get(url.clone(), Read::Whole(PAGE_BYTES))
                .with_header("accept", "text/markdown"),
        )
        .await
    {
        Ok(response) => response,
        Err(failure) => return Negotiation::Unknown(failure.into()),
    };
    let media = response.head.media_type();
    let is_markdown = (media.is_markdown() || media.essence == "text/plain")
        && !is_html(&response.body, &media)
        && !response.body.is_empty();
    match (
        session.without_content::<()>(&response),
        response.head.status,
    ) {
        (None, _)
            if is_markdown
                && root.header("content-type") != response.head.header("content-type") =>
        {
            Negotiation::Offered(Box::new(response.head))
        }
        (Some(State::Unknown(why)), _) => Negotiation::Unknown(why),
        // 406 is how HTTP says that a type is not on offer.
        (None | Some(State::Elsewhere), _) | (_, 406) => Negotiation::NotOffered,
        (_, status) => match session.get(Request::page(url, Read::Start(0))).await {
            Ok(html) if !html.head.is_success() => Negotiation::NotAsked(
                "The root refuses any query, and without one a request could poison a cache",
            ),
            _ => Negotiation::Breaks(status),
        },
    }
}

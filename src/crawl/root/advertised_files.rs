//! The files that the score rests on: what the root advertises, its Markdown forms, and llms.txt.

use futures_util::future::join_all;
use url::Url;

use crate::crawl::evidence::{Advert, AgentText, Fetched, Files};
use crate::crawl::markdown::llms;
use crate::crawl::pages::served_page::Served;
use crate::crawl::session::{Expect, Session};
use crate::parse::instructions;
use crate::parse::json::Unreadable;
use crate::parse::linkset::{self, Linkset};
use crate::parse::media_type::MediaType;
use crate::util::encoding;
use crate::util::limits::ADVERTISED_FILES;

pub async fn read(session: &Session, root: &Served<'_>) -> Files {
    let links = |rel: &str| {
        let mut links = root.advertised(rel, |_| true);
        session.cut(
            &mut links,
            ADVERTISED_FILES,
            &root.head.url,
            "files of one relation",
        );
        links
    };
    let (
        llms_txt,
        catalog,
        described_by,
        catalog_links,
        service_docs,
        (markdown_links, markdown_guesses),
        stray_robots,
    ) = tokio::join!(
        llms::read_root(session, root),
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
        has_stray_robots(session),
    );
    Files {
        described_by,
        catalog_links,
        service_docs,
        catalog,
        markdown_links,
        markdown_guesses,
        llms_txt,
        stray_robots,
    }
}

async fn follow<T>(
    links: Vec<(Url, bool)>,
    read: impl AsyncFn(Url) -> Fetched<T>,
) -> Vec<Advert<T>> {
    let read = &read;
    join_all(links.into_iter().map(|(url, in_header)| async move {
        Advert {
            in_header,
            target: read(url).await,
        }
    }))
    .await
}

pub async fn read_catalog(session: &Session, url: Url) -> Fetched<Linkset> {
    let expect = Expect {
        // RFC 9727 has clients ask for this type alone.
        accept: "application/linkset+json",
        ..Expect::DATA
    };
    session
        .file(&url, expect, |bytes, _| linkset::parse(bytes))
        .await
}

pub fn agent_text(bytes: &[u8], media: &MediaType) -> Result<AgentText, Unreadable> {
    Ok(AgentText {
        role_prompt: instructions::role_prompt(&encoding::decode(bytes, media.charset.as_deref())),
        ..AgentText::default()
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

//! What a site offers for agents to act through: API descriptions and protocol manifests.

use std::collections::HashSet;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use serde_json::Value;
use url::Url;

use crate::crawl::evidence::{AgentText, ApiFile, Fetched, ManifestFile, State, Unread};
use crate::crawl::pages::served_page::Served;
use crate::crawl::root::advertised_files::read_catalog;
use crate::crawl::session::{Expect, Session};
use crate::fetch::compute;
use crate::parse::json::{self, Unreadable};
use crate::parse::manifests::{self, Protocol, Reference};
use crate::parse::media_type::MediaType;
use crate::parse::openapi::{self, Api, Bundle};
use crate::parse::robots::Robots;
use crate::util::digest::sha256_hex;
use crate::util::limits::{
    ADVERTISED_FILES, API_DESCRIPTION_BYTES, API_DESCRIPTION_FILES, PAGE_BYTES, size_name,
};
use crate::web::page_path;

const USUAL_API_PATHS: [&str; 5] = [
    "/openapi.json",
    "/openapi.yaml",
    "/swagger.json",
    "/api/openapi.json",
    "/.well-known/openapi.json",
];
const DESCRIPTIONS_AT_ONCE: usize = 5;

pub async fn read_apis(session: &Session, root: &Served<'_>, one_page: bool) -> Vec<ApiFile> {
    let mut seen = HashSet::new();
    let mut advertised: Vec<Url> = root
        .advertised("service-desc", |_| true)
        .into_iter()
        .map(|(url, _)| url)
        .collect();
    advertised.extend(described_in_catalogs(session, root).await);
    advertised.retain(|url| seen.insert(session.scope.locate_or_keep(url)));
    let limit = if one_page { 2 } else { ADVERTISED_FILES };
    session.cut(&mut advertised, limit, &root.head.url, "API descriptions");
    let usual = USUAL_API_PATHS
        .iter()
        .take(if one_page { 2 } else { USUAL_API_PATHS.len() })
        .map(|path| session.scope.url_of(path));
    let usual = worth_guessing(session, usual.collect());
    let (urls, is_advertised) = if advertised.is_empty() {
        (usual, false)
    } else {
        (advertised, true)
    };
    let read = async |url| {
        let mut unread_files = Vec::new();
        ApiFile {
            fetched: read_api(session, url, &mut unread_files).await,
            advertised: is_advertised,
            unread_files,
        }
    };
    stream::iter(&urls)
        .map(read)
        .buffered(DESCRIPTIONS_AT_ONCE)
        .collect()
        .await
}

/// `Disallow: /api/` is common, and says nothing about a file that may not exist. Only if no guess is allowed is it unknown.
fn worth_guessing(session: &Session, mut urls: Vec<Url>) -> Vec<Url> {
    if urls.iter().any(|url| session.may_request(url)) {
        urls.retain(|url| session.may_request(url));
    }
    urls
}

async fn described_in_catalogs(session: &Session, root: &Served<'_>) -> Vec<Url> {
    let linked = root
        .advertised("api-catalog", |_| true)
        .into_iter()
        .map(|(url, _)| url);
    let mut catalogs: Vec<Url> = linked
        .chain([session.scope.with_path("/.well-known/api-catalog")])
        .collect();
    let (mut seen, mut described) = (HashSet::new(), Vec::new());
    while let Some(url) = catalogs.pop() {
        if seen.len() == ADVERTISED_FILES {
            session.note_limit(
                &url,
                format!("it comes after the limit of {ADVERTISED_FILES} catalogs"),
            );
            break;
        }
        if !seen.insert(session.scope.locate(&url)) {
            continue;
        }
        let catalog = read_catalog(session, url).await;
        let targets = |rel: &'static str| {
            catalog
                .found()
                .into_iter()
                .flat_map(move |linkset| linkset.targets(rel))
                .filter_map(|href| catalog.url.join(href).ok())
        };
        let names_openapi =
            |url: &Url| url.path().contains("openapi") || url.path().contains("swagger.");
        // One more than the limit shows that it was passed.
        let descriptions = targets("service-desc").chain(targets("item").filter(names_openapi));
        let mut seen_here = HashSet::new();
        described.extend(
            descriptions
                .filter(|url| seen_here.insert(url.clone()))
                .take(ADVERTISED_FILES + 1),
        );
        catalogs.extend(targets("api-catalog").take(ADVERTISED_FILES + 1));
    }
    described
}

/// Adds each file that it names, and that could not be had, to `unread`.
async fn read_api(session: &Session, url: &Url, unread: &mut Vec<Fetched<()>>) -> Fetched<Api> {
    /// A description that names no other file is read at once, so that its tree is not kept waiting.
    enum Parsed {
        Whole(Box<Api>),
        Split(Box<Bundle>),
    }
    let base = session.scope.locate_or_keep(url);
    let parse = move |bytes: &[u8], _: &MediaType| {
        let bundle = Bundle::new(base, openapi::document(bytes)?);
        if bundle.next_file().is_some() {
            Ok(Parsed::Split(Box::new(bundle)))
        } else {
            openapi::read(bundle).map(|api| Parsed::Whole(api.into()))
        }
    };
    let mut split = None;
    let fetched = session
        .file(url, Expect::large(API_DESCRIPTION_BYTES), parse)
        .await
        .and_then(|parsed| match parsed {
            Parsed::Whole(api) => State::Found(*api),
            Parsed::Split(bundle) => {
                split = Some(bundle);
                State::Elsewhere
            }
        });
    let Some(mut bundle) = split else {
        return fetched;
    };
    let api = match add_parts(session, &mut bundle, unread).await {
        Ok(()) => compute(move || openapi::read(*bundle)).await,
        Err(limit) => Err(limit),
    };
    let state = match api {
        Ok(api) => State::Found(api),
        Err(limit) => {
            session.note_limit(&fetched.url, limit.to_string());
            State::Unknown(Unread::BeyondLimit(limit.to_string()))
        }
    };
    Fetched { state, ..fetched }
}

/// Reads the files that a description's references name.
async fn add_parts(
    session: &Session,
    bundle: &mut Bundle,
    unread: &mut Vec<Fetched<()>>,
) -> Result<(), Unreadable> {
    let (mut files, mut bytes) = (0, 0);
    while let Some(next) = bundle.next_file() {
        files += 1;
        if files > API_DESCRIPTION_FILES || bytes > API_DESCRIPTION_BYTES {
            return Err(Unreadable::Limit(format!(
                "its references name more than the limit of {API_DESCRIPTION_FILES} files or {}",
                size_name(API_DESCRIPTION_BYTES)
            )));
        }
        let parse = |body: &[u8], _: &MediaType| Ok((body.len(), json::from_json_or_yaml(body)?));
        let mut content = Value::Null;
        let file = session
            .file(&next, Expect::large(API_DESCRIPTION_BYTES), parse)
            .await;
        let file = file.and_then(|(length, value)| {
            (bytes, content) = (bytes + length, value);
            State::Found(())
        });
        bundle.add(&next, content);
        unread.extend(file.found().is_none().then_some(file));
    }
    Ok(())
}

pub async fn read_manifests(
    session: &Session,
    root: &Served<'_>,
    robots: Option<&Robots>,
    one_page: bool,
) -> Vec<ManifestFile> {
    let in_robots = robots
        .iter()
        .flat_map(|robots| &robots.agent_maps)
        .filter_map(|url| session.scope.with_path("/").join(url).ok());
    let linked = ["ai-catalog", "ard"]
        .into_iter()
        .flat_map(|rel| root.advertised(rel, |_| true))
        .map(|(url, _)| url);
    let mut catalogs: Vec<Url> = in_robots.chain(linked).collect();
    session.cut(&mut catalogs, ADVERTISED_FILES, &root.head.url, "catalogs");
    let advertised = catalogs
        .into_iter()
        .map(|url| (Protocol::AiCatalog, url, true));
    let usual = manifests::PATHS
        .chunk_by(|a, b| a.0 == b.0)
        .flat_map(|paths| {
            let urls = worth_guessing(
                session,
                paths
                    .iter()
                    .map(|(_, path)| session.scope.with_path(path))
                    .collect(),
            );
            urls.into_iter().map(|url| (paths[0].0, url, false))
        });
    let mut seen = HashSet::new();
    let places = advertised
        .chain(usual)
        .filter(|(_, url, _)| seen.insert(session.scope.locate_or_keep(url)));
    let limit = if one_page { 1 } else { ADVERTISED_FILES };
    let read = places.map(async |(protocol, url, advertised)| {
        let manifest = read_manifest(session, protocol, &url, advertised, limit).await;
        let cards = manifest
            .fetched
            .found()
            .into_iter()
            .flat_map(|found| &found.files)
            .filter_map(|file| Some((file.protocol?, manifest.fetched.url.join(&file.url).ok()?)));
        let mut files =
            join_all(cards.take(limit).map(async |(protocol, url)| {
                read_manifest(session, protocol, &url, true, 0).await
            }))
            .await;
        files.push(manifest);
        files
    });
    join_all(read).await.into_iter().flatten().collect()
}

/// A server card may lie below its own endpoint, wherever that is.
pub async fn add_cards_of_endpoints(
    session: &Session,
    mcp: &super::mcp::Mcp,
    manifests: &mut Vec<ManifestFile>,
) {
    for endpoint in &mcp.endpoints {
        let url = session.scope.with_path(&format!(
            "{}/server-card",
            endpoint.url.path().trim_end_matches('/')
        ));
        if session.may_request(&url) && manifests.iter().all(|file| file.fetched.url != url) {
            let card = read_manifest(session, Protocol::Mcp, &url, false, 0).await;
            manifests.extend(card.fetched.found().is_some().then_some(card));
        }
    }
}

pub async fn read_manifest(
    session: &Session,
    protocol: Protocol,
    url: &Url,
    advertised: bool,
    limit: usize,
) -> ManifestFile {
    let accept = if protocol == Protocol::Mcp {
        "application/mcp-server-card+json, application/json;q=0.9, */*;q=0.5"
    } else {
        "application/json, */*;q=0.5"
    };
    let fetched = session
        .file(
            url,
            Expect {
                accept,
                ..Expect::DATA
            },
            move |bytes, _| manifests::parse(protocol, bytes),
        )
        .await;
    // A limit below that one is of a scan that was asked to be short.
    if limit == ADVERTISED_FILES
        && fetched
            .found()
            .is_some_and(|manifest| manifest.files.len() > limit)
    {
        session.note_limit(
            &fetched.url,
            format!("it names more than the limit of {limit} files"),
        );
    }
    let references = fetched
        .found()
        .into_iter()
        .flat_map(|manifest| &manifest.files)
        .filter(|file| file.protocol.is_none());
    let located = references
        .filter_map(|file| Some((fetched.url.join(&file.url).ok()?, file)))
        .take(limit);
    let files = join_all(
        located.map(async |(url, file)| read_referenced(session, protocol, &url, file).await),
    )
    .await;
    ManifestFile {
        protocol,
        fetched,
        advertised,
        files,
    }
}

async fn read_referenced(
    session: &Session,
    protocol: Protocol,
    url: &Url,
    reference: &Reference,
) -> Fetched<AgentText> {
    if protocol != Protocol::Skills {
        return session
            .presence(url, Expect::presence(url))
            .await
            .and_then(|()| State::Found(AgentText::default()));
    }
    let (digest, is_markdown) = (
        reference.sha256.clone(),
        page_path::extension(url.path()) == "md",
    );
    let verify = move |bytes: &[u8], media: &MediaType| match digest {
        Some(digest) if digest != sha256_hex(bytes) => Err(Unreadable::Malformed(
            "its SHA-256 digest is not the one in the index".into(),
        )),
        _ if is_markdown => Ok(AgentText {
            has_bad_front_matter: has_bad_front_matter(&crate::util::encoding::decode(
                bytes,
                media.charset.as_deref(),
            )),
            ..AgentText::with_text(bytes, media)
        }),
        _ => Ok(AgentText::default()),
    };
    session.file(url, Expect::large(PAGE_BYTES), verify).await
}

fn has_bad_front_matter(skill: &str) -> bool {
    let front_matter = skill
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---"));
    front_matter.is_some_and(|(yaml, _)| {
        !json::from_json_or_yaml(yaml.as_bytes()).is_ok_and(|members| members.is_object())
    })
}

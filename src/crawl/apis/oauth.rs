//! The way from an MCP endpoint to signing in: the resource's metadata (RFC 9728), and its issuer's (RFC 8414).

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::descriptions::read_manifest;
use super::mcp::{Mcp, Trouble, USUAL_PATH};
use crate::crawl::evidence::ManifestFile;
use crate::crawl::session::Session;
use crate::parse::manifests::Protocol;
use crate::util::limits::MCP_ENDPOINTS;
use crate::util::text::pattern;

pub const RESOURCE: &str = "/.well-known/oauth-protected-resource";
pub const SERVER: &str = "/.well-known/oauth-authorization-server";
pub const OPENID: &str = "/.well-known/openid-configuration";

static NAMED_METADATA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)resource_metadata\s*=\s*"?([^",\s]+)"#));

/// Adds the files that it comes to. Production's addresses are asked for on the target.
pub async fn follow(session: &Session, mcp: &Mcp, manifests: &mut Vec<ManifestFile>) {
    let scope = &session.scope;
    let usual = mcp
        .endpoints
        .is_empty()
        .then(|| (scope.url_of(USUAL_PATH), None));
    let endpoints = mcp
        .endpoints
        .iter()
        .map(|endpoint| (endpoint.url.clone(), endpoint.trouble.as_ref()));
    for (endpoint, trouble) in endpoints.chain(usual) {
        let named = match trouble {
            Some(Trouble::WantsToken(challenge)) => NAMED_METADATA
                .captures(challenge)
                .and_then(|found| endpoint.join(&found[1]).ok()),
            _ => None,
        };
        let at_its_path = scope.with_path(&format!(
            "{RESOURCE}{}",
            endpoint.path().trim_end_matches('/')
        ));
        add_first(
            session,
            manifests,
            Protocol::OAuthResource,
            &[named.clone().unwrap_or(at_its_path)],
            named.is_some(),
        )
        .await;
    }
    let resources = manifests
        .iter()
        .filter(|file| file.protocol == Protocol::OAuthResource);
    let issuers = resources
        .filter_map(|file| file.fetched.found())
        .flat_map(|metadata| &metadata.endpoints);
    let issuers: Vec<Url> = issuers
        .filter_map(|issuer| Url::parse(issuer).ok())
        .take(MCP_ENDPOINTS)
        .collect();
    for issuer in issuers {
        let path = issuer.path().trim_end_matches('/');
        let places = [
            format!("{SERVER}{path}"),
            format!("{OPENID}{path}"),
            format!("{path}{OPENID}"),
        ];
        let places: Vec<Url> = places
            .iter()
            .filter_map(|place| scope.locate(&issuer.join(place).ok()?))
            .collect();
        add_first(session, manifests, Protocol::OAuthServer, &places, true).await;
    }
}

/// The first of the places that has a file, or else the first as it is.
async fn add_first(
    session: &Session,
    manifests: &mut Vec<ManifestFile>,
    protocol: Protocol,
    places: &[Url],
    is_named: bool,
) {
    let mut telling = None;
    for url in places
        .iter()
        .filter(|url| is_named || session.may_request(url))
    {
        let located = session.scope.locate_or_keep(url);
        if manifests.iter().any(|file| {
            file.fetched.url == located && (file.advertised || !file.fetched.is_missing())
        }) {
            return;
        }
        let file = ManifestFile {
            ..read_manifest(session, protocol, url, is_named, 0).await
        };
        if !file.fetched.is_missing() {
            return manifests.push(file);
        }
        telling = telling.or(Some(file));
    }
    manifests.extend(telling);
}

//! The metadata by which an agent learns how to sign in.

use url::Url;

use super::manifests::{
    BUILD_ENDPOINT, DEAD_FILE, FLAWED, FOREIGN_IDENTIFIER, GONE, OPTIONAL, PRIVATE_ENDPOINT,
    UNREADABLE, UNSOUND, foreign_identifier, manifests,
};
use crate::checks::prelude::*;
use crate::crawl::apis::oauth::{OPENID, SERVER};
use crate::crawl::{ManifestFile, Misdirection, misdirection};
use crate::parse::manifests::{Manifest, Protocol};

/// Its name among the check's subjects, wherever it is served.
pub const RESOURCE_METADATA: &str = "protected resource metadata";

pub const OAUTH: Check = Check {
    id: "protocol/oauth",
    title: "OAuth metadata is sound",
    standing: Standing::Standard,
    clause: "Authorization server and protected resource metadata have their required members, and name this site as `issuer` or `resource`. An issuer on the site has metadata at its own address.",
    citation: "RFC 8414; RFC 9728",
    remediation: "Add the missing members, and set `issuer` or `resource` to production's own address.",
    why: "An agent reads it to learn how to sign in.",
    bad: r#"`"issuer": "https://staging.example.com"` on production."#,
    good: r#"`"issuer": "https://example.com"`"#,
    faults: &[
        UNREADABLE,
        UNSOUND,
        PRIVATE_ENDPOINT,
        FOREIGN_IDENTIFIER,
        DEAD_FILE,
        FLAWED,
        GONE,
        BUILD_ENDPOINT,
        WRONG_IDENTIFIER,
        OTHER_RESOURCE,
        NO_WAY_TO_SIGN_IN,
        RESOURCE_GONE,
    ],
    judge: oauth,
    ..OPTIONAL
};

const WRONG_IDENTIFIER: Fault = Fault {
    code: "wrong-identifier",
    sentence: "the metadata's identifier is not its address",
    ..FOREIGN_IDENTIFIER
};

pub const RESOURCE_GONE: Fault = Fault {
    code: "resource-gone",
    sentence: "the protected resource metadata is gone",
    effect: "Agents that are refused cannot find out where to sign in.",
    fix: "Serve it again, with no token needed.",
    ..GONE
};

const OTHER_RESOURCE: Fault = Fault {
    code: "other-resource",
    sentence: "the metadata's `resource` is not the MCP endpoint",
    fix: "Set `resource` to the endpoint's own address.",
    ..FOREIGN_IDENTIFIER
};
const NO_WAY_TO_SIGN_IN: Fault = Fault {
    code: "lacks-for-mcp",
    outcome: Warn,
    sentence: "the metadata lacks what MCP clients need to sign in",
    effect: "MCP clients must stop before they ask for a token.",
    fix: "Add the member that the message names. For PKCE, list `S256`.",
    ..Fault::MISSING
};

/// What only MCP's clients object to.
fn for_mcp_clients(evidence: &Evidence) -> Vec<Observation> {
    if evidence.mcp.endpoints.is_empty() && !evidence.mcp.seems_to_be_at_the_usual_path {
        return Vec::new();
    }
    let files = evidence
        .manifests
        .iter()
        .filter_map(|file| Some((file, file.fetched.found()?)));
    let of_resources = files
        .clone()
        .filter(|(file, _)| file.protocol == Protocol::OAuthResource);
    let resources: Vec<_> = of_resources
        .filter_map(|(file, manifest)| {
            Some((file, Url::parse(manifest.identifier.as_ref()?).ok()?))
        })
        .collect();
    let covers = |resource: &Url, endpoint: &str| {
        format!("{endpoint}/").starts_with(&format!("{}/", resource.path().trim_end_matches('/')))
    };
    let is_uncovered = |endpoint: &&crate::crawl::apis::mcp::Endpoint| {
        endpoint.server.reached == crate::contract::Reached::NeedsToken
            && !resources
                .iter()
                .any(|(_, resource)| covers(resource, endpoint.url.path()))
    };
    let other = evidence
        .mcp
        .endpoints
        .iter()
        .find(is_uncovered)
        .zip(resources.first())
        .map(|(endpoint, (file, resource))| {
            OTHER_RESOURCE
                .seen(format!(
                    "The `resource` is {}, and the endpoint is {}",
                    quote(resource),
                    quote(&endpoint.server.path)
                ))
                .about(&file.fetched.url)
        });
    let lacking = files.flat_map(|(file, manifest)| {
        manifest.needed_to_sign_in.iter().map(move |member| {
            NO_WAY_TO_SIGN_IN
                .seen(format!(
                    "{} lacks `{member}`",
                    quote(evidence.scope.label(&file.fetched.url))
                ))
                .item(member)
                .about(&file.fetched.url)
        })
    });
    lacking.chain(other).collect()
}

fn oauth(evidence: &Evidence) -> Judgement {
    let others =
        has_resource_metadata(evidence).then(|| Subject::new(SubjectKind::File, RESOURCE_METADATA));
    Judgement {
        others: others.into_iter().collect(),
        ..manifests(
            evidence,
            &[Protocol::OAuthServer, Protocol::OAuthResource],
            "OAuth metadata",
        )
    }
    .and(for_mcp_clients(evidence))
}

pub fn has_resource_metadata(evidence: &Evidence) -> bool {
    evidence
        .manifests
        .iter()
        .any(|file| file.protocol == Protocol::OAuthResource && !file.fetched.is_missing())
}

/// For one that is not plainly another site's. Its observation continues "In …,".
pub fn wrong_identifier(
    evidence: &Evidence,
    file: &ManifestFile,
    manifest: &Manifest,
) -> Option<Observation> {
    let written = manifest
        .identifier
        .as_ref()
        .filter(|_| foreign_identifier(evidence, manifest).is_none())?;
    let identifier = Url::parse(written).ok()?;
    let place = file.fetched.url.path();
    let issuers_path = [SERVER, OPENID]
        .iter()
        .find_map(|name| place.strip_prefix(name))
        .or(place.strip_suffix(OPENID));
    let is_elsewhere = |path: &str| {
        identifier.path().trim_end_matches('/') != path
            || identifier.query().or(identifier.fragment()).is_some()
    };
    let why = match misdirection(&evidence.scope, &identifier) {
        Some((Misdirection::Host, _)) => "names the build",
        Some((Misdirection::Scheme, _)) => "is plain http",
        _ if issuers_path.is_some_and(is_elsewhere) => {
            "has a path or a query that the file's own address does not stand for"
        }
        _ => return None,
    };
    Some(WRONG_IDENTIFIER.seen(format!(
        "the identifier {} {why}, so clients must reject it",
        quote(written)
    )))
}

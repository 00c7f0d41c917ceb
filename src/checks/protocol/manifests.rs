//! The files by which a site announces an agent protocol.

use url::Url;

use crate::checks::prelude::*;
use crate::crawl::{ManifestFile, Misdirection, misdirection};
use crate::parse::manifests::{Manifest, Protocol};
use crate::snapshot::Kind;
use crate::web::address::names_private_host;

pub const OPTIONAL: Check = Check {
    standing: Standing::Draft,
    outcomes: "`info` when there is none. Fails for what stops a client from using it, and warns for the rest.",
    faults: &[
        UNREADABLE,
        UNSOUND,
        PRIVATE_ENDPOINT,
        FOREIGN_IDENTIFIER,
        DEAD_FILE,
        FLAWED,
        GONE,
        MALFORMED,
        BUILD_ENDPOINT,
    ],
    gone: Some(&GONE),
    show: Show::Start,
    ..Usual::SITE
};

pub const A2A: Check = Check {
    id: "protocol/a2a",
    title: "An A2A agent card is sound",
    standing: Standing::Convention,
    clause: "An A2A agent card, at its current or an older path, has the shape of its version and names public endpoints.",
    citation: "Agent2Agent Protocol 1.0, Agent Card",
    remediation: "Give the card its required members and production's endpoint, or remove it.",
    why: "The card tells other agents what the site's own agent can do.",
    bad: "A card with no `skills` and no endpoint.",
    good: "A card with a name, skills and a public endpoint.",
    judge: |evidence| manifests(evidence, &[Protocol::A2a], "A2A agent card"),
    ..OPTIONAL
};

pub const SKILLS: Check = Check {
    id: "protocol/skills",
    title: "An Agent Skills index is sound",
    clause: "An Agent Skills index has the shape of its version, and each skill on the site is there and matches its digest.",
    citation: "Agent Skills Discovery 0.2.0",
    remediation: "Generate the index, digests included, in the build that writes the skills.",
    why: "A client refuses a skill that does not match its digest.",
    bad: "`SKILL.md` is edited, and the index keeps the old digest.",
    good: "The build writes both.",
    faults: &[
        UNREADABLE,
        UNSOUND,
        PRIVATE_ENDPOINT,
        FOREIGN_IDENTIFIER,
        DEAD_FILE,
        FLAWED,
        GONE,
        MALFORMED,
        BUILD_ENDPOINT,
        FRONT_MATTER,
    ],
    judge: |evidence| manifests(evidence, &[Protocol::Skills], "Agent Skills index"),
    ..OPTIONAL
};

pub const AI_CATALOG: Check = Check {
    id: "protocol/ai-catalog",
    title: "An AI catalog is sound",
    clause: "An AI catalog's entries have an identifier, a type and a URL or data, and those on the site are there.",
    citation: "AI Catalog; Agentic Resource Discovery",
    remediation: "Complete or remove the entry that the finding names.",
    why: "It lists all that the site offers to agents, in one place.",
    bad: "An entry whose URL answers 404.",
    good: "Each entry has an identifier, a type and a URL that works.",
    judge: |evidence| manifests(evidence, &[Protocol::AiCatalog], "AI catalog"),
    ..OPTIONAL
};

pub const COMMERCE: Check = Check {
    id: "protocol/commerce",
    title: "Commerce profiles are sound",
    clause: "A UCP profile at `/.well-known/ucp`, or an ACP one at `/.well-known/acp.json`, has its required members and names public endpoints. No site needs to have one.",
    citation: "Universal Commerce Protocol 2026-04-08; Agentic Commerce Protocol 2026-04-17",
    remediation: "Give the profile its required members and production's endpoints, or remove it.",
    why: "A shopping agent reads it to learn where and how to check out.",
    bad: "A UCP service with no `endpoint`.",
    good: "Each service has a `version`, a `transport` and an `endpoint`.",
    judge: |evidence| {
        manifests(
            evidence,
            &[Protocol::Ucp, Protocol::Acp],
            "UCP or ACP profile",
        )
    },
    ..OPTIONAL
};

pub const UNREADABLE: Fault = Fault {
    code: "unreadable",
    sentence: "the manifest cannot be read",
    effect: "Agents cannot use what it announces.",
    fix: "Serve it as well-formed JSON, or remove the link to it.",
    total: true,
    ..Fault::BROKEN
};

pub const UNSOUND: Fault = Fault {
    code: "unsound",
    sentence: "the manifest is unsound",
    effect: "Clients refuse it.",
    fix: "Add or correct the member that the message names.",
    ..Fault::BROKEN
};

pub const PRIVATE_ENDPOINT: Fault = Fault {
    code: "private-endpoint",
    sentence: "the manifest names a private endpoint",
    effect: "Agents cannot reach the endpoint.",
    fix: "Write production's address into the manifest.",
    ..Fault::BROKEN
};

pub const FOREIGN_IDENTIFIER: Fault = Fault {
    code: "foreign-identifier",
    sentence: "the manifest names another site as itself",
    effect: "Clients must reject it.",
    fix: "Set `issuer` or `resource` to production's own address.",
    ..Fault::BROKEN
};

pub const DEAD_FILE: Fault = Fault {
    code: "dead-file",
    sentence: "the manifest names a broken file",
    effect: "Agents cannot load what it lists.",
    fix: "Generate the manifest, digests included, in the build that writes its files.",
    ..Fault::BROKEN
};

const FRONT_MATTER: Fault = Fault {
    code: "front-matter",
    sentence: "a skill's front matter is not YAML",
    effect: "Clients cannot read its name and its description, and skip the skill.",
    fix: "Correct the front matter. A value that holds a colon and a space needs quotes.",
    ..Fault::BROKEN
};
pub const MALFORMED: Fault = Fault {
    code: "malformed-member",
    sentence: "a member of the manifest has the wrong form",
    ..UNSOUND
};

pub const BUILD_ENDPOINT: Fault = Fault {
    code: "build-endpoint",
    sentence: "the manifest names one deployment, or plain http",
    effect: "Agents are sent to an address that will not last, or that they refuse.",
    ..PRIVATE_ENDPOINT
};

pub const OUTDATED: Fault = Fault {
    code: "outdated",
    sentence: "the manifest names an old schema",
    ..FLAWED
};

pub const FLAWED: Fault = Fault {
    code: "flawed",
    sentence: "the manifest has flaws",
    effect: "Some clients may make less of it.",
    fix: "Correct what the message names.",
    ..Fault::ADVICE
};

pub const GONE: Fault = Fault {
    code: "gone",
    sentence: "the manifest is gone",
    effect: "Agents no longer learn that the site speaks this protocol.",
    fix: "Restore the file, and check that the deploy step keeps `.well-known`.",
    show: Some(Show::Status),
    ..Fault::LOST
};

pub fn manifests(evidence: &Evidence, protocols: &[Protocol], name: &str) -> Judgement {
    let files: Vec<&ManifestFile> = evidence
        .manifests
        .iter()
        .filter(|file| protocols.contains(&file.protocol))
        .collect();
    let found = files.iter().flat_map(|file| faults(evidence, file));
    let published = files.iter().find(|file| {
        file.fetched.found().is_some() || file.advertised && file.fetched.is_elsewhere()
    });
    let summary = published.map_or_else(
        || Observation::info(format!("No {name} is published")),
        |file| describe(evidence, file),
    );
    Judgement::of_site(found, summary)
        .resting_on(published.map(|file| evidence.name_of(&file.fetched.url)))
        .at_edge(evidence.scope.shares_its_origin())
}

fn describe(evidence: &Evidence, file: &ManifestFile) -> Observation {
    let fetched = &file.fetched;
    match fetched.found() {
        Some(manifest) => Observation::pass(format!(
            "{} is {}",
            quote(evidence.scope.label(&fetched.url)),
            manifest.summary
        ))
        .about(&fetched.url),
        None => Observation::pass(fetched.describe(&evidence.scope)),
    }
}

/// The site is the subject, so that a manifest keeps its known faults when it moves to its protocol's newer path.
fn faults(evidence: &Evidence, file: &ManifestFile) -> Vec<Observation> {
    let fetched = &file.fetched;
    let Some(manifest) = fetched.found() else {
        let is_at_fault = !fetched.is_elsewhere() && (file.advertised || !fetched.is_missing());
        let unreadable = || {
            UNREADABLE
                .in_file(evidence, fetched)
                .item(evidence.name_of(&fetched.url))
        };
        return is_at_fault.then(unreadable).into_iter().collect();
    };
    let name = quote(evidence.scope.label(&fetched.url));
    let unsound = manifest
        .faults
        .iter()
        .map(|fault| UNSOUND.seen(fault).item(fault));
    let flawed = manifest
        .warnings
        .iter()
        .map(|warning| FLAWED.seen(warning).item(warning));
    let malformed = manifest
        .malformed
        .iter()
        .map(|fault| MALFORMED.seen(fault).item(fault));
    let outdated = manifest.outdated.iter().map(|fault| OUTDATED.seen(fault));
    let own = unsound
        .chain(malformed)
        .chain(outdated)
        .chain(build_endpoints(evidence, manifest))
        .chain(super::oauth::wrong_identifier(evidence, file, manifest))
        .chain(private_endpoints(evidence, manifest))
        .chain(foreign_identifier(evidence, manifest))
        .chain(flawed);
    let own = own.map(|seen| {
        seen.after(&format!("In {name}, "))
            .about(&fetched.url)
            .at_line(1)
    });

    let dead = file
        .files
        .iter()
        .filter(|named| named.is_broken() || named.is_unknown());
    let dead = dead.map(|named| {
        DEAD_FILE
            .in_file(evidence, named)
            .item(evidence.name_of(&named.url))
            .adding(format!("{name} names it"))
    });
    let unparsed = file
        .files
        .iter()
        .filter(|named| {
            named
                .found()
                .is_some_and(|skill| skill.has_bad_front_matter)
        })
        .map(|named| {
            let path = evidence.name_of(&named.url);
            FRONT_MATTER
                .seen(format!(
                    "The front matter of {} does not parse",
                    quote(&path)
                ))
                .item(path)
                .about(&named.url)
                .at_line(1)
        });
    own.chain(dead).chain(unparsed).collect()
}

fn private_endpoints(evidence: &Evidence, manifest: &Manifest) -> Vec<Observation> {
    let scope = &evidence.scope;
    // A local server may rightly name itself and its neighbours, until a production URL says what it should name.
    if evidence.is_local() && evidence.directory.is_none() && scope.production.is_none() {
        return Vec::new();
    }
    let endpoints = manifest
        .endpoints
        .iter()
        .filter_map(|endpoint| Url::parse(endpoint).ok());
    let private =
        endpoints.filter(|url| names_private_host(url) && url.origin() != scope.base.origin());
    private
        .map(|url| {
            PRIVATE_ENDPOINT
                .seen(format!("the endpoint {} is on a private host", quote(&url)))
                .item(url.path())
        })
        .collect()
}

/// Those on a private host have a fault of their own.
fn build_endpoints(evidence: &Evidence, manifest: &Manifest) -> Vec<Observation> {
    let endpoints = manifest
        .endpoints
        .iter()
        .filter_map(|endpoint| Url::parse(endpoint).ok());
    let misdirection = endpoints.filter(|url| {
        !names_private_host(url)
            && matches!(
                misdirection(&evidence.scope, url),
                Some((Misdirection::Host | Misdirection::Scheme, _))
            )
    });
    misdirection
        .map(|url| {
            BUILD_ENDPOINT
                .seen(format!("the endpoint {} is not production's", quote(&url)))
                .item(url.path())
        })
        .collect()
}

pub fn foreign_identifier(evidence: &Evidence, manifest: &Manifest) -> Option<Observation> {
    let (scope, identifier) = (&evidence.scope, manifest.identifier.as_ref()?);
    let knows_own_address = evidence.kind == Kind::Production || scope.production.is_some();
    let is_own = |url: Url| {
        url.origin() == scope.base.origin() || scope.is_rightful_host(&url) || !knows_own_address
    };
    (!Url::parse(identifier).is_ok_and(is_own)).then(|| {
        FOREIGN_IDENTIFIER.seen(format!(
            "the identifier {} is not this site's address, so clients must reject it",
            quote(identifier)
        ))
    })
}

//! The discovery pillar: robots.txt, and what the root advertises.

use super::judgement::{Judgement, Seen};
use super::overview::agent_access;
use super::reproduce::Show;
use super::snippets::Fix;
use super::{Check, Usual};
use crate::collect::{Advert, Evidence, Missing, State};
use crate::common::limits::{ROBOTS_BYTES, size_name};
use crate::common::text::{count, quote, some_of};
use crate::parse::robots::Robots;

pub const ROBOTS_DEFERRED: &str =
    "Deferred to production: this preview hides behind its robots.txt, as `hidden_by` declares";
pub const STRAY_ROBOTS: &str = "The robots.txt below the site's base has no effect there: crawlers read only the one at the origin's root";

pub const ROBOTS: Check = Check {
    id: "discovery/robots",
    title: "robots.txt is served",
    points: Some(30),
    clause: "The origin serves a robots.txt that can be read by RFC 9309. A `Disallow` or an unknown line is no defect.",
    outcomes: "Warns when it answers 4xx. Fails when HTML, a login page, UTF-16 or a 5xx stands in its place.",
    citation: "RFC 9309; draft-shah-agent-readiness-evaluation-00 §2.1",
    remediation: "Serve `/robots.txt` at the origin's root as UTF-8 text. `User-agent: *` and `Allow: /` is enough to start with.",
    show: Show::Start,
    judge: robots,
    ..Usual::SITE
};

fn robots(evidence: &Evidence) -> Judgement {
    let (file, described) = (&evidence.robots, evidence.robots.describe(&evidence.scope));
    let seen = match &file.state {
        _ if evidence.robots_deferred => Seen::skip(ROBOTS_DEFERRED),
        State::Found(robots) if robots.utf16 => Seen::fail(
            "robots.txt is UTF-16",
            "robots.txt is saved as UTF-16, and crawlers read only UTF-8",
        )
        .at_line(1),
        State::Found(robots) => Seen::pass(describe_robots(evidence, robots)),
        State::Missing(Missing::Status(400..500)) => {
            Seen::warn("there is no robots.txt", described)
                .adding(if evidence.files.stray_robots {
                    STRAY_ROBOTS
                } else {
                    ""
                })
                .showing(Show::Status)
        }
        State::Elsewhere => Seen::skip(described),
        _ => Seen::unusable(evidence, "robots.txt cannot be read", file),
    };
    let only_managed = file
        .found()
        .is_some_and(|robots| robots.managed && robots.groups.iter().all(|group| group.managed));
    Judgement::from(seen.about(&file.url))
        .at_edge(only_managed || evidence.scope.shares_its_origin())
}

fn describe_robots(evidence: &Evidence, robots: &Robots) -> String {
    let refused = agent_access(evidence)
        .into_iter()
        .filter(|agent| !agent.allowed);
    let access = match some_of(
        refused.map(|agent| format!("`{}` (line {})", agent.agent, agent.line.unwrap_or(1))),
        8,
    ) {
        none if none.is_empty() => "Every known agent may fetch the root".into(),
        agents => format!("Disallowed from the root: {agents}"),
    };
    let cut = if robots.truncated {
        format!(
            " What lies beyond the limit of {} is ignored.",
            size_name(ROBOTS_BYTES)
        )
    } else {
        String::new()
    };
    format!(
        "robots.txt has {}. {access}.{cut}",
        count(robots.groups.len(), "group")
    )
}

pub const DESCRIBED_BY: Check = Check {
    id: "discovery/describedby",
    title: "The root links to a description of itself",
    points: Some(30),
    clause: "The root's `Link` header has `rel=\"describedby\"`, and its target is there.",
    outcomes: "Warns when it is only a `<link>` element. Fails when there is none, or its target is broken.",
    citation: "RFC 8288; draft-shah-agent-readiness-evaluation-00 §2.1",
    remediation: "Publish a description such as `/llms.txt`, and send `Link: </llms.txt>; rel=\"describedby\"` with the root.",
    show: Show::Headers("link"),
    judge: |evidence| {
        let path = path_for_fix(&evidence.files.described_by)
            .unwrap_or_else(|| evidence.files.llms_txt.url.path().to_owned());
        Judgement::from(header_link(
            evidence,
            &evidence.files.described_by,
            "`rel=\"describedby\"`",
        ))
        .fixed_by(Fix::SiteLink {
            rel: "describedby",
            path,
        })
    },
    ..Usual::SITE
};

pub const CATALOG_LINK: Check = Check {
    id: "discovery/api-catalog-link",
    title: "The root links to an API catalog",
    points: Some(15),
    clause: "The root's `Link` header has `rel=\"api-catalog\"`, and its target is there.",
    outcomes: "Warns when it is only a `<link>` element. Fails when there is none, or its target is broken.",
    citation: "RFC 9727 §3; draft-shah-agent-readiness-evaluation-00 §2.1",
    remediation: "Send `Link: </.well-known/api-catalog>; rel=\"api-catalog\"` with the root. A site with no API can `ignore` this check.",
    show: Show::Headers("link"),
    judge: |evidence| {
        let links = &evidence.files.catalog_links;
        let path =
            path_for_fix(links).unwrap_or_else(|| evidence.files.catalog.url.path().to_owned());
        Judgement::from(header_link(evidence, links, "`rel=\"api-catalog\"`")).fixed_by(
            Fix::SiteLink {
                rel: "api-catalog",
                path,
            },
        )
    },
    ..Usual::SITE
};

pub const CATALOG: Check = Check {
    id: "discovery/api-catalog",
    title: "An API catalog is published",
    points: Some(25),
    clause: "`/.well-known/api-catalog` gives a linkset as `application/linkset+json`.",
    outcomes: "Warns when the linkset has another type. Fails when it is absent or is no linkset.",
    citation: "RFC 9727; RFC 9264; draft-shah-agent-readiness-evaluation-00 §2.1",
    remediation: "Serve `{\"linkset\":[{\"anchor\":\"/api\",\"service-desc\":[{\"href\":\"/openapi.json\"}]}]}` there as `application/linkset+json`, and check that the deploy step keeps `.well-known`. A site with no API can `ignore` this check.",
    judge: catalog,
    ..Usual::SITE
};

fn catalog(evidence: &Evidence) -> Judgement {
    let file = &evidence.files.catalog;
    let seen = match &file.state {
        State::Found(linkset) if file.media.essence == "application/linkset+json" => {
            Seen::pass(format!(
                "The catalog is a linkset with {} in {}",
                count(linkset.links.len(), "link"),
                count(linkset.contexts, "context")
            ))
        }
        State::Found(_) => Seen::warn(
            "the catalog has the wrong type",
            format!(
                "The catalog is a linkset, served as {}",
                quote(&file.media.essence)
            ),
        ),
        State::Elsewhere => Seen::skip(file.describe(&evidence.scope)),
        _ => Seen::unusable(evidence, "there is no usable API catalog", file),
    };
    Judgement::from(seen.about(&file.url))
        .at_edge(evidence.scope.shares_its_origin())
        .fixed_by(Fix::CatalogType)
}

pub const SERVICE_DOC: Check = Check {
    id: "discovery/service-doc",
    title: "Advertised documentation is there",
    clause: "What the root advertises as `rel=\"service-doc\"` is there.",
    outcomes: "`info` when none is advertised. Fails when the target is broken.",
    citation: "RFC 8631; draft-shah-agent-readiness-evaluation-00 §2.1",
    remediation: "Point the `service-doc` link at the API's documentation, or remove it.",
    show: Show::Headers("link"),
    judge: |evidence| {
        let links = &evidence.files.service_docs;
        let working = || {
            links.first().map(|link| {
                Seen::pass(format!(
                    "Documentation is advertised: {}",
                    link.target.describe(&evidence.scope)
                ))
            })
        };
        bad_target(evidence, links)
            .or_else(working)
            .unwrap_or_else(|| Seen::info("No `service-doc` link is advertised"))
            .into()
    },
    ..Usual::SITE
};

fn bad_target<T>(evidence: &Evidence, links: &[Advert<T>]) -> Option<Seen> {
    let bad = links
        .iter()
        .map(|link| &link.target)
        .filter(|target| target.is_broken() || target.is_unknown());
    Seen::worst(
        bad.map(|target| Seen::unusable(evidence, "the advertised target is broken", target)),
    )
}

/// Judges a relation that belongs in the `Link` header.
pub fn header_link<T>(evidence: &Evidence, links: &[Advert<T>], relation: &str) -> Seen {
    if let Some(bad) = bad_target(evidence, links) {
        return Seen {
            observation: format!("{relation} is advertised, and {}", bad.observation),
            ..bad
        };
    }
    let seen = match links.first() {
        Some(link) if link.in_header => {
            return Seen::pass(format!(
                "The `Link` header has {relation}: {}",
                link.target.describe(&evidence.scope)
            ));
        }
        Some(link) => Seen::warn(
            "the link is not in the header",
            format!(
                "{relation} is only a `<link>` element: {}",
                link.target.describe(&evidence.scope)
            ),
        ),
        None => Seen::fail(
            "the link is missing",
            format!("Neither the `Link` header nor the page has {relation}"),
        ),
    };
    match (&evidence.directory, evidence.root.header_links.malformed.first()) {
        (_, Some(member)) => seen.adding(format!("This part of the `Link` header is not a link: {}", quote(member))),
        (Some(directory), _) if directory.host_files.is_empty() => {
            seen.adding("The directory has no `_headers`, `netlify.toml` or `vercel.json`; if headers are set elsewhere, scan a served URL")
        }
        _ => seen,
    }
}

/// The path of a working target, which a header can name in its turn.
pub fn path_for_fix<T>(links: &[Advert<T>]) -> Option<String> {
    links
        .iter()
        .find(|link| link.target.found().is_some())
        .map(|link| link.target.url.path().to_owned())
}

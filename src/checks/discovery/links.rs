//! What the root's `Link` header advertises, and whether it is there.

use crate::checks::prelude::*;
use crate::checks::snippets::Fix;
use crate::crawl::Advert;

pub const DESCRIBED_BY: Check = Check {
    id: "discovery/describedby",
    title: "The root links to a description of itself",
    points: Some(30),
    clause: "The root's `Link` header has `rel=\"describedby\"`, and its target is there.",
    outcomes: "Warns when it is only a `<link>` element. Fails when there is none, or its target is broken.",
    citation: "RFC 8288; draft-shah-agent-readiness-evaluation-00 §2.1",
    remediation: "Publish a description such as `/llms.txt`, and send `Link: </llms.txt>; rel=\"describedby\"` with the root.",
    show: Show::Headers("link"),
    why: "An agent that lands on the home page learns from one header where the site describes itself.",
    bad: "The root sends no `Link` header.",
    good: r#"`Link: </llms.txt>; rel="describedby"`"#,
    faults: &[NO_DESCRIPTION, NOT_IN_HEADER, DEAD_TARGET],
    judge: described_by,
    ..Usual::SITE
};

pub const CATALOG_LINK: Check = Check {
    id: "discovery/api-catalog-link",
    effort: 5,
    title: "The root links to an API catalog",
    points: Some(15),
    clause: "The root's `Link` header has `rel=\"api-catalog\"`, and its target is there.",
    outcomes: "Warns when it is only a `<link>` element. Fails when there is none, or its target is broken.",
    citation: "RFC 9727 §3; draft-shah-agent-readiness-evaluation-00 §2.1",
    remediation: "Send `Link: </.well-known/api-catalog>; rel=\"api-catalog\"` with the root. A site with no API can `ignore` this check.",
    show: Show::Headers("link"),
    why: "An agent that wants to act learns from one header that the site has an API.",
    bad: "The API is named only in the page's footer.",
    good: r#"`Link: </.well-known/api-catalog>; rel="api-catalog"`"#,
    faults: &[NO_CATALOG, NOT_IN_HEADER, DEAD_TARGET],
    judge: catalog_link,
    ..Usual::SITE
};

pub const SERVICE_DOC: Check = Check {
    id: "discovery/service-doc",
    title: "Advertised documentation is there",
    clause: "What the root advertises as `rel=\"service-doc\"` is there.",
    outcomes: "`info` when none is advertised. Fails when the target is broken.",
    citation: "RFC 8631; draft-shah-agent-readiness-evaluation-00 §2.1",
    remediation: "Point the `service-doc` link at the API's documentation, or remove it.",
    show: Show::Headers("link"),
    why: "An agent follows this link to learn how the API is used.",
    bad: r#"`Link: </old-docs>; rel="service-doc"`, where `/old-docs` answers 404."#,
    good: r#"`Link: </docs/api>; rel="service-doc"`"#,
    faults: &[DEAD_TARGET, NO_LONGER_ADVERTISED],
    gone: Some(&NO_LONGER_ADVERTISED),
    judge: service_doc,
    ..Usual::SITE
};

pub const NO_DESCRIPTION: Fault = Fault {
    code: "none",
    sentence: "the home page does not point agents at a description such as llms.txt",
    effect: "Agents that start at the home page are not led to this file.",
    fix: "Send the `Link` header with the root. If the host's headers come from a file, check that the build still has it.",
    total: true,
    ..Fault::MISSING
};

const NO_CATALOG: Fault = Fault {
    sentence: "the home page does not point agents at an API catalog",
    ..NO_DESCRIPTION
};

pub const NOT_IN_HEADER: Fault = Fault {
    code: "not-in-header",
    outcome: Warn,
    sentence: "the home page points at the file in its HTML only",
    effect: "Agents that read only the headers are not led to this file.",
    fix: "Send the same link as a `Link` header with the root.",
    ..Fault::MISSING
};

pub const DEAD_TARGET: Fault = Fault {
    code: "dead-target",
    sentence: "the home page points agents at a broken file",
    effect: "Agents that follow the home page's link get nothing.",
    fix: "Restore the file that the link names, or point the link at where it is now.",
    total: true,
    links: true,
    ..Fault::BROKEN
};

const NO_LONGER_ADVERTISED: Fault = Fault {
    code: "gone",
    sentence: "the documentation is no longer advertised",
    effect: "Agents are no longer led to the API's documentation.",
    fix: r#"Restore the root's `rel="service-doc"` link."#,
    ..Fault::LOST
};

fn described_by(evidence: &Evidence) -> Judgement {
    let links = &evidence.files.described_by;
    let path = working_path(links)
        .unwrap_or(evidence.files.llms_txt.url.path())
        .to_owned();
    let mut judgement = header_link(evidence, links, "`rel=\"describedby\"`", &NO_DESCRIPTION);
    // A plugin that writes llms.txt writes the link to it too, and both go when it does.
    if links.is_empty() && evidence.files.llms_txt.found().is_none() {
        let file = evidence.name_of(&evidence.files.llms_txt.url);
        judgement.found = judgement
            .found
            .into_iter()
            .map(|seen| seen.because_of(&file))
            .collect();
    }
    judgement.fixed_by(Fix::SiteLink {
        rel: "describedby",
        path,
    })
}

fn catalog_link(evidence: &Evidence) -> Judgement {
    let links = &evidence.files.catalog_links;
    let path = working_path(links)
        .unwrap_or(evidence.files.catalog.url.path())
        .to_owned();
    header_link(evidence, links, "`rel=\"api-catalog\"`", &NO_CATALOG).fixed_by(Fix::SiteLink {
        rel: "api-catalog",
        path,
    })
}

fn service_doc(evidence: &Evidence) -> Judgement {
    let links = &evidence.files.service_docs;
    let summary = match links.first() {
        Some(link) => Observation::pass(format!(
            "Documentation is advertised: {}",
            link.target.describe(&evidence.scope)
        )),
        None => Observation::info("No `service-doc` link is advertised"),
    };
    Judgement::of_site(dead_targets(evidence, links), summary)
}

fn dead_targets<T>(evidence: &Evidence, links: &[Advert<T>]) -> Vec<Observation> {
    let bad = links
        .iter()
        .map(|link| &link.target)
        .filter(|target| target.is_broken() || target.is_unknown());
    bad.map(|target| {
        DEAD_TARGET
            .in_file(evidence, target)
            .item(evidence.name_of(&target.url))
    })
    .collect()
}

/// Judges a relation that belongs in the `Link` header.
pub fn header_link<T>(
    evidence: &Evidence,
    links: &[Advert<T>],
    relation: &str,
    none: &'static Fault,
) -> Judgement {
    let dead = dead_targets(evidence, links);
    let placed = match links
        .first()
        .map(|link| (link.in_header, link.target.describe(&evidence.scope)))
    {
        _ if !dead.is_empty() => Observation::pass(format!("{relation} is advertised")),
        Some((true, target)) => {
            Observation::pass(format!("The `Link` header has {relation}: {target}"))
        }
        Some((false, target)) => NOT_IN_HEADER
            .seen(format!("{relation} is only a `<link>` element: {target}"))
            .adding(header_hint(evidence)),
        None => none
            .seen(format!(
                "Neither the `Link` header nor the page has {relation}"
            ))
            .adding(header_hint(evidence)),
    };
    let opening = format!("{relation} is advertised, and ");
    Judgement::of_site(dead.into_iter().map(|seen| seen.after(&opening)), placed)
}

/// Why a header that the owner believes in may not have been seen.
fn header_hint(evidence: &Evidence) -> String {
    match (&evidence.directory, evidence.root.header_links.malformed.first()) {
        (_, Some(member)) => format!("This part of the `Link` header is not a link: {}", quote(member)),
        (Some(directory), _) if directory.host_files.is_empty() && !directory.is_host_named => {
            "The directory has no `_headers`, `netlify.toml` or `vercel.json`; if headers are set elsewhere, scan a served URL".into()
        }
        _ => String::new(),
    }
}

/// The path of a working target, which a header can name in its turn.
fn working_path<T>(links: &[Advert<T>]) -> Option<&str> {
    links
        .iter()
        .find(|link| link.target.found().is_some())
        .map(|link| link.target.url.path())
}

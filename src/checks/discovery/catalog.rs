//! The API catalog of RFC 9727.

use crate::checks::prelude::*;
use crate::checks::snippets::Fix;
use crate::crawl::State;

pub const CATALOG: Check = Check {
    id: "discovery/api-catalog",
    effort: 5,
    title: "An API catalog is published",
    points: Some(25),
    clause: "`/.well-known/api-catalog` gives a linkset as `application/linkset+json`.",
    outcomes: "Warns when the linkset has another type. Fails when it is absent or is no linkset.",
    citation: "RFC 9727; RFC 9264; draft-shah-agent-readiness-evaluation-00 §2.1",
    remediation: "Serve `{\"linkset\":[{\"anchor\":\"/api\",\"service-desc\":[{\"href\":\"/openapi.json\"}]}]}` there as `application/linkset+json`, and check that the deploy step keeps `.well-known`. A site with no API can `ignore` this check.",
    why: "It is the one standard place where an agent can list a site's APIs.",
    bad: "The deploy step drops `.well-known`, so the catalog answers 404.",
    good: r#"`{"linkset":[{"anchor":"/api","service-desc":[{"href":"/openapi.json"}]}]}`"#,
    faults: &[NONE, MALFORMED, WRONG_TYPE],
    judge: catalog,
    ..Usual::SITE
};

const NONE: Fault = Fault {
    code: "none",
    sentence: "there is no API catalog",
    effect: "Agents cannot list the site's APIs.",
    fix: "Publish `/.well-known/api-catalog`, and check that the deploy step keeps `.well-known`. A site with no API can `ignore` this check.",
    total: true,
    ..Fault::MISSING
};

const MALFORMED: Fault = Fault {
    code: "malformed",
    sentence: "the API catalog is not a linkset",
    effect: "Agents cannot read the list of the site's APIs.",
    fix: r#"Write it as `{"linkset":[{"anchor":"/api","service-desc":[{"href":"/openapi.json"}]}]}`."#,
    total: true,
    ..Fault::BROKEN
};

const WRONG_TYPE: Fault = Fault {
    code: "wrong-type",
    sentence: "the catalog has the wrong type",
    effect: "Strict clients may refuse the catalog.",
    fix: "Serve it as `application/linkset+json`.",
    ..Fault::ADVICE
};

fn catalog(evidence: &Evidence) -> Judgement {
    let file = &evidence.files.catalog;
    let seen = match &file.state {
        State::Found(linkset) if file.media.essence == "application/linkset+json" => {
            let (links, contexts) = (
                count(linkset.links.len(), "link"),
                count(linkset.contexts, "context"),
            );
            Observation::pass(format!(
                "The catalog is a linkset with {links} in {contexts}"
            ))
        }
        State::Found(_) => WRONG_TYPE.seen(format!(
            "The catalog is a linkset, served as {}",
            quote(&file.media.essence)
        )),
        State::Elsewhere => Observation::elsewhere(file.describe(&evidence.scope)),
        State::Malformed(_) => MALFORMED.in_file(evidence, file),
        State::Missing(_) | State::Unknown(_) => NONE.in_file(evidence, file),
    };
    Judgement::from(seen.about(&file.url))
        .at_edge(evidence.scope.shares_its_origin())
        .fixed_by(Fix::CatalogType)
}

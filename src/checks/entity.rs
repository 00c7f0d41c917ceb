//! The entity pillar: the root's JSON-LD.

use super::prelude::*;
use crate::parse::json::Unreadable;
use crate::parse::json_ld::{BadBlock, JsonLd};

pub const SHOW_JSON_LD: Show = Show::Matches(r"<script[^>]*ld\+json[^>]*>[^<]{0,400}");

pub const JSON_LD: Check = Check {
    id: "entity/json-ld",
    effort: 1,
    title: "The root has JSON-LD",
    points: Some(25),
    clause: "The root has JSON-LD, and every block parses to an object or an array.",
    outcomes: "Warns when only some blocks parse. Fails when none does, or there is none.",
    citation: "JSON-LD 1.1 §7; draft-shah-agent-readiness-evaluation-00 §2.2",
    remediation: "Put a `<script type=\"application/ld+json\">` that describes the site in the HTML that the server sends, without HTML-escaping its content.",
    show: SHOW_JSON_LD,
    why: "It tells an agent who is behind the site, as data that needs no guessing.",
    bad: r#"`<script type="application/ld+json">{&quot;@type&quot;: …}</script>`"#,
    good: r#"`<script type="application/ld+json">{"@type": "Organization", …}</script>`"#,
    faults: &[NONE, UNPARSABLE],
    judge: json_ld,
    ..Usual::SITE
};

pub const CONTEXT: Check = Check {
    id: "entity/context",
    effort: 1,
    title: "The JSON-LD uses schema.org",
    points: Some(25),
    clause: "A `@context` on the root names schema.org, in any JSON-LD form.",
    outcomes: "Fails when none does. A look-alike host does not count.",
    citation: "JSON-LD 1.1 §3.1; draft-shah-agent-readiness-evaluation-00 §2.2",
    remediation: "Add `\"@context\": \"https://schema.org\"` to the block.",
    show: Show::Matches(r#""@context".{0,120}"#),
    why: "The context says what the block's words mean. Agents know those of schema.org.",
    bad: r#"`{"@type": "Organization"}`"#,
    good: r#"`{"@context": "https://schema.org", "@type": "Organization"}`"#,
    faults: &[NONE, OTHER_CONTEXT],
    judge: |evidence| of_blocks(evidence, context),
    ..Usual::SITE
};

pub const TYPE: Check = Check {
    id: "entity/type",
    effort: 1,
    title: "The JSON-LD nodes have types",
    points: Some(25),
    clause: "Every top-level or `@graph` node on the root has a `@type`, bare references aside.",
    outcomes: "Warns when only some do. Fails when none does.",
    citation: "JSON-LD 1.1 §3.5; draft-shah-agent-readiness-evaluation-00 §2.2",
    remediation: "Give each node a schema.org `@type`, such as `Organization` or `WebSite`.",
    show: Show::Matches(r#""@type".{0,60}"#),
    why: "Without a type, an agent cannot tell a company from a product or a person.",
    bad: r#"`{"name": "Fern & Fig"}`"#,
    good: r#"`{"@type": "Organization", "name": "Fern & Fig"}`"#,
    faults: &[NONE, UNTYPED],
    judge: |evidence| of_blocks(evidence, types),
    ..Usual::SITE
};

pub const SAME_AS: Check = Check {
    id: "entity/same-as",
    effort: 1,
    title: "The entity is tied to other records",
    points: Some(25),
    clause: "The root's JSON-LD has `sameAs` values, and each has a scheme and an authority. They are not requested.",
    outcomes: "Warns when only some have. Fails when none has, or there are none.",
    citation: "RFC 3986 §3; draft-shah-agent-readiness-evaluation-00 §2.2",
    remediation: "List the full URLs of the organisation's other records, such as Wikidata or a code host, in `sameAs`.",
    show: Show::Matches(r#""sameAs".{0,400}"#),
    why: "It lets an agent tell this organisation from others of the same name.",
    bad: r#"`"sameAs": ["social.example/fern"]`"#,
    good: r#"`"sameAs": ["https://social.example/fern"]`"#,
    faults: &[NONE, NO_SAME_AS, PARTIAL_URI],
    judge: |evidence| of_blocks(evidence, same_as),
    ..Usual::SITE
};

const NONE: Fault = Fault {
    code: "none",
    sentence: "there is no JSON-LD",
    effect: "Agents cannot read who is behind the site as data.",
    fix: r#"Put a `<script type="application/ld+json">` that describes the site in the home page's HTML."#,
    total: true,
    part: Some(Part::JsonLd),
    show: Some(SHOW_JSON_LD),
    ..Fault::MISSING
};

pub const UNPARSABLE: Fault = Fault {
    code: "unparsable",
    sentence: "a JSON-LD block does not parse",
    effect: "Agents get none of the facts in the block.",
    fix: "Have the template write the block with a JSON serialiser, and without HTML-escaping it.",
    total: true,
    part: Some(Part::JsonLd),
    show: Some(SHOW_JSON_LD),
    ..Fault::BROKEN
};

const OTHER_CONTEXT: Fault = Fault {
    code: "not-schema-org",
    sentence: "the context is not schema.org",
    effect: "Agents do not know what the block's words mean.",
    fix: r#"Add `"@context": "https://schema.org"` to the block."#,
    ..Fault::MISSING
};

const UNTYPED: Fault = Fault {
    code: "untyped",
    sentence: "a node has no type",
    effect: "Agents cannot tell what the node describes.",
    fix: "Give each node a schema.org `@type`, such as `Organization` or `WebSite`.",
    ..Fault::MISSING
};

const NO_SAME_AS: Fault = Fault {
    code: "no-same-as",
    sentence: "there is no sameAs",
    effect: "Agents cannot tie the site to its other records.",
    fix: "List the full URLs of the organisation's other records, such as Wikidata or a code host, in `sameAs`.",
    total: true,
    ..Fault::MISSING
};

const PARTIAL_URI: Fault = Fault {
    code: "partial-uri",
    sentence: "a sameAs value is no full URI",
    effect: "Agents cannot follow it to the other record.",
    fix: "Write the whole address, from `https://` on.",
    ..Fault::BROKEN
};

fn json_ld(evidence: &Evidence) -> Judgement {
    let data = &evidence.root.json_ld;
    if data.blocks == 0 {
        return NONE.seen("The root has no JSON-LD block").into();
    }
    let bad_blocks = data
        .unreadable
        .iter()
        .map(|block| bad_block(block).only_a_warning_if(data.parsed() > 0));
    Judgement::of_site(
        bad_blocks,
        Observation::pass(format!(
            "{} found, and each parses",
            count(data.blocks, "block")
        )),
    )
}

/// The type that the block seems to have tells it from another bad block on the page.
pub fn bad_block(block: &BadBlock) -> Observation {
    let BadBlock { line, why, class } = block;
    let seen = match why {
        Unreadable::Limit(_) => Observation {
            lasting: true,
            ..Observation::unknown(format!(
                "The JSON-LD block at line {line} was not read: {why}"
            ))
        },
        Unreadable::Malformed(_) => Observation {
            item: class.clone(),
            ..UNPARSABLE.seen(format!(
                "The JSON-LD block at line {line} does not parse: {why}"
            ))
        },
    };
    seen.at_line(*line)
}

/// Judges what the readable blocks say.
fn of_blocks(evidence: &Evidence, judge: fn(&JsonLd) -> Judgement) -> Judgement {
    let data = &evidence.root.json_ld;
    let mut judgement = match data.parsed() {
        0 => NONE
            .seen("The root has no JSON-LD block that parses")
            .into(),
        _ => judge(data),
    };
    for seen in &mut judgement.found {
        seen.line = data.line;
    }
    // A block that was beyond a limit might have said what is missing.
    match data
        .unreadable
        .iter()
        .find(|block| matches!(block.why, Unreadable::Limit(_)))
    {
        Some(unread) if !judgement.found.is_empty() => bad_block(unread).into(),
        _ => judgement,
    }
}

fn context(data: &JsonLd) -> Judgement {
    let seen = match &data.other_context {
        _ if data.schema_org_context => Observation::pass("A context names schema.org"),
        Some(other) => {
            OTHER_CONTEXT.seen(format!("The context is {}, not schema.org", quote(other)))
        }
        None => OTHER_CONTEXT.seen("No block has a `@context`"),
    };
    seen.into()
}

fn types(data: &JsonLd) -> Judgement {
    let seen = match (data.typed_nodes, data.untyped_nodes) {
        (0, _) => UNTYPED.seen("No top-level node has a `@type`"),
        (typed, 0) => Observation::pass(format!(
            "{} found, each typed: {}",
            count(typed, "node"),
            some_of(data.types.iter().map(quote), 5)
        )),
        (typed, untyped) => UNTYPED
            .seen(format!(
                "No `@type` on {untyped} of {}",
                count(typed + untyped, "node")
            ))
            .only_a_warning_if(true),
    };
    seen.into()
}

fn same_as(data: &JsonLd) -> Judgement {
    if data.same_as.is_empty() {
        return NO_SAME_AS.seen("No node has a `sameAs` value").into();
    }
    let some_are_full = data
        .same_as
        .iter()
        .any(|value| has_scheme_and_authority(value));
    let partial = data
        .same_as
        .iter()
        .filter(|value| !has_scheme_and_authority(value))
        .map(|value| {
            let seen = PARTIAL_URI.seen(format!(
                "`sameAs` without a scheme and an authority: {}",
                quote(value)
            ));
            seen.item(value).only_a_warning_if(some_are_full)
        });
    Judgement::of_site(
        partial,
        Observation::pass(format!(
            "{} found, each a full URI",
            count(data.same_as.len(), "`sameAs` value")
        )),
    )
}

/// By RFC 3986. The `url` crate would repair `https:/host` and `https:///host`.
fn has_scheme_and_authority(value: &str) -> bool {
    value
        .trim()
        .split_once("://")
        .is_some_and(|(scheme, rest)| {
            let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
            let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
                && scheme
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
            is_scheme && !authority.is_empty() && !authority.contains(char::is_whitespace)
        })
}

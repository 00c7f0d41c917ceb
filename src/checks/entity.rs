//! The entity pillar: the root's JSON-LD.

use super::judgement::{Judgement, Seen};
use super::reproduce::Show;
use super::{Check, Usual};
use crate::collect::Evidence;
use crate::common::text::{count, quote, some_of};
use crate::parse::json::Unreadable;
use crate::parse::json_ld::JsonLd;

pub const SHOW_JSON_LD: Show = Show::Matches(r"<script[^>]*ld\+json[^>]*>[^<]{0,400}");
const NO_JSON_LD: &str = "there is no JSON-LD";

pub const JSON_LD: Check = Check {
    id: "entity/json-ld",
    title: "The root has JSON-LD",
    points: Some(25),
    clause: "The root has JSON-LD, and every block parses to an object or an array.",
    outcomes: "Warns when only some blocks parse. Fails when none does, or there is none.",
    citation: "JSON-LD 1.1 §7; draft-shah-agent-readiness-evaluation-00 §2.2",
    remediation: "Put a `<script type=\"application/ld+json\">` that describes the site in the HTML that the server sends, without HTML-escaping its content.",
    show: SHOW_JSON_LD,
    judge: |evidence| {
        let data = &evidence.root_facts().json_ld;
        let seen = match unreadable_block(data) {
            _ if data.blocks == 0 => Seen::fail(NO_JSON_LD, "The root has no JSON-LD block"),
            None => Seen::pass(format!(
                "{} found, and each parses",
                count(data.blocks, "block")
            )),
            Some(bad) if data.parsed() > 0 && bad.outcome.is_fault() => {
                Seen::warn(bad.cause, bad.observation).at_line(bad.line)
            }
            Some(bad) => bad,
        };
        seen.into()
    },
    ..Usual::SITE
};

pub fn unreadable_block(data: &JsonLd) -> Option<Seen> {
    let (line, why) = data.unreadable.first()?;
    let seen = match why {
        Unreadable::Limit(_) => Seen::unknown(format!(
            "The JSON-LD block at line {line} was not read: {why}"
        )),
        Unreadable::Malformed(_) => Seen::fail(
            "a JSON-LD block does not parse",
            format!("The JSON-LD block at line {line} does not parse: {why}"),
        ),
    };
    Some(seen.at_line(*line))
}

/// Judges what the readable blocks say. A block that was beyond a limit might have said more.
fn of_blocks(evidence: &Evidence, judge: impl Fn(&JsonLd) -> Seen) -> Judgement {
    let data = &evidence.root_facts().json_ld;
    let seen = if data.parsed() == 0 {
        Seen::fail(NO_JSON_LD, "The root has no JSON-LD block that parses")
    } else {
        judge(data).at_line(data.line)
    };
    unreadable_block(data)
        .filter(|block| !block.outcome.is_fault() && seen.is_finding())
        .unwrap_or(seen)
        .into()
}

pub const CONTEXT: Check = Check {
    id: "entity/context",
    title: "The JSON-LD uses schema.org",
    points: Some(25),
    clause: "A `@context` on the root names schema.org, in any JSON-LD form.",
    outcomes: "Fails when none does. A look-alike host does not count.",
    citation: "JSON-LD 1.1 §3.1; draft-shah-agent-readiness-evaluation-00 §2.2",
    remediation: "Add `\"@context\": \"https://schema.org\"` to the block.",
    show: Show::Matches(r#""@context".{0,120}"#),
    judge: |evidence| {
        of_blocks(evidence, |data| match &data.other_context {
            _ if data.schema_org_context => Seen::pass("A context names schema.org"),
            Some(other) => Seen::fail(
                "the context is not schema.org",
                format!("The context is {}, not schema.org", quote(other)),
            ),
            None => Seen::fail("the context is not schema.org", "No block has a `@context`"),
        })
    },
    ..Usual::SITE
};

pub const TYPE: Check = Check {
    id: "entity/type",
    title: "The JSON-LD nodes have types",
    points: Some(25),
    clause: "Every top-level or `@graph` node on the root has a `@type`, bare references aside.",
    outcomes: "Warns when only some do. Fails when none does.",
    citation: "JSON-LD 1.1 §3.5; draft-shah-agent-readiness-evaluation-00 §2.2",
    remediation: "Give each node a schema.org `@type`, such as `Organization` or `WebSite`.",
    show: Show::Matches(r#""@type".{0,60}"#),
    judge: |evidence| {
        of_blocks(evidence, |data| {
            match (data.typed_nodes, data.untyped_nodes) {
                (0, _) => Seen::fail("a node has no type", "No top-level node has a `@type`"),
                (typed, 0) => Seen::pass(format!(
                    "{} found, each typed: {}",
                    count(typed, "node"),
                    some_of(data.types.iter().map(quote), 5)
                )),
                (typed, untyped) => Seen::warn(
                    "a node has no type",
                    format!(
                        "No `@type` on {untyped} of {}",
                        count(typed + untyped, "node")
                    ),
                ),
            }
        })
    },
    ..Usual::SITE
};

pub const SAME_AS: Check = Check {
    id: "entity/same-as",
    title: "The entity is tied to other records",
    points: Some(25),
    clause: "The root's JSON-LD has `sameAs` values, and each has a scheme and an authority. They are not requested.",
    outcomes: "Warns when only some have. Fails when none has, or there are none.",
    citation: "RFC 3986 §3; draft-shah-agent-readiness-evaluation-00 §2.2",
    remediation: "List the full URLs of the organisation's other records, such as Wikidata or a code host, in `sameAs`.",
    show: Show::Matches(r#""sameAs".{0,400}"#),
    judge: |evidence| {
        of_blocks(evidence, |data| {
            let partial: Vec<&String> = data
                .same_as
                .iter()
                .filter(|value| !has_scheme_and_authority(value))
                .collect();
            let named = format!(
                "`sameAs` without a scheme and an authority: {}",
                some_of(partial.iter().map(quote), 3)
            );
            match partial.len() {
                _ if data.same_as.is_empty() => {
                    Seen::fail("there is no sameAs", "No node has a `sameAs` value")
                }
                0 => Seen::pass(format!(
                    "{} found, each a full URI",
                    count(data.same_as.len(), "`sameAs` value")
                )),
                some if some < data.same_as.len() => {
                    Seen::warn("a sameAs value is no full URI", named)
                }
                _ => Seen::fail("a sameAs value is no full URI", named),
            }
        })
    },
    ..Usual::SITE
};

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

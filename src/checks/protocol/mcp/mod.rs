//! An MCP server: its card, and under `--probe-mcp` the server itself.

mod losses;

use super::manifests::{
    BUILD_ENDPOINT, DEAD_FILE, FLAWED, FOREIGN_IDENTIFIER, GONE, MALFORMED, OPTIONAL, OUTDATED,
    PRIVATE_ENDPOINT, UNREADABLE, UNSOUND, manifests,
};
use super::oauth::has_resource_metadata;
use super::openapi::{
    CHANGED, INPUT_NARROWED, LOST, NOW_REQUIRED, NOW_SECURED, OUTPUT_LOST, UNPROVEN,
};
use crate::checks::prelude::*;
use crate::crawl::apis::mcp::{Endpoint, Trouble};
use crate::parse::manifests::Protocol;
use crate::snapshot::CoverageState;
use crate::util::text::code;

/// Its name among the check's subjects, wherever it is served.
pub const CARD: &str = "server card";

pub const MCP: Check = Check {
    id: "protocol/mcp",
    title: "An MCP server and its card are sound",
    clause: "An MCP server card, at its current or an older path, has the shape of its version and names public endpoints. With `--probe-mcp`, the endpoint lists its tools. Against a baseline, each tool is still there, takes what it took and returns what it returned.",
    citation: "Model Context Protocol, 2024-11-05 to 2026-07-28; SEP-2127",
    remediation: "Give the card its required members and production's endpoint. Add to the tools, and do not take from them.",
    why: "The card tells an agent where the site's tools are, and the tools are what it acts with.",
    bad: "A card whose endpoint is `http://localhost:8000/mcp`.",
    good: "A card whose endpoint is `https://example.com/mcp`.",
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
        OUTDATED,
        ENDPOINT_FAILS,
        NO_SIGN_IN,
        UNDESCRIBED,
        ENDPOINT_GONE,
        NOW_SECURED,
        HANDSHAKE_LOST,
        TOOL_REMOVED,
        DESCRIPTION_LOST,
        LESS_SAFE,
        UNUSABLE,
        ARGUMENTS_UNDESCRIBED,
        RESOURCE_REMOVED,
        PROMPT_REMOVED,
        UNPROVEN,
        NOW_REQUIRED,
        INPUT_NARROWED,
        OUTPUT_LOST,
        CHANGED,
    ],
    judge: mcp,
    show: Show::Mcp,
    compare: losses::compare,
    ..OPTIONAL
};

const ENDPOINT_FAILS: Fault = Fault {
    code: "endpoint-fails",
    kind: Broken,
    sentence: "the MCP endpoint does not work",
    effect: "Agents cannot connect, and get none of its tools.",
    fix: "Mend the server. If it has moved, answer its old path with a 307 to the new one.",
    ..LOST
};

const NO_SIGN_IN: Fault = Fault {
    code: "no-sign-in",
    sentence: "the endpoint wants a token, and does not say how to get one",
    effect: "Agents can connect only if a person gives them a key.",
    fix: "Serve protected resource metadata, and name it as `resource_metadata` in `WWW-Authenticate`.",
    ..CHANGED
};

const UNDESCRIBED: Fault = Fault {
    code: "undescribed",
    sentence: "a tool has no description",
    effect: "Agents have only its name to go by.",
    fix: "Say in a sentence what the tool does, and when to use it.",
    ..CHANGED
};

pub const ENDPOINT_GONE: Fault = Fault {
    code: "endpoint-gone",
    kind: Lost,
    sentence: "the MCP endpoint is gone",
    show: Some(Show::Status),
    ..ENDPOINT_FAILS
};

pub const HANDSHAKE_LOST: Fault = Fault {
    code: "handshake-lost",
    sentence: "older clients can no longer connect",
    effect: "Agents that speak a version before 2026-07-28 get none of the tools.",
    fix: "Serve both eras of the protocol, as the official SDKs do by default.",
    ..LOST
};

pub const TOOL_REMOVED: Fault = Fault {
    code: "tool-removed",
    sentence: "a tool is gone",
    effect: "Agents that call it get an error, and prompts that name it stop working.",
    fix: "Restore it. To rename one, keep the old name beside the new for a while.",
    ..LOST
};

pub const DESCRIPTION_LOST: Fault = Fault {
    code: "description-lost",
    sentence: "a tool has lost its description",
    effect: "Agents no longer learn what it does, or when to use it.",
    fix: "Restore the description, which is often the function's docstring.",
    ..LOST
};

pub const LESS_SAFE: Fault = Fault {
    code: "less-safe",
    sentence: "a tool has taken back a promise of safety",
    effect: "Agents that ran it freely must now ask a person first, or not run it.",
    fix: "Restore its annotations, or give what changes state a tool of its own.",
    ..LOST
};

const UNUSABLE: Fault = Fault {
    code: "unusable-tool",
    kind: Broken,
    sentence: "a tool cannot be offered to a model",
    effect: "Agents do not get this tool, and some then get none of the others.",
    fix: "Shorten its name to 64 characters, or correct the annotation that the message names.",
    ..LOST
};
pub const ARGUMENTS_UNDESCRIBED: Fault = Fault {
    code: "arguments-undescribed",
    sentence: "a tool's arguments have all lost their descriptions",
    effect: "Agents have to guess what to pass.",
    fix: "Look at what changed in the code that makes the tool's input schema.",
    ..LOST
};
pub const RESOURCE_REMOVED: Fault = Fault {
    code: "resource-removed",
    sentence: "a resource is gone",
    effect: "Agents that read it get an error.",
    fix: "Restore it, or accept the loss if it was meant to go.",
    ..LOST
};
pub const PROMPT_REMOVED: Fault = Fault {
    code: "prompt-removed",
    sentence: "a prompt is gone",
    effect: "People who call it up in their agent no longer find it.",
    fix: "Restore it. To rename one, keep the old name beside the new for a while.",
    ..LOST
};

fn mcp(evidence: &Evidence) -> Judgement {
    let mut judgement = manifests(evidence, &[Protocol::Mcp], "MCP server card");
    for seen in judgement.found.iter_mut().chain([&mut judgement.summary]) {
        seen.show.get_or_insert(Show::Start);
    }
    let (mcp, has_a_card) = (&evidence.mcp, judgement.file.is_some());
    judgement
        .others
        .extend(has_a_card.then(|| Subject::new(SubjectKind::File, CARD)));
    let Some(first) = mcp.endpoints.first().filter(|_| mcp.was_probed) else {
        let hint = if mcp.was_probed {
            "Its endpoint was not probed, being on another host or of the old SSE transport"
        } else {
            "`--probe-mcp` would list its tools, and compare them with a baseline's"
        };
        judgement.summary = judgement.summary.adding_if(has_a_card, hint);
        // A baseline may have probed a server that has no card, and that is not gone for being left alone.
        if !mcp.endpoints.is_empty() && !has_a_card {
            judgement.site = CoverageState::Judged;
        }
        return judgement;
    };
    let tools = mcp
        .endpoints
        .iter()
        .flat_map(|endpoint| &endpoint.server.tools);
    judgement
        .others
        .extend(tools.map(|tool| Subject::new(SubjectKind::Tool, &tool.name)));
    let found = mcp.endpoints.iter().flat_map(|endpoint| {
        faults(evidence, endpoint)
            .into_iter()
            .map(|seen| seen.about(&endpoint.url))
    });
    Judgement {
        summary: Observation::pass(standing(first)).about(&first.url),
        site: CoverageState::Judged,
        basis: None,
        ..judgement
    }
    .and(found)
}

fn standing(endpoint: &Endpoint) -> String {
    let path = quote(&endpoint.server.path);
    match endpoint.trouble {
        Some(Trouble::WantsToken(_)) => format!(
            "{path} wants a token, so its tools were not listed; `--header-env Authorization=VARIABLE` gives it one"
        ),
        _ => format!(
            "{path} lists {}",
            count(endpoint.server.tools.len(), "tool")
        ),
    }
}

fn faults(evidence: &Evidence, endpoint: &Endpoint) -> Vec<Observation> {
    let (path, name) = (&endpoint.server.path, quote(&endpoint.server.path));
    let seen = match &endpoint.trouble {
        None => {
            let undescribed = endpoint
                .server
                .tools
                .iter()
                .filter(|tool| !tool.is_described);
            return undescribed
                .map(|tool| {
                    UNDESCRIBED
                        .seen(format!("{} has no description", code(&tool.name)))
                        .on(Subject::new(SubjectKind::Tool, &tool.name))
                })
                .chain(endpoint.server.tools.iter().filter_map(|tool| {
                    Some(
                        UNUSABLE
                            .seen(format!("{} {}", code(&tool.name), tool.flaw.as_ref()?))
                            .on(Subject::new(SubjectKind::Tool, &tool.name)),
                    )
                }))
                .collect();
        }
        Some(Trouble::WantsToken(_)) if has_resource_metadata(evidence) => return Vec::new(),
        Some(Trouble::WantsToken(_)) => NO_SIGN_IN.seen(standing(endpoint)).item(path),
        Some(Trouble::Unread(why)) => {
            Observation::unread(&format!("The MCP endpoint {name} could not be probed"), why)
        }
        Some(trouble) => ENDPOINT_FAILS
            .seen(format!("At {name}, {trouble}"))
            .item(path),
    };
    vec![seen.because_of(path)]
}

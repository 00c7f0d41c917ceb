//! What the clients of an MCP server lose: the endpoint, a way to connect or sign in, tools, and their contracts.

use super::{
    ARGUMENTS_UNDESCRIBED, CARD, DESCRIPTION_LOST, ENDPOINT_GONE, HANDSHAKE_LOST, LESS_SAFE, MCP,
    PROMPT_REMOVED, RESOURCE_REMOVED, TOOL_REMOVED,
};
use crate::checks::Check;
use crate::checks::loss_prelude::*;
use crate::checks::protocol::callables::{Callable, doubt_if_exhausted, report_all};
use crate::checks::protocol::manifests::GONE;
use crate::checks::protocol::oauth::{OAUTH, RESOURCE_GONE, RESOURCE_METADATA};
use crate::checks::protocol::openapi::{INPUT_NARROWED, NOW_SECURED};
use crate::contract::{Comparer, Flow, McpServer, Reached, Tool};
use crate::crawl::apis::oauth::RESOURCE;
use crate::diff::pairing::comparable;
use crate::snapshot::{CheckResult, CoverageState, Subject, SubjectKind};
use crate::util::text::{code, some_of};

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let now = &sides.now.target.site.mcp_servers;
    for old in &sides.before.target.site.mcp_servers {
        let same = now
            .iter()
            .find(|server| server.path.trim_end_matches('/') == old.path.trim_end_matches('/'));
        if let Some(new) = same {
            endpoint(sides, old, new, changes);
        }
    }
    lost_file(
        sides,
        changes,
        (&OAUTH, &RESOURCE_GONE),
        RESOURCE_METADATA,
        RESOURCE,
    );
    lost_file(
        sides,
        changes,
        (&MCP, &GONE),
        CARD,
        "/.well-known/mcp/server-card.json",
    );
}

fn endpoint(sides: &Sides, old: &McpServer, new: &McpServer, changes: &mut Changes) {
    let mut lose = |fault: &'static Fault, says: &str| {
        let finding = Loss::new(&MCP, fault, &sides.now).on_site(
            &new.path,
            &format!("The MCP endpoint {} {says}.", quote(&new.path)),
        );
        changes.lost(
            MCP.id,
            Finding {
                item: Some(new.path.as_str().into()),
                origin: Some(new.path.as_str().into()),
                ..finding
            },
        );
    };
    match (old.reached, new.reached) {
        (Reached::Answers, Reached::Absent) => lose(
            &ENDPOINT_GONE,
            "answered before, and now gives 404 or a server error",
        ),
        (Reached::Listed, Reached::NeedsToken) => lose(&NOW_SECURED, "now wants a token"),
        (Reached::Listed, Reached::Listed) => {
            if old.has_handshake && !new.has_handshake {
                lose(&HANDSHAKE_LOST, "no longer answers `initialize`");
            }
            tools(sides, old, new, changes);
            resources_and_prompts(sides, old, new, changes);
        }
        _ => {}
    }
}

fn tools(sides: &Sides, old: &McpServer, new: &McpServer, changes: &mut Changes) {
    let (mut comparer, mut all) = (Comparer::new(&old.shapes, &new.shapes), Vec::new());
    let added: Vec<String> = new
        .tools
        .iter()
        .filter(|tool| named(old, &tool.name).is_none())
        .map(|tool| code(&tool.name))
        .collect();
    for was in &old.tools {
        let subject = Subject::new(SubjectKind::Tool, &was.name);
        let callable = Callable {
            sides,
            check: &MCP,
            subject,
            name: was.name.clone(),
            file: &new.path,
            phrase: &was.name,
        };
        let Some(is) = named(new, &was.name) else {
            callable.report(changes, &TOOL_REMOVED, "", "is gone");
            continue;
        };
        if was.is_described && !is.is_described {
            callable.report(changes, &DESCRIPTION_LOST, "", "has lost its description");
        }
        if let Some((hint, says)) = lost_promise(was, is) {
            callable.report(changes, &LESS_SAFE, hint, says);
        }
        let differences = [
            (Flow::Input, was.input, is.input),
            (Flow::Output, was.output, is.output),
        ];
        let differences = differences
            .map(|(flow, was, is)| comparer.differences(flow, was, is, ""))
            .concat();
        let has_arguments = !new.shapes.get(is.input).properties.is_empty();
        if was.described_arguments > 0
            && is.described_arguments == 0
            && has_arguments
            && new.shapes.get(is.input).properties.len()
                >= old.shapes.get(was.input).properties.len()
        {
            callable.report(
                changes,
                &ARGUMENTS_UNDESCRIBED,
                "arguments",
                "no longer describes any argument",
            );
        }
        all.push((callable, differences));
    }
    report_all(changes, &all, &INPUT_NARROWED);
    changes
        .api_changelog
        .extend(added.iter().map(|name| format!("The tool {name} is new.")));
    doubt_if_exhausted(changes, &MCP, &comparer);
    if !added.is_empty() {
        changes.tell(format!("The MCP server gains {}.", some_of(added, 3)));
    }
}

fn resources_and_prompts(sides: &Sides, old: &McpServer, new: &McpServer, changes: &mut Changes) {
    for (noun, fault, before, now) in [
        (
            "resource",
            &RESOURCE_REMOVED,
            &old.resources,
            &new.resources,
        ),
        ("prompt", &PROMPT_REMOVED, &old.prompts, &new.prompts),
    ] {
        let (before, now) = match (before, now) {
            (Some(before), None) if !before.is_empty() => {
                changes
                    .doubts
                    .push(crate::checks::changes::InconclusiveReason::new(
                        MCP.id,
                        format!("The server's {noun}s could not be listed."),
                    ));
                continue;
            }
            (Some(before), Some(now)) => (before, now),
            _ => continue,
        };
        let [had, has] = [before, now].map(|names| {
            names
                .iter()
                .map(|name| crate::contract::without_parameter_names(name))
                .collect::<foldhash::HashSet<_>>()
        });
        let lacks = |known: &foldhash::HashSet<String>, name: &str| {
            !known.contains(&crate::contract::without_parameter_names(name))
        };
        for name in before.iter().filter(|name| lacks(&has, name)) {
            let finding = Loss::new(&MCP, fault, &sides.now)
                .on_site(&new.path, &format!("The {noun} {} is gone.", code(name)));
            changes.lost(
                MCP.id,
                Finding {
                    item: Some(name.as_str().into()),
                    ..finding
                },
            );
        }
        changes.api_changelog.extend(
            now.iter()
                .filter(|name| lacks(&had, name))
                .map(|name| format!("The {noun} {} is new.", code(name))),
        );
    }
}

/// The tools are sorted.
fn named<'a>(server: &'a McpServer, name: &str) -> Option<&'a Tool> {
    server.tools.get(
        server
            .tools
            .binary_search_by(|tool| tool.name.as_str().cmp(name))
            .ok()?,
    )
}

fn lost_promise(was: &Tool, is: &Tool) -> Option<(&'static str, &'static str)> {
    let promises = [
        (
            was.is_read_only && !is.is_read_only,
            "readOnlyHint",
            "no longer says that it only reads",
        ),
        (
            !was.is_destructive && is.is_destructive,
            "destructiveHint",
            "may now be destructive",
        ),
        (
            was.is_idempotent && !is.is_idempotent,
            "idempotentHint",
            "no longer says that it is safe to repeat",
        ),
    ];
    promises
        .into_iter()
        .find(|(is_lost, ..)| *is_lost)
        .map(|(_, hint, says)| (hint, says))
}

/// For a file whose check still has something else to judge. `name` is its subject there, and `usual` a path that it may have had.
fn lost_file(
    sides: &Sides,
    changes: &mut Changes,
    (check, fault): (&Check, &'static Fault),
    name: &str,
    usual: &str,
) {
    let (before, now) = (sides.before.target, sides.now.target);
    let Some((old, new)) = now
        .check(check.id)
        .and_then(|new| Some((comparable(before, now, new)?, new)))
    else {
        return;
    };
    let has_it = |result: &CheckResult| {
        result
            .coverage
            .others
            .iter()
            .any(|subject| subject.kind == SubjectKind::File && *subject.name == *name)
    };
    let is_told = new.findings.iter().any(|finding| finding.fault.total);
    if has_it(old)
        && !has_it(new)
        && new.coverage.site == CoverageState::Judged
        && new.coverage.unread.is_empty()
        && !is_told
    {
        changes.lost(
            check.id,
            Loss::new(check, fault, &sides.now)
                .on_site(usual, &format!("The {name} is no longer served.")),
        );
    }
}

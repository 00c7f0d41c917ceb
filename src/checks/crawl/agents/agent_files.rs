//! The files that are there for agents: whether robots.txt or CORS now keeps agents from them.

use std::collections::HashSet;

use super::losses::Versions;
use super::{AGENTS, CORS_CLOSED, FILE_SHUT};
use crate::checks::changes::New;
use crate::checks::loss_prelude::*;
use crate::expectations::AgentWishes;
use crate::snapshot::{Spot, Subject, SubjectKind};
use crate::web::agents::indexes_the_web;
use crate::web::page_path::page_of_mirror;
use crate::web::robots_rules::Rule;

pub fn shut_out(
    sides: &Sides,
    versions: &[Versions],
    wishes: &AgentWishes,
    before: &crate::checks::changes::Before,
    changes: &mut Changes,
) {
    if !sides.baseline_looked_for(AGENTS.id, FILE_SHUT.code) {
        return;
    }
    // Sites hide mirrors from web search so that they do not compete with their pages. No agent loses by that.
    let agents: Vec<&Versions> = versions
        .iter()
        .filter(|agent| !indexes_the_web(agent.token))
        .collect();
    let baseline = sides.before.target;
    let files = baseline
        .site
        .agent_files
        .iter()
        .map(|file| (page_of(sides, &file.path), file.path.as_str()));
    let mirrors = baseline
        .pages
        .iter()
        .filter(|page| sides.now.knows(&page.path))
        .filter_map(|page| Some((&*page.path, page.mirror.as_deref()?)));

    let (loss, mut closed) = (Loss::new(&AGENTS, &FILE_SHUT, &sides.now), HashSet::new());
    for (page, file) in files.chain(mirrors) {
        let newly_shut: Vec<(&Versions, &Rule)> = agents
            .iter()
            .filter_map(|agent| Some((*agent, agent.newly_refusing(file)?)))
            .collect();
        if newly_shut.is_empty() || !closed.insert(file) || wishes.closes(file) {
            continue;
        }
        // An agent that is shut out of the page too is reported there.
        let losers: Vec<_> = newly_shut
            .into_iter()
            .filter(|(agent, _)| agent.wish != Some(false) && agent.new.refusing(page).is_none())
            .collect();
        let Some((_, rule)) = losers.first() else {
            continue;
        };
        let tokens: Vec<&str> = losers.iter().map(|(agent, _)| agent.token).collect();
        let observation = format!(
            "{} now shut out of {} by robots.txt line {}, {}.",
            super::losses::are(&tokens),
            quote(file),
            rule.line,
            quote(rule.text())
        );
        let finding = Finding {
            subject: Subject::new(SubjectKind::File, file),
            item: Some(super::losses::as_item(&tokens, agents_in_all(wishes)).into()),
            origin: Some(file.into()),
            spot: Some(Spot {
                line: Some(rule.line),
                ..Spot::on("/robots.txt")
            }),
            ..loss.on_site("/robots.txt", &observation)
        };
        changes.new.push(New {
            check: AGENTS.id.into(),
            finding,
            before: before.clone(),
        });
    }
    // This scan obeyed the new rule too, so a file that it left unread is a loss and not a doubt.
    let is_explained = |gap: &Finding| {
        gap.lasting
            && gap
                .origin
                .as_deref()
                .is_some_and(|file| closed.contains(file))
    };
    changes
        .doubts
        .retain(|doubt| !doubt.finding.as_ref().is_some_and(is_explained));
}

/// The page that a file is the Markdown of, going by its name, or else the root.
fn page_of<'a>(sides: &Sides<'a>, file: &str) -> &'a str {
    page_of_mirror(file)
        .and_then(|stem| sides.before.page(stem))
        .map_or(sides.now.root(), |page| &page.path)
}

fn agents_in_all(wishes: &AgentWishes) -> usize {
    wishes
        .agents()
        .iter()
        .filter(|(token, _)| !indexes_the_web(token))
        .count()
}

/// Only agents that run in a browser need CORS, so this is advice.
pub fn cors(sides: &Sides, changes: &mut Changes) {
    let (baseline, target) = (sides.before.target, sides.now.target);
    // A host may add the header by itself, so only two scans of one kind can be compared.
    if baseline.kind != target.kind {
        return;
    }
    let was_open = |path: &str| {
        baseline
            .site
            .agent_files
            .iter()
            .any(|old| old.path == path && old.any_origin)
    };
    let loss = Loss::new(&AGENTS, &CORS_CLOSED, &sides.now);
    for file in target
        .site
        .agent_files
        .iter()
        .filter(|file| !file.any_origin && was_open(&file.path))
    {
        let observation = format!(
            "{} no longer has `Access-Control-Allow-Origin: *`.",
            quote(&file.path)
        );
        changes.lost(
            AGENTS.id,
            Finding {
                subject: Subject::new(SubjectKind::File, &file.path),
                ..loss.on_site(&file.path, &observation)
            },
        );
    }
}

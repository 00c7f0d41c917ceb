//! Level 1: whether the agents that the owner wants are let in, and the others kept out.

use super::discovery::{ROBOTS_DEFERRED, STRAY_ROBOTS};
use super::judgement::{Judgement, Seen};
use super::reproduce::Show;
use super::{Check, Usual};
use crate::collect::{Evidence, Missing, State};
use crate::common::PRODUCT_TOKEN;
use crate::common::agents::Purpose;
use crate::common::robots_rules::{AgentRules, Group, Rule};
use crate::common::text::{count, quote, some_of};
use crate::report::{Kind, Outcome, Scope, Standing};

pub const AGENTS: Check = Check {
    id: "crawl/agents",
    title: "robots.txt lets the right agents in",
    scope: Scope::Paths,
    clause: "robots.txt exists, and agrees with `[agents]` on every scanned or `closed` path. It does not shut out every search and user agent unless the policy says so.",
    outcomes: "Fails otherwise; a missing file only warns under a sub-path. Warns when a named group silently drops the `*` group's `Disallow` rules.",
    citation: "RFC 9309 §2.2; The Three Levels of an Agent-Ready Website, Level 1, criterion 2",
    remediation: "Change the deciding line, or say what you intend under `[agents]`. A group that names an agent replaces the `*` group, so repeat its `Disallow` lines there.",
    show: Show::Start,
    judge: agents,
    ..Usual::LEVEL_1
};

struct Agent<'a> {
    token: &'a str,
    purpose: Purpose,
    wanted: Option<bool>,
    rules: AgentRules,
}

fn agents(evidence: &Evidence) -> Judgement {
    let (file, under_sub_path) = (&evidence.robots, evidence.scope.shares_its_origin());
    let described = file.describe(&evidence.scope);
    let mut judgement: Judgement = match (&file.state, evidence.robots_groups()) {
        _ if evidence.robots_deferred => Seen::skip(ROBOTS_DEFERRED).into(),
        (State::Elsewhere, _) => Seen::skip(described).into(),
        (State::Missing(Missing::Status(500..)), _) => Seen::fail(
            "robots.txt closes the site",
            format!("{described}, which closes the site to crawlers"),
        )
        .into(),
        (_, None) => Seen::unknown(described).into(),
        (State::Found(_), Some(groups)) => judge_groups(evidence, groups),
        (_, Some(_)) => {
            let missing = Seen::fail("there is no robots.txt", described).adding(
                if evidence.files.stray_robots {
                    STRAY_ROBOTS
                } else {
                    ""
                },
            );
            Seen {
                outcome: if under_sub_path {
                    Outcome::Warn
                } else {
                    Outcome::Fail
                },
                ..missing.showing(Show::Status)
            }
            .into()
        }
    };
    for seen in judgement
        .pages
        .iter_mut()
        .map(|(_, seen)| seen)
        .chain([&mut judgement.site])
    {
        seen.url = Some(Box::new(file.url.clone()));
    }
    judgement.at_edge(under_sub_path || file.found().is_some_and(|robots| robots.managed))
}

fn judge_groups(evidence: &Evidence, groups: &[Group]) -> Judgement {
    let wishes = &evidence.wanted.agents;
    let agent = |(token, purpose)| Agent {
        token,
        purpose,
        wanted: wishes.wants_allowed(token, purpose),
        rules: AgentRules::new(groups, token),
    };
    let agents: Vec<Agent> = wishes.agents().into_iter().map(agent).collect();
    let root = evidence.root.head.url.path();

    let allowed = agents
        .iter()
        .filter(|agent| agent.rules.allows(root))
        .count();
    let healthy = Seen::pass(format!(
        "robots.txt lets {allowed} of {} fetch the root",
        count(agents.len(), "agent")
    ));
    let site = contradiction(agents.iter(), root)
        .or_else(|| all_shut_out(&agents, root))
        .map(|seen| seen.adding(preview_hint(evidence, groups, root)));
    let mut judgement = Judgement::from(
        site.or_else(|| dropped_rules(&agents, groups))
            .unwrap_or(healthy),
    );

    // An agent that is wrongly treated at the root is reported once, and not on every page.
    let in_order: Vec<&Agent> = agents
        .iter()
        .filter(|agent| agent.wanted == Some(agent.rules.allows(root)))
        .collect();
    for page in paths_to_judge(evidence, groups).filter(|_| !in_order.is_empty()) {
        judgement.judged += 1;
        judgement.pages.extend(
            contradiction(in_order.iter().copied(), evidence.scope.url_of(page).path())
                .map(|seen| (page.to_owned(), seen)),
        );
    }
    let everyone = agent(("*", Purpose::Other));
    for closed in &wishes.closed {
        let url = evidence.scope.url_of(closed);
        let open: Vec<&Agent> = agents
            .iter()
            .chain([&everyone])
            .filter(|agent| agent.rules.allows(url.path()))
            .collect();
        if let Some(first) = open.first() {
            let observation = format!(
                "The policy closes it, and robots.txt allows {}{}",
                names(&open),
                by_line(first.rules.deciding(url.path()))
            );
            judgement.pages.push((
                closed.clone(),
                Seen::fail("a closed path is open", observation)
                    .at_line(line_of(first, url.path())),
            ));
        }
    }
    judgement
}

/// A page that is closed to everyone and that no sitemap lists is plainly meant to be closed.
fn paths_to_judge<'a>(evidence: &'a Evidence, groups: &[Group]) -> impl Iterator<Item = &'a str> {
    let ours = AgentRules::new(groups, PRODUCT_TOKEN);
    let scanned = evidence.crawl.pages.iter().filter(move |page| {
        page.is_key
            || page.listed_as.is_some()
            || ours.allows(evidence.scope.url_of(&page.path).path())
    });
    let listed = evidence
        .crawl
        .disallowed
        .iter()
        .filter(|(_, is_listed)| *is_listed)
        .map(|(path, _)| path.as_str());
    scanned
        .map(|page| page.path.as_str())
        .chain(listed)
        .filter(|path| !evidence.wanted.agents.closes(path))
}

fn contradiction<'a>(agents: impl Iterator<Item = &'a Agent<'a>>, path: &str) -> Option<Seen> {
    let wrong = agents.filter(|agent| {
        agent
            .wanted
            .is_some_and(|wanted| wanted != agent.rules.allows(path))
    });
    let (shut_out, let_in): (Vec<&Agent>, Vec<&Agent>) =
        wrong.partition(|agent| agent.wanted == Some(true));
    let (agents, cause, wish, fact) = match shut_out.is_empty() {
        false => (
            shut_out,
            "a wanted agent is shut out",
            "allows",
            "shuts out",
        ),
        true => (let_in, "a blocked agent is let in", "blocks", "lets in"),
    };
    let first = agents.first()?;
    let observation = format!(
        "robots.txt {fact} {}, which the policy {wish}{}",
        names(&agents),
        by_line(first.rules.deciding(path))
    );
    Some(Seen::fail(cause, observation).at_line(line_of(first, path)))
}

fn all_shut_out(agents: &[Agent], root: &str) -> Option<Seen> {
    let answering = agents.iter().filter(|agent| {
        matches!(agent.purpose, Purpose::Search | Purpose::User) && agent.wanted != Some(false)
    });
    let rules: Vec<&Rule> = answering
        .map(|agent| agent.rules.refusing(root))
        .collect::<Option<_>>()?;
    let rule = rules.first()?;
    Some(
        Seen::fail(
            "every agent is shut out",
            format!(
                "Every search and user agent is shut out of the root{}",
                by_line(Some(rule))
            ),
        )
        .at_line(rule.line),
    )
}

fn preview_hint(evidence: &Evidence, groups: &[Group], root: &str) -> &'static str {
    match evidence.kind == Kind::Preview && !AgentRules::new(groups, "*").allows(root) {
        true => {
            "If previews are hidden this way on purpose, declare `hidden_by = [\"robots-txt\"]` under `[preview]`"
        }
        false => "",
    }
}

/// An `Allow` for the path itself is no accident, nor is an exception from a blanket `Disallow`.
fn dropped_rules(agents: &[Agent], groups: &[Group]) -> Option<Seen> {
    let everyone = AgentRules::new(groups, "*");
    everyone
        .rules
        .iter()
        .filter(|rule| !rule.allow && !rule.is_blanket())
        .take(1_000)
        .find_map(|rule| {
            let path = rule.example_path();
            let is_silent = |agent: &&Agent| {
                agent
                    .rules
                    .deciding(&path)
                    .is_none_or(|own| own.allow && own.pattern.len() <= 2)
            };
            let exempt: Vec<&Agent> = agents
                .iter()
                .filter(|agent| agent.rules.named)
                .filter(is_silent)
                .collect();
            (!exempt.is_empty() && !everyone.allows(&path)).then(|| {
                let observation = format!(
                    "{} at line {} binds only the `*` group, and is not repeated for {}",
                    quote(rule.text()),
                    rule.line,
                    names(&exempt)
                );
                Seen::warn("a named group drops the common rules", observation).at_line(rule.line)
            })
        })
}

fn names(agents: &[&Agent]) -> String {
    some_of(agents.iter().map(|agent| format!("`{}`", agent.token)), 4)
}

fn line_of(agent: &Agent, path: &str) -> u32 {
    agent.rules.deciding(path).map_or(1, |rule| rule.line)
}

fn by_line(rule: Option<&Rule>) -> String {
    rule.map_or_else(
        || ": no rule covers the path".into(),
        |rule| format!(": line {} is {}", rule.line, quote(rule.text())),
    )
}

pub const AGENT_ACCESS: Check = Check {
    id: "crawl/agent-access",
    title: "The server does not refuse allowed agents",
    standing: Standing::Heuristic,
    scope: Scope::Site,
    clause: "The root answers readygate's User-Agent with an allowed agent's token appended as it does without.",
    outcomes: "Warns when one is refused. A firewall that verifies agents by address may rightly do so. `skip` without `--probe-agents`.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 2",
    remediation: "Make the firewall's or CDN's bot rules agree with robots.txt.",
    judge: |evidence| {
        let Some(probes) = &evidence.agent_probes else {
            return Seen::skip("Runs only with `--probe-agents`, against a served site").into();
        };
        let refused: Vec<_> = probes
            .iter()
            .filter_map(|(token, answer)| Some((token, answer.as_ref().ok()?.as_ref()?)))
            .collect();
        let seen = match (
            refused.first(),
            probes
                .iter()
                .find_map(|(token, answer)| Some((token, answer.as_ref().err()?))),
        ) {
            (Some((token, _)), _) => {
                let list = some_of(
                    refused
                        .iter()
                        .map(|(token, how)| format!("`{token}` ({how})")),
                    6,
                );
                Seen::warn(
                    "an allowed agent is refused",
                    format!("The root refuses a request that names {list}"),
                )
                .showing(Show::AsAgent(token.as_str().into()))
            }
            (_, Some((token, why))) => Seen::unknown(format!(
                "The request that names `{token}` got no answer: {why}"
            )),
            _ => Seen::pass(format!(
                "The root answers for each of {}",
                count(probes.len(), "allowed agent")
            )),
        };
        seen.into()
    },
    ..Usual::LEVEL_1
};

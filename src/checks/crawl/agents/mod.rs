//! Whether robots.txt lets in the agents that the owner wants, and keeps out the others.

mod agent_files;
mod losses;

use crate::checks::discovery::robots::{ROBOTS_DEFERRED, below_a_path};
use crate::checks::prelude::*;
use crate::crawl::{Content, Missing as Absence, State};
use crate::snapshot::{CoverageState, Kind};
use crate::util::product::PRODUCT_TOKEN;
use crate::web::agents::Purpose;
use crate::web::robots_rules::{AgentRules, Group, Rule};

/// Each rule of the `*` group is tried against every named group, so their number is bounded.
const RULES_TRIED: usize = 1_000;
pub const DECLARE_HIDING: &str = "If previews are hidden this way on purpose, declare `hidden_by = [\"robots-txt\"]` under `[preview]`";

pub const AGENTS: Check = Check {
    id: "crawl/agents",
    effort: 1,
    title: "robots.txt lets the right agents in",
    scope: Scope::Paths,
    clause: "robots.txt exists, and agrees with `[agents]` on every scanned or `closed` path. It does not shut out every search and user agent unless the policy says so.",
    outcomes: "Fails otherwise; a missing file only warns under a sub-path. Warns when a named group silently drops the `*` group's `Disallow` rules.",
    citation: "RFC 9309 §2.2; The Three Levels of an Agent-Ready Website, Level 1, criterion 2",
    remediation: "Change the deciding line, or say what you intend under `[agents]`. A group that names an agent replaces the `*` group, so repeat its `Disallow` lines there.",
    show: Show::Start,
    why: "Well-behaved agents do not fetch what robots.txt disallows.",
    bad: "`User-agent: *` and `Disallow: /`, left over from staging.",
    good: "`User-agent: *` and `Disallow: /checkout`.",
    faults: &[
        NONE,
        SERVER_ERROR,
        ALL_SHUT_OUT,
        WANTED_SHUT_OUT,
        BLOCKED_LET_IN,
        CLOSED_PATH_OPEN,
        DROPPED_RULE,
        NEWLY_SHUT_OUT,
        FILE_SHUT,
        NEWLY_OPEN,
        CORS_CLOSED,
    ],
    judge: agents,
    compare: losses::compare,
    ..Usual::LEVEL_1
};

const NONE: Fault = Fault {
    code: "none",
    sentence: "there is no robots.txt",
    effect: "Agents cannot tell what they may fetch.",
    fix: "Serve a `robots.txt` at the top of the host.",
    total: true,
    show: Some(Show::Status),
    ..Fault::MISSING
};

const SERVER_ERROR: Fault = Fault {
    code: "server-error",
    sentence: "robots.txt closes the site",
    effect: "Crawlers take a server error on robots.txt to close every page.",
    fix: "Make `/robots.txt` answer 200, or 404 if there is none.",
    total: true,
    show: Some(Show::Status),
    ..Fault::BROKEN
};

const ALL_SHUT_OUT: Fault = Fault {
    code: "all-shut-out",
    sentence: "every agent is shut out",
    effect: "No agent that obeys robots.txt reads the site.",
    fix: "Remove the `Disallow: /` line, or say that you mean it with `block` under `[agents]`.",
    ..Fault::BROKEN
};

const WANTED_SHUT_OUT: Fault = Fault {
    code: "wanted-shut-out",
    sentence: "a wanted agent is shut out",
    effect: "An agent that the policy allows may not fetch this.",
    fix: "Change the deciding line. If the path is private, add it to `closed` under `[agents]`.",
    ..Fault::BROKEN
};

const BLOCKED_LET_IN: Fault = Fault {
    code: "blocked-let-in",
    sentence: "a blocked agent is let in",
    effect: "An agent that the policy blocks may fetch this.",
    fix: "Add a group for the agent with `Disallow: /`, or take it out of `block` under `[agents]`.",
    ..Fault::BROKEN
};

const CLOSED_PATH_OPEN: Fault = Fault {
    code: "closed-path-open",
    sentence: "a closed path is open",
    effect: "Agents may fetch a path that the policy closes.",
    fix: "Add a `Disallow` line for the path to every group of robots.txt.",
    ..Fault::BROKEN
};

const DROPPED_RULE: Fault = Fault {
    code: "dropped-rule",
    sentence: "a named group drops the common rules",
    effect: "The named agent may fetch what all others may not.",
    fix: "A group that names an agent replaces the `*` group, so repeat the `Disallow` lines there.",
    ..Fault::ADVICE
};

pub const NEWLY_SHUT_OUT: Fault = Fault {
    code: "shut-out",
    sentence: "an agent is newly shut out",
    effect: "Agents that obey robots.txt no longer read this.",
    fix: "Remove or narrow the line. If you mean it, add the agent to `block`, or the path to `closed`, under `[agents]`.",
    ..Fault::LOST
};

pub const FILE_SHUT: Fault = Fault {
    code: "file-shut",
    sentence: "robots.txt now covers a file that is meant for agents",
    effect: "Agents that obey robots.txt no longer read it.",
    fix: "Narrow the `Disallow` line, or add an `Allow` for the file. To keep mirrors out of web search, name only `Googlebot` and `bingbot`.",
    ..Fault::LOST
};

pub const CORS_CLOSED: Fault = Fault {
    code: "cors-closed",
    sentence: "a file for agents no longer allows other origins",
    effect: "Agents that run in a browser can no longer read it.",
    fix: "Send `Access-Control-Allow-Origin: *` with it again.",
    show: Some(Show::Headers("access-control-allow-origin")),
    ..Fault::ADVICE
};

pub const NEWLY_OPEN: Fault = Fault {
    code: "opened",
    sentence: "a disallowed path is newly open",
    effect: "Agents may now fetch what was closed to them.",
    fix: "If that is a slip, restore the `Disallow` line. `closed` under `[agents]` keeps a path shut.",
    ..Fault::ADVICE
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
        _ if evidence.robots_deferred => Observation::skip(ROBOTS_DEFERRED).into(),
        (State::Elsewhere, _) => Observation::skip(described).into(),
        (State::Missing(Absence::Status(500..)), _) => {
            let seen = SERVER_ERROR.seen(format!("{described}, which closes the site to crawlers"));
            seen.because_of(evidence.name_of(&file.url)).into()
        }
        (State::Found(_), Some(groups)) => judge_groups(evidence, groups),
        // Under a sub-path, the file is not the owner's to write.
        _ => NONE
            .in_file(evidence, file)
            .adding(below_a_path(evidence))
            .only_a_warning_if(under_sub_path)
            .into(),
    };
    for seen in judgement.found.iter_mut().chain([&mut judgement.summary]) {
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

    let mut found = at_root(evidence, groups, &agents);
    found.extend(dropped_rules(&agents, groups));
    // An agent that is wrongly treated at the root is reported there, and not on every page.
    let in_order: Vec<&Agent> = agents
        .iter()
        .filter(|agent| agent.wanted == Some(agent.rules.allows(root)))
        .collect();
    for page in paths_to_judge(evidence, groups).filter(|_| !in_order.is_empty()) {
        let wrong = contradictions(&in_order, evidence.scope.url_of(page).path());
        found.extend(wrong.map(|seen| seen.on(Subject::page(page)).because_of(rules_for(page))));
    }
    let everyone = agent(("*", Purpose::Other));
    let with_everyone: Vec<&Agent> = agents.iter().chain([&everyone]).collect();
    found.extend(
        wishes
            .closed
            .iter()
            .flat_map(|path| open_though_closed(evidence, &with_everyone, path)),
    );

    let allowed = agents
        .iter()
        .filter(|agent| agent.rules.allows(root))
        .count();
    let healthy = Observation::pass(format!(
        "robots.txt lets {allowed} of {} fetch the root",
        count(agents.len(), "agent")
    ));
    Judgement {
        pages: vec![CoverageState::Judged; evidence.crawl.pages.len()],
        ..Judgement::of_site(found, healthy)
    }
}

/// The origin of findings about what robots.txt says of a page.
pub fn rules_for(page: &str) -> String {
    format!("rules for {page}")
}

fn at_root(evidence: &Evidence, groups: &[Group], agents: &[Agent]) -> Vec<Observation> {
    let root = evidence.root.head.url.path();
    let mut found = Vec::new();
    for agent in agents {
        found.extend(contradictions(&[agent], root).map(|seen| seen.item(agent.token)));
    }
    found.extend(all_shut_out(agents, root));
    let may_be_hiding =
        evidence.kind == Kind::Preview && !AgentRules::new(groups, "*").allows(root);
    let origin = rules_for(&evidence.root.path);
    found
        .into_iter()
        .map(|seen| {
            seen.adding_if(may_be_hiding, DECLARE_HIDING)
                .because_of(&origin)
        })
        .collect()
}

/// A page that is closed to everyone and that no sitemap lists is plainly meant to be closed.
fn paths_to_judge<'a>(evidence: &'a Evidence, groups: &[Group]) -> impl Iterator<Item = &'a str> {
    let ours = AgentRules::new(groups, PRODUCT_TOKEN);
    let scanned = evidence.crawl.pages.iter().filter(move |page| {
        page.is_key
            || page.listed_as.is_some()
            || ours.allows(evidence.scope.url_of(&page.path).path())
    });
    // A mirror or an endpoint that a page links to may rightly be closed to some agents.
    let scanned = scanned.filter(|page| {
        page.is_key || !matches!(page.visit.content, Content::File | Content::Unlinked(_))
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

/// Where robots.txt does the opposite of what the policy wants: at most one finding for each direction.
fn contradictions(agents: &[&Agent], path: &str) -> impl Iterator<Item = Observation> + use<> {
    let directions = [
        (true, &WANTED_SHUT_OUT, "shuts out", "allows"),
        (false, &BLOCKED_LET_IN, "lets in", "blocks"),
    ];
    let found = directions.map(|(wanted, fault, fact, wish)| {
        let is_wrong =
            |agent: &&Agent| agent.wanted == Some(wanted) && agent.rules.allows(path) != wanted;
        let wrong: Vec<&Agent> = agents.iter().copied().filter(is_wrong).collect();
        let deciding = wrong.first()?.rules.deciding(path);
        let observation = format!(
            "robots.txt {fact} {}, which the policy {wish}{}",
            names(&wrong),
            by_line(deciding)
        );
        Some(fault.seen(observation).at_line(line_of(deciding)))
    });
    found.into_iter().flatten()
}

fn open_though_closed(evidence: &Evidence, agents: &[&Agent], closed: &str) -> Vec<Observation> {
    let url = evidence.scope.url_of(closed);
    let let_in = agents
        .iter()
        .filter(|agent| agent.rules.allows(url.path()))
        .map(|agent| {
            let deciding = agent.rules.deciding(url.path());
            let seen = CLOSED_PATH_OPEN.seen(format!(
                "The policy closes it, and robots.txt allows `{}`{}",
                agent.token,
                by_line(deciding)
            ));
            seen.item(format!("{closed} for {}", agent.token))
                .filed_under(closed)
                .at_line(line_of(deciding))
        });
    let_in
        .map(|seen| {
            seen.after(&format!("{}: ", quote(closed)))
                .because_of(rules_for(closed))
        })
        .collect()
}

fn all_shut_out(agents: &[Agent], root: &str) -> Option<Observation> {
    let answers_people = |agent: &&Agent| {
        matches!(agent.purpose, Purpose::Search | Purpose::User) && agent.wanted != Some(false)
    };
    let refusals: Vec<&Rule> = agents
        .iter()
        .filter(answers_people)
        .map(|agent| agent.rules.refusing(root))
        .collect::<Option<_>>()?;
    let rule = refusals.first()?;
    Some(
        ALL_SHUT_OUT
            .seen(format!(
                "Every search and user agent is shut out of the root{}",
                by_line(Some(rule))
            ))
            .at_line(rule.line),
    )
}

fn dropped_rules(agents: &[Agent], groups: &[Group]) -> Vec<Observation> {
    let everyone = AgentRules::new(groups, "*");
    // An exception from a blanket `Disallow` is no accident.
    let closing = everyone
        .rules()
        .iter()
        .filter(|rule| !rule.allow && !rule.is_blanket())
        .take(RULES_TRIED);
    closing
        .filter_map(|rule| dropped_rule(agents, &everyone, rule))
        .collect()
}

fn dropped_rule(agents: &[Agent], everyone: &AgentRules, rule: &Rule) -> Option<Observation> {
    let path = rule.example_path();
    // `Allow: /` says nothing of this path. An `Allow` for the path itself is no accident.
    let is_silent = |agent: &&Agent| {
        agent
            .rules
            .deciding(&path)
            .is_none_or(|own| own.allow && own.pattern.len() <= "/*".len())
    };
    let exempt: Vec<&Agent> = agents
        .iter()
        .filter(|agent| agent.rules.named)
        .filter(is_silent)
        .collect();
    if exempt.is_empty() || everyone.allows(&path) {
        return None;
    }
    let (text, line) = (quote(rule.text()), rule.line);
    let observation = format!(
        "{text} at line {line} binds only the `*` group, and is not repeated for {}",
        names(&exempt)
    );
    Some(
        DROPPED_RULE
            .seen(observation)
            .item(&rule.pattern)
            .at_line(line),
    )
}

fn names(agents: &[&Agent]) -> String {
    some_of(agents.iter().map(|agent| format!("`{}`", agent.token)), 4)
}

fn line_of(deciding: Option<&Rule>) -> u32 {
    deciding.map_or(1, |rule| rule.line)
}

fn by_line(rule: Option<&Rule>) -> String {
    rule.map_or_else(
        || ": no rule covers the path".into(),
        |rule| format!(": line {} is {}", rule.line, quote(rule.text())),
    )
}

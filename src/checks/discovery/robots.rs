//! Whether robots.txt is there and can be read. `crawl/agents` judges what it says.

use crate::checks::overview::agent_access;
use crate::checks::prelude::*;
use crate::crawl::{Missing as Absence, State};
use crate::parse::robots::Robots;
use crate::util::limits::{ROBOTS_BYTES, size_name};

pub const ROBOTS_DEFERRED: &str =
    "Deferred to production: this preview hides behind its robots.txt, as `hidden_by` declares";

/// What to add to "there is no robots.txt" where the site's build cannot supply one.
pub fn below_a_path(evidence: &Evidence) -> &'static str {
    if evidence.files.stray_robots {
        "The robots.txt below the site's base has no effect there: crawlers read only the one at the origin's root"
    } else if evidence.scope.shares_its_origin() {
        "Crawlers read it only at the top of the host, which is outside this site, so it has to come from whoever runs the host"
    } else {
        ""
    }
}

pub const ROBOTS: Check = Check {
    id: "discovery/robots",
    effort: 1,
    title: "robots.txt is served",
    points: Some(30),
    clause: "The origin serves a robots.txt that can be read by RFC 9309. A `Disallow` or an unknown line is no defect.",
    outcomes: "Warns when it answers 4xx. Fails when HTML, a login page, UTF-16 or a 5xx stands in its place.",
    citation: "RFC 9309; draft-shah-agent-readiness-evaluation-00 §2.1",
    remediation: "Serve `/robots.txt` at the origin's root as UTF-8 text. `User-agent: *` and `Allow: /` is enough to start with.",
    show: Show::Start,
    why: "It is the first file that a crawler asks for, and says where the crawler may go.",
    bad: "`/robots.txt` answers with the site's HTML home page.",
    good: "`/robots.txt` is plain text that starts with `User-agent: *`.",
    faults: &[NONE, UTF_16, UNREADABLE],
    judge: robots,
    ..Usual::SITE
};

const NONE: Fault = Fault {
    code: "none",
    outcome: Warn,
    sentence: "there is no robots.txt",
    effect: "Agents cannot tell what they may fetch, or where the sitemap is.",
    fix: "Serve a `robots.txt` at the top of the host. `User-agent: *` and `Allow: /` is enough to start with.",
    total: true,
    show: Some(Show::Status),
    ..Fault::MISSING
};

const UTF_16: Fault = Fault {
    code: "utf-16",
    sentence: "robots.txt is UTF-16",
    effect: "Crawlers read none of its rules.",
    fix: "Save robots.txt as UTF-8.",
    total: true,
    ..Fault::BROKEN
};

const UNREADABLE: Fault = Fault {
    code: "unreadable",
    sentence: "robots.txt cannot be read",
    effect: "Crawlers get none of the site's rules, and some then stay away.",
    fix: "Serve `/robots.txt` as plain text, ahead of any login or catch-all rewrite.",
    total: true,
    ..Fault::BROKEN
};

fn robots(evidence: &Evidence) -> Judgement {
    let (file, described) = (&evidence.robots, evidence.robots.describe(&evidence.scope));
    let seen = match &file.state {
        _ if evidence.robots_deferred => Observation::skip(ROBOTS_DEFERRED),
        State::Found(robots) if robots.utf16 => UTF_16
            .seen("robots.txt is saved as UTF-16, and crawlers read only UTF-8")
            .at_line(1),
        State::Found(robots) => Observation::pass(describe(evidence, robots)),
        State::Missing(Absence::Status(400..500)) => {
            NONE.in_file(evidence, file).adding(below_a_path(evidence))
        }
        State::Elsewhere => Observation::elsewhere(described),
        _ => UNREADABLE.in_file(evidence, file),
    };
    let only_managed = file
        .found()
        .is_some_and(|robots| robots.managed && robots.groups.iter().all(|group| group.managed));
    Judgement::from(seen.about(&file.url))
        .at_edge(only_managed || evidence.scope.shares_its_origin())
}

fn describe(evidence: &Evidence, robots: &Robots) -> String {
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
    let mut text = format!(
        "robots.txt has {}. {access}.",
        count(robots.groups.len(), "group")
    );
    if robots.truncated {
        text += &format!(
            " What lies beyond the limit of {} is ignored.",
            size_name(ROBOTS_BYTES)
        );
    }
    text
}

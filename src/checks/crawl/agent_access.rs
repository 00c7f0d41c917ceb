//! Whether the server turns away agents that robots.txt lets in.

use crate::checks::changes::{Before, Changes};
use crate::checks::prelude::*;
use crate::crawl::AgentProbe;
use crate::diff::pairing::Sides;

pub const AGENT_ACCESS: Check = Check {
    id: "crawl/agent-access",
    title: "The server does not refuse allowed agents",
    standing: Standing::Heuristic,
    scope: Scope::Site,
    clause: "The root answers readygate's User-Agent with an allowed agent's token appended as it does without.",
    outcomes: "Warns when one is refused, or gets under half of the text. That is a loss if it got the page in the baseline. A firewall that verifies agents by address may rightly do so. `skip` without `--probe-agents`.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 2",
    remediation: "Make the firewall's or CDN's bot rules agree with robots.txt.",
    why: "A firewall's rule overrides whatever robots.txt promises.",
    bad: "robots.txt allows `Claude-User`, and the firewall answers it with 403.",
    good: "Both let it in.",
    faults: &[REFUSED, NOW_REFUSED],
    compare,
    judge: agent_access,
    ..Usual::LEVEL_1
};

const REFUSED: Fault = Fault {
    code: "refused",
    sentence: "an allowed agent is refused",
    effect: "This agent may not get any page.",
    fix: "Make the firewall's or CDN's bot rules agree with robots.txt.",
    show: Some(Show::AsAgent),
    ..Fault::ADVICE
};

const NOW_REFUSED: Fault = Fault {
    code: "now-refused",
    sentence: "an agent that got the page is now turned away",
    effect: "This agent could read the site, and may now get nothing of it.",
    fix: "Look at what changed in the firewall, the CDN's bot rules or the middleware.",
    show: Some(Show::AsAgent),
    ..Fault::LOST
};

/// Only a baseline shows that a refusal is no standing rule of the firewall's.
fn compare(sides: &Sides, changes: &mut Changes) {
    // A baseline with no finding may have kept this agent out by robots.txt, and then never asked in its name.
    let was_welcome = |token: &str| {
        sides
            .before
            .target
            .agents
            .iter()
            .all(|agent| agent.agent != token || agent.allowed)
    };
    let refusals = changes
        .new
        .iter_mut()
        .filter(|new| *new.check == *AGENT_ACCESS.id && new.before == Before::Sound);
    for new in refusals.filter(|new| {
        new.finding.item.as_deref().is_some_and(was_welcome)
            && sides.baseline_looked_for(AGENT_ACCESS.id, NOW_REFUSED.code)
    }) {
        (new.finding.fault, new.finding.outcome) = (NOW_REFUSED.describe(), NOW_REFUSED.outcome);
    }
}

fn agent_access(evidence: &Evidence) -> Judgement {
    let Some(probes) = &evidence.agent_probes else {
        return Observation::skip("Runs only with `--probe-agents`, against a served site").into();
    };
    let mut found: Vec<Observation> = probes.iter().filter_map(refusal).collect();
    // A firewall that drops some requests and refuses others has shown what it does.
    if found.iter().any(|seen| seen.outcome.is_fault()) {
        found.retain(|seen| seen.outcome.is_fault());
    }
    Judgement::of_site(
        found,
        Observation::pass(format!(
            "The root answers for each of {}",
            count(probes.len(), "allowed agent")
        )),
    )
}

fn refusal((token, answer): &AgentProbe) -> Option<Observation> {
    let seen = match answer {
        Ok(how) => REFUSED.seen(format!(
            "The root refuses a request that names `{token}` ({})",
            how.as_ref()?
        )),
        Err(why) => Observation::unknown(format!(
            "The request that names `{token}` got no answer: {why}"
        )),
    };
    Some(seen.item(token).with_phrase(token))
}

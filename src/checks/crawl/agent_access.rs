//! Whether the server turns away agents that robots.txt lets in.

use crate::checks::prelude::*;
use crate::crawl::AgentProbe;

pub const AGENT_ACCESS: Check = Check {
    id: "crawl/agent-access",
    title: "The server does not refuse allowed agents",
    standing: Standing::Heuristic,
    scope: Scope::Site,
    clause: "The root answers readygate's User-Agent with an allowed agent's token appended as it does without.",
    outcomes: "Warns when one is refused. A firewall that verifies agents by address may rightly do so. `skip` without `--probe-agents`.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 2",
    remediation: "Make the firewall's or CDN's bot rules agree with robots.txt.",
    why: "A firewall's rule overrides whatever robots.txt promises.",
    bad: "robots.txt allows `Claude-User`, and the firewall answers it with 403.",
    good: "Both let it in.",
    faults: &[REFUSED],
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

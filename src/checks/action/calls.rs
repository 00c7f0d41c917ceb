//! Whether the policy's read-only calls give what it expects.

use crate::checks::prelude::*;
use crate::crawl::apis::calls::Outcome;
use crate::crawl::apis::mcp::Trouble;
use crate::expectations::requests::{Call, Callee};
use crate::util::text::code;

pub const CALLS: Check = Check {
    id: "action/calls",
    title: "Read-only calls give their results",
    standing: Standing::Framework,
    effort: 3,
    clause: "Each `[[call]]` succeeds, and its answer has what the policy expects and fits its declared schema.",
    outcomes: "`skip` when the policy has none, for a directory, and for tools without `--probe-mcp`.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 1",
    remediation: "Mend the endpoint or the tool, or update the `[[call]]` if its result has changed for good.",
    why: "A description can be perfect while the thing that it describes returns nothing.",
    bad: "`/api/search?q=fern` answers `[]`.",
    good: "It answers with the Boston fern.",
    faults: &[FAILS, OTHER_RESULT, CONTRADICTS, NOT_READ_ONLY],
    from_policy: true,
    show: Show::Start,
    judge: calls,
    ..Usual::SITE
};

/// No earlier policy has a call, so these count under any rules.
const FAILS: Fault = Fault {
    code: "fails",
    sentence: "a call fails",
    effect: "Agents that make it get an error.",
    fix: "Mend the endpoint or the tool, or correct the `[[call]]`.",
    ..Fault::BROKEN
};

const OTHER_RESULT: Fault = Fault {
    code: "other-result",
    sentence: "a call gives another result",
    effect: "Agents that make it do not get what the policy expects.",
    fix: "Mend the endpoint or the tool, or update the `[[call]]` if its result has changed for good.",
    ..FAILS
};

const CONTRADICTS: Fault = Fault {
    code: "contradicts-schema",
    sentence: "an answer contradicts its declared schema",
    effect: "Agents that go by the schema misread the answer, or refuse it.",
    fix: "Mend the endpoint or the tool, or correct its schema.",
    ..FAILS
};
const NOT_READ_ONLY: Fault = Fault {
    code: "not-read-only",
    sentence: "a call names a tool that may change state",
    effect: "It is not known whether the tool works.",
    fix: "Give the tool `readOnlyHint` if it only reads, or remove the `[[call]]`.",
    ..FAILS
};

fn calls(evidence: &Evidence) -> Judgement {
    let calls = &evidence.wanted.calls;
    let made: Vec<(&Call, Observation)> = calls
        .iter()
        .filter_map(|call| Some((call, result(evidence, call)?)))
        .collect();
    let why_not = if evidence.directory.is_some() {
        "a directory answers no calls"
    } else {
        "a tool is called only with `--probe-mcp`"
    };
    let left_out = format!(
        "{} not made: {why_not}",
        count(calls.len() - made.len(), "call")
    );
    let summary = match made.len() {
        _ if calls.is_empty() => Observation::skip("The policy has no `[[call]]`"),
        0 => Observation::skip(left_out),
        number => Observation::pass(format!(
            "{} made, each with its result",
            count(number, "call")
        ))
        .adding_if(number < calls.len(), left_out),
    };
    let subject = |call: &Call| Subject::new(SubjectKind::Call, &call.name);
    let others = made.iter().map(|(call, _)| subject(call)).collect();
    let found = made.into_iter().map(|(call, seen)| {
        seen.after(&format!("The call {}: ", quote(&call.name)))
            .on(subject(call))
    });
    Judgement {
        others,
        ..Judgement::of_site(found, summary)
    }
}

/// None if it was not to be made.
fn result(evidence: &Evidence, call: &Call) -> Option<Observation> {
    let outcome = evidence
        .calls
        .iter()
        .find(|called| called.name == call.name)
        .map(|called| &called.outcome);
    let seen = match (outcome, &call.callee) {
        (Some(Outcome::AsExpected), _) => Observation::pass("it gives its result"),
        (Some(Outcome::Fails(why)), _) => FAILS.seen(why),
        (Some(Outcome::OtherResult(why)), _) => OTHER_RESULT.seen(why),
        (Some(Outcome::Contradicts(why)), _) => CONTRADICTS.seen(why),
        (Some(Outcome::NotReadOnly(why)), _) => NOT_READ_ONLY.seen(why),
        (Some(Outcome::Unread(why)), _) => Observation::unread("it got no answer", why),
        (None, Callee::Tool { name, .. }) => never_called(evidence, name)?,
        (None, Callee::Path(_)) => return None,
    };
    Some(match (&call.callee, evidence.mcp.endpoints.first()) {
        (Callee::Path(path), _) => seen.about(&evidence.scope.with_query(path)),
        (Callee::Tool { .. }, endpoint) => seen.about(&endpoint?.url).showing(Show::Mcp),
    })
}

fn never_called(evidence: &Evidence, tool: &str) -> Option<Observation> {
    let endpoint = evidence
        .mcp
        .endpoints
        .first()
        .filter(|_| evidence.mcp.was_probed)?;
    Some(match &endpoint.trouble {
        None => FAILS
            .seen(format!("the server has no tool {}", code(tool)))
            .because_of(format!("tool {tool}")),
        Some(Trouble::Unread(why)) => Observation::unread("the server could not be probed", why),
        Some(trouble) => FAILS
            .seen(format!("the server lists no tools: {trouble}"))
            .because_of(&endpoint.server.path),
    })
}

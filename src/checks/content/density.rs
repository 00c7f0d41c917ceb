//! How much of the root's HTML is text.

use crate::checks::prelude::*;

pub const DENSITY: Check = Check {
    id: "content/density",
    title: "Text density",
    standing: Standing::Draft,
    clause: "The root's visible text is at least `min_text_density` percent of its HTML.",
    outcomes: "`info` when the policy sets no budget. Fails below the budget.",
    citation: "draft-shah-agent-readiness-evaluation-00 §2.3",
    remediation: "Move inline scripts, styles and data out of the HTML.",
    from_policy: true,
    show: Show::Start,
    why: "Agents read only so many bytes, and inline scripts use them up.",
    bad: "400 KB of inline data around 2 KB of text.",
    good: "Scripts, styles and data in files of their own.",
    faults: &[BELOW_BUDGET],
    judge: density,
    ..Usual::SITE
};

const BELOW_BUDGET: Fault = Fault {
    code: "below-budget",
    sentence: "text density is below the budget",
    effect: "Agents spend most of what they read on markup.",
    fix: "Move inline scripts, styles and data out of the HTML.",
    ..Fault::MISSING
};

fn density(evidence: &Evidence) -> Judgement {
    let share =
        evidence.root.text_bytes as f64 / evidence.root_facts().extent.html_bytes.max(1) as f64;
    let percent = (share * 1000.0).round() / 10.0;
    let measured = format!("Visible text is {percent:.1}% of the root's HTML");
    let seen = match evidence.wanted.min_text_density {
        Some(budget) if percent < budget => {
            BELOW_BUDGET.seen(format!("{measured}, below the budget of {budget}%"))
        }
        Some(budget) => Observation::pass(format!("{measured}, and the budget is {budget}%")),
        None => Observation::info(measured),
    };
    seen.into()
}

//! What the policy says to no effect.

use super::Weighing;
use crate::checks;
use crate::expectations::{Expectations, PageWishes};
use crate::policy::Rules;
use crate::snapshot::{FaultKind, Outcome, Standing};
use crate::util::text::quote;

pub fn unmatched_pages(target: &mut Weighing, wanted: &Expectations) {
    for pattern in wanted
        .pages
        .iter()
        .map(|page| &page.path)
        .filter(|path| !path.is_plain())
    {
        if !target
            .snapshot
            .pages
            .iter()
            .any(|scanned| pattern.matches(&scanned.path))
        {
            target.verdict.gate.policy_notes.push(format!(
                "The `[[page]]` pattern {} matched no scanned page.",
                quote(&pattern.text)
            ));
        }
    }
}

/// What the policy declares feeds a check, and gates nothing unless that check does.
pub fn unenforced(target: &mut Weighing, wanted: &Expectations, rules: &Rules) {
    let agents = &wanted.agents;
    let on_a_page = |entries: fn(&PageWishes) -> &[String]| {
        wanted.pages.iter().any(|page| !entries(page).is_empty())
    };
    let declared = [
        (
            "crawl/agents",
            "`[agents]`",
            [&agents.allow, &agents.block, &agents.closed]
                .iter()
                .any(|list| !list.is_empty()),
        ),
        ("page/terms", "`terms`", on_a_page(|page| &page.terms)),
        ("page/claims", "`text`", on_a_page(|page| &page.text)),
        (
            "page/structured-data",
            "`types`",
            on_a_page(|page| &page.types),
        ),
        (
            "page/answers",
            "`[[question]]`",
            !wanted.questions.is_empty(),
        ),
        ("action/calls", "`[[call]]`", !wanted.calls.is_empty()),
    ];
    for (id, key, _) in declared
        .into_iter()
        .filter(|(.., is_declared)| *is_declared)
    {
        let Some(check) = target.verdict.check(id) else {
            continue;
        };
        let is_settled = check.ignored
            || rules.requires(id, check.standing)
            || rules.is_within_level(check.level);
        if !is_settled {
            let other_way = if check.level.is_some() {
                ", or raise `min_level`"
            } else {
                ""
            };
            let standing = if check.outcome == Outcome::Fail {
                " It is not met now."
            } else {
                ""
            };
            target.verdict.gate.policy_notes.push(format!(
                "{key} gates nothing: add `{id}` to `require`{other_way}.{standing}"
            ));
        }
    }
}

/// A check's advice counts only where its fault is named.
pub fn only_advice(target: &mut Weighing, rules: &Rules) {
    for pattern in &rules.require {
        let Some(check) =
            checks::find(&pattern.text).filter(|check| check.standing == Standing::Heuristic)
        else {
            continue;
        };
        if let Some(fault) = check
            .faults
            .first()
            .filter(|fault| fault.kind == FaultKind::Advice)
        {
            let (id, code) = (check.id, fault.code);
            target.verdict.gate.policy_notes.push(format!("`{id}` in `require` gates nothing, since it gives only advice. Name a fault, such as `{id}:{code}`."));
        }
    }
}

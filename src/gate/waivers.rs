//! Waivers lift violations and doubts, and change no outcome or score.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;

use super::{Objections, Weighing};
use crate::policy::Waiver;
use crate::report::Waived;
use crate::snapshot::Text;
use crate::util::text::quote;

/// The pages on which a waiver covers something, by check.
type Covered = BTreeMap<Text, BTreeSet<Text>>;

pub fn apply(target: &mut Weighing, waivers: &[Waiver], today: Date, objections: &mut Objections) {
    let own: Vec<&Waiver> = waivers
        .iter()
        .filter(|waiver| waiver.is_for(&target.snapshot.name))
        .collect();
    for waiver in own {
        let named = format!(
            "The waiver for {} at line {}",
            quote(&waiver.check.text),
            waiver.check.line
        );
        if let Some(expired) = waiver.expires.filter(|_| waiver.has_expired(today)) {
            target.verdict.gate.policy_notes.push(format!(
                "{named} expired on {expired}, and no longer applies."
            ));
            continue;
        }
        let covered = lift(target, waiver, objections);
        // One that names no fault is seldom for a loss alone.
        let may_be_in_use =
            waiver.fault.is_some() && super::waiving::needs_a_baseline(waiver, &target.verdict);
        if covered.is_empty() && !may_be_in_use {
            target
                .verdict
                .gate
                .policy_notes
                .push(format!("{named} is unused: it matched no finding."));
        }
        target
            .verdict
            .gate
            .waived
            .extend(covered.into_iter().map(|(check, pages)| Waived {
                waiver: waiver.id(),
                check: check.to_string(),
                pages: pages.iter().map(Text::to_string).collect(),
                reason: waiver.reason.clone(),
                expires: waiver.expires.map(|date| date.to_string()),
            }));
    }
}

fn lift(target: &mut Weighing, waiver: &Waiver, objections: &mut Objections) -> Covered {
    let mut covered = Covered::new();
    let root: Text = target.snapshot.site.root.as_str().into();
    for check in target
        .verdict
        .checks
        .iter_mut()
        .filter(|check| waiver.check.matches(&check.id))
    {
        let (id, mut pages) = (check.id.clone(), BTreeSet::new());
        for finding in check
            .findings_and_gaps_mut()
            .filter(|finding| waiver.covers(Some(finding)))
        {
            finding.waived = true;
            pages.insert(finding.page.clone());
        }
        let lifted = objections.violations.extract_if(.., |violation| {
            violation.rule == id && waiver.covers(Some(&violation.finding))
        });
        pages.extend(lifted.map(|violation| violation.finding.page));
        let lifted = objections.doubts.extract_if(.., |doubt| {
            doubt.rule == id && waiver.covers(doubt.finding.as_ref())
        });
        pages.extend(lifted.map(|doubt| {
            doubt
                .finding
                .map_or_else(|| root.clone(), |finding| finding.page)
        }));
        if let Some(comparison) = &mut target.verdict.comparison {
            let lifted = comparison.advice.extract_if(.., |advice| {
                advice.rule == id && waiver.covers(Some(&advice.finding))
            });
            pages.extend(lifted.map(|advice| advice.finding.page));
        }
        if !pages.is_empty() {
            covered.insert(id, pages);
        }
    }
    covered
}

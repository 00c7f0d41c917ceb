//! Two scans in, changes out. It says what is new and what stood there before; the gate decides what blocks.
//!
//! It reads only what a stored report holds, so a live, a saved and a cached baseline give the same changes.

mod editorial;
mod findings;
mod record;
mod summary;
#[cfg(test)]
pub mod testing;
mod unbuilt;

use crate::checks::CHECKS;
use crate::checks::changes::Before;
use crate::checks::changes::Changes;
use crate::checks::crawl::status;
use crate::diff::pairing::Sides;
use crate::expectations::Expectations;
use crate::explain::{Repository, explain, locate_template_links};

use crate::snapshot::Snapshot;
use crate::sources::Finder;

/// `wanted` tells a change that the policy asks for from one that it does not.
pub fn compare(
    baseline: &Snapshot,
    target: &Snapshot,
    wanted: &Expectations,
    repository: Option<(&Repository, &Finder)>,
) -> Changes {
    let mut changes = Changes::default();
    if let Some(unseen) = &baseline.not_observed {
        // A site whose root led away gave agents nothing, so nothing can be lost.
        if unseen.leads_away {
            return changes;
        }
        changes.doubt_baseline(format!(
            "The baseline was not observed ({}): {}.",
            unseen.reason, unseen.detail
        ));
        return changes;
    }
    if let Some(unseen) = &target.not_observed {
        status::losses::at_the_root(
            baseline,
            (target, unseen),
            wanted.hidden_by_header,
            &mut changes,
        );
        return changes;
    }
    if let Some(why) = &baseline.cut_short {
        changes.doubt_baseline(format!("The baseline's scan was cut short: {why}."));
    }
    let mut sides = Sides::new(baseline, target);
    sides.wishes.clone_from(&wanted.agents);
    changes.explanations = explain(&sides, repository);
    findings::compare(&sides, &mut changes);
    for check in CHECKS {
        (check.compare)(&sides, &mut changes);
    }
    // A fault that the baseline's scan did not look for cannot be known to be new.
    changes.new.retain(|new| {
        new.before != Before::Sound
            || sides.baseline_looked_for(&new.check, &new.finding.fault.code)
    });
    if let Some((repository, _)) = repository.filter(|(repository, _)| repository.excuses_editors) {
        editorial::set_apart(&sides, repository, &mut changes);
    }
    if let Some(sources) = repository {
        let findings = changes.new.iter_mut().map(|new| &mut new.finding);
        locate_template_links(findings, target, sources);
    }
    let since = repository.map(|(repository, _)| repository.since.clone());
    let mut summary = summary::of(&sides, &mut changes, since);
    summary.changes.extend(
        repository.and_then(|sources| unbuilt::sentence(&sides, &summary.removed_pages, sources)),
    );
    changes.summary = Some(summary);
    changes
}

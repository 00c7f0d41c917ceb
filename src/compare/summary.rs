//! What a report says of a comparison as a whole: scores, and the pages that came, went or were left out.

use std::collections::{BTreeSet, HashSet};
use std::mem::take;

use crate::checks::changes::Changes;
use crate::diff::pairing::{Sides, comparable};
use crate::diff::readings::changed_readings;
use crate::diff::side::Side;
use crate::explain::{Explanations, Reason};
use crate::report::{Comparison, Difference};
use crate::report::{Explanation, ReadingChange};
use crate::score;
use crate::snapshot::{CheckResult, Outcome, Page, PageKind, Scores, Snapshot};
use crate::util::text::quote;
use crate::util::thresholds::SENTENCE;

pub fn of(sides: &Sides, changes: &mut Changes, since: Option<String>) -> Comparison {
    let (baseline, target) = (sides.before.target, sides.now.target);
    let behind_errors = behind_server_errors(sides);
    for path in behind_errors.iter().take(5) {
        changes.tell(format!(
            "{} is not compared: the baseline answered it with a server error.",
            quote(path)
        ));
    }
    let moved: HashSet<&String> = sides.moves.iter().map(|moved| &moved.old.path).collect();
    let removed: Vec<&Page> = baseline
        .html_pages()
        .filter(|page| is_removed(&sides.now, page) && !moved.contains(&page.path))
        .collect();
    Comparison {
        baseline_url: baseline.url.clone(),
        baseline_kind: baseline.kind,
        scores_before: shared_scores(sides, baseline),
        scores_now: shared_scores(sides, target),
        // Level 3 is met only by probes, so it shows no change if one side ran them and the other did not.
        level_before: baseline.level.filter(|_| {
            was_probed(baseline) == was_probed(target) || baseline.level.max(target.level) < Some(3)
        }),
        new: Vec::new(),
        fixed: take(&mut changes.fixed),
        known: known(target, &changes.known),
        added_pages: paths(
            target
                .html_pages()
                .filter(|page| !sides.before.knows(sides.old_path(&page.path))),
        ),
        removed_pages: paths(removed.iter().copied()),
        pages_not_compared: fetched_alone(&sides.before, &sides.now)
            + fetched_alone(&sides.now, &sides.before)
            + behind_errors.len(),
        changes: take(&mut changes.sentences),
        api_changelog: take(&mut changes.api_changelog),
        advice: Vec::new(),
        readings: explained(
            changed_readings(sides),
            &changes.explanations,
            &removed,
            since.is_some(),
        ),
        since,
    }
}

/// Gives each page the most worrying reason for which it has lost something.
fn explained(
    mut readings: Vec<ReadingChange>,
    explanations: &Explanations,
    removed: &[&Page],
    has_repository: bool,
) -> Vec<ReadingChange> {
    // A table of contents loses the headings of a page that is removed, and that needs no further reason.
    let texts = removed.iter().filter_map(|page| page.content.as_ref());
    let of_removed: HashSet<&u32> = texts.flat_map(|text| &text.summary().keys).collect();
    for change in readings.iter_mut().filter(|change| !change.of_markdown) {
        let all = explanations
            .of(&change.path)
            .into_iter()
            .flat_map(|page| &page.gone)
            .filter(|gone| gone.is_substantial || !of_removed.contains(&gone.short_key));
        // Short blocks are not looked for, and many of them are a loss all the same.
        let are_many = all.clone().all(|gone| gone.reason == Reason::Unknown)
            && all.clone().map(|gone| gone.size).sum::<usize>() >= SENTENCE;
        let gone = all.filter(|gone| gone.is_substantial || are_many);
        let each = gone.filter_map(|gone| match gone.reason {
            Reason::Accident(_) => Some(Explanation::Accident),
            Reason::Unsure(_) => Some(Explanation::Unsure),
            Reason::Unknown => (!gone.is_partial).then_some(Explanation::Unknown),
            Reason::Edit | Reason::Elsewhere | Reason::Superseded => Some(Explanation::Edit),
        });
        change.explanation = each
            .min()
            .filter(|worst| has_repository || *worst == Explanation::Unknown);
    }
    readings
}

fn paths<'a>(pages: impl Iterator<Item = &'a Page>) -> Vec<String> {
    pages.map(|page| page.path.clone()).collect()
}

fn is_removed(now: &Side, old: &Page) -> bool {
    now.page(&old.path).map_or(!now.names(&old.path), |page| {
        page.kind == PageKind::Redirect
    })
}

fn fetched_alone(side: &Side, other: &Side) -> usize {
    side.target
        .pages
        .iter()
        .filter(|page| other.left_out(&page.path))
        .count()
}

fn behind_server_errors(sides: &Sides) -> Vec<String> {
    let was_an_error = |page: &&Page| {
        sides
            .before
            .page(&page.path)
            .is_some_and(Page::is_server_error)
    };
    paths(sides.now.target.html_pages().filter(was_an_error))
}

/// Both sides are scored on what both could measure, so that a preview's missing edge is no loss.
fn shared_scores(sides: &Sides, side: &Snapshot) -> Option<Scores> {
    let (baseline, target) = (sides.before.target, sides.now.target);
    let is_measured =
        |check: &CheckResult| !matches!(check.outcome, Outcome::Skip | Outcome::Unknown);
    let is_shared = |id: &str| {
        target.check(id).is_some_and(|now| {
            is_measured(now) && comparable(baseline, target, now).is_some_and(is_measured)
        })
    };
    score::scores(&side.checks, |check| {
        if is_shared(&check.id) {
            check.outcome
        } else {
            Outcome::Skip
        }
    })
}

fn known(target: &Snapshot, places: &[(usize, usize)]) -> Vec<Difference> {
    let of_check = |places: &[(usize, usize)]| {
        let check = &target.checks[places[0].0];
        let pages: BTreeSet<&str> = places
            .iter()
            .map(|&(_, finding)| &*check.findings[finding].page)
            .collect();
        Difference {
            check: check.id.to_string(),
            pages: pages.into_iter().map(str::to_owned).collect(),
        }
    };
    places.chunk_by(|a, b| a.0 == b.0).map(of_check).collect()
}

fn was_probed(target: &Snapshot) -> bool {
    target
        .checks
        .iter()
        .any(|check| check.basis == Some(crate::snapshot::Basis::Verified))
}

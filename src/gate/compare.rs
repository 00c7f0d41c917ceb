//! Regressions, judged for each check and page.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Objections, changes, robots_changes};
use crate::common::expectations::Expectations;
use crate::common::page_path::key;
use crate::common::text::quote;
use crate::report::Outcome::{Fail, Info, Pass, Skip, Unknown, Warn};
use crate::report::{
    Basis, CheckResult, Comparison, Difference, Outcome, Page, PageKind, Scope, Standing, Target,
    ViolationKind,
};
use crate::score;

/// One side's pages, by the key under which their spellings are one.
pub struct Side<'a> {
    pub target: &'a Target,
    pub pages: HashMap<&'a str, &'a Page>,
    pub discovered: HashSet<&'a str>,
    /// For the end of each redirect, where it starts. A page that is renamed keeps its known faults.
    moved_from: HashMap<&'a str, &'a str>,
}

impl<'a> Side<'a> {
    fn new(target: &'a Target) -> Self {
        Self {
            target,
            pages: target
                .pages
                .iter()
                .map(|page| (key(&page.path), page))
                .collect(),
            discovered: target.discovered.iter().map(|path| key(path)).collect(),
            moved_from: target
                .pages
                .iter()
                .filter_map(|page| Some((key(page.redirects_to.as_ref()?), key(&page.path))))
                .collect(),
        }
    }

    fn fetched_alone(&self, other: &Self) -> usize {
        self.pages
            .keys()
            .filter(|page| other.discovered.contains(*page) && !other.pages.contains_key(*page))
            .count()
    }

    pub fn knows(&self, path: &str) -> bool {
        self.discovered.contains(key(path)) || self.pages.contains_key(key(path))
    }
}

/// One check's outcome on each page.
struct Outcomes<'a> {
    listed: HashMap<&'a str, Outcome>,
    other: Outcome,
}

impl<'a> Outcomes<'a> {
    fn new(check: &'a CheckResult) -> Self {
        let passed = check.passed_pages.iter().map(|page| (key(page), Pass));
        Self {
            listed: passed
                .chain(
                    check
                        .findings
                        .iter()
                        .map(|finding| (key(&finding.page), finding.outcome)),
                )
                .collect(),
            other: check.other_pages,
        }
    }

    fn on(&self, page: &str) -> Outcome {
        self.listed.get(key(page)).copied().unwrap_or(self.other)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Worse,
    Vanished,
    InDoubt,
    Known,
    Fixed,
}

fn change(before: Outcome, now: Outcome) -> Option<Change> {
    match (before, now) {
        (Pass, Warn | Fail) | (Warn | Info, Fail) => Some(Change::Worse),
        (Pass | Warn, Info) => Some(Change::Vanished),
        (Pass | Warn, Unknown) => Some(Change::InDoubt),
        (Warn, Warn) | (Fail, Warn | Fail) => Some(Change::Known),
        (Warn | Fail, Pass) => Some(Change::Fixed),
        _ => None,
    }
}

pub fn with_baseline(
    target: &mut Target,
    baseline: &Target,
    wanted: &Expectations,
    objections: &mut Objections,
) {
    if let Some(unseen) = &baseline.not_observed {
        return objections.doubt(
            "baseline",
            None,
            format!(
                "The baseline was not observed ({}): {}.",
                unseen.reason, unseen.detail
            ),
        );
    }
    baseline.cut_short.iter().for_each(|why| {
        objections.doubt(
            "baseline",
            None,
            format!("The baseline's scan was cut short: {why}."),
        )
    });
    let (before, now, earlier) = (
        Side::new(baseline),
        Side::new(target),
        objections.violations.len(),
    );
    let (mut known, mut fixed) = (Vec::new(), Vec::new());
    for (check, old) in target
        .checks
        .iter()
        .filter_map(|check| Some((check, comparable(target, baseline, check)?)))
    {
        if check.ignored || check.standing == Standing::Heuristic {
            continue;
        }
        let changes = changes_of(check, old, &before, &now);
        let pages = |wanted: Change| {
            changes
                .iter()
                .filter(|(_, change)| **change == wanted)
                .map(|(page, _)| (*page).to_owned())
                .collect::<Vec<_>>()
        };
        object(check, old, &changes, objections);
        known.push(Difference {
            check: check.id.clone(),
            pages: pages(Change::Known),
        });
        fixed.push(Difference {
            check: check.id.clone(),
            pages: pages(Change::Fixed),
        });
    }
    let mut sentences = robots_changes::describe(&before, &now, wanted, objections);
    sentences.extend(changes::describe(&before, &now, objections));
    [&mut known, &mut fixed]
        .into_iter()
        .for_each(|differences| differences.retain(|difference| !difference.pages.is_empty()));

    let mut new: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for violation in &objections.violations[earlier..] {
        new.entry(violation.rule())
            .or_default()
            .extend(violation.page.clone());
    }
    let new = new.into_iter().map(|(check, mut pages)| {
        pages.sort();
        pages.dedup();
        Difference {
            check: check.to_owned(),
            pages,
        }
    });
    // Both sides are scored on what both could measure, so that a preview's missing edge is no loss.
    let is_shared = |id: &str| {
        target
            .check(id)
            .and_then(|check| Some([check.outcome, comparable(target, baseline, check)?.outcome]))
            .is_some_and(|both| !both.contains(&Skip) && !both.contains(&Unknown))
    };
    let shared_scores = |side: &Target| {
        score::scores(&side.checks, |check| {
            if is_shared(&check.id) {
                check.outcome
            } else {
                Skip
            }
        })
    };
    let comparison = Comparison {
        baseline_url: baseline.url.clone(),
        baseline_kind: baseline.kind,
        scores_before: shared_scores(baseline),
        scores_now: shared_scores(target),
        level_before: baseline.level,
        new: new.collect(),
        fixed,
        known,
        added_pages: target
            .html_pages()
            .filter(|page| !before.knows(&page.path))
            .map(|page| page.path.clone())
            .collect(),
        removed_pages: changes::removed_pages(&before, &now),
        pages_not_compared: before.fetched_alone(&now) + now.fetched_alone(&before),
        changes: sentences,
    };
    mark_known(target, &comparison.known);
    target.comparison = Some(comparison);
}

/// The baseline's result for a check, if the two can be compared.
fn comparable<'a>(
    target: &Target,
    baseline: &'a Target,
    check: &CheckResult,
) -> Option<&'a CheckResult> {
    let old = baseline.check(&check.id)?;
    let either = |basis: Basis| check.basis == Some(basis) || old.basis == Some(basis);
    let differs_at_edge = either(Basis::Edge) && target.kind != baseline.kind;
    (!differs_at_edge && (!either(Basis::Verified) || check.basis == old.basis)).then_some(old)
}

fn changes_of<'a>(
    check: &'a CheckResult,
    old: &'a CheckResult,
    before: &Side<'a>,
    now: &Side<'a>,
) -> BTreeMap<&'a str, Change> {
    let (was, is) = (Outcomes::new(old), Outcomes::new(check));
    let is_judged = |page: &Page| match check.scope {
        Scope::Site => false,
        Scope::Pages => matches!(page.kind, PageKind::Html | PageKind::Unknown),
        Scope::Paths => true,
    };
    let judged_before: Vec<Outcome> = before
        .target
        .pages
        .iter()
        .filter(|page| is_judged(page))
        .map(|page| was.on(&page.path))
        .collect();
    let most_pass = judged_before
        .iter()
        .filter(|outcome| **outcome == Pass)
        .count()
        * 2
        > judged_before.len();

    let mut paths: Vec<&str> = now
        .target
        .pages
        .iter()
        .filter(|page| is_judged(page))
        .map(|page| page.path.as_str())
        .collect();
    paths.extend(check.findings.iter().map(|finding| finding.page.as_str()));
    if check.scope == Scope::Site {
        paths.extend(
            old.findings
                .iter()
                .map(|finding| finding.page.as_str())
                .filter(|page| !is.listed.contains_key(key(page)) || is.on(page) == Pass),
        );
        paths.push(&now.target.site.root);
    }
    let change_on = |path: &str| match before
        .pages
        .get(key(path))
        .or_else(|| before.pages.get(now.moved_from.get(key(path))?))
    {
        _ if check.scope == Scope::Site && path == now.target.site.root => {
            change(was.on(&before.target.site.root), is.on(path))
        }
        _ if check.scope == Scope::Site => {
            change(was.on(path), is.on(path)).filter(|change| *change != Change::Vanished)
        }
        Some(page) if is_judged(page) => change(was.on(&page.path), is.on(path)),
        // A fault of a page that is still not there, or of a path that is no page.
        _ if was.on(path).is_fault()
            && now.pages.get(key(path)).is_none_or(|page| !is_judged(page)) =>
        {
            change(was.on(path), is.on(path))
        }
        None if before.discovered.contains(key(path)) => None,
        _ => change(Pass, is.on(path)).filter(|change| most_pass && *change != Change::Vanished),
    };
    // What only the policy asked for vanishes when the policy stops asking, which `--base-policy` reports.
    let counts = |change: &Change| *change != Change::Vanished || !check.from_policy;
    paths
        .into_iter()
        .filter_map(|path| Some((path, change_on(path).filter(counts)?)))
        .collect()
}

fn object(
    check: &CheckResult,
    old: &CheckResult,
    changes: &BTreeMap<&str, Change>,
    objections: &mut Objections,
) {
    for finding in check.findings.iter().filter(|finding| {
        matches!(
            changes.get(finding.page.as_str()),
            Some(Change::Worse | Change::InDoubt)
        )
    }) {
        objections.object_to(ViolationKind::Regression, check, finding);
    }
    for (page, _) in changes
        .iter()
        .filter(|(_, change)| **change == Change::Vanished)
    {
        let message = match check.scope {
            Scope::Site => format!("{} In the baseline: {}", check.observation, old.observation),
            _ => format!(
                "{}: What this check judged in the baseline is no longer on the page.",
                quote(page)
            ),
        };
        objections.violate(
            ViolationKind::Regression,
            &check.id,
            page,
            "it is gone since the baseline",
            message,
        );
    }
}

fn mark_known(target: &mut Target, known: &[Difference]) {
    for difference in known {
        let findings = target
            .checks
            .iter_mut()
            .filter(|check| check.id == difference.check)
            .flat_map(|check| &mut check.findings);
        findings.for_each(|finding| {
            finding.known = difference.pages.binary_search(&finding.page).is_ok()
        });
    }
}

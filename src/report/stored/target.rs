//! One site's part of a report, as it is stored.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check::CheckResult;
use super::finding::{Faults, Violation};
use super::plain::{
    AgentAccess, Difference, Gate, Levels, NotObserved, Page, ReadingChange, Run, Score, Scores,
    Site,
};
use super::twin::Twin;
use crate::report::{self as model, Band, Kind, Text, Verdict};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Target {
    name: String,
    url: String,
    kind: Kind,
    verdict: Verdict,
    band: Band,
    not_observed: Option<NotObserved>,
    /// The deadline or a limit that ended the scan early.
    cut_short: Option<String>,
    score: Option<Score>,
    /// The highest level that is met along with all below it; 0 for none.
    level: Option<u8>,
    levels: Option<Levels>,
    site: Site,
    notes: Vec<String>,
    violations: Vec<Violation>,
    /// What would block too, and only follows from one of `violations`. Each has the `id` of that one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    consequences: Vec<Violation>,
    /// What would block, and was accepted by its id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    accepted: Vec<Violation>,
    gate: Gate,
    comparison: Option<Comparison>,
    checks: Vec<CheckResult>,
    agents: Vec<AgentAccess>,
    pages: Vec<Page>,
    discovered: Vec<String>,
    run: Run,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Comparison {
    baseline_url: String,
    baseline_kind: Kind,
    /// The baseline's scores over the checks that both sides could measure.
    scores_before: Option<Scores>,
    /// This scan's scores over the same checks.
    scores_now: Option<Scores>,
    level_before: Option<u8>,
    new: Vec<Difference>,
    fixed: Vec<Difference>,
    known: Vec<Difference>,
    added_pages: Vec<String>,
    removed_pages: Vec<String>,
    /// Pages that both sides discovered and only one fetched, or that the baseline answered with a server error.
    pages_not_compared: usize,
    /// What changed for an agent, in sentences.
    changes: Vec<String>,
    /// New findings that do not block.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    advice: Vec<Violation>,
    /// The pages that read differently, those that block first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    readings: Vec<ReadingChange>,
}

type FaultsByCheck = BTreeMap<Text, Faults>;

fn store_all(violations: &[model::Violation]) -> Vec<Violation> {
    violations.iter().map(Violation::store).collect()
}

fn open_all(violations: Vec<Violation>, faults: &mut FaultsByCheck) -> Vec<model::Violation> {
    violations
        .into_iter()
        .map(|violation| violation.open(faults))
        .collect()
}

impl Comparison {
    fn store(comparison: &model::Comparison) -> Self {
        Self {
            baseline_url: comparison.baseline_url.clone(),
            baseline_kind: comparison.baseline_kind,
            scores_before: Twin::store(&comparison.scores_before),
            scores_now: Twin::store(&comparison.scores_now),
            level_before: comparison.level_before,
            new: Twin::store(&comparison.new),
            fixed: Twin::store(&comparison.fixed),
            known: Twin::store(&comparison.known),
            added_pages: comparison.added_pages.clone(),
            removed_pages: comparison.removed_pages.clone(),
            pages_not_compared: comparison.pages_not_compared,
            changes: comparison.changes.clone(),
            advice: store_all(&comparison.advice),
            readings: Twin::store(&comparison.readings),
        }
    }

    fn open(self, faults: &mut FaultsByCheck) -> model::Comparison {
        model::Comparison {
            baseline_url: self.baseline_url,
            baseline_kind: self.baseline_kind,
            scores_before: self.scores_before.open(),
            scores_now: self.scores_now.open(),
            level_before: self.level_before,
            new: self.new.open(),
            fixed: self.fixed.open(),
            known: self.known.open(),
            added_pages: self.added_pages,
            removed_pages: self.removed_pages,
            pages_not_compared: self.pages_not_compared,
            changes: self.changes,
            advice: open_all(self.advice, faults),
            readings: self.readings.open(),
        }
    }
}

impl Twin<model::Target> for Target {
    fn store(target: &model::Target) -> Self {
        Self {
            name: target.name.clone(),
            url: target.url.clone(),
            kind: target.kind,
            verdict: target.verdict,
            band: target.band,
            not_observed: Twin::store(&target.not_observed),
            cut_short: target.cut_short.clone(),
            score: Twin::store(&target.score),
            level: target.level,
            levels: Twin::store(&target.levels),
            site: Twin::store(&target.site),
            notes: target.notes.clone(),
            violations: store_all(&target.violations),
            consequences: store_all(&target.consequences),
            accepted: store_all(&target.accepted),
            gate: Twin::store(&target.gate),
            comparison: target.comparison.as_ref().map(Comparison::store),
            checks: target
                .checks
                .iter()
                .map(|check| CheckResult::store(check, target))
                .collect(),
            agents: Twin::store(&target.agents),
            pages: Twin::store(&target.pages),
            discovered: target.discovered.clone(),
            run: Twin::store(&target.run),
        }
    }

    fn open(self) -> model::Target {
        let (pages, site): (Vec<model::Page>, model::Site) = (self.pages.open(), self.site.open());
        let (mut checks, mut faults) = (Vec::new(), FaultsByCheck::new());
        for stored in self.checks {
            let (check, of_check) = stored.open(&pages, &site.root);
            faults.insert(check.id.clone(), of_check);
            checks.push(check);
        }
        model::Target {
            name: self.name,
            url: self.url,
            kind: self.kind,
            verdict: self.verdict,
            band: self.band,
            not_observed: self.not_observed.open(),
            cut_short: self.cut_short,
            score: self.score.open(),
            level: self.level,
            levels: self.levels.open(),
            site,
            notes: self.notes,
            violations: open_all(self.violations, &mut faults),
            consequences: open_all(self.consequences, &mut faults),
            accepted: open_all(self.accepted, &mut faults),
            gate: self.gate.open(),
            comparison: self
                .comparison
                .map(|comparison| comparison.open(&mut faults)),
            checks,
            agents: self.agents.open(),
            pages,
            discovered: self.discovered,
            run: self.run.open(),
        }
    }
}

//! One site's part of a report, as it is stored.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check::CheckResult;
use super::finding::{Faults, Violation};
use crate::report::{self, Gate, VerdictKind};
use crate::snapshot::{
    self, AgentAccess, Band, Kind, Levels, NotObserved, Page, Run, Score, Site, Text,
};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Target {
    name: String,
    url: String,
    kind: Kind,
    verdict: VerdictKind,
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
    #[serde(flatten)]
    summary: report::Comparison,
    /// New findings that do not block.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    advice: Vec<Violation>,
}

type FaultsByCheck = BTreeMap<Text, Faults>;

fn store_all(violations: &[report::Violation]) -> Vec<Violation> {
    violations.iter().map(Violation::store).collect()
}

fn open_all(violations: Vec<Violation>, faults: &mut FaultsByCheck) -> Vec<report::Violation> {
    violations
        .into_iter()
        .map(|violation| violation.open(faults))
        .collect()
}

impl Comparison {
    fn store(comparison: &report::Comparison) -> Self {
        Self {
            summary: comparison.clone(),
            advice: store_all(&comparison.advice),
        }
    }

    fn open(self, faults: &mut FaultsByCheck) -> report::Comparison {
        report::Comparison {
            advice: open_all(self.advice, faults),
            ..self.summary
        }
    }
}

impl Target {
    pub fn store(target: &report::Target) -> Self {
        Self {
            name: target.snapshot.name.clone(),
            url: target.snapshot.url.clone(),
            kind: target.snapshot.kind,
            verdict: target.verdict.kind,
            band: target.snapshot.band,
            not_observed: target.snapshot.not_observed.clone(),
            cut_short: target.snapshot.cut_short.clone(),
            score: target.snapshot.score.clone(),
            level: target.snapshot.level,
            levels: target.snapshot.levels.clone(),
            site: target.snapshot.site.clone(),
            notes: target.snapshot.notes.clone(),
            violations: store_all(&target.verdict.violations),
            consequences: store_all(&target.verdict.consequences),
            accepted: store_all(&target.verdict.accepted),
            gate: target.verdict.gate.clone(),
            comparison: target.verdict.comparison.as_ref().map(Comparison::store),
            checks: target
                .verdict
                .checks
                .iter()
                .map(|check| CheckResult::store(check, target))
                .collect(),
            agents: target.snapshot.agents.clone(),
            pages: target.snapshot.pages.clone(),
            discovered: target.snapshot.discovered.clone(),
            run: target.snapshot.run.clone(),
        }
    }

    pub fn open(self) -> report::Target {
        let (pages, site) = (self.pages, self.site);
        let (mut checks, mut faults) = (Vec::new(), FaultsByCheck::new());
        for stored in self.checks {
            let (check, of_check) = stored.open(&pages);
            faults.insert(check.id.clone(), of_check);
            checks.push(check);
        }
        let snapshot = snapshot::Snapshot {
            name: self.name,
            url: self.url,
            kind: self.kind,

            band: self.band,
            not_observed: self.not_observed,
            cut_short: self.cut_short,
            score: self.score,
            level: self.level,
            levels: self.levels,
            site,
            notes: self.notes,
            checks: checks.clone(),
            agents: self.agents,
            pages,
            discovered: self.discovered,
            run: self.run,
        };
        let verdict = report::Verdict {
            kind: self.verdict,
            violations: open_all(self.violations, &mut faults),
            consequences: open_all(self.consequences, &mut faults),
            accepted: open_all(self.accepted, &mut faults),
            gate: self.gate,
            comparison: self
                .comparison
                .map(|comparison| comparison.open(&mut faults)),
            checks,
        };
        report::Target { snapshot, verdict }
    }
}

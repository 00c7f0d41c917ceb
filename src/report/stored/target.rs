//! One site's part of a report, as it is stored.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check::CheckResult;
use super::finding::{Faults, Violation};
use super::versions;
use crate::report::{self, Gate, VerdictKind};
use crate::snapshot::Snapshot;
use crate::snapshot::{Page, Text};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Target {
    #[serde(flatten)]
    snapshot: Snapshot,
    verdict: VerdictKind,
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
    // They are not flattened with the rest of the snapshot, since serde holds all that is flattened in memory.
    pages: Vec<Page>,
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
        let (mut snapshot, verdict) = (target.snapshot.clone(), &target.verdict);
        snapshot
            .run
            .parse_results
            .extend(crate::snapshot::parse_results::pack(&snapshot.pages));
        versions::share_text(&mut snapshot.pages, &snapshot.site.tree_folders());
        Self {
            pages: std::mem::take(&mut snapshot.pages),
            snapshot: Snapshot {
                checks: Vec::new(),
                ..snapshot
            },
            verdict: verdict.kind,
            violations: store_all(&verdict.violations),
            consequences: store_all(&verdict.consequences),
            accepted: store_all(&verdict.accepted),
            gate: verdict.gate.clone(),
            comparison: verdict.comparison.as_ref().map(Comparison::store),
            checks: verdict
                .checks
                .iter()
                .map(|check| CheckResult::store(check, target))
                .collect(),
        }
    }

    pub fn open(mut self) -> report::Target {
        versions::join_text(&mut self.pages);
        let (mut checks, mut faults) = (Vec::new(), FaultsByCheck::new());
        for stored in self.checks {
            let (check, of_check) = stored.open(&self.pages);
            faults.insert(check.id.clone(), of_check);
            checks.push(check);
        }
        let snapshot = Snapshot {
            pages: self.pages,
            checks: checks.clone(),
            ..self.snapshot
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

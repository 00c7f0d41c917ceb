//! A report: each site's snapshot with its verdict, and their JSON form.
//!
//! Most of its types are stored as they are, and their doc comments are the schema's descriptions. Users keep reports and
//! write programs against them, so a new field needs `#[serde(default)]`, and any other change needs a migration.

mod history;
pub mod json;
pub mod stored;
mod verdict;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use history::{PastLoss, PastRun};
pub use verdict::*;

use crate::snapshot::Snapshot;
use crate::util::product::{PRODUCT_TOKEN, VERSION};
use crate::util::serialization::named_enum;

named_enum! {
    /// Ordered from best to worst.
    #[derive(Default)] VerdictKind { Pass = "pass", #[default] Inconclusive = "inconclusive", Fail = "fail" }
}

/// One site's part of a report.
#[derive(Clone, Debug)]
pub struct Target {
    pub snapshot: Snapshot,
    pub verdict: Verdict,
}

/// All that one command found, on one site or several.
#[derive(Clone, Debug)]
pub struct Report {
    pub tool: Tool,
    pub verdict: VerdictKind,
    /// The shards of a fleet that this report holds.
    pub shards: Vec<Shard>,
    /// Shards that a merge expected and was not given.
    pub missing_shards: Vec<Shard>,
    pub targets: Vec<Target>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Tool {
    pub name: String,
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// A digest of the whole target list.
    pub fleet: String,
    pub count: u32,
    /// From 1.
    pub index: u32,
}

impl Report {
    /// Against any other, every comparison would be inconclusive.
    pub fn can_be_a_baseline(&self) -> bool {
        self.targets.iter().any(|target| {
            target.snapshot.not_observed.is_none() && target.snapshot.cut_short.is_none()
        })
    }

    pub fn new(mut targets: Vec<Target>, shards: Vec<Shard>, missing_shards: Vec<Shard>) -> Self {
        targets.sort_by(|a, b| a.snapshot.name.cmp(&b.snapshot.name));
        let tool = Tool {
            name: PRODUCT_TOKEN.into(),
            version: VERSION.into(),
        };
        let mut report = Self {
            tool,
            verdict: VerdictKind::Pass,
            shards,
            missing_shards,
            targets,
        };
        report.settle_verdict();
        report
    }

    /// Takes the worst of the sites' verdicts.
    pub fn settle_verdict(&mut self) {
        let least = if self.missing_shards.is_empty() {
            VerdictKind::Pass
        } else {
            VerdictKind::Inconclusive
        };
        self.verdict = self
            .targets
            .iter()
            .map(|target| target.verdict.kind)
            .fold(least, VerdictKind::max);
    }

    pub fn of_ungated(snapshot: Snapshot) -> Self {
        let verdict = Verdict::pending(&snapshot);
        Self::new(vec![Target { snapshot, verdict }], Vec::new(), Vec::new())
    }

    pub fn exit_code(&self) -> u8 {
        match self.verdict {
            VerdictKind::Fail => 1,
            _ if !self.missing_shards.is_empty()
                || self.targets.iter().any(|target| target.verdict.blocks()) =>
            {
                3
            }
            _ => 0,
        }
    }
}

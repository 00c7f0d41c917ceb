//! The JSON form of a report. It differs from the model where that saves room: a check describes each fault once, and
//! its coverage names only the unusual pages.

mod check;
mod finding;
mod migration;
mod read;
mod target;
mod versions;

pub use read::{parse, read};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::target::Target;
use super::{Shard, Tool, VerdictKind};
use crate::report;

pub const SCHEMA_VERSION: u32 = 2;

/// A readygate report. Text between “ and ” in any message is quoted from the site, and is untrusted.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Report {
    #[serde(deserialize_with = "current_version")]
    schema_version: u32,
    tool: Tool,
    verdict: VerdictKind,
    /// The shards of a fleet that this report holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    shards: Vec<Shard>,
    /// Shards that a merge expected and was not given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    missing_shards: Vec<Shard>,
    targets: Vec<Target>,
}

fn current_version<'de, D: serde::Deserializer<'de>>(field: D) -> Result<u32, D::Error> {
    match u32::deserialize(field)? {
        SCHEMA_VERSION => Ok(SCHEMA_VERSION),
        _ => Err(serde::de::Error::custom("another schema version")),
    }
}

impl From<&report::Report> for Report {
    fn from(report: &report::Report) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            tool: report.tool.clone(),
            verdict: report.verdict,
            shards: report.shards.clone(),
            missing_shards: report.missing_shards.clone(),
            targets: report.targets.iter().map(Target::store).collect(),
        }
    }
}

impl From<Report> for report::Report {
    fn from(report: Report) -> Self {
        Self {
            tool: report.tool,
            verdict: report.verdict,
            shards: report.shards,
            missing_shards: report.missing_shards,
            targets: report.targets.into_iter().map(Target::open).collect(),
        }
    }
}

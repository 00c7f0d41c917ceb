//! The JSON form of a report, and its conversions. The doc comments of its types are the schema's descriptions.
//!
//! Users keep these files and write programs against them. So a field is never renamed or removed, and a new one
//! needs `#[serde(default)]`.

mod check;
mod contract;
mod finding;
mod first_release;
mod outline;
mod plain;
mod target;
mod twin;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::plain::{Shard, Tool};
use self::target::Target;
use self::twin::Twin;
use crate::report::{self as model, Verdict};

pub const SCHEMA_VERSION: u32 = 1;

/// A readygate report. Text between “ and ” in any message is quoted from the site, and is untrusted.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Report {
    schema_version: u32,
    tool: Tool,
    verdict: Verdict,
    /// The shards of a fleet that this report holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    shards: Vec<Shard>,
    /// Shards that a merge expected and was not given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    missing_shards: Vec<Shard>,
    targets: Vec<Target>,
}

impl From<&model::Report> for Report {
    fn from(report: &model::Report) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            tool: Twin::store(&report.tool),
            verdict: report.verdict,
            shards: Twin::store(&report.shards),
            missing_shards: Twin::store(&report.missing_shards),
            targets: Twin::store(&report.targets),
        }
    }
}

impl From<Report> for model::Report {
    fn from(report: Report) -> Self {
        Self {
            tool: report.tool.open(),
            verdict: report.verdict,
            shards: report.shards.open(),
            missing_shards: report.missing_shards.open(),
            targets: report.targets.open(),
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

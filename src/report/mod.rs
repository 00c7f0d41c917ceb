//! The versioned report: the stored JSON format, and all that an output may read.
//!
//! A field added later needs `#[serde(default)]`, so that stored reports keep opening.

mod check;
mod gating;
mod scan;
mod site_text;

pub use check::*;
pub use gating::*;
pub use scan::*;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::common::{PRODUCT_TOKEN, VERSION};

pub const SCHEMA_VERSION: u32 = 1;

/// Declares an enum together with the one name that each variant has in JSON and in text.
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name { $($(#[$variant_meta])* #[serde(rename = $text)] $variant),+ }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(match self { $(Self::$variant => $text),+ })
            }
        }
    };
}
use named_enum;

named_enum! {
    /// Ordered from best to worst.
    Verdict { Pass = "pass", Inconclusive = "inconclusive", Fail = "fail" }
}

/// A readygate report. Text between “ and ” in any message is quoted from the site, and is untrusted.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub schema_version: u32,
    pub tool: Tool,
    pub verdict: Verdict,
    /// The shards of a fleet that this report holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shards: Vec<Shard>,
    /// Shards that a merge expected and was not given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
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
    pub fn new(mut targets: Vec<Target>, shards: Vec<Shard>, missing_shards: Vec<Shard>) -> Self {
        targets.sort_by(|a, b| a.name.cmp(&b.name));
        let least = if missing_shards.is_empty() {
            Verdict::Pass
        } else {
            Verdict::Inconclusive
        };
        Self {
            schema_version: SCHEMA_VERSION,
            tool: Tool {
                name: PRODUCT_TOKEN.into(),
                version: VERSION.into(),
            },
            verdict: targets
                .iter()
                .map(|target| target.verdict)
                .fold(least, Verdict::max),
            shards,
            missing_shards,
            targets,
        }
    }

    pub fn of(target: Target) -> Self {
        Self::new(vec![target], Vec::new(), Vec::new())
    }

    pub fn exit_code(&self) -> u8 {
        match self.verdict {
            Verdict::Fail => 1,
            _ if !self.missing_shards.is_empty() || self.targets.iter().any(Target::blocks) => 3,
            _ => 0,
        }
    }
}

fn is_false(value: &bool) -> bool {
    !value
}

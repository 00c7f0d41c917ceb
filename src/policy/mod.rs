//! `readygate.toml`: parsed with spans, then validated into the types that the gate reads.

mod diagnostics;
pub mod drafted;
mod editing;
mod loosening;
mod starter;
mod validate;
mod validate_requests;
mod validate_site;
mod waiver;
mod written;

pub use editing::{NewWaiver, edit_waivers};
pub use loosening::loosened;
pub use starter::{Choices, Starter, starter};
pub use waiver::Waiver;
pub use written::Block;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use globset::GlobMatcher;

use crate::expectations::Expectations;
use crate::snapshot::{FaultKind, Finding, Outcome, Pillar, Standing};
use crate::util::files::read_text;
use crate::util::limits::POLICY_BYTES;

pub const FILE_NAME: &str = crate::util::product::POLICY_FILE;
const VERSION: i64 = 1;

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub name: Option<String>,
    pub max_pages: Option<usize>,
    pub waivers: Vec<Waiver>,
    gate: Rules,
    /// `[gate]`, with each key that `[preview]` has replaced.
    preview: Rules,
    /// As they stand under `--preview`.
    wanted: Expectations,
}

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub block: Option<Block>,
    pub accept_in_description: Option<bool>,
    pub require: Vec<CheckPattern>,
    pub also_block: Vec<CheckPattern>,
    pub ignore: Vec<CheckPattern>,
    pub min_level: Option<OnLine<u8>>,
    pub min_pages: Option<OnLine<usize>>,
    pub min_text_density: Option<OnLine<f64>>,
    pub max_characters: Option<OnLine<usize>>,
    pub allow_inconclusive: bool,
    /// By pillar, and overall under `None`.
    pub min_score: BTreeMap<Option<Pillar>, OnLine<f64>>,
}

#[derive(Clone, Copy, Debug)]
pub struct OnLine<T> {
    pub value: T,
    pub line: u32,
}

/// A check id or a glob of them, and perhaps one fault.
#[derive(Clone, Debug)]
pub struct CheckPattern {
    pub text: String,
    pub line: u32,
    pub fault: Option<String>,
    glob: GlobMatcher,
}

impl CheckPattern {
    pub fn matches(&self, id: &str) -> bool {
        self.glob.is_match(id)
    }

    fn covers(&self, id: &str, code: &str) -> bool {
        self.matches(id) && self.fault.as_ref().is_none_or(|fault| fault == code)
    }

    /// Globs leave out heuristic checks, unless they name a fault.
    pub fn requires(&self, id: &str, standing: Standing) -> bool {
        self.text == id
            || (standing != Standing::Heuristic || self.fault.is_some()) && self.matches(id)
    }
}

impl Rules {
    pub fn block(&self) -> Block {
        self.block.unwrap_or(Block::Losses)
    }

    pub fn accepts_in_description(&self) -> bool {
        self.accept_in_description != Some(false)
    }

    /// Whether `require` has this very fault.
    pub fn names_fault(&self, id: &str, code: &str) -> bool {
        self.require
            .iter()
            .any(|pattern| pattern.fault.as_deref() == Some(code) && pattern.matches(id))
    }

    /// Whether `require` has the check with no fault after it.
    pub fn requires_whole(&self, id: &str, standing: Standing) -> bool {
        self.require
            .iter()
            .any(|pattern| pattern.fault.is_none() && pattern.requires(id, standing))
    }

    /// Whether a finding of a required check, or a subject that it could not read, stands against `require`.
    pub fn forbids(&self, id: &str, standing: Standing, finding: &Finding) -> bool {
        let fault = &finding.fault;
        match finding.outcome {
            Outcome::Unknown => finding.counted,
            _ => {
                self.names_fault(id, &fault.code)
                    || finding.counted
                        && fault.kind != FaultKind::Advice
                        && self.requires_whole(id, standing)
            }
        }
    }

    pub fn requires(&self, id: &str, standing: Standing) -> bool {
        self.require
            .iter()
            .any(|pattern| pattern.requires(id, standing))
    }

    pub fn is_within_level(&self, level: Option<u8>) -> bool {
        level
            .zip(self.min_level)
            .is_some_and(|(level, least)| level <= least.value)
    }

    pub fn ignores(&self, id: &str) -> bool {
        self.ignore
            .iter()
            .any(|pattern| pattern.fault.is_none() && pattern.matches(id))
    }

    pub fn ignores_fault(&self, id: &str, code: &str) -> bool {
        self.ignore
            .iter()
            .any(|pattern| pattern.fault.is_some() && pattern.covers(id, code))
    }

    /// Whether this fault blocks where it is new, whatever its kind.
    pub fn also_blocks(&self, id: &str, code: &str) -> bool {
        self.also_block
            .iter()
            .any(|pattern| pattern.covers(id, code))
    }

    pub fn gates_anything(&self) -> bool {
        let has_minimum = self.min_level.is_some_and(|level| level.value > 0)
            || self.min_pages.is_some()
            || self.min_text_density.is_some()
            || self.max_characters.is_some();
        has_minimum || !self.require.is_empty() || !self.min_score.is_empty()
    }
}

impl Policy {
    /// The error is every fault that was found, each shown in its place in `file`.
    pub fn parse(text: &str, file: &str) -> Result<Self, String> {
        let parsed = written::parse(text)
            .map_err(|fault| vec![fault])
            .and_then(|written| validate::policy(written, text));
        parsed.map_err(|faults| diagnostics::render(&faults, text, file))
    }

    pub fn rules(&self, preview: bool) -> &Rules {
        if preview { &self.preview } else { &self.gate }
    }

    pub fn expectations(&self, preview: bool) -> Expectations {
        Expectations {
            min_text_density: self
                .rules(preview)
                .min_text_density
                .map(|budget| budget.value),
            max_characters: self
                .rules(preview)
                .max_characters
                .map(|budget| budget.value),
            hidden_by_header: preview && self.wanted.hidden_by_header,
            hidden_by_meta: preview && self.wanted.hidden_by_meta,
            hidden_by_robots: preview && self.wanted.hidden_by_robots,
            ..self.wanted.clone()
        }
    }

    pub fn schema() -> schemars::Schema {
        schemars::generate::SchemaSettings::draft07()
            .into_generator()
            .into_root_schema_for::<written::Policy>()
    }
}

/// How a minimum score is named in the policy and in reports.
pub fn score_name(pillar: Option<Pillar>) -> String {
    pillar.map_or_else(
        || "min_score.overall".into(),
        |pillar| format!("min_score.{pillar}"),
    )
}

pub fn read_policy_text(path: &Path) -> Result<String> {
    read_text(path, POLICY_BYTES)
        .with_context(|| format!("cannot read the policy {}", path.display()))
}

pub fn parse_policy(text: &str, path: &Path) -> Result<Policy> {
    Policy::parse(text, &path.to_string_lossy()).map_err(|faults| anyhow!(faults))
}

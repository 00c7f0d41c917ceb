//! `readygate.toml`: parsed with spans, then validated into the types that the gate reads.

mod diagnostics;
mod loosening;
mod starter;
mod validate;
mod validate_site;
mod written;

pub use loosening::loosened;
pub use starter::{Starter, starter};

use std::collections::BTreeMap;

use globset::GlobMatcher;
use jiff::civil::Date;

use crate::expectations::{Expectations, PathPattern};
use crate::report::{Finding, Pillar, Standing, SubjectKind};

use crate::web::page_path::key;

pub const FILE_NAME: &str = "readygate.toml";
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
    pub require: Vec<CheckPattern>,
    pub ignore: Vec<CheckPattern>,
    pub min_level: Option<OnLine<u8>>,
    pub min_pages: Option<OnLine<usize>>,
    pub min_text_density: Option<OnLine<f64>>,
    pub allow_inconclusive: bool,
    /// By pillar, and overall under `None`.
    pub min_score: BTreeMap<Option<Pillar>, OnLine<f64>>,
}

#[derive(Clone, Copy, Debug)]
pub struct OnLine<T> {
    pub value: T,
    pub line: u32,
}

/// A check id or a glob of them.
#[derive(Clone, Debug)]
pub struct CheckPattern {
    pub text: String,
    pub line: u32,
    glob: GlobMatcher,
}

impl CheckPattern {
    pub fn matches(&self, id: &str) -> bool {
        self.glob.is_match(id)
    }

    /// Globs leave out heuristic checks.
    pub fn requires(&self, id: &str, standing: Standing) -> bool {
        self.text == id || standing != Standing::Heuristic && self.matches(id)
    }
}

#[derive(Clone, Debug)]
pub struct Waiver {
    pub check: CheckPattern,
    pub fault: Option<String>,
    /// With `subjects`, empty for the whole site.
    pub pages: Vec<PathPattern>,
    /// Operations, actions and files, by their exact names.
    pub subjects: Vec<String>,
    pub item: Option<String>,
    pub reason: String,
    /// The last day, in UTC, on which it applies.
    pub expires: Option<Date>,
}

impl Waiver {
    /// Whether it covers a finding of its check; or, for `None`, the check as a whole.
    pub fn covers(&self, finding: Option<&Finding>) -> bool {
        let is_everywhere = self.pages.is_empty() && self.subjects.is_empty();
        let Some(finding) = finding else {
            return is_everywhere && !self.is_narrow();
        };
        let same_item = |item: &String| {
            if finding.fault.links {
                key(item) == finding.item_key()
            } else {
                item == finding.item_key()
            }
        };
        self.fault
            .as_ref()
            .is_none_or(|fault| **fault == *finding.fault.code)
            && self.item.as_ref().is_none_or(same_item)
            && (is_everywhere || self.covers_place(finding))
    }

    fn is_narrow(&self) -> bool {
        self.fault.is_some() || self.item.is_some()
    }

    /// A dead link is filed under its target. A waiver that names the fault or the item may name the link's source too.
    fn covers_place(&self, finding: &Finding) -> bool {
        let subject = &finding.subject;
        let names = |path: &str| self.pages.iter().any(|pattern| pattern.matches(path));
        names(&finding.page)
            || self.is_narrow() && subject.kind == SubjectKind::Page && names(&subject.name)
            || self.subjects.iter().any(|name| **name == *subject.name)
    }
}

impl Rules {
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
        self.ignore.iter().any(|pattern| pattern.matches(id))
    }

    pub fn gates_anything(&self) -> bool {
        let has_minimum = self.min_level.is_some_and(|level| level.value > 0)
            || self.min_pages.is_some()
            || self.min_text_density.is_some();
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

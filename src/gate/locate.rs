//! Gives every finding and violation a file and line in the repository.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use crate::checks::content::density::DENSITY;
use crate::policy::{Rules, score_name};
use crate::report::{CheckResult, Location, Target, Text};

/// Absolute paths.
pub struct Places {
    pub repository: PathBuf,
    pub working_directory: PathBuf,
    pub policy: Option<PathBuf>,
    /// From the repository's root.
    pub workflow: Option<String>,
}

impl Places {
    pub fn in_repository(&self, file: &Path) -> Option<String> {
        let mut absolute = PathBuf::new();
        for part in self.working_directory.join(file).components() {
            match part {
                Component::ParentDir => drop(absolute.pop()),
                part => absolute.push(part),
            }
        }
        absolute
            .strip_prefix(&self.repository)
            .ok()
            .map(with_slashes)
    }

    /// A line of the policy; or, where that is not in the repository, the top of the workflow.
    fn policy_line(&self, line: u32) -> Location {
        let in_repository = self
            .policy
            .as_ref()
            .and_then(|file| self.in_repository(file));
        let name = self
            .policy
            .as_ref()
            .and_then(|file| Some(file.file_name()?.to_string_lossy()));
        let (file, line) = match (
            in_repository.as_deref(),
            self.workflow.as_deref(),
            name.as_deref(),
        ) {
            (Some(file), ..) | (None, None, Some(file)) => (file, line),
            (None, Some(workflow), _) => (workflow, 1),
            (None, None, None) => (crate::policy::FILE_NAME, 1),
        };
        Location {
            file: file.into(),
            line,
        }
    }

    /// A build outside the repository has no path in it. The nearest thing is its path from the directory's own name on.
    fn file(&self, target_directory: &Path, file: &Path) -> Option<String> {
        self.in_repository(file).or_else(|| {
            let below = file.strip_prefix(target_directory).ok()?;
            Some(with_slashes(
                &Path::new(target_directory.file_name().unwrap_or_default()).join(below),
            ))
        })
    }
}

fn with_slashes(path: &Path) -> String {
    path.components()
        .map(|part| part.as_os_str().to_string_lossy())
        .collect::<Vec<_>>()
        .join("/")
}

pub fn everything(target: &mut Target, rules: &Rules, places: &Places) {
    let directory = PathBuf::from(&target.url);
    // Many findings share a file, and working out its path is the costly part.
    let mut settled: HashMap<Text, Option<Text>> = HashMap::new();
    let mut settle = |location: &mut Option<Location>| {
        *location = location.take().and_then(|Location { file, line }| {
            let in_repository = settled.entry(file).or_insert_with_key(|file| {
                places.file(&directory, Path::new(&**file)).map(Into::into)
            });
            Some(Location {
                file: in_repository.clone()?,
                line,
            })
        });
    };
    for check in &mut target.checks {
        check.location = Some(places.policy_line(line_for_check(rules, check).unwrap_or(1)));
        check
            .findings_and_gaps_mut()
            .for_each(|finding| settle(&mut finding.location));
    }
    let of_checks: HashMap<Text, Option<Location>> = target
        .checks
        .iter()
        .map(|check| (check.id.clone(), check.location.clone()))
        .collect();
    for violation in target.objections_mut() {
        let (rule, location) = (&violation.rule, &mut violation.finding.location);
        settle(location);
        if location.is_none() {
            *location = of_checks.get(rule).cloned().unwrap_or_else(|| {
                Some(places.policy_line(threshold_line(rules, rule).unwrap_or(1)))
            });
        }
    }
    for source in target.pages.iter_mut().map(|page| &mut page.source) {
        *source = source
            .as_ref()
            .and_then(|file| places.in_repository(Path::new(file)));
    }
}

/// The line of the rule that makes a check gate.
fn line_for_check(rules: &Rules, check: &CheckResult) -> Option<u32> {
    let required = rules
        .require
        .iter()
        .find(|pattern| pattern.requires(&check.id, check.standing))
        .map(|pattern| pattern.line);
    let by_level = rules
        .min_level
        .filter(|_| rules.is_within_level(check.level))
        .map(|least| least.line);
    let by_budget = rules
        .min_text_density
        .filter(|_| *check.id == *DENSITY.id)
        .map(|budget| budget.line);
    required.or(by_level).or(by_budget)
}

fn threshold_line(rules: &Rules, name: &str) -> Option<u32> {
    match name {
        "min_pages" => Some(rules.min_pages?.line),
        "min_level" => Some(rules.min_level?.line),
        _ => {
            let of_score = rules
                .min_score
                .iter()
                .find(|(pillar, _)| score_name(**pillar) == name)
                .map(|(_, least)| least.line);
            of_score.or_else(|| {
                rules
                    .require
                    .iter()
                    .find(|pattern| name.ends_with(&pattern.text))
                    .map(|pattern| pattern.line)
            })
        }
    }
}

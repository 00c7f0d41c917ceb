//! Gives every finding and violation a file and line in the repository.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use crate::policy::{Rules, score_name};
use crate::report::{Location, Target, ViolationKind};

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

    fn policy_line(&self, line: u32) -> Location {
        match (
            self.policy
                .as_ref()
                .and_then(|file| self.in_repository(file)),
            &self.workflow,
        ) {
            (Some(file), _) => Location { file, line },
            (None, Some(workflow)) => Location {
                file: workflow.clone(),
                line: 1,
            },
            (None, None) => {
                let name = self
                    .policy
                    .as_ref()
                    .and_then(|file| file.file_name())
                    .map(|name| name.to_string_lossy().into_owned());
                Location {
                    line: if name.is_some() { line } else { 1 },
                    file: name.unwrap_or_else(|| crate::policy::FILE_NAME.into()),
                }
            }
        }
    }

    /// A build outside the repository has no path in it. The nearest thing is its path from the directory's own name on.
    fn file(&self, target_directory: &Path, location: Location) -> Option<Location> {
        let file = Path::new(&location.file);
        let from_name = || {
            let below = file.strip_prefix(target_directory).ok()?;
            Some(with_slashes(
                &Path::new(target_directory.file_name().unwrap_or_default()).join(below),
            ))
        };
        Some(Location {
            file: self.in_repository(file).or_else(from_name)?,
            ..location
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
    let settle = |location: &mut Option<Location>| {
        *location = location
            .take()
            .and_then(|location| places.file(&directory, location))
    };
    for check in &mut target.checks {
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
            .filter(|_| check.id == "content/density")
            .map(|budget| budget.line);
        check.location = Some(places.policy_line(required.or(by_level).or(by_budget).unwrap_or(1)));
        check
            .findings
            .iter_mut()
            .for_each(|finding| settle(&mut finding.location));
    }
    let files: HashMap<&str, &String> = target
        .pages
        .iter()
        .filter_map(|page| Some((page.path.as_str(), page.file.as_ref()?)))
        .collect();
    let about_pages: HashSet<&str> = target
        .checks
        .iter()
        .filter(|check| check.is_about_each_page())
        .map(|check| check.id.as_str())
        .collect();
    for violation in &mut target.violations {
        if violation.location.is_none()
            && violation.kind == ViolationKind::Regression
            && about_pages.contains(violation.rule())
        {
            let file = violation.page.as_deref().and_then(|page| files.get(page));
            violation.location = file.map(|&file| Location {
                file: file.clone(),
                line: 1,
            });
        }
        settle(&mut violation.location);
        if violation.location.is_none() {
            let of_check = target
                .checks
                .iter()
                .find(|check| Some(&check.id) == violation.check.as_ref())
                .and_then(|check| check.location.clone());
            violation.location = of_check.or_else(|| {
                Some(places.policy_line(threshold_line(rules, violation.rule()).unwrap_or(1)))
            });
        }
    }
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

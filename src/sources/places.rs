//! Where the repository, the policy and the workflow are.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use crate::snapshot::Location;
use crate::util::environment::variable;
use crate::util::environment::workflow_file;

/// Absolute paths.
pub struct Places {
    pub repository: PathBuf,
    pub working_directory: PathBuf,
    pub policy: Option<PathBuf>,
    /// From the repository's root.
    pub workflow: Option<String>,
}

impl Places {
    pub fn find(policy: Option<&Path>) -> Result<Self> {
        let working_directory =
            std::env::current_dir().context("cannot find the working directory")?;
        let checkout = || {
            ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"]
                .into_iter()
                .filter_map(variable)
                .map(PathBuf::from)
                .find(|root| working_directory.starts_with(root))
        };
        let repository = crate::util::git::checkout_of(&working_directory).or_else(checkout);
        Ok(Self {
            repository: repository.unwrap_or_else(|| working_directory.clone()),
            policy: policy.map(|file| working_directory.join(file)),
            workflow: workflow_file(),
            working_directory,
        })
    }

    pub fn absolute(&self, file: &Path) -> PathBuf {
        let mut absolute = PathBuf::new();
        for part in self.working_directory.join(file).components() {
            match part {
                Component::ParentDir => drop(absolute.pop()),
                part => absolute.push(part),
            }
        }
        absolute
    }

    pub fn in_repository(&self, file: &Path) -> Option<String> {
        self.absolute(file)
            .strip_prefix(&self.repository)
            .ok()
            .map(with_slashes)
    }

    /// Whether it is a file of the repository. A site names some of these, so a link that leads out does not count.
    pub fn holds(&self, file: &Path) -> bool {
        let is_inside = |real: PathBuf| {
            self.repository
                .canonicalize()
                .is_ok_and(|repository| real.starts_with(repository))
        };
        file.is_file() && file.canonicalize().is_ok_and(is_inside)
    }

    /// The folders that a relative path may start from, the nearest to the site first.
    pub fn roots(&self) -> impl Iterator<Item = &Path> {
        let beside_policy = self.policy.as_deref().and_then(Path::parent);
        beside_policy
            .into_iter()
            .chain([&*self.working_directory, &self.repository])
    }

    /// A line of the policy; or, where that is not in the repository, the top of the workflow.
    pub fn policy_line(&self, line: u32) -> Location {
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
            (None, None, None) => (crate::util::product::POLICY_FILE, 1),
        };
        Location {
            file: file.into(),
            line,
        }
    }
}

/// A build outside the repository has no path in it. The nearest thing is its path from the directory's own name on.
pub fn from_its_own_name(directory: &Path, file: &Path) -> Option<String> {
    let below = file.strip_prefix(directory).ok()?;
    Some(with_slashes(
        &Path::new(directory.file_name().unwrap_or_default()).join(below),
    ))
}

pub fn with_slashes(path: &Path) -> String {
    path.components()
        .map(|part| part.as_os_str().to_string_lossy())
        .collect::<Vec<_>>()
        .join("/")
}

//! A project's `package.json`: its scripts, its package manager and its version of Node.js.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::repository::{Repository, folder_of, join};
use super::shell::Command;
use crate::parse::json::text_of;
use crate::util::json_value::{filled, members};
use crate::util::text::{pattern, shell_word};

const LOCK_FILES: [(&str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];
/// The newest with long-term support.
pub const USUAL_VERSION: u32 = 24;
/// Scripts may call each other in a circle.
const SCRIPT_DEPTH: usize = 4;

pub struct Package {
    pub folder: String,
    manifest: Value,
    manager: &'static str,
    /// A workspace keeps it in a folder above.
    lock_file: Option<String>,
    /// As `packageManager` gives it.
    manager_version: Option<String>,
}

impl Package {
    pub fn nearest(repository: &Repository, folder: &str) -> Result<Option<Self>> {
        let Some(file) = repository.nearest(folder, &["package.json"]) else {
            return Ok(None);
        };
        let (folder, manifest) = (folder_of(&file), repository.data(&file)?);
        let any_lock = repository.nearest(folder, &LOCK_FILES.map(|(name, _)| name));
        let root = any_lock.as_deref().map_or(folder, folder_of);
        let root_manifest = repository
            .data(&join(root, "package.json"))
            .unwrap_or_default();
        let declared = text_of(&root_manifest["packageManager"]).split_once('@');
        let mut fitting = LOCK_FILES
            .into_iter()
            .filter(|(_, manager)| declared.is_none_or(|(name, _)| name == *manager));
        let locked = fitting
            .clone()
            .map(|(name, manager)| (join(root, name), manager))
            .find(|(file, _)| repository.has(file));
        let unlocked = declared
            .and_then(|_| fitting.next())
            .map_or("npm", |(_, manager)| manager);
        Ok(Some(Self {
            folder: folder.to_owned(),
            manifest,
            manager: locked.as_ref().map_or(unlocked, |(_, manager)| manager),
            lock_file: locked.map(|(file, _)| file),
            manager_version: declared
                .and_then(|(_, version)| version.split('+').next())
                .map(str::to_owned),
        }))
    }

    pub fn dependencies(&self) -> BTreeMap<String, String> {
        let listed = ["dependencies", "devDependencies"]
            .into_iter()
            .flat_map(|list| members(&self.manifest[list]));
        listed
            .map(|(name, version)| (name.clone(), text_of(version).to_owned()))
            .collect()
    }

    /// `stated` gives the version that a deployment names for a program.
    pub fn install(
        &self,
        repository: &Repository,
        stated: &BTreeMap<String, String>,
    ) -> Vec<Command> {
        let lock = self
            .lock_file
            .as_deref()
            .map(|file| repository.text(file))
            .unwrap_or_default();
        let version = self
            .manager_version
            .as_ref()
            .or(stated.get(self.manager))
            .map(String::as_str);
        let global = |package: &str, usual: &str| {
            Some(format!(
                "npm install --global --force {}",
                shell_word(&format!("{package}@{}", version.unwrap_or(usual)))
            ))
        };
        let is_modern_yarn = version.map_or(lock.contains("__metadata:"), |version| {
            version != "1" && !version.starts_with("1.")
        });
        let (manager, locked) = match self.manager {
            "pnpm" => (
                global("pnpm", pnpm_for(&lock)),
                "pnpm install --frozen-lockfile",
            ),
            "yarn" if is_modern_yarn => {
                (global("@yarnpkg/cli-dist", "4"), "yarn install --immutable")
            }
            "yarn" => (global("yarn", "1"), "yarn install --frozen-lockfile"),
            "bun" => (global("bun", "1"), "bun install --frozen-lockfile"),
            _ => (None, "npm ci"),
        };
        let install = match &self.lock_file {
            Some(file) => Command::new(folder_of(file), locked),
            None => Command::new(&self.folder, format!("{} install", self.manager)),
        };
        manager
            .map(|line| Command::new("", line))
            .into_iter()
            .chain([install])
            .collect()
    }

    /// The line that runs a program of its packages. Yarn may keep them with no `node_modules`.
    pub fn execute(&self, line: &str) -> String {
        match self.manager {
            "yarn" => format!("yarn {line}"),
            _ if line.starts_with("node ") => line.to_owned(),
            "pnpm" => format!("pnpm exec {line}"),
            "bun" => format!("bun run {line}"),
            _ => format!("npx {line}"),
        }
    }

    pub fn run_script(&self, name: &str) -> Command {
        Command::new(
            &self.folder,
            format!("{} run {}", self.manager, shell_word(name)),
        )
    }

    pub fn has_script(&self, name: &str) -> bool {
        self.manifest["scripts"][name].is_string()
    }

    /// The one to try first comes first: `build`, then those with that word in their names. One that deploys is left out.
    pub fn scripts(&self) -> Vec<&str> {
        let mut names: Vec<&str> = members(&self.manifest["scripts"])
            .map(|(name, _)| name.as_str())
            .collect();
        names.retain(|name| {
            !pattern("deploy|publish|release|preview|serve|start|dev|test|^pre|^post")
                .is_match(name)
        });
        names.sort_by_key(|name| (*name != "build", !name.contains("build"), name.len()));
        names
    }

    /// A version that its `volta` or `engines` field allows.
    pub fn node_version(&self) -> Option<String> {
        if let Some(exact) = filled(&self.manifest["volta"]["node"]) {
            return Some(exact.to_owned());
        }
        let range = filled(&self.manifest["engines"]["node"])?;
        let bounds = pattern(r"(>=?|<=?)?\s*v?([0-9]+)[.0-9x*]*");
        let newest = |alternative: &str| {
            let highest = |bound: regex::Captures| {
                let major: u32 = bound[2].parse().ok()?;
                Some(match bound.get(1).map(|sign| sign.as_str()) {
                    Some(">" | ">=") => major.max(USUAL_VERSION),
                    // Only even versions get long-term support.
                    Some("<") => major.saturating_sub(1) / 2 * 2,
                    _ => major,
                })
            };
            bounds.captures_iter(alternative).filter_map(highest).min()
        };
        range
            .split("||")
            .filter_map(newest)
            .max()
            .map(|major| major.to_string())
    }
}

/// Later versions refuse to install a project that has not approved its packages' build scripts.
fn pnpm_for(lock: &str) -> &'static str {
    let format = pattern(r"lockfileVersion: '?([0-9]+)")
        .captures(lock)
        .and_then(|found| found.get(1));
    match format.map(|major| major.as_str()) {
        Some("5") => "7",
        Some("6") => "8",
        _ => "10",
    }
}

/// Each simple command that a command runs, through the scripts of `package.json` too.
pub fn expanded(repository: &Repository, command: &Command) -> Vec<Command> {
    expanded_to(SCRIPT_DEPTH, repository, command)
}

fn expanded_to(depth: usize, repository: &Repository, command: &Command) -> Vec<Command> {
    let of_part = |part: Command| {
        let words = shlex::split(&part.line).unwrap_or_default();
        let runners = [
            "npm",
            "pnpm",
            "yarn",
            "bun",
            "npm-run-all",
            "run-s",
            "run-p",
        ];
        let Some(runner) = words
            .iter()
            .position(|word| runners.contains(&word.as_str()))
            .filter(|_| depth > 0)
        else {
            return vec![part];
        };
        let words = &words[runner + 1..];
        let elsewhere = words
            .windows(2)
            .find(|pair| ["--prefix", "--dir", "-C", "--cwd"].contains(&pair[0].as_str()));
        let folder = elsewhere.map_or(part.folder.clone(), |pair| join(&part.folder, &pair[1]));
        let Ok(Some(package)) = Package::nearest(repository, &folder) else {
            return vec![part];
        };
        let is_named = |name: &String| {
            words.iter().any(|word| {
                word == name
                    || word
                        .strip_suffix('*')
                        .is_some_and(|start| start.ends_with(':') && name.starts_with(start))
            })
        };
        let all = &package.manifest["scripts"];
        let named = members(all).filter(|(name, _)| is_named(name));
        let scripts = named
            .flat_map(|(name, _)| ["pre", "", "post"].map(|when| &all[format!("{when}{name}")]));
        let inner: Vec<Command> = scripts
            .flat_map(|line| {
                expanded_to(
                    depth - 1,
                    repository,
                    &Command::new(&package.folder, text_of(line)),
                )
            })
            .collect();
        if inner.is_empty() { vec![part] } else { inner }
    };
    command.parts().into_iter().flat_map(of_part).collect()
}

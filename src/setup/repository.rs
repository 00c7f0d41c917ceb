//! The files of a repository, by their paths from its top. The top itself is the empty path.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use crate::parse::{json, yaml};
use crate::util::files;
use crate::util::limits::PAGE_BYTES;

/// Deep enough for `packages/docs/config/_default/hugo.toml`.
const DEPTH: usize = 5;
/// The folder may be a home folder.
const FILES_LISTED: usize = 200_000;

pub struct Repository {
    top: PathBuf,
    /// Those that Git does not ignore.
    files: BTreeSet<String>,
}

impl Repository {
    pub fn open(top: &Path) -> Self {
        let walk = ignore::WalkBuilder::new(top)
            .hidden(false)
            .require_git(false)
            .git_global(false)
            .parents(false)
            .max_depth(Some(DEPTH))
            .filter_entry(|entry| {
                ![".git", "node_modules", ".venv"]
                    .iter()
                    .any(|name| entry.file_name() == *name)
            })
            .build();
        let files = walk
            .flatten()
            .take(FILES_LISTED)
            .filter(|entry| entry.path().is_file());
        let files = files.filter_map(|entry| {
            Some(
                entry
                    .path()
                    .strip_prefix(top)
                    .ok()?
                    .to_str()?
                    .replace(std::path::MAIN_SEPARATOR, "/"),
            )
        });
        Self {
            top: top.to_owned(),
            files: files.collect(),
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str)
    }

    pub fn has(&self, file: &str) -> bool {
        self.files.contains(file)
    }

    /// The files and folders that lie directly in a folder.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let below = self.files().filter_map(|file| below(folder, file));
        let names: BTreeSet<&str> = below.filter_map(|path| path.split('/').next()).collect();
        names.into_iter().map(str::to_owned).collect()
    }

    /// The first of these files in the folder, or else in the nearest folder above it.
    pub fn nearest(&self, folder: &str, names: &[&str]) -> Option<String> {
        ancestors(folder)
            .flat_map(|folder| names.iter().map(|name| join(folder, name)))
            .find(|file| self.has(file))
    }

    /// Empty if it cannot be read. It is for files that are only searched for a word.
    pub fn text(&self, file: &str) -> String {
        self.has(file)
            .then(|| files::read_text(&self.top.join(file), PAGE_BYTES).ok())
            .flatten()
            .unwrap_or_default()
    }

    /// JSON, TOML or YAML, by its name.
    pub fn data(&self, file: &str) -> Result<Value> {
        let parse = |text: String| {
            match file.rsplit('.').next() {
                Some("json") => json::from_text(&text).map_err(|why| why.to_string()),
                Some("toml") => json::from_toml(&text),
                _ => yaml::parse(&text).map_err(|why| why.to_string()),
            }
            .map_err(|why| anyhow!(why))
        };
        files::read_text(&self.top.join(file), PAGE_BYTES)
            .and_then(parse)
            .with_context(|| format!("cannot use {file}"))
    }
}

/// With `.` and `..` resolved.
pub fn join(folder: &str, path: &str) -> String {
    let mut segments: Vec<&str> = Vec::new();
    for segment in folder.split('/').chain(path.split('/')) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    segments.join("/")
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folder itself comes first.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| folder_of(folder))
    })
}

/// The rest of a path that lies in the folder.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// The way from one folder to another: empty, or with a final slash.
pub fn way_between(from: &str, to: &str) -> String {
    let (up, rest) = ancestors(from)
        .enumerate()
        .find_map(|(up, shared)| Some((up, below(shared, to)?)))
        .unwrap_or((0, to));
    format!(
        "{}{rest}{}",
        "../".repeat(up),
        if rest.is_empty() { "" } else { "/" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_between_two_folders_leads_from_one_to_the_other() {
        let folders = ["", "a", "ab", "a/b", "a/c/d", "e"];
        for (from, to) in folders.iter().flat_map(|from| folders.map(|to| (from, to))) {
            assert_eq!(join(from, &way_between(from, to)), to, "from {from}");
        }
        assert_eq!(join("a", "../../b"), "../b");
    }
}

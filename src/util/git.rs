//! Questions to the `git` program. Each has no answer where git or a checkout is missing.

use std::path::{Path, PathBuf};
use std::process::Command;

pub fn bytes(folder: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    let output = Command::new("git")
        .arg("-C")
        .arg(folder)
        .args(arguments)
        .output()
        .ok()?;
    output.status.success().then_some(output.stdout)
}

pub fn text(folder: &Path, arguments: &[&str]) -> Option<String> {
    Some(
        String::from_utf8_lossy(&bytes(folder, arguments)?)
            .trim()
            .to_owned(),
    )
}

/// A file as a commit has it, by its path from the checkout's top.
pub fn file(folder: &Path, commit: &str, path: &str) -> Option<Vec<u8>> {
    bytes(
        folder,
        &["show", "--end-of-options", &format!("{commit}:{path}")],
    )
}

/// They are read from the commit itself, since a shallow checkout hides them otherwise.
pub fn parents(folder: &Path, commit: &str) -> Option<Vec<String>> {
    let object = text(folder, &["cat-file", "commit", "--end-of-options", commit])?;
    let headers = object.lines().take_while(|line| !line.is_empty());
    Some(
        headers
            .filter_map(|line| line.strip_prefix("parent "))
            .map(str::to_owned)
            .collect(),
    )
}

/// The top of the checkout that holds an absolute path.
pub fn checkout_of(path: &Path) -> Option<PathBuf> {
    path.ancestors()
        .find(|folder| folder.join(".git").exists())
        .map(Path::to_owned)
}

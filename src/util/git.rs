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

/// The output of a command that ends each of its fields with a zero byte.
pub fn names(folder: &Path, arguments: &[&str]) -> Option<Vec<String>> {
    Some(
        String::from_utf8_lossy(&bytes(folder, arguments)?)
            .split_terminator('\0')
            .map(str::to_owned)
            .collect(),
    )
}

/// The id of the commit that a branch, a tag or any other revision names.
pub fn commit(folder: &Path, revision: &str) -> Option<String> {
    text(
        folder,
        &[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ],
    )
}

/// Brings one commit from a remote, and moves no branch. `settings` reach git by its environment, which no other user can read.
pub fn fetch(folder: &Path, remote: &str, commit: &str, settings: &[(String, String)]) -> bool {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args([
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-write-fetch-head",
        "--no-recurse-submodules",
    ]);
    // A depth would cut the history of a full checkout.
    git.args(
        (text(folder, &["rev-parse", "--is-shallow-repository"]).as_deref() == Some("true"))
            .then_some("--depth=1"),
    );
    let limits = [("http.lowSpeedLimit", "1000"), ("http.lowSpeedTime", "30")];
    let settings = settings
        .iter()
        .map(|(key, value)| (key.as_str(), value.as_str()))
        .chain(limits);
    // The runner may have settings of its own there.
    let known: usize = std::env::var("GIT_CONFIG_COUNT")
        .ok()
        .and_then(|count| count.parse().ok())
        .unwrap_or(0);
    for (number, (key, value)) in (known..).zip(settings) {
        git.env(format!("GIT_CONFIG_KEY_{number}"), key)
            .env(format!("GIT_CONFIG_VALUE_{number}"), value)
            .env("GIT_CONFIG_COUNT", (number + 1).to_string());
    }
    git.env("GIT_TERMINAL_PROMPT", "0")
        .args(["--end-of-options", remote, commit])
        .output()
        .is_ok_and(|output| output.status.success())
}

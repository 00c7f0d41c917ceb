//! Reading a project's shell commands, and writing them into a script.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::repository::{join, way_between};
use crate::util::text::{pattern, shell_word};

/// A line of shell, and the folder where it runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    pub folder: String,
    pub line: String,
}

impl Command {
    pub fn new(folder: &str, line: impl Into<String>) -> Self {
        Self {
            folder: folder.to_owned(),
            line: line.into(),
        }
    }

    /// Whether this simple command sends the site somewhere.
    pub fn deploys(&self) -> bool {
        static DEPLOYS: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"\s(gh-deploy|deploy|publish)(\s|$)|^(npx )?(gh-pages|ghp-import|aws|az|gcloud|gsutil|rclone|scp|surge|git push|rsync .*:)(\b|/)",
            )
        });
        DEPLOYS.is_match(&self.line)
    }

    /// Each simple command in it, in the folder that any `cd` before it has led to.
    pub fn parts(&self) -> Vec<Self> {
        static PART: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?:\$\{\{.*?\}\}|"[^"]*"|'[^']*'|>&|[^;&|\n])+"#));
        let joined = self.line.replace("\\\n", " ");
        let lines: Vec<&str> = joined
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'))
            .collect();
        let (lines, mut folder) = (lines.join("\n"), self.folder.clone());
        let mut parts = Vec::new();
        for part in PART.find_iter(&lines).map(|part| part.as_str().trim()) {
            match shlex::split(part).as_deref() {
                Some([name, to]) if name == "cd" => folder = join(&folder, to),
                Some([]) => {}
                _ => parts.push(Self::new(&folder, part)),
            }
        }
        parts
    }
}

/// With the known variables filled in, and without the options that give the address of one deployment.
pub fn without_variables(line: &str, known: &BTreeMap<String, String>) -> String {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\$\{\{\s*env\.(\w+)\s*\}\}|\$\{(\w+)\}|\$(\w+)"));
    static OPTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"\s+(?:-b|--(?i:base|url|site|path-?prefix)(?i:-?url)?)(?:=|\s+)(?:"[^"]*\$[^"]*"|'[^']*\$\{\{[^']*'|[^\s"'$-]*(?:\$\{\{.*?\}\}|\$[\w{])\S*)"#,
        )
    });
    let filled = VARIABLE.replace_all(line, |found: &regex::Captures| {
        let name = found
            .iter()
            .skip(1)
            .flatten()
            .next()
            .map_or("", |name| name.as_str());
        // Any other value would need quotes that fit the place where it stands.
        let value = known.get(name).filter(|value| shell_word(value) == **value);
        value.map_or(&found[0], String::as_str).to_owned()
    });
    OPTION.replace_all(&filled, "").into_owned()
}

/// Lines that start at the repository's top, and change folder where they have to.
pub fn script(commands: &[Command]) -> Vec<String> {
    let (mut lines, mut folder) = (Vec::new(), "");
    for command in commands {
        let way = way_between(folder, &command.folder);
        if !way.is_empty() {
            lines.push(format!("cd {}", path_word(way.trim_end_matches('/'))));
        }
        let changes_folder = pattern(r"(^|[\s;&|])cd\s").is_match(&command.line);
        lines.push(if changes_folder {
            in_a_subshell(&command.line)
        } else {
            command.line.clone()
        });
        folder = &command.folder;
    }
    lines
}

pub fn in_a_subshell(lines: &str) -> String {
    // A comment at the end would swallow the parenthesis.
    if lines.contains(['#', '\n']) {
        format!("(\n{lines}\n)")
    } else {
        format!("({lines})")
    }
}

/// One word that no program takes for an option.
pub fn path_word(path: &str) -> String {
    match path {
        "" => ".".into(),
        _ if path.starts_with('-') => shell_word(&format!("./{path}")),
        _ => shell_word(path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_split_outside_quotes_and_follows_cd() {
        let parts = Command::new(
            "a",
            "# x; y\ncd ../b && echo 'c; d' \\\n  e\nf ${{ g || h }}",
        )
        .parts();
        assert_eq!(
            parts,
            [
                Command::new("b", "echo 'c; d'    e"),
                Command::new("b", "f ${{ g || h }}")
            ]
        );
    }

    #[test]
    fn an_option_goes_with_a_value_that_only_a_deployment_has() {
        let known = BTreeMap::from([("OUT".to_owned(), "public".to_owned())]);
        for (line, wanted) in [
            (
                r#"hugo --gc --baseURL "${{ steps.pages.outputs.base_url }}/" --minify"#,
                "hugo --gc --minify",
            ),
            ("hugo --minify -b $DEPLOY_PRIME_URL", "hugo --minify"),
            (
                "hugo --baseURL=${{ a.b }}/ -d ${{ env.OUT }}",
                "hugo -d public",
            ),
        ] {
            assert_eq!(without_variables(line, &known), wanted);
        }
    }
}

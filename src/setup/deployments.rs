//! What a repository tells its host about building the site.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::read_the_docs;
use super::repository::{Repository, folder_of, join};
use super::shell::{Command, without_variables};
use super::sites::Site;
use super::workflow_steps::{self, Workflows};
use crate::util::json_value::{filled, members, plain};
use crate::util::text::pattern;

/// What one file states. Whatever it leaves out is found elsewhere.
#[derive(Default)]
pub struct Deployment {
    pub file: String,
    /// The site that it is for lies in this folder, or else below it.
    pub folder: String,
    /// Programs that are not the project's packages.
    pub tools: Vec<Command>,
    /// In place of the install that the project's own files call for.
    pub install: Vec<Command>,
    pub build: Vec<Command>,
    /// For the build.
    pub environment: BTreeMap<String, String>,
    pub output: Option<String>,
    /// By the program's name in lower case, such as `node` or `hugo`.
    pub versions: BTreeMap<String, String>,
    pub needs_history: bool,
    /// The job of a workflow that builds the site.
    pub job: Option<String>,
}

impl Deployment {
    /// Variables such as `HUGO_VERSION` are versions, and the others go to the build, unless they may be secret.
    pub fn add_variables(&mut self, variables: &Value) {
        let is_a_secret = pattern("(?i)key|token|secret|password");
        let is_a_tool = pattern("(?i)^(node|npm|pnpm|yarn|bun|python|ruby|go|hugo|mdbook)$");
        for (name, value) in members(variables).map(|(name, value)| (name, plain(value))) {
            let is_a_name = !name.is_empty()
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let tool = name
                .strip_suffix("_VERSION")
                .or((name == "UV_PYTHON").then_some("python"))
                .filter(|tool| is_a_tool.is_match(tool));
            match tool {
                _ if !is_a_name
                    || value.contains("${{")
                    || is_a_secret.is_match(name) && !name.contains("PUBLIC") => {}
                Some(tool) => self.add_version(tool, &value),
                None => drop(self.environment.insert(name.clone(), value)),
            }
        }
    }

    pub fn add_version(&mut self, program: &str, version: &str) {
        if let Some(version) = plain_version(version) {
            self.versions
                .insert(program.to_lowercase(), version.to_owned());
        }
    }
}

/// Digits and dots, since it goes into addresses and names of images. A word such as `latest` or `lts/*` gives none.
pub fn plain_version(written: &str) -> Option<&str> {
    let version = written
        .trim()
        .trim_start_matches("ruby-")
        .trim_start_matches(['v', '^', '~'])
        .trim_end_matches(".x");
    let is_a_number =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    version.split('.').all(is_a_number).then_some(version)
}

/// The hosts' files come first, since a workflow may build the site only to test it.
pub fn all(
    repository: &Repository,
    workflows: &Workflows,
    start: &str,
    sites: &[Site],
) -> Result<Vec<Deployment>> {
    let folders = || std::iter::once(start).chain(sites.iter().map(|site| site.folder.as_str()));
    let find = |names: &[&str]| folders().find_map(|folder| repository.nearest(folder, names));
    let mut deployments = Vec::new();
    if let Some(file) = find(&["netlify.toml"]) {
        deployments.push(netlify(&file, &repository.data(&file)?));
    }
    if let Some(file) = find(&["vercel.json"]) {
        deployments.push(vercel(&file, &repository.data(&file)?));
    }
    if let Some(file) = find(&[
        ".readthedocs.yaml",
        ".readthedocs.yml",
        "readthedocs.yaml",
        "readthedocs.yml",
    ]) {
        deployments.push(read_the_docs::deployment(&file, &repository.data(&file)?));
    }
    deployments.extend(workflow_steps::deployments(repository, workflows, sites));
    Ok(deployments)
}

fn netlify(file: &str, config: &Value) -> Deployment {
    let (usual, production) = (&config["build"], &config["context"]["production"]);
    let setting = |key: &str| filled(&production[key]).or(filled(&usual[key]));
    let folder = setting("base").map_or(folder_of(file).to_owned(), |base| join("", base));
    let mut deployment = Deployment {
        file: file.to_owned(),
        ..Deployment::default()
    };
    deployment.add_variables(&usual["environment"]);
    deployment.add_variables(&production["environment"]);
    // Older sites give it from the repository's top, and Netlify takes both.
    let publish = setting("publish").map(|path| match join("", path) {
        from_top
            if super::repository::below(&folder, &from_top)
                .is_some_and(|rest| !rest.is_empty()) =>
        {
            from_top
        }
        path => join(&folder, &path),
    });
    let command =
        setting("command").map(|line| without_variables(line.trim(), &deployment.environment));
    Deployment {
        build: Vec::from_iter(command.map(|line| Command::new(&folder, line))),
        output: publish,
        folder,
        ..deployment
    }
}

fn vercel(file: &str, config: &Value) -> Deployment {
    let folder = folder_of(file);
    let command = |key: &str| {
        Vec::from_iter(
            filled(&config[key])
                .map(|line| Command::new(folder, without_variables(line, &BTreeMap::new()))),
        )
    };
    let mut deployment = Deployment {
        file: file.to_owned(),
        folder: folder.to_owned(),
        build: command("buildCommand"),
        output: filled(&config["outputDirectory"]).map(|path| join(folder, path)),
        ..Deployment::default()
    };
    deployment.add_variables(&config["build"]["env"]);
    deployment
}

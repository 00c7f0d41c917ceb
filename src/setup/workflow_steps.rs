//! The jobs of a repository's GitHub workflows that build a site. Only what installs or builds is taken from one, never what deploys.

use serde_json::Value;

use super::deployments::Deployment;
use super::node::expanded;
use super::repository::{Repository, below, join};
use super::shell::{Command, without_variables};
use super::sites::Site;
use crate::generators::Installation;
use crate::parse::json::text_of;
use crate::util::json_value::{filled, members, one_or_many, plain};
use crate::util::text::pattern;

#[derive(Default)]
pub struct Workflows<'a> {
    by_file: Vec<(&'a str, Value)>,
    /// Why each of the others cannot be read. It is no error, since they may have nothing to do with the site.
    pub unreadable: Vec<String>,
}

impl<'a> Workflows<'a> {
    pub fn read(repository: &'a Repository) -> Self {
        let mut workflows = Self::default();
        for file in repository
            .files()
            .filter(|file| file.starts_with(".github/workflows/") && file.ends_with("ml"))
        {
            match repository.data(file) {
                Ok(workflow) => workflows.by_file.push((file, workflow)),
                Err(error) => workflows.unreadable.push(format!("{error:#}")),
            }
        }
        workflows
    }
}

/// Those that publish the site come first.
pub fn deployments(
    repository: &Repository,
    workflows: &Workflows,
    sites: &[Site],
) -> Vec<Deployment> {
    let mut found = Vec::new();
    for (file, workflow) in &workflows.by_file {
        for (name, job) in members(&workflow["jobs"]) {
            let builds = sites
                .iter()
                .filter_map(|site| deployment(repository, site, workflow, job));
            found.extend(builds.map(|deployment| Deployment {
                file: (*file).to_owned(),
                job: Some(name.clone()),
                ..deployment
            }));
        }
    }
    found.sort_by_key(|deployment| deployment.output.is_none());
    found
}

fn deployment(
    repository: &Repository,
    site: &Site,
    workflow: &Value,
    job: &Value,
) -> Option<Deployment> {
    let mut deployment = Deployment {
        folder: site.folder.clone(),
        ..Deployment::default()
    };
    deployment.add_variables(&workflow["env"]);
    deployment.add_variables(&job["env"]);
    let usual_folder = [job, workflow]
        .into_iter()
        .find_map(|owner| filled(&owner["defaults"]["run"]["working-directory"]));
    let mut is_built = false;
    for step in one_or_many(&job["steps"]) {
        read_inputs(&mut deployment, step);
        if is_built {
            continue;
        }
        let environment = deployment.environment.clone();
        deployment.add_variables(&step["env"]);
        let folder = join(
            "",
            filled(&step["working-directory"])
                .or(usual_folder)
                .unwrap_or_default(),
        );
        let mut parts = Command::new(&folder, text_of(&step["run"])).parts();
        parts
            .iter_mut()
            .for_each(|part| part.line = without_variables(&part.line, &deployment.environment));
        let is_plain =
            !pattern(r"[|$<]|\b(if|for|while|curl|wget)\b").is_match(text_of(&step["run"]));
        let mut commands = Vec::new();
        for part in parts
            .into_iter()
            .filter(|part| !read_install(&mut deployment, part))
        {
            let builds = builds(repository, site, &part);
            is_built |= builds;
            // What a plain step does around the generator, such as copying a file, belongs to the build.
            if is_usable(&part) && (builds || is_plain) {
                commands.push(on_the_path(site, part));
            }
        }
        let has_the_build = commands
            .iter()
            .any(|command| builds(repository, site, command));
        deployment
            .build
            .extend(commands.into_iter().filter(|_| has_the_build));
        if !is_built {
            deployment.environment = environment;
        }
    }
    is_built.then_some(deployment)
}

/// It needs no variable and no password that only its own workflow has.
fn is_usable(command: &Command) -> bool {
    !command.folder.contains('$') && !pattern(r"\$|://[^/\s]*@").is_match(&command.line)
}

fn builds(repository: &Repository, site: &Site, command: &Command) -> bool {
    let name = site.folder.rsplit('/').next().unwrap_or_default();
    expanded(repository, command).iter().any(|part| {
        let is_for_the_site = below(&part.folder, &site.folder).is_some()
            && (part.folder == site.folder || part.line.contains(name));
        is_for_the_site
            && site
                .recipe
                .arguments_in(&part.line.replace("mkdocs gh-deploy", "mkdocs build"))
                .is_some()
    })
}

/// A generator's binary was downloaded by a step that is not taken over, and is on the PATH instead.
fn on_the_path(site: &Site, command: Command) -> Command {
    let Installation::Release { program, .. } = site.recipe.installation else {
        return command;
    };
    match command.line.split_once(&format!("/{program} ")) {
        Some((folder, arguments)) if !folder.contains(' ') => {
            Command::new(&command.folder, format!("{program} {arguments}"))
        }
        _ => command,
    }
}

/// Tells whether it installs something. Node.js's packages and the generator's own binary are installed in the usual way.
fn read_install(deployment: &mut Deployment, command: &Command) -> bool {
    let release = pattern(
        r"(?i)/([a-z]+)/releases/download/(v[0-9.]+)/|cargo install (\w+) .*--version[ =]\W*([0-9.]+)",
    );
    if let Some(found) = release.captures(&command.line) {
        let words: Vec<&str> = found
            .iter()
            .skip(1)
            .flatten()
            .map(|word| word.as_str())
            .collect();
        deployment.add_version(words[0], words[1]);
        return true;
    }
    if is_usable(command)
        && pattern(r"^(python3? -m )?pip3? install |^uv (sync|pip install)\b")
            .is_match(&command.line)
    {
        let line = command
            .line
            .replace(" --system", "")
            .replace(" --user", "")
            .replacen("uv sync", "uv sync --inexact", 1);
        if line.starts_with("uv ") {
            deployment.install.push(Command::new("", "pip install uv"));
        }
        deployment.install.push(Command::new(&command.folder, line));
    } else if is_usable(command)
        && pattern(r"^cargo install (--locked )?mdbook-|^sudo apt(-get)? (update|install)\b")
            .is_match(&command.line)
    {
        deployment.tools.push(Command::new(
            "",
            command.line.replacen("sudo ", "$(command -v sudo) ", 1),
        ));
    }
    pattern(r"\s(install|ci|sync|update)(\s|$)|^yarn( -|$)").is_match(&command.line)
}

/// What the inputs of other actions say: a tool's version, the depth of the checkout, and the folder that is published.
fn read_inputs(deployment: &mut Deployment, step: &Value) {
    let (action, inputs) = (text_of(&step["uses"]), &step["with"]);
    for (name, value) in members(inputs) {
        let program = name
            .strip_suffix("-version")
            .or((name == "version" && action.starts_with("pnpm/")).then_some("pnpm"));
        // YAML reads an unquoted 3.10 as 3.1, which no project means.
        let version = without_variables(&plain(value), &deployment.environment);
        if let Some(program) = program.filter(|_| version != "3.1" && version != "3.x") {
            deployment.add_version(program, &version);
        }
    }
    deployment.needs_history |=
        action.starts_with("actions/checkout") && plain(&inputs["fetch-depth"]) == "0";
    let publishers = [
        ("upload-pages-artifact", "path"),
        ("actions-gh-pages", "publish_dir"),
        ("github-pages-deploy-action", "folder"),
    ];
    let published = publishers
        .iter()
        .filter(|(name, _)| action.contains(name))
        .find_map(|(_, input)| filled(&inputs[input]));
    deployment.output = deployment.output.take().or(published
        .filter(|path| !path.contains('$'))
        .map(|path| join("", path)));
}

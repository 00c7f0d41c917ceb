//! How a site is installed and built: by what the user says, then by what a deployment states, then by its generator's habits.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::deployments::{self, Deployment, plain_version};
use super::node::{self, Package};
use super::python;
use super::repository::{Repository, ancestors, below, join, way_between};
use super::shell::{Command, path_word, script};
use super::sites::{self, Site};
use super::workflow_steps::Workflows;
use crate::generators::{Generator, Installation, Output, Settings};
use crate::util::text::{pattern, shell_word};

/// What the user has said. The folders are from the repository's top.
pub struct Given<'a> {
    /// Where `init` runs.
    pub folder: &'a str,
    pub target: Option<String>,
    pub build: Option<&'a str>,
    pub serve: Option<&'a str>,
}

/// Each script starts at the repository's top.
#[derive(Clone, Default)]
pub struct Build {
    /// The generator or framework.
    pub name: &'static str,
    /// The file that stated the build.
    pub stated_in: Option<String>,
    /// The workflow and the job that build the site already.
    pub existing_job: Option<(String, String)>,
    /// Why each workflow that might have stated it could not be read.
    pub unreadable_workflows: Vec<String>,
    /// The version of each of `node`, `python` and `ruby` that is needed.
    pub runtimes: BTreeMap<&'static str, String>,
    pub needs_go: bool,
    pub needs_submodules: bool,
    pub needs_history: bool,
    pub install: Vec<String>,
    pub build: Vec<String>,
    /// A folder, or with `serve` an address.
    pub target: String,
    pub serve: Option<String>,
    /// The folder that the build seems to write, if the user has named another.
    pub other_output: Option<String>,
    /// The path that a built folder is served below, with production's origin if the configuration has it.
    pub base: Option<(Option<String>, String)>,
}

pub fn find_build(top: &Path, given: &Given) -> Result<Build> {
    let repository = &Repository::open(top);
    let sites = sites::below_folder(repository, given.folder)?;
    let workflows = Workflows::read(repository);
    let deployments = deployments::all(repository, &workflows, given.folder, &sites)?;
    let site = choose(&sites, &deployments, given)?;
    let folder = site.map_or(given.folder, |site| &site.folder);
    let is_for_it = |deployment: &Deployment| match site {
        Some(site) => site_of(deployment, &sites).is_some_and(|own| own.folder == site.folder),
        None => below(given.folder, &deployment.folder).is_some(),
    };
    let own: Vec<Deployment> = deployments.into_iter().filter(is_for_it).collect();
    let existing_job = own
        .iter()
        .find_map(|deployment| Some((deployment.file.clone(), deployment.job.clone()?)));
    let deployment = merged(own);
    let package_folder = deployment
        .build
        .first()
        .filter(|_| site.is_none())
        .map_or(folder, |command| &command.folder);
    let project = Project {
        repository,
        site,
        folder,
        package: Package::nearest(repository, package_folder)?,
        deployment: &deployment,
        given,
    };
    Ok(Build {
        existing_job,
        unreadable_workflows: workflows.unreadable,
        ..project.build()?
    })
}

fn site_of<'a>(deployment: &Deployment, sites: &'a [Site]) -> Option<&'a Site> {
    let within = || {
        sites
            .iter()
            .filter(|site| below(&deployment.folder, &site.folder).is_some())
    };
    let holds_the_output = |site: &&Site| {
        deployment
            .output
            .as_ref()
            .is_some_and(|output| below(&site.folder, output).is_some())
    };
    within().rfind(holds_the_output).or_else(|| within().next())
}

/// The one that is deployed, or else the one nearest to where `init` runs.
fn choose<'a>(
    sites: &'a [Site],
    deployments: &[Deployment],
    given: &Given,
) -> Result<Option<&'a Site>> {
    let holds_the_target = |site: &&Site| {
        given
            .target
            .as_ref()
            .is_some_and(|target| below(&site.folder, target).is_some())
    };
    let deployed = || {
        deployments
            .iter()
            .filter(|deployment| !deployment.build.is_empty())
            .find_map(|deployment| site_of(deployment, sites))
    };
    if let Some(site) = sites.iter().rfind(holds_the_target).or_else(deployed) {
        return Ok(Some(site));
    }
    let depth = |site: &Site| ancestors(&site.folder).count();
    let nearest = sites
        .chunk_by(|a, b| depth(a) == depth(b))
        .next()
        .unwrap_or_default();
    let names: Vec<String> = nearest
        .iter()
        .map(|site| format!("{} ({})", site.folder, site.generator.name))
        .collect();
    ensure!(
        nearest.len() < 2 || given.target.is_some(),
        "there are several sites here: {}. Run `init` in the folder of the one to guard",
        names.join(", ")
    );
    Ok(nearest.first().filter(|_| nearest.len() == 1))
}

/// The first that states a build, with what the others add to it.
fn merged(mut deployments: Vec<Deployment>) -> Deployment {
    deployments.sort_by_key(|deployment| deployment.build.is_empty());
    let add = |mut first: Deployment, mut other: Deployment| {
        other.versions.append(&mut first.versions);
        if first.build.is_empty() && first.install.is_empty() {
            (first.install, first.tools) = (other.install, other.tools);
        }
        Deployment {
            versions: other.versions,
            needs_history: first.needs_history || other.needs_history,
            ..first
        }
    };
    deployments.into_iter().reduce(add).unwrap_or_default()
}

struct Project<'a> {
    repository: &'a Repository,
    site: Option<&'a Site>,
    /// The site's, or else the one where `init` runs.
    folder: &'a str,
    package: Option<Package>,
    deployment: &'a Deployment,
    given: &'a Given<'a>,
}

impl Project<'_> {
    fn build(&self) -> Result<Build> {
        let commands = self.commands();
        let run: Vec<Command> = commands
            .iter()
            .flat_map(|command| node::expanded(self.repository, command))
            .collect();
        let by_command = Generator::all()
            .filter_map(|generator| generator.entry().recipe.as_ref())
            .find(|recipe| {
                run.iter()
                    .any(|command| recipe.arguments_in(&command.line).is_some())
            });
        let installation = self
            .site
            .map(|site| site.recipe)
            .or(by_command)
            .map(|recipe| recipe.installation);
        let (found, serve) = self.output(&commands, &run);
        let other_output = found.clone().filter(|found| {
            self.given.build.is_none()
                && !commands.is_empty()
                && !found.contains(':')
                && self
                    .given
                    .target
                    .as_ref()
                    .is_some_and(|target| target != found && !target.contains(':'))
        });
        let (target, serve) = self.target(&commands, found, serve)?;

        let runs = |programs: &'static str| {
            commands
                .iter()
                .chain(&run)
                .any(|command| pattern(programs).is_match(&command.line))
        };
        let uses_python = matches!(installation, Some(Installation::Pip(..)));
        let package = self.package.as_ref().filter(|package| match installation {
            Some(Installation::Npm(_)) => true,
            // A theme may take its styles and scripts from packages.
            Some(Installation::Release { .. } | Installation::Gem)
                if package.folder == self.folder && !package.dependencies().is_empty() =>
            {
                true
            }
            None => !commands.is_empty() || serve.is_some(),
            _ => runs(r"\b(npm|npx|pnpm|yarn|bun)\b"),
        });
        // Each step has a shell of its own.
        let mut start: Vec<String> =
            Vec::from_iter(uses_python.then(|| python::ACTIVATE.to_owned()));
        let mut install = self.install(installation, package)?;
        let has_uv = install
            .iter()
            .chain(&commands)
            .any(|command| command.line == "pip install uv");
        install.extend(
            (uses_python && !has_uv && runs(r"\buvx? "))
                .then(|| Command::new("", "pip install uv")),
        );
        let mut build = Build {
            name: self.site.map_or(
                if commands.is_empty() && serve.is_none() {
                    "plain HTML"
                } else {
                    "as stated"
                },
                |site| site.generator.entry().name,
            ),
            stated_in: (self.given.build.is_none() && !self.deployment.build.is_empty())
                .then(|| self.deployment.file.clone()),
            runtimes: self.runtimes(installation, package),
            needs_go: self.repository.has(&join(self.folder, "go.mod")),
            needs_submodules: self.repository.has(".gitmodules"),
            needs_history: self.needs_history(),
            base: self.site.filter(|_| serve.is_none()).and_then(base_of),
            install: [
                Vec::from_iter(uses_python.then(|| python::CREATE.to_owned())),
                start.clone(),
                script(&install),
            ]
            .concat(),
            serve: serve.map(|serve| [start.clone(), script(&[serve])].concat().join(" && ")),
            target,
            other_output,
            ..Build::default()
        };
        if matches!(installation, Some(Installation::Release { .. })) {
            start.push(r#"export PATH="$HOME/.local/bin:$PATH""#.into());
        }
        // A host has the packages' programs on the PATH.
        let is_by_manager = commands
            .iter()
            .flat_map(Command::parts)
            .all(|part| pattern(r"^(npm|npx|pnpm|yarn|bun) ").is_match(&part.line));
        if let Some(package) = package.filter(|_| !is_by_manager) {
            start.push(format!(
                r#"export PATH="$PWD"/{}:"$PATH""#,
                shell_word(&join(&package.folder, "node_modules/.bin"))
            ));
        }
        start.extend(
            self.deployment
                .environment
                .iter()
                .map(|(name, value)| format!("export {name}={}", shell_word(value))),
        );
        if !commands.is_empty() {
            build.build = [start, script(&commands)].concat();
        }
        Ok(build)
    }

    /// What builds the site.
    fn commands(&self) -> Vec<Command> {
        if let Some(line) = self.given.build {
            return vec![Command::new(self.given.folder, line)];
        }
        let [stated, usual] = [self.deployment.build.clone(), self.usual_commands()]
            .map(|commands| self.without_deploying(commands));
        // A warning, as of a link to a site that is down, must not keep the gate from looking.
        let strict = pattern(r" (-W|--strict|--fail-on-warning|--panicOnWarning)( |$)");
        // The project's environment is active already.
        let runner = pattern(r"\b(poetry|pipenv|pdm) run ");
        let adapted = |command: Command| {
            let line = runner
                .replace_all(&strict.replace_all(&command.line, "$2"), "")
                .into_owned();
            self.writing_to_the_target(Command { line, ..command })
        };
        if stated.is_empty() { usual } else { stated }
            .into_iter()
            .map(adapted)
            .collect()
    }

    /// A command that also deploys is replaced by its other parts.
    fn without_deploying(&self, commands: Vec<Command>) -> Vec<Command> {
        let of_command = |command: Command| match node::expanded(self.repository, &command) {
            parts if parts.iter().any(Command::deploys) => {
                parts.into_iter().filter(|part| !part.deploys()).collect()
            }
            _ => vec![command],
        };
        commands.into_iter().flat_map(of_command).collect()
    }

    fn writing_to_the_target(&self, command: Command) -> Command {
        let start = self
            .site
            .and_then(|site| command.line.strip_suffix(site.recipe.output_argument?))
            .filter(|start| start.ends_with(' '));
        match start.zip(
            self.given
                .target
                .as_ref()
                .filter(|target| !target.contains(':')),
        ) {
            Some((start, target)) => Command::new(
                &command.folder,
                format!(
                    "{start}{}",
                    path_word(way_between(&command.folder, target).trim_end_matches('/'))
                ),
            ),
            None => command,
        }
    }

    /// By the package's scripts, or else by the generator's own command.
    fn usual_commands(&self) -> Vec<Command> {
        let package = self.package.as_ref();
        let Some(site) = self.site else {
            return Vec::from_iter(
                package
                    .filter(|package| package.folder == self.folder && package.has_script("build"))
                    .map(|package| package.run_script("build")),
            );
        };
        let is_of_npm = matches!(site.recipe.installation, Installation::Npm(_));
        let by_script = package.and_then(|package| {
            let builds = |command: &Command| {
                node::expanded(self.repository, command)
                    .iter()
                    .any(|part| site.recipe.arguments_in(&part.line).is_some())
            };
            let found = package
                .scripts()
                .into_iter()
                .map(|name| package.run_script(name))
                .find(builds);
            // A script may run the generator through a program of the project's own.
            found.or_else(|| {
                (is_of_npm && package.folder == site.folder && package.has_script("build"))
                    .then(|| package.run_script("build"))
            })
        });
        let usual = package
            .filter(|_| is_of_npm)
            .map_or(site.recipe.command.to_owned(), |package| {
                package.execute(site.recipe.command)
            });
        Vec::from_iter(by_script.or((!usual.is_empty()).then(|| Command::new(&site.folder, usual))))
    }

    /// The site's settings, with the command that runs its generator among those in `run`.
    fn settings(&self, site: &Site, run: &[Command]) -> Settings {
        let found = run
            .iter()
            .rev()
            .find_map(|command| Some((command, site.recipe.arguments_in(&command.line)?)));
        let Some((command, arguments)) = found else {
            return site.settings.clone();
        };
        let mut settings = Settings {
            command: command.line.clone(),
            arguments: shlex::split(arguments).unwrap_or_default(),
            command_folder: way_between(&site.folder, &command.folder),
            ..site.settings.clone()
        };
        let named = settings
            .option(&["-f", "--config-file", "--config"])
            .map(|file| join(&command.folder, file));
        if let Some(file) = named.filter(|file| self.repository.has(file)) {
            settings.config = self.repository.text(&file);
        }
        settings
    }

    /// Where the project's files say that the site is, and the command that serves it.
    fn output(&self, commands: &[Command], run: &[Command]) -> (Option<String>, Option<Command>) {
        // Netlify's adapter for Next.js is pointed at `.next`, whatever the build writes.
        let stated = self
            .deployment
            .output
            .clone()
            .filter(|output| self.given.build.is_none() && !output.ends_with(".next"));
        match self
            .site
            .map(|site| (site.recipe.output)(&self.settings(site, run)))
        {
            Some(Output::Served(line, address)) => {
                let is_of_npm = self
                    .site
                    .is_some_and(|site| matches!(site.recipe.installation, Installation::Npm(_)));
                let package = self.package.as_ref().filter(|_| is_of_npm);
                (
                    Some(address),
                    Some(Command::new(
                        self.folder,
                        package.map_or(line.clone(), |package| package.execute(&line)),
                    )),
                )
            }
            // A workflow may move the build before it publishes it, in a step that is not taken over.
            Some(Output::Folder(folder)) => (
                stated
                    .filter(|_| self.deployment.job.is_none())
                    .or(Some(join(self.folder, &folder))),
                None,
            ),
            None => (
                stated.or_else(|| {
                    sites::plain_html(self.repository, self.folder).filter(|_| commands.is_empty())
                }),
                None,
            ),
        }
    }

    /// What is scanned, where the user's words come before what was found.
    fn target(
        &self,
        commands: &[Command],
        found: Option<String>,
        serve: Option<Command>,
    ) -> Result<(String, Option<Command>)> {
        let serve = serve.filter(|_| self.given.target.is_none() || self.given.target == found);
        let serve = self
            .given
            .serve
            .map(|line| Command::new(self.given.folder, line))
            .or(serve);
        let target = self
            .given
            .target
            .clone()
            .or(found)
            .filter(|target| !target.starts_with(".."));
        let is_there = |target: &String| {
            target.contains("://")
                || serve.is_some()
                || self.repository.has(&join(target, "index.html"))
        };
        match (target, commands.is_empty()) {
            (Some(target), is_unbuilt) if !is_unbuilt || is_there(&target) => Ok((
                if target.is_empty() {
                    ".".into()
                } else {
                    target
                },
                serve,
            )),
            (Some(target), _) => bail!(
                "the repository does not hold the site in {target}, and does not say how to build it. Add `--build COMMAND`"
            ),
            (None, false) => bail!(
                "the site is built by `{}`, and nothing says which folder of the repository that writes. Name the folder, as in `readygate init dist --ci github`, or give an address and `--serve COMMAND`",
                commands[commands.len() - 1].line
            ),
            (None, true) => bail!(
                "no site generator, server or deployment was found in this folder. Name the built folder and its command, as in `readygate init public --ci github --build 'make html'`, or give an address and `--serve COMMAND`"
            ),
        }
    }

    fn install(
        &self,
        installation: Option<Installation>,
        package: Option<&Package>,
    ) -> Result<Vec<Command>> {
        let (deployment, mut commands) = (self.deployment, self.deployment.tools.clone());
        // `--build` is a command that installs too, so only the generator's own program is brought.
        let installs_packages = self.given.build.is_none();
        match (installation, self.site) {
            (
                Some(Installation::Release {
                    program,
                    version,
                    address,
                }),
                site,
            ) => {
                let usual = version(&site.map(|site| site.settings.clone()).unwrap_or_default());
                let stated = self
                    .version(program, &[])
                    .filter(|version| version.matches('.').count() == 2);
                let address = address(stated.as_deref().unwrap_or(usual));
                let download =
                    format!(r#"curl -fsSL {address} | tar -xz -C "$HOME/.local/bin" {program}"#);
                commands.extend(
                    [r#"mkdir -p "$HOME/.local/bin""#.into(), download]
                        .map(|line: String| Command::new("", line)),
                );
            }
            (Some(Installation::Pip(name, companions)), Some(site)) if installs_packages => {
                // A workflow may install no more than a tool, and leave the rest to a step that is not taken over.
                let is_enough = deployment.job.is_none()
                    || deployment.install.iter().any(|command| {
                        command.line.contains(name)
                            || pattern(r" -r | sync\b|\[|--group").is_match(&command.line)
                    });
                commands.extend(match deployment.install.is_empty() || !is_enough {
                    true => python::install(self.repository, site, name, companions)?,
                    false => deployment.install.clone(),
                });
            }
            (Some(Installation::Gem), _) if installs_packages => {
                commands.push(match self.repository.nearest(self.folder, &["Gemfile"]) {
                    Some(_) => Command::new(self.folder, "bundle install"),
                    // A site with no Gemfile is one that GitHub Pages builds, with these gems.
                    None => Command::new(
                        self.folder,
                        "bundle init && bundle add github-pages --group jekyll_plugins",
                    ),
                })
            }
            _ => {}
        }
        commands.extend(
            package
                .filter(|_| installs_packages)
                .into_iter()
                .flat_map(|package| package.install(self.repository, &deployment.versions)),
        );
        Ok(commands)
    }

    fn runtimes(
        &self,
        installation: Option<Installation>,
        package: Option<&Package>,
    ) -> BTreeMap<&'static str, String> {
        let mut runtimes = BTreeMap::new();
        if let Some(package) = package {
            let version = self
                .version("node", &[".nvmrc", ".node-version"])
                .or_else(|| package.node_version());
            runtimes.insert("node", version.unwrap_or(node::USUAL_VERSION.to_string()));
        }
        let other = match installation {
            Some(Installation::Pip(..)) => {
                Some(("python", ".python-version", python::USUAL_VERSION))
            }
            Some(Installation::Gem) => Some(("ruby", ".ruby-version", "3.3")),
            _ => None,
        };
        runtimes.extend(other.map(|(program, file, usual)| {
            (
                program,
                self.version(program, &[file]).unwrap_or(usual.into()),
            )
        }));
        runtimes
    }

    /// By the deployment, a file of its own, or asdf's `.tool-versions`.
    fn version(&self, program: &str, files: &[&str]) -> Option<String> {
        let text = |names: &[&str]| {
            self.repository
                .nearest(self.folder, names)
                .map(|file| self.repository.text(&file))
                .unwrap_or_default()
        };
        let (own, shared) = (text(files), text(&[".tool-versions"]));
        let in_own = own.lines().find_map(plain_version);
        let in_shared = shared
            .lines()
            .filter_map(|line| line.split_once(' '))
            .find(|(name, _)| name.starts_with(program));
        let stated = self.deployment.versions.get(program).map(String::as_str);
        stated
            .or(in_own)
            .or_else(|| plain_version(in_shared?.1.trim().trim_start_matches("extended_")))
            .map(str::to_owned)
    }

    /// In a shallow checkout, versions from tags are wrong, and each page's date from Git is that of the last commit.
    fn needs_history(&self) -> bool {
        let manifest = self
            .repository
            .nearest(self.folder, &["pyproject.toml"])
            .map(|file| self.repository.text(&file))
            .unwrap_or_default();
        let signs =
            pattern(r"(?i)setuptools.scm|hatch-vcs|git-revision-date|enableGitInfo|lastUpdate");
        self.deployment.needs_history
            || self.site.is_some_and(|site| {
                signs.is_match(&site.settings.config) || signs.is_match(&manifest)
            })
    }
}

fn base_of(site: &Site) -> Option<(Option<String>, String)> {
    let (origin, path) = site.recipe.address_keys;
    let path = site
        .settings
        .value(path)
        .filter(|path| path.starts_with('/') && path.len() > 1)?;
    let origin = site
        .settings
        .value(origin)
        .and_then(|origin| url::Url::parse(origin).ok());
    Some((
        origin.map(|url| url.origin().ascii_serialization()),
        path.to_owned(),
    ))
}

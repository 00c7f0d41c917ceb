//! `readygate init --ci`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::policy;
use crate::setup::{self, Build, Job, PLACEHOLDER, Runtime};
use crate::sources::Places;
use crate::util::git;
use crate::util::text::shell_word;

/// The release workflow sets it to its own repository and commit.
const BUILT_FROM: Option<&str> = option_env!("READYGATE_ACTION");

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Service {
    Github,
    Gitlab,
}

#[derive(clap::Args)]
#[command(next_help_heading = "CI")]
pub struct CiFlags {
    /// Also write a workflow for the project in this folder. TARGET is then found from its files
    #[arg(long, value_name = "SERVICE", ignore_case = true)]
    pub ci: Option<Service>,
    /// The shell command that installs and builds, in place of the one that is found
    #[arg(long, value_name = "CMD", requires = "ci")]
    build: Option<String>,
    /// Where the Action is hosted [default: where this binary was built from]
    #[arg(long, value_name = "OWNER/REPO@REF", requires = "ci", value_parser = action_address)]
    action: Option<String>,
}

fn action_address(text: &str) -> Result<String, &'static str> {
    let is_an_address = crate::util::text::pattern(r"^[\w.-]+/[\w./-]+@[\w./-]+$").is_match(text);
    is_an_address
        .then(|| text.to_owned())
        .ok_or("write it as OWNER/readygate@COMMIT")
}

/// What the user has said of the scan.
#[derive(Clone)]
pub struct Given<'a> {
    pub target: Option<&'a String>,
    pub serve: Option<&'a String>,
    pub host: Option<String>,
    pub flags: Vec<String>,
}

/// One that is ready to be written.
pub struct Workflow {
    file: PathBuf,
    text: String,
    advice: String,
}

impl CiFlags {
    pub fn workflow(
        &self,
        service: Service,
        build: &Build,
        policy: Option<&Path>,
        given: Given,
    ) -> Result<Workflow> {
        let here = std::env::current_dir()?;
        let top = git::checkout_of(&here).unwrap_or_else(|| here.clone());
        let places = Places::find(None)?;
        let from_the_top = |path: &Path| {
            places
                .in_repository(path)
                .with_context(|| format!("{} is outside the repository", path.display()))
        };
        let folder = from_the_top(Path::new("."))?;
        let in_folder = |command: &String| {
            if folder.is_empty() {
                command.clone()
            } else {
                format!("cd {} && {command}", shell_word(&folder))
            }
        };
        let is_a_folder = !build.target.contains(':');
        let job = Job {
            build: Build {
                commands: build.commands.iter().map(in_folder).collect(),
                serve: build.serve.as_ref().map(in_folder),
                target: if is_a_folder {
                    Some(from_the_top(Path::new(&build.target))?)
                        .filter(|path| !path.is_empty())
                        .unwrap_or(".".into())
                } else {
                    build.target.clone()
                },
                ..*build
            },
            policy: policy
                .map(from_the_top)
                .transpose()?
                .filter(|file| file != policy::FILE_NAME),
            host: given.host,
            flags: given.flags,
            default_branch: default_branch(&top),
        };
        let (name, text, advice) = self.for_service(service, &job, &top);
        let file = top.join(name);
        ensure!(
            !file.exists(),
            "{name} exists, and a workflow is never replaced; move it away first"
        );
        let to_install = match job.build.serve.is_some() && job.build.commands.is_empty() {
            true => "It installs nothing before it starts the server, so add the steps that do.\n",
            false => "",
        };
        let advice = format!(
            "Wrote {name}, which scans {} ({}).\n{to_install}{advice}",
            job.build.target, build.name
        );
        Ok(Workflow { file, text, advice })
    }

    /// What is found in the working directory, under what the user has said.
    pub fn build(&self, given: &Given) -> Result<Build> {
        let found = setup::detect(&std::env::current_dir()?);
        ensure!(
            found.is_some() || given.target.is_some(),
            "no site generator or server was found in this folder; name the built folder and its command, as in `readygate init public --ci github --build hugo`, or an address and `--serve`"
        );
        let mut build = found.unwrap_or(Build {
            name: "as given",
            ..Build::default()
        });
        if let Some(target) = given.target.filter(|target| **target != build.target) {
            (build.target, build.serve) = (target.clone(), None);
        }
        // The user's command was typed with the project's packages on the PATH.
        let uses_venv = build.runtime == Runtime::Python && self.build.is_none();
        let start = if uses_venv {
            ". .venv/bin/activate && "
        } else {
            ""
        };
        build.serve = given
            .serve
            .map(|line| format!("{start}{line}"))
            .or(build.serve);
        build.commands = self
            .build
            .clone()
            .map_or(build.commands, |command| vec![command]);
        Ok(build)
    }

    /// The file's name, its text, and what is left to do.
    fn for_service(
        &self,
        service: Service,
        job: &Job,
        top: &Path,
    ) -> (&'static str, String, String) {
        let variables = "Set the CI/CD variables READYGATE_IMAGE and GITLAB_TOKEN, as its first lines say, and commit it.";
        match service {
            Service::Gitlab if top.join(".gitlab-ci.yml").exists() => (
                ".gitlab/readygate.yml",
                setup::gitlab(job),
                format!("Add `include: .gitlab/readygate.yml` to .gitlab-ci.yml. {variables}"),
            ),
            Service::Gitlab => (".gitlab-ci.yml", setup::gitlab(job), variables.into()),
            Service::Github => {
                let action = self.action.as_deref().or(BUILT_FROM);
                let placeholder = format!(
                    "This binary does not know where the Action is hosted, so replace `{PLACEHOLDER}` in it; `--action` gives the address.\n"
                );
                let first = if action.is_none() {
                    placeholder
                } else {
                    String::new()
                };
                let advice = format!(
                    "{first}Commit it to {}, and make `readygate` a required check.",
                    job.default_branch
                );
                (
                    ".github/workflows/readygate.yml",
                    setup::github(job, action.unwrap_or(PLACEHOLDER)),
                    advice,
                )
            }
        }
    }
}

impl Workflow {
    /// Says what was done.
    pub fn write(&self) -> Result<&str> {
        let create = || {
            std::fs::create_dir_all(self.file.parent().unwrap_or(Path::new(".")))?;
            std::io::Write::write_all(
                &mut std::fs::File::create_new(&self.file)?,
                self.text.as_bytes(),
            )
        };
        create().with_context(|| format!("cannot write {}", self.file.display()))?;
        Ok(&self.advice)
    }
}

fn default_branch(top: &Path) -> String {
    let of_origin = git::text(
        top,
        &["symbolic-ref", "--short", "refs/remotes/origin/HEAD"],
    )
    .and_then(|name| Some(name.strip_prefix("origin/")?.to_owned()));
    let usual = || {
        ["main", "master"].into_iter().find(|name| {
            git::text(
                top,
                &["show-ref", "--verify", &format!("refs/heads/{name}")],
            )
            .is_some()
        })
    };
    let current = || git::text(top, &["symbolic-ref", "--short", "HEAD"]);
    of_origin
        .or_else(|| usual().map(str::to_owned))
        .or_else(current)
        .unwrap_or_else(|| "main".into())
}

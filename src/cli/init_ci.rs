//! `readygate init --ci`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::policy;
use crate::setup::github::PLACEHOLDER;
use crate::setup::{self, Given, Job, github, gitlab};
use crate::sources::Places;
use crate::util::limits::POLICY_BYTES;
use crate::util::{files, git};

/// The release workflow sets it to its own repository and commit.
const BUILT_FROM: Option<&str> = option_env!("READYGATE_ACTION");
const GITLAB_FILE: &str = ".gitlab-ci.yml";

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

/// One that is not written yet.
pub struct Workflow {
    pub job: Job,
    service: Service,
    places: Places,
    /// From the repository's top.
    file: &'static str,
    action: Option<String>,
}

impl CiFlags {
    /// `target` and `serve` are as the user typed them.
    pub fn workflow(
        &self,
        service: Service,
        target: Option<&str>,
        serve: Option<&str>,
    ) -> Result<Workflow> {
        let places = Places::find(None)?;
        let top = &places.repository;
        let file = match service {
            Service::Github => ".github/workflows/readygate.yml",
            Service::Gitlab if top.join(GITLAB_FILE).exists() => ".gitlab/readygate.yml",
            Service::Gitlab => GITLAB_FILE,
        };
        ensure!(
            !top.join(file).exists(),
            "{file} exists, and a workflow is never replaced; move it away first"
        );
        let target = target.map(|target| {
            if target.contains(':') {
                Ok(target.to_owned())
            } else {
                from_the_top(&places, Path::new(target))
            }
        });
        let given = Given {
            folder: &from_the_top(&places, Path::new("."))?,
            target: target.transpose()?,
            build: self.build.as_deref(),
            serve,
        };
        let job = Job {
            build: setup::find_build(top, &given)?,
            policy: None,
            host: None,
            flags: Vec::new(),
            default_branch: default_branch(top),
        };
        Ok(Workflow {
            job,
            service,
            file,
            action: self.action.clone().or(BUILT_FROM.map(str::to_owned)),
            places,
        })
    }
}

fn from_the_top(places: &Places, path: &Path) -> Result<String> {
    places
        .in_repository(path)
        .with_context(|| format!("{} is outside the repository", path.display()))
}

impl Workflow {
    /// Where the site is on this machine, if it is built.
    pub fn built_site(&self) -> Option<PathBuf> {
        let folder = self.places.repository.join(&self.job.build.target);
        let near = folder
            .strip_prefix(&self.places.working_directory)
            .map_or(folder.clone(), |below| Path::new(".").join(below));
        near.join("index.html").exists().then_some(near)
    }

    pub fn use_policy(&mut self, file: &Path) -> Result<()> {
        self.job.policy =
            Some(from_the_top(&self.places, file)?).filter(|file| file != policy::FILE_NAME);
        Ok(())
    }

    /// Says what was done, and what is left to do.
    pub fn write(&self) -> Result<String> {
        let (text, advice) = match self.service {
            Service::Github => (
                github::workflow(&self.job, self.action()),
                self.advice_for_github(),
            ),
            Service::Gitlab => self.for_gitlab()?,
        };
        let path = self.places.repository.join(self.file);
        let create = || {
            std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
            std::io::Write::write_all(&mut std::fs::File::create_new(&path)?, text.as_bytes())
        };
        create().with_context(|| format!("cannot write {}", path.display()))?;
        let build = &self.job.build;
        let source = build
            .stated_in
            .as_ref()
            .map(|file| format!("It takes the build's command from {file}. Read the workflow, and add any other step that your site needs.\n"))
            .unwrap_or_default();
        let doubt = build.other_output.as_ref().map(|folder| format!("That command seems to write {folder}. If it does not write {}, change it in the workflow.\n", build.target)).unwrap_or_default();
        let passed_over: String = build
            .unreadable_workflows
            .iter()
            .map(|why| {
                format!("If this workflow builds the site, mend it and run `init` again: {why}\n")
            })
            .collect();
        let to_install = match build.serve.is_some()
            && build.install.is_empty()
            && build.build.is_empty()
        {
            true => "It installs nothing before it starts the server, so add the steps that do.\n",
            false => "",
        };
        Ok(format!(
            "Wrote {}, which scans {} ({}).\n{source}{passed_over}{doubt}{to_install}{advice}",
            self.file, build.target, build.name
        ))
    }

    fn action(&self) -> &str {
        self.action.as_deref().unwrap_or(PLACEHOLDER)
    }

    fn advice_for_github(&self) -> String {
        let mut advice = match self.action {
            Some(_) => String::new(),
            None => format!(
                "This binary does not know where the Action is hosted, so replace `{PLACEHOLDER}` in it; `--action` gives the address.\n"
            ),
        };
        advice += &format!(
            "Commit it to {}, and make `readygate` a required check.\n",
            self.job.default_branch
        );
        if let Some((file, job)) = &self.job.build.existing_job {
            advice += &format!(
                "\nThe job `{job}` in {file} builds the site already. If it runs on pull requests and on pushes to {}, you can\n\
                 add this step after its build instead. Give that job `actions: read` and `pull-requests: write`.\n\n{}",
                self.job.default_branch,
                github::step(&self.job, self.action())
            );
        }
        advice
    }

    fn for_gitlab(&self) -> Result<(String, String)> {
        let variables = "Set the CI/CD variables READYGATE_IMAGE and GITLAB_TOKEN, as its first lines say, and commit it.\n";
        if self.file == GITLAB_FILE {
            return Ok((gitlab::jobs(&self.job, None), variables.into()));
        }
        let existing = files::read_text(&self.places.repository.join(GITLAB_FILE), POLICY_BYTES)
            .with_context(|| format!("cannot use {GITLAB_FILE}"))?;
        Ok((
            gitlab::jobs(&self.job, Some(&existing)),
            format!("Add `include: {}` to {GITLAB_FILE}. {variables}", self.file),
        ))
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

//! Baselines in GitLab's job artifacts.

use std::cell::Cell;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{COMMIT_PAGES, Commit, Looked, NOT_SAVED, RUN_PAGES, asks_for_auto, nearest};
use crate::fetch::Network;
use crate::parse::json::text_of;
use crate::publish::GitLab;
use crate::publish::api::encoded;
use crate::util::environment::variable;
use crate::util::git;
use crate::util::json_value::plain;

const TRUSTED_SOURCES: [&str; 3] = ["push", "schedule", "web"];

impl GitLab {
    /// `file` is where this same job writes its report, from the project's top.
    pub async fn baseline(network: &Network, file: &str) -> Result<Looked> {
        let branch = variable("CI_DEFAULT_BRANCH").context("CI_DEFAULT_BRANCH is not set")?;
        if variable("CI_COMMIT_BRANCH").as_ref() == Some(&branch) {
            return Ok(Looked::IsTheBaseline);
        }
        let is_from_a_fork = variable("CI_MERGE_REQUEST_SOURCE_PROJECT_ID")
            != variable("CI_MERGE_REQUEST_PROJECT_ID");
        // The first is set where the pipeline builds the merged result. A branch's pipeline knows only its own commit.
        let base = [
            "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
            "CI_MERGE_REQUEST_DIFF_BASE_SHA",
            "CI_COMMIT_SHA",
        ]
        .into_iter()
        .find_map(variable)
        .context("CI_COMMIT_SHA is not set")?;
        let configuration = variable("CI_CONFIG_PATH").unwrap_or_else(|| ".gitlab-ci.yml".into());
        if is_from_a_fork && variable("GITLAB_TOKEN").is_none() {
            let of_base = git::file(Path::new("."), &base, &configuration);
            return Ok(match of_base {
                Some(text) if !asks_for_auto(&text) => Looked::FirstChange,
                _ => Looked::Missing(
                    "a fork's pipeline has no GITLAB_TOKEN with which to fetch one. A member can run the pipeline in the parent project",
                ),
            });
        }

        let gitlab = Self::from_environment(network)?;
        let (api, project) = (&gitlab.api, &gitlab.project);
        let mut pipelines = api
            .list_start(
                &format!("{project}/pipelines?ref={}", encoded(&branch)),
                "",
                RUN_PAGES,
            )
            .await?;
        pipelines.retain(|pipeline| {
            pipeline["ref"] == branch && TRUSTED_SOURCES.contains(&text_of(&pipeline["source"]))
        });

        let history = api
            .list_start(
                &format!("{project}/repository/commits?ref_name={}", encoded(&base)),
                "",
                COMMIT_PAGES,
            )
            .await?;
        let history: Vec<Commit> = history
            .iter()
            .filter_map(|commit| Commit::of(&commit["id"], &commit["title"]))
            .collect();
        let has_run = Cell::new(false);
        let saved = nearest(&history, async |commit| {
            gitlab
                .first_report(&pipelines, commit, file, &has_run)
                .await
        })
        .await?;
        if let Some(saved) = saved {
            return Ok(Looked::Found(saved));
        }
        // The job may have had another name.
        let raw = format!(
            "{project}/repository/files/{}/raw?ref={}",
            encoded(&configuration).replace('/', "%2F"),
            encoded(&branch)
        );
        let had_the_gate = has_run.get()
            || api
                .download(&raw)
                .await?
                .is_some_and(|text| asks_for_auto(&text));
        Ok(if had_the_gate {
            Looked::Missing(NOT_SAVED)
        } else {
            Looked::FirstChange
        })
    }

    /// Sets `has_run` if the commit had this job, whether its report is left or not.
    async fn first_report(
        &self,
        pipelines: &[Value],
        commit: &str,
        file: &str,
        has_run: &Cell<bool>,
    ) -> Result<Option<Vec<u8>>> {
        let (project, name) = (
            &self.project,
            variable("CI_JOB_NAME").context("CI_JOB_NAME is not set")?,
        );
        for pipeline in pipelines
            .iter()
            .filter(|pipeline| pipeline["sha"] == commit)
        {
            let jobs = self
                .api
                .list(&format!(
                    "{project}/pipelines/{}/jobs",
                    plain(&pipeline["id"])
                ))
                .await?;
            let Some(job) = jobs.iter().find(|job| job["name"] == name) else {
                continue;
            };
            has_run.set(true);
            let report = self
                .api
                .download(&format!(
                    "{project}/jobs/{}/artifacts/{}",
                    plain(&job["id"]),
                    encoded(file)
                ))
                .await?;
            // A job keeps its report whatever came of the scan.
            if report.as_deref().is_some_and(saw_a_site) {
                return Ok(report);
            }
        }
        Ok(None)
    }
}

fn saw_a_site(report: &[u8]) -> bool {
    // One that cannot be read is passed on, to be refused with its reason.
    crate::report::stored::parse(report).map_or(true, |report| report.can_be_a_baseline())
}

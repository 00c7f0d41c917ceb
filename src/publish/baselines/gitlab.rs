//! Baselines in GitLab's job artifacts.

use anyhow::{Context, Result};
use serde_json::Value;

use super::{COMMIT_PAGES, Commit, Looked, RUN_PAGES, nearest};
use crate::fetch::Network;
use crate::parse::json::{plain, text_of};
use crate::publish::api::encoded;
use crate::publish::{GitLab, variable};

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
        if is_from_a_fork && variable("GITLAB_TOKEN").is_none() {
            return Ok(Looked::Nothing(
                "a fork's pipeline has no GITLAB_TOKEN with which to fetch one",
            ));
        }
        // The first is set where the pipeline builds the merged result.
        let base = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
            .or_else(|| variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
        let Some(base) = base else {
            return Ok(Looked::Nothing("this is not a merge request pipeline"));
        };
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
        let history = history
            .iter()
            .filter_map(|commit| Commit::of(&commit["id"], &commit["title"]));
        nearest(history.collect(), async |commit| {
            gitlab.first_report(&pipelines, commit, file).await
        })
        .await
    }

    async fn first_report(
        &self,
        pipelines: &[Value],
        commit: &str,
        file: &str,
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
    let report = serde_json::from_slice::<crate::report::stored::Report>(report);
    // One that cannot be read is passed on, to be refused with its reason.
    report.map_or(true, |report| {
        crate::report::Report::from(report).can_be_a_baseline()
    })
}

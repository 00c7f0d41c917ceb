//! The notes of a GitLab merge request.

use anyhow::{Context, Result};
use reqwest::Method;

use super::api::Api;
use super::comments::Thread;
use crate::fetch::Network;
use crate::report::Report;
use crate::util::environment::variable;

pub struct GitLab {
    pub(super) api: Api,
    /// `/projects/ID`.
    pub(super) project: String,
}

impl GitLab {
    pub fn is_running() -> bool {
        variable("CI_API_V4_URL").is_some() && variable("GITHUB_REPOSITORY").is_none()
    }

    pub fn from_environment(network: &Network) -> Result<Self> {
        let token = variable("GITLAB_TOKEN")
            .context("GITLAB_TOKEN is not set; CI_JOB_TOKEN cannot write notes or list pipelines, so give a project or personal token with the `api` scope, masked and not protected")?;
        // A merge request from a fork belongs to the project that it targets.
        let project = variable("CI_MERGE_REQUEST_PROJECT_ID")
            .or_else(|| variable("CI_PROJECT_ID"))
            .context("CI_PROJECT_ID is not set")?;
        let api = Api::new(
            network,
            &variable("CI_API_V4_URL").unwrap_or_default(),
            &[("private-token", &token)],
        )?;
        Ok(Self {
            api,
            project: format!("/projects/{}", project.replace('/', "%2F")),
        })
    }

    /// The merge request's description as it is now. With no token it is the copy from the pipeline's start.
    pub async fn description(network: &Network) -> Result<Option<String>> {
        let Some(number) = merge_request() else {
            return Ok(None);
        };
        if variable("GITLAB_TOKEN").is_none() {
            return Ok(variable("CI_MERGE_REQUEST_DESCRIPTION"));
        }
        let gitlab = Self::from_environment(network)?;
        let request = gitlab
            .api
            .get(&format!("{}/merge_requests/{number}", gitlab.project))
            .await?;
        Ok(request["description"].as_str().map(str::to_owned))
    }

    /// Says what was done.
    pub async fn comment(
        &self,
        report: &Report,
        number: Option<u64>,
        author: Option<String>,
    ) -> Result<String> {
        let number = number
            .or_else(merge_request)
            .context("this pipeline has no open merge request; `--pr N` names one")?;
        let author = match author {
            Some(name) => ("/author/username", name.into()),
            None => ("/author/id", self.api.get("/user").await?["id"].clone()),
        };
        let path = format!("{}/merge_requests/{number}/notes", self.project);
        let thread = Thread {
            api: &self.api,
            edit: (Method::PUT, path.clone()),
            path,
            author,
            // Where the merged result is built, the pipeline's own commit is a temporary one.
            commit: variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")
                .or_else(|| variable("CI_COMMIT_SHA")),
        };
        Ok(format!(
            "Notes on merge request {number}: {}.",
            thread.publish(report).await?
        ))
    }
}

/// A branch's pipeline lists its open merge requests, as `group/project!7,group/project!9`.
fn merge_request() -> Option<u64> {
    let of_branch = || {
        // The default branch's change was judged before it was merged.
        let is_default = variable("CI_COMMIT_BRANCH") == variable("CI_DEFAULT_BRANCH");
        let open = variable("CI_OPEN_MERGE_REQUESTS").filter(|_| !is_default)?;
        let own = format!("{}!", variable("CI_PROJECT_PATH")?);
        open.split(',')
            .find_map(|reference| reference.strip_prefix(&own)?.parse().ok())
    };
    variable("CI_MERGE_REQUEST_IID")
        .and_then(|number| number.parse().ok())
        .or_else(of_branch)
}
